//! Runs debugger commands without a terminal, and prints what they say as text or JSON.

use crate::debugger::{Debugger, Reply};
use crate::frontends::session::Session;
use crate::system::failure::{Failure, Result, cannot, no_thread};
use crate::system::platform::{self, Signal};
use crate::system::text::harmless;
use garter_runtime::abi::Status;
use garter_tracer::{Interrupt, Stream};
use std::io::{self, Write};
use std::process::ExitCode;

/// A command that fails is reported, and the rest still run. The status is that of the first failure.
pub fn run(mut session: Session, commands: &[String], json: bool) -> Result<ExitCode> {
    let interrupt = interrupt_on_ctrl_c(&session.debugger)?;
    let mut printer = Printer { json, echoed: [0; 2] };
    let mut status = Status::Success;
    session
        .debugger
        .take_notice()
        .into_iter()
        .for_each(|notice| _ = writeln!(io::stderr(), "{notice}"));
    for command in commands {
        let reply = command.parse().and_then(|command| session.perform(command));
        interrupt.clear();
        if let (Err(failure), Status::Success) = (&reply, status) {
            status = failure.status();
        }
        let quit = matches!(reply, Ok(Reply::Quit));
        match printer.print(&mut session.debugger, reply) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            printed => printed.map_err(cannot("write the output"))?,
        }
        if quit {
            break;
        }
    }
    Ok(ExitCode::from(status as u8))
}

pub fn interrupt_on_ctrl_c(debugger: &Debugger) -> Result<Interrupt> {
    let (interrupt, signals) = (
        debugger.interrupt(),
        platform::catch(&[Signal::Interrupt]).map_err(cannot("catch Ctrl-C"))?,
    );
    let listener =
        std::thread::Builder::new().spawn(move || signals.for_each(|_| interrupt.raise()));
    listener.map(|_| debugger.interrupt()).map_err(no_thread)
}

struct Printer {
    json: bool,
    /// How much of each of the program's streams has been passed on. Going back does not repeat it.
    echoed: [u64; 2],
}

impl Printer {
    fn print(&mut self, debugger: &mut Debugger, reply: Result<Reply>) -> io::Result<()> {
        if let Some(notice) = debugger.take_notice() {
            writeln!(io::stderr(), "{notice}")?;
        }
        if matches!(reply, Ok(Reply::Restarted(_))) {
            self.echoed = [0; 2];
        }
        self.echo(debugger, Stream::Error, &mut io::stderr())?;
        let mut out = io::stdout().lock();
        match reply {
            Ok(reply) if self.json => writeln!(out, "{}", debugger.json(reply)),
            Err(failure) if self.json => {
                writeln!(out, "{}", serde_json::json!({ "error": failure.message() }))?;
                report(&failure)
            }
            Ok(reply) => {
                self.echo(debugger, Stream::Output, &mut out)?;
                debugger
                    .text(reply)
                    .lines()
                    .try_for_each(|line| writeln!(out, "{}", harmless(line)))
            }
            Err(failure) => report(&failure),
        }
    }

    fn echo(
        &mut self,
        debugger: &mut Debugger,
        stream: Stream,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let echoed = &mut self.echoed[stream as usize];
        let end = debugger.snapshot().written_bytes(stream).max(*echoed);
        let (mut pending, mut written, mut last_byte) = (Vec::new(), Ok(()), b'\n');
        let read =
            debugger.read_output(stream, std::mem::replace(echoed, end)..end, &mut |bytes| {
                pending.extend_from_slice(bytes);
                // A piece may end in the middle of a character.
                let whole = str::from_utf8(&pending).map_or_else(|it| it.valid_up_to(), str::len);
                let text = harmless(&String::from_utf8_lossy(pending.drain(..whole).as_slice()));
                last_byte = text.bytes().last().unwrap_or(last_byte);
                if written.is_ok() {
                    written = out.write_all(text.as_bytes());
                }
            });
        written?;
        out.write_all(harmless(&String::from_utf8_lossy(&pending)).as_bytes())?;
        if last_byte != b'\n' {
            writeln!(out)?;
        }
        read.map_err(|failure| io::Error::other(failure.message()))
    }
}

fn report(failure: &Failure) -> io::Result<()> {
    writeln!(io::stderr(), "{}", failure.render(false))
}
