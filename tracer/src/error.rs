//! Failures of the environment. A mistake in the traced program is a step, not an error.

use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this machine does not allow tracing: ptrace failed with: {0}")]
    Refused(io::Error),
    #[error("cannot {action}: {cause}")]
    System { action: &'static str, cause: io::Error },
    #[error("the program could not start: {0}")]
    NoStart(String),
    #[error("the executable's debugging information is unreadable: {0}")]
    Unreadable(String),
    #[error("the traced process was killed from outside")]
    Killed,
    #[error("{0}")]
    Recording(String),
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// For `map_err` on a system call about a traced process, which may have been killed.
    pub(crate) fn during<E: Into<io::Error>>(action: &'static str) -> impl Fn(E) -> Error {
        move |cause| match cause.into() {
            gone if gone.raw_os_error() == Some(nix::libc::ESRCH) => Error::Killed,
            cause => Error::System { action, cause },
        }
    }
}

impl From<gimli::Error> for Error {
    fn from(error: gimli::Error) -> Error {
        Error::Unreadable(error.to_string())
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Error {
        Error::Unreadable(error.to_string())
    }
}
