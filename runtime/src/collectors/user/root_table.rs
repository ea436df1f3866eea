//! The roots by number. The stack is walked when a call of the collector first asks for them.

use crate::abi::memory_map::ROOT_TABLE;
use crate::abi::{Address, Value};
use crate::heap::roots::{self, Frame};
use crate::machine::memory::{Region, Variable, slot, state};
use crate::report;

#[derive(Clone, Copy)]
pub struct Root {
    pub slot: Address,
    /// What it held at the baseline.
    pub old: Value,
    pub frame: Frame,
}

pub fn count() -> u64 {
    if !is_built() {
        build();
    }
    state!(user.root_count).get()
}

pub fn is_built() -> bool {
    state!(user.root_count).get() != u64::MAX
}

/// `index` must be less than [`count`].
pub fn get(index: u64) -> Root {
    entry(index).get()
}

pub fn set_baseline() {
    for index in 0..if is_built() { count() } else { 0 } {
        entry(index).update(|root| Root { old: slot(root.slot).get(), ..root });
    }
}

fn build() {
    const REGISTERS: u64 = 16;
    let bytes = (roots::stack_words() + REGISTERS) * size_of::<Root>() as u64;
    if bytes > state!(user.root_table_bytes).get() {
        Region::new(ROOT_TABLE).cover(2 * bytes).unwrap_or_else(|_| report::memory_refused());
        state!(user.root_table_bytes).set(2 * bytes);
    }
    let mut count = 0;
    for frame in roots::frames() {
        for address in frame.roots() {
            entry(count).set(Root { slot: address, old: slot(address).get(), frame });
            count += 1;
        }
    }
    state!(user.root_count).set(count);
}

fn entry(index: u64) -> Variable<Root> {
    Variable::at(ROOT_TABLE.plus_bytes((index as usize * size_of::<Root>()) as i64))
}
