//! Tucan's statements, as core expressions.

use super::types::Type;
use super::{Parser, Typed};
use crate::Diagnostic;
use crate::syntax::lexer::Kind;
use crate::tree::{Binding, ExprId, ExprKind, Name, Pattern, Role};
use garter_runtime::abi::{Span, Value};

enum Statement {
    /// In scope for the rest of its block.
    Let(Binding, Span),
    Other(Typed),
}

impl Parser<'_> {
    /// With `yields`, the last statement gives the block its value. The result's span is that statement's.
    pub(super) fn block(&mut self, yields: bool) -> Typed {
        let (opening, depth) = (self.cursor.span(), self.scope.depth());
        self.cursor.expect("{");
        let mut statements = Vec::new();
        while !["}", "funk", ""].contains(&self.cursor.peek()) {
            let before = self.cursor.span();
            statements.push(self.nested(|parser| parser.statement(yields)));
            if self.cursor.span() == before {
                self.cursor.advance();
            }
        }
        let closing = self.cursor.span();
        self.cursor.close("}", opening);
        self.scope.unwind_to(depth);

        let returns = statements.iter().any(
            |statement| matches!(statement, Statement::Other(typed) if typed.of == Type::Never),
        );
        let last = statements.pop_if(|last| yields && matches!(last, Statement::Other(_)));
        let mut last = if let Some(Statement::Other(last)) = last {
            last
        } else {
            self.nothing(closing, yields)
        };
        last.id = self.chain(statements, last.id, opening);
        Typed { of: if returns { Type::Never } else { last.of }, ..last }
    }

    /// `statements`, then `last`, with each `let` around all that follows it.
    fn chain(&mut self, statements: Vec<Statement>, last: ExprId, start: Span) -> ExprId {
        let mut reversed = vec![last];
        let sequence = |parser: &mut Self, reversed: &mut Vec<ExprId>| {
            let parts: Vec<_> = reversed.drain(..).rev().collect();
            parser.cursor.add(ExprKind::Sequence(parts), start)
        };
        for statement in statements.into_iter().rev() {
            let id = match statement {
                Statement::Other(typed) => typed.id,
                Statement::Let(binding, keyword) => {
                    let body = sequence(self, &mut reversed);
                    self.cursor.add(ExprKind::Let { bindings: vec![binding], body }, keyword)
                }
            };
            reversed.push(id);
        }
        sequence(self, &mut reversed)
    }

    /// `yields` says whether it may turn out to be the last of a block that has a value.
    fn statement(&mut self, yields: bool) -> Statement {
        let start = self.cursor.span();
        let statement = match self.cursor.peek() {
            "if" => return Statement::Other(self.conditional(yields)),
            "for" => return Statement::Other(self.counting_loop()),
            "{" => return Statement::Other(self.block(yields)),
            "return" => {
                self.cursor.advance();
                let value = if self.cursor.peek() == ";" {
                    self.nothing(start, true)
                } else {
                    self.expression()
                };
                let wanted = *self.result.get_or_insert(value.of);
                self.require(value, wanted);
                let mut result = value.id;
                // A call that has no value to Tucan still has one to the machine.
                if value.of == Type::Nothing {
                    let nothing = self.nothing(start, true).id;
                    result = self.cursor.add(ExprKind::Sequence(vec![result, nothing]), start);
                }
                Statement::Other(self.typed(ExprKind::Return(result), start, Type::Never))
            }
            _ => self.simple_statement(),
        };
        if self.cursor.peek() != "}" {
            self.cursor.expect(";");
        }
        statement
    }

    /// A `let`, an assignment or an expression, without its `;`.
    fn simple_statement(&mut self) -> Statement {
        let start = self.cursor.span();
        if self.cursor.eat("let") {
            let name = self.cursor.peek();
            let pattern = self
                .cursor
                .binder(Name::value, Role::Let)
                .map_or(Pattern::Ignore(start), Pattern::Name);
            let declared = self.cursor.eat(":").then(|| self.written_type());
            self.cursor.expect("=");
            let value = self.expression();
            self.require(value, declared.unwrap_or(Type::Unknown));
            if (declared, value.of) == (None, Type::Nothing) {
                self.cursor
                    .error(Diagnostic::new(value.span, "type mismatch: this has no value to bind"));
            }
            self.scope.declare(name, declared.unwrap_or(value.of));
            return Statement::Let(Binding { pattern, value: value.id }, start);
        }
        if self.cursor.kind() != Kind::Name || self.cursor.ahead(1).1 != "=" {
            return Statement::Other(self.expression());
        }
        let target = self.variable();
        self.cursor.advance();
        let value = self.expression();
        self.require(value, target.of);
        Statement::Other(self.typed(
            ExprKind::Assign { target: target.id, value: value.id },
            start,
            Type::Nothing,
        ))
    }

    fn conditional(&mut self, yields: bool) -> Typed {
        let keyword = self.cursor.advance();
        let condition = self.expression();
        self.require(condition, Type::Bool);
        let then = self.block(yields);
        let otherwise = match (self.cursor.eat("else"), self.cursor.peek()) {
            (false, _) => self.nothing(self.cursor.since(keyword), false),
            (true, "if") => self.nested(|parser| parser.conditional(yields)),
            (true, _) => self.block(yields),
        };
        let kind = ExprKind::If { condition: condition.id, then: then.id, otherwise: otherwise.id };
        self.typed(kind, keyword, then.of.or(otherwise.of))
    }

    /// `for (first; condition; next) { … }`. Any of the three may be left out.
    fn counting_loop(&mut self) -> Typed {
        let (keyword, depth) = (self.cursor.advance(), self.scope.depth());
        let opening = self.cursor.span();
        self.cursor.expect("(");
        let first = (self.cursor.peek() != ";").then(|| self.simple_statement());
        self.cursor.expect(";");
        let written = (self.cursor.peek() != ";").then(|| self.expression());
        let condition = written
            .unwrap_or_else(|| self.typed(ExprKind::Constant(Value::TRUE), keyword, Type::Bool));
        self.require(condition, Type::Bool);
        self.cursor.expect(";");
        let next = (self.cursor.peek() != ")").then(|| self.simple_statement());
        self.cursor.close(")", opening);
        let body = Statement::Other(self.block(false));
        self.scope.unwind_to(depth);

        let end = self.nothing(self.cursor.since(keyword), false).id;
        let body = self.chain([body].into_iter().chain(next).collect(), end, opening);
        let repeated =
            self.typed(ExprKind::While { condition: condition.id, body }, keyword, Type::Nothing);
        let end = self.nothing(repeated.span, false).id;
        let id = self.chain(
            first.into_iter().chain([Statement::Other(repeated)]).collect(),
            end,
            keyword,
        );
        Typed {
            id,
            span: repeated.span,
            of: if written.is_none() { Type::Never } else { Type::Nothing },
        }
    }

    /// Stands for the absence of a value: at `span` if it is `shown`, and otherwise unseen at its end.
    fn nothing(&mut self, span: Span, shown: bool) -> Typed {
        let at = if shown { span } else { Span { start: span.end, ..span } };
        Typed {
            id: self.cursor.nodes.add(ExprKind::Constant(Value::count(0)), at),
            span,
            of: Type::Nothing,
        }
    }
}
