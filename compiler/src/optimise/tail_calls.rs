//! A call whose result is returned at once needs no frame to come back to.
//!
//! The source decides which calls those are. Other passes may leave nothing between a call and a
//! return, as in `f(x) + 0`, but such a call keeps its caller's frame. A backtrace must list that
//! frame, and an endless recursion through it must overflow the stack.

use super::Context;
use crate::ssa::*;
use rustc_hash::FxHashSet;

/// For a function as it was lowered, in which a join comes after all that leads to it.
pub fn find_tail_positions(function: &mut Function) {
    // The right side of `&&` or `||` is a tail position too, once `types` has removed its check.
    let is_work = |op: &Op| {
        !matches!(op, Op::CloseScope(_) | Op::Step(..) | Op::Check(Requirement::Boolean, _))
    };
    let mut returns_its_parameter = FxHashSet::default();
    for &id in function.order.iter().rev() {
        let block = &mut function.blocks[id];
        let result = match &block.exit {
            Exit::Return(result) => result.value(),
            Exit::Jump(join, given) if returns_its_parameter.contains(join) => given[0].value(),
            _ => None,
        };
        let Some(result) = result else { continue };
        match block.instructions.iter_mut().rfind(|each| is_work(&each.op)) {
            Some(Instruction { op: Op::Call(call), result: own, .. }) => {
                call.is_in_tail_position = *own == Some(result)
            }
            None if block.parameters == [result] => _ = returns_its_parameter.insert(id),
            _ => {}
        }
    }
}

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
    match &block.instructions[index].op {
        Op::Call(call) if call.is_in_tail_position => Some((index, call)),
        _ => None,
    }
}
