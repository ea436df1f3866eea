//! Which registers optimised code may use, and where a call puts its inputs.

use super::ALLOCATOR_NAME;
use crate::location::Location;
use crate::ssa::{Function, Op, Operand, ValueId};
use crate::{Options, Purpose};
use garter_runtime::abi::memory_map::ARGUMENTS;
use iced_x86::Register::{self, *};

/// The first three are those of the runtime's services.
const ARGUMENT_REGISTERS: [Register; 6] = [RDI, RSI, R8, R9, R10, RBX];
pub const CLOSURE_REGISTER: Register = R12;
/// A traced program counts steps and objects with these.
const TRACING_REGISTERS: [Register; 3] = [R11, R13, R14];

/// Those that calls have least use for come first.
pub fn allocatable(options: &Options) -> Vec<Register> {
    let spare = TRACING_REGISTERS.into_iter().filter(|_| options.purpose != Purpose::Trace);
    let all = spare.chain([CLOSURE_REGISTER]).chain(ARGUMENT_REGISTERS.into_iter().rev());
    all.filter(|_| options.optimises_with(ALLOCATOR_NAME)).collect()
}

/// Where the function finds each of its inputs.
pub fn arrivals(function: &Function) -> impl Iterator<Item = (ValueId, Location)> {
    place(&function.parameters, function.closure)
}

/// Where a call puts each of its inputs. `None` if `op` is no call.
pub fn departures(op: &Op) -> Option<impl Iterator<Item = (Operand, Location)>> {
    match op {
        Op::Call(call) => Some(place(&call.arguments, call.closure)),
        Op::Runtime(_, arguments) => Some(place(arguments, Option::None)),
        _ => Option::None,
    }
}

/// The arguments past the registers go in a fixed place and not on the stack, so that any call can
/// be a tail call. The callee takes them from there before it does anything else.
fn place<T: Copy>(arguments: &[T], closure: Option<T>) -> impl Iterator<Item = (T, Location)> {
    let in_memory = (0..).map(|index| Location::Global(ARGUMENTS.plus_words(index)));
    let places = ARGUMENT_REGISTERS.into_iter().map(Location::Register).chain(in_memory);
    let closure = closure.map(|closure| (closure, Location::Register(CLOSURE_REGISTER)));
    arguments.iter().copied().zip(places).chain(closure)
}
