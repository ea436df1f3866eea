//! What a lesson can put on a slide, and leaving a lesson for a what-if.

#[cfg(target_os = "linux")]
use crate::pty::*;
use crate::support::*;

const OWN_SLIDES: &str = "points Generations
  - Most objects die young,
    and few live long.
    - So collect the </young> often.

  That is the **whole** idea:
  1. Copy.
  2. Call `flip`.
note Breathe here.
code Marking
  # until nothing is grey
  while grey:
\tskip(pop())
question What is on the worklist?
  - The garbage
      Marking never reaches that.
  + The grey objects
      They are marked,
      and not yet scanned.
demo ex4
skip to mark
say Look at the roots, and
  note that there is one.
why l[1]
profile
";

fn lesson(scratch: &Scratch, text: &str) -> String {
    format!("debug {}", scratch.write("my.lesson", text))
}

fn screen(target: &str, commands: &[&str]) -> String {
    last_answer(target, &[commands, &["screen"]].concat())["screen"].as_str().unwrap().into()
}

#[test]
fn a_lesson_has_cards_questions_and_answers_of_its_own() {
    let scratch = Scratch::new();
    let target = lesson(&scratch, OWN_SLIDES);
    let slides =
        [&["notes"][..], &["click 2"], &["click 2", "answer 1"], &["click 5"], &["click 6"]];
    let slides = slides.map(|commands| screen(&target, commands));
    insta::assert_snapshot!(slides.map(|it| it.trim_end().to_string()).join("\n========\n"));
    let after_answer = screen(&target, &["click 2", "answer 2", "click"]);
    assert_contains(&after_answer, "Look at the roots, and note that there is one.");
}

#[test]
fn notes_are_exported_only_when_they_are_asked_for() {
    let scratch = Scratch::new();
    let lesson = scratch.write("my.lesson", OWN_SLIDES);
    for (output, written) in
        [("a.html", "a.html"), ("a.txt", "a.txt"), ("a.svg", "a-001.svg"), ("a.tex", "a.tex")]
    {
        for flags in ["", " --notes"] {
            export(&scratch, output, &format!("{lesson}{flags}"));
            let text = std::fs::read_to_string(scratch.path(written)).unwrap();
            assert_eq!(text.contains("Breathe"), !flags.is_empty(), "{output}{flags}");
            assert_eq!(text.contains("</young>"), output == "a.txt", "{output}");
        }
    }
}

#[test]
fn panes_detail_and_highlights_hold_until_they_are_changed() {
    let scratch = Scratch::new();
    let text = "demo semispace\nskip to line 9\npanes graph, heap\nzoom tiles\ngarbage shown\nsay One.\n\
                say Two.\npanes usual\nzoom fit\ngarbage hidden\nsay Three.";
    let target = lesson(&scratch, text);
    let looks = ["click 0", "click 1", "click 2"].map(|click| {
        let screen = screen(&target, &[click]);
        [" graph ", " source ", "A━", "╎D╎"].map(|sign| screen.contains(sign))
    });
    let [chosen, usual] = [[true, false, true, true], [false, true, false, false]];
    assert_eq!(looks, [chosen, chosen, usual]);

    let picture = |lines: &str| {
        let lesson = scratch.write("p.lesson", format!("demo semispace\nskip to line 9\n{lines}"));
        std::fs::read_to_string(export(&scratch, "p.svg", &lesson)).unwrap()
    };
    assert_ne!(picture("highlight shared"), picture(""));
    assert_eq!(picture("highlight shared"), picture("highlight A"));
    assert_eq!(picture("say Here.\nhighlight A"), picture("highlight A\nsay Here."));
    assert_eq!(picture("highlight A\nhighlight off"), picture(""));
}

#[test]
fn a_mistake_in_a_card_or_a_question_is_placed() {
    let scratch = Scratch::new();
    for (text, message) in [
        ("question Why?\n  - a\n  - b", ":2: a question needs 2 to 6 choices"),
        ("question Why?\n  + a\n  + b", ":2: a question needs 2 to 6 choices"),
        ("points Empty", ":2: write the slide's lines under this one"),
        (&format!("points Long\n{}", "  - x\n".repeat(19)), ":2: this takes 19 lines"),
        (&format!("code Wide\n  {}", "x".repeat(90)), ":2: line 3 is too long"),
        ("note Early", ":2: a note goes after the slide"),
        ("panes grahp", ":2: there is no pane `grahp`"),
        ("skip to end\nhighlight Z", ":3: "),
    ] {
        let outcome = batch(&lesson(&scratch, &format!("demo ex1\n{text}")), &[]);
        assert_eq!(outcome.status, 2, "{text}");
        assert_contains(&outcome.stderr, message);
    }
}

#[test]
fn after_a_what_if_the_clicker_steps_through_the_new_run_until_the_lesson_is_resumed() {
    let before = screen("demo lecture", &["click 40"]);
    let what_if = ["click 40", "set heap 10", "click", "click"];
    assert_eq!(last_answer("demo lecture", &what_if)["step"], 2);
    let aside = screen("demo lecture --size 100x24", &what_if);
    ["10 words", "L returns to the lesson"].iter().for_each(|it| assert_contains(&aside, it));
    assert_eq!(screen("demo lecture", &[&what_if[..], &["lesson"]].concat()), before);
    assert_eq!(
        screen("demo lecture", &[&what_if[..], &["lesson", "click 30"]].concat()),
        screen("demo lecture", &["click 70"])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_editor_gets_the_terminal_and_the_lesson_follows_the_edited_program() {
    let scratch = Scratch::new();
    let program = scratch.write("p.gtr", "// garter: --heap 2\n(1, 2); (3, 4)");
    let editor = scratch.write(
        "editor",
        "echo \"Replace $(tail -n 1 \"$1\")\"; read -r text; echo \"$text\" > \"$1\"",
    );
    let lesson = scratch.write("my.lesson", "program p.gtr\nsay First.\nskip to end\nsay Last.");
    let editor = format!("sh {editor}");
    let mut pty = Pty::spawn(GARTER, &["debug", &lesson], &[("VISUAL", ""), ("EDITOR", &editor)]);
    pty.wait_for("First.");
    pty.press(PAGE_DOWN, "Last.");
    pty.press("E", "Replace (1, 2)");
    pty.press("let nine = 9 in (nine, nine)\r", "Restarted");
    assert_eq!(std::fs::read_to_string(program).unwrap(), "let nine = 9 in (nine, nine)\n");
    pty.press("L", "Last.");
    pty.wait_for("(9, 9)");
    pty.press("E", "Replace let nine");
    pty.press("\x03", "nothing was reloaded");
}

#[test]
fn no_alias_gives_away_the_pointer_that_a_quiz_asks_for() {
    let scratch = Scratch::new();
    let text = "(0, 0); let a = (1, 2), b = a, c = (a, a) in gc(); 0";
    let target = format!("{} --heap 8", scratch.debug(text));
    let asked = screen(&target, &["break compact", "continue", "quiz b"]);
    let picture = asked.split("What will b hold").next().unwrap();
    assert!(!picture.contains("0x01") && picture.contains("0x11"), "{asked}");
    let said = last_answer(&target, &["break compact", "continue", "quiz b"]);
    assert_contains(said["explanation"].as_str().unwrap(), "b will point to pair B at 0x00");
}

#[test]
fn a_single_picture_can_keep_garbage_a_question() {
    let scratch = Scratch::new();
    let says_garbage = |flags: &str| {
        let picture =
            export(&scratch, "one.svg", &format!("demos/ex4.gtr --heap 12 --step 50{flags}"));
        std::fs::read_to_string(picture).unwrap().contains("garbage")
    };
    assert_eq!([says_garbage(""), says_garbage(" --garbage hidden")], [true, false]);
}

#[test]
fn the_sentences_suit_the_collector() {
    let scratch = Scratch::new();
    let told = |demo: &str| std::fs::read_to_string(export(&scratch, "run.txt", demo)).unwrap();
    let tree = scratch.write("tree.gtr", "let n = 7, t = (n, nil) in (1, 2); (t, n)");
    let copying = told(&format!("{tree} --gc semispace --heap 8"));
    ["from-space is full", "nothing to copy"].iter().for_each(|it| assert_contains(&copying, it));
    let generations = told("queue");
    for sentence in [
        "nothing to promote",
        "Old pair E is dead, but a minor collection cannot know. Its cell 0x28 counts as a root, and keeps F alive.",
        "But F, G and H are garbage that a dead old object kept alive",
    ] {
        assert_contains(&generations, sentence);
    }
    assert!(!copying.contains("to mark") && !generations.contains("to mark"));
    assert!(!told("generational").contains("dead old"));
}

#[test]
fn an_object_that_a_fault_says_was_moved_is_drawn_in_both_places() {
    let screen = screen("demo bug-no-redirect", &["goto end"]);
    ["moved pair B from 0x20 to 0x00", "┏ B ━", "B moved"]
        .iter()
        .for_each(|it| assert_contains(&screen, it));
}

#[test]
fn the_other_lectures_go_to_their_last_slides() {
    for (demo, words) in [("copying", "keep the colours true"), ("leaks", "To find a leak")] {
        assert_contains(&screen(&format!("demo {demo}"), &["click 1000"]), words);
    }
}
