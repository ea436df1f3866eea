//! Makes programs that tempt an optimiser into mistakes: numbers at the ends of their ranges, indices
//! at the ends of arrays, values of several types, many live values, and recursion of every shape.

use fastrand::Rng;

const NUMBERS: [i64; 14] = [
    0,
    1,
    2,
    3,
    7,
    8,
    100,
    1 << 20,
    (1 << 30) - 1,
    (1 << 31) - 1,
    1 << 31,
    1 << 32,
    1 << 61,
    (1 << 62) - 1,
];

struct Generator {
    random: Rng,
    /// Variables that hold numbers, mostly.
    numbers: Vec<String>,
    /// Those of them that may be assigned.
    cells: Vec<String>,
    arrays: Vec<String>,
    /// How many numbers each function takes after its fuel.
    arities: Vec<usize>,
    /// What a call passes as fuel. Each function passes on less than it got.
    fuel: &'static str,
    names: usize,
}

pub fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let arities =
        (0..random.usize(1..5)).map(|_| *random.choice(&[0, 1, 1, 2, 3, 8]).unwrap()).collect();
    let (numbers, cells, arrays) = Default::default();
    let mut generator =
        Generator { random, numbers, cells, arrays, arities, fuel: "fuel - 1", names: 0 };
    let mut text = String::from(
        "def sum(l): if isNum(l): l % 1000 else: if l == nil: 0 else: sum(l[0]) + sum(l[length(l) - 1])\n",
    );
    for index in 0..generator.arities.len() {
        text += &generator.function(index);
    }
    generator.fuel = "3";
    let statements: Vec<_> =
        (0..generator.random.usize(2..8)).map(|_| generator.statement()).collect();
    format!("{text}in\n{}(0{},)\n", statements.concat(), commas(&generator.numbers))
}

impl Generator {
    /// Its result may be a list, so callers pass that to `sum`.
    fn function(&mut self, index: usize) -> String {
        let parameters: Vec<_> = (0..self.arities[index]).map(|_| self.name()).collect();
        (self.numbers, self.cells) = (parameters.clone(), parameters.clone());
        let (base, body) = (self.number(0), self.result(index, 2));
        (self.numbers, self.cells) = Default::default();
        format!("def f{index}(fuel{}): if fuel <= 0: {base} else: {body}\n", commas(&parameters))
    }

    fn result(&mut self, own: usize, depth: u32) -> String {
        let other = self.random.usize(..self.arities.len());
        match self.random.u8(0..if depth == 0 { 8 } else { 12 }) {
            0 => self.number(2),
            1 | 2 => self.call(own, 1),
            3 => self.call(other, 1),
            4 | 5 => format!("({}, {})", self.number(1), self.call(own, 1)),
            6 => format!("({}, 0, {})", self.call(own, 0), self.call(own, 0)),
            7 => format!("({}, {})", self.call(own, 0), self.number(0)),
            8 => format!("({}; {})", self.effect(1), self.result(own, depth - 1)),
            _ => format!(
                "(if {}: {} else: {})",
                self.truth(1),
                self.result(own, depth - 1),
                self.result(own, depth - 1)
            ),
        }
    }

    fn call(&mut self, function: usize, depth: u32) -> String {
        let arguments: Vec<_> = (0..self.arities[function]).map(|_| self.number(depth)).collect();
        format!("f{function}({}{})", self.fuel, commas(&arguments))
    }

    fn statement(&mut self) -> String {
        let (name, choice) = (self.name(), self.random.u8(0..6));
        if choice == 0 {
            let (length, fill) = (self.random.u8(1..5), self.number(1));
            self.arrays.push(name.clone());
            return format!("let {name} = array({length}, {fill}) in\n");
        }
        let text = format!("let {name} = {} in\n", self.number(3));
        self.numbers.push(name.clone());
        self.cells.push(name);
        format!("{text}{};\n", self.effect(2))
    }

    fn effect(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let (cell, array) =
            (self.random.choice(&self.cells).cloned(), self.random.choice(&self.arrays).cloned());
        match (self.random.u8(0..if depth == 0 { 4 } else { 10 }), cell, array) {
            (0 | 1, Some(cell), _) => format!("{cell} := {}", self.number(2)),
            (2, _, Some(array)) => format!("{array}[{}] := {}", self.index(&array), self.number(1)),
            (4, ..) => format!(
                "(if {}: {} else: {})",
                self.truth(1),
                self.effect(below),
                self.effect(below)
            ),
            (5, ..) => format!("({}; {})", self.effect(below), self.effect(below)),
            (6 | 7, _, array) => self.counted_loop(array, below),
            (8, Some(cell), _) => {
                let (state, left) = (self.name(), self.number(1));
                format!(
                    "(let {state} = (0, {left}) in while {state}[0] < 3: {state} := ({state}[0] + 1, {state}[1] % 9 + {state}[0]) end; {cell} := {state}[1])"
                )
            }
            _ => format!("print({})", self.number(2)),
        }
    }

    fn counted_loop(&mut self, array: Option<String>, depth: u32) -> String {
        let (counter, start) = (self.name(), self.constant());
        let is_off_by_one = self.random.u8(0..30) == 0;
        let (first, condition, step, touch) = match (array, self.random.u8(0..3)) {
            (Some(array), 0 | 1) => {
                let below = if is_off_by_one { "<=" } else { "<" };
                (
                    "0".into(),
                    format!("{below} length({array})"),
                    "+ 1",
                    format!("{array}[{counter}] := {array}[{counter}] % 7 + 1"),
                )
            }
            (_, 2) => ("3".into(), ">= -2".into(), "- 1", "0".into()),
            _ => (format!("{start} - 2"), format!("!= {start}"), "+ 1", "0".into()),
        };
        self.numbers.push(counter.clone());
        let body = self.effect(depth);
        self.numbers.pop();
        format!(
            "(let {counter} = {first} in while {counter} {condition}: {touch}; {body}; {counter} := {counter} {step} end)"
        )
    }

    fn number(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let (variable, array) =
            (self.random.choice(&self.numbers).cloned(), self.random.choice(&self.arrays).cloned());
        let operator = *self.random.choice(&["+", "-", "+", "-", "*"]).unwrap();
        let division = *self.random.choice(&["/", "%", "%"]).unwrap();
        match (self.random.u8(0..if depth == 0 { 4 } else { 20 }), variable, array) {
            _ if self.random.u16(0..1500) == 0 => self.anything(),
            (0..=2, Some(variable), _) => variable,
            (4..=6, ..) => format!("({} {operator} {})", self.number(below), self.number(below)),
            (7 | 8, ..) => {
                let divisor = *self.random.choice(&NUMBERS[1..]).unwrap()
                    * if self.random.u8(0..6) == 0 { -1 } else { 1 };
                format!("({} {division} {divisor})", self.number(below))
            }
            (9, ..) => {
                format!("({} {division} ({} % 5 * 2 + 1))", self.number(below), self.number(below))
            }
            (10 | 11, ..) => format!(
                "(if {}: {} else: {})",
                self.truth(below),
                self.number(below),
                self.number(below)
            ),
            (12 | 13, ..) => {
                let function = self.random.usize(..self.arities.len());
                format!("sum({})", self.call(function, below))
            }
            (14, _, Some(array)) => format!("{array}[{}]", self.index(&array)),
            (15, ..) => {
                let ([a, b], choice) = ([self.name(), self.name()], self.truth(0));
                let [w, x, y, z] = [(); 4].map(|()| self.number(0));
                format!(
                    "(let ({a}, {b}) = (if {choice}: ({w}, {x}) else: ({y}, {z})) in {a} % 99 - {b} % 99)"
                )
            }
            (16, ..) => {
                let ([apply, x], effect) = ([self.name(), self.name()], self.effect(0));
                format!(
                    "(let {apply} = (lambda({x}): {effect}; {x}) in {apply}(1) + {apply}({}) % 50)",
                    self.number(below)
                )
            }
            (17, ..) => {
                let (mixed, choice) = (self.name(), self.truth(0));
                let (other, fallback) = (self.anything(), self.number(0));
                format!(
                    "(let {mixed} = (if {choice}: {} else: {other}) in if isNum({mixed}): {mixed} else: if {mixed} == nil || isBool({mixed}): 5 else: {fallback})",
                    self.number(below)
                )
            }
            (18, ..) => format!("({}; {})", self.effect(0), self.number(below)),
            _ => self.constant(),
        }
    }

    fn truth(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        let comparison = *self.random.choice(&["<", "<=", ">", ">=", "==", "!="]).unwrap();
        match self.random.u8(0..if depth == 0 { 1 } else { 6 }) {
            3 => format!("({} && {})", self.truth(below), self.truth(below)),
            4 => format!("(!{} || {})", self.truth(below), self.truth(below)),
            5 => format!("({} == {})", self.truth(below), self.truth(below)),
            _ => format!("({} {comparison} {})", self.number(depth), self.number(below)),
        }
    }

    fn index(&mut self, array: &str) -> String {
        match self.random.u8(0..40) {
            0 => self.number(0),
            1 => format!("{} % length({array})", self.number(0)),
            2..20 => "0".into(),
            _ => format!("({} % 9 + 9) % length({array})", self.number(0)),
        }
    }

    fn constant(&mut self) -> String {
        let magnitude = match self.random.u8(0..12) {
            0 => *self.random.choice(&NUMBERS).unwrap(),
            _ => self.random.i64(0..12),
        };
        if self.random.u8(0..4) == 0 { format!("(-{magnitude})") } else { magnitude.to_string() }
    }

    fn anything(&mut self) -> String {
        self.random
            .choice(["nil", "true", "false", "(1, 2)", "(1, 2, 3)", "()", "add1", "\"text\""])
            .unwrap()
            .into()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }
}

fn commas(items: &[String]) -> String {
    items.iter().map(|item| format!(", {item}")).collect()
}
