//! Sets a sheet as pictures of one width, which go one below another.

use super::font::{Face, Font};
use super::{COLUMN, Figure, MARGIN, Picture, Shape};
use crate::view::paint::Rgb;
use crate::view::scene::{Scene, Size, ThemeName, word_grid};
use crate::view::sheet::{Block, Sheet, pieces};

const TITLE: Font = Font { face: Face::SansBold, size: 36.0 };
const HEADING: Font = Font { face: Face::SansBold, size: 27.0 };
const BODY: Font = Font { face: Face::Sans, size: 23.0 };
/// From one baseline to the next, and the size of code, as parts of the font's size.
const LEADING: f32 = 1.3;
const CODE_SCALE: f32 = 0.93;
/// Of a list's text from its bullet.
const INDENT: f32 = 26.0;

pub fn pictures(sheet: &Sheet) -> Vec<Picture> {
    let mut pictures = vec![text(&sheet.title, TITLE, 0.0, "")];
    for block in &sheet.blocks {
        match block {
            Block::Heading(heading) => pictures.push(text(heading, HEADING, 22.0, "")),
            Block::Paragraph(paragraph) => pictures.push(text(paragraph, BODY, 8.0, "")),
            Block::List(items) => pictures.extend(items.iter().map(|it| text(it, BODY, 8.0, "•"))),
            Block::Figure(scene) => pictures.push(figure(scene)),
        }
    }
    pictures
}

/// In black and white.
pub fn figure(scene: &Scene) -> Picture {
    Picture::of(scene, ThemeName::Mono)
}

fn text(text: &str, font: Font, space_above: f32, bullet: &str) -> Picture {
    let mut picture = figure(&Scene::new(Size { columns: word_grid::COLUMNS as u16, rows: 0 }));
    // In line with the edges of the figures' boxes.
    let edge = MARGIN.0 + COLUMN / 2.0;
    let left = if bullet.is_empty() { edge } else { edge + INDENT };
    let lines = lines(text, font, picture.width - edge - left);
    let mut put = |x, y, text: String, font| {
        let shape = Shape::Prose { x, y, text, font };
        picture.figures.push(Figure { shape, colour: Rgb(0), owner: None });
    };
    let mut y = space_above + font.size;
    if !bullet.is_empty() {
        put(edge, y, bullet.into(), font);
    }
    for line in &lines {
        let mut x = left;
        for run in line.chunk_by(|a, b| a.1.face == b.1.face) {
            put(x, y, run.iter().map(|&(character, _)| character).collect(), run[0].1);
            x += width(run);
        }
        y += LEADING * font.size;
    }
    picture.height = y - font.size;
    picture
}

/// Breaks at spaces, but not at those in code.
fn lines(text: &str, font: Font, room: f32) -> Vec<Vec<(char, Font)>> {
    let code = Font { face: Face::Mono, size: CODE_SCALE * font.size };
    let letters = pieces(text).flat_map(|(piece, is_code)| {
        piece.chars().map(move |character| (character, if is_code { code } else { font }))
    });
    let letters: Vec<_> = letters.collect();
    let (mut lines, mut used) = (Vec::<Vec<_>>::new(), 0.0);
    for word in letters.split_inclusive(|&(character, it)| character == ' ' && !it.face.is_mono()) {
        used += width(word);
        match lines.last_mut().filter(|_| used <= room) {
            Some(line) => line.extend(word),
            None => {
                lines.push(word.to_vec());
                used = width(word);
            }
        }
    }
    lines
}

fn width(letters: &[(char, Font)]) -> f32 {
    letters.iter().map(|&(character, font)| font.advance(character)).sum()
}
