//! The command line: editing, history and completion.

use super::input::is_ctrl;
use crate::debugger::COMMANDS;
use crate::view::scene::Footer;
use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

#[derive(Default)]
pub struct Prompt {
    /// `None` while it is closed.
    line: Option<Input>,
    history: Vec<String>,
    /// How far back in `history` the line is from.
    recalled: usize,
}

impl Prompt {
    pub fn open(&mut self) {
        (self.line, self.recalled) = (Some(Input::default()), 0);
    }

    pub fn is_open(&self) -> bool {
        self.line.is_some()
    }

    /// Returns the command, once it is entered.
    pub fn key(&mut self, key: KeyEvent) -> Option<String> {
        let line = self.line.as_mut()?;
        match key.code {
            KeyCode::Enter => {
                let command = self.line.take()?.value().trim().to_string();
                self.history.extend(
                    Some(command.clone())
                        .filter(|new| !new.is_empty() && self.history.last() != Some(new)),
                );
                return Some(command).filter(|command| !command.is_empty());
            }
            KeyCode::Esc => self.line = None,
            _ if is_ctrl('c', key) => self.line = None,
            KeyCode::Backspace if line.value().is_empty() => self.line = None,
            KeyCode::Up | KeyCode::Down => {
                let further = if key.code == KeyCode::Up {
                    self.recalled + 1
                } else {
                    self.recalled.saturating_sub(1)
                };
                self.recalled = further.min(self.history.len());
                *line = self
                    .history
                    .get(self.history.len() - self.recalled)
                    .cloned()
                    .unwrap_or_default()
                    .into();
            }
            KeyCode::Tab => *line = complete(line.value()).into(),
            _ => _ = line.handle_event(&Event::Key(key)),
        }
        None
    }

    /// Pasted text is typed, never run: a pasted newline would otherwise enter half a command.
    pub fn paste(&mut self, text: &str) {
        const LONGEST: usize = 1000;
        if let Some(line) = &mut self.line {
            let typed = text
                .trim()
                .chars()
                .take(LONGEST)
                .map(|character| if character.is_whitespace() { ' ' } else { character });
            typed.for_each(|character| _ = line.handle(InputRequest::InsertChar(character)));
        }
    }

    pub fn footer(&self, columns: u16) -> Option<Footer> {
        let line = self.line.as_ref()?;
        let scroll = line.visual_scroll(usize::from(columns.saturating_sub(4)));
        let caret = line.visual_cursor().saturating_sub(scroll) as i32;
        Some(Footer::Prompt { text: line.value().chars().skip(scroll).collect(), caret })
    }
}

/// Extends a command's name as far as is certain.
fn complete(typed: &str) -> String {
    let stem = typed.strip_prefix("reverse-").unwrap_or(typed);
    let matches: Vec<_> = COMMANDS
        .iter()
        .map(|entry| entry.names[0])
        .chain(["reverse-"])
        .filter(|name| name.starts_with(stem))
        .collect();
    let Some(first) = matches.first() else { return typed.into() };
    let shared = (0..=first.len())
        .rfind(|&length| matches.iter().all(|name| name.starts_with(&first[..length])))
        .unwrap_or(0);
    let space = if matches.len() == 1 && !first.ends_with('-') { " " } else { "" };
    format!("{typed}{}{space}", &first[stem.len()..shared])
}
