//! The checker must catch each way in which a heap can be wrecked.

use crate::support::*;
use crate::time_travel::launch_with;
use garter_compiler::{Dialect, Options, Purpose, Source};
use garter_runtime::abi::memory_map::{BIRTHS, HEAP, entry_for};
use garter_runtime::abi::{Address, Collector, Filler, Layout, Value};
use garter_tracer::{Fault, FoundFault, HeapState, Live, Object, Snapshot, Timeline};

/// A is garbage. B is shared by C's last two fields. D has B's contents.
const PROGRAM: &str =
    "let junk = (0, 0)[0], c = (let b = (1, 2) in (7, b, b)), d = (1, 2) in gc(); (c, d)";

/// The heaps at the two ends of the program's collection.
fn collection(layout: Layout, collector: Collector) -> (HeapState, HeapState) {
    let options = Options {
        layout,
        collector,
        heap_words: Some(64),
        ..Options::new(Purpose::Trace, Dialect::Garter)
    };
    let mut live = launch_with(PROGRAM, &options);
    let mut steps = (0..).map(|step| live.snapshot_at(step).unwrap());
    let before = steps.find(|snapshot| snapshot.phase().is_some()).unwrap();
    (HeapState::of(before), HeapState::of(steps.find(Snapshot::ends_collection).unwrap()))
}

/// The sentence for a collection that ends with one word as `corrupt` has it, given B, C and D.
fn verdict(layout: Layout, corrupt: impl Fn(&HeapState, [Object; 3]) -> (Address, u64)) -> String {
    let (before, after) = collection(layout, Collector::MarkCompact);
    assert!(before.fault_in(&after).is_none());
    let (address, word) =
        corrupt(&after, after.graph.objects().collect::<Vec<_>>().try_into().unwrap());
    let fault = before
        .fault_in(&HeapState::of(after.snapshot.with_word(address, word)))
        .expect("it is caught");
    garter::view::narrate::fault(&FoundFault { fault, heap: before, collection: 1 })
}

fn field(object: Object, index: u64) -> Address {
    object.shape.field(object.address, index)
}

fn root_of(heap: &HeapState, object: Object) -> (Address, Value) {
    let root = heap
        .graph
        .roots
        .iter()
        .find(|root| root.value.heap_target() == Some(object.address))
        .unwrap();
    (root.slot.unwrap(), root.value)
}

#[test]
fn a_stale_root_is_caught() {
    for &layout in Layout::ALL {
        let said = verdict(layout, |heap, [_, _, d]| {
            (root_of(heap, d).0, root_of(heap, d).1.retarget(d.end()).0)
        });
        assert_contains(&said, "lost pair D, reached by d (in main) → D: d (in main) now holds");
    }
}

#[test]
fn a_changed_field_is_caught() {
    for &layout in Layout::ALL {
        let said = verdict(layout, |_, [b, _, _]| (field(b, 1), Value::number(9).unwrap().0));
        assert_eq!(
            said,
            "Collection 1 changed field 1 of pair B, reached by c (in main) → C[1] → B, from 2 to 9."
        );
    }
}

#[test]
fn a_changed_size_is_caught() {
    let said = verdict(Layout::Headed, |heap, [b, c, _]| {
        (c.address, heap.graph.value_at(b.address).unwrap().0)
    });
    assert_contains(&said, "changed the size of tuple C, reached by c (in main) → C, from ");
}

#[test]
fn lost_sharing_is_caught_though_the_values_are_equal() {
    for &layout in Layout::ALL {
        let said = verdict(layout, |heap, [_, c, d]| (field(c, 2), root_of(heap, d).1.0));
        assert_contains(&said, "lost pair B, reached by c (in main) → C[1] → B: C[2] now holds");
        assert_contains(&said, "which leads to pair D.");
    }
}

#[test]
fn a_changed_number_on_the_stack_is_caught() {
    let said = verdict(Layout::Bare, |heap, [_, c, _]| (root_of(heap, c).0.plus_words(1), 18));
    assert_contains(&said, "changed junk on the stack, which is no pointer, from 0 to 9");
}

#[test]
fn a_free_piece_that_runs_into_a_live_object_is_caught() {
    let (before, after) = collection(Layout::Bare, Collector::MarkSweep);
    let after = HeapState::of(after.snapshot.with_word(HEAP, Filler::Free { words: 3 }.word()));
    assert!(
        matches!(before.fault_in(&after), Some(Fault::Exposed { object }) if object.id.to_string() == "B")
    );
}

#[test]
fn two_objects_in_the_same_words_are_caught() {
    let (before, after) = collection(Layout::Bare, Collector::MarkCompact);
    let [_, c, d] = after.graph.objects().collect::<Vec<_>>()[..] else { panic!("three objects") };
    // D is given the contents of C's last two fields, and afterwards it is those fields.
    let [old_c, old_d] = [c, d].map(|object| before.graph.recall(object).unwrap());
    let shared = before.snapshot.value_at(field(old_c, 1)).unwrap().0;
    let before =
        before.snapshot.with_word(field(old_d, 0), shared).with_word(field(old_d, 1), shared);
    let ((root, pointer), birth) = (root_of(&after, d), entry_for(BIRTHS, d.address));
    let wrecked = after
        .snapshot
        .with_word(entry_for(BIRTHS, field(c, 1)), after.snapshot.value_at(birth).unwrap().0)
        .with_word(birth, 0)
        .with_word(root, pointer.retarget(field(c, 1)).0);
    let fault = HeapState::of(before).fault_in(&HeapState::of(wrecked));
    assert!(
        matches!(fault, Some(Fault::Overlap { object, other }) if (object.id, other.id) == (d.id, c.id)),
        "{fault:?}"
    );
}

#[test]
fn a_second_copy_of_a_shared_object_is_caught() {
    let (before, after) = collection(Layout::Bare, Collector::MarkCompact);
    let [b, c, d] = after.graph.objects().collect::<Vec<_>>()[..] else { panic!("three objects") };
    let birth_of_b = after.snapshot.value_at(entry_for(BIRTHS, b.address)).unwrap();
    // D becomes a copy of B, which C's last field and nothing else leads to.
    let (root, pointer) = root_of(&after, d);
    let wrecked = after
        .snapshot
        .with_word(entry_for(BIRTHS, d.address), birth_of_b.0)
        .with_word(field(c, 2), pointer.0);
    let [before, wrecked] =
        [before.snapshot, wrecked].map(|heap| HeapState::of(heap.with_word(root, 0)));
    assert!(
        matches!(before.fault_in(&wrecked), Some(Fault::Split { object, .. }) if object.id == b.id)
    );
}

#[test]
fn a_collection_that_frees_nothing_is_caught() {
    let (before, _) = collection(Layout::Bare, Collector::MarkCompact);
    assert!(
        matches!(before.fault_in(&before), Some(Fault::Kept { object }) if object.address == HEAP)
    );
}

#[test]
fn revived_garbage_is_caught() {
    let (earlier, _) = collection(Layout::Bare, Collector::Incremental);
    let [a, _, c, d] = earlier.graph.objects().collect::<Vec<_>>()[..] else {
        panic!("four objects")
    };
    let later = HeapState::of(
        earlier.snapshot.with_word(field(c, 0), root_of(&earlier, d).1.retarget(a.address).0),
    );
    assert!(
        matches!(later.revived_since(&earlier.graph), Some(Fault::Revived { object }) if object == a)
    );
}

/// The executable is made to move `r15` by too little for a triple, so the next object overlaps it.
#[test]
fn words_that_are_handed_out_twice_between_collections_are_caught() {
    const ADD_TO_R15: [u8; 3] = [0x49, 0x81, 0xc7];
    let source = Source::new("twice.gtr", "let kept = (1, 2, 3), next = (4, 5) in next[0]");
    let options = Options {
        collector: Collector::MarkSweep,
        ..Options::new(Purpose::Trace, Dialect::Garter)
    };
    let mut executable = garter_compiler::compile(&source, &options).unwrap();
    let by_32 = [&ADD_TO_R15[..], &32u32.to_le_bytes()].concat();
    let at = executable.windows(by_32.len()).rposition(|bytes| bytes == by_32).unwrap();
    executable[at + ADD_TO_R15.len()] = 16;
    let mut live = Live::launch(
        executable,
        Default::default(),
        Default::default(),
        Default::default(),
        Box::new(|_| {}),
    )
    .unwrap();
    let found_fault = garter_tracer::RunChecker::default()
        .run(&mut live, u64::MAX)
        .unwrap()
        .expect("it is caught");
    assert_eq!(
        garter::view::narrate::fault(&found_fault),
        "Before any collection, the allocator let the program allocate over tuple A, reached by kept (in main) → A."
    );
}

#[test]
fn a_wrong_collector_fails_the_check_and_the_debugger_says_why() {
    let sentence = "Collection 1 lost pair B, reached by x (in main) → B: x (in main) now holds 0x11, which leads to no object.";
    let outcome = garter("check demos/ex3.gtr --heap 4 --gc no-redirect".split(' '));
    assert_eq!(
        (outcome.status, outcome.stderr.lines().next()),
        (4, Some(&*format!("error: {sentence}")))
    );
    assert_contains(&outcome.stderr, "to see it happen: garter debug demos/ex3.gtr");
    for commands in [&["break done", "continue"][..], &["continue"], &["phase", "finish"]] {
        assert_contains(&batch("demo problem", commands).stdout, sentence);
    }
}
