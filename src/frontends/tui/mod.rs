//! The interactive front end: reads keys and the mouse, runs commands, and draws.

mod app;
mod chooser;
mod input;
mod leaving;
mod prompt;
mod screen;
mod side_by_side;
mod takeover;

pub use side_by_side::run_side_by_side;

use crate::frontends::session::Session;
use crate::recipe::demos::Demo;
use crate::system::failure::{Result, refuse};
use crate::system::platform::Signal;
use crate::view::scene::View;
use app::App;
use input::Inputs;
use screen::Screen;
use std::{ops::ControlFlow, process::ExitCode};

pub fn run(session: Session, commands: &[String]) -> Result<ExitCode> {
    on_screen(|screen, inputs| App::new(session, screen, inputs).run(commands))
}

/// Shows the list of demos first.
pub fn choose_and_run(
    view: View,
    is_presenting: bool,
    open: impl Fn(&'static Demo) -> Result<Session>,
    commands: &[String],
) -> Result<ExitCode> {
    on_screen(|mut screen, inputs| {
        match chooser::choose(&mut screen, &inputs, &view, is_presenting)? {
            ControlFlow::Break(status) => Ok(status),
            ControlFlow::Continue(demo) => App::new(open(demo)?, screen, inputs).run(commands),
        }
    })
}

/// Every screen begins and ends here.
fn on_screen(work: impl FnOnce(Screen, Inputs) -> Result<ExitCode>) -> Result<ExitCode> {
    if crate::view::paint::terminal_is_dumb() {
        refuse!(
            "this needs a terminal that can move its cursor, and TERM says that this one cannot\n\
             help: if it can, set TERM=xterm-256color; if not, `garter debug --batch -ex screen` prints plain text"
        );
    }
    let inputs = Inputs::listen()?;
    match Screen::open().and_then(|screen| work(screen, inputs)) {
        // A write may find that the terminal has closed before the signal says so.
        Err(_) if takeover::has_hung_up() => Ok(Signal::HangUp.status().into()),
        ended => ended,
    }
}
