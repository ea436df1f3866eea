//! Where each command and breakpoint stops.

use crate::support::*;
use serde_json::{Value, json};

/// `function:line` after each command that moves.
fn places(target: &str, commands: &[&str]) -> Vec<String> {
    let place =
        |answer: &Value| Some(format!("{}:{}", answer["function"].as_str()?, answer["line"]));
    answers(target, commands).iter().filter_map(place).collect()
}

fn steps(target: &str, commands: &[&str]) -> Vec<u64> {
    answers(target, commands).iter().filter_map(|answer| answer["step"].as_u64()).collect()
}

#[test]
fn steps_are_clamped_to_the_run() {
    assert_eq!(
        steps(
            "demo ex4",
            &["back", "step 5", "back 2", "goto end", "step", "goto 1000", "goto start"]
        ),
        [0, 5, 3, 74, 74, 74, 0]
    );
}

#[test]
fn going_back_restores_the_whole_state() {
    let dumps = answers("demo ex4", &["goto 66", "dump", "goto end", "back 8", "dump"]);
    assert_eq!(dumps[1], dumps[4]);
}

#[test]
fn next_stays_in_its_frame() {
    let forward = places("demo ex3", &["next"; 8]);
    assert_eq!(
        forward,
        ["main:5", "main:5", "main:6", "main:6", "main:7", "main:7", "main:9", "main:9"]
    );
    let backward =
        places("demo ex3", &["goto end", "reverse-next", "reverse-next", "reverse-next"]);
    assert_eq!(backward, ["main:9", "main:7", "main:7", "main:6"]);
}

#[test]
fn a_line_breakpoint_comes_before_that_lines_calls() {
    let stop = last_answer("demo ex3", &["break 7", "continue"]);
    assert_eq!((&stop["line"], &stop["collections"]), (&json!(7), &json!(0)));
}

#[test]
fn a_variable_keeps_its_meaning_through_a_collection() {
    let mut commands = vec!["phase"];
    commands.extend(["step", "print l"].repeat(21));
    assert!(
        answers("demo ex4", &commands)
            .iter()
            .skip(2)
            .step_by(2)
            .all(|said| said["value"] == "(3, (4, (5, false)))")
    );
    assert_contains(
        last_answer("demo ex4", &["phase 5", "print 0x51"])["warning"].as_str().unwrap(),
        "no object starts at 0x50",
    );
}

#[test]
fn finish_leaves_one_frame_of_a_recursion() {
    let commands = [
        "break range if i == 2",
        "continue",
        "delete",
        "finish",
        "print i",
        "reverse-finish",
        "print i",
    ];
    let said = answers("demo ex4", &commands);
    assert_eq!((&said[4]["value"], &said[6]["value"]), (&json!("1"), &json!("0")));
}

#[test]
fn finish_leaves_a_collection() {
    let after = last_answer("demo ex4", &["phase 2", "finish"]);
    assert_eq!(
        (&after["phase"], &after["collections"], &after["r15"]),
        (&Value::Null, &json!(1), &json!(64))
    );
}

#[test]
fn a_line_breakpoint_stops_once_a_visit() {
    assert_eq!(
        places("demo ex3 --heap 8", &["break ex3.gtr:2", "continue", "continue", "continue"]),
        ["foo:2", "foo:2", "main:9"]
    );
    assert_eq!(places("demo ex1", &["break 2", "continue", "continue"]), ["main:2", "main:7"]);
    assert_eq!(last_answer("demo ex1", &["break 3", "continue", "print tmp"])["value"], "(10, 20)");
}

#[test]
fn a_line_breakpoint_comes_before_that_lines_collection() {
    let stop = last_answer("demo ex4", &["break 11", "continue"]);
    assert_eq!((&stop["line"], &stop["collections"]), (&json!(11), &json!(0)));
}

#[test]
fn a_breakpoint_in_a_branch_stops_only_in_that_branch() {
    let scratch = Scratch::new();
    let target = scratch.debug(
        "def f(n):\n  let m = if n == 2:\n    n + 10\n  else:\n    n\n  in m\nf(1) + f(2) + f(3)",
    );
    assert_eq!(last_answer(&target, &["break 3", "continue", "print n"])["value"], "2");
    assert_eq!(last_answer(&target, &["break 3", "continue 2"])["status"], "exited");
}

#[test]
fn allocations_and_functions_are_breakpoints() {
    let tops = answers("demo ex4", &["break alloc", "continue", "continue", "reverse-continue"]);
    assert_eq!(column(&tops[1..].into(), "r15"), json!([16, 32, 16]));
    assert_eq!(places("demo ex4", &["break sum", "continue"]), ["sum:4"]);
}

#[test]
fn instructions_lead_through_the_collector_and_back() {
    let said = answers(
        "demo ex2",
        &["phase", "dump", "stepi 400", "reverse-stepi 400", "dump", "stepi 1000000"],
    );
    assert!(said[2]["step"].as_u64() > said[0]["step"].as_u64());
    assert_eq!(said[1], said[4]);
    assert_eq!(said[5]["status"], "exited");
}

#[test]
fn the_stack_is_right_at_every_instruction() {
    let mut commands = ["stepi", "dump"].repeat(900);
    commands.insert(0, "where");
    for dump in answers("demo ex3", &commands).iter().skip(2).step_by(2) {
        let functions = column(&dump["frames"], "function");
        assert!(functions == json!(["main"]) || functions == json!(["foo", "main"]), "{dump}");
        assert!(
            dump["r15"].as_u64().unwrap() <= 32
                && (functions[0] == "main" || ["10", "100"].contains(&slot(dump, "p"))),
            "{dump}"
        );
    }
}

#[test]
fn restarting_keeps_breakpoints() {
    let said = answers("demo ex1 --heap 8", &["break mark", "continue", "set heap 4", "continue"]);
    assert_eq!(
        (&said[1]["status"], &said[2]["step"], &said[3]["phase"]),
        (&json!("exited"), &json!(0), &json!("mark"))
    );
}

#[test]
fn output_appears_once_however_often_it_is_replayed() {
    let scratch = Scratch::new();
    let target = scratch.debug("let a = print(7001), b = print(7002) in 7003");
    let printed = batch(&target, &["goto end", "goto start", "goto end"]).stdout;
    assert_eq!(
        printed.lines().filter(|line| line.starts_with("700")).collect::<Vec<_>>(),
        ["7001", "7002", "7003"]
    );
    assert_eq!(last_answer(&target, &["goto end", "goto 1", "dump"])["output"], "7001\n");
}

#[test]
fn watches_disturb_neither_finish_nor_a_restart() {
    let scratch = Scratch::new();
    let target =
        scratch.debug("def f(x):\n print(x);\n print(x + 1);\n x + 2\nlet a = f(5) in\n(a, a)");
    let finished = last_answer(
        &format!("{target} -O"),
        &["break f", "continue", "delete", "watch 0x100", "finish"],
    );
    assert_eq!(finished["function"], "main");
    assert_eq!(last_answer(&target, &["break f if R15 == 0", "continue"])["function"], "f");

    let watches: Vec<_> = (101..117).map(|word| format!("watch {}", 8 * word)).collect();
    let mut commands: Vec<_> = watches.iter().map(String::as_str).collect();
    commands.extend([
        "set heap 20",
        "watch 8",
        "watch 16",
        "set heap 1000",
        "delete 17",
        "delete 18",
        "continue",
    ]);
    assert_eq!(last_answer(&target, &commands)["status"], "exited");
}
