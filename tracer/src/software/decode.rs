//! Turns an instruction, as iced-x86 decodes it, into an [`Op`].

use super::arithmetic::*;
use super::control::*;
use super::cpu::Register;
use super::memory::Memory;
use super::moves::{self, *};
use super::op::{Handlers, Op, Operand, Place, common, on_words, plain, rare};
use super::regions::Access;
use super::shifts::*;
use super::vectors::{VECTOR_INSTRUCTIONS, Vector};
use garter_runtime::abi::Address;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind};

const LONGEST_INSTRUCTION_BYTES: usize = 15;
const NO_OPERAND: Operand = Operand { place: Place::Immediate, register: Register::Zero, bits: 64 };

type Chooser = fn(&Op) -> Handlers;

/// `None` if the memory at `address` is not code.
pub fn fetch(memory: &Memory, address: Address) -> Option<Instruction> {
    let mut bytes = [0; LONGEST_INSTRUCTION_BYTES];
    let count = memory.read_bytes(address, &mut bytes);
    (memory.access(address) == Access::Execute)
        .then(|| Decoder::with_ip(64, &bytes[..count], address.0, DecoderOptions::NONE).decode())
}

/// Only the general function of an operation keeps a journal of its stores.
pub fn op(instruction: &Instruction, is_journalled: bool) -> Op {
    let (op, chooser) = known(instruction).unwrap_or((blank(instruction), rare::<Unknown>));
    let may_store =
        op.operands[0].place == Place::Memory || instruction.stack_pointer_increment() < 0;
    finished(op, chooser, is_journalled && may_store)
}

/// For a direct call, when its target's instructions are to follow it.
pub fn call_onward(instruction: &Instruction, is_journalled: bool) -> Op {
    finished(blank(instruction), plain::<CallOnward>, is_journalled)
}

pub fn jump_to(target: Address) -> Op {
    finished(Op { immediate: target.0, ..blank(&Instruction::default()) }, plain::<Jump>, false)
}

/// Whether the software machine can run it.
pub fn is_known_instruction(instruction: &Instruction) -> bool {
    known(instruction).is_some()
}

/// For a message.
pub fn describe(memory: &Memory, address: Address) -> String {
    let instruction = fetch(memory, address).unwrap_or_default();
    let mut bytes = vec![0; instruction.len()];
    memory.read_bytes(address, &mut bytes);
    let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let name = format!("{:?}", instruction.mnemonic()).to_lowercase();
    format!("`{name}` ({}) at {:#x}", bytes.join(" "), address.0)
}

fn finished(op: Op, chooser: Chooser, is_general: bool) -> Op {
    let Handlers { general, suited } = chooser(&op);
    Op { run: if is_general { general } else { suited }, ..op }
}

fn blank(instruction: &Instruction) -> Op {
    Op {
        run: |_, _| unreachable!("`finished` gives every op its function"),
        immediate: 0,
        displacement: 0,
        address: instruction.ip() as u32,
        operands: [NO_OPERAND; 2],
        base: Register::Zero,
        index: Register::Zero,
        scale: 1,
        length: instruction.len() as u8,
        variant: 0,
    }
}

fn known(instruction: &Instruction) -> Option<(Op, Chooser)> {
    use Mnemonic::*;
    let mut op = blank(instruction);
    if matches!(
        instruction.mnemonic(),
        Nop | Pause
            | Endbr64
            | Lfence
            | Mfence
            | Sfence
            | Prefetcht0
            | Prefetcht1
            | Prefetcht2
            | Prefetchnta
    ) {
        return Some((op, plain::<Nothing>));
    }
    if matches!(instruction.segment_prefix(), iced_x86::Register::FS | iced_x86::Register::GS) {
        return None;
    }
    for number in 0..instruction.op_count() {
        let operand = operand(instruction, number, &mut op)?;
        op.operands.get_mut(number as usize).into_iter().for_each(|place| *place = operand);
    }
    let (chooser, variant) = if op.operands.iter().any(|it| it.place == Place::Vector) {
        let has_it =
            |(mnemonics, _): &(&[Mnemonic], _)| mnemonics.contains(&instruction.mnemonic());
        (rare::<Vector> as Chooser, VECTOR_INSTRUCTIONS.iter().position(has_it)? as u8)
    } else if instruction.is_string_instruction() {
        string(instruction)?
    } else {
        conditional(instruction).or_else(|| integer(instruction, &op))?
    };
    Some((Op { variant, ..op }, chooser))
}

/// Also puts its address or its immediate in `op`.
fn operand(instruction: &Instruction, number: u32, op: &mut Op) -> Option<Operand> {
    let in_memory = Operand {
        place: Place::Memory,
        bits: u8::try_from(8 * instruction.memory_size().size()).ok()?,
        ..NO_OPERAND
    };
    Some(match instruction.op_kind(number) {
        OpKind::Register => register(instruction.op_register(number))?,
        OpKind::MemorySegRSI | OpKind::MemoryESRDI => in_memory,
        OpKind::Memory => {
            let part = |part: iced_x86::Register| match part {
                iced_x86::Register::None | iced_x86::Register::RIP => Some(Register::Zero),
                _ => register(part).filter(|it| it.bits == 64).map(|it| it.register),
            };
            (op.base, op.index) =
                (part(instruction.memory_base())?, part(instruction.memory_index())?);
            op.scale = instruction.memory_index_scale() as u8;
            op.displacement = instruction.memory_displacement64();
            in_memory
        }
        OpKind::NearBranch64 => {
            op.immediate = instruction.near_branch64();
            NO_OPERAND
        }
        _ => {
            op.immediate = instruction.try_immediate(number).ok()?;
            NO_OPERAND
        }
    })
}

fn register(register: iced_x86::Register) -> Option<Operand> {
    use iced_x86::Register::{AH, BH, CH, DH};
    let place = match register {
        AH | BH | CH | DH => Place::HighByte,
        _ if register.is_gpr() => Place::Register,
        _ if register.is_xmm() => Place::Vector,
        _ => return None,
    };
    let number = register.full_register().number();
    Some(Operand { place, register: *Register::ALL.get(number)?, bits: 8 * register.size() as u8 })
}

fn conditional(instruction: &Instruction) -> Option<(Chooser, u8)> {
    macro_rules! each {
        ($($condition:literal)*) => { [$(plain::<JumpIf<$condition>>),*] };
    }
    const JUMPS: [Chooser; 16] = each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    // iced-x86 has them in the opcodes' order, after one that stands for none.
    let condition = (instruction.condition_code() as u8).checked_sub(1)?;
    let chooser = match instruction.op_count() {
        _ if instruction.is_jcc_short_or_near() => JUMPS[condition as usize],
        _ if instruction.is_loopcc() => return None,
        1 => common::<SetIf>,
        2 => common::<MoveIf>,
        _ => return None,
    };
    Some((chooser, condition))
}

fn string(instruction: &Instruction) -> Option<(Chooser, u8)> {
    use Mnemonic::*;
    let chooser = match instruction.mnemonic() {
        Movsb | Movsw | Movsd | Movsq => rare::<MoveString>,
        Stosb | Stosw | Stosd | Stosq => rare::<StoreString>,
        Lodsb | Lodsw | Lodsd | Lodsq => rare::<LoadString>,
        Cmpsb | Cmpsw | Cmpsd | Cmpsq => rare::<CompareString<true>>,
        Scasb | Scasw | Scasd | Scasq => rare::<CompareString<false>>,
        _ => return None,
    };
    let prefix = match (instruction.has_repe_prefix(), instruction.has_repne_prefix()) {
        (true, _) => moves::WHILE_EQUAL,
        (_, true) => moves::WHILE_UNEQUAL,
        _ => moves::ONCE,
    };
    Some((chooser, prefix))
}

fn integer(instruction: &Instruction, op: &Op) -> Option<(Chooser, u8)> {
    use Mnemonic as M;
    let [first, second] = op.operands;
    let is_on_words = instruction.stack_pointer_increment().abs() == 8;
    let mut variant = 0;
    let chooser: Chooser = match (instruction.mnemonic(), instruction.op_count()) {
        (M::Mov | M::Movnti, _) => common::<Move>,
        (M::Movzx, _) if second.bits == 8 => common::<Extend<8, false>>,
        (M::Movzx, _) => common::<Extend<16, false>>,
        (M::Movsx | M::Movsxd, _) if second.bits == 8 => rare::<Extend<8, true>>,
        (M::Movsx | M::Movsxd, _) if second.bits == 16 => rare::<Extend<16, true>>,
        (M::Movsxd, _) => on_words::<Extend<32, true>>,
        (M::Cbw, _) => rare::<ExtendAccumulator<16>>,
        (M::Cwde, _) => rare::<ExtendAccumulator<32>>,
        (M::Cdqe, _) => plain::<ExtendAccumulator<64>>,
        (M::Cwd, _) => rare::<SpreadSign<16>>,
        (M::Cdq, _) => rare::<SpreadSign<32>>,
        (M::Cqo, _) => plain::<SpreadSign<64>>,
        (M::Lea, _) => common::<LoadAddress>,
        (M::Xchg, _) => rare::<Exchange>,
        (M::Push, _) if is_on_words && first.place == Place::Immediate => plain::<Push>,
        (M::Push, _) if is_on_words => on_words::<Push>,
        (M::Pop, _) if is_on_words => on_words::<Pop>,
        (M::Leave, _) if instruction.code() == iced_x86::Code::Leaveq => plain::<Leave>,
        (M::Add, _) => common::<Sum<false, false>>,
        (M::Adc, _) => on_words::<Sum<false, true>>,
        (M::Sub, _) => common::<Sum<true, false>>,
        (M::Sbb, _) => on_words::<Sum<true, true>>,
        (M::Cmp, _) => common::<Compare>,
        (M::Inc, _) => common::<Count<false>>,
        (M::Dec, _) => common::<Count<true>>,
        (M::Neg, _) => on_words::<Negate>,
        (M::Xadd, _) => rare::<ExchangeAndAdd>,
        (M::Cmpxchg, _) => rare::<CompareAndExchange>,
        (M::And, _) => common::<And>,
        (M::Or, _) => common::<Or>,
        (M::Xor, _) => common::<Xor>,
        (M::Test, _) => common::<Test>,
        (M::Not, _) => on_words::<Not>,
        (M::Mul, _) => on_words::<MultiplyWide<false>>,
        (M::Imul, 1) => on_words::<MultiplyWide<true>>,
        (M::Imul, 2) => on_words::<Multiply<false>>,
        (M::Imul, _) => on_words::<Multiply<true>>,
        (M::Div, _) => on_words::<Divide<false>>,
        (M::Idiv, _) => on_words::<Divide<true>>,
        (M::Shl | M::Sal, _) => common::<ShiftLeft>,
        (M::Shr, _) => common::<ShiftRight>,
        (M::Sar, _) => on_words::<ShiftRightSigned>,
        (M::Shld | M::Shrd, _) => {
            variant = (instruction.op2_kind() == OpKind::Register).into();
            match instruction.mnemonic() {
                M::Shld => rare::<ShiftDouble<true>>,
                _ => rare::<ShiftDouble<false>>,
            }
        }
        (M::Rol, _) => rare::<Rotate<true, false>>,
        (M::Ror, _) => rare::<Rotate<false, false>>,
        (M::Rcl, _) => rare::<Rotate<true, true>>,
        (M::Rcr, _) => rare::<Rotate<false, true>>,
        (mnemonic @ (M::Bt | M::Bts | M::Btr | M::Btc), _) => {
            variant = [M::Bt, M::Bts, M::Btr, M::Btc].iter().position(|&it| it == mnemonic)? as u8;
            common::<TestBit>
        }
        (M::Bsf, _) => rare::<FindBit<true>>,
        (M::Bsr, _) => rare::<FindBit<false>>,
        (M::Tzcnt, _) => on_words::<CountTrailingZeroes>,
        (M::Bswap, _) if first.bits > 16 => rare::<SwapBytes>,
        (M::Jmp, _) if instruction.is_jmp_short_or_near() => plain::<Jump>,
        (M::Jmp, _) if instruction.is_jmp_near_indirect() => on_words::<Jump>,
        (M::Call, _) if instruction.is_call_near() => plain::<Call>,
        (M::Call, _) if instruction.is_call_near_indirect() => on_words::<Call>,
        (M::Ret, _) => plain::<Return>,
        (M::Stc, _) => plain::<SetCarry<true>>,
        (M::Clc, _) => plain::<SetCarry<false>>,
        (M::Cmc, _) => rare::<FlipCarry>,
        (M::Std, _) => rare::<SetDirection<true>>,
        (M::Cld, _) => rare::<SetDirection<false>>,
        (M::Int3, _) => rare::<Trap>,
        (M::Syscall, _) => rare::<SystemCall>,
        (M::Ud2, _) => rare::<Invalid>,
        _ => return None,
    };
    Some((chooser, variant))
}
