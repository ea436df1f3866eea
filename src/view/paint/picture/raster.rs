//! A picture as pixels.

use super::font::{Face, Font};
use super::{Figure, Picture, Shape};
use crate::view::paint::Rgb;
use std::collections::HashMap;
use tiny_skia::{Color, FillRule, LineCap, Paint, Path, Pixmap, Stroke, StrokeDash, Transform};

/// Keeps the outlines of the glyphs that it has drawn, by character, face and size.
#[derive(Default)]
pub struct Rasteriser(HashMap<(char, Face, u32), Option<Path>>);

impl Rasteriser {
    /// `scale` is pixels to a unit.
    pub fn draw(&mut self, picture: &Picture, scale: f32) -> Pixmap {
        let side = |units: f32| (units * scale).round() as u32;
        let mut pixmap = Pixmap::new(side(picture.width), side(picture.height))
            .expect("a scene has some size, and not too much");
        pixmap.fill(colour(picture.paper));
        let view = Transform::from_scale(scale, scale);
        for Figure { shape, colour: ink, .. } in &picture.figures {
            let mut paint = Paint::default();
            paint.set_color(colour(*ink));
            match shape {
                Shape::Fill(path) => pixmap.fill_path(path, &paint, FillRule::Winding, view, None),
                Shape::Stroke(path, width, dash) => {
                    let dash = dash.and_then(|lengths| StrokeDash::new(lengths.into(), 0.0));
                    pixmap.stroke_path(
                        path,
                        &paint,
                        &Stroke {
                            width: *width,
                            dash,
                            line_cap: LineCap::Round,
                            ..Stroke::default()
                        },
                        view,
                        None,
                    );
                }
                Shape::Text { x, y, text, bold } => self.text(
                    &mut pixmap,
                    &paint,
                    view.pre_translate(*x, *y),
                    text,
                    Font::mono(*bold),
                ),
                Shape::Prose { x, y, text, font } => {
                    self.text(&mut pixmap, &paint, view.pre_translate(*x, *y), text, *font)
                }
            }
        }
        pixmap
    }

    fn text(&mut self, pixmap: &mut Pixmap, paint: &Paint, at: Transform, text: &str, font: Font) {
        for (offset, character) in font.placed(text) {
            let known = self.0.entry((character, font.face, font.size.to_bits()));
            if let Some(glyph) = known.or_insert_with(|| font.outline(character)) {
                pixmap.fill_path(
                    glyph,
                    paint,
                    FillRule::Winding,
                    at.pre_translate(offset, 0.0),
                    None,
                );
            }
        }
    }
}

fn colour(rgb: Rgb) -> Color {
    let [red, green, blue] = rgb.channels();
    Color::from_rgba8(red, green, blue, u8::MAX)
}
