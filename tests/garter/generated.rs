//! Compiled programs must do what the reference interpreter does.
//! `GARTER_TEST_PROGRAMS` sets how many are tried.

use crate::support::*;
use crate::{generator, interpreter};

pub struct Case {
    pub seed: u64,
    pub text: String,
    pub output: String,
    pub error: Option<&'static str>,
}

/// `usual` cases, unless the environment asks for more.
pub fn cases(usual: usize) -> impl Iterator<Item = Case> {
    cases_from(usual, generator::program)
}

pub fn cases_from(usual: usize, generate: fn(u64) -> String) -> impl Iterator<Item = Case> {
    let count = std::env::var("GARTER_TEST_PROGRAMS").map_or(usual, |count| count.parse().unwrap());
    let case = move |seed| {
        let text = generate(seed);
        interpreter::interpret(&text).map(|(output, error)| Case { seed, text, output, error })
    };
    (0..).filter_map(case).take(count)
}

impl Case {
    pub fn assert_matches(&self, outcome: &Outcome, how: &str) {
        let context = format!("seed {} with {how}:\n{}\n{}", self.seed, self.text, outcome.stderr);
        assert_eq!(
            (&outcome.stdout, outcome.status),
            (&self.output, self.error.map_or(0, |_| 1)),
            "{context}"
        );
        assert!(outcome.stderr.contains(self.error.unwrap_or_default()), "{context}");
    }
}

#[test]
fn compiled_programs_agree_with_the_interpreter() {
    let scratch = Scratch::new();
    let (mut cyclic, mut failing, mut all) = (0, 0, 0);
    for case in cases(300) {
        let file = scratch.write("generated.gtr", &case.text);
        for flags in ["--layout=bare --gc-stress", "--layout=headed --gc-stress", "--gc=none"] {
            case.assert_matches(&garter(["run", &file].into_iter().chain(flags.split(' '))), flags);
        }
        (cyclic, failing, all) = (
            cyclic + usize::from(case.output.contains("cyclic")),
            failing + usize::from(case.error.is_some()),
            all + 1,
        );
    }
    assert!(
        cyclic > 0 && failing > 0 && failing < all / 5,
        "the generator has lost its range: {cyclic} cyclic, {failing} failing"
    );
}
