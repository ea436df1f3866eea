//! The file as a row of checksummed records, and compression.

use super::damaged;
use crate::{Error, Result};
use std::io::{self, Read, Write};
use std::ops::Range;

/// As PNG's, it catches a file whose line ends have been converted.
pub const MAGIC: &[u8; 12] = b"\x89GTRACE\r\n\x1a\n\0";
const VERSION: u32 = 2;
/// Kind, length, the payload's checksum, and the checksum of those three.
const RECORD_HEADER_BYTES: usize = 16;
const COMPRESSION_LEVEL: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Program = 1,
    Block = 2,
    End = 3,
}

pub fn write_start(out: &mut dyn Write) -> io::Result<u64> {
    out.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat()).map(|()| MAGIC.len() as u64 + 4)
}

/// Returns how many bytes that took.
pub fn write_record(out: &mut dyn Write, kind: Kind, payload: &[u8]) -> io::Result<u64> {
    let length = u32::try_from(payload.len())
        .map_err(|_| io::Error::other("one state is too large to record"))?;
    let header = [kind as u32, length, crc32fast::hash(payload)].map(u32::to_le_bytes).concat();
    out.write_all(&[&header[..], &crc32fast::hash(&header).to_le_bytes(), payload].concat())?;
    Ok((RECORD_HEADER_BYTES + payload.len()) as u64)
}

/// `None` if the file ends before it says.
pub fn format(file: &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(*file.get(MAGIC.len()..)?.first_chunk()?))
}

/// Where each whole record's payload lies. A last one that is cut short is left out, and so is
/// one of a kind that a later release has added.
pub fn records(file: &[u8]) -> Result<Vec<(Kind, Range<usize>)>> {
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
    if !file.starts_with(MAGIC) && (file.is_empty() || !MAGIC.starts_with(file)) {
        return Err(Error::Recording("this is not a Garter recording".into()));
    }
    match format(file) {
        None | Some(1..=VERSION) => {}
        Some(other) => {
            let advice = format!(
                "this is a recording of format {other}, and this Garter reads up to format {VERSION}: upgrade Garter"
            );
            return Err(if other > VERSION {
                Error::Recording(advice)
            } else {
                damaged("there is no format 0")
            });
        }
    }
    let (mut records, mut at) = (Vec::new(), MAGIC.len() + 4);
    while let [Some(kind), Some(length), Some(checksum), Some(own_checksum)] =
        [0, 4, 8, 12].map(|offset| word(at + offset))
    {
        let payload = at + RECORD_HEADER_BYTES..at + RECORD_HEADER_BYTES + length as usize;
        let is_sound = crc32fast::hash(&file[at..at + 12]) == own_checksum;
        let kind =
            [Kind::Program, Kind::Block, Kind::End].into_iter().find(|known| *known as u32 == kind);
        match file.get(payload.clone()) {
            None if is_sound => break,
            Some(bytes) if is_sound && crc32fast::hash(bytes) == checksum => {
                records.extend(kind.map(|kind| (kind, payload.clone())))
            }
            // A crash can leave a file longer than what reached the disk.
            _ if file.last() == Some(&0)
                && file[payload.end.min(file.len()).max(at)..].iter().all(|&byte| byte == 0)
                && kind != Some(Kind::End) =>
            {
                break;
            }
            _ => return Err(damaged(format!("the checksum of the record at byte {at} is wrong"))),
        }
        at = payload.end;
    }
    Ok(records)
}

pub fn compress(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, COMPRESSION_LEVEL).expect("compressing in memory cannot fail")
}

/// Whatever the data claims, the result is at most `most_bytes`.
pub fn decompress(bytes: &[u8], most_bytes: usize) -> Result<Vec<u8>> {
    let mut plain = Vec::new();
    let read = zstd::stream::read::Decoder::with_buffer(bytes)
        .and_then(|decoder| decoder.take(most_bytes as u64 + 1).read_to_end(&mut plain));
    match read {
        Ok(length) if length <= most_bytes => Ok(plain),
        _ => Err(damaged("some of it does not decompress")),
    }
}
