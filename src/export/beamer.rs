//! `.tex`: a Beamer document, with each frame a TikZ picture that can be copied into another deck.

use super::{Exporter, Settings, Slide};
use crate::system::failure::Result;
use crate::system::files::{Draft, Kind, TEX_START};
use crate::view::paint::picture::tikz;

/// Beamer's 16:9 page, in points.
const PAGE: (f32, f32) = (455.24, 256.07);

struct Beamer {
    settings: Settings,
    /// Frames are written as they come, since a long deck is hundreds of megabytes.
    draft: Option<Draft>,
}

pub fn start(settings: Settings) -> Box<dyn Exporter> {
    Box::new(Beamer { settings, draft: None })
}

impl Exporter for Beamer {
    fn add(&mut self, slide: &Slide) -> Result<()> {
        let (step, picture) = (
            slide.snapshot.position().step,
            tikz::environment(&slide.picture(&self.settings), PAGE),
        );
        let note = slide.notes.as_deref().map(tikz::running_text);
        let note = note.map_or(String::new(), |text| format!("\\note{{{text}}}\n"));
        // As the background, the picture fills the page whatever the theme's margins.
        // The note is outside that group, or the picture would lie behind the note's page too.
        let frame = format!(
            "\n% step {step}\n{{\\setbeamertemplate{{background}}{{%\n{picture}}}\n\\begin{{frame}}[plain]\\end{{frame}}}}\n{note}"
        );
        self.draft = Some(self.draft_with(&frame)?);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.draft_with("\\end{document}\n")?.finish()
    }
}

impl Beamer {
    /// Takes the file, beginning it if need be, and adds `text` to it.
    fn draft_with(&mut self, text: &str) -> Result<Draft> {
        let mut draft = match self.draft.take() {
            Some(draft) => draft,
            None => {
                let mut draft = Draft::new(&self.settings.output, Kind::Document)?;
                draft.append(format!("{TEX_START}\\begin{{document}}\n").as_bytes())?;
                draft
            }
        };
        draft.append(text.as_bytes())?;
        Ok(draft)
    }
}
