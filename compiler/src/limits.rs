//! How large a program may be. Each limit is far above real use, and refused at once when passed.

pub const SOURCE_BYTES: u64 = 16 << 20;
/// Expressions inside one another. A chain of operators, bindings or `;` does not count.
pub const NESTING: usize = 10_000;
/// Parameters of one function, and arguments of one call.
pub const ARGUMENTS: usize = garter_runtime::abi::memory_map::MAX_ARGUMENTS;
/// Errors shown for one file.
pub const DIAGNOSTICS: usize = 100;

/// Runs one level of a recursive walk, on a new piece of stack if this one is nearly used up.
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
