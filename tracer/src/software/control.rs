//! Instructions that choose what runs next, and those that only set a flag.

use super::cpu::{Halt, Register};
use super::op::{Exit, operations};

operations! {
    Nothing(_, _) { Ok(()) }

    Jump(cpu, op) { Err(Exit::Jump(cpu.operand::<F>(op, 0, 64)?)) }

    JumpIf<CONDITION: u8>(cpu, op) {
        if cpu.flags.hold(CONDITION) { Err(Exit::Jump(op.immediate)) } else { Ok(()) }
    }

    Call(cpu, op) {
        let target = cpu.operand::<F>(op, 0, 64)?;
        cpu.push::<F>(op.next_address())?;
        Err(Exit::Jump(target))
    }

    /// A call whose target's instructions follow it in the same block.
    CallOnward(cpu, op) { cpu.push::<F>(op.next_address()) }

    /// Its immediate is how many more bytes to pop.
    Return(cpu, op) {
        let target = cpu.pop_from::<F>(Register::Rsp)?;
        cpu.set(Register::Rsp, 64, cpu.get(Register::Rsp, 64).wrapping_add(op.immediate));
        Err(Exit::Jump(target))
    }

    SetCarry<IS_SET: bool>(cpu, _) {
        cpu.flags.carry = IS_SET;
        Ok(())
    }

    FlipCarry(cpu, _) {
        cpu.flags.carry ^= true;
        Ok(())
    }

    SetDirection<IS_SET: bool>(cpu, _) {
        cpu.flags.direction = IS_SET;
        Ok(())
    }

    Trap(_, _) { Err(Exit::Halt(Halt::Trap)) }
    SystemCall(_, _) { Err(Exit::Halt(Halt::SystemCall)) }
    Invalid(_, _) { Err(Exit::Halt(Halt::Exception)) }
    Unknown(_, _) { Err(Exit::Halt(Halt::Unknown)) }
}
