//! The commands that need no debugger: `run`, `build` and `doctor`.

use crate::failure::{Result, cannot};
use crate::recipe::{Flags, Origin, Recipe};
use crate::{demos::DEMOS, files};
use garter_compiler::Purpose;
use garter_runtime::abi::Status;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::{path::Path, process::ExitCode};

/// Becomes the program, so there is no child to outlive us and the status is the program's own.
pub fn run(recipe: &Recipe) -> Result<ExitCode> {
    let executable = recipe.compile(&recipe.read()?, Purpose::Run)?;
    let started = garter_tracer::executable_in_memory(&executable)
        .and_then(|(mut command, _file)| Err(command.exec()));
    started.map_err(cannot("start the program"))
}

pub fn build(recipe: &Recipe, output: &Path) -> Result<ExitCode> {
    files::ensure_distinct(recipe.path(), output)?;
    files::write(output, files::EXECUTABLE, &recipe.compile(&recipe.read()?, Purpose::Build)?)?;
    Ok(ExitCode::SUCCESS)
}

pub fn doctor() -> Result<ExitCode> {
    let recipe = Recipe { origin: Origin::Demo(&DEMOS[0]), flags: Flags::default() };
    let findings = garter_tracer::diagnose(recipe.compile(&recipe.read()?, Purpose::Trace)?);
    let mut report = String::new();
    for finding in &findings {
        report +=
            &format!("{} {}\n", if finding.passed { "ok     " } else { "PROBLEM" }, finding.text);
        report.extend(finding.advice.iter().map(|advice| format!("        {advice}\n")));
    }
    let healthy = findings.iter().all(|finding| finding.passed);
    report += if healthy { "This machine can trace.\n" } else { "This machine cannot trace.\n" };
    std::io::stdout().write_all(report.as_bytes()).map_err(cannot("write the report"))?;
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::from(Status::BadUsage as u8) })
}
