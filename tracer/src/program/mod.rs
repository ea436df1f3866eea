//! What an executable says about itself, read back from its ELF sections and DWARF.

mod disassembly;
mod dwarf;
mod functions;
mod sites;

pub use disassembly::{Disassembler, Instruction};
pub(crate) use dwarf::CFA_BYTES;
pub use dwarf::Line;
pub use functions::{Function, FunctionId, Inlining, Place, Role, Variable};
pub use sites::{Site, SiteId, SiteKind};

use crate::{Error, Result};
use bytemuck::Pod;
use garter_runtime::abi::{
    self, Address, CallSite, Collector, Config, Detour, Layout, Notation, Slice, Span, Temporary,
    Value,
};
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, read::elf::ElfFile64};
use std::{collections::BTreeMap, ops::Range, sync::OnceLock};

pub struct Program {
    pub path: String,
    /// The program's text, and then any collector's. Every span is in this.
    source: String,
    pub user: Option<UserCollector>,
    pub config: Config,
    pub layout: Layout,
    pub collector: Collector,
    pub notation: Notation,
    /// The first is where the program starts.
    pub functions: Vec<Function>,
    /// The innermost function of the code from each address on.
    owners: BTreeMap<Address, Option<FunctionId>>,
    bytes: Vec<u8>,
    /// Each loaded range of addresses, and where it starts in `bytes`.
    segments: Vec<(Range<u64>, usize)>,
    /// In order of address.
    symbols: Vec<(Address, String)>,
    lines: dwarf::Lines,
    runtime_lines: OnceLock<Vec<(Address, Option<RuntimeLine>)>>,
    sites: sites::Sites,
    temporaries: Vec<Temporary>,
    detours: Vec<Detour>,
    call_sites: Vec<CallSite>,
    places: Vec<abi::Place>,
}

/// A collector of the user's own.
pub struct UserCollector {
    pub path: String,
    pub state: Vec<Variable>,
    phases: Vec<Value>,
}

/// A line of the runtime's own Rust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeLine {
    pub file: String,
    pub number: u32,
    pub text: String,
}

impl Program {
    /// `bytes` is an executable that was compiled for tracing.
    pub fn load(bytes: Vec<u8>) -> Result<Program> {
        let elf = ElfFile64::parse(&bytes[..])?;
        let segments: Vec<_> = elf
            .segments()
            .map(|segment| {
                (
                    segment.address()..segment.address().saturating_add(segment.file_range().1),
                    segment.file_range().0 as usize,
                )
            })
            .collect();
        let loaded = |slice: Slice, item_bytes: usize| {
            let found = from_address(&bytes, &segments, slice.start());
            found
                .get(..slice.length as usize * item_bytes)
                .ok_or_else(|| unreadable("a table is cut short"))
        };
        let start = Slice { address: abi::memory_map::PROGRAM_DATA.0 as u32, length: 1 };
        let config: Config = bytemuck::pod_read_unaligned(loaded(start, size_of::<Config>())?);
        let text =
            |slice| loaded(slice, 1).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let named = elf.symbols().filter(|symbol| symbol.section_index().is_some());
        let mut symbols: Vec<_> = named
            .filter_map(|symbol| Some((Address(symbol.address()), symbol.name().ok()?.to_string())))
            .collect();
        symbols.sort();
        let (functions, state, lines) = dwarf::read_program(&elf, config.optimised != 0)?;
        let phases = records(loaded(config.user.phases, size_of::<Value>())?);
        let user = UserCollector { path: text(config.user.file_name)?, state, phases };
        let program = Program {
            user: (config.user.source_start != 0).then_some(user),
            path: text(config.file_name)?,
            source: text(config.source)?,
            layout: Layout::from_code(config.layout).ok_or_else(|| unreadable("unknown layout"))?,
            collector: Collector::from_code(config.collector)
                .ok_or_else(|| unreadable("unknown collector"))?,
            notation: Notation::from_code(config.notation)
                .ok_or_else(|| unreadable("unknown notation"))?,
            sites: sites::Sites::new(
                records(section(&elf, abi::STEPS_SECTION)),
                records(section(&elf, abi::EVENTS_SECTION)),
            )?,
            temporaries: records(section(&elf, abi::TEMPORARIES_SECTION)),
            detours: records(section(&elf, abi::DETOURS_SECTION)),
            call_sites: records(loaded(config.call_sites, size_of::<CallSite>())?),
            places: records(loaded(config.places, size_of::<abi::Place>())?),
            runtime_lines: OnceLock::new(),
            owners: owners(&functions),
            config,
            functions,
            lines,
            symbols,
            segments,
            bytes,
        };
        if program.is_coherent() {
            Ok(program)
        } else {
            Err(unreadable("its tables contradict each other"))
        }
    }

    /// A recording's executable may have been damaged, so what the rest takes on trust is checked once.
    fn is_coherent(&self) -> bool {
        let in_source = |span: Span| self.source.get(span.range()).is_some();
        let is_sound = |site: &Site| match site.kind {
            SiteKind::Step(_, step) => {
                [step.span, step.subject, step.covers].into_iter().all(in_source)
                    && self.function_at(site.pc()).is_some()
            }
            SiteKind::Event(_) => true,
        };
        let is_plain = |character: char| {
            matches!(character, ' ' | '\t' | '\n')
                || !(character.is_whitespace() || "\u{feff}\u{200b}\u{2060}".contains(character))
        };
        self.sites_where(|site| !is_sound(site)).is_empty()
            && self.source.chars().all(is_plain)
            && self.user.as_ref().is_none_or(|_| {
                in_source(Span::new(
                    self.config.user.source_start as usize - 1,
                    self.config.user.source_start as usize,
                ))
            })
            && self.places.iter().all(|place| in_source(place.span))
            && self.temporaries.iter().all(|temporary| in_source(temporary.span))
            && self.temporaries.is_sorted_by_key(|temporary| temporary.low)
            && self.lines.is_sorted_by_key(|(address, _)| *address)
            && self.functions.iter().all(|function| {
                function.code.is_sorted_by(|a, b| a.end <= b.start)
                    && function.inlined.is_none_or(|inlined| in_source(inlined.call))
            })
            && self.segments.iter().all(|(range, offset)| {
                range.start <= range.end && range.end < 1 << 32 && *offset <= self.bytes.len()
            })
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    /// The program's own text.
    pub fn source(&self) -> &str {
        let end = (self.config.user.source_start as usize).checked_sub(1);
        &self.source[..end.unwrap_or(self.source.len())]
    }

    /// Its spans count from [`UserCollector::source_start`](abi::UserCollector::source_start).
    pub fn collector_source(&self) -> Option<&str> {
        self.user.as_ref().map(|_| &self.source[self.config.user.source_start as usize..])
    }

    pub fn is_collectors(&self, span: Span) -> bool {
        self.user.is_some() && span.start >= self.config.user.source_start
    }

    /// Where a collector of the user's own defines `entry`.
    pub fn entry_heading(&self, entry: abi::Entry) -> Span {
        let [_, place] = self.config.user.entries[entry as usize];
        self.places.get(place as usize).map_or(Span::default(), |place| place.span)
    }

    /// A built-in collector's name, or the name of the file that the user's own is in.
    pub fn collector_name(&self) -> &str {
        self.user
            .as_ref()
            .and_then(|user| user.path.rsplit('/').next())
            .unwrap_or(self.collector.name())
    }

    /// Of a whole collection, or of a minor one.
    pub fn phase_names(&self, is_minor: bool) -> Vec<String> {
        let built_in =
            self.collector.phases(is_minor).iter().filter(|&&phase| phase != abi::Phase::Named);
        let user = self.user.iter().flat_map(|user| &user.phases).map(|&name| self.literal(name));
        user.chain(built_in.map(|phase| phase.name().into())).collect()
    }

    /// The text of a string in the program's data.
    pub(crate) fn literal(&self, string: Value) -> String {
        let bytes = self.bytes_at(string.target().unwrap_or_default());
        let shape = bytes
            .first_chunk()
            .and_then(|&header| self.layout.shape_of(u64::from_le_bytes(header)));
        let text = shape.and_then(|shape| {
            bytes.get(shape.prefix_words as usize * 8..)?.get(..shape.length as usize)
        });
        String::from_utf8_lossy(text.unwrap_or_default()).into_owned()
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        let state = self.user.iter().flat_map(|user| &user.state);
        self.functions.iter().flat_map(|function| &function.variables).chain(state)
    }

    pub fn is_optimised(&self) -> bool {
        self.config.optimised != 0
    }

    /// The innermost, where calls are inlined. `None` in the runtime.
    pub fn function_at(&self, pc: Address) -> Option<FunctionId> {
        *self.owners.range(..=pc).next_back()?.1
    }

    /// The function itself, and then each that it is inlined into. The last has the frame.
    pub fn inlining(&self, function: FunctionId) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(Some(function), |&inner| Some(self.function(inner).inlined?.into))
    }

    /// The function whose frame `function` runs in.
    pub fn host(&self, function: FunctionId) -> FunctionId {
        self.inlining(function).last().unwrap_or(function)
    }

    pub fn line_at(&self, pc: Address) -> Option<Line> {
        self.function_at(pc).and(at_or_before(&self.lines, pc)).map(|&(_, line)| line)
    }

    /// The line of the collector that `pc` was compiled from, or else the nearest one before it.
    pub fn runtime_line_at(&self, pc: Address) -> Option<RuntimeLine> {
        let lines = self
            .runtime_lines
            .get_or_init(|| dwarf::read_runtime_lines(&self.bytes).unwrap_or_default());
        let symbol_start =
            at_or_before(&self.symbols, pc).filter(|_| self.function_at(pc).is_none())?.0;
        let before = lines[..lines.partition_point(|(address, _)| *address <= pc)].iter().rev();
        before
            .take_while(|(address, _)| *address >= symbol_start)
            .find_map(|(_, line)| line.clone())
    }

    /// The name of the code at `pc`, and where that code starts.
    pub fn symbol_at(&self, pc: Address) -> Option<(String, Address)> {
        let (start, name) = at_or_before(&self.symbols, pc)?;
        let name = format!("{:#}", rustc_demangle::demangle(name));
        let short: Vec<_> = name.rsplit("::").take(2).collect();
        Some((
            short.into_iter().rev().collect::<Vec<_>>().join("::").replace(['<', '>'], ""),
            *start,
        ))
    }

    /// The text of the call that returns to `return_address`.
    pub fn call_span(&self, return_address: Address) -> Option<Span> {
        let found = self
            .call_sites
            .binary_search_by_key(&return_address.0, |site| site.return_address.into());
        Some(self.places.get(self.call_sites[found.ok()?].place as usize)?.span)
    }

    pub fn text(&self, span: Span) -> &str {
        self.source.get(span.range()).unwrap_or_default()
    }

    pub(crate) fn symbol(&self, name: &str) -> Result<Address> {
        let found = self.symbols.iter().find(|(_, symbol)| symbol == name);
        found
            .map(|(address, _)| *address)
            .ok_or_else(|| unreadable("it was not compiled for tracing"))
    }

    /// The file's bytes from `address` to the end of its segment.
    pub(crate) fn bytes_at(&self, address: Address) -> &[u8] {
        from_address(&self.bytes, &self.segments, address)
    }

    pub(crate) fn executable(&self) -> &[u8] {
        &self.bytes
    }

    /// The address whose variables are those that the code at `pc` sees.
    pub(crate) fn home_of(&self, pc: Address) -> Address {
        let after = self.detours.partition_point(|detour| u64::from(detour.low) <= pc.0);
        let detour = self.detours[..after].last().filter(|detour| pc.0 < detour.high.into());
        detour.map_or(pc, |detour| Address(detour.home.into()))
    }

    pub(crate) fn temporaries_at(
        &self,
        function: FunctionId,
        pc: Address,
    ) -> impl Iterator<Item = &Temporary> {
        let up_to = |address: u64| {
            self.temporaries.partition_point(|temporary| u64::from(temporary.low) <= address)
        };
        let first = self.function(self.host(function)).extent().start;
        let begun = &self.temporaries[up_to(first.min(pc).0)..up_to(pc.0)];
        begun.iter().filter(move |temporary| pc.0 < temporary.high.into())
    }

    /// How the frame is found at `pc`, by the call-frame information.
    pub(crate) fn frame_rule(&self, pc: Address) -> Option<dwarf::FrameRule> {
        dwarf::frame_rule(&self.bytes, pc)
    }
}

/// An inlined copy comes after its host, and takes its part of the code from it.
fn owners(functions: &[Function]) -> BTreeMap<Address, Option<FunctionId>> {
    let mut owners = BTreeMap::new();
    for (index, function) in functions.iter().enumerate() {
        for range in function.code.iter() {
            let after = owners.range(..=range.end).next_back().and_then(|(_, owner)| *owner);
            owners.extend([(range.end, after), (range.start, Some(FunctionId(index)))]);
        }
    }
    owners
}

fn at_or_before<T>(sorted: &[(Address, T)], address: Address) -> Option<&(Address, T)> {
    sorted[..sorted.partition_point(|(start, _)| *start <= address)].last()
}

fn from_address<'a>(
    bytes: &'a [u8],
    segments: &[(Range<u64>, usize)],
    address: Address,
) -> &'a [u8] {
    let segment = segments.iter().find(|(range, _)| range.contains(&address.0));
    let found = segment.and_then(|(range, offset)| {
        bytes
            .get(*offset..)?
            .get((address.0 - range.start) as usize..(range.end - range.start) as usize)
    });
    found.unwrap_or_default()
}

fn section<'a>(elf: &ElfFile64<'a>, name: &str) -> &'a [u8] {
    elf.section_by_name(name).and_then(|section| section.data().ok()).unwrap_or_default()
}

fn records<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytemuck::pod_collect_to_vec(bytes)
}

fn unreadable(why: &str) -> Error {
    Error::Unreadable(why.into())
}
