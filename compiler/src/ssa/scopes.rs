//! Where in the source each instruction stands: in which inlined calls, and among which variables.
//!
//! The scopes of a function form a tree, in which a parent is older than its children. Every
//! variable opens a scope of its own.

use super::Function;
use garter_runtime::abi::Span;
use la_arena::{Arena, Idx};
use std::rc::Rc;

pub type ScopeId = Idx<Scope>;

#[derive(Clone)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// The nearest scope that is a [`Frame`], which may be this one.
    pub frame: ScopeId,
    pub kind: ScopeKind,
}

#[derive(Clone)]
pub enum ScopeKind {
    Frame(Frame),
    Variable(Variable),
}

/// A function's body, in its own right or inlined.
#[derive(Clone)]
pub struct Frame {
    pub name: Rc<str>,
    pub heading: Span,
    /// The call that it stands in for.
    pub call: Option<Span>,
    /// If it is the body of a loop that stands for a recursion: the calls that go round that loop.
    pub rounds: Vec<Span>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Rc<str>,
    pub span: Span,
    pub role: Role,
    pub is_assigned: bool,
    /// What holds it is a box, which holds the value.
    pub is_boxed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Local,
    Parameter,
    /// The hidden parameter.
    Closure,
    /// It is this field of the closure.
    Captured(u64),
}

impl Scope {
    /// Without a `parent`, the scope must be a frame.
    pub fn open(scopes: &mut Arena<Scope>, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        let frame = match (&kind, parent) {
            (ScopeKind::Variable(_), Some(parent)) => scopes[parent].frame,
            _ => Idx::from_raw((scopes.len() as u32).into()),
        };
        scopes.alloc(Scope { parent, frame, kind })
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            ScopeKind::Variable(variable) => Some(variable),
            ScopeKind::Frame(_) => None,
        }
    }
}

impl Function {
    pub fn outermost_scope(&self) -> ScopeId {
        Idx::from_raw(0.into())
    }

    /// The function whose source `scope` is in.
    pub fn frame_of(&self, scope: ScopeId) -> &Frame {
        match &self.scopes[self.scopes[scope].frame].kind {
            ScopeKind::Frame(frame) => frame,
            ScopeKind::Variable(_) => unreachable!("a scope's `frame` is one"),
        }
    }

    pub fn own_frame(&self) -> &Frame {
        self.frame_of(self.outermost_scope())
    }

    /// The frames that `scope` is in, from the innermost to the function's own.
    pub fn frames_around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        let outer = |&frame: &ScopeId| Some(self.scopes[self.scopes[frame].parent?].frame);
        std::iter::successors(Some(self.scopes[scope].frame), outer)
    }

    /// Hangs a copy of `callee`'s scopes under `parent`, with `frame` as the outermost of them.
    /// Returns the way from each scope to its copy.
    pub fn adopt_scopes(
        &mut self,
        callee: &Function,
        parent: ScopeId,
        frame: Frame,
    ) -> impl Fn(ScopeId) -> ScopeId + use<> {
        let first = Scope::open(&mut self.scopes, Some(parent), ScopeKind::Frame(frame));
        let offset = first.into_raw().into_u32();
        let copy_of =
            move |scope: ScopeId| Idx::from_raw((offset + scope.into_raw().into_u32()).into());
        for scope in callee.scopes.values().skip(1) {
            Scope::open(&mut self.scopes, scope.parent.map(copy_of), scope.kind.clone());
        }
        copy_of
    }
}

impl Variable {
    pub fn new(name: &str, span: Span, role: Role) -> Variable {
        Variable { name: name.into(), span, role, is_assigned: false, is_boxed: false }
    }
}
