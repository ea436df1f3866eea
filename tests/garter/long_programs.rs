//! Programs of any number of lines, in the shapes that are hardest on a compiler. Each reads one input.

type Maker = fn(usize) -> String;

pub const SHAPES: [(&str, Maker); 5] = [
    ("functions that call each other", functions),
    ("one function of loops and branches", statements),
    ("variables that all stay live", live_variables),
    ("closures in a list", closures),
    ("one chain of else-ifs", choices),
];

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..count).map(line).collect()
}

fn functions(lines: usize) -> String {
    let defs = each(lines / 4, |n| {
        format!(
            "def f{n}(x, l):\n  if x % 7 == {}: f{}(x + 1, (x, l))\n  else: if l == nil: x\n  else: (l[0] * {n} + f{}(x / 2, l[1])) % 1000\n",
            n % 7,
            n - 1,
            n / 2
        )
    });
    format!("def f0(x, l): x\n{defs}f{}(input(), (1, (2, nil)))", lines / 4 - 1)
}

fn statements(lines: usize) -> String {
    let body = each(lines / 4, |n| {
        format!(
            "let i{n} = 0, t{n} = (a, b) in\nwhile i{n} < k: v[i{n}] := t{n}; a := (a * {n} + i{n}) % 997; i{n} := i{n} + 1 end;\n\
             (if a > b: b := a - b else: a := v[0][1] + {n});\n(if a % 500 == 0: print(a) else: 0);\n"
        )
    });
    format!("let k = input(), v = array(k, nil), a = 1, b = 2 in\n{body}(a, b)")
}

fn live_variables(lines: usize) -> String {
    let lets = each(lines / 2, |n| {
        format!(
            "let x{n} = (if x{}[0] % 2 == 0: (x0[0] + {n}, 0) else: (length(x0) + {n}, 1)) in\n",
            n - 1
        )
    });
    format!(
        "let x0 = (input(), 0) in\n{lets}length((x0\n{}))",
        each(lines / 2, |n| format!(", x{n}\n"))
    )
}

fn closures(lines: usize) -> String {
    let list = each(lines, |n| format!("l := (lambda(x): (x * {n} + k) % 1009, l);\n"));
    format!(
        "def all(fs, x): if fs == nil: x else: all(fs[1], fs[0](x))\nlet k = input(), l = nil in\n{list}all(l, 1)"
    )
}

fn choices(lines: usize) -> String {
    let arms = each(lines / 2, |n| format!("if x == {n}:\n  y := (x, y) else: "));
    format!("let x = input(), y = nil in\n({arms}0);\ny")
}
