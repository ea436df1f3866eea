//! The event loop: draws, waits for input, runs commands and shows their answers.

mod keyboard;
mod pointing;

use super::input::{self, Input, Inputs, LONG_MOVE};
use super::{prompt::Prompt, screen::Screen};
use crate::debugger::{COMMANDS, Command, Reply, steps_text};
use crate::frontends::session::Session;
use crate::system::failure::Result;
use crate::system::text::grouped;
use crate::view::keys::{self, Action};
use crate::view::scene::{Footer, Panel};
use crossterm::event::Event;
use std::time::{Duration, Instant};
use std::{cell::RefCell, process::ExitCode, rc::Rc};

/// Milliseconds between steps while playing, slowest first.
const PACES: [u64; 7] = [3000, 2000, 1200, 700, 350, 120, 30];
/// How often the screen is drawn again while work goes on behind it.
const REFRESH: Duration = Duration::from_millis(100);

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
                // The terminal may be lent out. If it has gone, the next whole frame will say so.
                let _ = progress_screen.try_borrow_mut().map(|mut it| it.repaint(Some(&footer)));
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
        self.session.debugger.view.machine = self.session.debugger.engine.timeline().machine();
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
            Input::Terminate(status) => self.exit = Some(status.into()),
            Input::Suspend => self.screen.borrow_mut().suspend(&self.inputs)?,
            Input::Event(Event::Key(key)) if input::is_ctrl('l', key) => {
                self.screen.borrow_mut().forget_contents()
            }
            Input::Event(Event::Key(key)) => self.key(key),
            Input::Event(Event::Mouse(mouse)) => self.mouse(mouse),
            Input::Event(Event::Paste(text)) => self.prompt.paste(&text),
            Input::Event(_) => {}
        }
        Ok(())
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
            let reply = command.and_then(|command| match command {
                Command::Edit(_) => self.inputs.patiently(|| {
                    self.screen.borrow_mut().lend(&self.inputs, || session.perform(command))
                }),
                Command::Lesson => self.inputs.patiently(|| session.perform(command)),
                _ => session.perform(command),
            });
            (reply, interrupt.is_raised())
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
