//! The `memory` command.

use crate::support::*;
use serde_json::json;

#[test]
fn each_word_is_shown_raw_and_explained() {
    let words = &last_answer("demo ex4", &["goto 50", "memory l 2"])["words"];
    assert_eq!(column(words, "address"), json!([80, 88]));
    assert_eq!(column(words, "word"), json!(["0x0000000000000006", "0x0000001000000041"]));
    assert_eq!(words[0]["meaning"], "pair F, field 0: number 3");
    assert_contains(words[1]["meaning"].as_str().unwrap(), "pointer to 0x40");
    for (demo, place, meaning) in [
        ("closures", "goto end", "closure D, code: lambda"),
        ("tucan", "goto end", r#"string H, bytes: "!\n""#),
        ("semispace", "goto 22", "forwarding pointer to 0xb0"),
        ("mark-sweep", "goto 60", "free: link to the piece at 0x50"),
        ("ex4 --layout headed --heap 24", "goto 62", "pair E, GC word: marked, to 0x20"),
    ] {
        assert_contains(&batch(&format!("demo {demo}"), &[place, "x 0 24"]).stdout, meaning);
    }
}

#[test]
fn a_word_can_be_named_in_many_ways() {
    let ways = ["x 0x50", "x 0x51", "x F", "x l", "x l[0] 1", "x r15 - 16 4", "x 0x1000000050"];
    for said in &answers("demo ex4", &[&["goto 50"], &ways[..]].concat())[1..] {
        assert_eq!(said["words"][0]["address"], 80, "{said}");
    }
    let bitmap = last_answer("demo ex4", &["goto 62", "x 0x2000000000"]);
    assert_eq!(column(&bitmap["words"], "word"), json!(["0x0000000000000540"]));
}

#[test]
fn with_no_address_it_shows_the_selection_or_the_step() {
    let said = answers("demo semispace", &["goto 24", "x", "why B", "x"]);
    assert_eq!(said[1]["words"][8]["address"], 0xc0);
    assert_eq!(said[3]["words"][2]["name"], "B");
}

#[test]
fn mistakes_are_explained() {
    for (command, error) in [
        ("x 0 513", "from 1 to 512"),
        ("x 0 lots", "`lots` is not a number of words"),
        ("x 0x60", "past the end of the heap"),
        ("x nothing", "no variable `nothing`"),
        ("x true", "not in the heap"),
    ] {
        assert_contains(&batch("demo ex4", &[command]).stderr, error);
    }
}

#[test]
fn a_recording_has_the_same_words() {
    let scratch = Scratch::new();
    let commands = ["step", "x 0 40"].repeat(70);
    for program in ["ex4.gtr --heap 12", "semispace.gtr", "mark-sweep.gtr"] {
        let recording = crate::recordings::record(&scratch, &format!("demos/{program}"));
        let live = batch(&format!("debug demos/{program}"), &commands).stdout;
        assert_eq!(batch(&recording, &commands).stdout, live, "{program}");
    }
}
