//! The bookkeeping of a traced program: counting steps in `r14`, and naming objects with `r13`.
//! `garter_runtime::abi::steps` describes the code at a site.

use super::Emitter;
use super::assembler::{indexed, op};
use super::operands::memory;
use crate::location::{Location, register_number};
use crate::ssa::{Operand, Step};
use garter_runtime::abi::memory_map::saved_register;
use garter_runtime::abi::{STEP_HOOK_SYMBOL, StepKind, StepSite};
use iced_x86::Code;
use iced_x86::Register::{self, R11, R11D, R13D, R14, RAX, RCX};

impl Emitter<'_> {
    pub(super) fn step(&mut self, step: Step, value: Option<Operand>) {
        let home =
            value.filter(|_| step.kind == StepKind::Bind).map(|variable| self.home_of(variable));
        value.into_iter().for_each(|value| self.load_rax(value));
        let begin = self.asm.here();
        match (step.kind, home) {
            (_, Some(Location::Register(register))) => {
                let stand_in = saved_register(register_number(register));
                op!(self.asm, Lea_r64_m, RCX, memory(Location::Global(stand_in)))
            }
            (_, Some(Location::Immediate(_))) => self.load(RCX, Location::Immediate(0)),
            (_, Some(slot)) => op!(self.asm, Lea_r64_m, RCX, memory(slot)),
            (StepKind::Allocate, _) => self.record_birth(),
            _ => {}
        }
        op!(self.asm, Dec_rm64, R14);
        let jump = self.asm.here();
        let resume = jump + garter_runtime::abi::STEP_JUMP_BYTES as u32;
        let stub = self.defer(jump, move |this| {
            op!(this.asm, Mov_r32_imm32, R11D, resume);
            let hook = this.asm.label_at(this.runtime.symbol(STEP_HOOK_SYMBOL));
            this.asm.jump(hook);
        });
        self.asm.branch(Code::Je_rel32_64, stub);
        let Step { kind, starts_line, subject, covers } = step;
        let (kind, starts_line, span) = (kind.code(), starts_line.into(), self.span);
        self.listing.steps.push(StepSite {
            begin,
            resume,
            kind,
            starts_line,
            span,
            subject,
            covers,
        });
    }

    /// Writes the [`Birth`](garter_runtime::abi::Birth) of the object in `rax`.
    fn record_birth(&mut self) {
        let site = self.listing.steps.len() as u32;
        op!(self.asm, Mov_r64_rm64, R11, RAX);
        op!(self.asm, Shr_rm64_imm8, R11, 3);
        op!(self.asm, Add_rm32_imm8, R13D, 2);
        op!(self.asm, Mov_rm32_imm32, indexed(Register::None, R11, 4, 0), site << 1 | 1);
        op!(self.asm, Mov_rm32_r32, indexed(Register::None, R11, 4, 4), R13D);
    }
}
