//! `.pdf`: 16:9 slides, or a handout with three to a page.

use super::{Exporter, Settings, Slide};
use crate::system::failure::{Failure, Result};
use crate::view::paint::picture::{Picture, pdf::Fonts};
use krilla::Document;
use krilla::destination::XyzDestination;
use krilla::geom::{Point, Rect};
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;

/// In points.
const SLIDE: (f32, f32) = (960.0, 540.0);
const A4: (f32, f32) = (595.0, 842.0);
const HANDOUT_SLIDE: (f32, f32) = (448.0, 252.0);
const HANDOUT_SLIDES: usize = 3;

struct Pdf {
    settings: Settings,
    document: Document,
    fonts: Fonts,
    outline: Outline,
    pages: usize,
    /// For the page that is being filled.
    waiting: Vec<Picture>,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Pdf::new(settings))
}

/// Pictures that are not slides of a run, one to a page.
pub(super) fn write_pages(settings: Settings, pictures: Vec<Picture>) -> Result<()> {
    let mut pdf = Box::new(Pdf::new(settings));
    for picture in pictures {
        pdf.waiting.push(picture);
        pdf.finish_page();
    }
    pdf.finish()
}

impl Exporter for Pdf {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        if let Some(marker) = &slide.marker {
            self.outline.push_child(OutlineNode::new(
                marker.clone(),
                XyzDestination::new(self.pages, Point::from_xy(0.0, 0.0)),
            ));
        }
        self.waiting.push(slide.picture(&self.settings));
        // On paper, an answer must not be in sight of its question.
        if !self.settings.is_handout || self.waiting.len() == HANDOUT_SLIDES || slide.is_question {
            self.finish_page();
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if !self.waiting.is_empty() {
            self.finish_page();
        }
        let Pdf { mut document, outline, settings, .. } = *self;
        document.set_outline(outline);
        settings.write(
            &document
                .finish()
                .map_err(|error| Failure::Usage(format!("cannot make the PDF: {error:?}")))?,
        )
    }
}

impl Pdf {
    fn new(settings: Settings) -> Pdf {
        Pdf {
            settings,
            document: Document::new(),
            fonts: Fonts::new(),
            outline: Outline::new(),
            pages: 0,
            waiting: Vec::new(),
        }
    }

    fn finish_page(&mut self) {
        let is_handout = self.settings.is_handout;
        let ((page_width, page_height), (width, height)) =
            if is_handout { (A4, HANDOUT_SLIDE) } else { (SLIDE, SLIDE) };
        let rows = if is_handout { HANDOUT_SLIDES as f32 } else { 1.0 };
        let gap = (page_height - rows * height) / (rows + 1.0);
        let mut page = self.document.start_page_with(
            PageSettings::from_wh(page_width, page_height).expect("a page has some size"),
        );
        let mut surface = page.surface();
        for (row, picture) in (0u8..).zip(self.waiting.drain(..)) {
            let place = Rect::from_xywh(
                (page_width - width) / 2.0,
                gap + f32::from(row) * (height + gap),
                width,
                height,
            );
            self.fonts.draw(
                &mut surface,
                &picture,
                place.expect("a slide has some size"),
                is_handout,
            );
        }
        self.pages += 1;
    }
}
