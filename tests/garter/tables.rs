//! The `tables` command and pane.

#[cfg(target_os = "linux")]
use crate::pty::Pty;
use crate::support::*;
use serde_json::json;

const FORWARDING: [&str; 3] = ["break forward", "continue", "step 3"];

fn after(commands: &[&'static str], last: &'static str) -> Vec<&'static str> {
    [commands, &[last]].concat()
}

#[test]
fn the_bare_layout_has_a_bitmap_and_a_forwarding_table() {
    let said = last_answer("demo ex4", &after(&FORWARDING, "tables"));
    assert_eq!(column(&said["marks"]["entries"], "index"), json!([6, 8, 10]));
    assert_eq!(column(&said["forwarding"]["entries"], "value"), json!([1, 3]));
    assert_eq!(column(&said["forwarding"]["entries"], "forward"), json!([0, 16]));
    assert_eq!((&said["marks"]["table"], &said["changed"]), (&json!("0x2000000000"), &json!(64)));
    let text = batch("demo ex4", &["break mark", "continue", "step", "tables"]).stdout;
    assert_contains(&text, "     A── B── C── D── E── F──\n0x00 0 0 0 0 0 0 0 0 0 0[1]0\n");
}

#[test]
fn the_headed_layout_has_gc_words_instead() {
    let (target, commands) = ("demo ex4 --layout headed --heap 24", after(&FORWARDING, "tables"));
    assert!(last_answer(target, &commands)["marks"].is_null());
    assert_contains(&batch(target, &commands).stdout, "0x0000001000000021 = …0010000 1 ● →0x20 ◀");
}

#[test]
fn copying_leaves_forwarding_pointers_and_immix_marks_lines() {
    let said = last_answer("demo semispace", &["break scan", "continue", "tables"]);
    assert_eq!(column(&said["forwarding_pointers"], "name"), json!(["A", "H"]));
    assert!(said["marks"].is_null());
    let said = last_answer("demo immix", &["break sweep", "continue", "tables"]);
    assert_eq!(column(&said["lines"]["entries"], "index"), json!([0, 4, 8, 9, 10, 11]));
}

#[test]
fn a_large_heap_is_read_only_around_the_step() {
    let scratch = Scratch::new();
    let program = "let l = nil, n = 0 in while n < 100000: l := (n, l); n := n + 1 end; gc(); 0";
    let target = format!("{} --heap 1000000", scratch.debug(program));
    let said = last_answer(&target, &["break mark", "continue", "step 50", "tables"]);
    let [from, changed, to] = ["from", "changed", "to"].map(|key| said[key].as_u64());
    assert_eq!(to.unwrap() - from.unwrap(), 256 * 8);
    assert!(changed.is_none() || (from..to).contains(&changed));
    assert!(said["marks"]["entries"].as_array().unwrap().len() > 10);
}

#[test]
fn a_recording_has_the_same_tables_at_every_step() {
    let scratch = Scratch::new();
    let commands = ["step", "tables"].repeat(95);
    for program in ["ex4.gtr --heap 12", "ex4.gtr --heap 24 --layout headed", "immix.gtr"] {
        let recording = crate::recordings::record(&scratch, &format!("demos/{program}"));
        let live = batch(&format!("debug demos/{program}"), &commands).stdout;
        assert_eq!(batch(&recording, &commands).stdout, live, "{program}");
    }
}

#[test]
fn the_pane_is_drawn_when_asked_for_and_keeps_a_quiz_secret() {
    let scratch = Scratch::new();
    let slides = |flags: &str| {
        let what = format!("ex4 --panes source,heap,tables {flags}");
        let file = scratch.path("slides.cast");
        assert_eq!(garter(format!("export {what} -o {file}").split(' ')).status, 0);
        std::fs::read_to_string(file).unwrap()
    };
    assert_contains(&slides("--step 62"), "0x3000000000");
    assert_contains(&slides("--quiz"), "hidden until");
    for command in ["tables", "memory"] {
        assert_contains(&batch("demo ex4", &["goto 62", "quiz live", command]).stderr, "quiz");
    }
}

#[test]
fn the_pane_is_not_in_the_usual_sidebar() {
    assert!(!batch("demo ex4", &["screen 160x50"]).stdout.contains("mark bits"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_key_opens_them() {
    let mut pty = Pty::garter("demo ex4");
    pty.wait_for("step 0");
    pty.press("T", "mark bits at 0x2000000000");
}
