//! Sparse conditional constant propagation, after Wegman and Zadeck's "Constant Propagation with
//! Conditional Branches".
//!
//! It starts by believing that no block runs and no value exists, and gives up only as much of that
//! as it must. So it finds a constant even where only a branch that is never taken could change it.

use super::fold;
use crate::ssa::*;
use garter_runtime::abi::Value;
use la_arena::ArenaMap;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    Constant(Value),
    Varies,
}

struct Solver<'a> {
    function: &'a Function,
    ranks: ArenaMap<BlockId, usize>,
    /// A value that is missing has not been computed on any path so far.
    values: ArenaMap<ValueId, Knowledge>,
    /// Each value with the rank of each block that uses it, sorted.
    uses: Vec<(ValueId, usize)>,
    is_reached: Vec<bool>,
    pending: BTreeSet<usize>,
}

pub fn run(function: &mut Function) {
    let mut substitution = Substitution::default();
    for (value, knowledge) in Solver::solve(function) {
        if let Knowledge::Constant(constant) = knowledge {
            substitution.insert(value, Operand::Constant(constant));
        }
    }
    substitution.apply(function);
    function.edit_blocks(|_, block| {
        block.instructions.retain(|instruction| match (&instruction.op, instruction.result) {
            (&Op::Check(requirement, Operand::Constant(constant)), _) => {
                fold::meets(requirement, constant) != Some(true)
            }
            (_, result) => !result.is_some_and(|result| substitution.replaces(result)),
        })
    });
}

impl Solver<'_> {
    fn solve(function: &Function) -> ArenaMap<ValueId, Knowledge> {
        let mut uses = Vec::new();
        for (rank, (_, block)) in function.blocks_in_order().enumerate() {
            let folds = |op: &&Op| matches!(op, Op::Arithmetic(..) | Op::Test(_));
            let ops = block.instructions.iter().map(|instruction| &instruction.op).filter(folds);
            let operands = ops.flat_map(Op::operands).chain(block.exit.operands());
            uses.extend(operands.filter_map(|operand| Some((operand.value()?, rank))));
        }
        uses.sort_unstable();
        let mut solver = Solver {
            function,
            ranks: function.order.iter().copied().zip(0..).collect(),
            values: function.inputs().map(|input| (input, Knowledge::Varies)).collect(),
            uses,
            is_reached: vec![false; function.order.len()],
            pending: BTreeSet::new(),
        };
        solver.reach(function.entry());
        while let Some(rank) = solver.pending.pop_first() {
            solver.visit(rank);
        }
        solver.values
    }

    fn visit(&mut self, rank: usize) {
        let function = self.function;
        let block = &function.blocks[function.order[rank]];
        for instruction in &block.instructions {
            if let Some(result) = instruction.result {
                let folded = fold::result(&instruction.op, |operand| self.constant(operand));
                self.learn(result, folded, Some(rank));
            }
        }
        match block.exit {
            Exit::Jump(target, ref arguments) => {
                for (&parameter, &argument) in
                    function.blocks[target].parameters.iter().zip(arguments)
                {
                    self.learn(parameter, self.constant(argument), None);
                }
                self.reach(target);
            }
            Exit::Branch { test, then, otherwise, .. } => {
                match fold::test(test, |operand| self.constant(operand)) {
                    Some(holds) => self.reach(if holds { then } else { otherwise }),
                    None => block.exit.targets().for_each(|target| self.reach(target)),
                }
            }
            Exit::Return(_) | Exit::Unreachable => {}
        }
    }

    fn constant(&self, operand: Operand) -> Option<Value> {
        match operand.value().and_then(|value| self.values.get(value)) {
            Some(&Knowledge::Constant(constant)) => Some(constant),
            _ => operand.constant(),
        }
    }

    /// The rest of the block `under_way` will see the news without another visit.
    fn learn(&mut self, value: ValueId, constant: Option<Value>, under_way: Option<usize>) {
        let (old, seen) = (
            self.values.get(value).copied(),
            constant.map_or(Knowledge::Varies, Knowledge::Constant),
        );
        let new = if old.is_none_or(|old| old == seen) { seen } else { Knowledge::Varies };
        self.values.insert(value, new);
        if old.is_some_and(|old| old != new) {
            let first = self.uses.partition_point(|&(used, _)| used < value);
            let users = self.uses[first..].iter().take_while(|&&(used, _)| used == value);
            let users = users.map(|&(_, rank)| rank);
            self.pending
                .extend(users.filter(|&rank| self.is_reached[rank] && Some(rank) != under_way));
        }
    }

    fn reach(&mut self, block: BlockId) {
        let rank = self.ranks[block];
        if !std::mem::replace(&mut self.is_reached[rank], true) {
            self.pending.insert(rank);
        }
    }
}
