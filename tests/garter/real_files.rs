//! Files as people really save and paste them, and files past the limits.

use crate::support::*;

const CLEAN: &str = "// garter: --heap 4\n// 漢字 and é\ndef f(n):\n    print(\"a b\"); (n, n)[0]\nf(1) + f(2) + f(3) + true\n";

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let scratch = Scratch::new();
    let run = |name: &str, bytes: &[u8]| {
        let outcome = garter(["run", &scratch.write(name, bytes), "--gc-log"]);
        Outcome { stderr: outcome.stderr.replace(name, "FILE"), ..outcome }
    };
    let clean = run("clean.gtr", CLEAN.as_bytes());
    assert_eq!((clean.status, clean.stdout.as_str()), (1, "a b\na b\na b\n"));
    assert_contains(&clean.stderr, "heap of 4");
    assert_contains(&clean.stderr, "FILE:5:22");

    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for (name, bytes) in [
        ("windows.gtr", marked.clone().into_bytes()),
        ("old mac.gtr", CLEAN.replace('\n', "\r").into()),
        ("little.gtr", utf16(u16::to_le_bytes)),
        ("big.gtr", utf16(u16::to_be_bytes)),
        ("tabs.gtr", CLEAN.replace("    ", "\t").into()),
        ("from slides.GTR", CLEAN.replace(' ', "\u{a0}").into()),
        ("no newline.fox", CLEAN.trim_end().into()),
    ] {
        assert_eq!(run(name, &bytes), clean, "{name}");
    }
    assert_eq!(run("LOUD.SNEK", b"(vec 1)").stdout, "[1]\n");
}

#[test]
fn a_users_text_cannot_steer_the_terminal() {
    let scratch = Scratch::new();
    let file = scratch.write("escape.gtr", "print(\"\x1b[2J\") + 1 // \x1b]0;title\x07");
    assert!(!garter(["run", &file]).stderr.contains(['\x1b', '\x07']));
    assert!(
        !batch(&format!("debug {file}"), &["step", "screen", "goto end", "dump"])
            .stdout
            .contains(['\x1b', '\x07'])
    );
    assert!(!garter(["run", &scratch.write("stray.gtr", "1 \x1b[2J")]).stderr.contains('\x1b'));
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let scratch = Scratch::new();
    let nested =
        |open: &str, close: &str| format!("{}1{}", open.repeat(1_000_000), close.repeat(1_000_000));
    for (name, text, status, message) in [
        ("parentheses.gtr", nested("(", ")"), 3, "nested too deeply"),
        ("negations.gtr", nested("!", ""), 3, "nested too deeply"),
        ("patterns.gtr", format!("let {} = 1 in 1", nested("(", ",)")), 3, "nested too deeply"),
        ("forms.snek", nested("(add1 ", ")"), 3, "nested too deeply"),
        ("blocks.tuc", format!("funk main() {}", nested("{", "}")), 3, "nested too deeply"),
        (
            "arguments.gtr",
            format!("(lambda(x): x)({}1)", "1, ".repeat(5000)),
            3,
            "too many arguments",
        ),
        ("huge.gtr", " ".repeat(17 << 20), 2, "too large"),
    ] {
        let outcome = garter(["run", &scratch.write(name, text)]);
        assert_eq!(
            (outcome.status, outcome.stderr.matches("error").count()),
            (status, 1),
            "{name}"
        );
        assert_contains(&outcome.stderr, message);
        assert!(outcome.stderr.len() < 2000, "{name}");
    }
}

#[test]
fn what_is_large_but_within_the_limits_works() {
    let scratch = Scratch::new();
    let each = |count: usize, line: fn(usize) -> String| (1..=count).map(line).collect::<String>();
    for (text, result) in [
        (
            format!(
                "let x0 = (0, 0){} in x20000[0]",
                each(20_000, |i| format!(", x{i} = ({i}, x{})", i - 1))
            ),
            "20000",
        ),
        (
            format!(
                "let x0 = 0 in {}x20000",
                each(20_000, |i| format!("let x{i} = x{} + 1 in\n", i - 1))
            ),
            "20000",
        ),
        (
            format!(
                "def f0(n): n\n{}f5000(0)",
                each(5000, |i| format!("def f{i}(n): f{}(n + 1)\n", i - 1))
            ),
            "5000",
        ),
        (format!("0{}", " + 1".repeat(50_000)), "50000"),
        (format!("{}7{}", "(1 * ".repeat(9000), ")".repeat(9000)), "7"),
        (format!("length(({}))", "(1, 2), ".repeat(20_000)), "20000"),
    ] {
        let file = scratch.write("large.gtr", text);
        assert_eq!(garter(["run", &file]).stdout.trim(), result);
        assert_eq!(
            last_answer(&format!("debug {file}"), &["goto end", "screen", "print rax"])["value"],
            result
        );
    }
}

#[test]
fn a_list_of_a_million_pairs_prints() {
    let scratch = Scratch::new();
    let file = scratch.write(
        "long.gtr",
        "let l = nil, n = 0 in while n < 1000000: l := (7, l); n := n + 1 end; l",
    );
    assert!(
        garter(["run", &file]).stdout
            == format!("{}nil{}\n", "(7, ".repeat(1_000_000), ")".repeat(1_000_000))
    );
}
