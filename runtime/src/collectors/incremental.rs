//! Incremental mark-sweep with a snapshot-at-the-beginning barrier, after Yuasa.
//!
//! Marking starts while there is still room, and goes on a little at each allocation, so no pause
//! is as long as the whole. It finds everything that was reachable when it began. The program could
//! hide such an object by overwriting the only unscanned pointer to it, so the barrier shades
//! whatever a store overwrites. New objects are born black. An object that dies meanwhile is
//! floating garbage, which waits for the next collection.

use super::free_list::FreeList;
use super::phases::Collection;
use super::{Outcome, Plan, marking};
use crate::abi::{Address, Event, Phase, Value};
use crate::heap::{Heap, Object, note_marked, roots};
use crate::machine::memory::{config, state};
use crate::machine::step::announce;

/// The program allocates this part of the heap between turns, up to the most words.
const TURNS_A_HEAP: u64 = 64;
const LONGEST_TURN_WORDS: u64 = 4096;
/// The heap is nearly full when less than one word in this many is free.
const NEARLY_FULL: u64 = 8;

pub struct Incremental {
    free: FreeList,
    cycle: Option<Cycle>,
    /// Words in use after the last sweep.
    survivors: u64,
    last_sweep_freed_nothing: bool,
}

struct Cycle {
    collection: Collection,
    /// Words to scan for each word allocated, to be done before the heap is full.
    pace: u64,
    /// What the program has allocated from here up to `r15` is not black yet.
    fresh: Address,
    /// Until it has, nothing can have died since the snapshot.
    has_program_run: bool,
}

impl Plan for Incremental {
    /// Marks a little, or starts to, on the way.
    fn refill(&mut self, heap: &mut Heap, words: u64) -> Outcome<bool> {
        let turn_words = words.max((heap.size_words() / TURNS_A_HEAP).min(LONGEST_TURN_WORDS));
        if self.cycle.is_some() {
            self.take_turn(heap, turn_words)?;
        } else if config().stress != 0 || self.is_due(heap, words) {
            self.begin(heap)?;
        }
        let found = words <= heap.run_words() || self.free.take(heap, words);
        heap.call_back_after(turn_words);
        if let Some(cycle) = &mut self.cycle {
            cycle.fresh = heap.top();
            cycle.has_program_run |= found;
        }
        Ok(found)
    }

    fn collect(&mut self, heap: &mut Heap, thorough: bool) -> Outcome<bool> {
        let keeps_garbage = self.cycle.as_ref().is_some_and(|cycle| cycle.has_program_run);
        if self.cycle.is_none() {
            self.begin(heap)?;
        }
        self.finish(heap)?;
        if thorough && keeps_garbage {
            self.begin(heap)?;
            self.finish(heap)?;
        }
        Ok(thorough || !keeps_garbage)
    }

    fn barrier(&mut self, heap: &mut Heap, slot: Address, old: Value) -> Outcome {
        if let Some(object) = Object::of(old).filter(|object| !object.is_marked()) {
            object.mark();
            heap.worklist.push(object)?;
            announce(Event::Save { slot, object: object.address() });
        }
        Ok(())
    }

    fn wanted_words(&mut self, heap: &Heap, needed_words: u64, _was_thorough: bool) -> u64 {
        super::sizing::wanted_words(heap, needed_words, 1)
    }

    fn adopt(&mut self, heap: &mut Heap, old_words: u64) -> Outcome {
        self.free.adopt(heap, old_words);
        if self.cycle.is_none() {
            state!(spaces.barrier_floor).set(u64::MAX);
        }
        heap.call_back_after(0);
        Ok(())
    }
}

impl Incremental {
    pub const fn new() -> Incremental {
        Incremental {
            free: FreeList::new(),
            cycle: None,
            survivors: 0,
            last_sweep_freed_nothing: false,
        }
    }

    /// Marking starts when two thirds of the room that the last sweep left is used. But a nearly full
    /// heap that had no garbage then would be marked again and again, for less room each time.
    fn is_due(&self, heap: &Heap, words: u64) -> bool {
        let room = heap.size_words() - self.survivors;
        let is_futile = self.last_sweep_freed_nothing && room * NEARLY_FULL < heap.size_words();
        !is_futile && (heap.used_words() + words).saturating_sub(self.survivors) * 3 > room * 2
    }

    /// Takes the snapshot: what the roots point to now becomes grey.
    #[inline(never)]
    fn begin(&mut self, heap: &mut Heap) -> Outcome {
        let collection = Collection::begin(heap);
        collection.enter(Phase::Roots);
        roots::visit(|root, object| marking::shade(root, object, &mut heap.worklist))?;
        state!(spaces.barrier_floor).set(0);
        collection.enter(Phase::Mark);
        collection.pause();
        let pace = heap.used_words().div_ceil((heap.size_words() - heap.used_words()).max(1));
        self.cycle = Some(Cycle { collection, pace, fresh: heap.top(), has_program_run: false });
        Ok(())
    }

    #[inline(never)]
    fn take_turn(&mut self, heap: &mut Heap, words: u64) -> Outcome {
        let Some(cycle) = &mut self.cycle else { return Ok(()) };
        cycle.resume(heap);
        if marking::drain(
            &mut heap.worklist,
            words.saturating_mul(cycle.pace).max(1),
            marking::shade,
        )? {
            cycle.collection.pause();
            announce(Event::Pause { grey_objects: state!(worklist_length).get() });
            return Ok(());
        }
        self.finish(heap)
    }

    fn finish(&mut self, heap: &mut Heap) -> Outcome {
        let Some(mut cycle) = self.cycle.take() else { return Ok(()) };
        cycle.resume(heap);
        marking::drain(&mut heap.worklist, u64::MAX, marking::shade)?;
        state!(spaces.barrier_floor).set(u64::MAX);
        self.free.give_back(heap);
        cycle.collection.stop_the_world(heap);
        cycle.collection.enter(Phase::Sweep);
        let used_before = heap.used_words();
        self.free.sweep(heap);
        self.survivors = heap.used_words();
        self.last_sweep_freed_nothing = self.survivors == used_before;
        cycle.collection.finish_inexact(heap)
    }
}

impl Cycle {
    /// Blackens what the program has allocated since the last turn.
    fn resume(&mut self, heap: &Heap) {
        self.collection.resume();
        while self.fresh < heap.top() {
            let object = Object::at(self.fresh);
            object.mark();
            note_marked(object);
            self.fresh = object.end();
        }
    }
}
