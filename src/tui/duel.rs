//! The keys of the screen that shows two collectors side by side.

use super::input::{self, Input, Inputs};
use super::screen::Screen;
use crate::compare::Duel;
use crate::debugger::Move;
use crate::failure::Result;
use crate::scene::View;
use crossterm::event::{Event, KeyCode};
use std::process::ExitCode;
use std::time::Duration;

const ANALYSIS_POLL: Duration = Duration::from_millis(30);

pub fn run_duel(duel: Duel, view: &View) -> Result<ExitCode> {
    super::on_screen(|screen, inputs| follow_keys(duel, view, screen, inputs))
}

fn follow_keys(
    mut duel: Duel,
    view: &View,
    mut screen: Screen,
    inputs: Inputs,
) -> Result<ExitCode> {
    inputs.quit_on(input::is_quit_key);
    loop {
        screen.show(duel.scene(screen.size()), view)?;
        let key = match inputs.next(duel.analyse().then_some(ANALYSIS_POLL)) {
            Some(Input::Terminate(status)) => return Ok(status.into()),
            Some(Input::Suspend) => {
                screen.suspend(&inputs)?;
                continue;
            }
            Some(Input::Event(Event::Key(key))) => key,
            _ => continue,
        };
        match key.code {
            KeyCode::Right | KeyCode::PageDown | KeyCode::Char(' ') => {
                duel.advance(&Move::Continue(1))?
            }
            KeyCode::Down => duel.advance(&Move::Steps(1))?,
            KeyCode::Left | KeyCode::PageUp | KeyCode::Up => duel.retreat()?,
            KeyCode::Char(']') => duel.skip_to_collection()?,
            _ => {}
        }
    }
}
