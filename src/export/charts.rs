//! Charts in a file of their own.

use super::{Settings, pdf, stills};
use crate::system::failure::{Result, cannot, refuse};
use crate::system::files::{self, Kind};
use crate::view::paint::picture::{Picture, raster::Rasteriser, svg};
use crate::view::scene::{Chart, Size, ThemeName, sheet};
use html_escape::{encode_double_quoted_attribute, encode_text};
use std::path::Path;

/// Of each chart. It is 16:9, like a slide.
const SIZE: Size = Size { columns: 94, rows: 26 };

pub struct ChartFile {
    format: ChartFormat,
    settings: Settings,
}

#[derive(Clone, Copy)]
enum ChartFormat {
    Svg,
    Png,
    Pdf,
    Html,
}

impl ChartFile {
    /// Says at once if `output` cannot be written, since measuring takes a while.
    pub fn new(output: &Path, theme: ThemeName) -> Result<ChartFile> {
        let format = match &*output.extension().unwrap_or_default().to_string_lossy().to_lowercase()
        {
            "svg" => ChartFormat::Svg,
            "png" => ChartFormat::Png,
            "pdf" => ChartFormat::Pdf,
            "html" => ChartFormat::Html,
            _ => refuse!(
                "cannot write a chart to {}: its extension must be .svg, .pdf, .png or .html",
                output.display()
            ),
        };
        files::ensure_writable(output, Kind::Document)?;
        let settings = Settings {
            output: output.into(),
            title: output.file_stem().unwrap_or_default().to_string_lossy().into(),
            theme,
            ascii: false,
            is_handout: false,
            slide_count: 1,
            milliseconds: 0,
        };
        Ok(ChartFile { format, settings })
    }

    /// A PDF has a page for each chart, and the other formats have one below another.
    /// Only a web page has the `table`.
    pub fn write(self, charts: &[Chart], table: &str) -> Result<()> {
        let ChartFile { format, settings } = self;
        let picture = |charts: &[Chart]| Picture::of(&sheet(charts, SIZE), settings.theme);
        let each: Vec<_> = charts.chunks(1).map(picture).collect();
        match format {
            ChartFormat::Svg => {
                let words = sheet(charts, SIZE).words;
                settings.write(svg::document(&picture(charts), &words).as_bytes())
            }
            ChartFormat::Png => {
                let pixels = Rasteriser::default().draw(&picture(charts), stills::PNG_SCALE);
                settings.write(&stills::png(&pixels, None).map_err(cannot("encode the picture"))?)
            }
            ChartFormat::Pdf => pdf::write_pages(settings, each),
            ChartFormat::Html => settings.write(page(&settings, charts, &each, table).as_bytes()),
        }
    }
}

/// On a narrow screen a chart scrolls sideways, since its text would be too small if it shrank.
fn page(settings: &Settings, charts: &[Chart], pictures: &[Picture], table: &str) -> String {
    let figure = |(chart, picture): (&Chart, &Picture)| {
        format!(
            "<figure tabindex=\"0\"><svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">\n{}\n</svg></figure>\n",
            picture.width,
            picture.height,
            encode_double_quoted_attribute(&chart.words()),
            svg::elements(picture).collect::<Vec<_>>().join("\n"),
        )
    };
    let scheme = if settings.theme == ThemeName::Dark { "dark" } else { "light" };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n{}\n\
         :root{{color-scheme:{scheme}}}body{{max-width:1152px;margin:auto}}\n\
         figure,pre{{margin:24px 0;overflow-x:auto}}svg{{display:block;min-width:768px}}\n\
         pre{{padding:0 24px;font:16px/1.5 Garter,monospace}}\n</style>\n{}<pre tabindex=\"0\">\n{}</pre>\n</html>\n",
        encode_text(&settings.title),
        svg::style(),
        charts.iter().zip(pictures).map(figure).collect::<String>(),
        encode_text(table),
    )
}
