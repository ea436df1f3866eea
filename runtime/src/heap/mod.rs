//! The parts that collectors are made of: the heap, its objects, their marks, and the roots.

mod births;
pub mod literals;
mod marks;
mod object;
pub mod roots;
pub mod scratch;

pub use marks::WordFlags;
pub use object::Object;

use crate::abi::memory_map::{BIRTHS, FORWARDS, HEAP, MARKS, WORKLIST};
use crate::abi::{Address, Layout, WORD_BYTES};
use crate::machine::memory::{Refused, Region, WordStack, config, state};
use crate::machine::{LAYOUT, TRACED};
use core::ops::Range;

/// The words from [`HEAP`] up, with the side tables that grow along with them.
pub struct Heap {
    pub worklist: Worklist,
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
            worklist: Worklist(WordStack::new(WORKLIST)),
            words: Region::new(HEAP),
            marks: Region::new(MARKS),
            forwards: Region::new(FORWARDS),
            births: Region::new(BIRTHS),
        }
    }

    pub fn start(&mut self, words: u64) -> Result<(), Refused> {
        state!(top).set(HEAP);
        self.set_run(HEAP..HEAP);
        self.grow_to(words)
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

    /// By objects, whether or not they are live.
    pub fn used_words(&self) -> u64 {
        used_words()
    }

    pub fn set_used_words(&mut self, words: u64) {
        state!(spaces.used_offset).set(words.wrapping_sub(self.top().words_from(HEAP)));
    }

    /// What is left of the program's run.
    pub fn run_words(&self) -> u64 {
        state!(spaces.run_end).get().words_from(self.top())
    }

    /// Gives the program these free words to bump through.
    pub fn set_run(&mut self, run: Range<Address>) {
        let used_words = self.used_words();
        state!(top).set(run.start);
        state!(spaces.run_end).set(run.end);
        self.set_used_words(used_words);
        self.call_back_after(u64::MAX);
    }

    /// Makes the program come back to the runtime once it has allocated `words` of its run.
    pub fn call_back_after(&mut self, words: u64) {
        // Under stress nothing ever seems to fit, so every allocation comes back.
        let words = if config().stress != 0 { 0 } else { words.min(self.run_words()) };
        state!(limit).set(self.top().plus_words(words));
    }

    pub fn grow_to(&mut self, words: u64) -> Result<(), Refused> {
        self.words.cover(words * WORD_BYTES)?;
        self.marks.cover(words.div_ceil(8))?;
        if LAYOUT == Layout::Bare {
            self.forwards.cover(words.div_ceil(2) * 4)?;
        }
        if TRACED {
            self.births.cover(words * 4)?;
        }
        state!(heap_words).set(words);
        Ok(())
    }

    /// The objects in `words` are no more.
    #[inline(always)]
    pub fn release(&self, words: Range<Address>) {
        births::release(words);
    }

    /// The marked objects below `end`, in order. Each may be moved down before the next is asked for.
    pub fn marked_objects(&self, end: Address) -> impl Iterator<Item = Object> + use<> {
        marks::marked_objects(end)
    }
}

impl Worklist {
    pub fn is_empty(&self) -> bool {
        self.0.length() == 0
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

/// As [`Heap::used_words`], for code that holds no heap.
pub fn used_words() -> u64 {
    state!(top).get().words_from(HEAP).wrapping_add(state!(spaces.used_offset).get())
}
