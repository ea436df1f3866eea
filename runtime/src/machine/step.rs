//! Counts the runtime's steps, and decides which steps stop for the tracer.
//!
//! `abi::steps` shows the code at a step site. In a plain image an announcement is no code at all.

use super::memory::state;
use super::variant::TRACED;
use crate::abi::{Event, EventSiteCode, OUTPUT_TRAP_MARK};
use core::arch::asm;

/// Makes `event` a step. Its words are passed in `rdi`, `rsi` and `rdx`.
#[inline(always)]
pub fn announce(event: Event) {
    if !TRACED {
        return;
    }
    let (kind, words) = event.encode();
    kind.visit(Announcement(words));
}

/// A site's kind is assembled into a table, so it has to be a constant.
struct Announcement([u64; 3]);

impl EventSiteCode for Announcement {
    #[inline(always)]
    fn run<const KIND: u32>(self) {
        count::<KIND>(self.0);
    }
}

/// Stops for the tracer in the middle of a step, so that it can read the output before the
/// ring overwrites it.
#[cold]
pub fn offer_output() {
    // SAFETY: the tracer resumes the process just as it was.
    unsafe { asm!("int3", in("r11") OUTPUT_TRAP_MARK, options(nostack)) };
}

/// The number that the next announcement will have.
pub fn next_step() -> u64 {
    let step: u64;
    // SAFETY: reads two words of the state. Both depend on where the tracer last stopped, so this
    // is assembly to keep either from being left in a register.
    unsafe {
        asm!(
            "mov {step}, [{target}]",
            "sub {step}, [{counter}]",
            step = out(reg) step,
            target = const state!(control.target_step).address().0,
            counter = const state!(control.counter).address().0,
            options(nostack),
        );
    }
    step + 1
}

#[inline(always)]
fn count<const KIND: u32>(words: [u64; 3]) {
    // SAFETY: the hook changes only `r11`, the flags and the tracer's part of the state. The block
    // may read memory, so the compiler completes the collector's stores before the tracer looks.
    unsafe {
        asm!(
            "2: dec qword ptr [{counter}]",
            ".byte 0x0f, 0x84",
            ".long 4f - 3f",
            "3:",
            ".pushsection .text.garter_stubs, \"ax\", @progbits",
            "4: lea r11, [rip + 3b]",
            "jmp garter_event_hook",
            ".popsection",
            ".pushsection .garter.events, \"R\", @progbits",
            ".long 2b, 3b, {kind}",
            ".popsection",
            counter = in(reg) state!(control.counter).address().0,
            kind = const KIND,
            in("rdi") words[0], in("rsi") words[1], in("rdx") words[2],
            out("r11") _,
            options(nostack),
        );
    }
}

// A site jumps here when the counter runs out or the tracer has armed it, with the address to go
// back to in `r11` and the carry flag set for a certain hit. Testing frames and watched words in
// the process is what lets `next`, `finish` and `watch` run without a context switch at each step.
// The hook leaves the stack alone, so arming a site cannot change what the program later finds there.
#[cfg(all(image, traced))]
core::arch::global_asm!(
    ".globl garter_step_hook, garter_event_hook, garter_step_trapped, garter_syscall, garter_copy",
    ".section .text.garter_hooks, \"axR\", @progbits",
    "garter_step_hook:",
    "    setc byte ptr [{scratch}]",
    "    mov [{counter}], r14",
    "    cmp rbp, [{frame_floor}]",
    "    jb 2f",
    "    mov byte ptr [{scratch}], 1",
    "    jmp 2f",
    "garter_event_hook:",
    "    setc byte ptr [{scratch}]",
    // A site that is not armed comes here only because the counter ran out, which is no hit.
    "2:  cmp byte ptr [r11 - 5], {armed}",
    "    jne 6f",
    "    mov [{scratch} + 8], rax",
    "    mov [{scratch} + 16], rcx",
    "    imul rcx, [{watch_count}], 16",
    "3:  sub rcx, 16",
    "    js 4f",
    "    mov rax, [rcx + {watches}]",
    "    mov rax, [rax]",
    "    cmp rax, [rcx + {watches} + 8]",
    "    je 3b",
    "    mov [rcx + {watches} + 8], rax",
    "    mov byte ptr [{scratch}], 1",
    "    jmp 3b",
    "4:  mov rax, [{counter}]",
    "    cmp byte ptr [{scratch}], 0",
    "    je 5f",
    "    mov [{last_hit}], rax",
    "    and rax, [{survey}]",
    // Zero now means "stop": the counter ran out, or this is a hit and the tracer stops at hits.
    "5:  test rax, rax",
    "    mov rax, [{scratch} + 8]",
    "    mov rcx, [{scratch} + 16]",
    "    jz 6f",
    "    jmp r11",
    "6:  int3",
    "garter_step_trapped:",
    "garter_syscall:",
    "    syscall",
    "    int3",
    "garter_copy:",
    "    rep movsb",
    "    int3",
    armed = const crate::abi::Arming::Hit.opcodes()[1],
    scratch = const state!(control.scratch).address().0,
    counter = const state!(control.counter).address().0,
    frame_floor = const state!(control.frame_floor).address().0,
    watch_count = const state!(control.watch_count).address().0,
    watches = const state!(control.watches).address().0,
    last_hit = const state!(control.last_hit).address().0,
    survey = const state!(control.survey).address().0,
);
