//! The figures of the lecture, read from the live process phase by phase.

use crate::support::*;
use serde_json::{Value, json};

/// A dump on entering each of the first collection's five phases, and one at the end.
fn phases(demo: &str) -> [Value; 6] {
    let mut commands = vec!["break gc"];
    commands.extend(["continue", "dump"].repeat(5));
    commands.extend(["goto end", "dump"]);
    let dumps: Vec<_> =
        answers(&format!("demo {demo}"), &commands).into_iter().skip(2).step_by(2).collect();
    assert_eq!(
        column(&dumps.clone().into(), "phase"),
        json!(["mark", "forward", "redirect", "compact", "done", null])
    );
    dumps.try_into().unwrap()
}

fn objects(dump: &Value, field: &str) -> Value {
    column(&dump["objects"], field)
}

#[test]
fn ex1_at_eight_words_never_collects() {
    let end = last_answer("demo ex1 --heap 8", &["break gc", "continue", "dump"]);
    assert_eq!(
        (&end["status"], &end["collections"], &end["rax"]),
        (&json!("exited"), &json!(0), &json!("0x21"))
    );
    assert_eq!(end["output"], "(31, 32)\n");
    assert_eq!(objects(&end, "reachable"), json!([true, false, true]));
}

#[test]
fn ex1_rewinds_without_moving() {
    let [mark, forward, redirect, compact, done, end] = phases("ex1");
    assert_eq!(objects(&mark, "fields"), json!([["1", "2"], ["10", "20"]]));
    assert_eq!(objects(&mark, "address"), json!([0, 16]));
    assert_eq!(objects(&mark, "reachable"), json!([true, false]));
    assert_eq!(objects(&forward, "marked"), json!([true, false]));
    assert_eq!(objects(&redirect, "forward"), json!([0, null]));
    assert_eq!((slot(&mark, "x"), slot(&compact, "x")), ("0x01", "0x01"));
    assert_eq!((&compact["r15"], &done["r15"]), (&json!(32), &json!(16)));
    assert_eq!((&end["rax"], &end["output"]), (&json!("0x11"), &json!("(31, 32)\n")));
}

#[test]
fn ex2_moves_x() {
    let [mark, forward, redirect, compact, done, end] = phases("ex2");
    assert_eq!(objects(&mark, "fields"), json!([["10", "20"], ["1", "2"]]));
    assert_eq!(objects(&mark, "reachable"), json!([false, true]));
    assert_eq!(objects(&forward, "marked"), json!([false, true]));
    assert_eq!(objects(&redirect, "forward"), json!([null, 0]));
    assert_eq!((slot(&redirect, "x"), slot(&compact, "x")), ("0x11", "0x01"));
    assert_eq!(objects(&done, "fields"), json!([["1", "2"]]));
    assert_eq!((&end["rax"], &end["output"]), (&json!("0x11"), &json!("(31, 32)\n")));
}

#[test]
fn ex3_collects_with_two_frames() {
    let [mark, forward, redirect, compact, done, end] = phases("ex3");
    assert_eq!(column(&mark["frames"], "function"), json!(["foo", "main"]));
    assert_eq!(
        (&mark["function"], &mark["line"], slot(&mark, "p")),
        (&json!("foo"), &json!(2), "100")
    );
    assert_eq!(objects(&forward, "marked"), json!([false, true]));
    assert_eq!((slot(&redirect, "x"), slot(&compact, "x")), ("0x11", "0x01"));
    assert_eq!(objects(&done, "fields"), json!([["30", "31"]]));
    assert_eq!((&end["rax"], &end["output"]), (&json!("330"), &json!("330\n")));
}

#[test]
fn ex4_goes_as_the_slides_do() {
    let [mark, forward, redirect, compact, done, end] = phases("ex4");
    let garbage = [json!(["2", "false"]), json!(["1", "0x01"]), json!(["0", "0x11"])];
    let heap = |live: Value| Value::from([&garbage[..], live.as_array().unwrap()].concat());
    assert_eq!(
        objects(&mark, "fields"),
        heap(json!([["5", "false"], ["4", "0x31"], ["3", "0x41"]]))
    );
    assert_eq!(
        mark["frames"][0]["slots"],
        json!([{"name": "l", "value": "0x51"}, {"name": "t1", "value": "3"}])
    );
    assert_eq!((&mark["line"], &mark["r15"]), (&json!(11), &json!(96)));
    assert_eq!(objects(&mark, "marked"), json!([false, false, false, false, false, false]));
    assert_eq!(objects(&forward, "marked"), json!([false, false, false, true, true, true]));
    assert_eq!(objects(&redirect, "forward"), json!([null, null, null, 0, 16, 32]));
    assert_eq!(slot(&compact, "l"), "0x21");
    assert_eq!(
        objects(&compact, "fields"),
        heap(json!([["5", "false"], ["4", "0x01"], ["3", "0x11"]]))
    );
    assert_eq!(objects(&compact, "reachable"), json!([false, false, false, true, true, true]));
    assert_eq!(objects(&done, "fields"), json!([["5", "false"], ["4", "0x01"], ["3", "0x11"]]));
    assert_eq!(objects(&done, "name"), json!(["D", "E", "F"]));
    assert_eq!(done["r15"], 0x30);
    assert_eq!(
        (&end["rax"], &end["output"]),
        (&json!("0x31"), &json!("(1000, (3, (4, (5, false))))\n"))
    );
    assert_eq!(
        last_answer("demo ex4", &["break done", "continue", "print 0x21"]),
        json!({"value": "(3, (4, (5, false)))"})
    );
}

#[test]
fn ex4_marks_from_the_head_of_the_list() {
    let mut commands = vec!["phase"];
    commands.extend(["step", "dump"].repeat(7));
    let mut order: Vec<u64> = Vec::new();
    for dump in answers("demo ex4", &commands).iter().skip(2).step_by(2) {
        let marked =
            dump["objects"].as_array().unwrap().iter().filter(|object| object["marked"] == true);
        let fresh: Vec<_> = marked
            .map(|object| object["address"].as_u64().unwrap())
            .filter(|address| !order.contains(address))
            .collect();
        order.extend(fresh);
    }
    assert_eq!(order, [0x50, 0x40, 0x30]);
}

#[test]
fn ex3_at_three_words_is_out_of_memory() {
    let outcome = garter(["run", "demos/ex3.gtr", "--heap", "3"]);
    assert_eq!(outcome.status, 9);
    insta::assert_snapshot!(outcome.stderr);
    let stop = last_answer("demo ex3", &["set heap 3", "continue"]);
    assert_eq!(
        (&stop["status"], &stop["function"], &stop["line"]),
        (&json!("failed"), &json!("foo"), &json!(2))
    );
}

#[test]
fn compacting_without_redirecting_breaks_the_program() {
    assert_eq!(last_answer("demo problem", &["goto end", "dump"])["output"], "400\n");
}

#[test]
fn the_questions_are_not_answered_early() {
    let screen =
        |target, commands| last_answer(target, commands)["screen"].as_str().unwrap().to_string();
    assert!(!screen("demo ex4", &["phase", "screen"]).contains("A garbage"));
    assert_contains(&screen("demo ex4", &["phase", "set garbage shown", "screen"]), "A garbage");
    assert_contains(&screen("demo ex4", &["phase 2", "screen"]), "A garbage");
}
