//! Opens a program or a recording, and starts a program again.

use super::analysis::AnalysisCache;
use super::checker::Checker;
use super::reply::Reply;
use super::second_run::Rerun;
use super::state::{Debugger, Input};
use crate::engine::{Controls, Engine};
use crate::recipe::{Recipe, Traceable};
use crate::system::failure::{Failure, Result, cannot};
use crate::view::scene::{Listing, View};
use garter_compiler::{Purpose, Source};
use garter_tracer::{Budget, Replay, Timeline};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// Any more is left unread, as if the file ended there.
const MOST_RECORDING_BYTES: u64 = 2 << 30;
/// The run that is checked goes back only to describe a fault, so it keeps only its start.
const CHECKING_BUDGET: Budget = Budget { count: 1, bytes: 0, is_steered: false };

/// A run for the user, and the way to start another like it for checking.
struct Run {
    timeline: Box<dyn Timeline>,
    rerun: Rerun,
}

impl Debugger {
    pub fn launch(recipe: Recipe, budget: Budget, view: View) -> Result<Debugger> {
        Debugger::launch_with(Controls::default(), recipe, budget, view)
    }

    /// Debuggers that share `controls` are interrupted together.
    pub fn launch_with(
        controls: Controls,
        recipe: Recipe,
        budget: Budget,
        view: View,
    ) -> Result<Debugger> {
        let run = Run::of_program(&recipe, &recipe.read()?, budget, &controls)?;
        Ok(Debugger::new(Input::Program(recipe), run, controls, budget, view))
    }

    pub fn replay(path: &Path, view: View) -> Result<Debugger> {
        let controls = Controls::default();
        let run = Run::of_recording(path, &controls)?;
        Ok(Debugger::new(Input::Recording(path.into()), run, controls, Budget::default(), view))
    }

    /// Turns to another program, as a lesson does.
    pub fn open(&mut self, recipe: Recipe) -> Result<()> {
        let source = recipe.read()?;
        self.engine.reset_breakpoints();
        self.restart(recipe, &source).map(drop)
    }

    /// If the program no longer compiles, the session carries on as it was.
    pub(super) fn restart(&mut self, recipe: Recipe, source: &Source) -> Result<Reply> {
        let Run { timeline, rerun } =
            Run::of_program(&recipe, source, self.budget, self.engine.controls())?;
        (self.analysis, self.foresight) = Default::default();
        self.checker = Checker::new(rerun, &timeline.snapshot());
        self.listing = Listing::of(timeline.program());
        (self.input, self.fault_report) = (Input::Program(recipe), None);
        self.view.follow_the_action();
        (self.view.selected, self.view.highlighted) = (None, Vec::new());

        let inactive = self.engine.restart(timeline);
        let notes: Vec<_> = inactive
            .into_iter()
            .map(|(id, error)| {
                format!("Breakpoint {id} is inactive: {}.", Failure::from(error).message())
            })
            .collect();
        Ok(Reply::Restarted((!notes.is_empty()).then(|| notes.join(" "))))
    }

    fn new(input: Input, run: Run, controls: Controls, budget: Budget, view: View) -> Debugger {
        let listing = Listing::of(run.timeline.program());
        Debugger {
            view,
            input,
            budget,
            analysis: AnalysisCache::default(),
            foresight: Default::default(),
            checker: Checker::new(run.rerun, &run.timeline.snapshot()),
            engine: Engine::new(run.timeline, controls),
            listing,
            fault_report: None,
            notice: None,
        }
    }
}

impl Run {
    fn of_program(
        recipe: &Recipe,
        source: &Source,
        budget: Budget,
        controls: &Controls,
    ) -> Result<Run> {
        let program = Traceable::compile(source, recipe.options(source, Purpose::Trace)?)?;
        let live = program.clone().launch(budget, controls.interrupt(), controls.reporter())?;
        let rerun: Rerun = Arc::new(move |interrupt, progress| {
            let live = program.clone().launch(CHECKING_BUDGET, interrupt, progress)?;
            Ok(Box::new(live.without_samples()))
        });
        Ok(Run { timeline: Box::new(live), rerun })
    }

    fn of_recording(path: &Path, controls: &Controls) -> Result<Run> {
        let mut file = Vec::new();
        let read = File::open(path)
            .and_then(|opened| opened.take(MOST_RECORDING_BYTES).read_to_end(&mut file));
        read.map_err(cannot(format_args!("read {}", path.display())))?;
        let replay = Replay::open(file, controls.interrupt(), controls.reporter());
        let replay = replay.map_err(cannot(format_args!("open {}", path.display())))?;
        let copy = replay.copier();
        let rerun: Rerun =
            Arc::new(move |interrupt, progress| Ok(Box::new(copy(interrupt, progress))));
        Ok(Run { timeline: Box::new(replay), rerun })
    }
}
