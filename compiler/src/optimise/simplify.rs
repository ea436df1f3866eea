//! Rewrites an instruction by looking at those that made its operands.

use super::Context;
use crate::ssa::*;
use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::{Service, Value};
use la_arena::ArenaMap;

/// How a value was made, where that is of use.
#[derive(Clone, Copy)]
enum Origin {
    /// By adding a constant, which cannot overflow.
    Offset(Operand, i64),
    Test(Test),
    Closure(FunctionId),
    Array {
        length: Operand,
    },
}

struct Simplifier<'a> {
    context: &'a Context<'a>,
    origins: ArenaMap<ValueId, Origin>,
    substitution: Substitution,
}

pub fn run(function: &mut Function, context: &Context) {
    let (origins, substitution) = Default::default();
    let mut simplifier = Simplifier { context, origins, substitution };
    function.edit_blocks(|_, block| {
        block.instructions.retain_mut(|instruction| simplifier.is_still_needed(instruction));
        simplifier.substitution.update(block.exit.operands_mut());
        if let Exit::Branch { test, then, otherwise, .. } = &mut block.exit {
            let (plain, agrees) = simplifier.plain_test(*test);
            *test = plain;
            if !agrees {
                std::mem::swap(then, otherwise);
            }
        }
    });
}

impl Simplifier<'_> {
    fn is_still_needed(&mut self, Instruction { op, result, .. }: &mut Instruction) -> bool {
        self.substitution.update(op.operands_mut());
        self.rewrite(op);
        if let Op::Check(Requirement::Function { arity }, closure) = *op {
            let signature = self.function_of(closure).map(|id| self.context.signatures[id.0]);
            return signature.is_none_or(|signature| signature.arity != arity as usize);
        }
        let Some(result) = *result else { return true };
        if let Some(same) = self.equivalent(op) {
            self.substitution.insert(result, same);
            return false;
        }
        origin(op).into_iter().for_each(|origin| _ = self.origins.insert(result, origin));
        true
    }

    fn rewrite(&self, op: &mut Op) {
        if let Some(Origin::Offset(inner, second)) = origin(op)
            && let Some(Origin::Offset(base, first)) = self.origin_of(inner)
            && let Some(both) = Arithmetic::Add.apply(first, second)
        {
            *op = Op::Arithmetic(Arithmetic::Add, base, Operand::Constant(both), Safety::Safe);
        }
        match op {
            Op::Test(test) => match self.plain_test(*test) {
                (plain, true) => *test = plain,
                (Test::Compare(comparison, left, right), false) => {
                    *test = Test::Compare(comparison.negated(), left, right)
                }
                _ => {}
            },
            Op::Call(call @ Call { target: None, .. }) => {
                if let Some(target) = call.closure.and_then(|closure| self.function_of(closure)) {
                    self.context.signatures[target.0].aim(call, target);
                }
            }
            _ => {}
        }
    }

    /// An operand that already has the value of `op`.
    fn equivalent(&self, op: &Op) -> Option<Operand> {
        use Arithmetic::*;
        match *op {
            Op::Arithmetic(operation, left, right, _) => {
                match (operation, left.number(), right.number()) {
                    (Add | Subtract, _, Some(0)) | (Multiply | Divide, _, Some(1)) => Some(left),
                    (Add, Some(0), _) | (Multiply, Some(1), _) => Some(right),
                    _ => None,
                }
            }
            Op::Length(tuple) => match self.origin_of(tuple)? {
                Origin::Array { length } => Some(length),
                _ => None,
            },
            _ => None,
        }
    }

    /// The test with any constant on its right and no boolean in between, and whether that gives
    /// the same answer or the opposite.
    fn plain_test(&self, test: Test) -> (Test, bool) {
        use Comparison::{Different, Same};
        match test {
            Test::Compare(comparison, left @ Operand::Constant(_), right @ Operand::Value(_)) => {
                self.plain_test(Test::Compare(comparison.mirrored(), right, left))
            }
            Test::Compare(
                comparison @ (Same | Different),
                left,
                Operand::Constant(truth @ (Value::TRUE | Value::FALSE)),
            ) => match self.origin_of(left) {
                Some(Origin::Test(inner)) => {
                    (inner, (comparison == Same) == (truth == Value::TRUE))
                }
                _ => (test, true),
            },
            _ => (test, true),
        }
    }

    fn function_of(&self, closure: Operand) -> Option<FunctionId> {
        match self.origin_of(closure) {
            Some(Origin::Closure(function)) => Some(function),
            _ => self.context.statics.function_of(closure.constant()?),
        }
    }

    fn origin_of(&self, operand: Operand) -> Option<Origin> {
        self.origins.get(operand.value()?).copied()
    }
}

fn origin(op: &Op) -> Option<Origin> {
    Some(match *op {
        Op::Arithmetic(_, _, _, Safety::Checked) => return None,
        Op::Arithmetic(Arithmetic::Add, left, right, _) => Origin::Offset(left, right.number()?),
        Op::Arithmetic(Arithmetic::Subtract, left, right, _) => {
            Origin::Offset(left, -right.number()?)
        }
        Op::Test(test) => Origin::Test(test),
        Op::Construct(Object { code, .. }) => Origin::Closure(code?),
        Op::Runtime(Service::Array, ref operands) => Origin::Array { length: operands[0] },
        _ => return None,
    })
}
