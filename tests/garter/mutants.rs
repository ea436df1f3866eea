//! Shows that the built-in suite and the fuzzer reach every path of a real collector: by coverage, and
//! by small changes to right collectors. `GARTER_TEST_MUTANTS` sets how many of those are tried.

use crate::generated::cases_from;
use crate::own_collectors::RIGHT;
use crate::support::*;
use crate::time_travel::launch_with;
use garter_compiler::{Dialect, Options, Purpose, Source, UserCollector};
use garter_runtime::abi::StepKind;
use garter_tracer::{Direction, SiteKind, Step, Timeline, Triggers};
use std::collections::BTreeSet;

pub const STUDENTS: [&str; 3] =
    ["tests/collectors/lisp2.gtr", "tests/collectors/marksweep.gtr", "tests/collectors/yuasa.gtr"];

const SWAPS: [(&str, &str); 22] = [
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
    ("root_count()", "root_count() - 1"),
    ("< root_count()", "< 40 && i < root_count()"),
    ("8 * size_of(a)", "8 * (if size_of(a) > 20: 20 else: size_of(a))"),
];

/// Each is a whole collector with one operator, constant or bound changed, or one statement gone.
fn mutants() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for path in RIGHT.into_iter().chain(STUDENTS) {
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

/// By programs that neither `grade` nor `fuzz` knows, in heaps that every right collector manages with.
fn breaks_other_programs(scratch: &Scratch) -> bool {
    cases_from(40, crate::generator::program).take(20).any(|case| {
        scratch.write("generated.gtr", &case.text);
        ["--heap=3001 --gc-stress", "--heap=3000"].iter().any(|flags| {
            let outcome = scratch.garter(&format!("run generated.gtr --gc mutant.gtr {flags}"));
            (outcome.status, &outcome.stdout) != (case.error.map_or(0, |_| 1), &case.output)
        })
    })
}

#[test]
fn every_mutant_that_changes_behaviour_fails_the_suite() {
    let (scratch, mutants) = (Scratch::new(), mutants());
    let count = std::env::var("GARTER_TEST_MUTANTS").map_or(12, |count| count.parse().unwrap());
    assert!(mutants.len() >= 500);
    let (mut caught, mut harmless, mut missed, mut missed_by_fuzz) = (0, 0, Vec::new(), Vec::new());
    // No folder can be made there, which spares the time of recording each failure.
    scratch.write("failures", "");
    for (change, text) in mutants.into_iter().take(count) {
        scratch.write("mutant.gtr", text);
        let [graded, fuzzed] = ["grade --time-limit 2", "fuzz --no-shrink -o found.gtr"]
            .map(|command| scratch.garter(&format!("{command} --gc mutant.gtr")));
        assert!([0, 3, 4].contains(&graded.status), "{change}: {graded:?}");
        assert!(
            fuzzed.status != 4 || fuzzed.stderr.contains("mutant.gtr:"),
            "{change}: {fuzzed:?}"
        );
        match (graded.status, fuzzed.status) {
            (0, 0) if !breaks_other_programs(&scratch) => harmless += 1,
            (0, _) => missed.push(change),
            (_, 0) => missed_by_fuzz.push(change),
            _ => caught += 1,
        }
    }
    println!("{caught} failed both, {harmless} were harmless, and these failed only `grade`:");
    println!("{missed_by_fuzz:#?}");
    assert_eq!(missed, Vec::<String>::new());
    assert!(caught > 0 && missed_by_fuzz.len() * 9 <= caught);
}

/// The lines of the collector at `path` that have a branch which none of `programs` comes to.
fn lines_never_reached(path: &str, programs: impl Iterator<Item = (String, Dialect)>) -> Vec<u32> {
    const BRANCHES: [StepKind; 5] =
        [StepKind::Call, StepKind::Then, StepKind::Else, StepKind::Repeat, StepKind::Leave];
    let source = Source::read(path.as_ref()).unwrap();
    // Sites are numbered anew with each program, so they are known by their places in the collector.
    let mut unreached: Option<BTreeSet<_>> = None;
    for (text, dialect) in programs {
        let flags = text.lines().next().unwrap();
        let words = flags.split(' ').find_map(|word| word.parse().ok()).unwrap_or(1 << 20);
        let options = Options {
            gc_stress: flags.contains("stress"),
            ..Options::new(Purpose::Trace, dialect)
        }
        .with_user_collector(UserCollector::new(source.clone()).unwrap(), words);
        let mut live = launch_with(&text, &options);
        let program = live.program().clone();
        let start = Source::new("", &text).text().len() as u32 + 1;
        let place = |site: &garter_tracer::Site| match site.kind {
            SiteKind::Step(kind, step)
                if program.is_collectors(step.span) && BRANCHES.contains(&kind) =>
            {
                Some((step.span.start - start, step.span.end - start, kind))
            }
            _ => None,
        };
        let all = program.sites_where(|_| true).into_iter();
        let unreached =
            unreached.get_or_insert(all.filter_map(|it| place(program.site(it))).collect());
        while !unreached.is_empty() {
            let sites =
                program.sites_where(|it| place(it).is_some_and(|it| unreached.contains(&it)));
            let triggers = Triggers { sites, ..Triggers::default() };
            if !live.search(Direction::Forward, Step::MAX, &triggers, &mut |_| true).unwrap() {
                break;
            }
            unreached.remove(&place(live.snapshot().site()).unwrap());
        }
    }
    let lines = unreached.unwrap().into_iter().map(|(start, ..)| source.line_of(start));
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

fn assert_covers(programs: &[(String, Dialect)]) {
    let all = RIGHT.into_iter().chain(STUDENTS).chain(["tests/collectors/refcount.gtr"]);
    let missed = all.map(|path| (path, lines_never_reached(path, programs.iter().cloned())));
    assert_eq!(missed.filter(|(_, lines)| !lines.is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn the_suite_takes_every_branch_of_every_collector() {
    let tests = garter::recipe::demos::SUITE.iter();
    let tests = tests.map(|test| (test.text.into(), Dialect::of_path(test.file_name.as_ref())));
    assert_covers(&tests.collect::<Vec<_>>());
}

#[test]
fn the_fuzzer_takes_every_branch_of_every_collector() {
    let programs = garter::course::fuzz::programs().take(100).map(|text| (text, Dialect::Garter));
    assert_covers(&programs.collect::<Vec<_>>());
}
