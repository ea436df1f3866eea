//! The report of a collector's fault: what is wrong, the lines that it comes from, and what to try.

use super::collector::capital;
use super::fault::{reached, what_went_wrong};
use super::reachability::link;
use super::{Names, address, counted, grouped, harmless};
use garter_compiler::Source;
use garter_runtime::abi::{Address, Span, Verdict, Word};
use garter_tracer::{
    Blame, Cause, Charge, Conviction, Deed, Link, Neglect, Object, Program, Snapshot, Step,
};

pub struct Accusation {
    /// What should be so, and what is.
    pub headline: String,
    /// Where to open the debugger.
    pub step: Step,
    /// `file:line` of the line that is most to blame. A built-in collector has none.
    pub place: Option<String>,
    /// The quoted lines, with the headline over the first.
    body: Vec<String>,
    help: Vec<String>,
}

/// A line to quote.
struct Exhibit<'a> {
    deed: &'a Deed,
    note: String,
    label: &'static str,
}

impl Accusation {
    pub fn of_built_in(conviction: &Conviction, last: &Snapshot) -> Accusation {
        let headline = super::fault(conviction);
        Accusation {
            body: vec![format!("error: {headline}")],
            headline,
            step: last.position().step,
            place: None,
            help: Vec::new(),
        }
    }

    /// `debug` is the command that opens the same run.
    pub fn report(&self, debug: &str) -> String {
        let help = self.help.iter().map(|help| format!("help: {help}"));
        let command = format!("help: to see it happen: {debug} -ex 'goto {}'", self.step);
        harmless(
            &self.body.iter().cloned().chain(help).chain([command]).collect::<Vec<_>>().join("\n"),
        )
    }

    pub fn sentence(&self) -> String {
        let place = self.place.as_ref().map_or(String::new(), |place| {
            format!(" See {place}, at step {}.", grouped(self.step))
        });
        format!("{}.{place}", capital(self.headline.trim_end_matches('.')))
    }
}

pub fn accusation(blame: &Blame, failure: &Snapshot) -> Accusation {
    let program = &*failure.program;
    let (mut headline, label, mut help) = charge(blame, failure);
    let mut exhibits = vec![Exhibit { deed: &blame.deed, note: headline.clone(), label }];
    if let Some(neglect) = &blame.neglect {
        let (cause, causes, advice) = neglected(neglect);
        (headline, help) = (cause, advice.into_iter().map(String::from).collect());
        exhibits[0].note.insert_str(0, "as a result, ");
        exhibits.splice(..0, causes);
    }
    if let Charge::HeaderGone(deed) = &blame.charge {
        exhibits.push(Exhibit {
            deed,
            note: "that word had been overwritten".into(),
            label: "by this",
        });
    }
    // The first must be a line of the collector.
    exhibits.retain(|exhibit| !exhibit.deed.spans.is_empty());
    exhibits.sort_by_key(|exhibit| !program.is_collectors(exhibit.deed.spans[0]));

    let files = Files::of(program);
    let (step, place) = exhibits.first().map_or((failure.position().step, None), |first| {
        (first.deed.step, Some(files.place(first.deed.spans[0])))
    });
    let mut body = Vec::from_iter(exhibits.is_empty().then(|| format!("error: {headline}")));
    for (index, Exhibit { deed, note, label }) in exhibits.iter().enumerate() {
        if index > 0 && deed.step == exhibits[index - 1].deed.step {
            body.push(format!("note: {note}"));
            continue;
        }
        let label = format!("{label} (step {})", deed.step);
        let message = if index == 0 { &headline } else { note };
        body.push(garter_compiler::quote(
            index == 0,
            message,
            files.of_span(deed.spans[0]),
            deed.spans[0],
            label.trim_start(),
        ));
        let mut callers: Vec<_> = deed.spans[1..].iter().map(|&span| files.place(span)).collect();
        callers.dedup();
        body.extend(
            (!callers.is_empty()).then(|| format!("   called from {}", callers.join(", from "))),
        );
        body.extend(
            (index == 0 && *note != headline && !note.is_empty()).then(|| format!("note: {note}")),
        );
    }
    let frame = failure.frames().next().and_then(|frame| frame.call_span(program));
    body.extend(frame.map(|span| format!("note: the program was at {}", files.place(span))));
    Accusation { headline, step, place, body, help }
}

/// What is wrong, what to say of the deed, and any help.
fn charge(blame: &Blame, failure: &Snapshot) -> (String, &'static str, Vec<String>) {
    let (names, own) = (Names(&blame.witness.snapshot), failure.moment.state.own);
    let subject = if failure.phase().is_some() {
        format!("collection {}", blame.collection)
    } else {
        "the collector".into()
    };
    let (reached, asked) =
        (|object| reached(&blame.witness, object), counted(own.asked_words, "word"));
    let (headline, label, help): (_, _, Option<&str>) = match &blame.charge {
        Charge::Wrote(fault) => (
            format!("{subject} {}", what_went_wrong(*fault, &blame.witness)),
            "this did it",
            blame.deed.sets_gc_word.then_some(
                "no object starts at that address any more, so its GC word is a part of another",
            ),
        ),
        Charge::NeverMoved { link: from, object, to } => (
            format!(
                "{subject} redirected {} to {}, but never moved {} there from {}",
                link(names, *from),
                address(*to),
                names.object(*object),
                address(object.address)
            ),
            "this redirected it",
            Some("does the loop that moves objects get as far as this one?"),
        ),
        Charge::HeaderGone(_) => {
            let (headline, label, _) = reported(&failure.failure_report().unwrap_or_default());
            (
                headline,
                label,
                Some(
                    "a copy can cover old objects, even its own: finish reading the old heap before moving anything over it",
                ),
            )
        }
        Charge::LeftOut(fault) => (
            format!("{subject} {}", what_went_wrong(*fault, &blame.witness)),
            "this began the copy, but that word of it was never written",
            Some("a copy needs all `size_of` words, header and GC word included"),
        ),
        Charge::Stale { link, object, to } => {
            let (what, label, help) = not_redirected(names, *link, *object, *to);
            (format!("{subject} {what}"), label, help)
        }
        Charge::Overwrote { object } => {
            let found = failure.value_at(object.address).map_or(String::new(), |word| {
                format!(", and {} holds {}", address(object.address), names.collector_word(word))
            });
            let found = failure
                .object_at(object.address)
                .map_or(found, |other| format!(", and {} is there", names.object(other)));
            (
                format!(
                    "{subject} wrote over a live object: {}, should be at {}{found}",
                    reached(*object),
                    address(object.address)
                ),
                "this wrote over it",
                None,
            )
        }
        Charge::HandedOut { object, block } => (
            format!(
                "alloc handed out {asked} at {}, over a live object: {}",
                address(block.start),
                reached(*object)
            ),
            "this returned them",
            None,
        ),
        Charge::Reported => match own.audit.verdict() {
            Some(Verdict::RoomToSpare) => (
                format!(
                    "out of memory with room to spare: the program needs {asked}, and only {} of {} are live",
                    grouped(own.audit.live_words),
                    grouped(failure.heap_words())
                ),
                "this gave up",
                Some(if failure.collections() == 0 {
                    "alloc gave up without collecting first"
                } else {
                    "alloc did not collect first, or garbage is kept, or the words that are freed are not used again"
                }),
            ),
            Some(Verdict::BadAddress) => {
                let end = 8 * failure.heap_words();
                let (why, help) = match own.answer.as_number() {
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
                        format!("{}, which is no address", Word(own.answer)),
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
        [object.address, to].map(|at| address(at.plus_bytes(object.shape.tag() as i64)));
    let (name, way, was, is) =
        (names.object(object), link(names, from), address(object.address), address(to));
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

/// The headline, its exhibits, and any help.
fn neglected(neglect: &Neglect) -> (String, Vec<Exhibit<'_>>, Option<&'static str>) {
    let Neglect { link: from, target, witness, collection, cause, deed } = neglect;
    let names = Names(&witness.snapshot);
    let (way, object) = (link(names, *from), names.object(*target));
    let mut headline = format!(
        "collection {collection} never visited {way}, which leads to {object} at {}",
        address(target.address)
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
                address(target.address)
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
    let mut exhibits =
        Vec::from_iter(deed.iter().map(|deed| Exhibit { deed, note: String::new(), label }));
    if let Cause::NotRemembered { store, .. } = cause {
        exhibits.push(Exhibit {
            deed: store,
            note: "the program had put that pointer in an old object".into(),
            label: "",
        });
    }
    (headline, exhibits, help)
}

/// The program's source and the collector's.
struct Files<'a>(&'a Program, [Source; 2]);

impl Files<'_> {
    fn of(program: &Program) -> Files<'_> {
        let own = Source::new(&program.path, program.source());
        Files(program, [own.clone(), super::collector_source(program).unwrap_or(own)])
    }

    fn of_span(&self, span: Span) -> &Source {
        &self.1[usize::from(self.0.is_collectors(span))]
    }

    fn place(&self, span: Span) -> String {
        let source = self.of_span(span);
        format!("{}:{}", source.path(), source.line_of(span.start))
    }
}
