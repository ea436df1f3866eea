//! Makes small changes to the right collectors, and counts how many of the harmful ones `fuzz` finds.
//! `GARTER_TEST_MUTANTS` sets how many are tried.

use crate::generated::cases_from;
use crate::own_collectors::RIGHT;
use crate::support::*;

const SWAPS: [(&str, &str); 19] = [
    (" + ", " - "),
    (" - ", " + "),
    (" * ", " + "),
    (" < ", " <= "),
    (" < ", " > "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" == ", " != "),
    (" != ", " == "),
    (" && ", " || "),
    (" || ", " && "),
    ("if !", "if "),
    ("true", "false"),
    ("false", "true"),
    ("= 0", "= 1"),
    ("+ 1", "+ 2"),
    ("8", "16"),
    ("first_field(", "(8 + "),
];

/// Each is a whole collector with one operator or constant changed or one statement gone.
fn mutants() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for path in RIGHT {
        let text = std::fs::read_to_string(path).unwrap();
        let lines: Vec<_> = text.lines().collect();
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with("//")) {
            let swapped = SWAPS.iter().flat_map(|(old, new)| {
                line.match_indices(old)
                    .map(move |(at, _)| format!("{}{new}{}", &line[..at], &line[at + old.len()..]))
            });
            let is_statement = line.ends_with(';')
                && line.matches('(').count() == line.matches(')').count()
                && !line.contains("end;");
            for changed in swapped.chain(is_statement.then(String::new)) {
                let mutant =
                    [&lines[..index], &[&changed[..]], &lines[index + 1..]].concat().join("\n");
                all.push((
                    format!("{path}:{}: `{}` became `{}`", index + 1, line.trim(), changed.trim()),
                    mutant,
                ));
            }
        }
    }
    fastrand::Rng::with_seed(1).shuffle(&mut all);
    all
}

/// By programs that `fuzz` knows nothing of, in heaps that every right collector manages with.
fn breaks_behaviour(scratch: &Scratch, collector: &str) -> bool {
    garter(["grade", "--gc", collector, "--recordings", &scratch.path("failures")]).status != 0
        || cases_from(40, crate::generator::program).take(40).any(|case| {
            let file = scratch.write("generated.gtr", &case.text);
            [["--heap=3001", "--gc-stress"], ["--heap=3000", "--layout=headed"]].iter().any(
                |flags| {
                    let outcome = garter([&["run", &file, "--gc", collector][..], flags].concat());
                    (outcome.status, &outcome.stdout) != (case.error.map_or(0, |_| 1), &case.output)
                },
            )
        })
}

#[test]
fn fuzzing_catches_the_mutants_that_matter() {
    let (scratch, mutants) = (Scratch::new(), mutants());
    let count = std::env::var("GARTER_TEST_MUTANTS").map_or(12, |count| count.parse().unwrap());
    assert!(mutants.len() >= 200);
    let (mut caught, mut harmless, mut missed) = (0, 0, Vec::new());
    for (change, text) in mutants.into_iter().take(count) {
        let collector = scratch.write("mutant.gtr", text);
        let outcome =
            garter(["fuzz", "--gc", &collector, "--no-shrink", "-o", &scratch.path("found.gtr")]);
        match outcome.status {
            4 => {
                assert!(
                    outcome.stderr.contains("--> ") && outcome.stderr.contains("mutant.gtr:"),
                    "{change}: {}",
                    outcome.stderr
                );
                caught += 1
            }
            0 if breaks_behaviour(&scratch, &collector) => missed.push(change),
            0 => harmless += 1,
            _ => panic!("{change}: {outcome:?}"),
        }
    }
    println!("{caught} caught, {} missed, {harmless} harmless: {missed:#?}", missed.len());
    assert!(caught > 0 && missed.len() * 19 <= caught);
}
