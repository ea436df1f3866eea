//! Machines that are short of something, outputs that fail, and programs that never end.

use crate::pty::Pty;
use crate::support::*;
use crate::workplace::*;
use nix::libc;
use std::os::unix::process::CommandExt;
use std::process::Command;

#[test]
fn an_ordinary_user_can_do_everything_but_write_where_they_may_not() {
    let scratch = workplace();
    let garter = |line: &str| {
        shell(&scratch, &format!("{} env -i ./garter {line}", as_ordinary_user(60_001)))
    };
    assert_all_works(garter);
    shell(&scratch, "mkdir -m 555 locked");
    for (line, file) in WRITERS.into_iter().chain([("new-collector", "out.gtr")]) {
        assert_fails(
            garter(&format!("{line} locked/{file}")),
            2,
            &format!("cannot write locked/{file}: permission denied"),
        );
    }
}

#[test]
fn a_closed_pipe_ends_things_quietly() {
    let scratch = workplace();
    for line in PRINTERS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = run(Command::new(GARTER)
            .args(line.split(' '))
            .current_dir(scratch.folder())
            .stdout(writer));
        assert!(
            !outcome.stderr.contains("error") && !outcome.stderr.contains("panic"),
            "{line}: {outcome:?}"
        );
    }
}

#[test]
fn no_output_replaces_its_input() {
    let scratch = workplace();
    for (line, file) in &WRITERS[..WRITERS.len() - 1] {
        assert_fails(
            shell(&scratch, &format!("ln -sf ex4.gtr {file}; ./garter {line} {file}")),
            2,
            "is the input itself",
        );
    }
    assert_eq!(
        std::fs::read(scratch.path("ex4.gtr")).unwrap(),
        std::fs::read("demos/ex4.gtr").unwrap()
    );
}

/// Runs `garter` on a machine where each of these system calls fails with its error number.
pub fn refusing(calls: &[(i64, i32)], scratch: &Scratch, line: &str) -> Outcome {
    let rule = |code: u32, skip, k| libc::sock_filter { code: code as u16, jt: 0, jf: skip, k };
    let mut rules = vec![rule(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0)];
    for &(call, errno) in calls {
        rules.push(rule(libc::BPF_JMP | libc::BPF_JEQ, 1, call as u32));
        rules.push(rule(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | errno as u32));
    }
    rules.push(rule(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW));
    let confine = move || {
        nix::sys::prctl::set_no_new_privs()?;
        let filter = libc::sock_fprog { len: rules.len() as u16, filter: rules.as_mut_ptr() };
        // SAFETY: the kernel only reads the filter, which lives through the call.
        let result =
            unsafe { libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter) };
        Ok(nix::errno::Errno::result(result).map(drop)?)
    };
    let mut command = Command::new(GARTER);
    // SAFETY: between fork and exec, `confine` only makes two system calls.
    unsafe { command.pre_exec(confine) };
    run(command.args(line.split(' ')).current_dir(scratch.folder()))
}

#[test]
fn under_seccomp_doctor_says_so_and_the_rest_works() {
    let scratch = workplace();
    let garter = |line: &str| refusing(&[(libc::SYS_ptrace, libc::EPERM)], &scratch, line);
    assert_works_without_ptrace(garter);
    let doctor = garter("doctor").stdout;
    ["a seccomp filter is in force", "can trace, with the software machine"]
        .iter()
        .for_each(|words| assert_contains(&doctor, words));
    assert_fails(garter("demo ex4 --batch --machine ptrace"), 2, "a seccomp filter is in force");
}

/// From too little to start with up to plenty, every limit gives the answer or says what is short.
#[test]
fn low_limits_are_named() {
    let scratch = workplace();
    let processes =
        [1, 2, 3, 4, 5, 6, 8, 12].map(|count| (format!("--nproc={count}"), "ulimit -u"));
    let memory = [40, 60, 100, 200, 400, 1000, 3000]
        .map(|mebibytes| (format!("--as={}", mebibytes << 20), "ulimit -v"));
    for (limit, advice) in processes.into_iter().chain(memory) {
        let garter = |line| {
            shell(
                &scratch,
                &format!("{} prlimit {limit} ./garter {line}", as_ordinary_user(60_002)),
            )
        };
        for (line, answer) in [
            ("run ex4.gtr", RESULT),
            ("replay ex4.gtrace --batch -ex continue", RESULT),
            ("doctor", "can trace"),
            ("debug ex4.gtr --batch -ex continue -ex back -ex screen", RESULT),
        ] {
            let Outcome { status, stdout, stderr } = garter(line);
            let said = stdout + &stderr;
            assert!(
                [0, 2, 9].contains(&status)
                    && said.contains(if status == 0 { answer } else { advice }),
                "{limit} {line}: {status} {said}"
            );
        }
    }
}

#[test]
fn programs_without_end_stay_within_a_memory_cap() {
    let scratch = workplace();
    scratch.write("prints.gtr", "while true: print(array(500, 1234567)) end");
    scratch.write("loops.gtr", "while true: 0 end");
    scratch.write("allocates.gtr", "let l = nil in while true: l := array(5000, l) end");
    let capped = |line: &str| shell(&scratch, &format!("ulimit -v 1000000; {line}"));
    let interrupted = "timeout --preserve-status --signal INT 1.5 ./garter";

    assert_eq!(capped("./garter run prints.gtr | head -c 100000000 | wc -c").stdout, "100000000\n");
    assert_eq!(capped(&format!("{interrupted} run loops.gtr")).status, 130);
    assert_fails(capped("./garter run allocates.gtr"), 9, "out of memory");
    for program in ["prints.gtr", "loops.gtr"] {
        let outcome =
            capped(&format!("{interrupted} debug {program} --json -ex continue -ex back"));
        assert_eq!(
            (outcome.status, outcome.stdout.matches("\"stopped\"").count()),
            (0, 2),
            "{outcome:?}"
        );
    }
    assert_fails(
        capped("./garter debug allocates.gtr --json -ex continue -ex back"),
        0,
        "out of memory",
    );
    for program in ["prints.gtr", "loops.gtr", "allocates.gtr"] {
        let outcome = capped(&format!(
            "{interrupted} record {program} -o endless.gtrace && ./garter replay endless.gtrace --json -ex 'goto end'"
        ));
        assert_fails(outcome, 0, "\"step\":");
    }
}

#[test]
fn a_source_that_changes_or_goes_does_not_disturb_the_run() {
    let scratch = Scratch::new();
    let mut pty = Pty::garter(&scratch.debug("let x = (1, 2) in\n(x, 3)"));
    pty.wait_for("let x = (1, 2) in");
    scratch.write("program.gtr", "7");
    pty.press(":break 2\rc", "Breakpoint 1");
    std::fs::remove_file(scratch.path("program.gtr")).unwrap();
    pty.press(":reload\r", "cannot read");
    pty.press(":set heap 6\r", "6 words");
    pty.press(":delete\rc", "prints as ((1, 2), 3)");
}
