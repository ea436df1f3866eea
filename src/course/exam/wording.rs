//! What a paper and its key say. The rules must leave exactly one right answer.

use super::collection::Collection;
use super::grids;
use super::question::{PAIRS_IN_ROW, Question};
use super::sketch::Store;
use crate::view::narrate::Names;
use garter_tracer::{HeapGraph, Object};

const FREE_LIST: &str = "The sweep joins all neighbouring free words into one piece, and links the \
    pieces in order of address. A piece's first word holds its size in words. Its second holds \
    the address of the next piece, with no tag, or `end`.";

pub fn title(question: Question) -> &'static str {
    match question {
        Question::Compact => "Mark-compact collection",
        Question::Sweep => "Mark-sweep collection",
        Question::Copy => "Semispace collection",
        Question::Promote => "Generational collection",
        Question::Evacuate => "Immix collection",
        Question::Snapshot => "Incremental collection",
    }
}

/// How to read the heap.
pub fn notation(collection: &Collection) -> String {
    let words = grids::pair_words(&collection.before);
    let parts = match collection.before.encoding().has_gc_words() {
        true => {
            "the header `pair`, a GC word that is 0 before and after a collection, and two fields"
        }
        false => "its two fields",
    };
    format!(
        "A word is 8 bytes, and has its address above it. A blank word is not in use. Every object \
         is a pair, which takes {words} words: {parts}. A root or a field holds a decimal number, \
         `nil`, or a pointer. A pointer is its object's address plus the tag 1, so `0x41` points to \
         the object at `0x40`."
    )
}

/// What the collector does.
pub fn rules(collection: &Collection, store: Option<Store>) -> Vec<String> {
    let before = &collection.before;
    let roots = list(grids::roots(before).iter().map(|(name, _)| format!("`{name}`")));
    let mut rules = vec![format!(
        "The roots are {roots}, and are visited in that order. Fields are visited from left to right."
    )];
    rules.extend(match collection.question {
        Question::Compact => vec![
            "The collector marks every object that the roots reach. It slides those down to \
             `0x00`, in the same order and with no gaps, and updates every pointer to them."
                .into(),
        ],
        Question::Sweep => vec![
            "The collector marks every object that the roots reach, and frees the rest. Nothing \
             moves."
                .into(),
            FREE_LIST.into(),
        ],
        Question::Copy => vec![
            "The collector uses Cheney's algorithm. It visits all the roots, and then the fields \
             of the copies, in order of address."
                .into(),
            "To visit a pointer, it copies the object to the first free word of to-space, unless \
             that object has a copy already. Then it makes the pointer lead to the copy."
                .into(),
        ],
        Question::Promote => {
            // The set is a stack, so the field that was remembered last is visited first.
            let mut fields: Vec<_> = before.remembered().collect();
            fields.reverse();
            let fields = list(fields.iter().map(|&it| format!("`{}`", Names(before).address(it))));
            vec![
                format!(
                    "This is a minor collection. It visits all the roots, then the remembered \
                     fields at {fields} in that order, and then the fields of the copies, in order \
                     of address."
                ),
                "To visit a pointer into the nursery, it copies the object to the first free word \
                 of the reserve, unless that object has a copy already. Then it makes the pointer \
                 lead to the copy."
                    .into(),
                "A pointer to an old object is not followed. No old object is moved or freed."
                    .into(),
            ]
        }
        Question::Evacuate => vec![
            "When the collector first reaches an object, it marks it and pushes it on a stack. \
             After each root, until the stack is empty, it pops the newest object and visits both \
             its fields."
                .into(),
            "An object in a block that is to be evacuated moves as soon as it is first reached, to \
             the first free word of the headroom, which is an empty block. Every pointer to it is \
             updated. Other objects do not move."
                .into(),
            format!(
                "A block has {PAIRS_IN_ROW} lines of {} words. A line is marked if a survivor ends \
                 up in it. It is free if it is not marked and does not directly follow a marked \
                 line of the same block.",
                grids::pair_words(before)
            ),
        ],
        Question::Snapshot => {
            let store = store.expect("this question has a store");
            let field = ["left", "right"][store.field_index];
            vec![
                format!(
                    "The collector begins by marking only the objects that the roots point to. Then \
                     the program runs `{store}`. That makes a new pair at `{}`, with the letter {}, \
                     and stores a pointer to it in the {field} field of that root's object.",
                    Names(before).address(before.top()),
                    list(collection.after.objects().last().map(|it| collection.letter(it))),
                ),
                "A new object is born marked. The write barrier marks the object that the field \
                 pointed to before the store. Then the collector marks everything that a marked \
                 object reaches, and frees the rest. Nothing moves."
                    .into(),
                FREE_LIST.into(),
            ]
        }
    });
    rules
}

/// What the student is to write.
pub fn task(question: Question) -> String {
    let more = match question {
        Question::Compact => "In the box `free`, write the address just after the last object.",
        Question::Copy | Question::Promote => {
            "In the box `free`, write the address just after the last copy."
        }
        Question::Sweep | Question::Snapshot => {
            "Write the first two words of each free piece, and the first piece's address in the \
             box `list`."
        }
        Question::Evacuate => "Write `free` in the first word of each free line.",
    };
    format!(
        "Fill in the roots, and draw each object that remains, with its letter and its words. \
         {more} Leave all other words blank."
    )
}

/// For whoever marks the paper: what became of each object.
pub fn outcome(collection: &Collection) -> Vec<String> {
    let Collection { before, after, .. } = collection;
    let letter = |object: Object| collection.letter(object);
    let freed = before.objects().filter(|&it| collection.survivor(it).is_none());
    let mut lines = vec![format!("Freed: {}.", list(freed.map(letter)))];

    let moves = after.objects().filter_map(|object| {
        let old =
            before.find(object.id, object.address).filter(|it| it.address != object.address)?;
        let [from, to] = [old, object].map(|it| Names(after).address(it.address));
        Some(format!("{} from `{from}` to `{to}`", letter(object)))
    });
    let moves = list(moves);
    lines.extend((!moves.is_empty()).then(|| format!("Moved, in this order: {moves}.")));

    let graph = HeapGraph::of(after);
    let kept = list(after.objects().filter(|&it| graph.is_garbage(it)).map(letter));
    let reason = match collection.question {
        Question::Promote => "A minor collection keeps a dead old object, and what it points to.",
        _ => "It was reachable when marking began, so it floats until the next collection.",
    };
    lines.extend((!kept.is_empty()).then(|| format!("Unreachable, but kept: {kept}. {reason}")));
    lines
}

/// "A, B and C".
fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
