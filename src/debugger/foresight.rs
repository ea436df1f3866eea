//! Looks ahead, to plan the graph for a whole stretch of the run. Its nodes then stay put as objects come.

use crate::view::scene::{GraphPlan, MOST_NODES};
use garter_tracer::{HeapGraph, Step, Timeline};
use std::collections::HashMap;
use std::rc::Rc;

/// A stretch ends at the next collection. If that is far off, or has too many objects, it ends at a
/// multiple of one of these.
const STRETCH_STEPS: [Step; 4] = [16_384, 1024, 128, 16];
const MOST_KEPT_PLANS: usize = 64;
/// A larger heap, with its stack, takes too long to look at twice for one frame.
const MOST_WORDS: u64 = 20_000;

/// By the last step of each stretch. `None` where that heap is too large to plan for.
#[derive(Default)]
pub struct Foresight(HashMap<Step, Option<Rc<GraphPlan>>>);

impl Foresight {
    /// One that has a place for every object in `graph`, which is of the timeline's position.
    pub fn plan(
        &mut self,
        timeline: &mut dyn Timeline,
        graph: &HeapGraph,
    ) -> Option<Rc<GraphPlan>> {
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
        // Until its last phase, an incremental collection lets the program allocate.
        let next = collections.find(|phases| phases[phases.len() - 1].step > here).map(|phases| {
            phases[if is_incremental { phases.len().saturating_sub(2) } else { 0 }].step
        });
        let last = next.unwrap_or(overview.frontier);
        if self.0.len() > MOST_KEPT_PLANS {
            self.0.clear();
        }
        ends.into_iter().map(|end| end.min(last)).find_map(|end| {
            let plan = self.0.entry(end).or_insert_with(|| plan_at(timeline, end)).clone();
            plan.filter(|plan| objects.iter().all(|object| plan.has(object.id)))
        })
    }
}

fn plan_at(timeline: &mut dyn Timeline, step: Step) -> Option<Rc<GraphPlan>> {
    let snapshot = timeline.snapshot_at(step).ok()?;
    let stack = snapshot.stack();
    let is_small = snapshot.extent_words() + stack.end.words_from(stack.start) <= MOST_WORDS;
    let graph = is_small.then(|| HeapGraph::of(&snapshot))?;
    graph.objects().nth(MOST_NODES).is_none().then(|| Rc::new(GraphPlan::of(&graph)))
}
