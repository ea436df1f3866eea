//! DejaVu Sans Mono, which every picture carries with it.

use super::{COLUMN, FONT_SIZE};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use std::collections::BTreeSet;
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

/// A font file with only these characters.
pub fn subset(characters: &BTreeSet<char>, bold: bool) -> Vec<u8> {
    let whole = with_newer_metrics(bold);
    let cut = font_subset::Font::opentype(&whole).and_then(|font| {
        let present = characters
            .iter()
            .copied()
            .chain([' '])
            .filter(|&character| font.contains_char(character));
        font.subset(&present.collect())
    });
    cut.expect("the built-in font is sound").to_opentype()
}

/// DejaVu's `OS/2` table is of version 1, which the subsetter refuses. Version 2 is ten bytes longer.
fn with_newer_metrics(bold: bool) -> Vec<u8> {
    let (face, tag, mut font) = (face(bold), skrifa::Tag::new(b"OS/2"), file(bold).to_vec());
    let index = face.table_directory.table_records().iter().position(|record| record.tag() == tag);
    let (index, old) = index.zip(face.table_data(tag)).expect("the built-in font has metrics");
    let table = [&[0, 2], &old.as_bytes()[2..], &[0; 10]].concat();
    let checksum = table
        .as_chunks()
        .0
        .iter()
        .fold(0u32, |sum, word| sum.wrapping_add(u32::from_be_bytes(*word)));
    font.resize(font.len().next_multiple_of(4), 0);
    let record = [checksum, font.len() as u32, table.len() as u32].map(u32::to_be_bytes).concat();
    // The directory starts at byte 12. Each of its records is a tag and then those three.
    font[12 + 16 * index + 4..][..record.len()].copy_from_slice(&record);
    [font, table].concat()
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
