//! One stopped process at a known position, and the two ways to move it: by steps and by instructions.
//!
//! A clone shares the process, and whichever clone moves first forks it. That is how a checkpoint
//! is restored, and how a snapshot stays still for another thread to read.

use super::arming::{Armed, Plan};
use crate::process::{self, Footprint, Process, ProcessRegisters, Resume, Stop};
use crate::{Error, Interrupt, Moment, Position, Program, Result, SiteKind, Snapshot, Step};
use bytemuck::Zeroable;
use garter_runtime::abi::memory_map::{STACK_BOTTOM, STATE};
use garter_runtime::abi::{self, Address, Control, MAX_WATCHES, State, Watch};
use std::mem::offset_of;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The flags with only the bits that are always set.
const QUIET_FLAGS: u64 = 0x202;
/// Among the numbered registers, which start at `r8`.
const R11: usize = 3;
const R14: usize = 6;
const R15: usize = 7;

#[derive(Clone)]
pub struct Machine {
    pub moment: Moment,
    /// About how long it takes to run from the start to here.
    pub age: Duration,
    /// Whether `age` is kept. Reading the clock would be much of the cost of a single step.
    pub is_timed: bool,
    /// What the processes that this one was forked from had spent of processor time.
    inherited_time: Duration,
    /// As it was when the process last forked.
    footprint_seen: Footprint,
    world: Arc<World>,
    process: Arc<dyn Process>,
    /// The truth: the process's own are set from these each time that it runs.
    registers: ProcessRegisters,
    armed: Arc<Armed>,
}

/// What all the machines of one run share.
pub struct World {
    pub program: Arc<Program>,
    pub interrupt: Interrupt,
    /// Stops only at the end of the run.
    pub unarmed: Plan,
    trap: Address,
}

/// What a process has been told to do.
pub struct Journey {
    target: Step,
    /// As they were when it set out.
    watched: Vec<Watch>,
}

/// How an [`Machine::advance`] went.
pub enum Advance {
    /// `hit` is the latest step on the way that triggered. Unless surveying, it is this one.
    Stopped { hit: Option<Step>, word_changed: bool },
    /// Interrupted in the middle of the step after this one. The machine is no longer usable.
    Stuck(Step),
}

impl Machine {
    /// A new process at step 0.
    pub fn launch(world: Arc<World>, kind: abi::Machine) -> Result<Machine> {
        let process = process::launch(&world.program, kind)?;
        let armed = world.unarmed.armed.clone();
        process.patch(&Armed::default().changes_to(&armed, &world.program))?;
        process.resume(Resume::Freely, &Interrupt::default())?;
        let site =
            world.program.site_numbered(0).ok_or(Error::NoStart("it has no steps".into()))?;
        let (position, registers) = Default::default();
        let moment =
            Moment { position, site, registers, at_step: registers, state: State::zeroed() };
        let (age, footprint_seen, registers) =
            (Duration::ZERO, Footprint::default(), process.registers()?);
        let mut machine = Machine {
            moment,
            age,
            is_timed: true,
            inherited_time: age,
            footprint_seen,
            world,
            process,
            registers,
            armed,
        };
        if !machine.arrive(0)? {
            return Err(Error::NoStart("it faulted before its first step".into()));
        }
        match machine.snapshot().failure_report() {
            Some(report) => {
                Err(Error::NoStart(report.trim_start_matches("error: ").trim_end().into()))
            }
            None => Ok(machine),
        }
    }

    pub fn step(&self) -> Step {
        self.moment.position.step
    }

    pub fn is_finished(&self) -> bool {
        self.world.program.site(self.moment.site).is_last()
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_alive()
    }

    pub fn processor_time(&self) -> Duration {
        self.process.processor_time().map_or(self.age, |own| self.inherited_time + own)
    }

    pub fn footprint(&self) -> Footprint {
        self.process.footprint()
    }

    /// A copy to keep, and the pages that were written since the last one.
    ///
    /// The copy is the child. If each child ran on instead, every fork would cost more than the
    /// last: the kernel keeps a list of a mapping's living ancestors.
    pub fn split(&mut self) -> Result<(Machine, Footprint)> {
        let now = self.footprint();
        let before = std::mem::replace(&mut self.footprint_seen, now);
        // One fault can bring in a large page, which only the growth in size shows.
        let faulted = now
            .faulted
            .saturating_sub(before.faulted)
            .max(now.resident.saturating_sub(before.resident));
        let fault_cost = now.fault_cost.saturating_sub(before.fault_cost);
        let process = self.process.fork()?;
        Ok((
            Machine { process, inherited_time: self.processor_time(), ..self.clone() },
            Footprint { faulted, fault_cost, ..now },
        ))
    }

    pub fn kind(&self) -> abi::Machine {
        self.process.machine()
    }

    /// As [`Process::take_writes`]. It must have a process of its own.
    pub fn take_writes(&self, take: &mut dyn FnMut(Address, u64)) -> bool {
        self.process.take_writes(take)
    }

    #[inline]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.world.program.clone(), self.moment, self.process.clone())
    }

    /// Runs `steps` at most, stopping sooner at a hit (unless surveying) or at the end.
    /// From between two steps, it runs only to the next.
    pub fn advance(&mut self, steps: u64, plan: &Plan, survey: bool) -> Result<Advance> {
        self.advance_draining(steps, plan, survey, &mut |_| {})
    }

    /// `drain` is called each time that half an output ring has been filled, and may read only that.
    pub fn advance_draining(
        &mut self,
        steps: u64,
        plan: &Plan,
        survey: bool,
        drain: &mut dyn FnMut(&Snapshot),
    ) -> Result<Advance> {
        let steps = if self.moment.position.instruction > 0 { 1 } else { steps };
        let journey = self.prepare(steps, plan, survey)?;
        self.complete(journey, drain)
    }

    pub fn has_spare_core(&self) -> bool {
        self.moment.position.instruction == 0 && self.process.has_spare_core()
    }

    /// Begins an advance on another core. Nothing but [`Machine::complete`] may follow.
    pub fn set_going(&mut self, steps: u64, plan: &Plan) -> Result<Journey> {
        let journey = self.prepare(steps, plan, false)?;
        self.process.set_going().map(|()| journey)
    }

    pub fn complete(
        &mut self,
        Journey { target, watched }: Journey,
        drain: &mut dyn FnMut(&Snapshot),
    ) -> Result<Advance> {
        let started = self.is_timed.then(|| (Instant::now(), self.process.copying_time()));
        let mut how = Resume::Freely;
        loop {
            let stop = self.process.resume(how, &self.world.interrupt)?;
            self.registers = self.process.registers()?;
            how = match stop {
                Stop::Trap if self.arrive(target)? => break,
                Stop::Trap if self.registers.general.numbered[R11] == abi::OUTPUT_TRAP_MARK => {
                    self.read_state()?;
                    drain(&self.snapshot());
                    Resume::Freely
                }
                Stop::Stuck if self.read_state()?.entry_rsp.0 != 0 => {
                    return Ok(Advance::Stuck(target - self.moment.state.control.counter));
                }
                Stop::Stuck | Stop::Forked => Resume::Freely,
                Stop::Trap | Stop::Fault => self.enter_fault_handler()?,
            };
        }
        if let Some((started, copying_time)) = started {
            self.age +=
                (started.elapsed() + copying_time).saturating_sub(self.process.copying_time());
        }
        let after = &self.moment.state.control;
        let hit = (after.last_hit != u64::MAX).then(|| target - after.last_hit);
        Ok(Advance::Stopped { hit, word_changed: !after.watches.starts_with(&watched) })
    }

    /// Runs `count` instructions, or fewer if a step comes first, and returns how many.
    /// The step counter's own instructions go with the one before them.
    pub fn run_instructions(&mut self, count: u64) -> Result<u64> {
        let world = self.world.clone();
        let at_site = |pc| world.program.site_beginning_at(pc).is_some();
        let mut run = 0;
        let mut step_is_next = at_site(self.registers.general.rip);
        if !step_is_next {
            self.prepare(1, &world.unarmed, false)?;
            while run < count && !step_is_next {
                let stop = self.process.resume(Resume::OneInstruction, &Interrupt::default())?;
                step_is_next =
                    stop == Stop::Fault || at_site(self.process.registers()?.general.rip);
                run += 1;
            }
            self.registers = self.process.registers()?;
            self.moment.position.instruction += run;
        }
        if !step_is_next {
            self.moment.registers = self.registers.general;
            self.read_state()?;
        } else if let Advance::Stuck(_) = self.advance(1, &world.unarmed, false)? {
            return Err(Error::Interrupted);
        }
        Ok(run.max(1))
    }

    /// Gets a process of its own, and tells it where to stop.
    fn prepare(&mut self, steps: u64, plan: &Plan, survey: bool) -> Result<Journey> {
        let world = &self.world;
        if Arc::strong_count(&self.process) > 1 {
            self.inherited_time = self.processor_time();
            self.process = self.process.fork()?;
            self.footprint_seen =
                Footprint { resident: self.footprint_seen.resident, ..Footprint::default() };
        }
        if !Arc::ptr_eq(&self.armed, &plan.armed) {
            let patches = self.armed.changes_to(&plan.armed, &world.program);
            if !patches.is_empty() {
                self.process.patch(&patches)?;
            }
            self.armed = plan.armed.clone();
        }
        let control = &mut self.moment.state.control;
        (control.counter, control.target_step) = (steps, self.moment.position.step + steps);
        control.frame_floor = plan.frame_floor.unwrap_or(STACK_BOTTOM);
        (control.survey, control.last_hit) = (if survey { u64::MAX } else { 0 }, u64::MAX);
        control.watch_count = plan.words.len() as u64;
        let mut watches = Vec::new();
        for &address in plan.words.iter().take(MAX_WATCHES) {
            // The heap may not have grown that far yet.
            for byte in [address, address.plus_bytes(7)] {
                self.process.ensure_mapped(byte)?;
            }
            let mut word = 0;
            self.process.read(address, bytemuck::bytes_of_mut(&mut word));
            watches.push(Watch { address, word });
        }
        control.watches[..watches.len()].copy_from_slice(&watches);
        let in_use = offset_of!(Control, watches) + size_of_val(&watches[..]);
        self.process.write(State::CONTROL, &bytemuck::bytes_of(control)[..in_use])?;
        // Between steps the counter is 1 wherever it is, and `r14` may be the runtime's own.
        if self.moment.position.instruction == 0 && self.in_program() {
            self.registers.general.numbered[R14] = steps;
        }
        self.process.set_registers(&self.registers)?;
        Ok(Journey { target: self.step() + steps, watched: watches })
    }

    /// Takes stock after a trap. False if it was not the step hook's.
    ///
    /// Every step is reached through the hook and then made to look the same, so the state at a
    /// position does not depend on how it was reached.
    fn arrive(&mut self, target: Step) -> Result<bool> {
        let resume = Address(self.registers.general.numbered[R11]);
        let site = self.world.program.site_resuming_at(resume);
        let Some(site) = site.filter(|_| self.registers.general.rip == self.world.trap) else {
            return Ok(false);
        };
        (self.registers.general.rip, self.registers.flags) = (resume, QUIET_FLAGS);
        self.moment.site = site;
        if self.in_program() {
            self.registers.general.numbered[R14] = 1;
        }
        self.read_state()?;
        let moment = &mut self.moment;
        moment.position = Position::at(target.saturating_sub(moment.state.control.counter));
        (moment.registers, moment.at_step) = (self.registers.general, self.registers.general);
        Ok(true)
    }

    /// The runtime's handler counts a last step, so it needs what a call to it would have saved.
    fn enter_fault_handler(&mut self) -> Result<Resume> {
        let mut state = *self.read_state()?;
        if self.world.program.function_at(self.registers.general.rip).is_some() {
            state.control.counter = self.registers.general.numbered[R14];
        }
        if state.entry_rsp.0 == 0 {
            (state.top, state.entry_rsp, state.entry_rbp) = (
                Address(self.registers.general.numbered[R15]),
                self.registers.general.rsp,
                self.registers.general.rbp,
            );
        }
        self.process.write(STATE, bytemuck::bytes_of(&state))?;
        Ok(Resume::WithFault)
    }

    fn in_program(&self) -> bool {
        matches!(self.world.program.site(self.moment.site).kind, SiteKind::Step(..))
    }

    fn read_state(&mut self) -> Result<&State> {
        let bytes = bytemuck::bytes_of_mut(&mut self.moment.state);
        let is_whole = self.process.read_mapped(STATE, bytes)? == bytes.len();
        if is_whole { Ok(&self.moment.state) } else { Err(Error::Killed) }
    }
}

impl World {
    pub fn new(program: Program, interrupt: Interrupt) -> Result<World> {
        Ok(World {
            trap: program.symbol(abi::STEP_TRAP_SYMBOL)?,
            unarmed: Plan::new(&program, &Default::default()),
            program: Arc::new(program),
            interrupt,
        })
    }
}
