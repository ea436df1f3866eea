//! Stores into objects, and the write barriers that tell a collector of them.

use super::Emitter;
use super::assembler::{Label, at, global, op};
use crate::frame::Roots;
use crate::location::Location;
use crate::ssa::{Field, Operand, Stored};
use garter_runtime::abi::{Barrier, Service, State};
use iced_x86::Code;
use iced_x86::Register::{DL, RAX, RCX, RDX};

impl Emitter<'_> {
    /// A step and a barrier both want the field's address in `rcx`, and what it held in `rdx`.
    pub(super) fn store_field(&mut self, field: Field, value: Operand, stored: Stored) {
        if stored == Stored::First {
            return self.fill_hole(field, value);
        }
        let is_needed =
            |&barrier: &Barrier| stored == Stored::Anything || barrier == Barrier::Snapshot;
        let barrier = self.runtime.barrier.filter(is_needed);
        let mut address = self.field_address(field);
        if self.runtime.traced || barrier.is_some() || !self.is_optimised() {
            self.point_rcx_at(address);
            address = at(RCX, 0);
        }
        if self.runtime.traced || barrier.is_some() {
            op!(self.asm, Mov_r64_rm64, RDX, address);
        }
        if !self.is_optimised() {
            self.load_rax(value);
        }
        let value = if self.is_optimised() { self.locate(value) } else { Location::Register(RAX) };
        let Some(barrier) = barrier else { return self.store(address, value, RAX) };
        let value = self.fetch(value, RAX);
        op!(self.asm, Mov_rm64_r64, address, value);

        let (done, floor) = (self.asm.label(), global(State::BARRIER_FLOOR));
        let slow = self.defer(self.start, move |this| this.call_barrier(done));
        match barrier {
            Barrier::Snapshot => {
                op!(self.asm, Cmp_r64_rm64, value, floor);
                self.asm.branch(Code::Jae_rel32_64, slow);
            }
            Barrier::Generational => {
                op!(self.asm, Cmp_r64_rm64, value, floor);
                self.asm.branch(Code::Jb_rel32_64, done);
                op!(self.asm, Cmp_r64_rm64, RCX, floor);
                self.asm.branch(Code::Jae_rel32_64, done);
                // An old field that held a young pointer is remembered already.
                op!(self.asm, Cmp_r64_rm64, RDX, floor);
                self.asm.branch(Code::Jb_rel32_64, slow);
                op!(self.asm, Test_rm8_imm8, DL, 1);
                self.asm.branch(Code::Je_rel32_64, slow);
            }
        }
        self.asm.bind(done);
    }

    /// Nothing is overwritten, so the only question is whether the object has become old meanwhile.
    fn fill_hole(&mut self, field: Field, value: Operand) {
        let address = self.field_address(field);
        self.store(address, self.locate(value), RAX);
        if self.runtime.barrier == Some(Barrier::Generational) {
            let done = self.asm.label();
            op!(self.asm, Cmp_r64_rm64, address.base, global(State::BARRIER_FLOOR));
            self.detour_if(Code::Jb_rel32_64, move |this| {
                this.point_rcx_at(address);
                this.call_barrier(done);
            });
            self.asm.bind(done);
        }
    }

    /// The barrier never collects, so it needs no stack map.
    fn call_barrier(&mut self, done: Label) {
        self.call_runtime(Service::Barrier, Roots::default());
        self.asm.jump(done);
    }
}
