//! Sentences for the runtime's steps.

use super::names::{Names, capital, holder};
use crate::system::text::{counted, grouped};
use garter_runtime::abi::{Address, Event, Phase, SpaceRole};
use garter_tracer::Snapshot;

/// For the steps of mark-compact, which the other collectors share in part.
pub fn sentence(snapshot: &Snapshot, event: Event) -> String {
    let names = Names(snapshot);
    let words_between = |from: Address, to: Address| counted(to.words_from(from), "word");
    match event {
        Event::Full { needed_words, free_words } => {
            let call =
                snapshot.frames().next().and_then(|frame| frame.call_span(&snapshot.program));
            let remedy = if snapshot.program.collector.never_collects() {
                "There is no collector."
            } else {
                "Time to collect."
            };
            let mut spaces = snapshot.program.collector.spaces.iter();
            let space = spaces.find(|it| it.role == SpaceRole::Allocating);
            let space = space.map_or("the heap", |it| &it.name);
            let free = match free_words {
                0 => format!("{space} is full"),
                _ => format!("{space} has only {} free", grouped(free_words)),
            };
            format!(
                "{} needs {}, but {free}. {remedy}",
                call.map_or("This".into(), |span| names.quote(span)),
                counted(needed_words, "word")
            )
        }
        Event::Requested { by_stress: true } => {
            "Under --gc-stress, every allocation collects first.".into()
        }
        Event::Requested { by_stress: false } => "The program asks for a collection.".into(),
        Event::Begin { phase, old_top } => beginning(snapshot, phase, old_top),
        Event::Ignore { slot } => {
            format!(
                "{} holds {}, which does not point into the heap, so there is nothing to mark.",
                holder(names, slot),
                names.word_at(slot)
            )
        }
        Event::Mark { slot, object } => {
            format!(
                "{} holds {}, so {} at {} is live: mark it.",
                holder(names, slot),
                names.word_at(slot),
                names.object_at(object),
                names.address(object)
            )
        }
        Event::Seen { slot, object } => {
            format!(
                "{} holds {}, but {} is marked already, so it is not visited again.",
                holder(names, slot),
                names.word_at(slot),
                names.object_at(object)
            )
        }
        Event::Scan { object } => {
            let is_pointer = |field| {
                snapshot.value_at(field).and_then(|value| snapshot.heap_target(value)).is_some()
            };
            let pointers = snapshot.object_at(object).map(|object| {
                object.fields().take(1000).filter(|&field| is_pointer(field)).count()
            });
            let found = match pointers {
                Some(1) => "one of its fields is a pointer",
                Some(2..) => "its pointers are followed next",
                Some(0)
                    if snapshot
                        .shape_at(object)
                        .is_some_and(|shape| shape.value_count() <= 1000) =>
                {
                    "it holds no pointers, so the trail ends here"
                }
                _ => "any pointers in it are followed next",
            };
            let (object, collector) = (names.object_at(object), &snapshot.program.collector);
            if collector.has_free_list() || collector.has_blocks {
                format!(
                    "{} leaves the worklist and turns black as it is scanned: {found}.",
                    capital(&object)
                )
            } else {
                format!("Look inside {object}, which is marked but not yet scanned: {found}.")
            }
        }
        Event::Skip { from, to, free } => {
            format!(
                "scan passes {} with no mark, from {} to {}. They are garbage, so free stays at {}.",
                words_between(from, to),
                names.address(from),
                names.address(to),
                names.address(free)
            )
        }
        Event::Forward { object, to } if object == to => {
            format!(
                "scan finds {} marked. free is at {} too, so that is its forwarding address: it will stay put.",
                names.object_at(object),
                names.address(to)
            )
        }
        Event::Forward { object, to } => {
            format!(
                "scan finds {} marked, at {}. Its forwarding address is where free points: {}.",
                names.object_at(object),
                names.address(object),
                names.address(to)
            )
        }
        Event::Redirect { slot, old, new } => {
            let target = |value| snapshot.encoding().target(value).unwrap_or_default();
            let (holder, object) = (holder(names, slot), names.object_at(target(old)));
            let (old, to, new) = (names.word(old), names.address(target(new)), names.word(new));
            let noun = if snapshot.is_in_heap(slot) { "cell" } else { "root" };
            if old == new {
                format!(
                    "{holder} holds {old}. That is {object}, which will not move, so the {noun} keeps {old}."
                )
            } else {
                format!(
                    "{holder} held {old}. That is {object}, which will move to {to}, so the {noun} now holds {new}."
                )
            }
        }
        Event::Move { from, to } if from == to => format!(
            "{} is in its place already, at {}. Its mark is cleared.",
            capital(&names.object_at(to)),
            names.address(to)
        ),
        Event::Move { from, to } => {
            format!(
                "{} slides from {} down to its forwarding address, {}. Its mark is cleared.",
                capital(&names.object_at(to)),
                names.address(from),
                names.address(to)
            )
        }
        Event::Grow { old_words, new_words } => {
            format!(
                "The heap grows from {} to {}, to leave the program room to work.",
                grouped(old_words),
                counted(new_words, "word")
            )
        }
        Event::Fail { .. } => {
            let report = snapshot.failure_report().unwrap_or_default();
            format!(
                "{}.",
                capital(report.lines().next().unwrap_or_default().trim_start_matches("error: "))
            )
        }
        _ => "The collector takes a step.".into(),
    }
}

fn beginning(snapshot: &Snapshot, phase: Phase, old_top: Address) -> String {
    let (names, unredirected) = (Names(snapshot), snapshot.program.collector.skips_redirecting);
    match phase {
        Phase::Mark => "Mark: find what is live. Start from the roots on the stack, and follow every pointer.".into(),
        Phase::Forward => "Forward: whatever has no mark is garbage. Walk the heap, and give each marked object the address that it will move to.".into(),
        Phase::Redirect => "Redirect: before anything moves, rewrite each pointer, on the stack and in live objects, to its object's forwarding address.".into(),
        Phase::Compact if unredirected => "Compact: slide each live object down. This collector has not redirected the pointers to them. Problem?".into(),
        Phase::Compact => "Compact: slide each live object down to its forwarding address, where its pointers already expect it.".into(),
        Phase::Done if old_top == snapshot.top() => format!("Done, but everything was live: nothing is freed, and r15 stays at {}.", names.address(old_top)),
        Phase::Done => format!(
            "Done: r15 rewinds from {} to {}, which frees {}.{}",
            names.address(old_top),
            names.address(snapshot.top()),
            counted(old_top.words_from(snapshot.top()), "word"),
            if unredirected { " But the pointers still hold the old addresses." } else { " The program can carry on." },
        ),
        _ => format!("The {} phase begins.", phase.name()),
    }
}
