//! `.tex`: a Beamer document, with each frame a TikZ picture that can be copied into another deck.

use super::{Exporter, Settings, Slide};
use crate::system::failure::Result;
use crate::system::files::TEX_START;
use crate::view::paint::picture::tikz;

/// Beamer's 16:9 page, in points.
const PAGE: (f32, f32) = (455.24, 256.07);

struct Beamer {
    settings: Settings,
    text: String,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Beamer { settings, text: format!("{TEX_START}\\begin{{document}}\n") })
}

impl Exporter for Beamer {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let (step, picture) = (
            slide.snapshot.position().step,
            tikz::environment(&slide.picture(&self.settings), PAGE),
        );
        // As the background, the picture fills the page whatever the theme's margins.
        self.text += &format!(
            "\n% step {step}\n{{\\setbeamertemplate{{background}}{{%\n{picture}}}\n\\begin{{frame}}[plain]\\end{{frame}}}}\n"
        );
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.settings.write((self.text + "\\end{document}\n").as_bytes())
    }
}
