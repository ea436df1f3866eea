//! All that differs between Unix and Windows. Each of the two files gives the same names.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod this;

pub use this::*;

/// A request that comes from outside the process. Windows has only those that keys make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// The terminal has closed.
    HangUp,
    /// Ctrl-C.
    Interrupt,
    /// Ctrl-\ on Unix, and Ctrl-Break on Windows.
    Quit,
    Terminate,
    /// Ctrl-Z.
    Suspend,
}

impl Signal {
    pub const ALL: &[Signal] =
        &[Signal::HangUp, Signal::Interrupt, Signal::Quit, Signal::Terminate, Signal::Suspend];

    /// The status that a Unix shell reports for a process that this ended.
    pub fn status(self) -> u8 {
        match self {
            Signal::HangUp => 129,
            Signal::Interrupt => 130,
            Signal::Quit => 131,
            Signal::Terminate => 143,
            Signal::Suspend => 148,
        }
    }
}
