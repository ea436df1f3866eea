//! Reads Snek, the s-expression language of UCSD's garbage-collection assignment.

use super::cursor::Cursor;
use super::lexer::Kind;
use super::operators::Operator;
use crate::Diagnostic;
use crate::diagnostic::counted;
use crate::tree::*;
use garter_runtime::abi::{Span, Value};

pub fn parse(cursor: Cursor) -> Tree {
    let mut parser = Parser { cursor, in_function: false, loops: 0 };
    let (mut functions, mut parts) = (Vec::new(), Vec::new());
    while parser.cursor.kind() != Kind::End {
        if !parts.is_empty() {
            let error = parser.cursor.unexpected("the end of the program");
            parser
                .cursor
                .syntax_error(error.help("a program is its functions and then one expression"));
        }
        match (parser.cursor.peek(), parser.cursor.ahead(1).1) {
            ("(", "fun") => functions.extend(parser.function()),
            (")", _) if !parts.is_empty() => _ = parser.cursor.advance(),
            _ => parts.push(parser.expression()),
        }
    }
    if parts.is_empty() {
        parts.push(parser.cursor.missing("an expression"));
    }
    let (mut nodes, first) = (parser.cursor.nodes, parts[0]);
    let span = nodes.span(first);
    let body = nodes.add(ExprKind::Sequence(parts), span);
    let program = nodes.add(ExprKind::LetRec { bindings: functions, body }, span);
    nodes.finish("main", program)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    in_function: bool,
    /// How many enclose what is being read.
    loops: usize,
}

impl Parser<'_> {
    fn function(&mut self) -> Option<(BinderId, ExprId)> {
        let opening = self.cursor.advance();
        self.cursor.advance();
        let (start, name) = (self.cursor.span(), self.cursor.ahead(1).1);
        self.cursor.expect("(");
        let binder = self.cursor.binder(Name::function, Role::Def);
        let mut parameters = Vec::new();
        while matches!(self.cursor.kind(), Kind::Name | Kind::Keyword | Kind::Number) {
            parameters.extend(self.cursor.binder(Name::value, Role::Parameter).map(Pattern::Name));
        }
        self.cursor.close(")", start);
        let heading = self.cursor.since(start);
        self.in_function = true;
        let [body] = self.exactly(opening, "the body of a `fun`");
        self.in_function = false;
        let function = self.cursor.nodes.functions.alloc(Function {
            name: name.into(),
            heading,
            parameters,
            body,
        });
        Some((binder?, self.cursor.add(ExprKind::Lambda(function), opening)))
    }

    fn expression(&mut self) -> ExprId {
        let (start, text) = (self.cursor.span(), self.cursor.peek());
        if let Some(literal) = (text != "-").then(|| self.cursor.literal()).flatten() {
            return literal;
        }
        let kind = match text {
            "(" => Cursor::nested(self, |parser| &mut parser.cursor, Self::form),
            "input" => {
                if self.in_function {
                    self.cursor.error(
                        Diagnostic::new(start, "`input` is not allowed inside a function")
                            .help("pass it as an argument"),
                    );
                }
                self.cursor.advance();
                ExprKind::Primitive(Primitive::FirstInput, Vec::new())
            }
            _ if self.cursor.kind() == Kind::Name => return self.name(Name::value),
            _ => {
                let missing = self.cursor.missing("an expression");
                self.cursor.advance();
                return missing;
            }
        };
        self.cursor.add(kind, start)
    }

    /// Reads from `(` to its `)`.
    fn form(&mut self) -> ExprKind {
        let opening = self.cursor.advance();
        let (keyword, head) = (self.cursor.span(), self.cursor.peek());
        if self.cursor.kind() == Kind::Name {
            return ExprKind::Call {
                callee: self.name(Name::function),
                arguments: self.rest(opening),
            };
        }
        let primitive = primitive(head);
        if primitive.is_none()
            && !["let", "set!", "if", "block", "loop", "break", "vec"].contains(&head)
        {
            self.cursor.syntax_error(self.cursor.unexpected("an operator or a function's name"));
            self.rest(opening);
            return ExprKind::Error;
        }
        self.cursor.advance();
        let what = format!("`{head}`");
        match head {
            "let" => {
                let bindings = self.bindings();
                let [body] = self.exactly(opening, "the body of a `let`");
                ExprKind::Let { bindings, body }
            }
            "set!" => {
                let target = (self.cursor.kind() == Kind::Name).then(|| self.name(Name::value));
                let target = target.ok_or_else(|| self.cursor.missing("a name"));
                let [value] = self.exactly(opening, "the value of a `set!`");
                target.map_or(ExprKind::Error, |target| ExprKind::Assign { target, value })
            }
            "if" => {
                let [test, then, otherwise] = self.exactly(opening, &what);
                ExprKind::If { condition: self.is_not_false(test), then, otherwise }
            }
            "block" => match self.rest(opening) {
                parts if parts.is_empty() => {
                    self.wrong_count(opening, &what, "at least 1 expression", 0)
                }
                parts => ExprKind::Sequence(parts),
            },
            "loop" => {
                self.loops += 1;
                let [body] = self.exactly(opening, &what);
                self.loops -= 1;
                ExprKind::Loop { keyword, body }
            }
            "break" => {
                if self.loops == 0 {
                    self.cursor.error(Diagnostic::new(keyword, "`break` is outside any loop"));
                }
                let [value] = self.exactly(opening, &what);
                ExprKind::Break(value)
            }
            _ => match (primitive, self.rest(opening)) {
                (None, fields) => ExprKind::Tuple(fields),
                (Some(primitive), operands) if operands.len() == primitive.arity() => {
                    ExprKind::Primitive(primitive, operands)
                }
                (Some(primitive), operands) => self.wrong_count(
                    opening,
                    &what,
                    &counted(primitive.arity(), "expression"),
                    operands.len(),
                ),
            },
        }
    }

    fn bindings(&mut self) -> Vec<Binding> {
        let opening = self.cursor.span();
        self.cursor.expect("(");
        let mut bindings = Vec::new();
        if self.cursor.peek() != "(" {
            let error = self.cursor.unexpected("a binding");
            self.cursor
                .syntax_error(error.help("a `let` is written `(let ((name value) …) body)`"));
            // Most likely one pair of parentheses is missing.
            let binder = (self.cursor.kind() == Kind::Name)
                .then(|| self.cursor.binder(Name::value, Role::Let));
            self.rest(opening);
            let value = self.cursor.add(ExprKind::Error, opening);
            return Vec::from_iter(
                binder.flatten().map(|binder| Binding { pattern: Pattern::Name(binder), value }),
            );
        }
        while self.cursor.peek() == "(" {
            let start = self.cursor.advance();
            let pattern = self
                .cursor
                .binder(Name::value, Role::Let)
                .map_or(Pattern::Ignore(start), Pattern::Name);
            let [value] = self.exactly(start, "a binding's value");
            bindings.push(Binding { pattern, value });
        }
        self.cursor.close(")", opening);
        bindings
    }

    /// Snek's `if` takes anything but `false` as true.
    fn is_not_false(&mut self, test: ExprId) -> ExprId {
        let nodes = &mut self.cursor.nodes;
        if let ExprKind::Primitive(Primitive::Compare(_) | Primitive::SameOfOneType, _) =
            nodes.exprs[test].kind
        {
            return test;
        }
        let span = nodes.span(test);
        let no = nodes.add(ExprKind::Constant(Value::FALSE), Span { start: span.end, ..span });
        nodes.add(
            ExprKind::Primitive(Primitive::Compare(Comparison::Different), vec![test, no]),
            span,
        )
    }

    fn name(&mut self, name: fn(&str) -> Name) -> ExprId {
        let name = name(self.cursor.peek());
        let span = self.cursor.advance();
        self.cursor.nodes.add(ExprKind::Name(name), span)
    }

    /// The expressions up to the `)` that closes `opening`. A `fun` shows that it was left out.
    fn rest(&mut self, opening: Span) -> Vec<ExprId> {
        let mut parts = Vec::new();
        while !matches!((self.cursor.peek(), self.cursor.ahead(1).1), (")" | "", _) | ("(", "fun"))
        {
            parts.push(self.expression());
        }
        self.cursor.close(")", opening);
        parts
    }

    fn exactly<const COUNT: usize>(&mut self, opening: Span, what: &str) -> [ExprId; COUNT] {
        self.rest(opening).try_into().unwrap_or_else(|parts: Vec<_>| {
            let error = self.wrong_count(opening, what, &counted(COUNT, "expression"), parts.len());
            [self.cursor.add(error, opening); COUNT]
        })
    }

    fn wrong_count(&mut self, opening: Span, what: &str, wanted: &str, given: usize) -> ExprKind {
        let error = Diagnostic::new(
            self.cursor.since(opening),
            format!("invalid syntax: {what} takes {wanted}"),
        );
        self.cursor.syntax_error(error.label(format!("this has {given}")));
        ExprKind::Error
    }
}

fn primitive(head: &str) -> Option<Primitive> {
    Some(match head {
        "add1" => Primitive::Add1,
        "sub1" => Primitive::Sub1,
        "isnum" => Primitive::IsNumber,
        "isbool" => Primitive::IsBoolean,
        "isvec" => Primitive::IsTuple,
        "print" => Primitive::Print,
        "=" => Primitive::SameOfOneType,
        "make-vec" => Primitive::Array,
        "vec-get" => Primitive::Index,
        "vec-set!" => Primitive::Update,
        "vec-len" => Primitive::Length,
        "gc" => Primitive::Collect,
        "snek-printstack" => Primitive::PrintStack,
        _ => match Operator::from_symbol(head)? {
            Operator::Primitive(primitive) => primitive,
            _ => return None,
        },
    })
}
