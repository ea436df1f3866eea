use crate::samples::{EX4_COLLECTION, state};
use crate::{Object, ObjectId, Snapshot, ZoneKind};
use garter_runtime::abi::Value;

fn names(objects: impl Iterator<Item = Object>) -> String {
    objects.map(|object| object.id.to_string()).collect()
}

/// Each with its first word and the word after its last.
fn spaces(snapshot: &Snapshot) -> Vec<(String, u64, u64)> {
    let index = |address| snapshot.encoding().offset(address).0 / 8;
    let zones = snapshot.zones(snapshot.heap()).into_iter();
    zones
        .filter_map(|zone| match zone.kind {
            ZoneKind::Space(space) => {
                Some((space.name.clone(), index(zone.words.start), index(zone.words.end)))
            }
            _ => None,
        })
        .collect()
}

#[test]
fn an_object_keeps_its_identity_when_it_moves() {
    let [before, after] = EX4_COLLECTION.map(|step| state("ex4", step));
    assert_eq!((names(before.objects()), names(after.objects())), ("ABCDEF".into(), "DEF".into()));
    let last = before.object_around(before.heap_word(11)).unwrap();
    assert_eq!(last.address, before.heap_word(10));
    assert_eq!(after.find(last.id, last.address).unwrap().address, after.heap_word(4));
    assert_eq!(after.find(ObjectId(1), after.heap_word(0)), None);
}

#[test]
fn a_root_prints_as_its_value() {
    let snapshot = state("ex4", EX4_COLLECTION[1]);
    let (_, sighting) = snapshot.variable(snapshot.frames().next().unwrap(), "l").unwrap();
    let list = snapshot.value_at(sighting.address().unwrap()).unwrap();
    assert_eq!(snapshot.show(list, 100), "(3, (4, (5, false)))");
    assert_eq!(snapshot.show(list, 5), "(3, (…");
}

#[test]
fn a_header_that_overruns_the_heap_starts_no_object() {
    let snapshot = state("semispace-headed", 37);
    let first = snapshot.heap_word(0);
    let Value(header) = snapshot.value_at(first).unwrap();
    assert!(snapshot.object_at(first).is_some());
    assert_eq!(snapshot.with_word(first, header | 1 << 50).object_at(first), None);
    assert_eq!(snapshot.with_word(first, 0).object_at(first), None);
}

#[test]
fn spaces_are_where_the_collector_declares_them() {
    let half = |name: &str, start| (name.to_string(), start, start + 40);
    assert_eq!(
        spaces(&state("semispace-headed", 37)),
        [half("from-space", 0), half("to-space", 40)]
    );
    let young = state("generational-bare", 18);
    assert_eq!(spaces(&young), [("reserve".into(), 0, 27), ("nursery".into(), 27, 40)]);
    assert_eq!(spaces(&state("ex4", 51)), []);
}
