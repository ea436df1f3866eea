//! The places where a step can happen, in the program and in the runtime.

use super::elf::unreadable;
use crate::Result;
use crate::description::Description;
use garter_runtime::abi::{Address, EventKind, EventSite, StepKind, StepSite};
use rustc_hash::FxHashMap;

/// The program's sites come first, in the order that births refer to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId(pub(crate) u32);

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub kind: SiteKind,
    /// The step counter's own code is `begin..resume`.
    pub begin: Address,
    pub resume: Address,
}

#[derive(Clone, Copy, Debug)]
pub enum SiteKind {
    Step(StepKind, StepSite),
    Event(EventKind),
}

pub(super) struct Sites {
    pub all: Vec<Site>,
    pub by_begin: FxHashMap<Address, SiteId>,
    pub by_resume: FxHashMap<Address, SiteId>,
}

impl Sites {
    pub fn new(
        description: Description,
        steps: Vec<StepSite>,
        events: Vec<EventSite>,
    ) -> Result<Sites> {
        let (step_kinds, event_kinds) = (description.codes()?, description.codes()?);
        let site = |kind, begin: u32, resume: u32| Site {
            kind,
            begin: Address(begin.into()),
            resume: Address(resume.into()),
        };
        let steps = steps.into_iter().map(|step| {
            Some(site(
                SiteKind::Step((*step_kinds.get(step.kind as usize)?)?, step),
                step.begin,
                step.resume,
            ))
        });
        let events = events.into_iter().map(|event| {
            Some(site(
                SiteKind::Event((*event_kinds.get(event.kind as usize)?)?),
                event.begin,
                event.resume,
            ))
        });
        let all: Vec<_> = steps.chain(events).collect::<Option<_>>().ok_or_else(|| {
            unreadable("it has a kind of step that this Garter does not know: upgrade Garter")
        })?;
        let index =
            |key: fn(&Site) -> Address| all.iter().map(key).zip((0..).map(SiteId)).collect();
        Ok(Sites { by_begin: index(|site| site.begin), by_resume: index(|site| site.resume), all })
    }
}

impl Site {
    /// An address inside the site, for looking up its function, line and variables.
    pub fn pc(&self) -> Address {
        self.resume.plus_bytes(-1)
    }

    /// Whether the run ends here.
    pub fn is_last(&self) -> bool {
        matches!(self.kind, SiteKind::Step(StepKind::End, _) | SiteKind::Event(EventKind::Fail))
    }
}
