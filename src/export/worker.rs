//! Work that is done in order on another thread, while this one drives the debugger.

use crate::system::failure::Result;
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

/// Whoever is this far ahead of a worker waits, so that a long deck needs no more memory than a short one.
pub const MOST_WAITING: usize = 16;
const NO_PANIC: &str = "a worker's panic is passed on";

/// Calls `work` with its state and each item, until that fails.
pub struct Worker<State, Item> {
    state: Arc<Mutex<State>>,
    work: fn(&mut State, Item) -> Result<()>,
    /// Where no thread can be started, the caller does the work.
    thread: Thread<Item>,
}

/// Dropped, it waits for the thread, which might otherwise leave half a file when the process ends.
struct Thread<Item>(Option<(SyncSender<Item>, JoinHandle<Result<()>>)>);

impl<State: Send + 'static, Item: Send + 'static> Worker<State, Item> {
    pub fn start(state: State, work: fn(&mut State, Item) -> Result<()>) -> Self {
        let (state, (sender, items)) =
            (Arc::new(Mutex::new(state)), mpsc::sync_channel(MOST_WAITING));
        let shared = state.clone();
        let handle = thread::Builder::new().spawn(move || {
            garter_tracer::release_core();
            let mut state = shared.lock().expect(NO_PANIC);
            items.into_iter().try_for_each(|item| work(&mut state, item))
        });
        Worker { state, work, thread: Thread(handle.ok().map(|handle| (sender, handle))) }
    }

    /// A failure may be that of an earlier item.
    pub fn give(&mut self, item: Item) -> Result<()> {
        match &self.thread.0 {
            Some((sender, _)) => sender.send(item).or_else(|_| self.thread.join()),
            None => (self.work)(&mut self.state.lock().expect(NO_PANIC), item),
        }
    }

    /// Waits until every item is done.
    pub fn finish(mut self) -> Result<State> {
        self.thread.join()?;
        let state = Arc::into_inner(self.state).expect("the thread has ended");
        Ok(state.into_inner().expect(NO_PANIC))
    }
}

impl<Item> Thread<Item> {
    fn join(&mut self) -> Result<()> {
        let Some((sender, handle)) = self.0.take() else { return Ok(()) };
        drop(sender);
        handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<Item> Drop for Thread<Item> {
    fn drop(&mut self) {
        // The export has failed already, for a reason of its own.
        let _ = self.join();
    }
}
