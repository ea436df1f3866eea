//! Without `-O`: gives each value a place in the frame, and says which slots are roots at each instruction.
//!
//! Every result is computed into `rax`, and stays only there if it is used up before `rax` is
//! needed again. Any other takes the lowest free slot from its definition to its last use. Blocks
//! come in source order and nest as the source does, so that interval is exactly when the value
//! is needed, and the slots in use form a stack with at most a few holes.

use crate::ssa::{Function, Op, Operand, ValueId};
use garter_runtime::abi::RootRun;
use la_arena::ArenaMap;
use std::collections::BTreeSet;

/// Bytes from `rbp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub i32);

/// Counts block starts, instructions and block exits together, in the order of the code.
pub type Point = usize;

pub struct Frame {
    /// A value with no slot lives in `rax`.
    pub slots: ArenaMap<ValueId, Slot>,
    pub last_uses: ArenaMap<ValueId, Point>,
    /// For each instruction that may collect, in order.
    pub roots: Vec<(Point, Roots)>,
    pub size_bytes: i32,
}

/// The places that hold values while one instruction runs.
#[derive(Clone, Default)]
pub struct Roots {
    /// A bit for each, by its DWARF number.
    pub registers: u32,
    pub runs: Vec<RootRun>,
}

/// Above the saved `rbp` and the return address.
const FIRST_PARAMETER_BYTES: i32 = 16;

pub fn lay_out(function: &Function) -> Frame {
    let (last_uses, needs_slot) = find_uses(function);
    let mut frame =
        Frame { slots: ArenaMap::default(), last_uses, roots: Vec::new(), size_bytes: 0 };
    for (index, input) in (0..).zip(function.inputs()) {
        frame.slots.insert(input, Slot(FIRST_PARAMETER_BYTES + 8 * index));
    }
    let input_count = function.inputs().count() as u32;

    let mut stack = SlotStack::default();
    let mut point = 0;
    for (_, block) in function.blocks_in_order() {
        let parameter = block.parameters.first().copied();
        frame.place(parameter.filter(|&value| needs_slot.contains_idx(value)), &mut stack);
        point += 1;
        for instruction in &block.instructions {
            frame.release(instruction.op.operands(), point, &mut stack);
            if instruction.op.is_safepoint() {
                frame.roots.push((point, Roots { registers: 0, runs: stack.runs(input_count) }));
            }
            frame.place(
                instruction.result.filter(|&value| needs_slot.contains_idx(value)),
                &mut stack,
            );
            point += 1;
        }
        frame.release(block.exit.operands(), point, &mut stack);
        point += 1;
    }
    frame
}

/// Where each value is last used, and which values outlive their stay in `rax`.
fn find_uses(function: &Function) -> (ArenaMap<ValueId, Point>, ArenaMap<ValueId, ()>) {
    let (mut last_uses, mut needs_slot) = (ArenaMap::default(), ArenaMap::default());
    let mut note = |operand: &Operand, point, in_rax| {
        if let Some(value) = operand.value() {
            last_uses.insert(value, point);
            if in_rax != Some(value) {
                needs_slot.insert(value, ());
            }
        }
    };
    let mut point = 0;
    for (_, block) in function.blocks_in_order() {
        let mut in_rax = block.parameters.first().copied();
        point += 1;
        for instruction in &block.instructions {
            instruction.op.operands().for_each(|operand| note(operand, point, in_rax));
            in_rax = match instruction.op {
                Op::CloseScope(_) | Op::Check(..) | Op::Step(_, None) => in_rax,
                Op::Step(_, Some(value)) | Op::Set(_, value) | Op::Store(_, value, _) => {
                    in_rax.filter(|&held| Operand::Value(held) == value)
                }
                Op::Bind(..) => None,
                _ => instruction.result,
            };
            point += 1;
        }
        block.exit.operands().for_each(|operand| note(operand, point, in_rax));
        point += 1;
    }
    (last_uses, needs_slot)
}

impl Frame {
    fn place(&mut self, value: Option<ValueId>, stack: &mut SlotStack) {
        if let Some(value) = value {
            self.slots.insert(value, Slot(-8 * (stack.take() + 1)));
            self.size_bytes = self.size_bytes.max(8 * stack.height);
        }
    }

    fn release<'a>(
        &mut self,
        operands: impl Iterator<Item = &'a Operand>,
        point: Point,
        stack: &mut SlotStack,
    ) {
        for value in operands.filter_map(|operand| operand.value()) {
            match self.slots.get(value) {
                Some(&Slot(offset)) if offset < 0 && self.last_uses[value] == point => {
                    stack.give_back(-offset / 8 - 1)
                }
                _ => {}
            }
        }
    }
}

/// Slots `0..height`, less the holes.
#[derive(Default)]
struct SlotStack {
    height: i32,
    holes: BTreeSet<i32>,
}

impl SlotStack {
    fn take(&mut self) -> i32 {
        self.holes.pop_first().unwrap_or_else(|| {
            self.height += 1;
            self.height - 1
        })
    }

    fn give_back(&mut self, index: i32) {
        if index < self.height {
            self.holes.insert(index);
        }
        while self.holes.remove(&(self.height - 1)) {
            self.height -= 1;
        }
    }

    fn runs(&self, parameters: u32) -> Vec<RootRun> {
        let mut runs = Vec::new();
        let mut top = self.height;
        for &hole in self.holes.iter().rev().chain(&[-1]) {
            runs.push(RootRun { rbp_offset_bytes: -8 * top, slots: (top - hole - 1) as u32 });
            top = hole;
        }
        runs.push(RootRun { rbp_offset_bytes: FIRST_PARAMETER_BYTES, slots: parameters });
        runs.retain(|run| run.slots > 0);
        runs
    }
}
