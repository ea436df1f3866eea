//! What `-O` does to a program, stage by stage, as data for someone else to lay out.

mod notation;

use crate::registers::Allocation;
use crate::ssa::{self, Function, Program};
use crate::x86::{FunctionListing, Homes};
use crate::{Diagnostics, Options, Source, optimise};
use garter_runtime::abi::Span;
use notation::Notation;
use std::collections::BTreeMap;

pub struct Explanation {
    /// In the order that they ran, after lowering. A pass may run more than once.
    pub stages: Vec<Stage>,
    /// In the order of the source.
    pub functions: Vec<History>,
    pub executable: Vec<u8>,
}

pub struct Stage {
    pub name: &'static str,
    pub about: &'static str,
}

pub struct History {
    pub name: String,
    pub line: u32,
    /// Its code after each stage that changed it, with that stage's index.
    pub versions: Vec<(usize, Vec<Block>)>,
    /// `None` if it was dropped, being unused or inlined everywhere.
    pub outcome: Option<Outcome>,
}

#[derive(PartialEq)]
pub struct Block {
    pub label: String,
    pub successors: Vec<String>,
    /// Its heading, its instructions and its exit.
    pub lines: Vec<Line>,
}

#[derive(Clone, PartialEq)]
pub struct Line {
    pub text: String,
    pub source_line: Option<u32>,
}

pub struct Outcome {
    /// The last version's lines, each with the address of its code.
    pub points: Vec<(Line, u64)>,
    pub stays: Vec<Stay>,
}

/// A value is in one place from one point to another, both included.
pub struct Stay {
    pub value: String,
    pub place: String,
    pub first: usize,
    pub last: usize,
}

/// Of the functions that are `wanted`, by name.
pub fn explain(
    source: &Source,
    options: &Options,
    wanted: impl Fn(&str) -> bool,
) -> Result<Explanation, Diagnostics> {
    let (mut stages, mut histories) = (Vec::new(), BTreeMap::<Span, History>::new());
    let mut observe = |name, about, program: &Program| {
        for function in program.functions.iter().filter(|it| wanted(&it.own_frame().name)) {
            let (blocks, frame) =
                (Notation { program, function, source }.blocks(), function.own_frame());
            let history =
                histories.entry(frame.heading).or_insert_with(|| History::new(frame, source));
            if history.versions.last().is_none_or(|(_, last)| *last != blocks) {
                history.versions.push((stages.len(), blocks));
            }
        }
        stages.push(Stage { name, about });
    };
    let mut program = crate::lowered(source, options)?;
    if crate::shows_its_stack(&program) {
        let (mut diagnostics, why) = (
            Diagnostics::default(),
            "a program that calls `snek-printstack` is not optimised, so it has no passes",
        );
        diagnostics.report(|| crate::Diagnostic::new(Span::default(), why));
        return Err(diagnostics);
    }
    observe(
        "lowered",
        "The program as it is without -O: every check, and a slot for each variable",
        &program,
    );
    optimise::optimise(&mut program, options, |pass, program| {
        observe(pass.name, pass.about, program)
    });
    let (runtime, listing) = crate::emitted(&mut program, source, options, true);
    for ((function, placed), homes) in
        program.functions.iter().zip(&listing.functions).zip(&listing.homes)
    {
        if let (Some(history), Homes::Allocation(allocation)) =
            (histories.get_mut(&function.own_frame().heading), homes)
        {
            history.outcome = Some(outcome(function, placed, allocation, history));
        }
    }
    let executable = crate::image::link(&runtime, &program, listing, source, options);
    Ok(Explanation { stages, functions: histories.into_values().collect(), executable })
}

impl History {
    fn new(frame: &ssa::Frame, source: &Source) -> History {
        let (name, line) = (frame.name.to_string(), source.line_of(frame.heading.start));
        History { name, line, versions: Vec::new(), outcome: None }
    }
}

fn outcome(
    function: &Function,
    placed: &FunctionListing,
    allocation: &Allocation,
    history: &History,
) -> Outcome {
    let blocks = history.versions.last().map_or(&[][..], |(_, blocks)| blocks);
    let lines = blocks.iter().flat_map(|block| block.lines.iter().cloned());
    let mut points: Vec<_> =
        lines.zip(placed.addresses.iter().map(|at| u64::from(at.moves))).collect();
    points[0].1 = placed.code.start.into();
    let mut stays = Vec::new();
    for (value, _) in
        function.values.iter().filter(|(value, _)| allocation.intervals.contains_idx(*value))
    {
        let in_registers = allocation
            .stays(value)
            .map(|it| (it.during, format!("{:?}", it.register).to_lowercase()));
        let in_slot = allocation.slots.get(value).into_iter().flat_map(|slot| {
            allocation.intervals[value]
                .ranges
                .iter()
                .map(|range| (range.clone(), format!("rbp{}", slot.0)))
        });
        stays.extend(in_registers.chain(in_slot).map(|(during, place)| {
            let last = during.end.point() - usize::from(during.end.is_reading());
            Stay { value: notation::value(value), place, first: during.start.point(), last }
        }));
    }
    Outcome { points, stays }
}
