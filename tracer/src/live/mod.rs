//! A timeline over a running process. Time travel is re-execution.
//!
//! A Garter program is deterministic, so its history need not be stored. The program counts its
//! own steps and traps at zero, which makes "run N steps" a single resume. To go back, the
//! tracer forks the nearest earlier checkpoint and runs that forward.

mod arming;
mod checkpoints;
mod idle_work;
mod machine;
mod output;
mod runner;
mod shadow;
mod travel;

pub use checkpoints::Budget;

use crate::{
    Decision, Direction, Error, Grain, Guard, Interrupt, Overview, Position, Program, Progress,
    Result, Runner, Snapshot, Step, StopRules, Stream, Timeline, Triggers, process,
};
use arming::Plan;
use checkpoints::Checkpoints;
use garter_runtime::abi;
use idle_work::IdleWork;
use machine::{Machine, World};
use runner::LiveRunner;
use std::{ops::Range, sync::Arc, time::Duration};
use travel::{Hit, Traveller};

/// Instructions between chances to interrupt.
const INSTRUCTION_SLICE: u64 = 256;

/// Must stay on the thread that launched it, which is the one that ptrace obeys.
pub struct Live {
    here: Machine,
    idle_work: IdleWork,
    traveller: Traveller,
    notice: Option<String>,
    /// Dropped last.
    _reaper: Reaper,
}

struct Reaper;

impl Live {
    /// Starts `executable` and stops it at step 0. `progress` hears of long moves as they go.
    pub fn launch(
        executable: Vec<u8>,
        kind: abi::Machine,
        budget: Budget,
        interrupt: Interrupt,
        progress: Progress,
    ) -> Result<Live> {
        let reaper = Reaper;
        let world = Arc::new(World::new(Program::load(executable)?, interrupt)?);
        let mut traveller = Traveller::new(world, kind, Checkpoints::new(budget), progress);
        let here = traveller.restore(0);
        process::release_core();
        Ok(Live {
            here: here?,
            idle_work: IdleWork::default(),
            traveller,
            notice: None,
            _reaper: reaper,
        })
    }

    /// For a run whose timeline nobody will draw. It stops less often, so it is quicker.
    pub fn without_samples(mut self) -> Live {
        self.traveller.takes_samples = false;
        self
    }

    /// What it took the program to run as far as here.
    pub fn processor_time(&self) -> Duration {
        self.here.processor_time()
    }

    /// Tries a move again from where it began, if it lost a process or could not fork one.
    fn persist<T>(&mut self, mut attempt: impl FnMut(&mut Live) -> Result<T>) -> Result<T> {
        const MOST_RETRIES: usize = 8;
        let origin = self.here.moment.position;
        let mut result = attempt(self);
        for _ in 0..MOST_RETRIES {
            match result {
                Err(Error::Killed) => {
                    self.notice = Some(format!(
                        "The traced process was killed from outside. Recovered step {} from a checkpoint.",
                        origin.step
                    ));
                    self.traveller.checkpoints.forget_the_dead();
                }
                Err(Error::System { .. }) if self.traveller.checkpoints.economise() => {
                    process::reap_all()
                }
                _ => break,
            }
            self.idle_work = IdleWork::default();
            result = self.traveller.restore(origin.step).and_then(|machine| {
                self.here = machine;
                self.go_to(origin)?;
                attempt(self)
            });
        }
        if let Some(shadow) = self.traveller.shadow.stop() {
            self.idle_work.adopt(shadow);
        }
        process::release_core();
        result
    }

    fn go_to(&mut self, position: Position) -> Result<()> {
        let checkpoint = self.traveller.restore(position.step)?;
        if position < self.here.moment.position {
            // Only on success, so that an interrupted move back leaves the user where they were.
            self.here = self.machine_at(position.step)?;
        } else if checkpoint.step() > self.here.step() {
            self.here = checkpoint;
        }
        self.traveller.approach(&mut self.here, position.step)?;
        while self.here.moment.position < position && !self.here.is_finished() {
            self.run_instructions(position.instruction - self.here.moment.position.instruction)?;
        }
        Ok(())
    }

    fn machine_at(&mut self, step: Step) -> Result<Machine> {
        let mut machine = self.traveller.restore(step)?;
        if (machine.moment.position..=Position::at(step)).contains(&self.here.moment.position) {
            machine = self.here.clone();
        }
        machine = self.idle_work.hand_over(machine.step(), step).unwrap_or(machine);
        self.traveller.approach(&mut machine, step)?;
        Ok(machine)
    }

    /// Runs at most `count`, and not past a step.
    fn run_instructions(&mut self, count: u64) -> Result<u64> {
        self.traveller.check_in(self.here.step())?;
        let run = self.here.run_instructions(count.min(INSTRUCTION_SLICE))?;
        if self.here.moment.position.instruction == 0 {
            self.traveller.note(&mut self.here);
        }
        Ok(run)
    }

    /// The position `count` instructions ago. Each step on the way is run again to measure it.
    fn instructions_back(&mut self, mut count: u64) -> Result<Position> {
        let mut position = self.here.moment.position;
        while count > position.instruction && position.step > 0 {
            count -= position.instruction;
            position = Position::at(position.step - 1);
            let mut machine = self.machine_at(position.step)?;
            while machine.step() == position.step {
                self.traveller.check_in(position.step)?;
                position.instruction += machine.run_instructions(INSTRUCTION_SLICE)?;
            }
        }
        Ok(Position { instruction: position.instruction.saturating_sub(count), ..position })
    }

    fn search_forward(&mut self, limit: Step, search: &mut Search) -> Result<bool> {
        while let Some(hit) = self.traveller.run(&mut self.here, limit, &search.plan, false)? {
            if search.accepts(&self.here, hit) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs ever larger stretches of the past again, latest first, until one has a hit.
    fn search_backward(&mut self, limit: Step, search: &mut Search) -> Result<bool> {
        let Position { step, instruction } = self.here.moment.position;
        let (mut latest, mut stretch) =
            (if instruction > 0 { step } else { step.saturating_sub(1) }, 1024u64);
        let survey = search.triggers.guarded.is_empty();
        while latest > limit {
            let checkpoint = self.traveller.restore(latest - 1)?.step();
            let start = checkpoint.max(limit).max(latest.saturating_sub(stretch));
            let mut machine = self.machine_at(start)?;
            let mut found = None;
            while let Some(hit) = self.traveller.run(&mut machine, latest, &search.plan, survey)? {
                found =
                    if survey || search.accepts(&machine, hit) { Some(hit.step) } else { found };
            }
            if let Some(step) = found {
                return self.go_to(Position::at(step)).map(|()| true);
            }
            (latest, stretch) = (start, stretch.saturating_mul(16));
        }
        self.go_to(Position::at(limit.min(step))).map(|()| false)
    }
}

impl Timeline for Live {
    fn program(&self) -> &Arc<Program> {
        &self.traveller.world.program
    }

    fn grain(&self) -> Grain {
        Grain::Instruction
    }

    fn snapshot(&self) -> Snapshot {
        self.here.snapshot()
    }

    fn seek(&mut self, position: Position) -> Result<()> {
        self.persist(|live| {
            live.go_to(position)?;
            if live.here.is_alive() { Ok(()) } else { Err(Error::Killed) }
        })
    }

    fn snapshot_at(&mut self, step: Step) -> Result<Snapshot> {
        self.persist(|live| {
            let machine = live.machine_at(step)?;
            if machine.is_alive() { Ok(machine.snapshot()) } else { Err(Error::Killed) }
        })
    }

    fn step_instructions(&mut self, direction: Direction, count: u64) -> Result<()> {
        self.persist(|live| {
            if direction == Direction::Backward {
                return live.instructions_back(count).and_then(|position| live.go_to(position));
            }
            let mut left = count;
            while left > 0 && !live.here.is_finished() {
                left -= live.run_instructions(left)?;
            }
            Ok(())
        })
    }

    fn search(
        &mut self,
        direction: Direction,
        limit: Step,
        triggers: &Triggers,
        guard: Guard,
    ) -> Result<bool> {
        let plan = Plan::new(self.program(), triggers);
        let mut search =
            Search { plan, rules: StopRules::new(self.program(), triggers), triggers, guard };
        self.persist(|live| match direction {
            Direction::Forward => live.search_forward(limit, &mut search),
            Direction::Backward => live.search_backward(limit, &mut search),
        })
    }

    fn read_output(
        &mut self,
        stream: Stream,
        bytes: Range<u64>,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<()> {
        self.replay_output(stream, bytes, take)
    }

    fn overview(&self) -> &Overview {
        &self.traveller.overview
    }

    fn explore(&mut self, lookahead: Step) -> bool {
        let has_worked = self.idle_work.work(&mut self.traveller, self.here.step(), lookahead);
        process::release_core();
        has_worked
    }

    fn prepare(&mut self, step: Step) -> bool {
        let has_worked = self.idle_work.come_near(&mut self.traveller, step);
        process::release_core();
        has_worked
    }

    fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    fn machine(&self) -> Option<abi::Machine> {
        Some(self.here.kind())
    }

    fn runner(&mut self, step: Step, grain: Grain) -> Result<Box<dyn Runner + '_>> {
        let machine = self.machine_at(step)?;
        Ok(Box::new(LiveRunner::new(machine, grain, &mut self.traveller)?))
    }
}

impl Drop for Reaper {
    fn drop(&mut self) {
        process::reap_all();
    }
}

struct Search<'a, 'b> {
    plan: Plan,
    rules: StopRules,
    triggers: &'a Triggers,
    guard: Guard<'b>,
}

impl Search<'_, '_> {
    /// Whether the process stopped for a reason that the search cares about.
    fn accepts(&mut self, machine: &Machine, hit: Hit) -> bool {
        let moment = &machine.moment;
        match self.rules.decide(moment.site, moment.registers.rbp, hit.word_changed) {
            Decision::Stop => true,
            Decision::AskGuard => (self.guard)(&machine.snapshot()),
            Decision::GoOn => false,
        }
    }
}
