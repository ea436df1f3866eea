//! One sentence for what the checker has found.

use super::reachability::{link, path};
use super::{Names, address, counted};
use garter_tracer::{Conviction, Fault, Object};

pub fn fault(conviction: &Conviction) -> String {
    let Conviction { fault, witness, collection } = conviction;
    let names = Names(&witness.snapshot);
    let reached = |object: Object| match witness.graph.inspect(object) {
        Some(inspection) if !inspection.path.is_empty() => {
            format!("{}, reached by {}", names.object(object), path(names, &inspection))
        }
        _ => format!("{}, which no root reaches", names.object(object)),
    };
    let what = match *fault {
        Fault::Lost { link: from, object, found, instead } => {
            let there = instead.map_or("leads to no object".into(), |other| {
                format!("leads to {}", names.object(other))
            });
            format!(
                "lost {}: {} now holds {}, which {there}",
                reached(object),
                link(names, from),
                names.word(found)
            )
        }
        Fault::Split { link: from, object, copies: [first, second] } => {
            format!(
                "made two copies of {}: {} leads to the one at {}, not the one at {}",
                reached(object),
                link(names, from),
                address(second),
                address(first)
            )
        }
        Fault::Resized { object, words } => {
            format!(
                "changed the size of {}, from {} to {words}",
                reached(object),
                counted(object.shape.words(), "word")
            )
        }
        Fault::Changed { object, index, old, new } => {
            let word = object
                .field_index(object.address.plus_words(index))
                .map_or(format!("word {index}"), |field| format!("field {field}"));
            format!(
                "changed {word} of {}, from {} to {}",
                reached(object),
                names.word(old),
                names.word(new)
            )
        }
        Fault::StackChanged { slot, old, new } => {
            let frame = witness.snapshot.frames().find(|frame| frame.rbp > slot);
            let root = frame.map_or("a word".into(), |frame| names.root(frame, slot));
            format!(
                "changed {root} on the stack, which is no pointer, from {} to {}",
                names.word(old),
                names.word(new)
            )
        }
        Fault::Overlap { object, other } => {
            format!("put {}, on top of {}", reached(object), names.object(other))
        }
        Fault::Exposed { object } => {
            format!("left {}, in words that it calls free", reached(object))
        }
        Fault::Kept { object } => format!("kept {}", reached(object)),
        Fault::Revived { object } => format!("saw garbage come back to life: {}", reached(object)),
    };
    format!("Collection {collection} {what}.")
}
