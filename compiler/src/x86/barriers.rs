//! Stores into objects, and the write barriers that tell a collector of them.

use super::Emitter;
use super::assembler::{at, global, op};
use crate::frame::Roots;
use crate::location::Location;
use crate::ssa::{Field, Operand, Stored};
use garter_runtime::abi::{Barrier, Service, State};
use iced_x86::Code;
use iced_x86::Register::{DL, RAX, RCX, RDX};

impl Emitter<'_> {
    /// A step and a barrier both want the field's address in `rcx`, and what it held in `rdx`.
    pub(super) fn store_field(&mut self, field: Field, value: Operand, stored: Stored) {
        let barrier = self.runtime.barrier.filter(|&barrier| match stored {
            Stored::Anything => true,
            Stored::NoPointer => barrier == Barrier::Snapshot,
            Stored::First => barrier == Barrier::Generational,
        });
        let mut address = self.field_address(field);
        if self.runtime.traced || barrier.is_some() || !self.is_optimised() {
            self.point_rcx_at(address);
            address = at(RCX, 0);
        }
        if self.runtime.traced || barrier.is_some() && stored != Stored::First {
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
        // The barrier never collects, so it needs no stack map.
        let slow = self.defer(self.start, move |this| {
            this.call_runtime(Service::Barrier, Roots::default());
            this.asm.jump(done);
        });
        match (barrier, stored) {
            (Barrier::Snapshot, _) => {
                op!(self.asm, Cmp_r64_rm64, value, floor);
                self.asm.branch(Code::Jae_rel32_64, slow);
            }
            (Barrier::Generational, Stored::First) => {
                op!(self.asm, Cmp_r64_rm64, RCX, floor);
                self.asm.branch(Code::Jb_rel32_64, slow);
            }
            (Barrier::Generational, _) => {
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
}
