//! Writes the run, or part of it, to a `.gtrace` file.

use super::state::Debugger;
use crate::system::failure::Result;
use crate::system::files::{self, Draft, Kind};
use crate::system::text::{counted, grouped};
use garter_tracer::{Ending, Grain, Request, Step, Timeline};
use std::path::{Path, PathBuf};

/// Where a recording of an endless program stops, unless told otherwise.
pub const MOST_STATES: u64 = 2_000_000;
pub const MOST_MIB: u32 = 256;

pub const WHOLE_RUN: Request = Request {
    from: 0,
    to: Step::MAX,
    grain: Grain::Step,
    most_states: MOST_STATES,
    most_bytes: (MOST_MIB as u64) << 20,
};

impl Debugger {
    /// With no `path`, to the first free name like the program's.
    pub(super) fn record_whole_run(&mut self, path: Option<PathBuf>) -> Result<String> {
        if let Some(path) = path {
            return self.record(&path, WHOLE_RUN);
        }
        let name = Path::new(self.input_path().file_name().unwrap_or_default());
        let path = files::claim(|number| name.with_extension(format!("{number}.gtrace")))?;
        // A file that was claimed and never written is of no use to anyone.
        self.record(&path, WHOLE_RUN).inspect_err(|_| {
            if path.metadata().is_ok_and(|file| file.len() == 0) {
                let _ = std::fs::remove_file(&path);
            }
        })
    }

    pub fn record(&mut self, path: &Path, request: Request) -> Result<String> {
        self.ensure_not_input(path)?;
        record(self.engine.timeline_mut(), path, request)
    }
}

/// Returns a sentence about what was written.
///
/// The file takes its name as soon as it has a block, and then grows. So `path` is always the
/// old file or a recording that opens, and a crash loses only the last block.
pub fn record(timeline: &mut dyn Timeline, path: &Path, request: Request) -> Result<String> {
    let mut draft = Draft::new(path, Kind::Recording)?;
    let mut recorder = garter_tracer::Recorder::start(timeline, request, draft.file())?;
    let summary = loop {
        let summary = recorder.write_block(draft.file())?;
        draft.publish()?;
        if let Some(summary) = summary {
            break summary;
        }
    };
    draft.finish()?;
    let why = match summary.ending {
        Ending::Complete => "",
        Ending::Limit => " It stopped at the size limit, which --max-steps and --max-size raise.",
        Ending::Interrupted => " It was interrupted.",
    };
    let (first, last, size) =
        (grouped(summary.first), grouped(summary.last), counted(summary.bytes, "byte"));
    Ok(format!("Recorded steps {first} to {last} in {} ({size}).{why}", path.display()))
}
