//! The questions that any run of a program can answer.

use crate::{
    Direction, Grain, Overview, Position, Program, Result, SiteId, SiteKind, Snapshot, Step, Stream,
};
use garter_runtime::abi::{Address, Machine};
use rustc_hash::FxHashMap;
use std::{ops::Range, sync::Arc};

/// Which steps a search stops at.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    /// Always.
    pub sites: Vec<SiteId>,
    /// If the search's guard agrees. Each of these costs a trip to the tracer.
    pub guarded: Vec<SiteId>,
    /// If the program's `rbp` is at least `frame_floor`, or one of `words` has changed since the
    /// last triggering site. The process tests these itself.
    pub filtered: Vec<SiteId>,
    pub frame_floor: Option<Address>,
    /// At most [`MAX_WATCHES`](garter_runtime::abi::MAX_WATCHES).
    pub words: Vec<Address>,
}

pub type Guard<'a> = &'a mut dyn FnMut(&Snapshot) -> bool;

/// Called often during a long move, with the step that it has reached.
pub type Progress = Box<dyn FnMut(Step)>;

pub trait Timeline {
    fn program(&self) -> &Arc<Program>;

    /// The finest positions that it has.
    fn grain(&self) -> Grain;

    /// The state here. It stays as it is when the timeline moves on, at the cost of a fork, so
    /// drop it first where speed matters.
    fn snapshot(&self) -> Snapshot;

    /// Goes to `position`, or to the last step if the run ends first. A recording that lacks it goes
    /// to the nearest state before it, or else to its first.
    fn seek(&mut self, position: Position) -> Result<()>;

    /// The state at `step` (or at the last, if sooner), without going there.
    fn snapshot_at(&mut self, step: Step) -> Result<Snapshot>;

    fn step_instructions(&mut self, direction: Direction, count: u64) -> Result<()>;

    /// Goes to the nearest step that triggers. With none before `limit` or the run's edge, goes
    /// there instead and returns false.
    fn search(
        &mut self,
        direction: Direction,
        limit: Step,
        triggers: &Triggers,
        guard: Guard,
    ) -> Result<bool>;

    /// Gives `take` these bytes of what has been written so far, in pieces, however many they are.
    fn read_output(
        &mut self,
        stream: Stream,
        bytes: Range<u64>,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<()>;

    /// As much of the whole run as has been seen.
    fn overview(&self) -> &Overview;

    /// Spends a few milliseconds on seeing up to `lookahead` steps further, and on making the next
    /// move quick. False if there was nothing to do.
    fn explore(&mut self, lookahead: Step) -> bool;

    /// Spends a few milliseconds on making a snapshot of `step` quick. False once it is.
    fn prepare(&mut self, _step: Step) -> bool {
        false
    }

    /// Anything that the user should hear about the timeline itself, once.
    fn take_notice(&mut self) -> Option<String>;

    /// What executes the program. A recording has nothing that does.
    fn machine(&self) -> Option<Machine>;

    /// A second run from `step`, to be recorded. This one does not move.
    fn runner(&mut self, step: Step, grain: Grain) -> Result<Box<dyn Runner + '_>>;
}

/// Goes through a run one state at a time.
pub trait Runner {
    fn snapshot(&self) -> Snapshot;

    fn overview(&self) -> &Overview;

    fn advance(&mut self, limit: Step) -> Result<()>;

    /// Gives `take` each word that has been written since the last call. False if those are not known.
    fn take_writes(&mut self, take: &mut dyn FnMut(Address, u64)) -> bool;
}

/// What [`Triggers`] mean. Every timeline asks this, so a recording stops where its process would.
pub(crate) struct StopRules {
    by_site: FxHashMap<SiteId, SiteRule>,
}

pub(crate) enum Decision {
    Stop,
    /// The guard needs a snapshot, which is worth making only now.
    AskGuard,
    GoOn,
}

#[derive(Clone, Copy, Default)]
struct SiteRule {
    is_certain: bool,
    is_guarded: bool,
    frame_floor: Option<Address>,
}

impl StopRules {
    pub fn new(program: &Program, triggers: &Triggers) -> StopRules {
        let mut by_site: FxHashMap<SiteId, SiteRule> = FxHashMap::default();
        for &site in &triggers.sites {
            by_site.entry(site).or_default().is_certain = true;
        }
        for &site in &triggers.guarded {
            by_site.entry(site).or_default().is_guarded = true;
        }
        for &site in &triggers.filtered {
            // In the runtime, `rbp` is not one of the program's frames.
            let has_frame = matches!(program.site(site).kind, SiteKind::Step(..));
            by_site.entry(site).or_default().frame_floor =
                triggers.frame_floor.filter(|_| has_frame);
        }
        StopRules { by_site }
    }

    /// Whether a search looks at steps of `site` at all.
    pub fn looks_at(&self, site: SiteId) -> bool {
        self.by_site.contains_key(&site)
    }

    pub fn decide(&self, site: SiteId, rbp: Address, word_changed: bool) -> Decision {
        let rule = self.by_site.get(&site).copied().unwrap_or_default();
        if word_changed || rule.is_certain || rule.frame_floor.is_some_and(|floor| rbp >= floor) {
            Decision::Stop
        } else if rule.is_guarded {
            Decision::AskGuard
        } else {
            Decision::GoOn
        }
    }
}
