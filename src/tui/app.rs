//! The event loop, and what each key and click does.

use super::input::{self, Input, Inputs, LONG_MOVE};
use super::{prompt::Prompt, screen::Screen};
use crate::debugger::{COMMANDS, Command, Move, Reply, steps_text};
use crate::failure::Result;
use crate::keys::{self, Action, BINDINGS};
use crate::narrate::grouped;
use crate::scene::{Footer, Pane, Panel, Selection, Target, ThemeName, point};
use crate::session::Session;
use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use garter_runtime::abi::Address;
use garter_runtime::abi::memory_map::HEAP;
use garter_tracer::{Direction, Step, Stream};
use std::time::{Duration, Instant};
use std::{cell::RefCell, process::ExitCode, rc::Rc};

/// Milliseconds between steps while playing, slowest first.
const PACES: [u64; 7] = [3000, 2000, 1200, 700, 350, 120, 30];
/// How often the screen is drawn again while work goes on behind it.
const REFRESH: Duration = Duration::from_millis(100);
const KEYS_TITLE: &str = "keys · ? again for commands";

pub struct App {
    session: Session,
    screen: Rc<RefCell<Screen>>,
    inputs: Inputs,
    prompt: Prompt,
    message: Footer,
    /// When the next step is due, while playing.
    playing: Option<Instant>,
    pace: usize,
    /// The row on which a drag of the timeline began.
    dragging: Option<u16>,
    exit: Option<ExitCode>,
}

impl App {
    pub fn new(mut session: Session, screen: Screen, inputs: Inputs) -> App {
        let screen = Rc::new(RefCell::new(screen));
        let (progress_screen, progress_inputs, mut shown) =
            (screen.clone(), inputs.clone(), Instant::now());
        session.debugger.on_progress(move |step| {
            if shown.elapsed() >= REFRESH && progress_inputs.busy_for() >= LONG_MOVE {
                let footer = Footer::Message(format!(
                    "Running… step {}. Any key interrupts.",
                    grouped(step)
                ));
                // If the terminal has gone, the next whole frame will say so.
                let _ = progress_screen.borrow_mut().repaint(Some(&footer));
                shown = Instant::now();
            }
        });
        let (prompt, message) = Default::default();
        App {
            session,
            screen,
            inputs,
            prompt,
            message,
            playing: None,
            pace: 3,
            dragging: None,
            exit: None,
        }
    }

    pub fn run(mut self, commands: &[String]) -> Result<ExitCode> {
        self.draw()?;
        commands.iter().for_each(|command| self.execute(command));
        while self.exit.is_none() {
            self.draw()?;
            let (mut input, began) = (self.wait(), Instant::now());
            // Catch up before drawing again, so that a held key does not run on after its release.
            while let Some(next) = input.filter(|_| self.exit.is_none()) {
                self.handle(next)?;
                input = (began.elapsed() < REFRESH)
                    .then(|| self.inputs.next(Some(Duration::ZERO)))
                    .flatten();
            }
            if self.playing.is_some_and(|due| due <= Instant::now()) {
                self.play_one_step();
            }
        }
        Ok(self.exit.unwrap_or_default())
    }

    fn draw(&mut self) -> Result<()> {
        let size = self.screen.borrow().size();
        self.session.debugger.view.size = size;
        self.session.debugger.view.footer =
            self.prompt.footer(size.columns).unwrap_or(self.message.clone());
        let scene = self.session.debugger.scene();
        if let Some(notice) = self.session.debugger.take_notice() {
            self.message = Footer::Error(notice);
            return self.draw();
        }
        self.screen.borrow_mut().show(scene, &self.session.debugger.view)
    }

    /// Does idle work until there is input. `None` when it is time to draw or to play instead.
    fn wait(&mut self) -> Option<Input> {
        let (began, mut worked) = (Instant::now(), false);
        loop {
            if let Some(input) = self.inputs.next(Some(Duration::ZERO)) {
                return Some(input);
            }
            let until_step = self.playing.map(|due| due.saturating_duration_since(Instant::now()));
            if until_step == Some(Duration::ZERO) || (worked && began.elapsed() >= REFRESH) {
                return None;
            }
            match self
                .inputs
                .while_busy(self.session.debugger.interrupt(), || self.session.debugger.idle())
            {
                true => worked = true,
                false if worked => return None,
                false => {
                    return self.inputs.next(
                        until_step
                            .into_iter()
                            .chain(self.session.debugger.is_analysing().then_some(REFRESH / 4))
                            .min(),
                    );
                }
            }
        }
    }

    fn handle(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Terminate(signal) => self.exit = Some(input::status_after(signal)),
            Input::Suspend => self.screen.borrow_mut().suspend()?,
            Input::Event(Event::Key(key))
                if key.code == KeyCode::Char('l') && key.modifiers == KeyModifiers::CONTROL =>
            {
                self.screen.borrow_mut().forget_contents()?
            }
            Input::Event(Event::Key(key)) => self.key(key),
            Input::Event(Event::Mouse(mouse)) => self.mouse(mouse),
            Input::Event(Event::Paste(text)) => self.prompt.paste(&text),
            Input::Event(_) => {}
        }
        Ok(())
    }

    fn key(&mut self, key: KeyEvent) {
        self.message = Footer::Hints;
        if self.prompt.is_open() {
            return self.prompt.key(key).into_iter().for_each(|command| self.execute(&command));
        }
        // A clicker's blanking button sends either of these. Any key brings the picture back.
        let view = &mut self.session.debugger.view;
        if view.is_blank || (view.panes.is_some() && matches!(key.code, KeyCode::Char('b' | '.'))) {
            return view.is_blank ^= true;
        }
        if let Some(step) = self.jump_for(key.code) {
            self.session.debugger.view.panel = None;
            return self.perform(Ok(Command::Move(Move::To(step), Direction::Forward)));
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

    fn toggle_breakpoint(&mut self, line: u32) {
        let place = format!("{}:{line}", self.session.debugger.shown_source().0.path());
        self.perform(Ok(Command::Toggle(place)));
    }

    fn act(&mut self, action: Action) {
        let (source, running) = self.session.debugger.shown_source();
        let (line, last_line) = (
            self.session.debugger.view.cursor_line.or(running).unwrap_or(1),
            source.line_count().max(1),
        );
        let view = &mut self.session.debugger.view;
        match action {
            Action::Run("frontier 0") if view.frontier.is_some() => view.frontier = None,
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
                    ThemeName::Dark => ThemeName::Light,
                    ThemeName::Light => ThemeName::Mono,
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

    fn mouse(&mut self, mouse: MouseEvent) {
        let at = point(mouse.column.into(), self.dragging.unwrap_or(mouse.row).into());
        let targets: Vec<_> = self.screen.borrow().scene().targets_at(at).collect();
        let pane = targets
            .iter()
            .find_map(|target| if let Target::Pane(pane) = target { Some(*pane) } else { None });
        let seek = |step| Ok(Command::Move(Move::To(step), Direction::Forward));
        match (mouse.kind, targets.first().copied(), pane) {
            (MouseEventKind::Up(_), ..) => self.dragging = None,
            (MouseEventKind::ScrollDown, _, Some(pane)) => self.scroll(pane, 1),
            (MouseEventKind::ScrollUp, _, Some(pane)) => self.scroll(pane, -1),
            (MouseEventKind::Drag(_), Some(Target::Step(step)), _) if self.dragging.is_some() => {
                self.perform(seek(step))
            }
            (MouseEventKind::Down(MouseButton::Left), Some(target), _) => {
                (self.message, self.playing) = (Footer::Hints, None);
                match target {
                    Target::Step(step) => {
                        self.dragging = Some(mouse.row);
                        self.perform(seek(step));
                    }
                    Target::Line(line) => self.toggle_breakpoint(line),
                    Target::Cell(cell)
                        if self
                            .session
                            .debugger
                            .view
                            .selected
                            .is_none_or(|selected| selected.address != cell) =>
                    {
                        self.select(cell)
                    }
                    Target::Region(word) => {
                        self.select(word);
                        self.session.debugger.view.heap_scroll = None;
                        self.session.debugger.view.zoom.into_iter().for_each(|_| self.zoom(true));
                    }
                    Target::Pane(Pane::Panel(_)) => self.session.debugger.view.panel = None,
                    _ => self.session.debugger.view.selected = None,
                }
            }
            _ => {}
        }
    }

    fn scroll(&mut self, pane: Pane, rows: i32) {
        let (view, rows_wide) = (&mut self.session.debugger.view, i64::from(rows));
        match pane {
            Pane::Source => self.act(Action::MoveCursor(3 * rows)),
            Pane::Stack(skipped, has_more) if has_more || rows < 0 => {
                view.stack_scroll = Some(skipped.saturating_add_signed(rows as isize))
            }
            Pane::Stack(..) => {}
            Pane::Heap(first, across) | Pane::Map { first, across, .. } => {
                view.heap_scroll = Some(
                    first.next_multiple_of(across).saturating_add_signed(rows_wide * across as i64),
                )
            }
            Pane::Panel(_) => self.scroll_panel(rows),
        }
    }

    fn scroll_panel(&mut self, rows: i32) {
        let limit = self
            .screen
            .borrow()
            .scene()
            .panes()
            .find_map(|pane| if let Pane::Panel(limit) = pane { Some(limit) } else { None });
        if let Some(panel) = &mut self.session.debugger.view.panel {
            panel.scroll =
                panel.scroll.min(limit.unwrap_or(0)).saturating_add_signed(rows as isize);
        }
    }

    fn jump_for(&self, key: KeyCode) -> Option<Step> {
        let index = key.as_char()?.to_digit(10)?.checked_sub(1)?;
        self.session.debugger.view.panel.as_ref()?.jumps.get(index as usize).copied()
    }

    /// From cells, either key opens the map. Zooming in from its closest level comes back to cells.
    fn zoom(&mut self, inwards: bool) {
        let is_closest = self
            .screen
            .borrow()
            .scene()
            .panes()
            .any(|pane| matches!(pane, Pane::Map { is_closest: true, .. }));
        let view = &mut self.session.debugger.view;
        view.heap_scroll = None;
        view.zoom = match view.zoom {
            None => Some(0),
            Some(level) if inwards => (!is_closest).then_some(level.saturating_add(1)),
            Some(level) => level.checked_sub(1),
        };
    }

    fn select(&mut self, address: Address) {
        self.session.debugger.view.selected =
            Some(Selection::of(&self.session.debugger.snapshot(), address));
    }

    /// The object after or before the selected one; with none selected, the first in view.
    fn select_neighbour(&mut self, direction: i32) {
        let snapshot = self.session.debugger.snapshot();
        let in_view = self
            .screen
            .borrow()
            .scene()
            .panes()
            .find_map(|pane| if let Pane::Heap(first, _) = pane { Some(first) } else { None });
        let current = self
            .session
            .debugger
            .view
            .selected
            .and_then(|selected| snapshot.object_around(selected.address));
        let next = match current {
            Some(current) if direction < 0 => {
                snapshot.object_around(current.address.plus_bytes(-8))
            }
            Some(current) => snapshot.objects_between(current.end(), snapshot.top()).next(),
            None => snapshot
                .objects_between(HEAP.plus_words(in_view.unwrap_or(0)), snapshot.top())
                .next(),
        };
        (self.session.debugger.view.selected, self.session.debugger.view.heap_scroll) =
            (None, None);
        next.into_iter().for_each(|object| self.select(object.address));
    }

    fn show_output(&mut self) {
        const TAIL_BYTES: u64 = 32 << 10;
        let snapshot = self.session.debugger.snapshot();
        let tail = |stream| {
            snapshot.text_since(stream, snapshot.written_bytes(stream).saturating_sub(TAIL_BYTES))
        };
        let text = tail(Stream::Output) + &tail(Stream::Error);
        let panel = Panel::of_text(
            "output",
            if text.is_empty() { "Nothing has been printed yet." } else { &text },
        );
        self.session.debugger.view.panel = Some(Panel { scroll: usize::MAX, ..panel });
    }

    fn play_one_step(&mut self) {
        self.execute("click");
        let goes_on = self.session.has_more() && self.session.debugger.view.secret().is_none();
        self.playing = goes_on.then(|| Instant::now() + Duration::from_millis(PACES[self.pace]));
        if goes_on {
            self.message = Footer::Message(format!(
                "Playing. {} and {} change the pace; any other key pauses.",
                keys::key_for(Action::Pace(1)),
                keys::key_for(Action::Pace(-1))
            ));
        }
    }

    fn execute(&mut self, command: &str) {
        self.perform(command.parse());
    }

    fn perform(&mut self, command: Result<Command>) {
        if let Ok(Command::Help) = command {
            return self.session.debugger.view.panel = Some(command_help());
        }
        let (interrupt, session) = (self.session.debugger.interrupt(), &mut self.session);
        let (reply, interrupted) = self.inputs.while_busy(interrupt.clone(), || {
            (command.and_then(|command| session.perform(command)), interrupt.is_raised())
        });
        if interrupted {
            self.inputs.drop_next_key();
        }
        match reply {
            Ok(Reply::Quit) => self.exit = Some(ExitCode::SUCCESS),
            Ok(Reply::Shown { .. }) if self.session.debugger.view.frontier.is_some() => {
                let [next, back, leave] =
                    [Action::Run("click"), Action::Run("reverse-click"), Action::Dismiss]
                        .map(keys::key_for);
                self.message = Footer::Message(format!(
                    "Searching for what is reachable: {next} next round, {back} previous, {leave} leaves."
                ));
            }
            Ok(Reply::Position(None) | Reply::Shown { .. }) => {}
            Ok(Reply::Steps { title, entries, closing, .. }) => {
                let keys =
                    (1..=9).map(|key| key.to_string()).chain(std::iter::repeat(String::new()));
                let mut lines: Vec<_> = keys.zip(steps_text(&entries)).collect();
                lines.push((
                    String::new(),
                    format!("{closing} A digit goes to its step.").trim_start().into(),
                ));
                self.session.debugger.view.panel = Some(Panel {
                    title,
                    lines,
                    scroll: 0,
                    jumps: entries.iter().map(|(_, step, _)| *step).collect(),
                });
            }
            Ok(Reply::Position(Some(note)) | Reply::Restarted(Some(note))) => {
                self.say(note, Footer::Message, "note")
            }
            Ok(Reply::Restarted(None)) => {
                self.message = Footer::Message("Restarted from step 0.".into())
            }
            Ok(reply) => {
                let text = self.session.debugger.text(reply);
                self.say(text, Footer::Message, "answer");
            }
            Err(failure) => self.say(failure.message(), Footer::Error, "error"),
        }
    }

    /// On the bottom line if it fits there, and otherwise in a panel.
    fn say(&mut self, text: String, footer: fn(String) -> Footer, title: &str) {
        const MOST_PANEL_BYTES: usize = 64 << 10;
        if !text.contains('\n')
            && text.chars().count() + 2 <= self.session.debugger.view.size.columns.into()
        {
            self.message = footer(text);
        } else {
            let shown = &text[..text.floor_char_boundary(MOST_PANEL_BYTES)];
            let cut = if shown.len() < text.len() {
                "\n… and more, which --batch would print"
            } else {
                ""
            };
            self.session.debugger.view.panel =
                Some(Panel::of_text(title, &format!("{shown}{cut}")));
        }
    }
}

fn command_help() -> Panel {
    let lines = COMMANDS.iter().map(|entry| (entry.usage(), entry.about.into())).collect();
    Panel { title: "commands · each move also as reverse-…".into(), lines, ..Panel::default() }
}
