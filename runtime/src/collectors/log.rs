//! The line that `--gc-log` writes after each collection.
//!
//! What a collection keeps is not always live. A minor one keeps every old object, an incremental
//! one keeps floating garbage, and a conservative one keeps what a false root points to. After
//! those, the log finds out for itself what the roots reach.

use crate::abi::{Address, Collector};
use crate::heap::{Heap, Object, Worklist, roots};
use crate::machine::memory::{Refused, chosen_collector, slot, state};
use crate::machine::stream::Stream::{Error, Output};

/// Minor collections are frequent because they are cheap. To walk a larger heap than this after each
/// would take far longer than the program does.
const MOST_WALKED_AFTER_MINOR_WORDS: u64 = 256 << 10;

/// For a collection that has left only live objects, or that the audit has measured.
pub fn after_exact(heap: &Heap) {
    let is_audited = chosen_collector() == Collector::User;
    write(
        heap,
        Some(if is_audited { state!(user.audit.live_words).get() } else { heap.used_words() }),
    );
}

/// For a collection that may have kept garbage.
pub fn after_inexact(heap: &mut Heap) -> Result<(), Refused> {
    let is_too_costly = is_minor() && heap.used_words() > MOST_WALKED_AFTER_MINOR_WORDS;
    let live_words = if is_too_costly { None } else { Some(live_words(&mut heap.worklist)?) };
    write(heap, live_words);
    Ok(())
}

fn write(heap: &Heap, live_words: Option<u64>) {
    let (before, kept) = (state!(spaces.used_before).get(), heap.used_words());
    let (kind, freed) = (if is_minor() { " (minor)" } else { "" }, before.saturating_sub(kept));
    Output.flush();
    write!(Error, "gc {}{kind}: {before} words in use, ", state!(collections).get());
    match live_words {
        // Only that collector knows which of the garbage it will use again.
        Some(live) if chosen_collector() == Collector::User => {
            write!(Error, "{live} live, {} garbage", before.saturating_sub(live))
        }
        Some(live) if live < kept => {
            write!(Error, "{live} live, {freed} freed, {} garbage kept", kept - live)
        }
        Some(live) => write!(Error, "{live} live, {freed} freed"),
        None => write!(Error, "{kept} kept, {freed} freed"),
    }
    writeln!(Error, ", heap of {}", heap.size_words());
    Error.flush();
}

/// Borrows the marks, which are all clear between collections, and leaves them as they were.
fn live_words(worklist: &mut Worklist) -> Result<u64, Refused> {
    let marked_by_collector = state!(tally.marked_words).get();
    let words = set_reachable_marks(worklist, true)?;
    set_reachable_marks(worklist, false)?;
    state!(tally.marked_words).set(marked_by_collector);
    Ok(words)
}

/// Returns the words of the objects that it changed. Unlike marking, it announces no steps.
fn set_reachable_marks(worklist: &mut Worklist, mark: bool) -> Result<u64, Refused> {
    let mut words = 0;
    let mut visit = |address: Address, worklist: &mut Worklist| {
        let unvisited = Object::of(slot(address).get()).filter(|it| it.is_marked() != mark);
        let Some(object) = unvisited else { return Ok(()) };
        if mark {
            object.mark()
        } else {
            object.unmark()
        }
        words += object.words();
        worklist.push(object)
    };
    roots::frames().flat_map(roots::Frame::roots).try_for_each(|root| visit(root, worklist))?;
    while let Some(object) = worklist.pop() {
        object.fields().try_for_each(|field| visit(field, worklist))?;
    }
    Ok(words)
}

fn is_minor() -> bool {
    state!(spaces.is_partial).get() != 0
}
