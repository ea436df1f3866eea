//! Reads functions, variables, lines and call frames from DWARF.

use super::{RuntimeLine, section, unreadable};
use crate::Result;
use garter_runtime::abi::{Address, SOURCES_SECTION};
use gimli::{
    AttributeValue, CfaRule, EndianSlice, LittleEndian, Operation, RegisterRule, UnwindSection,
    X86_64,
};
use object::read::elf::ElfFile64;
use std::ops::Range;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a, 'b> = gimli::UnitRef<'b, Reader<'a>>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// Where each row of the line table starts, in order.
pub(super) type Lines = Vec<(Address, Line)>;

/// From `rbp` to the canonical frame address, once a prologue has run.
pub(crate) const CFA_BYTES: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub code: Range<Address>,
    /// Parameters, then captured variables, then locals in the order that their scopes open.
    pub variables: Vec<Variable>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub declared: Line,
    pub is_parameter: bool,
    /// The hidden parameter that holds the function's closure.
    pub is_closure: bool,
    pub scope: Range<Address>,
    pub rbp_offset_bytes: i64,
    /// To reach the value from the slot, follow the pointer there and add each of these in turn.
    pub path: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub number: u32,
    pub column: u32,
}

/// Where a function's frame is at one instruction.
pub(crate) struct FrameRule {
    /// The canonical frame address is this far above `rsp`; if `None`, `rbp` is the frame's own.
    pub above_rsp: Option<i64>,
    /// If not, the caller's `rbp` is still in the register.
    pub rbp_is_saved: bool,
}

impl Function {
    /// The variables that live in this function's closure, in the order of its fields.
    pub fn captures(&self) -> impl Iterator<Item = &Variable> {
        let closure = self.variables.iter().find(|variable| variable.is_closure);
        let slot = closure.map(|closure| closure.rbp_offset_bytes);
        self.variables
            .iter()
            .filter(move |variable| !variable.is_closure && Some(variable.rbp_offset_bytes) == slot)
    }
}

/// The compiler's unit is the last, after the runtime's.
pub(super) fn read_program(elf: &ElfFile64) -> Result<(Vec<Function>, Lines)> {
    let dwarf = sections(elf)?;
    let header = dwarf.units().last().ok_or_else(|| unreadable("there is no DWARF"))??;
    let unit = dwarf.unit(header)?;
    let unit = unit.unit_ref(&dwarf);

    let mut functions: Vec<Function> = Vec::new();
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs()? {
        match (entry.tag(), functions.last_mut()) {
            (gimli::DW_TAG_subprogram, _) => {
                let code = unit
                    .die_ranges(entry)?
                    .next()?
                    .ok_or_else(|| unreadable("a function has no code"))?;
                let code = Address(code.begin)..Address(code.end);
                functions.push(Function { name: name(unit, entry)?, code, variables: Vec::new() });
            }
            (gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable, Some(function)) => {
                function.variables.push(variable(unit, entry, &function.code)?);
            }
            _ => {}
        }
    }

    let mut lines = Vec::new();
    let mut rows =
        unit.line_program.clone().ok_or_else(|| unreadable("there is no line table"))?.rows();
    while let Some((_, row)) = rows.next_row()? {
        if let (Some(number), gimli::ColumnType::Column(column), false) =
            (row.line(), row.column(), row.end_sequence())
        {
            lines.push((
                Address(row.address()),
                Line { number: number.get() as u32, column: column.get() as u32 },
            ));
        }
    }
    Ok((functions, lines))
}

/// In order of address. `None` where the code comes from a file whose text is not at hand.
pub(super) fn read_runtime_lines(executable: &[u8]) -> Result<Vec<(Address, Option<RuntimeLine>)>> {
    let elf = ElfFile64::parse(executable)?;
    let (dwarf, texts) = (sections(&elf)?, String::from_utf8_lossy(section(&elf, SOURCES_SECTION)));
    let texts: Vec<_> = texts.split('\0').collect();
    let sources: Vec<(_, Vec<_>)> =
        texts.as_chunks().0.iter().map(|[file, text]| (*file, text.lines().collect())).collect();
    let mut headers: Vec<_> = dwarf.units().collect::<gimli::Result<_>>()?;
    headers.pop();
    let mut lines = Vec::new();
    for header in headers {
        let unit = dwarf.unit(header)?;
        let Some(mut rows) = unit.line_program.clone().map(|program| program.rows()) else {
            continue;
        };
        let text = |value| Some(dwarf.attr_string(&unit, value).ok()?.to_string_lossy());
        while let Some((header, row)) = rows.next_row()? {
            let line = row.file(header).and_then(|file| {
                let path =
                    format!("{}/{}", text(file.directory(header)?)?, text(file.path_name())?);
                let (file, lines) =
                    sources.iter().find(|(file, _)| path.strip_prefix("src/") == Some(file))?;
                let number = row.line()?.get() as u32;
                Some(RuntimeLine {
                    file: file.to_string(),
                    number,
                    text: lines.get((number as usize).checked_sub(1)?)?.trim().into(),
                })
            });
            lines.push((Address(row.address()), line));
        }
    }
    lines.sort_by_key(|(address, _)| *address);
    Ok(lines)
}

pub(super) fn frame_rule(executable: &[u8], pc: Address) -> Option<FrameRule> {
    let mut frames = gimli::DebugFrame::new(
        section(&ElfFile64::parse(executable).ok()?, ".debug_frame"),
        LittleEndian,
    );
    frames.set_address_size(8);
    let (bases, mut context) = (gimli::BaseAddresses::default(), gimli::UnwindContext::new());
    let row = frames
        .unwind_info_for_address(&bases, &mut context, pc.0, gimli::DebugFrame::cie_from_offset)
        .ok()?;
    let above_rsp = match *row.cfa() {
        CfaRule::RegisterAndOffset { register: X86_64::RSP, offset } => Some(offset),
        _ => None,
    };
    Some(FrameRule {
        above_rsp,
        rbp_is_saved: matches!(row.register(X86_64::RBP), Some(RegisterRule::Offset(_))),
    })
}

fn sections<'a>(elf: &ElfFile64<'a>) -> gimli::Result<gimli::Dwarf<Reader<'a>>> {
    gimli::Dwarf::load(|id| Ok(EndianSlice::new(section(elf, id.name()), LittleEndian)))
}

fn variable<'a>(
    unit: Unit<'a, '_>,
    entry: &Entry<'a>,
    function: &Range<Address>,
) -> Result<Variable> {
    let no_location = || unreadable("a variable has no location");
    let (scope, expression) =
        match entry.attr_value(gimli::DW_AT_location).ok_or_else(no_location)? {
            AttributeValue::Exprloc(expression) => (function.clone(), expression),
            list => {
                let only = unit
                    .attr_locations(list)?
                    .ok_or_else(no_location)?
                    .next()?
                    .ok_or_else(no_location)?;
                (Address(only.range.begin)..Address(only.range.end), only.data)
            }
        };
    let (mut rbp_offset_bytes, mut path) = (0, Vec::new());
    for operation in expression.operations(unit.encoding()) {
        match operation? {
            Operation::FrameOffset { offset } => rbp_offset_bytes = offset + CFA_BYTES,
            Operation::PlusConstant { value } => path.push(value),
            _ => {}
        }
    }
    let number = |attribute| {
        entry.attr_value(attribute).and_then(|value| value.udata_value()).unwrap_or(0) as u32
    };
    Ok(Variable {
        name: name(unit, entry)?,
        declared: Line {
            number: number(gimli::DW_AT_decl_line),
            column: number(gimli::DW_AT_decl_column),
        },
        is_parameter: entry.tag() == gimli::DW_TAG_formal_parameter,
        is_closure: entry.attr_value(gimli::DW_AT_artificial).is_some(),
        scope,
        rbp_offset_bytes,
        path,
    })
}

fn name<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> Result<String> {
    let value =
        entry.attr_value(gimli::DW_AT_name).ok_or_else(|| unreadable("an entry has no name"))?;
    Ok(unit.attr_string(value)?.to_string_lossy().into_owned())
}
