//! Gets operands from where they are to where an instruction wants them.

use super::assembler::{at, global, op};
use super::{Emitter, Homes};
use crate::location::Location;
use crate::registers::{Move, Position};
use crate::ssa::Operand;
use iced_x86::Register::{self, RAX, RBP, RCX, RDX};
use iced_x86::{Code, Instruction, MemoryOperand};

/// The encodings of one operation with a register on its left.
#[derive(Clone, Copy)]
pub struct Forms {
    pub register_or_memory: Code,
    pub immediate: Code,
    pub short_immediate: Code,
}

impl Emitter<'_> {
    pub(super) fn locate(&self, operand: Operand) -> Location {
        let is_in_rax = !self.is_optimised() && self.in_rax.map(Operand::Value) == Some(operand);
        if is_in_rax { Location::Register(RAX) } else { self.home_of(operand) }
    }

    /// Where it is, apart from any copy in `rax`.
    pub(super) fn home_of(&self, operand: Operand) -> Location {
        match (operand, self.homes) {
            (_, Homes::Allocation(allocation)) => {
                allocation.locate(operand, Position::reading(self.point))
            }
            (Operand::Constant(constant), _) => Location::of(constant),
            (Operand::Value(value), Homes::Frame(frame)) => Location::Slot(frame.slots[value]),
        }
    }

    pub(super) fn make(&mut self, moves: &[Move]) {
        moves.iter().for_each(|each| self.copy(each.to, each.from));
    }

    /// From memory to memory, this goes through `rcx`.
    pub(super) fn copy(&mut self, to: Location, from: Location) {
        match to {
            Location::Register(register) => self.load(register, from),
            _ => self.store(memory(to), from, RCX),
        }
    }

    pub(super) fn load(&mut self, to: Register, from: Location) {
        match (from, from.small_immediate()) {
            (Location::Register(same), _) if same == to => return,
            (Location::Register(register), _) => op!(self.asm, Mov_r64_rm64, to, register),
            (_, Some(small)) => op!(self.asm, Mov_rm64_imm32, to, small),
            (Location::Immediate(word), _) => op!(self.asm, Mov_r64_imm64, to, word),
            _ => op!(self.asm, Mov_r64_rm64, to, memory(from)),
        }
        if to == RAX {
            self.in_rax = None;
        }
    }

    pub(super) fn store(&mut self, to: MemoryOperand, from: Location, scratch: Register) {
        match from.small_immediate() {
            Some(small) => op!(self.asm, Mov_rm64_imm32, to, small),
            None => {
                let register = self.fetch(from, scratch);
                op!(self.asm, Mov_rm64_r64, to, register);
            }
        }
    }

    pub(super) fn load_rax(&mut self, operand: Operand) {
        self.load(RAX, self.locate(operand));
        self.in_rax = operand.value();
    }

    /// The register that `operand` is in already, or else `scratch` with it loaded.
    pub(super) fn in_register(&mut self, operand: Operand, scratch: Register) -> Register {
        self.fetch(self.locate(operand), scratch)
    }

    pub(super) fn fetch(&mut self, location: Location, scratch: Register) -> Register {
        match location {
            Location::Register(register) => register,
            elsewhere => {
                self.load(scratch, elsewhere);
                scratch
            }
        }
    }

    /// Puts `left` in `register`, and `right` somewhere else that [`Emitter::apply`] accepts.
    pub(super) fn load_pair(
        &mut self,
        register: Register,
        left: Operand,
        right: Operand,
    ) -> Location {
        let (left, mut right) = (self.locate(left), self.locate(right));
        let is_too_wide =
            matches!(right, Location::Immediate(_)) && right.small_immediate().is_none();
        if is_too_wide || right == Location::Register(register) {
            self.load(RDX, right);
            right = Location::Register(RDX);
        }
        self.load(register, left);
        right
    }

    pub(super) fn apply(&mut self, forms: Forms, left: Register, right: Location) {
        self.asm.encode(match (right, right.small_immediate()) {
            (Location::Register(right), _) => {
                Instruction::with2(forms.register_or_memory, left, right)
            }
            (_, Some(short @ -128..=127)) => Instruction::with2(forms.short_immediate, left, short),
            (_, Some(small)) => Instruction::with2(forms.immediate, left, small),
            _ => Instruction::with2(forms.register_or_memory, left, memory(right)),
        });
    }

    /// The instruction's result is in `register`.
    pub(super) fn deliver(&mut self, register: Register) {
        self.load(self.destination, Location::Register(register));
    }

    pub(super) fn set(&mut self, cell: Operand, value: Operand) {
        self.load_rax(value);
        let slot = memory(self.home_of(cell));
        if self.runtime.traced {
            op!(self.asm, Lea_r64_m, RCX, slot);
            op!(self.asm, Mov_r64_rm64, RDX, slot);
        }
        op!(self.asm, Mov_rm64_r64, slot, RAX);
    }
}

pub fn memory(location: Location) -> MemoryOperand {
    match location {
        Location::Slot(slot) => at(RBP, slot.0),
        Location::Global(address) => global(address),
        Location::Register(_) | Location::Immediate(_) => {
            unreachable!("{location:?} is not in memory")
        }
    }
}

/// `eax` for `rax`.
pub fn low_half(register: Register) -> Register {
    Register::EAX + (register as u32 - RAX as u32)
}

/// `al` for `rax`. The four registers from `ah` to `bh` come between `bl` and `spl`.
pub fn low_byte(register: Register) -> Register {
    let number = register as u32 - RAX as u32;
    Register::AL + if number < 4 { number } else { number + 4 }
}
