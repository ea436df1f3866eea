//! Takes a process through a run one state at a time, for the recorder.
//!
//! To go by steps or instructions it uses the software machine, whatever the debugger is using. That stops
//! with no system call, and sees each word that is written.

use super::arming::Plan;
use super::machine::{Advance, Machine};
use super::travel::Traveller;
use crate::{Error, Grain, Overview, Result, Runner, SiteKind, Snapshot, Step, Triggers};
use garter_runtime::abi::{self, Address, EventKind};

/// Between chances to interrupt: while recording, and on the way to where that starts.
const CHECK_IN_STEPS: Step = 64;
const SLICE_STEPS: Step = 1 << 20;

pub struct LiveRunner<'a> {
    machine: Machine,
    traveller: &'a mut Traveller,
    phases: Plan,
    grain: Grain,
}

impl<'a> LiveRunner<'a> {
    pub(super) fn new(
        mut machine: Machine,
        grain: Grain,
        traveller: &'a mut Traveller,
    ) -> Result<LiveRunner<'a>> {
        if grain != Grain::Phase {
            machine = in_software(machine, traveller)?;
            machine.take_writes(&mut |_, _| {});
            machine.is_timed = false;
        }
        let program = &traveller.world.program;
        let sites =
            program.sites_where(|site| matches!(site.kind, SiteKind::Event(EventKind::Begin)));
        let phases = Plan::new(program, &Triggers { sites, ..Triggers::default() });
        Ok(LiveRunner { phases, machine, traveller, grain })
    }
}

/// A software machine of its own, at the same step as `machine`.
fn in_software(mut machine: Machine, traveller: &mut Traveller) -> Result<Machine> {
    if machine.kind() == abi::Machine::Software {
        return Ok(machine.split()?.0);
    }
    let mut copy = Machine::launch(traveller.world.clone(), abi::Machine::Software)?;
    while copy.step() < machine.step() {
        traveller.check_in(copy.step())?;
        let steps = SLICE_STEPS.min(machine.step() - copy.step());
        advance(&mut copy, steps, traveller)?;
    }
    Ok(copy)
}

fn advance(machine: &mut Machine, steps: u64, traveller: &Traveller) -> Result<()> {
    match machine.advance(steps, &traveller.world.unarmed, false)? {
        Advance::Stuck(_) => Err(Error::Interrupted),
        Advance::Stopped { .. } => Ok(()),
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

    fn advance(&mut self, limit: Step) -> Result<()> {
        let (machine, traveller) = (&mut self.machine, &mut *self.traveller);
        if self.grain != Grain::Step || machine.step().is_multiple_of(CHECK_IN_STEPS) {
            traveller.check_in(machine.step())?;
        }
        match self.grain {
            Grain::Phase => return traveller.run(machine, limit, &self.phases, false).map(drop),
            Grain::Instruction => _ = machine.run_instructions(1)?,
            Grain::Step => advance(machine, 1, traveller)?,
        }
        traveller.survey(machine);
        Ok(())
    }

    fn take_writes(&mut self, take: &mut dyn FnMut(Address, u64)) -> bool {
        self.grain != Grain::Phase && self.machine.take_writes(take)
    }
}
