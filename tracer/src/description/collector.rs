//! What a collector declares about itself. Sentences, pictures and checks go by this, not by its name.

use super::records::bytes_of;
use super::text::{Description, wrong};
use crate::Result;
use garter_runtime::abi::{Address, FreeWords, Phase, SpaceRole};

#[derive(Clone, Debug)]
pub struct CollectorTraits {
    pub name: String,
    /// Of a whole collection. Empty if it never collects.
    pub phases: Vec<Phase>,
    /// Empty unless it has generations.
    pub minor_phases: Vec<Phase>,
    pub free_words: FreeWords,
    pub spaces: Vec<Space>,
    /// A whole collection leaves no garbage.
    pub is_exact: bool,
    /// It takes any stack word that could be a pointer for one.
    pub is_conservative: bool,
    /// The program runs between its turns, and it moves nothing.
    pub is_incremental: bool,
    /// It divides the heap into blocks, and those into lines.
    pub has_blocks: bool,
    /// It moves objects and leaves the pointers to them, to show what happens then.
    pub skips_redirecting: bool,
}

/// A named part of the heap, such as a nursery.
#[derive(Clone, Debug)]
pub struct Space {
    pub name: String,
    pub role: SpaceRole,
    pub(crate) bounds: [Bound; 2],
}

/// A sum of terms, each with whether it is subtracted.
#[derive(Clone, Debug)]
pub(crate) struct Bound(Vec<(bool, Term)>);

#[derive(Clone, Copy, Debug)]
enum Term {
    HeapStart,
    HeapEnd,
    /// The word at this address.
    Variable(Address),
}

impl CollectorTraits {
    pub(crate) fn new(description: Description, code: u32) -> Result<CollectorTraits> {
        let key = |name: &str| format!("collector.{code}.{name}");
        let traits: Vec<_> = description.words(&key("traits"))?.collect();
        let space = |name: &str| {
            let key = |part: &str| key(&format!("space.{name}.{part}"));
            let bounds =
                [Bound::new(description, &key("start"))?, Bound::new(description, &key("end"))?];
            Ok(Space { name: name.into(), role: only(description, &key("role"))?, bounds })
        };
        Ok(CollectorTraits {
            name: description.text(&key("name"))?.into(),
            phases: description.variants(&key("phases"))?,
            minor_phases: description.variants(&key("minor_phases"))?,
            free_words: only(description, &key("free_words"))?,
            spaces: description.words(&key("spaces"))?.map(space).collect::<Result<_>>()?,
            is_exact: traits.contains(&"exact"),
            is_conservative: traits.contains(&"conservative"),
            is_incremental: traits.contains(&"incremental"),
            has_blocks: traits.contains(&"blocks"),
            skips_redirecting: traits.contains(&"skips_redirecting"),
        })
    }

    /// Of a minor collection, or of a whole one.
    pub fn phases(&self, is_minor: bool) -> &[Phase] {
        if is_minor && self.has_generations() { &self.minor_phases } else { &self.phases }
    }

    pub fn never_collects(&self) -> bool {
        self.phases.is_empty()
    }

    pub fn has_generations(&self) -> bool {
        !self.minor_phases.is_empty()
    }

    pub fn has_free_list(&self) -> bool {
        self.free_words == FreeWords::OnAList
    }

    /// Whether every object lies below the next free word.
    pub fn is_compact(&self) -> bool {
        self.free_words == FreeWords::AboveTheObjects
    }
}

impl Bound {
    /// As in `heap_start + upper_half - from_space`.
    fn new(description: Description, key: &str) -> Result<Bound> {
        let words: Vec<_> = ["+"].into_iter().chain(description.words(key)?).collect();
        let term = |pair: &[&str]| match *pair {
            [sign @ ("+" | "-"), name] => Ok((sign == "-", Term::new(description, name)?)),
            _ => Err(wrong(key)),
        };
        words.chunks(2).map(term).collect::<Result<_>>().map(Bound)
    }

    pub fn address(
        &self,
        heap: &std::ops::Range<Address>,
        word_at: impl Fn(Address) -> u64,
    ) -> Address {
        let sum = self.0.iter().fold(0u64, |sum, &(is_subtracted, term)| {
            let word = match term {
                Term::HeapStart => heap.start.0,
                Term::HeapEnd => heap.end.0,
                Term::Variable(address) => word_at(address),
            };
            if is_subtracted { sum.wrapping_sub(word) } else { sum.wrapping_add(word) }
        });
        Address(sum).clamp(heap.start, heap.end)
    }
}

impl Term {
    fn new(description: Description, name: &str) -> Result<Term> {
        Ok(match name {
            "heap_start" => Term::HeapStart,
            "heap_end" => Term::HeapEnd,
            _ => {
                let offset = bytes_of(description, &format!("State.spaces.{name}"))?.start;
                Term::Variable(description.address("state")?.plus_bytes(offset as i64))
            }
        })
    }
}

fn only<T: garter_runtime::abi::Coded>(description: Description, key: &str) -> Result<T> {
    description.variants(key)?.pop().ok_or_else(|| wrong(key))
}
