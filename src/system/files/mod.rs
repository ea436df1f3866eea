//! Writes files so that a reader sees the old one or the whole new one, never a part.

mod kind;
mod signatures;
mod temporary;

pub use kind::{FOUND_BY_FUZZ, Kind, SERIES_MARK, SHEETS_TEX_START, TEX_START};
pub use temporary::remove_drafts_on_termination;

use crate::system::failure::{Result, cannot, refuse};
use crate::system::platform;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use temporary::Temporary;

/// A file that is being written under another name. Dropped unpublished, it leaves no trace.
pub struct Draft {
    file: File,
    /// Its temporary name and its real one, until it is published.
    names: Option<(Temporary, PathBuf)>,
    action: String,
    is_device: bool,
}

pub fn write(path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
    let mut draft = Draft::new(path, kind)?;
    draft.append(bytes)?;
    draft.finish()
}

/// Makes an empty file with the first of `names` that is free, so that no other process takes it.
pub fn claim(names: impl Fn(u64) -> PathBuf) -> Result<PathBuf> {
    let attempts = (1..).map(names).map(|path| (File::create_new(&path), path));
    for (created, path) in attempts {
        match created {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(cannot(format_args!("write {}", path.display()))(error)),
            Ok(_) => return Ok(path),
        }
    }
    unreachable!("there are more names than files")
}

/// Says at once if `path` could not be written, so that no work is done for nothing.
pub fn ensure_writable(path: &Path, kind: Kind) -> Result<()> {
    if platform::is_device(path) { Ok(()) } else { Draft::new(path, kind).map(drop) }
}

/// To standard output. A reader that has gone away, as `head` does, has had all that it wanted.
pub fn print(text: &str) -> Result<()> {
    print_bytes(text.as_bytes()).map(drop)
}

/// As [`print`]. False if the reader has gone.
pub fn print_bytes(bytes: &[u8]) -> Result<bool> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).map_err(cannot("write to standard output")),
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
    let identity = |path| platform::file_identity(path).ok();
    identity(first).is_some() && identity(first) == identity(second)
}

impl Draft {
    pub fn new(path: &Path, kind: Kind) -> Result<Draft> {
        let (action, is_device) = (format!("write {}", path.display()), platform::is_device(path));
        if let Some(old) = fs::metadata(path).ok().filter(|it| it.is_file() && !is_device) {
            if !kind.may_replace(path).map_err(cannot(&action))? {
                let (name, what) = (path.display(), kind.description());
                refuse!(
                    "{name} exists already, and is not {what}: choose another name, or remove it"
                );
            }
            if old.permissions().readonly() {
                refuse!("cannot {action}: it is read-only");
            }
        }
        if let Some(folder) = path.parent().filter(|it| *it != Path::new("") && !it.exists()) {
            refuse!("cannot {action}: there is no folder {}", folder.display());
        }
        let (file, names) = create(path, kind.permissions()).map_err(cannot(&action))?;
        Ok(Draft { file, names, action, is_device })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(cannot(&self.action))
    }

    /// Gives it its real name. It can still be added to.
    pub fn publish(&mut self) -> Result<()> {
        let Some((temporary, path)) = self.names.take() else { return Ok(()) };
        self.file.sync_all().and_then(|()| temporary.rename(&path)).map_err(cannot(&self.action))
    }

    pub fn finish(mut self) -> Result<()> {
        if self.names.is_none() && !self.is_device {
            self.file.sync_all().map_err(cannot(&self.action))?;
        }
        self.publish()
    }
}

fn create(path: &Path, mode: u32) -> io::Result<(File, Option<(Temporary, PathBuf)>)> {
    // A device or a pipe is written to, not replaced.
    if platform::is_device(path) || path.is_dir() {
        return Ok((File::options().write(true).open(path)?, None));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let (file, name) = Temporary::create_in(path.parent().unwrap_or(&path), mode)?;
    Ok((file, Some((name, path))))
}
