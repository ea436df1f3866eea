//! A PNG's pixels as a zlib stream (RFC 1950 and 1951), in strips that the next slide can use again.
//!
//! Each row is stored as its difference from the row above, which is mostly zeros. Runs of one difference
//! are all that is compressed, with the fixed Huffman codes. A strip ends on a whole byte and copies
//! nothing from another, so strips can be joined as they are.

use super::Bits;
use crate::system::slices::common_prefix;
use crate::view::paint::picture::raster::{Drawing, Pixel};

const STRIP_ROWS: usize = 8;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// The three bits that begin a block.
const FIXED_CODES_BLOCK: u32 = 0b010;
const STORED_BLOCK: u32 = 0b000;
const LAST_STORED_BLOCK: u8 = 0b001;
/// What follows those in a stored block of no bytes.
const NOTHING_STORED: [u8; 4] = [0, 0, 0xff, 0xff];
const END_OF_BLOCK: usize = 256;
const SHORTEST_COPY: usize = 3;
const LONGEST_COPY: usize = 258;
/// The codes of the distances 1 and 3, in the order that their bits are written.
const FROM_LAST_BYTE: Code = (0b00000, 5);
const FROM_LAST_PIXEL: Code = (0b01000, 5);
/// PNG's name for the difference from the row above.
const UP_FILTER: u8 = 2;
const ADLER_MODULUS: u64 = 65521;

/// Some bits, and how many there are.
type Code = (u32, u32);

/// Keeps the strips of the last picture.
#[derive(Default)]
pub struct Compressor(Vec<Strip>);

/// Adler-32 is the sum of the bytes, and their sum with each weighted by its distance from the stream's
/// end. So each strip has its own share of both, and zeros add nothing.
#[derive(Default)]
struct Strip {
    bytes: Vec<u8>,
    sum: u64,
    weighted_sum: u64,
}

struct StripWriter {
    bits: Bits,
    strip: Strip,
    /// Of the whole stream, before compression.
    bytes_left: u64,
}

impl Compressor {
    /// As 8-bit RGB. It must be given every picture that the changes are counted from.
    pub fn compress(&mut self, Drawing { pixmap, changes }: &Drawing) -> Vec<u8> {
        let (width, height) = (pixmap.width() as usize, pixmap.height() as usize);
        let (rows, black): (Vec<&[Pixel]>, _) =
            (pixmap.data().as_chunks().0.chunks(width).collect(), vec![[0, 0, 0, u8::MAX]; width]);
        let bytes_from = |row: usize| ((height - row) * (1 + 3 * width)) as u64;
        self.0.resize_with(height.div_ceil(STRIP_ROWS), Strip::default);
        for (strip, top) in self.0.iter_mut().zip((0..).step_by(STRIP_ROWS)) {
            let bottom = height.min(top + STRIP_ROWS);
            // A strip depends on the row above it too.
            if changes[top.saturating_sub(1)..bottom].iter().any(|columns| !columns.is_empty()) {
                let mut writer = StripWriter::new(bytes_from(top));
                for y in top..bottom {
                    writer.row(rows[y], if y == 0 { &black } else { rows[y - 1] });
                }
                *strip = writer.finish();
            }
        }
        self.joined(bytes_from(0))
    }

    fn joined(&self, plain_bytes: u64) -> Vec<u8> {
        let (mut sum, mut weighted_sum) = (1, plain_bytes);
        let mut parts = vec![&ZLIB_HEADER[..]];
        for strip in &self.0 {
            parts.push(&strip.bytes);
            sum += strip.sum;
            weighted_sum += strip.weighted_sum % ADLER_MODULUS;
        }
        let checksum = [weighted_sum, sum].map(|it| ((it % ADLER_MODULUS) as u16).to_be_bytes());
        parts.extend([&[LAST_STORED_BLOCK][..], &NOTHING_STORED, checksum.as_flattened()]);
        parts.concat()
    }
}

impl StripWriter {
    fn new(bytes_left: u64) -> StripWriter {
        let mut bits = Bits::default();
        bits.push(FIXED_CODES_BLOCK, 3);
        StripWriter { bits, strip: Strip::default(), bytes_left }
    }

    fn row(&mut self, row: &[Pixel], above: &[Pixel]) {
        self.symbol(UP_FILTER.into());
        self.strip.sum += u64::from(UP_FILTER);
        self.strip.weighted_sum += u64::from(UP_FILTER) * self.bytes_left;
        self.bytes_left -= 1;
        let mut x = 0;
        while x < row.len() {
            let (first, start) = (difference(row[x], above[x]), x);
            x += 1;
            if first == 0 {
                x += common_prefix(&row[x..], &above[x..]);
            } else {
                while x < row.len() && difference(row[x], above[x]) == first {
                    x += 1;
                }
            }
            let [red, green, blue, _] = first.to_le_bytes();
            self.run([red, green, blue], x - start);
            self.add_to_checksum([red, green, blue], (x - start) as u64);
        }
    }

    /// Writes the first byte or pixel, and copies the rest from that.
    #[inline(always)]
    fn run(&mut self, pixel: [u8; 3], count: usize) {
        if pixel == [0; 3] && count > 1 {
            self.symbol(0);
            let left = self.copy(3 * count - 1, FROM_LAST_BYTE);
            (0..left).for_each(|_| self.symbol(0));
        } else {
            let code = |at: usize| FIXED_CODES[usize::from(pixel[at])];
            self.write(followed_by(followed_by(code(0), code(1)), code(2)));
            // The longest copy is a whole number of pixels, so nothing is left over.
            self.copy(3 * count - 3, FROM_LAST_PIXEL);
        }
    }

    /// Returns how many bytes were left over, being too few to copy.
    #[inline(always)]
    fn copy(&mut self, mut bytes: usize, distance: Code) -> usize {
        while bytes >= SHORTEST_COPY {
            let length = bytes.min(LONGEST_COPY);
            self.write(followed_by(length_code(length), distance));
            bytes -= length;
        }
        bytes
    }

    #[inline(always)]
    fn symbol(&mut self, symbol: usize) {
        self.write(FIXED_CODES[symbol]);
    }

    #[inline(always)]
    fn write(&mut self, (code, bits): Code) {
        self.bits.push(code, bits);
    }

    /// Each byte weighs one less than the byte before, so each pixel weighs three less.
    #[inline(always)]
    fn add_to_checksum(&mut self, pixel: [u8; 3], count: u64) {
        let [red, green, blue] = [pixel[0] as u64, pixel[1] as u64, pixel[2] as u64];
        let sum = red + green + blue;
        let of_first = sum * self.bytes_left - green - 2 * blue;
        self.strip.sum += count * sum;
        self.strip.weighted_sum += count * of_first - 3 * sum * (count * (count - 1) / 2);
        self.bytes_left -= 3 * count;
    }

    fn finish(mut self) -> Strip {
        self.symbol(END_OF_BLOCK);
        // A stored block's length starts on a whole byte.
        self.bits.push(STORED_BLOCK, 3);
        let mut bytes = self.bits.into_bytes();
        bytes.extend(NOTHING_STORED);
        Strip { bytes, ..self.strip }
    }
}

/// Channel by channel, wrapping round. The result's lowest byte is red, and it has no alpha.
fn difference(pixel: Pixel, above: Pixel) -> u32 {
    let of =
        |channel: usize| u32::from(pixel[channel].wrapping_sub(above[channel])) << (8 * channel);
    of(0) | of(1) | of(2)
}

fn followed_by((first, first_bits): Code, (second, second_bits): Code) -> Code {
    (first | second << first_bits, first_bits + second_bits)
}

/// The table of lengths in section 3.2.5.
#[inline(always)]
fn length_code(length: usize) -> Code {
    if length == LONGEST_COPY {
        return FIXED_CODES[285];
    }
    let excess = (length - SHORTEST_COPY) as u32;
    let extra_bits = (excess | 4).ilog2() - 2;
    let symbol = 257 + 4 * extra_bits + (excess >> extra_bits);
    followed_by(FIXED_CODES[symbol as usize], (excess & ((1 << extra_bits) - 1), extra_bits))
}

/// Each symbol's code, from section 3.2.6. A code is written from its highest bit.
static FIXED_CODES: [Code; 288] = {
    let (mut codes, mut symbol) = ([(0, 0); 288], 0u32);
    while symbol < 288 {
        let (code, bits) = match symbol {
            0..144 => (0b0011_0000 + symbol, 8),
            144..256 => (0b1_1001_0000 + symbol - 144, 9),
            256..280 => (symbol - 256, 7),
            _ => (0b1100_0000 + symbol - 280, 8),
        };
        codes[symbol as usize] = (code.reverse_bits() >> (u32::BITS - bits), bits);
        symbol += 1;
    }
    codes
};

#[cfg(test)]
mod tests {
    use crate::export::stills::png;

    #[test]
    fn runs_of_every_length_are_read_back() {
        let (mut random, side) = (fastrand::Rng::with_seed(1), 301);
        let mut pixmap = tiny_skia::Pixmap::new(side as u32, side as u32).unwrap();
        for is_blank in [true, false] {
            for (y, row) in pixmap.data_mut().as_chunks_mut().0.chunks_mut(side).enumerate() {
                let [red, green, blue, _] = random.u32(..).to_le_bytes();
                row.fill(if is_blank { [7, 8, 9, 255] } else { [red, green, blue, 255] });
                row[y] = [green, blue, red, 255];
            }
            let mut decoder = png::Decoder::new(std::io::Cursor::new(png(&pixmap, None).unwrap()));
            decoder.ignore_checksums(false);
            let mut read = vec![0; 3 * side * side];
            decoder.read_info().unwrap().next_frame(&mut read).unwrap();
            assert!(read.chunks(3).eq(pixmap.data().chunks(4).map(|pixel| &pixel[..3])));
        }
    }
}
