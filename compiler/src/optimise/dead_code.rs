//! Dead-code elimination, as mark and sweep: what has an effect is a root, and operands are pointers.

use crate::ssa::*;
use garter_runtime::abi::Service;
use la_arena::ArenaMap;

/// What a value is computed from.
enum Source<'a> {
    Op(&'a Op),
    Arguments(Vec<Operand>),
}

pub fn run(function: &mut Function) {
    let needed = mark(function);
    let is_needed = |value| needed.contains_idx(value);
    function.retain_parameters(is_needed);
    function.edit_blocks(|_, block| {
        block.instructions.retain_mut(|instruction| {
            instruction.op.forget(|value| !is_needed(value));
            instruction.result.is_none_or(is_needed)
        })
    });
}

fn mark(function: &Function) -> ArenaMap<ValueId, ()> {
    let mut sources = ArenaMap::with_capacity(function.values.len());
    let mut grey: Vec<_> = function.inputs().map(Operand::Value).collect();
    for (_, block) in function.blocks_in_order() {
        for Instruction { op, result, .. } in &block.instructions {
            match *result {
                Some(result) if !has_effect(op) => _ = sources.insert(result, Source::Op(op)),
                _ if op.is_note() => {}
                _ => grey.extend(op.operands().copied().chain(result.map(Operand::Value))),
            }
        }
        let Exit::Jump(target, arguments) = &block.exit else {
            grey.extend(block.exit.operands());
            continue;
        };
        for (&parameter, &argument) in function.blocks[*target].parameters.iter().zip(arguments) {
            if let Source::Arguments(all) =
                sources.entry(parameter).or_insert(Source::Arguments(Vec::new()))
            {
                all.push(argument);
            }
        }
    }
    let mut needed = ArenaMap::with_capacity(function.values.len());
    while let Some(operand) = grey.pop() {
        let Operand::Value(value) = operand else { continue };
        needed.insert(value, ());
        match sources.remove(value) {
            Some(Source::Op(op)) => grey.extend(op.operands()),
            Some(Source::Arguments(all)) => grey.extend(all),
            None => {}
        }
    }
    needed
}

/// Failing is an effect. Using up heap is not.
fn has_effect(op: &Op) -> bool {
    match op {
        Op::Arithmetic(.., safety) => *safety == Safety::Checked,
        Op::Load(field) => !field.is_in_bounds,
        Op::Runtime(service, _) => !matches!(service, Service::Equal | Service::SameString),
        Op::Test(_) | Op::Length(_) | Op::Construct(_) => false,
        _ => true,
    }
}
