//! The control-flow graph in static single assignment form, which is all that the back end sees.
//!
//! Type checks, room for objects and debugger steps are instructions like any other. A variable is
//! the result of a [`Op::Bind`], kept alive by the [`Op::CloseScope`] that lists it; one that is
//! assigned is a cell, read and written with [`Op::Get`] and [`Op::Set`].

mod builder;
mod statics;

pub use builder::Builder;
pub use statics::Statics;

use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::{Header, Service, Shape, Span, StepKind, Value};
use la_arena::{Arena, Idx};

pub type ValueId = Idx<Definition>;
pub type BlockId = Idx<Block>;

/// An index into [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

pub struct Program {
    /// The first is where the program starts.
    pub functions: Vec<Function>,
    pub statics: Statics,
}

pub struct Function {
    pub name: String,
    pub heading: Span,
    pub parameters: Vec<(ValueId, Variable)>,
    /// The hidden last parameter of a function that captures variables, and those variables.
    pub closure: Option<(ValueId, Vec<Variable>)>,
    pub values: Arena<Definition>,
    pub blocks: Arena<Block>,
    /// The order of the code, which follows the source. The entry is first.
    pub order: Vec<BlockId>,
}

/// What the debugger is told about a value.
pub struct Definition {
    pub span: Span,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    /// The slot holds a box, which holds the value.
    pub boxed: bool,
}

#[derive(Default)]
pub struct Block {
    /// Takes the value that each [`Exit::Jump`] here carries, in place of a φ.
    pub parameter: Option<ValueId>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
}

pub struct Instruction {
    pub op: Op,
    pub result: Option<ValueId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Value(ValueId),
    Constant(Value),
}

pub enum Op {
    OpenScope,
    Bind(Variable, Operand),
    CloseScope(Vec<ValueId>),
    Get(ValueId),
    Set(ValueId, Operand),
    Copy(Operand),
    /// Ends the program with an error unless the operand is as required.
    Check(Requirement, Operand),
    /// On numbers. Fails on overflow and on division by zero.
    Arithmetic(Arithmetic, Operand, Operand),
    /// `true` or `false`.
    Test(Test),
    /// Fails if the field is out of range.
    Load(Field),
    Store(Field, Operand),
    /// Makes room for this many words at `r15`. May collect.
    Reserve(Operand),
    /// Builds an object in reserved room.
    Construct {
        shape: Shape,
        header: Header,
        code: Option<FunctionId>,
        fields: Vec<Operand>,
    },
    /// With no `target`, calls the closure's code.
    Call {
        target: Option<FunctionId>,
        closure: Option<Operand>,
        arguments: Vec<Operand>,
    },
    Runtime(Service, Vec<Operand>),
    Step(Step, Option<Operand>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requirement {
    Number,
    Boolean,
    /// And not `nil`.
    Tuple,
    /// Of an operand that is known to be a tuple.
    Length(u32),
    Function {
        arity: u32,
    },
}

#[derive(Clone, Copy)]
pub enum Test {
    Compare(Comparison, Operand, Operand),
    IsNumber(Operand),
    IsBoolean(Operand),
    /// Or `nil`.
    IsTuple(Operand),
}

#[derive(Clone, Copy)]
pub enum Field {
    /// Of a tuple whose length is not known, by a number.
    Indexed { tuple: Operand, index: Operand },
    /// Of an object whose shape is known.
    Fixed { object: Operand, shape: Shape, index: u64 },
}

/// See [`StepSite`](garter_runtime::abi::StepSite).
#[derive(Clone, Copy)]
pub struct Step {
    pub kind: StepKind,
    pub starts_line: bool,
    pub subject: Span,
    pub covers: Span,
}

#[derive(Clone, Copy, Default)]
pub enum Exit {
    Jump(BlockId, Option<Operand>),
    Branch {
        test: Test,
        then: BlockId,
        otherwise: BlockId,
        span: Span,
    },
    Return(Operand),
    /// Control never gets to the end of this block.
    #[default]
    Unreachable,
}

impl Op {
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Op::OpenScope => Vec::new(),
            Op::CloseScope(variables) => variables.iter().copied().map(Operand::Value).collect(),
            Op::Get(cell) => vec![Operand::Value(*cell)],
            Op::Set(cell, value) => vec![Operand::Value(*cell), *value],
            Op::Bind(_, only) | Op::Copy(only) | Op::Check(_, only) | Op::Reserve(only) => {
                vec![*only]
            }
            Op::Arithmetic(_, left, right) => vec![*left, *right],
            Op::Test(test) => test.operands(),
            Op::Load(field) => field.operands(),
            Op::Store(field, value) => [field.operands(), vec![*value]].concat(),
            Op::Construct { fields: all, .. } | Op::Runtime(_, all) => all.clone(),
            Op::Call { closure, arguments, .. } => {
                closure.iter().chain(arguments).copied().collect()
            }
            Op::Step(_, value) => value.iter().copied().collect(),
        }
    }

    pub fn has_result(&self) -> bool {
        use Op::*;
        !matches!(
            self,
            OpenScope | CloseScope(_) | Set(..) | Check(..) | Store(..) | Reserve(_) | Step(..)
        )
    }
}

impl Test {
    pub fn operands(self) -> Vec<Operand> {
        match self {
            Test::Compare(_, left, right) => vec![left, right],
            Test::IsNumber(only) | Test::IsBoolean(only) | Test::IsTuple(only) => vec![only],
        }
    }
}

impl Field {
    pub fn operands(self) -> Vec<Operand> {
        match self {
            Field::Indexed { tuple, index } => vec![tuple, index],
            Field::Fixed { object, .. } => vec![object],
        }
    }
}

impl Exit {
    pub fn operands(self) -> Vec<Operand> {
        match self {
            Exit::Jump(_, value) => value.into_iter().collect(),
            Exit::Branch { test, .. } => test.operands(),
            Exit::Return(value) => vec![value],
            Exit::Unreachable => Vec::new(),
        }
    }
}

impl Operand {
    pub fn value(self) -> Option<ValueId> {
        match self {
            Operand::Value(id) => Some(id),
            Operand::Constant(_) => None,
        }
    }
}
