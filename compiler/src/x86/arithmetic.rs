//! Arithmetic on tagged numbers. The tag is a factor of two, so most of it needs no untagging.

use super::Emitter;
use super::assembler::op;
use super::operands::{Forms, Location};
use crate::ssa::Operand;
use crate::tree::Arithmetic;
use garter_runtime::abi::{Fault, Value};
use iced_x86::Code;
use iced_x86::Register::{RAX, RCX, RDX, RSI};

const ADD: Forms =
    Forms { register_or_memory: Code::Add_r64_rm64, immediate: Code::Add_rm64_imm32 };
const SUBTRACT: Forms =
    Forms { register_or_memory: Code::Sub_r64_rm64, immediate: Code::Sub_rm64_imm32 };

impl Emitter<'_> {
    pub(super) fn arithmetic(&mut self, operation: Arithmetic, left: Operand, right: Operand) {
        let right = self.load_pair(left, right);
        match operation {
            Arithmetic::Add => self.add_or_subtract(ADD, SUBTRACT, Fault::AddOverflow, right),
            Arithmetic::Subtract => {
                self.add_or_subtract(SUBTRACT, ADD, Fault::SubtractOverflow, right)
            }
            Arithmetic::Multiply => {
                self.load(RCX, right);
                op!(self.asm, Mov_r64_rm64, RSI, RAX);
                op!(self.asm, Sar_rm64_1, RAX, 1);
                op!(self.asm, Imul_r64_rm64, RAX, RCX);
                let factors = [Location::Register(RSI), Location::Register(RCX)];
                self.fail_if(Code::Jo_rel32_64, Fault::MultiplyOverflow, factors);
            }
            Arithmetic::Divide => {
                // The two tags cancel, so the quotient needs its own again.
                self.divide(right);
                op!(self.asm, Add_r64_rm64, RAX, RAX);
                let only_case =
                    [Location::Immediate(Value::MIN_NUMBER << 1), Location::Register(RCX)];
                self.fail_if(Code::Jo_rel32_64, Fault::DivideOverflow, only_case);
            }
            Arithmetic::Remainder => {
                self.divide(right);
                op!(self.asm, Mov_r64_rm64, RAX, RDX);
            }
        }
    }

    fn add_or_subtract(&mut self, forms: Forms, inverse: Forms, fault: Fault, right: Location) {
        self.apply(forms, right);
        self.detour_if(Code::Jo_rel32_64, move |this| {
            this.apply(inverse, right);
            this.fail(fault, &[Location::Register(RAX), right]);
        });
    }

    fn divide(&mut self, divisor: Location) {
        self.load(RCX, divisor);
        if !matches!(divisor, Location::Immediate(word) if word != 0) {
            op!(self.asm, Test_rm64_r64, RCX, RCX);
            self.fail_if(
                Code::Je_rel32_64,
                Fault::DivisionByZero,
                [Location::Register(RAX), divisor],
            );
        }
        op!(self.asm, Cqo);
        op!(self.asm, Idiv_rm64, RCX);
    }
}
