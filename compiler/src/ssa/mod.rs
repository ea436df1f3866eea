//! The control-flow graph in static single assignment form, which is all that the back end sees.
//!
//! Type checks, room for objects and debugger steps are instructions like any other. Blocks take
//! parameters in place of φs. As lowered, a variable is the result of a [`Op::Bind`], kept alive by
//! the [`Op::CloseScope`] that lists it; one that is assigned is a cell, read and written with
//! [`Op::Get`] and [`Op::Set`]. The optimiser's first pass leaves only a [`Op::Name`] of all that.

mod builder;
mod edit;
mod graph;
mod loops;
mod operands;
mod scopes;
mod statics;
pub mod verify;

pub use builder::Builder;
pub use edit::Substitution;
pub use graph::{Graph, Visit};
pub use loops::Loops;
pub use scopes::{Frame, Role, Scope, ScopeId, ScopeKind, Variable};
pub use statics::Statics;

use crate::Source;
use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::{
    Entry, Header, Kind, Layout, Service, Shape, Span, StepKind, Tag, Value,
};
use la_arena::{Arena, Idx};

pub type ValueId = Idx<Definition>;
pub type BlockId = Idx<Block>;

/// An index into [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

pub struct Program {
    /// The first is where the program starts.
    pub functions: Vec<Function>,
    pub statics: Statics,
    pub collector: Option<Collector>,
}

/// One of the user's own. Its functions come last, and its spans after the program's.
pub struct Collector {
    pub source: Source,
    pub entries: Vec<(Entry, FunctionId)>,
    /// In the order of their words.
    pub state: Vec<Variable>,
    pub phases: Vec<Value>,
}

#[derive(Clone)]
pub struct Function {
    pub parameters: Vec<ValueId>,
    /// The hidden last parameter of a function that captures variables.
    pub closure: Option<ValueId>,
    /// The variables that it starts with, each with the parameter that holds it.
    pub received: Vec<(ScopeId, ValueId)>,
    pub values: Arena<Definition>,
    pub blocks: Arena<Block>,
    /// The first is the function's own.
    pub scopes: Arena<Scope>,
    /// The blocks in use, with the entry first. As lowered they follow the source. In the optimiser
    /// all are reachable, and every edge leads forward unless it closes a loop.
    pub order: Vec<BlockId>,
    pub is_collectors: bool,
}

/// What the debugger is told about a value.
#[derive(Clone, Copy)]
pub struct Definition {
    pub span: Span,
}

#[derive(Clone)]
pub struct Block {
    /// Only a [`Exit::Jump`] leads to a block that has any.
    pub parameters: Vec<ValueId>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_scope: ScopeId,
}

#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    pub result: Option<ValueId>,
    pub span: Span,
    pub scope: ScopeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(ValueId),
    Constant(Value),
}

#[derive(Clone)]
pub enum Op {
    /// The scope is the variable's, if a debugger is to know of it.
    Bind(Option<ScopeId>, Operand),
    CloseScope(Vec<Operand>),
    Get(Operand),
    Set(Operand, Operand),
    Copy(Operand),
    /// In the code that this dominates, the variable has this value, or one that is optimised out.
    Name(ScopeId, Option<Operand>),
    /// Ends the program with an error unless the operand is as required.
    Check(Requirement, Operand),
    /// On numbers.
    Arithmetic(Arithmetic, Operand, Operand, Safety),
    /// `true` or `false`.
    Test(Test),
    /// The first if the test holds, and otherwise the second.
    Select(Test, [Operand; 2]),
    /// Of a tuple that is not a pair.
    Length(Operand),
    Load(Field),
    Store(Field, Operand, Stored),
    /// Makes room for this many words at `r15`. May collect.
    Reserve(Operand),
    /// Builds an object in reserved room.
    Construct(Object),
    Call(Call),
    /// Starts a loop that stands for a recursion.
    OpenRounds,
    /// Takes some stack for a call that goes round that loop, and so may overflow it. If the loop has
    /// several such calls, the operand is an index into [`Frame::rounds`].
    PushRound(Option<Operand>),
    /// Takes all of the loop's rounds off the stack.
    CloseRounds,
    Runtime(Service, Vec<Operand>),
    Step(Step, Option<Operand>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Requirement {
    Number,
    Boolean,
    /// And not `nil`.
    Tuple,
    /// The same, of an operand that is not likely to be a pair.
    WideTuple,
    /// The same, of an operand that is known to be a tuple or `nil`.
    NotNil,
    /// Of an operand that is known to be a tuple.
    Length(u32),
    Function {
        arity: u32,
    },
}

/// What is known about an arithmetic operation. Each says more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// It may overflow, or divide by zero.
    Checked,
    Safe,
    /// Neither operand is negative.
    Natural,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Test {
    Compare(Comparison, Operand, Operand),
    IsNumber(Operand),
    IsBoolean(Operand),
    /// Or `nil`.
    IsTuple(Operand),
}

/// A field of an object whose kind is known, by a number.
#[derive(Clone, Copy)]
pub struct Field {
    pub object: Operand,
    pub index: Operand,
    pub kind: Kind,
    /// `None` for a tuple that may or may not be a pair.
    pub tag: Option<Tag>,
    /// If not, the access fails when the index is out of range.
    pub is_in_bounds: bool,
    /// Nothing in the program stores into this object.
    pub is_immutable: bool,
}

/// What a write barrier may assume about a store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    Anything,
    NoPointer,
    /// It fills an [`Object::hole`].
    First,
}

#[derive(Clone)]
pub struct Object {
    pub shape: Shape,
    pub header: Header,
    pub code: Option<FunctionId>,
    pub fields: Vec<Operand>,
    /// A field that holds `nil` for now, and is filled before anything reads it.
    pub hole: Option<usize>,
}

#[derive(Clone)]
pub struct Call {
    /// With none, the closure's code is called.
    pub target: Option<FunctionId>,
    pub closure: Option<Operand>,
    pub arguments: Vec<Operand>,
    /// The source does nothing with its result but return it. Only the optimiser works this out.
    pub is_in_tail_position: bool,
    /// The callee takes over this frame, so control does not come back.
    pub is_tail: bool,
}

/// See [`StepSite`](garter_runtime::abi::StepSite).
#[derive(Clone, Copy)]
pub struct Step {
    pub kind: StepKind,
    pub starts_line: bool,
    pub subject: Span,
    pub covers: Span,
}

#[derive(Clone, Default)]
pub enum Exit {
    Jump(BlockId, Vec<Operand>),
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

impl Program {
    /// The file that `function` is from, given the program's own.
    pub fn source_of<'a>(&'a self, function: &Function, own: &'a Source) -> &'a Source {
        self.collector.as_ref().filter(|_| function.is_collectors).map_or(own, |it| &it.source)
    }
}

impl Function {
    pub fn entry(&self) -> BlockId {
        self.order[0]
    }

    /// The parameters, and then the closure.
    pub fn inputs(&self) -> impl Iterator<Item = ValueId> {
        self.parameters.iter().copied().chain(self.closure)
    }

    pub fn blocks_in_order(&self) -> impl DoubleEndedIterator<Item = (BlockId, &Block)> {
        self.order.iter().map(|&id| (id, &self.blocks[id]))
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks_in_order().flat_map(|(_, block)| &block.instructions)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.instructions().filter_map(|instruction| match &instruction.op {
            Op::Call(call) => Some(call),
            _ => None,
        })
    }

    /// In instructions, less those that are there only for a debugger.
    pub fn size(&self) -> usize {
        let branches =
            self.blocks_in_order().filter(|(_, block)| !matches!(block.exit, Exit::Jump(..)));
        branches.count() + self.instructions().filter(|each| !each.op.is_note()).count()
    }
}

impl Op {
    pub fn has_result(&self) -> bool {
        use Op::*;
        !matches!(
            self,
            CloseScope(_)
                | Set(..)
                | Name(..)
                | Check(..)
                | Store(..)
                | Reserve(_)
                | PushRound(_)
                | OpenRounds
                | CloseRounds
                | Step(..)
        )
    }

    /// Whether it is there only for a debugger, and so is no reason to compute its operand.
    pub fn is_note(&self) -> bool {
        matches!(self, Op::Name(..) | Op::Step(..))
    }

    /// Whether a collection can happen during it.
    pub fn is_safepoint(&self) -> bool {
        matches!(self, Op::Reserve(_) | Op::Call(_) | Op::Runtime(..))
    }
}

impl Field {
    pub fn indexed(tuple: Operand, index: Operand) -> Field {
        let (kind, tag) = (Kind::Tuple, None);
        Field { object: tuple, index, kind, tag, is_in_bounds: false, is_immutable: false }
    }

    pub fn fixed(object: Operand, shape: Shape, index: usize) -> Field {
        let field = Field::indexed(object, Operand::count(index));
        Field { kind: shape.kind, tag: Some(shape.tag()), is_in_bounds: true, ..field }
    }

    /// Bytes from a pointer with this tag to the first field.
    pub fn first_offset(&self, layout: Layout, tag: Tag) -> i64 {
        let shape = layout.shape(self.kind, if tag == Tag::Pair { 2 } else { 3 });
        shape.offset_bytes(0)
    }

    pub fn constant_index(&self) -> Option<usize> {
        self.index.number()?.try_into().ok()
    }
}

impl Call {
    /// The arguments, and then the closure.
    pub fn inputs(&self) -> impl DoubleEndedIterator<Item = Operand> {
        self.arguments.iter().copied().chain(self.closure)
    }
}

impl Exit {
    pub fn targets(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        let targets = match *self {
            Exit::Jump(target, _) => [Some(target), None],
            Exit::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Exit::Return(_) | Exit::Unreachable => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub fn retarget(&mut self, mut new: impl FnMut(BlockId) -> BlockId) {
        match self {
            Exit::Jump(target, _) => *target = new(*target),
            Exit::Branch { then, otherwise, .. } => {
                (*then, *otherwise) = (new(*then), new(*otherwise))
            }
            Exit::Return(_) | Exit::Unreachable => {}
        }
    }

    /// Turns a branch into a jump to the side that it is known to take.
    pub fn decide(&mut self, holds: bool) {
        if let Exit::Branch { then, otherwise, .. } = *self {
            *self = Exit::Jump(if holds { then } else { otherwise }, Vec::new());
        }
    }
}

impl Operand {
    pub const NIL: Operand = Operand::Constant(Value::NIL);

    pub fn count(count: usize) -> Operand {
        Operand::Constant(Value::count(count as u32))
    }

    pub fn value(self) -> Option<ValueId> {
        match self {
            Operand::Value(id) => Some(id),
            Operand::Constant(_) => None,
        }
    }

    pub fn constant(self) -> Option<Value> {
        match self {
            Operand::Value(_) => None,
            Operand::Constant(constant) => Some(constant),
        }
    }

    pub fn number(self) -> Option<i64> {
        self.constant()?.as_number()
    }
}

impl Block {
    /// Lowering leaves one without any after each exit.
    pub fn has_code(&self) -> bool {
        !matches!(self.exit, Exit::Unreachable)
            || self.instructions.iter().any(|it| !matches!(it.op, Op::CloseScope(_)))
    }
}
