//! Machine code as text, with names for its addresses and without the step counter's instructions.

use super::model::{Program, at_or_before};
use capstone::arch::x86::{ArchMode, ArchSyntax};
use capstone::prelude::*;
use garter_runtime::abi::Address;

/// More than the longest instruction.
const INSTRUCTION_BYTES: u64 = 16;

pub struct Disassembler(Capstone);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub address: Address,
    pub mnemonic: String,
    pub operands: String,
}

impl Default for Disassembler {
    fn default() -> Disassembler {
        let engine = Capstone::new().x86().mode(ArchMode::Mode64).syntax(ArchSyntax::Intel).build();
        Disassembler(engine.expect("capstone is built with x86"))
    }
}

impl Disassembler {
    /// All of the compiled function that begins at `start`.
    pub fn function(&self, program: &Program, start: Address) -> Vec<Instruction> {
        let end = program
            .function_at(start)
            .map_or(start, |it| program.function(program.host(it)).extent().end);
        let code = program.bytes_at(start).get(..(end.0 - start.0) as usize).unwrap_or_default();
        let decoded = self.0.disasm_all(code, start.0);
        decoded.iter().flat_map(|all| all.iter()).map(|it| describe(program, it, start)).collect()
    }

    /// Up to `reach` instructions of the same function on each side of `pc`.
    pub fn around(&self, program: &Program, pc: Address, reach: usize) -> Vec<Instruction> {
        let Some((_, start)) = program.symbol_at(pc).filter(|_| !program.bytes_at(pc).is_empty())
        else {
            return Vec::new();
        };
        let after = program.symbols.partition_point(|(address, _)| *address <= pc);
        let (from, end) = match program.function_at(pc) {
            // x86 cannot be decoded backwards, but each row of the line table starts an instruction.
            Some(function) => {
                let far_back = Address(pc.0.saturating_sub(reach as u64 * 3 * INSTRUCTION_BYTES));
                let row =
                    at_or_before(&program.lines, far_back).map_or(start, |(address, _)| *address);
                // The rarely run code at a function's end is left out, unless that is where we are.
                let next_detour = program
                    .detours
                    .get(program.detours.partition_point(|detour| u64::from(detour.low) <= pc.0));
                let end = program.function(program.host(function)).extent().end;
                (
                    row.max(start),
                    next_detour.map_or(end, |detour| end.min(Address(detour.low.into()))),
                )
            }
            None => (
                start,
                program.symbols.get(after).map_or(pc.plus_words(1), |(address, _)| *address),
            ),
        };
        let end = end.0.min(pc.0 + reach as u64 * 3 * INSTRUCTION_BYTES);
        let code = program.bytes_at(from);
        let Ok(decoded) =
            self.0.disasm_all(&code[..code.len().min((end - from.0) as usize)], from.0)
        else {
            return Vec::new();
        };

        let (mut shown, mut hidden_until) = (Vec::new(), Address(0));
        for instruction in decoded.iter() {
            let address = Address(instruction.address());
            if let Some(site) = program.site_beginning_at(address) {
                hidden_until = program.site(site).resume;
            }
            let is_padding = instruction.mnemonic() == Some("int3");
            if address >= hidden_until && !is_padding {
                shown.push(instruction);
            }
        }
        let here = shown.partition_point(|instruction| instruction.address() < pc.0);
        let near = &shown[here.saturating_sub(reach)..shown.len().min(here + reach + 1)];
        near.iter().map(|instruction| describe(program, instruction, start)).collect()
    }
}

fn describe(program: &Program, instruction: &capstone::Insn, function: Address) -> Instruction {
    let hex = |text: &str| u64::from_str_radix(text.strip_prefix("0x")?, 16).ok();
    let mnemonic = instruction.mnemonic().unwrap_or_default().to_string();
    let mut operands =
        instruction.op_str().unwrap_or_default().replace("qword ptr ", "").replace(" ptr ", " ");
    let relative = operands
        .split_once("[rip - ")
        .and_then(|(before, rest)| Some((before, rest.split_once(']')?)));
    if let Some((before, (distance, after))) = relative {
        let next = instruction.address() + instruction.len() as u64;
        let target = hex(distance).map(|distance| Address(next.wrapping_sub(distance)));
        if let Some((_, label)) = program.runtime.labels.iter().find(|(at, _)| Some(*at) == target)
        {
            operands = format!("{before}[{label}]{after}");
        }
    } else if let Some(target) =
        hex(&operands).filter(|_| mnemonic == "call" || mnemonic.starts_with('j'))
    {
        operands = match program.symbol_at(Address(target)) {
            Some((name, start)) if start.0 == target => name,
            Some((_, start)) if start == function => format!("+{}", target - start.0),
            _ => operands,
        };
    }
    let operands = operands.replace(&format!("{:#x}", program.encoding.heap_start.0), "heap");
    Instruction { address: Address(instruction.address()), mnemonic, operands }
}
