//! The commands that need no debugger: `run`, `build`, `new-collector` and `doctor`.

use crate::course::examine::{Limits, discard, examine};
use crate::recipe::demos::{DEMOS, STARTER};
use crate::recipe::{Flags, Job, Origin, Recipe, compile, quoted};
use crate::system::failure::{Result, cannot, refuse};
use crate::system::files;
use crate::system::text::harmless;
use garter_compiler::{Options, Purpose};
use garter_runtime::abi::Status;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::{path::Path, process::ExitCode};

/// Becomes the program, so there is no child to outlive us and the status is the program's own.
pub fn run(recipe: &Recipe) -> Result<ExitCode> {
    let job = recipe.job(Purpose::Run)?;
    if job.options.user_collector.is_some() {
        return supervise(&job);
    }
    let started = garter_tracer::executable_in_memory(&compile(&job.source, &job.options)?)
        .and_then(|(mut command, _file)| Err(command.exec()));
    started.map_err(cannot("start the program"))
}

/// Stays, so that if the collector is at fault the run can be repeated under the tracer, to say where.
fn supervise(job: &Job) -> Result<ExitCode> {
    const FAULT: i32 = Status::CollectorFault as i32;
    let executable = compile(&job.source, &Options { is_supervised: true, ..job.options.clone() })?;
    let ended = garter_tracer::child_in_memory(&executable, None)
        .and_then(|(mut command, _file)| command.status());
    let ended = ended.map_err(cannot("start the program"))?;
    if ended.code() == Some(FAULT) {
        let report = match examine(job, Limits::NONE, &mut discard) {
            Ok(run) => run.fault().map(|fault| fault.report(&job.debug_command())),
            // With no tracer, the runtime's own few words will have to do.
            Err(_) => {
                let again = garter_tracer::run_untraced(&compile(&job.source, &job.options)?, None);
                let errors =
                    String::from_utf8_lossy(&again.map_err(cannot("start the program"))?.stderr)
                        .into_owned();
                errors.rfind("error: ").map(|start| errors[start..].trim_end().into())
            }
        };
        report.iter().for_each(|report| files::print_error(report));
    }
    // As a shell reports a death by a signal.
    Ok(ExitCode::from(
        ended.code().or(ended.signal().map(|signal| 128 + signal)).unwrap_or(FAULT) as u8
    ))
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
    let findings = garter_tracer::diagnose(recipe.compile(&recipe.read()?, Purpose::Trace)?);
    let mut report = String::new();
    for finding in &findings {
        report +=
            &format!("{} {}\n", if finding.passed { "ok     " } else { "PROBLEM" }, finding.text);
        report.extend(finding.advice.iter().map(|advice| format!("        {advice}\n")));
    }
    let healthy = findings.iter().all(|finding| finding.passed);
    report += if healthy { "This machine can trace.\n" } else { "This machine cannot trace.\n" };
    files::print(&report)?;
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::from(Status::BadUsage as u8) })
}
