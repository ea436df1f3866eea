//! A picture as a `tikzpicture`, for pdflatex.
//!
//! TikZ takes about a millisecond to parse a path or a node, and a deck has tens of thousands. So inside the
//! environment, shapes are PDF's own operators and text is TeX's own boxes. A picture defines all that it
//! uses, and has no `#`, so it can be pasted anywhere, even into a macro's argument.
//!
//! ASCII is set as text, in Computer Modern. Every other character is drawn from its outline, so no font package is
//! needed and no character can stop the run.

use super::font::{Face, Font};
use super::{COLUMN, Figure, Picture, Shape};
use crate::system::text::harmless;
use crate::view::paint::Rgb;
use tiny_skia::{Path, PathBuilder, PathSegment, Point, Rect, Transform};

/// Of a character of Computer Modern Typewriter, as a part of its size.
const TYPEWRITER_WIDTH: f32 = 0.525;
/// Computer Modern Sans looks as large as our prose when its size is this much greater.
const SANS_SCALE: f32 = 1.12;
/// PDF's point is a little larger than TeX's.
const PDF_POINTS_IN_A_POINT: f32 = 72.0 / 72.27;
/// Computer Modern Sans has other signs in these places.
const ONLY_IN_TYPEWRITER: &str = "<>\\{}|\"_^~`";
/// What LaTeX can set beyond ASCII with no package.
const KNOWN_TO_LATEX: &str = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœćčěłńňőřśšůűźżž\
                              ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝŒĆČĚŁŃŇŐŘŚŠŮŰŹŻŽ–—‘’“”…";
/// Names pgf's way of writing straight into the page.
const DEFINE_PDF: &str = "\\expandafter\\let\\expandafter\\pdf\\csname pgfsys@invoke\\endcsname";

/// The inside of a picture, whose origin is its top left corner. Nothing in it has any width.
struct Drawing {
    text: String,
    /// TeX points to one of the picture's units.
    unit: f32,
    /// What text and filled shapes are painted with now.
    colour: Option<Rgb>,
}

/// A `tikzpicture` that fits in `room`, a width and a height in TeX points.
pub fn environment(picture: &Picture, room: (f32, f32)) -> String {
    let unit = (room.0 / picture.width).min(room.1 / picture.height);
    let mut drawing = Drawing { text: String::new(), unit, colour: None };
    if let Some(sheet) = Rect::from_xywh(0.0, 0.0, picture.width, picture.height) {
        drawing.fill(&PathBuilder::from_rect(sheet), picture.paper);
    }
    picture.figures.iter().for_each(|figure| drawing.figure(figure));
    format!(
        "\\begin{{tikzpicture}}\n\\useasboundingbox (0,0) rectangle ({:.3}pt,-{:.3}pt);\n\
         {DEFINE_PDF}\n\\font\\mono=cmtt10 at {:.3}pt \\spaceskip=0pt \\pdf{{1 J}}\n\
         {}\\end{{tikzpicture}}\n",
        picture.width * unit,
        picture.height * unit,
        COLUMN * unit / TYPEWRITER_WIDTH,
        drawing.text
    )
}

/// A user's words, for TeX to break into lines in the document's own font.
pub fn running_text(text: &str) -> String {
    let spelled = |character: char| match character {
        '\t' => " ".into(),
        ' ' | ':' | ';' | '!' | '?' | '\'' => character.into(),
        '-' => "-{}".into(),
        _ if ONLY_IN_TYPEWRITER.contains(character) => format!("\\texttt{}", escaped(character)),
        _ if character.is_ascii() => escaped(character),
        _ if KNOWN_TO_LATEX.contains(character) => character.into(),
        _ => drawn_in_a_line(character),
    };
    let lines = text.lines().map(|line| harmless(line).chars().map(spelled).collect::<String>());
    lines.collect::<Vec<_>>().join("\\endgraf\n")
}

impl Drawing {
    fn figure(&mut self, &Figure { ref shape, colour, .. }: &Figure) {
        match shape {
            Shape::Fill(path) => self.fill(path, colour),
            Shape::Stroke(path, width, dash) => {
                let dash = dash.map_or(String::new(), |[on, off]| lengths(on, off, self.unit));
                self.text += &format!(
                    "\\pdf{{{} RG {:.2} w [{dash}] 0 d {}S}}\n",
                    channels(colour),
                    width * self.unit * PDF_POINTS_IN_A_POINT,
                    operators(path, self.unit)
                );
            }
            Shape::Text { x, y, text, bold } => {
                self.lettering((*x, *y), text, Font::mono(*bold), colour)
            }
            Shape::Prose { x, y, text, font } => self.lettering((*x, *y), text, *font, colour),
        }
    }

    fn fill(&mut self, path: &Path, colour: Rgb) {
        self.choose(colour);
        self.text += &format!("\\pdf{{{}f}}\n", operators(path, self.unit));
    }

    fn lettering(&mut self, (x, y): (f32, f32), text: &str, font: Font, colour: Rgb) {
        let characters: Vec<_> = font.placed(text).collect();
        for run in characters.chunk_by(|a, b| a.1.is_ascii() && b.1.is_ascii()) {
            let (offset, first) = run[0];
            if first.is_ascii() {
                let text: String = run.iter().map(|&(_, character)| character).collect();
                self.choose(colour);
                self.text += &format!(
                    "\\rlap{{\\kern{:.2}pt\\lower{:.2}pt\\hbox{{{}}}}}\n",
                    (x + offset) * self.unit,
                    y * self.unit,
                    typeset(&text, font, self.unit)
                );
            } else if let Some(glyph) = (font.outline(first))
                .and_then(|glyph| glyph.transform(Transform::from_translate(x + offset, y)))
            {
                self.fill(&glyph, colour);
            }
        }
    }

    fn choose(&mut self, colour: Rgb) {
        if self.colour.replace(colour) != Some(colour) {
            self.text += &format!("\\pdf{{{} rg}}", channels(colour));
        }
    }
}

/// Prose is stretched to the width that it has in our own font, by which its lines were broken.
fn typeset(text: &str, font: Font, unit: f32) -> String {
    if font.face.is_mono() {
        let spelled = format!("\\mono {}", text.chars().map(escaped).collect::<String>());
        let scale = font.size / Font::mono(false).size;
        return if scale == 1.0 {
            spelled
        } else {
            format!("\\scalebox{{{scale:.3}}}{{{spelled}}}")
        };
    }
    let size = font.size * unit * SANS_SCALE;
    let spelled = |character: char| match character {
        _ if ONLY_IN_TYPEWRITER.contains(character) => {
            format!("{{\\font\\sign=cmtt10 at {size:.2}pt\\sign{}}}", escaped(character))
        }
        // Two would join into a dash.
        '-' => "-{}".into(),
        _ => escaped(character),
    };
    format!(
        "\\font\\sans={} at {size:.2}pt\\resizebox{{{:.2}pt}}{{\\height}}{{\\sans\\vphantom(\\relax {}}}",
        if font.face.is_bold() { "cmssbx10" } else { "cmss10" },
        font.width(text) * unit,
        text.chars().map(spelled).collect::<String>(),
    )
}

/// A character that LaTeX has no font for, as large as those of Beamer's usual text.
fn drawn_in_a_line(character: char) -> String {
    let font = Font { face: Face::Sans, size: 10.0 };
    let fill = font.outline(character).map_or(String::new(), |it| operators(&it, 1.0) + "f");
    format!(
        "\\tikz[baseline=0pt]{{\\useasboundingbox (0,0) rectangle ({:.2}pt,7pt); {DEFINE_PDF}\\pdf{{{fill}}}}}% {character}\n{{}}",
        font.advance(character)
    )
}

/// Anything that TeX might act on goes by its code.
fn escaped(character: char) -> String {
    match character {
        ' ' => "\\ ".into(),
        _ if character.is_ascii_alphanumeric() || "()[]+-*/=,.".contains(character) => {
            character.into()
        }
        _ => format!("{{\\char{}}}", u32::from(character)),
    }
}

fn channels(colour: Rgb) -> String {
    let [red, green, blue] = colour.channels().map(|channel| f32::from(channel) / 255.0);
    format!("{red:.4} {green:.4} {blue:.4}")
}

/// Two lengths in a picture's units, as PDF's points.
fn lengths(first: f32, second: f32, unit: f32) -> String {
    let [first, second] = [first, second].map(|units| units * unit * PDF_POINTS_IN_A_POINT);
    format!("{first:.2} {second:.2}")
}

/// `path` as PDF builds it, with `y` upwards and no quadratic curves.
fn operators(path: &Path, unit: f32) -> String {
    let (at, mut last) = (|point: Point| lengths(point.x, -point.y, unit), Point::zero());
    let cubic = |first, second, to| format!("{} {} {} c ", at(first), at(second), at(to));
    let two_thirds = |from: Point, to: Point| {
        Point::from_xy(from.x + (to.x - from.x) / 1.5, from.y + (to.y - from.y) / 1.5)
    };
    let segment = |segment| {
        let (text, end) = match segment {
            PathSegment::MoveTo(to) => (format!("{} m ", at(to)), to),
            PathSegment::LineTo(to) => (format!("{} l ", at(to)), to),
            PathSegment::QuadTo(control, to) => {
                (cubic(two_thirds(last, control), two_thirds(to, control), to), to)
            }
            PathSegment::CubicTo(first, second, to) => (cubic(first, second, to), to),
            PathSegment::Close => ("h ".into(), last),
        };
        last = end;
        text
    };
    path.segments().map(segment).collect()
}

#[cfg(test)]
mod tests {
    use super::running_text;

    #[test]
    fn running_text_has_no_commands_of_the_users() {
        assert_eq!(
            running_text("Café: 5% --\n\\bye}"),
            "Café: 5{\\char37} -{}-{}\\endgraf\n\\texttt{\\char92}bye\\texttt{\\char125}"
        );
        assert!(running_text("→").starts_with("\\tikz"));
    }
}
