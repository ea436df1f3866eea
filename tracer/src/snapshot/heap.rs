//! The objects in the heap, their identities, and what the collector has noted about them.

use super::Snapshot;
use crate::{FunctionId, SiteId};
use garter_runtime::abi::{Address, Birth, Kind, ObjectId, Shape, Value, WORD_BYTES};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub id: ObjectId,
    pub address: Address,
    pub shape: Shape,
    pub allocated_at: SiteId,
    /// A collector of the user's own has copied it, and this is what it left behind.
    pub has_moved: bool,
}

impl Snapshot {
    pub fn heap_words(&self) -> u64 {
        self.moment.state.heap_words
    }

    /// The program's `r15`.
    pub fn top(&self) -> Address {
        Address(self.program_register(self.program.runtime.top_register, self.moment.state.top.0))
    }

    /// The address of the heap's word with this index.
    pub fn heap_word(&self, index: u64) -> Address {
        self.encoding().heap_word(index)
    }

    pub fn heap(&self) -> Range<Address> {
        self.heap_word(0)..self.heap_word(self.heap_words())
    }

    /// As opposed to on the stack or in a register. The heap may have yet to grow that far.
    pub fn is_in_heap(&self, address: Address) -> bool {
        self.encoding().heap_offset(address).is_some()
    }

    /// Where `value` points, if that is into the heap.
    pub fn heap_target(&self, value: Value) -> Option<Address> {
        self.encoding().heap_target(value)
    }

    pub fn target_of(&self, value: Value) -> Option<Object> {
        self.object_at(self.heap_target(value)?)
    }

    /// A word that changes exactly when an object arrives at `address` or leaves it.
    pub fn presence_word(&self, address: Address) -> Address {
        self.entry(self.program.runtime.births, self.index_of(address))
    }

    /// The table of births, for the heap's words with these indices.
    pub(crate) fn birth_entries(&self, words: Range<u64>) -> Vec<u32> {
        self.read_many(self.presence_word(self.heap_word(words.start)), words.end - words.start)
    }

    /// The object that starts at `address`.
    pub fn object_at(&self, address: Address) -> Option<Object> {
        let index =
            self.encoding().heap_offset(address).filter(|offset| offset % WORD_BYTES == 0)?
                / WORD_BYTES;
        let room = self.heap_words().checked_sub(index)?;
        Object::recognise(
            &self.program,
            address,
            self.read(self.presence_word(address))?,
            self.read(address)?,
            room,
        )
    }

    /// The object that the word at `address` is part of.
    pub fn object_around(&self, address: Address) -> Option<Object> {
        let mut end =
            (self.encoding().heap_offset(address)? / WORD_BYTES + 1).min(self.extent_words());
        let mut reach = 64;
        while end > 0 {
            let start = end.saturating_sub(reach);
            let births = self.birth_entries(start..end);
            if let Some(index) = births.iter().rposition(|&entry| Object::starts_at(entry)) {
                return self
                    .object_at(self.heap_word(start + index as u64))
                    .filter(|object| address < object.end());
            }
            (end, reach) = (start, (reach * 8).min(1 << 16));
        }
        None
    }

    /// The object called `id`, which was at `last_known`. If it has moved since, it is looked for nearby.
    pub fn locate(&self, id: ObjectId, last_known: Address) -> Option<Object> {
        const NEAR_WORDS: i64 = 4096;
        let is_it = |object: &Object| object.id == id;
        let near = || {
            self.objects_between(
                last_known.plus_bytes(-8 * NEAR_WORDS).max(self.heap_word(0)),
                last_known.plus_bytes(8 * NEAR_WORDS),
            )
        };
        self.object_at(last_known).filter(is_it).or_else(|| near().find(is_it))
    }

    /// The object called `id`, however far it has moved from `last_known`. That takes a pass over
    /// the table of births, which is much quicker than making a graph.
    pub fn find(&self, id: ObjectId, last_known: Address) -> Option<Object> {
        let at = |address| self.object_at(address).filter(|it| it.id == id && !it.has_moved);
        at(last_known).or_else(|| {
            let births = self.birth_entries(0..self.extent_words());
            let mut entries = (0..).zip(births.windows(2));
            entries.find_map(|(index, entry)| {
                (entry[1] >> 1 == id.0).then(|| at(self.heap_word(index)))?
            })
        })
    }

    /// In order of address.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        const PIECE_WORDS: u64 = 1 << 16;
        let extent = self.extent_words();
        let entries = move |first: u64| {
            (first..).zip(self.birth_entries(first..extent.min(first + PIECE_WORDS)))
        };
        let entries = (0..extent).step_by(PIECE_WORDS as usize).flat_map(entries);
        let starts = entries.filter(|&(_, entry)| Object::starts_at(entry));
        // A wrecked heap may claim that one object starts inside another.
        let mut next = self.heap_word(0);
        starts.filter_map(move |(index, _)| {
            let object = self.object_at(self.heap_word(index)).filter(|it| it.address >= next)?;
            next = object.end();
            Some(object)
        })
    }

    /// The objects that have a word in `from..to`, in order.
    pub fn objects_between(&self, from: Address, to: Address) -> impl Iterator<Item = Object> {
        let mut next = self.object_around(from).map_or(from, |first| first.address);
        let to = to.min(self.heap_word(self.extent_words()));
        std::iter::from_fn(move || {
            while next < to {
                let object = self.object_at(next);
                next = object.map_or(next.plus_words(1), |object| object.end());
                if object.is_some() {
                    return object;
                }
            }
            None
        })
    }

    pub fn is_marked(&self, object: Object) -> bool {
        match self.encoding().gc_word(object.address) {
            None => self.table_entry(self.mark_table(), object.address).raw != 0,
            Some(word) => self.raw_word(word) & 1 != 0,
        }
    }

    pub fn forwarding_address(&self, object: Object) -> Option<Address> {
        match self.encoding().gc_word(object.address) {
            None => self.forwarded_by(&self.table_entry(self.forward_table(), object.address)),
            // Zero is an address only for the object that was the last to be given it.
            Some(_) if self.program.user.is_some() => {
                let word = self.gc_word(object.address)?;
                let is_zero =
                    word.is_marked && self.moment.state.user.forwarded_to_zero == object.address;
                (word.forward_bytes != 0 || is_zero)
                    .then(|| self.heap_word(0).plus_bytes(word.forward_bytes))
            }
            Some(word) => Some(Address(self.read::<u64>(word)? & !1)).filter(|to| to.0 != 0),
        }
    }

    /// The grey objects, next to be scanned first.
    pub fn worklist(&self) -> impl ExactSizeIterator<Item = Address> {
        let indices = (0..self.moment.state.worklist_length as usize).rev();
        indices.map(|index| {
            self.read(self.program.runtime.worklist.plus_words(index as u64)).unwrap_or_default()
        })
    }

    /// The shape of any object, static ones included.
    pub fn shape_at(&self, address: Address) -> Option<Shape> {
        self.encoding().shape_of(self.read(address)?)
    }

    /// The function that the closure at `address` runs.
    pub fn closure_code(&self, address: Address) -> Option<FunctionId> {
        let shape = self.shape_at(address).filter(|shape| shape.kind == Kind::Closure)?;
        self.program.function_at(self.read(address.plus_words(shape.prefix_words - 1))?)
    }

    fn index_of(&self, word: Address) -> u64 {
        word.words_from(self.heap_word(0))
    }

    /// In a table of `u32`s.
    fn entry(&self, table: Address, index: u64) -> Address {
        Address(table.0.wrapping_add(index.wrapping_mul(4)))
    }
}

impl Object {
    /// `None` unless `birth` starts an object whose first word makes sense and that fits in `room_words`.
    #[inline(always)]
    pub(crate) fn recognise(
        program: &crate::Program,
        address: Address,
        birth: Birth,
        first_word: Value,
        room_words: u64,
    ) -> Option<Object> {
        let allocated_at = program
            .site_numbered((birth.site & !Birth::HAS_MOVED) >> 1)
            .filter(|_| Object::starts_at(birth.site))?;
        let shape =
            program.encoding.shape_of(first_word).filter(|shape| shape.words() <= room_words)?;
        let has_moved = birth.site & Birth::HAS_MOVED != 0;
        Some(Object { id: ObjectId(birth.serial >> 1), address, shape, allocated_at, has_moved })
    }

    /// Whether an object starts at the word that has this entry in the table of births.
    pub(crate) fn starts_at(entry: u32) -> bool {
        entry & 1 == 1
    }

    pub fn end(self) -> Address {
        self.address.plus_words(self.shape.words())
    }

    /// The addresses of the words that hold values.
    pub fn fields(self) -> impl Iterator<Item = Address> {
        (0..self.shape.value_count()).map(move |index| self.shape.field(self.address, index))
    }

    /// Which field is at `address`, if one is.
    pub fn field_index(self, address: Address) -> Option<u64> {
        Some(address.words_from(self.shape.field(self.address, 0)))
            .filter(|&index| index < self.shape.value_count())
    }
}
