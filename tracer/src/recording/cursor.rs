//! One state of a recording, with its memory, and the way on to the next in its block.

use super::chunks::{Archive, CHUNK_WORDS};
use super::states::{Decoder, Streams};
use super::{container, damaged, parse};
use crate::{Memory, Moment, Position, Program, Registers, Result, SiteId, Snapshot};
use garter_runtime::abi::{Address, State};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

const MOST_STATES_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Block {
    pub first: Position,
    pub last: Position,
    pub states: Range<usize>,
}

/// At one state.
#[derive(Clone)]
pub struct Cursor {
    streams: Arc<Streams>,
    decoder: Decoder,
    memory: Arc<Recorded>,
}

/// Memory at a block's start, and the words written since.
#[derive(Clone)]
struct Recorded {
    program: Arc<Program>,
    archive: Arc<Archive>,
    block: usize,
    /// By chunk, then by word.
    written: FxHashMap<u64, FxHashMap<u64, u64>>,
}

impl Cursor {
    pub fn at_block(
        program: &Arc<Program>,
        archive: &Arc<Archive>,
        blocks: &[Block],
        block: usize,
    ) -> Result<Cursor> {
        let states =
            container::decompress(&archive.file[blocks[block].states.clone()], MOST_STATES_BYTES)?;
        let memory = Recorded {
            program: program.clone(),
            archive: archive.clone(),
            block,
            written: FxHashMap::default(),
        };
        let mut cursor = Cursor {
            streams: Arc::new(parse(&states)?.0),
            decoder: Decoder::new(),
            memory: Arc::new(memory),
        };
        cursor.advance()?;
        if cursor.position() == blocks[block].first {
            Ok(cursor)
        } else {
            Err(damaged("a block starts at the wrong step"))
        }
    }

    pub fn position(&self) -> Position {
        self.decoder.state().position
    }

    pub fn next_position(&self) -> Option<Position> {
        self.decoder.peek(&self.streams).filter(|&next| next > self.position())
    }

    pub fn registers(&self) -> [Registers; 2] {
        bytemuck::cast(self.decoder.state().registers)
    }

    pub fn advance(&mut self) -> Result<()> {
        let written = &mut Arc::make_mut(&mut self.memory).written;
        self.decoder.advance(&self.streams, |(word, value)| {
            _ = written.entry(word / CHUNK_WORDS).or_default().insert(word, value)
        })
    }

    pub fn site(&self) -> SiteId {
        SiteId(self.decoder.state().site)
    }

    pub fn word(&self, address: Address) -> u64 {
        let mut bytes = [0; 8];
        self.memory.read(address, &mut bytes);
        u64::from_le_bytes(bytes)
    }

    pub fn block(&self) -> usize {
        self.memory.block
    }

    /// Whatever a snapshot takes on trust.
    pub fn check(&self) -> Result<()> {
        let (snapshot, site) = (self.snapshot(), self.decoder.state().site);
        let last_word = snapshot.heap_word(snapshot.extent_words().saturating_sub(1));
        let is_sound = snapshot.program.site_numbered(site).is_some()
            && snapshot.decode_happening().is_some()
&& snapshot.heap_words() <= snapshot.encoding().most_heap_words
            && snapshot.moment.state.worklist_length <= snapshot.heap_words()
            // Only a compact heap is sure to have something at its end.
            && (!snapshot.program.collector.is_compact() || snapshot.extent_words() < 2 * CHUNK_WORDS
                || self.memory.has(last_word)
                || self.memory.has(last_word.plus_bytes(-8 * CHUNK_WORDS as i64)));
        if is_sound {
            Ok(())
        } else {
            Err(damaged(format!("step {} makes no sense", self.position().step)))
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let ([registers, at_step], recorded) = (self.registers(), self.decoder.state());
        let moment = Moment {
            position: recorded.position,
            site: SiteId(recorded.site),
            registers,
            at_step,
            state: self.memory.state(),
        };
        Snapshot::new(self.memory.program.clone(), moment, self.memory.clone())
    }
}

impl Recorded {
    fn state(&self) -> State {
        let runtime = &self.program.runtime;
        let mut bytes = vec![0; runtime.state_reader.stride_bytes];
        self.read(runtime.state, &mut bytes);
        runtime.state_reader.one(&bytes).expect("there are as many bytes as it takes")
    }

    fn has(&self, address: Address) -> bool {
        let chunk = address.0 / 8 / CHUNK_WORDS;
        self.written.contains_key(&chunk) || self.archive.chunk(chunk, self.block).is_some()
    }
}

impl Memory for Recorded {
    /// What was never recorded is zero, as fresh memory is. The program's own data is in its file.
    fn read(&self, address: Address, bytes: &mut [u8]) -> usize {
        let constant = self.program.bytes_at(address);
        if address >= self.program.runtime.data && !constant.is_empty() {
            let length = constant.len().min(bytes.len());
            bytes[..length].copy_from_slice(&constant[..length]);
            return length;
        }
        let Some(end) = address.0.checked_add(bytes.len() as u64).filter(|&end| end < 1 << 47)
        else {
            return 0;
        };
        let mut at = address.0;
        while at < end {
            let (index, first) = (at / 8 / CHUNK_WORDS, at / 8);
            let stop = end.min((index + 1) * CHUNK_WORDS * 8);
            let words = first..stop.div_ceil(8);
            let mut copy = match self.archive.chunk(index, self.block) {
                Some(chunk) => {
                    chunk[(first % CHUNK_WORDS) as usize..][..words.clone().count()].to_vec()
                }
                None => vec![0; words.clone().count()],
            };
            match self.written.get(&index) {
                Some(written) if written.len() > copy.len() => words
                    .zip(&mut copy)
                    .for_each(|(word, slot)| *slot = written.get(&word).copied().unwrap_or(*slot)),
                Some(written) => written
                    .iter()
                    .filter(|(word, _)| words.contains(word))
                    .for_each(|(word, &value)| copy[(word - first) as usize] = value),
                None => {}
            }
            let length = (stop - at) as usize;
            bytes[(at - address.0) as usize..][..length]
                .copy_from_slice(&bytemuck::cast_slice(&copy)[(at % 8) as usize..][..length]);
            at = stop;
        }
        bytes.len()
    }
}
