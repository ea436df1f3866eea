//! The machine code around `rip`, under the source lines that it came from.

use super::pen::Pen;
use super::{Ink, Stage, Style, Wash};
use crate::view::keys::{self, Action};
use crate::view::narrate;
use garter_runtime::abi::Address;
use garter_tracer::{Disassembler, Instruction};

/// The length of a call into the runtime.
const CALL_BYTES: i64 = 5;

thread_local! {
    static DISASSEMBLER: Disassembler = Disassembler::default();
}

enum Row {
    Source(String, String),
    Code(Instruction),
}

/// `with_registers` spends the last row on the few that matter most.
pub fn draw(pen: &mut Pen, stage: &Stage, with_registers: bool) {
    if pen.area.is_empty() {
        return;
    }
    let program = &stage.snapshot.program;
    let call = stage.waiting_call().map(|frame| frame.pc.plus_bytes(1 - CALL_BYTES));
    let rip = call.unwrap_or(stage.snapshot.registers().rip);
    let (symbol, start) = program.symbol_at(rip).unwrap_or_default();
    let hint = call.filter(|_| !stage.view.is_slide).map_or(String::new(), |_| {
        format!(" · {} enters the runtime", keys::key_for(Action::Run("stepi")))
    });
    pen.title("assembly", &format!("{symbol}{hint}"));
    if with_registers && call.is_none() && pen.area.height > 3 {
        let registers = narrate::registers(stage.snapshot).into_iter();
        let y = pen.area.bottom() - 1;
        registers.filter(|(name, _)| ["rax", "rcx", "rdx"].contains(name)).fold(
            pen.area.x,
            |x, (name, value)| {
                let x = pen.text(x, y, name, Ink::Register);
                pen.text(x + 1, y, &value, Ink::Text) + 2
            },
        );
        pen.area.height -= 1;
    }

    let area = pen.area;
    let mut rows = Vec::new();
    let mut last_origin = None;
    for instruction in
        DISASSEMBLER.with(|disassembler| disassembler.around(program, rip, area.height as usize))
    {
        let origin = origin(stage, instruction.address);
        if let Some((place, text)) = origin.clone().filter(|_| origin != last_origin) {
            rows.push(Row::Source(place, text));
        }
        last_origin = origin;
        rows.push(Row::Code(instruction));
    }
    let is_next = |row: &Row| matches!(row, Row::Code(instruction) if instruction.address >= rip);
    let next = rows.iter().position(is_next).unwrap_or(rows.len());
    let first = next
        .saturating_sub(area.height as usize / 2)
        .min(rows.len().saturating_sub(area.height as usize));
    // The source line stays in view when its first instructions have scrolled off.
    let heading = rows[..(first + 1).min(rows.len())]
        .iter()
        .rposition(|row| matches!(row, Row::Source(..)))
        .filter(|_| first < next);
    let shown = heading.into_iter().chain(first + usize::from(heading.is_some())..rows.len());

    for (y, index) in (area.y..area.bottom()).zip(shown) {
        match &rows[index] {
            Row::Source(place, text) => {
                let x = pen.text(area.x, y, place, Ink::Title);
                pen.text(x + 1, y, text, Ink::Dim);
            }
            Row::Code(Instruction { address, mnemonic, operands }) => {
                let wash = (index == next).then_some(Wash::Current);
                if let Some(wash) = wash {
                    pen.wash(area.x, y, area.width, wash);
                    pen.text(area.x, y, "▶", Ink::Register.bold().on(wash));
                }
                pen.text_before(
                    area.x + 7,
                    y,
                    &format!("+{}", address.0 - start.0),
                    Style::from(Ink::Faint).on(wash),
                );
                let x = pen.text(area.x + 8, y, mnemonic, Style::from(Ink::Keyword).on(wash));
                pen.text((x + 1).max(area.x + 13), y, operands, Style::from(Ink::Text).on(wash));
            }
        }
    }
}

/// The line of the program, or of the collector, that the code at `pc` was compiled from.
fn origin(stage: &Stage, pc: Address) -> Option<(String, String)> {
    let program = &stage.snapshot.program;
    if let Some((line, function)) = program.line_at(pc).zip(program.function_at(pc)) {
        let source =
            stage.listing.sources().nth(program.function(function).is_collectors.into())?;
        let text = program.text(source.line_span(line.number)).trim_start();
        return Some((line.number.to_string(), text[..text.floor_char_boundary(400)].into()));
    }
    let line = program.runtime_line_at(pc)?;
    Some((format!("{}:{}", line.file.rsplit('/').next()?, line.number), line.text))
}
