//! `garter passes`: each function after each pass of `-O`, with its live intervals and its assembly.

mod page;
mod text;

pub use page::page;
pub use text::text;

use crate::system::failure::Result;
use garter_compiler::explain::{Line, Outcome};
use garter_runtime::abi::Address;
use garter_tracer::{Disassembler, Program};

/// A function's machine code, with each line of SSA as a comment above what it became.
fn assembly(program: &Program, outcome: &Outcome) -> Vec<Line> {
    let start = Address(outcome.points[0].1);
    let (mut lines, mut points) = (Vec::new(), outcome.points.iter().peekable());
    for instruction in Disassembler::default().function(program, start) {
        while let Some((line, _)) = points.next_if(|(_, address)| *address <= instruction.address.0)
        {
            let text = format!("; {}", line.text.trim());
            lines.extend((!text.starts_with("; #")).then_some(Line { text, ..*line }));
        }
        let offset = format!("+{}", instruction.address.0 - start.0);
        let text = format!("{offset:>5}  {:<5} {}", instruction.mnemonic, instruction.operands);
        lines.push(Line {
            text,
            source_line: program.line_at(instruction.address).map(|line| line.number),
        });
    }
    lines
}

fn load(executable: &[u8]) -> Result<Program> {
    Ok(Program::load(executable.to_vec())?)
}
