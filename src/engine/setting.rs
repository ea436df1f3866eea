//! Sets and deletes breakpoints and watchpoints, and carries them over to a new run.

use super::bookmarks::Bookmarks;
use super::breakpoints::{Breakpoint, Breakpoints};
use super::error::{Error, Mistake, Result};
use super::evaluate::Expression;
use super::matcher::Matcher;
use super::places::{break_target, variable_target, word_target};
use super::scope;
use super::state::Engine;
use super::target::{BreakpointId, BreakpointKind, Target};
use crate::system::sources::Sources;
use garter_runtime::abi::{EventKind, MAX_WATCHES};
use garter_tracer::{Grain, SiteKind, Timeline};

impl Engine {
    pub fn add_breakpoint(
        &mut self,
        kind: BreakpointKind,
        specification: &str,
    ) -> Result<&Breakpoint> {
        let breakpoint = self.resolve(kind, specification)?;
        Ok(self.breakpoints.add(breakpoint))
    }

    /// One that is set on the same target as `break specification` would be.
    pub fn breakpoint_like(&mut self, specification: &str) -> Result<Option<BreakpointId>> {
        let wanted = self.resolve(BreakpointKind::Break, specification)?;
        Ok(self
            .breakpoints
            .all
            .iter()
            .find(|set| set.target() == wanted.target())
            .map(|set| set.id))
    }

    /// With no `id`, deletes them all. Returns what it has deleted.
    pub fn delete_breakpoints(&mut self, id: Option<BreakpointId>) -> Result<Vec<Breakpoint>> {
        let is_meant = |set: &mut Breakpoint| id.is_none_or(|id| set.id == id);
        let deleted: Vec<_> = self.breakpoints.all.extract_if(.., is_meant).collect();
        match id {
            Some(id) if deleted.is_empty() => Err(Mistake::NoSuchBreakpoint(id).into()),
            _ => Ok(deleted),
        }
    }

    /// Deletes them all, and counts from 1 again.
    pub fn reset_breakpoints(&mut self) {
        self.breakpoints = Breakpoints::default();
    }

    /// Turns to a new run. A breakpoint that no longer fits is kept as [`Target::Inactive`], and
    /// the result says why.
    pub fn restart(&mut self, timeline: Box<dyn Timeline>) -> Vec<(BreakpointId, Error)> {
        self.sources = Sources::of(timeline.program());
        (self.timeline, self.bookmarks) = (timeline, Bookmarks::default());
        let mut inactive = Vec::new();
        for old in std::mem::take(&mut self.breakpoints.all) {
            let renewed = match self.resolve(old.kind, &old.specification) {
                Ok(renewed) => Breakpoint { id: old.id, ..renewed },
                Err(error) => {
                    inactive.push((old.id, error));
                    let matcher =
                        Matcher::at(Target::Inactive(old.specification.clone()), Vec::new());
                    Breakpoint { matcher, condition: None, ..old }
                }
            };
            self.breakpoints.all.push(renewed);
        }
        inactive
    }

    fn resolve(&mut self, kind: BreakpointKind, specification: &str) -> Result<Breakpoint> {
        let is_watch = kind == BreakpointKind::Watch;
        let program = self.timeline.program().clone();
        let (place, condition) = match split_condition(specification).filter(|_| !is_watch) {
            Some((place, condition)) => (place.trim(), Some(Expression::parse(condition)?)),
            None => (specification, None),
        };
        let matcher = if !is_watch {
            break_target(place, &program, &self.sources)?
        } else if program.variables().any(|variable| variable.name == place) {
            variable_target(place, &self.snapshot(), &self.sources)
        } else {
            let expression = Expression::parse(place)?;
            word_target(&expression, &self.subject_of(&expression)?)?
        };
        let watched: usize =
            self.breakpoints.all.iter().map(|set| set.matcher.test.watched_words()).sum();
        if watched + matcher.test.watched_words() > MAX_WATCHES {
            return Err(Mistake::TooManyWatches.into());
        }
        let mut sites = matcher.sites.iter().chain(&matcher.tested).map(|&site| program.site(site));
        if self.timeline.grain() == Grain::Phase
            && matcher.test.watched_words() == 0
            && !sites.any(|site| {
                site.is_last() || matches!(site.kind, SiteKind::Event(EventKind::Begin))
            })
        {
            return Err(Mistake::PlaceNeedsSteps(place.into()).into());
        }
        if let Some(condition) = &condition {
            scope::check_names(condition, &matcher, &program)?;
        }
        Ok(Breakpoint {
            id: BreakpointId::default(),
            kind,
            specification: specification.into(),
            matcher,
            condition,
        })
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
