//! Presenting: lessons, quizzes and clickers.

#[cfg(target_os = "linux")]
use crate::pty::*;
use crate::support::*;
use serde_json::json;

fn screen(target: &str, commands: &[&str]) -> String {
    last_answer(target, &[commands, &["screen"]].concat())["screen"].as_str().unwrap().into()
}

#[test]
fn quizzes_come_from_the_state_with_the_usual_mistakes() {
    let quiz = |commands: &[&str]| {
        let said = last_answer("demo ex4", commands);
        let mut choices = said["choices"].as_array().unwrap().clone();
        choices.rotate_left(said["correct"].as_u64().unwrap() as usize);
        serde_json::Value::from(choices)
    };
    assert_eq!(quiz(&["phase", "quiz garbage"]), json!(["A, B, C", "A–E", "C", "D, E, F"]));
    assert_eq!(quiz(&["phase 3", "quiz l"]), json!(["0x21", "0x51", "0x20", "0x50"]));
    assert_eq!(
        quiz(&["phase 5", "quiz 0x21"]),
        json!(["(3, (4, (5, false)))", "(0, (1, (2, false)))", "(3, 0x11)", "(4, (5, false))"])
    );
}

#[test]
fn nothing_gives_the_answer_away_until_the_next_click() {
    let (asked, answered) = (
        screen("demo ex4", &["phase 3", "quiz garbage"]),
        screen("demo ex4", &["phase 3", "quiz garbage", "click"]),
    );
    assert!(
        !asked.contains("A garbage") && !asked.contains("● →") && !asked.contains("✓ 1)"),
        "{asked}"
    );
    assert!(answered.contains("A garbage") && answered.contains("step 64"), "{answered}");
    insta::assert_snapshot!(screen("demo ex4 --present", &["phase 5", "quiz l"]));
}

#[test]
fn a_lesson_survives_an_edit_and_a_new_recording() {
    let scratch = Scratch::new();
    let lesson = scratch.write(
        "my lesson.lesson",
        "skip to mark\r\nsay Look at\r\n  the roots.\r\nask garbage\r\nskip to end\r\n",
    );
    for (program, end) in
        [("(1, 2); (3, 4)", "(3, 4)"), ("let a = 1, b = 2 in (a, b); (5, 6)", "(5, 6)")]
    {
        let recording = crate::recordings::record(
            &scratch,
            &format!("{} --heap 2", scratch.write("p.gtr", program)),
        )
        .replace("replay ", "");
        assert_eq!(
            garter(["export", &recording, "--lesson", &lesson, "-o", &scratch.path("p.txt")])
                .status,
            0
        );
        let text = std::fs::read_to_string(scratch.path("p.txt")).unwrap();
        ["Look at the roots.\n  Mark:", "Which objects are garbage?", "The answer is", end]
            .iter()
            .for_each(|words| assert_contains(&text, words));
    }
}

#[test]
fn a_mistake_in_a_lesson_is_placed() {
    let scratch = Scratch::new();
    for (text, message) in [
        ("demo ex1\nsya hello", "bad.lesson:2: `sya` is not one of"),
        (
            "demo ex1 --heap 8\n\nskip to mark",
            "bad.lesson:3: the run ends without coming to `mark`",
        ),
        ("demo ex1\nask nobody", "bad.lesson:2: a quiz is about"),
        ("say hello", "names no program"),
    ] {
        assert_contains(
            &batch(&format!("debug {}", scratch.write("bad.lesson", text)), &[]).stderr,
            message,
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_whole_lecture_goes_by_clicker() {
    let mut pty = Pty::garter("demo lecture");
    pty.wait_for("Garbage collection");
    pty.press(PAGE_DOWN, "Every pair takes two words");
    for blank in ["b", "."] {
        pty.send(blank);
        assert!(pty.wait_until(|screen| screen.contents().trim().is_empty()));
        pty.press(blank, "Every pair takes two words");
    }
    pty.press("\x1b[15~", "Every pair");
    pty.press(&PAGE_DOWN.repeat(400), "Mark what is live, forward it");
    pty.send("\x1b");
    std::thread::sleep(std::time::Duration::from_millis(100));
    pty.press(&PAGE_UP.repeat(4), "What does 0x21 print?");
    pty.press(&PAGE_UP.repeat(400), "Garbage collection");
}

#[test]
#[cfg(target_os = "linux")]
fn a_key_records_the_run() {
    let scratch = Scratch::new();
    let script = format!("cd {} && exec {GARTER} demo ex4", scratch.path(""));
    let mut pty = Pty::spawn("sh", &["-c", &script], &[]);
    pty.wait_for("step 0 of");
    pty.press("R", "Recorded steps 0 to 74 in ex4.1.gtrace");
    pty.press("R", "ex4.2.gtrace");
    let mut replay = Pty::garter(&format!("replay {}", scratch.path("ex4.1.gtrace")));
    replay.wait_for("step 0 of 74");
    replay.press("]]]", "▶ REDIRECT");
}
