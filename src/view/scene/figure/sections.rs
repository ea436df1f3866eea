//! The parts of the heap that are drawn by themselves, such as from-space and to-space.

use super::super::{Ink, Stage};
use super::Behaviour;
use garter_runtime::abi::{Address, Phase, SpaceRole};
use std::ops::Range;

/// The only one of an undivided heap has no name.
pub struct Section {
    pub name: String,
    pub words: Range<Address>,
    /// New objects go here, and a collection empties it.
    pub is_allocating: bool,
    /// The collection that is under way may fill it up to here.
    pub reserved_end: Address,
}

impl Section {
    pub fn ink(&self) -> Ink {
        if self.is_allocating { Ink::Register } else { Ink::Collector }
    }

    fn new(name: &str, words: Range<Address>, is_allocating: bool) -> Section {
        Section { name: name.into(), reserved_end: words.start, words, is_allocating }
    }
}

/// In order of address.
pub fn of(stage: &Stage) -> Vec<Section> {
    let sections = inferred(stage).unwrap_or_else(|| declared(stage));
    if sections.is_empty() {
        return vec![Section::new("", stage.snapshot.heap(), false)];
    }
    sections
}

/// A space that is only kept spare counts as the end of the one before it.
fn declared(stage: &Stage) -> Vec<Section> {
    let (snapshot, spaces) = (stage.snapshot, stage.snapshot.spaces());
    let condemned = spaces.iter().filter(|(space, _)| space.role == SpaceRole::Allocating);
    let condemned: u64 = condemned
        .map(|(_, words)| snapshot.top().clamp(words.start, words.end).words_from(words.start))
        .sum();
    let is_tracing = snapshot.phase().is_some_and(Phase::is_tracing);
    let mut sections: Vec<Section> = Vec::new();
    for (space, words) in spaces {
        let is_allocating = space.role == SpaceRole::Allocating;
        let reserved_end = match sections.last_mut() {
            Some(last) if space.role == SpaceRole::Spare => {
                last.words.end = words.end.max(last.words.end);
                continue;
            }
            _ if is_allocating || !is_tracing => words.start,
            _ if snapshot.is_minor() => words.end.plus_words(condemned),
            _ => words.start.plus_words(condemned),
        };
        sections.push(Section { reserved_end, ..Section::new(&space.name, words, is_allocating) });
    }
    sections
}

/// Those of a collector of the user's own.
fn inferred(stage: &Stage) -> Option<Vec<Section>> {
    let (heap, boundary) = (stage.snapshot.heap(), stage.behaviour?.boundary(stage.snapshot)?);
    let (names, allocates_above) = match stage.behaviour? {
        Behaviour::Generations { is_nursery_above, .. } => (["old", "nursery"], *is_nursery_above),
        _ => {
            // During a collection, the graph is of the heap as that found it.
            let present = stage.graph?.objects().filter(|it| !it.has_moved);
            let youngest = present.max_by_key(|it| it.id);
            (["to-space", "from-space"], youngest.is_some_and(|it| it.address >= boundary))
        }
    };
    let parts = [(heap.start..boundary, !allocates_above), (boundary..heap.end, allocates_above)];
    let section = |(words, is_allocating)| {
        Section::new(names[usize::from(is_allocating)], words, is_allocating)
    };
    Some(parts.map(section).into())
}
