//! Standard output and standard error.
//!
//! A plain program buffers its text and writes it out. A traced one only keeps it, in a ring that
//! the debugger reads: output is then part of the state, so it goes back in time with the rest and
//! is never repeated when steps are run again.

use super::memory::{Refused, Variable, state};
use super::variant::TRACED;
use super::{step, system};
use crate::abi::memory_map::{STREAM_BYTES, STREAMS};
use crate::abi::{Address, Status};
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

const BUFFER_BYTES: u64 = if TRACED { STREAM_BYTES } else { 8 << 10 };

static OUTPUT_IS_TERMINAL: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

pub fn open() -> Result<(), Refused> {
    // The tracer maps the rings as they are written.
    if TRACED {
        return Ok(());
    }
    OUTPUT_IS_TERMINAL.store(system::is_terminal(1), Relaxed);
    STREAMS.into_iter().try_for_each(|start| system::map(start, BUFFER_BYTES))
}

impl Stream {
    /// Neither stream reports errors to its writer, so `write!` on one needs no checking.
    pub fn write_fmt(mut self, arguments: fmt::Arguments) {
        let _infallible = fmt::write(&mut self, arguments);
    }

    pub fn written(self) -> Variable<u64> {
        Variable::at(state!(written).address().plus_words(self as u64))
    }

    /// A person at a terminal sees each `print` at once; a pipe gets large writes.
    pub fn flush_if_watched(self) {
        if OUTPUT_IS_TERMINAL.load(Relaxed) {
            self.flush();
        }
    }

    pub fn flush(self) {
        if TRACED {
            return;
        }
        let bytes = self.written().get();
        self.written().set(0);
        if !system::write_all(self as u64 + 1, self.buffer(), bytes) {
            if let Stream::Output = self {
                writeln!(Stream::Error, "error: cannot write the program's output");
                Stream::Error.flush();
            }
            system::exit(Status::BadUsage as u8);
        }
    }

    fn buffer(self) -> Address {
        STREAMS[self as usize]
    }
}

impl Write for Stream {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            let written = self.written().get();
            Variable::at(self.buffer().plus_bytes((written % BUFFER_BYTES) as i64)).set(byte);
            self.written().set(written + 1);
            if TRACED && (written + 1).is_multiple_of(BUFFER_BYTES / 2) {
                step::offer_output();
            } else if written + 1 == BUFFER_BYTES {
                self.flush();
            }
        }
        Ok(())
    }
}
