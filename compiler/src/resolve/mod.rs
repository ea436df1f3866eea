//! Ties each name to what it means, and reports the mistakes that need no running to find.

mod captures;
mod errors;

use crate::dialect::Policy;
use crate::tree::*;
use crate::{Diagnostics, limits};
use garter_runtime::abi::Span;
use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Resolution {
    /// For each [`ExprKind::Name`].
    pub meanings: ArenaMap<ExprId, Meaning>,
    pub variables: ArenaMap<BinderId, Variable>,
    /// What each function's closure holds. A function that holds nothing is static.
    pub captures: ArenaMap<FunctionId, Vec<BinderId>>,
    /// The name by which a function can reach its own closure.
    pub own_names: ArenaMap<FunctionId, BinderId>,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Variable(BinderId),
    Builtin(Primitive),
}

#[derive(Clone, Copy, Default)]
pub struct Variable {
    pub assigned: bool,
    pub captured: bool,
    /// It is part of a collector's state.
    pub is_state: bool,
    /// The function that a `def` or `let rec` gave it.
    function: Option<FunctionId>,
    /// How many functions enclose its binder.
    depth: usize,
    /// The `let`, parameter list or group that it belongs to.
    group: usize,
    /// In a `let rec`, and not yet given its value.
    pending: bool,
}

pub fn resolve(tree: &Tree, policy: &Policy, diagnostics: &mut Diagnostics) -> Resolution {
    let nodes = &tree.nodes;
    // After a syntax error scopes are guesses, so a name that is bound anywhere gets no blame.
    let doubted = nodes.binders.values().filter(|_| diagnostics.reader_was_lost);
    let mut resolver = Resolver {
        doubted: doubted.map(|binder| &binder.name).collect(),
        nodes,
        policy,
        diagnostics,
        resolution: Resolution::default(),
        visible: FxHashMap::default(),
        declared: Vec::new(),
        functions: Vec::new(),
        groups: 0,
    };
    resolver.function(tree.main);
    let mut resolution = resolver.resolution;
    captures::drop_static_functions(&mut resolution);
    resolution
}

impl Variable {
    /// The function that this variable always holds.
    pub fn known_function(self) -> Option<FunctionId> {
        self.function.filter(|_| !self.assigned)
    }

    /// Closures must share its assignments, so it lives in the heap.
    pub fn is_boxed(self) -> bool {
        self.assigned && self.captured || self.is_state
    }
}

struct Resolver<'a> {
    nodes: &'a Nodes,
    policy: &'a Policy,
    diagnostics: &'a mut Diagnostics,
    resolution: Resolution,
    visible: FxHashMap<&'a Name, BinderId>,
    /// Each binder in scope, innermost last, with the one that it hides.
    declared: Vec<(BinderId, Option<BinderId>)>,
    functions: Vec<Enclosing>,
    groups: usize,
    doubted: FxHashSet<&'a Name>,
}

/// A function that is being resolved, with the outer variables that it has used so far.
#[derive(Default)]
struct Enclosing {
    free: Vec<BinderId>,
    seen: FxHashSet<BinderId>,
}

impl<'a> Resolver<'a> {
    fn function(&mut self, id: FunctionId) {
        let function = &self.nodes.functions[id];
        self.limit_arguments(function.parameters.len(), function.heading);
        self.functions.push(Enclosing::default());
        self.scoped(|resolver, group| {
            function.parameters.iter().for_each(|pattern| resolver.pattern(pattern, group));
            resolver.expression(function.body);
        });
        let free = self.functions.pop().unwrap_or_default().free;
        self.resolution.captures.insert(id, free);
    }

    fn expression(&mut self, id: ExprId) {
        limits::deeper(|| match &self.nodes.exprs[id].kind {
            ExprKind::Error | ExprKind::Constant(_) | ExprKind::String(_) => {}
            ExprKind::Name(_) => _ = self.name(id, false),
            ExprKind::Let { bindings, body } => self.scoped(|resolver, group| {
                for binding in bindings {
                    resolver.expression(binding.value);
                    resolver.pattern(&binding.pattern, group);
                }
                resolver.expression(*body);
            }),
            ExprKind::LetRec { bindings, body } => self.scoped(|resolver, group| {
                resolver.recursive_group(bindings, group);
                resolver.expression(*body);
            }),
            ExprKind::Lambda(function) => self.function(*function),
            ExprKind::Loop { body: only, .. } | ExprKind::Break(only) | ExprKind::Return(only) => {
                self.expression(*only)
            }
            ExprKind::If { condition, then, otherwise } => {
                self.each(&[*condition, *then, *otherwise])
            }
            ExprKind::And(first, second)
            | ExprKind::Or(first, second)
            | ExprKind::While { condition: first, body: second } => self.each(&[*first, *second]),
            ExprKind::Sequence(parts) | ExprKind::Tuple(parts) | ExprKind::Primitive(_, parts) => {
                self.each(parts)
            }
            ExprKind::Assign { target, value } => {
                match self.name(*target, false) {
                    Some(Meaning::Variable(binder)) => {
                        self.resolution.variables[binder].assigned = true
                    }
                    Some(Meaning::Builtin(_)) => self.assigned_builtin(*target),
                    None => {}
                }
                self.expression(*value);
            }
            ExprKind::Call { callee, arguments } => {
                self.call(*callee, arguments.len(), self.nodes.span(id));
                self.each(arguments);
            }
        })
    }

    fn each(&mut self, ids: &[ExprId]) {
        ids.iter().for_each(|&id| self.expression(id));
    }

    fn recursive_group(&mut self, bindings: &[(BinderId, ExprId)], group: usize) {
        for &(binder, value) in bindings {
            self.declare(binder, group);
            let variable = &mut self.resolution.variables[binder];
            if let ExprKind::Lambda(function) = self.nodes.exprs[value].kind {
                (variable.function, variable.is_state) = (Some(function), false);
                self.resolution.own_names.insert(function, binder);
            } else {
                // The group's functions may capture it before it has its value.
                (variable.assigned, variable.pending) = (true, true);
            }
        }
        for &(binder, value) in bindings {
            self.expression(value);
            self.resolution.variables[binder].pending = false;
        }
    }

    fn call(&mut self, callee: ExprId, given: usize, span: Span) {
        self.limit_arguments(given, span);
        if !matches!(self.nodes.exprs[callee].kind, ExprKind::Name(_)) {
            return self.expression(callee);
        }
        match self.name(callee, true) {
            Some(Meaning::Builtin(primitive)) => {
                self.check_arity(callee, primitive.arity(), given, span, None)
            }
            Some(Meaning::Variable(binder)) if self.nodes.binders[binder].role == Role::Def => {
                if let Some(function) = self.resolution.variables[binder].function {
                    let Function { parameters, heading, .. } = &self.nodes.functions[function];
                    self.check_arity(callee, parameters.len(), given, span, Some(*heading));
                }
            }
            _ => {}
        }
    }

    fn name(&mut self, id: ExprId, called: bool) -> Option<Meaning> {
        let name = self.name_at(id);
        let builtin =
            || self.policy.builtins_in(name.namespace).find(|(text, _)| *text == name.text);
        let meaning = if let Some(&binder) = self.visible.get(name) {
            self.reach(binder, id);
            Meaning::Variable(binder)
        } else if let Some(&(_, primitive)) = builtin() {
            Meaning::Builtin(primitive)
        } else {
            self.unbound(id, called);
            return None;
        };
        self.resolution.meanings.insert(id, meaning);
        Some(meaning)
    }

    /// Notes that every function between here and `binder` must carry it.
    fn reach(&mut self, binder: BinderId, used_at: ExprId) {
        let variable = &mut self.resolution.variables[binder];
        let outside = if variable.is_state { self.functions.len() } else { variable.depth };
        let between = &mut self.functions[outside..];
        variable.captured |= !between.is_empty();
        let too_early = variable.pending && between.is_empty();
        for function in between.iter_mut().rev() {
            if !function.seen.insert(binder) {
                break;
            }
            function.free.push(binder);
        }
        if too_early {
            self.used_too_early(used_at, binder);
        }
    }

    fn pattern(&mut self, pattern: &Pattern, group: usize) {
        match pattern {
            Pattern::Name(binder) => self.declare(*binder, group),
            Pattern::Ignore(_) => {}
            Pattern::Tuple(fields, _) => {
                limits::deeper(|| fields.iter().for_each(|field| self.pattern(field, group)))
            }
        }
    }

    fn declare(&mut self, id: BinderId, group: usize) {
        let binder = &self.nodes.binders[id];
        let depth = self.functions.len();
        let is_state = self.policy.has_state && depth == 1 && binder.role == Role::Let;
        let variable = Variable { depth, group, is_state, ..Variable::default() };
        self.resolution.variables.insert(id, variable);
        let hidden = self.visible.insert(&binder.name, id);
        self.declared.push((id, hidden));
        if let Some(hidden) = hidden {
            let may_shadow = self.policy.shadowing || binder.role == Role::Parameter;
            if !may_shadow || self.resolution.variables[hidden].group == group {
                self.bound_twice(id, hidden);
            }
        }
    }

    /// Runs `within` with a new group's number, then forgets what it declared.
    fn scoped(&mut self, within: impl FnOnce(&mut Self, usize)) {
        let outer = self.declared.len();
        self.groups += 1;
        within(self, self.groups);
        for (binder, hidden) in self.declared.drain(outer..).rev() {
            let name = &self.nodes.binders[binder].name;
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
        }
    }

    fn name_at(&self, id: ExprId) -> &'a Name {
        match &self.nodes.exprs[id].kind {
            ExprKind::Name(name) => name,
            _ => unreachable!("only names are looked up"),
        }
    }
}
