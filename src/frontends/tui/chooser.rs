//! The keys of the list of demos.

use super::input::{self, Input, Inputs};
use super::{leaving, screen::Screen};
use crate::recipe::demos::{DEMOS, Demo};
use crate::system::failure::Result;
use crate::view::scene::{self, Footer, Target, View, point};
use crossterm::event::{Event, KeyCode, MouseButton, MouseEventKind};
use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;

/// Breaks if the user leaves without choosing.
pub fn choose(
    screen: &mut Screen,
    inputs: &Inputs,
    view: &View,
    is_presenting: bool,
) -> Result<ControlFlow<ExitCode, &'static Demo>> {
    let (mut chosen, mut question): (usize, Option<Footer>) = (0, None);
    loop {
        let mut list = scene::chooser(screen.size(), chosen);
        question.iter().for_each(|question| scene::redraw_footer(&mut list, question));
        screen.show(list, view)?;
        match inputs.next(None) {
            Some(Input::Terminate(status)) => return Ok(Break(status.into())),
            Some(Input::Suspend) => screen.suspend(inputs)?,
            Some(Input::Event(Event::Key(key))) => match (key.code, question.take()) {
                (_, Some(asked)) if leaving::is_confirmed(&asked, key) => {
                    return Ok(Break(ExitCode::SUCCESS));
                }
                _ if input::is_quit_key(key) && is_presenting => {
                    question = Some(leaving::question())
                }
                _ if input::is_quit_key(key) => return Ok(Break(ExitCode::SUCCESS)),
                (KeyCode::Up | KeyCode::PageUp | KeyCode::Char('k'), _) => {
                    chosen = chosen.saturating_sub(1)
                }
                (KeyCode::Down | KeyCode::PageDown | KeyCode::Char('j'), _) => {
                    chosen = (chosen + 1).min(DEMOS.len() - 1)
                }
                (KeyCode::Enter | KeyCode::Right | KeyCode::Char(' ') | KeyCode::F(5), _) => {
                    return Ok(Continue(&DEMOS[chosen]));
                }
                _ => {}
            },
            Some(Input::Event(Event::Mouse(mouse)))
                if mouse.kind == MouseEventKind::Down(MouseButton::Left) =>
            {
                let at = point(mouse.column.into(), mouse.row.into());
                if let Some(Target::Choice(index)) = screen.scene().targets_at(at).next() {
                    return Ok(Continue(&DEMOS[index]));
                }
            }
            _ => {}
        }
    }
}
