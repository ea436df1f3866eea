//! Takes over the terminal, and gives it back however the program ends.

use crate::failure::{Result, cannot};
use crate::paint;
use crate::scene::{self, Footer, Scene, Size, View};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, style};
use ratatui::backend::CrosstermBackend;
use std::io::{self, BufWriter, Stdout, stdout};

/// What Rust's own runtime exits with after a panic.
const PANIC_STATUS: i32 = 101;
/// Enough for a whole frame, so that it reaches the terminal in one piece.
const BUFFER_BYTES: usize = 256 << 10;

pub struct Screen {
    terminal: ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    painter: paint::Terminal,
    scene: Scene,
}

impl Screen {
    pub fn open() -> Result<Screen> {
        // A panic on any thread ends the process. The kernel then kills the traced programs.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            report(panic);
            std::process::exit(PANIC_STATUS);
        }));
        // `NO_COLOR` only picks the first theme: asking for another one overrides it.
        style::force_color_output(true);
        let true_colour =
            std::env::var("COLORTERM").is_ok_and(|kind| kind == "truecolor" || kind == "24bit");
        let painter = paint::Terminal { theme: Default::default(), ascii: false, true_colour };
        let backend = CrosstermBackend::new(BufWriter::with_capacity(BUFFER_BYTES, stdout()));
        let terminal = ratatui::Terminal::new(backend).map_err(cannot("use the terminal"))?;
        let screen = Screen { terminal, painter, scene: Scene::new(Size::default()) };
        enter().map_err(cannot("use the terminal"))?;
        Ok(screen)
    }

    pub fn size(&self) -> Size {
        let side = |cells: u16| cells.clamp(1, Size::LONGEST_SIDE);
        self.terminal.size().map_or(Size::default(), |size| Size {
            columns: side(size.width),
            rows: side(size.height),
        })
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
        let drawn = self.terminal.draw(|frame| {
            self.painter.paint(&scene, frame.buffer_mut());
            scene
                .caret
                .into_iter()
                .for_each(|caret| frame.set_cursor_position((caret.x as u16, caret.y as u16)));
        });
        drawn.map(drop).map_err(cannot("draw on the terminal"))
    }

    /// Hands the terminal to the shell until we are continued.
    pub fn suspend(&mut self) -> Result<()> {
        leave();
        signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)
            .and_then(|()| enter())
            .map_err(cannot("resume"))?;
        self.forget_contents()
    }

    /// Makes the next frame be drawn in full.
    pub fn forget_contents(&mut self) -> Result<()> {
        let size = self.terminal.size().map_err(cannot("use the terminal"))?;
        self.terminal.resize(size.into()).map_err(cannot("use the terminal"))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)
}

/// A terminal that has gone away needs no restoring, so errors are of no interest.
fn leave() {
    let _ = execute!(
        stdout(),
        DisableBracketedPaste,
        DisableMouseCapture,
        style::ResetColor,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}
