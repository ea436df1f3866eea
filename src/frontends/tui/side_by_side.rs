//! The keys of the screen that shows two collectors side by side.

use super::input::{self, Input, Inputs};
use super::screen::Screen;
use crate::course::compare::SideBySide;
use crate::engine::Move;
use crate::system::failure::Result;
use crate::view::scene::View;
use crossterm::event::{Event, KeyCode};
use std::process::ExitCode;
use std::time::Duration;

const ANALYSIS_POLL: Duration = Duration::from_millis(30);

pub fn run_side_by_side(side_by_side: SideBySide, view: &View) -> Result<ExitCode> {
    super::on_screen(|screen, inputs| follow_keys(side_by_side, view, screen, inputs))
}

fn follow_keys(
    mut side_by_side: SideBySide,
    view: &View,
    mut screen: Screen,
    inputs: Inputs,
) -> Result<ExitCode> {
    inputs.quit_on(input::is_quit_key);
    loop {
        screen.show(side_by_side.scene(screen.size()), view)?;
        let key = match inputs.next(side_by_side.analyse().then_some(ANALYSIS_POLL)) {
            Some(Input::Terminate(status)) => return Ok(status.into()),
            Some(Input::Suspend) => {
                screen.suspend(&inputs)?;
                continue;
            }
            Some(Input::Event(Event::Key(key))) => key,
            _ => continue,
        };
        let interrupt = side_by_side.interrupt();
        match inputs.while_busy(interrupt, || follow_key(&mut side_by_side, key.code)) {
            Err(failure) if failure.is_interruption() => inputs.drop_next_key(),
            moved => moved?,
        }
    }
}

fn follow_key(side_by_side: &mut SideBySide, key: KeyCode) -> Result<()> {
    match key {
        KeyCode::Right | KeyCode::PageDown | KeyCode::Char(' ') => {
            side_by_side.advance(&Move::Continue(1))
        }
        KeyCode::Down => side_by_side.advance(&Move::Steps(1)),
        KeyCode::Left | KeyCode::PageUp | KeyCode::Up => side_by_side.retreat(),
        KeyCode::Char(']') => side_by_side.skip_to_collection(),
        _ => Ok(()),
    }
}
