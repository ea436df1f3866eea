//! Expressions typed at the debugger. They only read: nothing runs in the traced process.
//!
//! The syntax is Garter's, whatever the program's. An odd hexadecimal number is a pointer, as the
//! screen shows it, and `r15` is a number of bytes into the heap.

use crate::failure::{Failure, Result, refuse};
use crate::narrate::{self};
use garter_compiler::tree::{Arithmetic, Comparison, ExprId, ExprKind, Primitive, Tree};
use garter_runtime::abi::memory_map::HEAP;
use garter_runtime::abi::{Address, Kind, Value, WORD_BYTES};
use garter_tracer::{Frame, Program, Sighting, Snapshot, Variable};
use std::fmt;

const LONGEST_EXPRESSION_BYTES: usize = 1000;
/// How far down the stack a name is looked for.
pub const SEARCHED_FRAMES: usize = 10_000;
pub const WHY_OPTIMISED_OUT: &str = "the code keeps it nowhere, or only in pieces";
const FUNCTIONS: [&str; 5] = ["isNum", "isBool", "isTuple", "length", "peek"];

pub struct Expression {
    pub text: String,
    /// `text` without the `$` that gdb puts before a register.
    readable: String,
    tree: Tree,
}

pub enum Mistake {
    Unbound(String),
    OptimisedOut(String),
    Other(String),
}

type Evaluated<T> = std::result::Result<T, Mistake>;

/// The variable called `name` in the innermost frame that has one, and where its value is.
pub fn find_variable<'a>(
    snapshot: &'a Snapshot,
    name: &str,
) -> Option<(Frame, &'a Variable, Sighting)> {
    find_within(snapshot, name, SEARCHED_FRAMES)
}

/// The heap word that `text` names: an address, or a field such as `l[1]`.
pub fn word_address(text: &str, snapshot: &Snapshot) -> Result<Address> {
    let expression = Expression::parse(text)?;
    let evaluator = Evaluator { expression: &expression, snapshot, frames: SEARCHED_FRAMES };
    let address = match &expression.tree.nodes.exprs[expression.tree.root()].kind {
        ExprKind::Primitive(Primitive::Index, operands) => {
            evaluator.field(operands[0], operands[1])?
        }
        _ => address_of(evaluator.value(expression.tree.root())?, snapshot)?,
    };
    let heap_words = snapshot.program.config.fixed_heap();
    if heap_words.is_some_and(|words| address >= HEAP.plus_words(words)) {
        refuse!("{} is past the end of the heap", narrate::address(address));
    }
    Ok(address)
}

/// Where `text` points, or the word that many bytes into the heap.
pub fn target_address(text: &str, snapshot: &Snapshot) -> Result<Address> {
    let expression = Expression::parse(text)?;
    let value = expression.value(snapshot, SEARCHED_FRAMES)?;
    if value.as_number().is_some() && !text.starts_with(|first: char| first.is_ascii_digit()) {
        refuse!("{text} is the number {}, which is no object", snapshot.show(value, 40));
    }
    address_of(value, snapshot)
}

/// Where a pointer points, or the word that many bytes into the heap.
fn address_of(value: Value, snapshot: &Snapshot) -> Result<Address> {
    let address = value.heap_target().or(value.as_number().map(|offset| HEAP.plus_bytes(offset)));
    match address.filter(|address| address.heap_offset().is_some()) {
        Some(address) => Ok(Address(address.0 - address.0 % WORD_BYTES)),
        None => refuse!("{} is not in the heap", snapshot.show(value, 40)),
    }
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression> {
        if text.len() > LONGEST_EXPRESSION_BYTES {
            refuse!("an expression may have up to {LONGEST_EXPRESSION_BYTES} bytes");
        }
        let readable = text.replace('$', "");
        match garter_compiler::parse_expression(&readable) {
            Ok(tree) => Ok(Expression { text: text.trim().into(), readable, tree }),
            Err(errors) => refuse!("{}", errors.iter().next().map_or("", |first| &first.message)),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tree.nodes.exprs.values().filter_map(|expr| {
            if let ExprKind::Name(name) = &expr.kind { Some(&name.text[..]) } else { None }
        })
    }

    /// Catches a misspelling now, which would otherwise be a condition that never holds.
    pub fn check_names(&self, program: &Program) -> Result<()> {
        let variables = || program.variables().map(|variable| variable.name.as_str());
        for name in self.names() {
            let mut known =
                variables().flat_map(|variable| [variable].into_iter().chain(variable.split('-')));
            if !known.any(|known| known == name)
                && !FUNCTIONS
                    .iter()
                    .chain(&["rax", "r15"])
                    .any(|known| known.eq_ignore_ascii_case(name))
            {
                let hint = garter_compiler::nearest(name, variables());
                refuse!(
                    "the program has no variable `{name}`{}",
                    hint.map_or(String::new(), |meant| format!(": did you mean `{meant}`?"))
                );
            }
        }
        Ok(())
    }

    pub fn holds(&self, snapshot: &Snapshot) -> Evaluated<bool> {
        Evaluator { expression: self, snapshot, frames: 1 }.truth(self.tree.root())
    }

    pub fn value(&self, snapshot: &Snapshot, frames: usize) -> Evaluated<Value> {
        Evaluator { expression: self, snapshot, frames }.value(self.tree.root())
    }
}

struct Evaluator<'a> {
    expression: &'a Expression,
    snapshot: &'a Snapshot,
    /// How many frames a name is looked for in.
    frames: usize,
}

impl Evaluator<'_> {
    fn value(&self, id: ExprId) -> Evaluated<Value> {
        let expr = &self.expression.tree.nodes.exprs[id];
        let written = &self.expression.readable[expr.span.range()];
        // This comes first because in some syntaxes `a-b` is one name.
        match find_within(self.snapshot, written, self.frames) {
            Some((.., Sighting::At(address))) => return self.read(address),
            Some((.., Sighting::Constant(constant))) => return Ok(constant),
            Some(_) => return Err(Mistake::OptimisedOut(written.into())),
            None => {}
        }
        match &expr.kind {
            ExprKind::Constant(constant) => Ok(match constant.as_number() {
                Some(offset) if offset & 1 == 1 && written.starts_with("0x") => {
                    Value(HEAP.plus_bytes(offset).0)
                }
                _ => *constant,
            }),
            ExprKind::Name(name) => match name.text.to_lowercase().as_str() {
                "rax" => Ok(Value(self.snapshot.moment.registers.rax)),
                "r15" => {
                    self.number_from(Some(self.snapshot.top().heap_offset().unwrap_or(0) as i64))
                }
                _ => Err(Mistake::Unbound(name.text.to_string())),
            },
            ExprKind::And(left, right) => {
                Ok(Value::boolean(self.truth(*left)? && self.truth(*right)?))
            }
            ExprKind::Or(left, right) => {
                Ok(Value::boolean(self.truth(*left)? || self.truth(*right)?))
            }
            ExprKind::Primitive(primitive, operands) => self.primitive(*primitive, operands),
            ExprKind::Call { callee, arguments } if arguments.len() == 1 => {
                self.call(*callee, self.value(arguments[0])?)
            }
            _ => Err(unsupported()),
        }
    }

    fn primitive(&self, primitive: Primitive, operands: &[ExprId]) -> Evaluated<Value> {
        let numbers = || Ok((self.number(operands[0])?, self.number(operands[1])?));
        match primitive {
            Primitive::Not => Ok(Value::boolean(!self.truth(operands[0])?)),
            Primitive::Negate => self.number_from(self.number(operands[0])?.checked_neg()),
            Primitive::Index => self.read(self.field(operands[0], operands[1])?),
            Primitive::Arithmetic(operation) => numbers().and_then(|(a, b)| {
                self.number_from(match operation {
                    Arithmetic::Add => a.checked_add(b),
                    Arithmetic::Subtract => a.checked_sub(b),
                    Arithmetic::Multiply => a.checked_mul(b),
                    Arithmetic::Divide => a.checked_div(b),
                    Arithmetic::Remainder => a.checked_rem(b),
                })
            }),
            Primitive::Compare(comparison) => Ok(Value::boolean(match comparison {
                Comparison::Same => self.value(operands[0])? == self.value(operands[1])?,
                Comparison::Different => self.value(operands[0])? != self.value(operands[1])?,
                Comparison::Less => numbers().map(|(a, b)| a < b)?,
                Comparison::LessOrEqual => numbers().map(|(a, b)| a <= b)?,
                Comparison::Greater => numbers().map(|(a, b)| a > b)?,
                Comparison::GreaterOrEqual => numbers().map(|(a, b)| a >= b)?,
            })),
            _ => Err(unsupported()),
        }
    }

    fn call(&self, callee: ExprId, argument: Value) -> Evaluated<Value> {
        let name = &self.expression.readable[self.expression.tree.nodes.exprs[callee].span.range()];
        match name.to_lowercase().as_str() {
            "isnum" => Ok(Value::boolean(argument.as_number().is_some())),
            "isbool" => Ok(Value::boolean(argument == Value::TRUE || argument == Value::FALSE)),
            "istuple" => Ok(Value::boolean(argument == Value::NIL || self.tuple(argument).is_ok())),
            "peek" => self.read(HEAP.plus_bytes(
                argument.as_number().ok_or_else(|| self.expected("an address", argument))?,
            )),
            "length" => Ok(Value::count(self.tuple(argument)?.1.length as u32)),
            _ => Err(unsupported()),
        }
    }

    fn field(&self, tuple: ExprId, index: ExprId) -> Evaluated<Address> {
        let ((address, shape), index) = (self.tuple(self.value(tuple)?)?, self.number(index)?);
        match u64::try_from(index) {
            Ok(index) if index < shape.length => Ok(shape.field(address, index)),
            _ => Err(Mistake::Other(format!(
                "there is no field {index} in a tuple of {}",
                shape.length
            ))),
        }
    }

    fn tuple(&self, value: Value) -> Evaluated<(Address, garter_runtime::abi::Shape)> {
        let object =
            value.target().and_then(|address| Some((address, self.snapshot.shape_at(address)?)));
        object
            .filter(|(_, shape)| shape.kind == Kind::Tuple)
            .ok_or_else(|| self.expected("a tuple", value))
    }

    fn truth(&self, id: ExprId) -> Evaluated<bool> {
        match self.value(id)? {
            truth @ (Value::TRUE | Value::FALSE) => Ok(truth == Value::TRUE),
            other => Err(self.expected("a boolean", other)),
        }
    }

    fn number(&self, id: ExprId) -> Evaluated<i64> {
        let value = self.value(id)?;
        value.as_number().ok_or_else(|| self.expected("a number", value))
    }

    fn number_from(&self, result: Option<i64>) -> Evaluated<Value> {
        result
            .and_then(Value::number)
            .ok_or_else(|| Mistake::Other("overflow or division by zero".into()))
    }

    fn read(&self, address: Address) -> Evaluated<Value> {
        self.snapshot
            .value_at(address)
            .ok_or_else(|| Mistake::Other(format!("{} cannot be read", narrate::address(address))))
    }

    fn expected(&self, kind: &str, got: Value) -> Mistake {
        Mistake::Other(format!("expected {kind}, but got {}", self.snapshot.show(got, 40)))
    }
}

fn find_within<'a>(
    snapshot: &'a Snapshot,
    name: &str,
    frames: usize,
) -> Option<(Frame, &'a Variable, Sighting)> {
    snapshot.all_frames().take(frames).find_map(|frame| {
        snapshot.variable(frame, name).map(|(variable, sighting)| (frame, variable, sighting))
    })
}

fn unsupported() -> Mistake {
    Mistake::Other(format!(
        "the debugger evaluates only variables, fields, operators and {}",
        FUNCTIONS.join(", ")
    ))
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Mistake::Unbound(name) => write!(out, "no variable `{name}` is in scope here"),
            Mistake::OptimisedOut(name) => {
                write!(out, "`{name}` is optimised out here: {WHY_OPTIMISED_OUT}")
            }
            Mistake::Other(message) => out.write_str(message),
        }
    }
}

impl From<Mistake> for Failure {
    fn from(mistake: Mistake) -> Failure {
        Failure::Usage(mistake.to_string())
    }
}
