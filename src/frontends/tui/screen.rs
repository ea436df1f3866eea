//! Shows scenes on the terminal, sending only what has changed.

use super::{input::Inputs, takeover};
use crate::system::failure::{Result, cannot};
use crate::system::platform;
use crate::view::paint::{self, Colours};
use crate::view::scene::{self, Footer, Scene, Size, View};
use crossterm::terminal::{Clear, ClearType};
use crossterm::{cursor, queue};
use ratatui::{buffer::Buffer, layout::Rect};
use std::io::{self, Write, stdout};

pub struct Screen {
    painter: paint::Terminal,
    scene: Scene,
    /// What the terminal shows, if that is known.
    shown: Option<Buffer>,
}

impl Screen {
    pub fn open() -> Result<Screen> {
        takeover::give_back_on_panic();
        let colours = Colours::of_terminal();
        let painter = paint::Terminal { theme: Default::default(), ascii: false, colours };
        let screen = Screen { painter, scene: Scene::new(Size::default()), shown: None };
        takeover::take().map_err(cannot("use the terminal"))?;
        Ok(screen)
    }

    /// A serial line, or a container's terminal before its first resize, says that a side is zero.
    pub fn size(&self) -> Size {
        let side = |told: u16, variable: &str, usual: u16| {
            let set = || std::env::var(variable).ok()?.parse().ok().filter(|&cells| cells > 0);
            if told > 0 { told } else { set().unwrap_or(usual) }.min(Size::LONGEST_SIDE)
        };
        let (columns, rows) = platform::terminal_size().unwrap_or_default();
        let usual = Size::default();
        Size {
            columns: side(columns, "COLUMNS", usual.columns),
            rows: side(rows, "LINES", usual.rows),
        }
    }

    pub fn has_light_theme(&self) -> bool {
        self.painter.colours != Colours::Console16
    }

    /// The one on show.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn show(&mut self, scene: Scene, view: &View) -> Result<()> {
        (self.scene, self.painter.theme, self.painter.ascii) = (scene, view.theme, view.ascii);
        self.repaint(None)
    }

    /// Paints the same scene again, with another bottom line if one is given.
    pub fn repaint(&mut self, footer: Option<&Footer>) -> Result<()> {
        let mut scene = std::borrow::Cow::Borrowed(&self.scene);
        footer.into_iter().for_each(|footer| scene::redraw_footer(scene.to_mut(), footer));
        let Size { columns, rows } = self.size();
        let mut frame = Buffer::empty(Rect::new(0, 0, columns, rows));
        self.painter.paint(&scene, &mut frame);
        let sent = send(self.shown.take(), &frame, scene.caret);
        self.shown = Some(frame);
        sent.map_err(cannot("draw on the terminal"))
    }

    /// Hands the terminal to the shell until we are continued. With no shell, it does nothing.
    pub fn suspend(&mut self, inputs: &Inputs) -> Result<()> {
        if !platform::is_a_job() {
            return Ok(());
        }
        takeover::give_back();
        self.forget_contents();
        platform::stop_job().map_err(cannot("suspend"))?;
        // `kill %1` continues a job so that it can end. Touching the terminal would stop it again.
        if !platform::is_in_foreground() && inputs.is_about_to_end() {
            return Ok(());
        }
        takeover::take().map_err(cannot("resume"))
    }

    /// Hands the terminal to the program that `work` runs.
    pub fn lend<T>(&mut self, inputs: &Inputs, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.forget_contents();
        inputs.while_lent(|| {
            takeover::give_back();
            let result = work();
            takeover::take().map_err(cannot("use the terminal")).and(result)
        })
    }

    /// Makes the next frame be drawn in full.
    pub fn forget_contents(&mut self) {
        self.shown = None;
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        takeover::give_back();
    }
}

fn send(shown: Option<Buffer>, frame: &Buffer, caret: Option<scene::Point>) -> io::Result<()> {
    // Gathered first, so that the frame reaches the terminal in one piece.
    let mut bytes = Vec::new();
    let shown = shown.filter(|shown| shown.area == frame.area);
    if shown.is_none() {
        queue!(bytes, Clear(ClearType::All))?;
    }
    paint::write_changes(&shown.unwrap_or_else(|| Buffer::empty(frame.area)), frame, &mut bytes)?;
    match caret {
        Some(caret) => queue!(bytes, cursor::MoveTo(caret.x as u16, caret.y as u16), cursor::Show)?,
        None => queue!(bytes, cursor::Hide)?,
    }
    let mut out = stdout().lock();
    if takeover::is_taken() { out.write_all(&bytes).and_then(|()| out.flush()) } else { Ok(()) }
}
