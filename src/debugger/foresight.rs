//! Looks ahead, to lay the picture out for a whole stretch of the run. Objects then stay put as others come.

use crate::view::scene::{GraphPlan, MOST_NODES, Outlook};
use garter_tracer::{HeapGraph, Step, Timeline};
use std::collections::HashMap;
use std::rc::Rc;

/// A stretch ends at the next collection. If that is far off, or has too many objects, it ends at a
/// multiple of one of these.
const STRETCH_STEPS: [Step; 4] = [16_384, 1024, 128, 16];
const MOST_KEPT: usize = 64;
/// A larger heap, with its stack, takes too long to look at twice for one frame.
const MOST_WORDS: u64 = 20_000;

/// By the steps that each was made from. `None` where that heap is too large to plan for.
#[derive(Default)]
pub struct Foresight(HashMap<[Step; 2], Option<Rc<Outlook>>>);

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
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
        ends.into_iter().find_map(|end| {
            let steps = if end < fullest { [end, end] } else { [fullest, done] };
            let outlook = self.0.entry(steps).or_insert_with(|| look(timeline, steps)).clone();
            outlook.filter(|it| objects.iter().all(|object| it.plan.has(object.id)))
        })
    }
}

/// The heap is at its fullest at the first step, and a collection may have moved it by the second.
fn look(timeline: &mut dyn Timeline, [fullest, last]: [Step; 2]) -> Option<Rc<Outlook>> {
    let snapshot = timeline.snapshot_at(fullest).ok()?;
    let stack = snapshot.stack();
    let is_small = snapshot.extent_words() + stack.end.words_from(stack.start) <= MOST_WORDS;
    let graph = is_small
        .then(|| HeapGraph::of(&snapshot))
        .filter(|it| it.objects().nth(MOST_NODES).is_none())?;
    let mut objects: Vec<_> = graph.objects().collect();
    if last > fullest {
        objects.extend(timeline.snapshot_at(last).ok()?.objects().take(MOST_NODES));
    }
    Some(Rc::new(Outlook { plan: GraphPlan::of(&graph, &[]), objects }))
}
