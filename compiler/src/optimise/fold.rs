//! What an operation gives when its operands are constants.

use crate::ssa::{Op, Operand, Requirement, Test};
use garter_runtime::abi::{Tag, Value};

/// `None` unless `known` gives every operand and the operation cannot fail.
pub fn result(op: &Op, known: impl Fn(Operand) -> Option<Value>) -> Option<Value> {
    match *op {
        Op::Arithmetic(operation, left, right, _) => {
            operation.apply(known(left)?.as_number()?, known(right)?.as_number()?)
        }
        Op::Test(question) => test(question, known).map(Value::boolean),
        _ => None,
    }
}

pub fn test(test: Test, known: impl Fn(Operand) -> Option<Value>) -> Option<bool> {
    Some(match test {
        // Tagging keeps the order of numbers.
        Test::Compare(comparison, left, right) => {
            comparison.holds(known(left)?.0 as i64, known(right)?.0 as i64)
        }
        Test::IsNumber(operand) => meets(Requirement::Number, known(operand)?)?,
        Test::IsBoolean(operand) => meets(Requirement::Boolean, known(operand)?)?,
        Test::IsTuple(operand) => known(operand)? == Value::NIL,
    })
}

/// `None` for a function, whose arity the word does not tell. No tuple is a constant.
pub fn meets(requirement: Requirement, constant: Value) -> Option<bool> {
    match requirement {
        Requirement::Number => Some(constant.as_number().is_some()),
        Requirement::Boolean => Some(matches!(constant, Value::TRUE | Value::FALSE)),
        Requirement::Function { .. } if constant.tag() == Some(Tag::Closure) => None,
        _ => Some(false),
    }
}
