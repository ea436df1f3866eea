//! Conditions, branches and loops.

use super::{Context, Lowering};
use crate::limits;
use crate::ssa::{BlockId, Exit, Operand, Requirement, Test};
use crate::tree::{Comparison, ExprId, ExprKind, Primitive};
use garter_runtime::abi::{Span, StepKind, Value};

impl Lowering<'_, '_> {
    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        context: Context,
        span: Span,
    ) -> Operand {
        let (blocks, join) = ([self.builder.block(), self.builder.block()], self.builder.block());
        self.branch(condition, blocks[0], blocks[1]);
        for ((block, arm), kind) in
            blocks.into_iter().zip(arms).zip([StepKind::Then, StepKind::Else])
        {
            self.builder.enter(block);
            self.step_about(
                kind,
                self.nodes.span(condition),
                None,
                Span::default(),
                self.nodes.span(arm),
            );
            let value = self.expression(arm, context);
            self.builder.jump(join, Some(value));
        }
        self.builder.enter_join(join, span)
    }

    /// `left && right` or `left || right` as a value. `decisive` is what `left` alone can make it.
    pub(super) fn short_circuit(
        &mut self,
        [left, right]: [ExprId; 2],
        decisive: bool,
        span: Span,
    ) -> Operand {
        let [undecided, decided, join] = [(); 3].map(|()| self.builder.block());
        if decisive {
            self.branch(left, decided, undecided);
        } else {
            self.branch(left, undecided, decided);
        }
        self.builder.enter(undecided);
        let truth = self.operand(right);
        self.builder.check(Requirement::Boolean, truth, self.nodes.span(right));
        self.builder.jump(join, Some(truth));
        self.builder.enter(decided);
        self.builder.jump(join, Some(Operand::Constant(Value::boolean(decisive))));
        self.builder.enter_join(join, span)
    }

    pub(super) fn while_loop(&mut self, condition: ExprId, body: ExprId) -> Operand {
        let (round, done) = (self.builder.block(), self.builder.block());
        let (head, span) = (self.loop_head(), self.nodes.span(condition));
        self.tick(false, span);
        self.branch(condition, round, done);
        self.builder.enter(round);
        self.step_about(StepKind::Repeat, span, None, Span::default(), self.nodes.span(body));
        self.operand(body);
        self.builder.jump(head, None);
        self.builder.enter(done);
        self.step(StepKind::Leave, span, None);
        Operand::Constant(Value::FALSE)
    }

    pub(super) fn endless_loop(&mut self, keyword: Span, body: ExprId, span: Span) -> Operand {
        let (done, head) = (self.builder.block(), self.loop_head());
        self.step_about(StepKind::Repeat, keyword, None, Span::default(), span);
        self.loop_exits.push(done);
        self.operand(body);
        self.loop_exits.pop();
        self.builder.jump(head, None);
        self.builder.enter_join(done, span)
    }

    pub(super) fn break_loop(&mut self, value: ExprId, span: Span) -> Operand {
        let value = self.operand(value);
        self.step_about(StepKind::Leave, span, None, span, span);
        let done = *self.loop_exits.last().expect("the reader rejects a `break` outside a loop");
        self.builder.jump(done, Some(value));
        Operand::NIL
    }

    fn loop_head(&mut self) -> BlockId {
        let head = self.builder.block();
        self.builder.jump(head, None);
        self.builder.enter(head);
        self.builder.set_last_line(None);
        head
    }

    /// Goes to `then` or `otherwise`, without making a boolean where none is needed.
    fn branch(&mut self, condition: ExprId, then: BlockId, otherwise: BlockId) {
        let span = self.nodes.span(condition);
        let test = match &self.nodes.exprs[condition].kind {
            ExprKind::Primitive(Primitive::Not, operands) => {
                return limits::deeper(|| self.branch(operands[0], otherwise, then));
            }
            kind @ (ExprKind::And(left, right) | ExprKind::Or(left, right)) => {
                let undecided = self.builder.block();
                limits::deeper(|| match kind {
                    ExprKind::And(..) => self.branch(*left, undecided, otherwise),
                    _ => self.branch(*left, then, undecided),
                });
                self.builder.enter(undecided);
                return limits::deeper(|| self.branch(*right, then, otherwise));
            }
            ExprKind::Primitive(Primitive::Compare(comparison), operands) => {
                let operands = self.arguments(operands);
                self.comparison(*comparison, operands[0], operands[1], span)
            }
            ExprKind::Primitive(Primitive::SameOfOneType, operands) => {
                let operands = self.arguments(operands);
                self.same_of_one_type(operands[0], operands[1], span)
            }
            _ => {
                let truth = self.operand(condition);
                self.builder.check(Requirement::Boolean, truth, span);
                Test::Compare(Comparison::Different, truth, Operand::Constant(Value::FALSE))
            }
        };
        self.builder.exit(Exit::Branch { test, then, otherwise, span });
    }
}
