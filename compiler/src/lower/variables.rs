//! Binding, reading and assigning variables, wherever each one lives.

use super::{Context, Lowering, Origin};
use crate::limits;
use crate::resolve::Meaning;
use crate::ssa::{self, Field, Op, Operand, Requirement, Role, ValueId};
use crate::tree::{BinderId, Binding, ExprId, Pattern};
use garter_runtime::abi::{Kind, Span, StepKind};

/// Where the current function finds a variable, or the box that holds it.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Slot(ValueId),
    Captured(Field),
}

impl Lowering<'_, '_> {
    pub(super) fn bind_in_turn(
        &mut self,
        bindings: &[Binding],
        body: ExprId,
        context: Context,
    ) -> Operand {
        self.open_scope();
        for Binding { pattern, value } in bindings {
            let span = self.nodes.pattern_span(pattern).to(self.nodes.span(*value));
            let value = self.operand(*value);
            self.bind_pattern(pattern, value, span);
        }
        self.finish_scope(body, context)
    }

    pub(super) fn open_scope(&mut self) {
        self.scopes.push((self.builder.scope, Vec::new()));
    }

    /// Evaluates `body` and ends the innermost scope.
    pub(super) fn finish_scope(&mut self, body: ExprId, context: Context) -> Operand {
        let context = if context == Context::Operand { Context::LetBody } else { context };
        let mut result = self.expression(body, context);
        let (outer, variables) = self.scopes.pop().expect("a scope is open");
        let span = self.nodes.span(body);
        if variables.contains(&result) {
            result = self.builder.emit(Op::Copy(result), span);
        }
        self.builder.scope = outer;
        self.builder.emit(Op::CloseScope(variables), span);
        result
    }

    /// `binding` is the text of the pattern with its value.
    pub(super) fn bind_pattern(&mut self, pattern: &Pattern, value: Operand, binding: Span) {
        match pattern {
            Pattern::Ignore(_) => {}
            Pattern::Name(binder) if self.state_box(*binder).is_some() => {
                self.assign(*binder, value, binding)
            }
            Pattern::Name(binder) => {
                let variable = self.bind(*binder, value);
                let name = self.nodes.binders[*binder].span;
                let shown = if self.shared.source.is_one_line(binding) { binding } else { name };
                self.step_about(StepKind::Bind, shown, Some(variable), name, binding);
            }
            Pattern::Tuple(fields, span) => {
                self.builder.check(Requirement::Tuple, value, *span);
                self.builder.check(Requirement::Length(fields.len() as u32), value, *span);
                let shape = self.shared.options.layout.shape(Kind::Tuple, fields.len() as u64);
                for (index, field) in (0..).zip(fields) {
                    let span = self.nodes.pattern_span(field);
                    let part = self.builder.emit(Op::Load(Field::fixed(value, shape, index)), span);
                    limits::deeper(|| self.bind_pattern(field, part, span));
                }
            }
        }
    }

    /// Gives `binder` a slot in the innermost scope, holding `value` or a new box for it.
    pub(super) fn bind(&mut self, binder: BinderId, mut value: Operand) -> Operand {
        if self.state_box(binder).is_some() {
            return value;
        }
        let variable = self.variable(binder, Role::Local);
        let span = variable.span;
        if variable.is_boxed {
            value = self.allocate(Kind::Box, None, vec![value], span);
        }
        let slot = self.builder.bind(variable, value);
        if let (Operand::Value(home), Some((_, variables))) = (slot, self.scopes.last_mut()) {
            variables.push(slot);
            self.homes.insert(binder, Home::Slot(home));
        }
        slot
    }

    pub(super) fn variable(&self, binder: BinderId, role: Role) -> ssa::Variable {
        let (facts, binder) =
            (self.shared.resolution.variables[binder], &self.nodes.binders[binder]);
        let plain = ssa::Variable::new(&binder.name.text, binder.span, role);
        ssa::Variable { is_assigned: facts.assigned, is_boxed: facts.is_boxed(), ..plain }
    }

    pub(super) fn name(&mut self, id: ExprId) -> Operand {
        let span = self.nodes.span(id);
        let binder = match self.shared.resolution.meanings[id] {
            Meaning::Variable(binder) => binder,
            Meaning::Builtin(primitive) => {
                let function = self.shared.number(Origin::Builtin(primitive), span);
                return Operand::Constant(
                    self.shared.program.statics.function(function, primitive.arity()),
                );
            }
        };
        let variable = self.shared.resolution.variables[binder];
        if let Some(function) =
            variable.known_function().filter(|&function| self.is_static(function))
        {
            return self.closure(function, span);
        }
        match self.holder(binder, span) {
            holder if variable.is_boxed() => self.builder.emit(Op::Load(self.inside(holder)), span),
            cell @ Operand::Value(_) if variable.assigned => self.builder.emit(Op::Get(cell), span),
            value => value,
        }
    }

    /// What a closure captures for `binder`: its value, or its box. `nil` before it is bound.
    pub(super) fn holder(&mut self, binder: BinderId, span: Span) -> Operand {
        match self.homes.get(&binder) {
            Some(&Home::Slot(slot)) => Operand::Value(slot),
            Some(&Home::Captured(field)) => self.builder.emit(Op::Load(field), span),
            None => self.state_box(binder).unwrap_or(Operand::NIL),
        }
    }

    pub(super) fn assignment(&mut self, target: ExprId, value: ExprId, span: Span) -> Operand {
        let Meaning::Variable(binder) = self.shared.resolution.meanings[target] else {
            unreachable!("the resolver rejects assignment to a built-in")
        };
        let value = self.operand(value);
        self.assign(binder, value, span);
        value
    }

    pub(super) fn assign(&mut self, binder: BinderId, value: Operand, span: Span) {
        let name = self.nodes.binders[binder].span;
        match self.holder(binder, name) {
            holder if self.shared.resolution.variables[binder].is_boxed() => {
                self.store(self.inside(holder), value, span)
            }
            cell @ Operand::Value(_) => _ = self.builder.emit(Op::Set(cell, value), span),
            Operand::Constant(_) => return,
        }
        self.step_about(StepKind::Assign, span, Some(value), name, span);
    }

    fn inside(&self, holder: Operand) -> Field {
        Field::fixed(holder, self.shared.options.layout.shape(Kind::Box, 1), 0)
    }
}
