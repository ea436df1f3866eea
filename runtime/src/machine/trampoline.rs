//! Calls compiled code from Rust.

use super::memory::state;
use crate::abi::{Address, Value};

/// Calls a function of at most two parameters that was compiled without `-O`.
///
/// Its frame is linked straight to the program's, so that the chain of `rbp`s skips Rust's frames.
#[unsafe(naked)]
pub extern "C" fn call(first: Value, second: Value, code: Address) -> Value {
    core::arch::naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "push r14",
        "push rsi",
        "push rdi",
        ".cfi_def_cfa_offset 40",
        "mov rbp, [{entry_rbp}]",
        "mov r14, [{counter}]",
        "call rdx",
        "mov [{counter}], r14",
        "add rsp, 16",
        "pop r14",
        "pop rbp",
        ".cfi_def_cfa_offset 8",
        "ret",
        ".cfi_endproc",
        entry_rbp = const state!(entry_rbp).address().0,
        counter = const state!(control.counter).address().0,
    )
}
