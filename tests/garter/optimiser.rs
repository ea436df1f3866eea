//! `-O` must change nothing but speed, and leave a program that can be debugged.

use crate::generated::{Case, cases_from};
use crate::recordings::assert_same_at_every_step;
use crate::support::*;
use crate::{generator, generator_of_edges};
use garter_runtime::abi::Collector;
use serde_json::json;

fn cases(usual: usize) -> impl Iterator<Item = Case> {
    cases_from(usual, |seed| {
        if seed % 2 == 0 { generator::program(seed) } else { generator_of_edges::program(seed) }
    })
}

fn run_with(file: &str, flags: &str) -> Outcome {
    garter(["run", file].into_iter().chain(flags.split_whitespace()))
}

/// The frames that tail calls give up are missing from a backtrace.
pub fn without_backtrace(outcome: Outcome) -> Outcome {
    let stderr = outcome.stderr.split("backtrace:").next().unwrap_or_default().into();
    Outcome { stderr, ..outcome }
}

#[test]
fn optimised_programs_agree_with_the_interpreter() {
    let (scratch, passes): (_, Vec<_>) = (
        Scratch::new(),
        garter_compiler::optional_passes()
            .chain(["registers", "passes", "passes,registers"])
            .collect(),
    );
    let (mut failing, mut all) = (0, 0);
    for case in cases(500) {
        let (file, mut random) =
            (scratch.write("generated.gtr", &case.text), fastrand::Rng::with_seed(case.seed));
        let variation = format!(
            "--gc {} --layout {} {} --without {}",
            random.choice(Vec::from_iter(Collector::sound())).unwrap().name(),
            random.choice(["bare", "headed"]).unwrap(),
            random.choice(["--gc-stress", "--gc-stress", "--heap 100000"]).unwrap(),
            random.choice(&passes).unwrap(),
        );
        let plain = case.error.map(|_| without_backtrace(run_with(&file, "")));
        for flags in ["-O --verify".into(), format!("-O --verify {variation}")] {
            let outcome = without_backtrace(run_with(&file, &flags));
            case.assert_matches(&outcome, &flags);
            assert!(
                plain.as_ref().is_none_or(|plain| *plain == outcome),
                "{flags}\n{}\n{plain:?}\n{outcome:?}",
                case.text
            );
        }
        (failing, all) = (failing + usize::from(case.error.is_some()), all + 1);
    }
    assert!(failing > all / 50 && failing < all / 3, "{failing} of {all} fail");
}

/// The checker finds roots from the debugging information, and the collector from the stack maps.
#[test]
fn optimised_programs_pass_the_heap_checker() {
    let scratch = Scratch::new();
    for (case, collector) in
        cases(90).zip(Collector::sound().chain([Collector::Conservative]).cycle())
    {
        let file = scratch.write("generated.gtr", &case.text);
        let stress = if case.seed % 3 == 0 { "--gc-stress" } else { "--heap=auto" };
        case.assert_matches(
            &garter(["check", &file, "-O", "--gc", collector.name(), stress]),
            collector.name(),
        );
    }
}

#[test]
fn optimised_programs_replay_exactly() {
    let scratch = Scratch::new();
    for collector in ["mark-compact", "generational"] {
        assert_same_at_every_step(&scratch, &format!("demos/ex4.gtr -O --gc {collector}"));
    }
    for case in cases(8).take(8) {
        assert_same_at_every_step(
            &scratch,
            &format!("{} -O", scratch.write("generated.gtr", &case.text)),
        );
    }
}

#[test]
fn tail_calls_take_no_stack() {
    let scratch = Scratch::new();
    let many = "a, b, c, d, e, f, g, h, i";
    for (text, result) in [
        ("def count(n, total): if n == 0: total else: count(n - 1, total + 1) count(1000000000, 0)".into(), "1000000000"),
        ("def even(n): n == 0 || odd(n - 1) def odd(n): n != 0 && even(n - 1) even(100000001)".into(), "false"),
        ("def go(f, n): if n == 0: 7 else: f[0](f, n - 1) go((go, print), 100000000)".into(), "7"),
        (format!("def turn(n, {many}): if n == 0: a else: next(n, {many}) def next(n, {many}): turn(n - 1, b, c, d, e, f, g, h, i, a) turn(100000000, 1, 2, 3, 4, 5, 6, 7, 8, 9)"), "2"),
    ] {
        let file = scratch.write("loop.gtr", &text);
        for flags in ["-O", "-O --without loops,inline"].iter().take(if result.len() > 9 { 1 } else { 2 }) {
            assert_eq!(run_with(&file, flags).stdout.trim(), result, "{text} {flags}");
        }
    }
}

#[test]
fn what_does_not_escape_takes_no_heap() {
    let scratch = Scratch::new();
    let text = "def divide(a, b): if b == 0: (0, 0) else: (a / b, a % b)
        def counter(): let count = 0 in lambda(by): count := count + by
        let add = counter(), state = (0, 0, 0) in
        while state[0] < 10: let (q, r) = divide(input(), state[0]) in state := (state[0] + 5, q, add(r)) end;
        state[1] * 100 + state[2]";
    let (file, inputs) = (scratch.write("scalars.gtr", text), "--heap 0 --input 1 --input 38");
    assert_eq!(run_with(&file, &format!("-O {inputs}")).stdout, "703\n");
    assert_eq!(run_with(&file, &format!("-O --without scalars {inputs}")).status, 9);
}

#[test]
fn an_error_names_the_calls_that_were_inlined() {
    let scratch = Scratch::new();
    let file = scratch.write(
        "inlined.gtr",
        "def first(t): t[0]\ndef twice(t): 2 * first(t)\nprint(twice(input()))",
    );
    let plain = run_with(&file, "--input 3");
    assert_contains(&plain.stderr, "  twice at ");
    assert_eq!(run_with(&file, "-O --input 3"), plain);
}

#[test]
fn the_output_is_reproducible() {
    let scratch = Scratch::new();
    for case in cases(10).take(10) {
        let file = scratch.write("generated.gtr", &case.text);
        let [first, second] = ["first", "second"].map(|name| {
            assert_eq!(garter(["build", "-O", &file, "-o", &scratch.path(name)]).status, 0);
            std::fs::read(scratch.path(name)).unwrap()
        });
        assert!(first == second, "{}", case.text);
    }
}

/// At each line where both stop, a variable that can still be seen has the value that it has without `-O`.
#[test]
fn a_variable_is_right_or_optimised_out() {
    let (scratch, mut seen, mut gone) = (Scratch::new(), 0, 0);
    for case in
        cases_from(60, generator_of_edges::program).filter(|case| case.output.lines().count() > 1)
    {
        let file = scratch.write(
            "generated.gtr",
            case.text
                .replace("print(", "show(")
                .replace("def sum", "def show(x): print(x)\ndef sum"),
        );
        let commands = [
            &["break show"][..],
            &["continue", "dump"].repeat(case.output.lines().count().saturating_sub(1).min(6)),
        ]
        .concat();
        let [plain, optimised] =
            ["", " -O"].map(|flag| answers(&format!("debug {file}{flag}"), &commands));
        for (plain, optimised) in plain.iter().zip(&optimised).skip(2).step_by(2) {
            // Without `-O`, the slot of a variable that a closure assigns holds its box.
            let boxes =
                plain["objects"].as_array().unwrap().iter().filter(|it| it["kind"] == "box");
            let unboxed = |word: &str| {
                let pointer = |it: &serde_json::Value| {
                    format!("{:#04x}", it["address"].as_u64().unwrap() + 3)
                };
                boxes
                    .clone()
                    .find(|it| pointer(it) == word)
                    .map_or(word, |it| it["fields"][0].as_str().unwrap())
                    .to_string()
            };
            let [plain, optimised] =
                [plain, optimised].map(|dump| dump["frames"].as_array().unwrap().last().unwrap());
            for variable in optimised["slots"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|slot| slot["temporary"].is_null())
            {
                let value = variable["value"].as_str().unwrap();
                let truth = json!({ "frames": [plain] });
                if value == "optimised out" {
                    gone += 1;
                } else if !value.starts_with("0x") {
                    assert_eq!(
                        value,
                        unboxed(slot(&truth, variable["name"].as_str().unwrap())),
                        "{variable} in\n{}",
                        case.text
                    );
                    seen += 1;
                }
            }
        }
    }
    assert!(seen > 50 && gone > 10, "{seen} seen, {gone} gone");
}

#[test]
fn long_programs_give_the_same_result() {
    let scratch = Scratch::new();
    for (shape, make) in crate::long_programs::SHAPES {
        let file = scratch.write("long.gtr", make(600));
        let plain = run_with(&file, "--input 3");
        assert_eq!(
            (0, &plain),
            (plain.status, &run_with(&file, "-O --verify --input 3")),
            "{shape}"
        );
    }
}

#[test]
fn an_object_in_scope_is_collected_once_it_is_dead() {
    let commands = ["break mark", "continue", "print first", "dump", "screen", "goto end", "dump"];
    let said = answers("demo liveness", &commands);
    assert_eq!((&said[2]["value"], &said[6]["output"]), (&json!("optimised out"), &json!("12\n")));
    assert_eq!(column(&said[3]["objects"], "reachable"), json!([false, false, true]));
    assert!(
        column(&said[3]["frames"][0]["slots"], "register")
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it.is_string())
    );
    insta::assert_snapshot!(said[4]["screen"].as_str().unwrap());

    let scratch = Scratch::new();
    let plain =
        std::fs::read_to_string("demos/liveness.gtr").unwrap().replace("-O --without unroll", "");
    assert_eq!(run_with(&scratch.write("plain.gtr", plain), "").status, 9);
}

#[test]
fn inlined_calls_have_frames_to_step_over_and_out_of() {
    let scratch = Scratch::new();
    let text = "def double(x):\n  let y = x + x in\n  y\nlet a = input(),\n  b = double(a),\n  c = b + 1\nin c";
    let target = format!("{} -O --input 4", scratch.debug(text));
    let inside = answers(&target, &["break double", "continue", "dump", "print x", "finish"]);
    assert_eq!(column(&inside[2]["frames"], "function"), json!(["double", "main"]));
    assert_eq!(column(&inside[2]["frames"], "inlined"), json!([true, null]));
    assert_eq!(column(&inside[2]["frames"], "line"), json!([1, 5]));
    assert_eq!((&inside[3]["value"], &inside[4]["function"]), (&json!("4"), &json!("main")));
    assert!(answers(&target, &["next"; 6]).iter().all(|stop| stop["function"] == "main"));
}

#[test]
fn the_passes_are_shown_as_text_and_as_a_page() {
    let scratch = Scratch::new();
    let text =
        "def fact(n, product): if n < 2: product else: fact(n - 1, n * product)\nfact(10 % 7, 1)";
    insta::assert_snapshot!(
        garter(["passes", &scratch.write("fact.gtr", text), "--without", "inline"]).stdout
    );

    let (file, page) = (scratch.write("<b>.gtr", "\"</script><i>\""), scratch.path("passes.html"));
    assert_eq!(garter(["passes", &file, "-o", &page]).status, 0);
    let page = std::fs::read_to_string(page).unwrap();
    assert!(
        page.contains("&lt;b&gt;.gtr")
            && !page.contains("<i>")
            && page.matches("</script>").count() == 2
    );
    assert_contains(
        &garter(["passes", &file, "--function", "nothing"]).stderr,
        "has no function `nothing`",
    );
    assert_contains(&garter(["passes", &file, "-o", "passes.pdf"]).stderr, ".html or .txt");
}

#[test]
fn a_variable_is_still_shown_when_its_box_is_not_made() {
    let scratch = Scratch::new();
    let program = "let s = 0, i = 0, f = lambda(): s in\nwhile i < 3:\n  s := s + input();\n  i := i + 1\nend;\nf()";
    let target = format!("{} -O --input 10 --input 20 --input 30", scratch.debug(program));
    let said = answers(&target, &["break 4", "continue", "print s", "continue", "print s", "dump"]);
    assert_eq!([&said[2]["value"], &said[4]["value"]], ["10", "30"]);
    assert_eq!(said[5]["objects"].as_array().unwrap().len(), 0);
}
