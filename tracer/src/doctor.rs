//! Finds out whether this machine can trace a program, and if not, why.

use crate::{Budget, Error, Interrupt, Live, Position, Timeline};
use nix::errno::Errno;
use std::fs;

pub struct Finding {
    pub passed: bool,
    pub text: String,
    /// What to do about it.
    pub advice: Vec<String>,
}

/// Really traces `executable`, which must have at least two steps.
pub fn diagnose(executable: Vec<u8>) -> Vec<Finding> {
    let passed = |text: &str| Finding { passed: true, text: text.into(), advice: Vec::new() };
    let failed =
        |error: Error| Finding { passed: false, text: error.to_string(), advice: error.advice() };
    let mut live =
        match Live::launch(executable, Budget::default(), Interrupt::default(), Box::new(|_| {})) {
            Ok(live) => live,
            Err(error) => return vec![failed(error)],
        };
    let mut findings = vec![passed("ptrace starts a program and stops it at its first step")];
    let there_and_back = live.seek(Position::END).and_then(|()| live.seek(Position::at(1)));
    findings.push(
        there_and_back.map_or_else(failed, |()| passed("checkpoints fork, so time travel works")),
    );
    findings
}

impl Error {
    /// Likely causes on this machine, each with its cure.
    pub fn advice(&self) -> Vec<String> {
        let errno = |cause: &std::io::Error| cause.raw_os_error().map(Errno::from_raw);
        let mut advice = Vec::new();
        match self {
            Error::Refused(cause) => {
                advice.extend(refusal_causes(errno(cause) == Some(Errno::ENOSYS)));
                advice.push("`garter run` and `garter build` work without ptrace".into());
            }
            Error::System { cause, .. } => {
                advice.extend(errno(cause).and_then(cure).map(String::from))
            }
            _ => {}
        }
        advice
    }
}

fn cure(errno: Errno) -> Option<&'static str> {
    match errno {
        Errno::EAGAIN => Some("the limit on processes is too low: raise `ulimit -u`"),
        Errno::ENOMEM => Some("memory is short: raise `ulimit -v`, or try a smaller --heap"),
        Errno::EPERM => {
            Some("a seccomp filter or a security module forbids it: ask whoever runs this machine")
        }
        _ => None,
    }
}

fn refusal_causes(unimplemented: bool) -> Vec<String> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let is_set = |field: &str| {
        status.lines().any(|line| line.strip_prefix(field).is_some_and(|value| value.trim() != "0"))
    };
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    let causes = [
        (
            unimplemented,
            "ptrace is missing, as it is under qemu-user and Rosetta: use an x86-64 Linux machine or a full virtual machine",
        ),
        (
            matches!(scope.trim(), "2" | "3"),
            "Yama forbids it: run `sudo sysctl kernel.yama.ptrace_scope=1` (from 3, set it at boot)",
        ),
        (
            is_set("Seccomp:"),
            "a seccomp filter is in force: in Docker, add `--cap-add=SYS_PTRACE` or `--security-opt seccomp=unconfined`",
        ),
        (is_set("TracerPid:"), "garter is itself being traced: run it outside strace or gdb"),
    ];
    let found: Vec<String> =
        causes.iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_string()).collect();
    if found.is_empty() {
        vec!["a security module such as SELinux or AppArmor may forbid it".into()]
    } else {
        found
    }
}
