//! Linear-scan register allocation with interval splitting, after Wimmer and Mössenböck's "Optimized
//! Interval Splitting in a Linear Scan Register Allocator".
//!
//! Values ask for registers in the order of the code. One that gets a register keeps it until a
//! call, or until its owner in another branch comes back, or until a value that is needed sooner
//! takes it. There its interval is split, and the rest asks again shortly before its next use.

use super::liveness::{Interval, Liveness, Position};
use super::{Piece, convention, register_at};
use crate::location::Location;
use crate::ssa::{BlockId, Exit, Function, Graph, Loops, Op, ValueId};
use iced_x86::Register;
use la_arena::ArenaMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

struct Scan<'a> {
    function: &'a Function,
    loops: &'a Loops,
    liveness: &'a Liveness,
    /// Each register, with the values whose latest piece is in it and is not over.
    registers: Vec<(Register, Vec<ValueId>)>,
    pieces: ArenaMap<ValueId, Vec<Piece>>,
    queue: BinaryHeap<Reverse<(Position, ValueId)>>,
    /// Where each value is to ask next. Other entries in the queue are out of date.
    due: ArenaMap<ValueId, Position>,
    hints: ArenaMap<ValueId, Vec<Hint>>,
    loops_with_calls: ArenaMap<BlockId, ()>,
}

/// A register that would spare a move.
#[derive(Clone, Copy)]
enum Hint {
    Fixed(Register),
    SameAs(ValueId, Position),
}

pub fn assign(
    function: &Function,
    graph: &Graph,
    loops: &Loops,
    liveness: &Liveness,
    registers: &[Register],
) -> ArenaMap<ValueId, Vec<Piece>> {
    let (pieces, queue, due, loops_with_calls) = Default::default();
    let (registers, hints) = (
        registers.iter().map(|&each| (each, Vec::new())).collect(),
        hints(function, graph, liveness),
    );
    let mut scan =
        Scan { function, loops, liveness, registers, pieces, queue, due, hints, loops_with_calls };
    for &call in &liveness.calls {
        let block = scan.block_at(call);
        scan.loops_with_calls.extend(loops.around(block).map(|header| (header, ())));
    }
    liveness.intervals.iter().for_each(|(value, interval)| scan.schedule(value, interval.start()));
    while let Some(Reverse((position, value))) = scan.queue.pop() {
        if scan.due.get(value) == Some(&position) {
            scan.due.remove(value);
            scan.serve(value, position);
        }
    }
    scan.pieces
}

impl<'a> Scan<'a> {
    fn serve(&mut self, value: ValueId, position: Position) {
        let interval = self.interval(value);
        let (limit, first_use) = (self.next_call(interval, position), interval.next_use(position));
        // For one use or none, the slot does as well as a load would.
        if first_use >= limit
            || first_use == position && interval.next_use(position.next()) >= limit
        {
            return self.postpone(value, limit);
        }
        for (register, owners) in &mut self.registers {
            let is_current =
                |piece: &Piece| piece.register == *register && piece.during.end > position;
            owners.retain(|&owner| self.pieces[owner].last().is_some_and(is_current));
        }
        let found =
            self.free_register(value, position, limit).filter(|&(_, until)| until > first_use);
        let Some((index, end)) =
            found.or_else(|| Some((self.evict(value, position, limit)?, limit)))
        else {
            return self.postpone(value, first_use.next());
        };
        let (register, owners) = &mut self.registers[index];
        owners.retain(|&owner| owner != value);
        owners.push(value);
        self.pieces
            .entry(value)
            .or_default()
            .push(Piece { during: position..end, register: *register });
        self.postpone(value, end);
    }

    /// The register that stays free for longest, up to `limit`, and how long that is.
    fn free_register(
        &self,
        value: ValueId,
        position: Position,
        limit: Position,
    ) -> Option<(usize, Position)> {
        let previous =
            self.pieces.get(value).and_then(|pieces| pieces.last()).map(|it| it.register);
        let hinted = self.hints.get(value).into_iter().flatten().filter_map(|&hint| match hint {
            Hint::Fixed(register) => Some(register),
            Hint::SameAs(other, position) => register_at(self.pieces.get(other)?, position),
        });
        let index_of = |wanted| self.registers.iter().position(|&(register, _)| register == wanted);
        let mut best: Option<(usize, Position)> = None;
        for index in
            previous.into_iter().chain(hinted).filter_map(index_of).chain(0..self.registers.len())
        {
            let clashes = self.registers[index]
                .1
                .iter()
                .filter_map(|&owner| self.clash(owner, value, position, limit));
            let until = clashes.min().unwrap_or(limit);
            if best.is_none_or(|(_, longest)| until > longest) {
                best = Some((index, until));
            }
            if until == limit {
                break;
            }
        }
        best
    }

    /// Frees the register that is needed latest, unless `value` is needed later still.
    fn evict(&mut self, value: ValueId, position: Position, limit: Position) -> Option<usize> {
        let rivals = |index: usize| {
            let owners = self.registers[index].1.iter().copied();
            owners.filter(|&owner| self.clash(owner, value, position, limit).is_some())
        };
        let needed =
            |index| rivals(index).map(|owner| self.interval(owner).next_use(position)).min();
        let (latest, index) =
            (0..self.registers.len()).map(|index| (needed(index), index)).max()?;
        if latest <= Some(self.interval(value).next_use(position)) {
            return None;
        }
        for owner in rivals(index).collect::<Vec<_>>() {
            let end = self.best_split(owner, position);
            let pieces = &mut self.pieces[owner];
            let last = pieces.len() - 1;
            pieces[last].during.end = end;
            pieces.pop_if(|piece| piece.during.is_empty());
            self.postpone(owner, position.next());
        }
        Some(index)
    }

    /// Before the loops that have no use for `owner`, or else each round would end by loading it again.
    fn best_split(&self, owner: ValueId, position: Position) -> Position {
        let since = self.pieces[owner].last().map_or(position, |piece| piece.during.start);
        let starts = self
            .loops
            .around(self.block_at(position))
            .map(|it| Position::reading(self.liveness.labels[it]));
        let idle = starts
            .take_while(|&start| start > since && self.interval(owner).next_use(start) > position);
        idle.last().unwrap_or(position)
    }

    /// The first position in `from..limit` at which `owner` has its register and `value` is live.
    fn clash(
        &self,
        owner: ValueId,
        value: ValueId,
        from: Position,
        limit: Position,
    ) -> Option<Position> {
        let end = self.pieces[owner].last()?.during.end.min(limit);
        let mut held = self.interval(owner).ranges_in(from..end);
        held.find_map(|range| Some(self.interval(value).ranges_in(range).next()?.start))
    }

    /// Leaves `value` in its slot from `from`, until the best place to load it for its next use.
    fn postpone(&mut self, value: ValueId, from: Position) {
        self.due.remove(value);
        let next_use = self.interval(value).next_use(from);
        if next_use == Position::NEVER {
            return;
        }
        // At a block's start, only the ways in that have lost the value load it. At a loop's, only once.
        let block = self.block_at(next_use);
        let quiet_loops =
            self.loops.around(block).take_while(|&it| !self.loops_with_calls.contains_idx(it));
        let starts = [block]
            .into_iter()
            .chain(quiet_loops)
            .map(|it| Position::reading(self.liveness.labels[it]));
        self.schedule(value, starts.take_while(|&start| start >= from).last().unwrap_or(next_use));
    }

    fn schedule(&mut self, value: ValueId, position: Position) {
        self.due.insert(value, position);
        self.queue.push(Reverse((position, value)));
    }

    /// The first call after `from` that the value must outlive, or else its end.
    fn next_call(&self, interval: &Interval, from: Position) -> Position {
        let calls = &self.liveness.calls;
        let within = |range: std::ops::Range<Position>| {
            calls
                .get(calls.partition_point(|&call| call <= range.start))
                .filter(|&&call| call < range.end)
        };
        interval
            .ranges_in(from..Position::NEVER)
            .find_map(within)
            .copied()
            .unwrap_or(interval.end())
    }

    fn block_at(&self, position: Position) -> BlockId {
        let order = &self.function.order;
        order[order.partition_point(|&block| self.liveness.labels[block] <= position.point()) - 1]
    }

    fn interval(&self, value: ValueId) -> &'a Interval {
        &self.liveness.intervals[value]
    }
}

/// For each value, the best first.
fn hints(function: &Function, graph: &Graph, liveness: &Liveness) -> ArenaMap<ValueId, Vec<Hint>> {
    let mut hints: ArenaMap<ValueId, Vec<Hint>> = ArenaMap::default();
    let mut add = |value: Option<ValueId>, hint: Option<Hint>| {
        value
            .zip(hint)
            .into_iter()
            .for_each(|(value, hint)| hints.entry(value).or_default().push(hint))
    };
    let fixed = |place| {
        if let Location::Register(register) = place { Some(Hint::Fixed(register)) } else { None }
    };
    convention::arrivals(function).for_each(|(input, place)| add(Some(input), fixed(place)));
    for (id, block) in function.blocks_in_order().rev() {
        if let Exit::Jump(target, arguments) = &block.exit {
            let [leaving, arriving] =
                [liveness.exits[id], liveness.labels[*target]].map(Position::reading);
            for (&parameter, argument) in function.blocks[*target].parameters.iter().zip(arguments)
            {
                if graph.rank(*target) <= graph.rank(id) {
                    add(argument.value(), Some(Hint::SameAs(parameter, arriving)));
                } else {
                    add(
                        Some(parameter),
                        argument.value().map(|value| Hint::SameAs(value, leaving)),
                    );
                }
            }
        }
        for (point, instruction) in (liveness.labels[id] + 1..).zip(&block.instructions) {
            let departures = convention::departures(&instruction.op).into_iter().flatten();
            departures.for_each(|(operand, place)| add(operand.value(), fixed(place)));
            if let Op::Arithmetic(_, left, ..) = instruction.op {
                add(
                    instruction.result,
                    left.value().map(|left| Hint::SameAs(left, Position::reading(point))),
                );
            }
        }
    }
    hints
}
