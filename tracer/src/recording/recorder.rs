//! Steps a process and writes down what each step changed.
//!
//! The software machine says exactly which words a step has written, whatever the heap's size. A recording
//! by phases compares all of memory instead. Either keeps only what a debugger can show.

use super::chunks::Mirror;
use super::container::{self, Kind};
use super::states::{Encoder, State, Write};
use super::{BlockHeader, Preamble};
use crate::{
    Error, Grain, Happening, HeapGraph, Position, Result, Runner, Snapshot, Status, Step, Timeline,
};
use garter_runtime::abi::memory_map::*;
use garter_runtime::abi::{self, Address, Control, Event};
use serde::{Deserialize, Serialize};
use std::io;

const BLOCK_STATES: u64 = 16_384;
/// Ends a block early, so that reading one stays quick.
const BLOCK_SIZE: usize = 400_000;
/// A state that changes more words than this starts a block, whose chunks hold them better.
const MOST_WRITES: usize = 2048;
/// A large range is read this many words at a time.
const PIECE_WORDS: u64 = 1 << 16;
/// The runtime's, without those by which the tracer steers it, and those of a collector of the user's own.
const VARIABLES: [(Address, Address); 3] = [
    (STATE, abi::State::CONTROL),
    (
        abi::State::CONTROL.plus_bytes(size_of::<Control>() as i64),
        STATE.plus_bytes(size_of::<abi::State>() as i64),
    ),
    (COLLECTOR_STATE, COLLECTOR_STATE.plus_words(MAX_COLLECTOR_VARIABLES)),
];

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
    /// The recording has the stack from here up.
    stack_top: Address,
    /// That state, and whether the run goes on after it.
    state: (State, bool),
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
        let runner = timeline.runner(first, request.grain)?;
        let snapshot = runner.snapshot();
        let (first, program) = (snapshot.position().step, snapshot.program.clone());
        let state = (State::of(&snapshot), true);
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
            stack_top: STACK_BOTTOM,
            state,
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
            let (state, _) = &self.state;
            encoder.add(state, &self.writes);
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
        let (state, goes_on) = &self.state;
        if state.position >= Position::at(self.request.to) || !goes_on {
            return Ok(Some(Ending::Complete));
        }
        if self.summary.states >= self.request.most_states {
            return Ok(Some(Ending::Limit));
        }
        match self.runner.advance(self.request.to) {
            Err(Error::Interrupted) => return Ok(Some(Ending::Interrupted)),
            advanced => advanced?,
        }
        self.read_changes(false);
        Ok(None)
    }

    fn read_changes(&mut self, is_first: bool) {
        let snapshot = self.runner.snapshot();
        self.state = (State::of(&snapshot), snapshot.status() == Status::Stopped);
        let top = snapshot.stack_top().plus_bytes(-8);
        self.writes.clear();
        let (writes, mirror) = (&mut self.writes, &mut self.mirror);
        let mut note = |write| writes.extend((writes.len() <= MOST_WRITES).then_some(write));
        let are_known = !is_first
            && self.runner.take_writes(&mut |address, word| {
                if is_kept(address, top) && mirror.set(address.0 / 8, word) {
                    note((address.0 / 8, word));
                }
            });
        let mut update = |start: Address, end: Address, mirror: &mut Mirror| {
            let (start, end) = (start.0 / 8, end.0.div_ceil(8));
            for first in (start..end).step_by(PIECE_WORDS as usize) {
                let words = snapshot.read_many(Address(first * 8), PIECE_WORDS.min(end - first));
                mirror.update(first, &words, &mut note);
            }
        };
        // What was written below the stack's top is kept when the stack grows over it.
        update(top, if are_known { self.stack_top } else { STACK_BOTTOM }, mirror);
        self.stack_top = top;
        if !are_known {
            for (start, end) in
                new_output(&snapshot, mirror).into_iter().chain(all_memory(&snapshot))
            {
                update(start, end, mirror);
            }
        }
    }
}

/// Whether a debugger can show the word at `address`, when the stack ends at `top`.
fn is_kept(address: Address, top: Address) -> bool {
    const TABLES: [Address; 8] =
        [MARKS, FORWARDS, WORKLIST, REMEMBERED, LINES, BLOCKS, STREAMS[0], STREAMS[1]];
    match address {
        _ if address < PROGRAM_DATA => {
            VARIABLES.iter().any(|(start, end)| (start..end).contains(&&address))
        }
        _ if address < STACK_BOTTOM => address >= top,
        // The table of births, and the heap.
        _ if address < MARKS => true,
        _ => TABLES.iter().any(|table| table.0 >> 32 == address.0 >> 32),
    }
}

fn new_output(snapshot: &Snapshot, mirror: &Mirror) -> Vec<(Address, Address)> {
    let mut ranges = Vec::new();
    for (stream, start) in STREAMS.into_iter().enumerate() {
        let known = mirror.word(abi::State::WRITTEN.0 / 8 + stream as u64);
        let (from, to) = (known % STREAM_BYTES, snapshot.moment.state.written[stream]);
        let fresh = to.saturating_sub(known);
        let bytes = if from + fresh > STREAM_BYTES { 0..STREAM_BYTES } else { from..from + fresh };
        ranges.extend(
            (fresh > 0).then(|| {
                (start.plus_bytes(bytes.start as i64), start.plus_bytes(bytes.end as i64))
            }),
        );
    }
    ranges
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
    ranges.extend(VARIABLES);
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
