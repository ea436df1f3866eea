//! An executable's bytes, by section and by the address that they are loaded at.

use crate::{Error, Result};
use garter_runtime::abi::{Address, Slice};
use object::{Object, ObjectSection, ObjectSegment, read::elf::ElfFile64};
use std::ops::Range;

/// Each loaded range of addresses, and where it starts in the file.
pub struct Segments(Vec<(Range<u64>, usize)>);

impl Segments {
    pub fn of(elf: &ElfFile64) -> Result<Segments> {
        let placed = elf.segments().map(|segment| {
            let (address, (offset, size)) = (segment.address(), segment.file_range());
            let end = address.saturating_add(size);
            (end < 1 << 32 && offset <= elf.data().len() as u64)
                .then_some((address..end, offset as usize))
        });
        let all: Option<_> = placed.collect();
        all.map(Segments).ok_or_else(|| unreadable("a segment is out of bounds"))
    }

    /// The bytes of `file` from `address` to the end of its segment.
    pub fn bytes_at<'a>(&self, file: &'a [u8], address: Address) -> &'a [u8] {
        let segment = self.0.iter().find(|(range, _)| range.contains(&address.0));
        let found = segment.and_then(|(range, offset)| {
            let wanted = (address.0 - range.start) as usize..(range.end - range.start) as usize;
            file.get(*offset..)?.get(wanted)
        });
        found.unwrap_or_default()
    }

    pub fn table<'a>(&self, file: &'a [u8], slice: Slice, item_bytes: usize) -> Result<&'a [u8]> {
        let whole = self.bytes_at(file, slice.start()).get(..slice.length as usize * item_bytes);
        whole.ok_or_else(|| unreadable("a table is cut short"))
    }
}

pub fn section<'a>(elf: &ElfFile64<'a>, name: &str) -> &'a [u8] {
    elf.section_by_name(name).and_then(|section| section.data().ok()).unwrap_or_default()
}

pub fn unreadable(why: &str) -> Error {
    Error::Unreadable(why.into())
}
