//! Tail recursion modulo cons, as in Bour, Clément and Scherer's "Tail Modulo Cons".
//!
//! `(x, f(y))` is built first, with a hole for the call's result, and the next round fills the hole.
//! The body is there twice: as it was, for the first object, and as a loop that knows the first
//! object and the latest one. Every way out of the loop fills the last hole and returns the first.
//!
//! These calls are not tail calls, so each round takes a little stack for the call that it stands
//! for. A backtrace lists the calls from that, and an endless recursion still overflows the stack.

use super::{Context, tail_calls};
use crate::ssa::*;
use crate::{Options, Purpose};
use garter_runtime::abi::{Shape, Span};

const LARGEST_FUNCTION: usize = 300;
/// An endless recursion makes an object for each round, and must fill the stack long before the heap.
const LARGEST_OBJECT_WORDS: u64 = 5;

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
    call_span: Span,
}

pub fn run(function: &mut Function, context: &Context) {
    let blocks = || function.blocks_in_order().map(|(_, block)| block);
    let sites: Vec<_> = blocks().filter_map(|block| site(block, context.id)).collect();
    let is_users = |call: &&Call| call.target == Some(context.id);
    let tail_calls =
        blocks().filter_map(|block| Some(tail_calls::tail_call(block)?.1)).filter(is_users);
    // Recursion over a tree needs its stack anyway, and is quicker left to `unroll`.
    let is_linear = function.calls().filter(is_users).count() == sites.len() + tail_calls.count();
    if let Some(&Site { hole, .. }) = sites.first()
        && is_linear
        && suits(context.options)
        && hole.shape.words() <= LARGEST_OBJECT_WORDS
        && function.size() <= LARGEST_FUNCTION
    {
        let calls = sites.iter().filter(|site| site.hole == hole).map(|site| site.call_span);
        make_loop(function, context.id, hole, calls.collect());
    }
}

/// The objects now exist while the recursion runs. A fixed heap might not hold both, and under
/// stress every round would collect. The debugger needs a real frame for each call's variables.
fn suits(options: &Options) -> bool {
    options.heap_words.is_none() && !options.gc_stress && options.purpose != Purpose::Trace
}

fn make_loop(function: &mut Function, id: FunctionId, hole: Hole, calls: Vec<Span>) {
    let original = function.clone();
    let (heading, outermost) = (original.own_frame().heading, original.outermost_scope());
    let frame =
        Frame { call: Some(calls[0]), rounds: calls.clone(), ..original.own_frame().clone() };
    let copy_of = function.adopt_scopes(&original, outermost, frame);
    let inputs: Vec<_> =
        original.inputs().map(|input| function.define(original.values[input].span)).collect();
    let body = function.copy_body(&original, inputs.iter().copied().map(Operand::Value), &copy_of);
    let carried = [(); 2].map(|()| function.define(heading));
    function.blocks[body[0]].parameters = [&inputs[..], &carried].concat();

    let rewriter =
        Rewriter { id, hole, calls, header: body[0], heading, scope: copy_of(outermost) };
    function.edit_blocks(|_, block| rewriter.enter_loop(block));
    for block in body {
        rewriter.continue_loop(&mut function.blocks[block], carried.map(Operand::Value));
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
    let Instruction { result, span: call_span, .. } = block.instructions[call];
    let mut indices =
        (0..object.fields.len()).filter(|&index| object.fields[index].value() == result);
    let hole = Hole { shape: object.shape, index: indices.next()? };
    let site = Site { hole, call, construct, call_span };
    (*target == Some(function) && indices.next().is_none()).then_some(site)
}

struct Rewriter {
    id: FunctionId,
    hole: Hole,
    /// Those that become rounds of the loop.
    calls: Vec<Span>,
    /// It takes the inputs, the first object and the latest one.
    header: BlockId,
    heading: Span,
    /// The loop's outermost.
    scope: ScopeId,
}

/// A call that has been taken out of its block, and the object that was built in its place.
struct Round {
    call: Call,
    index: usize,
    object: Operand,
}

impl Rewriter {
    fn enter_loop(&self, block: &mut Block) {
        if let Some(round @ Round { object: first, .. }) = self.build_first(block) {
            self.append(block, Op::OpenRounds);
            self.go_round(block, round, first);
        }
    }

    fn continue_loop(&self, block: &mut Block, carried @ [first, latest]: [Operand; 2]) {
        if let Some(round) = self.build_first(block) {
            self.fill(block, latest, round.object);
            self.go_round(block, round, first);
        } else if !tail_calls::loop_back(block, self.id, self.header, &carried)
            && let Exit::Return(value) = block.exit
        {
            self.fill(block, latest, value);
            self.append(block, Op::CloseRounds);
            block.exit = Exit::Return(first);
        }
    }

    /// If `block` ends in a site, makes it end with the object, which has a hole in place of the call.
    fn build_first(&self, block: &mut Block) -> Option<Round> {
        let site = site(block, self.id).filter(|site| site.hole == self.hole)?;
        let index = self.calls.iter().position(|&call| call == site.call_span)?;
        let mut built = block.instructions.drain(site.construct..).next()?;
        let call = block.instructions.drain(site.call..).next()?;
        let (Op::Construct(object), Op::Call(call)) = (&mut built.op, call.op) else {
            return None;
        };
        (object.fields[self.hole.index], object.hole) = (Operand::NIL, Some(self.hole.index));
        let object = Operand::Value(built.result?);
        block.exit_scope = built.scope;
        block.instructions.push(built);
        Some(Round { call, index, object })
    }

    fn go_round(&self, block: &mut Block, round: Round, first: Operand) {
        // If the stack overflows, it does so in the callee, as it would without this pass.
        block.exit_scope = self.scope;
        let index = (self.calls.len() > 1).then(|| Operand::count(round.index));
        self.append(block, Op::PushRound(index));
        let arguments = round.call.inputs().chain([first, round.object]);
        block.exit = Exit::Jump(self.header, arguments.collect());
    }

    fn fill(&self, block: &mut Block, latest: Operand, value: Operand) {
        let hole = Field::fixed(latest, self.hole.shape, self.hole.index);
        self.append(block, Op::Store(hole, value, Stored::First));
    }

    fn append(&self, block: &mut Block, op: Op) {
        let (span, scope) = (self.heading, block.exit_scope);
        block.instructions.push(Instruction { op, result: None, span, scope });
    }
}
