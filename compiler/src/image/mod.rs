//! Adds a program's code, data, symbols and DWARF to the runtime's executable.

mod data;
mod dwarf;
mod dwarf_types;
mod extents;
mod locations;

use crate::runtime_image::RuntimeImage;
use crate::ssa::Program;
use crate::x86::Listing;
use crate::{Dialect, Options, Purpose, Source};
use garter_runtime::DESCRIPTION;
use garter_runtime::abi::memory_map::PAGE_BYTES;
use garter_runtime::abi::{
    DESCRIPTION_SECTION, DETOURS_SECTION, SOURCES_SECTION, STEPS_SECTION, TEMPORARIES_SECTION,
};
use object::build::elf::{Builder, SectionData, SectionId};
use object::elf;

pub fn link(
    runtime: &RuntimeImage,
    program: &Program,
    mut listing: Listing,
    source: &Source,
    options: &Options,
) -> Vec<u8> {
    let mut elf = Builder::read(runtime.bytes).expect("the runtime is an ELF file");
    let data = data::build(program, &listing, source, options);
    load(&mut elf, ".garter.data", data, elf::SHF_ALLOC);
    let code = std::mem::take(&mut listing.code);
    let text = load(&mut elf, ".garter.text", code, elf::SHF_ALLOC | elf::SHF_EXECINSTR);

    if options.purpose == Purpose::Run {
        elf.sections
            .iter_mut()
            .for_each(|section| section.delete = section.name.starts_with(b".debug"));
    } else {
        add_symbols(&mut elf, program, &listing, text);
        let dialects: Vec<_> = Dialect::ALL.iter().map(|dialect| format!("{dialect:?}")).collect();
        let description = format!("{DESCRIPTION}names.Dialect = {}\n", dialects.join(" "));
        set_section(&mut elf, DESCRIPTION_SECTION, description.into());
        let existing = |name: &str| match find(&elf, name).map(|id| &elf.sections.get(id).data) {
            Some(SectionData::Data(bytes)) => bytes.to_vec(),
            _ => Vec::new(),
        };
        for (name, bytes) in dwarf::append(existing, program, &listing, source, options) {
            set_section(&mut elf, name, bytes);
        }
    }
    if options.purpose == Purpose::Trace {
        let sources =
            garter_runtime::SOURCES.iter().flat_map(|(path, text)| [path, "\0", text, "\0"]);
        set_section(&mut elf, SOURCES_SECTION, sources.collect::<String>().into());
        let placed = program.functions.iter().zip(&listing.functions).zip(&listing.homes);
        for ((function, placed), homes) in placed {
            listing.temporaries.extend(locations::live_values(function, placed, homes));
        }
        listing.temporaries.sort_by_key(|temporary| temporary.low);
        set_section(&mut elf, STEPS_SECTION, bytemuck::cast_slice(&listing.steps).to_vec());
        set_section(
            &mut elf,
            TEMPORARIES_SECTION,
            bytemuck::cast_slice(&listing.temporaries).to_vec(),
        );
        set_section(&mut elf, DETOURS_SECTION, bytemuck::cast_slice(&listing.detours).to_vec());
    }
    let mut bytes = Vec::new();
    elf.write(&mut bytes).expect("the sections and segments agree");
    bytes
}

/// Fills one of the runtime's placeholder sections, and moves its segment after all the others.
fn load(elf: &mut Builder, name: &str, bytes: Vec<u8>, flags: elf::SectionFlags) -> SectionId {
    let end = elf.segments.iter().map(|segment| segment.p_offset + segment.p_filesz).max();
    let (offset, size) = (end.unwrap_or(0).next_multiple_of(PAGE_BYTES), bytes.len() as u64);
    let id = set_section(elf, name, bytes);
    let section = elf.sections.get_mut(id);
    (section.sh_offset, section.sh_size, section.sh_flags) = (offset, size, flags);
    for segment in elf.segments.iter_mut().filter(|segment| segment.sections.contains(&id)) {
        (segment.p_offset, segment.p_filesz, segment.p_memsz) = (offset, size, size);
    }
    id
}

fn add_symbols(elf: &mut Builder, program: &Program, listing: &Listing, text: SectionId) {
    for (index, (function, placed)) in program.functions.iter().zip(&listing.functions).enumerate()
    {
        let symbol = elf.symbols.add();
        symbol.name = function.own_frame().name.as_bytes().to_vec().into();
        symbol.section = Some(text);
        symbol
            .set_st_info(if index == 0 { elf::STB_GLOBAL } else { elf::STB_LOCAL }, elf::STT_FUNC);
        (symbol.st_value, symbol.st_size) = (placed.code.start.into(), placed.code.len() as u64);
    }
}

fn set_section(elf: &mut Builder, name: &str, bytes: Vec<u8>) -> SectionId {
    let id = find(elf, name).unwrap_or_else(|| {
        let section = elf.sections.add();
        section.name = name.as_bytes().to_vec().into();
        (section.sh_type, section.sh_addralign) = (elf::SHT_PROGBITS, 1);
        section.id()
    });
    elf.sections.get_mut(id).data = SectionData::Data(bytes.into());
    id
}

fn find(elf: &Builder, name: &str) -> Option<SectionId> {
    elf.sections
        .iter()
        .find(|section| *section.name == *name.as_bytes())
        .map(|section| section.id())
}
