//! The stack and the heap in words, as the transcript and the web page both give them.

use crate::support::*;

/// What the transcript of `lesson` says between its question and the answer.
fn while_asking(scratch: &Scratch, lesson: &str) -> String {
    let lesson = scratch.write("quiz.lesson", lesson);
    let text = std::fs::read_to_string(export(scratch, "quiz.txt", &lesson)).unwrap();
    text.split("\nStep ").find(|step| step.contains("?\n  1) ")).unwrap().into()
}

#[test]
fn a_question_keeps_its_secret() {
    let scratch = Scratch::new();
    let marked = while_asking(&scratch, "demo ex4\nskip to redirect\nask live\n");
    assert_contains(&marked, "l is 0x51 (points to F)");
    assert!(["garbage", "marked", "going to"].iter().all(|it| !marked.contains(it)), "{marked}");

    let hidden = while_asking(&scratch, "demo ex4\nskip to done\nask l\n");
    assert_contains(&hidden, "Frame main: l is hidden, t1 is 3.");
    assert_contains(&hidden, "At 0x20, pair F holds 3 and 0x11 (points to E).");
}

#[test]
fn a_root_that_decides_the_answer_is_named_however_deep_it_lies() {
    let scratch = Scratch::new();
    scratch.write(
        "deep.gtr",
        "// garter: --heap 4\ndef down(n): if n == 0: (3, 4)[0] else: 1 + down(n - 1)\n\
         let kept = (1, 2) in (5, 6); down(60) + kept[0]",
    );
    let said = while_asking(&scratch, "program deep.gtr\nskip to mark\nask garbage\n");
    assert_contains(&said, "And 22 more frames (pointing to A).");
}
