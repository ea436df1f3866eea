//! `garter fuzz`: looks for a program that a collector fails on, and saves the smallest.

use crate::examine::examine;
use crate::failure::{Result, refuse};
use crate::files;
use crate::fuzz::{Finding, Fuzzer, shrink};
use crate::narrate::{counted, grouped};
use crate::recipe::{Flags, Job, Origin, Recipe};
use clap::Args;
use garter_compiler::{Purpose, Source};
use garter_runtime::abi::Status;
use std::{path::PathBuf, process::ExitCode};

#[derive(Args)]
#[command(next_help_heading = "Fuzzing")]
pub struct FuzzOptions {
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 1500)]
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

pub fn fuzz(
    flags: Flags,
    FuzzOptions { runs, seed, output, no_shrink }: FuzzOptions,
) -> Result<ExitCode> {
    flags.ensure_collector("fuzz")?;
    let free_name =
        || (1..).map(|number| PathBuf::from(format!("fuzz-{number}.gtr"))).find(|it| !it.exists());
    let path = output.or_else(free_name).unwrap_or_default();
    let recipe = Recipe { origin: Origin::File("fuzz.gtr".into()), flags };
    let options = recipe.options(&Source::new("fuzz.gtr", ""), Purpose::Run)?;
    recipe.ensure_not_input(&options, &path)?;
    let fuzzer = Fuzzer { heap_words: recipe.flags.fixed_heap(), options, seed };
    let (number, mut case, symptom) = match fuzzer.search(runs)? {
        Finding::Fault { number, case, symptom } => (number, case, symptom),
        Finding::Nothing { out_of_memory } if out_of_memory == runs && runs > 0 => {
            refuse!("every program ran out of memory, so nothing was learnt: give a larger --heap")
        }
        Finding::Nothing { out_of_memory } => {
            let (runs, starved) = (counted(runs, "program"), grouped(out_of_memory));
            files::print(&format!(
                "No fault in {runs}. In {starved} of them, what was live outgrew the heap.\n"
            ))?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    if !no_shrink {
        case = shrink(&fuzzer, case, &symptom)?;
    }
    let job = fuzzer.job(&case, &path.to_string_lossy());
    files::write(&path, files::DOCUMENT, job.source.text().as_bytes())?;
    let (listing, heap) = (
        job.source.text().lines().map(|line| format!("    {line}\n")),
        counted(case.heap_words, "word"),
    );
    let which = if no_shrink { "It" } else { "Cut down, it" };
    files::print(&format!(
        "Program {} failed. {which} fails in a heap of {heap}, and is saved as {}:\n\n{}\n",
        number + 1,
        path.display(),
        listing.collect::<String>()
    ))?;
    explain(&job)?;
    Ok(ExitCode::from(Status::CollectorFault as u8))
}

fn explain(job: &Job) -> Result<()> {
    let examination = examine(job, None)?;
    files::print_error(
        &examination.fault.map_or(examination.errors, |fault| fault.report(&job.debug_command())),
    );
    Ok(())
}
