//! Reads and writes a process's memory. A machine may offer only some of the ways to do that, so the
//! quickest is tried first.

use super::Tracee;
use crate::process::Process;
use crate::{Error, Result};
use garter_runtime::abi::Address;
use nix::errno::Errno;
use nix::libc;
use nix::sys::ptrace::{self, AddressType};
use nix::sys::uio::{RemoteIoVec, process_vm_readv, process_vm_writev};
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::unix::fs::FileExt;

impl Tracee {
    pub(super) fn read_some(&self, address: Address, bytes: &mut [u8]) -> Result<usize> {
        let remote = [RemoteIoVec { base: address.0 as usize, len: bytes.len() }];
        match process_vm_readv(self.pid, &mut [IoSliceMut::new(bytes)], &remote) {
            Ok(count) => Ok(count),
            Err(Errno::EFAULT) => Ok(0),
            Err(Errno::ESRCH) => Err(Error::Killed),
            Err(_) => {
                match File::open(self.memory_file()).and_then(|it| it.read_at(bytes, address.0)) {
                    Err(unmapped) if unmapped.raw_os_error() == Some(libc::EIO) => Ok(0),
                    read => read.map_err(|cause| self.failure("read the program's memory", cause)),
                }
            }
        }
    }

    pub(super) fn write_quickly(&self, address: Address, bytes: &[u8]) -> Result<()> {
        let remote = [RemoteIoVec { base: address.0 as usize, len: bytes.len() }];
        process_vm_writev(self.pid, &[IoSlice::new(bytes)], &remote)
            .map(drop)
            .or_else(|_| self.write_through(&[(address, bytes)]))
    }

    /// Writes through the page protection, as only a tracer may. Since Linux 6.12 a kernel may be
    /// set to offer that through ptrace alone.
    pub(super) fn write_through(&self, patches: &[(Address, impl AsRef<[u8]>)]) -> Result<()> {
        let file = File::options().write(true).open(self.memory_file());
        for (at, bytes) in patches {
            if !file.as_ref().is_ok_and(|file| file.write_all_at(bytes.as_ref(), at.0).is_ok()) {
                self.poke(*at, bytes.as_ref()).map_err(Error::during("write to the program"))?;
            }
        }
        Ok(())
    }

    /// A whole aligned word at a time, so that none reaches past the end of a mapping.
    fn poke(&self, mut at: Address, mut bytes: &[u8]) -> nix::Result<()> {
        while !bytes.is_empty() {
            let (place, offset) = ((at.0 & !7) as AddressType, at.0 as usize % 8);
            let (part, rest) = bytes.split_at(bytes.len().min(8 - offset));
            let mut word = ptrace::read(self.pid, place)?.to_le_bytes();
            word[offset..][..part.len()].copy_from_slice(part);
            ptrace::write(self.pid, place, i64::from_le_bytes(word))?;
            (at, bytes) = (at.plus_bytes(part.len() as i64), rest);
        }
        Ok(())
    }

    fn memory_file(&self) -> String {
        format!("/proc/{}/mem", self.pid)
    }

    /// A dead process's files refuse in many ways, so its death is asked about first.
    fn failure(&self, action: &'static str, cause: io::Error) -> Error {
        if self.is_alive() { Error::System { action, cause } } else { Error::Killed }
    }
}
