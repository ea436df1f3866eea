//! Reads output that the process no longer holds, by running that part of the program again.
//!
//! The process keeps only the latest of each stream, in a ring. It traps whenever it has filled half
//! of one, so even what a single step writes can be read before it is written over.

use super::Live;
use super::machine::Advance;
use crate::{Error, Result, Snapshot, Stream};
use std::ops::Range;

impl Live {
    pub(super) fn replay_output(
        &mut self,
        stream: Stream,
        mut bytes: Range<u64>,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        let mut machine = self.here.clone();
        while machine.snapshot().kept_bytes(stream).start > bytes.start {
            machine = self.traveller.restore(machine.step().saturating_sub(1))?;
        }
        let mut drain = |snapshot: &Snapshot| {
            let end = bytes.end.min(snapshot.written_bytes(stream)).max(bytes.start);
            take(&snapshot.output_bytes(stream, std::mem::replace(&mut bytes.start, end)..end));
            bytes.is_empty()
        };
        let unarmed = self.traveller.world.unarmed.clone();
        while !drain(&machine.snapshot()) && !machine.is_finished() {
            // `here` may be between two steps, and have written a part of the second one's output.
            let steps = (self.here.step() + 1).saturating_sub(machine.step()).max(1);
            let advanced =
                machine.advance_draining(steps, &unarmed, false, &mut |it| _ = drain(it));
            if let Advance::Stuck(_) = advanced? {
                return Err(Error::Interrupted);
            }
        }
        Ok(())
    }
}
