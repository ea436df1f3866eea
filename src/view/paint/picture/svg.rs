//! A picture as SVG: a file by itself, or elements for a web page.

use super::font::Font;
use super::{COLUMN, Figure, Picture, ROW, Shape, bounds};
use crate::view::scene::Area;
use base64::prelude::{BASE64_STANDARD, Engine};
use tiny_skia::{Path, PathSegment};

pub fn document(picture: &Picture, description: &str) -> String {
    let (Picture { width, height, .. }, description) =
        (picture, html_escape::encode_text(description));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" role=\"img\">\n\
         <title>{description}</title>\n<style>{}</style>\n{}\n</svg>\n",
        style(),
        elements_with(picture, true).collect::<Vec<_>>().join("\n")
    )
}

/// One that belongs to an object in the heap says which in `data-o`, and where that is drawn.
/// The `<svg>` around them must have `xml:space="preserve"`.
pub fn elements(picture: &Picture) -> impl Iterator<Item = String> {
    elements_with(picture, false)
}

/// The left, top, width and height of `area`, in a picture's units.
pub fn rectangle(area: Area) -> [f32; 4] {
    let [left, top, right, bottom] = bounds(area);
    [left, top, right - left, bottom - top]
}

/// CSS, with the fonts in it.
pub fn style() -> String {
    let faces: [(_, _, &[u8]); 4] = [
        ("Garter", "normal", include_bytes!("fonts/mono.woff2")),
        ("Garter", "bold", include_bytes!("fonts/mono-bold.woff2")),
        ("GarterProse", "normal", include_bytes!("fonts/sans.woff2")),
        ("GarterProse", "bold", include_bytes!("fonts/sans-bold.woff2")),
    ];
    let faces = faces.map(|(family, weight, file)| {
        format!(
            "@font-face{{font-family:{family};font-weight:{weight};src:url(data:font/woff2;base64,{})}}",
            BASE64_STANDARD.encode(file)
        )
    });
    format!(
        "{}text{{font-family:Garter,'DejaVu Sans Mono',monospace;white-space:pre}}\
         .p{{font-family:GarterProse,Arial,'DejaVu Sans Condensed',sans-serif}}",
        faces.concat()
    )
}

fn elements_with(picture: &Picture, is_document: bool) -> impl Iterator<Item = String> {
    let Picture { width, height, paper, figures } = picture;
    let paper = format!(r#"<rect width="{width}" height="{height}" fill="{paper}"/>"#);
    [paper].into_iter().chain(figures.iter().map(move |figure| element(figure, is_document)))
}

fn element(Figure { shape, colour, owner }: &Figure, is_document: bool) -> String {
    let spaces = if is_document { r#" xml:space="preserve""# } else { "" };
    let owner = owner.filter(|_| !is_document).map_or(String::new(), |(id, at)| {
        format!(r#" data-o="{id} {} {}""#, at.x as f32 * COLUMN, at.y as f32 * ROW)
    });
    let lettering = |x: f32, y: f32, text: &str, font: Font| {
        let (length, text) = (font.width(text), html_escape::encode_text(text));
        let font = font_attributes(font, is_document);
        format!(
            r#"<text x="{x:.1}" y="{y:.1}" textLength="{length:.1}" fill="{colour}"{font}{owner}{spaces}>{text}</text>"#
        )
    };
    match shape {
        Shape::Fill(path) => format!(r#"<path d="{}" fill="{colour}"{owner}/>"#, data(path)),
        Shape::Stroke(path, width, dash) => {
            let dash = dash
                .map_or(String::new(), |[on, off]| format!(r#" stroke-dasharray="{on} {off}""#));
            format!(
                r#"<path d="{}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"{dash}{owner}/>"#,
                data(path)
            )
        }
        Shape::Text { x, y, text, bold } => lettering(*x, *y, text, Font::mono(*bold)),
        Shape::Prose { x, y, text, font } => lettering(*x, *y, text, *font),
    }
}

/// PowerPoint ignores the style sheet, which wins where it is understood. It ignores `textLength`
/// too, so a plain font is one that it has, and whose letters are no wider than ours.
fn font_attributes(Font { face, size }: Font, has_plain_font: bool) -> String {
    let (class, family) = match face.is_mono() {
        true => ("", r#" font-family="Courier New, monospace""#),
        false => (r#" class="p""#, r#" font-family="Arial, sans-serif""#),
    };
    let family = if has_plain_font { family } else { "" };
    let weight = if face.is_bold() { r#" font-weight="bold""# } else { "" };
    format!(r#"{class}{family} font-size="{size}"{weight}"#)
}

fn data(path: &Path) -> String {
    let points = |letter: char, points: &[tiny_skia::Point]| {
        let numbers: Vec<_> = points
            .iter()
            .flat_map(|point| [point.x, point.y])
            .map(|number| ((number * 10.0).round() / 10.0).to_string())
            .collect();
        format!("{letter}{}", numbers.join(" "))
    };
    let segment = |segment| match segment {
        PathSegment::MoveTo(to) => points('M', &[to]),
        PathSegment::LineTo(to) => points('L', &[to]),
        PathSegment::QuadTo(control, to) => points('Q', &[control, to]),
        PathSegment::CubicTo(first, second, to) => points('C', &[first, second, to]),
        PathSegment::Close => "Z".into(),
    };
    path.segments().map(segment).collect()
}
