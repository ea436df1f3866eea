//! Each instruction that the software machine knows, against the processor, on random operands.

use crate::lockstep::{FLAGS, executable};
use garter_runtime::abi::memory_map::{ARGUMENTS, PROGRAM_CODE};
use garter_runtime::abi::{Address, Layout, Machine};
use garter_tracer::{Interrupt, Process, ProcessRegisters, Program, Registers, Resume, Stop};
use iced_x86::{Code, Decoder, FlowControl, Instruction, Mnemonic, OpKind, Register, RflagsBits};
use object::{Object, ObjectSection, SectionKind};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Operands lie in these bytes, which straddle two pages. The vector registers are loaded from the
/// first 256, and stored there afterwards.
const DATA: Address = ARGUMENTS.plus_bytes(4096 - 640);
const DATA_BYTES: usize = 1024;
const TRIES_OF_EACH: usize = 40;
const INT3: u8 = 0xcc;

struct Case {
    bytes: Vec<u8>,
    instruction: Instruction,
    registers: ProcessRegisters,
    data: Vec<u8>,
}

#[derive(Debug, PartialEq)]
struct Effect {
    stop: Stop,
    registers: ProcessRegisters,
    data: Vec<u8>,
}

/// `movdqu` between each vector register and its place at [`DATA`].
fn vector_moves(opcode: u8) -> Vec<u8> {
    let one = |number: u8| {
        let address = (DATA.0 as u32 + 16 * u32::from(number)).to_le_bytes();
        let start = [0xf3, 0x40 | (number / 8) << 2, 0x0f, opcode, (number % 8) << 3 | 4, 0x25];
        [&start[..], &address].concat()
    };
    (0..16).flat_map(one).collect()
}

/// Often one at which something carries, overflows or is zero.
fn operand(random: &mut fastrand::Rng) -> u64 {
    let edge = (1u64 << random.choice([0, 7, 8, 15, 16, 31, 32, 63]).unwrap())
        .wrapping_sub(random.u64(..2));
    random
        .clone()
        .choice([
            random.u64(..),
            random.u64(..),
            random.u64(..70),
            edge,
            !edge,
            edge.wrapping_neg(),
        ])
        .unwrap()
}

fn random_case(random: &mut fastrand::Rng, at: Address) -> Option<Case> {
    let mut bytes: Vec<u8> = Vec::new();
    bytes.extend(
        random.choice([None, None, Some(0x66), Some(0x66), Some(0xf3), Some(0xf2)]).unwrap(),
    );
    bytes.extend(random.bool().then(|| random.u8(0x40..0x50)));
    bytes.extend(random.bool().then_some(0x0f));
    bytes.extend([random.u8(..), random.u8(..), random.u8(..)]);
    bytes.extend([operand(random), operand(random)].iter().flat_map(|it| it.to_le_bytes()));
    let instruction = Decoder::with_ip(64, &bytes, at.0, 0).decode();
    bytes.truncate(instruction.len());
    let is_fit = garter_tracer::is_known_instruction(&instruction)
        && !matches!(instruction.mnemonic(), Mnemonic::Syscall | Mnemonic::Int3);
    // Intel and AMD disagree on what these prefixes do to a jump, and to `pause`.
    let is_disputed = match instruction.flow_control() {
        FlowControl::Next => instruction.mnemonic() == Mnemonic::Pause && bytes.len() > 2,
        _ => bytes.iter().take(4).any(|&byte| byte == 0x66),
    };
    (is_fit && !is_disputed).then(|| {
        let data = (0..DATA_BYTES / 8).flat_map(|_| operand(random).to_le_bytes()).collect();
        let mut case = Case { bytes, instruction, registers: random_registers(random, at), data };
        case.aim_at_the_data(random).map(|()| case)
    })?
}

fn random_registers(random: &mut fastrand::Rng, rip: Address) -> ProcessRegisters {
    let mut general = Registers { rip, ..Registers::default() };
    (0..16).for_each(|number| *register(&mut general, number) = operand(random));
    let flags = random.u64(..) & FLAGS | 0x202;
    // No result is zero and also negative or odd, so the machine does not keep such flags.
    ProcessRegisters { general, flags: if flags & 0x40 != 0 { flags & !0x80 | 4 } else { flags } }
}

fn register(all: &mut Registers, number: usize) -> &mut u64 {
    let Registers { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, numbered, .. } = all;
    let first = [rax, rcx, rdx, rbx, &mut rsp.0, &mut rbp.0, rsi, rdi];
    first.into_iter().chain(numbered).nth(number).unwrap()
}

impl Case {
    /// Sets the registers that its addresses are made of. `None` if that cannot be done.
    fn aim_at_the_data(&mut self, random: &mut fastrand::Rng) -> Option<()> {
        let (instruction, all) = (&self.instruction, &mut self.registers.general);
        let mut place = || DATA.0 + (random.u64(448..768) & if random.bool() { !15 } else { !0 });
        if instruction.is_stack_instruction() {
            (all.rsp.0, all.rbp.0) = (place(), place());
        }
        if instruction.is_string_instruction() {
            (all.rsi, all.rdi, all.rcx) = (place(), place(), all.rcx % 6);
        }
        if matches!(
            instruction.mnemonic(),
            Mnemonic::Bt | Mnemonic::Bts | Mnemonic::Btr | Mnemonic::Btc
        ) && instruction.op1_kind() == OpKind::Register
        {
            let number = instruction.op1_register().full_register().number();
            *register(all, number) = (*register(all, number) as i64 % 600) as u64;
            (instruction.memory_base().number() != number).then_some(())?;
        }
        if let Some(number) = instruction.op_kinds().position(|kind| kind == OpKind::Memory) {
            let base = instruction.memory_base();
            let is_free = base.is_gpr64() && base != instruction.memory_index();
            (is_free && !(instruction.is_stack_instruction() && base == Register::RSP))
                .then_some(())?;
            let value = |it: Register, _, _| {
                Some(if it.is_gpr() { *register(all, it.number()) } else { 0 })
            };
            let address = instruction.virtual_address(number as u32, 0, value)?;
            let base = register(all, base.number());
            *base = base.wrapping_add(place().wrapping_sub(address));
        }
        // The processor would raise `SIGFPE`, which Garter's code checks for beforehand.
        if matches!(instruction.mnemonic(), Mnemonic::Div | Mnemonic::Idiv) {
            let is_used =
                |it: Register| [Register::RAX, Register::RDX].contains(&it.full_register());
            (![instruction.memory_base(), instruction.memory_index()].into_iter().any(is_used))
                .then_some(())?;
            let is_negative = instruction.mnemonic() == Mnemonic::Idiv && (all.rax as i64) < 0;
            all.rdx = if is_negative { u64::MAX } else { all.rdx % 2 };
        }
        Some(())
    }

    fn effect(&self, process: &dyn Process) -> Effect {
        let is_jump = self.instruction.flow_control() != FlowControl::Next;
        let code =
            [vector_moves(0x6f), self.bytes.clone(), vector_moves(0x7f), vec![INT3]].concat();
        process.patch(&[(PROGRAM_CODE, code)]).unwrap();
        process.write(DATA, &self.data).unwrap();
        let mut registers = self.registers;
        registers.general.rip = if is_jump { registers.general.rip } else { PROGRAM_CODE };
        process.set_registers(&registers).unwrap();
        let how = if is_jump { Resume::OneInstruction } else { Resume::Freely };
        let stop = process.resume(how, &Interrupt::default()).unwrap();
        let (mut registers, mut data) = (process.registers().unwrap(), vec![0; DATA_BYTES]);
        registers.flags &= FLAGS & !self.undefined_flags();
        process.read(DATA, &mut data);
        Effect { stop, registers, data }
    }

    fn undefined_flags(&self) -> u64 {
        use Mnemonic::*;
        let (instruction, bits) = (&self.instruction, self.size_bits());
        let undefined = crate::lockstep::undefined_flags(instruction);
        // What a shift leaves undefined depends on its count.
        match instruction.mnemonic() {
            Shl | Sal | Shr | Sar | Shld | Shrd | Rol | Ror | Rcl | Rcr => match self.count() {
                1 => {
                    undefined & !0x800
                        | u64::from(instruction.rflags_undefined() & RflagsBits::AF != 0) << 4
                }
                count if count >= bits => undefined | 0x811,
                _ => undefined | 0x810,
            },
            _ => undefined,
        }
    }

    fn count(&self) -> u64 {
        let last = self.instruction.op_count() - 1;
        let count = self.instruction.try_immediate(last).unwrap_or(self.registers.general.rcx);
        count & if self.size_bits() == 64 { 63 } else { 31 }
    }

    fn size_bits(&self) -> u64 {
        8 * match self.instruction.op0_kind() {
            OpKind::Register => self.instruction.op0_register().size(),
            _ => self.instruction.memory_size().size(),
        } as u64
    }

    /// The manuals leave the result itself undefined.
    fn is_undefined(&self) -> bool {
        matches!(self.instruction.mnemonic(), Mnemonic::Shld | Mnemonic::Shrd)
            && self.count() > self.size_bits()
    }
}

#[test]
fn each_instruction_does_what_the_processor_does() {
    let long_enough = format!("{}0", "print(1); ".repeat(20));
    let program = Program::load(executable(&long_enough, "--layout=bare")).unwrap();
    let [real, soft]: [Arc<dyn Process>; 2] =
        [Machine::Ptrace, Machine::Software].map(|it| garter_tracer::launch(&program, it).unwrap());
    let at = PROGRAM_CODE.plus_bytes(vector_moves(0).len() as i64);
    let (mut random, mut tried) = (fastrand::Rng::with_seed(1), BTreeMap::<Code, usize>::new());
    let mut faults = BTreeMap::new();
    for _ in 0..1_500_000 {
        let Some(case) = random_case(&mut random, at).filter(|it| !it.is_undefined()) else {
            continue;
        };
        let count = tried.entry(case.instruction.code()).or_default();
        if *count == TRIES_OF_EACH {
            continue;
        }
        let found = case.effect(&*soft);
        let divides = matches!(case.instruction.mnemonic(), Mnemonic::Div | Mnemonic::Idiv);
        let is_canonical = found.registers.general.rip.0 < 1 << 47;
        if (divides && found.stop == Stop::Fault) || !is_canonical {
            continue;
        }
        *count += 1;
        let wanted = case.effect(&*real);
        if found != wanted {
            let (before, data) = (case.registers, found.data == wanted.data);
            let [found, wanted] = [found, wanted].map(|it| (it.stop, it.registers));
            let report = format!(
                "{:02x?}, same data: {data}\n{before:x?}\n{found:x?}\n{wanted:x?}",
                case.bytes
            );
            faults.entry(format!("{:?}", case.instruction.code())).or_insert(report);
        }
    }
    let reports: Vec<_> = faults.iter().map(|(code, report)| format!("{code}: {report}")).collect();
    assert!(reports.is_empty(), "{}", reports.join("\n"));
    tried.retain(|_, count| *count > 0);
    assert!(tried.len() > 700, "only {} forms were tried", tried.len());
    let mut untried = images_instructions().map(|it| it.mnemonic());
    let is_tried = |mnemonic| {
        matches!(mnemonic, Mnemonic::Syscall | Mnemonic::Int3)
            || tried.keys().any(|it| it.mnemonic() == mnemonic)
    };
    assert_eq!(untried.find(|&it| !is_tried(it)), None);
}

#[test]
fn it_knows_every_instruction_of_the_runtime() {
    assert!(images_instructions().count() > 50_000);
    assert_eq!(
        images_instructions()
            .find(|it| !garter_tracer::is_known_instruction(it))
            .map(|it| it.code()),
        None
    );
}

#[test]
fn an_unknown_instruction_or_system_call_is_named() {
    let program = Program::load(executable("1", "--layout=bare")).unwrap();
    // `cpuid`; and `mov eax, 59` and `syscall`, which would be `execve`.
    for (code, message) in [
        (vec![0x0f, 0xa2], "the instruction `cpuid` (0f a2) at 0x40000000"),
        (vec![0xb8, 59, 0, 0, 0, 0x0f, 0x05], "system call 59"),
    ] {
        let process = garter_tracer::launch(&program, Machine::Software).unwrap();
        process.patch(&[(PROGRAM_CODE, code)]).unwrap();
        let error = process.resume(Resume::Freely, &Interrupt::default()).unwrap_err();
        assert_eq!(error.to_string(), format!("the software machine does not have {message}"));
    }
}

fn images_instructions() -> impl Iterator<Item = Instruction> {
    let images = Layout::ALL
        .iter()
        .flat_map(|&it| [false, true].map(|traced| garter_runtime::image(it, traced)));
    images.flat_map(|image| {
        let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(image).unwrap();
        let text =
            file.section_by_name(".text").filter(|it| it.kind() == SectionKind::Text).unwrap();
        Decoder::with_ip(64, text.data().unwrap(), text.address(), 0).into_iter()
    })
}
