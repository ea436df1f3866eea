//! Breakpoints and watchpoints: what the user typed, and the step sites that it stands for.

use super::evaluate::{self, Expression, Mistake};
use super::{Debugger, Reply};
use crate::failure::{Result, refuse};
use crate::narrate::{self, Names};
use crate::scene::Listing;
use garter_compiler::Source;
use garter_runtime::abi::{Address, Event, EventKind, MAX_WATCHES, StepKind, StepSite, Value};
use garter_tracer::{Frame, Happening, Line, Program, Site, SiteId, SiteKind, Snapshot, Triggers};
use serde_json::json;
use std::path::Path;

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

#[derive(Default)]
struct Target {
    description: String,
    /// In order. Stops at each of these…
    sites: Vec<SiteId>,
    /// …and at these, if `test` holds.
    tested: Vec<SiteId>,
    test: Test,
}

#[derive(Default)]
enum Test {
    #[default]
    None,
    /// The runtime starts a collection for an allocation on this line.
    Line(u32),
    /// It says only where the breakpoint is.
    CollectorLine(u32),
    Phase(String),
    /// Not tied to a site: any step may change it.
    Word(Address),
    /// In one call's `frame`, or in any.
    Variable {
        name: String,
        frame: Option<Address>,
    },
}

impl Debugger {
    pub fn add_breakpoint(&mut self, specification: &str) -> Result<Reply> {
        let breakpoint = self.resolve(specification, false)?;
        Ok(self.breakpoints.add(breakpoint))
    }

    pub(super) fn add_watchpoint(&mut self, specification: &str) -> Result<Reply> {
        if self.breakpoints.words().count() == MAX_WATCHES {
            refuse!("at most {MAX_WATCHES} words can be watched at once: delete one first");
        }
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

impl Target {
    fn matches(&self, snapshot: &Snapshot) -> bool {
        let is_among = |sites: &[SiteId]| sites.binary_search(&snapshot.moment.site).is_ok();
        is_among(&self.sites) || is_among(&self.tested) && self.test.holds(snapshot)
    }
}

impl Test {
    fn holds(&self, snapshot: &Snapshot) -> bool {
        match (self, snapshot.happening()) {
            (Test::Line(line), _) => snapshot.line().is_some_and(|here| here.number == *line),
            (Test::Phase(wanted), _) => snapshot.phase_name().as_ref() == Some(wanted),
            (Test::Variable { name, frame }, happening) => {
                let is_it = |holder: Option<Frame>, slot| {
                    let holder = holder.filter(|holder| frame.is_none_or(|rbp| holder.rbp == rbp));
                    holder
                        .and_then(|holder| snapshot.variable(holder, name))
                        .is_some_and(|(_, sighting)| sighting == garter_tracer::Sighting::At(slot))
                };
                match happening {
                    Happening::Step { kind: StepKind::Bind | StepKind::Return, .. } => {
                        frame.is_none_or(|rbp| snapshot.moment.registers.rbp == rbp)
                    }
                    Happening::Step { value, old, slot, .. } => {
                        value != old && is_it(snapshot.all_frames().next(), slot)
                    }
                    Happening::Event(Event::Redirect { slot, old, new }) => {
                        old != new && is_it(snapshot.frame_being_scanned(), slot)
                    }
                    Happening::Event(_) => false,
                }
            }
            (Test::None | Test::CollectorLine(_) | Test::Word(_), _) => false,
        }
    }
}

/// What this step did to a watched variable.
fn change(snapshot: &Snapshot) -> String {
    let word = |value| Names(snapshot).word(value);
    match snapshot.happening() {
        Happening::Step { kind: StepKind::Bind, value, .. } => {
            format!(": it is bound to {}", word(value))
        }
        Happening::Step { kind: StepKind::Return, .. } => ": its frame is about to go".into(),
        Happening::Step { old, value: new, .. }
        | Happening::Event(Event::Redirect { old, new, .. }) => {
            format!(": {} became {}", word(old), word(new))
        }
        Happening::Event(_) => String::new(),
    }
}

fn break_target(place: &str, program: &Program, listing: &Listing) -> Result<Target> {
    let (file, line) =
        place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file), line));
    let is_named = |source: &&Source| {
        file.is_none_or(|file| Path::new(source.path()).ends_with(file.trim_start_matches("./")))
    };
    let Some(source) = listing.sources().find(is_named) else {
        let paths: Vec<_> = listing.sources().map(Source::path).collect();
        refuse!(
            "`{}` is not this program, which is {}",
            file.unwrap_or_default(),
            paths.join(" with ")
        );
    };
    if let Ok(line) = line.parse() {
        return line_target(line, program, source);
    }
    let steps = |wanted: &dyn Fn(StepKind, &Site) -> bool| {
        program
            .sites_where(|site| matches!(site.kind, SiteKind::Step(kind, _) if wanted(kind, site)))
    };
    let named = |site: &Site| {
        let function = program.function_at(site.pc()).map(|id| program.function(id));
        function.is_some_and(|it| {
            it.name == line && (file.is_none() || it.is_collectors == (source.start() != 0))
        })
    };
    let entries =
        steps(&|kind, site| matches!(kind, StepKind::Call | StepKind::Start) && named(site));
    let phases = [program.phase_names(true), program.phase_names(false)].concat();
    let is_programs = |site: &SiteId| matches!(program.site(*site).kind, SiteKind::Step(_, step) if !program.is_collectors(step.span));
    let begins = events(program, &[EventKind::Begin]);
    let target = |description: &str, sites| Target {
        description: description.into(),
        sites,
        ..Target::default()
    };
    Ok(match (place, phases.iter().find(|phase| *phase == place)) {
        (_, Some(phase)) => Target {
            tested: begins,
            test: Test::Phase(phase.clone()),
            // A collector's function is often named for its phase, and `FILE:NAME` breaks on that.
            ..target(
                &format!("the {place} phase"),
                entries.into_iter().filter(is_programs).collect(),
            )
        },
        ("alloc", _) if !entries.iter().any(is_programs) => {
            target("every allocation", steps(&|kind, _| kind == StepKind::Allocate))
        }
        _ if !entries.is_empty() => target(&format!("calls to {line}"), entries),
        ("gc", _) => target("every GC phase", begins),
        _ => {
            let functions = program.functions.iter().map(|function| function.name.as_str());
            let known = functions.chain(phases.iter().map(String::as_str)).chain(["alloc", "gc"]);
            let hint = garter_compiler::nearest(place, known)
                .map_or(String::new(), |meant| format!(": did you mean `{meant}`?"));
            refuse!(
                "`{place}` is not a line, a function, a phase of {}, `alloc` or `gc`{hint}",
                program.collector_name()
            )
        }
    })
}

/// The steps on that line; or the one whose expression takes it in; or those on the next line with any.
fn line_target(wanted: u32, program: &Program, source: &Source) -> Result<Target> {
    if !(1..=source.line_count()).contains(&wanted) {
        refuse!(
            "there is no line {wanted}: {} has {}",
            source.path(),
            narrate::counted(source.line_count().into(), "line")
        );
    }
    let step_of = |id| {
        if let SiteKind::Step(_, step) = program.site(id).kind { Some((id, step)) } else { None }
    };
    let in_collector = source.start() != 0;
    let all = program.sites_where(|site| matches!(site.kind, SiteKind::Step(kind, step) if kind != StepKind::Start && program.is_collectors(step.span) == in_collector));
    let steps: Vec<(SiteId, StepSite)> = all.into_iter().filter_map(step_of).collect();
    let line_of = |step: &StepSite| source.line_of(step.span.start);
    let starting = || steps.iter().filter(|(_, step)| step.starts_line != 0);
    let on = |line| {
        starting().filter(|(_, step)| line_of(step) == line).map(|(id, _)| *id).collect::<Vec<_>>()
    };

    let has_code = program.text(source.line_span(wanted)).contains(char::is_alphanumeric);
    let covers = |step: &StepSite| {
        (source.line_of(step.covers.start)..=source.line_of(step.covers.end)).contains(&wanted)
    };
    let inner = steps.iter().filter(|(_, step)| {
        has_code
            && !step.covers.range().is_empty()
            && step.kind != StepKind::Call.code()
            && covers(step)
    });
    let covering = inner.min_by_key(|(_, step)| step.covers.range().len());
    let later = starting().map(|(_, step)| line_of(step)).filter(|&line| line >= wanted).min();
    let (line, sites) = match (later, covering) {
        (Some(line), _) if line == wanted => (line, on(line)),
        (_, Some((id, _))) => (wanted, vec![*id]),
        (Some(line), None) => (line, on(line)),
        (None, None) => refuse!("nothing happens on or after line {wanted}"),
    };
    if in_collector {
        let description = format!("{}:{line}", source.path());
        return Ok(Target {
            description,
            sites,
            tested: Vec::new(),
            test: Test::CollectorLine(line),
        });
    }
    let tested = events(program, &[EventKind::Full]);
    Ok(Target { description: format!("line {line}"), sites, tested, test: Test::Line(line) })
}

fn watch_target(text: &str, snapshot: &Snapshot, listing: &Listing) -> Result<Target> {
    let program = &snapshot.program;
    if !program.variables().any(|variable| variable.name == text) {
        let address = evaluate::word_address(text, snapshot)?;
        let description = format!("cell {}", narrate::address(address));
        return Ok(Target { description, test: Test::Word(address), ..Target::default() });
    }
    let in_scope = evaluate::find_variable(snapshot, text);
    if let Some(address) = in_scope.and_then(|(_, variable, _)| variable.fixed_address()) {
        return Ok(Target {
            description: text.into(),
            test: Test::Word(address),
            ..Target::default()
        });
    }
    // A shared variable is changed from other frames than its own, and outlives it.
    let home =
        in_scope.filter(|(_, variable, _)| variable.path.is_empty()).map(|(frame, ..)| frame);
    let is_declaration = |step: StepSite| {
        let source = listing.source_of(step.subject);
        let declared = Line {
            number: source.line_of(step.subject.start),
            column: source.column_of(step.subject.start),
        };
        program.text(step.subject) == text
            && in_scope.is_none_or(|(_, variable, _)| variable.declared == declared)
    };
    let tested = program.sites_where(|site| match site.kind {
        SiteKind::Step(StepKind::Return, _) => {
            home.is_some_and(|home| program.function_at(site.pc()) == Some(home.function))
        }
        SiteKind::Step(kind, step) => {
            matches!(kind, StepKind::Bind | StepKind::Assign) && is_declaration(step)
        }
        SiteKind::Event(kind) => kind == EventKind::Redirect,
    });
    let frame = home.map(|home| home.rbp);
    Ok(Target {
        description: text.into(),
        sites: Vec::new(),
        tested,
        test: Test::Variable { name: text.into(), frame },
    })
}

fn events(program: &Program, kinds: &[EventKind]) -> Vec<SiteId> {
    program.sites_where(|site| matches!(site.kind, SiteKind::Event(kind) if kinds.contains(&kind)))
}
