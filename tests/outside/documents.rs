//! The man page and JUnit reports are read by the programs that they are meant for.

use crate::support::*;
use std::process::Command;

#[test]
fn groff_sets_the_man_page() {
    let scratch = Scratch::new();
    let source = scratch.write("garter.1", garter(["man"]).stdout);
    let page = run(Command::new("groff").args(["-k", "-man", "-Tutf8", "-P-cbou", &source]));
    assert_eq!(page.stderr, "");
    for words in ["GARTER FUZZ", "--time-limit", "step over a call"] {
        assert_contains(&page.stdout, words);
    }
}

#[test]
fn a_junit_report_is_well_formed_whatever_the_tests_are_called() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("suite")).unwrap();
    scratch.write("suite/a&b.gtr", "let x = (1, 2) in gc(); x");
    scratch.write("suite/<\"shared\">.gtr", "let x = (1, 2), y = x in gc(); y");
    scratch.garter("grade suite --gc broken/copied-twice.gtr --junit marks.xml");
    let query = "string(//testcase[failure]/@name)";
    let failed = run(Command::new("xmllint").args(["--xpath", query, &scratch.path("marks.xml")]));
    assert_eq!(failed.stdout.trim(), "<\"shared\">.gtr");
}
