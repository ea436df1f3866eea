//! No output is dropped, and no file of the user's is replaced.

use crate::support::*;
use crate::workplace::*;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

fn read(scratch: &Scratch, name: &str) -> Vec<u8> {
    std::fs::read(scratch.path(name)).unwrap()
}

fn names_in(scratch: &Scratch, prefix: &str) -> Vec<String> {
    let paths = files_in(&scratch.path(""));
    let names = paths.iter().map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
    names.filter(|name| name.starts_with(prefix)).collect()
}

#[test]
fn a_long_output_comes_whole_and_once() {
    let scratch = Scratch::new();
    scratch.write(
        "lines.gtr",
        "let i = 0 in while i < 2000000: print(1000000000 + i); i := i + 1 end",
    );
    scratch.write("one-line.gtr", "print(array(3000000, \"größe\")); 0");
    for program in ["lines.gtr", "one-line.gtr"] {
        let whole = scratch.garter(&format!("run {program}")).stdout;
        assert!(whole.len() > 20 << 20);
        assert!(scratch.garter(&format!("check {program}")).stdout == whole, "{program}");
        let batch = format!("debug {program} --batch -ex continue");
        assert!(scratch.garter(&batch).stdout.starts_with(&whole), "{program}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn check_passes_output_on_while_the_program_runs() {
    let scratch = Scratch::new();
    let program = scratch.write("endless.gtr", "print(42); while true: 0 end");
    let mut command = Command::new("timeout");
    let mut check =
        command.args(["20", GARTER, "check", &program]).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(check.stdout.take().unwrap()).lines().next();
    let pid = nix::unistd::Pid::from_raw(check.id() as i32);
    nix::sys::signal::kill(pid, nix::sys::signal::Signal::SIGTERM).unwrap();
    check.wait().unwrap();
    assert_eq!(first.map(Result::unwrap).as_deref(), Some("42"));
}

#[test]
#[cfg(target_os = "linux")]
fn no_command_replaces_a_source_file() {
    let scratch = workplace();
    let program = "let x = (1, 2) in x";
    let any_name = [
        "build ex4.gtr -o #",
        "record ex4.gtr -o #",
        "debug ex4.gtr --batch -ex 'record #'",
        "grade --gc semispace --junit #",
        "fuzz --gc broken/endless.gtr -o #",
    ];
    let cases = any_name
        .iter()
        .flat_map(|line| ["other.gtr", "other", "gc.c"].map(|it| (*line, it, program)));
    for (line, name, text) in cases.chain([
        ("export ex4.gtr -o #", "talk.tex", "\\documentclass{beamer}"),
        ("export ex4.gtr -o #", "program.txt", program),
        ("passes ex4.gtr -o #", "program.txt", program),
        ("export ex4.gtr -o link.svg", "other.gtr", program),
    ]) {
        scratch.write(name, text);
        let line = format!("ln -sf other.gtr link.svg; ./garter {}", line.replace('#', name));
        assert_fails(shell(&scratch, &line), 2, "exists already");
        assert_eq!(read(&scratch, name), text.as_bytes(), "{line}");
    }
}

#[test]
fn each_command_replaces_its_own_earlier_output() {
    let scratch = workplace();
    for (line, name) in WRITERS {
        let [first, second] = [(); 2].map(|()| scratch.garter(&format!("{line} {name}")).status);
        assert!(first == second && first != 2, "{line} {name}");
    }
}

#[test]
fn a_series_replaces_only_a_series_and_leaves_none_of_it_behind() {
    for kind in ["svg", "png"] {
        let scratch = Scratch::new();
        scratch.write(&format!("d-002.{kind}"), "my drawing");
        let export = |last| scratch.garter(&format!("export ex4 --to {last} -o d.{kind}"));
        assert_fails(export(4), 2, &format!("d-002.{kind} exists already"));
        assert_eq!(names_in(&scratch, "d").len(), 1);

        std::fs::rename(
            scratch.path(&format!("d-002.{kind}")),
            scratch.path(&format!("d-009.{kind}")),
        )
        .unwrap();
        assert_eq!((export(4).status, export(1).status), (0, 0));
        assert_eq!(names_in(&scratch, "d"), [1, 2, 9].map(|it| format!("d-00{it}.{kind}")));
        assert_eq!(read(&scratch, &format!("d-009.{kind}")), b"my drawing");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn fuzzers_that_run_together_save_to_different_files() {
    let scratch = workplace();
    let line =
        "for seed in 1 2 3 4; do ./garter fuzz --gc broken/temporary.gtr --seed $seed & done; wait";
    shell(&scratch, line);
    assert_eq!(names_in(&scratch, "fuzz-"), [1, 2, 3, 4].map(|it| format!("fuzz-{it}.gtr")));
}

#[test]
fn a_missing_folder_is_named() {
    let scratch = workplace();
    for (line, name) in WRITERS {
        assert_fails(
            scratch.garter(&format!("{line} slides/{name}")),
            2,
            "there is no folder slides",
        );
    }
}

#[test]
fn a_file_of_the_right_format_that_garter_did_not_write_is_kept() {
    let scratch = workplace();
    let (export, passes) = ("export ex4.gtr -o", "passes ex4.gtr -o");
    let junit = "grade --gc semispace --junit";
    let page = b"<!doctype html>\n<title>Garter</title>\n<p>Week 9</p>\n";
    let other_report = b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
        <testsuite name=\"all\" tests=\"1\">\n  <testcase classname=\"Lists\" name=\"map\"/>\n";
    let photograph =
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0crc!\0\0\0\x01sRGB";
    let cases: [(&str, &str, &[u8]); 13] = [
        (export, "marks.txt", b"Ada 71\nAlan 68\n"),
        (passes, "marks.txt", b"Ada 71\nAlan 68\n"),
        (export, "index.html", page),
        (passes, "index.htm", page),
        (export, "notes.pdf", b"%PDF-1.7\n1 0 obj\n<</BaseFont/ABCDEF+DejaVuSansMono>>\n"),
        (export, "figure.svg", b"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 1 1\"/>"),
        (export, "photo.png", photograph),
        (export, "cat.gif", b"GIF89a\x01\0\x01\0\xf7\0\0\xff\xff\xff\0\0\0"),
        (export, "shell.cast", b"{\"version\": 2, \"width\": 80, \"height\": 24}\n"),
        (export, "chapter.tex", b"Only words so far.\n"),
        ("record ex4.gtr -o", "notes.gtrace", b"What I saw\n"),
        (junit, "roster.xml", b"<?xml version=\"1.0\"?>\n<roster/>\n"),
        (junit, "other.xml", other_report),
    ];
    for (line, name, bytes) in cases {
        scratch.write(name, bytes);
        assert_fails(scratch.garter(&format!("{line} {name}")), 2, "exists already, and is not");
        assert_eq!(read(&scratch, name), bytes, "{line} {name}");
    }
}

#[test]
fn an_export_is_recognised_whatever_its_options_were() {
    let scratch = workplace();
    std::fs::create_dir(scratch.path("suite")).unwrap();
    scratch.write("suite/pair.gtr", "(1, 2)");
    for line in [
        "export ex4.gtr --to 1 --theme dark -o dark.gif",
        "export ex4.gtr --to 1 --theme mono -o mono.gif",
        "export ex4.gtr --to 1 --theme dark -o dark.html",
        "export ex4.gtr --to 1 --handout -o handout.pdf",
        "export lecture -o lecture.txt",
        "passes ex4.gtr -o passes.txt",
        "grade suite --gc semispace --junit marks.xml",
    ] {
        assert_eq!([(); 2].map(|()| scratch.garter(line).status), [0, 0], "{line}");
    }
}
