//! The marks, for people and for autograders.

use super::{Mark, Verdict};
use crate::system::text::{counted, grouped, harmless};
use html_escape::{encode_double_quoted_attribute as attribute, encode_text};
use serde_json::json;

pub fn line(mark: &Mark) -> String {
    let word = match mark.verdict {
        Verdict::Passed => "ok  ",
        Verdict::NotMarked => "--  ",
        _ => "FAIL",
    };
    let mut text = format!("{word}  {:<28}", mark.name);
    text.extend(mark.collections.map(|count| format!(" {:>18}", counted(count, "collection"))));
    text.extend(
        mark.collections
            .and(mark.reference_collections)
            .map(|count| format!(" (built-in: {})", grouped(count))),
    );
    if mark.has_failed && mark.verdict == Verdict::Passed {
        text += ", ending in an error";
    }
    let place = mark.place.as_ref().map_or(String::new(), |place| format!("{place}: "));
    text.extend(mark.message.iter().map(|message| format!("\n      {place}{message}")));
    text.extend(mark.notes.iter().map(|note| format!("\n      {note}")));
    text.extend(mark.recording.iter().map(|path| {
        format!("\n      garter replay {}", crate::recipe::quoted(&path.to_string_lossy()))
    }));
    harmless(&text) + "\n"
}

/// The score, after the whole report of the first fault.
pub fn summary(marks: &[Mark]) -> String {
    let first = marks.iter().find_map(|mark| {
        Some(format!("\nIn {}:\n{}\n", harmless(&mark.name), mark.report.as_ref()?))
    });
    let rest = match count(marks, Verdict::NotMarked) {
        0 => String::new(),
        count => format!(
            " {} could not be run, through no fault of the collector.",
            counted(count, "other")
        ),
    };
    format!(
        "{}\n{} of {} passed.{rest}\n",
        first.unwrap_or_default(),
        count(marks, Verdict::Passed),
        counted(total(marks), "test")
    )
}

pub fn json(collector: &str, marks: &[Mark]) -> String {
    format!(
        "{}\n",
        json!({
            "collector": collector,
            "passed": count(marks, Verdict::Passed),
            "total": total(marks),
            "not_marked": count(marks, Verdict::NotMarked),
            "tests": marks,
        })
    )
}

pub fn junit(collector: &str, marks: &[Mark]) -> String {
    let (name, seconds) = (
        attribute(&harmless(collector)).into_owned(),
        marks.iter().map(|mark| mark.seconds).sum::<f64>(),
    );
    let case = |mark: &Mark| {
        let failure = mark.message.as_ref().map_or(String::new(), |message| {
            let (kind, detail) = (json!(mark.verdict), mark.report.as_ref().unwrap_or(message));
            let tag = if mark.verdict == Verdict::NotMarked { "error" } else { "failure" };
            format!(
                "<{tag} type={kind} message=\"{}\">{}</{tag}>",
                attribute(message),
                encode_text(detail)
            )
        });
        let own = harmless(&mark.name);
        format!(
            "  <testcase classname=\"{name}\" name=\"{}\" time=\"{:.3}\">{failure}</testcase>\n",
            attribute(&own),
            mark.seconds
        )
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuite name=\"{name}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{seconds:.3}\">\n{}</testsuite>\n",
        marks.len(),
        total(marks) - count(marks, Verdict::Passed),
        count(marks, Verdict::NotMarked),
        marks.iter().map(case).collect::<String>()
    )
}

fn count(marks: &[Mark], verdict: Verdict) -> u64 {
    marks.iter().filter(|mark| mark.verdict == verdict).count() as u64
}

/// A test that could not be run counts neither for the collector nor against it.
fn total(marks: &[Mark]) -> u64 {
    marks.len() as u64 - count(marks, Verdict::NotMarked)
}
