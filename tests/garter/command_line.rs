//! Flags, exit statuses and messages.

use crate::support::*;

#[test]
fn mistakes_in_usage_are_named() {
    for (arguments, status, message) in [
        ("run missing.gtr", 2, "cannot read missing.gtr"),
        ("run demos", 2, "cannot read demos"),
        ("run demos/ex1.gtr --heap lots", 2, "give a number of words"),
        ("run demos/ex1.gtr --gc best", 2, "mark-compact"),
        ("run demos/ex1.gtr --input 4611686018427387904", 2, "63 bits"),
        ("run demos/ex1.gtr --heap 4 --gc none", 9, "needs 2 words, but 0 of 4 are free"),
        ("run demos/ex1.gtr --heap 0", 9, "needs 2 words"),
        ("build demos/ex1.gtr -o demos/ex1.gtr", 2, "is the input itself"),
        ("build demos/ex1.gtr -o missing/folder", 2, "cannot write missing/folder"),
        ("debug demos/ex1.gtr", 2, "--batch"),
        ("demo", 2, "ex4"),
        ("demo ex9", 2, "there is no demo called `ex9`"),
    ] {
        let outcome = garter(arguments.split(' '));
        assert_eq!(outcome.status, status, "{arguments}");
        assert_contains(&outcome.stderr, message);
    }
}

#[test]
fn mistakes_in_commands_are_named_and_the_rest_still_run() {
    for (command, message) in [
        ("stpe", "did you mean `step`?"),
        ("step lots", "not a whole number"),
        ("break 99", "there is no line 99"),
        ("break rnage", "did you mean `range`?"),
        ("break other.gtr:1", "not this program"),
        ("break 2 if ii == 1", "no variable `ii`"),
        ("print nobody", "no variable `nobody`"),
        ("delete 4", "no breakpoint 4"),
        ("set heap -1", "--heap"),
        ("goto nowhere", "not a step number"),
        ("bookmark end", "already means a step"),
    ] {
        let outcome = batch("demo ex4 --json", &[command, "step"]);
        assert_eq!(outcome.status, 2, "{command}");
        let lines: Vec<_> = outcome.stdout.lines().collect();
        assert_contains(lines[0], message);
        assert_contains(lines[1], r#""step":1"#);
    }
}

#[test]
fn the_log_has_a_line_for_each_collection() {
    assert_eq!(
        garter(["run", "demos/ex4.gtr", "--heap", "12", "--gc-log"]).stderr,
        "gc 1: 12 words in use, 6 live, 6 freed, heap of 12\n"
    );
    assert_eq!(
        garter(["run", "demos/ex4.gtr", "--gc-stress", "--gc-log"]).stderr.lines().count(),
        7
    );
}

#[test]
fn doctor_passes_here() {
    let outcome = garter(["doctor"]);
    assert_eq!(outcome.status, 0);
    assert_contains(&outcome.stdout, "can trace");
}

#[test]
#[cfg(target_os = "linux")]
fn reload_reads_the_file_again_and_survives_a_bad_one() {
    let scratch = Scratch::new();
    let mut pty = crate::pty::Pty::garter(&scratch.debug("(1, 2)"));
    pty.wait_for("(1, 2)");
    scratch.write("program.gtr", "(3, oops)");
    pty.press(":reload\r", "unbound variable `oops`");
    pty.press("c", "prints as (1, 2)");
    scratch.write("program.gtr", "(3, 4)");
    pty.press(":reload\r", "Restarted");
    pty.press("c", "prints as (3, 4)");
}
