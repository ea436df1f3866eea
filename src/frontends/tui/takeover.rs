//! Takes over the terminal, and gives it back however the program ends or stops.

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, style};
use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, Signal::SIGTSTP};
use nix::unistd::{getpgrp, getsid, tcgetpgrp};
use std::io::{self, IsTerminal, stdout};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// What Rust's own runtime exits with after a panic.
const PANIC_STATUS: i32 = 101;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    IS_TAKEN.store(true, SeqCst);
    execute!(stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)
}

pub fn is_taken() -> bool {
    IS_TAKEN.load(SeqCst)
}

/// A terminal that has gone away needs no restoring, so errors are of no interest.
pub fn give_back() {
    if IS_TAKEN.swap(false, SeqCst) {
        let _ = execute!(
            stdout(),
            DisableBracketedPaste,
            DisableMouseCapture,
            style::ResetColor,
            // For a terminal that has no other screen to go back to.
            Clear(ClearType::All),
            cursor::MoveTo(0, 0),
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// A panic on any thread ends the process. The kernel then kills the traced programs.
pub fn give_back_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        report(panic);
        std::process::exit(PANIC_STATUS);
    }));
}

/// A terminal that has been closed no longer answers as one.
pub fn has_hung_up() -> bool {
    !stdout().is_terminal()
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
