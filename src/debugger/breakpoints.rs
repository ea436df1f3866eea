//! The list of breakpoints and watchpoints, and which of them a step hits.

use super::assignments::{Binding, SeenValues};
use super::evaluate::{Expression, Mistake};
use super::field::{Aim, Field};
use super::targets::{Target, Test, break_target, change, events, variable_target, word_target};
use super::{Debugger, Reply, scope};
use crate::system::failure::{Result, refuse};
use crate::view::narrate::Names;
use garter_runtime::abi::{Address, EventKind, MAX_WATCHES, Value};
use garter_tracer::{Direction, Grain, SiteKind, Snapshot, Step, Timeline, Triggers};
use rustc_hash::FxHashSet;
use serde_json::json;

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    last_number: u64,
}

/// What the breakpoints ask of one search.
pub struct Search {
    pub triggers: Triggers,
    /// It must go no further, since a watched object that is not in the heap now is there.
    pub limit: Option<Step>,
    /// One for each watched field.
    aims: Vec<Aim>,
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
            _ => format!(
                "Deleted {}.",
                crate::system::text::counted(deleted.len() as u64, "breakpoint")
            ),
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
    pub(super) fn explain_stop(
        &mut self,
        search: &Search,
        direction: Direction,
    ) -> Result<Option<String>> {
        let now = self.snapshot();
        let hits: Vec<_> = self
            .breakpoints
            .hits(&now)
            .map(|(set, mistake)| (set.title(), set.is_watch, mistake))
            .collect();
        for (title, is_watch, mistake) in hits {
            let detail = match (mistake, Binding::at(&now).filter(|it| it.is_assignment)) {
                (Some(mistake), _) => format!(": the condition failed: {mistake}"),
                _ if !is_watch => String::new(),
                (_, None) => change(&now),
                (_, Some(assignment)) => {
                    let word = |value| Names(&now).word(value);
                    match self.value_before(&assignment)? {
                        Some(old) if old == assignment.value => continue,
                        Some(old) => format!(": {} became {}", word(old), word(assignment.value)),
                        None => format!(": it is now {}", word(assignment.value)),
                    }
                }
            };
            return Ok(Some(format!("{title}{detail}.")));
        }
        for ((breakpoint, field), aim) in self.breakpoints.fields().zip(&search.aims) {
            if let Some(change) = field.change(self.timeline.as_mut(), direction, aim)? {
                return Ok(Some(format!("{}: {change}.", breakpoint.title())));
            }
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

    fn resolve(&mut self, specification: &str, is_watch: bool) -> Result<Breakpoint> {
        let program = self.timeline.program().clone();
        let (place, condition) = match split_condition(specification).filter(|_| !is_watch) {
            Some((place, condition)) => (place.trim(), Some(Expression::parse(condition)?)),
            None => (specification, None),
        };
        let target = if !is_watch {
            break_target(place, &program, &self.listing)?
        } else if program.variables().any(|variable| variable.name == place) {
            variable_target(place, &self.snapshot(), &self.listing)
        } else {
            let expression = Expression::parse(place)?;
            word_target(&expression, &self.subject_of(&expression)?)?
        };
        let watched: usize =
            self.breakpoints.all.iter().map(|set| set.target.test.watched_words()).sum();
        if watched + target.test.watched_words() > MAX_WATCHES {
            refuse!(
                "at most {MAX_WATCHES} words can be watched at once, and a field takes two: delete one first"
            );
        }
        let mut sites = target.sites.iter().chain(&target.tested).map(|&site| program.site(site));
        if self.timeline.grain() == Grain::Phase
            && target.test.watched_words() == 0
            && !sites.any(|site| {
                site.is_last() || matches!(site.kind, SiteKind::Event(EventKind::Begin))
            })
        {
            refuse!("`{place}` needs every step, and this recording has only the phases");
        }
        if let Some(condition) = &condition {
            scope::check_names(condition, &target, &program)?;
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

    /// For a search from where `timeline` is, which also stops at `goal`.
    pub fn search(
        &self,
        goal: Triggers,
        timeline: &mut dyn Timeline,
        direction: Direction,
    ) -> Result<Search> {
        let (mut triggers, program) = (goal, timeline.program().clone());
        for Breakpoint { target, condition, .. } in &self.all {
            if condition.is_some() { &mut triggers.guarded } else { &mut triggers.sites }
                .extend(&target.sites);
            triggers.guarded.extend(&target.tested);
        }
        // The guard remembers values, so it must see each of its sites every time.
        let guarded: FxHashSet<_> = triggers.guarded.iter().copied().collect();
        triggers.sites.retain(|site| !guarded.contains(site));
        triggers.words.extend(self.words().map(|(_, address)| address));

        let aims = self.fields().map(|(_, field)| field.aim(timeline, direction));
        let (aims, mut meetings) = (aims.collect::<Result<Vec<_>>>()?, Vec::new());
        for aim in &aims {
            match aim {
                Aim::Present(reading) => triggers.words.extend(reading.words),
                Aim::Absent(meeting) => meetings.extend(*meeting),
            }
        }
        if program.user.is_some() && aims.iter().any(|aim| matches!(aim, Aim::Present(_))) {
            triggers.guarded.extend(events(&program, &[EventKind::Begin]));
        }
        if !triggers.words.is_empty() {
            triggers.filtered = program.sites_where(|_| true);
        }
        let limit = meetings.into_iter().reduce(if direction == Direction::Forward {
            Step::min
        } else {
            Step::max
        });
        Ok(Search { triggers, limit, aims })
    }

    /// The search's guard. [`Debugger::explain_stop`] has the last word.
    pub fn may_stop_at(&self, snapshot: &Snapshot, values: &mut SeenValues) -> bool {
        let is_repeat = values.is_repeat(snapshot);
        // What a collector of the user's own did to a field is known only when it has finished.
        let settles_fields = snapshot.program.user.is_some()
            && snapshot.ends_collection()
            && self.fields().next().is_some();
        settles_fields || self.hits(snapshot).any(|(set, _)| !(set.is_watch && is_repeat))
    }

    /// Those that stop at this step, not counting watched words, each with any mistake in its condition.
    fn hits(&self, snapshot: &Snapshot) -> impl Iterator<Item = (&Breakpoint, Option<Mistake>)> {
        self.all.iter().filter(|set| set.target.matches(snapshot)).filter_map(|set| {
            match set.condition.as_ref().map_or(Ok(true), |condition| condition.holds(snapshot)) {
                Ok(true) => Some((set, None)),
                Ok(false) | Err(Mistake::Unbound(_)) => None,
                Err(mistake) => Some((set, Some(mistake))),
            }
        })
    }

    fn fields(&self) -> impl Iterator<Item = (&Breakpoint, &Field)> {
        self.all.iter().filter_map(|set| {
            if let Test::Field(field) = &set.target.test { Some((set, field)) } else { None }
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

/// The place and the condition. An ` if ` before the colon of `FILE:LINE` is part of the file's name.
fn split_condition(specification: &str) -> Option<(&str, &str)> {
    let colons = specification.rmatch_indices(':').map(|(at, _)| at);
    let mut colons = colons.filter(|at| specification[at + 1..].starts_with(char::is_alphanumeric));
    let file_end = colons.next().unwrap_or(0);
    let at = file_end + specification[file_end..].find(" if ")?;
    Some((&specification[..at], &specification[at + " if ".len()..]))
}
