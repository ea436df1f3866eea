//! `.gif`: an animation that stores only what changes from one slide to the next.

use super::{Exporter, Settings, Slide};
use crate::system::failure::{Result, cannot};
use crate::view::paint::picture::raster::Rasteriser;
use crate::view::paint::{Rgb, palette};
use gif::{Encoder, Frame, Repeat};
use rustc_hash::FxHashMap;
use tiny_skia::Pixmap;

/// How many slides' time the last one lasts, before the animation starts again.
const FINAL_PAUSE: u32 = 3;
/// A GIF counts in hundredths of a second. Browsers play any delay shorter than this as ten.
const SHORTEST_DELAY: u32 = 2;

struct Gif {
    settings: Settings,
    rasteriser: Rasteriser,
    /// Fewer than 256, so that the next index can mean "unchanged".
    palette: Vec<Rgb>,
    nearest: FxHashMap<[u8; 4], u8>,
    shown: Option<Pixmap>,
    encoder: Option<Encoder<Vec<u8>>>,
    added: usize,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    let (rasteriser, nearest, palette) =
        (Rasteriser::default(), FxHashMap::default(), palette(settings.theme));
    Box::new(Gif { settings, rasteriser, palette, nearest, shown: None, encoder: None, added: 0 })
}

impl Exporter for Gif {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let pixmap = self.rasteriser.draw(&slide.picture(&self.settings), 1.0);
        let (width, height, unchanged) =
            (pixmap.width() as u16, pixmap.height() as u16, self.palette.len() as u8);
        let (before, palette) =
            (self.shown.as_ref().map(|shown| shown.data().as_chunks::<4>().0), &self.palette);
        let index = |(at, pixel): (usize, &[u8; 4])| match before {
            Some(before) if before[at] == *pixel => unchanged,
            _ => *self.nearest.entry(*pixel).or_insert_with(|| nearest(palette, pixel)),
        };
        let pixels: Vec<u8> = pixmap.data().as_chunks().0.iter().enumerate().map(index).collect();
        self.added += 1;
        let pause = if self.added == self.settings.slide_count || slide.is_question {
            FINAL_PAUSE
        } else {
            1
        };
        let hundredths = (self.settings.milliseconds.saturating_add(5) / 10).max(SHORTEST_DELAY);
        let delay = (hundredths * pause).min(u16::MAX.into()) as u16;
        let frame = Frame {
            delay,
            dispose: gif::DisposalMethod::Keep,
            ..Frame::from_indexed_pixels(width, height, pixels, Some(unchanged))
        };
        self.shown = Some(pixmap);
        self.write(&frame).map_err(cannot("encode the animation"))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let bytes = self
            .encoder
            .map(Encoder::into_inner)
            .transpose()
            .map_err(cannot("encode the animation"))?;
        self.settings.write(&bytes.unwrap_or_default())
    }
}

impl Gif {
    fn write(&mut self, frame: &Frame) -> std::result::Result<(), gif::EncodingError> {
        if self.encoder.is_none() {
            let colours: Vec<_> = self
                .palette
                .iter()
                .chain(&self.palette[..1])
                .flat_map(|colour| colour.channels())
                .collect();
            self.encoder
                .insert(Encoder::new(Vec::new(), frame.width, frame.height, &colours)?)
                .set_repeat(Repeat::Infinite)?;
        }
        self.encoder.iter_mut().try_for_each(|encoder| encoder.write_frame(frame))
    }
}

fn nearest(palette: &[Rgb], pixel: &[u8; 4]) -> u8 {
    let distance = |colour: &Rgb| {
        colour
            .channels()
            .iter()
            .zip(pixel)
            .map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2))
            .sum::<u32>()
    };
    (0..=u8::MAX)
        .zip(palette)
        .min_by_key(|(_, colour)| distance(colour))
        .map_or(0, |(index, _)| index)
}
