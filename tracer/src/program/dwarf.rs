//! Reads lines and call frames from DWARF.

use super::elf::{section, unreadable};
use crate::Result;
use garter_runtime::abi::{Address, SOURCES_SECTION};
use gimli::{CfaRule, EndianSlice, LittleEndian, RegisterRule, UnwindSection, X86_64};
use object::read::elf::ElfFile64;

type Reader<'a> = EndianSlice<'a, LittleEndian>;
pub(super) type Unit<'a, 'b> = gimli::UnitRef<'b, Reader<'a>>;
pub(super) type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// Where each row of the line table starts, in order.
pub(super) type Lines = Vec<(Address, Line)>;

/// From `rbp` to the canonical frame address, once a prologue has run.
pub(crate) const CFA_BYTES: i64 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub number: u32,
    pub column: u32,
}

/// A line of the runtime's own Rust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeLine {
    pub file: String,
    pub number: u32,
    pub text: String,
}

/// Where a function's frame is at one instruction.
pub(crate) struct FrameRule {
    /// The canonical frame address is this far above `rsp`; if `None`, `rbp` is the frame's own.
    pub above_rsp: Option<i64>,
    /// If not, the caller's `rbp` is still in the register.
    pub rbp_is_saved: bool,
}

/// The compiler's unit is the last, after the runtime's.
pub(super) fn read_program<T>(
    elf: &ElfFile64,
    read_entries: impl FnOnce(Unit) -> Result<T>,
) -> Result<(T, Lines)> {
    let dwarf = sections(elf)?;
    let header = dwarf.units().last().ok_or_else(|| unreadable("there is no DWARF"))??;
    let unit = dwarf.unit(header)?;
    let unit = unit.unit_ref(&dwarf);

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
    Ok((read_entries(unit)?, lines))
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
                // A rustc that ran on Windows has written its own separator.
                let path = path.replace('\\', "/");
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
