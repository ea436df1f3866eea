//! One debugging session and its commands: the engine under both the TUI and batch mode.

mod analysis;
mod assignments;
mod breakpoints;
mod checking;
mod command;
mod evaluate;
mod field;
pub mod lesson;
mod movement;
mod print;
mod questions;
mod quiz;
mod recording;
mod reply;
mod scope;
mod second_run;
mod targets;

pub use command::{COMMANDS, Command, Move};
pub use questions::steps_text;
pub use recording::{MOST_MIB, MOST_STATES, WHOLE_RUN, record};
pub use reply::Reply;

use crate::recipe::{Flags, Recipe};
use crate::system::failure::{Result, cannot, refuse};
use crate::view::scene::{self, Listing, Scene, Stage, View};
use crate::{system::files, view::narrate, view::paint};
use analysis::AnalysisCache;
use breakpoints::Breakpoints;
use checking::Checker;
use garter_compiler::{Dialect, Purpose, Source};
use garter_runtime::abi::{Address, Event, EventKind};
use garter_tracer::{
    Budget, Direction, Happening, Interrupt, Live, Progress, Replay, SiteKind, Snapshot, Step,
    Stream, Timeline, Triggers,
};
use second_run::Rerun;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// Any more is left unread, as if the file ended there.
const MOST_RECORDING_BYTES: u64 = 2 << 30;
/// How far ahead a frame that is drawn on demand looks, to fill in its timeline.
const STILL_LOOKAHEAD: Step = 10_000_000;
/// How far ahead the debugger looks while it has nothing else to do.
const IDLE_LOOKAHEAD: Step = 2_000_000_000;
/// The run that is checked goes back only to describe a fault, so it keeps only its start.
const CHECKING_BUDGET: Budget = Budget { count: 1, bytes: 0 };

pub struct Debugger {
    pub view: View,
    input: Input,
    launcher: Launcher,
    /// Before the timeline, so that its snapshots are dropped first.
    analysis: AnalysisCache,
    checker: Checker,
    timeline: Box<dyn Timeline>,
    listing: Listing,
    breakpoints: Breakpoints,
    bookmarks: BTreeMap<String, Step>,
    /// Worked out once, since a run has only one end.
    fault_report: Option<String>,
    notice: Option<String>,
}

enum Input {
    Program(Recipe),
    Recording(PathBuf),
}

/// What stays the same when the program is started again.
struct Launcher {
    budget: Budget,
    interrupt: Interrupt,
    progress: Rc<RefCell<Progress>>,
}

impl Debugger {
    pub fn launch(recipe: Recipe, budget: Budget, view: View) -> Result<Debugger> {
        let launcher = Launcher::new(budget);
        let (timeline, rerun) = launcher.launch(&recipe, &recipe.read()?)?;
        Ok(Debugger::new(Input::Program(recipe), launcher, timeline, rerun, view))
    }

    pub fn replay(path: &Path, view: View) -> Result<Debugger> {
        let (launcher, mut file) = (Launcher::new(Budget::default()), Vec::new());
        let read = File::open(path)
            .and_then(|opened| opened.take(MOST_RECORDING_BYTES).read_to_end(&mut file));
        read.map_err(cannot(format_args!("read {}", path.display())))?;
        let replay = Replay::open(file, launcher.interrupt.clone(), launcher.reporter());
        let replay = replay.map_err(cannot(format_args!("open {}", path.display())))?;
        let copy = replay.copier();
        let rerun: Rerun =
            Arc::new(move |interrupt, progress| Ok(Box::new(copy(interrupt, progress))));
        Ok(Debugger::new(Input::Recording(path.into()), launcher, Box::new(replay), rerun, view))
    }

    fn new(
        input: Input,
        launcher: Launcher,
        timeline: Box<dyn Timeline>,
        rerun: Rerun,
        view: View,
    ) -> Debugger {
        let (listing, (analysis, breakpoints, bookmarks)) =
            (Listing::of(timeline.program()), Default::default());
        Debugger {
            view,
            input,
            launcher,
            analysis,
            checker: Checker::new(rerun, &timeline.snapshot()),
            timeline,
            listing,
            breakpoints,
            bookmarks,
            fault_report: None,
            notice: None,
        }
    }

    /// Turns to another program, as a lesson does.
    pub fn open(&mut self, recipe: Recipe) -> Result<()> {
        let source = recipe.read()?;
        self.breakpoints = Breakpoints::default();
        self.restart(recipe, &source).map(drop)
    }

    pub fn ensure_not_input(&self, output: &Path) -> Result<()> {
        let collector = self.timeline.program().user.iter().map(|user| Path::new(&user.path));
        collector
            .chain([self.input_path()])
            .try_for_each(|input| files::ensure_distinct(input, output))
    }

    pub fn snapshot(&self) -> Snapshot {
        self.timeline.snapshot()
    }

    /// The finest positions that the run has.
    pub fn grain(&self) -> garter_tracer::Grain {
        self.timeline.grain()
    }

    /// Where the selected word is now. `None` if its object is not in the heap.
    pub fn selected_word(&self) -> Option<Address> {
        let (selected, snapshot) = (self.view.selected?, self.snapshot());
        selected.word(&snapshot, None).or_else(|| {
            let (id, index) = selected.within?;
            Some(snapshot.find(id, selected.address)?.address.plus_words(index))
        })
    }

    /// As [`Timeline::read_output`].
    pub fn read_output(
        &mut self,
        stream: Stream,
        bytes: Range<u64>,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        Ok(self.timeline.read_output(stream, bytes, take)?)
    }

    pub fn source(&self) -> &Source {
        &self.listing.source
    }

    /// The file that the source pane shows, with the line that is running in it.
    pub fn shown_source(&self) -> (&Source, Option<u32>) {
        let (listing, frame) = self.listing.shown(&self.snapshot(), &self.view);
        (
            &listing.source,
            frame.and_then(|frame| frame.line(self.timeline.program())).map(|line| line.number),
        )
    }

    /// A hand-made heap is opened as its collection is about to begin.
    pub fn skip_making_the_heap(&mut self) -> Result<()> {
        let program = self.timeline.program();
        if program.config.dialect == Dialect::Heap.code() {
            let is_last_request = |snapshot: &Snapshot| {
                matches!(
                    snapshot.happening(),
                    Happening::Event(Event::Requested { by_stress: false })
                )
            };
            let guarded = program
                .sites_where(|site| matches!(site.kind, SiteKind::Event(EventKind::Requested)));
            self.timeline.search(
                Direction::Forward,
                Step::MAX,
                &Triggers { guarded, ..Triggers::default() },
                &mut { is_last_request },
            )?;
        }
        Ok(())
    }

    /// Whoever raises it clears it again when the command has returned.
    pub fn interrupt(&self) -> Interrupt {
        self.launcher.interrupt.clone()
    }

    /// `report` is called often during a long move, with the step that it has reached.
    pub fn on_progress(&mut self, report: impl FnMut(Step) + 'static) {
        *self.launcher.progress.borrow_mut() = Box::new(report);
    }

    /// For something that the user should hear, which is no command's answer.
    pub fn notify(&mut self, notice: String) {
        self.notice = movement::joined(self.notice.take(), Some(notice));
    }

    pub fn take_notice(&mut self) -> Option<String> {
        movement::joined(self.timeline.take_notice(), self.notice.take())
    }

    /// Does a little of the work that can wait. False if there is none.
    pub fn idle(&mut self) -> bool {
        let is_checking = self.show_verdict();
        self.analysis.work(self.timeline.as_mut(), &self.view)
            || self.timeline.explore(IDLE_LOOKAHEAD)
            || is_checking
    }

    /// Whether a frame would show more if it were drawn again shortly.
    pub fn is_analysing(&self) -> bool {
        self.analysis.is_pending(&self.snapshot(), &self.view)
    }

    /// What can be drawn at once. Slow analysis is left to [`Debugger::idle`].
    pub fn scene(&mut self) -> Scene {
        // A process that was killed from outside comes back here; any other failure can wait for a move.
        let _ = self.timeline.seek(self.snapshot().position());
        let analysis = self.analysis.if_quick(self.timeline.as_mut(), &self.view);
        scene::compose(&Stage {
            snapshot: &self.snapshot(),
            listing: &self.listing,
            graph: analysis.as_ref().map(|analysis| &*analysis.graph),
            inspection: analysis.as_ref().and_then(|analysis| analysis.inspection.as_deref()),
            fault_report: self
                .fault_report
                .as_deref()
                .filter(|_| self.snapshot().blames_user_collector()),
            is_checking: self.checker.is_behind(),
            overview: self.timeline.overview(),
            breakpoint_lines: &self.breakpoints.lines(self.shown_source().0.start() != 0),
            bookmarks: &self.bookmarks,
            view: &self.view,
        })
    }

    /// A scene with nothing left to come.
    pub fn finished_scene(&mut self) -> Result<Scene> {
        while self.timeline.explore(STILL_LOOKAHEAD) {}
        self.explain_fault()?;
        self.analysis.wait(self.timeline.as_mut(), &self.view)?;
        Ok(self.scene())
    }

    pub fn perform(&mut self, command: Command) -> Result<Reply> {
        match command {
            Command::Move(movement, direction) => self.go(movement, direction),
            Command::Where => Ok(Reply::Position(None)),
            Command::Break(specification) => self.add_breakpoint(&specification),
            Command::Toggle(specification) => self.toggle_breakpoint(&specification),
            Command::Watch(target) => self.add_watchpoint(&target),
            Command::Delete(number) => self.delete_breakpoint(number),
            Command::Breakpoints => Ok(self.list_breakpoints()),
            Command::Bookmark(name) => Ok(self.bookmark(name)),
            Command::Print(expression) => self.print(&expression),
            Command::Why(target) => self.why(target.as_deref()),
            Command::History(target) => self.history(target.as_deref()),
            Command::Profile => self.profile(),
            Command::Frontier(round) => self.frontier(round),
            Command::Dump => self.dump(),
            Command::Screen(size) => {
                let usual = self.view.size;
                self.view.size = size.unwrap_or(usual);
                let scene = self.finished_scene();
                self.view.size = usual;
                Ok(Reply::keyed("screen", paint::plain_text(&scene?, self.view.ascii)))
            }
            // Exporting stands above the debugger, so a `Session` answers this one.
            Command::Screenshot(_) => refuse!("a screenshot cannot be taken from here"),
            Command::Record(path) => self.record_whole_run(path).map(Reply::message),
            Command::Quiz(topic) => self.quiz(&topic),
            Command::Set(name, value) => self.set(&name, &value),
            Command::Reload => self.restart(self.recipe()?.clone(), &self.recipe()?.read()?),
            Command::Help => Ok(Reply::keyed("help", command::help())),
            Command::Quit => Ok(Reply::Quit),
        }
    }

    /// If the run has just ended through the fault of the user's own collector, says where that lies.
    fn explain_fault(&mut self) -> Result<Option<String>> {
        let failure = self.snapshot();
        if !failure.blames_user_collector() {
            return Ok(None);
        }
        if self.fault_report.is_none() {
            let fault_report =
                narrate::fault_report(&self.look_elsewhere(garter_tracer::blame)?, &failure);
            self.bookmarks.insert("blame".into(), fault_report.step);
            self.fault_report = Some(fault_report.sentence());
        }
        Ok(self.fault_report.clone())
    }

    fn set(&mut self, name: &str, value: &str) -> Result<Reply> {
        match name {
            "heap" | "gc" | "layout" | "input" | "dialect" => {
                // Only inputs come several at a time. A collector's path may have spaces.
                let values =
                    if name == "input" { value.split_whitespace().collect() } else { vec![value] };
                let flags: Vec<_> =
                    values.iter().map(|value| format!("--{name}={value}")).collect();
                let changed = Flags::parse(flags.iter().map(String::as_str))?;
                let old = self.recipe()?.clone();
                let recipe = Recipe { flags: changed.or(old.flags), origin: old.origin };
                return self.restart(recipe, &self.listing.source.clone());
            }
            "theme" => match clap::ValueEnum::from_str(value, true) {
                Ok(theme) => self.view.theme = theme,
                Err(_) => refuse!("the themes are dark, light and mono"),
            },
            "garbage" if ["shown", "hidden"].contains(&value) => {
                self.view.conceal_garbage = value == "hidden"
            }
            "zoom" if value == "cells" => self.view.zoom = None,
            "zoom" => match value.parse() {
                Ok(level) => self.view.zoom = Some(level),
                Err(_) => refuse!("zoom is `cells`, or a level of the map from 0, the whole heap"),
            },
            "garbage" => refuse!("garbage is `shown`, or `hidden` until the collector finds it"),
            _ => refuse!(
                "`{name}` cannot be set: try heap, gc, layout, input, dialect, theme, garbage or zoom"
            ),
        }
        Ok(Reply::message(format!("Set {name} to {value}.")))
    }

    /// If the program no longer compiles, the session carries on as it was.
    fn restart(&mut self, recipe: Recipe, source: &Source) -> Result<Reply> {
        let (timeline, rerun) = self.launcher.launch(&recipe, source)?;
        (self.analysis, self.checker) =
            (AnalysisCache::default(), Checker::new(rerun, &timeline.snapshot()));
        (self.listing, self.timeline, self.input) =
            (Listing::of(timeline.program()), timeline, Input::Program(recipe));
        (self.bookmarks, self.fault_report) = Default::default();
        self.view.follow_the_action();
        self.view.selected = None;
        Ok(Reply::Restarted(self.resolve_breakpoints_again()))
    }

    fn recipe(&self) -> Result<&Recipe> {
        match &self.input {
            Input::Program(recipe) => Ok(recipe),
            Input::Recording(_) => {
                refuse!("a recording cannot be compiled again: debug its program instead")
            }
        }
    }

    fn input_path(&self) -> &Path {
        match &self.input {
            Input::Program(recipe) => recipe.path(),
            Input::Recording(path) => path,
        }
    }

    fn bookmark(&mut self, name: Option<String>) -> Reply {
        let unused =
            || ('a'..='z').map(String::from).find(|name| !self.bookmarks.contains_key(name));
        let step = self.snapshot().position().step;
        let name = name.or_else(unused).unwrap_or_else(|| format!("at{step}"));
        let text = format!("Bookmark {name} is step {step}: `goto {name}` comes back here.");
        self.bookmarks.insert(name.clone(), step);
        Reply::Answer { text, json: serde_json::json!({ "bookmark": name, "step": step }) }
    }
}

impl Launcher {
    fn new(budget: Budget) -> Launcher {
        Launcher {
            budget,
            interrupt: Interrupt::default(),
            progress: Rc::new(RefCell::new(Box::new(|_| {}))),
        }
    }

    fn launch(&self, recipe: &Recipe, source: &Source) -> Result<(Box<dyn Timeline>, Rerun)> {
        let executable = recipe.compile(source, Purpose::Trace)?;
        let live =
            Live::launch(executable.clone(), self.budget, self.interrupt.clone(), self.reporter())?;
        let rerun: Rerun = Arc::new(move |interrupt, progress| {
            Ok(Box::new(
                Live::launch(executable.clone(), CHECKING_BUDGET, interrupt, progress)?
                    .without_samples(),
            ))
        });
        Ok((Box::new(live), rerun))
    }

    fn reporter(&self) -> Progress {
        let progress = self.progress.clone();
        Box::new(move |step| progress.borrow_mut()(step))
    }
}
