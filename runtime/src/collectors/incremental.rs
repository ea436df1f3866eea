//! Incremental mark-sweep with a snapshot-at-the-beginning barrier, after Yuasa.
//!
//! Marking starts while there is still room, and goes on a little at each allocation, so no pause
//! is as long as the whole. It finds everything that was reachable when it began. The program could
//! hide such an object by overwriting the only unscanned pointer to it, so the barrier shades
//! whatever a store overwrites. New objects are born black. An object that dies meanwhile is
//! floating garbage, which waits for the next collection.

use super::free_list::FreeList;
use super::marking::{self, Progress};
use super::phases::Collection;
use super::plan::{Extent, Plan, Request, Room};
use super::sizing::pacing::{self, Pacing};
use crate::abi::{Address, Event, Phase, Value};
use crate::heap::{Heap, Object, roots};
use crate::machine::memory::{Refused, state};
use crate::machine::step::announce;

pub struct Incremental {
    free: FreeList,
    cycle: Option<Cycle>,
    pacing: Pacing,
}

/// A collection that has begun and is not finished.
struct Cycle {
    collection: Collection,
    /// What the program has allocated from here up to `r15` is not black yet.
    fresh: Address,
    /// If it has not run since the snapshot, there is no floating garbage.
    has_program_run: bool,
}

impl Incremental {
    /// Takes the snapshot: what the roots point to now becomes grey.
    #[inline(never)]
    fn begin(&mut self, heap: &mut Heap) -> Result<(), Refused> {
        let collection = Collection::begin(heap);
        collection.enter(Phase::Roots);
        roots::visit(|root, object| marking::shade(root, object, &mut heap.worklist))?;
        turn_barrier_on();
        collection.enter(Phase::Mark);
        collection.pause();
        self.pacing.note_marking_began(heap);
        self.cycle = Some(Cycle { collection, fresh: heap.top(), has_program_run: false });
        Ok(())
    }

    /// Scans about `scan_words` of grey objects, and finishes the collection if none is left.
    #[inline(never)]
    fn take_turn(&mut self, heap: &mut Heap, scan_words: u64) -> Result<(), Refused> {
        let Some(cycle) = &mut self.cycle else { return Ok(()) };
        cycle.resume(heap);
        match marking::drain(&mut heap.worklist, scan_words, marking::shade)? {
            Progress::Finished => self.finish(heap),
            Progress::Unfinished => {
                cycle.collection.pause();
                announce(Event::Pause { grey_objects: state!(worklist_length).get() });
                Ok(())
            }
        }
    }

    /// Scans all the remaining grey objects, and sweeps.
    fn finish(&mut self, heap: &mut Heap) -> Result<(), Refused> {
        let Some(mut cycle) = self.cycle.take() else { return Ok(()) };
        cycle.resume(heap);
        marking::drain(&mut heap.worklist, u64::MAX, marking::shade)?;
        turn_barrier_off();
        self.free.give_back(heap);
        cycle.collection.stop_the_world(heap);
        cycle.collection.enter(Phase::Sweep);
        let words_used_before = heap.used_words();
        self.free.sweep(heap);
        self.pacing.note_swept(heap, words_used_before);
        cycle.collection.finish_inexact(heap)
    }
}

impl Plan for Incremental {
    /// The collector takes its turn here, before the program gets more room.
    fn refill(&mut self, heap: &mut Heap, words: u64) -> Result<Room, Refused> {
        let turn_words = pacing::turn_words(heap, words);
        if self.cycle.is_some() {
            self.take_turn(heap, self.pacing.scan_words(turn_words))?;
        } else if self.pacing.is_marking_due(heap, words) {
            self.begin(heap)?;
        }
        let room =
            if words <= heap.run_words() { Room::Found } else { self.free.take(heap, words) };
        heap.call_back_after(turn_words);
        if let Some(cycle) = &mut self.cycle {
            cycle.fresh = heap.top();
            cycle.has_program_run |= room == Room::Found;
        }
        Ok(room)
    }

    fn barrier(&mut self, heap: &mut Heap, slot: Address, old: Value) -> Result<(), Refused> {
        if let Some(object) = Object::of(old).filter(|object| !object.is_marked()) {
            object.mark();
            heap.worklist.push(object)?;
            announce(Event::Save { slot, object: object.address() });
        }
        Ok(())
    }

    /// Finishes without letting the program run. Only a new cycle can free floating garbage.
    fn collect(&mut self, heap: &mut Heap, request: Request) -> Result<Extent, Refused> {
        if self.cycle.as_ref().is_some_and(|cycle| cycle.has_program_run) {
            self.finish(heap)?;
            if request == Request::Any {
                return Ok(Extent::Partial);
            }
        }
        if self.cycle.is_none() {
            self.begin(heap)?;
        }
        self.finish(heap)?;
        Ok(Extent::Whole)
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Result<(), Refused> {
        self.free.adopt(heap, old_words);
        if self.cycle.is_none() {
            turn_barrier_off();
        }
        heap.call_back_after(0);
        Ok(())
    }
}

impl Incremental {
    pub const fn new() -> Incremental {
        Incremental { free: FreeList::new(), cycle: None, pacing: Pacing::new() }
    }
}

impl Cycle {
    /// Blackens what the program has allocated since the last turn.
    fn resume(&mut self, heap: &Heap) {
        self.collection.resume();
        while self.fresh < heap.top() {
            let object = Object::at(self.fresh);
            object.mark();
            self.fresh = object.end();
        }
    }
}

fn turn_barrier_on() {
    state!(spaces.barrier_floor).set(0);
}

fn turn_barrier_off() {
    state!(spaces.barrier_floor).set(u64::MAX);
}
