//! The runtime's variables, at a fixed address where compiled code and the tracer can find them.

use super::{Address, Spaces, Tally, memory_map};
use core::mem::offset_of;

pub const MAX_WATCHES: usize = 16;

record! {
    pub struct State {
        /// An allocation that would take `r15` past this calls the runtime.
        pub limit: Address,
        /// A call that would take `rsp` below this is a stack overflow.
        pub stack_limit: Address,
        /// `r15`, while the runtime is running. Rust uses the register itself freely.
        pub top: Address,
        pub heap_words: u64,
        /// The program's `rsp` (at its return address) while the runtime is running, else zero.
        pub entry_rsp: Address,
        pub entry_rbp: Address,
        /// How many collections have begun.
        pub collections: u64,
        /// The current [`Phase`]'s code plus one, or zero outside a collection.
        pub phase: u64,
        pub worklist_length: u64,
        pub inputs_read: u64,
        /// Bytes written so far to standard output and standard error.
        pub written: [u64; 2],
        pub trace: Trace,
        pub control: Control,
        pub spaces: Spaces,
        pub tally: Tally,
        /// The program's, by their DWARF numbers, during a service that preserves them.
        pub registers: [u64; 16],
        pub user: super::User,
        pub activity: super::Activity,
    }
}

record! {
    /// What a traced runtime notes for the debugger.
    pub struct Trace {
        /// `r13`, while the runtime is running.
        pub births: u64,
        /// The step at which the latest collection entered its first phase.
        pub collection_step: u64,
        /// The step at which the latest phase began.
        pub phase_step: u64,
        /// How many [`Milestone`]s have been written.
        pub milestones: u64,
        /// The frame whose roots are being visited: its `rbp`, and the return address into it.
        pub root_frame: [Address; 2],
        /// While a collector copies: the first copy that it has yet to finish scanning. Otherwise zero.
        pub queue_start: Address,
    }
}

record! {
    /// How the tracer steers a run. No part of it is the program's own state.
    pub struct Control {
        /// Steps left, as `r14` has it outside the runtime. The process traps at zero.
        pub counter: u64,
        /// The number of the step at which `counter` will be zero.
        pub target_step: u64,
        /// A step in the program is a hit if `rbp` is at least this.
        pub frame_floor: Address,
        /// All ones to note hits in `last_hit` and run on, which is how to search backwards.
        pub survey: u64,
        /// `counter` at the latest hit.
        pub last_hit: u64,
        pub watch_count: u64,
        /// A step is a hit if one of these words has changed.
        pub watches: [Watch; MAX_WATCHES],
        /// The step hook's own storage.
        pub scratch: [u64; 3],
    }
}

record! {
    pub struct Watch {
        pub address: Address,
        pub word: u64,
    }
}

record! {
    /// The start of a phase, for the debugger's timeline.
    pub struct Milestone {
        pub step: u64,
        pub collection: u64,
        pub phase: u64,
        pub used_words: u64,
        pub heap_words: u64,
    }
}

record! {
    /// Who an object is. A traced program keeps one at half of each object's address.
    ///
    /// The table has four bytes for each heap word, so a birth spans an object's first two. Only
    /// `site` is odd, and entries are zeroed when an object dies or leaves, so the table also says
    /// exactly where objects start, even halfway through a collection.
    pub struct Birth {
        /// The allocating step site's index, shifted left, plus one.
        pub site: u32,
        /// Twice the number of objects allocated up to and including this one.
        pub serial: u32,
    }
}

impl Birth {
    /// The entry of a word at which no object starts.
    pub const NONE: Birth = Birth { site: 0, serial: 0 };
    /// In `site`: a collector of the user's own has begun a copy of the object.
    pub const HAS_MOVED: u32 = 1 << 31;
}

impl State {
    pub const LIMIT: Address = State::field(offset_of!(State, limit));
    pub const STACK_LIMIT: Address = State::field(offset_of!(State, stack_limit));
    pub const BARRIER_FLOOR: Address = State::field(offset_of!(State, spaces.barrier_floor));
    pub const REGISTERS: Address = State::field(offset_of!(State, registers));
    pub const WRITTEN: Address = State::field(offset_of!(State, written));
    pub const CONTROL: Address = State::field(offset_of!(State, control));

    const fn field(offset: usize) -> Address {
        memory_map::STATE.plus_bytes(offset as i64)
    }
}
