//! A decoded instruction, and how it gets a function that suits its operands.
//!
//! Each [`Operation`] is written once, for any [`Form`]. With [`Any`] it looks at its operands' size and
//! places as it runs. With [`Quick`] those are constants, and the compiler leaves a few instructions.
//!
//! An operation changes nothing until its last access to memory has succeeded. So it can be run again:
//! after a fault, or as [`Any`] when a quick one meets a page that has not been used recently.

use super::cpu::{Cpu, Halt, Register};
use garter_runtime::abi::Address;

/// In place of the next instruction's address, when [`Cpu::halt`] says why there is none.
pub const HALTED: Address = Address(u64::MAX);

#[derive(Clone, Copy)]
pub struct Op {
    pub run: Handler,
    /// Or the target of a jump.
    pub immediate: u64,
    pub displacement: u64,
    /// Executables lie in the first 4 GiB.
    pub address: u32,
    pub operands: [Operand; 2],
    pub base: Register,
    pub index: Register,
    pub scale: u8,
    pub length: u8,
    /// A condition, or whatever else tells like instructions apart.
    pub variant: u8,
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub place: Place,
    /// A vector register has the number of one of these.
    pub register: Register,
    pub bits: u8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register,
    Memory,
    Immediate,
    /// `ah`, `bh`, `ch` or `dh`.
    HighByte,
    Vector,
}

/// Runs the first of these ops and those after it, up to a jump. Returns where that leads.
pub type Handler = fn(&mut Cpu, &[Op]) -> Address;

pub type Outcome<T = ()> = Result<T, Exit>;

/// Why the next op is not the one to run.
pub enum Exit {
    Jump(u64),
    /// This one needs the form [`Any`].
    Slow,
    Halt(Halt),
}

pub trait Operation {
    fn execute<F: Form>(cpu: &mut Cpu, op: &Op) -> Outcome;
}

pub trait Form {
    const IS_QUICK: bool;
    /// Of the first operand.
    fn bits(op: &Op) -> u32;
    fn place(op: &Op, number: usize) -> Place;
}

pub struct Any;

/// `FIRST` and `SECOND` are indices into [`COMMON_PLACES`].
pub struct Quick<const BITS: u32, const FIRST: usize, const SECOND: usize>;

const COMMON_PLACES: [Place; 3] = [Place::Register, Place::Memory, Place::Immediate];

impl Form for Any {
    const IS_QUICK: bool = false;

    fn bits(op: &Op) -> u32 {
        op.operands[0].bits.into()
    }

    fn place(op: &Op, number: usize) -> Place {
        op.operands[number].place
    }
}

impl<const BITS: u32, const FIRST: usize, const SECOND: usize> Form for Quick<BITS, FIRST, SECOND> {
    const IS_QUICK: bool = true;

    #[inline(always)]
    fn bits(_: &Op) -> u32 {
        BITS
    }

    #[inline(always)]
    fn place(_: &Op, number: usize) -> Place {
        COMMON_PLACES[[FIRST, SECOND][number]]
    }
}

impl Op {
    pub fn next_address(&self) -> u64 {
        u64::from(self.address) + u64::from(self.length)
    }
}

/// An operation's function for any operands, and its function for those of one instruction.
#[derive(Clone, Copy)]
pub struct Handlers {
    pub general: Handler,
    pub suited: Handler,
}

/// For an operation that is rare.
pub fn rare<O: Operation>(_: &Op) -> Handlers {
    Handlers { general: run::<O, Any>, suited: run::<O, Any> }
}

/// For a common one that has no operands of its own to look at.
pub fn plain<O: Operation>(_: &Op) -> Handlers {
    Handlers { general: run::<O, Any>, suited: run::<O, Quick<64, 2, 2>> }
}

/// For one that is common on words.
pub fn on_words<O: Operation>(op: &Op) -> Handlers {
    let suited = if op.operands[0].bits == 64 { suited::<O, 64>(op) } else { run::<O, Any> };
    Handlers { general: run::<O, Any>, suited }
}

/// For one that is common in all the usual sizes.
pub fn common<O: Operation>(op: &Op) -> Handlers {
    match op.operands[0].bits {
        32 => Handlers { suited: suited::<O, 32>(op), ..rare::<O>(op) },
        8 => Handlers { suited: suited::<O, 8>(op), ..rare::<O>(op) },
        _ => on_words::<O>(op),
    }
}

fn suited<O: Operation, const BITS: u32>(op: &Op) -> Handler {
    match op.operands.map(|operand| operand.place) {
        [Place::Register, Place::Register] => run::<O, Quick<BITS, 0, 0>>,
        [Place::Register, Place::Memory] => run::<O, Quick<BITS, 0, 1>>,
        [Place::Register, Place::Immediate] => run::<O, Quick<BITS, 0, 2>>,
        [Place::Memory, Place::Register] => run::<O, Quick<BITS, 1, 0>>,
        [Place::Memory, Place::Immediate] => run::<O, Quick<BITS, 1, 2>>,
        _ => run::<O, Any>,
    }
}

/// The last call becomes a jump in an optimised build. In any other, a block's length bounds the stack.
#[inline(never)]
fn run<O: Operation, F: Form>(cpu: &mut Cpu, ops: &[Op]) -> Address {
    let [op, next, ..] = ops else { return HALTED };
    match O::execute::<F>(cpu, op) {
        Ok(()) => (next.run)(cpu, &ops[1..]),
        Err(Exit::Jump(target)) => Address(target),
        Err(Exit::Slow) => run::<O, Any>(cpu, ops),
        Err(Exit::Halt(halt)) => {
            let is_complete = matches!(halt, Halt::Trap | Halt::SystemCall);
            cpu.rip = Address(if is_complete { op.next_address() } else { op.address.into() });
            cpu.halt = Some(halt);
            HALTED
        }
    }
}

/// Defines operations, each as `Name<CONSTANTS>(cpu, op) { … }`. `F` is the form.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $(<$($constant:ident: $type:ty),+>)? ($cpu:pat, $op:pat) $body:block)*) => {$(
        $(#[$doc])*
        pub struct $name $(<$(const $constant: $type),+>)?;

        impl $(<$(const $constant: $type),+>)? super::op::Operation for $name $(<$($constant),+>)? {
            #[inline(always)]
            fn execute<F: super::op::Form>(
                $cpu: &mut super::cpu::Cpu,
                $op: &super::op::Op,
            ) -> super::op::Outcome $body
        }
    )*};
}

pub(super) use operations;
