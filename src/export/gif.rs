//! `.gif`: an animation that stores only what changes from one slide to the next.

use super::compress::lzw;
use super::worker::Worker;
use super::{Exporter, Settings, Slide};
use crate::system::failure::{Result, cannot};
use crate::system::files::{Draft, Kind};
use crate::system::slices::common_prefix;
use crate::view::paint::picture::Picture;
use crate::view::paint::picture::raster::{Drawing, Pixel, Rasteriser};
use crate::view::paint::{Rgb, palette};
use gif::{Encoder, Frame, Repeat};
use rustc_hash::FxHashMap;
use std::path::PathBuf;

/// How many slides' time the last one lasts, before the animation starts again.
const FINAL_PAUSE: u32 = 3;
/// A GIF counts in hundredths of a second. Browsers play any delay shorter than this as ten.
const SHORTEST_DELAY: u32 = 2;

struct Gif {
    settings: Settings,
    added: usize,
    /// Takes each picture with its delay.
    animator: Worker<Animation, (Picture, u16)>,
}

struct Animation {
    output: PathBuf,
    rasteriser: Rasteriser,
    screen: Screen,
    /// The first picture gives the file its size. Frames wait here only until they are written.
    file: Option<(Encoder<Vec<u8>>, Draft)>,
}

/// What a viewer shows after the frames so far.
#[derive(Default)]
struct Screen {
    /// Fewer than 256, so that the next index can mean "unchanged".
    palette: Vec<Rgb>,
    nearest: FxHashMap<u32, u8>,
    shown: Vec<Pixel>,
    /// The latest frame, as indices into the palette.
    frame: Vec<u8>,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    let animation = Animation {
        output: settings.output.clone(),
        rasteriser: Rasteriser::default(),
        screen: Screen { palette: palette(settings.theme), ..Screen::default() },
        file: None,
    };
    Box::new(Gif { settings, added: 0, animator: Worker::start(animation, Animation::add) })
}

impl Exporter for Gif {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        self.added += 1;
        let pause = if self.added == self.settings.slide_count || slide.is_question {
            FINAL_PAUSE
        } else {
            1
        };
        let hundredths = (self.settings.milliseconds.saturating_add(5) / 10).max(SHORTEST_DELAY);
        let delay = (hundredths * pause).min(u16::MAX.into()) as u16;
        self.animator.give((slide.picture(&self.settings), delay))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Some((encoder, mut draft)) = self.animator.finish()?.file else {
            return self.settings.write(&[]);
        };
        draft.append(&encoder.into_inner().map_err(cannot("encode the animation"))?)?;
        draft.finish()
    }
}

impl Animation {
    fn add(&mut self, (picture, delay): (Picture, u16)) -> Result<()> {
        let drawing = self.rasteriser.draw_next(&picture, 1.0);
        let frame = Frame {
            delay,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(self.screen.unchanged()),
            width: drawing.pixmap.width() as u16,
            height: drawing.pixmap.height() as u16,
            buffer: lzw::compress(self.screen.show(&drawing)).into(),
            ..Frame::default()
        };
        let failure = cannot("encode the animation");
        let (encoder, draft) = match &mut self.file {
            Some(file) => file,
            none => none.insert((
                encoder(&frame, &self.screen.palette).map_err(&failure)?,
                Draft::new(&self.output, Kind::Document)?,
            )),
        };
        encoder.write_lzw_pre_encoded_frame(&frame).map_err(&failure)?;
        draft.append(&std::mem::take(encoder.get_mut()))
    }
}

impl Screen {
    /// Returns the frame that turns what is shown into `drawing`.
    fn show(&mut self, Drawing { pixmap, changes }: &Drawing) -> &[u8] {
        let (pixels, unchanged): (&[Pixel], _) = (pixmap.data().as_chunks().0, self.unchanged());
        // No pixel of a picture is transparent, so all of the first one differs from this.
        self.shown.resize(pixels.len(), [0; 4]);
        self.frame.clear();
        self.frame.resize(pixels.len(), unchanged);
        for (columns, row_start) in changes.iter().zip((0..).step_by(pixmap.width() as usize)) {
            let (mut at, end) = (row_start + columns.start, row_start + columns.end);
            while at < end {
                let pixel = pixels[at];
                if pixel == self.shown[at] {
                    at += common_prefix(&pixels[at..end], &self.shown[at..end]);
                    continue;
                }
                let known = self.nearest.entry(u32::from_le_bytes(pixel));
                let index = *known.or_insert_with(|| nearest(&self.palette, pixel));
                while at < end && pixels[at] == pixel && self.shown[at] != pixel {
                    (self.frame[at], self.shown[at]) = (index, pixel);
                    at += 1;
                }
            }
        }
        &self.frame
    }

    fn unchanged(&self) -> u8 {
        self.palette.len() as u8
    }
}

fn encoder(
    first: &Frame,
    palette: &[Rgb],
) -> std::result::Result<Encoder<Vec<u8>>, gif::EncodingError> {
    let colours: Vec<_> =
        palette.iter().chain(&palette[..1]).flat_map(|it| it.channels()).collect();
    let mut encoder = Encoder::new(Vec::new(), first.width, first.height, &colours)?;
    encoder.set_repeat(Repeat::Infinite)?;
    Ok(encoder)
}

fn nearest(palette: &[Rgb], pixel: Pixel) -> u8 {
    let distance = |colour: &Rgb| {
        colour
            .channels()
            .iter()
            .zip(pixel)
            .map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2))
            .sum::<u32>()
    };
    (0..=u8::MAX)
        .zip(palette)
        .min_by_key(|(_, colour)| distance(colour))
        .map_or(0, |(index, _)| index)
}
