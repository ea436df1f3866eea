//! Allocating objects at `r15`, and reaching their fields.

use super::Emitter;
use super::assembler::{at, global, indexed, op};
use super::operands::Location;
use crate::ssa::{Field, FunctionId, Operand};
use garter_runtime::abi::{Fault, Header, Kind, Layout, Service, Shape, State, Tag};
use iced_x86::Register::{self, CL, EDX, R15, RAX, RCX, RDI, RDX, RSI};
use iced_x86::{Code, MemoryOperand};

/// The bit in which a pair's tag differs from another tuple's.
const NOT_A_PAIR: i32 = Tag::Pair as i32 ^ Tag::Object as i32;

impl Emitter<'_> {
    pub(super) fn reserve(&mut self, words: Operand) {
        let (words, fits) = (self.locate(words), self.asm.label());
        if let Location::Immediate(tagged) = words {
            op!(self.asm, Lea_r64_m, RCX, at(R15, tagged * 4));
            op!(self.asm, Cmp_r64_rm64, RCX, global(State::LIMIT));
        } else {
            // Compared in words, since a size that the program computed could overflow in bytes.
            op!(self.asm, Mov_r64_rm64, RCX, global(State::LIMIT));
            op!(self.asm, Sub_r64_rm64, RCX, R15);
            op!(self.asm, Sar_rm64_imm8, RCX, 2);
            self.load(RDI, words);
            op!(self.asm, Cmp_r64_rm64, RDI, RCX);
        }
        self.asm.branch(Code::Jle_rel32_64, fits);
        self.load(RDI, words);
        self.call_runtime(Service::Reserve);
        self.asm.bind(fits);
    }

    pub(super) fn construct(
        &mut self,
        shape: Shape,
        header: Header,
        code: Option<FunctionId>,
        fields: &[Operand],
    ) {
        let word = |index: u64| at(R15, index as i64 * 8);
        if shape.prefix_words > 0 {
            self.store(word(0), Location::Immediate(header.0 as i64));
        }
        let is_padded = shape.words() > shape.prefix_words + shape.length;
        if self.layout == Layout::Headed || is_padded {
            self.store(word(1), Location::Immediate(0));
        }
        if let Some(function) = code {
            self.asm.store_address(word(shape.prefix_words - 1), self.entries[function.0]);
        }
        for (index, &field) in (shape.prefix_words..).zip(fields) {
            self.store(word(index), self.locate(field));
        }
        op!(self.asm, Lea_r64_m, RAX, at(R15, shape.tag() as i32));
        op!(self.asm, Add_rm64_imm32, R15, shape.words() as i32 * 8);
    }

    pub(super) fn load_field(&mut self, field: Field) {
        let address = self.field_address(field);
        op!(self.asm, Mov_r64_rm64, RAX, address);
    }

    pub(super) fn store_field(&mut self, field: Field, value: Operand) {
        let address = self.field_address(field);
        if address != at(RCX, 0) {
            op!(self.asm, Lea_r64_m, RCX, address);
        }
        self.load_rax(value);
        if self.runtime.traced || self.runtime.has_barrier {
            op!(self.asm, Mov_r64_rm64, RDX, at(RCX, 0));
        }
        op!(self.asm, Mov_rm64_r64, at(RCX, 0), RAX);
        if self.runtime.has_barrier {
            self.write_barrier();
        }
    }

    /// After a store of `rax` at `rcx`, over `rdx`. One comparison rules most stores out.
    fn write_barrier(&mut self) {
        let done = self.asm.label();
        op!(self.asm, Cmp_r64_rm64, RAX, global(State::BARRIER_FLOOR));
        self.detour_if(Code::Jae_rel32_64, move |this| {
            let kept = [RAX, RCX, RDX];
            kept.into_iter().for_each(|register| op!(this.asm, Push_r64, register));
            op!(this.asm, Mov_r64_rm64, RDI, RCX);
            op!(this.asm, Mov_r64_rm64, RSI, RDX);
            // The barrier never collects, so it needs no stack map.
            this.call_symbol(Service::Barrier, Vec::new());
            kept.into_iter().rev().for_each(|register| op!(this.asm, Pop_r64, register));
            this.asm.jump(done);
        });
        self.asm.bind(done);
    }

    /// Leaves `rax` as it is.
    fn field_address(&mut self, field: Field) -> MemoryOperand {
        let (tuple, index) = match field {
            Field::Indexed { tuple, index } => (self.locate(tuple), self.locate(index)),
            Field::Fixed { object, shape, index } => {
                return at(self.in_register(object, RCX), field_offset(shape, index));
            }
        };
        let found = self.asm.label();
        self.load(RCX, tuple);
        op!(self.asm, Test_rm8_imm8, CL, NOT_A_PAIR);
        // Lists and trees say `[0]` and `[1]`; arrays compute their index. Each gets the straight path.
        if let Location::Immediate(tagged @ (0 | 2)) = index {
            self.detour_if(Code::Jne_rel32_64, move |this| {
                this.index_into(Tag::Object, index);
                this.asm.jump(found);
            });
            let offset = field_offset(self.layout.shape(Kind::Tuple, 2), tagged as u64 / 2);
            op!(self.asm, Lea_r64_m, RCX, at(RCX, offset));
        } else {
            self.detour_if(Code::Je_rel32_64, move |this| {
                this.index_into(Tag::Pair, index);
                this.asm.jump(found);
            });
            self.index_into(Tag::Object, index);
        }
        self.asm.bind(found);
        at(RCX, 0)
    }

    /// Turns the tuple in `rcx` into the address of a field, if it has that field.
    fn index_into(&mut self, tag: Tag, index: Location) {
        self.load(RSI, index);
        let like = if tag == Tag::Pair {
            op!(self.asm, Cmp_rm64_imm8, RSI, 4);
            self.layout.shape(Kind::Tuple, 2)
        } else {
            op!(self.asm, Mov_r32_rm32, EDX, at(RCX, Header::LENGTH_OFFSET_BYTES - tag as i32));
            op!(self.asm, Add_r64_rm64, RDX, RDX);
            op!(self.asm, Cmp_r64_rm64, RSI, RDX);
            self.layout.shape(Kind::Tuple, 3)
        };
        // Compared as unsigned, so a negative index is out of range too.
        self.fail_if(Code::Jae_rel32_64, Fault::Index, [Location::Register(RCX), index]);
        op!(self.asm, Lea_r64_m, RCX, indexed(RCX, RSI, 4, field_offset(like, 0)));
    }

    fn store(&mut self, to: MemoryOperand, from: Location) {
        const SCRATCH: Register = RCX;
        match from {
            Location::Register(register) => op!(self.asm, Mov_rm64_r64, to, register),
            Location::Immediate(word) if i32::try_from(word).is_ok() => {
                op!(self.asm, Mov_rm64_imm32, to, word as i32)
            }
            _ => {
                self.load(SCRATCH, from);
                op!(self.asm, Mov_rm64_r64, to, SCRATCH);
            }
        }
    }
}

/// Bytes from a tagged pointer to one of its fields.
pub fn field_offset(shape: Shape, index: u64) -> i64 {
    (shape.prefix_words + index) as i64 * 8 - shape.tag() as i64
}
