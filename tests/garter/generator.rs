//! Makes valid Garter programs from a seed. They allocate, share, mutate, form cycles and capture
//! variables, and they always end. Expressions are made to order by type, so few programs fail.

use fastrand::Rng;

/// What every program may call. A node is `(number, node or nil, node or nil)`.
const PRELUDE: &str = "\
def range(i, j): if i >= j: nil else: (i, range(i + 1, j))
def total(l): if l == nil: 0 else: (l[0] + total(l[1])) % 1000
def map(f, l): if l == nil: nil else: (f(l[0]), map(f, l[1]))
def walk(n, fuel): if n == nil || fuel == 0: 1 else: (n[0] + 3 * walk(n[1], fuel - 1) + 5 * walk(n[2], fuel - 1)) % 1000
def follow(n, side): if n[side] == nil: n else: n[side]
in
";
const ARRAY_LENGTH: usize = 4;

#[derive(Clone, PartialEq)]
enum Type {
    Number,
    Boolean,
    String,
    List,
    Node,
    /// Of nodes.
    Array,
    Tuple(Vec<Type>),
    Function(Vec<Type>, Box<Type>),
}

struct Generator {
    random: Rng,
    /// Each with whether it may be assigned. Functions may not, so no recursion is made by accident.
    scope: Vec<(String, Type, bool)>,
    names: usize,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), scope: Vec::new(), names: 0 };
    let mut text = PRELUDE.to_string();
    for _ in 0..generator.random.usize(3..10) {
        let of = generator.any_type(2);
        let value = generator.expression(&of, 3);
        let name = generator.declare(of);
        text += &format!("let {name} = {value} in\n{};\n", generator.effect(3));
    }
    let shown: Vec<_> = generator.scope.iter().map(|(name, of, _)| observe(name, of)).collect();
    text + &format!("({},)\n", shown.join(", "))
}

/// A small value that depends on all of `value`.
fn observe(value: &str, of: &Type) -> String {
    match of {
        Type::Node => format!("walk({value}, 5)"),
        Type::Array => format!("walk((0, {value}[0], {value}[{}]), 4)", ARRAY_LENGTH - 1),
        _ => value.into(),
    }
}

impl Generator {
    fn any_type(&mut self, depth: u32) -> Type {
        let some = |this: &mut Self, most| {
            (0..this.random.usize(0..=most)).map(|_| this.any_type(depth - 1)).collect()
        };
        match self.random.u8(0..if depth == 0 { 8 } else { 12 }) {
            0 | 1 => Type::Number,
            2 => Type::Boolean,
            3 => Type::String,
            4 => Type::List,
            5 | 6 => Type::Node,
            7 => Type::Array,
            8 | 9 => Type::Tuple(some(self, 4)),
            _ => Type::Function(some(self, 3), Box::new(self.any_type(depth - 1))),
        }
    }

    fn expression(&mut self, of: &Type, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let choice = if depth == 0 { self.random.u8(0..4) } else { self.random.u8(0..16) };
        let made = match choice {
            0..=2 => self.variable(|other, _| other == of).map(|(name, _)| name),
            4 => Some(format!(
                "(if {}: {} else: {})",
                self.expression(&Type::Boolean, below),
                self.expression(of, below),
                self.expression(of, below)
            )),
            5 => Some(self.binding(of, below)),
            6 => Some(format!("({}; {})", self.effect(below), self.expression(of, below))),
            7 | 8 => self.call(of, below),
            9 => self
                .variable(|other, _| matches!(other, Type::Tuple(fields) if fields.contains(of)))
                .map(|(name, tuple)| {
                    let Type::Tuple(fields) = tuple else { unreachable!() };
                    format!("{name}[{}]", fields.iter().rposition(|field| field == of).unwrap())
                }),
            10 => Some(self.recursive_group(of, below)),
            _ => None,
        };
        made.unwrap_or_else(|| self.fresh(of, depth))
    }

    /// An expression of a form that only this type has.
    fn fresh(&mut self, of: &Type, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let choice = if depth == 0 { 0 } else { self.random.u8(0..6) };
        let operator = *self.random.choice(&["+", "-", "*"]).unwrap();
        let comparison = *self.random.choice(&["<", "<=", ">", ">=", "==", "!="]).unwrap();
        let (small, any) = (self.random.i32(-9..10), self.any_type(0));
        let rare = self.random.u8(0..40) == 0;
        let mut make = |of: Type| self.expression(&of, below);
        match (of, choice) {
            (Type::Number, 0) => small.to_string(),
            (Type::Number, 1) if rare => format!("({} / {})", make(Type::Number), make(any)),
            (Type::Number, 1) => format!("({} / {})", make(Type::Number), small | 1),
            (Type::Number, 2) => format!("total({})", make(Type::List)),
            (Type::Number, 3) => format!("walk({}, 3)", make(Type::Node)),
            (Type::Number, _) => {
                format!("(({} {operator} {}) % 1000)", make(Type::Number), make(Type::Number))
            }
            (Type::Boolean, 0) => (small > 0).to_string(),
            (Type::Boolean, 1) => {
                format!("({} {comparison} {})", make(Type::Number), make(Type::Number))
            }
            (Type::Boolean, 2) => format!("({} == {})", make(any.clone()), make(any)),
            (Type::Boolean, 3) => format!("equal({}, {})", make(any.clone()), make(any)),
            (Type::Boolean, 4) => {
                format!("(isTuple({}) || isNum({}))", make(any.clone()), make(any))
            }
            (Type::Boolean, _) => format!("(!{} && {})", make(Type::Boolean), make(Type::Boolean)),
            (Type::String, 0..=2) => {
                format!("\"{}\"", "é!".repeat(small.unsigned_abs() as usize % 5))
            }
            (Type::String, _) => format!("concat({}, \"{small}\")", make(Type::String)),
            (Type::List, 0) => "nil".into(),
            (Type::List, 1 | 2) => format!("range(0, {})", small + 9),
            (Type::List, 3) => format!(
                "map({}, {})",
                make(Type::Function(vec![Type::Number], Box::new(Type::Number))),
                make(Type::List)
            ),
            (Type::List, _) => format!("({}, {})", make(Type::Number), make(Type::List)),
            (Type::Node, 0) => format!("({small}, nil, nil)"),
            (Type::Node, 1) => format!("follow({}, {})", make(Type::Node), 1 + (small & 1)),
            (Type::Node, 2) if rare => format!("{}[{}]", make(Type::Array), make(Type::Number)),
            (Type::Node, 2) => format!("{}[{}]", make(Type::Array), small & 3),
            (Type::Node, _) => {
                format!("({}, {}, {})", make(Type::Number), make(Type::Node), make(Type::Node))
            }
            (Type::Array, _) => format!("array({ARRAY_LENGTH}, {})", make(Type::Node)),
            (Type::Tuple(fields), _) => format!(
                "({})",
                fields.iter().map(|field| make(field.clone()) + ", ").collect::<String>()
            ),
            (Type::Function(parameters, result), 0)
                if parameters[..] == [Type::Number] && **result == Type::Number =>
            {
                "add1".into()
            }
            (Type::Function(parameters, result), _) => {
                format!("(lambda{})", self.function(parameters, result, below))
            }
        }
    }

    fn effect(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match self.random.u8(0..if depth == 0 { 6 } else { 10 }) {
            0 | 1 => match self.variable(|_, assignable| assignable) {
                Some((name, of)) => format!("{name} := {}", self.expression(&of, below)),
                None => "gc()".into(),
            },
            2..=4 => format!(
                "{}[{}] := {}",
                self.expression(&Type::Node, 0),
                self.random.u8(1..3),
                self.expression(&Type::Node, below)
            ),
            5 => format!(
                "{}[{}] := {}",
                self.expression(&Type::Array, 0),
                self.random.usize(..ARRAY_LENGTH),
                self.expression(&Type::Node, below)
            ),
            6 | 7 => {
                let (counter, rounds) = (self.name(), self.random.u8(0..6));
                format!(
                    "(let {counter} = 0 in while {counter} < {rounds}: {}; {counter} := {counter} + 1 end)",
                    self.effect(below)
                )
            }
            _ => {
                let of = self.any_type(1);
                format!("print({})", self.expression(&of, below))
            }
        }
    }

    fn binding(&mut self, of: &Type, depth: u32) -> String {
        let (bound, outer) = (self.any_type(1), self.scope.len());
        let value = self.expression(&bound, depth);
        let text =
            format!("(let {} = {value} in {})", self.pattern(&bound), self.expression(of, depth));
        self.scope.truncate(outer);
        text
    }

    /// Two functions that call each other a few times, capturing whatever their bodies mention.
    fn recursive_group(&mut self, of: &Type, depth: u32) -> String {
        let [first, second, count] = [(); 3].map(|()| self.name());
        let (effect, value, rounds) =
            (self.effect(depth), self.expression(of, depth), self.random.u8(0..4));
        format!(
            "(def {first}({count}): if {count} == 0: {value} else: {second}({count})\n\
             def {second}({count}): {effect}; {first}({count} - 1)\nin {first}({rounds}))"
        )
    }

    fn function(&mut self, parameters: &[Type], result: &Type, depth: u32) -> String {
        let outer = self.scope.len();
        let patterns: Vec<_> = parameters.iter().map(|parameter| self.pattern(parameter)).collect();
        let effect =
            if self.random.bool() { self.effect(depth.min(1)) + "; " } else { String::new() };
        let body = self.expression(result, depth);
        self.scope.truncate(outer);
        format!("({}): {effect}{body}", patterns.join(", "))
    }

    fn call(&mut self, of: &Type, depth: u32) -> Option<String> {
        let (name, Type::Function(parameters, _)) = self
            .variable(|other, _| matches!(other, Type::Function(_, result) if **result == *of))?
        else {
            return None;
        };
        Some(format!(
            "{name}({})",
            parameters
                .iter()
                .map(|parameter| self.expression(parameter, depth))
                .collect::<Vec<_>>()
                .join(", ")
        ))
    }

    fn pattern(&mut self, of: &Type) -> String {
        match (of, self.random.u8(0..8)) {
            (_, 0) => "_".into(),
            (Type::Tuple(fields), 1..=4) => format!(
                "({})",
                fields.iter().map(|field| self.pattern(field) + ", ").collect::<String>()
            ),
            _ => self.declare(of.clone()),
        }
    }

    fn declare(&mut self, of: Type) -> String {
        let (name, assignable) = (self.name(), !matches!(of, Type::Function(..) | Type::Tuple(_)));
        self.scope.push((name.clone(), of, assignable));
        name
    }

    fn variable(&mut self, wanted: impl Fn(&Type, bool) -> bool) -> Option<(String, Type)> {
        let fitting: Vec<_> =
            self.scope.iter().filter(|(_, of, assignable)| wanted(of, *assignable)).collect();
        self.random.choice(fitting).map(|(name, of, _)| (name.clone(), of.clone()))
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }
}
