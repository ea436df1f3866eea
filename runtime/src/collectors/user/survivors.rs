//! The list of reachable objects that an audit makes, with where each was and where it is now.

use crate::abi::memory_map::SURVIVORS;
use crate::abi::{Address, Birth, MIN_OBJECT_WORDS};
use crate::machine::memory::{Refused, Region, Variable};

#[derive(Clone, Copy)]
pub struct Survivor {
    pub old: Address,
    pub new: Address,
    pub birth: Birth,
}

/// In the order that a breadth-first walk meets them. A new list overwrites the last.
pub struct Survivors {
    count: u64,
    pub roots_were_asked_for: bool,
}

/// Makes room for as many objects as the heap can hold.
pub fn open(heap_words: u64) -> Result<(), Refused> {
    Region::new(SURVIVORS).cover(heap_words / MIN_OBJECT_WORDS * size_of::<Survivor>() as u64)
}

impl Survivors {
    pub fn new(roots_were_asked_for: bool) -> Survivors {
        Survivors { count: 0, roots_were_asked_for }
    }

    #[inline(always)]
    pub fn push(&mut self, survivor: Survivor) {
        entry(self.count).set(survivor);
        self.count += 1;
    }

    #[inline(always)]
    pub fn get(&self, index: u64) -> Option<Survivor> {
        (index < self.count).then(|| entry(index).get())
    }

    pub fn iter(&self) -> impl Iterator<Item = Survivor> {
        (0..self.count).map(|index| entry(index).get())
    }
}

fn entry(index: u64) -> Variable<Survivor> {
    Variable::at(SURVIVORS.plus_bytes((index as usize * size_of::<Survivor>()) as i64))
}
