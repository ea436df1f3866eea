//! Scalar replacement: an object whose pointer goes nowhere need not exist.
//!
//! Objects and the block parameters that they flow into form a web. If the web's values are used
//! only to reach fields, each field becomes a variable, which `promote` then turns into values.
//! Passing on a copy of the fields would hide a later store, so a web with a store must be one object.

use super::promote;
use crate::ssa::*;
use garter_runtime::abi::Shape;
use la_arena::ArenaMap;

const MOST_FIELDS: u64 = 16;
/// Replacing an object can free those in its fields, as a closure does its boxes.
const MOST_ROUNDS: usize = 3;

pub fn run(function: &mut Function) {
    for _ in 0..MOST_ROUNDS {
        let lengths = replaceable(function);
        if lengths.values().next().is_none() {
            return;
        }
        let variables = unbox_variables(function, &lengths);
        let mut replacer =
            Replacer { lengths, variables, cells: ArenaMap::default(), function, code: Vec::new() };
        replacer.function.order.clone().into_iter().for_each(|block| replacer.replace_in(block));
        promote::run(function);
    }
}

/// The values of the webs that can go, each with its number of fields.
fn replaceable(function: &Function) -> ArenaMap<ValueId, usize> {
    let mut shapes: ArenaMap<ValueId, Shape> = ArenaMap::default();
    for instruction in function.instructions() {
        if let (Op::Construct(Object { shape, hole: None, .. }), Some(result)) =
            (&instruction.op, instruction.result)
            && shape.length <= MOST_FIELDS
        {
            shapes.insert(result, *shape);
        }
    }
    let mut pending: Vec<_> = shapes.iter().map(|(value, _)| value).collect();
    if pending.is_empty() {
        return ArenaMap::default();
    }
    let (mut links, mut spoilt) = links(function);
    let is_parameter: ArenaMap<ValueId, ()> = function
        .blocks_in_order()
        .flat_map(|(_, block)| block.parameters.iter().map(|&parameter| (parameter, ())))
        .collect();
    while let Some(value) = pending.pop() {
        for &linked in links.get(value).into_iter().flatten() {
            if !shapes.contains_idx(linked) && is_parameter.contains_idx(linked) {
                shapes.insert(linked, shapes[value]);
                pending.push(linked);
            } else if shapes.get(linked) != shapes.get(value) {
                spoilt.push(value);
            }
        }
    }
    for Instruction { op, .. } in function.instructions().filter(|each| !each.op.is_note()) {
        let reached = match op {
            Op::Store(field, ..)
                if field.object.value().is_some_and(|it| links.contains_idx(it)) =>
            {
                None
            }
            Op::Load(field) | Op::Store(field, ..) => Some(field),
            _ => None,
        };
        let is_plain = reached.is_some_and(|field| {
            let shape = field.object.value().and_then(|object| shapes.get(object));
            shape.zip(field.constant_index()).is_some_and(|(shape, index)| {
                shape.kind == field.kind && (index as u64) < shape.length
            })
        });
        spoilt.extend(op.operands().skip(is_plain.into()).filter_map(|operand| operand.value()));
    }
    while let Some(value) = spoilt.pop() {
        shapes.remove(value);
        spoilt.extend(links.remove(value).into_iter().flatten());
    }
    shapes.iter().map(|(value, shape)| (value, shape.length as usize)).collect()
}

/// The values that each is passed to or given by a jump, and those that the exits rule out.
fn links(function: &Function) -> (ArenaMap<ValueId, Vec<ValueId>>, Vec<ValueId>) {
    let (mut links, mut spoilt) = (ArenaMap::<_, Vec<_>>::default(), Vec::new());
    for (_, block) in function.blocks_in_order() {
        let Exit::Jump(target, arguments) = &block.exit else {
            spoilt.extend(block.exit.operands().filter_map(|operand| operand.value()));
            continue;
        };
        for (&parameter, argument) in function.blocks[*target].parameters.iter().zip(arguments) {
            match argument.value() {
                Some(argument) => {
                    links.entry(parameter).or_default().push(argument);
                    links.entry(argument).or_default().push(parameter);
                }
                None => spoilt.push(parameter),
            }
        }
    }
    (links, spoilt)
}

/// For the debugger's sake, a variable whose box goes will be what the box held. Gives those by their boxes.
fn unbox_variables(
    function: &mut Function,
    going: &ArenaMap<ValueId, usize>,
) -> ArenaMap<ValueId, ScopeId> {
    let (mut holders, mut made) =
        (ArenaMap::<ScopeId, Option<ValueId>>::default(), ArenaMap::<ValueId, ()>::default());
    for instruction in function.instructions() {
        match instruction.op {
            Op::Construct(_) => made.extend(instruction.result.map(|object| (object, ()))),
            Op::Name(scope, holder) => {
                let holder = holder.and_then(|it| it.value());
                let only = holders.entry(scope).or_insert(holder);
                *only = only.filter(|_| *only == holder);
            }
            _ => {}
        }
    }
    let mut variables = ArenaMap::default();
    for (scope, holder) in holders.iter().filter_map(|(scope, holder)| Some((scope, (*holder)?))) {
        if let ScopeKind::Variable(variable) = &mut function.scopes[scope].kind
            && variable.is_boxed
            && !matches!(variable.role, Role::Captured(_))
            && going.contains_idx(holder)
            && made.contains_idx(holder)
            && !variables.contains_idx(holder)
        {
            variable.is_boxed = false;
            variables.insert(holder, scope);
        }
    }
    variables
}

struct Replacer<'a> {
    function: &'a mut Function,
    lengths: ArenaMap<ValueId, usize>,
    variables: ArenaMap<ValueId, ScopeId>,
    cells: ArenaMap<ValueId, Vec<Operand>>,
    /// The new instructions of the current block.
    code: Vec<Instruction>,
}

impl Replacer<'_> {
    fn replace_in(&mut self, id: BlockId) {
        let Block { parameters, instructions, mut exit, exit_scope } =
            self.function.blocks[id].clone();
        let mut new_parameters = Vec::new();
        for parameter in parameters {
            let Some(&length) = self.lengths.get(parameter) else {
                new_parameters.push(parameter);
                continue;
            };
            let span = self.function.values[parameter].span;
            let fields: Vec<_> = (0..length).map(|_| self.function.define(span)).collect();
            new_parameters.extend(&fields);
            self.bind(parameter, fields.into_iter().map(Operand::Value), exit_scope);
        }
        instructions.into_iter().for_each(|instruction| self.replace(instruction));
        if let Exit::Jump(_, arguments) = &mut exit {
            for argument in std::mem::take(arguments) {
                match argument
                    .value()
                    .and_then(|object| Some((object, self.cells.get(object)?.clone())))
                {
                    Some((object, cells)) => arguments.extend(
                        cells.into_iter().map(|cell| self.emit(Op::Get(cell), object, exit_scope)),
                    ),
                    None => arguments.push(argument),
                }
            }
        }
        let instructions = std::mem::take(&mut self.code);
        self.function.blocks[id] =
            Block { parameters: new_parameters, instructions, exit, exit_scope };
    }

    fn replace(&mut self, mut instruction: Instruction) {
        let cell =
            |field: &Field| Some(self.cells.get(field.object.value()?)?[field.constant_index()?]);
        match (&instruction.op, instruction.result) {
            (Op::Construct(object), Some(result)) if self.lengths.contains_idx(result) => {
                return self.bind(result, object.fields.iter().copied(), instruction.scope);
            }
            (Op::Name(scope, Some(Operand::Value(holder))), _)
                if self.variables.get(*holder) == Some(scope) =>
            {
                return;
            }
            (Op::Load(field), _) if let Some(cell) = cell(field) => instruction.op = Op::Get(cell),
            (Op::Store(field, value, _), _) if let Some(cell) = cell(field) => {
                instruction.op = Op::Set(cell, *value)
            }
            _ => instruction.op.forget(|value| self.lengths.contains_idx(value)),
        }
        self.code.push(instruction);
    }

    fn bind(&mut self, object: ValueId, fields: impl Iterator<Item = Operand>, scope: ScopeId) {
        let variable = self.variables.get(object).copied();
        let cells =
            fields.map(|field| self.emit(Op::Bind(variable, field), object, scope)).collect();
        self.cells.insert(object, cells);
    }

    fn emit(&mut self, op: Op, object: ValueId, scope: ScopeId) -> Operand {
        let span = self.function.values[object].span;
        let result = self.function.define(span);
        self.code.push(Instruction { op, result: Some(result), span, scope });
        Operand::Value(result)
    }
}
