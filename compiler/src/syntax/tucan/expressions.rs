//! Tucan's expressions, and the rules for their types.

use super::types::Type;
use super::{Parser, Typed};
use crate::Diagnostic;
use crate::syntax::lexer::Kind;
use crate::syntax::operators::{Operator, fold};
use crate::tree::{Arithmetic, Comparison, ExprKind, Name, Primitive};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Typed {
        let (first, mut rest) = (self.nested(Self::unary), Vec::new());
        while let Some(operator) = Operator::from_symbol(self.cursor.peek()) {
            self.cursor.advance();
            rest.push((operator, self.nested(Self::unary)));
        }
        fold(first, rest, Operator::precedence, |left, operator, right| {
            self.binary(left, operator, right)
        })
    }

    pub(super) fn variable(&mut self) -> Typed {
        let name = self.cursor.peek();
        let span = self.cursor.advance();
        self.typed(ExprKind::Name(Name::value(name)), span, self.scope.type_of(name))
    }

    fn binary(&mut self, left: Typed, mut operator: Operator, right: Typed) -> Typed {
        let either = if left.of == Type::Unknown { right.of } else { left.of };
        let (operands, result) =
            match operator {
                Operator::And | Operator::Or => (Type::Bool, Type::Bool),
                Operator::Primitive(Primitive::Arithmetic(Arithmetic::Add))
                    if either == Type::String =>
                {
                    operator = Operator::Primitive(Primitive::Concat);
                    (Type::String, Type::String)
                }
                Operator::Primitive(Primitive::Arithmetic(Arithmetic::Add))
                    if either == Type::Unknown =>
                {
                    (either, either)
                }
                Operator::Primitive(Primitive::Compare(
                    Comparison::Same | Comparison::Different,
                )) if either != Type::Nothing => (either, Type::Bool),
                Operator::Primitive(Primitive::Compare(_)) => (Type::Int, Type::Bool),
                Operator::Primitive(_) => (Type::Int, Type::Int),
            };
        self.require(left, operands);
        self.require(right, operands);
        let (id, span) =
            operator.apply(&mut self.cursor.nodes, (left.id, left.span), (right.id, right.span));
        Typed { id, span, of: result }
    }

    fn unary(&mut self) -> Typed {
        let (start, text, kind) = (self.cursor.span(), self.cursor.peek(), self.cursor.kind());
        if let Some(id) = self.cursor.literal() {
            let of = match kind {
                Kind::String => Type::String,
                Kind::Keyword => Type::Bool,
                _ => Type::Int,
            };
            return Typed { id, span: self.cursor.since(start), of };
        }
        match text {
            "!" | "-" => {
                let (primitive, of) = if text == "!" {
                    (Primitive::Not, Type::Bool)
                } else {
                    (Primitive::Negate, Type::Int)
                };
                self.cursor.advance();
                let operand = self.nested(Self::unary);
                self.require(operand, of);
                self.typed(ExprKind::Primitive(primitive, vec![operand.id]), start, of)
            }
            "(" => {
                self.cursor.advance();
                let inner = self.expression();
                self.cursor.close(")", start);
                Typed { span: self.cursor.since(start), ..inner }
            }
            _ if kind == Kind::Name && self.cursor.ahead(1).1 == "(" => self.call(),
            _ if kind == Kind::Name => self.variable(),
            _ => Typed { id: self.cursor.missing("an expression"), span: start, of: Type::Unknown },
        }
    }

    /// The resolver checks that the function exists and that the count is right.
    fn call(&mut self) -> Typed {
        let name = self.cursor.peek();
        let start = self.cursor.advance();
        let callee = self.cursor.add(ExprKind::Name(Name::function(name)), start);
        let (opening, mut arguments) = (self.cursor.advance(), Vec::new());
        while self.cursor.peek() != ")" {
            let argument = self.expression();
            let parameter = self
                .signatures
                .get(name)
                .and_then(|signature| signature.parameters.get(arguments.len()));
            if let Some(&(wanted, declared)) =
                parameter.filter(|(wanted, _)| !argument.of.fits(*wanted))
            {
                let error = Diagnostic::new(
                    argument.span,
                    format!("type mismatch: `{name}` expects {wanted}, found {}", argument.of),
                );
                self.cursor.error(if declared.range().is_empty() {
                    error
                } else {
                    error.related(declared, "declared here")
                });
            }
            arguments.push(argument.id);
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.cursor.close(")", opening);
        let result = self.signatures.get(name).map_or(Type::Unknown, |signature| signature.result);
        self.typed(ExprKind::Call { callee, arguments }, start, result)
    }
}
