//! Follows a run, and checks each collection and all the allocating in between.
//!
//! Only a collection frees objects. So from the end of one to the start of the next, the heap must
//! gain exactly the objects that the program has allocated, and no two may overlap. If that fails,
//! the allocator handed out words that were in use, and the stretch is run again to find which.

use super::checker::{Before, Fault, FoundFault, HeapState, stack_of};
use super::graph::HeapGraph;
use crate::{Direction, Object, Result, SiteKind, Snapshot, Status, Step, Timeline, Triggers};
use garter_runtime::abi::{EventKind, Value};

#[derive(Default)]
pub struct RunChecker {
    /// The heap as the collection that is under way began.
    before: Option<(Step, HeapGraph, Vec<Value>)>,
    census: Option<Census>,
    /// In the collections that have been checked.
    pub moved_objects: u64,
}

/// How many objects there were at one step.
#[derive(Clone, Copy)]
struct Census {
    step: Step,
    objects: u64,
    births: u32,
}

impl RunChecker {
    /// Runs on to `limit`, or to the first thing that is wrong. It can be called again to go on.
    pub fn run(&mut self, timeline: &mut dyn Timeline, limit: Step) -> Result<Option<FoundFault>> {
        // The runtime checks a collector of the user's own by itself, and ends the run at a fault.
        let is_users = timeline.program().user.is_some();
        let sites = timeline.program().sites_where(|site| {
            !is_users && matches!(site.kind, SiteKind::Event(EventKind::Begin | EventKind::Pause))
        });
        let triggers = Triggers { sites, ..Triggers::default() };
        if !is_users && timeline.snapshot().position().step == 0 {
            self.census = Some(Census { step: 0, objects: 0, births: 0 });
        }
        while timeline.search(Direction::Forward, limit, &triggers, &mut |_| true)? {
            if let Some(found_fault) = self.check_stop(timeline)? {
                return Ok(Some(found_fault));
            }
        }
        let last = timeline.snapshot();
        let is_settled = HeapGraph::position_for(&last) == last.position();
        if self.census.is_some() && last.status() != Status::Stopped && is_settled {
            return self.check_allocation(&HeapState::of(last), timeline);
        }
        Ok(None)
    }

    fn check_stop(&mut self, timeline: &mut dyn Timeline) -> Result<Option<FoundFault>> {
        let snapshot = timeline.snapshot();
        let (step, collection) = (snapshot.position().step, snapshot.collections());
        if HeapGraph::position_for(&snapshot) != snapshot.position() {
            return Ok(None);
        }
        let now = HeapState::of(snapshot);
        let found = if now.snapshot.ends_collection() {
            self.census = Some(Census::of(&now));
            self.before.take().and_then(|(began, graph, stack)| {
                let is_new_there = |it: &Object| graph.object_at(it.address) != Some(*it);
                self.moved_objects += now.graph.objects().filter(is_new_there).count() as u64;
                Some((Before { graph: &graph, stack: &stack }.fault_in(&now)?, began))
            })
        } else if let Some(found_fault) = self.check_allocation(&now, timeline)? {
            return Ok(Some(found_fault));
        } else {
            let fault = self.before.take().and_then(|(_, earlier, _)| now.revived_since(&earlier));
            self.before = Some((step, now.graph, stack_of(&now.snapshot)));
            fault.map(|fault| (fault, step))
        };
        let Some((fault, step)) = found else { return Ok(None) };
        Ok(Some(FoundFault { fault, collection, heap: HeapState::of(timeline.snapshot_at(step)?) }))
    }

    /// The heap of a fault is the heap just before the allocation that did the damage.
    fn check_allocation(
        &mut self,
        now: &HeapState,
        timeline: &mut dyn Timeline,
    ) -> Result<Option<FoundFault>> {
        let Some(census) = self.census.replace(Census::of(now)).filter(|it| !it.agrees_with(now))
        else {
            return Ok(None);
        };
        let (mut sound, mut damaged) = (census.step, now.snapshot.position().step);
        while damaged - sound > 1 {
            let middle = sound.midpoint(damaged);
            let agrees = census.agrees_with(&HeapState::of(timeline.snapshot_at(middle)?));
            *(if agrees { &mut sound } else { &mut damaged }) = middle;
        }
        let heap = HeapState::of(timeline.snapshot_at(sound)?);
        let Some(object) = overwritten(&heap, &timeline.snapshot_at(damaged)?) else {
            return Ok(None);
        };
        let collection = heap.snapshot.collections();
        Ok(Some(FoundFault { fault: Fault::HandedOut { object }, collection, heap }))
    }
}

impl Census {
    fn of(heap: &HeapState) -> Census {
        Census {
            step: heap.snapshot.position().step,
            objects: heap.graph.objects().count() as u64,
            births: heap.snapshot.births(),
        }
    }

    /// Whether `later` has these objects and those that were born since, each in words of its own.
    fn agrees_with(self, later: &HeapState) -> bool {
        let born = later.snapshot.births().wrapping_sub(self.births) & u32::MAX >> 1;
        let (mut objects, mut previous) = (0, None::<Object>);
        for object in later.graph.objects() {
            if previous.replace(object).is_some_and(|it| it.end() > object.address) {
                return false;
            }
            objects += 1;
        }
        objects == self.objects + u64::from(born)
    }
}

/// An object of `earlier` that is no longer alone in its words.
fn overwritten(earlier: &HeapState, later: &Snapshot) -> Option<Object> {
    let later = HeapGraph::of(later);
    let newcomers: Vec<_> =
        later.objects().filter(|&it| earlier.graph.object_at(it.address) != Some(it)).collect();
    earlier.graph.objects().find(|&old| {
        later.object_at(old.address) != Some(old)
            || newcomers.iter().any(|new| new.address < old.end() && old.address < new.end())
    })
}
