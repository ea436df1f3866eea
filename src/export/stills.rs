//! `.svg` and `.png`: one picture, or a numbered series.

use super::strips::Strips;
use super::worker::{MOST_WAITING, Worker};
use super::{Exporter, Settings, Slide};
use crate::system::failure::{Result, cannot};
use crate::system::files::{self, Kind, SERIES_MARK};
use crate::view::paint::picture::raster::{Drawing, Rasteriser};
use crate::view::paint::picture::{Picture, svg};
use std::path::{Path, PathBuf};

/// Makes the default picture 1920×1080.
pub(super) const PNG_SCALE: f32 = 5.0 / 3.0;
/// They take runs of slides in turn. Each works from its last picture, so it needs neighbours.
const ENCODERS: usize = 2;
/// For each encoder. Writing a file is mostly waiting for the disk, and several can wait together.
const WRITERS: usize = 2;

struct Stills {
    settings: Settings,
    added: usize,
    encoders: Vec<Worker<Encoder, Still>>,
}

/// A picture on its way to a file.
struct Still {
    picture: Picture,
    words: String,
    path: PathBuf,
    kind: Kind,
}

struct Encoder {
    /// `None` for SVG.
    pixels: Option<(Rasteriser, Strips)>,
    /// They take turns.
    writers: Vec<Worker<(), Encoded>>,
}

type Encoded = (PathBuf, Kind, Vec<u8>);

/// The names of numbered pictures.
struct Series {
    folder: PathBuf,
    /// What stands on each side of the number.
    before: String,
    after: String,
    count: usize,
}

pub fn start_svg(settings: Settings) -> Box<dyn Exporter> {
    start(settings, || None)
}

pub fn start_png(settings: Settings) -> Box<dyn Exporter> {
    start(settings, || Some(Default::default()))
}

fn start(settings: Settings, pixels: fn() -> Option<(Rasteriser, Strips)>) -> Box<dyn Exporter> {
    let writer =
        |_| Worker::start((), |(), (path, kind, bytes): Encoded| files::write(&path, kind, &bytes));
    let encoder = |_| {
        let writers = (0..WRITERS).map(writer).collect();
        Worker::start(Encoder { pixels: pixels(), writers }, Encoder::encode)
    };
    let runs = settings.slide_count.div_ceil(MOST_WAITING);
    let encoders = (0..runs.clamp(1, ENCODERS)).map(encoder).collect();
    Box::new(Stills { settings, added: 0, encoders })
}

impl Exporter for Stills {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let series = self.series();
        if let Some(series) = series.as_ref().filter(|_| self.added == 0) {
            series.ensure_writable()?;
        }
        let turn = self.added / MOST_WAITING % self.encoders.len();
        self.added += 1;
        let (path, kind) = match series {
            Some(series) => (series.path(self.added), Kind::NumberedSlide),
            None => (self.settings.output.clone(), Kind::Document),
        };
        let (picture, words) = (slide.picture(&self.settings), slide.words.clone());
        self.encoders[turn].give(Still { picture, words, path, kind })
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let series = self.series();
        for encoder in self.encoders {
            encoder.finish()?.writers.into_iter().try_for_each(Worker::finish)?;
        }
        series.map_or(Ok(()), |series| series.remove_leftovers())
    }
}

impl Encoder {
    fn encode(&mut self, Still { picture, words, path, kind }: Still) -> Result<()> {
        let mark = (kind == Kind::NumberedSlide).then_some(SERIES_MARK);
        let bytes = match &mut self.pixels {
            Some((rasteriser, strips)) => {
                next_png(&rasteriser.draw_next(&picture, PNG_SCALE), strips, mark)
                    .map_err(cannot("encode the picture"))?
            }
            None => {
                let comment = mark.map_or(String::new(), |mark| format!("<!-- {mark} -->\n"));
                (comment + &svg::document(&picture, &words)).into()
            }
        };
        self.writers.rotate_left(1);
        self.writers[0].give((path, kind, bytes))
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
        files::ensure_writable(&self.path(1), Kind::NumberedSlide)?;
        let mut taken = (2..=self.count).map(|number| self.path(number)).filter(|it| it.exists());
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
    let changes = vec![0..pixmap.width() as usize; pixmap.height() as usize];
    next_png(&Drawing { pixmap, changes }, &mut Strips::default(), comment)
}

fn next_png(
    drawing: &Drawing,
    strips: &mut Strips,
    comment: Option<&str>,
) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder =
        png::Encoder::new(&mut bytes, drawing.pixmap.width(), drawing.pixmap.height());
    encoder.set_color(png::ColorType::Rgb);
    // By this, a later export knows that it may replace the file.
    let (keyword, text) = comment.map_or(("Software", "Garter"), |comment| ("Comment", comment));
    encoder.add_text_chunk(keyword.into(), text.into())?;
    encoder.write_header()?.write_chunk(png::chunk::IDAT, &strips.compress(drawing)?)?;
    Ok(bytes)
}
