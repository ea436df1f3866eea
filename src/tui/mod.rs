//! The interactive front end: reads keys and the mouse, runs commands, and draws.

mod app;
mod duel;
mod input;
mod prompt;
mod screen;

pub use duel::run_duel;

use crate::demos::{DEMOS, Demo};
use crate::failure::Result;
use crate::scene::{self, Target, View, point};
use crate::session::Session;
use app::App;
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEventKind};
use input::{Input, Inputs};
use screen::Screen;
use std::process::ExitCode;

pub fn run(session: Session, commands: &[String]) -> Result<ExitCode> {
    let (inputs, screen) = (Inputs::listen()?, Screen::open()?);
    App::new(session, screen, inputs).run(commands)
}

/// Shows the list of demos first.
pub fn choose_and_run(
    view: View,
    open: impl Fn(&'static Demo) -> Result<Session>,
    commands: &[String],
) -> Result<ExitCode> {
    let (inputs, mut screen) = (Inputs::listen()?, Screen::open()?);
    let mut chosen: usize = 0;
    loop {
        screen.show(scene::chooser(screen.size(), chosen), &view)?;
        match inputs.next(None) {
            Some(Input::Terminate(signal)) => return Ok(input::status_after(signal)),
            Some(Input::Suspend) => screen.suspend()?,
            Some(Input::Event(Event::Key(key))) => match key.code {
                KeyCode::Up | KeyCode::PageUp | KeyCode::Char('k') => {
                    chosen = chosen.saturating_sub(1)
                }
                KeyCode::Down | KeyCode::PageDown | KeyCode::Char('j') => {
                    chosen = (chosen + 1).min(DEMOS.len() - 1)
                }
                KeyCode::Enter | KeyCode::Right | KeyCode::Char(' ') | KeyCode::F(5) => break,
                KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                    return Ok(ExitCode::SUCCESS);
                }
                KeyCode::Char('q') => return Ok(ExitCode::SUCCESS),
                _ => {}
            },
            Some(Input::Event(Event::Mouse(mouse)))
                if mouse.kind == MouseEventKind::Down(MouseButton::Left) =>
            {
                if let Some(Target::Choice(index)) =
                    screen.scene().targets_at(point(mouse.column.into(), mouse.row.into())).next()
                {
                    chosen = index;
                    break;
                }
            }
            _ => {}
        }
    }
    App::new(open(&DEMOS[chosen])?, screen, inputs).run(commands)
}
