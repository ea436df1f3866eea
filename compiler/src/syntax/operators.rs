//! Groups a chain of binary operators into a tree.

use super::cursor::Cursor;
use crate::tree::{Arithmetic, Comparison, ExprId, ExprKind, Nodes, Primitive};
use crate::{Diagnostic, Dialect};
use garter_runtime::abi::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Primitive(Primitive),
}

/// `first`, then each operator with the operand on its right.
pub struct Chain {
    pub first: Operand,
    pub rest: Vec<(Operator, Operand)>,
}

/// An expression, and its span with any parentheses around it.
pub type Operand = (ExprId, Span);

impl Operator {
    pub fn from_symbol(symbol: &str) -> Option<Operator> {
        let compare = |comparison| Operator::Primitive(Primitive::Compare(comparison));
        let arithmetic = |operation| Operator::Primitive(Primitive::Arithmetic(operation));
        Some(match symbol {
            "||" => Operator::Or,
            "&&" => Operator::And,
            "==" => compare(Comparison::Same),
            "!=" => compare(Comparison::Different),
            "<" => compare(Comparison::Less),
            "<=" => compare(Comparison::LessOrEqual),
            ">" => compare(Comparison::Greater),
            ">=" => compare(Comparison::GreaterOrEqual),
            "+" => arithmetic(Arithmetic::Add),
            "-" => arithmetic(Arithmetic::Subtract),
            "*" => arithmetic(Arithmetic::Multiply),
            "/" => arithmetic(Arithmetic::Divide),
            "%" => arithmetic(Arithmetic::Remainder),
            _ => return None,
        })
    }

    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Operator::Or => 0,
            Operator::And => 1,
            Operator::Primitive(Primitive::Arithmetic(Arithmetic::Add | Arithmetic::Subtract)) => 3,
            Operator::Primitive(Primitive::Arithmetic(_)) => 4,
            Operator::Primitive(_) => 2,
        }
    }

    pub fn apply(
        self,
        nodes: &mut Nodes,
        (left, first): Operand,
        (right, last): Operand,
    ) -> Operand {
        let kind = match self {
            Operator::Or => ExprKind::Or(left, right),
            Operator::And => ExprKind::And(left, right),
            Operator::Primitive(primitive) => ExprKind::Primitive(primitive, vec![left, right]),
        };
        (nodes.add(kind, first.to(last)), first.to(last))
    }
}

impl Chain {
    pub fn group(self, cursor: &mut Cursor, dialect: Dialect) -> ExprId {
        if dialect == Dialect::Undecided {
            self.reject_if_ambiguous(cursor);
        }
        let flat = matches!(dialect, Dialect::Northeastern | Dialect::Undecided);
        let level = |operator: Operator| if flat { 0 } else { operator.precedence() };
        let apply =
            |left, operator: Operator, right| operator.apply(&mut cursor.nodes, left, right);
        fold(self.first, self.rest, level, apply).0
    }

    /// The two rules agree exactly when no operator binds tighter than the one before it.
    fn reject_if_ambiguous(&self, cursor: &mut Cursor) {
        const SHOWN_OPERANDS: usize = 8;
        let rises = |pair: &[(Operator, Operand)]| pair[0].0.precedence() < pair[1].0.precedence();
        let Some(rise) = self.rest.windows(2).position(rises) else { return };
        let skipped = if self.rest.len() > SHOWN_OPERANDS { rise } else { 0 };
        let rest = &self.rest[skipped..self.rest.len().min(skipped + SHOWN_OPERANDS)];
        let first = skipped.checked_sub(1).map_or(self.first, |before| self.rest[before].1).1;
        let whole = first.to(rest[rest.len() - 1].1.1);

        let reading = |level: fn(Operator) -> u8| {
            let piece = |span: Span| (cursor.source(span).to_string(), span);
            let join = |(left, first): (String, Span), _, (right, last): (String, Span)| {
                let symbol = cursor.source(Span { start: first.end, end: last.start }).trim();
                let bare = format!("{left} {symbol} {right}");
                (if first.to(last) == whole { bare } else { format!("({bare})") }, first.to(last))
            };
            let rest = rest.iter().map(|&(operator, (_, span))| (operator, piece(span)));
            let text = fold(piece(first), rest, level, join).0;
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let error = Diagnostic::new(whole, "this can be read in two ways in a `.garter` file")
            .help(format!("Northeastern's rule gives `{:.200}`", reading(|_| 0)))
            .help(format!("Garter's precedence gives `{:.200}`", reading(Operator::precedence)))
            .help("add parentheses, or choose with `--dialect northeastern` or `--dialect garter`");
        cursor.error(error);
    }
}

/// Left-associative precedence parsing with an explicit stack, so a chain can be any length.
pub fn fold<T>(
    first: T,
    rest: impl IntoIterator<Item = (Operator, T)>,
    level: impl Fn(Operator) -> u8,
    mut apply: impl FnMut(T, Operator, T) -> T,
) -> T {
    let (mut waiting, mut right) = (Vec::new(), first);
    for (next, operand) in rest {
        while let Some((left, operator)) = waiting.pop_if(|(_, held)| level(*held) >= level(next)) {
            right = apply(left, operator, right);
        }
        waiting.push((right, next));
        right = operand;
    }
    waiting.into_iter().rfold(right, |right, (left, operator)| apply(left, operator, right))
}
