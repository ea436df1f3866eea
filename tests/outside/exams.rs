//! Exams, as they are printed: their keys are right, their variants are fair, and their TeX compiles.

use crate::exam_pages::{Grid, Page, hex, pages};
use crate::exam_solver::{Heap, Places, between, solve, target};
use crate::support::*;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

const COLLECTORS: [&str; 6] =
    ["mark-compact", "mark-sweep", "semispace", "generational", "immix", "incremental"];

#[test]
fn ten_keys_agree_with_answers_worked_out_from_the_page() {
    let scratch = Scratch::new();
    for (collector, layout) in COLLECTORS.iter().flat_map(|it| [(it, "bare"), (it, "headed")]) {
        let flags = format!("--gc {collector} --layout {layout} --seed {}", layout.len());
        assert_eq!(scratch.garter(&format!("exam {flags} --variants 10 -o x.pdf")).status, 0);
        let [papers, keys] = ["x.pdf", "x-key.pdf"].map(|name| pages(&scratch.path(name)));
        assert_eq!((papers.len(), keys.len()), (10, 10));
        let mut difficulties = BTreeSet::new();
        for (paper, key) in papers.iter().zip(&keys) {
            assert_gives_nothing_away(paper);
            let (answer, places) = solve(paper, collector);
            assert_eq!(key.before, paper.before, "{flags}");
            assert_eq!(key.after, answer, "{flags}: {}", paper.text);
            let freed = paper.before.letters.iter().filter(|(it, _)| !places.contains_key(it));
            assert!(freed.map(|(_, letter)| letter).eq(&between(key, "Freed: ", ".")), "{flags}");
            difficulties.insert(difficulty(paper, &answer, &places));
        }
        assert_eq!(difficulties.len(), 1, "{flags}: {difficulties:#?}");
        let heaps: BTreeSet<_> = papers.iter().map(|paper| pointers(&paper.before)).collect();
        assert_eq!(heaps.len(), 10, "{flags}");
    }
}

#[test]
fn the_tex_compiles_to_a_page_for_each_variant() {
    let scratch = Scratch::new();
    // This question is the tallest.
    assert_eq!(scratch.garter("exam --gc immix --layout headed --variants 2 -o x.tex").status, 0);
    for name in ["x", "x-key"] {
        let log = pdflatex(&scratch, name);
        assert_contains(&log, "(2 pages");
        assert!(!log.contains("Overfull") && !log.contains("Warning"), "{log}");
    }
}

#[test]
fn a_question_can_be_pasted_into_another_document() {
    let scratch = Scratch::new();
    let mut items = String::new();
    for collector in COLLECTORS {
        assert_eq!(scratch.garter(&format!("exam --gc {collector} -o x.tex")).status, 0);
        let tex = std::fs::read_to_string(scratch.path("x.tex")).unwrap();
        let part = &tex[tex.find("% Copy from here").unwrap()..tex.find("% Copy to here").unwrap()];
        items += &format!("\\item {part}");
    }
    let preamble = "\\documentclass[12pt]{article}\\usepackage{graphicx, tikz}";
    let body = format!("\\begin{{enumerate}}{items}\\end{{enumerate}}");
    scratch.write("mine.tex", format!("{preamble}\\begin{{document}}{body}\\end{{document}}"));
    let log = pdflatex(&scratch, "mine");
    assert!(!log.contains("Overfull \\vbox"), "{log}");
    let text = run(Command::new("pdftotext").args([&scratch.path("mine.pdf"), "-"])).stdout;
    assert_eq!(text.matches("After the collection").count(), COLLECTORS.len());
}

fn pdflatex(scratch: &Scratch, name: &str) -> String {
    let arguments = ["-interaction=nonstopmode", "-halt-on-error", name];
    let outcome = run(Command::new("pdflatex").args(arguments).current_dir(scratch.folder()));
    assert_eq!(outcome.status, 0, "{}", outcome.stdout);
    outcome.stdout
}

fn assert_gives_nothing_away(Page { text, after, .. }: &Page) {
    assert!(after.letters.is_empty(), "{text}");
    assert!(after.words.values().chain(after.boxes.values()).all(String::is_empty), "{text}");
    assert!(["garbage", "step", "r15", "seed"].iter().all(|it| !text.contains(it)), "{text}");
}

fn pointers(grid: &Grid) -> Vec<Option<u64>> {
    grid.boxes.values().chain(grid.words.values()).map(|word| hex(word)).collect()
}

fn difficulty(paper: &Page, answer: &Grid, places: &Places) -> BTreeMap<&'static str, usize> {
    let (heap, objects) = (Heap::on(paper), paper.before.letters.keys().copied());
    let survivors = objects.clone().filter(|object| places.contains_key(object));
    let followed = survivors.clone().flat_map(|object| heap.children(object)).chain(heap.rooted());
    let followed: Vec<_> = followed.collect();
    let is_shared = |object: &u64| followed.iter().filter(|&it| it == object).count() > 1;
    let is_on_cycle = |&object: &u64| heap.reach(heap.children(object)).contains(&object);
    let is_note = |word: &&String| *word == "free" || hex(word).is_some_and(|it| it % 8 == 0);
    BTreeMap::from([
        ("objects", objects.len()),
        ("roots that point", heap.rooted().len()),
        ("pointers", paper.before.words.values().filter_map(|word| target(word)).count()),
        ("live", heap.reach(heap.rooted()).len()),
        ("survivors", places.len()),
        ("pointers to follow", followed.len()),
        ("pointers that change", followed.iter().filter(|&it| places[it] != *it).count()),
        ("with two pointers", survivors.clone().filter(|&it| heap.children(it).len() == 2).count()),
        ("shared", survivors.filter(is_shared).count()),
        ("on cycles", objects.filter(is_on_cycle).count()),
        ("moved", places.iter().filter(|(old, new)| old != new).count()),
        ("links and free lines", answer.words.values().filter(is_note).count()),
    ])
}
