//! The places in the heap that the program and the collector are working at.

use super::super::focus::Focus;
use super::super::{Ink, Stage, Style, Wash};
use super::MOST_THINGS;
use garter_runtime::abi::{Address, WORD_BYTES};

pub struct Cursor {
    pub name: String,
    pub at: Address,
    pub kind: CursorKind,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CursorKind {
    /// `r15`.
    Top,
    /// `scan` or `free`, of a collector that is built in.
    Collector,
    /// A variable of a collector of the user's own, which could be an address.
    Variable,
}

pub fn of(stage: &Stage, focus: &Focus) -> Vec<Cursor> {
    let snapshot = stage.snapshot;
    let cursor = |kind, (name, at): (&str, Address)| Cursor {
        name: name.into(),
        at,
        kind,
        style: Ink::Collector.bold(),
    };
    let collectors = queue(stage).unwrap_or_else(|| focus.cursors.clone());
    let mut all: Vec<_> =
        collectors.into_iter().map(|it| cursor(CursorKind::Collector, it)).collect();
    // For a collector of the user's own, `r15` only carries what `alloc` returns.
    if snapshot.program.user.is_none() {
        let style = Ink::Register.bold().on(snapshot.ends_collection().then_some(Wash::Changed));
        all.push(Cursor { style, ..cursor(CursorKind::Top, ("r15", snapshot.top())) });
    }
    let variables = snapshot.collector_state().filter_map(|(name, word)| {
        let at = snapshot.numbered_address(word)?;
        let is_word = at > snapshot.heap_word(0) && at.0.is_multiple_of(WORD_BYTES);
        let is_boundary = stage.behaviour.is_some_and(|it| it.is_boundary(name));
        // Far more often than a cursor, that is a count.
        let is_inside = || snapshot.object_around(at).is_some_and(|it| it.address != at);
        (is_word && at <= snapshot.heap().end && !is_boundary && !is_inside()).then_some((name, at))
    });
    all.extend(variables.map(|it| cursor(CursorKind::Variable, it)));
    all
}

/// The ends of a copying collector's queue.
fn queue(stage: &Stage) -> Option<Vec<(&'static str, Address)>> {
    let snapshot = stage.snapshot;
    let scan = snapshot.queue_start().filter(|_| stage.view.quiz.is_none())?;
    let ends = std::iter::successors(Some(scan), |&at| Some(snapshot.object_at(at)?.end()));
    let is_original = |at| stage.graph.is_some_and(|it| it.object_at(at).is_some());
    let free =
        ends.take(MOST_THINGS).find(|&at| is_original(at) || snapshot.object_at(at).is_none());
    Some([("scan", scan)].into_iter().chain(free.map(|at| ("free", at))).collect())
}
