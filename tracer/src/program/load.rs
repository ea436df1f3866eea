//! Reads a [`Program`] from an executable, and checks what the rest takes on trust.

use super::dwarf;
use super::elf::{Segments, section, unreadable};
use super::functions::{self, Function, FunctionId};
use super::model::{Program, UserCollector};
use super::sites::{Site, SiteKind, Sites};
use crate::Result;
use crate::description::{CollectorTraits, Description, Encoding, Reader, Runtime};
use bytemuck::Pod;
use garter_runtime::abi::{self, Address, Config, Entry, Slice, Span, Value};
use object::{Object, ObjectSymbol, read::elf::ElfFile64};
use std::{collections::BTreeMap, sync::OnceLock};

/// The executable's records, each read as its description has it.
struct Tables<'a> {
    elf: ElfFile64<'a>,
    segments: Segments,
    description: Description<'a>,
}

impl Program {
    /// `bytes` is an executable with its debugging information.
    pub fn load(bytes: Vec<u8>) -> Result<Program> {
        let description = section(&ElfFile64::parse(&bytes[..])?, abi::DESCRIPTION_SECTION);
        if description.is_empty() {
            return Err(unreadable("it has no description"));
        }
        let description = String::from_utf8_lossy(description).into_owned();
        Program::described_by(bytes, &description)
    }

    pub(crate) fn described_by(bytes: Vec<u8>, description: &str) -> Result<Program> {
        let lines = Description::parse(description);
        let (elf, description) = (ElfFile64::parse(&bytes[..])?, lines.description());
        let tables = Tables { segments: Segments::of(&elf)?, elf, description };
        let runtime = Runtime::new(description)?;
        let config: Config = Reader::new(description, "Config")?
            .one(tables.segments.bytes_at(&bytes, runtime.data))
            .ok_or_else(|| unreadable("a table is cut short"))?;
        let is_optimised = config.optimised != 0;
        let ((functions, state), lines) =
            dwarf::read_program(&tables.elf, |unit| functions::read(unit, is_optimised))?;
        let user = UserCollector {
            path: tables.text(config.user.file_name)?,
            source_start: config.user.source_start,
            state,
            phases: tables.values(config.user.phases)?,
            entries: tables.entries(config.user.entries)?,
        };
        let notation = description.codes()?.get(config.notation as usize).copied().flatten();
        let dialect = description.words("names.Dialect")?.nth(config.dialect as usize);
        let program = Program {
            path: tables.text(config.file_name)?,
            source: tables.text(config.source)?,
            user: (user.source_start != 0).then_some(user),
            encoding: Encoding::new(description, config.layout)?,
            collector: CollectorTraits::new(description, config.collector)?,
            notation: notation.ok_or_else(|| unreadable("unknown notation"))?,
            dialect: dialect.ok_or_else(|| unreadable("unknown dialect"))?.into(),
            fixed_heap_words: config.fixed_heap(),
            stack_bytes: config.stack_bytes,
            is_optimised,
            sites: Sites::new(
                description,
                tables.in_section(abi::STEPS_SECTION, "StepSite")?,
                tables.in_section(abi::EVENTS_SECTION, "EventSite")?,
            )?,
            temporaries: tables.in_section(abi::TEMPORARIES_SECTION, "Temporary")?,
            detours: tables.in_section(abi::DETOURS_SECTION, "Detour")?,
            call_sites: tables.in_data(config.call_sites, "CallSite")?,
            places: tables.in_data(config.places, "Place")?,
            symbols: tables.symbols(),
            runtime_lines: OnceLock::new(),
            owners: owners(&functions),
            segments: tables.segments,
            runtime,
            functions,
            lines,
            bytes,
        };
        if program.is_coherent() {
            Ok(program)
        } else {
            Err(unreadable("its tables contradict each other"))
        }
    }

    /// A recording's executable may have been damaged.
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
        let seam =
            |user: &UserCollector| Span { start: user.source_start - 1, end: user.source_start };
        self.sites_where(|site| !is_sound(site)).is_empty()
            && self.source.chars().all(is_plain)
            && self.user.as_ref().map(seam).is_none_or(in_source)
            && self.places.iter().all(|place| in_source(place.span))
            && self.temporaries.iter().all(|temporary| in_source(temporary.span))
            && self.temporaries.is_sorted_by_key(|temporary| temporary.low)
            && self.lines.is_sorted_by_key(|(address, _)| *address)
            && self.functions.iter().all(|function| {
                function.code.is_sorted_by(|a, b| a.end <= b.start)
                    && function.inlined.is_none_or(|inlined| in_source(inlined.call))
            })
    }
}

impl Tables<'_> {
    fn in_section<T: Pod>(&self, name: &str, record: &str) -> Result<Vec<T>> {
        Ok(Reader::new(self.description, record)?.all(section(&self.elf, name)))
    }

    fn in_data<T: Pod>(&self, slice: Slice, record: &str) -> Result<Vec<T>> {
        let reader = Reader::new(self.description, record)?;
        Ok(reader.all(self.segments.table(self.elf.data(), slice, reader.stride_bytes)?))
    }

    fn values(&self, slice: Slice) -> Result<Vec<Value>> {
        self.segments
            .table(self.elf.data(), slice, size_of::<Value>())
            .map(bytemuck::pod_collect_to_vec)
    }

    fn text(&self, slice: Slice) -> Result<String> {
        Ok(String::from_utf8_lossy(self.segments.table(self.elf.data(), slice, 1)?).into_owned())
    }

    /// Those that the collector defines, each with the index of its heading's place.
    fn entries<const N: usize>(&self, table: [[u32; 2]; N]) -> Result<Vec<(Entry, u32)>> {
        let named = self.description.codes()?.into_iter().zip(table);
        let defined = named.filter(|(_, [address, _])| *address != 0);
        Ok(defined.filter_map(|(entry, [_, place])| Some((entry?, place))).collect())
    }

    fn symbols(&self) -> Vec<(Address, String)> {
        let named = self.elf.symbols().filter(|symbol| symbol.section_index().is_some());
        let mut symbols: Vec<_> = named
            .filter_map(|symbol| Some((Address(symbol.address()), symbol.name().ok()?.to_string())))
            .collect();
        symbols.sort();
        symbols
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
