//! The life of one object, found by travelling: nothing about it was recorded as the program ran.
//!
//! An object's entry in the table of births changes exactly when it arrives at an address or leaves
//! it, so a watch on that entry follows it through every move. Being garbage is for ever, so the
//! step at which that begins is found by bisection.

use super::graph::HeapGraph;
use crate::{
    Direction, Happening, Object, Position, Result, SiteKind, Snapshot, Status, Step, Timeline,
    Triggers,
};
use garter_runtime::abi::{Address, Event, StepKind};

/// How far into the future of an endless program the search goes.
const LOOKAHEAD: Step = 1_000_000_000;

pub struct History {
    pub born: Incident,
    /// `born` is only the first step of a recording that began after the object did.
    pub is_older: bool,
    /// Each with the address that it left.
    pub moves: Vec<(Address, Incident)>,
    /// The first step at which nothing reaches it.
    pub unreachable: Option<Incident>,
    pub freed: Option<Incident>,
    /// If the search gave up before the run's end, where.
    pub searched_to: Option<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Incident {
    pub step: Step,
    pub line: u32,
    /// How many have begun.
    pub collections: u64,
    /// Where the object is, or last was.
    pub address: Address,
}

impl History {
    /// `object` is in the heap at the timeline's position. The timeline is left wherever the search ends.
    pub fn trace(timeline: &mut dyn Timeline, object: Object) -> Result<History> {
        let origin = timeline.snapshot().position();
        let mut moves = Vec::new();
        let born = trace_back(timeline, object, &mut moves)?;
        moves.reverse();
        timeline.seek(origin)?;
        let freed =
            trace_forward(timeline, object, origin.step.saturating_add(LOOKAHEAD), &mut moves)?;

        let last = timeline.snapshot();
        let (end, gave_up) =
            (last.position().step, freed.is_none() && last.status() == Status::Stopped);
        drop(last);
        let is_older = born.step == timeline.overview().first
            && !matches!(
                timeline.snapshot_at(born.step)?.happening(),
                Happening::Step { kind: StepKind::Allocate, .. }
            );
        let mut history = History {
            born,
            is_older,
            moves,
            unreachable: None,
            freed,
            searched_to: gave_up.then_some(end),
        };
        history.unreachable = history.first_step_as_garbage(
            timeline,
            freed.map_or(end, |freed| freed.step.saturating_sub(1)),
        )?;
        Ok(history)
    }

    fn address_at(&self, step: Step) -> Address {
        self.moves
            .iter()
            .rfind(|(_, arrival)| arrival.step <= step)
            .map_or(self.born.address, |(_, arrival)| arrival.address)
    }

    fn first_step_as_garbage(
        &self,
        timeline: &mut dyn Timeline,
        last: Step,
    ) -> Result<Option<Incident>> {
        let mut probe = |step: Step| -> Result<Option<Incident>> {
            let mut snapshot = timeline.snapshot_at(step)?;
            let truth = HeapGraph::position_for(&snapshot).step.max(self.born.step);
            if truth != step {
                snapshot = timeline.snapshot_at(truth)?;
            }
            let (graph, address) = (HeapGraph::of(&snapshot), self.address_at(truth));
            Ok(graph
                .object_at(address)
                .is_none_or(|object| graph.is_garbage(object))
                .then(|| Incident::at(&snapshot, address)))
        };
        let Some(mut garbage) = probe(last)? else { return Ok(None) };
        // Most objects die young, so the stride from birth doubles until it meets the bisection.
        let (mut live, mut stride) = (self.born.step, 1);
        while garbage.step > live + 1 {
            let step = live + stride.min((garbage.step - live) / 2);
            match probe(step)? {
                Some(earlier) => garbage = Incident { step: earlier.step.min(step), ..earlier },
                None => (live, stride) = (step, stride.saturating_mul(16)),
            }
        }
        Ok(Some(garbage))
    }
}

/// Adds the moves so far, latest first, and returns the birth.
fn trace_back(
    timeline: &mut dyn Timeline,
    object: Object,
    moves: &mut Vec<(Address, Incident)>,
) -> Result<Incident> {
    let mut address = object.address;
    loop {
        let here = timeline.snapshot();
        match here.happening() {
            Happening::Step { kind: StepKind::Allocate, value, .. }
                if here.heap_target(value) == Some(address) =>
            {
                return Ok(Incident::at(&here, address));
            }
            Happening::Event(Event::Move { from, to })
                if to == address
                    && from != to
                    && here.position().step > timeline.overview().first =>
            {
                moves.push((from, Incident::at(&here, address)));
                address = from;
                // That step also cleared the old entry, which the search must not take for the arrival.
                timeline.seek(Position::at(here.position().step.saturating_sub(1)))?;
                continue;
            }
            _ => drop(here),
        }
        let triggers = watch(timeline, object, address);
        if !timeline.search(Direction::Backward, 0, &triggers, &mut |_| true)? {
            return Ok(Incident::at(&timeline.snapshot(), address));
        }
    }
}

/// Adds the moves to come, and returns the step that frees it.
fn trace_forward(
    timeline: &mut dyn Timeline,
    object: Object,
    limit: Step,
    moves: &mut Vec<(Address, Incident)>,
) -> Result<Option<Incident>> {
    let mut address = object.address;
    while timeline.search(
        Direction::Forward,
        limit,
        &watch(timeline, object, address),
        &mut |_| true,
    )? {
        let here = timeline.snapshot();
        match here.happening() {
            Happening::Event(Event::Move { from, to }) if from == address => {
                moves.push((from, Incident::at(&here, to)));
                address = to;
            }
            _ => return Ok(Some(Incident::at(&here, address))),
        }
    }
    Ok(None)
}

fn watch(timeline: &dyn Timeline, object: Object, address: Address) -> Triggers {
    let mut filtered =
        timeline.program().sites_where(|site| matches!(site.kind, SiteKind::Event(_)));
    filtered.push(object.allocated_at);
    Triggers {
        filtered,
        words: vec![timeline.snapshot().presence_word(address)],
        ..Triggers::default()
    }
}

impl Incident {
    fn at(snapshot: &Snapshot, address: Address) -> Incident {
        let line = snapshot.line().map_or(0, |line| line.number);
        Incident {
            step: snapshot.position().step,
            line,
            collections: snapshot.collections(),
            address,
        }
    }
}
