//! How a long move reports its progress, and how it is interrupted.

use garter_tracer::{Error, Interrupt, Position, Progress, Result, Step, Timeline};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A step that takes too long is abandoned while an interrupt lasts, so a way back can fail for ever.
const MOST_TRIES_TO_RETURN: usize = 20;

/// Clones share one interrupt and one listener. A timeline is opened with both.
#[derive(Clone)]
pub struct Controls {
    interrupt: Interrupt,
    progress: Rc<RefCell<Progress>>,
}

impl Controls {
    /// Whoever raises it clears it again when the move has returned.
    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }

    /// For a timeline. It passes each report on to whoever is listening at the time.
    pub fn reporter(&self) -> Progress {
        let progress = self.progress.clone();
        Box::new(move |step| progress.borrow_mut()(step))
    }

    /// `report` is called often during a long move, with the step that it has reached.
    pub fn on_progress(&self, report: impl FnMut(Step) + 'static) {
        *self.progress.borrow_mut() = Box::new(report);
    }

    /// An interrupt waits until this is over. The TUI raises one again and again while its key is
    /// unread, so it is put aside each time that the timeline is about to look at it.
    pub(super) fn return_to(&self, timeline: &mut dyn Timeline, origin: Position) -> Result<()> {
        let (interrupt, postponed) = (self.interrupt(), Rc::new(Cell::new(false)));
        let put_aside = {
            let (interrupt, postponed) = (interrupt.clone(), postponed.clone());
            move |_| {
                if interrupt.is_raised() {
                    interrupt.clear();
                    postponed.set(true);
                }
            }
        };
        let usual = self.progress.replace(Box::new(put_aside));
        let mut tries = (0..MOST_TRIES_TO_RETURN).map(|_| timeline.seek(origin));
        let returned = tries.find(|tried| !matches!(tried, Err(Error::Interrupted)));
        *self.progress.borrow_mut() = usual;
        if postponed.get() {
            interrupt.raise();
        }
        returned.unwrap_or(Err(Error::Interrupted))
    }
}

impl Default for Controls {
    fn default() -> Controls {
        Controls {
            interrupt: Interrupt::default(),
            progress: Rc::new(RefCell::new(Box::new(|_| {}))),
        }
    }
}
