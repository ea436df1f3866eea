//! If-conversion: where the two arms of a branch do nearly the same, does it once, and picks the
//! operands that differ with conditional moves.
//!
//! A branch on the order of two computed numbers, as in a merge or a maximum, is one that the
//! processor guesses wrong half the time. Other branches are usually guessed right, and are left.

use crate::ssa::*;
use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::{Span, Tag};

/// Instructions of one arm that may run though the other arm is taken.
const MOST_SPECULATED: usize = 2;
const MOST_SELECTS: usize = 4;

/// The code that replaces a branch.
struct Merger<'a> {
    function: &'a mut Function,
    test: Test,
    span: Span,
    scope: ScopeId,
    code: Vec<Instruction>,
    /// The second arm's results, where the first arm's instruction now stands for both.
    twins: Vec<(Operand, Operand)>,
    selects: Vec<([Operand; 2], Operand)>,
}

pub fn run(function: &mut Function) {
    let graph = Graph::of(function);
    for id in function.order.clone() {
        let Exit::Branch { test, then, otherwise, span } = function.blocks[id].exit else {
            continue;
        };
        let Test::Compare(comparison, Operand::Value(_), Operand::Value(_)) = test else {
            continue;
        };
        if matches!(comparison, Comparison::Same | Comparison::Different) {
            continue;
        }
        let [first, second] = [then, otherwise].map(|arm| match graph.predecessors(arm) {
            [_] => {
                Some(function.blocks[arm].clone()).filter(|arm| matches!(arm.exit, Exit::Jump(..)))
            }
            _ => None,
        });
        let Some(arms) = first.zip(second) else { continue };
        let (scope, code, twins, selects) =
            (function.blocks[id].exit_scope, Vec::new(), Vec::new(), Vec::new());
        let mut merger = Merger { function, test, span, scope, code, twins, selects };
        if let Some(exit) = merger.merge(id, arms.into()) {
            let code = merger.code;
            function.blocks[id].instructions.extend(code);
            function.blocks[id].exit = exit;
        }
    }
    function.reorder();
}

impl Merger<'_> {
    fn merge(&mut self, head: BlockId, mut arms: [Block; 2]) -> Option<Exit> {
        for arm in &mut arms {
            // A join names its variables afresh. A step would say that an arm was taken, so it stays.
            arm.instructions.retain(|each| !matches!(each.op, Op::Name(..)));
            let early = arm.instructions.iter().take(MOST_SPECULATED);
            let count = early.take_while(|each| self.is_harmless(&each.op, head)).count();
            self.code.extend(arm.instructions.drain(..count));
        }
        let (speculated, [first, second]) = (self.code.len(), arms);
        if first.instructions.len() != second.instructions.len()
            || !first.exit.targets().eq(second.exit.targets())
        {
            return None;
        }
        for (mut kept, twin) in first.instructions.into_iter().zip(second.instructions) {
            are_alike(&kept.op, &twin.op).then_some(())?;
            kept.op
                .operands_mut()
                .zip(twin.op.operands())
                .for_each(|(own, &other)| self.pick(own, other));
            self.twins.extend(twin.result.map(Operand::Value).zip(kept.result.map(Operand::Value)));
            self.code.push(kept);
        }
        let mut exit = first.exit;
        exit.operands_mut()
            .zip(second.exit.operands())
            .for_each(|(own, &other)| self.pick(own, other));
        self.gather_selects(speculated);
        (self.selects.len() <= MOST_SELECTS).then_some(exit)
    }

    /// Moves up to `start` each select that needs nothing after it. Neighbours share one comparison.
    fn gather_selects(&mut self, start: usize) {
        let results: Vec<_> = self.code[start..].iter().filter_map(|each| each.result).collect();
        let is_ready = |operand: &Operand| operand.value().is_none_or(|it| !results.contains(&it));
        self.code[start..].sort_by_key(|each| {
            !(matches!(each.op, Op::Select(..)) && each.op.operands().all(is_ready))
        });
    }

    /// What made a load safe may be this very branch, unless the object was read as a pair before it.
    fn is_harmless(&self, op: &Op, head: BlockId) -> bool {
        let pair_read = |op: &Op| match op {
            Op::Load(Field {
                object,
                tag: Some(Tag::Pair),
                index: Operand::Constant(_),
                is_in_bounds: true,
                ..
            }) => Some(*object),
            _ => None,
        };
        match op {
            // Even if it overflows on the wrong path, the result is a number.
            Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, left, right, safety) => {
                let is_compared =
                    |operand| self.test.operands().any(|compared| compared == operand);
                *safety > Safety::Checked
                    && [left, right].into_iter().all(|it| it.number().is_some() || is_compared(it))
            }
            _ => pair_read(op).is_some_and(|object| {
                self.function.blocks[head]
                    .instructions
                    .iter()
                    .any(|each| pair_read(&each.op) == Some(object))
            }),
        }
    }

    /// Makes `own` be `other` when the test fails.
    fn pick(&mut self, own: &mut Operand, other: Operand) {
        let other =
            self.twins.iter().find(|(twin, _)| *twin == other).map_or(other, |&(_, kept)| kept);
        let choices = [*own, other];
        if let Some(&(_, chosen)) = self.selects.iter().find(|(earlier, _)| *earlier == choices) {
            *own = chosen;
        } else if *own != other {
            let (op, result) = (Op::Select(self.test, choices), self.function.define(self.span));
            self.code.push(Instruction {
                op,
                result: Some(result),
                span: self.span,
                scope: self.scope,
            });
            *own = Operand::Value(result);
            self.selects.push((choices, *own));
        }
    }
}

/// The same but for their operands, and unable to fail in different places, since an error must
/// name its own.
fn are_alike(first: &Op, second: &Op) -> bool {
    match (first, second) {
        (Op::Construct(a), Op::Construct(b)) => {
            (a.header, a.code, a.hole) == (b.header, b.code, b.hole)
        }
        (Op::Store(a, _, how), Op::Store(b, _, same)) => {
            how == same && a.is_in_bounds && b.is_in_bounds && (a.kind, a.tag) == (b.kind, b.tag)
        }
        (Op::OpenRounds, Op::OpenRounds) | (Op::PushRound(_), Op::PushRound(_)) => true,
        _ => false,
    }
}
