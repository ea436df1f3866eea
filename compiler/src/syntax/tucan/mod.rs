//! Reads Tucan, the statically typed language of Thorsten Ball's talk, and checks its types.
//!
//! Types are checked as the text is read. A function may be called before it is defined, and may
//! leave its result type out, so the text is read again until the signatures have settled.

mod expressions;
mod statements;
mod types;

use super::cursor::Cursor;
use super::lexer::Kind;
use crate::tree::*;
use crate::{Diagnostic, Diagnostics, Dialect};
use garter_runtime::abi::{Span, Value};
use types::{Scope, Signature, Signatures, Type};

/// Each reading settles one more link in a chain of calls to later, undeclared results.
const MOST_READINGS: usize = 8;

pub fn parse(text: &str, diagnostics: &mut Diagnostics) -> Tree {
    let mut signatures = Vec::new();
    let mut readings = 0;
    loop {
        let mut found = Diagnostics::default();
        let (tree, settled) = read(text, &signatures, &mut found);
        readings += 1;
        if settled == signatures || readings == MOST_READINGS {
            if let Some(&(name, _)) = settled.iter().find(|it| !signatures.contains(it)) {
                let error = crate::Diagnostic::new(name, "cannot work out this function's result");
                found.report(|| error.help("declare it, as in `-> int`"));
            }
            *diagnostics = found;
            return tree;
        }
        signatures = settled;
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    signatures: Signatures<'a>,
    scope: Scope<'a>,
    /// The current function's result, once it is declared or a `return` has shown it.
    result: Option<Type>,
}

/// An expression, its text with any parentheses, and its type.
#[derive(Clone, Copy)]
struct Typed {
    id: ExprId,
    span: Span,
    of: Type,
}

/// Returns each function's signature by the span of its name.
fn read(
    text: &str,
    known: &[(Span, Signature)],
    diagnostics: &mut Diagnostics,
) -> (Tree, Vec<(Span, Signature)>) {
    let mut signatures = types::builtins();
    signatures
        .extend(known.iter().map(|(name, signature)| (&text[name.range()], signature.clone())));
    let mut parser = Parser {
        cursor: Cursor::new(text, Dialect::Tucan, diagnostics),
        signatures,
        scope: Scope::default(),
        result: None,
    };
    let (mut functions, mut found) = (Vec::new(), Vec::new());
    while parser.cursor.kind() != Kind::End {
        if parser.cursor.peek() != "funk" {
            parser.cursor.syntax_error(parser.cursor.unexpected("`funk`"));
            parser.cursor.advance();
        } else if let Some((binder, lambda, signature)) = parser.function() {
            let name = parser.cursor.nodes.binders[binder].span;
            parser.signatures.insert(&text[name.range()], signature.clone());
            found.push((name, signature));
            functions.push((binder, lambda));
        }
    }
    let main = found.iter().find(|(name, _)| &text[name.range()] == "main");
    let (name, body) = match parser.main_as_program(main, &mut functions) {
        Some(body) => ("main", body),
        None => ("start", parser.call_main(main)),
    };
    let mut nodes = parser.cursor.nodes;
    let program = nodes.add(ExprKind::LetRec { bindings: functions, body }, nodes.span(body));
    (nodes.finish(name, program), found)
}

impl Parser<'_> {
    fn function(&mut self) -> Option<(BinderId, ExprId, Signature)> {
        let keyword = self.cursor.advance();
        let (start, name) = (self.cursor.span(), self.cursor.peek());
        let binder = self.cursor.binder(Name::function, Role::Def);
        let opening = self.cursor.span();
        self.cursor.expect("(");
        let (mut parameters, mut types) = (Vec::new(), Vec::new());
        while self.cursor.peek() != ")" {
            let (span, text) = (self.cursor.span(), self.cursor.peek());
            parameters.push(
                self.cursor
                    .binder(Name::value, Role::Parameter)
                    .map_or(Pattern::Ignore(span), Pattern::Name),
            );
            self.cursor.expect(":");
            let declared = self.written_type();
            self.scope.declare(text, declared);
            types.push((declared, self.cursor.since(span)));
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.close(")", opening);
        let heading = self.cursor.since(start);
        self.result = self.cursor.eat("->").then(|| self.written_type());
        if let (Some(declared @ (Type::Bool | Type::String)), "main") = (self.result, name) {
            self.cursor.error(Diagnostic::new(
                heading,
                format!("`main` gives the exit status, so it cannot return {declared}"),
            ));
        }

        let body = self.block(true);
        self.scope.unwind_to(0);
        let result =
            self.result.unwrap_or(if body.of == Type::Never { Type::Nothing } else { body.of });
        if result != Type::Nothing && !body.of.fits(result) {
            let error = Diagnostic::new(
                body.span,
                format!(
                    "type mismatch: `{name}` must return {result}, but can end with {}",
                    body.of
                ),
            );
            self.cursor.error(error.related(heading, "in this function"));
        }
        let function = self.cursor.nodes.functions.alloc(Function {
            name: name.into(),
            heading,
            parameters,
            body: body.id,
        });
        Some((
            binder?,
            self.cursor.add(ExprKind::Lambda(function), keyword),
            Signature { parameters: types, result },
        ))
    }

    /// Takes `main`'s body for the program's own, unless something needs `main` to be a function.
    fn main_as_program(
        &mut self,
        main: Option<&(Span, Signature)>,
        functions: &mut Vec<(BinderId, ExprId)>,
    ) -> Option<ExprId> {
        let (span, Signature { parameters, result }) = main?;
        let (nodes, name) = (&mut self.cursor.nodes, Name::function("main"));
        let is_called = nodes
            .exprs
            .values()
            .any(|expr| matches!(&expr.kind, ExprKind::Name(used) if *used == name));
        let is_unique =
            functions.iter().filter(|(binder, _)| nodes.binders[*binder].name == name).count() == 1;
        if is_called
            || !is_unique
            || !parameters.is_empty()
            || !matches!(result, Type::Int | Type::Nothing)
        {
            return None;
        }
        let (_, lambda) = functions
            .remove(functions.iter().position(|(binder, _)| nodes.binders[*binder].span == *span)?);
        let ExprKind::Lambda(function) = nodes.exprs[lambda].kind else { return None };
        let (body, end) = (nodes.functions[function].body, nodes.span(lambda).end);
        if *result == Type::Int {
            return Some(body);
        }
        let success = nodes
            .add(ExprKind::Constant(Value::count(0)), Span { start: end.saturating_sub(1), end });
        Some(nodes.add(ExprKind::Sequence(vec![body, success]), nodes.span(body)))
    }

    fn call_main(&mut self, main: Option<&(Span, Signature)>) -> ExprId {
        let Some(&(span, ref signature)) = main else {
            let error = Diagnostic::new(self.cursor.span(), "function `main` is not defined");
            self.cursor.syntax_error(error.help("execution starts at `funk main() -> int { … }`"));
            return self.cursor.add(ExprKind::Error, self.cursor.span());
        };
        let nodes = &mut self.cursor.nodes;
        let callee = nodes.add(ExprKind::Name(Name::function("main")), span);
        let call = nodes.add(ExprKind::Call { callee, arguments: Vec::new() }, span);
        if signature.result == Type::Int {
            return call;
        }
        let success = nodes.add(ExprKind::Constant(Value::count(0)), span);
        nodes.add(ExprKind::Sequence(vec![call, success]), span)
    }

    fn written_type(&mut self) -> Type {
        let named = Type::named(self.cursor.peek());
        if named.is_none() {
            self.cursor.syntax_error(self.cursor.unexpected("`int`, `bool` or `string`"));
        }
        if self.cursor.kind() != Kind::Symbol {
            self.cursor.advance();
        }
        named.unwrap_or(Type::Unknown)
    }

    fn require(&mut self, found: Typed, wanted: Type) {
        if !found.of.fits(wanted) {
            self.cursor.error(Diagnostic::new(
                found.span,
                format!("type mismatch: expected {wanted}, found {}", found.of),
            ));
        }
    }

    /// An expression that runs from `start` to the last token read.
    fn typed(&mut self, kind: ExprKind, start: Span, of: Type) -> Typed {
        Typed { id: self.cursor.add(kind, start), span: self.cursor.since(start), of }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        Cursor::nested(self, |parser| &mut parser.cursor, read)
    }
}
