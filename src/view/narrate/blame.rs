//! The report of a collector's fault: what is wrong, the lines that it comes from, and what to try.

use super::damage::{Citation, damage, missed};
use super::names::capital;
use crate::system::sources::Sources;
use crate::system::text::{grouped, harmless};
use garter_runtime::abi::{Address, Entry};
use garter_tracer::{Blame, Damage, Fault, FoundFault, Object, Snapshot, Step};

pub struct FaultReport {
    /// What should be so, and what is.
    pub headline: String,
    /// Where to open the debugger.
    pub step: Step,
    /// `file:line` of the line that is most to blame. A built-in collector has none.
    pub place: Option<String>,
    /// If the headline says that this object was moved to there.
    pub unfollowed_move: Option<(Object, Address)>,
    /// The quoted lines, with the headline over the first.
    body: Vec<String>,
    help: Vec<String>,
}

impl FaultReport {
    pub fn of_built_in(found_fault: &FoundFault, last: &Snapshot) -> FaultReport {
        let headline = super::fault(found_fault);
        FaultReport {
            body: vec![format!("error: {headline}")],
            headline,
            step: match found_fault.fault {
                Fault::HandedOut { .. } => found_fault.heap.snapshot.position().step + 1,
                _ => last.position().step,
            },
            place: None,
            unfollowed_move: None,
            help: Vec::new(),
        }
    }

    /// Against a `collect` that has never asked for the roots.
    pub fn of_idle_collect(last: &Snapshot) -> FaultReport {
        let (program, step) = (&*last.program, last.collection_step());
        let headline = "`collect` does nothing: it never looks at the roots".to_string();
        let (files, heading) =
            (Sources::of(program), program.entry_heading(Entry::Collect).unwrap_or_default());
        let quoted =
            garter_compiler::quote(true, &headline, files.containing(heading), heading, "");
        let help = "`gc()` and --gc-stress call it, and it must do a whole collection".into();
        let place = Some(files.place(heading));
        FaultReport {
            headline,
            step,
            place,
            unfollowed_move: None,
            body: vec![quoted],
            help: vec![help],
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

pub fn fault_report(blame: &Blame, failure: &Snapshot) -> FaultReport {
    let program = &*failure.program;
    let (mut headline, label, mut help) = damage(blame, failure);
    let mut citations = vec![Citation { action: &blame.action, note: headline.clone(), label }];
    if let Some(missed_pointer) = &blame.missed_pointer {
        let (cause, causes, advice) = missed(missed_pointer);
        (headline, help) = (cause, advice.into_iter().map(String::from).collect());
        citations[0].note.insert_str(0, "as a result, ");
        citations.splice(..0, causes);
    }
    if let Damage::HeaderGone(action) = &blame.damage {
        citations.push(Citation {
            action,
            note: "that word had been overwritten".into(),
            label: "by this",
        });
    }
    // The first must be a line of the collector.
    citations.retain(|citation| !citation.action.spans.is_empty());
    citations.sort_by_key(|citation| !program.is_collectors(citation.action.spans[0]));

    let files = Sources::of(program);
    let (step, place) = citations.first().map_or((failure.position().step, None), |first| {
        (first.action.step, Some(files.place(first.action.spans[0])))
    });
    let mut body = Vec::from_iter(citations.is_empty().then(|| format!("error: {headline}")));
    for (index, Citation { action, note, label }) in citations.iter().enumerate() {
        if index > 0 && action.step == citations[index - 1].action.step {
            body.push(format!("note: {note}"));
            continue;
        }
        let label = format!("{label} (step {})", action.step);
        let message = if index == 0 { &headline } else { note };
        body.push(garter_compiler::quote(
            index == 0,
            message,
            files.containing(action.spans[0]),
            action.spans[0],
            label.trim_start(),
        ));
        let mut callers: Vec<_> = action.spans[1..].iter().map(|&span| files.place(span)).collect();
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
    FaultReport { unfollowed_move: blame.unfollowed_move(), headline, step, place, body, help }
}
