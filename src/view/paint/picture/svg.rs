//! A picture as SVG: a file by itself, or elements for a web page.

use super::{COLUMN, FONT_SIZE, Figure, Picture, ROW, Shape, font};
use base64::prelude::{BASE64_STANDARD, Engine};
use tiny_skia::{Path, PathSegment};

pub fn document(picture: &Picture, description: &str) -> String {
    let (Picture { width, height, .. }, description) =
        (picture, html_escape::encode_text(description));
    // PowerPoint ignores the style sheet, which wins where it is understood. It ignores `textLength`
    // too, so it gets a font that it has, and whose letters are as wide as ours.
    let plain_font = format!(r#" font-family="Courier New, monospace" font-size="{FONT_SIZE}""#);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\" role=\"img\">\n\
         <title>{description}</title>\n<style>{}</style>\n{}\n</svg>\n",
        style(),
        elements_with(picture, &plain_font).collect::<Vec<_>>().join("\n")
    )
}

/// One that belongs to an object says which in `data-o`, and where that object is.
pub fn elements(picture: &Picture) -> impl Iterator<Item = String> {
    elements_with(picture, "")
}

/// CSS, with the font in it.
pub fn style() -> String {
    let face = |weight: &str, file: &[u8]| {
        format!(
            "@font-face{{font-family:Garter;font-weight:{weight};src:url(data:font/woff2;base64,{})}}",
            BASE64_STANDARD.encode(file)
        )
    };
    let faces = face("normal", include_bytes!("fonts/mono.woff2"))
        + &face("bold", include_bytes!("fonts/mono-bold.woff2"));
    format!(
        "{faces}text{{font:{FONT_SIZE}px Garter,'DejaVu Sans Mono',monospace;white-space:pre}}.b{{font-weight:bold}}"
    )
}

/// `font` is attributes for each piece of text.
fn elements_with(picture: &Picture, font: &str) -> impl Iterator<Item = String> {
    let Picture { width, height, paper, figures } = picture;
    let paper = format!(r#"<rect width="{width}" height="{height}" fill="{paper}"/>"#);
    [paper].into_iter().chain(figures.iter().map(move |figure| element(figure, font)))
}

fn element(Figure { shape, colour, owner }: &Figure, font: &str) -> String {
    let owner = owner.map_or(String::new(), |(id, at)| {
        format!(r#" data-o="{id} {} {}""#, at.x as f32 * COLUMN, at.y as f32 * ROW)
    });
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
        Shape::Text { x, y, text, bold } => {
            let (length, weight) = (
                text.chars().map(font::advance).sum::<f32>(),
                if *bold { r#" class="b" font-weight="bold""# } else { "" },
            );
            let text = html_escape::encode_text(text);
            format!(
                r#"<text x="{x}" y="{y:.1}" textLength="{length}" fill="{colour}"{font}{weight}{owner} xml:space="preserve">{text}</text>"#
            )
        }
    }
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
