//! `edit`: chooses the file and the line to open in the user's editor.

use super::command::Document;
use super::state::Debugger;
use crate::recipe::Origin;
use crate::system::editor;
use crate::system::failure::{Result, refuse};
use std::path::Path;

impl Debugger {
    /// With no `document`, the one that the source pane shows.
    pub(super) fn edit(&mut self, document: Option<Document>) -> Result<()> {
        let is_built_in = matches!(self.recipe()?.origin, Origin::Demo(_));
        let (shown, running_line) = self.shown_source();
        let source = match (document, &self.listing.collector) {
            (None, _) => shown,
            (Some(Document::Collector), Some(collector)) => &collector.source,
            (Some(Document::Collector), None) => refuse!("this collector is built in"),
            _ => &self.listing.source,
        };
        let path = Path::new(source.path());
        if !path.is_file() || (is_built_in && source.start() == 0) {
            refuse!(
                "{} is built in: `garter debug FILE` opens a file that you can edit",
                source.path()
            );
        }
        let line = self.view.cursor_line.or(running_line).filter(|_| source.path() == shown.path());
        self.run_editor(path, line)
    }

    /// Waits for it, unless the debugger is interrupted.
    pub(super) fn run_editor(&self, path: &Path, line: Option<u32>) -> Result<()> {
        let interrupt = self.interrupt();
        editor::open(path, line, &|| interrupt.is_raised())
    }
}
