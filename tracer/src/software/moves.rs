//! Instructions that copy values: between registers, memory and the stack, and along strings.

use super::arithmetic::{both, set_flags, sum};
use super::cpu::Register::{self, Rax, Rbp, Rcx, Rdi, Rdx, Rsi, Rsp};
use super::cpu::{Cpu, signed};
use super::op::{Exit, Op, Outcome, Place, operations};
use garter_runtime::abi::Address;

/// A string instruction's variant: its prefix.
pub const ONCE: u8 = 0;
pub const WHILE_EQUAL: u8 = 1;
pub const WHILE_UNEQUAL: u8 = 2;

operations! {
    Move(cpu, op) {
        let value = cpu.operand::<F>(op, 1, F::bits(op))?;
        cpu.set_operand::<F>(op, 0, value)
    }

    /// `movzx`, `movsx` and `movsxd`, from an operand of `BITS`.
    Extend<BITS: u32, IS_SIGNED: bool>(cpu, op) {
        let value = cpu.operand::<F>(op, 1, BITS)?;
        cpu.set_operand::<F>(op, 0, if IS_SIGNED { signed(value, BITS) as u64 } else { value })
    }

    /// `cbw`, `cwde` and `cdqe`.
    ExtendAccumulator<BITS: u32>(cpu, _) {
        cpu.set(Rax, BITS, signed(cpu.get(Rax, 64), BITS / 2) as u64);
        Ok(())
    }

    /// `cwd`, `cdq` and `cqo`.
    SpreadSign<BITS: u32>(cpu, _) {
        cpu.set(Rdx, BITS, (signed(cpu.get(Rax, 64), BITS) >> 63) as u64);
        Ok(())
    }

    LoadAddress(cpu, op) { cpu.set_operand::<F>(op, 0, cpu.address(op).0) }

    /// Its variant is the condition. It reads and writes whether or not that holds.
    MoveIf(cpu, op) {
        let (old, new) = both::<F>(cpu, op)?;
        cpu.set_operand::<F>(op, 0, if cpu.flags.hold(op.variant) { new } else { old })
    }

    SetIf(cpu, op) { cpu.set_operand::<F>(op, 0, cpu.flags.hold(op.variant).into()) }

    /// An operand in memory is always the first.
    Exchange(cpu, op) {
        let (a, b) = both::<F>(cpu, op)?;
        cpu.set_operand::<F>(op, 0, b)?;
        cpu.set_operand::<F>(op, 1, a)
    }

    Push(cpu, op) {
        let value = cpu.operand::<F>(op, 0, 64)?;
        cpu.push::<F>(value)
    }

    Pop(cpu, op) {
        let (top, value) = (cpu.get(Rsp, 64), cpu.pop_from::<F>(Rsp)?);
        let stored = cpu.set_operand::<F>(op, 0, value);
        if F::place(op, 0) == Place::Memory && stored.is_err() {
            cpu.set(Rsp, 64, top);
        }
        stored
    }

    Leave(cpu, _) {
        let frame = cpu.pop_from::<F>(Rbp)?;
        cpu.set(Rbp, 64, frame);
        Ok(())
    }

    MoveString(cpu, op) {
        repeat(cpu, op, &[Rsi, Rdi], false, |cpu, bits| {
            let value = cpu.load::<F>(at(cpu, Rsi), bits)?;
            cpu.store::<F>(at(cpu, Rdi), bits, value)
        })
    }

    StoreString(cpu, op) {
        repeat(cpu, op, &[Rdi], false, |cpu, bits| cpu.store::<F>(at(cpu, Rdi), bits, cpu.get(Rax, bits)))
    }

    LoadString(cpu, op) {
        repeat(cpu, op, &[Rsi], false, |cpu, bits| {
            let value = cpu.load::<F>(at(cpu, Rsi), bits)?;
            cpu.set(Rax, bits, value);
            Ok(())
        })
    }

    /// `cmps`, or else `scas`.
    CompareString<HAS_SOURCE: bool>(cpu, op) {
        repeat(cpu, op, if HAS_SOURCE { &[Rsi, Rdi] } else { &[Rdi] }, true, |cpu, bits| {
            let a = if HAS_SOURCE { cpu.load::<F>(at(cpu, Rsi), bits)? } else { cpu.get(Rax, bits) };
            let b = cpu.load::<F>(at(cpu, Rdi), bits)?;
            set_flags(cpu, sum(a, b, false, true, bits));
            Ok(())
        })
    }
}

/// One element at a time, as a processor goes when it is single-stepped.
#[inline(always)]
fn repeat(
    cpu: &mut Cpu,
    op: &Op,
    cursors: &[Register],
    compares: bool,
    element: impl Fn(&mut Cpu, u32) -> Outcome,
) -> Outcome {
    let (count, bits) = (cpu.get(Rcx, 64), u32::from(op.operands[0].bits));
    if op.variant != ONCE && count == 0 {
        return Ok(());
    }
    element(cpu, bits)?;
    let stride_bytes = i64::from(bits / 8) * if cpu.flags.direction { -1 } else { 1 };
    for &cursor in cursors {
        cpu.set(cursor, 64, at(cpu, cursor).plus_bytes(stride_bytes).0);
    }
    if op.variant == ONCE {
        return Ok(());
    }
    cpu.set(Rcx, 64, count - 1);
    let has_found = compares && (cpu.flags.result == 0) == (op.variant == WHILE_UNEQUAL);
    if count == 1 || has_found { Ok(()) } else { Err(Exit::Jump(op.address.into())) }
}

fn at(cpu: &Cpu, register: Register) -> Address {
    Address(cpu.get(register, 64))
}
