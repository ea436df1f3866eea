//! One sentence for what the checker has found.

use super::names::Names;
use super::reachability::{link, path};
use crate::system::text::counted;
use garter_tracer::{Fault, FoundFault, HeapState, Object};

pub fn fault(FoundFault { fault, heap, collection }: &FoundFault) -> String {
    let who = match fault {
        Fault::HandedOut { .. } if *collection == 0 => {
            "Before any collection, the allocator".into()
        }
        Fault::HandedOut { .. } => format!("After collection {collection}, the allocator"),
        _ => format!("Collection {collection}"),
    };
    format!("{who} {}.", what_went_wrong(*fault, heap))
}

pub(super) fn reached(heap: &HeapState, object: Object) -> String {
    let names = Names(&heap.snapshot);
    match heap.graph.inspect(object) {
        Some(inspection) if !inspection.path.is_empty() => {
            format!("{}, reached by {}", names.object(object), path(names, &inspection))
        }
        _ => format!("{}, which no root reaches", names.object(object)),
    }
}

/// It follows the name of who did it.
pub(super) fn what_went_wrong(fault: Fault, heap: &HeapState) -> String {
    let (names, reached) = (Names(&heap.snapshot), |object| reached(heap, object));
    match fault {
        Fault::Lost { link: from, object, found, instead, .. } => {
            let there = instead.map_or("leads to no object".into(), |other| {
                format!("leads to {}", names.object(other))
            });
            format!(
                "lost {}: {} now holds {}, which {there}",
                reached(object),
                link(names, from),
                names.collector_word(found)
            )
        }
        Fault::Split { link: from, object, copies: [first, second] } => {
            format!(
                "made two copies of {}: {} leads to the one at {}, not the one at {}",
                reached(object),
                link(names, from),
                names.address(second),
                names.address(first)
            )
        }
        Fault::Resized { object, words } => {
            format!(
                "changed the size of {}, from {} to {words}",
                reached(object),
                counted(object.shape.words(), "word")
            )
        }
        Fault::Changed { object, index, old, new, .. } => {
            let word = object
                .field_index(object.address.plus_words(index))
                .map_or(format!("word {index}"), |field| format!("field {field}"));
            format!(
                "changed {word} of {}, from {} to {}",
                reached(object),
                names.collector_word(old),
                names.collector_word(new)
            )
        }
        Fault::StackChanged { slot, old, new } => {
            let frame = heap
                .snapshot
                .frames()
                .find(|frame| frame.find_slot(&heap.snapshot.program, slot).is_some());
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
        Fault::HandedOut { object } => {
            format!("let the program allocate over {}", reached(object))
        }
        Fault::Kept { object } => format!("kept {}", reached(object)),
        Fault::Revived { object } => format!("saw garbage come back to life: {}", reached(object)),
    }
}
