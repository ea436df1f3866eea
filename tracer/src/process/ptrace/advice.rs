//! Says why ptrace may have failed on this machine, and what to do about that.

use crate::Error;
use nix::errno::Errno;
use std::fs;

pub fn advice(error: &Error) -> Vec<String> {
    let errno = |cause: &std::io::Error| cause.raw_os_error().map(Errno::from_raw);
    match error {
        Error::Refused(cause) => refusal_causes(errno(cause) == Some(Errno::ENOSYS)),
        Error::System { cause, .. } => {
            Vec::from_iter(errno(cause).and_then(cure).map(String::from))
        }
        _ => Vec::new(),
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
        (unimplemented, "ptrace is missing, as it is under qemu-user and Rosetta"),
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
