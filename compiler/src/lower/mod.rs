//! Turns the core tree into SSA, one function at a time, and decides what counts as a step.

mod collector;
mod control;
mod functions;
mod primitives;
mod variables;

pub use collector::lower_collector;

use crate::dialect::Ending;
use crate::resolve::Resolution;
use crate::ssa::{self, Builder, Exit, Op, Operand, Program, Requirement, Statics, Step};
use crate::tree::{self, BinderId, ExprId, ExprKind, Nodes, Primitive, Tree};
use crate::user_collector::Reading;
use crate::{Options, Purpose, Source, limits};
use garter_runtime::abi::{Header, Kind, Service, Span, StepKind, Value};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub fn lower(tree: &Tree, resolution: &Resolution, source: &Source, options: &Options) -> Program {
    let mut program =
        Program { functions: Vec::new(), statics: Statics::new(options.layout), collector: None };
    let mut shared = Shared::new(tree, resolution, source, options, &mut program);
    shared.number(Origin::Written(tree.main), Span::default());
    shared.lower_functions();
    program
}

/// What the functions of one program have in common.
struct Shared<'a> {
    nodes: &'a Nodes,
    resolution: &'a Resolution,
    source: &'a Source,
    options: &'a Options,
    /// Without a literal no string can exist, and `==` need not look for one.
    has_strings: bool,
    /// If that is what is being lowered.
    collector: Option<&'a Reading>,
    program: &'a mut Program,
    main: tree::FunctionId,
    /// Those that are numbered and not yet lowered.
    origins: VecDeque<(Origin, Span)>,
    first_number: usize,
    numbers: FxHashMap<Origin, ssa::FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Written(tree::FunctionId),
    /// A built-in that is used as a value.
    Builtin(Primitive),
}

struct Lowering<'a, 'b> {
    shared: &'b mut Shared<'a>,
    nodes: &'a Nodes,
    builder: Builder,
    /// `None` for a built-in.
    own_id: Option<tree::FunctionId>,
    homes: FxHashMap<BinderId, variables::Home>,
    /// For each open `let`, the scope around it and its variables.
    scopes: Vec<(ssa::ScopeId, Vec<Operand>)>,
    /// The block after each enclosing `loop`.
    loop_exits: Vec<ssa::BlockId>,
    /// Where the latest step on each line starts.
    latest_steps: FxHashMap<u32, u32>,
}

/// What becomes of an expression's value. It passes down through `if`, `let` and `;`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Operand,
    LetBody,
    Tail,
}

/// An evaluated operand, with the text to blame if it has the wrong type.
type Argument = (Operand, Span);

impl<'a> Shared<'a> {
    fn new(
        tree: &'a Tree,
        resolution: &'a Resolution,
        source: &'a Source,
        options: &'a Options,
        program: &'a mut Program,
    ) -> Self {
        Shared {
            nodes: &tree.nodes,
            resolution,
            source,
            options,
            has_strings: tree
                .nodes
                .exprs
                .values()
                .any(|expr| matches!(expr.kind, ExprKind::String(_))),
            collector: None,
            main: tree.main,
            origins: VecDeque::new(),
            first_number: program.functions.len(),
            numbers: FxHashMap::default(),
            program,
        }
    }

    fn lower_functions(&mut self) {
        // A function that is never called is lowered too, so that a breakpoint can be set in it.
        for (function, _) in self.resolution.captures.iter() {
            if function != self.main {
                self.number(Origin::Written(function), Span::default());
            }
        }
        while let Some((origin, span)) = self.origins.pop_front() {
            let function = match origin {
                Origin::Written(function) => Lowering::function(self, function),
                Origin::Builtin(primitive) => Lowering::builtin(self, primitive, span),
            };
            self.program
                .functions
                .push(ssa::Function { is_collectors: self.collector.is_some(), ..function });
        }
    }

    fn number(&mut self, origin: Origin, first_use: Span) -> ssa::FunctionId {
        let next = ssa::FunctionId(self.first_number + self.numbers.len());
        *self.numbers.entry(origin).or_insert_with(|| {
            self.origins.push_back((origin, first_use));
            next
        })
    }
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(
        shared: &'b mut Shared<'a>,
        name: &str,
        heading: Span,
        own_id: Option<tree::FunctionId>,
    ) -> Self {
        let builder = Builder::new(name, heading, shared.options.purpose != Purpose::Run);
        let nodes = shared.nodes;
        let (homes, scopes, loop_exits, latest_steps) = Default::default();
        Lowering { shared, nodes, builder, own_id, homes, scopes, loop_exits, latest_steps }
    }

    fn is_main(&self) -> bool {
        self.own_id == Some(self.shared.main) && self.shared.collector.is_none()
    }

    fn operand(&mut self, id: ExprId) -> Operand {
        self.expression(id, Context::Operand)
    }

    fn arguments(&mut self, ids: &[ExprId]) -> Vec<Argument> {
        ids.iter().map(|&id| (self.operand(id), self.nodes.span(id))).collect()
    }

    fn expression(&mut self, id: ExprId, context: Context) -> Operand {
        limits::deeper(|| self.dispatch(id, context))
    }

    fn dispatch(&mut self, id: ExprId, context: Context) -> Operand {
        let tree::Expr { kind, span } = &self.nodes.exprs[id];
        let value = match kind {
            ExprKind::Let { bindings, body } => return self.bind_in_turn(bindings, *body, context),
            ExprKind::LetRec { bindings, body } => {
                return self.bind_together(bindings, *body, context);
            }
            ExprKind::If { condition, then, otherwise } => {
                return self.conditional(*condition, [*then, *otherwise], context, *span);
            }
            ExprKind::Sequence(parts) => {
                let (last, effects) = parts.split_last().expect("a sequence is not empty");
                effects.iter().for_each(|&effect| _ = self.operand(effect));
                return self.expression(*last, context);
            }
            ExprKind::Return(value) => return self.expression(*value, Context::Tail),
            ExprKind::Break(value) => return self.break_loop(*value, *span),
            ExprKind::Loop { keyword, body } => self.endless_loop(*keyword, *body, *span),
            ExprKind::Error => unreachable!("a program with errors is not lowered"),
            ExprKind::Constant(constant) => Operand::Constant(*constant),
            ExprKind::String(text) => Operand::Constant(self.shared.program.statics.string(text)),
            ExprKind::Name(_) => self.name(id),
            ExprKind::Lambda(function) => self.closure(*function, *span),
            ExprKind::And(left, right) => self.short_circuit([*left, *right], false, *span),
            ExprKind::Or(left, right) => self.short_circuit([*left, *right], true, *span),
            ExprKind::While { condition, body } => self.while_loop(*condition, *body),
            ExprKind::Assign { target, value } => self.assignment(*target, *value, *span),
            ExprKind::Tuple(fields) => {
                let fields = fields.iter().map(|&field| self.operand(field)).collect();
                self.allocate(Kind::Tuple, None, fields, *span)
            }
            ExprKind::Call { callee, arguments } => self.call(*callee, arguments, *span),
            ExprKind::Primitive(primitive, operands) => {
                let operands = self.arguments(operands);
                self.primitive(*primitive, &operands, *span)
            }
        };
        match context {
            Context::LetBody if span.start < span.end => {
                self.step(StepKind::LetResult, *span, Some(value))
            }
            Context::Tail => self.leave_function(value, *span),
            Context::Operand | Context::LetBody => {}
        }
        value
    }

    fn leave_function(&mut self, value: Operand, span: Span) {
        // The reader of a heap or a collector supplies a last expression that is in no file.
        let span = if span == Span::default() { self.builder.heading() } else { span };
        if !self.is_main() {
            self.bracket_collection(Service::LeaveCollect, span);
            self.step(StepKind::Return, span, Some(value));
            return self.builder.exit(Exit::Return(value));
        }
        let (result, status) = match self.shared.options.dialect.policy().ending {
            Ending::Print => {
                let printed = self.builder.emit(Op::Runtime(Service::Print, vec![value]), span);
                (printed, Operand::Constant(Value::count(0)))
            }
            Ending::ExitStatus => (value, value),
        };
        self.step(StepKind::End, span, Some(result));
        self.builder.check(Requirement::Number, status, span);
        self.builder.emit(Op::Runtime(Service::Exit, vec![status]), span);
        self.builder.exit(Exit::Unreachable);
    }

    fn store(&mut self, field: ssa::Field, value: Operand, span: Span) {
        if self.shared.options.user_collector.is_some() && self.shared.collector.is_none() {
            self.builder
                .emit(Op::Runtime(Service::OnStore, vec![field.object, field.index, value]), span);
        }
        self.builder.emit(Op::Store(field, value, ssa::Stored::Anything), span);
    }

    /// `code` is a closure's function and its arity.
    fn allocate(
        &mut self,
        kind: Kind,
        code: Option<(ssa::FunctionId, usize)>,
        fields: Vec<Operand>,
        span: Span,
    ) -> Operand {
        let shape = self.shared.options.layout.shape(kind, fields.len() as u64);
        let (code, arity) = code.unzip();
        let header = Header::new(kind, fields.len() as u32, arity.unwrap_or(0) as u32);
        self.builder.emit(Op::Reserve(Operand::count(shape.words() as usize)), span);
        let object = ssa::Object { shape, header, code, fields, hole: None };
        let object = self.builder.emit(Op::Construct(object), span);
        self.step(StepKind::Allocate, span, Some(object));
        object
    }

    fn step(&mut self, kind: StepKind, span: Span, value: Option<Operand>) {
        self.step_about(kind, span, value, Span::default(), span);
    }

    /// The spans are those of a [`StepSite`](garter_runtime::abi::StepSite).
    fn step_about(
        &mut self,
        kind: StepKind,
        span: Span,
        value: Option<Operand>,
        subject: Span,
        covers: Span,
    ) {
        if self.shared.options.purpose != Purpose::Trace {
            return;
        }
        let source = self.shared.source;
        let line = source.line_of(span.start);
        let arrives = self.builder.last_line() != Some(line);
        self.builder.set_last_line(Some(line));
        // Coming back to finish an expression of several lines is not a new visit to its first.
        let earlier = self.latest_steps.insert(line, span.start);
        let resumes = kind.has_value()
            && !source.is_one_line(covers)
            && earlier.is_some_and(|start| (covers.start..covers.end).contains(&start));
        let step = Step { kind, starts_line: arrives && !resumes, subject, covers };
        self.builder.emit(Op::Step(step, value), span);
    }
}
