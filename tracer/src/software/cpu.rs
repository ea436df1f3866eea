//! The registers, and how an instruction reaches its operands.

use super::flags::Flags;
use super::memory::Memory;
use super::op::{Exit, Form, Op, Outcome, Place};
use crate::Registers;
use garter_runtime::abi::Address;

pub struct Cpu {
    /// By [`Register`].
    general: [u64; 17],
    pub flags: Flags,
    pub memory: Memory,
    pub vectors: [u128; 16],
    /// It is kept up to date only while the machine is not running.
    pub rip: Address,
    pub halt: Option<Halt>,
}

/// Numbered as instructions number them.
#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Register {
    Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15,
    /// It holds zero, for an address that has no base or no index.
    Zero,
}

/// What only the world outside the processor can deal with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    /// After these two, `rip` is past the instruction.
    Trap,
    SystemCall,
    PageFault(Address),
    /// A division that overflows, an unaligned vector, or `ud2`.
    Exception,
    Unknown,
}

impl Register {
    pub const ALL: [Register; 16] = {
        use Register::*;
        [Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15]
    };
}

impl Cpu {
    pub fn new(memory: Memory) -> Cpu {
        let (flags, rip) = Default::default();
        Cpu { general: [0; 17], flags, memory, vectors: [0; 16], rip, halt: None }
    }

    pub fn fork(&mut self) -> Cpu {
        Cpu { memory: self.memory.fork(), ..*self }
    }

    /// The low `bits` of it.
    #[inline(always)]
    pub fn get(&self, register: Register, bits: u32) -> u64 {
        low(self.general[register as usize], bits)
    }

    /// Writing 32 bits clears the upper half. Writing fewer leaves the rest.
    #[inline(always)]
    pub fn set(&mut self, register: Register, bits: u32, value: u64) {
        let whole = &mut self.general[register as usize];
        let kept = if bits >= 32 { 0 } else { *whole ^ low(*whole, bits) };
        *whole = kept | low(value, bits);
    }

    /// Of `op`'s operand in memory.
    #[inline(always)]
    pub fn address(&self, op: &Op) -> Address {
        let index = self.get(op.index, 64).wrapping_mul(op.scale.into());
        Address(self.get(op.base, 64).wrapping_add(index).wrapping_add(op.displacement))
    }

    /// The low `bits` of operand `number`, which is 0 or 1.
    #[inline(always)]
    pub fn operand<F: Form>(&mut self, op: &Op, number: usize, bits: u32) -> Outcome<u64> {
        let register = op.operands[number].register;
        Ok(match F::place(op, number) {
            Place::Register => self.get(register, bits),
            Place::HighByte => self.get(register, 16) >> 8,
            Place::Memory => self.load::<F>(self.address(op), bits)?,
            Place::Immediate => low(op.immediate, bits),
            Place::Vector => low(self.vectors[register as usize] as u64, bits),
        })
    }

    #[inline(always)]
    pub fn set_operand<F: Form>(&mut self, op: &Op, number: usize, value: u64) -> Outcome {
        let (register, bits) = (op.operands[number].register, F::bits(op));
        match F::place(op, number) {
            Place::Register => self.set(register, bits, value),
            Place::HighByte => self.set(register, 16, value << 8 | self.get(register, 8)),
            Place::Memory => self.store::<F>(self.address(op), bits, value)?,
            Place::Immediate | Place::Vector => return Err(Exit::Halt(Halt::Unknown)),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn load<F: Form>(&mut self, address: Address, bits: u32) -> Outcome<u64> {
        let count = bits as usize / 8;
        match F::IS_QUICK {
            true => self.memory.read_recent(address, count).ok_or(Exit::Slow),
            false => self.memory.read(address, count).map_err(page_fault),
        }
    }

    #[inline(always)]
    pub fn store<F: Form>(&mut self, address: Address, bits: u32, value: u64) -> Outcome {
        let count = bits as usize / 8;
        match F::IS_QUICK {
            true => self.memory.write_recent(address, count, value).ok_or(Exit::Slow),
            false => self.memory.write(address, count, value).map_err(page_fault),
        }
    }

    #[inline(always)]
    pub fn push<F: Form>(&mut self, value: u64) -> Outcome {
        let top = self.get(Register::Rsp, 64).wrapping_sub(8);
        self.store::<F>(Address(top), 64, value)?;
        self.set(Register::Rsp, 64, top);
        Ok(())
    }

    /// Pops the word at `top`, which is usually `rsp`.
    #[inline(always)]
    pub fn pop_from<F: Form>(&mut self, top: Register) -> Outcome<u64> {
        let top = self.get(top, 64);
        let value = self.load::<F>(Address(top), 64)?;
        self.set(Register::Rsp, 64, top.wrapping_add(8));
        Ok(value)
    }

    pub fn visible_registers(&self) -> Registers {
        let [rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, numbered @ .., _] = self.general;
        let (rip, rsp, rbp) = (self.rip, Address(rsp), Address(rbp));
        Registers { rip, rsp, rbp, rax, rbx, rcx, rdx, rsi, rdi, numbered }
    }

    pub fn set_visible_registers(&mut self, registers: &Registers) {
        let &Registers { rip, rsp, rbp, rax, rbx, rcx, rdx, rsi, rdi, numbered } = registers;
        self.general[..8].copy_from_slice(&[rax, rcx, rdx, rbx, rsp.0, rbp.0, rsi, rdi]);
        self.general[8..16].copy_from_slice(&numbered);
        self.rip = rip;
    }
}

pub fn page_fault(address: Address) -> Exit {
    Exit::Halt(Halt::PageFault(address))
}

/// `bits` is from 1 to 64.
#[inline(always)]
pub fn low(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> (64 - bits))
}

/// The low `bits`, with their sign extended.
#[inline(always)]
pub fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
