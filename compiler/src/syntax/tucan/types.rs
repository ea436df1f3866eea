//! Tucan's types, and what the reader knows of them at each point.

use garter_runtime::abi::Span;
use rustc_hash::FxHashMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    String,
    /// Of a statement, or a call that yields no value.
    Nothing,
    /// Of a block that always returns.
    Never,
    /// Of something that is wrong for another reason, or not read yet. It passes every check.
    Unknown,
}

#[derive(Clone, PartialEq)]
pub struct Signature {
    pub parameters: Vec<(Type, Span)>,
    pub result: Type,
}

pub type Signatures<'a> = FxHashMap<&'a str, Signature>;

/// The types of the variables in scope.
#[derive(Default)]
pub struct Scope<'a> {
    types: FxHashMap<&'a str, Type>,
    /// Each declaration, with the type that it hides.
    declared: Vec<(&'a str, Option<Type>)>,
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        match name {
            "int" => Some(Type::Int),
            "bool" => Some(Type::Bool),
            "string" => Some(Type::String),
            _ => None,
        }
    }

    pub fn fits(self, wanted: Type) -> bool {
        self == wanted || matches!(self, Type::Never | Type::Unknown) || wanted == Type::Unknown
    }

    /// The type of an `if` whose arms have these two.
    pub fn or(self, other: Type) -> Type {
        match (self, other) {
            (Type::Never, only)
            | (only, Type::Never)
            | (Type::Unknown, only)
            | (only, Type::Unknown) => only,
            _ if self == other => self,
            _ => Type::Nothing,
        }
    }
}

pub fn builtins() -> Signatures<'static> {
    let printer = |parameter| Signature {
        parameters: vec![(parameter, Span::default())],
        result: Type::Nothing,
    };
    [("print_num", printer(Type::Int)), ("print_string", printer(Type::String))]
        .into_iter()
        .collect()
}

impl<'a> Scope<'a> {
    pub fn declare(&mut self, name: &'a str, declared: Type) {
        self.declared.push((name, self.types.insert(name, declared)));
    }

    pub fn type_of(&self, name: &str) -> Type {
        self.types.get(name).copied().unwrap_or(Type::Unknown)
    }

    pub fn depth(&self) -> usize {
        self.declared.len()
    }

    pub fn unwind_to(&mut self, depth: usize) {
        for (name, hidden) in self.declared.drain(depth..).rev() {
            self.types.insert(name, hidden.unwrap_or(Type::Unknown));
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Type::Int => "`int`",
            Type::Bool => "`bool`",
            Type::String => "`string`",
            Type::Nothing | Type::Never | Type::Unknown => "no value",
        })
    }
}
