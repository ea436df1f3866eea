//! Reads an executable's records into this build's structs, matching their fields by name.
//!
//! A field that the executable lacks is zero, and one that this build lacks is passed over.

use super::text::{Description, wrong};
use crate::Result;
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::Range;

/// No record is near this size.
const MOST_RECORD_BYTES: u64 = 1 << 16;

pub struct Reader<T> {
    /// The size of one in the executable.
    pub stride_bytes: usize,
    /// Where bytes are in the executable's record, and where they start in ours.
    copies: Vec<(Range<usize>, usize)>,
    record: PhantomData<T>,
}

impl<T: Pod> Reader<T> {
    /// `name` is that of `T`.
    pub fn new(theirs: Description, name: &str) -> Result<Reader<T>> {
        if theirs.is_current() {
            let stride_bytes = size_of::<T>();
            return Ok(Reader {
                stride_bytes,
                copies: vec![(0..stride_bytes, 0)],
                record: PhantomData,
            });
        }
        let (ours, stride_bytes) = (Description::current(), bytes_of(theirs, name)?.end);
        let mut copies = Vec::new();
        for key in ours.leaves(name).into_iter().filter(|key| theirs.has(key)) {
            let (from, to) = (bytes_of(theirs, key)?, bytes_of(ours, key)?);
            if from.end > stride_bytes {
                return Err(wrong(key));
            }
            copies.push((from.start..from.start + from.len().min(to.len()), to.start));
        }
        // Neighbours go together, so a record that has not changed is one copy.
        copies.sort_by_key(|(_, to)| *to);
        copies.dedup_by(|(next, next_to), (from, to)| {
            let adjoins = from.end == next.start && *to + from.len() == *next_to;
            from.end = if adjoins { next.end } else { from.end };
            adjoins
        });
        if stride_bytes == 0 {
            return Err(wrong(name));
        }
        Ok(Reader { stride_bytes, copies, record: PhantomData })
    }

    /// `None` if `bytes` are too few.
    pub fn one(&self, bytes: &[u8]) -> Option<T> {
        let (bytes, mut record) = (bytes.get(..self.stride_bytes)?, T::zeroed());
        for (from, to) in &self.copies {
            bytemuck::bytes_of_mut(&mut record)[*to..][..from.len()]
                .copy_from_slice(&bytes[from.clone()]);
        }
        Some(record)
    }

    pub fn all(&self, bytes: &[u8]) -> Vec<T> {
        bytes.chunks(self.stride_bytes).filter_map(|bytes| self.one(bytes)).collect()
    }
}

/// Of a field, within its record.
pub fn bytes_of(description: Description, key: &str) -> Result<Range<usize>> {
    let [offset, size] = description.numbers(key, MOST_RECORD_BYTES)?;
    Ok(offset as usize..(offset + size) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use garter_runtime::abi::Detour;

    fn read(text: &str, bytes: &[u8]) -> Result<Vec<Detour>> {
        Ok(Reader::new(Description::parse(text).description(), "Detour")?.all(bytes))
    }

    #[test]
    fn fields_are_found_by_name_whatever_their_order_and_size() {
        let text = "Detour = 0 8\nDetour.home = 0 2\nDetour.gone = 2 2\nDetour.low = 4 4";
        let all = read(text, &[1, 0, 9, 9, 2, 0, 0, 0, 3, 0, 9, 9, 4, 0, 0, 0]).unwrap();
        assert_eq!(all, [Detour { low: 2, high: 0, home: 1 }, Detour { low: 4, high: 0, home: 3 }]);
    }

    #[test]
    fn a_field_outside_its_record_is_an_error() {
        assert!(read("Detour = 0 4\nDetour.low = 2 4", &[0; 8]).is_err());
        assert!(read("Detour = 0 0", &[0; 8]).is_err());
    }
}
