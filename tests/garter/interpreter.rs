//! A reference interpreter for Garter. It shares the compiler's reader and nothing else.

use garter_compiler::tree::*;
use garter_runtime::abi::Value as Word;
use std::{cell::RefCell, rc::Rc};

/// Programs that need more are of no use as quick tests.
const FUEL: u32 = 200_000;

#[derive(Clone)]
enum Value {
    Number(i64),
    Boolean(bool),
    Nil,
    String(Rc<str>),
    Tuple(Rc<RefCell<Vec<Value>>>),
    Closure(FunctionId, Scope),
    Builtin(Rc<str>),
}

type Scope = Option<Rc<Variable>>;

struct Variable {
    name: String,
    value: RefCell<Value>,
    outer: Scope,
}

enum Stop {
    /// With words that the report must have.
    Error(&'static str),
    OutOfFuel,
}

type Outcome<T = Value> = Result<T, Stop>;

/// What the program prints, and its run-time error if it has one. `None` if it runs too long.
pub fn interpret(program: &str) -> Option<(String, Option<&'static str>)> {
    let tree = garter_compiler::parse_expression(program).expect("the program is well formed");
    let mut interpreter = Interpreter { nodes: &tree.nodes, output: String::new(), fuel: FUEL };
    match interpreter
        .evaluate(tree.root(), &None)
        .and_then(|result| interpreter.builtin("print", &[result]))
    {
        Ok(_) => Some((interpreter.output, None)),
        Err(Stop::Error(words)) => Some((interpreter.output, Some(words))),
        Err(Stop::OutOfFuel) => None,
    }
}

struct Interpreter<'a> {
    nodes: &'a Nodes,
    output: String,
    fuel: u32,
}

impl Interpreter<'_> {
    fn evaluate(&mut self, id: ExprId, scope: &Scope) -> Outcome {
        self.burn()?;
        Ok(match &self.nodes.exprs[id].kind {
            ExprKind::Constant(Word::NIL) => Value::Nil,
            ExprKind::Constant(word) => {
                word.as_number().map_or(Value::Boolean(*word == Word::TRUE), Value::Number)
            }
            ExprKind::String(text) => Value::String(text.as_str().into()),
            ExprKind::Name(name) => find(scope, name)
                .map_or(Value::Builtin(name.text.as_str().into()), |found| {
                    found.value.borrow().clone()
                }),
            ExprKind::Let { bindings, body } => {
                let mut inner = scope.clone();
                for Binding { pattern, value } in bindings {
                    let value = self.evaluate(*value, &inner)?;
                    inner = self.bind(pattern, value, inner)?;
                }
                self.evaluate(*body, &inner)?
            }
            ExprKind::LetRec { bindings, body } => {
                let inner = bindings.iter().try_fold(scope.clone(), |inner, (binder, _)| {
                    self.bind(&Pattern::Name(*binder), Value::Nil, inner)
                })?;
                for (binder, value) in bindings {
                    find(&inner, &self.nodes.binders[*binder].name)
                        .unwrap()
                        .value
                        .replace(self.evaluate(*value, &inner)?);
                }
                self.evaluate(*body, &inner)?
            }
            ExprKind::Lambda(function) => Value::Closure(*function, scope.clone()),
            ExprKind::If { condition, then, otherwise } => {
                let arm = if self.holds(*condition, scope)? { then } else { otherwise };
                self.evaluate(*arm, scope)?
            }
            ExprKind::And(left, right) => {
                Value::Boolean(self.holds(*left, scope)? && self.holds(*right, scope)?)
            }
            ExprKind::Or(left, right) => {
                Value::Boolean(self.holds(*left, scope)? || self.holds(*right, scope)?)
            }
            ExprKind::Sequence(parts) => self.each(parts, scope)?.pop().unwrap(),
            ExprKind::While { condition, body } => {
                while self.holds(*condition, scope)? {
                    self.evaluate(*body, scope)?;
                }
                Value::Boolean(false)
            }
            ExprKind::Assign { target, value } => {
                let (ExprKind::Name(name), value) =
                    (&self.nodes.exprs[*target].kind, self.evaluate(*value, scope)?)
                else {
                    unreachable!()
                };
                find(scope, name).unwrap().value.replace(value.clone());
                value
            }
            ExprKind::Tuple(fields) => tuple(self.each(fields, scope)?),
            ExprKind::Call { callee, arguments } => {
                match (self.evaluate(*callee, scope)?, self.each(arguments, scope)?) {
                    (Value::Builtin(name), arguments) => self.builtin(&name, &arguments)?,
                    (Value::Closure(function, captured), arguments) => {
                        let Function { parameters, body, .. } = &self.nodes.functions[function];
                        let inner = self.bind_each(parameters, arguments, captured, "arity")?;
                        self.evaluate(*body, &inner)?
                    }
                    _ => return Err(Stop::Error("expected a function")),
                }
            }
            ExprKind::Primitive(primitive, operands) => {
                operate(*primitive, &self.each(operands, scope)?)?
            }
            other => unreachable!("Garter has no {other:?}"),
        })
    }

    fn builtin(&mut self, name: &str, arguments: &[Value]) -> Outcome {
        Ok(match (name, arguments) {
            ("print", [value]) => {
                self.print(value, &mut Vec::new())?;
                self.output.push('\n');
                value.clone()
            }
            ("add1", [value]) => fitting(number(value)?.checked_add(1))?,
            ("isNum", [value]) => Value::Boolean(matches!(value, Value::Number(_))),
            ("isBool", [value]) => Value::Boolean(matches!(value, Value::Boolean(_))),
            ("length", [Value::Tuple(fields)]) => Value::Number(fields.borrow().len() as i64),
            ("length", [Value::String(text)]) => Value::Number(text.chars().count() as i64),
            ("length", _) => return Err(Stop::Error("expected a tuple")),
            ("isTuple", [value]) => Value::Boolean(matches!(value, Value::Tuple(_) | Value::Nil)),
            ("equal", [a, b]) => Value::Boolean(equal(a, b, &mut Vec::new())),
            ("array", [length, fill]) => tuple(vec![fill.clone(); number(length)? as usize]),
            ("concat", [Value::String(a), Value::String(b)]) => {
                Value::String(format!("{a}{b}").into())
            }
            ("gc", []) => Value::Number(0),
            _ => unreachable!("the generator does not use {name} so"),
        })
    }

    fn print(&mut self, value: &Value, inside: &mut Vec<Value>) -> Outcome<()> {
        self.burn()?;
        match value {
            Value::Number(number) => self.output += &number.to_string(),
            Value::Boolean(truth) => self.output += &truth.to_string(),
            Value::Nil => self.output += "nil",
            Value::String(text) => self.output += text,
            Value::Closure(..) | Value::Builtin(_) => self.output += "<function>",
            Value::Tuple(_) if inside.iter().any(|outer| same(outer, value)) => {
                self.output += "<cyclic tuple>"
            }
            Value::Tuple(fields) => {
                inside.push(value.clone());
                self.output += "(";
                for (index, field) in fields.borrow().iter().enumerate() {
                    self.output += if index > 0 { ", " } else { "" };
                    self.print(field, inside)?;
                }
                self.output += if fields.borrow().len() == 1 { ", )" } else { ")" };
                inside.pop();
            }
        }
        Ok(())
    }

    fn bind(&self, pattern: &Pattern, value: Value, outer: Scope) -> Outcome<Scope> {
        match pattern {
            Pattern::Ignore(_) => Ok(outer),
            Pattern::Name(binder) => Ok(Some(Rc::new(Variable {
                name: self.nodes.binders[*binder].name.text.clone(),
                value: value.into(),
                outer,
            }))),
            Pattern::Tuple(patterns, _) => self.bind_each(
                patterns,
                fields(&value)?.borrow().clone(),
                outer,
                "expected a tuple",
            ),
        }
    }

    fn bind_each(
        &self,
        patterns: &[Pattern],
        values: Vec<Value>,
        outer: Scope,
        mismatch: &'static str,
    ) -> Outcome<Scope> {
        if patterns.len() != values.len() {
            return Err(Stop::Error(mismatch));
        }
        patterns
            .iter()
            .zip(values)
            .try_fold(outer, |outer, (pattern, value)| self.bind(pattern, value, outer))
    }

    fn each(&mut self, ids: &[ExprId], scope: &Scope) -> Outcome<Vec<Value>> {
        ids.iter().map(|&id| self.evaluate(id, scope)).collect()
    }

    fn holds(&mut self, id: ExprId, scope: &Scope) -> Outcome<bool> {
        boolean(&self.evaluate(id, scope)?)
    }

    fn burn(&mut self) -> Outcome<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
        Ok(())
    }
}

fn operate(primitive: Primitive, operands: &[Value]) -> Outcome {
    let numbers = || Ok((number(&operands[0])?, number(&operands[1])?));
    let field = || match (fields(&operands[0])?, number(&operands[1])?) {
        (_, ..0) => Err(Stop::Error("index too small")),
        (fields, index) if index as usize >= fields.borrow().len() => {
            Err(Stop::Error("index too large"))
        }
        (fields, index) => Ok((fields, index as usize)),
    };
    Ok(match primitive {
        Primitive::Not => Value::Boolean(!boolean(&operands[0])?),
        Primitive::Negate => fitting(number(&operands[0])?.checked_neg())?,
        Primitive::Index => field().map(|(fields, index)| fields.borrow()[index].clone())?,
        Primitive::Store => field()
            .map(|(fields, index)| fields.borrow_mut()[index] = operands[2].clone())
            .map(|()| operands[2].clone())?,
        Primitive::Compare(Comparison::Same) => Value::Boolean(same(&operands[0], &operands[1])),
        Primitive::Compare(Comparison::Different) => {
            Value::Boolean(!same(&operands[0], &operands[1]))
        }
        Primitive::Compare(comparison) => Value::Boolean(match (comparison, numbers()?) {
            (Comparison::Less, (a, b)) => a < b,
            (Comparison::LessOrEqual, (a, b)) => a <= b,
            (Comparison::Greater, (a, b)) => a > b,
            (_, (a, b)) => a >= b,
        }),
        Primitive::Arithmetic(operation) => fitting(match (operation, numbers()?) {
            (Arithmetic::Add, (a, b)) => a.checked_add(b),
            (Arithmetic::Subtract, (a, b)) => a.checked_sub(b),
            (Arithmetic::Multiply, (a, b)) => a.checked_mul(b),
            (_, (_, 0)) => return Err(Stop::Error("division by zero")),
            (Arithmetic::Divide, (a, b)) => a.checked_div(b),
            (Arithmetic::Remainder, (a, b)) => a.checked_rem(b),
        })?,
        other => unreachable!("{other:?} is not an operator"),
    })
}

fn find<'a>(scope: &'a Scope, name: &Name) -> Option<&'a Rc<Variable>> {
    std::iter::successors(scope.as_ref(), |variable| variable.outer.as_ref())
        .find(|variable| variable.name == name.text)
}

fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a == b,
        (Value::Boolean(a), Value::Boolean(b)) => a == b,
        (Value::Nil, Value::Nil) => true,
        (Value::String(a), Value::String(b)) | (Value::Builtin(a), Value::Builtin(b)) => a == b,
        (Value::Tuple(a), Value::Tuple(b)) => Rc::ptr_eq(a, b),
        _ => false,
    }
}

fn equal(a: &Value, b: &Value, assumed: &mut Vec<(Value, Value)>) -> bool {
    let (Value::Tuple(first), Value::Tuple(second)) = (a, b) else { return same(a, b) };
    if assumed.iter().any(|(left, right)| same(left, a) && same(right, b)) {
        return true;
    }
    assumed.push((a.clone(), b.clone()));
    let (first, second) = (first.borrow(), second.borrow());
    first.len() == second.len()
        && first.iter().zip(second.iter()).all(|(a, b)| equal(a, b, assumed))
}

fn tuple(fields: Vec<Value>) -> Value {
    Value::Tuple(Rc::new(fields.into()))
}

fn fields(value: &Value) -> Outcome<&RefCell<Vec<Value>>> {
    if let Value::Tuple(fields) = value { Ok(fields) } else { Err(Stop::Error("expected a tuple")) }
}

fn number(value: &Value) -> Outcome<i64> {
    if let Value::Number(number) = value {
        Ok(*number)
    } else {
        Err(Stop::Error("expected a number"))
    }
}

fn boolean(value: &Value) -> Outcome<bool> {
    if let Value::Boolean(truth) = value {
        Ok(*truth)
    } else {
        Err(Stop::Error("expected a boolean"))
    }
}

fn fitting(result: Option<i64>) -> Outcome {
    result
        .filter(|number| (-(1 << 62)..1 << 62).contains(number))
        .map(Value::Number)
        .ok_or(Stop::Error("arithmetic overflow"))
}
