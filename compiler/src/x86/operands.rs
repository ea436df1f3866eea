//! Gets operands from where they are to where an instruction wants them.

use super::Emitter;
use super::assembler::{at, op};
use crate::frame::Slot;
use crate::ssa::{Operand, ValueId};
use iced_x86::Register::{self, RAX, RBP, RCX, RDX};
use iced_x86::{Code, Instruction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Register(Register),
    Slot(Slot),
    Immediate(i64),
}

/// The encodings of one operation with `rax` on its left.
#[derive(Clone, Copy)]
pub struct Forms {
    pub register_or_memory: Code,
    pub immediate: Code,
}

impl Emitter<'_> {
    pub(super) fn locate(&self, operand: Operand) -> Location {
        match operand {
            Operand::Constant(constant) => Location::Immediate(constant.0 as i64),
            Operand::Value(value) if self.in_rax == Some(value) => Location::Register(RAX),
            Operand::Value(value) => Location::Slot(self.frame.slots[value]),
        }
    }

    pub(super) fn load(&mut self, to: Register, from: Location) {
        match from {
            Location::Register(same) if same == to => return,
            Location::Register(register) => op!(self.asm, Mov_r64_rm64, to, register),
            Location::Slot(slot) => op!(self.asm, Mov_r64_rm64, to, at(RBP, slot.0)),
            Location::Immediate(word) => match i32::try_from(word) {
                Ok(small) => op!(self.asm, Mov_rm64_imm32, to, small),
                Err(_) => op!(self.asm, Mov_r64_imm64, to, word),
            },
        }
        if to == RAX {
            self.in_rax = None;
        }
    }

    pub(super) fn load_rax(&mut self, operand: Operand) {
        self.load(RAX, self.locate(operand));
        self.in_rax = operand.value();
    }

    /// The register that `operand` is in already, or else `scratch` with it loaded.
    pub(super) fn in_register(&mut self, operand: Operand, scratch: Register) -> Register {
        match self.locate(operand) {
            Location::Register(register) => register,
            elsewhere => {
                self.load(scratch, elsewhere);
                scratch
            }
        }
    }

    /// Puts `left` in `rax`, and `right` somewhere that [`Emitter::apply`] accepts.
    pub(super) fn load_pair(&mut self, left: Operand, right: Operand) -> Location {
        let mut location = self.locate(right);
        let too_wide =
            matches!(location, Location::Immediate(word) if i32::try_from(word).is_err());
        if too_wide || location == Location::Register(RAX) {
            self.load(RCX, location);
            location = Location::Register(RCX);
        }
        self.load_rax(left);
        location
    }

    pub(super) fn apply(&mut self, forms: Forms, right: Location) {
        self.asm.encode(match right {
            Location::Register(register) => {
                Instruction::with2(forms.register_or_memory, RAX, register)
            }
            Location::Slot(slot) => {
                Instruction::with2(forms.register_or_memory, RAX, at(RBP, slot.0))
            }
            Location::Immediate(word) => Instruction::with2(forms.immediate, RAX, word as i32),
        });
    }

    pub(super) fn set(&mut self, cell: ValueId, value: Operand) {
        let slot = at(RBP, self.frame.slots[cell].0);
        self.load_rax(value);
        if self.runtime.traced {
            op!(self.asm, Lea_r64_m, RCX, slot);
            op!(self.asm, Mov_r64_rm64, RDX, slot);
        }
        op!(self.asm, Mov_rm64_r64, slot, RAX);
    }
}
