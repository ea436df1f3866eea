//! Which names a breakpoint's condition can use. Any other would be a condition that never holds.

use super::error::Mistake;
use super::evaluate::Expression;
use super::matcher::{Matcher, Test};
use garter_runtime::abi::Address;
use garter_tracer::{Disassembler, Program, SiteKind};
use std::collections::BTreeSet;

pub fn check_names(
    condition: &Expression,
    matcher: &Matcher,
    program: &Program,
) -> Result<(), Mistake> {
    let visible: BTreeSet<_> = names_at(matcher, program).collect();
    // In some syntaxes `a-b` is one name, which an expression reads as two.
    let is_part = |variable: &str, name| variable.split('-').any(|part| part == name);
    let is_register = |name: &str| ["rax", "r15"].iter().any(|it| it.eq_ignore_ascii_case(name));
    let mut names = condition.variables().filter(|name| !is_register(name));
    let Some(name) = names.find(|name| !visible.iter().any(|it| is_part(it, *name))) else {
        return Ok(());
    };
    let known = || program.variables().map(|variable| variable.name.as_str());
    if !known().any(|variable| is_part(variable, name)) {
        let nearest = garter_compiler::nearest(name, known()).map(String::from);
        return Err(Mistake::NoSuchVariable { name: name.into(), nearest });
    }
    let visible = visible.into_iter().map(String::from).collect();
    Err(Mistake::NeverInScope { name: name.into(), target: matcher.target.clone(), visible })
}

/// Those in scope at any of the steps that `matcher` stops at.
fn names_at<'a>(matcher: &Matcher, program: &'a Program) -> impl Iterator<Item = &'a str> {
    let sites = || matcher.sites.iter().chain(&matcher.tested).map(|&site| program.site(site));
    let steps = sites().filter(|site| matches!(site.kind, SiteKind::Step(..)));
    let mut places: Vec<_> = steps.map(|site| site.pc()).collect();
    let in_collector = sites().any(|site| match site.kind {
        SiteKind::Step(_, step) => program.is_collectors(step.span),
        SiteKind::Event(_) => true,
    });
    if in_collector {
        let is_on_line = |pc: &Address| match matcher.test {
            Test::Line(wanted) => program.line_at(*pc).is_some_and(|line| line.number == wanted),
            _ => true,
        };
        places.extend(calls_into_collection(program).into_iter().filter(is_on_line));
    }
    let variables = places.into_iter().flat_map(|pc| program.variables_at(pc));
    variables.map(|variable| variable.name.as_str())
}

/// Where the program waits while a collector runs, and where a collector of the user's own may
/// wait while a phase begins.
fn calls_into_collection(program: &Program) -> Vec<Address> {
    let disassembler = Disassembler::default();
    let hosts = program.functions.iter().filter(|function| function.inlined.is_none());
    let code = hosts.flat_map(|function| disassembler.function(program, function.extent().start));
    code.filter(|instruction| program.can_collect_in(&instruction.operands))
        .map(|instruction| instruction.address)
        .collect()
}
