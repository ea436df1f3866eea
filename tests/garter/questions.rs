//! `why`, `history`, `watch`, `frontier` and `profile`.

#[cfg(target_os = "linux")]
use crate::pty::{self, Pty};
use crate::support::*;
use crate::{generator, time_travel};
use garter_runtime::abi::memory_map::HEAP;
use garter_runtime::abi::{Collector, Layout};
use garter_tracer::{HeapGraph, History, Object, Position, Status, Timeline};
use serde_json::json;
use std::collections::BTreeMap;

#[test]
fn why_gives_a_shortest_path_from_a_named_root() {
    let said = answers("demo ex4", &["phase", "why 0x30", "why l", "why 0x11"]);
    assert_eq!((&said[1]["root"], &said[1]["path"]), (&json!("l"), &json!([80, 64, 48])));
    assert_eq!(said[2]["retained_words"], 6);
    assert_eq!((&said[3]["reachable"], &said[3]["referrers"]), (&json!(false), &json!(1)));
    let leak = last_answer("demo leak", &["goto end", "why B"]);
    assert_contains(leak["text"].as_str().unwrap(), "cache (in main) → A[1] → D[1] → C[1] → B");
}

#[test]
fn a_long_path_is_abridged() {
    let scratch = Scratch::new();
    let target =
        scratch.debug("let l = nil, n = 0 in while n < 100000: l := (n, l); n := n + 1 end");
    let said = last_answer(&target, &["goto end", "why A"]);
    assert_eq!(
        said["path"].as_array().unwrap().len() as u64 + said["omitted"].as_u64().unwrap(),
        100_000
    );
    assert_contains(said["text"].as_str().unwrap(), "(99,994 more)");
}

#[test]
fn history_tells_a_life_and_can_be_jumped_into() {
    let said = answers(
        "demo ex2",
        &[
            "goto 2",
            "history tmp",
            "where",
            "goto lost",
            "dump",
            "back",
            "dump",
            "goto end",
            "history x",
            "goto move1",
        ],
    );
    assert_eq!(
        (&said[1]["born"]["line"], &said[1]["freed"]["collection"], &said[2]["step"]),
        (&json!(1), &json!(1), &json!(2))
    );
    assert_eq!(
        (&said[4]["objects"][0]["reachable"], &said[6]["objects"][0]["reachable"]),
        (&json!(false), &json!(true))
    );
    assert_eq!((&said[8]["born"]["line"], &said[8]["unreachable"]), (&json!(3), &json!(null)));
    assert_eq!(
        (&said[8]["moves"][0]["from"], &said[8]["moves"][0]["to"], &said[9]["phase"]),
        (&json!(16), &json!(0), &json!("compact"))
    );
}

/// `history` searches and bisects. This looks at every step instead, and must find the same.
#[test]
fn history_agrees_with_looking_at_every_step() {
    #[derive(Default, Debug, PartialEq)]
    struct Life {
        born: u64,
        moves: Vec<u64>,
        unreachable: Option<u64>,
        freed: Option<u64>,
    }
    for seed in 0..12 {
        let mut timeline = time_travel::launch(
            &generator::program(seed),
            Layout::ALL[seed as usize % 2],
            Collector::MarkCompact,
        );
        let mut lives: BTreeMap<_, (Life, Object, u64)> = BTreeMap::new();
        for step in 0.. {
            timeline.seek(Position::at(step)).unwrap();
            let snapshot = timeline.snapshot();
            let graph =
                (HeapGraph::position_for(&snapshot).step == step).then(|| HeapGraph::of(&snapshot));
            for object in snapshot.objects_between(HEAP, snapshot.top()) {
                let (life, last, seen) = lives.entry(object.id).or_insert((
                    Life { born: step, ..Life::default() },
                    object,
                    step,
                ));
                life.moves.extend((last.address != object.address).then_some(step));
                if let Some(is_garbage) = graph.as_ref().map(|graph| graph.is_garbage(object)) {
                    assert!(
                        is_garbage || life.unreachable.is_none(),
                        "seed {seed}: {} came back to life at step {step}",
                        object.id
                    );
                    life.unreachable = life.unreachable.or(is_garbage.then_some(step));
                }
                (*last, *seen) = (object, step);
            }
            lives
                .values_mut()
                .filter(|(.., seen)| seen + 1 == step)
                .for_each(|(life, ..)| life.freed = Some(step));
            if snapshot.status() != Status::Stopped {
                break;
            }
        }
        for (life, object, seen) in lives.into_values().step_by(5).take(8) {
            timeline.seek(Position::at(seen)).unwrap();
            let History { born, moves, unreachable, freed, .. } =
                History::trace(&mut timeline, object).unwrap();
            let moves = moves.iter().map(|(_, moved)| moved.step).collect();
            let found = Life {
                born: born.step,
                moves,
                unreachable: unreachable.map(|lost| lost.step),
                freed: freed.map(|freed| freed.step),
            };
            assert_eq!(found, life, "seed {seed}, object {}", object.id);
        }
    }
}

#[test]
fn a_watchpoint_finds_who_wrote_a_word_in_both_directions() {
    let scratch = Scratch::new();
    let target = scratch.debug(
        "let t = (0, 0), i = 0 in\nwhile i < 1000:\n  t[1] := i / 400;\n  i := i + 1\nend;\nt",
    );
    let said = answers(
        &target,
        &[
            "goto end",
            "watch t[1]",
            "reverse-continue",
            "print i",
            "reverse-continue",
            "print i",
            "continue",
            "print i",
        ],
    );
    assert_eq!(said[2]["line"], 3);
    assert_eq!(
        [3, 5, 7].map(|index| said[index]["value"].as_str().unwrap()),
        ["800", "400", "800"]
    );
}

#[test]
fn a_watched_variable_stops_when_the_collector_redirects_it() {
    let said = answers("demo ex2", &["watch x", "continue", "continue", "reverse-continue"]);
    assert_eq!(
        (&said[1]["line"], &said[2]["phase"], &said[3]["step"]),
        (&json!(3), &json!("redirect"), &said[1]["step"])
    );
    let shared = answers("demo closures", &["watch n", "continue 3", "print n"]);
    assert_eq!((&shared[1]["function"], &shared[2]["value"]), (&json!("lambda"), &json!("12")));
}

#[test]
fn the_frontiers_leave_the_garbage_in_r() {
    let rounds = &last_answer("demo ex4", &["phase", "frontier"])["frontiers"];
    assert_eq!(column(rounds, "p"), json!([["F"], ["E"], ["D"], []]));
    assert_eq!(column(rounds, "r_size"), json!([6, 5, 4, 3]));
    assert_eq!(rounds[3]["r"], json!(["A", "B", "C"]));
}

#[test]
fn the_profile_counts_words_by_line() {
    let profile = &last_answer("demo leak", &["phase", "profile"])["profile"];
    assert_eq!(
        (column(profile, "line"), column(profile, "live_words"), column(profile, "garbage_words")),
        (json!([3, 6]), json!([6, 2]), json!([4, 0]))
    );
}

#[test]
#[cfg(target_os = "linux")]
fn each_question_can_be_asked_with_keys() {
    let mut pty = Pty::garter("demo ex4 -ex phase");
    pty.wait_for("▶ MARK");
    pty.press("w", "p = {F}");
    pty.press(&pty::RIGHT.repeat(3), "so r is the garbage");
    pty.press("w\t", "Garbage: no path from a root reaches A");
    pty.press("h", "unreachable from here on");
    pty.press("2", "t1 goes on the stack");
    pty.press("m", "Bookmark a is step 32");
    pty.press("ZZZ", "each is 1 word");
    pty.press(pty::END, "finished");
    pty.press(":goto a\r", "step 32 of");
}

#[test]
fn paths_maps_and_deep_stacks_are_drawn() {
    let screen = |target: &str, commands: &[&str]| {
        last_answer(target, commands)["screen"].as_str().unwrap().to_string()
    };
    insta::assert_snapshot!("why", screen("demo leak", &["phase", "why B", "screen"]));
    insta::assert_snapshot!("frontier", screen("demo ex4", &["phase", "frontier 1", "screen"]));
    let deep = "debug tests/programs/deep_recursion.gtr";
    insta::assert_snapshot!("deep", screen(deep, &["goto 2500000", "screen"]));
    insta::assert_snapshot!(
        "map",
        screen(
            "debug tests/bench/workloads/bintrees.gtr --input 10",
            &["goto 300000", "set zoom 0", "screen"]
        )
    );
}
