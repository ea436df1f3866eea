//! Temporary files, which go when they are dropped, and can be made to go when the process is terminated.

use crate::system::failure::{Result, cannot, no_thread};
use crate::system::platform::{self, Signal};
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// Every temporary file that exists. Dropping an entry removes its file.
static ALL: Mutex<BTreeMap<PathBuf, TempPath>> = Mutex::new(BTreeMap::new());

/// The name of a file in [`ALL`].
pub struct Temporary(PathBuf);

/// SIGTERM still ends the process at once. This is for commands that do not catch it themselves.
pub fn remove_drafts_on_termination() -> Result<()> {
    let signals = platform::catch(&[Signal::Terminate]).map_err(cannot("catch signals"))?;
    let listener = std::thread::Builder::new().spawn(move || {
        for _ in signals {
            // The lock is held to the end, so that no other thread makes another file.
            let mut all = all();
            all.clear();
            platform::end_as_terminated();
        }
    });
    listener.map(drop).map_err(no_thread)
}

impl Temporary {
    pub fn create_in(folder: &Path, mode: u32) -> io::Result<(File, Temporary)> {
        let mut all = all();
        let created = platform::temporary_file(folder, mode);
        // tempfile's errors name its temporary file, which would only puzzle.
        let (file, path) = created.map_err(|error| io::Error::from(error.kind()))?.into_parts();
        let name = path.to_path_buf();
        all.insert(name.clone(), path);
        Ok((file, Temporary(name)))
    }

    pub fn rename(self, to: &Path) -> io::Result<()> {
        let mut all = all();
        Ok(all.remove(&self.0).ok_or(io::ErrorKind::NotFound)?.persist(to)?)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut all = all();
        all.remove(&self.0);
    }
}

fn all() -> MutexGuard<'static, BTreeMap<PathBuf, TempPath>> {
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}
