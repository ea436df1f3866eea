//! Runs the user's text editor on a file.

use super::failure::{Result, cannot, refuse};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// These take `+LINE`. Another might take that for a file's name.
const KNOW_LINES: [&str; 9] =
    ["vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "micro", "hx"];
const POLL: Duration = Duration::from_millis(20);

/// Returns when the editor does. If `must_stop`, the editor is asked to end, so that it can save its work.
pub fn open(path: &Path, line: Option<u32>, must_stop: &dyn Fn() -> bool) -> Result<()> {
    let set = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let setting = set("VISUAL").or(set("EDITOR")).unwrap_or("vi".into());
    let words = shlex::split(&setting).unwrap_or_default();
    let [program, arguments @ ..] = &words[..] else {
        refuse!("cannot understand the editor's command `{setting}`: check $VISUAL and $EDITOR")
    };
    let knows_lines = KNOW_LINES.iter().any(|name| Path::new(program).ends_with(name));
    let mut editor = Command::new(program)
        .args(arguments)
        .args(line.filter(|_| knows_lines).map(|line| format!("+{line}")))
        .arg(Path::new(".").join(path))
        .spawn()
        .map_err(cannot(format_args!(
            "start the editor `{program}` (set $EDITOR to choose another)"
        )))?;
    loop {
        match editor.try_wait().map_err(cannot("wait for the editor"))? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => refuse!("the editor ended with {status}, so nothing was reloaded"),
            None if must_stop() => _ = kill(Pid::from_raw(editor.id() as i32), Signal::SIGTERM),
            None => {}
        }
        std::thread::sleep(POLL);
    }
}
