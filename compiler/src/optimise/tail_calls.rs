//! A call whose result is returned at once needs no frame to come back to.

use super::Context;
use crate::ssa::*;

/// The old entry becomes the loop's header, and takes the old parameters.
pub fn make_loops(function: &mut Function, context: &Context) {
    let (header, mut has_loop) = (function.entry(), false);
    function.edit_blocks(|_, block| has_loop |= loop_back(block, context.id, header, &[]));
    if !has_loop {
        return;
    }
    function.blocks[header].parameters = function.inputs().collect();
    for input in function.parameters.iter_mut().chain(&mut function.closure) {
        *input = function.values.alloc(function.values[*input]);
    }
    let exit = Exit::Jump(header, function.inputs().map(Operand::Value).collect());
    function.order[0] = function.add_block(Vec::new(), exit, function.outermost_scope());
    function.reorder();
}

pub fn make_jumps(function: &mut Function) {
    function.edit_blocks(|_, block| {
        if let Some((index, _)) = tail_call(block) {
            block.instructions.truncate(index + 1);
            block.exit = Exit::Unreachable;
            if let Op::Call(call) = &mut block.instructions[index].op {
                call.is_tail = true;
            }
        }
    });
}

/// If `block` ends in a tail call to `callee`, makes that a jump with its inputs and `extra`.
pub fn loop_back(
    block: &mut Block,
    callee: FunctionId,
    header: BlockId,
    extra: &[Operand],
) -> bool {
    let Some((index, call)) = tail_call(block).filter(|(_, call)| call.target == Some(callee))
    else {
        return false;
    };
    block.exit = Exit::Jump(header, call.inputs().chain(extra.iter().copied()).collect());
    block.exit_scope = block.instructions[index].scope;
    block.instructions.truncate(index);
    true
}

/// The last instruction of `block` that does anything, if its result is what the block returns.
pub fn returned(block: &Block) -> Option<usize> {
    let Exit::Return(Operand::Value(value)) = block.exit else { return None };
    let last = block.instructions.iter().rposition(|instruction| !instruction.op.is_note())?;
    (block.instructions[last].result == Some(value)).then_some(last)
}

pub fn tail_call(block: &Block) -> Option<(usize, &Call)> {
    let index = returned(block)?;
    if let Op::Call(call) = &block.instructions[index].op { Some((index, call)) } else { None }
}
