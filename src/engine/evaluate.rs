//! Expressions typed at the debugger. They only read: nothing runs in the traced process.
//!
//! The syntax is Garter's, whatever the program's. An odd hexadecimal number is a pointer, as the
//! screen shows it, and `r15` is a number of bytes into the heap.

use super::error::{Expected, Mistake};
use garter_compiler::tree::{Arithmetic, Comparison, ExprId, ExprKind, Primitive, Tree};
use garter_runtime::abi::{Address, Kind, Shape, Value, WORD_BYTES};
use garter_tracer::{Frame, Sighting, Snapshot, Variable};

pub const LONGEST_EXPRESSION_BYTES: usize = 1000;
pub const FUNCTIONS: [&str; 5] = ["isNum", "isBool", "isTuple", "length", "peek"];

pub struct Expression {
    pub text: String,
    /// `text` without the `$` that gdb puts before a register.
    readable: String,
    tree: Tree,
}

/// Where a name is looked for.
#[derive(Clone, Copy)]
enum Reach {
    /// In the running function, and if that is a collector's, in the one that waits for it.
    Innermost,
    WholeStack,
}

type Evaluated<T> = Result<T, Mistake>;

/// The variable called `name` in the innermost frame that has one, and where its value is.
pub fn find_variable<'a>(
    snapshot: &'a Snapshot,
    name: &str,
) -> Option<(Frame, &'a Variable, Sighting)> {
    find_within(snapshot, name, Reach::WholeStack)
}

/// The heap word that `expression` names: an address, or a field such as `l[1]`.
pub fn word_address(expression: &Expression, snapshot: &Snapshot) -> Evaluated<Address> {
    let evaluator = Evaluator { expression, snapshot, reach: Reach::WholeStack };
    if let Some([tuple, index]) = expression.as_field() {
        return evaluator.field(tuple, index);
    }
    let address = address_of(expression.value(snapshot)?, snapshot)?;
    let heap_words = snapshot.program.fixed_heap_words;
    if heap_words.is_some_and(|words| address >= snapshot.heap_word(words)) {
        return Err(Mistake::PastHeapEnd(snapshot.encoding().offset(address)));
    }
    Ok(address)
}

/// Where `text` points, or the word that many bytes into the heap.
pub fn target_address(text: &str, snapshot: &Snapshot) -> Evaluated<Address> {
    let expression = Expression::parse(text)?;
    let value = expression.value(snapshot)?;
    if snapshot.encoding().as_number(value).is_some()
        && !text.starts_with(|first: char| first.is_ascii_digit())
    {
        return Err(Mistake::NumberIsNoObject {
            text: text.into(),
            shown: snapshot.show(value, 40),
        });
    }
    address_of(value, snapshot)
}

/// Where a pointer points, or the word that many bytes into the heap.
fn address_of(value: Value, snapshot: &Snapshot) -> Evaluated<Address> {
    let address = snapshot.heap_target(value).or(snapshot.numbered_address(value));
    match address.filter(|&address| snapshot.is_in_heap(address)) {
        Some(address) => Ok(Address(address.0 - address.0 % WORD_BYTES)),
        None => Err(Mistake::OutsideHeap { shown: snapshot.show(value, 40) }),
    }
}

impl Expression {
    pub fn parse(text: &str) -> Evaluated<Expression> {
        if text.len() > LONGEST_EXPRESSION_BYTES {
            return Err(Mistake::ExpressionTooLong);
        }
        let readable = text.replace('$', "");
        match garter_compiler::parse_expression(&readable) {
            Ok(tree) => Ok(Expression { text: text.trim().into(), readable, tree }),
            Err(errors) => {
                Err(Mistake::Syntax(errors.iter().next().map_or("", |first| &first.message).into()))
            }
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tree.nodes.exprs.values().filter_map(|expr| {
            if let ExprKind::Name(name) = &expr.kind { Some(&name.text[..]) } else { None }
        })
    }

    /// Its names, without those of the debugger's own functions where they are called.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        let exprs = &self.tree.nodes.exprs;
        let is_called = |span| {
            exprs.values().any(
                |it| matches!(it.kind, ExprKind::Call { callee, .. } if exprs[callee].span == span),
            )
        };
        let is_function = |name: &str| FUNCTIONS.iter().any(|it| it.eq_ignore_ascii_case(name));
        exprs.values().filter_map(move |expr| match &expr.kind {
            ExprKind::Name(name) if !(is_function(&name.text) && is_called(expr.span)) => {
                Some(&name.text[..])
            }
            _ => None,
        })
    }

    /// The tuple and the index, if it is a field.
    pub fn as_field(&self) -> Option<[ExprId; 2]> {
        match &self.tree.nodes.exprs[self.tree.root()].kind {
            ExprKind::Primitive(Primitive::Index, operands) => Some([operands[0], operands[1]]),
            _ => None,
        }
    }

    pub fn holds(&self, snapshot: &Snapshot) -> Evaluated<bool> {
        Evaluator { expression: self, snapshot, reach: Reach::Innermost }.truth(self.tree.root())
    }

    pub fn value(&self, snapshot: &Snapshot) -> Evaluated<Value> {
        Evaluator { expression: self, snapshot, reach: Reach::WholeStack }.value(self.tree.root())
    }
}

struct Evaluator<'a> {
    expression: &'a Expression,
    snapshot: &'a Snapshot,
    reach: Reach,
}

impl Evaluator<'_> {
    fn value(&self, id: ExprId) -> Evaluated<Value> {
        let (expr, encoding) = (&self.expression.tree.nodes.exprs[id], self.snapshot.encoding());
        let written = &self.expression.readable[expr.span.range()];
        // This comes first because in some syntaxes `a-b` is one name.
        match find_within(self.snapshot, written, self.reach) {
            Some((.., Sighting::At(address))) => return self.read(address),
            Some((.., Sighting::Constant(constant))) => return Ok(constant),
            Some(_) => return Err(Mistake::OptimisedOut(written.into())),
            None => {}
        }
        match &expr.kind {
            ExprKind::Constant(constant) => {
                let value = encoding.constant(*constant).ok_or(Mistake::Arithmetic)?;
                let is_pointer =
                    |address: &Address| written.starts_with("0x") && address.0 % 2 == 1;
                Ok(self
                    .snapshot
                    .numbered_address(value)
                    .filter(is_pointer)
                    .map_or(value, |it| Value(it.0)))
            }
            ExprKind::Name(name) => match name.text.to_lowercase().as_str() {
                "rax" => Ok(Value(self.snapshot.registers().rax)),
                "r15" => self.number_from(Some(
                    encoding.heap_offset(self.snapshot.top()).unwrap_or(0) as i64,
                )),
                _ => Err(Mistake::Unbound(name.text.to_string())),
            },
            ExprKind::And(left, right) => {
                Ok(encoding.boolean(self.truth(*left)? && self.truth(*right)?))
            }
            ExprKind::Or(left, right) => {
                Ok(encoding.boolean(self.truth(*left)? || self.truth(*right)?))
            }
            ExprKind::Primitive(primitive, operands) => self.primitive(*primitive, operands),
            ExprKind::Call { callee, arguments } if arguments.len() == 1 => {
                self.call(*callee, self.value(arguments[0])?)
            }
            _ => Err(Mistake::Unsupported),
        }
    }

    fn primitive(&self, primitive: Primitive, operands: &[ExprId]) -> Evaluated<Value> {
        let encoding = self.snapshot.encoding();
        let numbers = || Ok((self.number(operands[0])?, self.number(operands[1])?));
        match primitive {
            Primitive::Not => Ok(encoding.boolean(!self.truth(operands[0])?)),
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
            Primitive::Compare(comparison) => Ok(encoding.boolean(match comparison {
                Comparison::Same => self.value(operands[0])? == self.value(operands[1])?,
                Comparison::Different => self.value(operands[0])? != self.value(operands[1])?,
                Comparison::Less => numbers().map(|(a, b)| a < b)?,
                Comparison::LessOrEqual => numbers().map(|(a, b)| a <= b)?,
                Comparison::Greater => numbers().map(|(a, b)| a > b)?,
                Comparison::GreaterOrEqual => numbers().map(|(a, b)| a >= b)?,
            })),
            _ => Err(Mistake::Unsupported),
        }
    }

    fn call(&self, callee: ExprId, argument: Value) -> Evaluated<Value> {
        let name = &self.expression.readable[self.expression.tree.nodes.exprs[callee].span.range()];
        let encoding = self.snapshot.encoding();
        match name.to_lowercase().as_str() {
            "isnum" => Ok(encoding.boolean(encoding.as_number(argument).is_some())),
            "isbool" => Ok(encoding.boolean(encoding.as_boolean(argument).is_some())),
            "istuple" => {
                Ok(encoding.boolean(argument == encoding.nil || self.tuple(argument).is_ok()))
            }
            "peek" => self.read(
                self.snapshot
                    .numbered_address(argument)
                    .ok_or_else(|| self.expected(Expected::Address, argument))?,
            ),
            "length" => self.number_from(Some(self.tuple(argument)?.1.length as i64)),
            _ => Err(Mistake::Unsupported),
        }
    }

    fn field(&self, tuple: ExprId, index: ExprId) -> Evaluated<Address> {
        let ((address, shape), index) = (self.tuple(self.value(tuple)?)?, self.number(index)?);
        match u64::try_from(index) {
            Ok(index) if index < shape.length => Ok(shape.field(address, index)),
            _ => Err(Mistake::NoSuchField { index, length: shape.length }),
        }
    }

    fn tuple(&self, value: Value) -> Evaluated<(Address, Shape)> {
        let object = self
            .snapshot
            .encoding()
            .target(value)
            .and_then(|address| Some((address, self.snapshot.shape_at(address)?)));
        object
            .filter(|(_, shape)| shape.kind == Kind::Tuple)
            .ok_or_else(|| self.expected(Expected::Tuple, value))
    }

    fn truth(&self, id: ExprId) -> Evaluated<bool> {
        let value = self.value(id)?;
        self.snapshot
            .encoding()
            .as_boolean(value)
            .ok_or_else(|| self.expected(Expected::Boolean, value))
    }

    fn number(&self, id: ExprId) -> Evaluated<i64> {
        let value = self.value(id)?;
        self.snapshot
            .encoding()
            .as_number(value)
            .ok_or_else(|| self.expected(Expected::Number, value))
    }

    fn number_from(&self, result: Option<i64>) -> Evaluated<Value> {
        result.and_then(|number| self.snapshot.encoding().number(number)).ok_or(Mistake::Arithmetic)
    }

    fn read(&self, address: Address) -> Evaluated<Value> {
        self.snapshot
            .value_at(address)
            .ok_or(Mistake::Unreadable(self.snapshot.encoding().offset(address)))
    }

    fn expected(&self, expected: Expected, got: Value) -> Mistake {
        Mistake::WrongType { expected, shown: self.snapshot.show(got, 40) }
    }
}

fn find_within<'a>(
    snapshot: &'a Snapshot,
    name: &str,
    reach: Reach,
) -> Option<(Frame, &'a Variable, Sighting)> {
    let find = |frame| {
        snapshot.variable(frame, name).map(|(variable, sighting)| (frame, variable, sighting))
    };
    match reach {
        Reach::Innermost => {
            snapshot.collector_frames().take(1).chain(snapshot.frames().take(1)).find_map(find)
        }
        // A deep stack is slow to walk, and most text that is tried is no variable's name.
        Reach::WholeStack if !snapshot.program.variables().any(|it| it.name == name) => None,
        Reach::WholeStack => snapshot.all_frames().find_map(find),
    }
}
