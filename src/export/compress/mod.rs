//! The compression inside PNG and GIF. The libraries' own compressors visit every pixel of every slide,
//! and that was most of an export's time. These step over what is blank or unchanged.

pub mod deflate;
pub mod lzw;

/// Both formats pack their codes into bytes from the lowest bit up.
#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    waiting: u64,
    waiting_count: u32,
}

impl Bits {
    /// `value` fits in `count` bits, which is at most 32.
    #[inline(always)]
    fn push(&mut self, value: u32, count: u32) {
        self.waiting |= u64::from(value) << self.waiting_count;
        self.waiting_count += count;
        // Writing too much and taking some back is quicker than a branch that cannot be predicted.
        let (length, whole_bytes) = (self.bytes.len(), self.waiting_count / 8);
        self.bytes.extend_from_slice(&self.waiting.to_le_bytes());
        self.bytes.truncate(length + whole_bytes as usize);
        self.waiting >>= 8 * whole_bytes;
        self.waiting_count %= 8;
    }

    /// Zeros fill the last byte.
    fn into_bytes(mut self) -> Vec<u8> {
        self.push(0, 7);
        self.bytes
    }
}
