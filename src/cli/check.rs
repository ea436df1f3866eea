//! `garter check`: runs a program under the tracer, and verifies every collection.

use crate::failure::{Result, cannot};
use crate::narrate::{self, counted};
use crate::recipe::Recipe;
use garter_compiler::Purpose;
use garter_runtime::abi::{Event, Status};
use garter_tracer::{Budget, Happening, Interrupt, Live, Step, Stream, Timeline};
use std::io::Write;
use std::process::ExitCode;

/// With no fault, the output and the status are the program's own.
pub fn check(recipe: &Recipe) -> Result<ExitCode> {
    let executable = recipe.compile(&recipe.read()?, Purpose::Trace)?;
    let mut timeline =
        Live::launch(executable, Budget::default(), Interrupt::default(), Box::new(|_| {}))?
            .without_samples();
    let conviction = garter_tracer::check_run(&mut timeline, Step::MAX)?;
    let last = timeline.snapshot();
    let (verdict, status) = match (conviction, last.happening()) {
        (Some(conviction), _) => {
            (format!("error: {}", narrate::fault(&conviction)), Status::CollectorFault as u8)
        }
        (None, happening) => (
            format!("Checked {}: no fault.", counted(last.collections(), "collection")),
            if let Happening::Event(Event::Fail { status, .. }) = happening {
                status as u8
            } else {
                0
            },
        ),
    };
    let [output, errors] = [Stream::Output, Stream::Error].map(|stream| last.text_since(stream, 0));
    write!(std::io::stdout(), "{output}")
        .and_then(|()| writeln!(std::io::stderr(), "{errors}{}", narrate::harmless(&verdict)))
        .map_err(cannot("write the program's output"))?;
    Ok(ExitCode::from(status))
}
