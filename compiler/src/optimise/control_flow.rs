//! Useless-control-flow elimination, after `Clean` in Cooper and Torczon's "Engineering a Compiler".
//!
//! A jump to a block that does nothing but leave is replaced by that block's exit. That removes
//! empty blocks, puts a call next to the return of its result, and takes a test to where its answer
//! may be known. Then each block is joined to its successor, if nothing else leads there.

use super::fold;
use crate::ssa::*;
use la_arena::ArenaMap;
use rustc_hash::FxHashSet;

/// A block with more notes for the debugger than this is not copied, unless it returns.
const MOST_NOTES: usize = 8;

pub fn run(function: &mut Function) {
    if function.order.len() > 1 {
        join_chains(function);
        skip_idle_blocks(function);
        join_chains(function);
    }
}

fn join_chains(function: &mut Function) {
    let mut arrivals: ArenaMap<BlockId, u32> = ArenaMap::with_capacity(function.blocks.len());
    for target in function.blocks_in_order().flat_map(|(_, block)| block.exit.targets()) {
        *arrivals.entry(target).or_default() += 1;
    }
    let mut substitution = Substitution::default();
    for id in function.order.clone() {
        while let Exit::Jump(next, _) = function.blocks[id].exit
            && arrivals[next] == 1
        {
            let next = &mut function.blocks[next];
            let emptied = Block {
                exit: Exit::Unreachable,
                parameters: Vec::new(),
                instructions: Vec::new(),
                ..*next
            };
            let Block { parameters, instructions, exit, exit_scope } =
                std::mem::replace(next, emptied);
            let block = &mut function.blocks[id];
            for (parameter, &argument) in parameters.into_iter().zip(block.exit.operands()) {
                substitution.insert(parameter, argument);
            }
            block.instructions.extend(instructions);
            (block.exit, block.exit_scope) = (exit, exit_scope);
        }
    }
    function.reorder();
    substitution.apply(function);
}

/// Backwards, so that a run of idle blocks is skipped in one sweep.
fn skip_idle_blocks(function: &mut Function) {
    let (skippable, mut skipped) = (skippable_blocks(function), FxHashSet::default());
    for id in function.order.clone().into_iter().rev() {
        match function.blocks[id].exit {
            Exit::Jump(next, _) if skippable.contains_idx(next) && is_idle(function, next) => {
                skipped.extend(function.blocks[next].parameters.iter().copied());
                take_exit(function, id, next);
            }
            _ => {}
        }
        let mut exit = std::mem::take(&mut function.blocks[id].exit);
        if let Exit::Branch { test, .. } = exit {
            exit.retarget(|target| match &function.blocks[target] {
                Block { instructions, exit: Exit::Jump(next, arguments), .. }
                    if instructions.is_empty() && arguments.is_empty() =>
                {
                    *next
                }
                _ => target,
            });
            let is_moot = exit.targets().next() == exit.targets().next_back();
            let answer = fold::test(test, Operand::constant).or(is_moot.then_some(true));
            answer.into_iter().for_each(|holds| exit.decide(holds));
        }
        function.blocks[id].exit = exit;
    }
    function.reorder();
    // Some paths no longer pass the parameters of a block that was skipped.
    if !skipped.is_empty() {
        function.edit_blocks(|_, block| {
            for instruction in &mut block.instructions {
                instruction
                    .op
                    .forget(|value| skipped.contains(&value) && !block.parameters.contains(&value));
            }
        });
    }
}

/// Those that head no loop, and whose parameters no other block needs.
fn skippable_blocks(function: &Function) -> ArenaMap<BlockId, ()> {
    let (mut skippable, mut homes) = (ArenaMap::default(), ArenaMap::default());
    for (id, block) in function.blocks_in_order() {
        skippable.insert(id, ());
        block.parameters.iter().for_each(|&parameter| _ = homes.insert(parameter, id));
        let ops = block.instructions.iter().map(|each| &each.op).filter(|op| !op.is_note());
        let used = ops.flat_map(Op::operands).chain(block.exit.operands());
        let needed =
            used.filter_map(|operand| homes.get(operand.value()?)).filter(|&&home| home != id);
        // Only blocks that have been passed are in the set, so this removes just the headers.
        needed.copied().chain(block.exit.targets()).for_each(|block| _ = skippable.remove(block));
    }
    skippable
}

fn is_idle(function: &Function, id: BlockId) -> bool {
    let block = &function.blocks[id];
    // Past a skipped note of an assignment, a debugger would show the value before it.
    let can_be_copied = |instruction: &Instruction| match instruction.op {
        Op::Name(variable, _) => {
            function.scopes[variable].variable().is_some_and(|it| !it.is_assigned)
        }
        _ => instruction.op.is_note(),
    };
    match block.exit {
        Exit::Return(_) => block.instructions.iter().all(|instruction| instruction.op.is_note()),
        Exit::Branch { .. } if block.parameters.is_empty() => false,
        _ => block.instructions.len() <= MOST_NOTES && block.instructions.iter().all(can_be_copied),
    }
}

fn take_exit(function: &mut Function, id: BlockId, next: BlockId) {
    let Block { parameters, mut instructions, mut exit, exit_scope } =
        function.blocks[next].clone();
    let block = &mut function.blocks[id];
    let arguments: Vec<_> = block.exit.operands().copied().collect();
    let notes = instructions.iter_mut().flat_map(|note| note.op.operands_mut());
    for operand in notes.chain(exit.operands_mut()) {
        let index = parameters.iter().position(|&parameter| Operand::Value(parameter) == *operand);
        *operand = index.map_or(*operand, |index| arguments[index]);
    }
    block.instructions.extend(instructions);
    (block.exit, block.exit_scope) = (exit, exit_scope);
}
