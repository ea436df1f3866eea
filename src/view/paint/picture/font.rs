//! DejaVu Sans Mono for code and DejaVu Sans Condensed for prose, which every picture carries with it.

use super::{COLUMN, FONT_SIZE};
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use std::sync::LazyLock;
use tiny_skia::{Path, PathBuilder};
use unicode_width::UnicodeWidthChar;

const UNITS_PER_EM: f32 = 2048.0;

/// Each face's glyphs and their widths. Finding these tables takes longer than reading them.
static METRICS: LazyLock<[(Charmap, GlyphMetrics); Face::ALL.len()]> = LazyLock::new(|| {
    Face::ALL.map(Face::tables).map(|tables| {
        (tables.charmap(), tables.glyph_metrics(Size::unscaled(), LocationRef::default()))
    })
});

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Face {
    Mono,
    MonoBold,
    Sans,
    SansBold,
}

#[derive(Clone, Copy)]
pub struct Font {
    pub face: Face,
    pub size: f32,
}

impl Face {
    pub const ALL: [Face; 4] = [Face::Mono, Face::MonoBold, Face::Sans, Face::SansBold];

    pub fn sans(bold: bool) -> Face {
        if bold { Face::SansBold } else { Face::Sans }
    }

    pub fn is_mono(self) -> bool {
        matches!(self, Face::Mono | Face::MonoBold)
    }

    pub fn is_bold(self) -> bool {
        matches!(self, Face::MonoBold | Face::SansBold)
    }

    pub fn file(self) -> &'static [u8] {
        match self {
            Face::Mono => dejavu::sans_mono::regular(),
            Face::MonoBold => dejavu::sans_mono::bold(),
            Face::Sans => dejavu::sans_condensed::regular(),
            Face::SansBold => dejavu::sans_condensed::bold(),
        }
    }

    /// The glyph for a character that the face lacks is 0, an empty box.
    pub fn glyph(self, character: char) -> GlyphId {
        METRICS[self as usize].0.map(character).unwrap_or_default()
    }

    fn tables(self) -> FontRef<'static> {
        FontRef::new(self.file()).expect("the built-in font is sound")
    }
}

impl Font {
    /// The one that fits the grid.
    pub fn mono(bold: bool) -> Font {
        Font { face: if bold { Face::MonoBold } else { Face::Mono }, size: FONT_SIZE }
    }

    /// Each character with its distance from the text's start.
    pub fn placed(self, text: &str) -> impl Iterator<Item = (f32, char)> {
        text.chars().scan(0.0, move |x, character| {
            Some((std::mem::replace(x, *x + self.advance(character)), character))
        })
    }

    pub fn width(self, text: &str) -> f32 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    /// Code keeps to the grid, whatever the face has. So does a character that the face lacks.
    pub fn advance(self, character: char) -> f32 {
        let on_grid = character.width().unwrap_or(0) as f32 * COLUMN * (self.size / FONT_SIZE);
        if self.face.is_mono() {
            return on_grid;
        }
        let (glyphs, widths) = &METRICS[self.face as usize];
        let units = glyphs.map(character).and_then(|it| widths.advance_width(it));
        units.map_or(on_grid, |units| units * self.size / UNITS_PER_EM)
    }

    /// From the left end of its baseline.
    pub fn outline(self, character: char) -> Option<Path> {
        let mut pen = Pen(PathBuilder::new());
        self.face
            .tables()
            .outline_glyphs()
            .get(self.face.glyph(character))?
            .draw((Size::new(self.size), LocationRef::default()), &mut pen)
            .ok()?;
        pen.0.finish()
    }
}

/// Turns a font's upward `y` into a picture's downward one.
struct Pen(PathBuilder);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, -y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, -y);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.0.quad_to(control_x, -control_y, x, -y);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.cubic_to(x0, -y0, x1, -y1, x, -y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
