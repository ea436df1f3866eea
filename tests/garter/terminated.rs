//! An export that is terminated leaves its folder as it found it.

use crate::support::*;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

#[test]
fn a_terminated_export_leaves_no_temporary_file() {
    let sources = Scratch::new();
    let program = sources.write("long.gtr", "let i = 0 in while i < 9999: i := i + 1 end");
    for name in ["deck.gif", "deck.tex"] {
        let scratch = Scratch::new();
        let mut command = Command::new(GARTER);
        command.args(["export", &program, "--by", "step", "--to", "4000", "-o"]);
        let mut export = command.arg(scratch.path(name)).spawn().unwrap();
        let sizes = || {
            let entries = std::fs::read_dir(scratch.path("")).unwrap().flatten();
            entries.filter_map(|entry| Some(entry.metadata().ok()?.len())).collect::<Vec<_>>()
        };
        while sizes().iter().all(|&bytes| bytes == 0) {
            assert_eq!(export.try_wait().unwrap(), None, "{name}");
            std::thread::yield_now();
        }
        kill(Pid::from_raw(export.id() as i32), Signal::SIGTERM).unwrap();
        assert_eq!(export.wait().unwrap().signal(), Some(Signal::SIGTERM as i32), "{name}");
        assert!(sizes().is_empty(), "{name}");
    }
}
