//! Steps a process and writes down what each step changed.
//!
//! The software machine says exactly which words a step has written, whatever the heap's size. A recording
//! by phases compares all of memory instead. Either keeps only what a debugger can show.

use super::blocks::{Block, BlockMaker};
use super::container::{self, Kind};
use super::states::State;
use super::{BlockHeader, Preamble};
use crate::{
    Error, Grain, Happening, HeapGraph, Position, Result, Runner, Snapshot, Step, Timeline,
};
use garter_runtime::abi::memory_map::*;
use garter_runtime::abi::{self, Address, Control, Event};
use serde::{Deserialize, Serialize};
use std::io;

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
    maker: BlockMaker,
    /// How many states it has been given, and where the latest is.
    given: (u64, Position),
    has_run_ended: bool,
    /// Once it has been given the last.
    ending: Option<Ending>,
    /// The recording has the stack from here up, and this much of each stream.
    stack_top: Address,
    written_bytes: [u64; 2],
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
            maker: BlockMaker::start()?,
            given: (0, Position::default()),
            has_run_ended: false,
            ending: None,
            stack_top: STACK_BOTTOM,
            written_bytes: [0; 2],
        };
        recorder.give_state();
        Ok(recorder)
    }

    /// Writes one block. After the last, it ends the file and returns what it holds.
    pub fn write_block(&mut self, out: &mut dyn io::Write) -> Result<Option<Summary>> {
        let Block { first, last, state_count, states, chunks, chunk_bytes } = self.next_block()?;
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
        (self.summary.last, self.summary.states) = (last.step, self.summary.states + state_count);
        let ending = self.ending.filter(|_| self.summary.states == self.given.0);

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

    fn next_block(&mut self) -> Result<Block> {
        loop {
            if let Some(block) = self.maker.next_block() {
                return Ok(block);
            }
            assert!(self.ending.is_none(), "every state is in a block");
            self.ending = self.run_on()?;
            self.ending.iter().for_each(|_| self.maker.finish());
        }
    }

    /// Gives the maker some more states, or says why there are no more.
    fn run_on(&mut self) -> Result<Option<Ending>> {
        loop {
            let (count, position) = self.given;
            if position >= Position::at(self.request.to) || self.has_run_ended {
                return Ok(Some(Ending::Complete));
            }
            if count >= self.request.most_states {
                return Ok(Some(Ending::Limit));
            }
            match self.runner.advance(self.request.to) {
                Err(Error::Interrupted) => return Ok(Some(Ending::Interrupted)),
                advanced => advanced?,
            }
            if self.give_state() {
                return Ok(None);
            }
        }
    }

    /// Returns whether a block may be ready.
    fn give_state(&mut self) -> bool {
        let (snapshot, is_first, maker) =
            (self.runner.snapshot(), self.given.0 == 0, &mut self.maker);
        let top = snapshot.stack_top().plus_bytes(-8);
        let mut take = |address: Address, word| {
            if is_kept(address, top) {
                maker.add_words(address.0 / 8, &[word]);
            }
        };
        let are_known = !is_first && self.runner.take_writes(&mut take);
        let mut give = |(start, end): (Address, Address)| {
            let (start, end) = (start.0 / 8, end.0.div_ceil(8));
            for first in (start..end).step_by(PIECE_WORDS as usize) {
                let words = snapshot.read_many(Address(first * 8), PIECE_WORDS.min(end - first));
                // A recording's memory starts as zeroes.
                if !is_first || words.iter().fold(0, |any, word| any | word) != 0 {
                    maker.add_words(first, &words);
                }
            }
        };
        // What was written below the stack's top is kept when the stack grows over it.
        give((top, if are_known { self.stack_top } else { STACK_BOTTOM }));
        if !are_known {
            new_output(&snapshot, self.written_bytes)
                .into_iter()
                .chain(all_memory(&snapshot))
                .for_each(give);
        }
        (self.stack_top, self.written_bytes) = (top, snapshot.moment.state.written);
        self.given = (self.given.0 + 1, snapshot.position());
        self.has_run_ended = snapshot.site().is_last();
        self.maker.add_state(State::of(&snapshot))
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

fn new_output(snapshot: &Snapshot, known: [u64; 2]) -> Vec<(Address, Address)> {
    let mut ranges = Vec::new();
    for (stream, start) in STREAMS.into_iter().enumerate() {
        let known = known[stream];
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
