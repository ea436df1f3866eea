//! Checks what every pass of the optimiser may assume, and so must leave true.

use super::{BlockId, Exit, Function, Graph, Op, Operand, Program, ValueId};
use la_arena::ArenaMap;

type Verdict = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($why:tt)*) => {
        if !$condition {
            return Err(format!($($why)*));
        }
    };
}
pub(crate) use ensure;

pub fn verify(program: &Program) -> Verdict {
    program.functions.iter().try_for_each(|function| {
        edges(function)
            .and_then(|()| definitions(function))
            .and_then(|()| calls(function, program))
            .map_err(|why| format!("in {}, {why}", function.own_frame().name))
    })
}

fn edges(function: &Function) -> Verdict {
    let mut reached: ArenaMap<BlockId, ()> = [(function.entry(), ())].into_iter().collect();
    let mut listed = ArenaMap::default();
    for (id, block) in function.blocks_in_order() {
        ensure!(listed.insert(id, ()).is_none(), "{id:?} is listed twice");
        ensure!(reached.contains_idx(id), "nothing before {id:?} leads to it");
        let given = if let Exit::Jump(_, arguments) = &block.exit { arguments.len() } else { 0 };
        for target in block.exit.targets() {
            let taken = function.blocks[target].parameters.len();
            ensure!(
                given == taken,
                "{id:?} gives {given} values to {target:?}, which takes {taken}"
            );
            ensure!(target != function.entry(), "{id:?} leads to the entry");
            reached.insert(target, ());
        }
    }
    ensure!(reached.values().count() == function.order.len(), "an edge leads to an unlisted block");
    let graph = Graph::of(function);
    for (id, block) in function.blocks_in_order() {
        for target in block.exit.targets().filter(|&target| graph.rank(target) <= graph.rank(id)) {
            ensure!(graph.dominates(target, id), "the loop at {target:?} has a second way in");
        }
    }
    Ok(())
}

/// Each value is defined once, and before every use on every path.
fn definitions(function: &Function) -> Verdict {
    let graph = Graph::of(function);
    let mut homes: ArenaMap<ValueId, BlockId> = ArenaMap::default();
    for (id, block) in function.blocks_in_order() {
        let define = |homes: &mut ArenaMap<_, _>, value: ValueId| {
            ensure!(homes.insert(value, id).is_none(), "{value:?} is defined twice");
            Ok(())
        };
        let is_defined = |homes: &ArenaMap<_, _>, operand: &Operand| {
            let dominates = |value| homes.get(value).is_some_and(|&home| graph.dominates(home, id));
            ensure!(operand.value().is_none_or(dominates), "{id:?} uses {operand:?} undefined");
            Ok(())
        };
        let inputs = function.inputs().filter(|_| id == function.entry());
        inputs
            .chain(block.parameters.iter().copied())
            .try_for_each(|each| define(&mut homes, each))?;
        for instruction in &block.instructions {
            use Op::{Bind, CloseScope, Copy, Get, Set};
            let op = &instruction.op;
            let is_cell = matches!(op, Bind(..) | CloseScope(_) | Get(_) | Set(..) | Copy(_));
            ensure!(!is_cell, "{id:?} has a variable that was not promoted");
            ensure!(op.has_result() == instruction.result.is_some(), "{id:?} has a stray result");
            op.operands().try_for_each(|operand| is_defined(&homes, operand))?;
            instruction.result.map_or(Ok(()), |result| define(&mut homes, result))?;
        }
        block.exit.operands().try_for_each(|operand| is_defined(&homes, operand))?;
    }
    Ok(())
}

fn calls(function: &Function, program: &Program) -> Verdict {
    for call in function.calls() {
        let fits = call.target.map_or(call.closure.is_some(), |target| {
            program.functions.get(target.0).is_some_and(|callee| {
                callee.parameters.len() == call.arguments.len()
                    && callee.closure.is_some() == call.closure.is_some()
            })
        });
        ensure!(fits, "a call does not fit {:?}", call.target);
    }
    Ok(())
}
