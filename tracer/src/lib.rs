//! Runs a compiled Garter program under ptrace, on a software machine or from a recording, forwards and backwards, and reads its state.
//!
//! A [`Program`] is what the executable says about itself. A [`Timeline`] moves through one run of
//! it. A [`Snapshot`] is the state at one position, and a [`HeapGraph`] is what can be reached there.

mod analysis;
mod description;
mod doctor;
mod error;
mod interrupt;
mod live;
mod overview;
mod position;
mod process;
mod program;
mod recording;
#[cfg(test)]
mod samples;
mod snapshot;
mod software;
mod timeline;

pub use analysis::*;
pub use description::{CollectorTraits, Encoding, HeapOffset, Space};
pub use doctor::{Finding, diagnose};
pub use error::{Error, Result};
pub use interrupt::Interrupt;
pub use live::{Budget, Live};
pub use overview::{Milestone, Overview, Sample};
pub use position::*;
pub use process::{Ended, Process, ProcessRegisters, Resume, Stop};
pub use process::{
    available_bytes, give_way, launch, release_core, run_attached, run_in_place, run_untraced,
};
pub use program::*;
pub use recording::{Ending, RECORDING_MAGIC, Recorder, Replay, Request, Summary};
pub use snapshot::*;
pub use software::is_known_instruction;
pub use timeline::*;
