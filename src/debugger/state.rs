//! What a session keeps, and the simple questions about it.

use super::analysis::AnalysisCache;
use super::checker::Checker;
use super::foresight::Foresight;
use super::wording::joined;
use crate::engine::Engine;
use crate::recipe::Recipe;
use crate::system::failure::{Result, refuse};
use crate::system::files;
use crate::view::narrate::FaultReport;
use crate::view::scene::{Listing, View};
use garter_compiler::Source;
use garter_runtime::abi::Address;
use garter_tracer::{Budget, Interrupt, Snapshot, Step, Stream};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub struct Debugger {
    pub view: View,
    pub(super) input: Input,
    /// For each run that is started.
    pub(super) budget: Budget,
    /// Before the engine, so that its snapshots are dropped first.
    pub(super) analysis: AnalysisCache,
    pub(super) foresight: Foresight,
    pub(super) checker: Checker,
    pub engine: Engine,
    pub(super) listing: Listing,
    /// Worked out once, since a run has only one end.
    pub(super) fault_report: Option<FaultReport>,
    pub(super) notice: Option<String>,
}

pub(super) enum Input {
    Program(Recipe),
    Recording(PathBuf),
}

impl Debugger {
    pub fn ensure_not_input(&self, output: &Path) -> Result<()> {
        let collector =
            self.engine.timeline().program().user.iter().map(|user| Path::new(&user.path));
        collector
            .chain([self.input_path()])
            .try_for_each(|input| files::ensure_distinct(input, output))
    }

    pub fn snapshot(&self) -> Snapshot {
        self.engine.snapshot()
    }

    /// The finest positions that the run has.
    pub fn grain(&self) -> garter_tracer::Grain {
        self.engine.timeline().grain()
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
        Ok(self.engine.timeline_mut().read_output(stream, bytes, take)?)
    }

    pub fn source(&self) -> &Source {
        &self.listing.source
    }

    /// The file that the source pane shows, with the line that is running in it.
    pub fn shown_source(&self) -> (&Source, Option<u32>) {
        let (listing, frame) = self.listing.shown(&self.snapshot(), &self.view);
        (
            &listing.source,
            frame
                .and_then(|frame| frame.line(self.engine.timeline().program()))
                .map(|line| line.number),
        )
    }

    /// Whoever raises it clears it again when the command has returned.
    pub fn interrupt(&self) -> Interrupt {
        self.engine.controls().interrupt()
    }

    /// `report` is called often during a long move, with the step that it has reached.
    pub fn on_progress(&mut self, report: impl FnMut(Step) + 'static) {
        self.engine.controls().on_progress(report);
    }

    /// For something that the user should hear, which is no command's answer.
    pub fn notify(&mut self, notice: String) {
        self.notice = joined(self.notice.take(), Some(notice));
    }

    pub fn take_notice(&mut self) -> Option<String> {
        joined(self.engine.timeline_mut().take_notice(), self.notice.take())
    }

    pub(super) fn recipe(&self) -> Result<&Recipe> {
        match &self.input {
            Input::Program(recipe) => Ok(recipe),
            Input::Recording(_) => {
                refuse!("a recording cannot be compiled again: debug its program instead")
            }
        }
    }

    pub(super) fn input_path(&self) -> &Path {
        match &self.input {
            Input::Program(recipe) => recipe.path(),
            Input::Recording(path) => path,
        }
    }
}
