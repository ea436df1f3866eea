//! Type and range inference over the whole program, as an abstract interpretation.
//!
//! A [`lattice::Type`] says what a value can be. [`facts::Facts`] holds the types that outlive a
//! call: arguments, results, and the fields of the objects made at each place in the source. A
//! [`walk::Walk`] goes through one function, reading and adding to those, and a function is walked
//! again when something that it read has grown. When nothing grows any more, the types cover every
//! run, and `narrow` removes the checks that they prove.

mod facts;
mod lattice;
mod narrow;
mod ranges;
mod walk;

use super::unused_functions::closures_in;
use crate::ssa::{FunctionId, Graph, Program, ValueId};
use crate::{Options, limits};
use facts::Facts;
use la_arena::ArenaMap;
use lattice::Type;
use walk::Walk;

/// A function that has been walked this often, or for this many instructions, assumes nothing.
const MOST_WALKS: usize = 48;
const MOST_INSTRUCTIONS_WALKED: usize = 400_000;

struct Inference<'a> {
    program: &'a Program,
    graphs: &'a [Graph],
    facts: Facts,
    progress: Vec<Progress>,
    /// Those that are used as values, until a call that could be to any of them is met.
    escaping: Vec<FunctionId>,
}

#[derive(Default)]
struct Progress {
    walks: usize,
    is_being_walked: bool,
    has_given_up: bool,
    /// The parameters of loop headers keep their types from one walk to the next.
    loop_types: ArenaMap<ValueId, Type>,
}

pub fn run(program: &mut Program, _: &Options) {
    let graphs: Vec<_> = program.functions.iter().map(Graph::of).collect();
    let functions = &program.functions;
    let mut inference = Inference {
        program,
        graphs: &graphs,
        facts: Facts::new(functions.len()),
        progress: functions.iter().map(|_| Progress::default()).collect(),
        escaping: functions.iter().flat_map(|each| closures_in(each, &program.statics)).collect(),
    };
    inference.facts.disturb(FunctionId(0));
    while let Some(function) = inference.facts.next_disturbed() {
        inference.settle(function);
    }
    let ids = (0..functions.len()).map(FunctionId);
    let called: Vec<_> = ids.filter(|id| inference.progress[id.0].walks > 0).collect();
    let edits: Vec<_> =
        called.iter().map(|&id| narrow::plan(Walk::new(&mut inference, id))).collect();
    for (id, edits) in called.into_iter().zip(edits) {
        narrow::apply(edits, &mut program.functions[id.0]);
    }
}

impl Inference<'_> {
    /// A caller does this in the middle of its own walk, so that it can go on with the result.
    fn settle(&mut self, id: FunctionId) {
        if std::mem::replace(&mut self.progress[id.0].is_being_walked, true) {
            return;
        }
        while self.facts.take_disturbance(id) && !self.progress[id.0].has_given_up {
            let (progress, size) =
                (&mut self.progress[id.0], self.program.functions[id.0].values.len());
            progress.walks += 1;
            progress.has_given_up = progress.walks > MOST_WALKS
                || (progress.walks - 1) * size > MOST_INSTRUCTIONS_WALKED;
            limits::deeper(|| Walk::new(self, id).run(|_, _, _| {}));
        }
        self.progress[id.0].is_being_walked = false;
    }
}
