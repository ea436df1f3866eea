//! A heap of pairs as a graph, and the program that builds it and has it collected.

use super::question::Question;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub const ROOT_NAMES: [&str; 3] = ["x", "y", "z"];

/// How many pairs are allocated before this one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(pub usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Nil,
    Number(u8),
    Pointer(Place),
}

#[derive(Clone, Default)]
pub struct Sketch {
    /// A place that is missing holds a pair that dies before the heap is prepared.
    pub pairs: BTreeMap<Place, [Field; 2]>,
    pub roots: Vec<Field>,
    pub store: Option<Store>,
}

/// What the program does during marking: it puts a new pair in a field of a root's object.
#[derive(Clone, Copy)]
pub struct Store {
    pub root_index: usize,
    pub field_index: usize,
    pub number: u8,
}

impl Sketch {
    pub fn program(&self, question: Question) -> String {
        // The collector visits the newest variable first.
        let roots: Vec<_> = ROOT_NAMES.iter().rev().map(|name| format!("{name} = nil")).collect();
        let mut lines = vec![format!("let {} in (", roots.join(", "))];
        let prepared = question.pairs_before_preparing();
        let count = self.pairs.keys().last().map_or(0, |last| last.0 + 1);
        for place in (0..count.max(prepared.unwrap_or(0))).map(Place) {
            lines.push(match self.pairs.contains_key(&place) {
                true => format!("let {place} = (nil, nil) in"),
                false => "(nil, nil);".into(),
            });
            lines.extend((prepared == Some(place.0 + 1)).then(|| "gc();".into()));
        }
        for (place, [first, second]) in &self.pairs {
            lines.push(format!("{place}[0] := {first}; {place}[1] := {second};"));
        }
        let roots = ROOT_NAMES.iter().zip(&self.roots);
        lines.extend(roots.map(|(name, value)| format!("{name} := {value};")));
        lines.push("nil);".into());
        lines.extend(self.store.map(|store| format!("{store};")));
        // `gc()` asks for a major collection. A minor one needs a pair that does not fit.
        lines.push(if question == Question::Promote { "(0, 0); 0" } else { "gc(); 0" }.into());
        lines.join("\n")
    }

    pub fn targets(&self, place: Place) -> impl Iterator<Item = Place> {
        self.pairs[&place].into_iter().filter_map(Field::target)
    }

    /// `starts`, then what those point to, and so on. No pair comes twice.
    pub fn rounds_from(&self, starts: impl IntoIterator<Item = Place>) -> Vec<Vec<Place>> {
        let (mut seen, mut rounds) = (BTreeSet::new(), Vec::new());
        let mut round: Vec<_> = starts.into_iter().filter(|&it| seen.insert(it)).collect();
        while !round.is_empty() {
            let next = round.iter().flat_map(|&it| self.targets(it)).filter(|&it| seen.insert(it));
            let next = next.collect();
            rounds.push(std::mem::replace(&mut round, next));
        }
        rounds
    }

    pub fn reachable_count(&self) -> usize {
        self.rounds_from(self.roots.iter().filter_map(|root| root.target())).concat().len()
    }

    pub fn is_on_cycle(&self, place: Place) -> bool {
        self.rounds_from(self.targets(place)).concat().contains(&place)
    }
}

impl Field {
    pub fn target(self) -> Option<Place> {
        if let Field::Pointer(place) = self { Some(place) } else { None }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "p{}", self.0)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Field::Nil => write!(out, "nil"),
            Field::Number(number) => write!(out, "{number}"),
            Field::Pointer(place) => write!(out, "{place}"),
        }
    }
}

impl fmt::Display for Store {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Store { root_index, field_index, number } = *self;
        write!(out, "{}[{field_index}] := ({number}, nil)", ROOT_NAMES[root_index])
    }
}
