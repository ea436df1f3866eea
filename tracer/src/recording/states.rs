//! Encodes a row of states as differences. The writer and the reader make the same predictions.
//!
//! A step site does much the same each time, so each number is predicted from the last that the
//! same site had in the same place. What is left is small and repetitive, and compresses well.

use super::damaged;
use crate::{Position, Result};
use rustc_hash::FxHashMap;

/// Those of [`Registers`](crate::Registers) now, and then as they were at the step.
pub const REGISTER_COUNT: usize = 34;
/// A new value is often one that has just been seen elsewhere.
const RECENT: usize = 8;
const RBP: usize = 2;
/// Sets the addresses that count from `rbp` apart from the rest.
const FROM_RBP: u64 = 1 << 50;
const NEAR_RBP_WORDS: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub struct State {
    pub position: Position,
    pub site: u32,
    pub registers: [u64; REGISTER_COUNT],
}

/// A word's address divided by eight, and its new value.
pub type Write = (u64, u64);

/// A block's states, as they are compressed: one byte for each value, and one stream of numbers.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Streams {
    sources: Vec<u8>,
    numbers: Vec<u64>,
}

#[derive(Clone)]
struct Predictor {
    last: State,
    by_site: FxHashMap<u32, Vec<u64>>,
    recent: [u64; RECENT],
    seen: usize,
}

pub struct Encoder {
    pub streams: Streams,
    predictor: Predictor,
}

#[derive(Clone)]
pub struct Decoder {
    predictor: Predictor,
    sources_read: usize,
    numbers_read: usize,
}

impl State {
    /// Between steps both sets of registers are stored; at one they are the same.
    fn stored_registers(&self) -> usize {
        if self.position.instruction > 0 { REGISTER_COUNT } else { REGISTER_COUNT / 2 }
    }
}

impl Predictor {
    fn new() -> Predictor {
        let last = State { position: Position::default(), site: 0, registers: [0; REGISTER_COUNT] };
        Predictor { last, by_site: FxHashMap::default(), recent: [0; RECENT], seen: 0 }
    }

    /// What `site` had before: its registers, then an address and a value for each of its writes.
    fn history(by_site: &mut FxHashMap<u32, Vec<u64>>, site: u32, writes: usize) -> &mut [u64] {
        let history = by_site.entry(site).or_default();
        history.resize(history.len().max(REGISTER_COUNT + 2 * writes), 0);
        history
    }
}

impl Encoder {
    pub fn new() -> Encoder {
        Encoder { streams: Streams::default(), predictor: Predictor::new() }
    }

    pub fn size(&self) -> usize {
        self.streams.numbers.len() + self.streams.sources.len()
    }

    pub fn add(&mut self, state: &State, writes: &[Write]) {
        let (Streams { sources, numbers }, Predictor { last, by_site, recent, seen }) =
            (&mut self.streams, &mut self.predictor);
        let changed = || {
            (0..state.stored_registers())
                .filter(|&index| state.registers[index] != last.registers[index])
        };
        let steps = state.position.step - last.position.step;
        numbers.extend([
            steps,
            state.position.instruction,
            state.site.into(),
            changed().map(|index| 1 << index).sum(),
            writes.len() as u64,
        ]);

        let history = Predictor::history(by_site, state.site, writes.len());
        let mut value = |numbers: &mut Vec<u64>, value: u64, predicted: &mut u64| {
            let age = (0..RECENT)
                .find(|age| recent[seen.wrapping_sub(age + 1) % RECENT] == value)
                .filter(|_| value != *predicted);
            sources.push(age.unwrap_or(RECENT) as u8);
            if age.is_none() {
                numbers.push(zigzag(value.wrapping_sub(*predicted)));
                (recent[*seen % RECENT], *seen) = (value, *seen + 1);
            }
            *predicted = value;
        };
        changed().for_each(|index| value(numbers, state.registers[index], &mut history[index]));
        for (&(word, new), predicted) in writes.iter().zip(history[REGISTER_COUNT..].chunks_mut(2))
        {
            let relative = word.wrapping_sub(state.registers[RBP] / 8).wrapping_add(NEAR_RBP_WORDS);
            let place = if relative < 2 * NEAR_RBP_WORDS { FROM_RBP + relative } else { word };
            numbers.push(zigzag(place.wrapping_sub(std::mem::replace(&mut predicted[0], place))));
            value(numbers, new, &mut predicted[1]);
        }
        *last = *state;
    }
}

impl Decoder {
    pub fn new() -> Decoder {
        Decoder { predictor: Predictor::new(), sources_read: 0, numbers_read: 0 }
    }

    pub fn state(&self) -> &State {
        &self.predictor.last
    }

    /// The position of the next state, if there is one.
    pub fn peek(&self, streams: &Streams) -> Option<Position> {
        let [steps, instruction] = *streams.numbers.get(self.numbers_read..)?.first_chunk()?;
        Some(Position { step: self.state().position.step.saturating_add(steps), instruction })
    }

    pub fn advance(&mut self, streams: &Streams, write: impl FnMut(Write)) -> Result<()> {
        self.decode(streams, write).ok_or_else(|| damaged("a state is malformed"))
    }

    fn decode(&mut self, streams: &Streams, mut write: impl FnMut(Write)) -> Option<()> {
        let position = self.peek(streams)?;
        let mut numbers = streams.numbers[self.numbers_read + 2..].iter().copied();
        let mut sources = streams.sources[self.sources_read..].iter().copied();
        let (site, changed, writes) =
            (numbers.next()?.try_into().ok()?, numbers.next()?, numbers.next()? as usize);
        if writes > sources.len() || changed >> REGISTER_COUNT != 0 {
            return None;
        }
        let Predictor { last, by_site, recent, seen } = &mut self.predictor;
        let history = Predictor::history(by_site, site, writes);
        let mut value = |numbers: &mut dyn Iterator<Item = u64>, predicted: &mut u64| {
            *predicted = match usize::from(sources.next()?) {
                age @ ..RECENT => recent[seen.wrapping_sub(age + 1) % RECENT],
                _ => {
                    let fresh = predicted.wrapping_add(unzigzag(numbers.next()?));
                    (recent[*seen % RECENT], *seen) = (fresh, *seen + 1);
                    fresh
                }
            };
            Some(*predicted)
        };
        let mut left = changed;
        while left != 0 {
            let index = left.trailing_zeros() as usize;
            last.registers[index] = value(&mut numbers, &mut history[index])?;
            left &= left - 1;
        }
        for predicted in history[REGISTER_COUNT..].chunks_mut(2).take(writes) {
            predicted[0] = predicted[0].wrapping_add(unzigzag(numbers.next()?));
            let from_rbp = |relative: u64| {
                (last.registers[RBP] / 8).wrapping_add(relative).wrapping_sub(NEAR_RBP_WORDS)
            };
            let word = predicted[0].checked_sub(FROM_RBP).map_or(predicted[0], from_rbp);
            write((word, value(&mut numbers, &mut predicted[1])?));
        }
        (last.position, last.site) = (position, site);
        if position.instruction == 0 {
            last.registers.copy_within(..REGISTER_COUNT / 2, REGISTER_COUNT / 2);
        }
        (self.numbers_read, self.sources_read) =
            (streams.numbers.len() - numbers.len(), streams.sources.len() - sources.len());
        Some(())
    }
}

/// Makes small negative differences small numbers.
fn zigzag(difference: u64) -> u64 {
    difference << 1 ^ (difference as i64 >> 63) as u64
}

fn unzigzag(number: u64) -> u64 {
    number >> 1 ^ (number & 1).wrapping_neg()
}
