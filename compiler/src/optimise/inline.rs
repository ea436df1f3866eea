//! Replaces calls with the bodies of their callees.
//!
//! Callees go first, so that each is judged at its final size. A call that passes a function is
//! worth more, since the copy will know which function it calls.

use super::Context;
use crate::Options;
use crate::ssa::*;
use la_arena::ArenaMap;

/// Sizes, in instructions. The first is always inlined.
const SMALL: usize = 40;
/// If it is passed a function, or this is its only call.
const PROMISING: usize = 160;
/// A function may grow by this much and by half of its own size, in one run of the pass.
const ALLOWANCE: usize = 1000;
/// A recursive function is unrolled while it stays within this.
const UNROLLED: usize = 130;

pub fn run(program: &mut Program, _: &Options) {
    let mut call_counts = vec![0; program.functions.len()];
    let targets = program.functions.iter().flat_map(Function::calls).filter_map(|call| call.target);
    targets.for_each(|target| call_counts[target.0] += 1);
    // The size of each function that is done, unless it calls itself.
    let mut sizes: Vec<Option<usize>> = vec![None; program.functions.len()];
    for id in callees_first(program) {
        let is_candidate =
            |call: &Call| call.target.is_some_and(|target| sizes[target.0].is_some());
        if program.functions[id.0].calls().any(is_candidate) {
            let mut caller = program.functions[id.0].clone();
            let (closures, mut allowance) = (closures_made(&caller), ALLOWANCE + caller.size() / 2);
            let is_function = |operand: &Operand| match *operand {
                Operand::Value(value) => closures.contains_idx(value),
                Operand::Constant(constant) => program.statics.function_of(constant).is_some(),
            };
            expand(&mut caller, |call| {
                let target = call.target?;
                let is_promising =
                    call_counts[target.0] == 1 || call.arguments.iter().any(is_function);
                let size = sizes[target.0]
                    .filter(|&size| size <= if is_promising { PROMISING } else { SMALL })?;
                allowance = allowance.checked_sub(size)?;
                Some(&program.functions[target.0])
            });
            program.functions[id.0] = caller;
        }
        let function = &program.functions[id.0];
        sizes[id.0] = (recursive_calls(function, id) == 0).then(|| function.size());
    }
}

/// Each level spares the calls of the one above it.
pub fn unroll(function: &mut Function, context: &Context) {
    const MOST_LEVELS: usize = 3;
    if recursive_calls(function, context.id) == 0 {
        return;
    }
    let original = function.clone();
    for _ in 0..MOST_LEVELS {
        if function.size() + recursive_calls(function, context.id) * original.size() <= UNROLLED {
            expand(function, |call| (call.target == Some(context.id)).then_some(&original));
        }
    }
}

fn recursive_calls(function: &Function, id: FunctionId) -> usize {
    function.calls().filter(|call| call.target == Some(id)).count()
}

fn closures_made(function: &Function) -> ArenaMap<ValueId, ()> {
    let is_closure =
        |each: &&Instruction| matches!(each.op, Op::Construct(Object { code: Some(_), .. }));
    function.instructions().filter(is_closure).filter_map(|each| Some((each.result?, ()))).collect()
}

/// A postorder of the graph of direct calls.
fn callees_first(program: &Program) -> Vec<FunctionId> {
    let callees = |id: FunctionId| program.functions[id.0].calls().filter_map(|call| call.target);
    let (mut order, mut is_seen) = (Vec::new(), vec![false; program.functions.len()]);
    let mut path = Vec::new();
    for root in (0..program.functions.len()).map(FunctionId) {
        let mut next = Some(root);
        loop {
            match next {
                Some(id) if !std::mem::replace(&mut is_seen[id.0], true) => {
                    path.push((id, callees(id)))
                }
                Some(_) => {}
                None => order.extend(path.pop().map(|(id, _)| id)),
            }
            let Some((_, rest)) = path.last_mut() else { break };
            next = rest.next();
        }
    }
    order
}

/// Inlines each call for which `choose` gives a callee. What follows the call gets a new block.
fn expand<'a>(caller: &mut Function, mut choose: impl FnMut(&Call) -> Option<&'a Function>) {
    for mut id in caller.order.clone() {
        for instruction in std::mem::take(&mut caller.blocks[id].instructions) {
            let chosen = match &instruction.op {
                Op::Call(call) => choose(call).map(|callee| (call, callee)),
                _ => None,
            };
            let Some((call, callee)) = chosen else {
                caller.blocks[id].instructions.push(instruction);
                continue;
            };
            let frame = Frame { call: Some(instruction.span), ..callee.own_frame().clone() };
            let scope = caller.adopt_scopes(callee, instruction.scope, frame);
            let body = caller.copy_body(callee, call.inputs(), scope);
            let block = &mut caller.blocks[id];
            let exit = std::mem::replace(&mut block.exit, Exit::Jump(body[0], Vec::new()));
            let exit_scope = std::mem::replace(&mut block.exit_scope, instruction.scope);
            id = caller.add_block(instruction.result.into_iter().collect(), exit, exit_scope);
            for copy in body {
                for inner in &mut caller.blocks[copy].instructions {
                    if let Op::Call(inner) = &mut inner.op {
                        // As a tail call it would now give up the caller's frame too.
                        inner.is_in_tail_position &= call.is_in_tail_position;
                    }
                }
                if let Exit::Return(value) = caller.blocks[copy].exit {
                    caller.blocks[copy].exit = Exit::Jump(id, vec![value]);
                }
            }
        }
    }
    caller.reorder();
}
