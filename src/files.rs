//! Writes files so that a reader sees the old one or the whole new one, never a part.

use crate::failure::{Result, cannot, refuse};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Permissions, before the umask.
pub const DOCUMENT: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

/// A file that is being written under another name. Dropped unpublished, it leaves no trace.
pub struct Draft {
    file: File,
    /// Its temporary name and its real one, until it is published.
    names: Option<(TempPath, PathBuf)>,
    action: String,
}

pub fn write(path: &Path, mode: u32, bytes: &[u8]) -> Result<()> {
    let mut draft = Draft::new(path, mode)?;
    draft.file.write_all(bytes).map_err(cannot(&draft.action))?;
    draft.finish()
}

/// To standard output. A reader that has gone away, as `head` does, has had all that it wanted.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.map_err(cannot("write to standard output")),
    }
}

/// A line or more. With standard error closed, the exit status is all that is left to say it with.
pub fn print_error(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Refuses an output that would replace the user's own input.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    if are_same(input, output) {
        refuse!("{} is the input itself: choose another name for the output", output.display());
    }
    Ok(())
}

pub fn are_same(first: &Path, second: &Path) -> bool {
    let identity = |path| fs::metadata(path).map(|metadata| (metadata.dev(), metadata.ino())).ok();
    identity(first).is_some() && identity(first) == identity(second)
}

impl Draft {
    pub fn new(path: &Path, mode: u32) -> Result<Draft> {
        let action = format!("write {}", path.display());
        let (file, names) = create(path, mode).map_err(cannot(&action))?;
        Ok(Draft { file, names, action })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Gives it its real name. It can still be added to.
    pub fn publish(&mut self) -> Result<()> {
        let Some((temporary, path)) = self.names.take() else { return Ok(()) };
        self.file
            .sync_all()
            .and_then(|()| Ok(temporary.persist(path)?))
            .map_err(cannot(&self.action))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.names.is_none() && self.file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            self.file.sync_all().map_err(cannot(&self.action))?;
        }
        self.publish()
    }
}

fn create(path: &Path, mode: u32) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    // A device or a pipe is written to, not replaced.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return Ok((File::create(path)?, None));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let temporary = tempfile::Builder::new()
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(path.parent().unwrap_or(&path));
    // tempfile's errors name its temporary file, which would only puzzle.
    let (file, name) = temporary.map_err(|error| io::Error::from(error.kind()))?.into_parts();
    Ok((file, Some((name, path))))
}
