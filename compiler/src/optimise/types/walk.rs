//! One walk through one function, down its dominators, so that what a check or a branch has shown
//! about a value holds in all the code that comes only after it.

use super::Inference;
use super::facts::{Cell, Part};
use super::lattice::{Kinds, Site, Type, kind};
use super::ranges::Range;
use crate::ssa::*;
use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::{Kind, Service, Span};

/// Later fields of a tuple are not told apart.
const DISTINCT_FIELDS: usize = 16;

pub struct Walk<'a, 'b> {
    inference: &'b mut Inference<'a>,
    id: FunctionId,
    pub function: &'a Function,
    pub program: &'a Program,
    assumes_nothing: bool,
    values: Vec<Known>,
    undo: Vec<(ValueId, Known)>,
}

#[derive(Clone, Copy)]
pub struct Known {
    pub of: Type,
    /// A number is less than this value; a tuple has this many fields.
    pub bound: Option<ValueId>,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(inference: &'b mut Inference<'a>, id: FunctionId) -> Self {
        let (program, assumes_nothing) = (inference.program, inference.progress[id.0].has_given_up);
        let function = &program.functions[id.0];
        let values = vec![Known { of: Type::NONE, bound: None }; function.values.len()];
        Walk { inference, id, function, program, assumes_nothing, values, undo: Vec::new() }
    }

    /// `observe` is called before each instruction with its index, and before each exit with none.
    pub fn run(mut self, mut observe: impl FnMut(&mut Self, BlockId, Option<usize>)) {
        let (function, graph) = (self.function, &self.inference.graphs[self.id.0]);
        for (index, &parameter) in function.parameters.iter().enumerate() {
            self.at(parameter).of = self.read(Cell::Argument(self.id, index));
        }
        function.closure.into_iter().for_each(|own| self.at(own).of = Type::closure(self.id));
        let mut depths = Vec::new();
        for &visit in &graph.tour {
            let Visit::Enter(id) = visit else {
                for (value, known) in
                    self.undo.split_off(depths.pop().unwrap_or(0)).into_iter().rev()
                {
                    *self.at(value) = known;
                }
                continue;
            };
            depths.push(self.undo.len());
            self.enter(id, graph);
            for (index, instruction) in function.blocks[id].instructions.iter().enumerate() {
                observe(&mut self, id, Some(index));
                self.interpret(instruction);
            }
            observe(&mut self, id, None);
            self.leave(id, graph);
        }
    }

    pub fn known(&self, operand: Operand) -> Known {
        match operand {
            Operand::Value(value) => self.values[value.into_raw().into_u32() as usize],
            Operand::Constant(constant) => {
                let of = Type::of_constant(constant, || self.program.statics.function_of(constant));
                Known { of, bound: None }
            }
        }
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        self.known(operand).of
    }

    /// The types of a test's operands if its answer is `holds`. One is none if it cannot be.
    pub fn supposing(&self, test: Test, holds: bool) -> [(Operand, Type); 2] {
        let of_kinds = |operand, kinds: Kinds| {
            [(operand, self.type_of(operand).only(if holds { kinds } else { !kinds })); 2]
        };
        let (comparison, left, right) = match test {
            Test::IsNumber(operand) => return of_kinds(operand, kind::NUMBER),
            Test::IsBoolean(operand) => return of_kinds(operand, kind::BOOLEAN),
            Test::IsTuple(operand) => return of_kinds(operand, kind::TUPLE | kind::NIL),
            Test::Compare(comparison, left, right) => {
                (if holds { comparison } else { comparison.negated() }, left, right)
            }
        };
        [(left, comparison, right), (right, comparison.mirrored(), left)].map(
            |(this, comparison, other)| {
                let (own, other) = (self.type_of(this), self.type_of(other));
                let narrowed = match comparison {
                    Comparison::Same => own.only(other.kinds).within(other.range),
                    Comparison::Different => {
                        other.constant().map_or(own, |constant| own.without(constant))
                    }
                    _ => own.only(kind::NUMBER).within(other.range.those(comparison)),
                };
                (this, narrowed)
            },
        )
    }

    /// The numbers of fields that a tuple of this type can have.
    pub fn lengths(&mut self, tuple: Type) -> Range {
        let pair = if tuple.can_be(kind::PAIR) { Range::new(2, 2) } else { Range::EMPTY };
        let wide = self.read_part(tuple.only(kind::WIDE), Part::Length).range;
        pair.join(wide.meet(Range::LENGTHS))
    }

    pub fn read_part(&mut self, object: Type, part: Part) -> Type {
        if self.assumes_nothing && !object.is_none() {
            return Type::ANY;
        }
        self.inference.facts.read_part(object.sites, part, self.id)
    }

    fn enter(&mut self, id: BlockId, graph: &Graph) {
        if graph.is_loop_header(id) {
            for &parameter in &self.function.blocks[id].parameters {
                let carried = self.inference.progress[self.id.0].loop_types[parameter];
                self.at(parameter).of = if self.assumes_nothing { Type::ANY } else { carried };
            }
        }
        if let &[only] = graph.predecessors(id)
            && let Exit::Branch { test, then, .. } = self.function.blocks[only].exit
        {
            let holds = then == id;
            self.supposing(test, holds)
                .into_iter()
                .for_each(|(operand, of)| self.refine(operand, of));
            if let Test::Compare(comparison, left, right) = test {
                match if holds { comparison } else { comparison.negated() } {
                    Comparison::Less => self.bind(left, right.value()),
                    Comparison::Greater => self.bind(right, left.value()),
                    _ => {}
                }
            }
        }
    }

    fn leave(&mut self, id: BlockId, graph: &Graph) {
        let function = self.function;
        match function.blocks[id].exit {
            Exit::Return(value) => {
                self.inference.facts.write(Cell::Result(self.id), self.type_of(value))
            }
            Exit::Jump(target, ref arguments) => {
                for (&parameter, &argument) in
                    function.blocks[target].parameters.iter().zip(arguments)
                {
                    let given = self.type_of(argument);
                    if !graph.is_loop_header(target) {
                        self.at(parameter).of = self.at(parameter).of.join(given);
                        continue;
                    }
                    let loop_types = &mut self.inference.progress[self.id.0].loop_types;
                    let carried = loop_types.entry(parameter).or_insert(Type::NONE);
                    let old = std::mem::replace(carried, carried.widen(given));
                    if old != *carried && graph.rank(target) <= graph.rank(id) {
                        self.inference.facts.disturb(self.id);
                    }
                }
            }
            Exit::Branch { .. } | Exit::Unreachable => {}
        }
    }

    fn interpret(&mut self, Instruction { op, result, span, .. }: &Instruction) {
        let mut bound = None;
        let of = match *op {
            Op::Check(requirement, operand) => {
                return self
                    .refine(operand, self.type_of(operand).only(kinds_meeting(requirement)));
            }
            Op::Store(field, value, stored) => {
                let object = self.type_of(field.object);
                if stored != Stored::First {
                    self.inference.facts.write_part(
                        object.sites,
                        Part::Mutation,
                        Type::of(kind::TRUE),
                    );
                }
                return self.write_field(
                    object,
                    field.kind,
                    field.constant_index(),
                    self.type_of(value),
                );
            }
            Op::Arithmetic(operation, left, right, _) => {
                let divisor = self.type_of(right).range;
                bound = right
                    .value()
                    .filter(|_| operation == Arithmetic::Remainder && divisor.low >= 0);
                Type::number(self.type_of(left).range.apply(operation, divisor).0)
            }
            Op::Test(_) => Type::of(kind::BOOLEAN),
            Op::Length(tuple) => {
                self.bind(tuple, *result);
                Type::number(self.lengths(self.type_of(tuple).only(kind::WIDE)))
            }
            Op::Load(field) => self.load(field),
            Op::Construct(ref object) => self.construct(object, *span),
            Op::Call(ref call) => self.call(call),
            Op::Runtime(service, ref operands) => {
                bound = operands
                    .first()
                    .filter(|_| service == Service::Array)
                    .and_then(|it| it.value());
                self.service(service, operands, *span)
            }
            _ => return,
        };
        result.iter().for_each(|&result| *self.at(result) = Known { of, bound });
    }

    fn load(&mut self, field: Field) -> Type {
        let object = self.type_of(field.object);
        match (field.kind, field.constant_index()) {
            (Kind::Closure, Some(index)) => self.read_part(object, Part::Capture(index)),
            (Kind::Box, _) => self.read_part(object, Part::Content),
            (_, Some(index @ ..DISTINCT_FIELDS)) => self
                .read_part(object, Part::Field(index))
                .join(self.read_part(object, Part::SomeField)),
            _ => {
                self.refine(field.index, self.type_of(field.index).within(Range::LENGTHS));
                self.read_part(object, Part::EveryField)
            }
        }
    }

    fn write_field(&mut self, object: Type, kind: Kind, index: Option<usize>, value: Type) {
        let part = match (kind, index) {
            (Kind::Closure, Some(index)) => Part::Capture(index),
            (Kind::Box, _) => Part::Content,
            (_, Some(index @ ..DISTINCT_FIELDS)) => Part::Field(index),
            _ => Part::SomeField,
        };
        self.inference.facts.write_part(object.sites, part, value);
        if kind == Kind::Tuple {
            self.inference.facts.write_part(object.sites, Part::EveryField, value);
        }
    }

    fn construct(&mut self, Object { shape, code, fields, hole, .. }: &Object, span: Span) -> Type {
        let object = match (code, shape.kind) {
            (Some(function), _) => Type::closure(*function),
            (None, Kind::Tuple) => {
                self.tuple(Range::new(shape.length as i64, shape.length as i64), span)
            }
            (None, _) => Type::object(kind::STRING_OR_BOX, Site::at(span)),
        };
        for (index, &field) in fields.iter().enumerate().filter(|(index, _)| Some(*index) != *hole)
        {
            self.write_field(object, shape.kind, Some(index), self.type_of(field));
        }
        object
    }

    fn tuple(&mut self, lengths: Range, span: Span) -> Type {
        let wide = lengths.without(2);
        let kinds = if lengths.contains(2) { kind::PAIR } else { 0 }
            | if wide.is_empty() { 0 } else { kind::WIDE };
        let tuple = Type::object(kinds, Site::at(span));
        self.inference.facts.write_part(tuple.sites, Part::Length, Type::number(wide));
        tuple
    }

    fn service(&mut self, service: Service, operands: &[Operand], span: Span) -> Type {
        match service {
            Service::Print | Service::Write | Service::Locate => self.type_of(operands[0]),
            Service::Equal | Service::SameString => Type::of(kind::BOOLEAN),
            Service::Length => Type::number(Range::LENGTHS),
            Service::Concat => Type::of(kind::STRING_OR_BOX),
            Service::Input => Type::of(kind::NUMBER | kind::BOOLEAN),
            Service::Array => {
                let length = self.type_of(operands[0]).within(Range::LENGTHS);
                self.refine(operands[0], length);
                let array = self.tuple(length.range, span);
                self.write_field(array, Kind::Tuple, None, self.type_of(operands[1]));
                array
            }
            Service::StartUser | Service::OnStore => Type::of(kind::NIL),
            _ => Type::of(kind::NUMBER),
        }
    }

    fn call(&mut self, call: &Call) -> Type {
        let arguments: Vec<_> = call.arguments.iter().map(|&each| self.type_of(each)).collect();
        if arguments.iter().any(Type::is_none) {
            return Type::NONE;
        }
        if let Some(target) = call.target {
            return self.call_function(target, &arguments);
        }
        let closure =
            call.closure.map_or(Type::NONE, |closure| self.type_of(closure).only(kind::CLOSURE));
        let Some(sites) = closure.sites.listed() else {
            for function in std::mem::take(&mut self.inference.escaping) {
                let arity = self.program.functions[function.0].parameters.len();
                self.call_function(function, &vec![Type::ANY; arity]);
            }
            return Type::ANY;
        };
        let functions = sites.iter().filter_map(|site| site.function());
        functions
            .fold(Type::NONE, |all, function| all.join(self.call_function(function, &arguments)))
    }

    fn call_function(&mut self, callee: FunctionId, arguments: &[Type]) -> Type {
        if self.program.functions[callee.0].parameters.len() != arguments.len() {
            return Type::NONE;
        }
        for (index, &argument) in arguments.iter().enumerate() {
            self.inference.facts.write(Cell::Argument(callee, index), argument);
        }
        if self.inference.progress[callee.0].walks == 0 {
            self.inference.facts.disturb(callee);
        }
        self.inference.settle(callee);
        self.read(Cell::Result(callee))
    }

    fn read(&mut self, cell: Cell) -> Type {
        if self.assumes_nothing { Type::ANY } else { self.inference.facts.read(cell, self.id) }
    }

    fn refine(&mut self, operand: Operand, of: Type) {
        self.change(operand, |known| known.of = of);
    }

    fn bind(&mut self, operand: Operand, bound: Option<ValueId>) {
        self.change(operand, |known| known.bound = bound.or(known.bound));
    }

    /// Until the walk leaves this block's dominion.
    fn change(&mut self, operand: Operand, change: impl FnOnce(&mut Known)) {
        if let Operand::Value(value) = operand {
            self.undo.push((value, self.known(operand)));
            change(self.at(value));
        }
    }

    fn at(&mut self, value: ValueId) -> &mut Known {
        &mut self.values[value.into_raw().into_u32() as usize]
    }
}

/// The kinds of the values that can pass.
pub fn kinds_meeting(requirement: Requirement) -> Kinds {
    match requirement {
        Requirement::Number => kind::NUMBER,
        Requirement::Boolean => kind::BOOLEAN,
        Requirement::Tuple | Requirement::WideTuple | Requirement::NotNil => kind::TUPLE,
        Requirement::Length(2) => kind::PAIR,
        Requirement::Length(_) => kind::WIDE,
        Requirement::Function { .. } => kind::CLOSURE,
    }
}
