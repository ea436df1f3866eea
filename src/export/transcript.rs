//! `.txt`: the run in words alone, for reading or for a screen reader.

use super::{Exporter, Settings, Slide};
use crate::system::failure::Result;
use crate::system::text::{counted, grouped, harmless};
use crate::view::narrate::Names;
use garter_tracer::{Program, Snapshot, Status};
use std::sync::Arc;

/// The most objects, and the most slots or fields of each thing, that are spelt out. The rest are counted.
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
    let mut frames = snapshot.frames().take_while(|_| !is_question);
    for frame in frames.by_ref().take(LISTED) {
        let slots = listed(frame.slots(program).into_iter(), "slot", |slot| {
            format!("{} is {}", slot.holder.name(program), names.word_at(slot.address))
        });
        let slots = Some(slots.join(", ")).filter(|slots| !slots.is_empty());
        lines.push(format!(
            "Frame {}: {}.",
            program.function(frame.function).name,
            slots.unwrap_or("no roots".into())
        ));
    }
    lines.extend(more(frames, "frame").map(|more| format!("And {more}.")));
    let mut objects = snapshot.objects();
    for object in objects.by_ref().take(LISTED) {
        let fields = listed(object.fields(), "field", |field| names.word_at(field));
        let mut line = format!(
            "At {}, {} holds {}",
            names.address(object.address),
            names.object(object),
            fields.join(" and ")
        );
        line.extend((snapshot.is_marked(object) && !is_question).then_some(", marked"));
        line.extend(
            snapshot
                .forwarding_address(object)
                .filter(|_| !is_question)
                .map(|to| format!(", going to {}", names.address(to))),
        );
        lines.push(line + ".");
    }
    lines.extend(more(objects, "object").map(|more| format!("And {more}.")));
    lines.push(format!("r15 is at {}.", names.address(snapshot.top())));
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn listed<T>(
    mut items: impl Iterator<Item = T>,
    noun: &str,
    spell: impl Fn(T) -> String,
) -> Vec<String> {
    let mut list: Vec<_> = items.by_ref().take(LISTED).map(spell).collect();
    list.extend(more(items, noun));
    list
}

/// As in `3 more objects`, if there are any.
fn more(rest: impl Iterator, noun: &str) -> Option<String> {
    let count = rest.count() as u64;
    (count > 0).then(|| counted(count, &format!("more {noun}")))
}
