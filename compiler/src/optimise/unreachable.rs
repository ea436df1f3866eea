//! Unreachable-code elimination: cuts the edges that control cannot take, and drops what they led to.

use super::fold;
use crate::ssa::{Exit, Function, Op, Operand};

pub fn run(function: &mut Function) {
    function.edit_blocks(|_, block| {
        if let Some(last) = block.instructions.iter().position(|each| must_fail(&each.op)) {
            block.instructions.truncate(last + 1);
            block.exit = Exit::Unreachable;
        }
        if let Exit::Branch { test, .. } = block.exit
            && let Some(holds) = fold::test(test, Operand::constant)
        {
            block.exit.decide(holds);
        }
    });
    function.reorder();
}

fn must_fail(op: &Op) -> bool {
    match *op {
        Op::Check(requirement, Operand::Constant(constant)) => {
            fold::meets(requirement, constant) == Some(false)
        }
        _ => false,
    }
}
