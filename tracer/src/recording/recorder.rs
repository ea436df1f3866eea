//! Steps a process and writes down what each step changed.
//!
//! A step says what it touched, so only that is read, whatever the heap's size: the top of the
//! stack, the words that the step names, and those that the collector notes. Everything is compared only when a collection ends, and
//! when the recording is not by step.

use super::chunks::Mirror;
use super::container::{self, Kind};
use super::states::{Encoder, State, Write};
use super::{BlockHeader, Preamble};
use crate::{
    Error, Grain, Happening, HeapGraph, Position, Result, Runner, Snapshot, Status, Step, Timeline,
};
use garter_runtime::abi::memory_map::*;
use garter_runtime::abi::{self, Address, Event, StepKind};
use serde::{Deserialize, Serialize};
use std::io;

const BLOCK_STATES: u64 = 16_384;
/// Ends a block early, so that reading one stays quick.
const BLOCK_SIZE: usize = 400_000;
/// A state that changes more words than this starts a block, whose chunks hold them better.
const MOST_WRITES: usize = 2048;
/// A large range is read this many words at a time.
const PIECE_WORDS: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// It has all that was asked for.
    Complete,
    Limit,
    Interrupted,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub from: Step,
    pub to: Step,
    pub grain: Grain,
    pub most_states: u64,
    pub most_bytes: u64,
}

#[derive(Clone, Copy)]
pub struct Summary {
    pub first: Step,
    pub last: Step,
    pub states: u64,
    pub bytes: u64,
    pub ending: Ending,
}

pub struct Recorder<'a> {
    runner: Box<dyn Runner + 'a>,
    request: Request,
    summary: Summary,
    mirror: Mirror,
    /// Of the state that has been read but not yet put in a block.
    writes: Vec<Write>,
    /// The end of the part of the stack that the next step can write to.
    stack_reach: Address,
}

impl<'a> Recorder<'a> {
    /// Writes the program. After each block from then on, `out` is a recording that opens.
    /// One that would begin inside a collection begins at its start.
    pub fn start(
        timeline: &'a mut dyn Timeline,
        request: Request,
        out: &mut dyn io::Write,
    ) -> Result<Recorder<'a>> {
        let first = HeapGraph::position_for(&timeline.snapshot_at(request.from)?).step;
        let runner = timeline.runner(first)?;
        let snapshot = runner.snapshot();
        let (first, program) = (snapshot.position().step, snapshot.program.clone());
        drop(snapshot);
        let mut payload =
            postcard::to_stdvec(&Preamble { grain: request.grain }).expect("it is plain data");
        payload.extend(container::compress(program.executable()));
        let bytes = container::write_start(out).map_err(unwritable)?
            + container::write_record(out, Kind::Program, &payload).map_err(unwritable)?;
        let summary = Summary { first, last: first, states: 0, bytes, ending: Ending::Complete };
        let mut recorder = Recorder {
            runner,
            request,
            summary,
            mirror: Mirror::default(),
            writes: Vec::new(),
            stack_reach: STACK_BOTTOM,
        };
        recorder.read_changes(true);
        Ok(recorder)
    }

    /// Writes one block. After the last, it ends the file and returns what it holds.
    pub fn write_block(&mut self, out: &mut dyn io::Write) -> Result<Option<Summary>> {
        let (mut chunk_bytes, mut encoder) = (Vec::new(), Encoder::new());
        let (chunks, first) =
            (self.mirror.store(&mut chunk_bytes), self.runner.snapshot().position());
        let (mut last, mut ending) = (first, None);
        self.writes.clear();
        // The first block is short, so that a file that is cut off early still has something.
        for _ in 0..if self.summary.states == 0 { BLOCK_STATES / 64 } else { BLOCK_STATES } {
            let state = State::of(&self.runner.snapshot());
            encoder.add(&state, &self.writes);
            (last, self.summary.states) = (state.position, self.summary.states + 1);
            ending = self.advance()?;
            if ending.is_some() || self.writes.len() > MOST_WRITES || encoder.size() > BLOCK_SIZE {
                break;
            }
        }

        let states = container::compress(
            &postcard::to_stdvec(&encoder.streams).expect("they are plain data"),
        );
        let (overview, steps) = (self.runner.overview(), first.step..=last.step);
        let fresh =
            |step: Step| steps.contains(&step) && (step > first.step || first.instruction == 0);
        let samples = overview.samples.iter().filter(|sample| fresh(sample.step));
        let header = BlockHeader {
            first: (first.step, first.instruction),
            last: (last.step, last.instruction),
            samples: samples
                .map(|sample| [sample.step, sample.used_words, sample.heap_words])
                .collect(),
            milestones: overview
                .milestones
                .iter()
                .filter(|milestone| fresh(milestone.step))
                .map(|it| {
                    [it.step, it.collection, it.phase.code().into(), it.used_words, it.heap_words]
                })
                .collect(),
            states_bytes: states.len() as u64,
            chunks,
        };
        let payload =
            [postcard::to_stdvec(&header).expect("it is plain data"), states, chunk_bytes].concat();
        self.summary.bytes +=
            container::write_record(out, Kind::Block, &payload).map_err(unwritable)?;
        self.summary.last = last.step;

        let Some(ending) =
            ending.or((self.summary.bytes >= self.request.most_bytes).then_some(Ending::Limit))
        else {
            return Ok(None);
        };
        let payload = postcard::to_stdvec(&ending).expect("it is plain data");
        self.summary.bytes +=
            container::write_record(out, Kind::End, &payload).map_err(unwritable)?;
        Ok(Some(Summary { ending, ..self.summary }))
    }

    /// Reads the next state, or says why there is none.
    fn advance(&mut self) -> Result<Option<Ending>> {
        let snapshot = self.runner.snapshot();
        if snapshot.position() >= Position::at(self.request.to)
            || snapshot.status() != Status::Stopped
        {
            return Ok(Some(Ending::Complete));
        }
        drop(snapshot);
        if self.summary.states >= self.request.most_states {
            return Ok(Some(Ending::Limit));
        }
        match self.runner.advance(self.request.grain, self.request.to) {
            Err(Error::Interrupted) => return Ok(Some(Ending::Interrupted)),
            advanced => advanced?,
        }
        self.read_changes(self.request.grain != Grain::Step);
        Ok(None)
    }

    fn read_changes(&mut self, everything: bool) {
        let snapshot = self.runner.snapshot();
        let (is_done, rsp) = (snapshot.ends_collection(), snapshot.stack_top().plus_bytes(-8));
        let mut ranges = match self.noted(&snapshot).filter(|_| !everything && !is_done) {
            Some(noted) => [noted, self.touched(&snapshot)].concat(),
            None => all_memory(&snapshot),
        };
        ranges.push((rsp, if everything { STACK_BOTTOM } else { self.stack_reach.max(rsp) }));
        ranges.extend(self.new_output(&snapshot));

        self.writes.clear();
        let (writes, mirror) = (&mut self.writes, &mut self.mirror);
        let mut take = |start: Address, words: &[u64]| {
            mirror.update(start.0 / 8, words, |write| {
                writes.extend((writes.len() <= MOST_WRITES).then_some(write))
            })
        };
        take(
            STATE,
            bytemuck::cast_slice(&[abi::State {
                control: bytemuck::Zeroable::zeroed(),
                ..snapshot.moment.state
            }]),
        );
        let pieces = ranges.into_iter().flat_map(|(start, end)| {
            let (start, end) = (start.0 / 8, end.0.div_ceil(8));
            (start..end)
                .step_by(PIECE_WORDS as usize)
                .map(move |first| (Address(first * 8), PIECE_WORDS.min(end - first)))
        });
        self.runner.read_each(&mut { pieces }, &mut take);

        // After a return, the caller may write anywhere in its own frame before its next step.
        let rbp = match snapshot.collector_frames().next() {
            Some(frame) => frame.rbp,
            None if snapshot.in_runtime() => snapshot.moment.state.entry_rbp,
            None => snapshot.moment.registers.rbp,
        };
        let caller_rbp = Address(self.mirror.word(rbp.0 / 8));
        self.stack_reach =
            if (rbp..STACK_BOTTOM).contains(&caller_rbp) { caller_rbp } else { STACK_BOTTOM };
    }

    /// The writes that the collector has noted since the last state, unless there were too many.
    fn noted(&self, snapshot: &Snapshot) -> Option<Vec<(Address, Address)>> {
        let (state, known) =
            (&snapshot.moment.state, self.mirror.word(abi::State::WRITES_NOTED.0 / 8));
        let written = (known..state.writes_noted)
            .map(|index| state.written_ranges[(index % abi::WRITES_NOTED) as usize]);
        (state.writes_noted.saturating_sub(known) <= abi::WRITES_NOTED).then(|| {
            written.map(|range| (range.start, range.start.plus_words(range.words))).collect()
        })
    }

    /// What this step may have written, beyond the top of the stack.
    fn touched(&self, snapshot: &Snapshot) -> Vec<(Address, Address)> {
        let mut ranges = Vec::new();
        let mut object = |start: Address, end: Address| {
            ranges.extend([(start, end), (entry_for(BIRTHS, start), entry_for(BIRTHS, end))])
        };
        let words_of = |at: Address| {
            snapshot
                .encoding()
                .shape_of(abi::Value(self.mirror.word(at.0 / 8)))
                .map_or(0, |shape| shape.words())
        };
        let (slot, noted) = match snapshot.happening() {
            Happening::Step { kind: StepKind::Allocate, value, .. } => {
                value.heap_target().into_iter().for_each(|start| object(start, snapshot.top()));
                (None, None)
            }
            Happening::Step { kind: StepKind::Store | StepKind::Assign, slot, .. }
            | Happening::Event(Event::Redirect { slot, .. }) => (Some(slot), None),
            Happening::Event(
                Event::Mark { object, .. } | Event::Forward { object, .. } | Event::Keep { object },
            ) => (None, Some(object)),
            Happening::Event(Event::Save { slot, object }) => (Some(slot), Some(object)),
            Happening::Event(Event::Remember { slot } | Event::Poke { address: slot, .. }) => {
                (Some(slot), None)
            }
            Happening::Event(Event::SetMark { object } | Event::SetForward { object }) => {
                (None, Some(object))
            }
            Happening::Event(Event::Move { from, to }) => {
                object(to, to.plus_words(words_of(from)));
                object(from, from.plus_words(abi::MIN_OBJECT_WORDS));
                (None, Some(from))
            }
            _ => (None, None),
        };
        let mut words = Vec::from_iter(slot);
        if let Some(object) = noted {
            words.extend(side_words(snapshot, object));
            words.extend(
                snapshot
                    .moment
                    .state
                    .worklist_length
                    .checked_sub(1)
                    .map(|last| WORKLIST.plus_words(last)),
            );
        }
        ranges.into_iter().chain(words.into_iter().map(|word| (word, word.plus_bytes(1)))).collect()
    }

    fn new_output(&self, snapshot: &Snapshot) -> Vec<(Address, Address)> {
        let mut ranges = Vec::new();
        for (stream, start) in STREAMS.into_iter().enumerate() {
            let known = self.mirror.word(abi::State::WRITTEN.0 / 8 + stream as u64);
            let (from, to) = (known % STREAM_BYTES, snapshot.moment.state.written[stream]);
            let fresh = to.saturating_sub(known);
            let bytes =
                if from + fresh > STREAM_BYTES { 0..STREAM_BYTES } else { from..from + fresh };
            ranges.extend((fresh > 0).then(|| {
                (start.plus_bytes(bytes.start as i64), start.plus_bytes(bytes.end as i64))
            }));
        }
        ranges
    }
}

impl State {
    fn of(snapshot: &Snapshot) -> State {
        let moment = &snapshot.moment;
        State {
            position: moment.position,
            site: moment.site.0,
            registers: bytemuck::cast([moment.registers, moment.at_step]),
        }
    }
}

/// Where the collector notes things about `object`.
fn side_words(snapshot: &Snapshot, object: Address) -> Vec<Address> {
    match snapshot.encoding().gc_word(object) {
        None => vec![mark_bit(object).0, forward_entry(object)],
        Some(word) => vec![word],
    }
}

/// The heap as far as it is used or was until this step, with its tables.
fn all_memory(snapshot: &Snapshot) -> Vec<(Address, Address)> {
    let end = match snapshot.happening() {
        Happening::Event(Event::Begin { old_top, .. })
            if snapshot.program.collector.is_compact() =>
        {
            old_top.max(snapshot.top())
        }
        _ if snapshot.program.user.is_some() => HEAP.plus_words(snapshot.extent_words()),
        _ => HEAP.plus_words(snapshot.heap_words()),
    };
    let mut ranges = vec![
        (HEAP, end),
        (BIRTHS, entry_for(BIRTHS, end)),
        (WORKLIST, WORKLIST.plus_words(snapshot.moment.state.worklist_length)),
    ];
    ranges.push((REMEMBERED, REMEMBERED.plus_words(snapshot.remembered().len() as u64)));
    ranges.extend(
        snapshot
            .program
            .user
            .iter()
            .map(|user| (COLLECTOR_STATE, COLLECTOR_STATE.plus_words(user.state.len() as u64))),
    );
    if let Some(geometry) = snapshot.geometry() {
        ranges.extend([
            (LINES, LINES.plus_bytes((snapshot.heap_words() >> geometry.line_shift) as i64)),
            (BLOCKS, BLOCKS.plus_words(geometry.block_count(snapshot.heap_words()))),
        ]);
    }
    if !snapshot.encoding().has_gc_words() && end > HEAP {
        ranges.extend([
            (MARKS, mark_bit(end.plus_bytes(-8)).0.plus_words(1)),
            (FORWARDS, forward_entry(end.plus_words(1))),
        ]);
    }
    ranges
}

fn unwritable(cause: io::Error) -> Error {
    Error::System { action: "write the recording", cause }
}
