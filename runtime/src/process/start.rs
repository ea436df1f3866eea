//! Sets a process up before its program runs.

use super::Runtime;
use crate::abi::Milestone;
use crate::abi::memory_map::{MILESTONE_COUNT, MILESTONES, STACK_BOTTOM};
use crate::machine::memory::{Refused, config, state};
use crate::machine::{TRACED, stream, system};
use crate::report;

/// Below the program's deepest frame, for the runtime's own and a signal's.
const RUNTIME_STACK_BYTES: u64 = 128 << 10;

impl Runtime {
    pub fn start(&mut self) {
        if self.map_memory().is_err() {
            report::memory_refused();
        }
        // Checked code cannot fault, so either signal means that a collector broke the heap.
        system::on_signal(system::SIGSEGV, report::wrecked_heap);
        system::on_signal(system::SIGBUS, report::wrecked_heap);
    }

    fn map_memory(&mut self) -> Result<(), Refused> {
        stream::open()?;
        if TRACED {
            system::map(MILESTONES, MILESTONE_COUNT * size_of::<Milestone>() as u64)?;
            state!(control.frame_floor).set(STACK_BOTTOM);
        }
        state!(tally.is_kept).set(config().tally.into());
        self.allocator.start()?;
        map_stack()
    }
}

/// Takes a smaller stack where address space is rationed.
fn map_stack() -> Result<(), Refused> {
    // The tracer maps the stack as it is used, so that a checkpoint is charged for no more.
    let take = if TRACED { system::check_room } else { system::map };
    let mut bytes = config().stack_bytes;
    while take(STACK_BOTTOM.plus_bytes(-(bytes as i64)), bytes).is_err() {
        bytes /= 4;
        if bytes <= RUNTIME_STACK_BYTES {
            return Err(Refused);
        }
    }
    state!(stack_limit).set(STACK_BOTTOM.plus_bytes(RUNTIME_STACK_BYTES as i64 - bytes as i64));
    Ok(())
}
