//! The report of a collector's fault: what is wrong, the lines that it comes from, and what to try.

use super::charges::{Exhibit, charge, neglected};
use super::collector::capital;
use super::{grouped, harmless};
use garter_compiler::Source;
use garter_runtime::abi::{Entry, Span};
use garter_tracer::{Blame, Charge, Conviction, Fault, Program, Snapshot, Step};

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

impl Accusation {
    pub fn of_built_in(conviction: &Conviction, last: &Snapshot) -> Accusation {
        let headline = super::fault(conviction);
        Accusation {
            body: vec![format!("error: {headline}")],
            headline,
            step: match conviction.fault {
                Fault::HandedOut { .. } => conviction.witness.snapshot.position().step + 1,
                _ => last.position().step,
            },
            place: None,
            help: Vec::new(),
        }
    }

    /// Against a `collect` that has never asked for the roots.
    pub fn of_idle_collect(last: &Snapshot) -> Accusation {
        let (program, step) = (&*last.program, last.moment.state.trace.collection_step);
        let headline = "`collect` does nothing: it never looks at the roots".to_string();
        let (files, heading) = (Files::of(program), program.entry_heading(Entry::Collect));
        let quoted = garter_compiler::quote(true, &headline, files.of_span(heading), heading, "");
        let help = "`gc()` and --gc-stress call it, and it must do a whole collection".into();
        let place = Some(files.place(heading));
        Accusation { headline, step, place, body: vec![quoted], help: vec![help] }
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
