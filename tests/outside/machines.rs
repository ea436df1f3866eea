//! Machines that only another program can imitate: emulated, traced, or with odd file systems.

use crate::pty::Pty;
use crate::support::*;
use crate::workplace::*;
use std::process::Command;

/// Runs `script` where `small` is an empty file system with these options.
fn with_mount(scratch: &Scratch, options: &str, script: &str) -> Outcome {
    shell(
        scratch,
        &format!(
            "mkdir -p small; unshare -rm sh -c 'mount -t tmpfs -o {options} none small && {script}'"
        ),
    )
}

#[test]
fn nothing_is_run_from_the_temporary_folder() {
    let scratch = workplace();
    assert_all_works(|line| {
        with_mount(
            &scratch,
            "noexec",
            &format!("cp ex4.* small; cd small; TMPDIR=$PWD HOME=$PWD ../garter {line}"),
        )
    });
}

#[test]
fn a_full_disk_is_reported_and_the_old_file_is_kept() {
    let scratch = workplace();
    for (line, file) in WRITERS {
        let script = format!(
            "echo old > small/{file}; ./garter {line} small/{file}; status=$?; ls -A small; cat small/*; exit $status"
        );
        let outcome = with_mount(&scratch, "size=4k", &script);
        assert_eq!(outcome.stdout, format!("{file}\nold\n"), "{line}");
        assert_fails(outcome, 2, "No space left");
    }
    for line in PRINTERS {
        assert_fails(shell(&scratch, &format!("./garter {line} > /dev/full")), 2, "cannot write");
    }
}

#[test]
fn under_qemu_doctor_says_so_and_the_rest_works() {
    let scratch = workplace();
    let garter = |line: &str| shell(&scratch, &format!("qemu-x86_64 ./garter {line}"));
    assert_works_without_ptrace(garter);
    assert_fails(garter("doctor"), 2, "under qemu-user");
    // The machine itself runs what an emulated process starts, so the program is emulated separately.
    assert_eq!(garter("build ex4.gtr --heap 12 -o ex4 && qemu-x86_64 ./ex4").stdout, RESULT);
}

#[test]
fn a_closed_terminal_leaves_nothing_behind() {
    // `script` is the terminal: when it dies, the one that it made is closed.
    let mut pty =
        Pty::spawn("script", &["-qc", &format!("exec {GARTER} demo ex4"), "/dev/null"], &[]);
    pty.wait_for("step 0 of");
    let debugger = children(pty.pid())[0];
    let family = [children(debugger), vec![debugger]].concat();
    pty.signal(nix::sys::signal::Signal::SIGKILL);
    pty.exit_status();
    assert!(family.len() > 1 && eventually(|| !family.iter().any(|&pid| is_running(pid))));
}

/// A process can have only one tracer, so under `strace -f` ptrace really is refused.
#[test]
fn a_refusal_of_ptrace_is_explained() {
    let under_strace = |arguments: &[&str]| {
        run(Command::new("strace").args(["-f", "-o", "/dev/null", GARTER]).args(arguments))
    };
    let (doctor, debug) = (under_strace(&["doctor"]), under_strace(&["demo", "ex1", "--batch"]));
    assert_eq!((doctor.status, debug.status), (2, 2));
    assert_contains(&doctor.stdout, "outside strace");
    assert_contains(&debug.stderr, "`garter run` and `garter build` work without ptrace");
    assert_eq!(under_strace(&["run", "demos/ex1.gtr"]).stdout, "(31, 32)\n");
}
