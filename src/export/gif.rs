//! `.gif`: an animation that stores only what changes from one slide to the next.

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
use std::collections::VecDeque;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

/// How many slides' time the last one lasts, before the animation starts again.
const FINAL_PAUSE: u32 = 3;
/// A GIF counts in hundredths of a second. Browsers play any delay shorter than this as ten.
const SHORTEST_DELAY: u32 = 2;
/// Compressing a frame takes longer than drawing it, and needs no other frame.
const COMPRESSORS: usize = 2;
/// Enough frames that a large one does not leave the other compressors idle.
const MOST_UNWRITTEN: usize = 8;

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
    /// They take turns. Each frame comes with the way to send it back.
    compressors: Vec<Worker<(), (Frame<'static>, Sender<Frame<'static>>)>>,
    /// The frames that they were given, oldest first.
    unwritten: VecDeque<Receiver<Frame<'static>>>,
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

struct Rectangle {
    columns: Range<usize>,
    rows: Range<usize>,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    let compressor = |_| {
        Worker::start((), |(), (mut frame, done): (Frame<'static>, Sender<_>)| {
            frame.make_lzw_pre_encoded();
            // Nobody waits for it if the export has failed.
            let _ = done.send(frame);
            Ok(())
        })
    };
    let animation = Animation {
        output: settings.output.clone(),
        rasteriser: Rasteriser::default(),
        screen: Screen { palette: palette(settings.theme), ..Screen::default() },
        compressors: (0..COMPRESSORS).map(compressor).collect(),
        unwritten: VecDeque::new(),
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
        let mut animation = self.animator.finish()?;
        animation.write_all_but(0)?;
        let Some((encoder, mut draft)) = animation.file else {
            return self.settings.write(&[]);
        };
        draft.append(&encoder.into_inner().map_err(cannot("encode the animation"))?)?;
        draft.finish()
    }
}

impl Animation {
    fn add(&mut self, (picture, delay): (Picture, u16)) -> Result<()> {
        let frame = Frame { delay, ..self.screen.show(&self.rasteriser.draw_next(&picture, 1.0)) };
        let (done, compressed) = mpsc::channel();
        self.compressors.rotate_left(1);
        self.compressors[0].give((frame, done))?;
        self.unwritten.push_back(compressed);
        self.write_all_but(MOST_UNWRITTEN)
    }

    fn write_all_but(&mut self, newest: usize) -> Result<()> {
        while self.unwritten.len() > newest
            && let Some(oldest) = self.unwritten.pop_front()
        {
            self.write(&oldest.recv().expect("a compressor sends back every frame"))?;
        }
        Ok(())
    }

    fn write(&mut self, frame: &Frame) -> Result<()> {
        let failure = cannot("encode the animation");
        let (encoder, draft) = match &mut self.file {
            Some(file) => file,
            none => none.insert((
                encoder(frame, &self.screen.palette).map_err(&failure)?,
                Draft::new(&self.output, Kind::Document)?,
            )),
        };
        encoder.write_lzw_pre_encoded_frame(frame).map_err(&failure)?;
        draft.append(&std::mem::take(encoder.get_mut()))
    }
}

impl Screen {
    /// Returns the frame that turns what is shown into `drawing`.
    fn show(&mut self, Drawing { pixmap, changes }: &Drawing) -> Frame<'static> {
        let (pixels, unchanged): (&[Pixel], _) = (pixmap.data().as_chunks().0, self.unchanged());
        // No pixel of a picture is transparent, so all of the first one differs from this.
        self.shown.resize(pixels.len(), [0; 4]);
        self.frame.clear();
        self.frame.resize(pixels.len(), unchanged);
        let (width, mut changed) = (pixmap.width() as usize, None);
        for (row, columns) in changes.iter().enumerate() {
            let row_start = row * width;
            let (mut at, end) = (row_start + columns.start, row_start + columns.end);
            while at < end {
                let pixel = pixels[at];
                if pixel == self.shown[at] {
                    at += common_prefix(&pixels[at..end], &self.shown[at..end]);
                    continue;
                }
                let known = self.nearest.entry(u32::from_le_bytes(pixel));
                let index = *known.or_insert_with(|| nearest(&self.palette, pixel));
                let run_start = at;
                while at < end && pixels[at] == pixel && self.shown[at] != pixel {
                    (self.frame[at], self.shown[at]) = (index, pixel);
                    at += 1;
                }
                let run = Rectangle {
                    columns: run_start - row_start..at - row_start,
                    rows: row..row + 1,
                };
                changed = Some(run.together_with(changed));
            }
        }
        // A slide that changes nothing still needs a frame, for its delay.
        self.cut_out(changed.unwrap_or(Rectangle { columns: 0..1, rows: 0..1 }), width)
    }

    /// Compression visits every pixel of a frame, even those that mean "unchanged".
    fn cut_out(&self, Rectangle { columns, rows }: Rectangle, width: usize) -> Frame<'static> {
        let parts: Vec<_> =
            rows.clone().map(|row| &self.frame[row * width..][columns.clone()]).collect();
        Frame {
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(self.unchanged()),
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            buffer: parts.concat().into(),
            ..Frame::default()
        }
    }

    fn unchanged(&self) -> u8 {
        self.palette.len() as u8
    }
}

impl Rectangle {
    /// The smallest that holds both.
    fn together_with(self, other: Option<Rectangle>) -> Rectangle {
        let Some(other) = other else { return self };
        let both = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
        Rectangle { columns: both(self.columns, other.columns), rows: both(self.rows, other.rows) }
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
