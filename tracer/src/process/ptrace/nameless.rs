//! Puts an executable in a file with no name, which is gone when it is closed.

use nix::errno::Errno;
use nix::libc;
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::statvfs::{FsFlags, statvfs};
use std::fs::File;
use std::io::{self, Write};
use std::os::{fd::AsRawFd, unix::fs::OpenOptionsExt};
use std::{env, path::Path};

pub const PROGRAM_NAME: &str = "garter-program";

/// In memory, so no folder needs to be writable or executable. Where `vm.memfd_noexec` is 2,
/// programs have to be on a file system like any others.
pub fn executable_file(executable: &[u8]) -> io::Result<File> {
    in_memory(executable).or_else(|refusal| {
        let folders = [Some(env::temp_dir()), env::home_dir(), Some(".".into())];
        let mut files = folders.iter().flatten().map(|folder| in_folder(folder, executable));
        files.find_map(Result::ok).ok_or(refusal)
    })
}

/// Valid in any process that has the file open under the same number.
pub fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn in_memory(executable: &[u8]) -> io::Result<File> {
    let may_run = MFdFlags::from_bits_retain(libc::MFD_EXEC);
    let mut file = File::from(match memfd_create(PROGRAM_NAME, MFdFlags::MFD_CLOEXEC | may_run) {
        // Before Linux 6.3 there is no such flag, and no need of it.
        Err(Errno::EINVAL) => memfd_create(PROGRAM_NAME, MFdFlags::MFD_CLOEXEC),
        made => made,
    }?);
    file.write_all(executable)?;
    Ok(file)
}

fn in_folder(folder: &Path, executable: &[u8]) -> io::Result<File> {
    if statvfs(folder)?.flags().contains(FsFlags::ST_NOEXEC) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut writer =
        File::options().write(true).mode(0o700).custom_flags(libc::O_TMPFILE).open(folder)?;
    writer.write_all(executable)?;
    let reader = File::open(path_of(&writer))?;
    // A file cannot run while it is open for writing, and a child that another thread has just
    // forked may have it so. The lock lasts until the last copy of `writer` is closed.
    writer.lock()?;
    drop(writer);
    reader.lock_shared()?;
    Ok(reader)
}
