//! Writes the program's DWARF 4 unit: lines, functions, scopes, variables and call frames.

use super::dwarf_types::{entry, value_type};
use crate::frame::Slot;
use crate::ssa::{Function, Program, Variable};
use crate::x86::{FunctionListing, Listing, ScopeMark, field_offset};
use crate::{Options, Purpose, Source};
use garter_runtime::abi::{Kind, Layout, Span};
use gimli::write::{
    Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EndianVec,
    Expression, FileId, FrameDescriptionEntry, FrameTable, LineProgram, LineString, Location,
    LocationList, Sections, Unit, UnitEntryId, Writer,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, X86_64, constants::*};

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
    let value = value_type(&mut dwarf.unit);
    let mut writer = UnitWriter {
        unit: &mut dwarf.unit,
        source,
        layout,
        file,
        value,
        base: code_start(listing),
    };
    for (function, placed) in program.functions.iter().zip(&listing.functions) {
        writer.lines(placed);
        writer.function(function, placed);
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
}

/// A variable whose scope has not ended yet.
struct Bound<'a> {
    variable: &'a Variable,
    slot: Slot,
    start: u32,
    block: UnitEntryId,
    opens_block: bool,
}

impl UnitWriter<'_> {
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

    fn function(&mut self, function: &Function, placed: &FunctionListing) {
        let mut frame_base = Expression::new();
        frame_base.op(DW_OP_call_frame_cfa);
        let id =
            self.declare(self.unit.root(), DW_TAG_subprogram, &function.name, function.heading);
        let subprogram = self.unit.get_mut(id);
        subprogram.set(DW_AT_external, AttributeValue::Flag(true));
        subprogram.set(DW_AT_low_pc, address(placed.code.start));
        subprogram.set(DW_AT_high_pc, AttributeValue::Udata(placed.code.len() as u64));
        subprogram.set(DW_AT_frame_base, AttributeValue::Exprloc(frame_base));

        for ((_, parameter), &slot) in function.parameters.iter().zip(&placed.parameters) {
            let location = AttributeValue::Exprloc(self.location(parameter, slot, None));
            self.variable(id, DW_TAG_formal_parameter, parameter, location);
        }
        if let (Some((_, captures)), Some(&slot)) = (&function.closure, placed.parameters.last()) {
            let closure = Variable { name: "closure".into(), span: function.heading, boxed: false };
            let location = AttributeValue::Exprloc(self.location(&closure, slot, None));
            let hidden = self.variable(id, DW_TAG_formal_parameter, &closure, location);
            self.unit.get_mut(hidden).set(DW_AT_artificial, AttributeValue::Flag(true));
            let shape = self.layout.shape(Kind::Closure, captures.len() as u64);
            for (index, captured) in (0..).zip(captures) {
                let location = self.location(captured, slot, Some(field_offset(shape, index)));
                self.variable(id, DW_TAG_variable, captured, AttributeValue::Exprloc(location));
            }
        }
        self.scopes(id, placed);
    }

    /// Each variable opens a block that lasts to the end of its `let`, as its scope does.
    fn scopes(&mut self, function: UnitEntryId, placed: &FunctionListing) {
        let (mut blocks, mut lets) = (Vec::new(), Vec::new());
        for (at, mark) in &placed.scope_marks {
            match mark {
                ScopeMark::Open => lets.push(Vec::new()),
                ScopeMark::Bind(variable, slot) => {
                    let parent = blocks.last().copied().unwrap_or(function);
                    let is_own = blocks.len() < DEEPEST_BLOCKS;
                    if is_own {
                        blocks.push(self.unit.add(parent, DW_TAG_lexical_block));
                    }
                    let block = blocks.last().copied().unwrap_or(function);
                    let bound =
                        Bound { variable, slot: *slot, start: *at, block, opens_block: is_own };
                    lets.last_mut().expect("a variable is bound in a scope").push(bound);
                }
                ScopeMark::Close => {
                    for bound in lets.pop().unwrap_or_default() {
                        self.close(bound, *at, &mut blocks);
                    }
                }
            }
        }
    }

    /// The location too starts where the variable is bound, so no debugger shows an unset slot.
    fn close(
        &mut self,
        Bound { variable, slot, start, block, opens_block }: Bound,
        end: u32,
        blocks: &mut Vec<UnitEntryId>,
    ) {
        if opens_block {
            blocks.pop();
            self.unit.get_mut(block).set(DW_AT_low_pc, address(start));
            self.unit
                .get_mut(block)
                .set(DW_AT_high_pc, AttributeValue::Udata((end - start).into()));
        }
        if start < end {
            let (begin, end) = ((start - self.base).into(), (end - self.base).into());
            let range =
                Location::OffsetPair { begin, end, data: self.location(variable, slot, None) };
            let list = self.unit.locations.add(LocationList(vec![range]));
            self.variable(block, DW_TAG_variable, variable, AttributeValue::LocationListRef(list));
        }
    }

    /// From a slot, through the closure's field at `captured` bytes if given, and through any box.
    fn location(&self, variable: &Variable, slot: Slot, captured: Option<i64>) -> Expression {
        let boxed = variable.boxed.then(|| field_offset(self.layout.shape(Kind::Box, 1), 0));
        let mut expression = Expression::new();
        expression.op_fbreg((slot.0 - CFA_BYTES).into());
        for offset in captured.into_iter().chain(boxed) {
            expression.op_deref();
            expression.op_plus_uconst(offset as u64);
        }
        expression
    }

    fn variable(
        &mut self,
        parent: UnitEntryId,
        tag: DwTag,
        variable: &Variable,
        location: AttributeValue,
    ) -> UnitEntryId {
        let id = self.declare(parent, tag, &variable.name, variable.span);
        self.unit.get_mut(id).set(DW_AT_location, location);
        id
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
        for &ret in &function.returns {
            frame.add_instruction(ret - start, RememberState);
            frame.add_instruction(ret - start, Cfa(X86_64::RSP, 8));
            frame.add_instruction(ret - start, Restore(X86_64::RBP));
            frame.add_instruction(ret - start + 1, RestoreState);
        }
        table.add_fde(common, frame);
    }
    table
}

fn address(at: u32) -> AttributeValue {
    AttributeValue::Address(Address::Constant(at.into()))
}
