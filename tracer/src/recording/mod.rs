//! Recordings: a run kept in a file, and a timeline over it that needs no process.
//! `docs/recordings.md` gives the format.
//!
//! A recording holds states, not instructions to run. Each is what changed in memory and in the
//! registers since the one before. Every block starts afresh from a compressed image of memory,
//! so that reaching any state takes part of one block and the few chunks that are looked at.

mod blocks;
mod chunks;
mod container;
mod cursor;
mod recorder;
mod replay;
mod states;

pub use container::MAGIC as RECORDING_MAGIC;
pub use recorder::{Ending, Recorder, Request, Summary};
pub use replay::Replay;

use crate::{Error, Grain};
use serde::{Deserialize, Serialize};

/// The first record's payload, with the executable after it.
#[derive(Serialize, Deserialize)]
struct Preamble {
    grain: Grain,
}

/// A block's payload starts with this. The states and the chunks follow, in that order.
#[derive(Serialize, Deserialize)]
struct BlockHeader {
    /// Each a step and an instruction.
    first: (u64, u64),
    last: (u64, u64),
    /// Step, words used, heap words.
    samples: Vec<[u64; 3]>,
    /// Step, collection, the executable's code for the phase, words used, heap words.
    milestones: Vec<[u64; 5]>,
    states_bytes: u64,
    chunks: Vec<ChunkEntry>,
}

/// One chunk of memory as it is at the block's first state.
#[derive(Serialize, Deserialize)]
struct ChunkEntry {
    index: u64,
    /// If not, it is the exclusive-or with the chunk's previous version.
    is_whole: bool,
    bytes: u64,
}

fn damaged(why: impl Into<String>) -> Error {
    Error::Recording(format!("the recording is damaged: {}", why.into()))
}

fn parse<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> crate::Result<(T, &'a [u8])> {
    postcard::take_from_bytes(bytes).map_err(|_| damaged("a record is malformed"))
}
