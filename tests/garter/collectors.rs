//! Every collector must keep what programs mean, pass the checker, and cope with large heaps.

use crate::generated::{self, Case};
#[cfg(target_os = "linux")]
use crate::pty::Pty;
use crate::recordings::assert_same_at_every_step;
use crate::support::*;
use crate::time_travel::launch_with;
use garter_compiler::{Dialect, Options, Purpose, Source};
use garter_runtime::abi::{Collector, Event, Layout, Status};
use garter_tracer::{Happening, Step, Stream, Timeline};
use serde_json::{Value, json};

fn every_collector() -> impl Iterator<Item = Collector> {
    Collector::sound().chain([Collector::Conservative])
}

fn options(purpose: Purpose, layout: Layout, collector: Collector, words: u64) -> Options {
    Options { layout, collector, heap_words: Some(words), ..Options::new(purpose, Dialect::Garter) }
}

/// No collector needs less than mark-compact does.
fn smallest_heap(case: &Case, layout: Layout) -> u64 {
    let fits = |words| {
        let options = options(Purpose::Run, layout, Collector::MarkCompact, words);
        let executable =
            garter_compiler::compile(&Source::new("generated.gtr", &case.text), &options).unwrap();
        garter_tracer::run_untraced(&executable, Default::default(), None)
            .unwrap()
            .status
            .map(i32::from)
            != Some(Status::OutOfMemory as i32)
    };
    let enough = (4..).map(|power| 1 << power).find(|&words| fits(words)).unwrap();
    Vec::from_iter(0..enough).partition_point(|&words| !fits(words)) as u64
}

/// The number of collections, if the program fits. Those before it runs out are checked too.
fn check(case: &Case, layout: Layout, collector: Collector, words: u64) -> Option<u64> {
    let context = format!(
        "seed {} --gc {} --layout {} --heap {words}\n{}",
        case.seed,
        collector.name(),
        layout.name(),
        case.text
    );
    let mut live = launch_with(&case.text, &options(Purpose::Trace, layout, collector, words))
        .without_samples();
    let found_fault = garter_tracer::RunChecker::default()
        .run(&mut live, Step::MAX)
        .unwrap_or_else(|error| panic!("{error}: {context}"));
    assert!(
        found_fault.is_none(),
        "{:?}: {context}",
        found_fault.map(|found_fault| found_fault.fault)
    );
    let last = live.snapshot();
    let status = if let Happening::Event(Event::Fail { status, .. }) = last.happening() {
        status
    } else {
        0
    };
    (status != Status::OutOfMemory as u64).then(|| {
        assert_eq!(
            (last.text_since(Stream::Output, 0), status),
            (case.output.clone(), case.error.map_or(0, |_| 1)),
            "{context}"
        );
        last.collections()
    })
}

fn check_in_tight_heaps(layout: Layout) {
    let mut collections = 0;
    for case in generated::cases(60) {
        let least = smallest_heap(&case, layout);
        for collector in every_collector() {
            let first = if collector == Collector::Semispace { 2 * least } else { least };
            let mut sizes =
                std::iter::successors(Some(first), |words| Some(words + 2 + (words - first) / 2))
                    .take(40);
            collections += sizes
                .find_map(|words| check(&case, layout, collector, words))
                .expect("it fits in the end");
        }
    }
    println!("{collections} collections checked");
    assert!(collections > 100);
}

#[test]
fn bare_programs_pass_the_checker_in_tight_heaps() {
    check_in_tight_heaps(Layout::Bare);
}

#[test]
fn headed_programs_pass_the_checker_in_tight_heaps() {
    check_in_tight_heaps(Layout::Headed);
}

#[test]
fn programs_pass_the_checker_under_stress_and_as_the_heap_grows() {
    let scratch = Scratch::new();
    for (case, collector) in
        generated::cases(70).zip(Vec::from_iter(every_collector()).iter().cycle())
    {
        let file = scratch.write("generated.gtr", &case.text);
        for stress in [&["--gc-stress"][..], &["--layout=headed"]] {
            case.assert_matches(
                &garter([&["check", &file, "--gc", collector.name()], stress].concat()),
                collector.name(),
            );
        }
    }
    for (collector, program) in every_collector().flat_map(|collector| {
        ["bintrees.gtr --input 10", "mutate.gtr --input 20000"].map(|program| (collector, program))
    }) {
        let words = format!("tests/bench/workloads/{program}");
        let checked = garter(format!("check {words} --gc {}", collector.name()).split(' '));
        assert_eq!(
            (checked.status, checked.stdout),
            (0, garter(format!("run {words} --gc none").split(' ')).stdout),
            "{program} {collector:?}: {}",
            checked.stderr
        );
    }
}

#[test]
fn every_collector_replays_exactly() {
    let scratch = Scratch::new();
    for (case, collector) in
        generated::cases(14).zip(Vec::from_iter(every_collector()).iter().cycle())
    {
        let (file, layout) = (
            scratch.write("generated.gtr", &case.text),
            Layout::ALL[case.seed as usize % 2].name(),
        );
        assert_same_at_every_step(
            &scratch,
            &format!("{file} --layout {layout} --gc {}", collector.name()),
        );
    }
}

#[test]
fn long_lists_wide_arrays_and_deep_stacks() {
    for (program, expected) in
        [("list", "1000000\n"), ("array", "499999500000\n"), ("stack", "500000500000\n")]
    {
        for collector in every_collector() {
            let file = format!("tests/bench/workloads/large-{program}.gtr");
            let outcome = garter(["run", &file, "--input", "1000000", "--gc", collector.name()]);
            assert_eq!(
                outcome.stdout, expected,
                "{program} under {collector:?}: {}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn each_demo_tells_its_story() {
    let scratch = Scratch::new();
    for (demo, sentences) in [
        ("mark-sweep", &["join the free list", "a piece from the free list"][..]),
        ("conservative", &["A false root"]),
        ("semispace", &["is copied from", "Flip:"]),
        ("generational", &["is promoted", "joins the remembered set"]),
        ("immix", &["is recyclable", "is evacuated", "the next hole"]),
        ("incremental", &["Marking pauses", "The barrier fires"]),
    ] {
        let file = scratch.path("story.txt");
        assert_eq!(garter(["export", demo, "-o", &file]).status, 0);
        let story =
            std::fs::read_to_string(file).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        sentences.iter().for_each(|sentence| assert_contains(&story, sentence));
    }
}

#[test]
fn each_collector_has_its_picture() {
    for (demo, commands) in [
        ("mark-sweep", &["break done", "continue"][..]),
        ("semispace", &["break scan", "continue", "step 3"]),
        ("generational", &["break remembered", "continue 2"]),
        ("immix", &["break mark", "continue 2", "step 3"]),
        ("incremental", &["break mark", "continue"]),
    ] {
        let screen =
            batch(&format!("demo {demo} --size 100x36"), &[commands, &["screen"]].concat());
        insta::assert_snapshot!(format!("collector-{demo}"), screen.stdout);
    }
}

#[test]
fn compare_finds_each_smallest_heap() {
    let outcome =
        garter("compare demos/ex4.gtr --heap 12 --with mark-compact,semispace --json".split(' '));
    let rows = &serde_json::from_str::<Value>(&outcome.stdout).unwrap()["collectors"];
    assert_eq!(column(rows, "smallest_heap_words"), json!([8, 16]));
    assert_eq!(column(rows, "collections"), json!([1, null]));
    assert_eq!((&rows[0]["marked_words"], &rows[0]["moved_words"]), (&json!(6), &json!(6)));
    assert_contains(&garter(["compare", "demos/ex4.gtr"]).stdout, "f incremental");
}

#[test]
#[cfg(target_os = "linux")]
fn side_by_side_keeps_both_at_one_allocation() {
    let mut pty = Pty::garter(
        "compare demos/mark-sweep.gtr --heap 40 --with mark-sweep,semispace --side-by-side",
    );
    pty.wait_for("allocation 0");
    pty.press("]", "allocation 10");
    pty.press(" ", "allocation 11");
    // Semispace has collected, so the same pair is at another address.
    assert!(
        eventually(|| {
            let screen = pty.screen().contents();
            screen.contains("pair K takes 2 words at 0xa0")
                && screen.contains("pair K takes 2 words at 0x120")
        }),
        "{}",
        pty.screen().contents()
    );
    pty.press("\x1b[D", "allocation 10");
    pty.send("q");
    assert_eq!(pty.exit_status(), Some(0));
}

#[test]
fn running_out_of_memory_says_where_the_free_words_went() {
    let scratch = Scratch::new();
    let file =
        scratch.write("holes.gtr", "let a = ((0, 0)[0], 1), b = ((0, 0)[0], 2) in (a, b, 3)");
    for (collector, status, why) in [
        ("mark-compact", 0, ""),
        ("mark-sweep", 9, "needs 4 words, but 4 of 8 are free only in pieces that cannot hold it"),
        ("semispace", 9, "since half the heap is kept for copying into"),
    ] {
        let outcome = garter(["run", &file, "--heap", "8", "--gc", collector]);
        assert_eq!(outcome.status, status, "{collector}");
        assert_contains(&outcome.stderr, why);
    }
}

#[test]
fn immix_keeps_an_object_that_straddles_blocks_after_its_lines_grow() {
    let program = "let big = array(32759, 0), keep = array(10, 7), n = 0, p = nil in gc(); gc();
        while n < 6000: p := (n, n); n := n + 1 end; print(keep); length(big)";
    let scratch = Scratch::new();
    let outcome = garter(["check", &scratch.write("straddle.gtr", program), "--gc", "immix"]);
    assert_eq!(outcome.stdout, "(7, 7, 7, 7, 7, 7, 7, 7, 7, 7)\n32759\n");
}
