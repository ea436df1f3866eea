//! A software machine: it runs the same x86-64 executable as the processor does, on any host.
//!
//! Each instruction is decoded once, into an [`op::Op`] that names the function that carries it out.
//! That function ends by calling the next one's, so running a block is a chain of jumps. A fork shares
//! its pages with its parent until one of them writes. The program can reach nothing but this
//! machine's memory and the [`Host`] that takes its output.

mod arithmetic;
mod blocks;
mod control;
mod cpu;
mod decode;
mod flags;
mod kernel;
mod memory;
mod moves;
mod op;
mod regions;
mod shifts;
mod vectors;

pub use decode::is_known_instruction;
pub use kernel::{Host, Silent};
pub use regions::Access;

use crate::{Error, Registers, Result};
use blocks::Blocks;
use cpu::{Cpu, Halt};
use garter_runtime::abi::Address;
use kernel::Kernel;
use memory::Memory;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

pub struct Computer {
    cpu: Cpu,
    kernel: Kernel,
    /// Shared with forks, for as long as they have the same code.
    blocks: Arc<Mutex<Blocks>>,
}

/// Why [`Computer::run`] has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It has run for as long as it was asked to.
    Done,
    /// After an `int3`.
    Trap,
    /// The instruction at `rip` cannot run. If that is for want of memory, this is where.
    Fault(Option<Address>),
    Exited(u8),
}

#[derive(Clone, Copy)]
pub enum Span {
    OneInstruction,
    /// This many blocks at most. One takes some tens of nanoseconds.
    Blocks(u32),
}

impl Computer {
    /// Ready to run its first instruction.
    pub fn load(executable: &[u8]) -> Result<Computer> {
        let mut cpu = Cpu::new(Memory::default());
        kernel::load(executable, &mut cpu)?;
        Ok(Computer { cpu, kernel: Kernel::default(), blocks: Arc::default() })
    }

    pub fn run(&mut self, span: Span, host: &mut dyn Host) -> Result<Pause> {
        let mut blocks = self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match blocks.run(&mut self.cpu, span) {
            None => Pause::Done,
            Some(Halt::Trap) => Pause::Trap,
            Some(Halt::PageFault(address)) => Pause::Fault(Some(address)),
            Some(Halt::Exception) => Pause::Fault(None),
            Some(Halt::SystemCall) => {
                self.kernel.call(&mut self.cpu, host)?.map_or(Pause::Done, Pause::Exited)
            }
            Some(Halt::Unknown) => {
                let described = decode::describe(&self.cpu.memory, self.cpu.rip);
                return Err(Error::Unsupported(format!("the instruction {described}")));
            }
        })
    }

    /// Sends it to its handler for `SIGSEGV`. False if that would kill a real process.
    pub fn deliver_fault(&mut self) -> bool {
        self.kernel.deliver_fault(&mut self.cpu)
    }

    pub fn fork(&mut self) -> Computer {
        Computer { cpu: self.cpu.fork(), kernel: self.kernel, blocks: self.blocks.clone() }
    }

    /// With `rflags`.
    pub fn registers(&self) -> (Registers, u64) {
        (self.cpu.visible_registers(), self.cpu.flags.bits())
    }

    pub fn set_registers(&mut self, registers: &Registers, flags: u64) {
        self.cpu.set_visible_registers(registers);
        self.cpu.flags = flags::Flags::from_bits(flags);
    }

    /// How many bytes could be read before the first that is not mapped.
    pub fn read(&self, address: Address, bytes: &mut [u8]) -> usize {
        self.cpu.memory.read_bytes(address, bytes)
    }

    /// Writes through the page protection, as a debugger may. False if some of it is not mapped.
    pub fn write(&mut self, address: Address, bytes: &[u8]) -> bool {
        if self.cpu.memory.access(address) == Access::Execute {
            self.blocks = Arc::new(Mutex::new(Blocks::new(self.cpu.memory.is_journalled())));
        }
        self.cpu.memory.overwrite(address, bytes)
    }

    pub fn map(&mut self, bytes: Range<Address>, access: Access) {
        self.cpu.memory.map(bytes, access);
    }

    /// How many pages it holds, and how many of those it has made or copied since it was forked.
    pub fn pages(&self) -> (u64, u64) {
        (self.cpu.memory.held_pages, self.cpu.memory.fresh_pages)
    }

    /// Gives `take` each word that the program has written since the last call, with what it holds now.
    /// The first call only starts the journal of those.
    pub fn take_writes(&mut self, mut take: impl FnMut(Address, u64)) {
        let mut journal = self.cpu.memory.journal.take().unwrap_or_else(|| {
            self.blocks = Arc::new(Mutex::new(Blocks::new(true)));
            Vec::new()
        });
        for word in journal.drain(..) {
            take(word, self.cpu.memory.read(word, 8).unwrap_or(0));
        }
        self.cpu.memory.journal = Some(journal);
    }
}
