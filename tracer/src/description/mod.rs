//! How to read one executable's memory: its tags, layouts, tables and collector.
//!
//! An executable carries its description, and everything in it is found by name. Only this module,
//! `program` and `snapshot` read one. Above them, nothing knows an offset, a tag or a collector's name.

mod collector;
mod encoding;
mod records;
mod runtime;
mod text;

pub use collector::{CollectorTraits, Space};
pub use encoding::{Encoding, HeapOffset};
pub(crate) use records::Reader;
pub(crate) use runtime::Runtime;
pub(crate) use text::Description;
