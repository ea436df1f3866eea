//! Takes over the terminal, and gives it back however the program ends or stops.

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, style};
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
