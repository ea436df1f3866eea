//! The wording of the resolver's diagnostics. Courses' tests look for some of these words.

use super::Resolver;
use crate::diagnostic::{counted, habit};
use crate::tree::{BinderId, ExprId, Function, Role};
use crate::{Diagnostic, limits};
use garter_runtime::abi::Span;

impl Resolver<'_> {
    pub(super) fn unbound(&mut self, id: ExprId, called: bool) {
        let (name, span) = (self.name_at(id), self.nodes.span(id));
        if self.doubted.contains(name) {
            return;
        }
        self.diagnostics.report(|| {
            let text = &name.text;
            let error = if called {
                Diagnostic::new(span, format!("function `{text}` is not defined"))
                    .label("unbound name")
            } else {
                Diagnostic::new(span, format!("unbound variable `{text}`")).label("not in scope")
            };
            if let Some(advice) = habit(text) {
                return error.help(advice);
            }
            let is_own_name = |function: &Function| {
                function.name == *text
                    && self.nodes.span(function.body).range().contains(&(span.start as usize))
            };
            if self.nodes.functions.values().any(is_own_name) && called {
                return error.help("a function that calls itself needs `def` or `let rec`");
            }
            let mut namesakes = self.nodes.binders.values().filter(|binder| binder.name == *name);
            if let Some(namesake) = namesakes.next() {
                return error
                    .related(namesake.span, format!("this `{text}` is out of scope there"));
            }
            let in_scope = self.visible.keys().filter(|other| other.namespace == name.namespace);
            let builtins = self.policy.builtins_in(name.namespace).map(|(text, _)| *text);
            let constants = ["true", "false"].into_iter().filter(|_| !called);
            let candidates =
                in_scope.map(|other| other.text.as_str()).chain(builtins).chain(constants);
            error.suggest(text, candidates)
        });
    }

    pub(super) fn bound_twice(&mut self, second: BinderId, first: BinderId) {
        let (binder, first) = (&self.nodes.binders[second], &self.nodes.binders[first]);
        let kind = match binder.role {
            Role::Parameter => "duplicate parameter",
            Role::Def => "duplicate function",
            Role::Let if self.policy.shadowing => "duplicate binding",
            Role::Let => "shadow binding",
        };
        self.diagnostics.report(|| {
            Diagnostic::new(binder.span, format!("{kind}: `{}` is bound already", binder.name.text))
                .label("bound again here")
                .related(first.span, "first bound here")
                .help("choose another name")
        });
    }

    pub(super) fn check_arity(
        &mut self,
        callee: ExprId,
        takes: usize,
        given: usize,
        call: Span,
        definition: Option<Span>,
    ) {
        if takes == given {
            return;
        }
        let (name, takes) = (&self.name_at(callee).text, counted(takes, "argument"));
        let error = Diagnostic::new(call, format!("arity mismatch: `{name}` takes {takes}"))
            .label(format!("given {given}"));
        self.diagnostics.report(|| match definition {
            Some(heading) => error.related(heading, "defined here"),
            None => error,
        });
    }

    pub(super) fn limit_arguments(&mut self, count: usize, span: Span) {
        if count > limits::ARGUMENTS {
            let message = format!("too many arguments: the limit is {}", limits::ARGUMENTS);
            self.diagnostics.report(|| Diagnostic::new(span, message).help("pass a tuple instead"));
        }
    }

    pub(super) fn assigned_builtin(&mut self, target: ExprId) {
        let message = format!("`{}` is built in and cannot be assigned", self.name_at(target).text);
        self.diagnostics.report(|| Diagnostic::new(self.nodes.span(target), message));
    }

    pub(super) fn used_too_early(&mut self, used_at: ExprId, binder: BinderId) {
        let message = format!("`{}` is used before it has a value", self.name_at(used_at).text);
        self.diagnostics.report(|| {
            Diagnostic::new(self.nodes.span(used_at), message)
                .related(self.nodes.binders[binder].span, "bound by this `let rec`")
                .help("to make a cycle, build the tuple first and then store into it with `:=`")
        });
    }
}
