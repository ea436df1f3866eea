//! What the debugger answers must be true, however it was reached.

#[cfg(target_os = "linux")]
use crate::pty::{self, Pty};
use crate::recordings::record;
use crate::support::*;
#[cfg(target_os = "linux")]
use nix::sys::signal::{Signal, kill};
#[cfg(target_os = "linux")]
use nix::unistd::Pid;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Its only collection comes after 180,000 steps. Under `no-redirect` it loses `p`.
const LATE_COLLECTION: &str = "let junk = (0, 0), p = (1, 2), i = 0 in
junk := nil;
while i < 60000: i := i + 1 end;
gc();
while i < 120000: i := i + 1 end;
0";
const LOST: &str = "Collection 1 lost pair B";

/// `p` moves, is written, moves again and dies. `q` takes the place that `p` had at first.
const MOVING_FIELD: &str = "let junk = (0, 0), p = (1, 2) in
junk := nil;
gc();
p[0] := 10;
let q = (7, 8) in
q[0] := 99;
gc();
p[0] := 11;
p := nil;
gc();
q";

const SUM: &str = "def f(n, tag):
  if n == 0: 0 else:
  n + f(n - 1, tag + 1)
let i = 0, s = 0 in
while i < 5:
  let k = i * 2 in
  s := s + k;
  i := i + 1
end;
gc();
f(3, 0) + s";

const LONG_LIST: &str =
    "let l = (0, nil), i = 0 in\nwhile i < 100: l := (i, l); i := i + 1 end;\ngc();\n0";

/// What each command that moves gives as its reason for stopping.
fn notes(target: &str, commands: &[&str]) -> Vec<String> {
    let moves = answers(target, commands).into_iter().filter(|said| said["status"].is_string());
    moves.map(|said| said["note"].as_str().unwrap_or_default().into()).collect()
}

fn transcript(scratch: &Scratch, what: &str) -> String {
    std::fs::read_to_string(export(scratch, "slides.txt", what)).unwrap()
}

fn slide_steps(scratch: &Scratch, what: &str) -> Vec<u64> {
    let step =
        |line: &str| line.strip_prefix("Step ")?.split(", ").next()?.replace(',', "").parse().ok();
    transcript(scratch, what).lines().filter_map(step).collect()
}

#[test]
fn a_wrong_collection_is_reported_after_a_long_move_of_any_kind() {
    let scratch = Scratch::new();
    let what = format!("{} --gc no-redirect", scratch.write("late.gtr", LATE_COLLECTION));
    for target in [format!("debug {what}"), record(&scratch, &format!("{what} --by phase"))] {
        for movement in ["continue", "goto end", "step 200000", "finish", "phase 9"] {
            assert_contains(&notes(&target, &[movement])[0], LOST);
        }
        let again = notes(&target, &["phase 2", "goto end", "back", "goto start", "continue"]);
        let said: Vec<_> = again.iter().map(|note| note.contains(LOST)).collect();
        assert_eq!(said, [false, true, false, false, true], "{target}");
    }
    assert_contains(&batch(&format!("debug {what}"), &["continue"]).stdout, LOST);
}

#[test]
fn a_wrong_collection_is_found_after_many_right_ones() {
    let scratch = Scratch::new();
    let target = scratch.debug(
        "let i = 0 in while i < 200: gc(); i := i + 1 end;
         let junk = (0, 0), p = (1, 2) in junk := nil; gc(); 0",
    );
    assert_contains(
        &notes(&format!("{target} --gc no-redirect"), &["continue"])[0],
        "Collection 201 lost",
    );
    assert_eq!(notes(&target, &["continue"]), [""]);

    let far_apart = scratch.debug(
        "let i = 0 in gc(); while i < 900000: i := i + 1 end;
         let junk = (0, 0), p = (1, 2) in junk := nil; gc(); 0",
    );
    let said = notes(&format!("{far_apart} --gc no-redirect"), &["goto 1000000", "continue"]);
    assert_eq!(said[0], "");
    assert_contains(&said[1], "Collection 2 lost");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_heap_that_is_too_large_to_check_is_not_passed_in_silence() {
    let scratch = Scratch::new();
    let target = scratch.debug("gc(); 0");
    let script = format!(
        "ulimit -v 1500000; {GARTER} {target} --gc mark-sweep --heap 30000000 --json -ex continue"
    );
    let outcome = run(Command::new("bash").args(["-c", &script]));
    assert_eq!(outcome.status, 0, "{outcome:?}");
    assert_contains(&outcome.stdout, "could not all be checked: there is too little memory");
}

#[test]
#[cfg(target_os = "linux")]
fn the_terminal_reports_a_wrong_collection_after_a_long_move() {
    let scratch = Scratch::new();
    let mut pty = Pty::garter(&format!("{} --gc no-redirect", scratch.debug(LATE_COLLECTION)));
    pty.wait_for("step 0");
    pty.press(pty::END, LOST);
}

#[test]
fn a_lesson_and_a_recording_that_opens_in_a_collection_are_checked_too() {
    let scratch = Scratch::new();
    let lost = "Collection 1 lost";
    assert_contains(&notes(&record(&scratch, "problem --from mark"), &["continue"])[0], lost);
    let lesson = scratch.write("a.lesson", "demo problem\nsay Watch.\nskip to end");
    assert_contains(&notes(&format!("debug {lesson}"), &["click"])[0], lost);
    let lesson = scratch.write("b.lesson", "demo problem\nskip to end");
    assert_contains(&batch(&format!("debug {lesson}"), &[]).stderr, lost);
}

/// Each interrupt is sent as a short step begins, so nearly all arrive during the check after it.
#[test]
#[cfg(target_os = "linux")]
fn an_interrupted_check_never_leaves_the_debugger_at_an_earlier_step() {
    for flags in ["--gc no-redirect", "--gc broken/no-redirect.gtr"] {
        let target = format!("debug demos/ex3.gtr --heap 8 --layout headed {flags}");
        let found = last_answer(&target, &["break done", "continue"]);
        let just_before = format!("goto {}", found["step"].as_u64().unwrap() - 1);
        let commands = ["reload", &just_before, "step"].repeat(20);
        let mut debugger = Command::new(GARTER)
            .args(target.split(' ').chain(["--json"]))
            .args(commands.iter().flat_map(|command| ["-ex", command]))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut steps = Vec::new();
        for line in BufReader::new(debugger.stdout.take().unwrap()).lines() {
            if commands[steps.len()] == just_before {
                kill(Pid::from_raw(debugger.id() as i32), Signal::SIGINT).unwrap();
            }
            steps.push(serde_json::from_str::<Value>(&line.unwrap()).unwrap()["step"].as_u64());
        }
        debugger.wait().unwrap();
        assert_eq!(steps.len(), commands.len());
        assert!(steps.chunks(3).all(|round| round[2] >= round[1]), "{flags}: {steps:?}");
    }
}

#[test]
fn a_watched_field_follows_its_object_under_every_collector() {
    let scratch = Scratch::new();
    let program = scratch.write("moving.gtr", MOVING_FIELD);
    let built_in = garter_runtime::abi::Collector::sound().map(|it| it.name().to_string());
    let own = ["semispace", "mark-compact", "mark-sweep", "generational"]
        .map(|it| format!("collectors/{it}.gtr"));
    let life = [
        "pair B is allocated, with 1 there",
        "1 became 10",
        "10 became 11",
        "pair B was garbage, and is now freed",
    ]
    .map(|change| format!("Watchpoint 2 on p[0]: {change}."));
    let commands = [
        &["break 2", "continue", "delete", "watch p[0]"][..],
        &["continue"; 4],
        &["reverse-continue"; 5],
        &["continue"],
    ]
    .concat();
    let [born, first, second, freed] = life.each_ref().map(String::as_str);
    for collector in built_in.chain(own) {
        let what = format!("{program} --gc {collector}");
        for target in [format!("debug {what}"), record(&scratch, &what)] {
            assert_eq!(
                notes(&target, &commands)[1..],
                [first, second, freed, "", freed, second, first, born, "", born],
                "{what}: {target}"
            );
        }
    }
}

#[test]
fn a_field_can_be_watched_from_inside_a_collection_and_an_address_stays_put() {
    let scratch = Scratch::new();
    let target = scratch.debug(MOVING_FIELD);
    let stop = last_answer(&target, &["phase 4", "watch p[0]", "continue"]);
    assert_eq!(
        (&stop["line"], &stop["note"]),
        (&json!(4), &json!("Watchpoint 1 on p[0]: 1 became 10."))
    );
    let said = notes(&target, &["goto 5", "watch 0x10", "continue 2"]);
    assert_eq!(said[1], "Watchpoint 1 on cell 0x10: 7 became 99.");
}

#[test]
#[cfg(target_os = "linux")]
fn tab_goes_on_from_where_the_selected_object_is_now() {
    let scratch = Scratch::new();
    let target = scratch.debug("let junk = (0, 0), p = (1, 2), q = (3, 4), r = (5, 6) in\njunk := nil;\ngc();\np[0] := 0;\n0");
    let mut pty = Pty::garter(&target);
    pty.wait_for("step 0");
    pty.press(":break 2\rc:why p\r", "pair B at 0x10");
    pty.press(":break 4\rc", "pair B at 0x00");
    pty.press("\t", "pair C at 0x10");
}

#[test]
fn goto_gives_one_place_in_a_recording_and_says_what_was_not_recorded() {
    let scratch = Scratch::new();
    let by_phase = record(&scratch, "ex4 --by phase");
    let said = answers(
        &by_phase,
        &["goto 55", "goto 55", "goto end", "goto 55", "step", "back", "goto 59"],
    );
    assert_eq!(column(&said.clone().into(), "step"), json!([51, 51, 74, 51, 59, 51, 59]));
    let missed = json!("Step 55 was not recorded: this is step 51, the nearest before it.");
    assert_eq!(
        [0, 1, 3, 6].map(|index| &said[index]["note"]),
        [&missed, &missed, &missed, &Value::Null]
    );
    let exported = scratch.garter("export run.gtrace --step 55 -o one.txt");
    assert_contains(&exported.stderr, missed.as_str().unwrap());

    assert_eq!(
        notes(
            &record(&scratch, "ex4 --from 10 --to 20"),
            &["goto 0", "goto 30", "goto 30", "goto start"]
        ),
        [
            "Step 0 was not recorded: this is step 10, the first that was.",
            "Step 30 was not recorded: this is step 20, the last that was.",
            "Step 30 was not recorded: this is step 20, the last that was.",
            ""
        ]
    );
}

#[test]
fn a_path_may_have_spaces_with_or_without_quotes() {
    let scratch = Scratch::new();
    let program = scratch.write("what if.gtr", SUM);
    scratch.write("my gc.gtr", std::fs::read("demos/collectors/semispace.gtr").unwrap());
    let commands = [
        "set gc \"my gc.gtr\"",
        "set gc my gc.gtr",
        "set gc 'my gc.gtr'",
        "set gc my\\ gc.gtr",
        "break \"my gc.gtr\":copy",
        "break 'what if.gtr:7' if i == 2",
        "break \"what if.gtr\":8",
        "screenshot \"a b.svg\"",
        "screenshot it's Jo's.svg",
        "record 'a b.gtrace'",
    ];
    let mut command = Command::new(GARTER);
    command.current_dir(scratch.folder()).args(["debug", &program, "--batch"]);
    let outcome = run(command.args(commands.iter().flat_map(|command| ["-ex", command])));
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    assert_contains(&outcome.stdout, "Breakpoint 2 on line 7 if i == 2.");
    for name in ["a b.svg", "it's Jo's.svg", "a b.gtrace"] {
        assert!(scratch.folder().join(name).exists(), "{name}");
    }
}

#[test]
fn a_breakpoint_that_could_never_stop_is_refused() {
    let scratch = Scratch::new();
    let program = scratch.write("sum.gtr", SUM);
    for flags in ["", " -O", " --gc collectors/semispace.gtr"] {
        let target = format!("debug {program}{flags}");
        for place in
            ["7 if tag == 4", "3 if s == 0", "f if i == 5", "11 if k == 0", "gc if tag == 0"]
        {
            assert_contains(
                &batch(&target, &[&format!("break {place}")]).stderr,
                "is never in scope",
            );
        }
        assert_contains(
            &batch(&target, &["break 7 if length == 1"]).stderr,
            "no variable `length`",
        );
        for place in ["7 if i == 2", "f if n == 1", "gc if s == 20", "done if isNum(s)"] {
            assert_contains(
                &notes(&target, &[&format!("break {place}"), "continue"])[0],
                "Breakpoint 1",
            );
        }
    }
    assert_contains(&notes("demo ex3", &["break mark if p == 100", "continue"])[0], "Breakpoint 1");
    let by_phase = record(&scratch, "ex4 --by phase");
    assert_eq!(
        batch(&by_phase, &["break sum", "watch l", "break mark"])
            .stderr
            .matches("only the phases")
            .count(),
        2
    );
}

#[test]
fn a_watch_in_optimised_code_stops_only_where_the_value_changes() {
    let scratch = Scratch::new();
    let changes = |program: &str, commands: &[&str]| {
        let all = notes(&format!("{} -O --input 3", scratch.debug(program)), commands);
        all.iter()
            .map(|note| note.split(": ").nth(1).unwrap_or_default().to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        changes(SUM, &["watch s", "continue", "continue", "reverse-continue"]),
        ["it is bound to 0.", "0 became 2.", "it is bound to 0."]
    );
    let seldom = "let i = 0, s = 0 in while i < 9000: s := i / 4000; i := i + 1 end; s";
    assert_eq!(
        changes(
            seldom,
            &["watch s", "continue 2", "goto end", "reverse-continue", "reverse-continue"]
        ),
        ["0 became 1.", "", "1 became 2.", "0 became 1."]
    );
    let unread = "let n = input(), s = n in s := n; print(1); s := n; s := n + 1; s";
    assert_eq!(changes(unread, &["watch s", "continue 2"]), ["3 became 4."]);
    let parameter = "def f(s): (s := s * 1; s := s + 1; s)\nf(input()) + f(4)";
    assert_eq!(
        changes(parameter, &["watch s", "continue", "continue"]),
        ["3 became 4.", "4 became 5."]
    );
}

#[test]
fn the_frontiers_end_with_the_last_round_and_count_what_they_leave_out() {
    let scratch = Scratch::new();
    let target = scratch.debug(LONG_LIST);
    let said = last_answer(&target, &["break 4", "continue", "frontier"]);
    let rounds = said["frontiers"].as_array().unwrap();
    assert_eq!((rounds.len(), &said["omitted"]), (41, &json!(61)));
    assert_eq!((&rounds[40]["round"], &rounds[40]["r_size"]), (&json!(101), &json!(0)));
    assert_eq!((&rounds[0]["r_omitted"], &rounds[0]["p_omitted"]), (&json!(61), &json!(0)));
    let text = batch(&target, &["break 4", "continue", "frontier"]).stdout;
    assert_contains(&text, "61 more rounds left out");
    assert_contains(&text, "r = {}. p is empty, so r is the garbage.");
}

#[test]
fn every_other_long_answer_says_what_it_leaves_out() {
    let scratch = Scratch::new();
    let lines = scratch.debug(&format!("{}0", "(1, 2);\n".repeat(45)));
    let profile = batch(&format!("{lines} --heap 100"), &["goto end", "profile"]).stdout;
    assert_contains(&profile, "10  … and 5 more lines");

    let moves = scratch.debug("let p = (1, 2), i = 0 in while i < 50: gc(); i := i + 1 end; p");
    let history = batch(&format!("{moves} --gc semispace"), &["step 2", "history p"]).stdout;
    assert_contains(&history, "Of its 50 moves, the list leaves out 10 before the last");

    let wide = format!("({})", ["0"; 46].join(", "));
    let program = format!(
        "def f(n):\n if n == 0: (gc(); 0) else: let p = (n, n) in f(n - 1) + p[0]\nlet w = {wide} in f(46)"
    );
    let what = format!("{} --heap 200 --step mark", scratch.write("deep.gtr", program));
    let text = transcript(&scratch, &what);
    for words in ["And 8 more frames.", "and 6 more fields.", "And 7 more objects."] {
        assert_contains(&text, words);
    }
}

#[test]
fn a_variable_is_found_under_any_number_of_frames() {
    let scratch = Scratch::new();
    let target = scratch.debug(
        "def f(n):\n if n == 0:\n  print(0)\n else: 1 + f(n - 1)\nlet x = 7 in f(12000) + x",
    );
    assert_eq!(last_answer(&target, &["break 3", "continue", "print x"])["value"], "7");
}

#[test]
fn part_of_a_lesson_can_be_exported() {
    let scratch = Scratch::new();
    let lesson = scratch.write(
        "two.lesson",
        "demo ex1 --heap 8\nstep to 2\ndemo ex4\nstep to mark\nsay Roots first.\nstep to end",
    );
    let steps = |flags: &str| slide_steps(&scratch, &format!("{lesson} {flags}"));
    assert_eq!(steps("--to 1"), [0, 1]);
    assert_eq!(steps("--from mark --to 54"), [51, 52, 53, 54]);
    assert_eq!(steps("--from 73"), [73, 74]);
    assert_eq!(steps("--from mark --by phase"), [51, 59, 64, 68, 72, 74]);
    assert_eq!(steps("--step mark"), [51]);
    assert_eq!(steps("--step end"), [74]);
    assert_contains(&transcript(&scratch, &format!("{lesson} --step mark")), "Roots first.");
    assert_contains(
        &transcript(&scratch, &format!("{lesson} --quiz")),
        "Which objects are garbage?",
    );

    let part = transcript(&scratch, "lecture --from mark --to done");
    assert_contains(&part, "r15 just rewinds");
    assert_eq!(part.matches("with a heap of").count(), 1, "{part}");

    let long = scratch.write("late.gtr", LATE_COLLECTION);
    let any = scratch.write("any.lesson", "step to end\nsay The end.");
    assert_eq!(
        slide_steps(&scratch, &format!("{long} --lesson {any} --from 9000 --to 9001")),
        [9000, 9001]
    );
}

#[test]
fn a_flag_that_cannot_apply_is_refused_with_a_reason() {
    let scratch = Scratch::new();
    record(&scratch, "ex4 --by phase");
    scratch.write("any.lesson", "step to end");
    scratch.write("own.lesson", "demo ex1\nstep to end");
    for (arguments, reason) in [
        ("export ex4 --pace 500 -o out.pdf", "--pace is for .gif"),
        ("export ex4 --theme dark --handout -o out.pdf", "in grey"),
        ("export ex4 --theme dark -o out.txt", "no pictures"),
        ("export ex4 --panes heap -o out.txt", "no pictures"),
        ("export ex4 --size 80x24 -o out.txt", "no pictures"),
        ("export run.gtrace --by step -o out.txt", "only the phases"),
        ("export own.lesson --lesson any.lesson -o out.txt", "is a lesson itself"),
        ("export ex4 --lesson own.lesson -o out.txt", "names its own programs"),
        ("export own.lesson --from sum -o out.txt", "never comes to `sum`"),
        ("record own.lesson -o out.gtrace", "is a lesson"),
    ] {
        let outcome = scratch.garter(arguments);
        assert_eq!(outcome.status, 2, "{arguments}");
        assert_contains(&outcome.stderr, reason);
    }
}

#[test]
fn a_record_of_an_unknown_kind_is_skipped_if_it_is_sound() {
    let scratch = Scratch::new();
    let sound = std::fs::read("tests/recordings/format-1/ex4.gtrace").unwrap();
    let header = [99, 4, crc32fast::hash(b"news")].map(u32::to_le_bytes).concat();
    let replay = |at: usize, payload: &[u8]| {
        let checksum = crc32fast::hash(&header).to_le_bytes();
        let bytes = [&sound[..at], &header, &checksum, payload, &sound[at..]].concat();
        format!("replay {}", scratch.write("newer.gtrace", bytes))
    };
    for at in [16, sound.len()] {
        assert_eq!(last_answer(&replay(at, b"news"), &["goto end"])["step"], 74);
        assert_contains(&batch(&replay(at, b"olds"), &[]).stderr, "checksum");
    }
}
