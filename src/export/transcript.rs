//! `.txt`: the run in words alone, for reading or for a screen reader.

use super::{Exporter, Settings, Slide};
use crate::system::failure::Result;
use crate::system::text::{counted, grouped, harmless};
use garter_tracer::{Program, Status};
use std::sync::Arc;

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
            self.add_notes(slide);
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
        if slide.marker.is_some() || slide.is_question || snapshot.status() != Status::Stopped {
            self.text.extend(slide.memory.iter().map(|line| format!("  {line}\n")));
        }
        self.add_notes(slide);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.settings.write(harmless(self.text.trim_start()).as_bytes())
    }
}

impl Transcript {
    fn add_notes(&mut self, slide: &Slide) {
        if let Some(notes) = &slide.notes {
            self.text += &format!("  Speaker's notes: {}\n", notes.replace('\n', "\n    "));
        }
    }
}
