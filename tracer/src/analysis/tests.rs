use super::{Fault, HeapGraph, HeapState, RunChecker, Usage};
use crate::samples::{EX4_COLLECTION, replay, state};
use crate::{ObjectId, Snapshot, Step};
use garter_runtime::abi::Value;

/// What the checker says of the lecture's collection, if it had left this word with that value.
fn fault_with(index: u64, value: impl Fn(&Snapshot) -> Value) -> Option<Fault> {
    let [before, after] = EX4_COLLECTION.map(|step| state("ex4", step));
    let spoilt = after.with_word(after.heap_word(index), value(&after).0);
    HeapState::of(before).fault_in(&HeapState::of(spoilt))
}

fn pointer_to(snapshot: &Snapshot, index: u64) -> Value {
    let object = snapshot.object_at(snapshot.heap_word(index)).unwrap();
    snapshot.encoding().pointer(object.address, object.shape)
}

#[test]
fn the_search_reaches_a_list_one_pair_in_each_round() {
    let graph = HeapGraph::of(&state("ex4", EX4_COLLECTION[0]));
    let rounds: Vec<_> = graph.objects().map(|object| graph.round_of(object)).collect();
    assert_eq!(rounds, [None, None, None, Some(3), Some(2), Some(1)]);
    assert_eq!(graph.live, Usage { objects: 3, words: 6 });
    let middle = graph.inspect(graph.find(ObjectId(5)).unwrap()).unwrap();
    assert_eq!((middle.path.len(), middle.retained), (2, Usage { objects: 2, words: 4 }));
}

#[test]
fn a_collection_that_changes_a_number_or_a_pointer_is_found_out() {
    let number = |n| move |it: &Snapshot| it.encoding().number(n).unwrap();
    assert!(fault_with(0, number(5)).is_none());
    assert!(matches!(fault_with(0, number(6)), Some(Fault::Changed { index: 0, .. })));
    assert!(fault_with(5, |it| pointer_to(it, 2)).is_none());
    let Some(Fault::Lost { object, instead, .. }) = fault_with(5, |it| pointer_to(it, 0)) else {
        panic!("a pointer that skips a pair was not noticed")
    };
    assert_eq!((object.id, instead.unwrap().id), (ObjectId(5), ObjectId(4)));
}

#[test]
fn only_the_collector_that_never_redirects_fails_a_whole_run() {
    let fault_in =
        |name| RunChecker::default().run(&mut replay(name), Step::MAX).unwrap().map(|it| it.fault);
    for sound in [
        "mark-sweep-bare",
        "semispace-headed",
        "generational-bare",
        "immix-bare",
        "incremental-bare",
    ] {
        assert!(fault_in(sound).is_none(), "{sound}");
    }
    assert!(matches!(fault_in("no-redirect-bare"), Some(Fault::Lost { .. })));
}
