//! The syntaxes, and the few rules in which they differ once a program has been read.

use crate::tree::{Namespace, Primitive};
use garter_runtime::abi::{Layout, Notation, Value};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Garter,
    Northeastern,
    /// A `.garter` file that may be meant as either. It is read as Northeastern, but rejected
    /// where Garter's precedence would group it differently.
    Undecided,
    Snek,
    Tucan,
    /// No language, but a heap made by hand.
    Heap,
}

pub(crate) type Builtins = &'static [(&'static str, Primitive)];

pub(crate) struct Policy {
    /// Whether a `let` or `def` may rebind a name from further out.
    pub shadowing: bool,
    /// Whether the variables outside all functions are at fixed addresses, and not captured.
    pub has_state: bool,
    pub builtins: &'static [Builtins],
    /// Where a call looks for its function.
    pub functions: Namespace,
    pub notation: Notation,
    pub ending: Ending,
}

/// What becomes of the program's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Print,
    ExitStatus,
}

pub(crate) const GARTER: Policy = Policy {
    shadowing: false,
    has_state: false,
    builtins: &[SCALAR_BUILTINS, GARTER_BUILTINS],
    functions: Namespace::Values,
    notation: Notation::Tuples,
    ending: Ending::Print,
};

/// These touch no object, so a collector may use them too.
pub(crate) const SCALAR_BUILTINS: Builtins = &[
    ("add1", Primitive::Add1),
    ("sub1", Primitive::Sub1),
    ("isNum", Primitive::IsNumber),
    ("isnum", Primitive::IsNumber),
    ("isBool", Primitive::IsBoolean),
    ("isbool", Primitive::IsBoolean),
];

const GARTER_BUILTINS: Builtins = &[
    ("print", Primitive::Print),
    ("isTuple", Primitive::IsTuple),
    ("istuple", Primitive::IsTuple),
    ("equal", Primitive::Equal),
    ("array", Primitive::Array),
    ("length", Primitive::Length),
    ("concat", Primitive::Concat),
    ("input", Primitive::Input),
    ("gc", Primitive::Collect),
];

const TUCAN_BUILTINS: Builtins =
    &[("print_num", Primitive::Write), ("print_string", Primitive::Write)];

impl Dialect {
    /// Every dialect, in the order of [`Dialect::code`].
    pub const ALL: &[Dialect] = &[
        Dialect::Garter,
        Dialect::Northeastern,
        Dialect::Undecided,
        Dialect::Snek,
        Dialect::Tucan,
        Dialect::Heap,
    ];

    pub fn of_path(path: &Path) -> Dialect {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("garter") => Dialect::Undecided,
            Some("snek") => Dialect::Snek,
            Some("tuc") => Dialect::Tucan,
            Some("heap") => Dialect::Heap,
            _ => Dialect::Garter,
        }
    }

    /// What `--dialect` calls it, if it can be asked for.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Dialect::Garter => Some("garter"),
            Dialect::Northeastern => Some("northeastern"),
            Dialect::Snek => Some("snek"),
            Dialect::Tucan => Some("tucan"),
            Dialect::Heap => Some("heap"),
            Dialect::Undecided => None,
        }
    }

    /// By the name that an executable's description gives it.
    pub fn described_as(name: &str) -> Option<Dialect> {
        Dialect::ALL.iter().copied().find(|dialect| format!("{dialect:?}") == name)
    }

    pub fn code(self) -> u32 {
        self as u32
    }

    /// Of a program that has ended with `result`.
    pub fn exit_status(self, result: Option<Value>) -> u8 {
        let status = result
            .and_then(Value::as_number)
            .filter(|_| self.policy().ending == Ending::ExitStatus);
        status.unwrap_or(0) as u8
    }

    pub fn default_layout(self) -> Layout {
        if self == Dialect::Snek { Layout::Headed } else { Layout::Bare }
    }

    pub(crate) fn policy(self) -> &'static Policy {
        match self {
            Dialect::Garter => &GARTER,
            Dialect::Heap => &Policy { ending: Ending::ExitStatus, ..GARTER },
            Dialect::Snek => &Policy {
                shadowing: true,
                builtins: &[],
                functions: Namespace::Functions,
                notation: Notation::Vectors,
                ..GARTER
            },
            Dialect::Tucan => &Policy {
                shadowing: true,
                builtins: &[TUCAN_BUILTINS],
                functions: Namespace::Functions,
                ending: Ending::ExitStatus,
                ..GARTER
            },
            Dialect::Northeastern | Dialect::Undecided => &Policy { shadowing: true, ..GARTER },
        }
    }
}

impl Policy {
    pub fn builtins_in(
        &self,
        namespace: Namespace,
    ) -> impl Iterator<Item = &(&'static str, Primitive)> {
        self.builtins.iter().copied().flatten().filter(move |_| namespace == self.functions)
    }
}
