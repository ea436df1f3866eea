//! Allocating objects at `r15`, and reaching their fields.

use super::Emitter;
use super::assembler::{at, global, indexed, op};
use super::operands::{low_byte, low_half};
use crate::location::Location;
use crate::ssa::{Field, Object, Operand};
use garter_runtime::abi::{Fault, Header, Layout, Service, State, Tag};
use iced_x86::Register::{self, EDX, R15, RCX, RDX};
use iced_x86::{Code, MemoryOperand};

/// The bit in which a pair's tag differs from another tuple's.
const NOT_A_PAIR: i32 = Tag::Pair as i32 ^ Tag::Object as i32;
/// Up to this, an index is small enough to be part of an address.
const LARGEST_FIXED_INDEX: usize = 1 << 27;

impl Emitter<'_> {
    pub(super) fn reserve(&mut self, words: Operand) {
        let (words, fits) = (self.locate(words), self.asm.label());
        if let Some(tagged) = words.small_immediate() {
            op!(self.asm, Lea_r64_m, RCX, at(R15, i64::from(tagged) * 4));
            op!(self.asm, Cmp_r64_rm64, RCX, global(State::LIMIT));
        } else {
            // Compared in words, since a size that the program computed could overflow in bytes.
            op!(self.asm, Mov_r64_rm64, RCX, global(State::LIMIT));
            op!(self.asm, Sub_r64_rm64, RCX, R15);
            op!(self.asm, Sar_rm64_imm8, RCX, 2);
            let words = self.fetch(words, RDX);
            op!(self.asm, Cmp_r64_rm64, words, RCX);
        }
        let make_room = move |this: &mut Self| {
            this.load(RCX, words);
            this.call_runtime(Service::Reserve, this.roots());
        };
        if self.is_optimised() {
            self.detour_if(Code::Jg_rel32_64, move |this| {
                make_room(this);
                this.asm.jump(fits);
            });
        } else {
            self.asm.branch(Code::Jle_rel32_64, fits);
            make_room(self);
        }
        self.asm.bind(fits);
    }

    pub(super) fn construct(&mut self, Object { shape, header, code, fields, .. }: &Object) {
        let word = |index: u64| at(R15, index as i64 * 8);
        if shape.prefix_words > 0 {
            self.store(word(0), Location::Immediate(header.0 as i64), RCX);
        }
        let is_padded = shape.words() > shape.prefix_words + shape.length;
        if self.layout == Layout::Headed || is_padded {
            self.store(word(1), Location::Immediate(0), RCX);
        }
        if let Some(function) = code {
            self.asm.store_address(word(shape.prefix_words - 1), self.entries[function.0]);
        }
        for (index, &field) in (shape.prefix_words..).zip(fields) {
            self.store(word(index), self.locate(field), RCX);
        }
        op!(self.asm, Lea_r64_m, self.destination, at(R15, shape.tag() as i32));
        op!(self.asm, Add_rm64_imm32, R15, shape.words() as i32 * 8);
    }

    pub(super) fn length(&mut self, tuple: Operand) {
        let tuple = self.in_register(tuple, RCX);
        op!(self.asm, Mov_r32_rm32, low_half(self.destination), length_of(tuple));
        op!(self.asm, Add_r64_rm64, self.destination, self.destination);
    }

    pub(super) fn load_field(&mut self, field: Field) {
        let address = self.field_address(field);
        op!(self.asm, Mov_r64_rm64, self.destination, address);
    }

    /// Leaves `rax` as it is, and the address does not depend on `rdx`.
    pub(super) fn field_address(&mut self, field: Field) -> MemoryOperand {
        let object = self.in_register(field.object, RCX);
        let index = self.locate(field.index);
        if let Some(tag) = field.tag {
            return self.index_into(object, tag, field, index);
        }
        // Lists and trees say `[0]` and `[1]`; arrays compute their index. Each gets the straight path.
        let (usual, other, jump) = match field.constant_index() {
            Some(0 | 1) => (Tag::Pair, Tag::Object, Code::Jne_rel32_64),
            _ => (Tag::Object, Tag::Pair, Code::Je_rel32_64),
        };
        let found = self.asm.label();
        op!(self.asm, Test_rm8_imm8, low_byte(object), NOT_A_PAIR);
        self.detour_if(jump, move |this| {
            let address = this.index_into(object, other, field, index);
            this.point_rcx_at(address);
            this.asm.jump(found);
        });
        let address = self.index_into(object, usual, field, index);
        self.point_rcx_at(address);
        self.asm.bind(found);
        at(RCX, 0)
    }

    pub(super) fn point_rcx_at(&mut self, address: MemoryOperand) {
        if address != at(RCX, 0) {
            op!(self.asm, Lea_r64_m, RCX, address);
        }
    }

    /// The address of the field, if the object has it.
    fn index_into(
        &mut self,
        object: Register,
        tag: Tag,
        field: Field,
        index: Location,
    ) -> MemoryOperand {
        let (first, culprits) =
            (field.first_offset(self.layout, tag), [Location::Register(object), index]);
        if let Some(fixed @ ..=LARGEST_FIXED_INDEX) = field.constant_index() {
            match tag {
                _ if field.is_in_bounds => {}
                Tag::Pair if fixed < 2 => {}
                Tag::Pair => self.fail_if(Code::Jmp_rel32_64, Fault::Index, culprits),
                _ => {
                    op!(self.asm, Cmp_rm32_imm32, length_of(object), fixed as u32);
                    self.fail_if(Code::Jbe_rel32_64, Fault::Index, culprits);
                }
            }
            return at(object, first + 8 * fixed as i64);
        }
        if !field.is_in_bounds {
            self.check_bounds(object, tag, index);
        }
        let index = self.fetch(index, RDX);
        let address = indexed(object, index, 4, first);
        if index == RDX {
            self.point_rcx_at(address);
            return at(RCX, 0);
        }
        address
    }

    /// Compared as unsigned, so a negative index is out of range too.
    fn check_bounds(&mut self, object: Register, tag: Tag, index: Location) {
        let culprits = [Location::Register(object), index];
        if matches!(index, Location::Immediate(tagged) if tagged as u64 / 2 > u32::MAX.into()) {
            return self.fail_if(Code::Jmp_rel32_64, Fault::Index, culprits);
        }
        if tag == Tag::Pair {
            op!(self.asm, Mov_r32_imm32, EDX, 2);
        } else {
            op!(self.asm, Mov_r32_rm32, EDX, length_of(object));
        }
        if let Location::Immediate(tagged) = index {
            op!(self.asm, Cmp_rm32_imm32, EDX, (tagged / 2) as u32);
        } else {
            op!(self.asm, Add_r64_rm64, RDX, RDX);
            self.apply(super::checks::COMPARE, RDX, index);
        }
        self.fail_if(Code::Jbe_rel32_64, Fault::Index, culprits);
    }
}

/// In the header of a tuple that is not a pair.
fn length_of(tuple: Register) -> MemoryOperand {
    at(tuple, Header::LENGTH_OFFSET_BYTES - Tag::Object as i32)
}
