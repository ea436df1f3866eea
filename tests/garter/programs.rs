//! Runs each file in `tests/programs`. Its comments say what should happen:
//!
//! - `expect: TEXT` is the next line of standard output;
//! - `status: N` is the exit status, if it is not 0; standard error is then a snapshot;
//! - `too slow for stress` leaves out the runs that collect at every allocation.

use crate::optimiser::without_backtrace;
use crate::support::*;

/// What follows `marker` on each line that has it.
pub fn directives<'a>(text: &'a str, marker: &str) -> Vec<&'a str> {
    text.lines().filter_map(|line| Some(line.split_once(marker)?.1)).collect()
}

#[test]
fn programs_do_what_their_comments_say() {
    for path in files_in("tests/programs") {
        let (text, file) = (std::fs::read_to_string(&path).unwrap(), path.to_str().unwrap());
        let outcome = assert_as_commented(file, &text);
        let status = outcome.status;
        if !outcome.stderr.is_empty() {
            insta::assert_snapshot!(path.file_name().unwrap().to_str().unwrap(), outcome.stderr);
        }
        if status == 3 {
            continue;
        }
        let stress =
            if text.contains("too slow for stress") { "--heap=auto" } else { "--gc-stress" };
        for layout in
            ["--layout=bare", "--layout=headed"].into_iter().filter(|_| !text.contains("--heap"))
        {
            assert_eq!(garter(["run", file, stress, layout]), outcome, "{file} {stress} {layout}");
        }
        // A program that is meant to run out of stack or heap may no longer.
        let is_starved = status == 9 || outcome.stderr.contains("stack overflow");
        for without in ["", "--without=registers", "--without=passes", "--without=passes,registers"]
        {
            let optimised = garter(
                ["run", file, "-O", "--gc=mark-compact", stress]
                    .into_iter()
                    .chain(without.split_terminator(' ')),
            );
            assert!(
                without_backtrace(optimised.clone()) == without_backtrace(outcome.clone())
                    || is_starved && [0, status].contains(&optimised.status),
                "{file} -O {without}: {optimised:?}"
            );
        }
        let traced = last_answer(&format!("debug {file}"), &["goto end"]);
        assert_eq!(
            traced["report"].as_str().unwrap_or_default(),
            outcome.stderr,
            "{file} under the debugger"
        );
    }
}

/// A fenced block whose language is a file extension is a program, with comments as above.
#[test]
fn the_manuals_examples_run() {
    let (scratch, mut examples) = (Scratch::new(), 0);
    let manual = std::fs::read_to_string("docs/language.md").unwrap();
    for (extension, text) in
        manual.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
    {
        if ["gtr", "garter", "snek", "tuc"].contains(&extension) {
            let outcome =
                assert_as_commented(&scratch.write(&format!("example.{extension}"), text), text);
            directives(text, " says: ")
                .iter()
                .for_each(|words| assert_contains(&outcome.stderr, words));
            examples += 1;
        }
    }
    assert!(examples >= 10);
}

fn assert_as_commented(file: &str, text: &str) -> Outcome {
    let stdout: String =
        directives(text, " expect: ").iter().map(|line| format!("{line}\n")).collect();
    let status = directives(text, " status: ").first().map_or(0, |status| status.parse().unwrap());
    let outcome = garter(["run", file]);
    assert_eq!(
        (outcome.status, &outcome.stdout),
        (status, &stdout),
        "{file}:\n{text}\n{}",
        outcome.stderr
    );
    outcome
}
