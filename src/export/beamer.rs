//! `.tex`: a Beamer document, with each frame a TikZ picture that can be copied into another deck.

use super::{Exporter, Settings, Slide};
use crate::failure::Result;
use crate::paint::picture::tikz;

/// Beamer's 16:9 page, less a hair, in points.
const PAGE: (f32, f32) = (454.0, 255.0);
const PREAMBLE: &str = "\\documentclass[aspectratio=169]{beamer}
\\usepackage{tikz}
\\setbeamertemplate{navigation symbols}{}
\\DeclareFontShape{OT1}{cmtt}{m}{n}{<->cmtt10}{}
\\begin{document}
";

struct Beamer {
    settings: Settings,
    text: String,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Beamer { settings, text: PREAMBLE.into() })
}

impl Exporter for Beamer {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let (step, picture) = (
            slide.snapshot.position().step,
            tikz::environment(&slide.picture(&self.settings), PAGE),
        );
        // Raised to no size at all, the picture sits in the middle of the page whatever the margins.
        self.text += &format!(
            "\n% step {step}\n\\begin{{frame}}[plain,c]\n\\centerline{{\\raisebox{{-.5\\height}}[0pt][0pt]{{%\n{}}}}}\n\\end{{frame}}\n",
            picture.trim_end()
        );
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.settings.write((self.text + "\\end{document}\n").as_bytes())
    }
}
