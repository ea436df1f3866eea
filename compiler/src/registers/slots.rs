//! Gives a slot to each value that is ever without a register, and says where the roots are.

use super::{Allocation, Position};
use crate::frame::{Point, Roots, Slot};
use crate::location::register_number;
use crate::ssa::{Function, Op};
use garter_runtime::abi::{CALL_BYTES, RootRun};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

/// Values whose lives do not overlap share a slot.
pub fn assign(allocation: &mut Allocation) {
    let spilt = allocation.intervals.iter().filter(|&(value, interval)| {
        let mut held: Vec<_> = allocation.stays(value).map(|piece| piece.during).collect();
        held.dedup_by(|next, kept| (kept.end == next.start).then(|| kept.end = next.end).is_some());
        held != interval.ranges
    });
    let mut lives: Vec<_> =
        spilt.map(|(value, interval)| (interval.start(), interval.end(), value)).collect();
    lives.sort_unstable();
    let (mut taken, mut free) = (BinaryHeap::new(), BTreeSet::new());
    for (start, end, value) in lives {
        while let Some(&Reverse((until, depth))) = taken.peek()
            && until <= start
        {
            taken.pop();
            free.insert(depth);
        }
        let depth_bytes = free.pop_first().unwrap_or(allocation.size_bytes + 8);
        allocation.size_bytes = allocation.size_bytes.max(depth_bytes);
        allocation.slots.insert(value, Slot(-depth_bytes));
        taken.push(Reverse((end, depth_bytes)));
    }
}

/// Inlined calls take some stack, as real ones do. Otherwise an endless recursion that was unrolled
/// would go many times as deep before it overflowed, and might fill the heap first.
pub fn least_frame_bytes(function: &Function) -> i32 {
    // So that a long chain of helpers does not make every frame of its caller large.
    const MOST_COUNTED: usize = 12;
    let calls =
        function.instructions().filter(|each| matches!(&each.op, Op::Call(call) if !call.is_tail));
    let inlined =
        calls.map(|call| function.frames_around(call.scope).skip(1).take(MOST_COUNTED).count());
    inlined.max().unwrap_or(0) as i32 * CALL_BYTES
}

/// A place that starts or stops holding a live value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Slot(i32),
    Register(u32),
}

/// A value that is both in a register and in its slot is a root twice, since its object may move.
pub fn stack_maps(function: &Function, allocation: &Allocation) -> Vec<(Point, Roots)> {
    let mut changes = Vec::new();
    for (value, interval) in allocation.intervals.iter() {
        // A result does not exist while its own instruction runs.
        let stored = interval.ranges_in(interval.start().next()..Position::NEVER);
        if let Some(slot) = allocation.slots.get(value) {
            changes.extend(
                stored.flat_map(|range| {
                    [range.start, range.end].map(|at| (at, Change::Slot(slot.0)))
                }),
            );
        }
        for piece in allocation.stays(value) {
            let change = Change::Register(register_number(piece.register));
            changes.extend([(piece.during.start, change), (piece.during.end, change)]);
        }
    }
    changes.sort_unstable();
    let mut changes = changes.into_iter().peekable();

    // Where each run of slots begins and ends, so that a stack map takes no longer than it is long.
    let (mut edges, mut registers, mut maps) = (BTreeSet::new(), 0, Vec::new());
    for (id, block) in function.blocks_in_order() {
        let points = (allocation.labels[id] + 1..).zip(&block.instructions);
        for (point, instruction) in points.filter(|(_, each)| each.op.is_safepoint()) {
            while let Some((_, change)) = changes.next_if(|&(at, _)| at <= Position::writing(point))
            {
                match change {
                    Change::Register(number) => registers ^= 1 << number,
                    Change::Slot(offset) => {
                        for edge in [offset, offset + 8] {
                            _ = edges.remove(&edge) || edges.insert(edge);
                        }
                    }
                }
            }
            let edges: Vec<_> = edges.iter().copied().collect();
            let run = |&[low, high]: &[i32; 2]| RootRun {
                rbp_offset_bytes: low,
                slots: (high - low) as u32 / 8,
            };
            let registers = if matches!(instruction.op, Op::Reserve(_)) { registers } else { 0 };
            maps.push((
                point,
                Roots { registers, runs: edges.as_chunks().0.iter().map(run).collect() },
            ));
        }
    }
    maps
}
