//! `.txt`: the run in words alone, for reading or for a screen reader.

use super::{Exporter, Settings, Slide};
use crate::failure::Result;
use crate::narrate::{Names, address, counted, grouped, harmless};
use garter_tracer::{Program, Snapshot, Status};
use std::sync::Arc;

/// The most objects, and the most slots or fields of each thing, that are spelt out.
const LISTED: usize = 24;

struct Transcript {
    settings: Settings,
    text: String,
    /// The one whose text was given last.
    program: Option<Arc<Program>>,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Transcript { settings, text: String::new(), program: None })
}

impl Exporter for Transcript {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let (snapshot, program) = (&slide.snapshot, &slide.snapshot.program);
        if slide.is_title {
            self.text += &format!("\n{}\n", slide.words);
            return Ok(());
        }
        if !self.program.replace(program.clone()).is_some_and(|last| Arc::ptr_eq(&last, program)) {
            let heap = counted(snapshot.heap_words(), "word");
            self.text += &format!(
                "\nThe program {}, under {} with a heap of {heap}:\n\n",
                program.path,
                program.collector_name()
            );
            self.text.extend(
                (1..)
                    .zip(program.source().lines())
                    .map(|(number, line)| format!("{number:4}  {line}\n")),
            );
            self.text += "\n";
        }
        let line = snapshot.line().map_or(String::new(), |line| format!(", line {}", line.number));
        self.text += &format!(
            "Step {}{line}. {}\n",
            grouped(snapshot.position().step),
            slide.words.replace('\n', "\n  ")
        );
        if slide.marker.is_some() || snapshot.status() != Status::Stopped {
            self.text += &describe(snapshot, slide.is_question);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.settings.write(harmless(self.text.trim_start()).as_bytes())
    }
}

/// What a sighted reader would get from the picture.
fn describe(snapshot: &Snapshot, is_question: bool) -> String {
    let (names, program) = (Names(snapshot), &snapshot.program);
    let mut lines = Vec::new();
    for frame in snapshot.frames().take(LISTED).filter(|_| !is_question) {
        let slots = frame.slots(program).into_iter().take(LISTED).map(|slot| {
            format!("{} is {}", slot.holder.name(program), names.word_at(slot.address))
        });
        let slots = Some(slots.collect::<Vec<_>>().join(", ")).filter(|slots| !slots.is_empty());
        lines.push(format!(
            "Frame {}: {}.",
            program.function(frame.function).name,
            slots.unwrap_or("no roots".into())
        ));
    }
    for object in snapshot.objects().take(LISTED) {
        let fields: Vec<_> =
            object.fields().take(LISTED).map(|field| names.word_at(field)).collect();
        let mut line = format!(
            "At {}, {} holds {}",
            address(object.address),
            names.object(object),
            fields.join(" and ")
        );
        line.extend((snapshot.is_marked(object) && !is_question).then_some(", marked"));
        line.extend(
            snapshot
                .forwarding_address(object)
                .filter(|_| !is_question)
                .map(|to| format!(", going to {}", address(to))),
        );
        lines.push(line + ".");
    }
    lines.push(format!("r15 is at {}.", address(snapshot.top())));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}
