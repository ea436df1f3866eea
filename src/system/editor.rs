//! Runs the user's text editor on a file.

use super::failure::{Result, cannot, refuse};
use super::platform;
use std::io::ErrorKind;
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
    let setting = set("VISUAL").or(set("EDITOR")).unwrap_or(platform::USUAL_EDITOR.into());
    let words = platform::words_of(&setting).unwrap_or_default();
    let [program, arguments @ ..] = &words[..] else {
        refuse!("cannot understand the editor's command `{setting}`: check $VISUAL and $EDITOR")
    };
    let name = Path::new(program.trim_end_matches(std::env::consts::EXE_SUFFIX));
    let knows_lines = KNOW_LINES.iter().any(|known| name.ends_with(known));
    let start = |ending| {
        Command::new(format!("{program}{ending}"))
            .args(arguments)
            .args(line.filter(|_| knows_lines).map(|line| format!("+{line}")))
            .arg(Path::new(".").join(path))
            .spawn()
    };
    let mut editor = platform::SCRIPT_ENDINGS
        .iter()
        .fold(start(""), |started, ending| match started {
            Err(error) if error.kind() == ErrorKind::NotFound => start(ending),
            started => started,
        })
        .map_err(cannot(format_args!(
            "start the editor `{program}` (set $EDITOR to choose another)"
        )))?;
    loop {
        match editor.try_wait().map_err(cannot("wait for the editor"))? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => refuse!("the editor ended with {status}, so nothing was reloaded"),
            None if must_stop() => platform::ask_to_end(&editor),
            None => {}
        }
        std::thread::sleep(POLL);
    }
}
