//! Collectors written in Garter: running them, debugging them, and being told what is wrong.

use crate::generated::cases;
use crate::recordings::assert_same_at_every_step;
use crate::support::*;
use serde_json::{Value, json};
use std::process::Command;

pub const RIGHT: [&str; 4] = [
    "demos/collectors/semispace.gtr",
    "demos/collectors/mark-sweep.gtr",
    "demos/collectors/mark-compact.gtr",
    "demos/collectors/generational.gtr",
];

/// The report on `program` under the right collector at `path` with one thing changed.
fn report_with(path: &str, [old, new]: [&str; 2], program: &str) -> String {
    let (scratch, text) = (Scratch::new(), std::fs::read_to_string(path).unwrap());
    assert_contains(&text, old);
    scratch.write("gc.gtr", text.replacen(old, new, 1));
    scratch.write("program.gtr", program);
    let [checked, ran] = ["check", "run"]
        .map(|command| scratch.garter(&format!("{command} program.gtr --gc gc.gtr")));
    assert!(
        (checked.status, ran.status) == (4, 4) && checked.stderr.ends_with(&ran.stderr),
        "{checked:?}"
    );
    assert_eq!(checked.stdout, ran.stdout);
    assert_contains(ran.stderr.lines().nth(1).unwrap(), "--> gc.gtr:");
    ran.stderr
}

#[test]
fn the_right_ones_run_every_program_and_pass_the_suite_and_a_fuzz() {
    let scratch = Scratch::new();
    for (case, collector) in cases(120).zip(RIGHT.iter().cycle()) {
        let file = scratch.write("generated.gtr", &case.text);
        let flags = [["--gc-stress", "--heap=6000"], ["-O", "--gc-stress"], ["-O", "--heap=3000"]]
            [case.seed as usize % 3];
        let command = if case.seed % 5 == 0 { "check" } else { "run" };
        case.assert_matches(
            &garter([&[command, &file, "--gc", collector][..], &flags].concat()),
            collector,
        );
    }
    for collector in RIGHT.into_iter().chain(crate::mutants::STUDENTS) {
        assert_contains(
            &garter(["grade", "--gc", collector, "--recordings", &scratch.path("failures")]).stdout,
            "35 of 35 tests passed",
        );
        assert_contains(
            &garter(["fuzz", "--gc", collector, "--runs", "150", "-o", &scratch.path("found.gtr")])
                .stdout,
            "No fault in 150",
        );
    }
    for program in ["demos/reverse.snek", "demos/greeting.tuc"] {
        assert_eq!(
            garter(["run", program, "--gc", RIGHT[0], "--heap=400"]),
            garter(["run", program])
        );
    }
}

#[test]
fn each_bug_in_the_gallery_is_caught_at_its_line() {
    for (name, line, said) in [
        (
            "no-redirect",
            "poke(to + done",
            "never redirected x (in main): it should hold 0x01, and holds 0x21",
        ),
        ("stack-only", "poke(to + done", "never redirected E[1]"),
        ("temporary", "mark(root(i))", "never visited the value of range(i+1, j) (in range)"),
        (
            "stale-marks",
            "set_mark(a, true)",
            "never visited A[1], which leads to pair F at 0x20: the object with that field was still marked",
        ),
        ("copied-twice", "poke(free + done", "made two copies of pair C"),
        ("no-barrier", "phase(\"minor\")", "never visited A[1]"),
        ("endless", "mark(peek(field))", "never finishes"),
    ] {
        let text = std::fs::read_to_string(format!("demos/broken/{name}.gtr")).unwrap();
        let number = 1 + text.lines().position(|it| it.contains(line)).unwrap();
        let stops = answers(&format!("demo bug-{name}"), &["continue", "goto blame"]);
        assert_contains(stops[0]["note"].as_str().unwrap(), said);
        assert_contains(
            stops[0]["note"].as_str().unwrap(),
            &format!("See broken/{name}.gtr:{number}, at step"),
        );
        assert_eq!(stops[1]["collector"]["line"], number);

        let (scratch, fuzz) = (Scratch::new(), format!("fuzz --gc broken/{name}.gtr"));
        assert_eq!(scratch.garter(&fuzz).status, 4);
        let saved = std::fs::read_to_string(scratch.path("fuzz-1.gtr")).unwrap();
        assert!(saved.lines().count() <= 16, "{saved}");
        assert_eq!(scratch.garter(&format!("check fuzz-1.gtr --gc broken/{name}.gtr")).status, 4);
        assert_eq!(scratch.garter("check fuzz-1.gtr --gc semispace --heap auto").status, 0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_command_in_a_report_opens_the_debugger_at_the_deed() {
    let outcome =
        garter(["check", "demos/ex3.gtr", "--gc", "demos/broken/no-redirect.gtr", "--heap", "8"]);
    insta::assert_snapshot!(outcome.stderr);
    let command = outcome.stderr.rsplit_once("to see it happen: garter").unwrap().1.trim();
    let shown =
        run(Command::new("sh").args(["-c", &format!("{GARTER} {command} --batch -ex screen")]));
    insta::assert_snapshot!(shown.stdout);
}

#[test]
fn every_other_kind_of_fault_cites_a_line() {
    let [semispace, mark_sweep, mark_compact, generational] = RIGHT;
    let list = "// garter: --heap 96\nlet l = (1, (2, \"s\")), i = 0 in while i < 99: l[0] := (i, i); i := i + 1 end; l";
    let stored_once = "// garter: --heap 96\nlet l = (1, 2), i = 0 in while i < 99: (if i == 50: l[0] := (i, i) else: (i, i)); i := i + 1 end; l";
    for (path, change, program, said) in [
        (semispace, ["half - from", "half + from"], list, "poke at 0x300 goes outside the heap"),
        (semispace, ["field + 8", "field + 1"], list, "not a multiple of 8"),
        (
            semispace,
            ["address_of(word)", "word"],
            list,
            "help: `address_of` gives a pointer's address",
        ),
        (semispace, ["if !is_pointer(word)", "if isNum(word)"], list, "address_of needs a pointer"),
        (semispace, ["i < root_count()", "i <= root_count()"], list, "but root_count() is"),
        (semispace, ["8 * size_of(scan)", "8 * size_of(scan) - 8"], list, "not a header"),
        (semispace, ["i := i + 1", "i := i + true"], list, "expected a number, but got true"),
        (semispace, ["i := i + 1", "0"], list, "this loop is still going"),
        (
            semispace,
            ["done < bytes", "done < bytes - 8"],
            list,
            "that word of it was never written",
        ),
        (semispace, ["  free - bytes\n", "  nil\n"], list, "alloc returned nil"),
        (semispace, ["free := free + bytes;\n  free - bytes", "free"], list, "over a live object"),
        (
            semispace,
            ["forward(root(i))", "if isNum(root(i)): 0 else: forward(root(i))"],
            list,
            "changed the value of i on the stack",
        ),
        (
            semispace,
            ["  (if free + bytes > from + half: out_of_memory() else: 0);\n", ""],
            "// garter: --heap 16\narray(9, 0)",
            "go past the heap's end at 0x80",
        ),
        (
            mark_sweep,
            ["collect();", "0;"],
            &list.replace("96", "200"),
            "alloc gave up without collecting first",
        ),
        (
            mark_compact,
            ["set_mark(a, false);", ""],
            "// garter: --heap 16\nlet l = (1, 2) in gc(); l[1] := (3, 4); gc(); l",
            "was still marked from before",
        ),
        (
            mark_compact,
            ["  let i = 0 in", "  let i = 1 in"],
            "// garter: --heap 16\n(0, 0); let n = 1, l = (1, 2) in gc(); l",
            "this read other roots, but never that one",
        ),
        (
            mark_compact,
            ["each_marked(move);", "top := free; each_marked(move);"],
            "// garter: --heap 16\n(0, 0); let l = (1, 2) in gc(); l",
            "but never moved pair B there from 0x20",
        ),
        (
            mark_compact,
            ["a := a + bytes", "a := a + 8 * size_of(a)"],
            "// garter: --heap 16\n(0,); let l = (1, 2, 3) in gc(); l",
            "that word had been overwritten",
        ),
        (
            mark_sweep,
            ["  sweep()\n", "  0\n"],
            &list.replace("96", "200"),
            "the collector frees nothing",
        ),
        (mark_sweep, ["first_field(a)", "first_field(a) + 8"], list, "never visited B[0]"),
        (
            generational,
            ["address < nursery &&", "address > nursery &&"],
            stored_once,
            "on_store ended here",
        ),
    ] {
        assert_contains(&report_with(path, change, program), said);
    }
}

#[test]
fn running_out_of_room_is_no_fault_of_a_right_collector() {
    let scratch = Scratch::new();
    let programs = [
        "let l = nil in while true: l := (0, l) end",
        // Little is live, but it is spread so that no large object fits between.
        "let l = nil, i = 0 in while i < 9: l := (array(40, 0), l); i := i + 1 end; let m = l in while m != nil: m[0] := 0; m := m[1] end; array(60, 0); array(300, 0)",
        "array(100000, 0)",
    ];
    for (program, collector) in
        programs.iter().flat_map(|program| RIGHT.map(|collector| (program, collector)))
    {
        let outcome = garter([
            "check",
            &scratch.write("full.gtr", program),
            "--gc",
            collector,
            "--heap",
            "420",
        ]);
        assert!(
            [0, 9].contains(&outcome.status) && (outcome.status == 9 || program == &programs[1]),
            "{program} {collector}: {outcome:?}"
        );
    }
}

#[test]
fn what_is_not_a_collector_is_rejected_with_a_reason() {
    let scratch = Scratch::new();
    scratch.write("program.gtr", "1");
    scratch.write("gc.gtr", "let a = (1, 2) in\ndef init(): array(1, 0)\ndef alloc(): a[0]\ndef colect(n): lambda(x): n");
    let outcome = scratch.garter("run program.gtr --gc gc.gtr");
    assert_eq!(outcome.status, 3);
    insta::assert_snapshot!(outcome.stderr);
    assert_contains(
        &scratch.garter("run program.gtr --gc program.gtr").stderr,
        "then `def`s, and nothing more",
    );
    scratch.write("gc.gtr", "def init(): 0\ndef alloc(w): if w > 1: 0\ndef collect(): 0");
    assert_eq!(scratch.garter("run program.gtr --gc gc.gtr").stderr.matches("error:").count(), 1);
    assert_eq!(scratch.garter("run program.gtr --gc absent.gtr").status, 2);
    assert_eq!(garter(["run", "demos/ex1.gtr", "--gc", RIGHT[0], "--layout", "bare"]).status, 2);
}

#[test]
fn the_starting_point_runs_and_overwrites_nothing() {
    let scratch = Scratch::new();
    scratch.write("program.gtr", "gc(); (1, (2, 3))");
    assert_eq!(scratch.garter("new-collector mine.gtr").status, 0);
    assert_eq!(scratch.garter("run program.gtr --gc mine.gtr").stdout, "(1, (2, 3))\n");
    assert_eq!(scratch.garter("new-collector mine.gtr").status, 2);
    for line in ["build program.gtr", "record program.gtr", "fuzz"] {
        assert_contains(
            &scratch.garter(&format!("{line} --gc mine.gtr -o mine.gtr")).stderr,
            "is the input itself",
        );
    }
}

#[test]
fn both_files_can_be_stepped_through_in_both_directions() {
    let target = format!("debug demos/ex3.gtr --heap 16 --gc {}", RIGHT[0]);
    let commands = [
        "break semispace.gtr:copy",
        "continue",
        "dump",
        "print a + 8",
        "print x",
        "print free",
        "finish",
        "delete",
        "reverse-finish",
        "break 3",
        "continue",
        "reverse-phase",
        "watch free",
        "reverse-continue",
    ];
    let said = answers(&target, &commands);
    assert_eq!(
        [&said[1]["function"], &said[1]["line"], &said[1]["phase"]],
        [&json!("foo"), &json!(2), &json!("roots")]
    );
    assert_eq!(
        column(&said[2]["frames"], "function"),
        json!(["copy", "forward", "collect", "alloc", "foo", "main"])
    );
    assert_eq!(column(&said[2]["state"], "value"), json!(["64", "64", "64", "64"]));
    assert_eq!(column(&json!(said[3..6]), "value"), json!(["40", "(30, 31)", "64"]));
    let in_collector = |index: usize| said[index]["collector"]["function"].clone();
    assert_eq!(
        [6, 8, 10, 13].map(in_collector),
        [json!("forward"), json!("collect"), Value::Null, json!("copy")]
    );
    assert_eq!(said[11]["phase"], "done");
    assert!(answers(&target, &["next"; 5]).iter().all(|stop| stop["collector"].is_null()));
}

#[test]
fn marks_forwarding_addresses_and_moves_are_drawn() {
    for (demo, commands) in [
        ("own-semispace", &["break semispace.gtr:50", "continue 2"][..]),
        ("own-mark-compact", &["break redirect", "continue"]),
        ("own-mark-sweep", &["break done", "continue"]),
    ] {
        let screen = last_answer(&format!("demo {demo}"), &[commands, &["screen 130x34"]].concat());
        insta::assert_snapshot!(demo, screen["screen"].as_str().unwrap());
    }
}

#[test]
fn their_runs_replay_exactly() {
    let scratch = Scratch::new();
    for demo in [
        "own-semispace",
        "own-mark-compact",
        "own-mark-sweep",
        "own-generational -O",
        "bug-temporary",
    ] {
        assert_same_at_every_step(&scratch, demo);
    }
}

#[test]
fn a_hand_made_heap_is_collected_and_compared_with_what_is_expected() {
    let scratch = Scratch::new();
    let outcome = |text: &str, collector| {
        garter(["run", &scratch.write("made.heap", text), "--gc", collector, "--heap", "32"])
    };
    let heap = "A = (0, A)\nB = (C, \"text\", -1)\nC = (B,)\nroots n = 7, x = B\n";
    assert_eq!(
        outcome(&format!("{heap}expect B at 0x80, C at 0xa8"), RIGHT[0]).stdout,
        "B at 0x80\nC at 0xa8\n"
    );
    assert_eq!(outcome(heap, "mark-compact").stdout, "B at 0x00\nC at 0x20\n");
    assert_contains(&outcome("// nothing", RIGHT[0]).stderr, "expected `A`");
    for (ending, status, said) in [
        ("expect C at 0x80", 4, "C was expected at 0x80, but it is at 0xa8"),
        ("expect A at 0", 3, "no root reaches A"),
        ("roots y = D", 3, "there is no object D"),
        ("E = (1, 2)", 3, "objects are named A, B, C"),
        ("D = (1 2)", 3, "expected `)`"),
    ] {
        let outcome = outcome(&format!("{heap}{ending}"), RIGHT[0]);
        assert_eq!(outcome.status, status);
        assert_contains(&outcome.stderr, said);
    }
}

#[test]
fn a_folder_is_graded_for_people_and_for_machines() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("suite")).unwrap();
    scratch.write("suite/a-fine.snek", "(vec 1 2)");
    scratch.write("suite/b-<shared>.gtr", "let x = (1, 2), y = x in gc(); y");
    scratch.write("suite/c-tight.gtr", "// garter: --heap 96\narray(60, 0)");
    scratch.write(
        "suite/d-slow.gtr",
        "let l = nil, i = 0 in while i < 100000: l := (i, l); i := i + 1 end; 0",
    );
    scratch.write("suite/notes.txt", "not a test");
    let text = std::fs::read_to_string("demos/broken/copied-twice.gtr").unwrap();
    scratch.write(
        "gc.gtr",
        text.replace(
            "  free := free + bytes;\n",
            "  (let n = free in while n > 0: n := n - 8 end);\n  free := free + bytes;\n",
        ),
    );
    let outcome = scratch.garter("grade suite --gc gc.gtr --json --junit marks.xml --time-limit 1");
    let marks: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    assert_eq!(
        (outcome.status, column(&marks["tests"], "verdict")),
        (4, json!(["passed", "fault", "out_of_memory", "timed_out"]))
    );
    for test in &marks["tests"].as_array().unwrap()[1..] {
        assert_eq!(
            scratch
                .garter(&format!(
                    "replay {} --batch -ex step -ex screen",
                    test["recording"].as_str().unwrap()
                ))
                .status,
            0
        );
    }
    let junit = std::fs::read_to_string(scratch.path("marks.xml")).unwrap();
    assert_eq!(junit.matches("<failure ").count(), 3);
}

#[test]
fn every_test_in_the_suite_collects_and_only_five_run_out_of_memory() {
    let marks: Value =
        serde_json::from_str(&garter(["grade", "--gc", RIGHT[0], "--json"]).stdout).unwrap();
    for test in marks["tests"].as_array().unwrap() {
        assert!(test["collections"].as_u64() > Some(0), "{test}");
        let runs_out = [
            "13-no-room.gtr",
            "19-exact-fit.gtr",
            "29-too-large.gtr",
            "30-fans.gtr",
            "34-stale-stores.gtr",
        ];
        assert_eq!(test["has_failed"], runs_out.iter().any(|name| test["name"] == *name), "{test}");
    }
}

#[test]
fn a_slow_collector_is_not_taken_for_an_endless_one() {
    let (scratch, text) = (Scratch::new(), std::fs::read_to_string(RIGHT[1]).unwrap());
    let dawdle = "(let w = 0 in while w < heap_words(): (let k = 40 in while k > 0: k := k - 1 end); w := w + 1 end);";
    scratch.write("gc.gtr", text.replace("phase(\"sweep\");", dawdle));
    scratch.write("program.gtr", "let a = (1, 2) in gc(); a");
    assert_eq!(scratch.garter("run program.gtr --gc gc.gtr --heap 100000").stdout, "(1, 2)\n");
    let stuck = format!("{dawdle} while true: (let k = 9 in while k > 0: k := k - 1 end) end;");
    let report =
        report_with(RIGHT[1], ["phase(\"sweep\");", &stuck], "// garter: --heap 9000\ngc()");
    assert_contains(&report, &format!("gc.gtr:33:{}\n", 3 + stuck.find("true").unwrap()));
}

#[test]
fn a_header_that_is_parked_in_a_live_object_is_no_move() {
    let (scratch, text) = (Scratch::new(), std::fs::read_to_string(RIGHT[1]).unwrap());
    let park = "(let a = address_of(root(0)), f = first_field(address_of(root(1))), old = peek(f) in poke(f, peek(a)); poke(f, old));";
    let collector = scratch.write("gc.gtr", text.replace("phase(\"sweep\");", park));
    let target = format!(
        "{} --heap 16 --gc {collector}",
        scratch.debug("let a = (1, 2), b = (3, 4) in gc(); a")
    );
    assert_eq!(last_answer(&target, &["goto end", "history b"])["moves"], json!([]));
}

#[test]
fn the_smallest_heap_is_found_from_one_that_is_too_small() {
    let outcome =
        garter(["compare", "demos/ex4.gtr", "--with", RIGHT[0], "--heap", "12", "--json"]);
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["collectors"][0]["smallest_heap_words"], 32);
}

#[test]
fn a_test_from_the_suite_opens_with_no_demos_flags() {
    assert_eq!(last_answer("debug suite/03-cycle.heap", &["goto end"])["status"], "exited");
}
