//! A timeline over a recording. Nothing in the file is ever run, and none of it is trusted.

use super::chunks::Archive;
use super::container::{self, Kind};
use super::cursor::{Block, Cursor};
use super::{BlockHeader, Ending, Preamble, damaged, parse};
use crate::description::Description;
use crate::*;
use std::ops::Range;
use std::sync::Arc;

const MOST_PROGRAM_BYTES: usize = 512 << 20;

pub struct Replay {
    program: Arc<Program>,
    archive: Arc<Archive>,
    blocks: Vec<Block>,
    grain: Grain,
    overview: Overview,
    here: Cursor,
    interrupt: Interrupt,
    progress: Progress,
    notice: Option<String>,
}

impl Replay {
    pub fn open(file: Vec<u8>, interrupt: Interrupt, progress: Progress) -> Result<Replay> {
        let records = container::records(&file)?;
        let (mut archive, mut blocks) = (Archive::new(file), Vec::new());
        let (mut overview, mut start, mut ending) = (Overview::default(), None, None);
        for (kind, payload) in records {
            match kind {
                Kind::Program => {
                    let (Preamble { grain }, executable) = parse(&archive.file[payload])?;
                    let executable = container::decompress(executable, MOST_PROGRAM_BYTES)?;
                    let program = match container::format(&archive.file) {
                        Some(1) => Program::described_by(executable, Description::FORMAT_1)?,
                        _ => Program::load(executable)?,
                    };
                    start = Some((grain, Arc::new(program)));
                }
                Kind::Block => {
                    let (_, program) =
                        start.as_ref().ok_or_else(|| damaged("it has no program"))?;
                    blocks.push(index_block(
                        program,
                        &mut archive,
                        &blocks,
                        &mut overview,
                        payload,
                    )?)
                }
                Kind::End => ending = Some(parse::<Ending>(&archive.file[payload])?.0),
            }
        }
        let (Some((grain, program)), Some(first), Some(last)) =
            (start, blocks.first(), blocks.last())
        else {
            return Err(Error::Recording(
                "the recording was cut short before its first step".into(),
            ));
        };
        (overview.first, overview.frontier, overview.complete) =
            (first.first.step, last.last.step, true);
        let notice = match ending {
            None => Some("was cut short, and has what came before"),
            Some(Ending::Limit) => Some("reached its size limit"),
            Some(Ending::Interrupted) => Some("was interrupted"),
            Some(Ending::Complete) => None,
        };
        let notice = notice
            .map(|what| format!("This recording {what}: it ends at step {}.", last.last.step));
        let archive = Arc::new(archive);
        let here = Cursor::at_block(&program, &archive, &blocks, 0)?;
        here.check()?;
        Ok(Replay { program, archive, blocks, grain, overview, here, interrupt, progress, notice })
    }

    /// Makes more timelines over this recording, on any thread, each starting where this one is.
    pub fn copier(&self) -> impl Fn(Interrupt, Progress) -> Replay + Send + Sync + use<> {
        let (program, archive, blocks) =
            (self.program.clone(), self.archive.clone(), self.blocks.clone());
        let (grain, overview, here) = (self.grain, self.overview.clone(), self.here.clone());
        move |interrupt, progress| Replay {
            program: program.clone(),
            archive: archive.clone(),
            blocks: blocks.clone(),
            grain,
            overview: overview.clone(),
            here: here.clone(),
            interrupt,
            progress,
            notice: None,
        }
    }

    /// The last state at or before `position`, or else the very first.
    fn cursor_at(&self, position: Position) -> Result<Cursor> {
        let block = self.blocks.partition_point(|block| block.first <= position).saturating_sub(1);
        let is_on_the_way = self.here.block() == block && self.here.position() <= position;
        let mut cursor = if is_on_the_way { self.here.clone() } else { self.block_start(block)? };
        while cursor.next_position().is_some_and(|next| next <= position) {
            cursor.advance()?;
        }
        Ok(cursor)
    }

    /// The latest state so far that has that byte of output. With none, the first that is past it.
    fn state_with_byte(&mut self, stream: Stream, byte: u64) -> Result<Snapshot> {
        let is_early = |state: &Snapshot| state.kept_bytes(stream).start <= byte;
        if is_early(&self.snapshot()) {
            return Ok(self.snapshot());
        }
        let (mut early, mut late) = (self.overview.first, self.here.position().step);
        while late - early > 1 {
            let middle = early.midpoint(late);
            *(if is_early(&self.snapshot_at(middle)?) { &mut early } else { &mut late }) = middle;
        }
        let state = self.snapshot_at(early)?;
        if state.written_bytes(stream) > byte { Ok(state) } else { self.snapshot_at(late) }
    }

    fn block_start(&self, block: usize) -> Result<Cursor> {
        Cursor::at_block(&self.program, &self.archive, &self.blocks, block)
    }

    /// False at the last state.
    fn step_on(&mut self, cursor: &mut Cursor) -> Result<bool> {
        if cursor.next_position().is_some() {
            return cursor.advance().map(|()| true);
        }
        let next = cursor.block() + 1;
        if next < self.blocks.len() {
            self.check_in(cursor)?;
            *cursor = self.block_start(next)?;
        }
        Ok(next < self.blocks.len())
    }

    fn check_in(&mut self, cursor: &Cursor) -> Result<()> {
        (self.progress)(cursor.position().step);
        if self.interrupt.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn arrive(&mut self, cursor: Cursor) -> Result<()> {
        cursor.check().map(|()| self.here = cursor)
    }

    /// Goes through the steps after `cursor` up to `last`, stopping at the first hit if `first_only`.
    fn scan(
        &mut self,
        cursor: &mut Cursor,
        last: Position,
        first_only: bool,
        triggers: &Triggers,
        guard: Guard,
    ) -> Result<Option<Position>> {
        let rules = StopRules::new(&self.program, triggers);
        let watched = |cursor: &Cursor| {
            triggers.words.iter().map(|&address| cursor.word(address)).collect::<Vec<u64>>()
        };
        let (mut words, mut found) = (watched(cursor), None);
        while cursor.position() < last
            && !(first_only && found.is_some())
            && self.step_on(cursor)?
        {
            let position = cursor.position();
            if position.instruction > 0 || position > last || !rules.looks_at(cursor.site()) {
                continue;
            }
            let changed = std::mem::replace(&mut words, watched(cursor)) != words;
            let stops = match rules.decide(cursor.site(), cursor.registers()[0].rbp, changed) {
                Decision::Stop => true,
                Decision::AskGuard => guard(&cursor.check().map(|()| cursor.snapshot())?),
                Decision::GoOn => false,
            };
            if stops {
                found = Some(position);
            }
        }
        Ok(found)
    }
}

impl Timeline for Replay {
    fn program(&self) -> &Arc<Program> {
        &self.program
    }

    fn grain(&self) -> Grain {
        self.grain
    }

    fn snapshot(&self) -> Snapshot {
        self.here.snapshot()
    }

    fn seek(&mut self, position: Position) -> Result<()> {
        self.arrive(self.cursor_at(position)?)
    }

    fn snapshot_at(&mut self, step: Step) -> Result<Snapshot> {
        let cursor = self.cursor_at(Position::at(step))?;
        cursor.check().map(|()| cursor.snapshot())
    }

    fn step_instructions(&mut self, direction: Direction, mut count: u64) -> Result<()> {
        if self.grain != Grain::Instruction {
            return Err(Error::Recording(
                "this recording has no instructions: make one with `--by instruction`".into(),
            ));
        }
        let mut cursor = self.here.clone();
        while direction == Direction::Forward && count > 0 && self.step_on(&mut cursor)? {
            count -= 1;
        }
        while direction == Direction::Backward
            && count > 0
            && cursor.position() > self.blocks[0].first
        {
            self.check_in(&cursor)?;
            let Position { step, instruction } = cursor.position();
            let within = count.min(instruction);
            let earlier = if within > 0 {
                Position { step, instruction: instruction - within }
            } else {
                Position { step: step - 1, instruction: u64::MAX }
            };
            cursor = self.cursor_at(earlier)?;
            count -= within.max(1);
        }
        self.arrive(cursor)
    }

    fn search(
        &mut self,
        direction: Direction,
        limit: Step,
        triggers: &Triggers,
        guard: Guard,
    ) -> Result<bool> {
        let origin = self.here.position();
        if direction == Direction::Forward {
            let mut cursor = self.here.clone();
            let found = self.scan(&mut cursor, Position::at(limit), true, triggers, guard);
            // The scan passes a limit that was not recorded, and the next must not miss that state.
            if cursor.position() > Position::at(limit).max(origin) {
                cursor = self.cursor_at(Position::at(limit).max(origin))?;
            }
            return self.arrive(cursor).and(found).map(|found| found.is_some());
        }
        let before = |position: Position| {
            Position::at(if position.instruction > 0 {
                position.step
            } else {
                position.step.saturating_sub(1)
            })
        };
        let mut last = before(origin);
        for block in (0..=self.here.block()).rev() {
            let mut cursor = self.block_start(block)?;
            self.check_in(&cursor)?;
            if let Some(found) = self
                .scan(&mut cursor, last, false, triggers, guard)?
                .filter(|found| found.step > limit)
            {
                return self.arrive(self.cursor_at(found)?).map(|()| true);
            }
            last = last.min(self.blocks[block].first);
        }
        self.arrive(self.cursor_at(Position::at(limit).min(origin))?).map(|()| false)
    }

    fn read_output(
        &mut self,
        stream: Stream,
        mut bytes: Range<u64>,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        let mut is_whole = true;
        while !bytes.is_empty() {
            let state = self.state_with_byte(stream, bytes.start)?;
            let kept = state.kept_bytes(stream);
            is_whole &= kept.start <= bytes.start;
            let piece = bytes.start.max(kept.start).min(bytes.end)..bytes.end.min(kept.end);
            take(&state.output_bytes(stream, piece.clone()));
            bytes.start = piece.end.max(bytes.start + 1);
        }
        let lost = "some output is missing: a recording keeps 16 MiB of it for each of its states";
        if is_whole { Ok(()) } else { Err(Error::Recording(lost.into())) }
    }

    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn explore(&mut self, _lookahead: Step) -> bool {
        false
    }

    fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    fn machine(&self) -> Option<garter_runtime::abi::Machine> {
        None
    }

    fn runner(&mut self, _: Step, _: Grain) -> Result<Box<dyn Runner + '_>> {
        Err(Error::Recording("this is a recording already".into()))
    }
}

fn index_block(
    program: &Program,
    archive: &mut Archive,
    earlier: &[Block],
    overview: &mut Overview,
    payload: Range<usize>,
) -> Result<Block> {
    let (header, rest): (BlockHeader, _) = parse(&archive.file[payload.clone()])?;
    let mut at = payload.end - rest.len();
    let mut take = |bytes: u64| {
        let end = at
            .checked_add(bytes as usize)
            .filter(|&end| end <= payload.end)
            .ok_or_else(|| damaged("a block overruns its record"))?;
        Ok::<_, Error>(std::mem::replace(&mut at, end)..end)
    };
    let [first, last] =
        [header.first, header.last].map(|(step, instruction)| Position { step, instruction });
    if first > last
        || last.step >= 1 << 62
        || earlier.last().is_some_and(|before| before.last >= first)
    {
        return Err(damaged("its blocks are out of order"));
    }
    let block = Block { first, last, states: take(header.states_bytes)? };
    for entry in &header.chunks {
        archive.add(earlier.len(), entry, take(entry.bytes)?);
    }
    for [step, used_words, heap_words] in header.samples {
        if (overview.frontier..=last.step).contains(&step)
            && used_words.max(heap_words) <= program.encoding.most_heap_words
        {
            overview.add_sample(Sample { step, used_words, heap_words });
        }
    }
    let mut latest = overview.milestones.last().map(|milestone| milestone.step);
    let milestones = header.milestones.into_iter().filter_map(
        |[step, collection, phase, used_words, heap_words]| {
            Some(Milestone {
                step,
                collection,
                phase: program.runtime.phase(phase)?,
                used_words,
                heap_words,
            })
        },
    );
    overview.add_milestones(milestones.filter(|new| {
        new.collection > 0
            && new.step <= last.step
            && latest < Some(new.step)
            && latest.replace(new.step) != Some(new.step)
    }));
    Ok(block)
}
