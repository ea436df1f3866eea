//! The core tree, which every syntax is read into.

use garter_runtime::abi::{Service, Span, Value};
use la_arena::{Arena, Idx};

pub type ExprId = Idx<Expr>;
pub type BinderId = Idx<Binder>;
pub type FunctionId = Idx<Function>;

#[derive(Debug)]
pub struct Tree {
    pub nodes: Nodes,
    /// The whole program, as a function of no arguments.
    pub main: FunctionId,
}

#[derive(Debug, Default)]
pub struct Nodes {
    pub exprs: Arena<Expr>,
    pub binders: Arena<Binder>,
    pub functions: Arena<Function>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Empty if the reader supplied this expression and the user did not write it.
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    /// Stands where a syntax error was reported.
    Error,
    Constant(Value),
    String(String),
    Name(Name),
    Let {
        bindings: Vec<Binding>,
        body: ExprId,
    },
    /// Bindings that see each other: a group of `def`s, or a `let rec`.
    LetRec {
        bindings: Vec<(BinderId, ExprId)>,
        body: ExprId,
    },
    Lambda(FunctionId),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// Never empty.
    Sequence(Vec<ExprId>),
    While {
        condition: ExprId,
        body: ExprId,
    },
    /// Repeats `body` until a [`ExprKind::Break`] gives it a value.
    Loop {
        keyword: Span,
        body: ExprId,
    },
    /// Only inside a loop of the same function.
    Break(ExprId),
    Return(ExprId),
    /// `target` is a [`ExprKind::Name`].
    Assign {
        target: ExprId,
        value: ExprId,
    },
    Tuple(Vec<ExprId>),
    Call {
        callee: ExprId,
        arguments: Vec<ExprId>,
    },
    Primitive(Primitive, Vec<ExprId>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    pub namespace: Namespace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Values,
    /// For syntaxes in which a function and a variable may share a name.
    Functions,
}

/// A place where a name is introduced.
#[derive(Debug)]
pub struct Binder {
    pub name: Name,
    pub span: Span,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Let,
    Parameter,
    Def,
}

#[derive(Debug)]
pub struct Binding {
    pub pattern: Pattern,
    pub value: ExprId,
}

#[derive(Debug)]
pub enum Pattern {
    Name(BinderId),
    Ignore(Span),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// From the name to the end of the parameters.
    pub heading: Span,
    pub parameters: Vec<Pattern>,
    pub body: ExprId,
}

/// An operation whose operands are all evaluated first, from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Arithmetic(Arithmetic),
    /// Ordering of numbers; identity of anything, except that strings compare by content.
    Compare(Comparison),
    Negate,
    Not,
    Add1,
    Sub1,
    IsNumber,
    IsBoolean,
    IsTuple,
    Index,
    /// `(tuple, index, value)`, yielding the value.
    Store,
    /// As `Store`, yielding the tuple.
    Update,
    /// Identity, and an error if the two are of different types.
    SameOfOneType,
    Print,
    /// As `Print`, with no newline.
    Write,
    PrintStack,
    /// The first `--input`, or `false`.
    FirstInput,
    Equal,
    Array,
    Length,
    Concat,
    Input,
    Collect,
    /// Passes this many operands straight to the runtime.
    Service(Service, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Same,
    Different,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Tree {
    pub fn root(&self) -> ExprId {
        self.nodes.functions[self.main].body
    }
}

impl Nodes {
    pub(crate) fn add(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.exprs.alloc(Expr { kind, span })
    }

    pub(crate) fn span(&self, id: ExprId) -> Span {
        self.exprs[id].span
    }

    pub(crate) fn pattern_span(&self, pattern: &Pattern) -> Span {
        match pattern {
            Pattern::Name(binder) => self.binders[*binder].span,
            Pattern::Ignore(span) | Pattern::Tuple(_, span) => *span,
        }
    }

    /// Makes a tree whose outermost function is called `name`.
    pub(crate) fn finish(mut self, name: &str, body: ExprId) -> Tree {
        let mut first = body;
        while let ExprKind::LetRec { body, .. } = self.exprs[first].kind {
            first = body;
        }
        let start = self.span(first).start;
        let heading = Span { start, end: start };
        let main = Function { name: name.into(), heading, parameters: Vec::new(), body };
        Tree { main: self.functions.alloc(main), nodes: self }
    }
}

impl Name {
    pub(crate) fn value(text: &str) -> Name {
        Name { text: text.into(), namespace: Namespace::Values }
    }

    pub(crate) fn function(text: &str) -> Name {
        Name { text: text.into(), namespace: Namespace::Functions }
    }
}

impl Primitive {
    pub(crate) fn arity(self) -> usize {
        use Primitive::*;
        match self {
            Input | FirstInput | Collect | PrintStack => 0,
            Negate | Not | Add1 | Sub1 | IsNumber | IsBoolean | IsTuple | Print | Write
            | Length => 1,
            Arithmetic(_) | Compare(_) | Index | Equal | Array | Concat | SameOfOneType => 2,
            Store | Update => 3,
            Primitive::Service(_, arity) => arity,
        }
    }
}

impl Arithmetic {
    /// `None` on overflow and on division by zero.
    pub fn apply(self, left: i64, right: i64) -> Option<Value> {
        Value::number(match self {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Subtract => left.checked_sub(right),
            Arithmetic::Multiply => left.checked_mul(right),
            Arithmetic::Divide => left.checked_div(right),
            Arithmetic::Remainder => left.checked_rem(right),
        }?)
    }
}

impl Comparison {
    pub fn holds(self, left: i64, right: i64) -> bool {
        match self {
            Comparison::Same => left == right,
            Comparison::Different => left != right,
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Greater => left > right,
            Comparison::GreaterOrEqual => left >= right,
        }
    }

    /// Holds exactly when this does not.
    pub(crate) fn negated(self) -> Comparison {
        match self {
            Comparison::Same => Comparison::Different,
            Comparison::Different => Comparison::Same,
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
        }
    }

    /// Says the same of the operands the other way round.
    pub(crate) fn mirrored(self) -> Comparison {
        match self {
            Comparison::Same | Comparison::Different => self,
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        }
    }
}
