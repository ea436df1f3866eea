//! Writes files so that a reader sees the old one or the whole new one, never a part.

use crate::failure::{Result, cannot, refuse};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

/// Permissions, before the umask.
pub const DOCUMENT: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

pub fn write(path: &Path, mode: u32, bytes: &[u8]) -> Result<()> {
    write_through_links(path, mode, bytes).map_err(cannot(format_args!("write {}", path.display())))
}

/// Refuses an output that would replace the user's own program.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    let identity = |path| fs::metadata(path).map(|metadata| (metadata.dev(), metadata.ino())).ok();
    if identity(input).is_some() && identity(input) == identity(output) {
        refuse!("{} is the program itself: choose another name for the output", output.display());
    }
    Ok(())
}

fn write_through_links(path: &Path, mode: u32, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe is written to, not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // tempfile's errors name its temporary file, which would only puzzle.
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)
        .map_err(|error| io::Error::from(error.kind()))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failed| failed.error)
}
