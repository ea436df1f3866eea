//! Takes a process through a run one state at a time, for the recorder.

use super::arming::Plan;
use super::machine::{Advance, Machine};
use super::travel::Traveller;
use crate::{Error, Grain, Overview, Result, Runner, SiteKind, Snapshot, Step, Triggers};
use garter_runtime::abi::{Address, EventKind};

pub struct LiveRunner<'a> {
    machine: Machine,
    traveller: &'a mut Traveller,
    phases: Plan,
}

impl<'a> LiveRunner<'a> {
    pub(super) fn new(machine: Machine, traveller: &'a mut Traveller) -> LiveRunner<'a> {
        let program = &traveller.world.program;
        let sites =
            program.sites_where(|site| matches!(site.kind, SiteKind::Event(EventKind::Begin)));
        LiveRunner {
            phases: Plan::new(program, &Triggers { sites, ..Triggers::default() }),
            machine,
            traveller,
        }
    }
}

impl Drop for LiveRunner<'_> {
    fn drop(&mut self) {
        crate::process::release_core();
    }
}

impl Runner for LiveRunner<'_> {
    fn snapshot(&self) -> Snapshot {
        self.machine.snapshot()
    }

    fn overview(&self) -> &Overview {
        &self.traveller.overview
    }

    fn advance(&mut self, grain: Grain, limit: Step) -> Result<()> {
        let (machine, traveller) = (&mut self.machine, &mut *self.traveller);
        traveller.check_in(machine.step())?;
        match grain {
            Grain::Phase => return traveller.run(machine, limit, &self.phases, false).map(drop),
            Grain::Instruction => _ = machine.run_instructions(1)?,
            Grain::Step => {
                if let Advance::Stuck(_) = machine.advance(1, &traveller.world.unarmed, false)? {
                    return Err(Error::Interrupted);
                }
            }
        }
        traveller.survey(machine);
        Ok(())
    }

    fn read_each(
        &self,
        ranges: &mut dyn Iterator<Item = (Address, u64)>,
        take: &mut dyn FnMut(Address, &[u64]),
    ) {
        const BATCH_WORDS: u64 = 4096;
        let mut ranges = ranges.peekable();
        while let Some(first) = ranges.next() {
            let (mut batch, mut total) = (vec![first], first.1);
            while let Some(next) = ranges.next_if(|next| total + next.1 <= BATCH_WORDS) {
                batch.push(next);
                total += next.1;
            }
            let mut words = vec![0; total as usize];
            self.machine.read_scattered(&batch, &mut words);
            batch.into_iter().fold(&words[..], |rest, (start, count)| {
                take(start, &rest[..count as usize]);
                &rest[count as usize..]
            });
        }
    }
}
