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
    #[error("the software machine does not have {0}")]
    Unsupported(String),
    #[error("only the software machine can run programs here: ptrace needs Linux on x86-64")]
    NoPtrace,
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Likely causes on this machine, each with its cure.
    pub fn advice(&self) -> Vec<String> {
        let mut advice = crate::process::advice(self);
        let has_other_way = matches!(self, Error::Refused(_) | Error::NoPtrace);
        advice.extend(has_other_way.then(|| "`--machine software` needs no ptrace".into()));
        advice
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
