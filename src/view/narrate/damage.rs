//! The words for each thing that a collector of the user's own can be blamed for.

use super::fault::{reached, what_went_wrong};
use super::names::Names;
use super::reachability::link;
use crate::system::text::{counted, grouped};
use garter_runtime::abi::{Address, Verdict, Word};
use garter_tracer::{Action, Blame, Cause, Damage, Link, MissedPointer, Object, Snapshot};

/// A line to quote.
pub struct Citation<'a> {
    pub action: &'a Action,
    pub note: String,
    pub label: &'static str,
}

/// What is wrong, what to say of the action, and any help.
pub fn damage(blame: &Blame, failure: &Snapshot) -> (String, &'static str, Vec<String>) {
    let (names, user) = (Names(&blame.heap.snapshot), failure.user_call());
    let activity = failure.activity();
    let subject = if failure.phase().is_some() {
        format!("collection {}", blame.collection)
    } else {
        "the collector".into()
    };
    let (reached, asked) =
        (|object| reached(&blame.heap, object), counted(user.asked_words, "word"));
    let (headline, label, help): (_, _, Option<&str>) = match &blame.damage {
        Damage::Wrote(fault) => (
            format!("{subject} {}", what_went_wrong(*fault, &blame.heap)),
            "this did it",
            blame.action.sets_gc_word.then_some(
                "no object starts at that address any more, so its GC word is a part of another",
            ),
        ),
        Damage::NeverMoved { link: from, object, to } => (
            format!(
                "{subject} redirected {} to {}, but never moved {} there from {}",
                link(names, *from),
                names.address(*to),
                names.object(*object),
                names.address(object.address)
            ),
            "this redirected it",
            Some("does the loop that moves objects get as far as this one?"),
        ),
        Damage::HeaderGone(_) => {
            let (headline, label, _) = reported(&failure.failure_report().unwrap_or_default());
            (
                headline,
                label,
                Some(
                    "a copy can cover old objects, even its own: finish reading the old heap before moving anything over it",
                ),
            )
        }
        Damage::LeftOut(fault) => (
            format!("{subject} {}", what_went_wrong(*fault, &blame.heap)),
            "this began the copy, but that word of it was never written",
            Some("a copy needs all `size_of` words, header and GC word included"),
        ),
        Damage::Stale { link, object, to } => {
            let (what, label, help) = not_redirected(names, *link, *object, *to);
            (format!("{subject} {what}"), label, help)
        }
        Damage::Overwrote { object } => {
            let found = failure.value_at(object.address).map_or(String::new(), |word| {
                format!(
                    ", and {} holds {}",
                    names.address(object.address),
                    names.collector_word(word)
                )
            });
            let found = failure
                .object_at(object.address)
                .map_or(found, |other| format!(", and {} is there", names.object(other)));
            (
                format!(
                    "{subject} wrote over a live object: {}, should be at {}{found}",
                    reached(*object),
                    names.address(object.address)
                ),
                "this wrote over it",
                None,
            )
        }
        Damage::HandedOut { object, block } => (
            format!(
                "alloc handed out {asked} at {}, over a live object: {}",
                names.address(block.start),
                reached(*object)
            ),
            "this returned them",
            None,
        ),
        Damage::Reported => match user.verdict {
            Some(Verdict::RoomToSpare) => (
                format!(
                    "out of memory with room to spare: the program needs {asked}, and only {} of {} are live",
                    grouped(user.live_words),
                    grouped(failure.heap_words())
                ),
                "this gave up",
                Some(if failure.collections() == activity.collections_before_call {
                    "alloc gave up without collecting first"
                } else if activity.kept_garbage_words > 0
                    && failure.objects().any(|object| failure.is_marked(object))
                {
                    if activity.reused_words == 0 {
                        "the collector frees nothing before it gives up, and live objects are still marked: is the sweep missing, or does it stop early?"
                    } else {
                        "live objects are still marked, so alloc gave up before a sweep had reached all the garbage: does it stop at a hole that fits exactly?"
                    }
                } else if user.live_words + user.asked_words == activity.first_fill_words {
                    "the heap held just that many words before its first collection: is an exact fit refused?"
                } else {
                    "the words that are freed are not used again"
                }),
            ),
            Some(Verdict::Leak) => (
                format!(
                    "out of memory through a leak: the program needs {asked}, and only {} of {} are live, but {} are garbage that is still there after a collection",
                    grouped(user.live_words),
                    grouped(failure.heap_words()),
                    grouped(activity.kept_garbage_words)
                ),
                "this gave up",
                Some(if activity.reused_words == 0 {
                    "the collector frees nothing: alloc has never handed out a word for a second time"
                } else {
                    "some garbage is kept, or alloc gives up before it has found all the words that are free"
                }),
            ),
            Some(Verdict::BadAddress) => {
                let end = 8 * failure.heap_words();
                let (why, help) = match failure.encoding().as_number(user.answer) {
                    Some(bytes @ 0..) if bytes % 8 == 0 => (
                        format!(
                            "{bytes:#04x}, and {asked} from there go past the heap's end at {end:#04x}"
                        ),
                        "if there is no room after collecting, call `out_of_memory()`",
                    ),
                    Some(bytes @ 0..) => (
                        format!("{bytes}, which is not a multiple of 8"),
                        "addresses are in bytes, but `words` and `size_of` are in words: is an `8 *` missing?",
                    ),
                    _ => (
                        format!("{}, which is no address", Word(user.answer)),
                        "its last expression is its result",
                    ),
                };
                (format!("alloc returned {why}"), "this is its result", Some(help))
            }
            Some(Verdict::BrokenHeap | Verdict::LiveWords) => (
                format!("{subject} left the program's objects other than they were"),
                "it was found out after this",
                None,
            ),
            Some(Verdict::NoHeader) | None => {
                return reported(&failure.failure_report().unwrap_or_default());
            }
        },
    };
    (headline, label, help.into_iter().map(String::from).collect())
}

fn not_redirected(
    names: Names,
    from: Link,
    object: Object,
    to: Address,
) -> (String, &'static str, Option<&'static str>) {
    let [old, new] =
        [object.address, to].map(|at| names.word(names.0.encoding().pointer(at, object.shape)));
    let (name, way, was, is) =
        (names.object(object), link(names, from), names.address(object.address), names.address(to));
    let help = match from {
        Link::Root(_) => "every root that points to a moved object needs `set_root`",
        Link::Field { .. } => "the fields of live objects need redirecting, as the roots do",
    };
    let what = format!(
        "moved {name} from {was} to {is}, but never redirected {way}: it should hold {new}, and holds {old}"
    );
    (what, "this moved it", Some(help))
}

/// From the runtime's own words.
fn reported(report: &str) -> (String, &'static str, Vec<String>) {
    let after =
        |prefix| report.lines().filter_map(move |line| line.strip_prefix(prefix)).map(String::from);
    (after("error: ").next().unwrap_or_default(), "", after("help: ").collect())
}

/// The headline, its citations, and any help.
pub fn missed(missed_pointer: &MissedPointer) -> (String, Vec<Citation<'_>>, Option<&'static str>) {
    let MissedPointer { link: from, target, heap, collection, cause, action } = missed_pointer;
    let names = Names(&heap.snapshot);
    let (way, object) = (link(names, *from), names.object(*target));
    let mut headline = format!(
        "collection {collection} never visited {way}, which leads to {object} at {}",
        names.address(target.address)
    );
    let (label, help) = match cause {
        Cause::NotRedirected { to } => {
            let (what, label, help) = not_redirected(names, *from, *target, *to);
            headline = format!("collection {collection} {what}");
            (label, help)
        }
        Cause::RootUnread { index, count } => {
            headline += &format!(": it is root {index} of {count}");
            (
                "this read other roots, but never that one",
                Some(
                    "every root counts, from 0 to `root_count() - 1`: some are values with no name",
                ),
            )
        }
        Cause::ReadAndDropped => {
            headline = format!(
                "collection {collection} read {way}, but did not keep {object} at {}, which it leads to",
                names.address(target.address)
            );
            (
                "this read it",
                Some(
                    "if this line only redirects, look earlier: the marking or copying passed it by",
                ),
            )
        }
        Cause::FieldUnread => (
            "this reached the object that has that field",
            Some("fields run from `first_field(a)` up to `a + 8 * size_of(a)`"),
        ),
        Cause::StaleMark => {
            headline += ": the object with that field was still marked from before";
            (
                "this left it marked, in an earlier collection",
                Some("clear each mark before the next collection"),
            )
        }
        Cause::NotRemembered { has_barrier: true, .. } => (
            "on_store ended here, when that field was written",
            Some("a minor collection must visit each old field that points to a young object"),
        ),
        Cause::NotRemembered { .. } => (
            "this began a minor collection, which knew nothing of that field",
            Some(
                "a minor collection must know of old fields that point to young objects: define `on_store`",
            ),
        ),
    };
    let mut citations =
        Vec::from_iter(action.iter().map(|action| Citation { action, note: String::new(), label }));
    if let Cause::NotRemembered { store, .. } = cause {
        citations.push(Citation {
            action: store,
            note: "the program had put that pointer in an old object".into(),
            label: "",
        });
    }
    (headline, citations, help)
}
