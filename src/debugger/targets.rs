//! What follows `break` or `watch`, as the step sites that it stands for and a test to make at them.

use super::command::unquoted;
use super::evaluate::{self, Expression};
use super::field::Field;
use crate::system::failure::{Result, refuse};
use crate::view::narrate::{self, Names};
use crate::view::scene::Listing;
use garter_compiler::Source;
use garter_runtime::abi::{Address, Event, EventKind, StepKind, StepSite};
use garter_tracer::{Frame, Happening, Line, Program, Site, SiteId, SiteKind, Snapshot};
use std::path::Path;

#[derive(Default)]
pub struct Target {
    pub description: String,
    /// In order. Stops at each of these…
    pub sites: Vec<SiteId>,
    /// …and at these, if `test` holds.
    pub tested: Vec<SiteId>,
    pub test: Test,
}

#[derive(Default)]
pub enum Test {
    #[default]
    None,
    /// The runtime starts a collection for an allocation on this line.
    Line(u32),
    /// It says only where the breakpoint is.
    CollectorLine(u32),
    Phase(String),
    /// Not tied to a site: any step may change it.
    Word(Address),
    Field(Field),
    /// In one call's `frame`, or in any.
    Variable {
        name: String,
        frame: Option<Address>,
    },
}

impl Target {
    pub fn matches(&self, snapshot: &Snapshot) -> bool {
        let is_among = |sites: &[SiteId]| sites.binary_search(&snapshot.moment.site).is_ok();
        is_among(&self.sites) || is_among(&self.tested) && self.test.holds(snapshot)
    }
}

impl Test {
    pub fn watched_words(&self) -> usize {
        match self {
            Test::Word(_) => 1,
            Test::Field(_) => Field::WATCHED_WORDS,
            _ => 0,
        }
    }

    pub fn holds(&self, snapshot: &Snapshot) -> bool {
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
            (Test::None | Test::CollectorLine(_) | Test::Word(_) | Test::Field(_), _) => false,
        }
    }
}

/// What this step did to a watched variable.
pub fn change(snapshot: &Snapshot) -> String {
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

pub fn break_target(place: &str, program: &Program, listing: &Listing) -> Result<Target> {
    // A file's own name may have quotation marks in it.
    let is_plain = listing.sources().any(|source| place.starts_with(source.path()));
    let place = &*if is_plain { place.into() } else { unquoted(place)? };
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
            crate::system::text::counted(source.line_count().into(), "line")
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

/// A field goes with its object. An address stays where it is.
pub fn word_target(expression: &Expression, snapshot: &Snapshot) -> Result<Target> {
    let address = evaluate::word_address(expression, snapshot)?;
    let (description, test) = match expression.as_field().and(snapshot.object_around(address)) {
        Some(object) => {
            (expression.text.clone(), Test::Field(Field::of(snapshot, object, address)))
        }
        None => (format!("cell {}", narrate::address(address)), Test::Word(address)),
    };
    Ok(Target { description, test, ..Target::default() })
}

pub fn variable_target(text: &str, snapshot: &Snapshot, listing: &Listing) -> Target {
    let program = &snapshot.program;
    let in_scope = evaluate::find_variable(snapshot, text);
    if let Some(address) = in_scope.and_then(|(_, variable, _)| variable.fixed_address()) {
        return Target { description: text.into(), test: Test::Word(address), ..Target::default() };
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
    Target {
        description: text.into(),
        sites: Vec::new(),
        tested,
        test: Test::Variable { name: text.into(), frame },
    }
}

pub fn events(program: &Program, kinds: &[EventKind]) -> Vec<SiteId> {
    program.sites_where(|site| matches!(site.kind, SiteKind::Event(kind) if kinds.contains(&kind)))
}
