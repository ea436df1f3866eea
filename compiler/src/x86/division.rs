//! Quotients and remainders. With `-O`, a constant divisor needs no `idiv`, as Granlund and
//! Montgomery show in "Division by Invariant Integers using Multiplication".

use super::Emitter;
use super::arithmetic::SUBTRACT;
use super::assembler::{indexed, op};
use crate::location::Location;
use crate::ssa::{Operand, Safety};
use garter_runtime::abi::{Fault, Value};
use iced_x86::Register::{RAX, RCX, RDX};
use iced_x86::{Code, Instruction};

/// Twice this still fits in an instruction.
const LARGEST_CONSTANT: i64 = (1 << 30) - 1;

impl Emitter<'_> {
    pub(super) fn divide(
        &mut self,
        wants_quotient: bool,
        left: Operand,
        right: Operand,
        safety: Safety,
    ) {
        let is_natural = safety == Safety::Natural;
        match right.number().filter(|_| self.is_optimised()) {
            Some(divisor @ 2..=LARGEST_CONSTANT) if is_natural && divisor.count_ones() == 1 => {
                self.by_power_of_two(wants_quotient, left, divisor)
            }
            Some(divisor @ 2..=LARGEST_CONSTANT) => {
                self.by_constant(wants_quotient, left, divisor, is_natural)
            }
            _ => self.by_anything(wants_quotient, left, right, safety == Safety::Checked),
        }
    }

    fn by_power_of_two(&mut self, wants_quotient: bool, left: Operand, divisor: i64) {
        let result = self.destination;
        self.load(result, self.locate(left));
        if wants_quotient {
            op!(self.asm, Shr_rm64_imm8, result, divisor.ilog2());
            op!(self.asm, And_rm64_imm8, result, -2);
        } else {
            op!(self.asm, And_rm64_imm32, result, 2 * divisor as i32 - 1);
        }
    }

    /// For a 63-bit `n`, `n / divisor` is `n * magic >> (62 + bits)`, plus one if `n` is negative.
    fn by_constant(&mut self, wants_quotient: bool, left: Operand, divisor: i64, is_natural: bool) {
        let bits = (divisor - 1).ilog2() + 1;
        let magic = (1i128 << (62 + bits)) / i128::from(divisor) + 1;
        let dividend = self.in_register(left, RCX);
        self.load(RAX, Location::Immediate(magic as i64));
        op!(self.asm, Imul_rm64, dividend);
        op!(self.asm, Sar_rm64_imm8, RDX, bits - 1);
        if !is_natural {
            op!(self.asm, Mov_r64_rm64, RAX, dividend);
            op!(self.asm, Shr_rm64_imm8, RAX, 63);
            op!(self.asm, Add_r64_rm64, RDX, RAX);
        }
        if wants_quotient {
            op!(self.asm, Lea_r64_m, self.destination, indexed(RDX, RDX, 1, 0));
        } else {
            self.asm.encode(Instruction::with3(
                Code::Imul_r64_rm64_imm32,
                RDX,
                RDX,
                2 * divisor as i32,
            ));
            self.load(self.destination, Location::Register(dividend));
            self.apply(SUBTRACT, self.destination, Location::Register(RDX));
        }
    }

    fn by_anything(&mut self, wants_quotient: bool, left: Operand, right: Operand, can_fail: bool) {
        let (dividend, divisor) = (self.locate(left), self.locate(right));
        self.load(RCX, divisor);
        self.load(RAX, dividend);
        if can_fail && right.number().is_none_or(|number| number == 0) {
            op!(self.asm, Test_rm64_r64, RCX, RCX);
            self.fail_if(Code::Je_rel32_64, Fault::DivisionByZero, [Location::Register(RAX); 2]);
        }
        op!(self.asm, Cqo);
        op!(self.asm, Idiv_rm64, RCX);
        if wants_quotient {
            // The two tags cancel, so the quotient needs its own again.
            op!(self.asm, Add_r64_rm64, RAX, RAX);
        }
        if wants_quotient && can_fail {
            let only_case = [Value::MIN_NUMBER, -1].map(|number| Location::Immediate(number << 1));
            self.fail_if(Code::Jo_rel32_64, Fault::DivideOverflow, only_case);
        }
        self.deliver(if wants_quotient { RAX } else { RDX });
    }
}
