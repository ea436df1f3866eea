//! What each key does.

use super::{App, PACES, command_help};
use crate::debugger::Command;
use crate::engine::Move;
use crate::frontends::tui::leaving;
use crate::system::text::counted;
use crate::view::keys::{self, Action, BINDINGS};
use crate::view::scene::{Footer, Pane, Panel, ThemeName};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use garter_tracer::{Direction, Step, Stream};

const KEYS_TITLE: &str = "keys · ? again for commands";

impl App {
    pub(super) fn key(&mut self, key: KeyEvent) {
        if leaving::is_confirmed(&std::mem::take(&mut self.message), key) {
            return self.execute("quit");
        }
        if self.prompt.is_open() {
            return self.prompt.key(key).into_iter().for_each(|command| self.execute(&command));
        }
        // A clicker's blanking button sends either of these. Any key brings the picture back.
        let view = &mut self.session.debugger.view;
        if view.is_blank || (view.is_slide && matches!(key.code, KeyCode::Char('b' | '.'))) {
            return view.is_blank ^= true;
        }
        if let Some(step) = self.jump_for(key.code) {
            self.session.debugger.view.panel = None;
            return self.perform(Ok(Command::Move(Move::To(step), Direction::Forward)));
        }
        let digit = key.code.as_char().filter(|it| ('1'..='9').contains(it));
        if let Some(digit) = digit.filter(|_| self.session.debugger.view.quiz.is_some()) {
            return self.execute(&format!("answer {digit}"));
        }
        let is_plain = !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        let action = keys::action_for(key.code).filter(|_| is_plain);
        let was_playing = !matches!(action, Some(Action::Pace(_))) && self.playing.take().is_some();
        match (action, self.session.debugger.view.panel.is_some()) {
            (Some(Action::MoveCursor(lines)), true) => self.scroll_panel(lines),
            (Some(Action::Help), _) => self.act(Action::Help),
            (Some(Action::Run("quit") | Action::Dismiss | Action::Output) | None, true) => {
                self.session.debugger.view.panel = None
            }
            (Some(Action::Play), _) if was_playing => {}
            (Some(action), _) => {
                self.session.debugger.view.panel = None;
                self.act(action);
            }
            (None, false) if key.code == KeyCode::Char('c') && !was_playing => {
                self.message = Footer::Message(format!(
                    "Nothing is running. {} quits.",
                    keys::key_for(Action::Run("quit"))
                ))
            }
            (None, false) => {}
        }
    }

    pub(super) fn toggle_breakpoint(&mut self, line: u32) {
        let place = format!("{}:{line}", self.session.debugger.shown_source().0.path());
        self.perform(Ok(Command::Toggle(place)));
    }

    pub(super) fn act(&mut self, action: Action) {
        let (source, running) = self.session.debugger.shown_source();
        let (line, last_line) = (
            self.session.debugger.view.cursor_line.or(running).unwrap_or(1),
            source.line_count().max(1),
        );
        let view = &mut self.session.debugger.view;
        match action {
            Action::Run("frontier 0") if view.frontier.is_some() => view.frontier = None,
            Action::Run("quit") if view.is_slide => self.message = leaving::question(),
            Action::Zoom(inwards) => self.zoom(inwards > 0),
            Action::Run(command) => self.execute(command),
            Action::BreakOnLine => self.toggle_breakpoint(line),
            Action::OtherFile => {
                (view.shows_other_file, view.cursor_line) = (!view.shows_other_file, None)
            }
            Action::BreakOnPhases => self.perform(Ok(Command::Toggle("gc".into()))),
            Action::MoveCursor(lines) => {
                view.cursor_line = Some(line.saturating_add_signed(lines).clamp(1, last_line))
            }
            Action::Select(direction) => self.select_neighbour(direction),
            Action::ScrollHeap(rows) => {
                let heap = self
                    .screen
                    .borrow()
                    .scene()
                    .panes()
                    .find(|pane| matches!(pane, Pane::Heap(..) | Pane::Map { .. }));
                heap.into_iter().for_each(|heap| self.scroll(heap, rows));
            }
            Action::Play => self.play_one_step(),
            Action::Pace(faster) => {
                self.pace = self.pace.saturating_add_signed(faster as isize).min(PACES.len() - 1);
                self.message =
                    Footer::Message(format!("Playing takes {} ms a step.", PACES[self.pace]));
            }
            Action::Reveal => view.conceal_garbage ^= true,
            Action::Assembly => view.assembly_toggled ^= true,
            Action::Output => self.show_output(),
            Action::Theme => {
                view.theme = match view.theme {
                    ThemeName::Dark if self.screen.borrow().has_light_theme() => ThemeName::Light,
                    ThemeName::Dark | ThemeName::Light => ThemeName::Mono,
                    ThemeName::Mono => ThemeName::Dark,
                }
            }
            Action::CommandLine => self.prompt.open(),
            Action::Help => {
                view.panel = match view.panel.as_ref().map(|panel| panel.title == KEYS_TITLE) {
                    None => Some(Panel {
                        title: KEYS_TITLE.into(),
                        lines: BINDINGS
                            .iter()
                            .map(|binding| (binding.keys(), binding.about.into()))
                            .collect(),
                        ..Panel::default()
                    }),
                    Some(true) => Some(command_help()),
                    Some(false) => None,
                }
            }
            Action::Dismiss => {
                (view.selected, view.cursor_line, view.frontier, view.zoom) =
                    (None, None, None, None)
            }
        }
    }

    fn jump_for(&self, key: KeyCode) -> Option<Step> {
        let index = key.as_char()?.to_digit(10)?.checked_sub(1)?;
        self.session.debugger.view.panel.as_ref()?.jumps.get(index as usize).copied()
    }

    fn show_output(&mut self) {
        const TAIL_BYTES: u64 = 32 << 10;
        let snapshot = self.session.debugger.snapshot();
        let tail = |stream| {
            let left_out = snapshot.written_bytes(stream).saturating_sub(TAIL_BYTES);
            let note =
                (left_out > 0).then(|| format!("… {} before this\n", counted(left_out, "byte")));
            note.unwrap_or_default() + &snapshot.text_since(stream, left_out)
        };
        let text = tail(Stream::Output) + &tail(Stream::Error);
        let panel = Panel::of_text(
            "output",
            if text.is_empty() { "Nothing has been printed yet." } else { &text },
        );
        self.session.debugger.view.panel = Some(Panel { scroll: usize::MAX, ..panel });
    }
}
