//! Instructions that add, subtract, multiply, divide and combine bits.

use super::cpu::Register::{Rax, Rdx};
use super::cpu::{Cpu, Halt, low, signed};
use super::flags::Flags;
use super::op::{Exit, Form, Op, Outcome, operations};

operations! {
    /// `add`, `adc`, `sub` and `sbb`.
    Sum<SUBTRACTS: bool, CARRIES: bool>(cpu, op) {
        let (a, b) = both::<F>(cpu, op)?;
        let flags = sum(a, b, CARRIES && cpu.flags.carry, SUBTRACTS, F::bits(op));
        finish::<F>(cpu, op, flags)
    }

    Compare(cpu, op) {
        let (a, b) = both::<F>(cpu, op)?;
        set_flags(cpu, sum(a, b, false, true, F::bits(op)));
        Ok(())
    }

    /// `inc` and `dec`, which leave the carry flag.
    Count<SUBTRACTS: bool>(cpu, op) {
        let a = cpu.operand::<F>(op, 0, F::bits(op))?;
        let flags = sum(a, 1, false, SUBTRACTS, F::bits(op));
        finish::<F>(cpu, op, Flags { carry: cpu.flags.carry, ..flags })
    }

    Negate(cpu, op) {
        let a = cpu.operand::<F>(op, 0, F::bits(op))?;
        finish::<F>(cpu, op, sum(0, a, false, true, F::bits(op)))
    }

    ExchangeAndAdd(cpu, op) {
        let (a, b) = both::<F>(cpu, op)?;
        let is_same = op.operands.map(|it| (it.place, it.register)).is_sorted_by(|a, b| a == b);
        finish::<F>(cpu, op, sum(a, b, false, false, F::bits(op)))?;
        if is_same { Ok(()) } else { cpu.set_operand::<F>(op, 1, a) }
    }

    CompareAndExchange(cpu, op) {
        let ((found, new), bits) = (both::<F>(cpu, op)?, F::bits(op));
        let flags = sum(cpu.get(Rax, bits), found, false, true, bits);
        if flags.result == 0 {
            cpu.set_operand::<F>(op, 0, new)?;
        } else {
            cpu.set(Rax, bits, found);
        }
        set_flags(cpu, flags);
        Ok(())
    }

    And(cpu, op) { logical::<F>(cpu, op, |a, b| a & b) }
    Or(cpu, op) { logical::<F>(cpu, op, |a, b| a | b) }
    Xor(cpu, op) { logical::<F>(cpu, op, |a, b| a ^ b) }

    Test(cpu, op) {
        let (a, b) = both::<F>(cpu, op)?;
        cpu.flags.set_logical(signed(a & b, F::bits(op)));
        Ok(())
    }

    Not(cpu, op) {
        let a = cpu.operand::<F>(op, 0, F::bits(op))?;
        cpu.set_operand::<F>(op, 0, !a)
    }

    /// `imul` with two operands, or with an immediate as its third.
    Multiply<HAS_IMMEDIATE: bool>(cpu, op) {
        let ((a, b), bits) = (both::<F>(cpu, op)?, F::bits(op));
        let a = if HAS_IMMEDIATE { op.immediate } else { a };
        let (product, overflows) = signed(a, bits).overflowing_mul(signed(b, bits));
        let overflows = overflows || signed(product as u64, bits) != product;
        (cpu.flags.carry, cpu.flags.overflow) = (overflows, overflows);
        cpu.set_operand::<F>(op, 0, product as u64)
    }

    /// `mul`, and `imul` with one operand.
    MultiplyWide<IS_SIGNED: bool>(cpu, op) {
        let bits = F::bits(op);
        let [a, b] = [cpu.get(Rax, bits), cpu.operand::<F>(op, 0, bits)?];
        let product = widen(a, bits, IS_SIGNED).wrapping_mul(widen(b, bits, IS_SIGNED));
        let overflows = widen(product as u64, bits, IS_SIGNED) != product;
        (cpu.flags.carry, cpu.flags.overflow) = (overflows, overflows);
        set_pair(cpu, bits, product as u64, (product >> bits) as u64);
        Ok(())
    }

    Divide<IS_SIGNED: bool>(cpu, op) {
        let bits = F::bits(op);
        let divisor = widen(cpu.operand::<F>(op, 0, bits)?, bits, IS_SIGNED);
        let high = if bits == 8 { cpu.get(Rax, 16) >> 8 } else { cpu.get(Rdx, bits) };
        let dividend = widen(high, bits, IS_SIGNED) << bits | i128::from(cpu.get(Rax, bits));
        let quotient = match IS_SIGNED {
            true => dividend.checked_div(divisor),
            false => (dividend as u128).checked_div(divisor as u128).map(|it| it as i128),
        };
        let quotient = quotient.filter(|&it| widen(it as u64, bits, IS_SIGNED) == it);
        let quotient = quotient.ok_or(Exit::Halt(Halt::Exception))? as u64;
        let remainder = (dividend as u64).wrapping_sub(quotient.wrapping_mul(divisor as u64));
        set_pair(cpu, bits, quotient, remainder);
        Ok(())
    }
}

/// `a + b + carry` or `a - b - carry`, whose result is in the flags.
#[inline(always)]
pub fn sum(a: u64, b: u64, carry: bool, subtracts: bool, bits: u32) -> Flags {
    // At the top of a word, operands of any size carry and overflow as words do.
    let spare = 64 - bits;
    let (x, y, extra) = (a << spare, b << spare, u64::from(carry) << spare);
    let unsigned = |x: u64, y| if subtracts { x.overflowing_sub(y) } else { x.overflowing_add(y) };
    let overflows = |x: u64, y: u64| match subtracts {
        true => (x as i64).overflowing_sub(y as i64).1,
        false => (x as i64).overflowing_add(y as i64).1,
    };
    let (partial, first_carry) = unsigned(x, y);
    let (whole, second_carry) = unsigned(partial, extra);
    let result = whole as i64 >> spare;
    Flags {
        result,
        carry: first_carry | second_carry,
        overflow: overflows(x, y) != overflows(partial, extra),
        half_carries: (a ^ b ^ result as u64) as u8,
        direction: false,
    }
}

/// All but the direction.
#[inline(always)]
pub fn set_flags(cpu: &mut Cpu, Flags { result, carry, overflow, half_carries, .. }: Flags) {
    let flags = &mut cpu.flags;
    (flags.result, flags.carry, flags.overflow, flags.half_carries) =
        (result, carry, overflow, half_carries);
}

#[inline(always)]
pub fn both<F: Form>(cpu: &mut Cpu, op: &Op) -> Outcome<(u64, u64)> {
    Ok((cpu.operand::<F>(op, 0, F::bits(op))?, cpu.operand::<F>(op, 1, F::bits(op))?))
}

/// Stores the result that is in `flags`, and then those.
#[inline(always)]
fn finish<F: Form>(cpu: &mut Cpu, op: &Op, flags: Flags) -> Outcome {
    cpu.set_operand::<F>(op, 0, flags.result as u64)?;
    set_flags(cpu, flags);
    Ok(())
}

#[inline(always)]
fn logical<F: Form>(cpu: &mut Cpu, op: &Op, combine: impl Fn(u64, u64) -> u64) -> Outcome {
    let (a, b) = both::<F>(cpu, op)?;
    cpu.set_operand::<F>(op, 0, combine(a, b))?;
    cpu.flags.set_logical(signed(combine(a, b), F::bits(op)));
    Ok(())
}

#[inline(always)]
fn widen(value: u64, bits: u32, is_signed: bool) -> i128 {
    if is_signed { signed(value, bits).into() } else { low(value, bits).into() }
}

/// `rax` and `rdx`, or for bytes, `al` and `ah`.
#[inline(always)]
fn set_pair(cpu: &mut Cpu, bits: u32, first: u64, second: u64) {
    if bits == 8 {
        cpu.set(Rax, 16, second << 8 | low(first, 8));
    } else {
        cpu.set(Rax, bits, first);
        cpu.set(Rdx, bits, second);
    }
}
