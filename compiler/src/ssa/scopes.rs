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
}

impl Variable {
    pub fn new(name: &str, span: Span, role: Role) -> Variable {
        Variable { name: name.into(), span, role, is_assigned: false, is_boxed: false }
    }
}
