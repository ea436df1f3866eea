//! Memory in chunks: the recorder's copy of the process, and the reader's versions of each chunk.

use super::ChunkEntry;
use super::container::{compress, decompress};
use super::states::Write;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

pub const CHUNK_WORDS: u64 = 4096;
/// A chunk is stored whole at least this often, which bounds the work of reading one.
const LONGEST_CHAIN: usize = 16;
const MOST_CACHED_CHUNKS: usize = 512;

type Words = Arc<[u64]>;

/// What the recording says that memory holds so far.
#[derive(Default)]
pub struct Mirror(FxHashMap<u64, Chunk>);

struct Chunk {
    words: Vec<u64>,
    /// As it was last stored, if it has changed since.
    stored: Option<Vec<u64>>,
    /// Versions since the last whole one. `None` before the first.
    chain: Option<usize>,
}

/// Every version of every chunk in a file.
pub struct Archive {
    pub file: Vec<u8>,
    /// By chunk, in order of block.
    versions: FxHashMap<u64, Vec<Version>>,
    cache: Mutex<FxHashMap<(u64, usize), Words>>,
}

struct Version {
    block: usize,
    is_whole: bool,
    bytes: Range<usize>,
}

impl Mirror {
    /// Takes in `words` from index `first` on, and tells `changed` of each that differs.
    pub fn update(&mut self, mut first: u64, mut words: &[u64], mut changed: impl FnMut(Write)) {
        while !words.is_empty() {
            let blank = || vec![0; CHUNK_WORDS as usize];
            let chunk = self.0.entry(first / CHUNK_WORDS).or_insert_with(|| Chunk {
                words: blank(),
                stored: Some(blank()),
                chain: None,
            });
            let offset = (first % CHUNK_WORDS) as usize;
            let (part, rest) = words.split_at(words.len().min(CHUNK_WORDS as usize - offset));
            let known = &chunk.words[offset..][..part.len()];
            // Most parts are one word, for which a call of `memcmp` would be slow.
            if known[0] != part[0] || (part.len() > 1 && known != part) {
                chunk.stored.get_or_insert_with(|| chunk.words.clone());
                let slots = (first..).zip(&mut chunk.words[offset..]).zip(part);
                for ((index, old), &new) in slots.filter(|((_, old), new)| **old != **new) {
                    *old = new;
                    changed((index, new));
                }
            }
            (first, words) = (first + part.len() as u64, rest);
        }
    }

    /// Appends each chunk that has changed since the last call to `out`, and lists them.
    pub fn store(&mut self, out: &mut Vec<u8>) -> Vec<ChunkEntry> {
        let mut changed: Vec<_> = self
            .0
            .iter_mut()
            .filter_map(|(&index, chunk)| Some((index, chunk.stored.take()?, chunk)))
            .collect();
        changed.sort_by_key(|(index, ..)| *index);
        let store = |(index, mut difference, chunk): (u64, Vec<u64>, &mut Chunk)| {
            difference.iter_mut().zip(&chunk.words).for_each(|(old, new)| *old ^= new);
            let used = |words: &[u64]| words.iter().filter(|&&word| word != 0).count();
            let chain = chunk.chain.map(|chain| chain + 1).filter(|&chain| {
                chain < LONGEST_CHAIN && 2 * used(&difference) < used(&chunk.words)
            });
            chunk.chain = Some(chain.unwrap_or(0));
            let bytes =
                compress(&transposed(if chain.is_none() { &chunk.words } else { &difference }));
            out.extend(&bytes);
            ChunkEntry { index, is_whole: chain.is_none(), bytes: bytes.len() as u64 }
        };
        changed.into_iter().map(store).collect()
    }
}

impl Archive {
    pub fn new(file: Vec<u8>) -> Archive {
        Archive { file, versions: FxHashMap::default(), cache: Mutex::default() }
    }

    pub fn add(&mut self, block: usize, entry: &ChunkEntry, bytes: Range<usize>) {
        self.versions.entry(entry.index).or_default().push(Version {
            block,
            is_whole: entry.is_whole,
            bytes,
        });
    }

    /// The chunk as it was at the start of `block`. `None` if it had no contents yet, or they are unreadable.
    pub fn chunk(&self, index: u64, block: usize) -> Option<Arc<[u64]>> {
        let all = self.versions.get(&index)?;
        let so_far = &all[..all.partition_point(|version| version.block <= block)];
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache.get(&(index, so_far.len())) {
            return Some(known.clone());
        }
        let chain = so_far.iter().rev().take(LONGEST_CHAIN).position(|version| version.is_whole)?;
        let mut words = vec![0; CHUNK_WORDS as usize];
        for version in so_far.iter().rev().take(chain + 1) {
            let planes =
                decompress(&self.file[version.bytes.clone()], CHUNK_WORDS as usize * 8).ok()?;
            for (shift, plane) in (0..64).step_by(8).zip(planes.chunks(CHUNK_WORDS as usize)) {
                words
                    .iter_mut()
                    .zip(plane)
                    .for_each(|(word, &byte)| *word ^= u64::from(byte) << shift);
            }
        }
        if cache.len() >= MOST_CACHED_CHUNKS {
            cache.clear();
        }
        Some(cache.entry((index, so_far.len())).or_insert(words.into()).clone())
    }
}

/// Every word's lowest byte, then every word's next, and so on. Like bytes then lie together.
fn transposed(words: &[u64]) -> Vec<u8> {
    let mut planes = vec![0; 8 * words.len()];
    for (shift, plane) in (0..64).step_by(8).zip(planes.chunks_mut(words.len())) {
        plane.iter_mut().zip(words).for_each(|(byte, word)| *byte = (word >> shift) as u8);
    }
    planes
}
