//! Reads Garter, and Northeastern's variant of it, by recursive descent.

use super::cursor::Cursor;
use super::lexer::Kind;
use super::operators::{Chain, Operand, Operator};
use crate::tree::*;
use crate::{Diagnostic, Dialect};
use garter_runtime::abi::{Entry, Span, Value};

pub fn parse(cursor: Cursor, dialect: Dialect) -> Tree {
    let mut parser = Parser { cursor, dialect };
    let mut parts = vec![parser.expression()];
    while parser.cursor.kind() != Kind::End {
        let error = parser.cursor.unexpected("the end of the program");
        if parser.at_expression() {
            parser
                .cursor
                .syntax_error(error.help("a program is one expression; `a; b` runs two in turn"));
            parts.push(parser.expression());
        } else {
            parser.cursor.syntax_error(error);
            parser.cursor.advance();
            if parser.at_expression() {
                parts.push(parser.expression());
            }
        }
    }
    let body = parser.sequence(parts);
    parser.cursor.nodes.finish("main", body)
}

/// `let`s and `def`s, with no expression after them.
pub fn parse_collector(cursor: Cursor) -> Tree {
    let mut parser = Parser { cursor, dialect: Dialect::Garter };
    let groups = parser.groups();
    if parser.cursor.kind() != Kind::End {
        let error = parser.cursor.unexpected("`def`");
        parser.cursor.syntax_error(
            error.help("a collector is `let … in` for its state, then `def`s, and nothing more"),
        );
    }
    let nothing = parser.cursor.nodes.add(ExprKind::Constant(Value::NIL), Span::default());
    let body = parser.enclose(groups, nothing);
    parser.cursor.nodes.finish(Entry::State.name(), body)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    dialect: Dialect,
}

impl Parser<'_> {
    fn expression(&mut self) -> ExprId {
        let mut parts = vec![self.assignment()];
        while self.cursor.eat(";") {
            parts.push(self.assignment());
        }
        self.sequence(parts)
    }

    fn sequence(&mut self, parts: Vec<ExprId>) -> ExprId {
        match parts[..] {
            [only] => only,
            _ => {
                let start = self.cursor.nodes.span(parts[0]);
                self.cursor.add(ExprKind::Sequence(parts), start)
            }
        }
    }

    fn assignment(&mut self) -> ExprId {
        let start = self.cursor.span();
        let target = self.operators();
        if self.cursor.peek() == "=" {
            let error = self.cursor.unexpected("an operator");
            self.cursor.syntax_error(error.help("`==` compares and `:=` assigns"));
            self.cursor.advance();
            self.nested(Self::assignment);
            return self.cursor.add(ExprKind::Error, start);
        }
        if !self.cursor.eat(":=") {
            return target;
        }
        let value = self.nested(Self::assignment);
        let kind = match &self.cursor.nodes.exprs[target].kind {
            ExprKind::Name(_) => ExprKind::Assign { target, value },
            ExprKind::Primitive(Primitive::Index, place) => {
                ExprKind::Primitive(Primitive::Store, vec![place[0], place[1], value])
            }
            ExprKind::Error => ExprKind::Error,
            _ => {
                let error =
                    Diagnostic::new(self.cursor.nodes.span(target), "this cannot be assigned");
                self.cursor.error(error.help("the left of `:=` is a variable or `tuple[index]`"));
                ExprKind::Error
            }
        };
        self.cursor.add(kind, start)
    }

    fn operators(&mut self) -> ExprId {
        let mut chain = Chain { first: self.operand(), rest: Vec::new() };
        while let Some(operator) = Operator::from_symbol(self.cursor.peek()) {
            self.cursor.advance();
            chain.rest.push((operator, self.operand()));
        }
        chain.group(&mut self.cursor, self.dialect)
    }

    fn operand(&mut self) -> Operand {
        let start = self.cursor.span();
        (self.nested(Self::unary), self.cursor.since(start))
    }

    fn unary(&mut self) -> ExprId {
        let start = self.cursor.span();
        let primitive = match self.cursor.peek() {
            "!" => Primitive::Not,
            "-" if self.cursor.ahead(1).0.kind != Kind::Number => Primitive::Negate,
            _ => return self.postfix(),
        };
        self.cursor.advance();
        let (operand, _) = self.operand();
        self.cursor.add(ExprKind::Primitive(primitive, vec![operand]), start)
    }

    fn postfix(&mut self) -> ExprId {
        let start = self.cursor.span();
        let mut result = self.atom();
        loop {
            let (gap, opening) = (self.cursor.gap(), self.cursor.span());
            let kind = match self.cursor.peek() {
                "(" | "[" if gap.contains('\n') => return result,
                "(" if self.is_northeastern() && !gap.is_empty() => return result,
                "(" => ExprKind::Call { callee: result, arguments: self.list(Self::expression).0 },
                "[" => {
                    self.cursor.advance();
                    let index = self.expression();
                    self.cursor.close("]", opening);
                    ExprKind::Primitive(Primitive::Index, vec![result, index])
                }
                _ => return result,
            };
            result = self.cursor.add(kind, start);
        }
    }

    fn atom(&mut self) -> ExprId {
        if let Some(literal) = self.cursor.literal() {
            return literal;
        }
        let start = self.cursor.span();
        let kind = match self.cursor.peek() {
            name if self.cursor.kind() == Kind::Name => {
                self.cursor.advance();
                ExprKind::Name(Name::value(name))
            }
            "(" => match self.list(Self::expression) {
                (fields, false) if fields.len() == 1 => return fields[0],
                (fields, _) => ExprKind::Tuple(fields),
            },
            "let" | "def" => {
                let (groups, body) = (self.groups(), self.expression());
                return self.enclose(groups, body);
            }
            "if" => self.conditional(),
            "lambda" | "λ" => {
                self.cursor.advance();
                ExprKind::Lambda(self.function("lambda", start))
            }
            "while" => {
                self.cursor.advance();
                let condition = self.expression();
                self.cursor.expect(":");
                let body = self.expression();
                self.cursor.close("end", start);
                ExprKind::While { condition, body }
            }
            "begin" => {
                self.cursor.advance();
                let body = self.expression();
                self.cursor.close("end", start);
                return body;
            }
            _ => return self.cursor.missing("an expression"),
        };
        self.cursor.add(kind, start)
    }

    /// Reads `(item, …)`, and says whether a comma came last.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> T) -> (Vec<T>, bool) {
        let opening = self.cursor.span();
        self.cursor.expect("(");
        let (mut items, mut comma) = (Vec::new(), false);
        while self.cursor.peek() != ")" && (items.is_empty() || comma) {
            items.push(item(self));
            comma = self.cursor.eat(",");
        }
        self.cursor.close(")", opening);
        (items, comma)
    }

    fn conditional(&mut self) -> ExprKind {
        let keyword = self.cursor.advance();
        let condition = self.expression();
        self.cursor.expect(":");
        let then = self.expression();
        let has_else = self.cursor.peek() == "else";
        self.cursor.close("else", keyword);
        // A `def` here is far more likely to be the next function than the branch.
        if !has_else
            && self.cursor.peek() != ":"
            && (!self.at_expression() || self.cursor.peek() == "def")
        {
            let otherwise = self.cursor.add(ExprKind::Error, keyword);
            return ExprKind::If { condition, then, otherwise };
        }
        self.cursor.expect(":");
        ExprKind::If { condition, then, otherwise: self.expression() }
    }

    /// Reads a run of `let … in` and `def …` in a loop, so that its length is not nesting.
    fn groups(&mut self) -> Vec<(Span, Group)> {
        let mut groups = Vec::new();
        loop {
            let start = self.cursor.span();
            match self.cursor.peek() {
                "let" => groups.push((start, self.let_group())),
                "def" => groups.push((start, self.def_group())),
                _ => return groups,
            }
        }
    }

    fn enclose(&mut self, groups: Vec<(Span, Group)>, body: ExprId) -> ExprId {
        groups.into_iter().rfold(body, |body, (start, group)| {
            let kind = match group {
                Group::InTurn(bindings) => ExprKind::Let { bindings, body },
                Group::Together(bindings) => ExprKind::LetRec { bindings, body },
            };
            self.cursor.add(kind, start)
        })
    }

    fn let_group(&mut self) -> Group {
        let keyword = self.cursor.advance();
        let recursive = self.cursor.peek() == "rec" && self.cursor.ahead(1).1 != "=";
        if recursive {
            self.cursor.advance();
        }
        let mut bindings = Vec::new();
        loop {
            let pattern = self.pattern(Role::Let);
            self.cursor.expect("=");
            let value = self.expression();
            self.name_lambda(&pattern, value);
            bindings.push(Binding { pattern, value });
            if self.cursor.kind() == Kind::Name && self.cursor.ahead(1).1 == "=" {
                self.cursor.syntax_error(self.cursor.unexpected("`,` or `in`"));
            } else if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.close("in", keyword);
        if recursive { self.recursive(bindings) } else { Group::InTurn(bindings) }
    }

    fn recursive(&mut self, bindings: Vec<Binding>) -> Group {
        let mut named = Vec::new();
        for Binding { pattern, value } in bindings {
            let Expr { kind, span } = &self.cursor.nodes.exprs[value];
            if self.is_northeastern() && !matches!(kind, ExprKind::Lambda(_) | ExprKind::Error) {
                self.cursor.error(Diagnostic::new(*span, "`let rec` binds only lambdas"));
            }
            match pattern {
                Pattern::Name(binder) => named.push((binder, value)),
                Pattern::Ignore(span) | Pattern::Tuple(_, span) => {
                    self.cursor.error(Diagnostic::new(span, "`let rec` binds only plain names"));
                }
            }
        }
        Group::Together(named)
    }

    /// So that the stack shows `f`, not `lambda`, for `let f = lambda …`.
    fn name_lambda(&mut self, pattern: &Pattern, value: ExprId) {
        let nodes = &mut self.cursor.nodes;
        if let (Pattern::Name(binder), ExprKind::Lambda(function)) =
            (pattern, &nodes.exprs[value].kind)
        {
            nodes.functions[*function].name = nodes.binders[*binder].name.text.clone();
        }
    }

    fn def_group(&mut self) -> Group {
        let mut bindings = Vec::new();
        loop {
            let keyword = self.cursor.advance();
            let (start, name) = (self.cursor.span(), self.cursor.peek());
            let binder = self.cursor.binder(Name::value, Role::Def);
            let function = self.function(name, start);
            let lambda = self.cursor.add(ExprKind::Lambda(function), keyword);
            bindings.extend(binder.map(|binder| (binder, lambda)));
            let joined = self.cursor.ahead(1).1 == "def" && self.cursor.eat("and");
            if !joined && (self.is_northeastern() || self.cursor.peek() != "def") {
                break;
            }
        }
        self.cursor.eat("in");
        Group::Together(bindings)
    }

    /// Reads `(parameters): body`.
    fn function(&mut self, name: &str, start: Span) -> FunctionId {
        let parameters = match self.cursor.peek() {
            ":" if self.is_northeastern() && name == "lambda" => Vec::new(),
            _ => self.list(|parser| parser.pattern(Role::Parameter)).0,
        };
        let heading = self.cursor.since(start);
        self.cursor.expect(":");
        let body = self.expression();
        self.cursor.nodes.functions.alloc(Function { name: name.into(), heading, parameters, body })
    }

    fn pattern(&mut self, role: Role) -> Pattern {
        if self.is_northeastern() && self.cursor.ahead(1).0.kind == Kind::Name {
            self.cursor.eat("shadow");
        }
        let start = self.cursor.span();
        match self.cursor.peek() {
            "_" => Pattern::Ignore(self.cursor.advance()),
            "(" => match self.nested(|parser| parser.list(|parser| parser.pattern(role))) {
                (mut fields, false) if fields.len() == 1 && !self.is_northeastern() => {
                    fields.remove(0)
                }
                (fields, _) => Pattern::Tuple(fields, self.cursor.since(start)),
            },
            _ => {
                self.cursor.binder(Name::value, role).map_or(Pattern::Ignore(start), Pattern::Name)
            }
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        Cursor::nested(self, |parser| &mut parser.cursor, read)
    }

    fn at_expression(&self) -> bool {
        match self.cursor.kind() {
            Kind::Name | Kind::Number | Kind::String => true,
            Kind::Keyword => !["in", "else", "end"].contains(&self.cursor.peek()),
            _ => ["(", "!", "-"].contains(&self.cursor.peek()),
        }
    }

    fn is_northeastern(&self) -> bool {
        self.dialect != Dialect::Garter
    }
}

enum Group {
    InTurn(Vec<Binding>),
    Together(Vec<(BinderId, ExprId)>),
}
