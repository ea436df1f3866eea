//! Sentences for what a collector of the user's own does to the heap. They claim nothing of its plan.

use super::names::{Names, capital, holder};
use crate::system::text::counted;
use garter_runtime::abi::{Address, Event, Phase};
use garter_tracer::Snapshot;

/// `None` for what any collector would say.
pub fn sentence(snapshot: &Snapshot, event: Event) -> Option<String> {
    let names = Names(snapshot);
    let word_at = |at| snapshot.value_at(at).map_or("?".into(), |word| names.collector_word(word));
    Some(match event {
        Event::Begin { phase: Phase::Done, .. } => format!(
            "Done, and checked: every root leads to what it led to before, and {} are live.",
            counted(snapshot.user_call().live_words, "word")
        ),
        Event::Begin { .. } => match snapshot.phase_name()? {
            _ if !snapshot.user_call().has_named_phase && snapshot.is_minor() => {
                "alloc is about to move an object, so a minor collection has begun.".into()
            }
            _ if !snapshot.user_call().has_named_phase => {
                "collect is called, and a collection begins.".into()
            }
            name => format!("The {name} phase begins."),
        },
        Event::Take { from, to } => format!(
            "alloc has handed out {} at {}.",
            counted(to.words_from(from), "word"),
            names.address(from)
        ),
        Event::Peek { address: at } => {
            format!("Read {}: it holds {}.", cell(names, at), word_at(at))
        }
        Event::Poke { address: at, old } => format!(
            "Write {} to {}, which held {}.",
            word_at(at),
            cell(names, at),
            names.collector_word(old)
        ),
        Event::Move { from, to } => {
            format!(
                "The header of {} is written at {}: a copy from {} has begun.",
                names.object_at(to),
                names.address(to),
                names.address(from)
            )
        }
        Event::SetMark { object } => match snapshot.gc_word(object)?.is_marked {
            true => format!("Mark {} at {}.", names.object_at(object), names.address(object)),
            false => format!(
                "Clear the mark of {} at {}.",
                names.object_at(object),
                names.address(object)
            ),
        },
        Event::SetForward { object } => {
            let to = snapshot.gc_word(object)?.forward_bytes;
            format!(
                "{} at {} gets the forwarding address {to:#04x}.",
                capital(&names.object_at(object)),
                names.address(object)
            )
        }
        Event::ReadRoot { slot } => format!(
            "{} is read. It holds {}.",
            holder(names, slot),
            names.value(snapshot.value_at(slot)?)
        ),
        Event::Redirect { slot, old, new } if old == new => {
            format!("{} is set to {}, as it was.", holder(names, slot), names.word(new))
        }
        Event::Redirect { slot, old, new } => format!(
            "{} held {}, and is set to {}.",
            holder(names, slot),
            names.word(old),
            names.value(new)
        ),
        _ => return None,
    })
}

/// `0x18`, or `0x18 (field 1 of pair A)`.
fn cell(names: Names, at: Address) -> String {
    let Some(object) = names.0.object_around(at) else { return names.address(at) };
    let part = match (object.field_index(at), at.words_from(object.address)) {
        (Some(index), _) => format!("field {index}"),
        (None, 0) => "the header".into(),
        (None, _) if names.0.encoding().gc_word(object.address) == Some(at) => "the GC word".into(),
        (None, index) => format!("word {index}"),
    };
    format!(
        "{} ({part} of {}{})",
        names.address(at),
        if object.has_moved { "the old " } else { "" },
        names.object(object)
    )
}
