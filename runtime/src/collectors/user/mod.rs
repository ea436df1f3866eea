//! Runs a collector of the user's own, and checks all that it does.
//!
//! The program calls the runtime for every object, the runtime calls the collector, and the
//! collector calls back for each of its [`primitives`]. So Rust is entered twice at once, and all of
//! this keeps its variables in the [`State`](crate::abi::State), where no reference points.

mod addresses;
mod audit;
mod collection;
mod identities;
pub mod loop_limit;
pub mod primitives;
mod root_table;
pub mod shortage;
mod survivors;
mod word_table;

use super::phases::is_collecting;
use super::sizing::stress;
use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Collector, Entry, Event, Kind, Layout, Value, Verdict};
use crate::heap::Object;
use crate::machine::memory::{chosen_collector, config, state};
use crate::machine::step::announce;
use crate::machine::{LAYOUT, trampoline};
use crate::report::{self, blame};
use addresses::{heap, heap_address, offset_of};

/// Its objects always have headers, so an image for the bare layout needs none of this.
pub fn is_chosen() -> bool {
    LAYOUT == Layout::Headed && chosen_collector() == Collector::User
}

pub fn start() {
    let mut heap = heap();
    if word_table::open(heap.size_words()).is_err() || survivors::open(heap.size_words()).is_err() {
        report::memory_refused();
    }
    heap.set_run(HEAP..HEAP);
    state!(user.extent).set(HEAP);
    call(Entry::State, &[]);
    call(Entry::Init, &[]);
}

/// Leaves exactly `words` free at `r15`, so that the next object calls again.
pub fn reserve(words: u64) {
    state!(user.asked_words).set(words);
    if words > heap().size_words() {
        shortage::out_of_memory();
    }
    if stress::is_on() {
        announce(Event::Requested { by_stress: true });
        call(Entry::Collect, &[]);
    }
    let answer = call(Entry::Alloc, &[Value(words << 1)]);
    state!(user.answer).set(answer);
    let Some(start) = heap_address(answer, words) else { blame::report_fault(Verdict::BadAddress) };
    let block = start..start.plus_words(words);
    audit::note_allocation(block.clone());
    if state!(collections).get() == 0 {
        state!(activity.first_fill_words).update(|filled| filled + words);
    }
    let mut heap = heap();
    heap.set_run(block.clone());
    announce(Event::Take { from: block.start, to: block.end });
}

pub fn collect() {
    announce(Event::Requested { by_stress: false });
    state!(user.asked_words).set(0);
    call(Entry::Collect, &[]);
}

/// A store that is out of range is about to fail, so the collector is not told of it.
pub fn on_store(owner: Value, index: Value, value: Value) {
    let Some(object) = Object::of(owner) else { return };
    let (shape, index) = (object.shape(), index.0 >> 1);
    if index < shape.length && shape.kind != Kind::String {
        call(Entry::OnStore, &[offset_of(shape.field(object.address(), index)), value]);
    }
}

/// The compiler calls this at the start of `collect`, and [`leave_collect`] at its end. The runtime
/// would otherwise not see the calls of `collect` that `alloc` makes.
pub fn enter_collect() {
    state!(user.collect_depth).update(|depth| depth + 1);
    collection::ensure_begun();
    state!(spaces.is_partial).set(0);
    shortage::note_collect();
}

pub fn leave_collect() {
    state!(user.collect_depth).update(|depth| depth - 1);
    if state!(user.collect_depth).get() == 0 {
        state!(activity.collects).update(|count| count + 1);
        state!(activity.collects_with_roots)
            .update(|count| count + u64::from(root_table::is_built()));
        collection::verify_and_finish();
        state!(activity.collected_in_walk).set(word_table::walk().into());
    }
}

fn call(entry: Entry, arguments: &[Value]) -> Value {
    let [code, _] = config().user.entries[entry as usize];
    if code == 0 {
        return Value::NIL;
    }
    state!(user.entry).set(entry.code().into());
    loop_limit::reset();
    state!(user.root_count).set(u64::MAX);
    state!(activity.collections_before_call).set(state!(collections).get());
    audit::set_baseline();
    let argument = |index| arguments.get(index).copied().unwrap_or(Value::NIL);
    let result = trampoline::call(argument(0), argument(1), Address(code.into()));
    if is_collecting() || state!(user.audit.is_suspect).get() != 0 {
        collection::verify_and_finish();
    }
    result
}
