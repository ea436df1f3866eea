//! A program's source, functions, tables and collector, and what can be looked up in them.

use super::dwarf::{self, Line, RuntimeLine};
use super::elf::{Segments, unreadable};
use super::functions::{Function, FunctionId, Place, Variable};
use super::sites::{Site, SiteId, Sites};
use crate::Result;
use crate::description::{CollectorTraits, Encoding, Runtime};
use garter_runtime::abi::{
    self, Address, CallSite, Detour, Entry, Notation, Span, Temporary, Value,
};
use std::{collections::BTreeMap, sync::OnceLock};

pub struct Program {
    pub path: String,
    pub user: Option<UserCollector>,
    pub encoding: Encoding,
    pub collector: CollectorTraits,
    pub notation: Notation,
    /// The compiler's name for the syntax.
    pub dialect: String,
    /// The size that `--heap` gave.
    pub fixed_heap_words: Option<u64>,
    /// The first is where the program starts.
    pub functions: Vec<Function>,
    pub(crate) runtime: Runtime,
    pub(crate) stack_bytes: u64,
    pub(super) is_optimised: bool,
    /// The program's text, and then any collector's. Every span is in this.
    pub(super) source: String,
    /// The innermost function of the code from each address on.
    pub(super) owners: BTreeMap<Address, Option<FunctionId>>,
    pub(super) bytes: Vec<u8>,
    pub(super) segments: Segments,
    /// In order of address.
    pub(super) symbols: Vec<(Address, String)>,
    pub(super) lines: dwarf::Lines,
    pub(super) runtime_lines: OnceLock<Vec<(Address, Option<RuntimeLine>)>>,
    pub(super) sites: Sites,
    pub(super) temporaries: Vec<Temporary>,
    pub(super) detours: Vec<Detour>,
    pub(super) call_sites: Vec<CallSite>,
    pub(super) places: Vec<abi::Place>,
}

/// A collector of the user's own.
pub struct UserCollector {
    pub path: String,
    /// Its spans count from here.
    pub source_start: u32,
    pub state: Vec<Variable>,
    pub(super) phases: Vec<Value>,
    /// Those that it defines, each with the index of its heading's place.
    pub(super) entries: Vec<(Entry, u32)>,
}

impl UserCollector {
    pub fn defines(&self, entry: Entry) -> bool {
        self.entries.iter().any(|(defined, _)| *defined == entry)
    }
}

impl Program {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }

    /// The program's own text.
    pub fn source(&self) -> &str {
        let end =
            self.user.as_ref().map_or(self.source.len(), |user| user.source_start as usize - 1);
        &self.source[..end]
    }

    pub fn collector_source(&self) -> Option<&str> {
        self.user.as_ref().map(|user| &self.source[user.source_start as usize..])
    }

    pub fn is_collectors(&self, span: Span) -> bool {
        self.user.as_ref().is_some_and(|user| span.start >= user.source_start)
    }

    /// Where a collector of the user's own defines `entry`, if it does.
    pub fn entry_heading(&self, entry: Entry) -> Option<Span> {
        let (_, place) =
            self.user.as_ref()?.entries.iter().find(|(defined, _)| *defined == entry)?;
        Some(self.places.get(*place as usize)?.span)
    }

    /// A built-in collector's name, or the name of the file that the user's own is in.
    pub fn collector_name(&self) -> &str {
        self.user
            .as_ref()
            .and_then(|user| user.path.rsplit(std::path::is_separator).next())
            .unwrap_or(&self.collector.name)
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
        let bytes = self.bytes_at(self.encoding.target(string).unwrap_or_default());
        let shape = bytes
            .first_chunk()
            .and_then(|&header| self.encoding.header(Value(u64::from_le_bytes(header))));
        let text = shape.and_then(|shape| {
            bytes.get(shape.prefix_words as usize * 8..)?.get(..shape.length as usize)
        });
        String::from_utf8_lossy(text.unwrap_or_default()).into_owned()
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        let state = self.user.iter().flat_map(|user| &user.state);
        self.functions.iter().flat_map(|function| &function.variables).chain(state)
    }

    /// Those that [`Snapshot::variable`](crate::Snapshot::variable) finds in a frame that is at `pc`.
    pub fn variables_at(&self, pc: Address) -> impl Iterator<Item = &Variable> {
        let (function, home) = (self.function_at(pc), self.home_of(pc));
        let sees_state =
            function.is_some_and(|id| self.function(id).is_collectors || id == FunctionId(0));
        let state = self.user.iter().filter(move |_| sees_state).flat_map(|user| &user.state);
        let all = function.into_iter().flat_map(|id| &self.function(id).variables);
        state.chain(all.filter(move |variable| variable.is_in_scope(home)))
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites.all[id.0 as usize]
    }

    pub fn sites_where(&self, wanted: impl Fn(&Site) -> bool) -> Vec<SiteId> {
        (0..)
            .map(SiteId)
            .zip(&self.sites.all)
            .filter(|(_, site)| wanted(site))
            .map(|(id, _)| id)
            .collect()
    }

    pub(crate) fn site_numbered(&self, index: u32) -> Option<SiteId> {
        ((index as usize) < self.sites.all.len()).then_some(SiteId(index))
    }

    pub(crate) fn site_beginning_at(&self, pc: Address) -> Option<SiteId> {
        self.sites.by_begin.get(&pc).copied()
    }

    pub(crate) fn site_resuming_at(&self, pc: Address) -> Option<SiteId> {
        self.sites.by_resume.get(&pc).copied()
    }

    /// The register that the runtime saves at `address`, if there is one.
    pub fn register_name(&self, address: Address) -> Option<&'static str> {
        gimli::X86_64::register_name(gimli::Register(self.runtime.register_at(address)? as u16))
    }

    /// A register's address is the one that the runtime saves it at.
    pub(crate) fn address_of(&self, place: Place, rbp: Address) -> Option<Address> {
        match place {
            Place::Slot(offset) => Some(rbp.plus_bytes(offset)),
            Place::Register(number) => Some(self.runtime.saved_registers.plus_words(number.into())),
            Place::Fixed(address) => Some(address),
            Place::Constant(_) => None,
        }
    }

    /// Whether a collection can happen in the runtime's code of this name.
    pub fn can_collect_in(&self, symbol: &str) -> bool {
        self.runtime.collecting_services.iter().any(|service| service == symbol)
    }

    pub fn is_optimised(&self) -> bool {
        self.is_optimised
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
        self.segments.bytes_at(&self.bytes, address)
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

pub(super) fn at_or_before<T>(sorted: &[(Address, T)], address: Address) -> Option<&(Address, T)> {
    sorted[..sorted.partition_point(|(start, _)| *start <= address)].last()
}
