//! Arithmetic on tagged numbers. The tag is a factor of two, so most of it needs no untagging.

use super::Emitter;
use super::assembler::{at, indexed, op};
use super::operands::Forms;
use crate::location::Location;
use crate::ssa::{Operand, Safety};
use crate::tree::Arithmetic;
use garter_runtime::abi::Fault;
use iced_x86::Register::{RAX, RCX, RDX};
use iced_x86::{Code, Instruction};

const ADD: Forms = Forms {
    register_or_memory: Code::Add_r64_rm64,
    immediate: Code::Add_rm64_imm32,
    short_immediate: Code::Add_rm64_imm8,
};
pub const SUBTRACT: Forms = Forms {
    register_or_memory: Code::Sub_r64_rm64,
    immediate: Code::Sub_rm64_imm32,
    short_immediate: Code::Sub_rm64_imm8,
};

impl Emitter<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operation: Arithmetic,
        left: Operand,
        right: Operand,
        safety: Safety,
    ) {
        match operation {
            Arithmetic::Add | Arithmetic::Subtract => {
                self.add_or_subtract(operation == Arithmetic::Add, left, right, safety)
            }
            Arithmetic::Multiply => self.multiply(left, right, safety),
            Arithmetic::Divide | Arithmetic::Remainder => {
                self.divide(operation == Arithmetic::Divide, left, right, safety)
            }
        }
    }

    fn add_or_subtract(&mut self, adds: bool, left: Operand, right: Operand, safety: Safety) {
        let (sum, places) = (self.destination, (self.locate(left), self.locate(right)));
        // `lea` needs no move first, but it cannot tell of an overflow.
        let address = match (places, places.1.small_immediate()) {
            ((Location::Register(left), _), Some(small)) => {
                Some(at(left, if adds { small.into() } else { -i64::from(small) }))
            }
            ((Location::Register(left), Location::Register(right)), _) if adds => {
                Some(indexed(left, right, 1, 0))
            }
            _ => None,
        };
        if let Some(address) =
            address.filter(|it| safety > Safety::Checked && it.displacement <= i32::MAX.into())
        {
            return op!(self.asm, Lea_r64_m, sum, address);
        }
        let (forms, inverse, fault) = if adds {
            (ADD, SUBTRACT, Fault::AddOverflow)
        } else {
            (SUBTRACT, ADD, Fault::SubtractOverflow)
        };
        let is_swapped = adds && self.is_optimised() && places.1 == Location::Register(sum);
        let other = if is_swapped {
            self.load_pair(sum, right, left)
        } else {
            self.load_pair(sum, left, right)
        };
        self.apply(forms, sum, other);
        if safety == Safety::Checked {
            self.detour_if(Code::Jo_rel32_64, move |this| {
                this.apply(inverse, sum, other);
                let mut operands = [Location::Register(sum), other];
                operands.rotate_left(is_swapped.into());
                this.fail(fault, &operands);
            });
        }
    }

    fn multiply(&mut self, left: Operand, right: Operand, safety: Safety) {
        let small = |operand: Operand| {
            i32::try_from(operand.number()?).ok().filter(|_| self.is_optimised())
        };
        let mut factors = [self.locate(left), self.locate(right)];
        let scaled = small(right).map(|by| (left, by)).or(small(left).map(|by| (right, by)));
        // Until it is known to fit, the product must not replace a factor.
        let product = if safety == Safety::Checked { RAX } else { self.destination };
        if let Some((other, by)) = scaled {
            let other = self.in_register(other, RCX);
            self.asm.encode(Instruction::with3(Code::Imul_r64_rm64_imm32, product, other, by));
        } else {
            factors[1] = self.load_pair(product, left, right);
            if safety == Safety::Checked {
                factors[0] = Location::Register(RCX);
                op!(self.asm, Mov_r64_rm64, RCX, product);
            }
            op!(self.asm, Sar_rm64_1, product, 1);
            let right = self.fetch(factors[1], RDX);
            op!(self.asm, Imul_r64_rm64, product, right);
        }
        if safety == Safety::Checked {
            self.fail_if(Code::Jo_rel32_64, Fault::MultiplyOverflow, factors);
        }
        self.deliver(product);
    }
}
