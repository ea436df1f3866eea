//! Dominator-based value numbering, after Briggs, Cooper and Simpson's "Value Numbering".
//!
//! A walk down the dominators keeps a table of what has been computed, checked and decided on the
//! way. An instruction that is in the table already is replaced by what it gave then. A load is the
//! same only within one epoch of memory, unless nothing ever stores into its object.

use crate::ssa::*;
use crate::tree::Arithmetic;
use garter_runtime::abi::Value;
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Arithmetic(Arithmetic, Operand, Operand),
    Test(Test),
    Check(Requirement, Operand),
    Length(Operand),
    /// An object and an index.
    InBounds(Operand, Operand),
    Load(Operand, Operand),
}

/// A stretch of code in which no field changes.
#[derive(Clone, Copy, Default, PartialEq)]
struct Epoch(u32);

#[derive(Default)]
struct Numbering {
    table: FxHashMap<Key, (Operand, Epoch)>,
    undo: Vec<(Key, Option<(Operand, Epoch)>)>,
    epoch: Epoch,
    epoch_count: u32,
    substitution: Substitution,
}

/// The fields of a larger object are not worth remembering.
const MOST_FIELDS: usize = 16;

pub fn run(function: &mut Function) {
    let (graph, mut numbering) = (Graph::of(function), Numbering::default());
    let (mut depths, mut final_epochs) = (Vec::new(), ArenaMap::default());
    for &visit in &graph.tour {
        let Visit::Enter(id) = visit else {
            numbering.forget_since(depths.pop().unwrap_or(0));
            continue;
        };
        depths.push(numbering.undo.len());
        if let &[only] = graph.predecessors(id) {
            numbering.epoch = final_epochs[only];
            if let Exit::Branch { test, then, .. } = function.blocks[only].exit {
                numbering.learn_answer(test, then == id);
            }
        } else {
            numbering.start_epoch();
        }
        numbering.visit(&mut function.blocks[id]);
        final_epochs.insert(id, numbering.epoch);
    }
    function.reorder();
}

impl Numbering {
    fn visit(&mut self, block: &mut Block) {
        block.instructions.retain_mut(|instruction| self.is_new(instruction));
        self.substitution.update(block.exit.operands_mut());
        if let Exit::Branch { test, .. } = block.exit
            && let Some(&(Operand::Constant(answer), _)) = self.table.get(&Key::Test(test))
        {
            block.exit.decide(answer == Value::TRUE);
        }
    }

    fn is_new(&mut self, Instruction { op, result, .. }: &mut Instruction) -> bool {
        self.substitution.update(op.operands_mut());
        if let Op::Load(field) | Op::Store(field, ..) = op
            && !field.is_in_bounds
        {
            let key = Key::InBounds(field.object, field.index);
            field.is_in_bounds = self.table.contains_key(&key);
            self.remember(key, Operand::NIL);
        }
        let value = result.map_or(Operand::NIL, Operand::Value);
        let (key, can_change) = match *op {
            Op::Arithmetic(operation, left, right, _) => {
                (Key::Arithmetic(operation, left, right), false)
            }
            Op::Test(test) => (Key::Test(test), false),
            Op::Check(requirement, operand) => (Key::Check(requirement, operand), false),
            Op::Length(tuple) => (Key::Length(tuple), false),
            Op::Load(field) => (Key::Load(field.object, field.index), !field.is_immutable),
            _ => {
                self.note_effect(op, value);
                return true;
            }
        };
        match self.table.get(&key) {
            Some(&(earlier, epoch)) if !can_change || epoch == self.epoch => {
                result.iter().for_each(|&result| self.substitution.insert(result, earlier));
                false
            }
            _ => {
                self.remember(key, value);
                true
            }
        }
    }

    fn note_effect(&mut self, op: &Op, result: Operand) {
        match op {
            Op::Call(_) => self.start_epoch(),
            Op::Store(field, value, _) => {
                self.start_epoch();
                self.remember(Key::Load(field.object, field.index), *value);
            }
            Op::Construct(Object { fields, hole, .. }) => {
                for (index, &field) in fields.iter().enumerate().take(MOST_FIELDS) {
                    if *hole != Some(index) {
                        self.remember(Key::Load(result, Operand::count(index)), field);
                    }
                }
            }
            _ => {}
        }
    }

    fn learn_answer(&mut self, test: Test, holds: bool) {
        self.remember(Key::Test(test), Operand::Constant(Value::boolean(holds)));
        if let Test::Compare(comparison, left, right) = test {
            let opposite = Test::Compare(comparison.negated(), left, right);
            self.remember(Key::Test(opposite), Operand::Constant(Value::boolean(!holds)));
        }
    }

    fn start_epoch(&mut self) {
        self.epoch_count += 1;
        self.epoch = Epoch(self.epoch_count);
    }

    fn remember(&mut self, key: Key, value: Operand) {
        self.undo.push((key, self.table.insert(key, (value, self.epoch))));
    }

    fn forget_since(&mut self, depth: usize) {
        for (key, earlier) in self.undo.drain(depth..).rev() {
            match earlier {
                Some(entry) => self.table.insert(key, entry),
                None => self.table.remove(&key),
            };
        }
    }
}
