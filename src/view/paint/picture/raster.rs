//! A picture as pixels.
//!
//! A picture is a list of stamps, each a mask in a colour. The canvas is cut into bands, and each band
//! remembers the stamps that touch it. One slide is much like the last, so only the part of a band whose
//! stamps differ is painted again. The pixels never depend on what was drawn before.

use super::font::Font;
use super::masks::{Mask, Masks};
use super::{Figure, Picture, Shape};
use crate::system::slices::common_prefix;
use crate::view::paint::Rgb;
use std::ops::Range;
use std::sync::Arc;
use tiny_skia::{IntSize, Pixmap};

const BAND_ROWS: usize = 16;

/// Red, green, blue, and an alpha that is always opaque.
pub type Pixel = [u8; 4];

/// Keeps the last picture that it drew.
#[derive(Default)]
pub struct Rasteriser(Option<Canvas>);

pub struct Drawing<'a> {
    pub pixmap: &'a Pixmap,
    /// For each row, the columns outside which it is the same as in the picture before.
    pub changes: Vec<Range<usize>>,
}

struct Canvas {
    pixmap: Pixmap,
    paper: Rgb,
    masks: Masks,
    /// The stamps that touch each band, back to front. There are no bands until the first picture.
    bands: Vec<Vec<Stamp>>,
}

#[derive(Clone)]
struct Stamp {
    mask: Arc<Mask>,
    /// The pixel that the mask is measured from.
    origin: [i32; 2],
    colour: Rgb,
}

impl Rasteriser {
    /// `scale` is pixels to a unit.
    pub fn draw(&mut self, picture: &Picture, scale: f32) -> Pixmap {
        self.draw_next(picture, scale).pixmap.clone()
    }

    /// As [`Rasteriser::draw`], for one of a series.
    pub fn draw_next(&mut self, picture: &Picture, scale: f32) -> Drawing<'_> {
        let size = [picture.width, picture.height].map(|units| (units * scale).round() as u32);
        self.0.take_if(|old| {
            let old_size = [old.pixmap.width(), old.pixmap.height()];
            (old_size, old.masks.scale, old.paper) != (size, scale, picture.paper)
        });
        let new = || Canvas::new(size, scale, picture.paper);
        let canvas = self.0.get_or_insert_with(|| new().expect("a scene has some size"));
        let changes = canvas.paint(picture);
        Drawing { pixmap: &canvas.pixmap, changes }
    }
}

impl Canvas {
    fn new([width, height]: [u32; 2], scale: f32, paper: Rgb) -> Option<Canvas> {
        let masks = Masks::new(scale, IntSize::from_wh(width, height)?.to_int_rect(0, 0));
        Some(Canvas { pixmap: Pixmap::new(width, height)?, paper, masks, bands: Vec::new() })
    }

    /// Returns the columns that it painted in each row.
    fn paint(&mut self, picture: &Picture) -> Vec<Range<usize>> {
        let (width, height) = (self.pixmap.width() as usize, self.pixmap.height() as usize);
        let bands = into_bands(self.stamps(picture), height);
        let pixels: &mut [Pixel] = self.pixmap.data_mut().as_chunks_mut().0;
        let mut changes = Vec::with_capacity(height);
        for (index, pixels) in pixels.chunks_mut(BAND_ROWS * width).enumerate() {
            let (old, new) = (self.bands.get(index), &bands[index]);
            let columns = old.map_or(0..width, |old| differing_columns(old, new, width));
            let rows = index * BAND_ROWS..height.min((index + 1) * BAND_ROWS);
            for row in pixels.chunks_mut(width) {
                row[columns.clone()].fill(pixel(self.paper));
            }
            new.iter().for_each(|stamp| stamp.press(pixels, width, &columns, &rows));
            changes.resize(rows.end, columns);
        }
        self.bands = bands;
        changes
    }

    fn stamps(&mut self, picture: &Picture) -> Vec<Stamp> {
        let mut stamps = Vec::new();
        for &Figure { ref shape, colour, .. } in &picture.figures {
            let mut add = |(mask, origin)| stamps.push(Stamp { mask, origin, colour });
            let mut write = |x: f32, y: f32, text: &str, font: Font| {
                for (offset, character) in font.placed(text) {
                    add(self.masks.glyph(font, character, [x + offset, y]));
                }
            };
            match shape {
                Shape::Fill(path) => add((self.masks.path(path, None), [0, 0])),
                Shape::Stroke(path, width, dash) => {
                    add((self.masks.path(path, Some((*width, *dash))), [0, 0]))
                }
                Shape::Text { x, y, text, bold } => write(*x, *y, text, Font::mono(*bold)),
                Shape::Prose { x, y, text, font } => write(*x, *y, text, *font),
            }
        }
        stamps
    }
}

impl Stamp {
    /// Paints what it has within `columns` and `rows`. `band` is the whole of those rows.
    fn press(&self, band: &mut [Pixel], width: usize, columns: &Range<usize>, rows: &Range<usize>) {
        let [x, y] = self.origin;
        if placed_within(&self.mask.columns, x, columns).is_empty() {
            return;
        }
        let ink = pixel(self.colour);
        for row in placed_within(&self.mask.rows, y, rows) {
            let pixels = &mut band[(row - rows.start) * width..][..width];
            for run in self.mask.runs(row as i32 - y) {
                let pixels = &mut pixels[placed_within(&run.columns, x, columns)];
                match run.coverage {
                    u8::MAX => pixels.fill(ink),
                    part => pixels.iter_mut().for_each(|it| *it = blend(*it, ink, part)),
                }
            }
        }
    }
}

impl PartialEq for Stamp {
    fn eq(&self, other: &Stamp) -> bool {
        Arc::ptr_eq(&self.mask, &other.mask)
            && (self.origin, self.colour) == (other.origin, other.colour)
    }
}

fn into_bands(stamps: Vec<Stamp>, height: usize) -> Vec<Vec<Stamp>> {
    let mut bands = vec![Vec::new(); height.div_ceil(BAND_ROWS)];
    for stamp in stamps {
        let rows = placed_within(&stamp.mask.rows, stamp.origin[1], &(0..height));
        if !rows.is_empty() {
            let touched = &mut bands[rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS)];
            touched.iter_mut().for_each(|band| band.push(stamp.clone()));
        }
    }
    bands
}

/// Outside these columns, both lists paint the same things in the same order.
fn differing_columns(old: &[Stamp], new: &[Stamp], width: usize) -> Range<usize> {
    let start = common_prefix(old, new);
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    (old[..old.len() - end].iter().chain(&new[..new.len() - end]))
        .map(|stamp| placed_within(&stamp.mask.columns, stamp.origin[0], &(0..width)))
        .reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
        .unwrap_or_default()
}

/// `range` moved by `offset`, and cut to fit in `limits`.
fn placed_within(range: &Range<i32>, offset: i32, limits: &Range<usize>) -> Range<usize> {
    let place = |at: i32| ((at + offset).max(0) as usize).clamp(limits.start, limits.end);
    place(range.start)..place(range.end)
}

fn blend(under: Pixel, ink: Pixel, coverage: u8) -> Pixel {
    let (part, rest) = (u16::from(coverage), u16::from(u8::MAX - coverage));
    let mix = |at: usize| (u16::from(ink[at]) * part + u16::from(under[at]) * rest + 127) / 255;
    std::array::from_fn(|at| mix(at) as u8)
}

fn pixel(colour: Rgb) -> Pixel {
    let [red, green, blue] = colour.channels();
    [red, green, blue, u8::MAX]
}
