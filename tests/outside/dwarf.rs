//! Other tools must be able to read what `garter build` writes.

use crate::support::*;
use std::process::Command;

/// `program` may be followed by flags.
fn build(scratch: &Scratch, program: &str) -> String {
    let executable = scratch.path("program");
    assert_eq!(
        garter(["build", "-o", &executable].into_iter().chain(program.split(' '))).status,
        0
    );
    executable
}

fn gdb(executable: &str, commands: &[&str]) -> String {
    let commands = commands.iter().flat_map(|command| ["-ex", command]);
    run(Command::new("gdb").args(["-nx", "-batch"]).args(commands).arg(executable)).stdout
}

#[test]
fn a_built_program_runs_by_itself() {
    let scratch = Scratch::new();
    let outcome = run(Command::new(build(&scratch, "demos/ex4.gtr")).env_clear().current_dir("/"));
    assert_eq!((outcome.status, outcome.stdout.as_str()), (0, "(1000, (3, (4, (5, false))))\n"));
}

#[test]
fn gdb_finds_lines_frames_and_variables() {
    let scratch = Scratch::new();
    let commands = [
        "break ex3.gtr:3",
        "run",
        "continue",
        "bt",
        "info args",
        "info locals",
        "up",
        "info locals",
    ];
    let said = gdb(&build(&scratch, "demos/ex3.gtr"), &commands);
    for wanted in [
        "#0  foo (",
        "at demos/ex3.gtr:3",
        "in main () at demos/ex3.gtr:7",
        "p = Value::Number(100)",
        "q = Value::Number(200)",
    ] {
        assert_contains(&said, wanted);
    }
    assert_contains(&said, "tmp = Value::Pair(0x1000000021)");
    assert_contains(&said, "y = Value::Number(30)");
    assert!(!said.contains("\nz = "), "z is not bound yet:\n{said}");
}

#[test]
fn gdb_unwinds_from_every_instruction() {
    let scratch = Scratch::new();
    let mut commands = vec!["break main", "run"];
    commands.extend(["bt", "stepi"].repeat(70));
    let said = gdb(&build(&scratch, "demos/ex3.gtr"), &commands);
    let outermost = said
        .lines()
        .filter(|line| line.starts_with('#') && line.contains(" main () at demos/ex3.gtr"));
    assert!(outermost.count() == 70 && said.contains("#0  foo") && !said.contains("??"), "{said}");
}

#[test]
fn llvm_verifies_the_dwarf() {
    let scratch = Scratch::new();
    let is_program = |path: &std::path::PathBuf| {
        path.extension().is_some_and(|extension| extension != "md" && extension != "lesson")
    };
    let demos = files_in("demos").into_iter().filter(is_program);
    for program in
        demos.flat_map(|path| ["", " -O"].map(|flag| format!("{}{flag}", path.display())))
    {
        let executable = build(&scratch, &program);
        let outcome = run(Command::new("llvm-dwarfdump").args(["--verify", &executable]));
        assert_eq!(outcome.status, 0, "{program}: {}", outcome.stdout);
    }
}

#[test]
fn gdb_sees_inlined_calls_registers_and_what_is_optimised_out() {
    let scratch = Scratch::new();
    let text =
        "def scale(x, by):\n  x * by\nlet gone = input(), n = gone + 1 in\nprint(scale(n, 3));\nn";
    let program = format!("{} -O --input 4", scratch.write("inlined.gtr", text));
    let said = gdb(
        &build(&scratch, &program),
        &["break inlined.gtr:2", "run", "bt", "info frame", "info args", "up", "info locals"],
    );
    for wanted in [
        "#0  scale (",
        "inlined into frame 1",
        "x = Value {word: 0xa, if_number: 5}",
        "by = Value {word: 0x6, if_number: 3}",
        "gone = <optimized out>",
    ] {
        assert_contains(&said, wanted);
    }
}
