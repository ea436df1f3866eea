//! Starts an executable that the compiler has just made, with or without tracing it.

use super::nameless::{self, PROGRAM_NAME};
use super::{Gadgets, Tracee};
use crate::process::on_demand::OnDemand;
use crate::process::{Ended, Process};
use crate::{Error, Program, Result};
use garter_runtime::abi::{COPY_SYMBOL, SYSCALL_SYMBOL};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::ptrace::{self, Options};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::{prctl, signal::Signal};
use nix::unistd::{Pid, getppid, setsid};
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::{
    fs::File,
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

/// A command that runs `executable`, for as long as the file is open.
fn executable_in_memory(executable: &[u8]) -> io::Result<(Command, File)> {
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

/// `patience` counts processor time, rounded up to seconds.
pub fn run_untraced(executable: &[u8], patience: Option<Duration>) -> Result<Ended> {
    let (mut command, _file) = child_in_memory(executable, patience).map_err(cannot_start)?;
    let output =
        command.stdin(Stdio::null()).stdout(Stdio::null()).output().map_err(cannot_start)?;
    let errors = String::from_utf8_lossy(&output.stderr).into();
    Ok(Ended { status: output.status.code().map(|code| code as u8), errors })
}

pub fn run_attached(executable: &[u8]) -> Result<u8> {
    let (mut command, _file) = child_in_memory(executable, None).map_err(cannot_start)?;
    let status = command.status().map_err(cannot_start)?;
    Ok(status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8)
}

pub fn run_in_place(executable: &[u8]) -> Result<u8> {
    let (mut command, _file) = executable_in_memory(executable).map_err(cannot_start)?;
    Err(cannot_start(command.exec()))
}

fn cannot_start(cause: io::Error) -> Error {
    Error::System { action: "start the program", cause }
}

/// As [`executable_in_memory`], for a child that dies with us, or when it outlasts `patience`.
fn child_in_memory(executable: &[u8], patience: Option<Duration>) -> io::Result<(Command, File)> {
    let (mut command, file) = executable_in_memory(executable)?;
    let parent = Pid::this();
    let prepare = move || {
        if let Some(seconds) = patience.map(|patience| patience.as_secs() + 1) {
            setrlimit(Resource::RLIMIT_CPU, seconds, seconds)?;
        }
        die_with(parent)
    };
    // SAFETY: between fork and exec, `prepare` only makes system calls.
    unsafe { command.pre_exec(prepare) };
    Ok((command, file))
}

/// For a child, between fork and exec. A parent that died before the signal was asked for sends none.
fn die_with(parent: Pid) -> io::Result<()> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    if getppid() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
}

pub fn launch(program: &Program) -> Result<Arc<dyn Process>> {
    /// Added to the error number from `PTRACE_TRACEME`, to tell it from one from `execve`.
    const FROM_PTRACE: i32 = 1 << 16;

    let gadgets = Gadgets {
        system_call: program.symbol(SYSCALL_SYMBOL)?,
        copy: program.symbol(COPY_SYMBOL)?,
    };
    let on_demand = OnDemand::of(program);
    let (mut command, _file) =
        executable_in_memory(program.executable()).map_err(Error::during("load the program"))?;
    command.env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let parent = Pid::this();
    let prepare = move || {
        // Its own session keeps the terminal's signals away. The death signal covers the moment
        // before `PTRACE_O_EXITKILL` is set.
        setsid()?;
        die_with(parent)?;
        ptrace::traceme().map_err(|errno| io::Error::from_raw_os_error(errno as i32 + FROM_PTRACE))
    };
    // SAFETY: between fork and exec, `prepare` only makes system calls.
    let child = unsafe { command.pre_exec(prepare) }.spawn();
    let child = child.map_err(|cause| match cause.raw_os_error() {
        Some(errno @ FROM_PTRACE..) => {
            Error::Refused(io::Error::from_raw_os_error(errno - FROM_PTRACE))
        }
        _ => cannot_start(cause),
    })?;
    let pid = Pid::from_raw(child.id() as i32);
    let (pin, is_going, large_pages) = Default::default();
    let mut tracee =
        Tracee { pid, pin, is_going, gadgets, on_demand, large_pages, segments: [0; 2] };
    tracee.wait()?;
    let options = Options::PTRACE_O_EXITKILL | Options::PTRACE_O_TRACEFORK;
    ptrace::setoptions(pid, options).map_err(|errno| Error::Refused(errno.into()))?;
    let first = tracee.raw_registers()?;
    tracee.segments = [first.cs, first.ss];
    Ok(Arc::new(tracee))
}
