//! The stack that a loop takes for the calls that it stands for.
//!
//! ```text
//! [LATEST_LOOP] ─▶ what LATEST_LOOP held before this loop
//!                  the first round
//!                  …
//!           rsp ─▶ the latest round
//! ```

use super::Emitter;
use super::assembler::{at, global, op};
use crate::ssa::Operand;
use garter_runtime::abi::{CALL_BYTES, Fault, LATEST_LOOP, State};
use iced_x86::Code;
use iced_x86::Register::{RCX, RSP};

impl Emitter<'_> {
    pub(super) fn open_rounds(&mut self) {
        op!(self.asm, Push_rm64, global(LATEST_LOOP));
        op!(self.asm, Mov_rm64_r64, global(LATEST_LOOP), RSP);
    }

    pub(super) fn push_round(&mut self, index: Option<Operand>) {
        op!(self.asm, Sub_rm64_imm8, RSP, CALL_BYTES);
        index.into_iter().for_each(|index| self.store(at(RSP, 0), self.locate(index), RCX));
        op!(self.asm, Cmp_r64_rm64, RSP, global(State::STACK_LIMIT));
        self.detour_if(Code::Jb_rel32_64, |this| this.fail(Fault::StackOverflow, &[]));
    }

    pub(super) fn close_rounds(&mut self) {
        op!(self.asm, Mov_r64_rm64, RSP, global(LATEST_LOOP));
        op!(self.asm, Pop_rm64, global(LATEST_LOOP));
    }
}
