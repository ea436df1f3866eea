//! The parts that collectors are made of: the heap, its objects, their marks, and the roots.

mod births;
mod marks;
mod object;
pub mod roots;

pub use object::Object;

use crate::abi::memory_map::{BIRTHS, FORWARDS, HEAP, MARKS, WORKLIST};
use crate::abi::{Address, Layout, WORD_BYTES};
use crate::machine::memory::{Refused, Region, WordStack, state};
use crate::machine::{LAYOUT, TRACED};

/// The words from [`HEAP`] up, with the side tables that grow along with them.
pub struct Heap {
    words: Region,
    marks: Region,
    forwards: Region,
    births: Region,
}

/// Objects that are marked but whose fields are not yet visited: the grey ones.
pub struct Worklist(WordStack);

impl Heap {
    pub const fn new() -> Heap {
        Heap {
            words: Region::new(HEAP),
            marks: Region::new(MARKS),
            forwards: Region::new(FORWARDS),
            births: Region::new(BIRTHS),
        }
    }

    pub fn size_words(&self) -> u64 {
        state!(heap_words).get()
    }

    /// Where the next object will go: `r15`.
    pub fn top(&self) -> Address {
        state!(top).get()
    }

    pub fn end(&self) -> Address {
        HEAP.plus_words(self.size_words())
    }

    pub fn used_words(&self) -> u64 {
        self.top().words_from(HEAP)
    }

    pub fn free_words(&self) -> u64 {
        self.end().words_from(self.top())
    }

    pub fn grow_to(&mut self, words: u64) -> Result<(), Refused> {
        self.words.cover(words * WORD_BYTES)?;
        if LAYOUT == Layout::Bare {
            self.marks.cover(words.div_ceil(8))?;
            self.forwards.cover(words * 4)?;
        }
        if TRACED {
            self.births.cover(words * 4)?;
        }
        state!(heap_words).set(words);
        Ok(())
    }

    /// Frees everything from `top` up.
    pub fn rewind(&mut self, top: Address) {
        births::erase(top, self.top());
        state!(top).set(top);
    }

    /// The marked objects in address order. Each may be moved down before the next is asked for.
    pub fn marked_objects(&self) -> impl Iterator<Item = Object> + use<> {
        let (mut from, top) = (HEAP, self.top());
        core::iter::from_fn(move || {
            let object = marks::next_marked(from, top)?;
            from = object.end();
            Some(object)
        })
    }
}

impl Worklist {
    pub const fn new() -> Worklist {
        Worklist(WordStack::new(WORKLIST))
    }

    #[inline(always)]
    pub fn push(&mut self, object: Object) -> Result<(), Refused> {
        self.0.push(object.address().0)?;
        self.publish_length();
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Object> {
        let address = Address(self.0.pop()?);
        self.publish_length();
        Some(Object::at(address))
    }

    #[inline(always)]
    fn publish_length(&self) {
        if TRACED {
            state!(worklist_length).set(self.0.length());
        }
    }
}
