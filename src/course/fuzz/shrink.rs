//! Makes a failing case as small as it will go while it fails in the same way, after Zeller and
//! Hildebrandt's delta debugging.

use super::program::Statement;
use super::{Case, Fuzzer, Outcome, Symptom};
use crate::course::examine::is_too_small;
use crate::system::failure::Result;
use std::time::{Duration, Instant};

/// What has been found by then is good enough.
const PATIENCE: Duration = Duration::from_secs(5);
/// Heaps up to this are tried one by one, since a smaller one may fail where a larger does not.
const EXHAUSTIVE_WORDS: u64 = 96;

struct Shrinker<'a> {
    fuzzer: &'a Fuzzer,
    symptom: &'a Symptom,
    best: Case,
    deadline: Instant,
}

pub fn shrink(fuzzer: &Fuzzer, case: Case, symptom: &Symptom) -> Result<Case> {
    let mut shrinker =
        Shrinker { fuzzer, symptom, best: case, deadline: Instant::now() + PATIENCE };
    // A collection that is asked for needs no garbage to bring it about.
    let with_collections = |case: &mut Case| {
        let statements = std::mem::take(&mut case.program.statements).into_iter();
        case.program.statements = statements.flat_map(|it| [it, Statement::collection()]).collect();
        case.gc_stress = false;
    };
    shrinker.fewer_rounds()?;
    shrinker.attempt(with_collections)?;
    while shrinker.fewer_rounds()?
        | shrinker.fewer_statements()?
        | shrinker.plainer_statements()?
        | shrinker.smaller_counts()?
        | shrinker.smaller_heap()?
    {}
    shrinker.attempt(|case| case.gc_stress = false)?;
    Ok(shrinker.best)
}

/// Each of these says whether it got anywhere.
impl Shrinker<'_> {
    fn fewer_rounds(&mut self) -> Result<bool> {
        self.lower(
            1,
            |case| case.program.rounds.into(),
            |case, rounds| case.program.rounds = rounds as u32,
        )
    }

    fn fewer_statements(&mut self) -> Result<bool> {
        let (before, mut length) =
            (self.best.program.statements.len(), self.best.program.statements.len() / 2);
        while length > 0 {
            let mut end = self.best.program.statements.len();
            while end >= length && self.best.program.statements.len() > length {
                self.attempt(|case| _ = case.program.statements.drain(end - length..end))?;
                end -= length;
            }
            length /= 2;
        }
        Ok(self.best.program.statements.len() < before)
    }

    fn plainer_statements(&mut self) -> Result<bool> {
        let mut has_shrunk = false;
        for index in 0..self.best.program.statements.len() {
            for plainer in self.best.program.statements[index].plainer() {
                if self.attempt(|case| case.program.statements[index] = plainer)? {
                    has_shrunk = true;
                    break;
                }
            }
        }
        Ok(has_shrunk)
    }

    fn smaller_counts(&mut self) -> Result<bool> {
        (0..self.best.program.statements.len()).try_fold(false, |has_shrunk, index| {
            let set = |case: &mut Case, count| case.program.statements[index].count = count as u32;
            Ok(self.lower(0, |case| case.program.statements[index].count.into(), set)? | has_shrunk)
        })
    }

    fn smaller_heap(&mut self) -> Result<bool> {
        if self.fuzzer.heap_words.is_some() {
            return Ok(false);
        }
        for words in 1..self.best.heap_words.min(EXHAUSTIVE_WORDS) {
            let larger = self.best.clone();
            if self.attempt(|case| case.heap_words = words)? {
                // A heap that no program works in would show another fault, or none of the collector's.
                if !is_too_small(&self.fuzzer.job(&larger, "").options, words)? {
                    return Ok(true);
                }
                self.best = larger;
            }
        }
        self.lower(EXHAUSTIVE_WORDS, |case| case.heap_words, |case, words| case.heap_words = words)
    }

    /// Tries `least`, and then ever smaller steps down from where it is.
    fn lower(
        &mut self,
        least: u64,
        get: impl Fn(&Case) -> u64,
        set: impl Fn(&mut Case, u64),
    ) -> Result<bool> {
        let before = get(&self.best);
        let mut step = before.saturating_sub(least);
        while step > 0 {
            let smaller = get(&self.best).saturating_sub(step);
            if smaller < least
                || smaller == get(&self.best)
                || !self.attempt(|case| set(case, smaller))?
            {
                step /= 2;
            }
        }
        Ok(get(&self.best) < before)
    }

    fn attempt(&mut self, change: impl FnOnce(&mut Case)) -> Result<bool> {
        let mut case = self.best.clone();
        change(&mut case);
        let fails = Instant::now() < self.deadline
            && matches!(self.fuzzer.try_case(&case)?, Outcome::Failed(symptom) if symptom == *self.symptom);
        if fails {
            self.best = case;
        }
        Ok(fails)
    }
}
