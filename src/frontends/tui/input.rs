//! Gathers keys, the mouse and signals on threads of their own, so that they can interrupt a long move.

use super::takeover;
use crate::system::failure::{Result, cannot, no_thread};
use crate::system::platform::{self, Signal};
use crossterm::event::{
    self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind,
};
use garter_tracer::Interrupt;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// A move that has taken this long is a long one: it shows progress, and a key interrupts it.
pub const LONG_MOVE: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(50);
const LATE_SIGNAL: Duration = Duration::from_secs(1);
/// How long work that cannot be interrupted may hold up the end.
const LAST_CHANCE: Duration = Duration::from_secs(3);

pub enum Input {
    Event(Event),
    Suspend,
    /// With this exit status.
    Terminate(u8),
}

#[derive(Clone, Default)]
pub struct Inputs(Arc<(Mutex<Shared>, Condvar)>);

#[derive(Default)]
struct Shared {
    queue: VecDeque<Input>,
    /// When the work now under way began, and how to stop it.
    busy: Option<(Instant, Interrupt)>,
    quit_keys: Option<fn(KeyEvent) -> bool>,
    /// When the end was first asked for, and the status to end with.
    ending: Option<(Instant, u8)>,
    /// Keys wait their turn, however long the work takes. Only Ctrl-C interrupts it.
    is_patient: bool,
    reader: Reader,
    /// When another program last gave the terminal back.
    returned: Option<Instant>,
}

/// Who reads the terminal.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reader {
    #[default]
    Us,
    /// We do, but must stop.
    Changing,
    AnotherProgram,
}

impl Inputs {
    pub fn listen() -> Result<Inputs> {
        let inputs = Inputs::default();
        let signals = platform::catch(Signal::ALL).map_err(cannot("catch signals"))?;
        inputs.spawn(move |inputs| {
            for signal in signals {
                let Shared { reader, returned, .. } = *inputs.lock();
                let is_lent = reader == Reader::AnotherProgram;
                // The other program may die of a signal before this thread hears of it.
                let was_lent = is_lent || returned.is_some_and(|it| it.elapsed() < LATE_SIGNAL);
                match signal {
                    // These come from keys that were meant for the other program.
                    Signal::Interrupt | Signal::Quit if was_lent => {}
                    Signal::Suspend if is_lent => _ = platform::stop_job(),
                    Signal::Suspend => inputs.push(Input::Suspend),
                    _ => inputs.push(Input::Terminate(signal.status())),
                }
            }
        })?;
        inputs.spawn(|inputs| {
            loop {
                inputs.wait_while_lent();
                match event::poll(POLL).and_then(|ready| ready.then(event::read).transpose()) {
                    // Not every process is sent `SIGHUP` when its terminal closes.
                    Ok(event) if !takeover::has_hung_up() => {
                        event.into_iter().filter_map(classify).for_each(|input| inputs.push(input))
                    }
                    _ => {
                        inputs.push(Input::Terminate(Signal::HangUp.status()));
                        thread::sleep(POLL);
                    }
                }
                let shared = inputs.lock();
                shared.interrupt_if_wanted();
                shared.exit_if_overdue();
            }
        })?;
        Ok(inputs)
    }

    /// For work that would leave the user somewhere strange if a stray key cut it short.
    pub fn patiently<T>(&self, work: impl FnOnce() -> T) -> T {
        self.lock().is_patient = true;
        let result = work();
        self.lock().is_patient = false;
        result
    }

    /// Reads no keys while `work` runs another program on the terminal.
    pub fn while_lent<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut shared = self.lock();
        shared.reader = Reader::Changing;
        drop(self.0.1.wait_while(shared, |it| it.reader == Reader::Changing));
        let result = work();
        let mut shared = self.lock();
        (shared.reader, shared.returned) = (Reader::Us, Some(Instant::now()));
        self.0.1.notify_all();
        result
    }

    /// These keys end the screen at once, where other keys only interrupt a long move.
    pub fn quit_on(&self, keys: fn(KeyEvent) -> bool) {
        self.lock().quit_keys = Some(keys);
    }

    /// Waits a moment, to see whether the end is asked for.
    pub fn is_about_to_end(&self) -> bool {
        let waited = self.0.1.wait_timeout_while(self.lock(), LONG_MOVE, |it| it.ending.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.ending.is_some()
    }

    /// Waits for as long as `patience`, or for ever.
    pub fn next(&self, patience: Option<Duration>) -> Option<Input> {
        let waited =
            self.0.1.wait_timeout_while(self.lock(), patience.unwrap_or(Duration::MAX), |shared| {
                shared.queue.is_empty()
            });
        waited.unwrap_or_else(PoisonError::into_inner).0.queue.pop_front()
    }

    /// Does `work`, which a signal may interrupt, and a key too once it has become a long move.
    pub fn while_busy<T>(&self, interrupt: Interrupt, work: impl FnOnce() -> T) -> T {
        self.lock().busy = Some((Instant::now(), interrupt.clone()));
        let result = work();
        self.lock().busy = None;
        interrupt.clear();
        result
    }

    pub fn busy_for(&self) -> Duration {
        self.lock().busy.as_ref().map_or(Duration::ZERO, |(since, _)| since.elapsed())
    }

    /// The key that interrupted a move has done its job.
    pub fn drop_next_key(&self) {
        let queue = &mut self.lock().queue;
        queue
            .iter()
            .position(|input| matches!(input, Input::Event(Event::Key(_))))
            .map(|index| queue.remove(index));
    }

    fn wait_while_lent(&self) {
        let mut shared = self.lock();
        if shared.reader == Reader::Changing {
            shared.reader = Reader::AnotherProgram;
            self.0.1.notify_all();
            drop(self.0.1.wait_while(shared, |it| it.reader == Reader::AnotherProgram));
        }
    }

    fn spawn(&self, listen: impl FnOnce(Inputs) + Send + 'static) -> Result<()> {
        let inputs = self.clone();
        let listener = move || {
            garter_tracer::release_core();
            listen(inputs)
        };
        thread::Builder::new().spawn(listener).map(drop).map_err(no_thread)
    }

    fn push(&self, mut input: Input) {
        let mut shared = self.lock();
        if matches!(input, Input::Event(Event::Key(key)) if shared.quit_keys.is_some_and(|quits| quits(key)))
        {
            input = Input::Terminate(0);
        }
        if let Input::Terminate(status) = input {
            shared.ending.get_or_insert((Instant::now(), status));
        }
        // Only where a drag has got to matters, not the way there.
        let is_drag = |input: &Input| matches!(input, Input::Event(Event::Mouse(mouse)) if matches!(mouse.kind, MouseEventKind::Drag(_)));
        if is_drag(&input) && shared.queue.back().is_some_and(is_drag) {
            shared.queue.pop_back();
        }
        shared.queue.push_back(input);
        shared.interrupt_if_wanted();
        self.0.1.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shared {
    /// The kernel then kills the traced programs.
    fn exit_if_overdue(&self) {
        if let Some((_, status)) = self.ending.filter(|(since, _)| since.elapsed() > LAST_CHANCE) {
            takeover::give_back();
            std::process::exit(status.into());
        }
    }

    fn interrupt_if_wanted(&self) {
        let Some((since, interrupt)) = &self.busy else { return };
        let wants = |input: &Input| match input {
            Input::Event(Event::Key(key)) if self.is_patient => is_ctrl('c', *key),
            Input::Event(Event::Key(_)) | Input::Suspend => since.elapsed() >= LONG_MOVE,
            Input::Event(_) => false,
            Input::Terminate(_) => true,
        };
        if self.queue.iter().any(wants) {
            interrupt.raise();
        }
    }
}

pub fn is_ctrl(letter: char, key: KeyEvent) -> bool {
    key.code == KeyCode::Char(letter) && key.modifiers == KeyModifiers::CONTROL
}

/// On the screens that have no command line.
pub fn is_quit_key(key: KeyEvent) -> bool {
    key.code == KeyCode::Char('q') || is_ctrl('c', key)
}

fn classify(event: Event) -> Option<Input> {
    match event {
        Event::Key(key) if key.kind == KeyEventKind::Release => None,
        Event::Key(key) if is_ctrl('z', key) => Some(Input::Suspend),
        // Enter, if it was typed before the terminal was put in raw mode.
        Event::Key(key) if is_ctrl('j', key) => {
            Some(Input::Event(Event::Key(KeyCode::Enter.into())))
        }
        Event::Key(key) => Some(Input::Event(Event::Key(platform::as_typed(key)))),
        Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => None,
        event => Some(Input::Event(event)),
    }
}
