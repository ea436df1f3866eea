//! Windows 10 and later. `unix.rs` says what each of these is for.

use super::Signal;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use signal_hook::consts::{SIGBREAK, SIGINT};
use std::path::{Component, Path, Prefix};
use std::process::{Child, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use std::{fs, io, thread};

pub const USUAL_EDITOR: &str = "notepad";
/// `.exe` is tried unasked. VS Code's `code` is a script.
pub const SCRIPT_ENDINGS: &[&str] = &[".cmd", ".bat"];
pub const HAS_OWN_CONSOLE: bool = true;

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
    const POLL: Duration = Duration::from_millis(20);
    let mut flags = Vec::new();
    for (signal, number) in [(Signal::Interrupt, SIGINT), (Signal::Quit, SIGBREAK)] {
        if wanted.contains(&signal) {
            let is_caught = Arc::new(AtomicBool::new(false));
            signal_hook::flag::register(number, is_caught.clone())?;
            flags.push((signal, is_caught));
        }
    }
    let poll = move || {
        thread::sleep(POLL);
        flags.iter().find(|(_, is_caught)| is_caught.swap(false, SeqCst)).map(|(signal, _)| *signal)
    };
    Ok(std::iter::repeat_with(poll).flatten())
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
