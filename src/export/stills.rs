//! `.svg` and `.png`: one picture, or a numbered series.

use super::{Exporter, Settings, Slide};
use crate::failure::{Result, cannot};
use crate::files;
use crate::paint::picture::{raster::Rasteriser, svg};
use std::path::PathBuf;

/// Makes the default picture 1920×1080.
const PNG_SCALE: f32 = 5.0 / 3.0;

struct Stills {
    settings: Settings,
    written: usize,
    /// `None` for SVG.
    rasteriser: Option<Rasteriser>,
}

pub fn start_svg(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Stills { settings, written: 0, rasteriser: None })
}

pub fn start_png(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Stills { settings, written: 0, rasteriser: Some(Rasteriser::default()) })
}

impl Exporter for Stills {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let picture = slide.picture(&self.settings);
        let bytes = match &mut self.rasteriser {
            Some(rasteriser) => {
                png(&rasteriser.draw(&picture, PNG_SCALE)).map_err(cannot("encode the picture"))?
            }
            None => svg::document(&picture, &slide.words).into(),
        };
        self.written += 1;
        files::write(&self.path(), files::DOCUMENT, &bytes)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

impl Stills {
    /// `deck.png` gives `deck-001.png` and so on. A `%d` in the name says where the number goes.
    fn path(&self) -> PathBuf {
        let Settings { output, slide_count, .. } = &self.settings;
        let number = format!("{:01$}", self.written, slide_count.to_string().len().max(3));
        let (stem, extension) = (
            output.file_stem().unwrap_or_default().to_string_lossy(),
            output.extension().unwrap_or_default().display(),
        );
        match stem.split_once("%d") {
            Some((before, after)) => {
                output.with_file_name(format!("{before}{number}{after}.{extension}"))
            }
            None if *slide_count > 1 => {
                output.with_file_name(format!("{stem}-{number}.{extension}"))
            }
            None => output.clone(),
        }
    }
}

/// Every pixel is opaque, so the pixmap's premultiplied bytes are plain ones.
fn png(pixmap: &tiny_skia::Pixmap) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    encoder.write_header()?.write_image_data(pixmap.data())?;
    Ok(bytes)
}
