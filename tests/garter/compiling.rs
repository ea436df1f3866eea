//! What is read from a program's file, and what -O and the log say of it.

use crate::support::*;
use garter_runtime::abi::Collector;
use serde_json::json;
use std::process::Command;

const RANGE: &str = "def range(i, j): if i == j: nil else: (i, range(i + 1, j))\n";
const COUNT: &str = "def count(l, n): if l == nil: n else: count(l[1], n + 1)\n";
/// Its result shows whether a comment has given it an input.
const READER: &str = "input() + 1";

/// The `N` of each `N noun` in `text`.
fn figures(text: &str, noun: &str) -> Vec<u64> {
    let figure = |(at, _)| text[..at].split_whitespace().next_back()?.parse().ok();
    text.match_indices(noun).filter_map(figure).collect()
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn an_endless_recursion_overflows_the_stack_when_optimised() {
    let scratch = Scratch::new();
    for text in [
        &format!("{RANGE}range(input(), 0)"),
        &format!("{RANGE}range(5, 0)"),
        "def f(n): (n, f(n + 1)) f(input()); 0",
        "def f(n): (n, n, n, n, n, n, n, n, n, n, n, n, n, n, n, n, n, n, f(n + 1)) f(input())",
        "def f(n): if n % 999 == 0: (f(n + 1), n) else: (n, f(n + 1)) f(input())",
        "def f(n): if n % 2 == 0: f(n + 1) else: (n, f(n + 1)) f(input())",
        "def f(n): let result = f(n + 1) in result f(input())",
        "def f(n): if n == 0: 0 else: f(n + 1) + 0 f(input())",
        "def f(n): (f(n + 1), n)[0] f(input())",
        "def same(x): x def f(n): same(f(n + 1)) f(input())",
        "def f(n): let result = g(n) in result def g(n): f(n + 1) f(input())",
        "def f(l): if l == nil: 0 else: 1 + f((l, l)) f(input())",
    ] {
        // The limit on processor time makes a loop fail this test, where it would hang it.
        let script = "ulimit -t 20; exec \"$0\" run -O --input 5 \"$1\"";
        let file = scratch.write("endless.gtr", text);
        let outcome = run(Command::new("sh").args(["-c", script, GARTER, &file]));
        let depths = figures(&outcome.stderr, " calls deep");
        assert!(matches!(depths[..], [1_000_000..20_000_000]), "{text}: {outcome:?}");
        assert_eq!(outcome.status, 1);
    }
}

#[test]
fn a_deep_recursion_that_became_a_loop_works_under_every_collector() {
    let scratch = Scratch::new();
    // Twenty lists would overflow the stack if each left its rounds there.
    let main = "let n = 0 in while n < 20000000: n := count(range(0, 1000), n) end; n";
    scratch.write("many.gtr", format!("{RANGE}{COUNT}{main}"));
    assert_eq!(scratch.garter("run -O many.gtr").stdout, "20000000\n");
    scratch.write("deep.gtr", format!("{RANGE}{COUNT}count(range(0, input()), 0)"));
    for collector in Collector::sound().chain([Collector::Conservative]).map(Collector::name) {
        let outcome = scratch.garter(&format!("run -O deep.gtr --input 1000000 --gc {collector}"));
        assert_eq!(outcome.stdout, "1000000\n", "{collector}: {}", outcome.stderr);
    }
}

#[test]
fn a_call_in_tail_position_takes_no_stack_in_any_dialect() {
    let scratch = Scratch::new();
    for (name, text) in [
        ("let.gtr", "def f(n): let m = n - 1 in m; if m == 0: 0 else: f(m) f(50000000)"),
        ("break.snek", "(fun (f n) (loop (break (if (= n 0) 0 (f (sub1 n)))))) (f 50000000)"),
        ("last.tuc", "funk f(n: int) { if (n > 0) { f(n - 1); } } funk main() { f(50000000); }"),
    ] {
        let outcome = garter(["run", "-O", &scratch.write(name, text)]);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{name}");
    }
}

#[test]
fn a_backtrace_lists_every_call_that_is_no_tail_call() {
    let scratch = Scratch::new();
    let tenths = "def tenths(l): if l == nil: nil else: (10 / l[0], tenths(l[1]))\n";
    let map = "def map(f, l): if l == nil: nil else: (f(l[0]), map(f, l[1]))\n";
    let merge = "def merge(a, b): if a[0] <= b[0]: (a[0], merge(a[1], b))
        else: (b[0], merge(a, b[1]))\n";
    for text in [
        &format!("{RANGE}{tenths}tenths(range(input() - 6, 9))"),
        &format!("{RANGE}{tenths}tenths(range(-500, input()))"),
        &format!("{RANGE}{tenths}tenths(range(1, input())); tenths(range(0, 3))"),
        &format!("{RANGE}{merge}merge(range(0, input()), range(3, 9))"),
        &format!("{RANGE}{merge}merge(range(0, 99), range(input(), 99))"),
        &format!(
            "{RANGE}{tenths}{map}map(lambda(n): (tenths(range(-3, n)), ), range(-2, input()))"
        ),
        "def f(n): if n == 0: 1 / n else: if n % 3 == 0: (f(n - 1), n) else: (n, f(n - 1)) f(input())",
        "def f(n): if n == 0: 1 / n else: let result = f(n - 1) in result f(input())",
        "def f(n): if n == 0: 1 / n else: f(n - 1) * 1 f(input())",
        "def f(n): if n == 0: 1 / n else: (f(n - 1), n)[0] f(input())",
        "def g(n): 1 / n def f(n): let result = g(n) in result in (f, g)[input() - 5](0)",
    ] {
        scratch.write("failing.gtr", text);
        let plain = scratch.garter("run failing.gtr --input 5");
        assert_contains(&plain.stderr, "backtrace:");
        for flags in ["", " --without inline", " --without registers", " --layout headed"] {
            let optimised = scratch.garter(&format!("run failing.gtr --input 5 -O{flags}"));
            assert_eq!(optimised, plain, "{text}{flags}");
        }
    }
}

#[test]
fn the_debugger_shows_every_frame_that_is_no_tail_call() {
    let scratch = Scratch::new();
    for recursion in ["(n, f(n - 1))", "let result = f(n - 1) in result"] {
        let text = format!("def f(n):\n if n == 0:\n  print(n)\n else: {recursion}\nf(input())");
        let target = format!("{} -O --input 3", scratch.debug(&text));
        let dump = last_answer(&target, &["break 3", "continue", "dump"]);
        assert_eq!(column(&dump["frames"], "function"), json!(["f", "f", "f", "f", "main"]));
    }
}

#[test]
fn flags_are_read_from_any_comment_that_is_meant_to_give_them() {
    let scratch = Scratch::new();
    let comments = [
        "/* Lecture 3,\n   by me */\n// garter: --input 4",
        "/* one */ /* garter: --input 4 */",
        "/* Lecture 3\n   garter: --input 4\n*/",
        "/**\n * garter:\n *   --heap 9\n *   --input 4\n **/",
        "# Garter: --input 4",
        "// garter : --input 4",
        "// garter --input 4",
        "//! GARTER:--input=4",
        "// garter flags: --input 4",
        "// grater: --input 4",
        "// garter: --input '4'",
    ];
    let before = comments.map(|comment| ("p.gtr", format!("{comment}\n{READER}")));
    let after = comments.map(|comment| ("p.gtr", format!("{READER} {comment}")));
    let others = [
        ("p.snek", ";; Garter --input 4\n(add1 input)"),
        ("p.snek", "(add1 input) ; garter: --input 4"),
        ("p.txt", "; garter: --dialect snek --input 4\n(add1 input)"),
        ("p.garter", "input() + 1 # garter: --input 4"),
    ];
    let others = others.map(|(name, text)| (name, text.into()));
    for (name, text) in before.into_iter().chain(after).chain(others) {
        let outcome = garter(["run", &scratch.write(name, &text)]);
        assert_eq!(outcome.stdout, "5\n", "{text}: {}", outcome.stderr);
    }
    let tucan =
        "/* A\n greeting */ // garter: --heap 0\nfunk main() { print_string(\"a\" + \"b\"); }";
    assert_eq!(garter(["run", &scratch.write("p.tuc", tucan)]).status, 9);
}

#[test]
fn a_mistake_in_a_comments_flags_is_refused_with_its_line() {
    let scratch = Scratch::new();
    for comment in
        ["Garter: --hepa 4", "garter –heap 4", "Garter: heap 4", "garter: --gc \"my gc.gtr"]
    {
        scratch.write("p.gtr", format!("1\n/* first\n {comment} */"));
        let outcome = scratch.garter("run p.gtr");
        assert_eq!(outcome.status, 2, "{comment}");
        assert_contains(&outcome.stderr, "p.gtr:3: in the `garter:` comment");
    }
}

#[test]
fn prose_and_strings_give_no_flags() {
    let scratch = Scratch::new();
    for line in [
        "// Garter: a list example",
        "// Garter: heap layout, and what's in it",
        "// Garter - a list example",
        "// Garter -- a list example",
        "// Garter—a list example",
        "// Garter-style lists",
        "// Garter's -O removes these",
        "// Garter\n// - lists",
        "// garter run p.gtr --heap 0",
        "// faster: --heap 0",
        "// // garter: --heap 0",
        "\"// garter: --heap 0\";",
    ] {
        let outcome = garter(["run", &scratch.write("p.gtr", format!("{line}\n(1, 2)"))]);
        assert_eq!(outcome.stdout, "(1, 2)\n", "{line}: {}", outcome.stderr);
    }
}

#[test]
fn a_path_may_be_quoted_in_a_comment_or_a_lesson() {
    let scratch = Scratch::new();
    scratch.write("my gc.gtr", std::fs::read("demos/collectors/semispace.gtr").unwrap());
    for path in ["\"my gc.gtr\"", "'my gc.gtr'", "“my gc.gtr”", "my\\ gc.gtr"] {
        scratch.write("p.gtr", format!("// garter: --gc {path}\n(1, 2)"));
        assert_eq!(scratch.garter("run p.gtr").stdout, "(1, 2)\n", "{path}");
    }
    scratch.write("Bob's list - 2.gtr", READER);
    for line in [
        "\"Bob's list - 2.gtr\" --input 4",
        "Bob's list - 2.gtr --input 4",
        "Bob's list - 2.gtr\t--gc 'my gc.gtr' --input 4",
    ] {
        let lesson = scratch.write("my.lesson", format!("program {line}\nskip to end"));
        let dump = last_answer(&format!("debug {lesson}"), &["goto end", "dump"]);
        assert_eq!(dump["output"], "5\n", "{line}");
    }
}

#[test]
fn the_log_calls_live_only_what_the_roots_reach() {
    let scratch = Scratch::new();
    // One pair is live at every allocation but the first, and it dies soon after.
    scratch.write("p.gtr", "let p = nil, i = 0 in while i < 60: p := (i, i); i := i + 1 end; p");
    let log = |flags: &str| scratch.garter(&format!("run p.gtr --gc-log {flags}")).stderr;
    for collector in Collector::sound().map(Collector::name) {
        for (layout, pair_words) in [("bare", 2), ("headed", 4)] {
            let log = log(&format!("--heap 48 --gc {collector} --layout {layout}"));
            let live = figures(&log, " live");
            assert!(!live.is_empty() && live.iter().all(|&words| words == pair_words), "{log}");
        }
    }
    assert_contains(
        &log("--heap 48 --gc generational"),
        "gc 2 (minor): 18 words in use, 2 live, 14 freed, 2 garbage kept, heap of 48\n",
    );

    let conservative = garter(["run", "demos/conservative.gtr", "--gc-log"]).stderr;
    let exact = garter(["run", "demos/conservative.gtr", "--gc-log", "--gc", "mark-sweep"]).stderr;
    assert_contains(&conservative, "garbage kept");
    assert_eq!(figures(&conservative, " live")[0], figures(&exact, " live")[0]);
}

#[test]
fn the_log_does_not_say_that_an_idle_collector_freed_anything() {
    let scratch = Scratch::new();
    let idle = "let top = 0 in def init(): 0 def collect(): 0
        def alloc(words): let start = top in top := top + 8 * words; start";
    scratch.write("idle.gtr", idle);
    scratch.write("p.gtr", "(1, 2); let p = (3, 4) in gc(); p");
    for command in ["run", "check"] {
        let log = scratch.garter(&format!("{command} p.gtr --gc idle.gtr --heap 48 --gc-log"));
        assert_contains(&log.stderr, "gc 1: 8 words in use, 4 live, 4 garbage, heap of 48\n");
    }
}

#[test]
fn a_heap_full_of_live_objects_is_given_up_on_promptly() {
    let scratch = Scratch::new();
    for element in ["0", "array(5, 0)", "array(9000, 0)"] {
        scratch.write("fill.gtr", format!("let l = nil in while true: l := ({element}, l) end"));
        for collector in Collector::sound().chain([Collector::Conservative]).map(Collector::name) {
            let run = format!("run fill.gtr --heap 2000000 --gc-log --gc {collector}");
            let Outcome { status, stderr, .. } = scratch.garter(&run);
            let is_full = |line: &&str| line.starts_with("gc ") && !line.contains("minor");
            assert_eq!(status, 9);
            assert!(stderr.lines().filter(is_full).count() <= 2, "{collector}:\n{stderr}");
            // A minor collection of a large heap does not learn what is live.
            assert_eq!(stderr.contains(" kept, 0 freed"), collector == "generational", "{stderr}");
        }
    }
}

#[test]
fn a_file_that_is_not_text_gets_one_sentence() {
    let scratch = Scratch::new();
    scratch.write("p.gtr", "1");
    for command in ["build p.gtr -o elf", "record p.gtr -o trace", "export p.gtr -o p.png"] {
        assert_eq!(scratch.garter(command).status, 0, "{command}");
    }
    let read = |name| std::fs::read(scratch.path(name)).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for (bytes, reason) in [
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>\nendobj\n".to_vec(), "a PDF"),
        (read("elf"), "an executable"),
        (read("trace"), "`garter replay`"),
        (read("p.png"), "a picture"),
        (b"PK\x03\x04\x14\0\0\0[Content_Types].xml".to_vec(), "zip"),
        (b"1\0 \0+\0 \x001\0".to_vec(), "UTF-16"),
        (std::iter::repeat_with(|| random.u8(..)).take(500).collect(), "binary"),
    ] {
        for (command, name) in [
            ("run", "x.gtr"),
            ("run", "x.heap"),
            ("run p.gtr --gc", "x.gtr"),
            ("debug --batch", "x.lesson"),
        ] {
            scratch.write(name, &bytes);
            let Outcome { status, stderr, .. } = scratch.garter(&format!("{command} {name}"));
            assert_eq!((status, stderr.lines().count()), (2, 1), "{command} {name}: {stderr}");
            assert_contains(&stderr, &format!("{name} is not a text file"));
            assert_contains(&stderr, reason);
        }
    }
    scratch.write("latin.gtr", b"// caf\xe9 \xe0\xe8\xec\xf2\xf9\x0c\r\n1 + 1\r\n");
    assert_eq!(scratch.garter("run latin.gtr").stdout, "2\n");
}
