//! The objects in the heap, their identities, and what the collector has noted about them.

use super::Snapshot;
use crate::{FunctionId, SiteId};
use garter_runtime::abi::memory_map::{BIRTHS, HEAP, WORKLIST, entry_for, forward_entry, mark_bit};
use garter_runtime::abi::{Address, Birth, Collector, Kind, Layout, ObjectId, Shape, WORD_BYTES};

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

    /// The program's `r15`, which the runtime keeps in memory while it runs.
    pub fn top(&self) -> Address {
        let saved = self.moment.state.entry_rsp.0 != 0;
        if saved { self.moment.state.top } else { Address(self.moment.registers.numbered[7]) }
    }

    /// The object that starts at `address`.
    pub fn object_at(&self, address: Address) -> Option<Object> {
        let index = address.heap_offset().filter(|offset| offset % WORD_BYTES == 0)? / WORD_BYTES;
        let room = self.heap_words().checked_sub(index)?;
        Object::recognise(
            &self.program,
            address,
            self.read(entry_for(BIRTHS, address))?,
            self.read(address)?,
            room,
        )
    }

    /// The object that the word at `address` is part of.
    pub fn object_around(&self, address: Address) -> Option<Object> {
        let mut end = (address.heap_offset()? / WORD_BYTES + 1).min(self.extent_words());
        let mut reach = 64;
        while end > 0 {
            let start = end.saturating_sub(reach);
            let births: Vec<u32> =
                self.read_many(entry_for(BIRTHS, HEAP.plus_words(start)), end - start);
            if let Some(index) = births.iter().rposition(|entry| entry & 1 == 1) {
                return self
                    .object_at(HEAP.plus_words(start + index as u64))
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
                last_known.plus_bytes(-8 * NEAR_WORDS).max(HEAP),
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
            let births: Vec<u32> = self.read_many(BIRTHS, self.extent_words());
            let mut entries = (0..).zip(births.windows(2));
            entries.find_map(|(index, entry)| {
                (entry[1] >> 1 == id.0).then(|| at(HEAP.plus_words(index)))?
            })
        })
    }

    /// In order of address.
    pub fn objects(&self) -> impl Iterator<Item = Object> {
        self.objects_between(HEAP, HEAP.plus_words(self.extent_words()))
    }

    /// The objects that have a word in `from..to`, in order.
    pub fn objects_between(&self, from: Address, to: Address) -> impl Iterator<Item = Object> {
        let mut next = self.object_around(from).map_or(from, |first| first.address);
        let to = to.min(HEAP.plus_words(self.extent_words()));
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
        let (word, bit) = match self.program.layout {
            Layout::Bare => mark_bit(object.address),
            Layout::Headed => (object.address.plus_words(1), 1),
        };
        self.read::<u64>(word).is_some_and(|word| word & bit != 0)
    }

    pub fn forwarding_address(&self, object: Object) -> Option<Address> {
        match self.program.layout {
            Layout::Bare => Some(HEAP.plus_words(
                self.read::<u32>(forward_entry(object.address))?.checked_sub(1)?.into(),
            )),
            // Its GC word has the address as a number. Zero is one only if it was the last to be given that.
            _ if self.program.collector == Collector::User => {
                let word = self.read::<u64>(object.address.plus_words(1))?;
                let is_zero =
                    word == 1 && self.moment.state.user.forwarded_to_zero == object.address;
                (word > 1 || is_zero).then(|| HEAP.plus_bytes(word as i64 >> 1))
            }
            Layout::Headed => Some(Address(self.read::<u64>(object.address.plus_words(1))? & !1))
                .filter(|to| to.0 != 0),
        }
    }

    /// The grey objects, next to be scanned first.
    pub fn worklist(&self) -> impl ExactSizeIterator<Item = Address> {
        let indices = (0..self.moment.state.worklist_length as usize).rev();
        indices.map(|index| self.read(WORKLIST.plus_words(index as u64)).unwrap_or_default())
    }

    /// The shape of any object, static ones included.
    pub fn shape_at(&self, address: Address) -> Option<Shape> {
        self.program.layout.shape_of(self.read(address)?)
    }

    /// The function that the closure at `address` runs.
    pub fn closure_code(&self, address: Address) -> Option<FunctionId> {
        let shape = self.shape_at(address).filter(|shape| shape.kind == Kind::Closure)?;
        self.program.function_at(self.read(address.plus_words(shape.prefix_words - 1))?)
    }
}

impl Object {
    /// `None` unless `birth` starts an object whose first word makes sense and that fits in `room_words`.
    pub(crate) fn recognise(
        program: &crate::Program,
        address: Address,
        birth: Birth,
        first_word: u64,
        room_words: u64,
    ) -> Option<Object> {
        let allocated_at = program
            .site_numbered((birth.site & !Birth::HAS_MOVED) >> 1)
            .filter(|_| birth.site & 1 == 1)?;
        let shape =
            program.layout.shape_of(first_word).filter(|shape| shape.words() <= room_words)?;
        let has_moved = birth.site & Birth::HAS_MOVED != 0;
        Some(Object { id: ObjectId(birth.serial >> 1), address, shape, allocated_at, has_moved })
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
