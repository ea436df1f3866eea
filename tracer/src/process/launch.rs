//! Starts an executable that the compiler has just made, with or without tracing it.

use super::nameless::{self, PROGRAM_NAME};
use super::{OnDemand, Tracee};
use crate::{Error, Program, Result};
use garter_runtime::abi::SYSCALL_SYMBOL;
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::ptrace::{self, Options};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::{prctl, signal::Signal};
use nix::unistd::{Pid, setsid};
use std::io;
use std::os::unix::process::CommandExt;
use std::{
    fs::File,
    process::{Command, Output, Stdio},
    time::Duration,
};

/// A command that runs `executable`, for as long as the file is open.
pub fn executable_in_memory(executable: &[u8]) -> io::Result<(Command, File)> {
    let file = nameless::executable_file(executable)?;
    let same_file = file.try_clone()?;
    let mut command = Command::new(nameless::path_of(&same_file));
    command.arg0(PROGRAM_NAME);
    // An emulator that the kernel starts for it (binfmt_misc) opens that path after the exec.
    let keep_open = move || Ok(fcntl(&same_file, FcntlArg::F_SETFD(FdFlag::empty())).map(drop)?);
    // SAFETY: between fork and exec, `keep_open` only makes one system call.
    unsafe { command.pre_exec(keep_open) };
    Ok((command, file))
}

/// Runs `executable` at full speed, discarding its output. It is killed once it has used more
/// processor time than `patience`, rounded up to seconds.
pub fn run_untraced(executable: &[u8], patience: Option<Duration>) -> io::Result<Output> {
    let (mut command, _file) = child_in_memory(executable, patience)?;
    command.stdin(Stdio::null()).stdout(Stdio::null()).output()
}

/// As [`executable_in_memory`], for a child that dies with us, or when it outlasts `patience`.
pub fn child_in_memory(
    executable: &[u8],
    patience: Option<Duration>,
) -> io::Result<(Command, File)> {
    let (mut command, file) = executable_in_memory(executable)?;
    let prepare = move || {
        if let Some(seconds) = patience.map(|patience| patience.as_secs() + 1) {
            setrlimit(Resource::RLIMIT_CPU, seconds, seconds)?;
        }
        Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
    };
    // SAFETY: between fork and exec, `prepare` only makes two system calls.
    unsafe { command.pre_exec(prepare) };
    Ok((command, file))
}

impl Tracee {
    /// A process that is stopped before its first instruction.
    pub fn launch(program: &Program) -> Result<Tracee> {
        /// Added to the error number from `PTRACE_TRACEME`, to tell it from one from `execve`.
        const FROM_PTRACE: i32 = 1 << 16;

        let gadget = program.symbol(SYSCALL_SYMBOL)?;
        let on_demand = OnDemand { stack_bytes: program.stack_bytes };
        let (mut command, _file) = executable_in_memory(program.executable())
            .map_err(Error::during("load the program"))?;
        command.env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let prepare = || {
            // Its own session keeps the terminal's signals away. The death signal covers the moment
            // before `PTRACE_O_EXITKILL` is set.
            setsid()?;
            prctl::set_pdeathsig(Signal::SIGKILL)?;
            ptrace::traceme()
                .map_err(|errno| io::Error::from_raw_os_error(errno as i32 + FROM_PTRACE))
        };
        // SAFETY: between fork and exec, `prepare` only makes three system calls.
        let child = unsafe { command.pre_exec(prepare) }.spawn();
        let child = child.map_err(|cause| match cause.raw_os_error() {
            Some(errno @ FROM_PTRACE..) => {
                Error::Refused(io::Error::from_raw_os_error(errno - FROM_PTRACE))
            }
            _ => Error::System { action: "start the program", cause },
        })?;
        let pid = Pid::from_raw(child.id() as i32);
        let tracee = Tracee { pid, pin: Default::default(), gadget, on_demand };
        tracee.wait()?;
        let options = Options::PTRACE_O_EXITKILL | Options::PTRACE_O_TRACEFORK;
        ptrace::setoptions(pid, options).map_err(|errno| Error::Refused(errno.into()))?;
        Ok(tracee)
    }
}
