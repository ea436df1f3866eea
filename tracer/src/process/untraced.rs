//! Runs a program from its start to its end, with no debugger.

use super::{native, on};
use crate::Result;
use crate::software::{Computer, Host, Pause, Span};
use garter_runtime::abi::Machine;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

/// Between looks at the clock.
const SLICE: Span = Span::Blocks(100_000);
/// What a shell reports for a program that `SIGSEGV` or `SIGPIPE` has killed.
const FAULTED: u8 = 128 + 11;
const PIPE_CLOSED: u8 = 128 + 13;

pub struct Ended {
    /// `None` if it was killed.
    pub status: Option<u8>,
    pub errors: String,
}

struct Streams {
    began: Instant,
    /// What it has written to standard error, unless it writes to our own streams.
    errors: Option<Vec<u8>>,
    is_pipe_closed: bool,
}

/// Its output is discarded. It is killed once it has run for longer than `patience`, or a little after.
pub fn run_untraced(
    executable: &[u8],
    machine: Machine,
    patience: Option<Duration>,
) -> Result<Ended> {
    let in_software = || {
        let mut streams = Streams::new(Some(Vec::new()));
        // As long as the kernel would give it.
        let patience = patience.map(|it| Duration::from_secs(it.as_secs() + 1));
        let status = run(executable, &mut streams, patience)?;
        Ok(Ended {
            status,
            errors: String::from_utf8_lossy(&streams.errors.unwrap_or_default()).into(),
        })
    };
    on(machine, || native::run_untraced(executable, patience), in_software)
}

/// With our own output and errors. Returns its status, as a shell would report it.
pub fn run_attached(executable: &[u8], machine: Machine) -> Result<u8> {
    on(machine, || native::run_attached(executable), || attached_in_software(executable))
}

/// As [`run_attached`], but on the processor this process becomes the program, and never returns.
pub fn run_in_place(executable: &[u8], machine: Machine) -> Result<u8> {
    on(machine, || native::run_in_place(executable), || attached_in_software(executable))
}

fn attached_in_software(executable: &[u8]) -> Result<u8> {
    let mut streams = Streams::new(None);
    let status = run(executable, &mut streams, None)?;
    Ok(status.unwrap_or(if streams.is_pipe_closed { PIPE_CLOSED } else { FAULTED }))
}

fn run(executable: &[u8], streams: &mut Streams, patience: Option<Duration>) -> Result<Option<u8>> {
    let mut computer = Computer::load(executable)?;
    while !streams.is_pipe_closed && patience.is_none_or(|it| streams.elapsed() < it) {
        match computer.run(SLICE, streams)? {
            Pause::Done => {}
            Pause::Exited(status) => return Ok(Some(status)),
            Pause::Fault(_) if computer.deliver_fault() => {}
            Pause::Fault(_) | Pause::Trap => break,
        }
    }
    Ok(None)
}

impl Streams {
    fn new(errors: Option<Vec<u8>>) -> Streams {
        Streams { began: Instant::now(), errors, is_pipe_closed: false }
    }
}

impl Host for Streams {
    fn write(&mut self, descriptor: u64, bytes: &[u8]) -> bool {
        let written = match (&mut self.errors, descriptor) {
            (Some(_), 1) => Ok(()),
            (Some(errors), _) => errors.write_all(bytes),
            (None, 1) => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            (None, _) => io::stderr().write_all(bytes),
        };
        self.is_pipe_closed =
            written.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::BrokenPipe);
        written.is_ok()
    }

    fn is_terminal(&self, descriptor: u64) -> bool {
        self.errors.is_none() && descriptor == 1 && io::stdout().is_terminal()
    }

    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }
}
