//! Which code lies in which scope.

use crate::ssa::{Function, ScopeId};
use crate::x86::FunctionListing;
use la_arena::{ArenaMap, Idx};
use std::ops::Range;

/// Of addresses, in order.
pub type Ranges = Vec<Range<u32>>;

pub enum Crossing {
    Enter,
    Leave,
}

/// With the scopes inside it. One that has no code is left out.
pub fn of_scopes(function: &Function, placed: &FunctionListing) -> ArenaMap<ScopeId, Ranges> {
    let mut extents: ArenaMap<ScopeId, Ranges> = ArenaMap::default();
    let marks = placed
        .scopes
        .iter()
        .filter(|(at, _)| *at < placed.code.end)
        .map(|&(at, scope)| (at, Some(scope)));
    let marks = marks.chain([(placed.code.end, None)]);
    sweep(
        marks,
        |scope| function.scopes[scope].parent,
        |crossing, scope, at| {
            let ranges = extents.entry(scope).or_default();
            match (crossing, ranges.last_mut()) {
                (Crossing::Leave, Some(last)) => last.end = at,
                _ => ranges.push(at..at),
            }
        },
    );
    extents
}

/// Goes through a tree from each marked node to the next, by way of their nearest common ancestor,
/// and says at which address it crosses each node's border. A parent must be older than its children.
pub fn sweep<T>(
    marks: impl Iterator<Item = (u32, Option<Idx<T>>)>,
    parent: impl Fn(Idx<T>) -> Option<Idx<T>>,
    mut cross: impl FnMut(Crossing, Idx<T>, u32),
) {
    let (mut current, mut descent) = (None, Vec::new());
    for (at, marked) in marks {
        let (mut from, mut to) = (std::mem::replace(&mut current, marked), marked);
        while let Some(younger) = from.max(to).filter(|_| from != to) {
            if from > to {
                cross(Crossing::Leave, younger, at);
                from = parent(younger);
            } else {
                descent.push(younger);
                to = parent(younger);
            }
        }
        descent.drain(..).rev().for_each(|node| cross(Crossing::Enter, node, at));
    }
}

/// The parts of `stays`, which are in order, that lie in `window`.
pub fn clip<T>(
    stays: &[T],
    range: impl Fn(&T) -> &Range<u32>,
    window: Range<u32>,
) -> impl Iterator<Item = (Range<u32>, &T)> {
    let first = stays.partition_point(|stay| range(stay).end <= window.start);
    let clipped = stays[first..].iter().map(move |stay| {
        (range(stay).start.max(window.start)..range(stay).end.min(window.end), stay)
    });
    clipped.take_while(|(range, _)| !range.is_empty())
}
