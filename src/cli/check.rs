//! `garter check`: runs a program under the tracer, and verifies every collection.

use crate::examine::examine;
use crate::failure::Result;
use crate::files;
use crate::narrate::counted;
use crate::recipe::Recipe;
use garter_compiler::Purpose;
use std::process::ExitCode;

/// With no fault, the output and the status are the program's own.
pub fn check(recipe: &Recipe) -> Result<ExitCode> {
    let job = recipe.job(Purpose::Run)?;
    let run = examine(&job, None)?;
    let verdict = if run.has_failed {
        "none damaged the heap, but the program did not finish"
    } else {
        "no fault"
    };
    let passed = format!("Checked {}: {verdict}.", counted(run.collections, "collection"));
    files::print(&run.output)?;
    files::print_error(
        &(run.errors + &run.fault.map_or(passed, |fault| fault.report(&job.debug_command()))),
    );
    Ok(ExitCode::from(run.status))
}
