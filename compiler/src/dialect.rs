//! The syntaxes, and the few rules in which they differ once a program has been read.

use crate::tree::Primitive;
use garter_runtime::abi::{Layout, Notation};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Garter,
    Northeastern,
    /// A `.garter` file that may be meant as either. It is read as Northeastern, but rejected
    /// where Garter's precedence would group it differently.
    Undecided,
}

pub(crate) struct Policy {
    /// Whether a `let` or `def` may rebind a name from further out.
    pub shadowing: bool,
    pub builtins: &'static [(&'static str, Primitive)],
    pub notation: Notation,
    pub ending: Ending,
}

/// What becomes of the program's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Print,
    ExitStatus,
}

const GARTER_BUILTINS: &[(&str, Primitive)] = &[
    ("print", Primitive::Print),
    ("add1", Primitive::Add1),
    ("sub1", Primitive::Sub1),
    ("isNum", Primitive::IsNumber),
    ("isnum", Primitive::IsNumber),
    ("isBool", Primitive::IsBoolean),
    ("isbool", Primitive::IsBoolean),
    ("isTuple", Primitive::IsTuple),
    ("istuple", Primitive::IsTuple),
    ("equal", Primitive::Equal),
    ("array", Primitive::Array),
    ("length", Primitive::Length),
    ("concat", Primitive::Concat),
    ("input", Primitive::Input),
    ("gc", Primitive::Collect),
];

impl Dialect {
    /// Every dialect, in the order of [`Dialect::code`].
    pub const ALL: &[Dialect] = &[Dialect::Garter, Dialect::Northeastern, Dialect::Undecided];

    pub fn of_path(path: &Path) -> Dialect {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("garter") => Dialect::Undecided,
            _ => Dialect::Garter,
        }
    }

    /// What `--dialect` calls it, if it can be asked for.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Dialect::Garter => Some("garter"),
            Dialect::Northeastern => Some("northeastern"),
            Dialect::Undecided => None,
        }
    }

    pub fn code(self) -> u32 {
        self as u32
    }

    pub fn default_layout(self) -> Layout {
        Layout::Bare
    }

    pub(crate) fn policy(self) -> &'static Policy {
        const GARTER: Policy = Policy {
            shadowing: false,
            builtins: GARTER_BUILTINS,
            notation: Notation::Tuples,
            ending: Ending::Print,
        };
        match self {
            Dialect::Garter => &GARTER,
            Dialect::Northeastern | Dialect::Undecided => &Policy { shadowing: true, ..GARTER },
        }
    }
}
