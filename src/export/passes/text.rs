//! The passes as plain text, one function after another.

use crate::system::failure::Result;
use crate::system::text::harmless;
use garter_compiler::explain::{Explanation, Outcome, Stay};

pub fn text(explanation: &Explanation) -> Result<String> {
    let (program, mut lines) = (super::load(&explanation.executable)?, Vec::new());
    for function in &explanation.functions {
        let heading =
            |stage: &str| format!("\n── {}, line {}: {stage} ──", function.name, function.line);
        for (stage, blocks) in &function.versions {
            lines.push(heading(explanation.stages[*stage].name));
            lines
                .extend(blocks.iter().flat_map(|block| &block.lines).map(|line| line.text.clone()));
        }
        let Some(outcome) = &function.outcome else {
            lines.push(heading("gone, since nothing calls it any more"));
            continue;
        };
        lines.push(heading("live intervals"));
        lines.extend(intervals(outcome));
        lines.push(heading("assembly"));
        lines.extend(super::assembly(&program, outcome).into_iter().map(|line| line.text));
    }
    Ok(harmless(lines.join("\n").trim_start()) + "\n")
}

/// The numbered code, with each stay beside the line on which it begins.
fn intervals(outcome: &Outcome) -> impl Iterator<Item = String> {
    let mut beginning = vec![Vec::new(); outcome.points.len()];
    for Stay { value, place, first, last } in &outcome.stays {
        beginning[*first].push(format!("{value} in {place} to {last}"));
    }
    let numbered = outcome.points.iter().zip(beginning).enumerate();
    numbered.map(|(point, ((line, _), stays))| {
        format!("{point:>4} {:<40} {}", line.text, stays.join(", ")).trim_end().into()
    })
}
