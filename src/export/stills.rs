//! `.svg` and `.png`: one picture, or a numbered series.

use super::{Exporter, Settings, Slide};
use crate::system::failure::{Result, cannot};
use crate::system::files::{self, Kind, SERIES_MARK};
use crate::view::paint::picture::{raster::Rasteriser, svg};
use std::path::{Path, PathBuf};

/// Makes the default picture 1920×1080.
pub(super) const PNG_SCALE: f32 = 5.0 / 3.0;

struct Stills {
    settings: Settings,
    written: usize,
    /// `None` for SVG.
    rasteriser: Option<Rasteriser>,
}

/// The names of numbered pictures.
struct Series {
    folder: PathBuf,
    /// What stands on each side of the number.
    before: String,
    after: String,
    count: usize,
}

pub fn start_svg(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Stills { settings, written: 0, rasteriser: None })
}

pub fn start_png(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Stills { settings, written: 0, rasteriser: Some(Rasteriser::default()) })
}

impl Exporter for Stills {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let series = self.series();
        if let Some(series) = series.as_ref().filter(|_| self.written == 0) {
            series.ensure_writable()?;
        }
        let (picture, mark) = (slide.picture(&self.settings), series.as_ref().map(|_| SERIES_MARK));
        let bytes = match &mut self.rasteriser {
            Some(rasteriser) => png(&rasteriser.draw(&picture, PNG_SCALE), mark)
                .map_err(cannot("encode the picture"))?,
            None => {
                let comment = mark.map_or(String::new(), |mark| format!("<!-- {mark} -->\n"));
                (comment + &svg::document(&picture, &slide.words)).into()
            }
        };
        self.written += 1;
        match series {
            Some(series) => files::write(&series.path(self.written), Kind::NumberedSlide, &bytes),
            None => self.settings.write(&bytes),
        }
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.series().map_or(Ok(()), |series| series.remove_leftovers())
    }
}

impl Stills {
    /// `deck.png` gives `deck-001.png` and so on. A `%d` in the name says where the number goes.
    fn series(&self) -> Option<Series> {
        let Settings { output, slide_count: count, .. } = &self.settings;
        let stem = output.file_stem().unwrap_or_default().to_string_lossy();
        let (before, after) = match stem.split_once("%d") {
            Some((before, after)) => (before.into(), after),
            None if *count > 1 => (format!("{stem}-"), ""),
            None => return None,
        };
        let after = format!("{after}.{}", output.extension().unwrap_or_default().display());
        Some(Series { folder: output.with_file_name(""), before, after, count: *count })
    }
}

impl Series {
    fn path(&self, number: usize) -> PathBuf {
        let digits = self.count.to_string().len().max(3);
        self.folder.join(format!("{}{number:0digits$}{}", self.before, self.after))
    }

    /// Before any is written, so that a refusal leaves no mixture of two series.
    fn ensure_writable(&self) -> Result<()> {
        let mut taken = (1..=self.count).map(|number| self.path(number)).filter(|it| it.exists());
        taken.try_for_each(|path| files::ensure_writable(&path, Kind::NumberedSlide))
    }

    /// Those of an earlier, longer series of the same name, which would pass for a part of this one.
    fn remove_leftovers(&self) -> Result<()> {
        let entries = std::fs::read_dir(Path::new(".").join(&self.folder)).into_iter().flatten();
        for name in entries.flatten().map(|entry| entry.file_name()) {
            let number = name.to_str().and_then(|name| {
                name.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse::<usize>().ok()
            });
            let path = self.folder.join(name);
            if number.is_some_and(|number| number > self.count || self.path(number) != path)
                && path.is_file()
                && Kind::NumberedSlide.may_replace(&path).unwrap_or(false)
            {
                std::fs::remove_file(&path)
                    .map_err(cannot(format_args!("remove {}", path.display())))?;
            }
        }
        Ok(())
    }
}

/// Every pixel is opaque, so the pixmap's premultiplied bytes are plain ones.
pub(super) fn png(
    pixmap: &tiny_skia::Pixmap,
    comment: Option<&str>,
) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    if let Some(comment) = comment {
        encoder.add_text_chunk("Comment".into(), comment.into())?;
    }
    encoder.write_header()?.write_image_data(pixmap.data())?;
    Ok(bytes)
}
