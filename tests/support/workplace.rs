//! A folder in which to try every command under hard conditions.

use crate::support::*;
use std::process::Command;

pub const RESULT: &str = "(1000, (3, (4, (5, false))))\n";

/// Each writes the file that follows it.
pub const WRITERS: [(&str, &str); 12] = [
    ("build ex4.gtr -o", "out"),
    ("record ex4.gtr -o", "out.gtrace"),
    ("passes ex4.gtr -o", "out.html"),
    ("export ex4.gtr -o", "out.html"),
    ("export ex4.gtr -o", "out.pdf"),
    ("export ex4.gtr -o", "out.svg"),
    ("export ex4.gtr -o", "out.png"),
    ("export ex4.gtr --to 9 -o", "out.gif"),
    ("export ex4.gtr -o", "out.tex"),
    ("export ex4.gtr -o", "out.cast"),
    ("export ex4.gtr -o", "out.txt"),
    ("fuzz --gc broken/endless.gtr --no-shrink -o", "out.gtr"),
];

pub const PRINTERS: [&str; 10] = [
    "run ex4.gtr",
    "run ex4.gtr --gc collectors/semispace.gtr",
    "check ex4.gtr",
    "debug ex4.gtr --batch -ex dump",
    "compare ex4.gtr",
    "passes ex4.gtr",
    "doctor",
    "fuzz --gc semispace --runs 2",
    "grade --gc semispace",
    "completions bash",
];

/// A folder that anyone may use, with `garter`, `ex4.gtr` and its recording in it.
pub fn workplace() -> Scratch {
    let scratch = Scratch::new();
    if cfg!(unix) {
        // Another process copies it, since a thread that forked while we wrote it would keep it busy.
        assert_eq!(run(Command::new("cp").args([GARTER, &scratch.path("")])).status, 0);
        assert_eq!(shell(&scratch, "chmod 777 .").status, 0);
    }
    std::fs::copy("demos/ex4.gtr", scratch.path("ex4.gtr")).unwrap();
    assert_eq!(scratch.garter("record ex4.gtr --heap 12 -o ex4.gtrace").status, 0);
    scratch
}

pub fn shell(scratch: &Scratch, script: &str) -> Outcome {
    run(Command::new("bash").args(["-o", "pipefail", "-c", script]).current_dir(scratch.folder()))
}

/// What goes before a command, to run it as someone with no privileges.
#[cfg(unix)]
pub fn as_ordinary_user(id: u32) -> String {
    if nix::unistd::geteuid().is_root() {
        format!("setpriv --reuid {id} --regid {id} --clear-groups")
    } else {
        String::new()
    }
}

#[track_caller]
pub fn assert_fails(outcome: Outcome, status: i32, words: &str) {
    assert_eq!(outcome.status, status, "{outcome:?}");
    assert_contains(&(outcome.stdout + &outcome.stderr), words);
}

pub fn assert_all_works(garter: impl Fn(&str) -> Outcome) {
    assert_works_without_ptrace(&garter);
    assert_contains(&garter("doctor").stdout, "can trace");
    assert_contains(&garter("debug ex4.gtr --batch -ex continue -ex back").stdout, RESULT);
    assert_eq!(garter("export lecture -o lecture.html").status, 0);
}

pub fn assert_works_without_ptrace(garter: impl Fn(&str) -> Outcome) {
    for line in [
        "run ex4.gtr",
        "run -O ex4.gtr",
        "run ex4.gtr --gc collectors/semispace.gtr",
        "replay ex4.gtrace --batch -ex continue",
    ] {
        let outcome = garter(line);
        assert_contains(&(outcome.stdout + &outcome.stderr), RESULT);
    }
    assert_eq!(garter("export ex4.gtrace -o ex4.pdf").status, 0);
    assert_fails(garter("run ex4.gtr --gc broken/temporary.gtr --heap 20"), 4, "error: ");
}
