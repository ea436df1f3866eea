//! Linux and macOS.

use super::Signal;
use crossterm::event::KeyEvent;
use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, Signal::*};
use nix::unistd::{Pid, getpgrp, getsid, tcgetpgrp};
use std::fs::{self, Permissions};
use std::io::{self, stdout};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::{Child, ExitCode};

pub const USUAL_EDITOR: &str = "vi";
/// What a shell would add to a program's name, if there were none of that name.
pub const SCRIPT_ENDINGS: &[&str] = &[];
/// Whether a terminal that does not set `TERM` is the system's own, which has every colour.
pub const HAS_OWN_CONSOLE: bool = false;

pub fn start(main: impl FnOnce() -> ExitCode + Send) -> ExitCode {
    main()
}

/// From now on these do nothing but come out of the iterator, which waits for each.
pub fn catch(wanted: &'static [Signal]) -> io::Result<impl Iterator<Item = Signal> + Send> {
    let number = |signal: &Signal| match signal {
        Signal::HangUp => SIGHUP as i32,
        Signal::Interrupt => SIGINT as i32,
        Signal::Quit => SIGQUIT as i32,
        Signal::Terminate => SIGTERM as i32,
        Signal::Suspend => SIGTSTP as i32,
    };
    let mut signals = signal_hook::iterator::Signals::new(wanted.iter().map(number))?;
    Ok(std::iter::from_fn(move || {
        let caught = signals.forever().next()?;
        wanted.iter().copied().find(|signal| number(signal) == caught)
    }))
}

/// Does what [`Signal::Terminate`] would have done if it had not been caught.
pub fn end_as_terminated() {
    let _ = signal_hook::low_level::emulate_default_handler(SIGTERM as i32);
}

/// It has the chance to save its work.
pub fn ask_to_end(child: &Child) {
    let _ = signal::kill(Pid::from_raw(child.id() as i32), SIGTERM);
}

/// A shell that can continue a job gives it a process group of its own. `ssh -t host garter` has none.
pub fn is_a_job() -> bool {
    getsid(None) != Ok(getpgrp())
}

pub fn is_in_foreground() -> bool {
    tcgetpgrp(stdout()) == Ok(getpgrp())
}

/// Does what Ctrl-Z does outside raw mode, and returns when the job is continued.
///
/// Unlike `SIGSTOP`, `SIGTSTP` does nothing if the shell has gone. It is sent to the whole job, since
/// the shell takes the terminal back only when any script that started us has stopped too.
pub fn stop_job() -> io::Result<()> {
    let stop = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    // SAFETY: the default action runs none of our code.
    let ours = unsafe { signal::sigaction(SIGTSTP, &stop) }?;
    let sent = if is_in_foreground() {
        signal::killpg(getpgrp(), SIGTSTP)
    } else {
        signal::raise(SIGTSTP)
    };
    // SAFETY: this puts back the handler that was there.
    unsafe { signal::sigaction(SIGTSTP, &ours) }?;
    Ok(sent?)
}

/// In columns and rows.
pub fn terminal_size() -> io::Result<(u16, u16)> {
    // crossterm's `size` would start `tput` when a side is zero.
    crossterm::terminal::window_size().map(|size| (size.columns, size.rows))
}

/// Without any modifier that only served to type the character.
pub fn as_typed(key: KeyEvent) -> KeyEvent {
    key
}

/// Equal for two paths to one file.
pub fn file_identity(path: &Path) -> io::Result<impl PartialEq> {
    fs::metadata(path).map(|metadata| (metadata.dev(), metadata.ino()))
}

/// Or a pipe.
pub fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// `mode` is the permissions before the umask.
pub fn temporary_file(folder: &Path, mode: u32) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)
}

/// As one word of a shell's command.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.into(), Into::into)
}

/// As a shell would read them. `None` if a quote is not closed.
pub fn words_of(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}
