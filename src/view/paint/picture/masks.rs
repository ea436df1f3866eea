//! Shapes as coverage masks: how much of each pixel a shape covers. Working that out is the slow part of
//! drawing, and slides repeat their letters and boxes, so each mask is made once and kept.

use super::font::{Face, Font};
use crate::system::slices::run_length;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use tiny_skia::{FillRule, IntRect, LineCap, Path, Stroke, StrokeDash, Transform};

/// A letter is placed to this part of a pixel, which is as finely as tiny-skia samples an outline.
const SUBPIXELS: i32 = 4;
/// When the kept masks take more than this, all are forgotten.
const MOST_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Mask {
    pub columns: Range<i32>,
    pub rows: Range<i32>,
    runs: Vec<Run>,
    /// Which of the runs are in each row.
    runs_by_row: Vec<Range<usize>>,
}

/// Neighbours in a row that are covered equally.
pub struct Run {
    pub columns: Range<i32>,
    pub coverage: u8,
}

/// The masks for pictures of one size and scale.
pub struct Masks {
    pub scale: f32,
    canvas: IntRect,
    glyphs: FxHashMap<Glyph, Arc<Mask>>,
    paths: FxHashMap<Vec<u32>, Arc<Mask>>,
    bytes: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Glyph {
    character: char,
    face: Face,
    size_bits: u32,
    subpixel: [i32; 2],
}

/// The width of a line, and the lengths of its dash and gap.
pub type Pen = (f32, Option<[f32; 2]>);

impl Masks {
    pub fn new(scale: f32, canvas: IntRect) -> Masks {
        Masks { scale, canvas, glyphs: FxHashMap::default(), paths: FxHashMap::default(), bytes: 0 }
    }

    /// The mask of a character whose baseline starts `at`, and the pixel that the mask is measured from.
    pub fn glyph(&mut self, font: Font, character: char, at: [f32; 2]) -> (Arc<Mask>, [i32; 2]) {
        self.make_room();
        let scale = self.scale;
        let at = at.map(|units| (units * scale * SUBPIXELS as f32).round() as i32);
        let subpixel = at.map(|it| it.rem_euclid(SUBPIXELS));
        let glyph = Glyph { character, face: font.face, size_bits: font.size.to_bits(), subpixel };
        let mask = self.glyphs.entry(glyph).or_insert_with(|| {
            let [x, y] = subpixel.map(|it| it as f32 / SUBPIXELS as f32);
            let view = Transform::from_scale(scale, scale).post_translate(x, y);
            let mask = font.outline(character).and_then(|it| Mask::of(it, view, None));
            mask.unwrap_or_default().counted(&mut self.bytes)
        });
        (mask.clone(), at.map(|it| it.div_euclid(SUBPIXELS)))
    }

    /// The mask of what `pen` draws along `path`, or with no pen of the path's inside.
    pub fn path(&mut self, path: &Path, pen: Option<Pen>) -> Arc<Mask> {
        self.make_room();
        let mask = self.paths.entry(key(path, pen)).or_insert_with_key(|key| {
            self.bytes += size_of_val(&key[..]);
            let outline =
                pen.map_or_else(|| Some(path.clone()), |it| stroked(path, it, self.scale));
            let view = Transform::from_scale(self.scale, self.scale);
            let mask = outline.and_then(|it| Mask::of(it, view, Some(self.canvas)));
            mask.unwrap_or_default().counted(&mut self.bytes)
        });
        mask.clone()
    }

    fn make_room(&mut self) {
        if self.bytes > MOST_BYTES {
            *self = Masks::new(self.scale, self.canvas);
        }
    }
}

impl Mask {
    /// `row` must be one of its rows.
    pub fn runs(&self, row: i32) -> &[Run] {
        &self.runs[self.runs_by_row[(row - self.rows.start) as usize].clone()]
    }

    /// `None` if it would cover nothing.
    fn of(outline: Path, view: Transform, clip: Option<IntRect>) -> Option<Mask> {
        let outline = outline.transform(view)?;
        // With a margin, tiny-skia need not clip the outline.
        let bounds = outline.bounds().outset(1.0, 1.0)?.round_out()?;
        let bounds = bounds.intersect(&clip.unwrap_or(bounds))?;
        let mut pixels = tiny_skia::Mask::new(bounds.width(), bounds.height())?;
        let to_corner = Transform::from_translate(-bounds.x() as f32, -bounds.y() as f32);
        pixels.fill_path(&outline, FillRule::Winding, true, to_corner);

        let (columns, rows) = (bounds.left()..bounds.right(), bounds.top()..bounds.bottom());
        let mut mask = Mask { columns, rows, ..Mask::default() };
        pixels.data().chunks(bounds.width() as usize).for_each(|row| mask.add_row(row));
        Some(mask)
    }

    fn add_row(&mut self, mut rest: &[u8]) {
        let (first, mut column) = (self.runs.len(), self.columns.start);
        while let Some(&coverage) = rest.first() {
            let length = run_length(rest);
            if coverage > 0 {
                self.runs.push(Run { columns: column..column + length as i32, coverage });
            }
            (rest, column) = (&rest[length..], column + length as i32);
        }
        self.runs_by_row.push(first..self.runs.len());
    }

    /// Adds its size to `bytes`.
    fn counted(mut self, bytes: &mut usize) -> Arc<Mask> {
        self.runs.shrink_to_fit();
        *bytes +=
            size_of::<Mask>() + size_of_val(&self.runs[..]) + size_of_val(&self.runs_by_row[..]);
        Arc::new(self)
    }
}

/// Everything that decides a path's mask, as numbers that can be hashed.
fn key(path: &Path, pen: Option<Pen>) -> Vec<u32> {
    let (width, dash) = pen.unwrap_or_default();
    let points = path.points().iter().flat_map(|point| [point.x, point.y]);
    let lengths = [width].into_iter().chain(dash.unwrap_or_default()).chain(points);
    let verbs = path.verbs().iter().map(|&verb| verb as u32);
    [path.len() as u32].into_iter().chain(verbs).chain(lengths.map(f32::to_bits)).collect()
}

/// The outline of the ink that a pen leaves.
fn stroked(path: &Path, (width, dash): Pen, scale: f32) -> Option<Path> {
    let stroke = Stroke { width, line_cap: LineCap::Round, ..Stroke::default() };
    match dash.and_then(|lengths| StrokeDash::new(lengths.into(), 0.0)) {
        Some(dash) => path.dash(&dash, scale)?.stroke(&stroke, scale),
        None => path.stroke(&stroke, scale),
    }
}
