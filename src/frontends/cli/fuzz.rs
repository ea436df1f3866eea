//! `garter fuzz`: looks for a program that a collector fails on, and saves the smallest.

use crate::course::examine::{Limits, discard, examine, probe};
use crate::course::fuzz::{Failure, Finding, Fuzzer, Symptom, shrink};
use crate::recipe::{Flags, Origin, Recipe};
use crate::system::failure::{Result, refuse};
use crate::system::files::{self, Kind};
use crate::system::text::{counted, grouped};
use clap::Args;
use garter_compiler::{Purpose, Source};
use garter_runtime::abi::{Shortage, Status};
use std::{path::PathBuf, process::ExitCode};

#[derive(Args)]
#[command(next_help_heading = "Fuzzing")]
pub struct FuzzOptions {
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 1500, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// Another seed gives other programs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to save a program that fails [default: fuzz-1.gtr, or the next name that is free]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Save it as it was found, and not cut down
    #[arg(long)]
    no_shrink: bool,
}

pub fn fuzz(flags: Flags, asked: FuzzOptions) -> Result<ExitCode> {
    flags.ensure_collector("fuzz")?;
    let recipe = Recipe { origin: Origin::File("fuzz.gtr".into()), flags };
    let options = recipe.options(&Source::new("fuzz.gtr", ""), Purpose::Run)?;
    if options.collector.phases(false).is_empty() {
        refuse!("`{}` never collects, so there is nothing to try", options.collector.name());
    }
    if let Some(path) = &asked.output {
        recipe.ensure_not_input(&options, path)?;
        files::ensure_writable(path, Kind::FoundProgram)?;
    }
    super::warn_of_uncalled(&options);

    let fuzzer = Fuzzer { heap_words: recipe.flags.fixed_heap(), options, seed: asked.seed };
    let (out_of_memory, shortages) = match fuzzer.search(asked.runs)? {
        Finding::Fault(failure) => return save(&fuzzer, failure, &asked),
        Finding::Nothing { out_of_memory, shortages } => (out_of_memory, shortages),
    };
    if let Some(found) = probe(&fuzzer.options)? {
        let (job, run) = *found;
        files::print_error(run.report(&job).trim_end());
        return Ok(ExitCode::from(run.status()));
    }
    if out_of_memory == asked.runs {
        refuse!("every program ran out of memory, so nothing was learnt: give a larger --heap");
    }
    let verdict = if shortages.is_empty() { "No fault" } else { "No damage to the heap" };
    let (runs, starved) = (counted(asked.runs, "program"), grouped(out_of_memory));
    files::print(&format!(
        "{verdict} in {runs}. In {starved} of them, what was live outgrew the heap.\n"
    ))?;
    for (Failure { symptom, .. }, count) in &shortages {
        let what = match symptom {
            Symptom::Shortage(Shortage::Cycles) => "leaks cycles",
            _ => "fragments the heap",
        };
        let programs = counted(*count, "program");
        files::print(&format!(
            "But the collector {what}: {programs} ran out of memory that way.\n"
        ))?;
    }
    let first = shortages.into_iter().next();
    first.map_or(Ok(ExitCode::SUCCESS), |(failure, _)| save(&fuzzer, failure, &asked))
}

/// Cuts the program down, saves it, and says what goes wrong in it.
fn save(fuzzer: &Fuzzer, failure: Failure, asked: &FuzzOptions) -> Result<ExitCode> {
    let Failure { number, mut case, symptom } = failure;
    if !asked.no_shrink {
        case = shrink(fuzzer, case, &symptom)?;
    }
    let path = match &asked.output {
        Some(path) => path.clone(),
        None => files::claim(|number| format!("fuzz-{number}.gtr").into())?,
    };
    let job = fuzzer.job(&case, &path.to_string_lossy());
    files::write(&path, Kind::FoundProgram, job.source.text().as_bytes())?;
    let listing: String = job.source.text().lines().map(|line| format!("    {line}\n")).collect();
    let which = if asked.no_shrink { "It" } else { "Cut down, it" };
    files::print(&format!(
        "Program {} failed. {which} fails in a heap of {}, and is saved as {}:\n\n{listing}\n",
        number + 1,
        counted(case.heap_words, "word"),
        path.display(),
    ))?;
    files::print_error(examine(&job, Limits::NONE, &mut discard)?.report(&job).trim_end());
    let is_short = matches!(symptom, Symptom::Shortage(_));
    Ok(ExitCode::from(if is_short { Status::OutOfMemory } else { Status::CollectorFault } as u8))
}
