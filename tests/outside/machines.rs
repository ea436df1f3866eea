//! Machines that only another program can imitate: emulated, traced, or with odd file systems.

use crate::pty::Pty;
use crate::support::*;
use crate::workplace::*;
use nix::sched::{CpuSet, sched_setaffinity};
use nix::unistd::Pid;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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
        // The old file is an earlier output, so that the command may replace it. It fills the disk.
        scratch.garter(&format!("{line} {file}"));
        let old_bytes = std::fs::metadata(scratch.path(file)).unwrap().len();
        let script = format!(
            "cp {file} small; ./garter {line} small/{file}; status=$?; ls -A small; cmp {file} small/{file} 2>&1; exit $status"
        );
        let outcome = with_mount(&scratch, &format!("size={old_bytes}"), &script);
        assert_eq!(outcome.stdout, format!("{file}\n"), "{line}");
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
    assert_contains(&garter("doctor").stdout, "under qemu-user");
    let lecture = garter("demo lecture --batch -ex 'click 1000'").stdout;
    assert_contains(&lecture, "Mark what is live, forward it");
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
    assert_contains(&under_strace(&["doctor"]).stdout, "outside strace");
    let debug = under_strace(&["demo", "ex1", "--batch", "--machine", "ptrace"]);
    assert_fails(debug, 2, "`--machine software` needs no ptrace");
    assert_eq!(under_strace(&["run", "demos/ex1.gtr"]).stdout, "(31, 32)\n");
}

#[test]
fn a_refusal_to_read_memory_is_not_taken_for_a_death() {
    // The C library's loader reads its own files with the first few calls.
    let refusals = "-e inject=process_vm_readv:error=EPERM -e inject=pread64:error=EPERM:when=3+";
    let outcome = shell(&workplace(), &format!("strace -o /dev/null {refusals} ./garter doctor"));
    assert_contains(&outcome.stdout, "cannot read the program's memory: Operation not permitted");
}

/// The setting belongs to the process namespace, so the rest of the machine does not see it.
#[test]
fn programs_run_whatever_memfd_noexec_is() {
    let scratch = workplace();
    for mode in [1, 2] {
        assert_all_works(|line| {
            let script = format!("echo {mode} > /proc/sys/vm/memfd_noexec && ./garter {line}");
            shell(&scratch, &format!("unshare -rpf --mount-proc sh -c '{script}'"))
        });
    }
}

/// As on another processor, where the kernel hands each x86-64 program to an emulator.
#[test]
fn an_emulator_that_the_kernel_starts_can_open_the_program() {
    // An ELF file at a fixed address, which no tool of the system's is.
    const RULE: &str = r":garter:M:16:\x02\x00\x3e\x00::EMULATOR:";
    let scratch = workplace();
    let emulator = scratch.write("emulator", "#!/bin/sh\necho emulated\nexec qemu-x86_64 \"$1\"\n");
    scratch.write("rule", RULE.replace("EMULATOR", &emulator));
    for line in ["run ex4.gtr", "run ex4.gtr --gc collectors/semispace.gtr"] {
        let script = format!(
            "mount -t binfmt_misc none rules && cat rule > rules/register && ./garter {line}"
        );
        let outcome = shell(
            &scratch,
            &format!("chmod +x emulator; mkdir -p rules; unshare -rm sh -c '{script}'"),
        );
        assert_eq!(outcome.stdout, format!("emulated\n{RESULT}"), "{outcome:?}");
    }
}

/// How many processes the debugger keeps after a long run. `start` is a script that ends in it.
fn processes_after_a_long_run(start: &str, flags: &str) -> usize {
    let scratch = workplace();
    scratch.write("loop.gtr", "let n = 0 in while true: n := (n + 1) % 7 end");
    let script = format!("cd {}; exec {start} ./garter debug loop.gtr {flags}", scratch.path(""));
    let mut pty = Pty::spawn("sh", &["-c", &script], &[]);
    pty.wait_for("step 0");
    pty.press(":goto 2000000000\r", "step 2,000,000,000");
    // For a moment there are more, while a checkpoint replaces another.
    let count = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        children(pty.pid()).len()
    };
    (0..10).map(count).min().unwrap()
}

/// In a user namespace, the processes of other tests do not count against the limit.
#[test]
fn checkpoints_leave_most_processes_to_the_user() {
    let start = format!("{} unshare -r prlimit --nproc=40", as_ordinary_user(60_003));
    let kept = processes_after_a_long_run(&start, "");
    assert!(kept <= 40 / 3, "{kept}");
}

/// The real setting is the whole machine's, so the debugger is only told that it is strict.
#[test]
fn under_strict_overcommit_the_budget_counts_what_is_charged() {
    let start = "unshare -rm sh -c 'echo 2 > strict; mount --bind strict /proc/sys/vm/overcommit_memory && exec \"$@\"' -";
    // The heap and its tables are over 100 MiB, though none of it is ever touched.
    let kept = processes_after_a_long_run(start, "--heap 8000000 --checkpoint-memory 400");
    assert!(kept <= 400 / 100 + 2, "{kept}");
}

#[test]
fn a_long_run_leaves_a_busy_core() {
    assert!(std::thread::available_parallelism().unwrap().get() > 1, "this needs two cores");
    let scratch = Scratch::new();
    let mut pty = Pty::garter(&scratch.debug("while true: 0 end"));
    pty.press("c", "Running… step");
    let pinned = || status_field(pty.pid(), "Cpus_allowed_list")?.parse::<usize>().ok();
    // On a machine that is crowded already, it may not be pinned at all.
    let (busy, is_over) = (pinned().unwrap_or(0), AtomicBool::new(false));
    let hog = || {
        let mut only = CpuSet::new();
        only.set(busy).unwrap();
        sched_setaffinity(Pid::from_raw(0), &only).unwrap();
        while !is_over.load(Relaxed) {
            std::hint::spin_loop()
        }
    };
    let has_left = std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(hog)));
        // It must stay free of that core, and not only for a moment.
        let mut looks_in_a_row = 0;
        let has_left = eventually(|| {
            looks_in_a_row = if pinned() == Some(busy) { 0 } else { looks_in_a_row + 1 };
            looks_in_a_row == 100
        });
        is_over.store(true, Relaxed);
        has_left
    });
    assert!(has_left);
}
