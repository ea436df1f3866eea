//! The stack and the heap in sentences, for those who cannot see the picture.
//!
//! It asks the [`Stage`] the same questions as the picture does, so it is enough to answer a quiz,
//! and keeps the same secrets.

use super::{Ink, Stage};
use crate::system::text::{counted, grouped, harmless};
use garter_runtime::abi::{Address, Kind};
use garter_tracer::{Frame, Object};
use std::collections::BTreeSet;

/// The most frames, objects, slots or fields that are spelt out. No quiz is about more objects.
const LISTED: usize = 40;
/// The rest are counted up to here, except in a quiz, where any pointer may decide the answer.
const COUNTED: usize = 1000;
const LONGEST_STRING: usize = 80;

/// A sentence for each frame, from the innermost, and for each object, by address.
pub fn describe_memory(stage: &Stage) -> Vec<String> {
    if stage.view.card.is_some() {
        return Vec::new();
    }
    let (snapshot, names) = (stage.snapshot, stage.names());
    let mut frames = snapshot.frames();
    let mut lines: Vec<_> = frames.by_ref().take(LISTED).map(|it| frame(stage, it)).collect();
    let roots =
        |frame: Frame| frame.slots(&snapshot.program).into_iter().map(|it| (it.address, None));
    lines.extend(more(stage, frames, "frame", roots).map(|more| format!("And {more}.")));

    let mut objects = snapshot.objects();
    lines.extend(objects.by_ref().take(LISTED).map(|it| object(stage, it)));
    lines.extend(more(stage, objects, "object", |_| None).map(|more| format!("And {more}.")));

    let spaces = snapshot.spaces();
    for (space, words) in spaces.iter().filter(|_| spaces.len() > 1) {
        let [start, end] = [words.start, words.end].map(|it| names.address(it));
        lines.push(format!("From {start} to {end}: {}.", space.name));
    }
    lines.push(format!("r15 is at {}.", names.address(snapshot.top())));
    lines.iter().map(|line| harmless(line)).collect()
}

fn frame(stage: &Stage, frame: Frame) -> String {
    let program = &stage.snapshot.program;
    let mut slots = frame.slots(program).into_iter();
    let listed = slots.by_ref().take(LISTED);
    let mut said: Vec<_> = listed
        .map(|slot| format!("{} is {}", slot.holder.name(program), word(stage, slot.address, None)))
        .collect();
    said.extend(more(stage, slots, "slot", |slot| Some((slot.address, None))));
    let said = if said.is_empty() { "no roots".into() } else { said.join(", ") };
    format!("Frame {}: {said}.", program.function(frame.function).name)
}

fn object(stage: &Stage, object: Object) -> String {
    let (snapshot, names) = (stage.snapshot, stage.names());
    let mut fields = object.fields();
    let mut said: Vec<_> =
        fields.by_ref().take(LISTED).map(|field| word(stage, field, Some(object))).collect();
    said.extend(more(stage, fields, "field", |field| Some((field, Some(object)))));
    let contents = match object.shape.kind {
        Kind::String => {
            snapshot.show(snapshot.encoding().pointer(object.address, object.shape), LONGEST_STRING)
        }
        _ if said.is_empty() => "no values".into(),
        _ => said.join(" and "),
    };
    let (at, it) = (names.address(object.address), names.object(object));
    let mut line = format!("At {at}, {it} holds {contents}");
    let (is_marked, destination) = stage.notes_on(object);
    line.extend(is_marked.then_some(", marked"));
    line.extend(destination.map(|to| format!(", going to {}", names.address(to))));
    let fate = if object.has_moved { ". It is an old copy" } else { ". It is garbage" };
    line.extend(stage.is_garbage(object).then_some(fate));
    line + "."
}

/// As in `0x11 (points to B)`. `owner` is the object that `slot` is in, if it is not a root.
fn word(stage: &Stage, slot: Address, owner: Option<Object>) -> String {
    let word = stage.word_at(slot, owner);
    let Some(pointer) = stage.pointer(slot, owner) else {
        // A screen reader passes over a question mark in silence.
        return if word == "?" { "hidden".into() } else { word };
    };
    // Garbage is not redirected, so its pointers go stale as a matter of course.
    let is_in_garbage = owner.is_some_and(|owner| stage.is_garbage(owner));
    match (pointer.meant, pointer.ink) {
        (_, Ink::Bad) if is_in_garbage => word,
        (_, Ink::Bad) => format!("{word} (a bad pointer)"),
        (Some(id), _) if pointer.promised => format!("{word} (for {id}, which is elsewhere)"),
        (Some(id), _) => format!("{word} (points to {id})"),
        (None, _) => word,
    }
}

/// As in `3 more frames (pointing to A, C)`, if there are any. `words_of` gives each one's slots, with their owner.
fn more<T, Words: IntoIterator<Item = (Address, Option<Object>)>>(
    stage: &Stage,
    rest: impl Iterator<Item = T>,
    noun: &str,
    words_of: impl Fn(T) -> Words,
) -> Option<String> {
    let (mut count, mut targets) = (0, BTreeSet::new());
    if stage.view.quiz.is_some() {
        let words = rest.inspect(|_| count += 1).flat_map(words_of);
        targets.extend(words.filter_map(|(slot, owner)| stage.pointer(slot, owner)?.meant));
    } else {
        count = rest.take(COUNTED + 1).count();
        if count > COUNTED {
            return Some(format!("over {} more {noun}s", grouped(COUNTED as u64)));
        }
    }
    let mut text = counted(count as u64, &format!("more {noun}"));
    if (1..=LISTED).contains(&targets.len()) {
        let names: Vec<_> = targets.iter().map(ToString::to_string).collect();
        text += &format!(" (pointing to {})", names.join(", "));
    }
    (count > 0).then_some(text)
}
