//! The heap as a graph, and reachability in it.
//!
//! The search is the frontier form from Dang's "On the Algebraic Derivation of Garbage Collectors":
//!
//! ```text
//! p := roots;  r := all;
//! while p is not empty { r := r − p;  p := r ∩ successors(p) }
//! ```
//!
//! What is left in `r` is the garbage. The round in which an object leaves `r` is its distance from
//! a root, so the pointers that first reached each object form shortest paths.

use crate::{Frame, Object, ObjectId, Position, Program, Snapshot};
use garter_runtime::abi::{Address, Birth, MIN_OBJECT_WORDS, Phase, Value, WORD_BYTES};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub struct HeapGraph {
    pub position: Position,
    /// Those that point into the heap, from the top of the stack down.
    pub roots: Vec<Root>,
    pub frame_count: u64,
    pub outermost_frame: Option<Frame>,
    pub live: Usage,
    /// Of all objects, garbage included.
    pub object_words: u64,
    program: Arc<Program>,
    words: Vec<Value>,
    births: Vec<u32>,
    search: Search,
    object_count: u64,
    /// One for each word.
    live_bits: Vec<u64>,
    /// Sorted, with each object's word index.
    by_id: OnceLock<Vec<(ObjectId, u32)>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Root {
    /// `None` for `rax`.
    pub slot: Option<Address>,
    pub frame: Frame,
    pub value: Value,
}

/// Something that holds a pointer.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    Root(Root),
    Field { owner: Object, index: u64 },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub objects: u64,
    pub words: u64,
}

/// One entry for each [`MIN_OBJECT_WORDS`] of heap, which gives each object its own.
#[derive(Default)]
pub(super) struct Search {
    /// The round in which the object was in `p`, from 1. Zero while it is in `r`.
    rounds: Vec<u32>,
    /// What first reached it: in round 1 a root's index, and later its owner's word index.
    reached_by: Vec<u32>,
    /// How many objects had left `r` at the end of each round.
    totals: Vec<u32>,
    pub reached: Usage,
}

impl HeapGraph {
    /// The position whose graph is the truth at `snapshot`. While a collector is at work, pointers
    /// and objects disagree on purpose, so that is where the collection began.
    pub fn position_for(snapshot: &Snapshot) -> Position {
        match snapshot.phase() {
            None | Some(Phase::Done) => snapshot.position(),
            // It moves nothing, and the program changes the heap between its turns.
            _ if snapshot.program.collector.is_incremental => snapshot.position(),
            Some(_) => Position::at(snapshot.collection_step()).min(snapshot.position()),
        }
    }

    /// Takes time and memory in proportion to the heap and the stack.
    pub fn of(snapshot: &Snapshot) -> HeapGraph {
        let mut graph = HeapGraph {
            position: snapshot.position(),
            roots: Vec::new(),
            frame_count: 0,
            outermost_frame: None,
            live: Usage::default(),
            object_count: 0,
            object_words: 0,
            live_bits: Vec::new(),
            program: snapshot.program.clone(),
            words: snapshot.read_many(snapshot.heap_word(0), snapshot.extent_words()),
            births: snapshot.birth_entries(0..snapshot.extent_words()),
            search: Search::default(),
            by_id: OnceLock::new(),
        };
        graph.find_roots(snapshot);
        graph.search = graph.search_without(None);
        graph.live = graph.search.reached;
        let (mut object_count, mut object_words, mut live_bits) =
            (0, 0, vec![0; graph.words.len() / 64 + 1]);
        for object in graph.objects() {
            object_count += 1;
            object_words += object.shape.words();
            if graph.search.rounds[graph.entry(object)] > 0 {
                let first = u64::from(graph.word_index(object));
                bit_masks(first..first + object.shape.words())
                    .for_each(|(index, mask)| live_bits[index] |= mask);
            }
        }
        (graph.object_count, graph.object_words, graph.live_bits) =
            (object_count, object_words, live_bits);
        graph
    }

    pub fn extent_words(&self) -> u64 {
        self.words.len() as u64
    }

    #[inline]
    pub fn object_at(&self, address: Address) -> Option<Object> {
        let index = (self.program.encoding.heap_offset(address)? / WORD_BYTES) as usize;
        let birth = Birth { site: *self.births.get(index)?, serial: *self.births.get(index + 1)? };
        Object::recognise(
            &self.program,
            address,
            birth,
            *self.words.get(index)?,
            (self.words.len() - index) as u64,
        )
    }

    /// In order of address.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        let starts = (0..).zip(&self.births).filter(|&(_, &entry)| Object::starts_at(entry));
        starts.filter_map(|(index, _)| self.object_at(self.program.encoding.heap_word(index)))
    }

    pub fn find(&self, id: ObjectId) -> Option<Object> {
        let by_id = self.index_identities();
        let found = by_id.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        self.object_at(self.program.encoding.heap_word(by_id[found].1.into()))
    }

    /// Prepares [`HeapGraph::find`], so that the first call is as quick as the rest.
    pub fn index_identities(&self) -> &[(ObjectId, u32)] {
        self.by_id.get_or_init(|| {
            let mut all: Vec<_> =
                self.objects().map(|object| (object.id, self.word_index(object))).collect();
            all.sort();
            all
        })
    }

    /// `object` as it is in this graph, though it may have moved since.
    pub fn recall(&self, object: Object) -> Option<Object> {
        self.object_at(object.address)
            .filter(|same| same.id == object.id)
            .or_else(|| self.find(object.id))
    }

    /// The round of the search that reached `object`, from 1. `None` for garbage.
    pub fn round_of(&self, object: Object) -> Option<u32> {
        Some(self.search.rounds[self.entry(self.recall(object)?)]).filter(|&round| round > 0)
    }

    pub fn round_count(&self) -> u32 {
        self.search.totals.len() as u32
    }

    /// After `round` rounds, the objects in `p`, or else those in `r`.
    pub fn frontier(&self, round: u32, in_p: bool) -> impl Iterator<Item = Object> {
        self.objects().filter(move |&object| match self.round_of(object) {
            Some(own) if in_p => own == round + 1,
            own => !in_p && own.is_none_or(|own| own > round),
        })
    }

    /// The sizes of `p` and `r` after `round` rounds.
    pub fn frontier_sizes(&self, round: u32) -> [u64; 2] {
        let total = |rounds: u32| {
            self.search.totals[..rounds.min(self.round_count()) as usize]
                .last()
                .map_or(0, |&total| u64::from(total))
        };
        [total(round + 1) - total(round), self.object_count - total(round)]
    }

    /// How many of the words with these indices belong to live objects.
    pub fn live_words_in(&self, words: Range<u64>) -> u64 {
        let masks = bit_masks(words.start..words.end.min(self.extent_words()));
        masks.map(|(index, mask)| u64::from((self.live_bits[index] & mask).count_ones())).sum()
    }

    /// Whether an object starts in the words with these indices.
    pub fn has_object_in(&self, words: Range<u64>) -> bool {
        let births = self.births.get(words.start as usize..words.end as usize);
        births.is_some_and(|births| births.iter().any(|&entry| Object::starts_at(entry)))
    }

    pub fn is_garbage(&self, object: Object) -> bool {
        self.recall(object).is_some_and(|object| self.search.rounds[self.entry(object)] == 0)
    }

    #[inline]
    pub fn value_at(&self, address: Address) -> Option<Value> {
        self.words.get((self.program.encoding.heap_offset(address)? / WORD_BYTES) as usize).copied()
    }

    pub(super) fn heap_target(&self, value: Value) -> Option<Address> {
        self.program.encoding.heap_target(value)
    }

    pub fn target_of(&self, value: Value) -> Option<Object> {
        self.object_at(self.heap_target(value)?)
    }

    /// What first reached `object`: the last link of a shortest path to it.
    pub fn reached_by(&self, object: Object) -> Option<Link> {
        let object = self.recall(object)?;
        let by = self.search.reached_by[self.entry(object)];
        if self.round_of(object)? == 1 {
            return Some(Link::Root(self.roots[by as usize]));
        }
        let owner = self.object_at(self.program.encoding.heap_word(by.into()))?;
        let index =
            self.values(owner).position(|value| self.heap_target(value) == Some(object.address))?;
        Some(Link::Field { owner, index: index as u64 })
    }

    pub(super) fn values(&self, object: Object) -> impl Iterator<Item = Value> {
        let first = self.word_index(object) as usize + object.shape.prefix_words as usize;
        self.words[first..][..object.shape.value_count() as usize].iter().copied()
    }

    /// The search, as if `absent` were not there.
    pub(super) fn search_without(&self, absent: Option<Object>) -> Search {
        let entries = self.words.len() / MIN_OBJECT_WORDS as usize + 1;
        let mut search =
            Search { rounds: vec![0; entries], reached_by: vec![0; entries], ..Search::default() };
        let admit = |search: &mut Search, p: &mut Vec<Object>, value: Value, by: u32| {
            let round = search.totals.len() as u32 + 1;
            let in_r = |object: &Object| {
                search.rounds[self.entry(*object)] == 0 && Some(*object) != absent
            };
            if let Some(object) = self.target_of(value).filter(in_r) {
                (search.rounds[self.entry(object)], search.reached_by[self.entry(object)]) =
                    (round, by);
                search.reached.add(object);
                p.push(object);
            }
        };
        let (mut p, mut next_p) = (Vec::new(), Vec::new());
        // `rax` comes last, so that a path starts at a named root where one is as near.
        for (index, root) in (0..).zip(&self.roots) {
            admit(&mut search, &mut p, root.value, index);
        }
        while !p.is_empty() {
            search.totals.push(search.reached.objects as u32);
            for owner in p.drain(..) {
                self.values(owner).for_each(|value| {
                    admit(&mut search, &mut next_p, value, self.word_index(owner))
                });
            }
            std::mem::swap(&mut p, &mut next_p);
        }
        search
    }

    fn word_index(&self, object: Object) -> u32 {
        object.address.words_from(self.program.encoding.heap_start) as u32
    }

    /// An index that is the object's alone.
    pub(super) fn entry(&self, object: Object) -> usize {
        self.word_index(object) as usize / MIN_OBJECT_WORDS as usize
    }

    fn find_roots(&mut self, snapshot: &Snapshot) {
        let mut places_at = FxHashMap::default();
        for frame in snapshot.frames() {
            let places: &Vec<_> =
                places_at.entry((frame.pc, frame.function)).or_insert_with(|| {
                    frame.slots(&self.program).iter().map(|slot| slot.place).collect()
                });
            let slots =
                places.iter().filter_map(|&place| snapshot.program.address_of(place, frame.rbp));
            let roots = slots.filter_map(|slot| {
                Some(Root { slot: Some(slot), frame, value: snapshot.value_at(slot)? })
            });
            self.roots.extend(roots.filter(|root| snapshot.heap_target(root.value).is_some()));
            (self.frame_count, self.outermost_frame) = (self.frame_count + 1, Some(frame));
        }
        // Inlined calls share their host's frame, and several variables may share a value.
        self.roots.sort_by_key(|root| root.slot);
        self.roots.dedup_by_key(|root| root.slot);
        let rax = snapshot.result().filter(|&value| snapshot.heap_target(value).is_some());
        self.roots.extend(rax.zip(snapshot.frames().next()).map(|(value, frame)| Root {
            slot: None,
            frame,
            value,
        }));
    }
}

impl Usage {
    pub(super) fn add(&mut self, object: Object) {
        self.objects += 1;
        self.words += object.shape.words();
    }
}

/// The pieces of a bitmap that `bits` covers.
fn bit_masks(bits: Range<u64>) -> impl Iterator<Item = (usize, u64)> {
    (bits.start / 64..if bits.is_empty() { 0 } else { bits.end.div_ceil(64) }).map(move |index| {
        let (low, high) = (bits.start.saturating_sub(index * 64), (bits.end - index * 64).min(64));
        (index as usize, u64::MAX >> (64 - (high - low)) << low)
    })
}
