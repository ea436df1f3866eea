//! Turns states into compressed blocks, on a thread of its own while the program runs on.

use super::ChunkEntry;
use super::chunks::Mirror;
use super::container;
use super::states::{Encoder, State, Write};
use crate::{Error, Position, Result};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};

const BLOCK_STATES: u64 = 16_384;
/// Ends a block early, so that reading one stays quick.
const BLOCK_SIZE: usize = 400_000;
/// A state that changes more words than this starts a block, whose chunks hold them better.
const MOST_WRITES: usize = 2048;
/// A batch is handed over when it has this many states, or this many words.
const BATCH_STATES: usize = 256;
const BATCH_WORDS: usize = 1 << 16;
const WAITING_BATCHES: usize = 64;

/// All of a block but what the timeline says of it.
pub struct Block {
    pub first: Position,
    pub last: Position,
    pub state_count: u64,
    pub states: Vec<u8>,
    pub chunks: Vec<ChunkEntry>,
    pub chunk_bytes: Vec<u8>,
}

/// It is given the words that a state may have changed, and then that state.
pub struct BlockMaker {
    batch: Batch,
    /// `None` once it has been given everything.
    batches: Option<SyncSender<Batch>>,
    blocks: Receiver<Block>,
}

#[derive(Default)]
struct Batch {
    /// Each with the number of runs that come before it.
    states: Vec<(State, usize)>,
    /// The index of a word of memory, and how many of `words` go there.
    runs: Vec<(u64, usize)>,
    words: Vec<u64>,
}

struct Worker {
    mirror: Mirror,
    /// Of the state that is coming.
    writes: Vec<Write>,
    open: Option<(Block, Encoder)>,
    /// The first block is short, so that a file that is cut off early still has something.
    most_states: u64,
    blocks: Sender<Block>,
}

impl BlockMaker {
    pub fn start() -> Result<BlockMaker> {
        let ((batches, given), (made, blocks)) =
            (mpsc::sync_channel(WAITING_BATCHES), mpsc::channel());
        let work = move || {
            crate::release_core();
            let (mirror, writes) = Default::default();
            let mut worker =
                Worker { mirror, writes, open: None, most_states: BLOCK_STATES / 64, blocks: made };
            given.iter().for_each(|batch| worker.take(&batch));
            worker.close();
        };
        let started = std::thread::Builder::new().spawn(work);
        started.map_err(|cause| Error::System { action: "start a thread", cause })?;
        Ok(BlockMaker { batch: Batch::default(), batches: Some(batches), blocks })
    }

    /// `first` is a word's address divided by eight.
    #[inline(always)]
    pub fn add_words(&mut self, first: u64, words: &[u64]) {
        self.batch.runs.push((first, words.len()));
        self.batch.words.extend(words.iter().copied());
        if self.batch.words.len() >= BATCH_WORDS {
            self.hand_over();
        }
    }

    /// Returns whether it is worth asking for a block now.
    pub fn add_state(&mut self, state: State) -> bool {
        self.batch.states.push((state, self.batch.runs.len()));
        if self.batch.states.len() >= BATCH_STATES {
            self.hand_over();
        }
        self.batch.states.len() <= 1
    }

    pub fn finish(&mut self) {
        self.hand_over();
        self.batches = None;
    }

    /// Waits for it only after [`BlockMaker::finish`].
    pub fn next_block(&mut self) -> Option<Block> {
        if self.batches.is_some() { self.blocks.try_recv().ok() } else { self.blocks.recv().ok() }
    }

    fn hand_over(&mut self) {
        let Batch { states, runs, words } = &self.batch;
        let empty = Batch {
            states: Vec::with_capacity(states.len()),
            runs: Vec::with_capacity(runs.len()),
            words: Vec::with_capacity(words.len()),
        };
        let full = std::mem::replace(&mut self.batch, empty);
        if let Some(batches) = &self.batches {
            batches.send(full).expect("the worker waits for every batch");
        }
    }
}

impl Worker {
    fn take(&mut self, batch: &Batch) {
        let (mut words, mut states) = (&batch.words[..], batch.states.iter().peekable());
        for index in 0..=batch.runs.len() {
            while let Some((state, _)) = states.next_if(|(_, runs)| *runs == index) {
                self.add(state);
            }
            if let Some(&(first, count)) = batch.runs.get(index) {
                let (run, writes);
                ((run, words), writes) = (words.split_at(count), &mut self.writes);
                self.mirror.update(first, run, |it| {
                    writes.extend((writes.len() <= MOST_WRITES).then_some(it))
                });
            }
        }
    }

    fn add(&mut self, state: &State) {
        let is_full = |(block, encoder): &(Block, Encoder)| {
            block.state_count == self.most_states || encoder.size() > BLOCK_SIZE
        };
        if self.writes.len() > MOST_WRITES || self.open.as_ref().is_some_and(is_full) {
            self.close();
        }
        let (block, encoder) = self.open.get_or_insert_with(|| {
            self.writes.clear();
            let (mut chunk_bytes, position) = (Vec::new(), state.position);
            let chunks = self.mirror.store(&mut chunk_bytes);
            let block = Block {
                first: position,
                last: position,
                state_count: 0,
                states: Vec::new(),
                chunks,
                chunk_bytes,
            };
            (block, Encoder::new())
        });
        encoder.add(state, &self.writes);
        (block.last, block.state_count) = (state.position, block.state_count + 1);
        self.writes.clear();
    }

    fn close(&mut self) {
        if let Some((block, encoder)) = self.open.take() {
            let plain = postcard::to_stdvec(&encoder.streams).expect("they are plain data");
            // Nobody may want it, if the file has come to its limit or cannot be written.
            let _ = self.blocks.send(Block { states: container::compress(&plain), ..block });
            self.most_states = BLOCK_STATES;
        }
    }
}
