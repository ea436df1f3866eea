//! Tail recursion modulo cons, as in Bour, Clément and Scherer's "Tail Modulo Cons".
//!
//! `(x, f(y))` is built first, with a hole for the call's result, and the next round fills the hole.
//! The body is there twice: as it was, for the first object, and as a loop that knows the first
//! object and the latest one. Every way out of the loop fills the last hole and returns the first.

use super::{Context, tail_calls};
use crate::ssa::*;
use garter_runtime::abi::{Shape, StepKind};

const LARGEST_FUNCTION: usize = 300;

/// The kind of object that a function wraps round a call to itself.
#[derive(Clone, Copy, PartialEq)]
struct Hole {
    shape: Shape,
    index: usize,
}

/// Instructions of one block.
struct Site {
    hole: Hole,
    call: usize,
    construct: usize,
}

pub fn run(function: &mut Function, context: &Context) {
    let blocks = || function.blocks_in_order().map(|(_, block)| block);
    let holes: Vec<_> = blocks().filter_map(|block| Some(site(block, context.id)?.hole)).collect();
    let is_own = |call: &&Call| call.target == Some(context.id);
    let tail_calls =
        blocks().filter_map(|block| Some(tail_calls::tail_call(block)?.1)).filter(is_own);
    // Recursion over a tree needs its stack anyway, and is quicker left to `unroll`.
    let is_linear = function.calls().filter(is_own).count() == holes.len() + tail_calls.count();
    // The objects now exist while the recursion runs, and a fixed heap might not hold both.
    if holes.is_empty()
        || !is_linear
        || context.options.heap_words.is_some()
        || function.size() > LARGEST_FUNCTION
    {
        return;
    }
    let (hole, original) = (holes[0], function.clone());
    let span = function.own_frame().heading;
    let mut parameters: Vec<_> =
        original.inputs().map(|input| function.define(original.values[input].span)).collect();
    let body =
        function
            .copy_body(&original, parameters.iter().copied().map(Operand::Value), |scope| scope);
    let [first, latest] = [(); 2].map(|()| function.define(span));
    parameters.extend([first, latest]);
    function.blocks[body[0]].parameters = parameters;

    let rewriter = Rewriter { id: context.id, hole, header: body[0] };
    function.edit_blocks(|_, block| _ = rewriter.build_first(block, None));
    let [first, latest] = [first, latest].map(Operand::Value);
    for id in body {
        let block = &mut function.blocks[id];
        if let Some(object) = rewriter.build_first(block, Some(first)) {
            rewriter.fill(block, latest, object);
        } else if !tail_calls::loop_back(block, context.id, rewriter.header, &[first, latest])
            && let Exit::Return(value) = block.exit
        {
            rewriter.fill(block, latest, value);
            block.exit = Exit::Return(first);
        }
    }
    function.reorder();
}

fn site(block: &Block, function: FunctionId) -> Option<Site> {
    let construct = tail_calls::returned(block)?;
    let call = block.instructions[..construct].iter().rposition(|each| !each.op.is_note())?;
    let (Op::Construct(object), Op::Call(Call { target, .. })) =
        (&block.instructions[construct].op, &block.instructions[call].op)
    else {
        return None;
    };
    let result = block.instructions[call].result;
    let mut indices =
        (0..object.fields.len()).filter(|&index| object.fields[index].value() == result);
    let hole = Hole { shape: object.shape, index: indices.next()? };
    (*target == Some(function) && indices.next().is_none()).then_some(Site {
        hole,
        call,
        construct,
    })
}

struct Rewriter {
    id: FunctionId,
    hole: Hole,
    header: BlockId,
}

impl Rewriter {
    /// If `block` ends in a site, builds its object and goes round the loop. Returns the object.
    fn build_first(&self, block: &mut Block, first: Option<Operand>) -> Option<Operand> {
        let site = site(block, self.id).filter(|site| site.hole == self.hole)?;
        let mut built = block.instructions.split_off(site.construct);
        let call = block.instructions.drain(site.call..).next()?;
        let is_its_step = |next: &Instruction| {
            matches!(next.op, Op::Step(Step { kind: StepKind::Allocate, .. }, _))
        };
        built.truncate(1 + usize::from(built.get(1).is_some_and(is_its_step)));
        let (Op::Construct(object), Op::Call(call)) = (&mut built[0].op, call.op) else {
            return None;
        };
        (object.fields[self.hole.index], object.hole) = (Operand::NIL, Some(self.hole.index));
        let object = Operand::Value(built[0].result?);
        block.exit_scope = built[0].scope;
        block.instructions.extend(built);
        block.exit = Exit::Jump(
            self.header,
            call.inputs().chain([first.unwrap_or(object), object]).collect(),
        );
        Some(object)
    }

    fn fill(&self, block: &mut Block, latest: Operand, value: Operand) {
        let last = block.instructions.last().cloned();
        let (span, scope) =
            (last.as_ref().map(|last| last.span).unwrap_or_default(), block.exit_scope);
        let store =
            Op::Store(Field::fixed(latest, self.hole.shape, self.hole.index), value, Stored::First);
        // A traced program shows every store as a step.
        let step = last.and_then(|last| match last.op {
            Op::Step(step, _) => Some(Op::Step(
                Step { kind: StepKind::Store, starts_line: false, ..step },
                Some(value),
            )),
            _ => None,
        });
        let ops = [store].into_iter().chain(step);
        block.instructions.extend(ops.map(|op| Instruction { op, result: None, span, scope }));
    }
}
