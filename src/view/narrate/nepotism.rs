//! Says so when a dead old object keeps young ones alive.
//!
//! A minor collection never looks at whether an old object is live, so it takes each remembered field
//! for a root. The young objects that only such a field leads to are promoted, though they are garbage.

use super::names::{Names, capital};
use garter_runtime::abi::{Event, Phase};
use garter_tracer::{Happening, HeapGraph, Object, Snapshot};

const MOST_NAMED: usize = 6;

/// In place of the usual sentence. `graph` is of the heap as the collection found it, or at its end
/// as it left it. `before` has objects as the collection found them, if they are known.
pub fn nepotism(snapshot: &Snapshot, graph: &HeapGraph, before: &[Object]) -> Option<String> {
    let collector = &snapshot.program.collector;
    if !collector.has_generations() || !snapshot.is_minor() || snapshot.position().instruction > 0 {
        return None;
    }
    let (names, Happening::Event(event)) = (Names(snapshot), snapshot.happening()) else {
        return None;
    };
    let dead = |object: Option<Object>| object.filter(|&it| graph.is_garbage(it));
    match event {
        Event::Move { from, to } => Some(format!(
            "{} is promoted from {} to {}, though it is garbage: only a dead old object leads to it.",
            capital(&names.object(dead(snapshot.object_at(to))?)),
            names.address(from),
            names.address(to)
        )),
        Event::Redirect { slot, new, .. } if snapshot.phase() == Some(Phase::Remembered) => {
            let (old, young) =
                (dead(snapshot.object_around(slot))?, dead(snapshot.target_of(new))?);
            Some(format!(
                "Old {} is dead, but a minor collection cannot know. Its cell {} counts as a root, and keeps {} alive.",
                names.object(old),
                names.address(slot),
                young.id
            ))
        }
        Event::Begin { phase: Phase::Done, .. } => {
            let has_moved =
                |it: &Object| before.iter().any(|was| was.id == it.id && was.address != it.address);
            // With no objects known, the heap may be too large to go through.
            before.first()?;
            let kept = graph.objects().filter(|it| has_moved(it) && graph.is_garbage(*it));
            let mut kept: Vec<_> = kept.map(|it| it.id.to_string()).collect();
            let verb = if kept.len() == 1 { "is" } else { "are" };
            if kept.len() > MOST_NAMED {
                kept.splice(MOST_NAMED - 1.., [format!("{} more", kept.len() - MOST_NAMED + 1)]);
            }
            let last = kept.pop()?;
            let list =
                if kept.is_empty() { last } else { format!("{} and {last}", kept.join(", ")) };
            Some(format!(
                "Done, and the nursery is empty. But {list} {verb} garbage that a dead old object kept alive, until a major collection."
            ))
        }
        _ => None,
    }
}
