//! A picture on a page of a PDF.

use super::font::{Face, Font};
use super::{Figure, Picture, Shape};
use crate::view::paint::Rgb;
use krilla::geom::{Path, PathBuilder, Point, Rect, Transform};
use krilla::paint::{Fill, LineCap, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{self, GlyphId, KrillaGlyph};
use tiny_skia::PathSegment;

/// One for each face. A document embeds as much of each as it uses.
pub struct Fonts([text::Font; Face::ALL.len()]);

impl Fonts {
    pub fn new() -> Fonts {
        let load = |face: Face| text::Font::new(face.file().into(), 0);
        Fonts(Face::ALL.map(|face| load(face).expect("the built-in font is sound")))
    }

    /// Draws `picture` as large as fits in `place`, and centred there. The rest of `place` is paper.
    pub fn draw(&self, surface: &mut Surface, picture: &Picture, place: Rect, has_border: bool) {
        let mut sheet = PathBuilder::new();
        sheet.push_rect(place);
        surface.set_fill(Some(fill(picture.paper)));
        surface.set_stroke(has_border.then(|| Stroke { width: 0.5, ..Stroke::default() }));
        sheet.finish().into_iter().for_each(|sheet| surface.draw_path(&sheet));

        let scale = (place.width() / picture.width).min(place.height() / picture.height);
        let (x, y) = (
            place.left() + (place.width() - scale * picture.width) / 2.0,
            place.top() + (place.height() - scale * picture.height) / 2.0,
        );
        surface.push_transform(&Transform::from_row(scale, 0.0, 0.0, scale, x, y));
        picture.figures.iter().for_each(|figure| self.figure(surface, figure));
        surface.pop();
    }

    fn figure(&self, surface: &mut Surface, Figure { shape, colour, .. }: &Figure) {
        let stroke = if let Shape::Stroke(_, width, dash) = shape {
            let dash = dash.map(|lengths| StrokeDash { array: lengths.into(), offset: 0.0 });
            Some(Stroke {
                paint: fill(*colour).paint,
                width: *width,
                dash,
                line_cap: LineCap::Round,
                ..Stroke::default()
            })
        } else {
            None
        };
        surface.set_fill(stroke.is_none().then(|| fill(*colour)));
        surface.set_stroke(stroke);
        match shape {
            Shape::Fill(path) | Shape::Stroke(path, ..) => {
                converted(path).into_iter().for_each(|path| surface.draw_path(&path))
            }
            Shape::Text { x, y, text, bold } => {
                self.text(surface, (*x, *y), text, Font::mono(*bold))
            }
            Shape::Prose { x, y, text, font } => self.text(surface, (*x, *y), text, *font),
        }
    }

    fn text(&self, surface: &mut Surface, (x, y): (f32, f32), text: &str, font: Font) {
        let glyph = |(at, character): (usize, char)| {
            let id = GlyphId::new(font.face.glyph(character).to_u32());
            let (advance, bytes) =
                (font.advance(character) / font.size, at..at + character.len_utf8());
            KrillaGlyph::new(id, advance, 0.0, 0.0, 0.0, bytes, None)
        };
        let glyphs: Vec<_> = text.char_indices().map(glyph).collect();
        let face = self.0[font.face as usize].clone();
        surface.draw_glyphs(Point::from_xy(x, y), &glyphs, face, text, font.size, false);
    }
}

fn fill(colour: Rgb) -> Fill {
    let [red, green, blue] = colour.channels();
    Fill { paint: krilla::color::rgb::Color::new(red, green, blue).into(), ..Fill::default() }
}

fn converted(path: &tiny_skia::Path) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(to) => builder.move_to(to.x, to.y),
            PathSegment::LineTo(to) => builder.line_to(to.x, to.y),
            PathSegment::QuadTo(control, to) => builder.quad_to(control.x, control.y, to.x, to.y),
            PathSegment::CubicTo(first, second, to) => {
                builder.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y)
            }
            PathSegment::Close => builder.close(),
        }
    }
    builder.finish()
}
