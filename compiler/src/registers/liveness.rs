//! Liveness analysis: the stretches of code in which each value may still be needed.
//!
//! In SSA form a value is live exactly on the paths from its definition to its uses, so this walks
//! back from each use until it meets the definition, as in Brandner and others' "Computing Liveness
//! Sets for SSA-Form Programs". No fixed point is needed.

use super::convention;
use crate::frame::Point;
use crate::ssa::{BlockId, Function, Graph, Loops, Op, ValueId};
use la_arena::ArenaMap;
use std::ops::Range;

/// Each point has two: where its operands are read, and where its result is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(u32);

#[derive(Default)]
pub struct Interval {
    /// In order, with holes between them where the value is not live.
    pub ranges: Vec<Range<Position>>,
    /// In order.
    pub uses: Vec<Position>,
}

#[derive(Default)]
pub struct Liveness {
    pub labels: ArenaMap<BlockId, Point>,
    pub exits: ArenaMap<BlockId, Point>,
    pub intervals: ArenaMap<ValueId, Interval>,
    pub live_in: ArenaMap<BlockId, Vec<ValueId>>,
    /// Where a call overwrites every register, in order.
    pub calls: Vec<Position>,
}

pub fn analyse(function: &Function, graph: &Graph, loops: &Loops) -> Liveness {
    let mut liveness = Liveness::default();
    let mut definitions: ArenaMap<ValueId, (BlockId, Position)> =
        function.inputs().map(|input| (input, (function.entry(), Position::reading(0)))).collect();
    let (mut uses, mut loop_ends, mut point) = (Vec::new(), ArenaMap::default(), 0);
    for (id, block) in function.blocks_in_order() {
        liveness.labels.insert(id, point);
        definitions
            .extend(block.parameters.iter().map(|&each| (each, (id, Position::reading(point)))));
        for instruction in &block.instructions {
            point += 1;
            let operands =
                instruction.op.operands().filter(|_| !matches!(instruction.op, Op::Name(..)));
            uses.extend(operands.filter_map(|operand| Some((operand.value()?, point, id))));
            definitions
                .extend(instruction.result.map(|result| (result, (id, Position::writing(point)))));
            liveness
                .calls
                .extend(convention::departures(&instruction.op).map(|_| Position::writing(point)));
        }
        point += 1;
        uses.extend(
            block.exit.operands().filter_map(|operand| Some((operand.value()?, point, id))),
        );
        liveness.exits.insert(id, point);
        loop_ends.extend(loops.around(id).map(|header| (header, point)));
        point += 1;
    }
    uses.sort_unstable();

    let mut latest_live_in: ArenaMap<BlockId, ValueId> = ArenaMap::default();
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let (value, mut interval) = (uses[0].0, Interval::default());
        let (home, defined) = definitions[value];
        let mut pending: Vec<_> =
            uses.iter().map(|&(_, point, block)| (block, Position::writing(point))).collect();
        while let Some((block, end)) = pending.pop() {
            let start =
                if block == home { defined } else { Position::reading(liveness.labels[block]) };
            interval.ranges.push(start..end);
            if block != home && latest_live_in.insert(block, value) != Some(value) {
                liveness.live_in.entry(block).or_default().push(value);
                let end_of = |&from: &BlockId| (from, Position::reading(liveness.exits[from] + 1));
                pending.extend(graph.predecessors(block).iter().map(end_of));
            }
        }
        for &(_, point, block) in uses {
            interval.uses.push(Position::reading(point));
            // The next round will use it again, which the order of the code does not show.
            let header = loops.around(block).next().filter(|&it| graph.rank(home) < graph.rank(it));
            interval.uses.extend(header.map(|header| Position::reading(loop_ends[header])));
        }
        liveness.intervals.insert(value, interval.tidied());
    }
    liveness
}

impl Position {
    pub const NEVER: Position = Position(u32::MAX);

    pub fn reading(point: Point) -> Position {
        Position(2 * point as u32)
    }

    pub fn writing(point: Point) -> Position {
        Position(2 * point as u32 + 1)
    }

    pub fn point(self) -> Point {
        self.0 as usize / 2
    }

    pub fn is_reading(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub fn next(self) -> Position {
        Position(self.0 + 1)
    }
}

impl Interval {
    pub fn start(&self) -> Position {
        self.ranges[0].start
    }

    pub fn end(&self) -> Position {
        self.ranges[self.ranges.len() - 1].end
    }

    /// The parts of `window` in which it is live.
    pub fn ranges_in(&self, window: Range<Position>) -> impl Iterator<Item = Range<Position>> {
        let first = self.ranges.partition_point(|range| range.end <= window.start);
        let clipped = self.ranges[first..]
            .iter()
            .map(move |range| range.start.max(window.start)..range.end.min(window.end));
        clipped.take_while(|range| !range.is_empty())
    }

    /// [`Position::NEVER`] if there is none at `from` or later.
    pub fn next_use(&self, from: Position) -> Position {
        self.uses
            .get(self.uses.partition_point(|&each| each < from))
            .copied()
            .unwrap_or(Position::NEVER)
    }

    fn tidied(mut self) -> Interval {
        self.ranges.sort_unstable_by_key(|range| range.start);
        self.ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        let mut uses = std::mem::take(&mut self.uses);
        uses.retain(|&each| self.ranges_in(each..each.next()).next().is_some());
        uses.sort_unstable();
        uses.dedup();
        Interval { uses, ..self }
    }
}
