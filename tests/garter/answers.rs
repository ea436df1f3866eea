//! What the debugger answers must be true, however it was reached.
