//! The moves that join an allocation's pieces: within blocks, along edges, and into calls.

use super::{Allocation, Move, Moves, Position, convention};
use crate::location::Location;
use crate::ssa::{BlockId, Exit, Function, Operand, ValueId};
use iced_x86::Register::RAX;
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

/// Critical edges must have been split: a branch's moves go at the start of its target.
pub fn plan(
    function: &Function,
    allocation: &Allocation,
    live_in: &ArenaMap<BlockId, Vec<ValueId>>,
) -> Vec<Moves> {
    let count = function.blocks_in_order().map(|(_, block)| block.instructions.len() + 2).sum();
    let (mut moves, mut reloads) = (vec![Moves::default(); count], vec![Vec::new(); count]);
    for (value, pieces) in allocation.pieces.iter() {
        for piece in pieces.iter().filter(|piece| piece.during.start.is_reading()) {
            reloads[piece.during.start.point()].push((value, piece.register));
        }
    }
    let at = |value, position| allocation.locate(Operand::Value(value), position);
    // The move that starts a value off, and the one that fills its slot if that is not the same.
    let arrive = |(value, from): (ValueId, Location), label| {
        let is_used = allocation.intervals.contains_idx(value);
        is_used.then(|| Move { to: at(value, Position::reading(label)), from })
    };
    let store = |value, from| {
        let to = Location::Slot(*allocation.slots.get(value)?);
        (to != from).then_some(Move { to, from })
    };
    moves[0].before = in_turn(convention::arrivals(function).filter_map(|input| arrive(input, 0)));

    for (id, block) in function.blocks_in_order() {
        let label = allocation.labels[id];
        let born = function.inputs().filter(|_| label == 0).chain(block.parameters.iter().copied());
        let spilt = born.filter(|&value| allocation.slots.contains_idx(value));
        moves[label]
            .before
            .extend(spilt.filter_map(|value| store(value, at(value, Position::reading(label)))));

        let exit = label + 1 + block.instructions.len();
        for (point, instruction) in
            (label + 1..=exit).zip(block.instructions.iter().map(Some).chain([None]))
        {
            let reload = |&(value, register)| Move {
                to: Location::Register(register),
                from: at(value, Position::writing(point - 1)),
            };
            moves[point].before.extend(in_turn(reloads[point].iter().map(reload)));
            let Some(instruction) = instruction else { break };
            let departures = convention::departures(&instruction.op).into_iter().flatten();
            moves[point].within = in_turn(departures.map(|(operand, to)| Move {
                to,
                from: allocation.locate(operand, Position::reading(point)),
            }));
            let stored = instruction
                .result
                .and_then(|it| store(it, Location::Register(allocation.destination(it, point))));
            moves[point + 1].before.extend(stored);
        }

        for target in block.exit.targets() {
            let (leaving, label) = (Position::reading(exit), allocation.labels[target]);
            let carried = live_in.get(target).into_iter().flatten().filter_map(|&value| {
                let to =
                    Location::Register(allocation.register_of(value, Position::reading(label))?);
                Some(Move { to, from: at(value, leaving) })
            });
            if let Exit::Jump(_, arguments) = &block.exit {
                let sources =
                    arguments.iter().map(|&argument| allocation.locate(argument, leaving));
                let passed = function.blocks[target].parameters.iter().copied().zip(sources);
                moves[exit].within =
                    in_turn(carried.chain(passed.filter_map(|each| arrive(each, label))));
            } else {
                moves[label].before = in_turn(carried);
            }
        }
    }
    moves
}

/// Orders moves that are meant to happen at once, so that none overwrites what another has yet to
/// read. What is left when no move is free to go is cycles, each of which is broken through `rax`.
fn in_turn(together: impl Iterator<Item = Move>) -> Vec<Move> {
    const SPARE: Location = Location::Register(RAX);
    let together: Vec<_> = together.filter(|each| each.to != each.from).collect();
    if together.len() <= 1 {
        return together;
    }
    let mut sources: FxHashMap<_, _> = together.iter().map(|each| (each.to, each.from)).collect();
    let mut readers: FxHashMap<Location, usize> = FxHashMap::default();
    together.iter().for_each(|each| *readers.entry(each.from).or_default() += 1);
    let mut ordered = Vec::new();
    for &Move { mut to, .. } in &together {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = sources.remove(&to)
        {
            ordered.push(Move { to, from });
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    for &Move { to: first, .. } in &together {
        ordered.extend(sources.contains_key(&first).then_some(Move { to: SPARE, from: first }));
        let mut to = first;
        while let Some(from) = sources.remove(&to) {
            ordered.push(Move { to, from: if from == first { SPARE } else { from } });
            to = from;
        }
    }
    ordered
}
