//! `compare -o`, and the chart of live words.

use crate::support::{Scratch, assert_contains, garter};
use crate::workplace::assert_fails;
use garter::debugger::Debugger;
use garter::recipe::{Flags, Origin, Recipe};
use garter::view::paint::plain_text;
use garter::view::scene::{Chart, Size, View, sheet};
use garter_tracer::Budget;
use serde_json::Value;
use std::path::Path;

/// Each round keeps one pair and drops another.
const LEAK: &str = "let kept = nil, i = 0 in
while i < 100: kept := (i, kept); (i, i); i := i + 1 end;
kept[0]";

fn launch(path: &str) -> Debugger {
    let recipe = Recipe { origin: Origin::File(path.into()), flags: Flags::default() };
    Debugger::launch(recipe, Budget::default(), View::default()).unwrap()
}

fn heights(chart: &Chart, series: usize) -> Vec<u64> {
    chart.series[series].readings.iter().map(|it| it.y.unwrap() as u64).collect()
}

#[test]
fn a_leak_shows_with_no_collection_and_the_debugger_stays_put() {
    let scratch = Scratch::new();
    let mut debugger =
        launch(&scratch.write("leak.gtr", format!("// garter: --heap 1000\n{LEAK}")));
    debugger.go_to_place("17").unwrap();
    let chart = debugger.live_words_chart().unwrap();
    assert_eq!(debugger.snapshot().position().step, 17);
    assert!(chart.collections.is_empty());
    let (live, used) = (heights(&chart, 0), heights(&chart, 1));
    assert_eq!((live[0], used[used.len() - 1]), (0, 400));
    assert!(live.contains(&200) && live.len() > 200);
    // The pair that is dropped is live for a moment.
    assert!(live.iter().zip(&used).all(|(live, used)| live.abs_diff(used / 2) <= 2), "{live:?}");

    debugger.interrupt().raise();
    assert!(debugger.live_words_chart().unwrap_err().is_interruption());
}

#[test]
fn a_recording_has_the_chart_of_its_run_under_each_collector() {
    let scratch = Scratch::new();
    for collector in ["mark-compact", "semispace", "generational", "incremental"] {
        let heap = if collector == "semispace" { 520 } else { 260 };
        let path =
            scratch.write("leak.gtr", format!("// garter: --gc {collector} --heap {heap}\n{LEAK}"));
        assert_eq!(scratch.garter("record leak.gtr -o leak.gtrace").status, 0);
        let live = launch(&path).live_words_chart().unwrap();
        let replay = Debugger::replay(Path::new(&scratch.path("leak.gtrace")), View::default());
        let recorded = replay.unwrap().live_words_chart().unwrap();
        assert!(!live.collections.is_empty(), "{collector}");
        assert_eq!(live.collections, recorded.collections);
        assert_eq!(heights(&live, 0), heights(&recorded, 0));
        assert!((200..=202).contains(heights(&live, 0).iter().max().unwrap()), "{collector}");
    }
}

#[test]
fn an_endless_run_is_charted_in_part() {
    let scratch = Scratch::new();
    let path = scratch.write("endless.gtr", "let kept = nil in while true: kept := (1, kept) end");
    assert_contains(&launch(&path).live_words_chart().unwrap().words(), "Up to step ");
}

#[test]
fn a_chart_reads_in_a_terminal_of_any_size() {
    let scratch = Scratch::new();
    let path = scratch.write("leak.gtr", format!("// garter: --heap 260\n{LEAK}"));
    let charts = [launch(&path).live_words_chart().unwrap()];
    let screen = |columns, rows, ascii| plain_text(&sheet(&charts, Size { columns, rows }), ascii);
    insta::assert_snapshot!([false, true].map(|ascii| screen(80, 24, ascii)).join("\n"));
    for (columns, rows) in [(1, 1), (41, 10), (42, 11), (50, 12), (300, 90)] {
        assert!(screen(columns, rows, true).is_ascii());
    }
}

#[test]
#[cfg_attr(windows, ignore = "no file's name can have `<` in it")]
fn each_format_is_the_same_every_time_for_a_quick_program() {
    let scratch = Scratch::new();
    scratch.write("a<b>&.gtr", LEAK);
    for (name, start) in
        [("x.svg", "<svg"), ("x.pdf", "%PDF"), ("x.png", "PNG"), ("x.html", "<!doc")]
    {
        let [first, second] = [(); 2].map(|()| {
            let outcome =
                scratch.garter(&format!("compare a<b>&.gtr --with mark-sweep,semispace -o {name}"));
            assert_contains(&outcome.stderr, "Wrote 2 charts");
            String::from_utf8_lossy(&std::fs::read(scratch.path(name)).unwrap()).into_owned()
        });
        assert!(first == second && first.find(start).is_some_and(|at| at < 4), "{name}");
        if name == "x.svg" || name == "x.html" {
            assert!(!first.contains("a<b>"));
            assert_contains(&first, "Work against heap size: a&lt;b&gt;&amp;.gtr");
            assert_contains(&first, "Live words over time");
            // It needs twice the heap, so its line starts late.
            let (_, course) = first.split_once("“semispace” goes from ").unwrap();
            let (_, multiple) = course.split_once('×').unwrap().0.split_once(" at ").unwrap();
            assert!(multiple.parse::<f64>().unwrap() >= 2.0, "{multiple}");
        }
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_slow_program_is_run_several_times() {
    let scratch = Scratch::new();
    scratch.write("slow.gtr", "let i = 0, p = (1, 2) in while i < 25000000: i := i + p[0] end; i");
    let outcome =
        scratch.garter("compare slow.gtr --with mark-sweep --runs 3 --json --chart cost -o x.svg");
    let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    let row = &report["collectors"][0];
    for point in row["curve"].as_array().unwrap().iter().chain([row]) {
        let times: Vec<f64> = serde_json::from_value(point["runs_seconds"].clone()).unwrap();
        assert!(
            times.len() == 3 && times.is_sorted() && point["total_seconds"] == times[1],
            "{point}"
        );
    }
    let picture = std::fs::read_to_string(scratch.path("x.svg")).unwrap();
    assert_contains(&picture, "Medians of 3 runs");
    assert!(!picture.contains("Live words"));
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_anything_runs() {
    let scratch = Scratch::new();
    scratch.write("endless.gtr", "while true: 1 end");
    scratch.write("mine.svg", "<svg/>");
    assert_fails(scratch.garter("compare endless.gtr -o x.gif"), 2, ".svg, .pdf, .png or .html");
    assert_fails(scratch.garter("compare endless.gtr -o mine.svg"), 2, "mine.svg");
    assert_fails(garter(["compare", "demos/ex4.gtr", "--chart", "live"]), 2, "--output");
}

#[test]
fn live_words_are_of_the_programs_own_collector_and_too_many_collections_go_unmarked() {
    let scratch = Scratch::new();
    let churn = "let i = 0 in while i < 1000: (i, i); i := i + 1 end; i";
    scratch.write("churn.gtr", format!("// garter: --gc semispace --heap 20\n{churn}"));
    assert_eq!(scratch.garter("compare churn.gtr --chart live -o x.svg").status, 0);
    let picture = std::fs::read_to_string(scratch.path("x.svg")).unwrap();
    assert_contains(
        &picture,
        "Under semispace, in a heap of 20 words. The run has 199 collections, too many",
    );
    assert_contains(&picture, "“in use” goes from 10 words");
}
