//! Questions about the heap: which object is meant, why it is alive, its history, and a profile.

use super::error::{Mistake, Result};
use super::evaluate;
use super::state::Engine;
use garter_runtime::abi::Address;
use garter_tracer::{
    Grain, HeapGraph, History, Incident, Inspection, Object, ObjectId, Program, Usage,
};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct Life {
    pub history: History,
    /// The events that have been given bookmarks, in order of step.
    pub bookmarked: Vec<(LifeEvent, Incident)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LifeEvent {
    Born,
    /// Its moves are counted from 1.
    Moved {
        number: usize,
        from: Address,
    },
    /// It became unreachable.
    Lost,
    Freed,
}

/// What one line has allocated that is still in the heap.
pub struct LineUsage {
    pub line: u32,
    pub live: Usage,
    pub garbage: Usage,
}

/// What keeps an object alive. `None` if it is not in `graph`.
///
/// This and [`profile`] take a graph because a large one is slow to make, and the caller decides
/// when that is done.
pub fn why(graph: &HeapGraph, object: ObjectId) -> Option<Inspection> {
    graph.inspect(graph.find(object)?)
}

/// The lines with the most live words come first.
pub fn profile(graph: &HeapGraph, program: &Program) -> Vec<LineUsage> {
    let mut by_line: BTreeMap<u32, [Usage; 2]> = BTreeMap::new();
    for (site, usage) in graph.usage_by_site() {
        let totals = by_line
            .entry(program.line_at(program.site(site).pc()).map_or(0, |line| line.number))
            .or_default();
        for (total, part) in totals.iter_mut().zip(usage) {
            *total =
                Usage { objects: total.objects + part.objects, words: total.words + part.words };
        }
    }
    let mut lines: Vec<_> = by_line
        .into_iter()
        .map(|(line, [live, garbage])| LineUsage { line, live, garbage })
        .collect();
    lines.sort_by_key(|usage| Reverse((usage.live.words, usage.garbage.words)));
    lines
}

impl Engine {
    /// The object that `text` is, points to or names.
    pub fn find_object(&mut self, text: &str) -> Result<Object> {
        let snapshot = self.snapshot();
        let is_variable = evaluate::find_variable(&snapshot, text).is_some();
        let mut named = ObjectId::from_name(text).filter(|_| !is_variable);
        // Halfway through a collection, a variable means the object that it did before.
        let truth = HeapGraph::position_for(&snapshot);
        if named.is_none()
            && truth != snapshot.position()
            && !text.starts_with(|first: char| first.is_ascii_digit())
        {
            let before = self.timeline.snapshot_at(truth.step)?;
            named = before
                .object_around(evaluate::target_address(text, &before)?)
                .map(|object| object.id);
        }
        self.object_around(match named {
            Some(id) => {
                snapshot.find(id, snapshot.heap_word(0)).ok_or(Mistake::ObjectAbsent(id))?.address
            }
            None => evaluate::target_address(text, &snapshot)?,
        })
    }

    pub fn object_around(&self, word: Address) -> Result<Object> {
        let snapshot = self.snapshot();
        Ok(snapshot
            .object_around(word)
            .ok_or(Mistake::NoObjectAt(snapshot.encoding().offset(word)))?)
    }

    /// Fails if no object of this run can be asked for its history.
    pub fn ensure_histories(&self) -> Result<()> {
        match self.timeline.grain() {
            Grain::Phase => Err(Mistake::HistoryNeedsSteps.into()),
            _ => Ok(()),
        }
    }

    /// Its bookmarks replace those of the last history. At most `most_moves` moves get one: the
    /// earliest, and the last.
    pub fn history(&mut self, object: Object, most_moves: usize) -> Result<Life> {
        self.ensure_histories()?;
        let history = self.look_elsewhere(|timeline| History::trace(timeline, object))?;
        let moves = (1..)
            .zip(&history.moves)
            .filter(|&(number, _)| number < most_moves || number == history.moves.len());

        let mut bookmarked = vec![(LifeEvent::Born, history.born)];
        bookmarked.extend(
            moves.map(|(number, &(from, moved))| (LifeEvent::Moved { number, from }, moved)),
        );
        bookmarked.extend(history.unreachable.map(|lost| (LifeEvent::Lost, lost)));
        bookmarked.extend(history.freed.map(|freed| (LifeEvent::Freed, freed)));
        bookmarked.sort_by_key(|(_, incident)| incident.step);

        self.bookmarks.remove_if(is_history_bookmark);
        for (event, incident) in &bookmarked {
            self.bookmarks.set(event.bookmark(), incident.step);
        }
        Ok(Life { history, bookmarked })
    }
}

impl LifeEvent {
    pub fn bookmark(self) -> String {
        match self {
            LifeEvent::Born => "born".into(),
            LifeEvent::Moved { number, .. } => format!("move{number}"),
            LifeEvent::Lost => "lost".into(),
            LifeEvent::Freed => "freed".into(),
        }
    }
}

fn is_history_bookmark(name: &str) -> bool {
    ["born", "lost", "freed"].contains(&name)
        || name.strip_prefix("move").is_some_and(|number| number.parse::<u64>().is_ok())
}
