//! Whole screens, as plain text.

use crate::support::*;

fn screen(target: &str, commands: &[&str]) -> String {
    last_answer(target, &[commands, &["screen"]].concat())["screen"].as_str().unwrap().into()
}

#[test]
fn ex4_in_each_phase() {
    for (phase, steps) in [
        ("mark", "step 3"),
        ("forward", "step 3"),
        ("redirect", "step 2"),
        ("compact", "step 2"),
        ("done", "step 0"),
    ] {
        insta::assert_snapshot!(
            format!("ex4_{phase}"),
            screen("demo ex4", &[&format!("break {phase}"), "continue", steps])
        );
    }
}

#[test]
fn recursion_with_little_room() {
    insta::assert_snapshot!(screen("demo ex4", &["break range if i == 3", "continue"]));
}

#[test]
fn a_large_screen() {
    insta::assert_snapshot!(screen("demo ex3 --size 200x50", &["break 3", "continue 2"]));
}

#[test]
fn ascii_mode_is_all_ascii() {
    let text = screen("demo ex4 --ascii", &["phase 3", "step 2"]);
    assert!(text.is_ascii());
    insta::assert_snapshot!(text);
}

#[test]
fn every_size_is_filled_exactly() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut commands = Vec::new();
    for _ in 0..300 {
        let (columns, rows) = if random.bool() {
            (random.u16(1..50), random.u16(1..16))
        } else {
            (random.u16(1..260), random.u16(1..70))
        };
        commands.extend([
            format!("goto {}", random.u8(0..75)),
            format!("stepi {}", random.u8(0..4)),
            format!("screen {columns}x{rows}"),
        ]);
    }
    let commands: Vec<_> = commands.iter().map(String::as_str).collect();
    for (command, answer) in commands.iter().zip(answers("demo ex4", &commands)).skip(2).step_by(3)
    {
        let (columns, rows) = command["screen ".len()..].split_once('x').unwrap();
        let lines: Vec<_> = answer["screen"].as_str().unwrap().split('\n').collect();
        assert_eq!(lines.len().to_string(), rows);
        assert!(lines.iter().all(|line| line.chars().count() <= columns.parse().unwrap()));
    }
}

#[test]
fn the_headed_layout_shows_where_forwarding_addresses_go() {
    insta::assert_snapshot!(screen("demo ex2", &["set heap 8", "set layout headed", "phase 3"]));
}

#[test]
fn closures_cycles_and_other_syntaxes() {
    for demo in ["closures", "cycles", "snek", "tucan"] {
        insta::assert_snapshot!(demo, screen(&format!("demo {demo}"), &["phase 2"]));
    }
}
