//! Gathers keys, the mouse and signals on threads of their own, so that they can interrupt a long move.

use crate::failure::{Result, cannot, no_thread};
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind};
use garter_tracer::Interrupt;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use std::collections::VecDeque;
use std::process::ExitCode;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// A move that has taken this long is a long one: it shows progress, and a key interrupts it.
pub const LONG_MOVE: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(50);

pub enum Input {
    Event(Event),
    Suspend,
    Terminate(i32),
}

#[derive(Clone, Default)]
pub struct Inputs(Arc<(Mutex<Shared>, Condvar)>);

#[derive(Default)]
struct Shared {
    queue: VecDeque<Input>,
    /// When the work now under way began, and how to stop it.
    busy: Option<(Instant, Interrupt)>,
}

impl Inputs {
    pub fn listen() -> Result<Inputs> {
        let inputs = Inputs::default();
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])
            .map_err(cannot("catch signals"))?;
        inputs.spawn(move |inputs| {
            signals.forever().for_each(|signal| {
                inputs.push(if signal == SIGTSTP {
                    Input::Suspend
                } else {
                    Input::Terminate(signal)
                })
            })
        })?;
        inputs.spawn(|inputs| {
            while let Ok(event) =
                event::poll(POLL).and_then(|ready| ready.then(event::read).transpose())
            {
                event.into_iter().filter_map(classify).for_each(|input| inputs.push(input));
                inputs.lock().interrupt_if_wanted();
            }
            inputs.push(Input::Terminate(SIGHUP));
        })?;
        Ok(inputs)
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

    fn spawn(&self, listen: impl FnOnce(Inputs) + Send + 'static) -> Result<()> {
        let inputs = self.clone();
        let listener = move || {
            garter_tracer::release_core();
            listen(inputs)
        };
        thread::Builder::new().spawn(listener).map(drop).map_err(no_thread)
    }

    fn push(&self, input: Input) {
        let mut shared = self.lock();
        // Only where a drag has got to matters, not the way there.
        let is_drag = |input: &Input| matches!(input, Input::Event(Event::Mouse(mouse)) if matches!(mouse.kind, MouseEventKind::Drag(_)));
        if is_drag(&input) && shared.queue.back().is_some_and(is_drag) {
            shared.queue.pop_back();
        }
        shared.queue.push_back(input);
        shared.interrupt_if_wanted();
        self.0.1.notify_one();
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shared {
    fn interrupt_if_wanted(&self) {
        let Some((since, interrupt)) = &self.busy else { return };
        let wants = |input: &Input| match input {
            Input::Event(Event::Key(_)) => since.elapsed() >= LONG_MOVE,
            Input::Event(_) => false,
            Input::Suspend | Input::Terminate(_) => true,
        };
        if self.queue.iter().any(wants) {
            interrupt.raise();
        }
    }
}

/// The status that a shell reports for a process that `signal` killed.
pub fn status_after(signal: i32) -> ExitCode {
    ExitCode::from(128 + signal as u8)
}

fn classify(event: Event) -> Option<Input> {
    match event {
        Event::Key(key) if key.kind == KeyEventKind::Release => None,
        Event::Key(key)
            if key.code == KeyCode::Char('z') && key.modifiers == KeyModifiers::CONTROL =>
        {
            Some(Input::Suspend)
        }
        // Enter, if it was typed before the terminal was put in raw mode.
        Event::Key(key)
            if key.code == KeyCode::Char('j') && key.modifiers == KeyModifiers::CONTROL =>
        {
            Some(Input::Event(Event::Key(KeyCode::Enter.into())))
        }
        Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => None,
        event => Some(Input::Event(event)),
    }
}
