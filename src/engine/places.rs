//! Reads what follows `break` or `watch`, and finds the steps that it stands for.

use super::error::Mistake;
use super::evaluate::{self, Expression};
use super::field::Field;
use super::matcher::{Matcher, Test, events};
use super::quoting::unquoted;
use super::target::Target;
use crate::system::sources::Sources;
use garter_compiler::Source;
use garter_runtime::abi::{EventKind, StepKind, StepSite};
use garter_tracer::{Line, Program, Site, SiteId, SiteKind, Snapshot};
use std::path::Path;

pub fn break_target(place: &str, program: &Program, sources: &Sources) -> Result<Matcher, Mistake> {
    // A file's own name may have quotation marks in it.
    let is_plain = sources.iter().any(|source| place.starts_with(source.path()));
    let place = &*if is_plain { place.into() } else { unquoted(place)? };
    let (file, line) =
        place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file), line));
    let is_named = |source: &&Source| {
        let path = Path::new(source.path());
        file.map(Path::new)
            .is_none_or(|file| path.ends_with(file.strip_prefix(".").unwrap_or(file)))
    };
    let Some(source) = sources.iter().find(is_named) else {
        let paths = sources.iter().map(|source| source.path().into()).collect();
        return Err(Mistake::NoSuchFile { file: file.unwrap_or_default().into(), paths });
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
    Ok(match (place, phases.iter().find(|phase| *phase == place)) {
        (_, Some(phase)) => Matcher {
            tested: begins,
            test: Test::Phase(phase.clone()),
            // A collector's function is often named for its phase, and `FILE:NAME` breaks on that.
            ..Matcher::at(
                Target::Phase(phase.clone()),
                entries.into_iter().filter(is_programs).collect(),
            )
        },
        ("alloc", _) if !entries.iter().any(is_programs) => {
            Matcher::at(Target::EveryAllocation, steps(&|kind, _| kind == StepKind::Allocate))
        }
        _ if !entries.is_empty() => Matcher::at(Target::CallsTo(line.into()), entries),
        ("gc", _) => Matcher::at(Target::EveryPhase, begins),
        _ => {
            let functions = program.functions.iter().map(|function| function.name.as_str());
            let known = functions.chain(phases.iter().map(String::as_str)).chain(["alloc", "gc"]);
            return Err(Mistake::NoSuchPlace {
                place: place.into(),
                collector: program.collector_name().to_string(),
                nearest: garter_compiler::nearest(place, known).map(String::from),
            });
        }
    })
}

/// A field goes with its object. An address stays where it is.
pub fn word_target(expression: &Expression, snapshot: &Snapshot) -> Result<Matcher, Mistake> {
    let address = evaluate::word_address(expression, snapshot)?;
    let (target, test) = match expression.as_field().and(snapshot.object_around(address)) {
        Some(object) => (
            Target::Field(expression.text.clone()),
            Test::Field(Field::of(snapshot, object, address)),
        ),
        None => (Target::Cell(snapshot.encoding().offset(address)), Test::Word(address)),
    };
    Ok(Matcher::testing(target, Vec::new(), test))
}

pub fn variable_target(text: &str, snapshot: &Snapshot, sources: &Sources) -> Matcher {
    let program = &snapshot.program;
    let in_scope = evaluate::find_variable(snapshot, text);
    if let Some(address) = in_scope.and_then(|(_, variable, _)| variable.fixed_address()) {
        return Matcher::testing(Target::Variable(text.into()), Vec::new(), Test::Word(address));
    }
    // A shared variable is changed from other frames than its own, and outlives it.
    let home =
        in_scope.filter(|(_, variable, _)| variable.path.is_empty()).map(|(frame, ..)| frame);
    let is_declaration = |step: StepSite| {
        let source = sources.containing(step.subject);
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
    Matcher::testing(
        Target::Variable(text.into()),
        tested,
        Test::Variable { name: text.into(), frame },
    )
}

/// The steps on that line; or the one whose expression takes it in; or those on the next line with any.
fn line_target(wanted: u32, program: &Program, source: &Source) -> Result<Matcher, Mistake> {
    if !(1..=source.line_count()).contains(&wanted) {
        return Err(Mistake::NoSuchLine {
            line: wanted,
            path: source.path().into(),
            line_count: source.line_count(),
        });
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
        (None, None) => return Err(Mistake::NothingFromLine(wanted)),
    };
    if in_collector {
        return Ok(Matcher::at(Target::CollectorLine { path: source.path().into(), line }, sites));
    }
    let tested = events(program, &[EventKind::Full]);
    Ok(Matcher { target: Target::Line(line), sites, tested, test: Test::Line(line) })
}
