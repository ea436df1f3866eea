//! The commands that need no debugger: `run`, `build`, `new-collector` and `doctor`.

use crate::course::examine::{Limits, discard, examine};
use crate::recipe::demos::{DEMOS, STARTER};
use crate::recipe::{Flags, Job, Origin, Recipe, compile, quoted, run_untraced};
use crate::system::failure::{Result, refuse};
use crate::system::files;
use crate::system::text::harmless;
use garter_compiler::{Options, Purpose};
use garter_runtime::abi::{Machine, Status};
use garter_tracer::Finding;
use std::{path::Path, process::ExitCode};

/// On the processor it becomes the program, so there is no child to outlive us.
pub fn run(recipe: &Recipe) -> Result<ExitCode> {
    let job = recipe.job(Purpose::Run)?;
    if job.options.user_collector.is_some() {
        return supervise(&job);
    }
    let executable = compile(&job.source, &job.options)?;
    Ok(garter_tracer::run_in_place(&executable, job.options.machine)?.into())
}

/// Stays, so that if the collector is at fault the run can be repeated under the tracer, to say where.
fn supervise(job: &Job) -> Result<ExitCode> {
    let executable = compile(&job.source, &Options { is_supervised: true, ..job.options.clone() })?;
    let status = garter_tracer::run_attached(&executable, job.options.machine)?;
    if status == Status::CollectorFault as u8 {
        let report = match examine(job, Limits::NONE, &mut discard) {
            Ok(run) => run.fault().map(|fault| fault.report(&job.debug_command())),
            // With no tracer, the runtime's own few words will have to do.
            Err(_) => {
                let errors = run_untraced(&job.source, &job.options, None)?.errors;
                errors.rfind("error: ").map(|start| errors[start..].trim_end().into())
            }
        };
        report.iter().for_each(|report| files::print_error(report));
    }
    Ok(status.into())
}

pub fn build(recipe: &Recipe, output: &Path) -> Result<ExitCode> {
    let job = recipe.job(Purpose::Build)?;
    recipe.ensure_not_input(&job.options, output)?;
    files::write(output, files::Kind::Executable, &compile(&job.source, &job.options)?)?;
    Ok(ExitCode::SUCCESS)
}

pub fn new_collector(path: &Path) -> Result<ExitCode> {
    if path.symlink_metadata().is_ok() {
        refuse!("{} exists already: choose another name", path.display());
    }
    let name = harmless(&quoted(&path.to_string_lossy())).replace('\n', " ");
    files::write(path, files::Kind::NewSource, STARTER.replace("FILE", &name).as_bytes())?;
    files::print(&format!(
        "Wrote {name}. To watch it run out of memory: garter demo ex4 --gc {name} --heap 24\n"
    ))?;
    Ok(ExitCode::SUCCESS)
}

pub fn doctor() -> Result<ExitCode> {
    let recipe = Recipe { origin: Origin::Demo(&DEMOS[0]), flags: Flags::default() };
    let findings = garter_tracer::diagnose(&recipe.compile(&recipe.read()?, Purpose::Trace)?);
    let mut report = String::new();
    for Finding { machine, outcome } in &findings {
        let name = machine.name();
        report += &match outcome {
            Ok(()) => format!("ok      {name}: a program runs to its end, and goes back\n"),
            Err(error) => format!("PROBLEM {name}: {error}\n"),
        };
        let advice = outcome.as_ref().err().into_iter().flat_map(|error| error.advice());
        report.extend(advice.map(|advice| format!("        {advice}\n")));
    }
    let usable = findings.iter().find(|finding| finding.outcome.is_ok());
    report += match usable.map(|finding| finding.machine) {
        Some(Machine::Software) => "This machine can trace, with the software machine.\n",
        Some(_) => "This machine can trace, with ptrace.\n",
        None => "This machine cannot trace.\n",
    };
    files::print(&report)?;
    Ok(if usable.is_some() { ExitCode::SUCCESS } else { ExitCode::from(Status::BadUsage as u8) })
}
