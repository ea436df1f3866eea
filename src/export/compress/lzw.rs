//! A GIF's pixels in LZW (GIF89a, appendix F).
//!
//! LZW writes the code of the longest string that it knows, and then learns that string with one more
//! pixel. Here the strings of a single colour are also listed by length, so a long run is one look-up.

use super::Bits;
use crate::system::slices::run_length;
use rustc_hash::FxHashMap;

type Code = u16;

const PIXEL_BITS: u8 = 8;
/// The codes below this stand for single pixels.
const CLEAR: Code = 1 << PIXEL_BITS;
const END: Code = CLEAR + 1;
const LAST_CODE: Code = 4095;

struct Dictionary {
    /// For each colour, the codes of its runs of 1, 2, 3 … pixels.
    runs: Vec<Vec<Code>>,
    /// The other strings, by their [`key`].
    strings: FxHashMap<u32, Code>,
    newest: Code,
}

/// The result begins with the bits in a pixel, as a frame's data does.
pub fn compress(mut pixels: &[u8]) -> Vec<u8> {
    let (mut bits, mut dictionary) = (Bits::default(), Dictionary::new());
    bits.push(PIXEL_BITS.into(), u8::BITS);
    bits.push(CLEAR.into(), dictionary.code_bits());
    while let Some(&first) = pixels.first() {
        let (code, length) = dictionary.longest_prefix(pixels);
        bits.push(code.into(), dictionary.code_bits());
        pixels = &pixels[length..];
        if dictionary.newest == LAST_CODE {
            bits.push(CLEAR.into(), dictionary.code_bits());
            dictionary.clear();
        } else {
            // The reader widens its codes after the last string as after any other.
            dictionary.learn(code, first, pixels.first().copied().unwrap_or_default());
        }
    }
    bits.push(END.into(), dictionary.code_bits());
    bits.into_bytes()
}

impl Dictionary {
    fn new() -> Dictionary {
        let runs = (0..CLEAR).map(|colour| vec![colour]).collect();
        Dictionary { runs, strings: FxHashMap::default(), newest: END }
    }

    fn clear(&mut self) {
        self.runs.iter_mut().for_each(|runs| runs.truncate(1));
        self.strings.clear();
        self.newest = END;
    }

    fn code_bits(&self) -> u32 {
        self.newest.ilog2() + 1
    }

    /// The code and the length of the longest known string that `pixels` begin with.
    fn longest_prefix(&self, pixels: &[u8]) -> (Code, usize) {
        let runs = &self.runs[usize::from(pixels[0])];
        let mut length = run_length(&pixels[..pixels.len().min(runs.len())]);
        let mut code = runs[length - 1];
        while let Some(&longer) =
            pixels.get(length).and_then(|&it| self.strings.get(&key(code, it)))
        {
            (code, length) = (longer, length + 1);
        }
        (code, length)
    }

    /// Gives a code to the string `known`, which begins with `first`, followed by `next`.
    fn learn(&mut self, known: Code, first: u8, next: u8) {
        self.newest += 1;
        let runs = &mut self.runs[usize::from(first)];
        if next == first && runs.last() == Some(&known) {
            runs.push(self.newest);
        } else {
            self.strings.insert(key(known, next), self.newest);
        }
    }
}

/// A string is a shorter one and a pixel. One number is quicker to hash than two.
fn key(shorter: Code, pixel: u8) -> u32 {
    u32::from(shorter) << PIXEL_BITS | u32::from(pixel)
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_and_noise_are_read_back() {
        let mut random = fastrand::Rng::with_seed(1);
        // Some end just as the codes grow wider, and some fill the dictionary many times.
        for (width, longest_run) in (250..270).map(|it| (it, 1)).chain([(60_000, 3), (60_000, 900)])
        {
            let runs =
                std::iter::repeat_with(|| vec![random.u8(..); random.usize(1..=longest_run)]);
            let pixels: Vec<_> = runs.flatten().take(width.into()).collect();
            let buffer = super::compress(&pixels).into();
            let frame = gif::Frame { width, height: 1, buffer, ..gif::Frame::default() };
            let mut encoder = gif::Encoder::new(Vec::new(), width, 1, &[0; 768]).unwrap();
            encoder.write_lzw_pre_encoded_frame(&frame).unwrap();
            let file = encoder.into_inner().unwrap();
            let mut decoder = gif::DecodeOptions::new().read_info(&file[..]).unwrap();
            assert!(decoder.read_next_frame().unwrap().unwrap().buffer == pixels, "{width}");
            // Until the dictionary fills there is no choice, even in how the codes end.
            if longest_run == 1 {
                let mut theirs = gif::Frame::from_indexed_pixels(width, 1, pixels, None);
                theirs.make_lzw_pre_encoded();
                assert_eq!(frame.buffer, theirs.buffer);
            }
        }
    }
}
