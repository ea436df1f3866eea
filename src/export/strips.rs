//! A PNG's pixels as a zlib stream, in strips that the next slide can use again.
//!
//! Each strip is compressed by itself and ends on a whole byte, so strips can be joined as they are.

use crate::view::paint::picture::raster::{Drawing, Pixel};
use std::io;
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateFlush};

const STRIP_ROWS: usize = 16;
/// The next level makes files a third smaller, and takes twice as long.
const FASTEST_LEVEL: i32 = 1;
/// It names that level and this window. `files::signatures` looks for it.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const WINDOW_BITS: u8 = 15;
const CHECKSUM_OF_NOTHING: u32 = 1;
/// Letters repeat exactly and colours are flat, so PNG's filters would only make the file larger.
const NO_FILTER: u8 = 0;
const RGB_BYTES: usize = 3;
/// More than the empty block that ends a strip.
const FLUSH_BYTES: usize = 16;

/// Keeps the strips of the last picture.
pub struct Strips {
    strips: Vec<Strip>,
    deflate: Deflate,
    /// Room for one strip, before and after compression.
    plain: Vec<u8>,
    compressed: Vec<u8>,
}

#[derive(Default)]
struct Strip {
    compressed: Vec<u8>,
    plain_bytes: u64,
    checksum: u32,
}

impl Default for Strips {
    fn default() -> Strips {
        let deflate = Deflate::new(FASTEST_LEVEL, false, WINDOW_BITS);
        Strips { strips: Vec::new(), deflate, plain: Vec::new(), compressed: Vec::new() }
    }
}

impl Strips {
    /// As 8-bit RGB. It must be given every picture that the changes are counted from.
    pub fn compress(&mut self, Drawing { pixmap, changes }: &Drawing) -> io::Result<Vec<u8>> {
        let width = pixmap.width() as usize;
        let pixels = pixmap.data().as_chunks().0.chunks(STRIP_ROWS * width);
        self.strips.resize_with(pixels.len(), Strip::default);
        for (index, (pixels, changes)) in pixels.zip(changes.chunks(STRIP_ROWS)).enumerate() {
            if changes.iter().any(|columns| !columns.is_empty()) {
                self.take_rows(pixels, width);
                self.strips[index] = self.strip(DeflateFlush::SyncFlush)?;
            }
        }
        self.joined()
    }

    fn take_rows(&mut self, pixels: &[Pixel], width: usize) {
        let row_bytes = 1 + RGB_BYTES * width;
        self.plain.resize(pixels.len() / width * row_bytes, 0);
        for (bytes, row) in self.plain.chunks_mut(row_bytes).zip(pixels.chunks(width)) {
            bytes[0] = NO_FILTER;
            drop_alpha(row, &mut bytes[1..]);
        }
    }

    fn strip(&mut self, flush: DeflateFlush) -> io::Result<Strip> {
        let room = zlib_rs::compress_bound(self.plain.len()) + FLUSH_BYTES;
        self.compressed.resize(room.max(self.compressed.len()), 0);
        self.deflate.reset();
        let status = self.deflate.compress(&self.plain, &mut self.compressed, flush);
        status.map_err(|error| io::Error::other(error.as_str()))?;
        Ok(Strip {
            compressed: self.compressed[..self.deflate.total_out() as usize].into(),
            plain_bytes: self.plain.len() as u64,
            checksum: adler32(CHECKSUM_OF_NOTHING, &self.plain),
        })
    }

    fn joined(&mut self) -> io::Result<Vec<u8>> {
        self.plain.clear();
        let end = self.strip(DeflateFlush::Finish)?;
        let (mut parts, mut checksum) = (vec![&ZLIB_HEADER[..]], CHECKSUM_OF_NOTHING);
        for strip in self.strips.iter().chain([&end]) {
            parts.push(&strip.compressed);
            checksum = adler32_combine(checksum, strip.checksum, strip.plain_bytes);
        }
        let checksum = checksum.to_be_bytes();
        parts.push(&checksum);
        Ok(parts.concat())
    }
}

/// Four bytes are quicker to copy than three, so each pixel is written over the alpha of the one before.
fn drop_alpha(row: &[Pixel], rgb: &mut [u8]) {
    const AT_ONCE: usize = 8;
    let (groups, rest) = row.as_chunks::<AT_ONCE>();
    let (rgb_groups, rgb_rest) = rgb.as_chunks_mut::<{ RGB_BYTES * AT_ONCE }>();
    for ([most @ .., last], rgb) in groups.iter().zip(rgb_groups) {
        for (index, pixel) in most.iter().enumerate() {
            rgb[RGB_BYTES * index..][..pixel.len()].copy_from_slice(pixel);
        }
        rgb[RGB_BYTES * most.len()..].copy_from_slice(&last[..RGB_BYTES]);
    }
    for (pixel, rgb) in rest.iter().zip(rgb_rest.chunks_mut(RGB_BYTES)) {
        rgb.copy_from_slice(&pixel[..RGB_BYTES]);
    }
}

#[cfg(test)]
mod tests {
    use crate::export::stills::png;

    #[test]
    fn noise_is_read_back_whatever_its_size() {
        let mut random = fastrand::Rng::with_seed(1);
        // Bytes from 144 up take the most room, and the widest strip is larger than the window.
        for (width, height) in [(1, 1), (8, 16), (301, 301), (5003, 17)] {
            let mut pixmap = tiny_skia::Pixmap::new(width, height).unwrap();
            pixmap.data_mut().fill_with(|| random.u8(144..));
            let mut decoder = png::Decoder::new(std::io::Cursor::new(png(&pixmap, None).unwrap()));
            decoder.ignore_checksums(false);
            let mut read = vec![0; (3 * width * height) as usize];
            decoder.read_info().unwrap().next_frame(&mut read).unwrap();
            assert!(read.chunks(3).eq(pixmap.data().chunks(4).map(|pixel| &pixel[..3])));
        }
    }
}
