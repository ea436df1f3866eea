//! Keeps the heap's graph for the current position, working it out on another thread if it is large.

use crate::failure::Result;
use garter_runtime::abi::memory_map::STACK_BOTTOM;
use garter_tracer::{HeapGraph, Position, Snapshot, Timeline};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// A heap and stack of this many words take about a millisecond.
const QUICK_WORDS: u64 = 60_000;

#[derive(Default)]
pub struct Analyst {
    latest: Option<Arc<HeapGraph>>,
    worker: Option<JoinHandle<HeapGraph>>,
}

impl Analyst {
    pub fn if_quick(&mut self, timeline: &mut dyn Timeline) -> Option<Arc<HeapGraph>> {
        let snapshot = timeline.snapshot();
        let words = snapshot.used_words() + STACK_BOTTOM.words_from(snapshot.stack_pointer());
        if words <= QUICK_WORDS { self.wait(timeline).ok() } else { self.current(&snapshot) }
    }

    pub fn wait(&mut self, timeline: &mut dyn Timeline) -> Result<Arc<HeapGraph>> {
        if let Some(graph) = self.current(&timeline.snapshot()) {
            return Ok(graph);
        }
        Ok(self.latest.insert(Arc::new(HeapGraph::of(&subject(timeline)?))).clone())
    }

    pub fn is_pending(&self, snapshot: &Snapshot) -> bool {
        self.current(snapshot).is_none()
    }

    /// Collects the worker's result, or starts a worker. False if neither was due.
    pub fn work(&mut self, timeline: &mut dyn Timeline) -> bool {
        if let Some(finished) = self.worker.take_if(|worker| worker.is_finished()) {
            self.latest = finished.join().ok().map(Arc::new);
            return true;
        }
        if self.worker.is_some() || !self.is_pending(&timeline.snapshot()) {
            return false;
        }
        let Ok(snapshot) = subject(timeline) else { return false };
        let stale = self.latest.take();
        let analyse = move || {
            garter_tracer::release_core();
            drop(stale);
            let graph = HeapGraph::of(&snapshot);
            if snapshot.phase().is_some() {
                graph.index_identities();
            }
            graph
        };
        self.worker = thread::Builder::new().spawn(analyse).ok();
        self.worker.is_some()
    }

    fn current(&self, snapshot: &Snapshot) -> Option<Arc<HeapGraph>> {
        self.latest.clone().filter(|graph| graph.position == HeapGraph::position_for(snapshot))
    }
}

fn subject(timeline: &mut dyn Timeline) -> Result<Snapshot> {
    let here = timeline.snapshot();
    let wanted: Position = HeapGraph::position_for(&here);
    Ok(if wanted == here.position() { here } else { timeline.snapshot_at(wanted.step)? })
}
