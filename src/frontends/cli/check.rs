//! `garter check`: runs a program under the tracer, and verifies every collection.

use crate::course::examine::{
    Coverage, Ending, Finding, Limits, SMALLEST_FAIR_HEAP_WORDS, examine, exercise, is_too_small,
};
use crate::recipe::{Job, Recipe};
use crate::system::failure::Result;
use crate::system::text::{counted, grouped};
use crate::{course::fuzz, system::files};
use garter_compiler::{Options, Purpose};
use garter_runtime::abi::Shortage;
use garter_tracer::Stream;
use std::io::Write;
use std::process::ExitCode;

/// With no fault, the output and the status are the program's own.
pub fn check(recipe: &Recipe) -> Result<ExitCode> {
    let job = recipe.job(Purpose::Run)?;
    super::warn_of_uncalled(&job.options);
    let run = examine(&job, Limits::NONE, &mut |stream, bytes| match stream {
        Stream::Output => files::print_bytes(bytes),
        Stream::Error => Ok(std::io::stderr().write_all(bytes).is_ok()),
    })?;
    let (status, report) = (ExitCode::from(run.status()), run.report(&job));
    let _ = std::io::stderr().write_all(report.as_bytes());
    if run.fault().is_some() && is_heap_unfair(&job)? {
        files::print_error(&format!(
            "note: the collector cannot run any program in so small a heap, and may count on {SMALLEST_FAIR_HEAP_WORDS} words: give a larger --heap"
        ));
    }
    if run.fault().is_some() || run.shortage().is_some() || matches!(run.ending, Ending::CutShort) {
        return Ok(status);
    }
    let (work, is_heap_chosen) = (run.work, recipe.fixed_heap(&job.source)?.is_some());
    drop(run);
    match exercise(&job, &work, is_heap_chosen, || fuzz::finds_fault(&job.options))? {
        Finding::Sound(coverage) => {
            files::print_error(&verdict(&job, &coverage, !report.is_empty()));
            Ok(status)
        }
        Finding::Fault(found) => {
            let (other, run) = *found;
            files::print_error(&(run.report(&other) + &other.how_it_differs(&job)));
            Ok(ExitCode::from(run.status()))
        }
    }
}

fn is_heap_unfair(job: &Job) -> Result<bool> {
    match job.options.user_collector.as_ref().and(job.options.heap_words) {
        Some(words @ ..SMALLEST_FAIR_HEAP_WORDS) => {
            let heap_words = Some(SMALLEST_FAIR_HEAP_WORDS);
            is_too_small(&Options { heap_words, ..job.options.clone() }, words)
        }
        _ => Ok(false),
    }
}

fn verdict(job: &Job, coverage: &Coverage, has_failed: bool) -> String {
    let Coverage { collections, moved_objects, heaps, .. } = coverage;
    if *collections == 0 {
        let why = match job.options.collector.phases(false) {
            [] => "this collector never collects",
            _ => "the program allocates nothing, so the collector never runs",
        };
        return format!("Checked nothing: {why}.");
    }
    let outcome = match coverage.shortage {
        _ if has_failed => "none damaged the heap, but the program did not finish",
        Some(Shortage::Cycles) => "none damaged the heap, but the collector leaks cycles",
        Some(_) => "none damaged the heap, but the collector does not join free pieces",
        None => "no fault",
    };
    let sizes = match heaps[..] {
        [] => "a growing heap".into(),
        [words] => format!("a heap of {}", counted(words, "word")),
        [least, .., most] => {
            format!("{} heaps of {} to {} words", heaps.len(), grouped(least), grouped(most))
        }
    };
    let stress = if coverage.has_stress { ", with --gc-stress in one" } else { "" };
    let stress = if heaps.len() > 1 { stress } else { stress.trim_end_matches(" in one") };
    let moves = match moved_objects {
        0 => "No object moved".into(),
        1 => "One object moved".into(),
        _ => format!("Objects moved {} times", grouped(*moved_objects)),
    };
    format!(
        "Checked {}: {outcome}.\nThey were in {sizes}{stress}. {moves}.",
        counted(*collections, "collection")
    )
}
