//! Calls to functions and to the runtime. Each return address gets a stack map and a source place.

use super::assembler::{at, op};
use super::listing::CallNote;
use super::operands::memory;
use super::{Emitter, Homes};
use crate::frame::Roots;
use crate::location::Location;
use crate::registers::convention::CLOSURE_REGISTER;
use crate::ssa::{Call, Operand};
use garter_runtime::abi::{Fault, Kind, Service};
use iced_x86::Register::{EAX, R8, RAX, RCX, RDI, RDX, RSI, RSP};
use iced_x86::{Code, Instruction};

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call) {
        match self.homes {
            Homes::Frame(_) => call.inputs().rev().for_each(|input| self.push(input)),
            Homes::Allocation(allocation) => self.make(&allocation.moves[self.point].within),
        }
        let (direct, indirect) = if call.is_tail {
            (Code::Jmp_rel32_64, Code::Jmp_rm64)
        } else {
            (Code::Call_rel32_64, Code::Call_rm64)
        };
        if call.is_tail {
            self.epilogue();
        }
        match (call.target, call.closure) {
            (Some(function), _) => self.asm.branch(direct, self.entries[function.0]),
            (None, Some(closure)) => {
                let code_word = self.layout.shape(Kind::Closure, 0).offset_bytes(0) - 8;
                let closure = if self.is_optimised() {
                    CLOSURE_REGISTER
                } else {
                    self.in_register(closure, RCX)
                };
                self.asm.encode(Instruction::with1(indirect, at(closure, code_word)));
            }
            (None, None) => unreachable!("a call has a target or a closure"),
        }
        if call.is_tail {
            return self.departed();
        }
        self.note_call(self.roots());
        let pushed = if self.is_optimised() { 0 } else { call.inputs().count() as i32 };
        if pushed > 0 {
            op!(self.asm, Add_rm64_imm32, RSP, pushed * 8);
        }
        self.deliver(RAX);
    }

    pub(super) fn service(&mut self, service: Service, arguments: &[Operand]) {
        match self.homes {
            Homes::Frame(_) => [RDI, RSI, R8]
                .into_iter()
                .zip(arguments)
                .for_each(|(to, &from)| self.load(to, self.locate(from))),
            Homes::Allocation(allocation) => self.make(&allocation.moves[self.point].within),
        }
        self.call_runtime(service, self.roots());
        self.deliver(RAX);
    }

    /// Nothing is collected after this, so its stack map is empty.
    pub(super) fn fail(&mut self, fault: Fault, values: &[Location]) {
        match *values {
            [Location::Register(RDX), second] => {
                self.load(RAX, second);
                self.load(RCX, Location::Register(RDX));
                self.load(RDX, Location::Register(RAX));
            }
            _ => {
                [RCX, RDX].into_iter().zip(values).rev().for_each(|(to, &from)| self.load(to, from))
            }
        }
        op!(self.asm, Mov_r32_imm32, EAX, fault.code());
        self.call_runtime(
            if self.function.is_collectors { Service::UserFail } else { Service::Fail },
            Roots::default(),
        );
    }

    pub(super) fn call_runtime(&mut self, service: Service, roots: Roots) {
        let target = self.asm.label_at(self.runtime.symbol(service.symbol()));
        self.asm.branch(Code::Call_rel32_64, target);
        self.note_call(roots);
    }

    pub(super) fn roots(&self) -> Roots {
        let all = match self.homes {
            Homes::Frame(frame) => &frame.roots,
            Homes::Allocation(allocation) => &allocation.roots,
        };
        let found = all.binary_search_by_key(&self.point, |(point, _)| *point);
        all[found.expect("every call has its roots")].1.clone()
    }

    fn push(&mut self, operand: Operand) {
        let location = self.locate(operand);
        match (location, location.small_immediate()) {
            (Location::Slot(_), _) => op!(self.asm, Push_rm64, memory(location)),
            (_, Some(small)) => op!(self.asm, Pushq_imm32, small),
            _ => {
                let register = self.fetch(location, RCX);
                op!(self.asm, Push_r64, register);
            }
        }
    }

    fn note_call(&mut self, roots: Roots) {
        let (return_address, frame) = (self.asm.here(), self.function.scopes[self.scope].frame);
        self.notes.calls.push(CallNote { return_address, span: self.span, frame, roots });
        self.in_rax = None;
    }
}
