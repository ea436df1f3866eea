//! Drops the functions that cannot be reached from `main`, and numbers the rest afresh.

use crate::Options;
use crate::ssa::*;

pub fn run(program: &mut Program, _: &Options) {
    let (mut is_used, mut pending) = (vec![false; program.functions.len()], vec![FunctionId(0)]);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_used[id.0], true) {
            let function = &program.functions[id.0];
            pending.extend(function.calls().filter_map(|call| call.target));
            pending.extend(closures_in(function, &program.statics));
        }
    }
    let mut next = (0..).map(FunctionId);
    let new_ids: Vec<_> =
        is_used.iter().map(|is_used| is_used.then(|| next.next()).flatten()).collect();
    let mut is_used = is_used.into_iter();
    program.functions.retain(|_| is_used.next() == Some(true));
    program.statics.closures.retain(|_, (_, id)| new_ids[id.0].inspect(|new| *id = *new).is_some());
    for function in &mut program.functions {
        function.edit_blocks(|_, block| {
            for instruction in &mut block.instructions {
                if let Op::Call(Call { target: id, .. }) | Op::Construct(Object { code: id, .. }) =
                    &mut instruction.op
                {
                    *id = id.and_then(|old| new_ids[old.0]);
                }
            }
        });
    }
}

/// The functions that `function` uses as values.
pub fn closures_in(function: &Function, statics: &Statics) -> impl Iterator<Item = FunctionId> {
    let made = function.instructions().filter_map(|instruction| match instruction.op {
        Op::Construct(Object { code, .. }) => code,
        _ => None,
    });
    let in_exits = function.blocks_in_order().flat_map(|(_, block)| block.exit.operands());
    let operands = function.instructions().flat_map(|each| each.op.operands()).chain(in_exits);
    made.chain(operands.filter_map(|operand| statics.function_of(operand.constant()?)))
}
