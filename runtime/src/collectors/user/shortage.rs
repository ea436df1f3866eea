//! Works out why the collector has run out of memory.
//!
//! The runtime cannot see a free list, but it can see what became of each dead object. One that is
//! still intact, when a request for just its size has gone unmet, was never freed. If the dead objects
//! were all freed and there is still no room, the pieces were never joined.

use super::addresses::heap;
use super::audit;
use super::word_table::{self, Record, may_be_live, record, word_at_baseline};
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Entry, Shape, Shortage, Status, Verdict};
use crate::machine::LAYOUT;
use crate::machine::memory::{slot, state};
use crate::report::{self, Count, blame};
use core::fmt::Arguments;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A collector may need this many words of heap for each live one, and a few besides: two halves
/// for each of two generations, say, and tables of its own.
const SPACE_ALLOWED: u64 = 6;
const WORDS_ALLOWED: u64 = 16;

/// For each size in words, the number of a walk. Every object that was last live before that walk had
/// been through a whole collection since its death, and `alloc` still had no room for that size.
static UNMET_SINCE: [AtomicU32; 32] = [const { AtomicU32::new(0) }; 32];

/// The heap at the moment when the collector called `out_of_memory`.
#[derive(Default)]
struct Summary {
    live_words: u64,
    /// From the first live word to the last.
    live_span_words: u64,
    /// Whether the last live object has the size that is needed, and an earlier one has too.
    ends_with_needed_size: bool,
    has_marked_live_object: bool,
    /// The most words in a row that are not live.
    largest_gap_words: u64,
    never_used_words: u64,
    /// Of the dead objects that are still intact.
    garbage_words: u64,
    has_marked_garbage: bool,
    /// Whether any of those could have met a request that went unmet.
    has_unfreed: bool,
    /// Whether there is one like that to which no other garbage points, as it would in a cycle.
    has_unfreed_outside_cycles: bool,
}

/// To be called as `collect` begins.
pub fn note_collect() {
    if state!(user.entry).get() == Entry::Alloc.code().into()
        && let Some(unmet) = UNMET_SINCE.get(state!(user.asked_words).get() as usize)
    {
        unmet.store(state!(activity.collected_in_walk).get() as u32, Relaxed);
    }
}

/// The collector has no room. That counts as its fault only if there clearly is room.
pub fn out_of_memory() -> ! {
    let (needed, heap_words) = (state!(user.asked_words).get(), heap().size_words());
    let (activity, summary) = (state!(activity).get(), Summary::take(needed));
    let Summary { live_words, largest_gap_words, garbage_words, .. } = summary;
    state!(activity.kept_garbage_words).set(garbage_words);
    let has_collected = state!(collections).get() > activity.collections_before_call;
    let frees_nothing = activity.reused_words == 0 && activity.moved_objects == 0;
    let (needs, free_words) = (Count(needed, "word"), heap_words - live_words);

    if needed > largest_gap_words && needed <= free_words {
        report_shortage(
            format_args!(
                "out of memory: needs {needs}, but {free_words} of {heap_words} are free only in pieces, the largest of {largest_gap_words}"
            ),
            "live objects lie between the pieces: move them together, or give a larger --heap",
        );
    }
    // It has held this many words at once before, and they are as tightly packed now. The live
    // objects of this size show that it does not round such a request up, or align it further on.
    if needed <= largest_gap_words
        && live_words + needed == activity.first_fill_words
        && summary.live_span_words == live_words
        && summary.ends_with_needed_size
        && state!(phase).get() == 0
        && !(has_collected && frees_nothing)
    {
        blame::report_fault(Verdict::RoomToSpare);
    }
    // A buddy allocator rounds a request up to a power of two, and aligns it to that.
    let may_not_fit_if_rounded = has_collected
        && !frees_nothing
        && !summary.has_unfreed
        && largest_gap_words / 2 < needed.min(heap_words).next_power_of_two();
    if may_not_fit_if_rounded
        || live_words.saturating_add(needed).saturating_mul(SPACE_ALLOWED)
            > heap_words.saturating_sub(WORDS_ALLOWED)
    {
        let or_garbage = if free_words >= needed { " or garbage" } else { "" };
        report_shortage(
            format_args!(
                "out of memory: needs {needs}, but {free_words} of {heap_words} are free{or_garbage}"
            ),
            "the collector called `out_of_memory`: free more of the garbage, or give a larger --heap",
        );
    }
    let is_mostly_garbage = garbage_words > heap_words / 2;
    // The marks tell the garbage from what is live, so it is not kept: no sweep has come to it yet.
    let is_unswept = summary.has_unfreed_outside_cycles
        && summary.has_marked_live_object
        && !summary.has_marked_garbage;
    if is_unswept
        || !has_collected && (summary.has_unfreed || frees_nothing)
        || summary.never_used_words > heap_words / 2 && !summary.has_unfreed
    {
        blame::report_fault(Verdict::RoomToSpare);
    }
    if summary.has_unfreed_outside_cycles || frees_nothing && is_mostly_garbage {
        blame::report_fault(Verdict::Leak);
    }
    if summary.has_unfreed {
        report_shortage(
            format_args!(
                "{}: needs {needs}, and only {live_words} of {heap_words} are live, but {garbage_words} are garbage that other garbage points to",
                Shortage::Cycles.heading()
            ),
            "counting references never frees a cycle: only tracing from the roots does",
        );
    }
    report_shortage(
        format_args!(
            "{}: needs {needs}, and {free_words} of {heap_words} are free, but in pieces that are too small",
            Shortage::Fragments.heading()
        ),
        "free pieces that lie side by side would hold it: join them",
    )
}

impl Summary {
    fn take(needed_words: u64) -> Summary {
        audit::measure();
        let mut summary =
            Summary { live_words: state!(user.audit.live_words).get(), ..Summary::default() };
        let (mut gap_words, mut first_live) = (0, None);
        for word in word_table::words(HEAP..heap().end()) {
            gap_words = if may_be_live(word) { 0 } else { gap_words + 1 };
            summary.largest_gap_words = summary.largest_gap_words.max(gap_words);
            summary.never_used_words += u64::from(word_table::owner_of(word).is_none());
            if gap_words == 0 {
                summary.live_span_words = word.words_from(*first_live.get_or_insert(word)) + 1;
            }
        }
        let mut has_needed_size = false;
        for (object, shape) in live_objects() {
            let is_needed_size = shape.words() == needed_words;
            summary.ends_with_needed_size = is_needed_size && has_needed_size;
            has_needed_size |= is_needed_size;
            summary.has_marked_live_object |= is_marked(object);
        }
        // No walk visits a dead object, so its `visited_in` is free to record that garbage points to it.
        for (object, shape) in intact_garbage() {
            let values =
                (0..shape.value_count()).map(|it| word_at_baseline(shape.field(object, it)));
            for target in values.filter_map(|it| it.heap_target()).filter(|&it| it < heap().end()) {
                record(target).update(|record| Record { visited_in: word_table::walk(), ..record });
            }
        }
        for (object, shape) in intact_garbage() {
            let (Record { live_in, visited_in, .. }, words) = (record(object).get(), shape.words());
            let is_unfreed = words == needed_words
                || UNMET_SINCE.get(words as usize).is_some_and(|it| live_in < it.load(Relaxed));
            summary.garbage_words += words;
            summary.has_marked_garbage |= is_marked(object);
            summary.has_unfreed |= is_unfreed;
            summary.has_unfreed_outside_cycles |= is_unfreed && visited_in != word_table::walk();
        }
        summary
    }
}

fn live_objects() -> impl Iterator<Item = (Address, Shape)> {
    word_table::words(HEAP..heap().end())
        .filter(|&word| may_be_live(word) && word_table::owner_of(word) == Some(word))
        .filter_map(|object| Some((object, LAYOUT.shape_of(word_at_baseline(object).0)?)))
}

fn is_marked(object: Address) -> bool {
    slot(object.plus_words(1)).get().0 & 1 == 1
}

/// The dead objects that still have their headers, and none of whose words is another's now.
fn intact_garbage() -> impl Iterator<Item = (Address, Shape)> {
    let is_part = |word, object| word_table::owner_of(word) == Some(object) && !may_be_live(word);
    let starts =
        word_table::words(HEAP..state!(user.extent).get()).filter(move |&it| is_part(it, it));
    starts.filter_map(move |object| {
        let shape = LAYOUT.shape_of(word_at_baseline(object).0)?;
        let end = object.plus_words(shape.words());
        (end <= heap().end() && word_table::words(object..end).all(|word| is_part(word, object)))
            .then_some((object, shape))
    })
}

/// The report is about the program's allocation, so it leaves out the collector's frames.
fn report_shortage(message: Arguments, help: &str) -> ! {
    state!(user.inner_rsp).set(Address(0));
    report::exit(Status::OutOfMemory, message, Some(help))
}
