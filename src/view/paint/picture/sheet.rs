//! Sets a sheet in black on white, as strips of one width that go one below another.

use super::font::{Face, Font};
use super::{Figure, Picture, Shape, rounded, with_corners};
use crate::view::paint::Rgb;
use crate::view::sheet::{Block, Group, Row, Sheet, WordGrid, pieces};
use tiny_skia::Path;

/// Of the text: sixteen words of five characters each, with the lines between them.
const WIDTH: f32 = 1184.0;
/// On each side, so that no line is cut in half.
const EDGE: f32 = 2.0;

const TITLE: Font = Font { face: Face::SansBold, size: 34.0 };
const HEADING: Font = Font { face: Face::SansBold, size: 26.0 };
const BODY: Font = Font { face: Face::Sans, size: 23.0 };
const CAPTION: Font = Font { face: Face::SansBold, size: 20.0 };
/// Not the face of the words, so that an address is not taken for a pointer.
const ADDRESS: Font = Font { face: Face::Sans, size: 18.0 };
/// From one baseline to the next, and the size of code, as parts of the font's size.
const LEADING: f32 = 1.3;
const CODE_SCALE: f32 = 0.93;
/// Of a list's text from its bullet.
const INDENT: f32 = 26.0;

/// About 9 mm on A4, which is enough to write in.
const WORD_HEIGHT: f32 = 56.0;
const ROOT_SIZE: (f32, f32) = (148.0, 46.0);
const ROOT_PITCH: f32 = 296.0;
const THIN: f32 = 1.0;
const THICK: f32 = 4.0;

/// A picture that grows downwards as it is drawn.
struct Strip(Picture);

pub fn pictures(sheet: &Sheet) -> Vec<Picture> {
    let mut title = Strip::new();
    if sheet.asks_name {
        title.prose(WIDTH - 440.0, TITLE.size, "Name", BODY);
        title.line((WIDTH - 370.0, TITLE.size + 2.0), (WIDTH, TITLE.size + 2.0));
    }
    title.paragraph(&sheet.title, TITLE, 0.0, 0.0);
    [title.0].into_iter().chain(sheet.blocks.iter().map(picture)).collect()
}

pub fn picture(block: &Block) -> Picture {
    let mut strip = Strip::new();
    match block {
        Block::Heading(text) => strip.paragraph(text, HEADING, 0.0, 20.0),
        Block::Paragraph(text) => strip.paragraph(text, BODY, 0.0, 6.0),
        Block::List(items) => items.iter().for_each(|item| {
            strip.prose(0.0, strip.0.height + 6.0 + BODY.size, "•", BODY);
            strip.paragraph(item, BODY, INDENT, 6.0)
        }),
        Block::Figure(grid) => strip.grid(grid),
    }
    strip.0
}

impl Strip {
    fn new() -> Strip {
        let (width, paper) = (WIDTH + 2.0 * EDGE, Rgb(0xffffff));
        Strip(Picture { width, height: 0.0, paper, figures: Vec::new() })
    }

    fn paragraph(&mut self, text: &str, font: Font, indent: f32, space_above: f32) {
        self.grow(space_above);
        for line in lines(text, font, WIDTH - indent) {
            let (mut x, y) = (indent, self.grow(LEADING * font.size) + font.size);
            for run in line.chunk_by(|a, b| a.1.face == b.1.face) {
                let text: String = run.iter().map(|&(character, _)| character).collect();
                self.prose(x, y, &text, run[0].1);
                x += width(run);
            }
        }
    }

    fn grid(&mut self, grid: &WordGrid) {
        self.grow(10.0);
        let (top, (width, height)) = (self.grow(ROOT_SIZE.1), ROOT_SIZE);
        for (index, (name, value)) in (0u8..).zip(&grid.boxes) {
            let (left, baseline) = (f32::from(index) * ROOT_PITCH + width / 2.0, top + 30.0);
            let name_width = Font::mono(true).width(name);
            self.code(left - 12.0 - name_width / 2.0, baseline, name, true);
            self.outline([left, top, left + width, top + height], THIN);
            self.code(left + width / 2.0, baseline, value, false);
        }
        grid.rows.iter().for_each(|row| self.row(row));
        self.grow(10.0);
    }

    fn row(&mut self, row: &Row) {
        self.grow(20.0);
        if let Some(caption) = &row.caption {
            let baseline = self.grow(24.0) + 18.0;
            self.prose(0.0, baseline, caption, CAPTION);
        }
        let (pitch, baseline) = (WIDTH / row.addresses.len() as f32, self.grow(25.0) + 18.0);
        for (index, address) in (0u8..).zip(&row.addresses) {
            self.prose(f32::from(index) * pitch + 3.0, baseline, &address.to_string(), ADDRESS);
        }
        let (mut left, top) = (0.0, self.grow(WORD_HEIGHT));
        for group in &row.groups {
            self.group(group, left, top, pitch);
            left += pitch * group.words.len() as f32;
        }
    }

    /// An object has a thick border, and its letter in the corner.
    fn group(&mut self, Group { letter, words }: &Group, left: f32, top: f32, pitch: f32) {
        let (right, bottom) = (left + pitch * words.len() as f32, top + WORD_HEIGHT);
        self.outline([left, top, right, bottom], if letter.is_some() { THICK } else { THIN });
        for (index, word) in (0u8..).zip(words) {
            let x = left + f32::from(index) * pitch;
            if index > 0 {
                self.line((x, top), (x, bottom));
            }
            self.code(x + pitch / 2.0, top + 43.0, word, false);
        }
        if let Some(letter) = letter {
            self.code(left + 15.0, top + 22.0, letter, true);
        }
    }

    /// Returns the top of the new room.
    fn grow(&mut self, height: f32) -> f32 {
        let top = self.0.height;
        self.0.height += height;
        top
    }

    fn prose(&mut self, left: f32, y: f32, text: &str, font: Font) {
        self.add(Shape::Prose { x: EDGE + left, y, text: text.into(), font });
    }

    fn code(&mut self, middle: f32, y: f32, text: &str, bold: bool) {
        if !text.is_empty() {
            let x = EDGE + middle - Font::mono(bold).width(text) / 2.0;
            self.add(Shape::Text { x, y, text: text.into(), bold });
        }
    }

    fn outline(&mut self, [left, top, right, bottom]: [f32; 4], thickness: f32) {
        self.stroke(rounded([EDGE + left, top, EDGE + right, bottom], 0.0), thickness);
    }

    fn line(&mut self, from: (f32, f32), to: (f32, f32)) {
        let ends = [from, to].map(|(x, y)| (EDGE + x, y));
        self.stroke(with_corners(&ends, 0.0).and_then(|path| path.finish()), THIN);
    }

    fn stroke(&mut self, path: Option<Path>, thickness: f32) {
        path.into_iter().for_each(|path| self.add(Shape::Stroke(path, thickness, None)));
    }

    fn add(&mut self, shape: Shape) {
        self.0.figures.push(Figure { shape, colour: Rgb(0), owner: None });
    }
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
