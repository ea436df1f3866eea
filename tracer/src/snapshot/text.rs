//! Values as the program would print them, and what it has printed.

use super::{Happening, Snapshot};
use garter_runtime::abi::{Address, Event, Shape, Value};
use garter_runtime::print::{self, Abridged, Meaning, Style, Walk};
use rustc_hash::FxHashSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

impl Snapshot {
    /// `value` in the program's own notation, cut short after about `most_bytes`.
    pub fn show(&self, value: Value, most_bytes: usize) -> String {
        let style = Style { notation: self.program.notation, quoted: true };
        let mut out = Abridged { out: String::new(), room: most_bytes };
        let mut walk =
            SnapshotWalk { snapshot: self, inside: FxHashSet::default(), stack: Vec::new() };
        let _abridged = print::print(value, style, &mut walk, &mut out);
        out.out
    }

    pub fn meaning(&self, value: Value) -> Meaning {
        self.encoding().meaning(value, |address| self.read(address))
    }

    pub fn written_bytes(&self, stream: Stream) -> u64 {
        self.moment.state.written[stream as usize]
    }

    /// Those that are still in memory: the latest, which fill a ring.
    pub fn kept_bytes(&self, stream: Stream) -> Range<u64> {
        self.written_bytes(stream).saturating_sub(self.program.runtime.stream_bytes)
            ..self.written_bytes(stream)
    }

    /// What was written from byte `from` on, as far as it is kept.
    pub fn text_since(&self, stream: Stream, from: u64) -> String {
        let kept = self.kept_bytes(stream);
        String::from_utf8_lossy(&self.output_bytes(stream, from.max(kept.start)..kept.end)).into()
    }

    /// They must be among those that are kept.
    pub(crate) fn output_bytes(&self, stream: Stream, mut wanted: Range<u64>) -> Vec<u8> {
        let mut bytes = Vec::new();
        while !wanted.is_empty() {
            let offset = wanted.start % self.program.runtime.stream_bytes;
            let length =
                (wanted.end - wanted.start).min(self.program.runtime.stream_bytes - offset);
            let start = self.program.runtime.streams[stream as usize].plus_bytes(offset as i64);
            bytes.extend(self.read_many::<u8>(start, length));
            wanted.start += length;
        }
        bytes
    }

    /// Whether the run ends here through the fault of a collector of the user's own.
    pub fn blames_user_collector(&self) -> bool {
        const FAULT: u64 = garter_runtime::abi::Status::CollectorFault as u64;
        self.program.user.is_some()
            && matches!(self.happening(), Happening::Event(Event::Fail { status: FAULT, .. }))
    }

    /// The run-time error that the run ends with, at that step.
    pub fn failure_report(&self) -> Option<String> {
        match self.happening() {
            Happening::Event(Event::Fail { report_offset, .. }) => {
                Some(self.text_since(Stream::Error, report_offset))
            }
            _ => None,
        }
    }
}

struct SnapshotWalk<'a> {
    snapshot: &'a Snapshot,
    inside: FxHashSet<Address>,
    stack: Vec<u64>,
}

impl Walk for SnapshotWalk<'_> {
    fn word(&self, address: Address) -> Option<u64> {
        self.snapshot.read(address)
    }

    fn meaning(&self, value: Value) -> Meaning {
        self.snapshot.meaning(value)
    }

    fn shape_at(&self, object: Address) -> Option<Shape> {
        self.snapshot.shape_at(object)
    }

    fn enter(&mut self, tuple: Address) -> bool {
        self.inside.insert(tuple)
    }

    fn leave(&mut self, tuple: Address) {
        self.inside.remove(&tuple);
    }

    fn push(&mut self, word: u64) {
        self.stack.push(word);
    }

    fn pop(&mut self) -> Option<u64> {
        self.stack.pop()
    }
}
