//! Proves an allocation right by running it on symbols, after the checker of regalloc2.
//!
//! It tracks which operands each place is certain to hold, over all paths, and knows nothing of
//! liveness or intervals. Every operand must be where the emitter will look for it. At a safepoint
//! each root must hold a value, and every other place is taken to be ruined, as if objects had moved.

use super::{Allocation, Move, Position, convention};
use crate::frame::{Point, Roots, Slot};
use crate::location::{Location, register_number};
use crate::ssa::verify::ensure;
use crate::ssa::{BlockId, Exit, Function, Instruction, Op, Operand, ValueId};
use garter_runtime::abi::Value;
use iced_x86::Register::{RAX, RCX, RDX};
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

type Verdict = Result<(), String>;

/// A place that is not listed holds no one knows what.
#[derive(Clone, Default, PartialEq)]
struct State(FxHashMap<Location, FxHashSet<Operand>>);

pub fn check(function: &Function, allocation: &Allocation) -> Verdict {
    let mut start = State::default();
    convention::arrivals(function).for_each(|(input, place)| start.define(input, place));
    let mut states: ArenaMap<BlockId, State> = [(function.entry(), start)].into_iter().collect();
    // States only shrink, so a fault that is seen before the fixed point is still there at it.
    let mut pending = BTreeSet::from([(0, function.entry())]);
    while let Some((label, id)) = pending.pop_first() {
        let mut state = states[id].clone();
        state
            .block(function, allocation, id)
            .map_err(|why| format!("in {id:?} at {label}, {why}"))?;
        for target in function.blocks[id].exit.targets() {
            let met = states.get(target).map_or_else(|| state.clone(), |old| old.meet(&state));
            if states.insert(target, met).as_ref() != states.get(target) {
                pending.insert((allocation.labels[target], target));
            }
        }
    }
    Ok(())
}

impl State {
    fn block(&mut self, function: &Function, allocation: &Allocation, id: BlockId) -> Verdict {
        let (block, mut point) = (&function.blocks[id], allocation.labels[id]);
        self.run(&allocation.moves[point].before);
        for instruction in &block.instructions {
            point += 1;
            self.run(&allocation.moves[point].before);
            self.instruction(instruction, allocation, point)?;
        }
        point += 1;
        self.run(&allocation.moves[point].before);
        self.reads(block.exit.operands(), allocation, point)?;
        self.ruin_scratch();
        self.run(&allocation.moves[point].within);
        if let Exit::Jump(target, arguments) = &block.exit {
            self.pass(arguments, &function.blocks[*target].parameters);
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        Instruction { op, result, .. }: &Instruction,
        allocation: &Allocation,
        point: Point,
    ) -> Verdict {
        if let Op::Name(..) = op {
            return Ok(());
        }
        self.reads(op.operands(), allocation, point)?;
        self.run(&allocation.moves[point].within);
        if let Some(mut departures) = convention::departures(op) {
            departures.try_for_each(|(operand, place)| self.holds(place, operand))?;
            self.0.retain(|place, _| matches!(place, Location::Slot(_)));
        }
        self.ruin_scratch();
        if op.is_safepoint() {
            let found = allocation.roots.binary_search_by_key(&point, |(point, _)| *point);
            self.collect(&allocation.roots[found.map_err(|_| "a stack map is missing")?].1)?;
        }
        result
            .iter()
            .for_each(|&it| self.define(it, Location::Register(allocation.destination(it, point))));
        Ok(())
    }

    fn collect(&mut self, Roots { registers, runs }: &Roots) -> Verdict {
        let slots = runs.iter().flat_map(|run| {
            (0..run.slots as i32).map(|index| Slot(run.rbp_offset_bytes + 8 * index))
        });
        let slots: FxHashSet<_> = slots.collect();
        self.0.retain(|place, _| match place {
            Location::Register(register) => registers >> register_number(*register) & 1 == 1,
            Location::Slot(slot) => slots.contains(slot),
            _ => false,
        });
        let count = slots.len() + registers.count_ones() as usize;
        ensure!(self.0.len() == count, "a stack map lists a place that may hold no value");
        Ok(())
    }

    fn reads<'a>(
        &self,
        mut operands: impl Iterator<Item = &'a Operand>,
        allocation: &Allocation,
        point: Point,
    ) -> Verdict {
        operands.try_for_each(|&operand| {
            self.holds(allocation.locate(operand, Position::reading(point)), operand)
        })
    }

    fn holds(&self, place: Location, operand: Operand) -> Verdict {
        ensure!(self.contents(place).contains(&operand), "{place:?} may not hold {operand:?}");
        Ok(())
    }

    fn contents(&self, place: Location) -> FxHashSet<Operand> {
        match place {
            Location::Immediate(word) => {
                [Operand::Constant(Value(word as u64))].into_iter().collect()
            }
            _ => self.0.get(&place).cloned().unwrap_or_default(),
        }
    }

    fn run(&mut self, moves: &[Move]) {
        for &Move { to, from } in moves {
            self.0.insert(to, self.contents(from));
        }
        self.0.retain(|_, held| !held.is_empty());
    }

    /// What was called `value` in an earlier round of a loop is no longer.
    fn define(&mut self, value: ValueId, place: Location) {
        self.0.values_mut().for_each(|held| _ = held.remove(&Operand::Value(value)));
        self.0.insert(place, [Operand::Value(value)].into_iter().collect());
    }

    fn pass(&mut self, arguments: &[Operand], parameters: &[ValueId]) {
        for held in self.0.values_mut() {
            let is_held: Vec<_> =
                arguments.iter().map(|argument| held.contains(argument)).collect();
            for (&parameter, is_held) in parameters.iter().zip(is_held) {
                held.remove(&Operand::Value(parameter));
                held.extend(is_held.then_some(Operand::Value(parameter)));
            }
        }
    }

    fn ruin_scratch(&mut self) {
        [RAX, RCX, RDX]
            .into_iter()
            .for_each(|register| _ = self.0.remove(&Location::Register(register)));
    }

    fn meet(&self, other: &State) -> State {
        let common =
            self.0.iter().filter_map(|(place, held)| Some((*place, held & other.0.get(place)?)));
        State(common.filter(|(_, held)| !held.is_empty()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dialect, Options, Purpose, Source};

    /// Calls `spoil` on a right allocation of a function that allocates, calls and loops.
    fn verdict_after(spoil: impl Fn(&mut Allocation)) -> Verdict {
        let text = "let a = (input(), 1), n = 0 in while n < 9: a := (print(a), (n, a)); n := n + 1 end; a";
        let options = Options { optimises: true, ..Options::new(Purpose::Run, Dialect::Garter) };
        let mut program = crate::lowered(&Source::new("test.gtr", text), &options).unwrap();
        crate::optimise::optimise(&mut program, &options, |_, _| {});
        let mut allocation = super::super::allocate(&program.functions[0], &options);
        spoil(&mut allocation);
        check(&program.functions[0], &allocation)
    }

    #[test]
    fn each_kind_of_mistake_is_caught() {
        let each_map = |spoil: fn(&mut Roots)| {
            verdict_after(|it| it.roots.iter_mut().for_each(|(_, roots)| spoil(roots)))
        };
        assert_eq!(verdict_after(|_| {}), Ok(()));
        assert!(each_map(|roots| roots.registers = 0).unwrap_err().contains("may not hold"));
        assert!(each_map(|roots| roots.runs.clear()).unwrap_err().contains("may not hold"));
        assert!(each_map(|roots| roots.registers |= 1).unwrap_err().contains("may hold no value"));
        assert!(
            verdict_after(|it| it.moves.iter_mut().for_each(|moves| moves.within.clear())).is_err()
        );
        assert!(
            verdict_after(|it| it.moves.iter_mut().for_each(|moves| moves.before.clear())).is_err()
        );
        let spill_to_one_slot = |it: &mut Allocation| {
            let all = it
                .moves
                .iter_mut()
                .flat_map(|moves| moves.before.iter_mut().chain(&mut moves.within));
            all.filter(|each| matches!(each.to, Location::Slot(_)))
                .for_each(|each| each.to = Location::Slot(Slot(-8)));
        };
        assert!(verdict_after(spill_to_one_slot).is_err());
    }
}
