//! A picture on a page of a PDF.

use super::{FONT_SIZE, Figure, Picture, Shape, font};
use crate::view::paint::Rgb;
use krilla::geom::{Path, PathBuilder, Point, Rect, Transform};
use krilla::paint::{Fill, LineCap, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{Font, GlyphId, KrillaGlyph};
use tiny_skia::PathSegment;

/// Regular and bold. A document embeds as much of each as it uses.
pub struct Fonts([Font; 2]);

impl Fonts {
    pub fn new() -> Fonts {
        Fonts(
            [false, true].map(|bold| {
                Font::new(font::file(bold).into(), 0).expect("the built-in font is sound")
            }),
        )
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
                let glyph = |(at, character): (usize, char)| {
                    let id = GlyphId::new(font::glyph(character, *bold).to_u32());
                    KrillaGlyph::new(
                        id,
                        font::advance(character) / FONT_SIZE,
                        0.0,
                        0.0,
                        0.0,
                        at..at + character.len_utf8(),
                        None,
                    )
                };
                let glyphs: Vec<_> = text.char_indices().map(glyph).collect();
                surface.draw_glyphs(
                    Point::from_xy(*x, *y),
                    &glyphs,
                    self.0[usize::from(*bold)].clone(),
                    text,
                    FONT_SIZE,
                    false,
                );
            }
        }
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
