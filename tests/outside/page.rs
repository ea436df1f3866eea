//! The exported page in Chromium, at a desk and on a phone, with real keys and taps.
//!
//! The tests themselves are in `web/tests/`. They need `npm ci --prefix web`, which `.ci/run` does.

use crate::support::*;
use std::process::Command;

fn run_in_chromium(file: &str) {
    let outcome = run(Command::new("node").arg(format!("web/tests/{file}")).env("GARTER", GARTER));
    assert_eq!(outcome.status, 0, "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn every_slide_can_be_reached_and_linked_to() {
    run_in_chromium("moving.js");
}

#[test]
fn a_quiz_can_be_answered_by_anyone() {
    run_in_chromium("quizzes.js");
}

#[test]
fn the_picture_is_legible_and_true() {
    run_in_chromium("pictures.js");
}
