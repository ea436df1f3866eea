//! Writes the program's DWARF 4 unit: lines, functions, inlined calls, variables and call frames.

use super::dwarf_types::{entry, value_type};
use super::extents::{self, Ranges};
use super::locations::{self, Locations};
use crate::location::{self, register_number};
use crate::ssa::{Frame, Function, Program, Role, ScopeId, ScopeKind, Variable};
use crate::x86::{FunctionListing, Homes, Listing};
use crate::{Options, Purpose, Source};
use garter_runtime::abi::memory_map::COLLECTOR_STATE;
use garter_runtime::abi::{CALL_SPAN_ATTRIBUTE, Kind, Layout, Span};
use gimli::write::{
    Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EndianVec,
    Expression, FileId, FrameDescriptionEntry, FrameTable, LineProgram, LineString, Location,
    LocationList, Range, RangeList, Sections, Unit, UnitEntryId, Writer,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, X86_64, constants::*};
use la_arena::ArenaMap;
use rustc_hash::FxHashMap;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
/// The canonical frame address, which is every function's frame base, is this far above `rbp`.
const CFA_BYTES: i32 = 16;
/// DWARF is read and written by recursion, so deeper variables share their block.
const DEEPEST_BLOCKS: usize = 200;
/// `push rbp` and `mov rbp, rsp` end at these offsets.
const PROLOGUE_OFFSETS: [u32; 2] = [1, 4];

/// Each debug section: the runtime's own bytes, from `existing`, and then the program's.
pub fn append(
    existing: impl Fn(&str) -> Vec<u8>,
    program: &Program,
    listing: &Listing,
    source: &Source,
    options: &Options,
) -> Vec<(&'static str, Vec<u8>)> {
    let mut dwarf = DwarfUnit::new(ENCODING);
    // A traced executable goes into recordings, which are handed out, so it does not say where it was made.
    let directory = std::env::current_dir()
        .ok()
        .filter(|_| options.purpose == Purpose::Build)
        .unwrap_or(".".into());
    let (file, layout) = (
        describe_unit(&mut dwarf.unit, listing, source, &directory.to_string_lossy()),
        options.layout,
    );
    let value = value_type(&mut dwarf.unit, listing.is_optimised());
    let mut writer = UnitWriter {
        unit: &mut dwarf.unit,
        source,
        layout,
        file,
        value,
        base: code_start(listing),
        origins: FxHashMap::default(),
    };
    for ((function, placed), homes) in
        program.functions.iter().zip(&listing.functions).zip(&listing.homes)
    {
        if function.is_collectors {
            writer.turn_to(program.source_of(function, source));
        }
        writer.lines(placed);
        writer.function(function, placed, homes);
    }
    for (index, variable) in
        (0..).zip(program.collector.iter().flat_map(|collector| &collector.state))
    {
        let place = location::Location::Global(COLLECTOR_STATE.plus_words(index));
        writer.variable(writer.unit.root(), variable, Some(Locations::Always(place)));
    }

    let mut sections = Sections::new(EndianVec::new(LittleEndian));
    let mut finished = Vec::new();
    let mut write = || {
        sections.for_each_mut(|id, section| section.write(&existing(id.name())))?;
        dwarf.write(&mut sections)?;
        call_frames(listing).write_debug_frame(&mut sections.debug_frame)?;
        sections.for_each_mut(|id, section| {
            if id != gimli::SectionId::EhFrame && section.len() > 0 {
                finished.push((id.name(), section.take()));
            }
            gimli::write::Result::Ok(())
        })
    };
    write().expect("the unit is well formed");
    finished
}

fn code_start(listing: &Listing) -> u32 {
    listing.functions[0].code.start
}

fn describe_unit(unit: &mut Unit, listing: &Listing, source: &Source, directory: &str) -> FileId {
    let string = |text: &str| LineString::String(text.into());
    let name = string(source.path());
    unit.line_program = LineProgram::new(
        ENCODING,
        LineEncoding::default(),
        string(directory),
        None,
        name.clone(),
        None,
    );
    let file = unit.line_program.add_file(name, unit.line_program.default_directory(), None);

    let start = code_start(listing);
    let end = listing.functions.last().map_or(start, |last| last.code.end);
    let root = unit.get_mut(unit.root());
    root.set(
        DW_AT_producer,
        AttributeValue::String(concat!("garter ", env!("CARGO_PKG_VERSION")).into()),
    );
    // Debuggers know no Garter. As Rust, like the runtime, they print a tagged word as an enum.
    root.set(DW_AT_language, AttributeValue::Language(DW_LANG_Rust));
    root.set(DW_AT_name, AttributeValue::String(source.path().into()));
    root.set(DW_AT_comp_dir, AttributeValue::String(directory.into()));
    root.set(DW_AT_low_pc, address(start));
    root.set(DW_AT_high_pc, AttributeValue::Udata((end - start).into()));
    file
}

struct UnitWriter<'a> {
    unit: &'a mut Unit,
    source: &'a Source,
    layout: Layout,
    file: FileId,
    value: UnitEntryId,
    /// What location lists count from.
    base: u32,
    /// For each function that is inlined anywhere, by its heading, the entry that its copies refer to.
    origins: FxHashMap<Span, UnitEntryId>,
}

/// The entry that a scope's children go in.
#[derive(Clone, Copy)]
struct Container {
    entry: UnitEntryId,
    depth: usize,
}

impl<'a> UnitWriter<'a> {
    fn turn_to(&mut self, source: &'a Source) {
        let (lines, name) = (&mut self.unit.line_program, LineString::String(source.path().into()));
        (self.file, self.source) = (lines.add_file(name, lines.default_directory(), None), source);
    }

    fn lines(&mut self, placed: &FunctionListing) {
        let lines = &mut self.unit.line_program;
        lines.begin_sequence(Some(Address::Constant(placed.code.start.into())));
        let mut previous_line = 0;
        for &(at, span) in &placed.rows {
            let (row, line) = (lines.row(), self.source.line_of(span.start));
            row.address_offset = (at - placed.code.start).into();
            (row.file, row.line, row.column) =
                (self.file, line.into(), self.source.column_of(span.start).into());
            row.prologue_end = at == placed.prologue_end;
            row.is_statement =
                at < placed.detours_start && (line != previous_line || row.prologue_end);
            previous_line = line;
            lines.generate_row();
        }
        lines.end_sequence(placed.code.len() as u64);
    }

    /// A local variable opens a block that lasts as long as its scope does.
    fn function(&mut self, function: &Function, placed: &FunctionListing, homes: &Homes) {
        let extents = extents::of_scopes(function, placed);
        let mut locations = locations::of_variables(function, placed, homes, &extents);
        let mut containers: ArenaMap<ScopeId, Container> = ArenaMap::default();
        for (id, scope) in function.scopes.iter() {
            let Some(outer) = scope.parent else {
                containers.insert(
                    id,
                    Container { entry: self.subprogram(function.own_frame(), placed), depth: 0 },
                );
                continue;
            };
            let Some(&outer) = containers.get(outer) else { continue };
            let entry = match (&scope.kind, extents.get(id)) {
                (ScopeKind::Variable(Variable { role, .. }), _) if *role != Role::Local => {
                    outer.entry
                }
                (_, None) => continue,
                (ScopeKind::Frame(frame), Some(ranges)) => self.inlined(outer.entry, frame, ranges),
                _ if outer.depth >= DEEPEST_BLOCKS => outer.entry,
                (_, Some(ranges)) => self.covering(outer.entry, DW_TAG_lexical_block, ranges),
            };
            // The variables of an inlined call are told from its captures by having a block.
            let depth = match scope.kind {
                ScopeKind::Frame(_) => outer.depth.min(DEEPEST_BLOCKS - 1),
                ScopeKind::Variable(_) => outer.depth + usize::from(entry != outer.entry),
            };
            containers.insert(id, Container { entry, depth });
            scope
                .variable()
                .into_iter()
                .for_each(|it| self.variable(entry, it, locations.remove(id)));
        }
    }

    fn subprogram(&mut self, frame: &Frame, placed: &FunctionListing) -> UnitEntryId {
        let mut frame_base = Expression::new();
        frame_base.op(DW_OP_call_frame_cfa);
        let id = self.declare(self.unit.root(), DW_TAG_subprogram, &frame.name, frame.heading);
        let subprogram = self.unit.get_mut(id);
        subprogram.set(DW_AT_external, AttributeValue::Flag(true));
        subprogram.set(DW_AT_low_pc, address(placed.code.start));
        subprogram.set(DW_AT_high_pc, AttributeValue::Udata(placed.code.len() as u64));
        subprogram.set(DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
        id
    }

    fn inlined(&mut self, parent: UnitEntryId, frame: &Frame, ranges: &Ranges) -> UnitEntryId {
        let origin = self.origins.get(&frame.heading).copied().unwrap_or_else(|| {
            let origin =
                self.declare(self.unit.root(), DW_TAG_subprogram, &frame.name, frame.heading);
            self.unit.get_mut(origin).set(DW_AT_inline, AttributeValue::Inline(DW_INL_inlined));
            origin
        });
        self.origins.insert(frame.heading, origin);
        let (id, call) = (
            self.covering(parent, DW_TAG_inlined_subroutine, ranges),
            frame.call.unwrap_or_default(),
        );
        let entry = self.unit.get_mut(id);
        entry.set(DW_AT_abstract_origin, AttributeValue::UnitRef(origin));
        entry.set(DW_AT_call_file, AttributeValue::FileIndex(Some(self.file)));
        entry.set(DW_AT_call_line, AttributeValue::Udata(self.source.line_of(call.start).into()));
        entry.set(
            DW_AT_call_column,
            AttributeValue::Udata(self.source.column_of(call.start).into()),
        );
        entry.set(DwAt(CALL_SPAN_ATTRIBUTE), AttributeValue::Udata(bytemuck::cast(call)));
        id
    }

    fn covering(&mut self, parent: UnitEntryId, tag: DwTag, ranges: &Ranges) -> UnitEntryId {
        if let [only] = &ranges[..] {
            let length = AttributeValue::Udata(only.len() as u64);
            return entry(
                self.unit,
                parent,
                tag,
                &[(DW_AT_low_pc, address(only.start)), (DW_AT_high_pc, length)],
            );
        }
        let offset = |at: u32| u64::from(at - self.base);
        let list = ranges
            .iter()
            .map(|it| Range::OffsetPair { begin: offset(it.start), end: offset(it.end) });
        let list = self.unit.ranges.add(RangeList(list.collect()));
        entry(self.unit, parent, tag, &[(DW_AT_ranges, AttributeValue::RangeListRef(list))])
    }

    /// One with no location is optimised out.
    fn variable(&mut self, parent: UnitEntryId, variable: &Variable, locations: Option<Locations>) {
        let is_parameter = matches!(variable.role, Role::Parameter | Role::Closure);
        let tag = if is_parameter { DW_TAG_formal_parameter } else { DW_TAG_variable };
        let id = self.declare(parent, tag, &variable.name, variable.span);
        if variable.role == Role::Closure {
            self.unit.get_mut(id).set(DW_AT_artificial, AttributeValue::Flag(true));
        }
        let location = match locations {
            Some(Locations::Always(holder)) => {
                AttributeValue::Exprloc(self.location(variable, holder))
            }
            Some(Locations::During(stays)) if !stays.is_empty() => {
                let stay = |(range, holder): (std::ops::Range<u32>, _)| Location::OffsetPair {
                    begin: (range.start - self.base).into(),
                    end: (range.end - self.base).into(),
                    data: self.location(variable, holder),
                };
                let list = LocationList(stays.into_iter().map(stay).collect());
                AttributeValue::LocationListRef(self.unit.locations.add(list))
            }
            _ => return,
        };
        self.unit.get_mut(id).set(DW_AT_location, location);
    }

    /// From what holds it, through the closure if it is captured, and through any box.
    fn location(&self, variable: &Variable, holder: location::Location) -> Expression {
        let field = |kind, index| self.layout.shape(kind, 1).offset_bytes(index);
        let captured = if let Role::Captured(index) = variable.role {
            Some(field(Kind::Closure, index))
        } else {
            None
        };
        let mut path = captured.into_iter().chain(variable.is_boxed.then(|| field(Kind::Box, 0)));
        let mut expression = Expression::new();
        match holder {
            location::Location::Slot(slot) => expression.op_fbreg((slot.0 - CFA_BYTES).into()),
            location::Location::Global(address) => expression.op_addr(Address::Constant(address.0)),
            location::Location::Register(register) => {
                let register = gimli::Register(register_number(register) as u16);
                match path.next() {
                    Some(offset) => expression.op_breg(register, offset),
                    None => expression.op_reg(register),
                }
            }
            location::Location::Immediate(word) => {
                expression.op_constu(word as u64);
                expression.op(DW_OP_stack_value);
                return expression;
            }
        }
        for offset in path {
            expression.op_deref();
            expression.op_plus_uconst(offset as u64);
        }
        expression
    }

    fn declare(&mut self, parent: UnitEntryId, tag: DwTag, name: &str, span: Span) -> UnitEntryId {
        let attributes = [
            (DW_AT_name, AttributeValue::String(name.replace('\0', " ").into())),
            (DW_AT_decl_file, AttributeValue::FileIndex(Some(self.file))),
            (DW_AT_decl_line, AttributeValue::Udata(self.source.line_of(span.start).into())),
            (DW_AT_decl_column, AttributeValue::Udata(self.source.column_of(span.start).into())),
            (DW_AT_type, AttributeValue::UnitRef(self.value)),
        ];
        entry(self.unit, parent, tag, &attributes)
    }
}

fn call_frames(listing: &Listing) -> FrameTable {
    use CallFrameInstruction::*;
    let mut common =
        CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    common.add_instruction(Cfa(X86_64::RSP, 8));
    common.add_instruction(Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for function in &listing.functions {
        let start = function.code.start;
        let mut frame =
            FrameDescriptionEntry::new(Address::Constant(start.into()), function.code.len() as u32);
        frame.add_instruction(PROLOGUE_OFFSETS[0], CfaOffset(CFA_BYTES));
        frame.add_instruction(PROLOGUE_OFFSETS[0], Offset(X86_64::RBP, -CFA_BYTES));
        frame.add_instruction(PROLOGUE_OFFSETS[1], CfaRegister(X86_64::RBP));
        for departure in &function.departures {
            frame.add_instruction(departure.start - start, RememberState);
            frame.add_instruction(departure.start - start, Cfa(X86_64::RSP, 8));
            frame.add_instruction(departure.start - start, Restore(X86_64::RBP));
            frame.add_instruction(departure.end - start, RestoreState);
        }
        table.add_fde(common, frame);
    }
    table
}

fn address(at: u32) -> AttributeValue {
    AttributeValue::Address(Address::Constant(at.into()))
}
