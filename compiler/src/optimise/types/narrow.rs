//! Makes each instruction no more general than the inferred types need it to be.

use super::facts::Part;
use super::lattice::{Type, kind};
use super::ranges::Range;
use super::walk::{Walk, kinds_meeting};
use crate::optimise::Signature;
use crate::ssa::*;
use garter_runtime::abi::{Kind, Service, Tag, Value};

pub enum Edit {
    Replace(Op),
    /// With what it would have given.
    Remove(Operand),
    Decide(bool),
}

/// In the order of each block's instructions. An exit has no index.
pub type Edits = Vec<(BlockId, Option<usize>, Edit)>;

pub fn plan(walk: Walk) -> Edits {
    let mut edits = Vec::new();
    walk.run(|walk, id, index| {
        let block = &walk.function.blocks[id];
        let edit = match (index, &block.exit) {
            (Some(index), _) => narrow(walk, &block.instructions[index].op),
            (None, Exit::Branch { test, .. }) => answer(walk, *test).map(Edit::Decide),
            (None, _) => None,
        };
        edits.extend(edit.map(|edit| (id, index, edit)));
    });
    edits
}

pub fn apply(edits: Edits, function: &mut Function) {
    const REMOVED: Op = Op::Copy(Operand::NIL);
    let mut substitution = Substitution::default();
    for (id, index, edit) in edits {
        let block = &mut function.blocks[id];
        match (edit, index.map(|index| &mut block.instructions[index])) {
            (Edit::Replace(op), Some(instruction)) => instruction.op = op,
            (Edit::Remove(value), Some(instruction)) => {
                instruction
                    .result
                    .into_iter()
                    .for_each(|result| substitution.insert(result, value));
                instruction.op = REMOVED;
            }
            (Edit::Decide(holds), _) => block.exit.decide(holds),
            (_, None) => {}
        }
    }
    function
        .edit_blocks(|_, block| block.instructions.retain(|each| !matches!(each.op, Op::Copy(_))));
    function.reorder();
    substitution.apply(function);
}

fn narrow(walk: &mut Walk, original: &Op) -> Option<Edit> {
    // An operand that is never computed proves anything, and the code never runs.
    if original.is_note() || original.operands().any(|&operand| walk.type_of(operand).is_none()) {
        return None;
    }
    let mut op = original.clone();
    match &mut op {
        Op::Check(requirement, operand) => {
            let of = walk.type_of(*operand);
            if is_met(walk, *requirement, of) {
                return Some(Edit::Remove(Operand::NIL));
            }
            *requirement = match *requirement {
                Requirement::Tuple | Requirement::WideTuple
                    if of.must_be(kind::TUPLE | kind::NIL) =>
                {
                    Requirement::NotNil
                }
                Requirement::Tuple if !of.can_be(kind::PAIR) => Requirement::WideTuple,
                same => same,
            };
        }
        Op::Arithmetic(operation, left, right, safety) => {
            let (left, right) = (walk.type_of(*left).range, walk.type_of(*right).range);
            if let (_, false) = left.apply(*operation, right) {
                let proved =
                    if left.low >= 0 && right.low >= 0 { Safety::Natural } else { Safety::Safe };
                *safety = proved.max(*safety);
            }
        }
        Op::Test(test) => {
            if let Some(holds) = answer(walk, *test) {
                return Some(Edit::Remove(Operand::Constant(Value::boolean(holds))));
            }
        }
        Op::Load(field) => narrow_field(walk, field),
        Op::Store(field, value, stored) => {
            narrow_field(walk, field);
            if *stored == Stored::Anything && !walk.type_of(*value).can_be(kind::OBJECT) {
                *stored = Stored::NoPointer;
            }
        }
        Op::Call(call @ Call { target: None, .. }) => {
            if let Some([only]) = functions(walk.type_of(call.closure?)).as_deref() {
                Signature::of(&walk.program.functions[only.0]).aim(call, *only);
            }
        }
        Op::Runtime(Service::Length, operands) => match walk.type_of(operands[0]).kinds {
            kind::PAIR => return Some(Edit::Remove(Operand::count(2))),
            kind::WIDE => op = Op::Length(operands[0]),
            _ => {}
        },
        Op::Runtime(Service::SameString, operands)
            if operands.iter().any(|&each| !walk.type_of(each).can_be(kind::STRING_OR_BOX)) =>
        {
            return Some(Edit::Remove(Operand::Constant(Value::FALSE)));
        }
        _ => {}
    }
    for operand in op.operands_mut() {
        *operand = walk.type_of(*operand).constant().map_or(*operand, Operand::Constant);
    }
    Some(Edit::Replace(op))
}

fn is_met(walk: &mut Walk, requirement: Requirement, of: Type) -> bool {
    of.must_be(kinds_meeting(requirement))
        && match requirement {
            Requirement::Length(length) => {
                walk.lengths(of) == Range::new(length.into(), length.into())
            }
            Requirement::Function { arity } => functions(of).is_some_and(|all| {
                all.iter().all(|id| walk.program.functions[id.0].parameters.len() == arity as usize)
            }),
            _ => true,
        }
}

fn narrow_field(walk: &mut Walk, field: &mut Field) {
    let (object, index) = (walk.known(field.object), walk.known(field.index));
    field.is_immutable |= walk.read_part(object.of, Part::Mutation).is_none();
    if field.kind != Kind::Tuple {
        return;
    }
    field.tag = match object.of.only(kind::TUPLE).kinds {
        kind::PAIR => Some(Tag::Pair),
        kind::WIDE => Some(Tag::Object),
        _ => field.tag,
    };
    let is_below_length = index.of.range.high < walk.lengths(object.of).low
        || index.bound.is_some_and(|bound| object.bound == Some(bound));
    field.is_in_bounds |= index.of.range.low >= 0 && is_below_length;
}

fn answer(walk: &Walk, test: Test) -> Option<bool> {
    let can_be = |holds| walk.supposing(test, holds).iter().all(|(_, of)| !of.is_none());
    let can_hold = can_be(true);
    (can_hold != can_be(false)).then_some(can_hold)
}

/// `None` if it could be any.
fn functions(closure: Type) -> Option<Vec<FunctionId>> {
    Some(closure.sites.listed()?.iter().filter_map(|site| site.function()).collect())
}
