//! Decides whether a collection was right, by comparing the heap before it with the heap after it.
//!
//! The two heaps are walked in step from the roots. Objects may be anywhere afterwards, so long as
//! each reachable one is in one place, holds what it held, and overlaps nothing.

use super::graph::{HeapGraph, Link};
use crate::{Object, Snapshot};
use garter_runtime::abi::{Address, MIN_OBJECT_WORDS, Value};

/// The heap at one end of a collection.
pub struct HeapState {
    pub snapshot: Snapshot,
    pub graph: HeapGraph,
}

/// Objects are as they were before the collection, unless a field says otherwise.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// `link` led to `object`. Now it holds `found`, which leads to `instead` or to nothing.
    Lost {
        link: Link,
        /// Where the link is now.
        slot: Address,
        object: Object,
        found: Value,
        instead: Option<Object>,
    },
    /// `link` leads to a second copy.
    Split {
        link: Link,
        object: Object,
        copies: [Address; 2],
    },
    Resized {
        object: Object,
        words: u64,
    },
    /// A word that is no pointer into the heap has changed.
    Changed {
        object: Object,
        index: u64,
        /// Where the word is now.
        slot: Address,
        old: Value,
        new: Value,
    },
    StackChanged {
        slot: Address,
        old: Value,
        new: Value,
    },
    Overlap {
        object: Object,
        other: Object,
    },
    /// The object lies in words that the program will allocate.
    Exposed {
        object: Object,
    },
    /// Between collections, the program was given the object's words to allocate in.
    HandedOut {
        object: Object,
    },
    /// A collection that should be exact has kept garbage.
    Kept {
        object: Object,
    },
    /// Garbage has become reachable during incremental marking.
    Revived {
        object: Object,
    },
}

/// A fault, and the heap that its objects and paths are in.
pub struct FoundFault {
    pub fault: Fault,
    pub heap: HeapState,
    pub collection: u64,
}

impl HeapState {
    pub fn of(snapshot: Snapshot) -> HeapState {
        HeapState { graph: HeapGraph::of(&snapshot), snapshot }
    }

    /// The first thing that is wrong with `after`, if this is the heap before it.
    pub fn fault_in(&self, after: &HeapState) -> Option<Fault> {
        Before { graph: &self.graph, stack: &stack_of(&self.snapshot) }.fault_in(after)
    }

    /// An object that is reachable here, and was garbage in `earlier`.
    pub fn revived_since(&self, earlier: &HeapGraph) -> Option<Fault> {
        let was_garbage = |&object: &Object| {
            earlier.object_at(object.address) == Some(object) && earlier.is_garbage(object)
        };
        let object = self
            .graph
            .objects()
            .filter(was_garbage)
            .find(|&object| !self.graph.is_garbage(object))?;
        Some(Fault::Revived { object })
    }
}

/// All that the check needs of the earlier heap. Unlike a snapshot, it keeps no process alive.
pub(super) struct Before<'a> {
    pub graph: &'a HeapGraph,
    pub stack: &'a [Value],
}

impl Before<'_> {
    pub fn fault_in(&self, after: &HeapState) -> Option<Fault> {
        self.compare_stacks(after)
            .and_then(|()| self.compare_graphs(after))
            .and_then(|()| self.check_placement(after))
            .err()
            .map(|fault| *fault)
    }

    fn compare_stacks(&self, after: &HeapState) -> Verdict {
        let top = after.snapshot.stack().end.plus_bytes(-(size_of_val(self.stack) as i64));
        let (old, new) = (
            self.stack.iter().copied(),
            after.snapshot.read_many::<Value>(top, self.stack.len() as u64),
        );
        let mut changes = (0..).zip(old.zip(new)).filter(|(_, (old, new))| old != new);
        match changes.find(|&(_, (old, _))| self.graph.heap_target(old).is_none()) {
            Some((index, (old, new))) => {
                Err(Fault::StackChanged { slot: top.plus_words(index), old, new }.into())
            }
            None => Ok(()),
        }
    }

    fn compare_graphs(&self, after: &HeapState) -> Verdict {
        let places = vec![None; (self.graph.extent_words() / MIN_OBJECT_WORDS) as usize + 1];
        let mut walk = Walk { before: self.graph, after, places, pending: Vec::new() };
        for &root in &self.graph.roots {
            let new =
                root.slot.map_or(after.snapshot.result(), |slot| after.snapshot.value_at(slot));
            walk.follow(
                Link::Root(root),
                root.slot.unwrap_or_default(),
                root.value,
                new.unwrap_or(Value(0)),
            )?;
        }
        // A GC word is the collector's own.
        let gc_word = after.snapshot.encoding().gc_word_index;
        while let Some((object, copy)) = walk.pending.pop() {
            for index in (0..object.shape.words()).filter(|&index| Some(index) != gc_word) {
                let word = object.address.plus_words(index);
                let old = self.graph.value_at(word).unwrap_or(Value(0));
                let slot = copy.plus_words(index);
                let new = after.graph.value_at(slot).unwrap_or(Value(0));
                match object.field_index(word).filter(|_| self.graph.heap_target(old).is_some()) {
                    Some(index) => {
                        walk.follow(Link::Field { owner: object, index }, slot, old, new)?
                    }
                    None if old != new => {
                        return Err(Fault::Changed { object, index, slot, old, new }.into());
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn check_placement(&self, after: &HeapState) -> Verdict {
        let (collector, run) = (&after.snapshot.program.collector, after.snapshot.run());
        let is_exact = collector.is_exact && !after.snapshot.is_minor();
        let as_it_was = |object| self.graph.recall(object).unwrap_or(object);
        let mut pieces = after.snapshot.free_list().map(|piece| piece.words).peekable();
        let mut previous: Option<Object> = None;
        for object in after.graph.objects() {
            if after.graph.is_garbage(object) {
                if is_exact {
                    return Err(Fault::Kept { object: as_it_was(object) }.into());
                }
                continue;
            }
            if let Some(other) =
                previous.replace(object).filter(|other| other.end() > object.address)
            {
                return Err(
                    Fault::Overlap { object: as_it_was(object), other: as_it_was(other) }.into()
                );
            }
            while pieces.next_if(|piece| piece.end <= object.address).is_some() {}
            let mut free = pieces.peek().into_iter().chain([&run]);
            if free.any(|free| free.start.max(object.address) < free.end.min(object.end())) {
                return Err(Fault::Exposed { object: as_it_was(object) }.into());
            }
        }
        Ok(())
    }
}

type Verdict = std::result::Result<(), Box<Fault>>;

struct Walk<'a> {
    before: &'a HeapGraph,
    after: &'a HeapState,
    /// By old address, where each object that has been met is now.
    places: Vec<Option<Address>>,
    pending: Vec<(Object, Address)>,
}

impl Walk<'_> {
    fn follow(&mut self, link: Link, slot: Address, old: Value, found: Value) -> Verdict {
        let Some(object) = self.before.target_of(old) else { return Ok(()) };
        let instead = self.after.graph.target_of(found);
        let Some(copy) = instead.filter(|copy| {
            copy.id == object.id
                && !copy.has_moved
                && self.after.snapshot.encoding().retarget(old, copy.address) == found
        }) else {
            return Err(Fault::Lost { link, slot, object, found, instead }.into());
        };
        if copy.shape.words() != object.shape.words() {
            return Err(Fault::Resized { object, words: copy.shape.words() }.into());
        }
        match self.places[self.before.entry(object)].replace(copy.address) {
            None => self.pending.push((object, copy.address)),
            Some(first) if first != copy.address => {
                return Err(Fault::Split { link, object, copies: [first, copy.address] }.into());
            }
            Some(_) => {}
        }
        Ok(())
    }
}

pub(super) fn stack_of(snapshot: &Snapshot) -> Vec<Value> {
    let stack = snapshot.stack();
    snapshot.read_many(stack.start, stack.end.words_from(stack.start))
}
