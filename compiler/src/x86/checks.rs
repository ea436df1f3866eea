//! Questions about values: comparisons, type tests, and the checks that end in run-time errors.

use super::Emitter;
use super::assembler::{at, op};
use super::operands::{Forms, low_byte};
use crate::location::Location;
use crate::ssa::{Operand, Requirement, Test};
use crate::tree::Comparison;
use garter_runtime::abi::{Fault, Header, Kind, Tag, Value};
use iced_x86::Code;
use iced_x86::Register::{self, DL, EDX, RAX, RBP, RCX, RDX};

pub const COMPARE: Forms = Forms {
    register_or_memory: Code::Cmp_r64_rm64,
    immediate: Code::Cmp_rm64_imm32,
    short_immediate: Code::Cmp_rm64_imm8,
};
/// The bit in which `true` and `false` differ.
const TRUTH_BIT: i32 = (Value::TRUE.0 ^ Value::FALSE.0) as i32;

/// What the flags say when a test holds.
#[derive(Clone, Copy)]
pub struct Flags(Comparison);

impl Flags {
    pub fn negated(self) -> Flags {
        Flags(self.0.negated())
    }

    pub fn jump(self) -> Code {
        self.codes().0
    }

    fn codes(self) -> (Code, Code) {
        match self.0 {
            Comparison::Same => (Code::Je_rel32_64, Code::Cmove_r64_rm64),
            Comparison::Different => (Code::Jne_rel32_64, Code::Cmovne_r64_rm64),
            Comparison::Less => (Code::Jl_rel32_64, Code::Cmovl_r64_rm64),
            Comparison::LessOrEqual => (Code::Jle_rel32_64, Code::Cmovle_r64_rm64),
            Comparison::Greater => (Code::Jg_rel32_64, Code::Cmovg_r64_rm64),
            Comparison::GreaterOrEqual => (Code::Jge_rel32_64, Code::Cmovge_r64_rm64),
        }
    }
}

impl Emitter<'_> {
    /// Sets the flags. Only a comparison may change `rax`.
    pub(super) fn test(&mut self, test: Test) -> Flags {
        match test {
            Test::Compare(comparison, left, right) => {
                let register =
                    if let Location::Register(own) = self.locate(left) { own } else { RAX };
                let right = self.load_pair(register, left, right);
                self.apply(COMPARE, register, right);
                return Flags(comparison);
            }
            Test::IsNumber(operand) => match self.locate(operand) {
                Location::Slot(slot) => op!(self.asm, Test_rm8_imm8, at(RBP, slot.0), 1),
                _ => {
                    let register = self.in_register(operand, RCX);
                    op!(self.asm, Test_rm8_imm8, low_byte(register), 1);
                }
            },
            Test::IsBoolean(operand) => {
                self.load(RDX, self.locate(operand));
                op!(self.asm, Or_rm64_imm8, RDX, TRUTH_BIT);
                op!(self.asm, Cmp_rm64_imm8, RDX, Value::TRUE.0 as i32);
            }
            Test::IsTuple(operand) => {
                let (value, decided) = (self.in_register(operand, RCX), self.asm.label());
                op!(self.asm, Cmp_rm64_imm8, value, Value::NIL.0 as i32);
                self.asm.branch(Code::Je_rel32_64, decided);
                self.test_tag(value, Tag::Pair);
                self.asm.branch(Code::Je_rel32_64, decided);
                self.test_tag(value, Tag::Object);
                self.asm.branch(Code::Jne_rel32_64, decided);
                self.test_tuple_header(value);
                self.asm.bind(decided);
            }
        }
        Flags(Comparison::Same)
    }

    pub(super) fn truth(&mut self, test: Test) {
        self.select(test, [Value::TRUE, Value::FALSE].map(Operand::Constant));
    }

    pub(super) fn select(&mut self, test: Test, choices: [Operand; 2]) {
        let flags = match self.flags_left.take() {
            Some((same, flags)) if same == test => flags,
            _ => self.test(test),
        };
        self.flags_left = Some((test, flags));
        let (mut holds, [mut chosen, mut otherwise]) = (flags, choices.map(|it| self.locate(it)));
        if chosen == Location::Register(self.destination) {
            (holds, chosen, otherwise) = (holds.negated(), otherwise, chosen);
        }
        self.load(self.destination, otherwise);
        let chosen = self.fetch(chosen, RCX);
        self.asm.encode(iced_x86::Instruction::with2(holds.codes().1, self.destination, chosen));
    }

    /// Leaves `rax` as it is.
    pub(super) fn check(&mut self, requirement: Requirement, operand: Operand) {
        let (location, differs) = (self.locate(operand), Code::Jne_rel32_64);
        let with_count = |count| [location, Location::of(Value::count(count))];
        match requirement {
            Requirement::Number => {
                self.test(Test::IsNumber(operand));
                self.fail_if(differs, Fault::ExpectedNumber, [location; 2]);
            }
            Requirement::Boolean => {
                self.test(Test::IsBoolean(operand));
                self.fail_if(differs, Fault::ExpectedBoolean, [location; 2]);
            }
            Requirement::Tuple => {
                let (value, passed) = (self.in_register(operand, RCX), self.asm.label());
                self.test_tag(value, Tag::Pair);
                self.detour_if(differs, move |this| {
                    let failed = this.asm.label();
                    this.test_tag(value, Tag::Object);
                    this.asm.branch(differs, failed);
                    this.test_tuple_header(value);
                    this.asm.branch(Code::Je_rel32_64, passed);
                    this.asm.bind(failed);
                    this.fail(Fault::ExpectedTuple, &[location]);
                });
                self.asm.bind(passed);
            }
            Requirement::WideTuple => {
                let (value, passed) = (self.in_register(operand, RCX), self.asm.label());
                let unusual = self.defer(self.start, move |this| {
                    this.test_tag(value, Tag::Pair);
                    this.asm.branch(Code::Je_rel32_64, passed);
                    this.fail(Fault::ExpectedTuple, &[location]);
                });
                self.test_tag(value, Tag::Object);
                self.asm.branch(differs, unusual);
                self.test_tuple_header(value);
                self.asm.branch(differs, unusual);
                self.asm.bind(passed);
            }
            Requirement::NotNil => {
                self.test(Test::Compare(Comparison::Same, operand, Operand::NIL));
                self.fail_if(
                    Code::Je_rel32_64,
                    Fault::ExpectedTuple,
                    [Location::of(Value::NIL); 2],
                );
            }
            Requirement::Length(length) => {
                let tuple = self.in_register(operand, RCX);
                let tag = self.layout.shape(Kind::Tuple, length.into()).tag();
                self.test_tag(tuple, tag);
                self.fail_if(differs, Fault::Pattern, with_count(length));
                if tag != Tag::Pair {
                    op!(
                        self.asm,
                        Cmp_rm32_imm32,
                        at(tuple, Header::LENGTH_OFFSET_BYTES - tag as i32),
                        length
                    );
                    self.fail_if(differs, Fault::Pattern, with_count(length));
                }
            }
            Requirement::Function { arity } => {
                let closure = self.in_register(operand, RCX);
                self.test_tag(closure, Tag::Closure);
                self.fail_if(differs, Fault::ExpectedFunction, [location; 2]);
                let kind_and_arity = Header::new(Kind::Closure, 0, arity).0 as u32;
                op!(self.asm, Cmp_rm32_imm32, at(closure, -(Tag::Closure as i32)), kind_and_arity);
                self.fail_if(differs, Fault::Arity, with_count(arity));
            }
        }
    }

    /// Sets the zero flag if `value` has this tag. Uses `rdx`.
    fn test_tag(&mut self, value: Register, tag: Tag) {
        op!(self.asm, Lea_r32_m, EDX, at(value, -(tag as i32)));
        op!(self.asm, Test_rm8_imm8, DL, Value::TAG_MASK as i32);
    }

    fn test_tuple_header(&mut self, object: Register) {
        op!(
            self.asm,
            Cmp_rm8_imm8,
            at(object, -(Tag::Object as i32)),
            u32::from(Kind::Tuple.header_byte())
        );
    }
}
