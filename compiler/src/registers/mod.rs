//! With `-O`: gives each value a register where one is free, and a slot in the frame where not.
//!
//! ```text
//! liveness ─▶ intervals ─ linear_scan ─▶ pieces ─ slots, moves, roots ─▶ Allocation ─ checker
//! ```
//!
//! No register survives a call. A value that is ever without one is stored once, where it is
//! defined, so its slot is good for all its life and losing its register costs no instruction. Any
//! operand may be in a slot: the emitter keeps `rax`, `rcx` and `rdx` for getting at it.

mod checker;
pub mod convention;
mod linear_scan;
mod liveness;
mod moves;
mod slots;

pub use liveness::{Interval, Position};

use crate::Options;
use crate::frame::{Point, Roots, Slot};
use crate::location::Location;
use crate::ssa::{BlockId, Function, Graph, Loops, Operand, ValueId};
use iced_x86::Register;
use la_arena::ArenaMap;
use std::ops::Range;

pub const ALLOCATOR_NAME: &str = "registers";

pub struct Allocation {
    /// The point before each block's first instruction.
    pub labels: ArenaMap<BlockId, Point>,
    /// A value that nothing uses has none.
    pub intervals: ArenaMap<ValueId, Interval>,
    /// In order.
    pub pieces: ArenaMap<ValueId, Vec<Piece>>,
    pub slots: ArenaMap<ValueId, Slot>,
    pub size_bytes: i32,
    /// For each point.
    pub moves: Vec<Moves>,
    /// For each safepoint, in order.
    pub roots: Vec<(Point, Roots)>,
}

/// Part of a value's life that it spends in one register.
#[derive(Clone)]
pub struct Piece {
    pub during: Range<Position>,
    pub register: Register,
}

#[derive(Clone, Default)]
pub struct Moves {
    /// These put values where the allocation says that they are at this point.
    pub before: Vec<Move>,
    /// These put them where the call or jump at this point delivers them.
    pub within: Vec<Move>,
}

#[derive(Clone, Copy)]
pub struct Move {
    pub to: Location,
    pub from: Location,
}

pub fn allocate(function: &Function, options: &Options) -> Allocation {
    let graph = Graph::of(function);
    let loops = Loops::of(function, &graph);
    let liveness = liveness::analyse(function, &graph, &loops);
    let registers = convention::allocatable(options);
    let pieces = linear_scan::assign(function, &graph, &loops, &liveness, &registers);
    let liveness::Liveness { labels, intervals, live_in, .. } = liveness;
    let (slots, size_bytes, moves, roots) = Default::default();
    let mut allocation = Allocation { labels, intervals, pieces, slots, size_bytes, moves, roots };
    slots::assign(&mut allocation);
    allocation.size_bytes = allocation.size_bytes.max(slots::least_frame_bytes(function));
    allocation.moves = moves::plan(function, &allocation, &live_in);
    allocation.roots = slots::stack_maps(function, &allocation);
    if options.verifies {
        let verdict = checker::check(function, &allocation);
        verdict.unwrap_or_else(|why| {
            panic!("in the allocation of {}, {why}", function.own_frame().name)
        });
    }
    allocation
}

impl Allocation {
    pub fn locate(&self, operand: Operand, position: Position) -> Location {
        match operand {
            Operand::Constant(constant) => Location::of(constant),
            Operand::Value(value) => match self.register_of(value, position) {
                Some(register) => Location::Register(register),
                None => Location::Slot(self.slots[value]),
            },
        }
    }

    /// Where the instruction at `point` must leave its result.
    pub fn destination(&self, result: ValueId, point: Point) -> Register {
        self.register_of(result, Position::writing(point)).unwrap_or(Register::RAX)
    }

    /// The stretches in which `value` is live and in a register.
    pub fn stays(&self, value: ValueId) -> impl Iterator<Item = Piece> {
        self.pieces.get(value).into_iter().flatten().flat_map(move |Piece { during, register }| {
            let ranges = self.intervals[value].ranges_in(during.clone());
            ranges.map(|during| Piece { during, register: *register })
        })
    }

    fn register_of(&self, value: ValueId, position: Position) -> Option<Register> {
        register_at(self.pieces.get(value)?, position)
    }
}

fn register_at(pieces: &[Piece], position: Position) -> Option<Register> {
    let piece = pieces.get(pieces.partition_point(|piece| piece.during.end <= position))?;
    piece.during.contains(&position).then_some(piece.register)
}
