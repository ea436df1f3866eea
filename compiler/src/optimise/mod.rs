//! `-O`: the passes over the SSA graph, and the order in which they run.
//!
//! A program keeps its output and its errors, so a check goes only when it is proved to pass, and
//! nothing that can fail is moved. To add a pass, write its file and list it in [`PIPELINE`].

mod constants;
mod control_flow;
mod dead_code;
mod fold;
mod heap_checks;
mod inline;
mod layout;
mod modulo_cons;
mod parameters;
mod promote;
mod scalars;
mod selects;
mod simplify;
mod tail_calls;
#[cfg(test)]
mod tests;
mod types;
mod unreachable;
mod unused_functions;
mod value_numbering;

use crate::Options;
use crate::ssa::{self, Function, FunctionId, Program, Statics};

pub struct Pass {
    pub name: &'static str,
    pub about: &'static str,
    /// Later stages cannot do without it.
    pub is_required: bool,
    run: Run,
}

enum Run {
    Functions(fn(&mut Function)),
    InContext(fn(&mut Function, &Context)),
    Program(fn(&mut Program, &Options)),
}

/// What a pass over one function may know of the rest.
struct Context<'a> {
    id: FunctionId,
    options: &'a Options,
    statics: &'a Statics,
    signatures: &'a [Signature],
}

#[derive(Clone, Copy)]
struct Signature {
    arity: usize,
    takes_closure: bool,
}

macro_rules! passes {
    ($($constant:ident $name:literal $required:literal $run:expr, $about:literal;)*) => {
        $(const $constant: &Pass = &Pass { name: $name, about: $about, is_required: $required, run: $run };)*
        /// Each once, in the order of their first runs.
        pub const PASSES: &[&Pass] = &[$($constant),*];
    };
}

passes! {
    PROMOTE "promote" true Run::Functions(promote::run),
        "Turns variables into SSA values, with a block parameter where assignments meet";
    CONSTANTS "constants" false Run::Functions(constants::run),
        "Sparse conditional constant propagation";
    UNREACHABLE "unreachable" false Run::Functions(unreachable::run),
        "Removes the side of a branch that is never taken, and what follows a certain error";
    PARAMETERS "parameters" false Run::Functions(parameters::run),
        "Removes block parameters that can have only one value";
    CONTROL_FLOW "control-flow" false Run::Functions(control_flow::run),
        "Removes useless control flow: empty blocks, needless jumps, tests whose answer is known";
    SIMPLIFY "simplify" false Run::InContext(simplify::run),
        "Algebra, and direct calls to closures that are made in plain sight";
    NUMBERING "value-numbering" false Run::Functions(value_numbering::run),
        "Reuses the results, checks and loads of dominating instructions";
    DEAD_CODE "dead-code" false Run::Functions(dead_code::run),
        "Removes what has no effect and whose value nothing needs";
    TYPES "types" false Run::Program(types::run),
        "Infers types and ranges over the whole program, and removes the checks that must pass";
    MODULO_CONS "modulo-cons" false Run::InContext(modulo_cons::run),
        "Turns recursion under a constructor into a loop that fills a hole";
    LOOPS "loops" false Run::InContext(tail_calls::make_loops),
        "Turns a function's tail calls to itself into a loop";
    INLINE "inline" false Run::Program(inline::run),
        "Replaces calls to small functions with their bodies";
    UNUSED "unused-functions" false Run::Program(unused_functions::run),
        "Removes functions that nothing mentions any more";
    SCALARS "scalars" false Run::Functions(scalars::run),
        "Keeps the fields of an object that never escapes in values, and does not allocate it";
    UNROLL "unroll" false Run::InContext(inline::unroll),
        "Inlines a small recursive function into itself";
    SELECTS "selects" false Run::Functions(selects::run),
        "Replaces a branch that is hard to predict with conditional moves";
    TAIL_CALLS "tail-calls" false Run::Functions(tail_calls::make_jumps),
        "Turns the remaining tail calls into jumps";
    RESERVE "reserve" true Run::Functions(heap_checks::insert),
        "Makes room for each object that is still allocated";
    HEAP_CHECKS "heap-checks" false Run::InContext(heap_checks::merge),
        "Makes room for several objects with one check";
    LAYOUT "layout" true Run::Functions(layout::run),
        "Orders the blocks so that each loop is in one piece";
}

const TIDY: &[&Pass] = &[PARAMETERS, CONTROL_FLOW, SIMPLIFY, NUMBERING, DEAD_CODE, CONTROL_FLOW];

/// Types make calls direct, inlining them shows more types, and so the middle runs twice.
const PIPELINE: &[&[&Pass]] = &[
    &[PROMOTE, CONSTANTS, UNREACHABLE],
    TIDY,
    &[TYPES, CONTROL_FLOW, MODULO_CONS, LOOPS, PARAMETERS, INLINE, UNUSED, CONSTANTS, UNREACHABLE],
    TIDY,
    &[TYPES, CONTROL_FLOW, LOOPS, INLINE, UNUSED, PARAMETERS, CONTROL_FLOW, SCALARS, LOOPS, UNROLL],
    &[TYPES, CONSTANTS, UNREACHABLE, SCALARS],
    TIDY,
    &[SELECTS, PARAMETERS, CONTROL_FLOW, TAIL_CALLS, RESERVE, HEAP_CHECKS, LAYOUT],
];

/// `observe` sees the program after each pass.
pub fn optimise(
    program: &mut Program,
    options: &Options,
    mut observe: impl FnMut(&Pass, &Program),
) {
    program.functions.iter_mut().for_each(tail_calls::find_tail_positions);
    for &pass in PIPELINE.iter().copied().flatten() {
        if pass.is_required || options.optimises_with(pass.name) {
            pass.run_on(program, options);
            if options.verifies {
                let verdict = ssa::verify::verify(program);
                verdict.unwrap_or_else(|why| panic!("after the pass `{}`, {why}", pass.name));
            }
            observe(pass, program);
        }
    }
}

impl Pass {
    fn run_on(&self, program: &mut Program, options: &Options) {
        match self.run {
            Run::Functions(run) => program.functions.iter_mut().for_each(run),
            Run::Program(run) => run(program, options),
            Run::InContext(run) => {
                let signatures: Vec<_> = program.functions.iter().map(Signature::of).collect();
                let (statics, signatures) = (&program.statics, &signatures[..]);
                for (index, function) in program.functions.iter_mut().enumerate() {
                    run(function, &Context { id: FunctionId(index), options, statics, signatures });
                }
            }
        }
    }
}

impl Signature {
    fn of(function: &Function) -> Signature {
        Signature { arity: function.parameters.len(), takes_closure: function.closure.is_some() }
    }

    /// Makes `call`, whose closure is known to be this function's, a direct one.
    fn aim(self, call: &mut ssa::Call, target: FunctionId) {
        if self.arity == call.arguments.len() {
            (call.target, call.closure) =
                (Some(target), call.closure.filter(|_| self.takes_closure));
        }
    }
}
