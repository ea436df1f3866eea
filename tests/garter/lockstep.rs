//! The software machine beside the processor, on whole programs.

use crate::support::*;
use garter::recipe::{Flags, Origin, Recipe};
use garter_compiler::{Purpose, Source};
use garter_runtime::abi::memory_map::{
    BIRTHS, FORWARDS, HEAP, MARKS, PROGRAM_CODE, STACK_BOTTOM, STATE, STREAMS,
};
use garter_runtime::abi::{Address, Collector, Machine};
use garter_tracer::{Interrupt, Process, Program, Resume, Stop};
use iced_x86::{Decoder, Instruction, Mnemonic, RflagsBits};

/// The status flags, and the direction.
pub const FLAGS: u64 = 0xcd5;
const MOST_INSTRUCTIONS: usize = 12_000;

pub fn executable(text: &str, flags: &str) -> Vec<u8> {
    let flags = Flags::parse(flags.split_whitespace()).ok().unwrap();
    let recipe = Recipe { origin: Origin::File("p.gtr".into()), flags };
    recipe.compile(&Source::new("p.gtr", text), Purpose::Trace).ok().unwrap()
}

pub fn undefined_flags(instruction: &Instruction) -> u64 {
    as_in_rflags(instruction.rflags_undefined())
}

fn as_in_rflags(bits: u32) -> u64 {
    let places = [
        RflagsBits::CF,
        0,
        RflagsBits::PF,
        0,
        RflagsBits::AF,
        0,
        RflagsBits::ZF,
        RflagsBits::SF,
        0,
        0,
        0,
        RflagsBits::OF,
    ];
    (0..).zip(places).filter(|(_, flag)| bits & flag != 0).map(|(place, _)| 1 << place).sum()
}

fn memory(process: &dyn Process) -> Vec<Vec<u8>> {
    let starts = [
        STATE,
        STACK_BOTTOM.plus_bytes(-8192),
        HEAP,
        BIRTHS,
        MARKS,
        FORWARDS,
        STREAMS[0],
        STREAMS[1],
    ];
    let read = |start: Address| {
        let mut bytes = vec![0; 8192];
        let count = process.read(start, &mut bytes);
        bytes[..count].to_vec()
    };
    starts.map(read).into()
}

/// From `main` on, one instruction at a time. Returns how many were compared.
fn compare(executable: Vec<u8>, case: &str) -> usize {
    let (program, interrupt) = (Program::load(executable).unwrap(), Interrupt::default());
    let both = [Machine::Ptrace, Machine::Software].map(|machine| {
        let process = garter_tracer::launch(&program, machine).unwrap();
        let mut first = [0];
        process.read(PROGRAM_CODE, &mut first);
        process.patch(&[(PROGRAM_CODE, vec![0xcc])]).unwrap();
        assert_eq!(process.resume(Resume::Freely, &interrupt).unwrap(), Stop::Trap);
        process.patch(&[(PROGRAM_CODE, first.into())]).unwrap();
        let mut registers = process.registers().unwrap();
        // With that many steps to go, it never stops for the tracer.
        (registers.general.rip, registers.general.numbered[6]) = (PROGRAM_CODE, 1 << 40);
        process.set_registers(&registers).unwrap();
        process
    });
    let mut undefined = 0x10;
    for count in 0..MOST_INSTRUCTIONS {
        let [real, soft] = both.each_ref().map(|it| it.registers().unwrap());
        let rip = real.general.rip;
        assert_eq!(soft.general, real.general, "{case}, after {count}");
        assert_eq!((soft.flags ^ real.flags) & FLAGS & !undefined, 0, "{case}, at {rip:x?}");
        let mut code = [0; 15];
        both[1].read(rip, &mut code);
        let instruction = Decoder::with_ip(64, &code, rip.0, 0).decode();
        let is_call = instruction.mnemonic() == Mnemonic::Syscall;
        if count % 500 == 0 || is_call {
            assert!(memory(&*both[0]) == memory(&*both[1]), "{case}, at {rip:x?}");
        }
        if is_call && real.general.rax == 231 {
            return count;
        }
        undefined = undefined & !as_in_rflags(instruction.rflags_modified())
            | undefined_flags(&instruction);
        let stops =
            both.each_ref().map(|it| it.resume(Resume::OneInstruction, &interrupt).unwrap());
        assert_eq!(stops, [Stop::Trap; 2], "{case}, at {rip:x?}");
        // A system call leaves the flags in `r11`: the undefined ones too, and the one that single-steps.
        if is_call {
            let mut registers = both[0].registers().unwrap();
            registers.general.numbered[3] = both[1].registers().unwrap().general.numbered[3];
            both[0].set_registers(&registers).unwrap();
        }
    }
    MOST_INSTRUCTIONS
}

#[test]
fn registers_flags_and_memory_agree_after_each_instruction() {
    let names = Collector::sound()
        .map(|it| it.name())
        .chain(["conservative", "demos/collectors/generational.gtr"]);
    let (mut seed, mut compared) = (0, 0);
    for (collector, layout) in names.flat_map(|it| [(it, "bare"), (it, "headed")]) {
        for optimises in
            ["", "-O"].into_iter().filter(|_| !collector.ends_with("gtr") || layout == "headed")
        {
            seed += 1;
            let text = format!("(1, (2, 3)); gc(); {}", crate::generator::program(seed));
            let flags =
                format!("--gc={collector} --layout={layout} --heap=192 --gc-stress {optimises}");
            compared += compare(executable(&text, &flags), &format!("seed {seed}, {flags}"));
        }
    }
    assert!(compared > 100_000, "{compared}");
}

#[test]
fn every_demo_has_the_same_steps_on_both_machines() {
    for demo in garter::recipe::demos::DEMOS.iter().filter(|demo| !demo.is_lesson()) {
        let commands = [
            "step 9",
            "stepi 5",
            "dump",
            "break gc",
            "continue",
            "dump",
            "goto end",
            "dump",
            "reverse-continue",
            "dump",
        ];
        let [real, soft] = ["ptrace", "software"]
            .map(|it| answers(&format!("demo {} --machine {it}", demo.name), &commands));
        assert_eq!(soft, real, "{}", demo.name);
    }
}
