//! An expression's value, with whatever the user should know about it.

use super::error::Result;
use super::evaluate::{Expression, find_variable};
use super::state::Engine;
use garter_runtime::abi::{Address, Phase, Value};
use garter_tracer::{Frame, FunctionId, HeapGraph, HeapOffset, Sighting, Snapshot, Variable};

pub enum Evaluation {
    OptimisedOut,
    Known(Box<Printed>),
}

pub struct Printed {
    pub value: Value,
    /// The state to follow its pointers in, which during a collection may be an earlier one.
    pub subject: Snapshot,
    /// The word is an object's header, and no value of the program's.
    pub is_header: bool,
    /// Where it is kept now, if the expression is a variable.
    pub slot: Option<Address>,
    /// The function that has that variable, unless it is the one that is running.
    pub outer_function: Option<FunctionId>,
    pub caveat: Option<Caveat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// It points there, and no object starts there.
    NoObjectAt(HeapOffset),
    /// Some pointers have been redirected, and their objects may not have moved yet.
    HalfCollected,
}

impl Engine {
    pub fn evaluate(&mut self, text: &str) -> Result<Evaluation> {
        let now = self.snapshot();
        let variable = find_variable(&now, text.trim_start_matches('$'));
        if let Some((.., Sighting::OptimisedOut)) = variable {
            return Ok(Evaluation::OptimisedOut);
        }
        let expression = Expression::parse(text)?;
        let subject = self.subject_of(&expression)?;
        let (value, by_meaning) =
            (expression.value(&subject)?, subject.position() != now.position());
        let is_header = now.encoding().header(value).is_some();
        let caveat = now.heap_target(value).filter(|_| !is_header).and_then(|target| match subject
            .object_at(target)
        {
            None => Some(Caveat::NoObjectAt(now.encoding().offset(target))),
            Some(_)
                if matches!(now.phase(), Some(Phase::Redirect | Phase::Compact)) && !by_meaning =>
            {
                Some(Caveat::HalfCollected)
            }
            Some(_) => None,
        });

        let outer = variable.filter(|(frame, ..)| Some(*frame) != now.all_frames().next());
        let outer_function = outer.map(|(frame, ..)| frame.function);
        let slot = variable.and_then(|(.., sighting)| sighting.address());
        let printed = Printed { value, subject, is_header, slot, outer_function, caveat };
        Ok(Evaluation::Known(Box::new(printed)))
    }

    /// The state that `expression` is about. Halfway through a collection, a variable means what it
    /// did before. An address means what is there.
    pub(super) fn subject_of(&mut self, expression: &Expression) -> Result<Snapshot> {
        let now = self.snapshot();
        let truth = HeapGraph::position_for(&now);
        let is_collectors = |(frame, variable, _): (Frame, &Variable, _)| {
            now.program.function(frame.function).is_collectors || variable.fixed_address().is_some()
        };
        let by_meaning = truth != now.position()
            && !expression.text.contains("0x")
            && !expression.text.contains("r15")
            && !expression
                .names()
                .any(|name| name == "peek" || find_variable(&now, name).is_some_and(is_collectors));
        Ok(if by_meaning { self.timeline.snapshot_at(truth.step)? } else { now })
    }
}
