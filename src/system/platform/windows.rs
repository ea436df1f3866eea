//! Windows 10 and later. `unix.rs` says what each of these is for.

use super::Signal;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::path::{Component, Path, Prefix};
use std::process::{Child, ExitCode};
use std::sync::{Mutex, PoisonError, mpsc};
use std::{fs, io, thread};
use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

pub const USUAL_EDITOR: &str = "notepad";
/// `.exe` is tried unasked. VS Code's `code` is a script.
pub const SCRIPT_ENDINGS: &[&str] = &[".cmd", ".bat"];
pub const HAS_OWN_CONSOLE: bool = true;

static LISTENERS: Mutex<Vec<(&[Signal], mpsc::Sender<Signal>)>> = Mutex::new(Vec::new());

pub fn start(main: impl FnOnce() -> ExitCode + Send) -> ExitCode {
    // The first thread has 1 MiB, and the limits on nesting were chosen for the 8 MiB of Unix.
    const STACK_BYTES: usize = 8 << 20;
    // Asking is what makes the console obey escape codes.
    crossterm::ansi_support::supports_ansi();
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("main".into()).stack_size(STACK_BYTES);
        let ended = thread.spawn_scoped(scope, main).expect("a second thread starts").join();
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn catch(wanted: &'static [Signal]) -> io::Result<impl Iterator<Item = Signal> + Send> {
    let (sender, signals) = mpsc::channel();
    let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the handler has the type that Windows expects, and is there for as long as the process.
    if listeners.is_empty() && unsafe { SetConsoleCtrlHandler(Some(on_key), TRUE) } == FALSE {
        return Err(io::Error::last_os_error());
    }
    listeners.push((wanted, sender));
    Ok(signals.into_iter())
}

/// Windows calls this on a new thread, and ends the process unless it returns true.
extern "system" fn on_key(event: u32) -> BOOL {
    let signal = match event {
        CTRL_C_EVENT => Signal::Interrupt,
        CTRL_BREAK_EVENT => Signal::Quit,
        _ => return FALSE,
    };
    let listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    let mut interested = listeners.iter().filter(|(wanted, _)| wanted.contains(&signal));
    interested.any(|(_, sender)| sender.send(signal).is_ok()).into()
}

pub fn end_as_terminated() {
    std::process::exit(Signal::Terminate.status().into());
}

/// The only way to end another program here would lose its work, so it is left to the user.
pub fn ask_to_end(_: &Child) {}

/// No shell here can stop a program and continue it.
pub fn is_a_job() -> bool {
    false
}

pub fn is_in_foreground() -> bool {
    true
}

pub fn stop_job() -> io::Result<()> {
    Ok(())
}

pub fn terminal_size() -> io::Result<(u16, u16)> {
    crossterm::terminal::size()
}

/// AltGr, with which many keyboards type `[` and `]`, arrives as Ctrl and Alt together.
pub fn as_typed(mut key: KeyEvent) -> KeyEvent {
    let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
    if matches!(key.code, KeyCode::Char(typed) if !typed.is_ascii_alphanumeric())
        && key.modifiers.contains(alt_gr)
    {
        key.modifiers -= alt_gr;
    }
    key
}

/// This sees through links, short names and differences of case.
pub fn file_identity(path: &Path) -> io::Result<impl PartialEq> {
    fs::canonicalize(path)
}

/// Such as `NUL`, whose whole name is `\\.\NUL`.
pub fn is_device(path: &Path) -> bool {
    std::path::absolute(path).is_ok_and(|whole| match whole.components().next() {
        Some(Component::Prefix(prefix)) => matches!(prefix.kind(), Prefix::DeviceNS(_)),
        _ => false,
    })
}

/// A file takes its permissions from its folder.
pub fn temporary_file(folder: &Path, _mode: u32) -> io::Result<tempfile::NamedTempFile> {
    tempfile::NamedTempFile::new_in(folder)
}

/// Both cmd and PowerShell understand double quotes, which no file's name can contain.
pub fn quoted(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || r"\/:._-+".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) { word.into() } else { format!("\"{word}\"") }
}

/// A backslash separates folders. It escapes only a space or a quote, as a lesson from Unix may need.
pub fn words_of(line: &str) -> Option<Vec<String>> {
    const KEPT: &str = "\0";
    let hidden = [" ", "'", "\""].iter().fold(line.replace('\\', KEPT), |line, escaped| {
        line.replace(&format!("{KEPT}{escaped}"), &format!("\\{escaped}"))
    });
    Some(shlex::split(&hidden)?.iter().map(|word| word.replace(KEPT, "\\")).collect())
}
