//! The list of breakpoints and watchpoints, and which of them a step hits.

use super::evaluate::{Expression, Mistake};
use super::targets::{Target, Test, break_target, change, watch_target};
use super::{Debugger, Reply};
use crate::failure::{Result, refuse};
use crate::narrate::{self, Names};
use garter_runtime::abi::{Address, MAX_WATCHES, Value};
use garter_tracer::{Program, Snapshot, Triggers};
use serde_json::json;

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    last_number: u64,
}

struct Breakpoint {
    number: u64,
    is_watch: bool,
    /// What followed `break` or `watch`.
    specification: String,
    target: Target,
    condition: Option<Expression>,
}

impl Debugger {
    pub fn add_breakpoint(&mut self, specification: &str) -> Result<Reply> {
        let breakpoint = self.resolve(specification, false)?;
        Ok(self.breakpoints.add(breakpoint))
    }

    pub(super) fn add_watchpoint(&mut self, specification: &str) -> Result<Reply> {
        let watchpoint = self.resolve(specification, true)?;
        Ok(self.breakpoints.add(watchpoint))
    }

    pub(super) fn toggle_breakpoint(&mut self, specification: &str) -> Result<Reply> {
        let breakpoint = self.resolve(specification, false)?;
        match self
            .breakpoints
            .all
            .iter()
            .find(|set| set.target.description == breakpoint.target.description)
        {
            Some(set) => self.delete_breakpoint(Some(set.number)),
            None => Ok(self.breakpoints.add(breakpoint)),
        }
    }

    pub(super) fn delete_breakpoint(&mut self, number: Option<u64>) -> Result<Reply> {
        let all = &mut self.breakpoints.all;
        let deleted: Vec<_> =
            all.extract_if(.., |set| number.is_none_or(|number| set.number == number)).collect();
        let text = match (number, &deleted[..]) {
            (Some(number), []) => refuse!("there is no breakpoint {number}"),
            (_, [only]) => format!("{} is deleted.", only.title()),
            _ => format!("Deleted {}.", narrate::counted(deleted.len() as u64, "breakpoint")),
        };
        Ok(Reply::Answer {
            text,
            json: json!({ "deleted": deleted.iter().map(|set| set.number).collect::<Vec<_>>() }),
        })
    }

    pub(super) fn list_breakpoints(&self) -> Reply {
        let all = &self.breakpoints.all;
        let lines: Vec<_> = all.iter().map(Breakpoint::title).collect();
        let text =
            if lines.is_empty() { "There are no breakpoints.".into() } else { lines.join("\n") };
        Reply::Answer {
            text,
            json: json!({ "breakpoints": all.iter().map(Breakpoint::json).collect::<Vec<_>>() }),
        }
    }

    /// After a restart. One that no longer fits the program is kept, asleep, and named in the result.
    pub(super) fn resolve_breakpoints_again(&mut self) -> Option<String> {
        let mut asleep = Vec::new();
        for old in std::mem::take(&mut self.breakpoints.all) {
            let renewed =
                self.resolve(&old.specification, old.is_watch).unwrap_or_else(|failure| {
                    asleep.push(format!(
                        "Breakpoint {} is inactive: {}.",
                        old.number,
                        failure.message()
                    ));
                    let target = Target {
                        description: format!("{} (inactive)", old.specification),
                        ..Target::default()
                    };
                    Breakpoint {
                        target,
                        condition: None,
                        specification: old.specification.clone(),
                        ..old
                    }
                });
            self.breakpoints.all.push(Breakpoint { number: old.number, ..renewed });
        }
        (!asleep.is_empty()).then(|| asleep.join(" "))
    }

    /// Which breakpoint or watchpoint, if any, has just stopped a search.
    pub(super) fn explain_stop(&mut self) -> Result<Option<String>> {
        let now = self.snapshot();
        if let Some(note) = self.breakpoints.hit_at(&now) {
            return Ok(Some(note));
        }
        for (breakpoint, address) in self.breakpoints.words() {
            let before = self.timeline.snapshot_at(now.position().step.saturating_sub(1))?;
            let [old, new] =
                [&before, &now].map(|snapshot| snapshot.value_at(address).unwrap_or(Value(0)));
            if old != new {
                let (old, new) = (Names(&before).word(old), Names(&now).word(new));
                return Ok(Some(format!("{}: {old} became {new}.", breakpoint.title())));
            }
        }
        Ok(None)
    }

    fn resolve(&self, specification: &str, is_watch: bool) -> Result<Breakpoint> {
        let (program, listing) = (self.timeline.program(), &self.listing);
        let (place, condition) = match specification.split_once(" if ").filter(|_| !is_watch) {
            Some((place, condition)) => (place.trim(), Some(Expression::parse(condition)?)),
            None => (specification, None),
        };
        let target = if is_watch {
            watch_target(place, &self.snapshot(), listing)?
        } else {
            break_target(place, program, listing)?
        };
        if matches!(target.test, Test::Word(_)) && self.breakpoints.words().count() >= MAX_WATCHES {
            refuse!("at most {MAX_WATCHES} words can be watched at once: delete one first");
        }
        if let Some(condition) = &condition {
            condition.check_names(program)?;
        }
        Ok(Breakpoint {
            number: 0,
            is_watch,
            specification: specification.into(),
            target,
            condition,
        })
    }
}

impl Breakpoints {
    pub fn lines(&self, in_collector: bool) -> Vec<u32> {
        let line = |set: &Breakpoint| match (&set.target.test, in_collector) {
            (Test::Line(line), false) | (Test::CollectorLine(line), true) => Some(*line),
            _ => None,
        };
        self.all.iter().filter_map(line).collect()
    }

    pub fn add_to(&self, mut triggers: Triggers, program: &Program) -> Triggers {
        for Breakpoint { target, condition, .. } in &self.all {
            if condition.is_some() { &mut triggers.guarded } else { &mut triggers.sites }
                .extend(&target.sites);
            triggers.guarded.extend(&target.tested);
        }
        triggers.words.extend(self.words().map(|(_, address)| address));
        if !triggers.words.is_empty() {
            triggers.filtered = program.sites_where(|_| true);
        }
        triggers
    }

    /// Names the first that stops at this step, not counting watched words.
    pub fn hit_at(&self, snapshot: &Snapshot) -> Option<String> {
        self.all.iter().filter(|set| set.target.matches(snapshot)).find_map(|set| {
            match set.condition.as_ref().map_or(Ok(true), |condition| condition.holds(snapshot)) {
                Ok(true) => Some(format!(
                    "{}{}.",
                    set.title(),
                    if set.is_watch { change(snapshot) } else { String::new() }
                )),
                Ok(false) | Err(Mistake::Unbound(_)) => None,
                Err(mistake) => Some(format!("{}: the condition failed: {mistake}.", set.title())),
            }
        })
    }

    fn words(&self) -> impl Iterator<Item = (&Breakpoint, Address)> {
        self.all.iter().filter_map(|set| {
            if let Test::Word(address) = set.target.test { Some((set, address)) } else { None }
        })
    }

    fn add(&mut self, breakpoint: Breakpoint) -> Reply {
        self.last_number += 1;
        let breakpoint = Breakpoint { number: self.last_number, ..breakpoint };
        let reply =
            Reply::Answer { text: format!("{}.", breakpoint.title()), json: breakpoint.json() };
        self.all.push(breakpoint);
        reply
    }
}

impl Breakpoint {
    fn title(&self) -> String {
        let kind = if self.is_watch { "Watchpoint" } else { "Breakpoint" };
        let condition = self
            .condition
            .as_ref()
            .map_or(String::new(), |condition| format!(" if {}", condition.text));
        format!("{kind} {} on {}{condition}", self.number, self.target.description)
    }

    fn json(&self) -> serde_json::Value {
        let condition = self.condition.as_ref().map(|condition| &condition.text);
        json!({ "breakpoint": self.number, "on": self.target.description, "condition": condition })
    }
}
