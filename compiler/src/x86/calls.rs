//! Calls to functions and to the runtime. Each return address gets a stack map and a source place.

use super::assembler::{at, op};
use super::listing::Call;
use super::objects::field_offset;
use super::{Emitter, Location};
use crate::ssa::{FunctionId, Operand};
use garter_runtime::abi::{Fault, Kind, RootRun, Service};
use iced_x86::Code;
use iced_x86::Register::{EDI, RBP, RCX, RDI, RDX, RSI, RSP};

impl Emitter<'_> {
    pub(super) fn call(
        &mut self,
        target: Option<FunctionId>,
        closure: Option<Operand>,
        arguments: &[Operand],
    ) {
        let pushed: Vec<_> = arguments.iter().copied().chain(closure).collect();
        for &operand in pushed.iter().rev() {
            match self.locate(operand) {
                Location::Slot(slot) => op!(self.asm, Push_rm64, at(RBP, slot.0)),
                Location::Immediate(word) if i32::try_from(word).is_ok() => {
                    op!(self.asm, Pushq_imm32, word as i32)
                }
                _ => {
                    let register = self.in_register(operand, RCX);
                    op!(self.asm, Push_r64, register);
                }
            }
        }
        match (target, closure) {
            (Some(function), _) => self.asm.branch(Code::Call_rel32_64, self.entries[function.0]),
            (None, Some(closure)) => {
                let code_word = field_offset(self.layout.shape(Kind::Closure, 0), 0) - 8;
                let closure = self.in_register(closure, RCX);
                op!(self.asm, Call_rm64, at(closure, code_word));
            }
            (None, None) => unreachable!("a call has a target or a closure"),
        }
        self.note_call(self.roots());
        if !pushed.is_empty() {
            op!(self.asm, Add_rm64_imm32, RSP, pushed.len() as i32 * 8);
        }
    }

    pub(super) fn service(&mut self, service: Service, arguments: &[Operand]) {
        for (register, &argument) in [RDI, RSI, RDX].into_iter().zip(arguments) {
            self.load(register, self.locate(argument));
        }
        self.call_runtime(service);
    }

    pub(super) fn call_runtime(&mut self, service: Service) {
        self.call_symbol(service, self.roots());
    }

    /// Nothing is collected after this, so its stack map is empty.
    pub(super) fn fail(&mut self, fault: Fault, values: &[Location]) {
        for (register, &value) in [RSI, RDX].into_iter().zip(values) {
            self.load(register, value);
        }
        op!(self.asm, Mov_r32_imm32, EDI, fault.code());
        self.call_symbol(Service::Fail, Vec::new());
    }

    pub(super) fn call_symbol(&mut self, service: Service, roots: Vec<RootRun>) {
        let target = self.asm.label_at(self.runtime.symbol(service.symbol()));
        self.asm.branch(Code::Call_rel32_64, target);
        self.note_call(roots);
    }

    fn roots(&self) -> Vec<RootRun> {
        let found = self.frame.roots.binary_search_by_key(&self.point, |(point, _)| *point);
        self.frame.roots[found.expect("every call has its roots")].1.clone()
    }

    fn note_call(&mut self, roots: Vec<RootRun>) {
        self.notes.calls.push(Call { return_address: self.asm.here(), span: self.span, roots });
        self.in_rax = None;
    }
}
