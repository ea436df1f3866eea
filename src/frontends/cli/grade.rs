//! `garter grade`: runs a suite, and writes the marks in each form that is asked for.

use crate::course::grade::{self, Grader, Mark, Verdict};
use crate::recipe::{Flags, Origin, Recipe, one_of};
use crate::system::failure::Result;
use crate::system::files::{self, Kind};
use clap::Args;
use garter_compiler::{Purpose, Source};
use garter_runtime::abi::{Collector, Status};
use std::{path::PathBuf, process::ExitCode, time::Duration};

#[derive(Args)]
#[command(next_help_heading = "Grading")]
pub struct GradeOptions {
    /// A folder of programs and hand-made heaps, with its subfolders [default: the built-in suite]
    #[arg(help_heading = None)]
    suite: Option<PathBuf>,
    /// The built-in collector whose results are the right ones
    #[arg(long, value_name = "NAME", default_value = "mark-compact", value_parser = one_of(Collector::sound(), |gc| Some(gc.name())))]
    against: Collector,
    /// Processor time for each test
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

/// Whatever the collector does, and even if it does not compile, the marks are written.
pub fn grade(flags: Flags, options: GradeOptions) -> Result<ExitCode> {
    let GradeOptions { suite, against, time_limit, json, junit, recordings } = options;
    let collector = flags.ensure_collector("grade")?;
    let tests = grade::suite(suite.as_deref(), &flags)?;
    if let Some(output) = &junit {
        let mut inputs = tests.iter().map(|(_, test)| test.path()).chain([collector.as_ref()]);
        inputs.try_for_each(|input| files::ensure_distinct(input, output))?;
        files::ensure_writable(output, Kind::TestReport)?;
    }
    let alone = Recipe { origin: Origin::File("grade.gtr".into()), flags };
    let rejection = alone.options(&Source::new("grade.gtr", ""), Purpose::Run);
    let rejection = rejection.map(|options| super::warn_of_uncalled(&options)).err();

    let (grader, mut marks) = (Grader { against, time_limit, recordings }, Vec::new());
    for (name, recipe) in &tests {
        let mark = match &rejection {
            Some(failure) => Mark::rejected(name, failure),
            None => grader.mark(name, recipe),
        };
        if !json && rejection.is_none() {
            files::print(&grade::line(&mark))?;
        }
        marks.push(mark);
    }
    if let Some(path) = junit {
        files::write(&path, Kind::TestReport, grade::junit(&collector, &marks).as_bytes())?;
    }
    if json || rejection.is_none() {
        files::print(&if json { grade::json(&collector, &marks) } else { grade::summary(&marks) })?;
    }
    if let Some(failure) = rejection {
        return Err(failure);
    }
    let status_of = |mark: &Mark| match mark.verdict {
        Verdict::Passed => Status::Success,
        Verdict::NotMarked => Status::BadUsage,
        _ => Status::CollectorFault,
    };
    Ok(ExitCode::from(marks.iter().map(|mark| status_of(mark) as u8).max().unwrap_or(0)))
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, from 0.001 to 86400")
}
