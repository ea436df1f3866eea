//! Random programs that build graphs and walk them, as lists of statements that can be cut down.
//!
//! Every statement is sound whatever the variables hold, so any that remain still make a program
//! that ends, and that fails only if its collector does.

use fastrand::Rng;
use std::fmt::Write;

const VARIABLES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// Each by its name. One may call only those before it.
const HELPERS: [(&str, &str); 13] = [
    ("fields", "def fields(t): if isTuple(t) && t != nil: length(t) else: 0"),
    ("link", "def link(t, i, x): if i < fields(t): t[i] := x else: 0"),
    ("child", "def child(t, i): if i < fields(t): t[i] else: t"),
    ("list", "def list(n, rest): if n == 0: rest else: (n, list(n - 1, rest))"),
    ("churn", "def churn(n): while n > 0: (n, n); n := n - 1 end"),
    (
        "deep",
        "def deep(n, x): if n == 0: churn(12); x else: let own = (n, x) in deep(n - 1, x); own[1]",
    ),
    ("wide", "def wide(n, x): let t = array(n + 1, 0) in t[n] := (n, x); t[n / 2] := (x, n); t"),
    (
        "fan",
        "def fan(n, x): let t = array(n + 1, 0) in t[n] := ((x,),); while n > 0: n := n - 1; t[n] := () end; t",
    ),
    ("text", "def text(n): if n == 0: \"\" else: concat(text(n - 1), \"\\t1AA!!!!\")"),
    (
        "last",
        "def last(t, n): if n == 0 || fields(t) == 0 || fields(t[length(t) - 1]) == 0: t else: last(t[length(t) - 1], n - 1)",
    ),
    (
        "hide",
        "def hide(t, n): if fields(t) == 0: 0 else: let i = length(t) - 1, x = t[i] in t[i] := nil; churn(n); t[i] := x",
    ),
    ("swap", "def swap(x): lambda(y): let old = x in x := y; old"),
    (
        "walk",
        "def walk(t, n): if n == 0 || fields(t) == 0: 1 else: walk(t[0], n - 1) + walk(t[length(t) - 1], n - 1)",
    ),
];

#[derive(Clone)]
pub struct Program {
    /// How many times the statements run.
    pub rounds: u32,
    pub statements: Vec<Statement>,
}

/// Text in which `#` stands for a count that can be made smaller.
#[derive(Clone)]
pub struct Statement {
    text: String,
    pub count: u32,
    /// The variable that it sets, and the one that it reads.
    names: Option<[&'static str; 2]>,
}

impl Program {
    pub fn random(random: &mut Rng, heap_words: u64) -> Program {
        // Few variables and no large objects keep little alive, so that garbage which is kept shows.
        let (variables, most) = (
            &VARIABLES[..random.usize(2..=VARIABLES.len())],
            *random.choice(&[3, 6, 14]).unwrap_or(&3),
        );
        let mut statements: Vec<_> =
            (0..random.usize(6..40)).map(|_| Statement::random(random, variables, most)).collect();
        // Now and then an object is too large for a nursery or a block.
        if random.u8(0..8) == 0 {
            let count = (heap_words * random.u64(10..33) / 100).min(1000) as u32;
            let large = Statement { text: "array(#, (0, 0))".into(), count, names: None };
            statements.insert(random.usize(..statements.len()), large);
        }
        let forget = |name| Statement { text: format!("{name} := nil"), count: 0, names: None };
        statements.extend(variables.iter().filter(|_| random.u8(0..4) > 0).map(forget));
        let rounds = random.u32(4..60);
        // Now and then more objects wait to be scanned than a mark stack holds, and then again.
        if random.u8(0..12) == 0 {
            let count = (heap_words * random.u64(3..9) / 100).min(1000) as u32;
            let text = "(let t = fan(#, fan(#, (0,))) in gc(); t)".into();
            statements.push(Statement { text, count, names: None });
        }
        Program { rounds, statements }
    }

    pub fn text(&self) -> String {
        let lines: Vec<_> =
            self.statements.iter().map(|it| it.text.replace('#', &it.count.to_string())).collect();
        let mut body = lines.join(";\n");
        if self.rounds > 1 {
            body = format!(
                "while round < {}:\n  {};\n  round := round + 1\nend",
                self.rounds,
                body.replace('\n', "\n  ")
            );
        }
        let mut definitions = String::new();
        for (name, definition) in HELPERS.iter().rev() {
            if mentions(&body, name) || mentions(&definitions, name) {
                definitions = format!("{definition}\n{definitions}");
            }
        }
        let used = VARIABLES
            .iter()
            .filter(|name| mentions(&body, name))
            .map(|name| format!("{name} = nil"));
        let bindings: Vec<_> = used.chain((self.rounds > 1).then(|| "round = 0".into())).collect();
        if !definitions.is_empty() || !bindings.is_empty() {
            let _ = writeln!(
                definitions,
                "{}in",
                if bindings.is_empty() {
                    String::new()
                } else {
                    format!("let {} ", bindings.join(", "))
                }
            );
        }
        format!("{definitions}{body};\n0\n")
    }
}

impl Statement {
    pub fn collection() -> Statement {
        Statement { text: "gc()".into(), count: 0, names: None }
    }

    fn random(random: &mut Rng, variables: &[&'static str], most: u32) -> Statement {
        let [to, x, y] = [(); 3].map(|()| variables[random.usize(..variables.len())]);
        // Numbers that look like addresses, and a constant of each other kind.
        let plain = *random
            .choice(&["0", "1", "8", "32", "-1", "68719476737", "true", "nil", "add1", "\"text\""])
            .unwrap_or(&"0");
        let index = random.u8(0..3);
        let text = match random.u8(0..41) {
            0..=3 => format!("{to} := ({plain}, {x})"),
            4 | 5 => format!("{to} := ({x}, {y})"),
            6 => format!("{to} := (({plain}, {x}), ({y}, {plain}))"),
            7 => format!("{to} := ({x}, {plain}, {y})"),
            8 => format!(
                "{to} := {}",
                random.choice(["()".into(), format!("({x},)")]).unwrap_or_default()
            ),
            9 if random.bool() => format!("{to} := array(#, {x})"),
            9 => format!("{to} := array(3 * #, ({x},)); link({to}, 0, 0)"),
            10 => format!("{to} := list(#, {})", if random.bool() { x } else { "nil" }),
            11 => format!("{to} := swap({x})"),
            12 => format!("{to} := (let s = swap({x}) in churn(#); s(({y}, 0)); churn(#); s(nil))"),
            13 => format!("{to} := concat(\"{}\", \"!\")", "\\t1AA".repeat(index.into())),
            14..=16 => format!("link({to}, {index}, {x})"),
            17..=19 => {
                format!("link({to}, {index}, ({plain}, {}))", if random.bool() { x } else { "nil" })
            }
            20 | 21 => format!("{to} := child({x}, {index})"),
            22 | 23 => format!("{to} := {}", if random.bool() { x } else { plain }),
            24..=27 => "churn(#)".into(),
            28 => format!("{to} := deep(#, {x})"),
            29 => format!("walk({x}, 5)"),
            30 => format!("(let n = # in while n > 0: link({to}, n % 2, (n, n)); n := n - 1 end)"),
            31 | 32 => format!("{to} := wide(2 * #, {x})"),
            33 => format!("{to} := text(#)"),
            // The only pointer to an object leaves the heap for a while, as marking may be under way.
            34..=36 => format!("hide(last({x}, {}), #)", random.u8(0..12)),
            37 => format!(
                "{to} := (let p = ({x},), q = (), r = ({y},), s = (), t = (0,) in lambda(): (p, q, r, s, t))"
            ),
            38 => format!("{to} := deep(3 * #, {x})"),
            39 => format!(
                "(let y = (0,), n = 8 * # in while n > 0: link({to}, 0, y); n := n - 1 end)"
            ),
            _ if random.bool() => return Statement::collection(),
            _ => format!("{to} := ({plain}, {plain})"),
        };
        let count = if text.contains('#') { random.u32(0..=most) } else { 0 };
        Statement { count, text, names: Some([to, x]) }
    }

    /// Shorter statements that link the same variables, shortest first.
    pub fn plainer(&self) -> Vec<Statement> {
        let Some([to, x]) = self.names else { return Vec::new() };
        let texts = [format!("{to} := ({x},)"), format!("{to} := ({x}, {x})")].into_iter();
        let shorter = texts.filter(|text| text.len() < self.text.len());
        shorter.map(|text| Statement { text, count: 0, names: self.names }).collect()
    }
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric()).any(|word| word == name)
}
