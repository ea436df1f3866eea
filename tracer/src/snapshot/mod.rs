//! The state of a run at one position, read only as far as it is asked for.
//!
//! Nothing here trusts the heap, which a collector may have wrecked: every read can fail, and
//! every walk is bounded.

mod heap;
mod spaces;
mod stack;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod user_collector;

pub use garter_runtime::abi::ObjectId;
pub use heap::Object;
pub use spaces::{Zone, ZoneKind};
pub use stack::{Frame, Holder, Sighting, Slot};
pub use tables::{SideTable, Table, TableEntry};
pub use text::Stream;
pub use user_collector::{GcWord, UserCall};

use crate::{Encoding, Line, Position, Program, Site, SiteId, SiteKind, Step};
use bytemuck::Pod;
use garter_runtime::abi::{Address, Event, Phase, State, StepKind, StepSite, Value};
use rustc_hash::FxHashMap;
use std::{cell::RefCell, sync::Arc};

/// Memory is read and cached in pieces of this size.
const PAGE_BYTES: u64 = 4096;

pub trait Memory: Send + Sync {
    /// Returns how many bytes could be read.
    fn read(&self, address: Address, bytes: &mut [u8]) -> usize;
}

pub struct Snapshot {
    pub program: Arc<Program>,
    pub(crate) moment: Moment,
    memory: Arc<dyn Memory>,
    pages: RefCell<FxHashMap<u64, Vec<u8>>>,
}

/// Everything about a position that is not in memory, and the runtime's variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub position: Position,
    /// Where the latest step happened.
    pub site: SiteId,
    pub registers: Registers,
    /// The registers as they were at that step.
    pub at_step: Registers,
    pub state: State,
}

/// Recordings store these in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Registers {
    pub rip: Address,
    pub rsp: Address,
    pub rbp: Address,
    pub rax: u64,
    pub rbx: u64,
    pub rcx: u64,
    pub rdx: u64,
    pub rsi: u64,
    pub rdi: u64,
    /// `r8` to `r15`.
    pub numbered: [u64; 8],
}

/// What the latest step did.
#[derive(Clone, Copy, Debug)]
pub enum Happening {
    /// `value`, `slot` and `old` mean something only where the [`StepKind`] says so.
    Step {
        kind: StepKind,
        site: StepSite,
        value: Value,
        slot: Address,
        old: Value,
    },
    Event(Event),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Stopped,
    Exited,
    Failed,
}

impl Snapshot {
    #[inline(always)]
    pub(crate) fn new(program: Arc<Program>, moment: Moment, memory: Arc<dyn Memory>) -> Snapshot {
        Snapshot { program, moment, memory, pages: RefCell::default() }
    }

    pub fn position(&self) -> Position {
        self.moment.position
    }

    pub fn encoding(&self) -> &Encoding {
        &self.program.encoding
    }

    pub fn registers(&self) -> &Registers {
        &self.moment.registers
    }

    /// Where the latest step happened.
    pub fn site_id(&self) -> SiteId {
        self.moment.site
    }

    pub fn site(&self) -> &Site {
        self.program.site(self.moment.site)
    }

    pub fn happening(&self) -> Happening {
        self.decode_happening()
            .expect("the runtime's events are whole, and a recording's are checked")
    }

    /// `None` if the registers hold no such event as the site has.
    pub(crate) fn decode_happening(&self) -> Option<Happening> {
        let (runtime, registers) = (&self.program.runtime, self.moment.at_step.by_dwarf_number());
        match self.site().kind {
            SiteKind::Step(kind, site) => {
                let [value, slot, old] = runtime.step_registers.map(|number| registers[number]);
                let (value, slot, old) = (Value(value), Address(slot), Value(old));
                Some(Happening::Step { kind, site, value, slot, old })
            }
            SiteKind::Event(kind) => runtime.event(kind, &registers).map(Happening::Event),
        }
    }

    pub fn status(&self) -> Status {
        match self.happening() {
            Happening::Step { kind: StepKind::End, .. } => Status::Exited,
            Happening::Event(Event::Fail { .. }) => Status::Failed,
            _ => Status::Stopped,
        }
    }

    pub fn phase(&self) -> Option<Phase> {
        self.program.runtime.phase(self.moment.state.phase.checked_sub(1)?)
    }

    /// The step at which the latest collection entered its first phase.
    pub fn collection_step(&self) -> Step {
        self.moment.state.trace.collection_step
    }

    /// The step at which the latest phase began.
    pub fn phase_step(&self) -> Step {
        self.moment.state.trace.phase_step
    }

    pub fn ends_collection(&self) -> bool {
        matches!(self.happening(), Happening::Event(Event::Begin { phase: Phase::Done, .. }))
            && self.position().instruction == 0
    }

    /// How many objects the program has allocated. The count starts again after 2³¹.
    pub fn births(&self) -> u32 {
        let saved = self.moment.state.trace.births;
        self.program_register(self.program.runtime.births_register, saved) as u32 / 2
    }

    pub fn collections(&self) -> u64 {
        self.moment.state.collections
    }

    /// As the phase bar has it.
    pub fn phase_name(&self) -> Option<String> {
        Some(match (self.phase()?, self.moment.state.user.phase_name) {
            (Phase::Named, Value(0)) if self.is_minor() => "minor".into(),
            (Phase::Named, name) if name != Value(0) => self.program.literal(name),
            (phase, _) => phase.name().into(),
        })
    }

    /// Whether the program is waiting for the runtime, or for a collector of the user's own.
    pub fn in_runtime(&self) -> bool {
        let running = self.program.function_at(self.moment.registers.rip);
        running.is_none_or(|function| self.program.function(function).is_collectors)
    }

    /// The value that the program has just computed, if `rax` holds one.
    pub fn result(&self) -> Option<Value> {
        match self.happening() {
            Happening::Step { kind, value, .. }
                if self.position().instruction == 0 && kind.has_value() && !self.in_runtime() =>
            {
                Some(value)
            }
            _ if self.in_runtime() => None,
            _ => {
                let frame = self.frames().next()?;
                let mut temporaries = self.program.temporaries_at(frame.function, frame.home);
                temporaries
                    .any(|temporary| (temporary.rbp_offset_bytes, temporary.register) == (0, 0))
                    .then_some(Value(self.moment.registers.rax))
            }
        }
    }

    /// The program's line. In the runtime, that of the call into it.
    pub fn line(&self) -> Option<Line> {
        self.program.line_at(self.frames().next()?.pc)
    }

    /// This state as it would be with `word` at `address`.
    pub fn with_word(&self, address: Address, word: u64) -> Snapshot {
        let memory = Altered { memory: self.memory.clone(), address, word };
        Snapshot::new(self.program.clone(), self.moment, Arc::new(memory))
    }

    /// The address may be that of a saved register, even while the program has the register itself.
    pub fn value_at(&self, address: Address) -> Option<Value> {
        match self
            .program
            .runtime
            .register_at(address)
            .filter(|_| self.moment.state.entry_rsp.0 == 0)
        {
            Some(number) => Some(Value(self.moment.registers.by_dwarf_number()[number])),
            None => self.read(address),
        }
    }

    /// One that the runtime keeps in memory, as `saved`, while it runs.
    fn program_register(&self, number: usize, saved: u64) -> u64 {
        let is_saved = self.moment.state.entry_rsp.0 != 0;
        if is_saved { saved } else { self.moment.registers.by_dwarf_number()[number] }
    }

    /// Through a cache of pages, for small reads.
    pub(crate) fn read<T: Pod>(&self, address: Address) -> Option<T> {
        const MOST_PAGES: usize = 4096;
        let offset = (address.0 % PAGE_BYTES) as usize;
        if offset + size_of::<T>() > PAGE_BYTES as usize {
            return self.read_many(address, 1).pop();
        }
        let mut pages = self.pages.borrow_mut();
        if pages.len() > MOST_PAGES {
            pages.clear();
        }
        let start = address.0 - offset as u64;
        let page = pages.entry(start).or_insert_with(|| self.read_many(Address(start), PAGE_BYTES));
        page.get(offset..offset + size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// As many of `count` items as are there.
    pub fn read_many<T: Pod>(&self, address: Address, count: u64) -> Vec<T> {
        /// One system call transfers less than 2 GiB.
        const PIECE_BYTES: usize = 1 << 30;
        let mut items = bytemuck::zeroed_vec(count as usize);
        let mut read = 0;
        for piece in bytemuck::cast_slice_mut::<T, u8>(&mut items).chunks_mut(PIECE_BYTES) {
            read += self.memory.read(address.plus_bytes(read as i64), piece);
        }
        items.truncate(read / size_of::<T>());
        items
    }
}

impl Registers {
    fn by_dwarf_number(&self) -> [u64; 16] {
        let &Registers { rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, numbered, .. } = self;
        bytemuck::cast([[rax, rdx, rcx, rbx, rsi, rdi, rbp.0, rsp.0], numbered])
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Snapshot {
        Snapshot::new(self.program.clone(), self.moment, self.memory.clone())
    }
}

struct Altered {
    memory: Arc<dyn Memory>,
    address: Address,
    word: u64,
}

impl Memory for Altered {
    fn read(&self, address: Address, bytes: &mut [u8]) -> usize {
        let count = self.memory.read(address, bytes);
        let offset = self.address.0.checked_sub(address.0);
        if let Some(place) =
            offset.and_then(|offset| bytes.get_mut(offset as usize..)?.first_chunk_mut())
        {
            *place = self.word.to_le_bytes();
        }
        count
    }
}
