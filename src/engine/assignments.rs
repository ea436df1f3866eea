//! Tells whether an assignment in optimised code changed anything.
//!
//! With `-O` an assignment overwrites nothing: it gives the name to another value, in a step that
//! looks like a binding. That step does not know the old value, so it has to be found.

use garter_runtime::abi::{Address, Span, StepKind, Value};
use garter_tracer::{Frame, FunctionId, Happening, Role, Sighting, Snapshot, Step, Variable};
use rustc_hash::FxHashMap;

/// A step that gives a variable a value.
pub struct Binding {
    pub value: Value,
    pub is_assignment: bool,
    frame: Frame,
    pub declaration: Span,
}

/// The values that one search has seen given, so that it need not stop to look for them.
#[derive(Default)]
pub struct SeenValues {
    by_variable: FxHashMap<(Address, FunctionId, u32), Value>,
    latest: Step,
}

impl Binding {
    /// `None` without `-O`, where an assignment is a step of its own kind.
    pub fn at(snapshot: &Snapshot) -> Option<Binding> {
        match snapshot.happening() {
            Happening::Step { kind: StepKind::Bind, site, value, .. }
                if snapshot.program.is_optimised() =>
            {
                let is_assignment = !site.span.range().contains(&site.subject.range().start);
                let frame = snapshot.all_frames().next()?;
                Some(Binding { value, is_assignment, frame, declaration: site.subject })
            }
            _ => None,
        }
    }

    pub fn key(&self) -> (Address, FunctionId, u32) {
        (self.frame.rbp, self.frame.function, self.declaration.start)
    }

    /// The variable of that name in this call, as `snapshot` has it.
    pub fn variable<'a>(&self, snapshot: &'a Snapshot) -> Option<(&'a Variable, Sighting)> {
        let mut frames = snapshot.all_frames().take_while(|frame| frame.rbp <= self.frame.rbp);
        let frame =
            frames.find(|it| (it.rbp, it.function) == (self.frame.rbp, self.frame.function));
        snapshot.variable(frame?, snapshot.program.text(self.declaration))
    }

    /// A parameter gets its first value in no step, so an earlier binding may be another call's.
    pub fn is_of_local(&self, snapshot: &Snapshot) -> bool {
        self.variable(snapshot).is_some_and(|(variable, _)| variable.role == Role::Local)
    }
}

impl SeenValues {
    /// Whether this step is known to assign the value that its variable had already.
    pub fn is_repeat(&mut self, snapshot: &Snapshot) -> bool {
        // A search backwards starts again further back, and a collector may change any variable.
        let step = snapshot.position().step;
        if std::mem::replace(&mut self.latest, step) >= step || snapshot.phase().is_some() {
            self.by_variable.clear();
        }
        Binding::at(snapshot).is_some_and(|binding| {
            self.by_variable.insert(binding.key(), binding.value) == Some(binding.value)
                && binding.is_assignment
                && binding.is_of_local(snapshot)
        })
    }
}
