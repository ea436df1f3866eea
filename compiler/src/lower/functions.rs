//! Functions: their entries, their closures, and calls to them.

use super::variables::Home;
use super::{Context, Lowering, Origin, Shared};
use crate::resolve::Meaning;
use crate::ssa::{self, Call, Field, Op, Operand, Requirement, Role, Variable};
use crate::tree::{BinderId, ExprId, ExprKind, FunctionId, Pattern, Primitive};
use garter_runtime::abi::{Kind, Service, Span, StepKind};

impl<'a, 'b> Lowering<'a, 'b> {
    pub(super) fn function(shared: &'b mut Shared<'a>, id: FunctionId) -> ssa::Function {
        let function = &shared.nodes.functions[id];
        let mut this = Lowering::new(shared, &function.name, function.heading, Some(id));
        let is_main = this.is_main();
        this.receive_closure(id);
        let received: Vec<_> =
            function.parameters.iter().map(|pattern| this.receive(pattern)).collect();
        let kind = if is_main { StepKind::Start } else { StepKind::Call };
        let whole = function.heading.to(this.nodes.span(function.body));
        this.step_about(kind, function.heading, None, function.heading, whole);
        if is_main {
            // Nothing has run yet, so a breakpoint on the first line is still to come.
            this.builder.set_last_line(None);
            this.latest_steps.clear();
        }
        if is_main && this.shared.options.user_collector.is_some() {
            this.builder.emit(Op::Runtime(Service::StartUser, Vec::new()), function.heading);
        }
        this.bracket_collection(Service::EnterCollect, function.heading);
        this.open_scope();
        for (pattern, slot) in function.parameters.iter().zip(received) {
            this.unpack(pattern, slot);
        }
        this.finish_scope(function.body, Context::Tail);
        this.builder.finish()
    }

    /// A function that does what a built-in does. Its errors point at the built-in's first mention.
    pub(super) fn builtin(
        shared: &'b mut Shared<'a>,
        primitive: Primitive,
        span: Span,
    ) -> ssa::Function {
        let name = &shared.source.text()[span.range()];
        let mut this = Lowering::new(shared, name, span, None);
        let parameter = |name: &&str| Variable::new(name, span, Role::Parameter);
        let parameters = ["a", "b"].iter().take(primitive.arity()).map(parameter);
        let arguments: Vec<_> = parameters
            .map(|variable| (Operand::Value(this.builder.parameter(variable)), span))
            .collect();
        this.step_about(StepKind::Call, span, None, span, span);
        let result = this.primitive(primitive, &arguments, span);
        this.leave_function(result, span);
        this.builder.finish()
    }

    fn receive_closure(&mut self, id: FunctionId) {
        let resolution = self.shared.resolution;
        let captures = &resolution.captures[id];
        if captures.is_empty() {
            return;
        }
        let variable = |(index, &binder)| self.variable(binder, Role::Captured(index));
        let variables: Vec<_> = (0..).zip(captures).map(variable).collect();
        let closure = self.builder.closure(variables.into_iter());
        if let Some(&own_name) = resolution.own_names.get(id) {
            self.homes.insert(own_name, Home::Slot(closure));
        }
        for (index, &binder) in captures.iter().enumerate() {
            self.homes
                .insert(binder, Home::Captured(self.capture(Operand::Value(closure), id, index)));
        }
    }

    fn receive(&mut self, pattern: &Pattern) -> ssa::ValueId {
        let span = self.nodes.pattern_span(pattern);
        let is_assigned = matches!(*pattern, Pattern::Name(binder) if self.shared.resolution.variables[binder].assigned);
        let words = self.shared.source.text()[span.range()].split_whitespace();
        let name = words.collect::<Vec<_>>().join(" ");
        self.builder
            .parameter(Variable { is_assigned, ..Variable::new(&name, span, Role::Parameter) })
    }

    fn unpack(&mut self, pattern: &Pattern, slot: ssa::ValueId) {
        let (span, argument) = (self.nodes.pattern_span(pattern), Operand::Value(slot));
        match *pattern {
            Pattern::Name(binder) if self.shared.resolution.variables[binder].is_boxed() => {
                // The argument's own slot would otherwise keep the first value alive for ever.
                let holder = self.bind(binder, argument);
                self.builder.emit(Op::Set(argument, holder), span);
            }
            Pattern::Name(binder) => _ = self.homes.insert(binder, Home::Slot(slot)),
            _ => self.bind_pattern(pattern, argument, span),
        }
    }

    pub(super) fn is_static(&self, function: FunctionId) -> bool {
        self.shared.resolution.captures[function].is_empty()
    }

    pub(super) fn closure(&mut self, function: FunctionId, span: Span) -> Operand {
        let code = self.shared.number(Origin::Written(function), span);
        let arity = self.nodes.functions[function].parameters.len();
        if self.is_static(function) {
            return Operand::Constant(self.shared.program.statics.function(code, arity));
        }
        let captures = self.shared.resolution.captures[function].iter();
        let fields =
            captures.map(|&binder| self.holder(binder, self.nodes.binders[binder].span)).collect();
        self.allocate(Kind::Closure, Some((code, arity)), fields, span)
    }

    /// Makes a recursive group's closures with `nil` for those not yet made, then fills those in.
    pub(super) fn bind_together(
        &mut self,
        bindings: &[(BinderId, ExprId)],
        body: ExprId,
        context: Context,
    ) -> Operand {
        let resolution = self.shared.resolution;
        let (mut closures, mut assigned) = (Vec::new(), Vec::new());
        for &(binder, value) in bindings {
            match resolution.variables[binder].known_function() {
                Some(function) if self.is_static(function) => {}
                Some(function) => closures.push((binder, function)),
                None => assigned.push((binder, value)),
            }
        }
        if closures.is_empty() && assigned.is_empty() {
            return self.expression(body, context);
        }
        self.open_scope();
        for &(binder, _) in &assigned {
            self.bind(binder, Operand::NIL);
        }
        let mut gaps = Vec::new();
        for (binder, function) in closures {
            let captures = resolution.captures[function].iter().copied().enumerate();
            let unmade = captures.filter(|(_, captured)| !self.homes.contains_key(captured));
            gaps.extend(unmade.map(|(index, captured)| (binder, function, index, captured)));
            let heading = self.nodes.functions[function].heading;
            let closure = self.closure(function, heading);
            self.bind_pattern(
                &Pattern::Name(binder),
                closure,
                self.nodes.binders[binder].span.to(heading),
            );
        }
        for (binder, function, index, captured) in gaps {
            let span = self.nodes.binders[binder].span;
            let (closure, value) = (self.holder(binder, span), self.holder(captured, span));
            self.store(self.capture(closure, function, index), value, span);
            self.step(StepKind::Store, span, Some(value));
        }
        // Functions first, so that the other values can call them.
        assigned.sort_by_key(|&(_, value)| {
            !matches!(self.nodes.exprs[value].kind, ExprKind::Lambda(_))
        });
        for (binder, value) in assigned {
            let span = self.nodes.binders[binder].span.to(self.nodes.span(value));
            let value = self.operand(value);
            self.assign(binder, value, span);
        }
        self.finish_scope(body, context)
    }

    pub(super) fn call(&mut self, callee: ExprId, arguments: &[ExprId], span: Span) -> Operand {
        let resolution = self.shared.resolution;
        let known = match resolution.meanings.get(callee) {
            Some(&Meaning::Builtin(primitive)) => {
                let arguments = self.arguments(arguments);
                if let Primitive::Service(..) = primitive {
                    self.announce_call(span);
                }
                return self.primitive(primitive, &arguments, span);
            }
            Some(&Meaning::Variable(binder)) => resolution.variables[binder].known_function(),
            None => None,
        };
        let known = known
            .filter(|&function| self.nodes.functions[function].parameters.len() == arguments.len());
        let closure =
            known.is_none_or(|function| !self.is_static(function)).then(|| self.operand(callee));
        let arguments: Vec<_> = arguments.iter().map(|&argument| self.operand(argument)).collect();
        if let (None, Some(closure)) = (known, closure) {
            self.builder.check(
                Requirement::Function { arity: arguments.len() as u32 },
                closure,
                span,
            );
        }
        let target = known.map(|function| self.shared.number(Origin::Written(function), span));
        self.announce_call(span);
        if known.is_some() && known == self.own_id {
            self.tick(true, span);
        }
        let call = Call { target, closure, arguments, is_in_tail_position: false, is_tail: false };
        self.builder.emit(Op::Call(call), span)
    }

    /// So that a breakpoint on the line comes before the call, not after all that it does.
    fn announce_call(&mut self, span: Span) {
        if self.builder.last_line() != Some(self.shared.source.line_of(span.start)) {
            self.step(StepKind::Invoke, span, None);
        }
    }

    fn capture(&self, closure: Operand, function: FunctionId, index: usize) -> Field {
        let length = self.shared.resolution.captures[function].len() as u64;
        let shape = self.shared.options.layout.shape(Kind::Closure, length);
        Field::fixed(closure, shape, index)
    }
}
