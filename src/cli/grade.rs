//! `garter grade`: runs a suite, and writes the marks in each form that is asked for.

use crate::failure::Result;
use crate::files;
use crate::grade::{self, Grader, Verdict};
use crate::recipe::{Flags, one_of};
use clap::Args;
use garter_runtime::abi::{Collector, Status};
use std::{path::PathBuf, process::ExitCode, time::Duration};

#[derive(Args)]
#[command(next_help_heading = "Grading")]
pub struct GradeOptions {
    /// A folder of programs and hand-made heaps [default: the built-in suite]
    #[arg(help_heading = None)]
    suite: Option<PathBuf>,
    /// The built-in collector whose results are the right ones
    #[arg(long, value_name = "NAME", default_value = "mark-compact", value_parser = one_of(Collector::sound(), |gc| Some(gc.name())))]
    against: Collector,
    /// For each test
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time_limit: Duration,
    /// Print JSON, and not the report for people
    #[arg(long)]
    json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The folder for a recording of each failure
    #[arg(long, value_name = "FOLDER", default_value = "failures")]
    recordings: PathBuf,
}

pub fn grade(flags: Flags, options: GradeOptions) -> Result<ExitCode> {
    let GradeOptions { suite, against, time_limit, json, junit, recordings } = options;
    let (collector, grader) =
        (flags.ensure_collector("grade")?, Grader { against, time_limit, recordings });
    let mut marks = Vec::new();
    for (name, recipe) in grade::suite(suite.as_deref(), &flags)? {
        for input in [recipe.path(), collector.as_ref()] {
            junit.iter().try_for_each(|output| files::ensure_distinct(input, output))?;
        }
        marks.push(grader.mark(&name, &recipe)?);
        marks.last().filter(|_| !json).map_or(Ok(()), |mark| files::print(&grade::line(mark)))?;
    }
    files::print(&if json { grade::json(&collector, &marks) } else { grade::summary(&marks) })?;
    junit.map_or(Ok(()), |path| {
        files::write(&path, files::DOCUMENT, grade::junit(&collector, &marks).as_bytes())
    })?;
    let has_passed = marks.iter().all(|mark| mark.verdict == Verdict::Passed);
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::from(Status::CollectorFault as u8) })
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, from 0.001 to 86400")
}
