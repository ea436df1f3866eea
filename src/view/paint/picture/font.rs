//! DejaVu Sans Mono, which every picture carries with it.

use super::{COLUMN, FONT_SIZE};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::{Path, PathBuilder};
use unicode_width::UnicodeWidthChar;

pub fn file(bold: bool) -> &'static [u8] {
    if bold { dejavu::sans_mono::bold() } else { dejavu::sans_mono::regular() }
}

/// The glyph for a character that the font lacks is 0, an empty box.
pub fn glyph(character: char, bold: bool) -> GlyphId {
    face(bold).charmap().map(character).unwrap_or_default()
}

/// Each character with its distance from the text's start. Text keeps to the grid, whatever the font has.
pub fn placed(text: &str) -> impl Iterator<Item = (f32, char)> {
    text.chars()
        .scan(0.0, |x, character| Some((std::mem::replace(x, *x + advance(character)), character)))
}

pub fn advance(character: char) -> f32 {
    character.width().unwrap_or(0) as f32 * COLUMN
}

/// From the left end of its baseline.
pub fn outline(character: char, bold: bool) -> Option<Path> {
    let mut pen = Pen(PathBuilder::new());
    face(bold)
        .outline_glyphs()
        .get(glyph(character, bold))?
        .draw((Size::new(FONT_SIZE), LocationRef::default()), &mut pen)
        .ok()?;
    pen.0.finish()
}

fn face(bold: bool) -> FontRef<'static> {
    FontRef::new(file(bold)).expect("the built-in font is sound")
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
