//! Instructions that shift, rotate, test and look for bits.

use super::arithmetic::both;
use super::cpu::{Cpu, Register, low, signed};
use super::op::{Form, Op, Outcome, Place, operations};

operations! {
    ShiftLeft(cpu, op) {
        shift::<F>(cpu, op, |a, count, bits| {
            let carry = a << (count - 1) >> (bits - 1) & 1 == 1;
            (a << count, carry, carry != (signed(a << count, bits) < 0))
        })
    }

    ShiftRight(cpu, op) {
        shift::<F>(cpu, op, |a, count, bits| (a >> count, a >> (count - 1) & 1 == 1, signed(a, bits) < 0))
    }

    ShiftRightSigned(cpu, op) {
        shift::<F>(cpu, op, |a, count, bits| {
            let a = signed(a, bits);
            ((a >> count) as u64, a >> (count - 1) & 1 == 1, false)
        })
    }

    /// `shld` and `shrd`. With a variant of 1, the count is in `cl`.
    ShiftDouble<IS_LEFT: bool>(cpu, op) {
        let ((a, b), bits) = (both::<F>(cpu, op)?, F::bits(op));
        let count = if op.variant == 1 { cpu.get(Register::Rcx, 8) } else { op.immediate };
        let count = masked(count, bits);
        if count == 0 {
            return cpu.set_operand::<F>(op, 0, a);
        }
        let joined = |high: u64, low: u64| u128::from(high) << bits | u128::from(low);
        let (result, carry) = match IS_LEFT {
            true => (joined(a, b) << count >> bits, joined(a, b) << (count - 1) >> (2 * bits - 1)),
            false => (joined(b, a) >> count, joined(b, a) >> (count - 1)),
        };
        cpu.set_operand::<F>(op, 0, result as u64)?;
        (cpu.flags.result, cpu.flags.carry) = (signed(result as u64, bits), carry & 1 == 1);
        cpu.flags.overflow = signed(a ^ result as u64, bits) < 0;
        Ok(())
    }

    /// `rol`, `ror`, and with the carry flag as one more bit, `rcl` and `rcr`.
    Rotate<IS_LEFT: bool, CARRIES: bool>(cpu, op) {
        let bits = F::bits(op);
        let (a, count) = (cpu.operand::<F>(op, 0, bits)?, masked(cpu.operand::<F>(op, 1, 8)?, bits));
        let width = bits + u32::from(CARRIES);
        let ring = u128::from(CARRIES && cpu.flags.carry) << bits | u128::from(a);
        let left = if IS_LEFT { count % width } else { width - count % width };
        let turned = ring << left | ring >> (width - left);
        cpu.set_operand::<F>(op, 0, turned as u64)?;
        if count != 0 {
            let bit = |index: u32| turned >> index & 1 == 1;
            cpu.flags.carry = bit(if CARRIES { bits } else if IS_LEFT { 0 } else { bits - 1 });
            cpu.flags.overflow = bit(bits - 1) != if IS_LEFT { cpu.flags.carry } else { bit(bits - 2) };
        }
        Ok(())
    }

    /// `bt`, and by its variant from 1, `bts`, `btr` and `btc`.
    TestBit(cpu, op) {
        let bits = F::bits(op);
        let index = signed(cpu.operand::<F>(op, 1, bits)?, bits);
        // A register may give a bit that is any distance from an operand in memory.
        let reaches = F::place(op, 0) == Place::Memory && F::place(op, 1) == Place::Register;
        let offset_bytes = if reaches { index.div_euclid(bits.into()) * i64::from(bits / 8) } else { 0 };
        let op = &Op { displacement: op.displacement.wrapping_add_signed(offset_bytes), ..*op };
        let (a, bit) = (cpu.operand::<F>(op, 0, bits)?, 1 << (index as u32 % bits));
        if op.variant > 0 {
            cpu.set_operand::<F>(op, 0, [a | bit, a & !bit, a ^ bit][op.variant as usize - 1])?;
        }
        cpu.flags.carry = a & bit != 0;
        Ok(())
    }

    /// `bsf` and `bsr`, which leave their destination if there is no bit to find.
    FindBit<IS_FORWARD: bool>(cpu, op) {
        let a = cpu.operand::<F>(op, 1, F::bits(op))?;
        cpu.flags.result = (a != 0).into();
        match a.checked_ilog2() {
            None => Ok(()),
            Some(highest) => {
                cpu.set_operand::<F>(op, 0, if IS_FORWARD { a.trailing_zeros() } else { highest }.into())
            }
        }
    }

    CountTrailingZeroes(cpu, op) {
        let a = cpu.operand::<F>(op, 1, F::bits(op))?;
        let count = a.trailing_zeros().min(F::bits(op));
        (cpu.flags.result, cpu.flags.carry) = (count.into(), a == 0);
        cpu.set_operand::<F>(op, 0, count.into())
    }

    SwapBytes(cpu, op) {
        let a = cpu.operand::<F>(op, 0, F::bits(op))?;
        cpu.set_operand::<F>(op, 0, a.swap_bytes() >> (64 - F::bits(op)))
    }
}

/// `shifted` is given an operand, a count from 1 and the size, and returns a result, a carry and an overflow.
#[inline(always)]
fn shift<F: Form>(
    cpu: &mut Cpu,
    op: &Op,
    shifted: impl Fn(u64, u32, u32) -> (u64, bool, bool),
) -> Outcome {
    let bits = F::bits(op);
    let (a, count) = (cpu.operand::<F>(op, 0, bits)?, masked(cpu.operand::<F>(op, 1, 8)?, bits));
    if count == 0 {
        return cpu.set_operand::<F>(op, 0, a);
    }
    let (result, carry, overflow) = shifted(a, count, bits);
    cpu.set_operand::<F>(op, 0, result)?;
    (cpu.flags.result, cpu.flags.carry, cpu.flags.overflow) =
        (signed(result, bits), carry, overflow);
    Ok(())
}

#[inline(always)]
fn masked(count: u64, bits: u32) -> u32 {
    low(count, if bits == 64 { 6 } else { 5 }) as u32
}
