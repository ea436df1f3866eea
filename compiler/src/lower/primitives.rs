//! Operators and built-in functions: the checks that each needs, then the operation.

use super::{Argument, Lowering};
use crate::ssa::{Exit, Field, Op, Operand, Requirement, Safety, Test};
use crate::tree::{Arithmetic, Comparison, Primitive};
use garter_runtime::abi::{Service, Span, StepKind, Value};

const FALSE: Operand = Operand::Constant(Value::FALSE);

impl Lowering<'_, '_> {
    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        arguments: &[Argument],
        span: Span,
    ) -> Operand {
        let number = |n| (Operand::Constant(Value::count(n)), span);
        let operands: Vec<_> = arguments.iter().map(|&(operand, _)| operand).collect();
        let op = match primitive {
            Primitive::Arithmetic(operation) => {
                self.arithmetic(operation, arguments[0], arguments[1])
            }
            Primitive::Negate => self.arithmetic(Arithmetic::Subtract, number(0), arguments[0]),
            Primitive::Add1 => self.arithmetic(Arithmetic::Add, arguments[0], number(1)),
            Primitive::Sub1 => self.arithmetic(Arithmetic::Subtract, arguments[0], number(1)),
            Primitive::Compare(comparison) => {
                Op::Test(self.comparison(comparison, arguments[0], arguments[1], span))
            }
            Primitive::Not => {
                let truth = self.require(Requirement::Boolean, arguments[0]);
                Op::Test(Test::Compare(Comparison::Same, truth, FALSE))
            }
            Primitive::IsNumber => Op::Test(Test::IsNumber(operands[0])),
            Primitive::IsBoolean => Op::Test(Test::IsBoolean(operands[0])),
            Primitive::IsTuple => Op::Test(Test::IsTuple(operands[0])),
            Primitive::Index => Op::Load(self.indexed(arguments)),
            Primitive::Store | Primitive::Update => {
                let field = self.indexed(arguments);
                self.store(field, operands[2], span);
                self.step(StepKind::Store, span, Some(operands[2]));
                return if primitive == Primitive::Store { operands[2] } else { operands[0] };
            }
            Primitive::Print => return self.output(Service::Print, operands, span),
            Primitive::Write => return self.output(Service::Write, operands, span),
            Primitive::PrintStack => Op::Runtime(Service::PrintStack, operands),
            Primitive::FirstInput => {
                return self
                    .shared
                    .options
                    .inputs
                    .first()
                    .copied()
                    .map_or(FALSE, Operand::Constant);
            }
            Primitive::SameOfOneType => {
                Op::Test(self.same_of_one_type(arguments[0], arguments[1], span))
            }
            Primitive::Array => {
                let length = self.require(Requirement::Number, arguments[0]);
                return self.build(
                    Op::Runtime(Service::ArrayWords, vec![length]),
                    Service::Array,
                    operands,
                    span,
                );
            }
            Primitive::Concat => {
                return self.build(
                    Op::Runtime(Service::ConcatWords, operands.clone()),
                    Service::Concat,
                    operands,
                    span,
                );
            }
            Primitive::Equal => Op::Runtime(Service::Equal, operands),
            Primitive::Length => Op::Runtime(Service::Length, operands),
            Primitive::Input => Op::Runtime(Service::Input, operands),
            Primitive::Service(service, _) => Op::Runtime(service, operands),
            Primitive::Collect => Op::Runtime(Service::Collect, operands),
        };
        self.builder.emit(op, span)
    }

    pub(super) fn comparison(
        &mut self,
        comparison: Comparison,
        left: Argument,
        right: Argument,
        span: Span,
    ) -> Test {
        if !matches!(comparison, Comparison::Same | Comparison::Different) {
            let left = self.require(Requirement::Number, left);
            return Test::Compare(comparison, left, self.require(Requirement::Number, right));
        }
        let (left, right) = (left.0, right.0);
        let is_plain =
            |operand| matches!(operand, Operand::Constant(constant) if constant.tag().is_none());
        if !self.shared.has_strings || is_plain(left) || is_plain(right) {
            return Test::Compare(comparison, left, right);
        }
        let [same, apart, join] = [(); 3].map(|()| self.builder.block());
        let test = Test::Compare(Comparison::Same, left, right);
        self.builder.exit(Exit::Branch { test, then: same, otherwise: apart, span });
        self.builder.enter(apart);
        let same_text =
            self.builder.emit(Op::Runtime(Service::SameString, vec![left, right]), span);
        self.builder.jump(join, Some(same_text));
        self.builder.enter(same);
        self.builder.jump(join, Some(Operand::Constant(Value::TRUE)));
        Test::Compare(
            comparison,
            self.builder.enter_join(join, span),
            Operand::Constant(Value::TRUE),
        )
    }

    /// The right operand is checked against whichever type the left turns out to have.
    pub(super) fn same_of_one_type(&mut self, left: Argument, right: Argument, span: Span) -> Test {
        if left.0.number().is_some() || right.0.number().is_some() {
            let left = self.require(Requirement::Number, left);
            return Test::Compare(Comparison::Same, left, self.require(Requirement::Number, right));
        }
        let agreed = self.builder.block();
        let cases = [
            (Test::IsNumber(left.0), Some(Requirement::Number)),
            (Test::IsBoolean(left.0), Some(Requirement::Boolean)),
            (Test::IsTuple(right.0), None),
        ];
        for (test, requirement) in cases {
            let (then, otherwise) = (self.builder.block(), self.builder.block());
            self.builder.exit(Exit::Branch { test, then, otherwise, span });
            self.builder.enter(then);
            requirement.into_iter().for_each(|requirement| _ = self.require(requirement, right));
            self.builder.jump(agreed, None);
            self.builder.enter(otherwise);
        }
        self.require(Requirement::Tuple, right);
        self.builder.jump(agreed, None);
        self.builder.enter(agreed);
        Test::Compare(Comparison::Same, left.0, right.0)
    }

    fn arithmetic(&mut self, operation: Arithmetic, left: Argument, right: Argument) -> Op {
        let left = self.require(Requirement::Number, left);
        Op::Arithmetic(operation, left, self.require(Requirement::Number, right), Safety::Checked)
    }

    fn indexed(&mut self, arguments: &[Argument]) -> Field {
        let suits_a_pair = matches!(arguments[1].0.number(), Some(0 | 1));
        let tuple = self.require(
            if suits_a_pair { Requirement::Tuple } else { Requirement::WideTuple },
            arguments[0],
        );
        Field::indexed(tuple, self.require(Requirement::Number, arguments[1]))
    }

    fn output(&mut self, service: Service, operands: Vec<Operand>, span: Span) -> Operand {
        let printed = self.builder.emit(Op::Runtime(service, operands), span);
        self.step(StepKind::Print, span, Some(printed));
        printed
    }

    /// An object whose size the runtime works out. The operands stay roots while room is made.
    fn build(&mut self, size: Op, service: Service, operands: Vec<Operand>, span: Span) -> Operand {
        let words = self.builder.emit(size, span);
        self.builder.emit(Op::Reserve(words), span);
        let object = self.builder.emit(Op::Runtime(service, operands), span);
        self.step(StepKind::Allocate, span, Some(object));
        object
    }

    fn require(&mut self, requirement: Requirement, (operand, span): Argument) -> Operand {
        self.builder.check(requirement, operand, span);
        operand
    }
}
