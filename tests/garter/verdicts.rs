//! "No fault" must mean that a collector was made to work, and each failing must be called what it is.

use crate::mutants::STUDENTS;
use crate::own_collectors::RIGHT;
use crate::support::*;
use crate::workplace::*;
use serde_json::{Value, json};

/// A folder with `ex4.gtr`, `tree.gtr`, the starting point as `mine.gtr`, and the tests' collectors.
fn classroom() -> Scratch {
    let scratch = workplace();
    let folders = ["tests/collectors", "tests/collectors/slips", "demos/collectors"];
    for path in folders.into_iter().flat_map(files_in).filter(|path| path.is_file()) {
        std::fs::copy(&path, scratch.folder().join(path.file_name().unwrap())).unwrap();
    }
    std::fs::copy(scratch.path("starter.gtr"), scratch.path("mine.gtr")).unwrap();
    scratch
}

/// Writes `gc.gtr`: the collector called `name`, with each of `changes` made.
fn change(scratch: &Scratch, name: &str, changes: &[[&str; 2]]) {
    let text = std::fs::read_to_string(scratch.path(name)).unwrap();
    let changed = changes.iter().fold(text, |text, [old, new]| {
        assert_contains(&text, old);
        text.replace(old, new)
    });
    scratch.write("gc.gtr", changed);
}

fn marks(scratch: &Scratch, arguments: &str) -> (i32, Value) {
    let outcome = scratch.garter(&format!("grade --json {arguments}"));
    (outcome.status, serde_json::from_str(&outcome.stdout).expect(&outcome.stderr))
}

fn failing_verdicts(marks: &Value) -> Vec<&str> {
    let all = marks["tests"].as_array().unwrap().iter().map(|it| it["verdict"].as_str().unwrap());
    let failing: std::collections::BTreeSet<_> = all.filter(|&it| it != "passed").collect();
    failing.into_iter().collect()
}

#[test]
fn check_finds_heaps_in_which_a_broken_collector_shows_itself() {
    let scratch = classroom();
    for flags in [
        "--gc broken/no-redirect.gtr",
        "--gc broken/stack-only.gtr",
        "--gc broken/temporary.gtr",
        "--gc 04-forward-after-bump.gtr",
        "--gc broken/no-redirect.gtr --heap 1000000",
        "--gc no-redirect --heap 1000",
    ] {
        let outcome = scratch.garter(&format!("check ex4.gtr {flags}"));
        assert_eq!((outcome.status, &outcome.stdout[..]), (4, RESULT), "{flags}: {outcome:?}");
        // The command that it gives opens the run that went wrong.
        let command = outcome.stderr.split_once("to see it happen: garter").unwrap().1;
        let command = command.split_once(" -ex").unwrap().0.trim();
        let seen = scratch.garter(&format!("{command} --json -ex continue")).stdout;
        assert!(seen.contains("ollection") && seen.contains("note"), "{flags}: {seen}");
    }
}

#[test]
fn check_says_what_it_covered_and_accuses_no_right_collector() {
    let scratch = classroom();
    scratch.write("one.gtr", "(1, 2)");
    for collector in RIGHT.into_iter().chain(STUDENTS).map(|it| it.rsplit('/').next().unwrap()) {
        let moves = !["mark-sweep.gtr", "marksweep.gtr", "yuasa.gtr"].contains(&collector);
        let outcome = scratch.garter(&format!("check ex4.gtr --gc {collector}"));
        assert_eq!((outcome.status, &outcome.stdout[..]), (0, RESULT), "{outcome:?}");
        assert_contains(&outcome.stderr, "no fault.\nThey were in ");
        assert_contains(&outcome.stderr, if moves { "Objects moved" } else { "No object moved" });
        assert_eq!(scratch.garter(&format!("check one.gtr --gc {collector}")).status, 0);
    }
    // This one keeps a table in its last 40 words, and so is right only in a heap with room for that.
    let table = "  phase(\"mark\");\n  poke(8 * heap_words() - 320, 0);\n";
    let limit = ["limit := 8 * heap_words()", "limit := 8 * heap_words() - 320"];
    change(&scratch, "lisp2.gtr", &[limit, ["  phase(\"mark\");\n", table]]);
    assert_contains(&scratch.garter("check ex4.gtr --gc gc.gtr").stderr, "no fault");
}

#[test]
fn with_nothing_to_collect_check_says_that_it_checked_nothing() {
    let scratch = classroom();
    scratch.write("sum.gtr", "1 + 2");
    for line in ["sum.gtr", "sum.gtr --gc lisp2.gtr", "ex4.gtr --gc none"] {
        let outcome = scratch.garter(&format!("check {line}"));
        assert!(
            outcome.status == 0 && outcome.stderr.starts_with("Checked nothing: "),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_collector_that_does_nothing_passes_nothing() {
    let scratch = classroom();
    std::fs::create_dir(scratch.path("tiny")).unwrap();
    scratch.write("tiny/pair.gtr", "(1, 2)");
    scratch.write("tiny/sum.gtr", "1 + 2");
    for line in ["check ex4.gtr", "check ex4.gtr --heap 100000", "fuzz --heap 1000000 --runs 5"] {
        assert_fails(scratch.garter(&format!("{line} --gc mine.gtr")), 4, "frees nothing");
    }
    for suite in ["tiny", "--heap 1000000"] {
        let (status, marks) = marks(&scratch, &format!("{suite} --gc mine.gtr"));
        assert_eq!((status, &marks["passed"]), (4, &json!(0)), "{suite}");
    }
    assert_eq!(marks(&scratch, "tiny --gc lisp2.gtr").0, 0);

    let renamed = [
        ["def collect():", "def collect(): 0\ndef whole():"],
        [": collect() else", ": whole() else"],
    ];
    change(&scratch, "lisp2.gtr", &renamed);
    assert_fails(scratch.garter("grade --gc gc.gtr"), 4, "`collect` does nothing");
}

#[test]
fn every_slip_fails_both_the_suite_and_the_fuzzer() {
    let scratch = classroom();
    scratch.write("failures", "");
    change(&scratch, "yuasa.gtr", &[["if marking: shade(peek(address)) else: 0", "0"]]);
    let slips = files_in("tests/collectors/slips");
    for slip in slips.iter().map(|it| it.file_name().unwrap().to_str().unwrap()).chain(["gc.gtr"]) {
        let statuses = ["grade --time-limit 0.5", "fuzz --no-shrink --runs 300"]
            .map(|command| scratch.garter(&format!("{command} --gc {slip}")).status);
        let expected = match &slip[..2] {
            "11" => [3, 3],
            "12" => [4, 9],
            _ => [4, 4],
        };
        assert_eq!(statuses, expected, "{slip}");
    }
}

#[test]
fn a_program_is_cut_down_only_while_it_shows_the_same_fault() {
    let scratch = classroom();
    for seed in 0..3 {
        let slip = "09-split-one-word-rest.gtr";
        let outcome = scratch.garter(&format!("fuzz --gc {slip} --seed {seed} -o found.gtr"));
        assert!(
            outcome.status == 4 && !outcome.stderr.contains(&format!("{slip}:7")),
            "{outcome:?}"
        );
        assert_ne!(scratch.garter("run found.gtr --gc marksweep.gtr").status, 4);
    }
}

#[test]
fn leaks_and_fragments_are_verdicts_of_their_own() {
    let scratch = classroom();
    for (collector, verdict, said) in [
        ("12-no-coalescing.gtr", "fragmented", "fragments the heap"),
        ("refcount.gtr", "leak", "leaks cycles"),
    ] {
        assert_eq!(failing_verdicts(&marks(&scratch, &format!("--gc {collector}")).1), [verdict]);
        let outcome = scratch.garter(&format!("fuzz --gc {collector} --runs 300 --no-shrink"));
        assert_contains(&outcome.stdout, "No damage to the heap in 300 programs");
        assert!(!outcome.stderr.contains("room to spare"), "{outcome:?}");
        assert_fails(outcome, 9, said);
    }
    // Past the programs that leak, the search goes on to the damage.
    change(
        &scratch,
        "refcount.gtr",
        &[["while f < stop: bump", "while f < stop && f < a + 40: bump"]],
    );
    assert_eq!(scratch.garter("fuzz --gc gc.gtr --no-shrink").status, 4);
}

#[test]
fn a_function_that_nothing_calls_is_named() {
    let scratch = classroom();
    for name in ["onstore", "onStore", "on_write", "write_barrier"] {
        change(&scratch, "yuasa.gtr", &[["on_store", name]]);
        assert_fails(
            scratch.garter("run ex4.gtr --gc gc.gtr"),
            3,
            &format!("nothing calls `{name}`"),
        );
    }
    change(&scratch, "lisp2.gtr", &[["def plan", "def spare(n): spare(n)\ndef plan"]]);
    assert_fails(
        scratch.garter("check ex4.gtr --gc gc.gtr"),
        0,
        "gc.gtr:37: nothing calls `spare`",
    );
}

#[test]
fn marks_are_written_whatever_the_collector_and_the_suite_are_like() {
    let scratch = classroom();
    std::fs::create_dir_all(scratch.path("suite/hard")).unwrap();
    scratch.write("suite/bare.gtr", "// garter: --layout bare\n(1, 2)");
    scratch.write("suite/typo.gtr", "(1, oops)");
    scratch.write("suite/hard/shared.gtr", "let x = (1, 2), y = x in gc(); y");
    scratch.write("failures", "not a folder");
    scratch.write("gc.gtr", "def init(:");
    for (collector, status, verdicts) in [
        ("lisp2.gtr", 2, ["not_marked", "passed", "not_marked"]),
        ("broken/copied-twice.gtr", 4, ["not_marked", "fault", "not_marked"]),
        ("gc.gtr", 3, ["rejected"; 3]),
    ] {
        let junit = format!("{status}.xml");
        let (ended, marks) = marks(&scratch, &format!("suite --gc {collector} --junit {junit}"));
        assert_eq!((ended, column(&marks["tests"], "verdict")), (status, json!(verdicts)));
        assert_eq!(marks["tests"][1]["name"], "hard/shared.gtr");
        assert_contains(&std::fs::read_to_string(scratch.path(&junit)).unwrap(), "tests=\"3\"");
    }
    assert_contains(&scratch.garter("grade suite --gc lisp2.gtr").stdout, "in suite/bare.gtr");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_short_or_busy_machine_does_not_count_against_the_collector() {
    let scratch = classroom();
    for kibibytes in [90_000, 130_000, 330_000] {
        let line = format!("ulimit -v {kibibytes}; ./garter grade --json --gc semispace.gtr");
        let marks: Value = serde_json::from_str(&shell(&scratch, &line).stdout).unwrap();
        assert_eq!(marks["passed"], marks["total"], "{kibibytes}: {marks}");
    }
    // The grader is held up, in the middle of a test, for longer than the test may take.
    std::fs::create_dir(scratch.path("suite")).unwrap();
    scratch.write("suite/long.gtr", "let i = 0 in while i < 400000: (i, i); i := i + 1 end");
    let held = "./garter grade suite --gc semispace.gtr --time-limit 1 & \
                until grep -qa garter-program /proc/$(cut -d' ' -f1 /proc/$!/task/$!/children)/cmdline; do :; done; \
                kill -STOP $!; sleep 1.2; kill -CONT $!; wait $!";
    assert_fails(shell(&scratch, held), 0, "1 of 1 test passed");
}

#[test]
fn the_programs_that_a_report_names_can_be_opened() {
    let scratch = Scratch::new();
    for command in ["run", "check", "compare"] {
        assert_eq!(scratch.garter(&format!("{command} suite/09-old-to-young.gtr")).status, 0);
    }
}

#[test]
fn a_quick_program_is_compared_by_its_work_in_heaps_where_it_collects() {
    let [first, second] = [(); 2].map(|()| garter(["compare", "demos/ex4.gtr"]).stdout);
    assert_eq!(first, second);
    assert_contains(&first, "words marked and moved");
    let report = garter(["compare", "demos/ex4.gtr", "--json"]).stdout;
    for row in serde_json::from_str::<Value>(&report).unwrap()["collectors"].as_array().unwrap() {
        // A heap of whole blocks may hold all that the program makes, even at its smallest.
        assert!(row["collections"].as_u64() > Some(0) || row["collector"] == "immix", "{row}");
    }
    let own = garter(["compare", "demos/ex4.gtr", "--with", STUDENTS[1], "--json"]);
    assert_contains(&own.stdout, "\"smallest_heap_words\":16");
}

#[test]
fn the_suite_finds_slips_in_lazy_sweeps_mark_stacks_and_remembered_sets() {
    let scratch = classroom();
    scratch.write("failures", "");
    for right in ["lazy.gtr", "nursery.gtr"] {
        assert_fails(scratch.garter(&format!("grade --gc {right}")), 0, "35 of 35 tests passed");
    }
    let rescans = "while overflowed: overflowed := false; rescan() end";
    for (right, slip, test) in [
        ("lazy.gtr", ["while swept < limit: next_hole() end;", ""], "32-stores-between.gtr"),
        ("lazy.gtr", ["overflowed := true", "0"], "30-fans.gtr"),
        ("lazy.gtr", ["depth < start", "depth <= start"], "30-fans.gtr"),
        ("lazy.gtr", ["scan(a); drain()", "scan(a)"], "30-fans.gtr"),
        ("lazy.gtr", [rescans, "(if overflowed: rescan() else: 0)"], "30-fans.gtr"),
        ("lazy.gtr", ["8 * size_of(a):", "8 * (size_of(a) % 65536):"], "31-huge.gtr"),
        ("nursery.gtr", ["address >= old_end", "address >= old_end - 8"], "33-edges-of-old.gtr"),
        ("nursery.gtr", ["  remembered := 0;\n", ""], "34-stale-stores.gtr"),
    ] {
        change(&scratch, right, &[slip]);
        let outcome = scratch.garter(&format!("check suite/{test} --gc gc.gtr"));
        assert_eq!(outcome.status, 4, "{slip:?}: {outcome:?}");
    }
}

#[test]
fn the_suite_finds_an_incremental_collector_that_gives_up_with_floating_garbage() {
    let scratch = classroom();
    change(&scratch, "yuasa.gtr", &[["  (if marking: finish() else: 0);\n", ""]]);
    assert_ne!(scratch.garter("check suite/35-floating.gtr --gc gc.gtr").status, 0);
}

#[test]
fn the_fuzzer_overflows_a_mark_stack() {
    let scratch = classroom();
    change(&scratch, "lazy.gtr", &[["overflowed := true", "0"]]);
    assert_eq!(scratch.garter("fuzz --gc gc.gtr --no-shrink --runs 300").status, 4);
}

#[test]
fn a_collector_that_rounds_requests_up_is_not_accused_of_refusing_an_exact_fit() {
    let scratch = classroom();
    let rounded = "def up(n, power): if power >= n: power else: up(n, 2 * power)\n\
                   def block(words): 8 * up(words, 2)";
    change(&scratch, "lazy.gtr", &[["def block(words): 8 * words", rounded]]);
    // In 138 words it has room for 32 pairs, which take as many words as either two objects do.
    let churn = "let i = 0 in while i < 100: (i, i); i := i + 1 end";
    for program in [
        format!("let kept = (0, 0) in ({churn}); array(122, 0); length(kept)"),
        format!("({churn}); let kept = array(122, 0) in (0, 0); length(kept)"),
    ] {
        scratch.write("fit.gtr", &program);
        assert_eq!(scratch.garter("run fit.gtr --gc gc.gtr --heap 138").status, 9, "{program}");
        assert_fails(scratch.garter("check fit.gtr --gc gc.gtr"), 0, "no fault");
    }
    let refusal = "(if free + bytes > limit: collect(); (if free + bytes == limit: out_of_memory() else: 0) else: 0)";
    change(&scratch, "lisp2.gtr", &[["(if free + bytes > limit: collect() else: 0)", refusal]]);
    let refused = scratch.garter("check suite/19-exact-fit.gtr --gc gc.gtr");
    assert_fails(refused, 4, "is an exact fit refused?");
}

#[test]
fn garbage_that_a_lazy_sweep_has_not_reached_is_not_called_a_leak() {
    let scratch = classroom();
    change(&scratch, "lazy.gtr", &[["  free + bytes <= swept", "  free + bytes < swept"]]);
    let outcome = scratch.garter("grade --gc gc.gtr");
    assert!(!outcome.stdout.contains("leak"), "{outcome:?}");
    assert_fails(outcome, 4, "gave up before a sweep had reached all the garbage");
}

#[test]
fn a_test_whose_heap_has_no_room_for_a_table_is_marked_in_a_larger_one() {
    let scratch = classroom();
    std::fs::create_dir(scratch.path("tiny")).unwrap();
    let program = "let l = (1, (2, nil)), i = 0 in while i < 200: (i, i); i := i + 1 end; l";
    for words in [16, 32] {
        scratch.write("tiny/list.gtr", format!("// garter: --heap {words}\n{program}"));
        let note = format!("run with --heap {}, not {words}", words + 96);
        assert_fails(scratch.garter("grade tiny --gc nursery.gtr"), 0, &note);
        for broken in ["mine.gtr", "broken/no-redirect.gtr"] {
            scratch.write("tiny/list.gtr", format!("// garter: --heap {words}\n(0, 0); {program}"));
            assert_eq!(marks(&scratch, &format!("tiny --gc {broken}")).0, 4, "{broken}");
        }
    }
    assert!(!scratch.garter("grade tiny --gc lisp2.gtr").stdout.contains("note"));
}
