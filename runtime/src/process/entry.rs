//! The assembly where Linux and compiled code meet Rust, and what `core` expects a C library to have.

use super::Runtime;
use crate::abi::Value;
use crate::abi::memory_map::{PROGRAM_CODE, STACK_BOTTOM};
use crate::collectors::user::{self, primitives};
use crate::machine::memory::state;
use crate::report;
use core::arch::{global_asm, naked_asm};

static mut RUNTIME: Runtime = Runtime::new();

/// Moves to the fixed stack and clears every register, so that nothing the kernel chose at random
/// can reach the program.
#[unsafe(no_mangle)]
#[unsafe(naked)]
extern "C" fn _start() -> ! {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "lea rdi, [rip + {runtime}]",
        "call {start}",
        "mov rsp, {stack_bottom}",
        ".irp register, eax, ebx, ecx, edx, esi, edi, ebp, r8d, r9d, r10d, r12d, r13d",
        "xor \\register, \\register",
        ".endr",
        "mov r15, [{top}]",
        // A tracer first gets control at step 0.
        "mov r14d, 1",
        "mov r11d, {main}",
        "call r11",
        "ud2",
        ".cfi_endproc",
        runtime = sym RUNTIME,
        start = sym start,
        stack_bottom = const STACK_BOTTOM.0,
        top = const state!(top).address().0,
        main = const PROGRAM_CODE.0,
    )
}

extern "C" fn start(runtime: &mut Runtime) {
    runtime.start();
}

/// The registers that compiled code keeps values in, by their DWARF numbers.
macro_rules! each_register {
    ($action:ident) => {
        concat!(
            each_register!($action: rax 0, rdx 1, rcx 2, rbx 3, rsi 4, rdi 5, r8 8, r9 9, r10 10, r12 12),
            ".if !{traced}\n",
            each_register!($action: r11 11, r13 13, r14 14),
            ".endif",
        )
    };
    (save: $($name:ident $number:literal),*) => {
        concat!($("mov [{registers} + 8 * ", $number, "], ", stringify!($name), "\n"),*)
    };
    (restore: $($name:ident $number:literal),*) => {
        concat!($("mov ", stringify!($name), ", [{registers} + 8 * ", $number, "]\n"),*)
    };
}

/// A frame that debuggers can unwind, with the stack aligned as Rust needs it.
macro_rules! open_frame {
    () => {
        "push rbp
         .cfi_def_cfa_offset 16
         .cfi_offset rbp, -16
         mov rbp, rsp
         .cfi_def_cfa_register rbp
         and rsp, -16"
    };
}

/// A call that preserves the program's registers passes its arguments in the three scratch ones.
macro_rules! arguments_from_scratch {
    () => {
        "mov rdi, rcx
         mov rsi, rdx
         mov rdx, rax"
    };
}

/// Defines the symbol that compiled code calls for each method of [`Runtime`], after saying
/// whether these preserve the registers.
///
/// `entry_rsp` is written last and cleared first. While it is set, the tracer takes the program's
/// registers from the state.
macro_rules! services {
    ($preserves:literal: $($symbol:ident => $method:ident($($argument:ident),*);)*) => {$(
        const _: () = {
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            #[unsafe(link_section = ".text.garter_services")]
            extern "C" fn $symbol() {
                naked_asm!(
                    ".cfi_startproc",
                    ".if {preserves}",
                    each_register!(save),
                    ".endif",
                    "mov [{top}], r15",
                    ".if {traced}",
                    "mov [{counter}], r14",
                    "mov [{births}], r13",
                    // Rust may push this register, and the stack must not depend on the counter.
                    "xor r14d, r14d",
                    ".endif",
                    "mov [{entry_rbp}], rbp",
                    "mov [{entry_rsp}], rsp",
                    open_frame!(),
                    ".if {preserves}",
                    arguments_from_scratch!(),
                    ".else",
                    "mov rdx, r8",
                    ".endif",
                    "lea rcx, [rip + {runtime}]",
                    "call {serve}",
                    "leave",
                    ".cfi_def_cfa rsp, 8",
                    ".if {preserves}",
                    each_register!(restore),
                    ".endif",
                    "mov r15, [{top}]",
                    ".if {traced}",
                    "mov r14, [{counter}]",
                    ".endif",
                    "mov qword ptr [{entry_rsp}], 0",
                    "ret",
                    ".cfi_endproc",
                    traced = const cfg!(traced) as u8,
                    preserves = const $preserves as u8,
                    registers = const state!(registers).address().0,
                    top = const state!(top).address().0,
                    counter = const state!(control.counter).address().0,
                    births = const state!(trace.births).address().0,
                    entry_rbp = const state!(entry_rbp).address().0,
                    entry_rsp = const state!(entry_rsp).address().0,
                    runtime = sym RUNTIME,
                    serve = sym $method,
                )
            }

            #[used]
            static KEEP: extern "C" fn() = $symbol;
        };

        extern "C" fn $method(a: Value, b: Value, c: Value, runtime: &mut Runtime) -> Value {
            let [$($argument,)* ..] = [a, b, c];
            runtime.$method($($argument),*)
        }
    )*};
}

services! {
    true:
    garter_reserve => reserve(words);
    garter_barrier => barrier(slot, old);
    garter_fail => fail(a, b, fault);
}

services! {
    false:
    garter_collect => collect();
    garter_print => print(value);
    garter_write => write(value);
    garter_equal => equal(a, b);
    garter_same_string => same_string(a, b);
    garter_length => length(value);
    garter_array_words => array_words(length);
    garter_array => array(length, fill);
    garter_concat_words => concat_words(a, b);
    garter_concat => concat(a, b);
    garter_input => input();
    garter_print_stack => print_stack();
    garter_exit => exit(status);
    garter_locate => locate(object, name, expected);
    garter_start_own => start_own();
    garter_on_store => on_store(object, index, value);
}

/// As [`services`], for a collector's own code, while the program is waiting in one of those.
/// It says first whether these take their arguments as `Fail` does.
macro_rules! inner_services {
    ($like_fail:literal: $($symbol:ident($($argument:ident),*) => $body:expr;)*) => {$(
        const _: () = {
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            #[unsafe(link_section = ".text.garter_services")]
            extern "C" fn $symbol() {
                naked_asm!(
                    ".cfi_startproc",
                    ".if {traced}",
                    "mov [{counter}], r14",
                    "xor r14d, r14d",
                    ".endif",
                    "mov [{inner_rbp}], rbp",
                    "mov [{inner_rsp}], rsp",
                    open_frame!(),
                    ".if {like_fail}",
                    arguments_from_scratch!(),
                    ".endif",
                    "call {serve}",
                    "leave",
                    ".cfi_def_cfa rsp, 8",
                    ".if {traced}",
                    "mov r14, [{counter}]",
                    ".endif",
                    "mov qword ptr [{inner_rsp}], 0",
                    "ret",
                    ".cfi_endproc",
                    traced = const cfg!(traced) as u8,
                    like_fail = const $like_fail as u8,
                    counter = const state!(control.counter).address().0,
                    inner_rbp = const state!(user.inner_rbp).address().0,
                    inner_rsp = const state!(user.inner_rsp).address().0,
                    serve = sym serve,
                )
            }

            extern "C" fn serve($($argument: Value),*) -> Value {
                $body
            }

            #[used]
            static KEEP: extern "C" fn() = $symbol;
        };
    )*};
}

inner_services! {
    true:
    garter_own_fail(a, b, fault) => match report::blame::run_time_error(a, b, fault) {};
}

inner_services! {
    false:
    garter_enter_collect() => { user::enter_collect(); Value::NIL };
    garter_leave_collect() => { user::leave_collect(); Value::NIL };
    garter_tick(is_call) => user::loop_limit::tick(is_call);
    garter_heap_words() => primitives::heap_words();
    garter_peek(address) => primitives::peek(address);
    garter_poke(address, word) => primitives::poke(address, word);
    garter_is_pointer(word) => primitives::is_pointer(word);
    garter_address_of(word) => primitives::address_of(word);
    garter_retarget(word, address) => primitives::retarget(word, address);
    garter_size_of(object) => primitives::size_of(object);
    garter_first_field(object) => primitives::first_field(object);
    garter_is_marked(object) => primitives::is_marked(object);
    garter_set_mark(object, is_marked) => primitives::set_mark(object, is_marked);
    garter_forward_of(object) => primitives::forward_of(object);
    garter_set_forward(object, to) => primitives::set_forward(object, to);
    garter_root_count() => primitives::root_count();
    garter_root(index) => primitives::root(index);
    garter_set_root(index, word) => primitives::set_root(index, word);
    garter_phase(name) => primitives::phase(name);
    garter_out_of_memory() => user::shortage::out_of_memory();
    garter_own_print(word) => primitives::print(word);
}

global_asm!(
    ".globl memcpy, memset, memcmp, bcmp, rust_eh_personality",
    ".section .text.garter_libc, \"ax\", @progbits",
    "memcpy:",
    "    mov rax, rdi",
    "    mov rcx, rdx",
    "    rep movsb",
    "    ret",
    // A loop, because a debugger would have to step through `rep stosb` a byte at a time.
    "memset:",
    "    mov rax, rdi",
    "    movd xmm0, esi",
    "    punpcklbw xmm0, xmm0",
    "    pshuflw xmm0, xmm0, 0",
    "    pshufd xmm0, xmm0, 0",
    "2:  cmp rdx, 32",
    "    jb 3f",
    "    movups [rdi], xmm0",
    "    movups [rdi + 16], xmm0",
    "    add rdi, 32",
    "    sub rdx, 32",
    "    jmp 2b",
    "3:  sub rdx, 1",
    "    jb 4f",
    "    mov [rdi + rdx], sil",
    "    jmp 3b",
    "4:  ret",
    "memcmp:",
    "bcmp:",
    "    xor r8d, r8d",
    "    xor eax, eax",
    "6:  cmp r8, rdx",
    "    je 7f",
    "    movzx eax, byte ptr [rdi + r8]",
    "    movzx ecx, byte ptr [rsi + r8]",
    "    inc r8",
    "    sub eax, ecx",
    "    jz 6b",
    "7:",
    "rust_eh_personality:",
    "    ret",
);

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    report::wrecked_heap()
}
