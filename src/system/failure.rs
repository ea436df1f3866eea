//! Why a command could not do its job, and the exit status that says so.

use garter_compiler::{Diagnostics, Source};
use garter_runtime::abi::Status;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Bad usage, or a file that cannot be read or written.
    Usage(String),
    Rejected(Box<(Diagnostics, Source)>),
    Tracer(garter_tracer::Error),
}

/// Returns a [`Failure::Usage`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::system::failure::Failure::Usage(format!($($message)*)))
    };
}
pub(crate) use refuse;

impl Failure {
    pub fn rejected(errors: Diagnostics, source: &Source) -> Failure {
        Failure::Rejected(Box::new((errors, source.clone())))
    }

    pub fn status(&self) -> Status {
        match self {
            Failure::Rejected(_) => Status::Rejected,
            Failure::Tracer(garter_tracer::Error::NoStart(_)) => Status::OutOfMemory,
            Failure::Usage(_) | Failure::Tracer(_) => Status::BadUsage,
        }
    }

    /// Without a leading "error:".
    pub fn message(&self) -> String {
        self.render(false).trim_start_matches("error: ").into()
    }

    pub fn render(&self, colour: bool) -> String {
        match self {
            Failure::Usage(message) => format!("error: {}", crate::system::text::harmless(message)),
            Failure::Rejected(rejected) => rejected.0.render(&rejected.1, colour),
            Failure::Tracer(error) => {
                let advice = error.advice().into_iter().map(|advice| format!("\nhelp: {advice}"));
                format!("error: {error}{}", advice.collect::<String>())
            }
        }
    }

    pub fn is_interruption(&self) -> bool {
        matches!(self, Failure::Tracer(garter_tracer::Error::Interrupted))
    }
}

impl From<garter_tracer::Error> for Failure {
    fn from(error: garter_tracer::Error) -> Failure {
        Failure::Tracer(error)
    }
}

impl From<garter_compiler::SourceError> for Failure {
    fn from(error: garter_compiler::SourceError) -> Failure {
        Failure::Usage(error.to_string())
    }
}

/// For `map_err`: says what could not be done.
pub fn cannot<E: std::fmt::Display>(action: impl std::fmt::Display) -> impl Fn(E) -> Failure {
    move |cause| Failure::Usage(format!("cannot {action}: {cause}"))
}

/// For `map_err` on a thread's start, which fails only when a limit is low.
pub fn no_thread(cause: std::io::Error) -> Failure {
    Failure::Usage(format!(
        "cannot start a thread: {cause}\nhelp: raise `ulimit -u` or `ulimit -v`"
    ))
}
