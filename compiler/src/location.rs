//! The places where compiled code keeps a word.

use crate::frame::Slot;
use garter_runtime::abi::{Address, Value};
use iced_x86::Register::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(Register),
    Slot(Slot),
    Global(Address),
    Immediate(i64),
}

impl Location {
    pub fn of(constant: Value) -> Location {
        Location::Immediate(constant.0 as i64)
    }

    /// As an instruction's 32-bit operand.
    pub fn small_immediate(self) -> Option<i32> {
        if let Location::Immediate(word) = self { word.try_into().ok() } else { Option::None }
    }
}

/// As DWARF and the stack maps have it.
pub fn register_number(register: Register) -> u32 {
    const FIRST_EIGHT: [Register; 8] = [RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP];
    FIRST_EIGHT
        .iter()
        .position(|&each| each == register)
        .unwrap_or(register as usize - RAX as usize) as u32
}
