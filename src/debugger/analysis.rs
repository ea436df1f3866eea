//! Keeps the analysis of the heap at the current position, doing it on another thread if it is large.

use crate::engine;
use crate::system::failure::Result;
use crate::view::scene::View;
use garter_tracer::{HeapGraph, Inspection, ObjectId, Snapshot, Timeline};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// A heap and stack of this many words take about a millisecond.
const QUICK_WORDS: u64 = 60_000;

#[derive(Default)]
pub struct AnalysisCache {
    latest: Option<Analysis>,
    worker: Option<JoinHandle<Analysis>>,
}

#[derive(Clone)]
pub struct Analysis {
    pub graph: Arc<HeapGraph>,
    /// Of `selected`, if that is in the graph.
    pub inspection: Option<Arc<Inspection>>,
    selected: Option<ObjectId>,
}

/// What is still to be worked out.
struct Job {
    subject: Subject,
    selected: Option<ObjectId>,
}

enum Subject {
    Known(Arc<HeapGraph>),
    New(Box<Snapshot>),
}

impl AnalysisCache {
    /// As much as can be had at once.
    pub fn if_quick(&mut self, timeline: &mut dyn Timeline, view: &View) -> Option<Analysis> {
        let snapshot = timeline.snapshot();
        if snapshot.words_to_search() <= QUICK_WORDS {
            return self.wait(timeline, view).ok();
        }
        let partial = |graph| Analysis { graph, inspection: None, selected: None };
        self.finished(&snapshot, view).or_else(|| self.current(&snapshot).map(partial))
    }

    pub fn wait(&mut self, timeline: &mut dyn Timeline, view: &View) -> Result<Analysis> {
        match self.finished(&timeline.snapshot(), view) {
            Some(analysis) => Ok(analysis),
            None => {
                let analysis = self.job(timeline, view)?.run();
                Ok(self.latest.insert(analysis).clone())
            }
        }
    }

    pub fn is_pending(&self, snapshot: &Snapshot, view: &View) -> bool {
        self.finished(snapshot, view).is_none()
    }

    /// Collects the worker's result, or starts a worker. False if neither was due.
    pub fn work(&mut self, timeline: &mut dyn Timeline, view: &View) -> bool {
        if let Some(finished) = self.worker.take_if(|worker| worker.is_finished()) {
            if self.is_pending(&timeline.snapshot(), view) {
                self.latest =
                    Some(finished.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            return true;
        }
        if self.worker.is_some() || !self.is_pending(&timeline.snapshot(), view) {
            return false;
        }
        let here = timeline.snapshot();
        let wanted = HeapGraph::position_for(&here);
        if self.current(&here).is_none()
            && wanted != here.position()
            && timeline.prepare(wanted.step)
        {
            return true;
        }
        let Ok(job) = self.job(timeline, view) else { return false };
        // Giving a large graph's memory back takes milliseconds, so that goes to the worker too.
        let stale = self.latest.take_if(|_| matches!(job.subject, Subject::New(_)));
        let analyse = move || {
            garter_tracer::give_way();
            drop(stale);
            let analysis = job.run();
            analysis.graph.index_identities();
            analysis
        };
        self.worker = thread::Builder::new().spawn(analyse).ok();
        self.worker.is_some()
    }

    pub fn current(&self, snapshot: &Snapshot) -> Option<Arc<HeapGraph>> {
        Some(self.latest.as_ref()?.graph.clone())
            .filter(|graph| graph.position == HeapGraph::position_for(snapshot))
    }

    fn finished(&self, snapshot: &Snapshot, view: &View) -> Option<Analysis> {
        self.current(snapshot)
            .and(self.latest.clone())
            .filter(|latest| latest.selected == view.selected_object())
    }

    fn job(&self, timeline: &mut dyn Timeline, view: &View) -> Result<Job> {
        let here = timeline.snapshot();
        let subject = match (self.current(&here), HeapGraph::position_for(&here)) {
            (Some(graph), _) => Subject::Known(graph),
            (None, wanted) if wanted == here.position() => Subject::New(Box::new(here)),
            (None, wanted) => Subject::New(Box::new(timeline.snapshot_at(wanted.step)?)),
        };
        Ok(Job { subject, selected: view.selected_object() })
    }
}

impl Job {
    fn run(self) -> Analysis {
        let graph = match self.subject {
            Subject::Known(graph) => graph,
            Subject::New(snapshot) => Arc::new(HeapGraph::of(&snapshot)),
        };
        let inspection = self.selected.and_then(|id| engine::why(&graph, id)).map(Arc::new);
        Analysis { graph, inspection, selected: self.selected }
    }
}
