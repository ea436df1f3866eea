//! Looks ahead, to lay the picture out for a whole stretch of the run. Objects then stay put as others come.

use crate::view::scene::{Behaviour, GraphPlan, MOST_NODES, Outlook};
use garter_tracer::{HeapGraph, Step, Timeline};
use std::collections::HashMap;
use std::rc::Rc;

/// A stretch ends at the next collection. If that is far off, or has too many objects, it ends at a
/// multiple of one of these.
const STRETCH_STEPS: [Step; 4] = [16_384, 1024, 128, 16];
const MOST_KEPT: usize = 64;
/// A larger heap, with its stack, takes too long to look at twice for one frame.
const MOST_WORDS: u64 = 20_000;

/// A collector whose first this many collections tell nothing is drawn as one strip.
const MOST_STUDIED: usize = 6;

#[derive(Default)]
pub struct Foresight {
    /// By the steps that each was made from. `None` where that heap is too large to plan for.
    outlooks: HashMap<[Step; 2], Option<Rc<Outlook>>>,
    behaviour: Option<Behaviour>,
    /// How many collections have been looked at for that.
    studied: usize,
    /// The step at which a collection began, and the number of objects born before it.
    births: Option<(Step, u32)>,
}

impl Foresight {
    /// One that has a place for every object in `graph`, which is of the timeline's position.
    pub fn outlook(
        &mut self,
        timeline: &mut dyn Timeline,
        graph: &HeapGraph,
    ) -> Option<Rc<Outlook>> {
        let objects: Vec<_> = graph.objects().take(MOST_NODES + 1).collect();
        if objects.len() > MOST_NODES {
            return None;
        }
        let here = timeline.snapshot().position().step;
        let ends = STRETCH_STEPS.map(|steps| (here + 1).next_multiple_of(steps));
        if timeline.overview().frontier < ends[0] && !timeline.overview().complete {
            timeline.snapshot_at(ends[0]).ok()?;
        }
        let is_incremental = timeline.program().collector.is_incremental;
        let overview = timeline.overview();
        let mut collections = overview.milestones.chunk_by(|a, b| a.collection == b.collection);
        let next = collections.find(|phases| phases[phases.len() - 1].step >= here);
        let done = next.map_or(overview.frontier, |phases| phases[phases.len() - 1].step);
        // Until its last phase, an incremental collection lets the program allocate.
        let fullest = next.map_or(done, |phases| {
            phases[if is_incremental { phases.len().saturating_sub(2) } else { 0 }].step
        });
        if self.outlooks.len() > MOST_KEPT {
            self.outlooks.clear();
        }
        ends.into_iter().find_map(|end| {
            let steps = if end < fullest { [end, end] } else { [fullest, done] };
            let outlook =
                self.outlooks.entry(steps).or_insert_with(|| look(timeline, steps)).clone();
            outlook.filter(|it| objects.iter().all(|object| it.plan.has(object.id)))
        })
    }

    /// Of a collector of the user's own, from the first collection that tells, even if that is yet to come.
    pub fn behaviour(&mut self, timeline: &mut dyn Timeline) -> Option<Behaviour> {
        let words = timeline.snapshot().heap_words();
        timeline.program().user.as_ref().filter(|_| words <= MOST_WORDS)?;
        while self.behaviour.is_none() && self.studied < MOST_STUDIED {
            let (first, last) = timeline.overview().collections().nth(self.studied)?;
            let after = timeline.snapshot_at(last).ok().filter(|it| it.ends_collection())?;
            self.behaviour = Behaviour::of(&timeline.snapshot_at(first).ok()?, &after);
            self.studied += 1;
        }
        self.behaviour.clone()
    }

    /// While an incremental collector marks, how many objects there had been when it began.
    pub fn births_before_marking(&mut self, timeline: &mut dyn Timeline) -> Option<u32> {
        let snapshot = timeline.snapshot();
        snapshot
            .phase()
            .filter(|it| it.is_tracing() && snapshot.program.collector.is_incremental)?;
        let began = snapshot.collection_step();
        drop(snapshot);
        if self.births.is_none_or(|(step, _)| step != began) {
            self.births = Some((began, timeline.snapshot_at(began).ok()?.births()));
        }
        self.births.map(|(_, births)| births)
    }
}

/// The heap is at its fullest at the first step, and a collection may have moved it by the second.
fn look(timeline: &mut dyn Timeline, [fullest, last]: [Step; 2]) -> Option<Rc<Outlook>> {
    let snapshot = timeline.snapshot_at(fullest).ok()?;
    let graph = (snapshot.words_to_search() <= MOST_WORDS)
        .then(|| HeapGraph::of(&snapshot))
        .filter(|it| it.objects().nth(MOST_NODES).is_none())?;
    let mut objects: Vec<_> = graph.objects().collect();
    if last > fullest {
        objects.extend(timeline.snapshot_at(last).ok()?.objects().take(MOST_NODES));
    }
    Some(Rc::new(Outlook { plan: GraphPlan::of(&graph, &[]), objects }))
}
