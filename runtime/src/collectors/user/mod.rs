//! Runs a collector of the user's own, and checks all that it does.
//!
//! The program calls the runtime for every object, the runtime calls the collector, and the
//! collector calls back for each of its [`primitives`]. So Rust is entered twice at once, and all of
//! this keeps its variables in the [`State`](crate::abi::State), where no reference points.

mod audit;
pub mod fuel;
mod identities;
mod ledger;
pub mod primitives;
mod root_table;
pub mod shortage;

use super::phases::Collection;
use crate::abi::memory_map::HEAP;
use crate::abi::{
    Address, Collector, Entry, Event, Fuel, Kind, Layout, Phase, Value, Verdict, WORD_BYTES,
};
use crate::heap::{Heap, Object};
use crate::machine::memory::{config, state};
use crate::machine::step::announce;
use crate::machine::{LAYOUT, trampoline};
use crate::report::{self, blame};

/// Its objects always have headers, so an image for the bare layout needs none of this.
pub fn is_chosen() -> bool {
    LAYOUT == Layout::Headed && super::collector() == Collector::User
}

pub fn start() {
    let mut heap = heap();
    if ledger::open(heap.size_words()).is_err() {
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
    if config().stress != 0 {
        announce(Event::Requested { by_stress: true });
        call(Entry::Collect, &[]);
    }
    let answer = call(Entry::Alloc, &[Value(words << 1)]);
    state!(user.answer).set(answer);
    let Some(start) = heap_address(answer, words) else { blame::report_fault(Verdict::BadAddress) };
    let block = start..start.plus_words(words);
    audit::hand_out(block.clone());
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

/// A store that is out of range is about to fail, and is no business of the collector's.
pub fn on_store(owner: Value, index: Value, value: Value) {
    let Some(object) = Object::of(owner) else { return };
    let (shape, index) = (object.shape(), index.0 >> 1);
    if index < shape.length && shape.kind != Kind::String {
        call(Entry::OnStore, &[offset_of(shape.field(object.address(), index)), value]);
    }
}

/// The compiler puts these two at the ends of `collect`, which `alloc` calls by itself.
pub fn enter_collect() {
    state!(user.collect_depth).update(|depth| depth + 1);
    begin_collection();
    state!(spaces.is_partial).set(0);
    shortage::note_collect();
}

pub fn leave_collect() {
    state!(user.collect_depth).update(|depth| depth - 1);
    if state!(user.collect_depth).get() == 0 {
        state!(activity.collects).update(|count| count + 1);
        state!(activity.collects_with_roots)
            .update(|count| count + u64::from(root_table::is_built()));
        settle();
        state!(activity.collected_in_walk).set(ledger::walk().into());
    }
}

/// The first of `words` words at this byte offset, if they are all in the heap.
fn heap_address(offset: Value, words: u64) -> Option<Address> {
    let bytes = u64::try_from(offset.as_number()?).ok()?;
    let fits = bytes % WORD_BYTES == 0 && bytes / WORD_BYTES + words <= heap().size_words();
    fits.then(|| HEAP.plus_bytes(bytes as i64))
}

fn offset_of(address: Address) -> Value {
    Value((address.0 - HEAP.0) << 1)
}

fn call(entry: Entry, arguments: &[Value]) -> Value {
    let [code, _] = config().user.entries[entry as usize];
    if code == 0 {
        return Value::NIL;
    }
    state!(user.entry).set(entry.code().into());
    state!(user.fuel).set(Fuel {
        ticks: 0,
        rounds: 0,
        loop_rbp: Address(0),
        loop_site: Address(0),
    });
    state!(user.root_count).set(u64::MAX);
    state!(activity.collections_before_call).set(state!(collections).get());
    audit::set_baseline();
    let argument = |index| arguments.get(index).copied().unwrap_or(Value::NIL);
    let result = trampoline::call(argument(0), argument(1), Address(code.into()));
    if is_collecting() || state!(user.audit.is_suspect).get() != 0 {
        settle();
    }
    result
}

/// Outside `collect`, a phase, a copy or a changed root shows that a minor collection has begun.
fn begin_collection() {
    if open_collection() {
        Collection::resumed(&heap()).enter(Phase::Named);
    }
}

/// False if one is under way already.
fn open_collection() -> bool {
    let is_new = !is_collecting();
    if is_new {
        state!(user.phase_name).set(Value(0));
        state!(spaces.is_partial).set((state!(user.collect_depth).get() == 0).into());
        Collection::begin(&heap());
    }
    is_new
}

/// Verifies the heap, and ends any collection.
fn settle() {
    let Some(survivors) = audit::verify() else { blame::report_fault(Verdict::BrokenHeap) };
    if is_collecting() {
        // A collector that has not so much as counted the roots cannot have freed anything.
        let frees_garbage = state!(spaces.is_partial).get() == 0 && survivors.roots_were_asked_for;
        let (mut heap, used_words) = (heap(), identities::renew(&survivors, frees_garbage));
        heap.set_used_words(used_words);
        Collection::resumed(&heap).finish(&heap);
    }
    audit::set_baseline();
}

fn is_collecting() -> bool {
    state!(phase).get() != 0
}

/// This heap never grows, so all there is to know of it is in the state.
fn heap() -> Heap {
    Heap::new()
}
