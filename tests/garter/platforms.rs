//! Paths and line ends, as the users of each platform write them.

use crate::support::*;
use crate::workplace::{RESULT, assert_fails};
use std::path::MAIN_SEPARATOR_STR;
use std::process::Command;

/// With this platform's separator.
fn native(path: &str) -> String {
    path.replace('/', MAIN_SEPARATOR_STR)
}

/// A folder with `ex4.gtr` and `mine.gtr` in its subfolder `name`.
fn course(name: &str) -> Scratch {
    let scratch = Scratch::new();
    let folder = scratch.folder().join(name);
    std::fs::create_dir(&folder).unwrap();
    std::fs::copy("demos/ex4.gtr", folder.join("ex4.gtr")).unwrap();
    std::fs::copy("demos/collectors/semispace.gtr", folder.join("mine.gtr")).unwrap();
    scratch
}

#[test]
fn line_ends_do_not_change_an_executable() {
    let (scratch, text) = (Scratch::new(), std::fs::read_to_string("demos/ex4.gtr").unwrap());
    let [unix, windows] = ["\n", "\r\n"].map(|end| {
        scratch.write("ex4.gtr", text.lines().collect::<Vec<_>>().join(end));
        assert_eq!(scratch.garter("build ex4.gtr -o ex4").status, 0);
        std::fs::read(scratch.path("ex4")).unwrap()
    });
    assert!(unix == windows && unix.starts_with(b"\x7fELF"));
}

#[test]
fn the_debugger_takes_paths_with_folders_and_spaces() {
    let scratch = course("week é1");
    let [program, collector, place, picture] =
        ["week é1/ex4.gtr", "week é1/mine.gtr", "./week é1/ex4.gtr:8", "week é1/a b.svg"]
            .map(native);
    let commands =
        [format!("break \"{place}\""), "continue".into(), format!("screenshot \"{picture}\"")];
    let outcome = run(Command::new(GARTER)
        .args(["debug", &program, "--gc", &collector, "--heap", "48", "--batch", "-ex", "screen"])
        .args(commands.iter().flat_map(|command| ["-ex", command]))
        .current_dir(scratch.folder()));
    assert_eq!(outcome.status, 0, "{outcome:?}");
    assert_contains(&outcome.stdout, "ex4.gtr · mine.gtr");
    assert_contains(&outcome.stdout, "Breakpoint 1 on line 8");
    assert!(scratch.folder().join(picture).is_file());
}

#[test]
fn a_comment_names_a_collector_in_another_folder() {
    let scratch = course("gc");
    scratch.write("a.gtr", format!("// garter: --gc {}\r\n(1, 2)\r\n", native("gc/mine.gtr")));
    assert_contains(&scratch.garter("debug a.gtr --batch -ex screen").stdout, "a.gtr · mine.gtr");
    assert_eq!(scratch.garter(&native("run gc/ex4.gtr --gc gc/mine.gtr --heap 48")).stdout, RESULT);
}

#[test]
fn a_command_in_a_message_is_quoted_for_the_usual_shell() {
    let scratch = course("my gc");
    let made = run(Command::new(GARTER)
        .args(["new-collector", &native("my gc/new.gtr")])
        .current_dir(scratch.folder()));
    let quoted = if cfg!(windows) { r#"--gc "my gc\new.gtr""# } else { "--gc 'my gc/new.gtr'" };
    assert_contains(&made.stdout, quoted);
}

#[test]
fn an_output_can_be_thrown_away_and_is_never_the_input() {
    let scratch = course("in");
    let nowhere = if cfg!(windows) { "NUL" } else { "/dev/null" };
    for command in ["build", "record"] {
        assert_fails(scratch.garter(&format!("{command} in/ex4.gtr -o {nowhere}")), 0, "");
    }
    let same = if cfg!(windows) { r".\IN\Ex4.GTR" } else { "./in/../in/ex4.gtr" };
    assert_fails(scratch.garter(&format!("build in/ex4.gtr -o {same}")), 2, "the input itself");
}

#[test]
#[cfg(windows)]
fn an_editor_may_be_a_script_in_a_folder_with_spaces() {
    let scratch = course("Program Files");
    scratch.write("Program Files/code.cmd", "@echo (7, 8)>a.gtr\r\n");
    scratch.write("a.gtr", "(1, 2)");
    let outcome = run(Command::new(GARTER)
        .args(["debug", "a.gtr", "--batch", "-ex", "edit", "-ex", "continue"])
        .env("VISUAL", format!("\"{}\" --wait", scratch.path(r"Program Files\code")))
        .current_dir(scratch.folder()));
    assert_fails(outcome, 0, "(7, 8)");
}
