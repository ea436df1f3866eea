//! Converts between addresses and the byte offsets into the heap that the collector uses.

use crate::abi::memory_map::HEAP;
use crate::abi::{Address, Value, WORD_BYTES};
use crate::heap::Heap;

/// The first of `words` words at this byte offset, if they are all in the heap.
pub fn heap_address(offset: Value, words: u64) -> Option<Address> {
    let bytes = u64::try_from(offset.as_number()?).ok()?;
    let fits = bytes % WORD_BYTES == 0 && bytes / WORD_BYTES + words <= heap().size_words();
    fits.then(|| HEAP.plus_bytes(bytes as i64))
}

pub fn offset_of(address: Address) -> Value {
    Value((address.0 - HEAP.0) << 1)
}

/// This heap never grows, so a new `Heap` is as good as the first: all it needs is in the state.
pub fn heap() -> Heap {
    Heap::new()
}
