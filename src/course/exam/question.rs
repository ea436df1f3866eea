//! The question that is asked about each collector, and the heap that it needs.

use crate::recipe::Choice;
use crate::system::failure::{Result, refuse};
use garter_compiler::{Dialect, Options, Purpose};
use garter_runtime::abi::{Collector, Geometry, Kind, Layout, Phase};

/// A row of the paper holds this many pairs. So does a block of Immix, with one in each line.
pub const PAIRS_IN_ROW: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Compact,
    Sweep,
    Copy,
    /// A minor collection.
    Promote,
    /// Immix empties two blocks.
    Evacuate,
    /// The program changes the heap while it is being marked.
    Snapshot,
}

const QUESTIONS: [(Collector, Question); 6] = [
    (Collector::MarkCompact, Question::Compact),
    (Collector::MarkSweep, Question::Sweep),
    (Collector::Semispace, Question::Copy),
    (Collector::Generational, Question::Promote),
    (Collector::Immix, Question::Evacuate),
    (Collector::Incremental, Question::Snapshot),
];

impl Question {
    pub fn about(choice: &Choice) -> Result<Question> {
        let reason = match choice {
            Choice::BuiltIn(collector) => match QUESTIONS.iter().find(|(it, _)| it == collector) {
                Some(&(_, question)) => return Ok(question),
                None if collector.phases(false).is_empty() => "it never collects",
                None if *collector == Collector::Conservative => {
                    "its result depends on stack words that the paper does not show"
                }
                None => "it does not leave a sound heap",
            },
            Choice::File(_) => "a paper states the collector's rules, and a file's are not known",
        };
        let names = QUESTIONS.map(|(collector, _)| collector.name()).join(", ");
        refuse!("there is no exam on `{}`: {reason}\nhelp: give --gc one of {names}", choice.name())
    }

    pub fn collector(self) -> Collector {
        QUESTIONS.iter().find(|(_, it)| *it == self).expect("every question has a row").0
    }

    pub fn options(self, layout: Layout) -> Options {
        let pair_words = layout.shape(Kind::Tuple, 2).words();
        let heap_pairs = match self {
            Question::Compact => 8,
            // Incremental marking begins when two thirds of this are used: at the ninth pair.
            Question::Sweep | Question::Snapshot => 12,
            Question::Copy | Question::Evacuate => 16,
            // The nursery is a third of it.
            Question::Promote => 24,
        };
        Options {
            layout,
            collector: self.collector(),
            heap_words: Some(heap_pairs * pair_words),
            geometry: Geometry {
                line_shift: pair_words.ilog2(),
                lines_shift: PAIRS_IN_ROW.ilog2(),
            },
            ..Options::new(Purpose::Trace, Dialect::Garter)
        }
    }

    /// How many pairs the program makes before a collection that only prepares the heap. That makes
    /// them old, or leaves holes between them.
    pub fn pairs_before_preparing(self) -> Option<usize> {
        match self {
            Question::Promote => Some(PAIRS_IN_ROW),
            Question::Evacuate => Some(3 * PAIRS_IN_ROW),
            _ => None,
        }
    }

    /// The paper shows the heap as this phase begins. Nothing has been marked or moved by then.
    pub fn phase_shown(self) -> Phase {
        match self {
            Question::Compact | Question::Sweep | Question::Evacuate => Phase::Mark,
            Question::Copy | Question::Promote | Question::Snapshot => Phase::Roots,
        }
    }
}
