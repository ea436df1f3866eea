//! A picture as TikZ, for pdflatex.
//!
//! ASCII is set as text, in Computer Modern. Every other character is drawn from its outline, so no font package is
//! needed and no character can stop the run.

use super::font::Font;
use super::{COLUMN, Figure, Picture, Shape};
use crate::view::paint::Rgb;
use std::fmt::Write;
use tiny_skia::{Path, PathSegment, Point, Transform};

/// Of a character of Computer Modern Typewriter, as a part of its size.
const TYPEWRITER_WIDTH: f32 = 0.525;
/// Computer Modern Sans looks as large as our prose when its size is this much greater.
const SANS_SCALE: f32 = 1.12;

/// A `tikzpicture` that fits in `room`, a width and a height in TeX points.
pub fn environment(picture: &Picture, room: (f32, f32)) -> String {
    let unit = (room.0 / picture.width).min(room.1 / picture.height);
    let size = COLUMN * unit / TYPEWRITER_WIDTH;
    let mut out = format!(
        "\\begin{{tikzpicture}}[x={unit:.4}pt, y=-{unit:.4}pt, line cap=round,\n  \
         every node/.style={{anchor=base west, inner sep=0, outer sep=0, font=\\fontencoding{{OT1}}\\fontfamily{{cmtt}}\\fontsize{{{size:.3}}}{{{size:.3}}}\\selectfont}}]\n\
         \\useasboundingbox (0,0) rectangle ({0},{1});\n\\fill[{2}] (0,0) rectangle ({0},{1});\n",
        picture.width,
        picture.height,
        paint(picture.paper)
    );
    for Figure { shape, colour, .. } in &picture.figures {
        let colour = paint(*colour);
        let _ = match shape {
            Shape::Fill(path) => writeln!(out, "\\fill[{colour}]{};", data(path)),
            Shape::Stroke(path, width, dash) => {
                let dash = dash.map_or(String::new(), |[on, off]| {
                    format!(", dash pattern=on {:.2}pt off {:.2}pt", on * unit, off * unit)
                });
                writeln!(
                    out,
                    "\\draw[{colour}, line width={:.2}pt{dash}]{};",
                    width * unit,
                    data(path)
                )
            }
            Shape::Text { x, y, text, bold } => {
                write!(out, "{}", lettering((*x, *y), text, Font::mono(*bold), &colour, unit))
            }
            Shape::Prose { x, y, text, font } => {
                write!(out, "{}", lettering((*x, *y), text, *font, &colour, unit))
            }
        };
    }
    out + "\\end{tikzpicture}\n"
}

fn lettering((x, y): (f32, f32), text: &str, font: Font, colour: &str, unit: f32) -> String {
    let characters: Vec<_> = font.placed(text).collect();
    let piece = |run: &[(f32, char)]| match run[0] {
        (offset, first) if first.is_ascii() => {
            let text: String = run.iter().map(|&(_, character)| character).collect();
            let words = match font.face.is_mono() {
                true => text.chars().map(escaped).collect(),
                false => prose(&text, font, unit),
            };
            format!("\\node[{colour}] at ({:.1},{y:.1}) {{{words}}};\n", x + offset)
        }
        (offset, other) => {
            let placed = font
                .outline(other)
                .and_then(|glyph| glyph.transform(Transform::from_translate(x + offset, y)));
            placed.map_or(String::new(), |glyph| format!("\\fill[{colour}]{};\n", data(&glyph)))
        }
    };
    characters.chunk_by(|a, b| a.1.is_ascii() && b.1.is_ascii()).map(piece).collect()
}

/// Stretched to the width that it has in our own font, by which its lines were broken.
fn prose(text: &str, font: Font, unit: f32) -> String {
    let spelled = |character: char| match character {
        // The sans face has other signs in these places.
        '<' | '>' | '\\' | '{' | '}' | '|' | '"' | '_' | '^' | '~' | '`' => {
            format!("{{\\fontfamily{{cmtt}}\\fontseries{{m}}\\selectfont{}}}", escaped(character))
        }
        // Two would join into a dash.
        '-' => "-{}".into(),
        _ => escaped(character),
    };
    format!(
        "\\resizebox{{{:.2}pt}}{{\\height}}{{\\fontfamily{{cmss}}\\fontseries{{{}}}\\fontsize{{{size:.2}}}{{{size:.2}}}\\selectfont\\strut {}}}",
        font.width(text) * unit,
        if font.face.is_bold() { "bx" } else { "m" },
        text.chars().map(spelled).collect::<String>(),
        size = font.size * unit * SANS_SCALE,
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

fn paint(colour: Rgb) -> String {
    let [red, green, blue] = colour.channels();
    format!("color={{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

fn data(path: &Path) -> String {
    let (at, mut last) = (|point: Point| format!("({:.1},{:.1})", point.x, point.y), Point::zero());
    let two_thirds = |from: Point, to: Point| {
        Point::from_xy(from.x + (to.x - from.x) / 1.5, from.y + (to.y - from.y) / 1.5)
    };
    let segment = |segment| {
        let (text, end) = match segment {
            PathSegment::MoveTo(to) => (format!(" {}", at(to)), to),
            PathSegment::LineTo(to) => (format!("--{}", at(to)), to),
            PathSegment::QuadTo(control, to) => (
                format!(
                    "..controls{}and{}..{}",
                    at(two_thirds(last, control)),
                    at(two_thirds(to, control)),
                    at(to)
                ),
                to,
            ),
            PathSegment::CubicTo(first, second, to) => {
                (format!("..controls{}and{}..{}", at(first), at(second), at(to)), to)
            }
            PathSegment::Close => ("--cycle".into(), last),
        };
        last = end;
        text
    };
    path.segments().map(segment).collect()
}
