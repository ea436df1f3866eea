//! Runs a sketch's program, and keeps the heap from just before its collection and just after.

use super::question::Question;
use super::sketch::Sketch;
use crate::recipe::Job;
use crate::system::failure::Result;
use garter_compiler::Source;
use garter_runtime::abi::{EventKind, Layout, Phase};
use garter_tracer::{
    Direction, Live, Object, ObjectId, SiteKind, Snapshot, Step, Timeline, Triggers,
};

pub struct Collection {
    pub question: Question,
    pub before: Snapshot,
    pub after: Snapshot,
    /// The snapshots read this run's memory.
    _run: Live,
}

impl Collection {
    pub fn run(sketch: &Sketch, question: Question, layout: Layout) -> Result<Collection> {
        let source = Source::new("exam.gtr", &sketch.program(question));
        let mut run = Job { source, options: question.options(layout) }.launch()?.without_samples();
        if question.pairs_before_preparing().is_some() {
            run_to(&mut run, Phase::Done)?;
        }
        let before = run_to(&mut run, question.phase_shown())?;
        let after = run_to(&mut run, Phase::Done)?;
        Ok(Collection { question, before, after, _run: run })
    }

    /// The paper's letters go in order of address, with none left out. A new object has the next.
    pub fn letter(&self, object: Object) -> String {
        let earlier = self.before.objects().take_while(|it| it.id != object.id).count();
        ObjectId(earlier as u32 + 1).to_string()
    }

    /// Where an object is after the collection, unless it was freed.
    pub fn survivor(&self, object: Object) -> Option<Object> {
        self.after.find(object.id, object.address)
    }
}

fn run_to(run: &mut Live, phase: Phase) -> Result<Snapshot> {
    let guarded =
        run.program().sites_where(|site| matches!(site.kind, SiteKind::Event(EventKind::Begin)));
    let triggers = Triggers { guarded, ..Triggers::default() };
    let is_found =
        run.search(Direction::Forward, Step::MAX, &triggers, &mut |it| it.phase() == Some(phase))?;
    assert!(is_found, "the program of an exam comes to the phase `{}`", phase.name());
    Ok(run.snapshot())
}
