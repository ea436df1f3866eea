//! `garter exam` as a command. `tests/outside/exams.rs` reads its pages and checks their answers.

use crate::support::*;
use crate::workplace::assert_fails;

/// The questions, and then the key.
fn exam(scratch: &Scratch, flags: &str, extension: &str) -> [Vec<u8>; 2] {
    let outcome = scratch.garter(&format!("exam {flags} -o x.{extension}"));
    assert_eq!(outcome.status, 0, "{outcome:?}");
    ["x", "x-key"].map(|name| std::fs::read(scratch.path(&format!("{name}.{extension}"))).unwrap())
}

#[test]
fn the_seed_decides_every_byte_and_a_second_run_replaces_the_first() {
    let scratch = Scratch::new();
    for extension in ["pdf", "tex"] {
        let made =
            |seed| exam(&scratch, &format!("--gc immix --variants 2 --seed {seed}"), extension);
        let (first, other, again) = (made(7), made(u64::MAX), made(7));
        assert!(first == again && first[0] != other[0] && first[1] != other[1]);
    }
}

#[test]
fn asking_for_more_variants_changes_none() {
    let scratch = Scratch::new();
    let [few, more] = [2, 5].map(|count| exam(&scratch, &format!("--variants {count}"), "tex"));
    for (few, more) in few.iter().zip(more) {
        assert!(more.starts_with(few.strip_suffix(b"\\end{document}\n").unwrap()));
        assert_eq!(String::from_utf8(more).unwrap().matches("\\section*").count(), 5);
    }
}

#[test]
fn what_cannot_work_is_refused_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.write("mine-key.tex", "\\documentclass{article}");
    for (flags, words) in [
        ("--gc none -o x.pdf", "it never collects"),
        ("--gc conservative -o x.pdf", "stack words"),
        ("--gc no-redirect -o x.pdf", "sound heap"),
        ("--gc collectors/semispace.gtr -o x.pdf", "give --gc one of mark-compact,"),
        ("--variants 0 -o x.pdf", "1..=1000"),
        ("-o x.html", ".pdf or .tex"),
        ("-o nowhere/x.pdf", "there is no folder nowhere"),
        ("-o mine.tex", "mine-key.tex exists already"),
    ] {
        assert_fails(scratch.garter(&format!("exam {flags}")), 2, words);
    }
    assert_eq!(files_in(&scratch.path("")).len(), 1);
}
