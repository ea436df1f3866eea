//! The steps that a breakpoint's target stands for: step sites, and a test to make at some of them.

use super::field::Field;
use super::target::Target;
use garter_runtime::abi::{Address, Event, EventKind, StepKind};
use garter_tracer::{Frame, Happening, Program, SiteId, SiteKind, Snapshot};

pub struct Matcher {
    pub target: Target,
    /// In order. Stops at each of these…
    pub sites: Vec<SiteId>,
    /// …and at these, if `test` holds.
    pub tested: Vec<SiteId>,
    pub test: Test,
}

pub enum Test {
    None,
    /// The runtime starts a collection for an allocation on this line.
    Line(u32),
    Phase(String),
    /// Not tied to a site: any step may change it.
    Word(Address),
    Field(Field),
    /// In one call's `frame`, or in any.
    Variable {
        name: String,
        frame: Option<Address>,
    },
}

impl Matcher {
    /// Stops at each of `sites`.
    pub fn at(target: Target, sites: Vec<SiteId>) -> Matcher {
        Matcher { target, sites, tested: Vec::new(), test: Test::None }
    }

    /// Stops at those of `tested` where `test` holds.
    pub fn testing(target: Target, tested: Vec<SiteId>, test: Test) -> Matcher {
        Matcher { target, sites: Vec::new(), tested, test }
    }

    pub fn matches(&self, snapshot: &Snapshot) -> bool {
        let is_among = |sites: &[SiteId]| sites.binary_search(&snapshot.site_id()).is_ok();
        is_among(&self.sites) || is_among(&self.tested) && self.test.holds(snapshot)
    }
}

impl Test {
    pub fn watched_words(&self) -> usize {
        match self {
            Test::Word(_) => 1,
            Test::Field(_) => Field::WATCHED_WORDS,
            _ => 0,
        }
    }

    pub fn holds(&self, snapshot: &Snapshot) -> bool {
        match (self, snapshot.happening()) {
            (Test::Line(line), _) => snapshot.line().is_some_and(|here| here.number == *line),
            (Test::Phase(wanted), _) => snapshot.phase_name().as_ref() == Some(wanted),
            (Test::Variable { name, frame }, happening) => {
                let is_it = |holder: Option<Frame>, slot| {
                    let holder = holder.filter(|holder| frame.is_none_or(|rbp| holder.rbp == rbp));
                    holder
                        .and_then(|holder| snapshot.variable(holder, name))
                        .is_some_and(|(_, sighting)| sighting == garter_tracer::Sighting::At(slot))
                };
                match happening {
                    Happening::Step { kind: StepKind::Bind | StepKind::Return, .. } => {
                        frame.is_none_or(|rbp| snapshot.registers().rbp == rbp)
                    }
                    Happening::Step { value, old, slot, .. } => {
                        value != old && is_it(snapshot.all_frames().next(), slot)
                    }
                    Happening::Event(Event::Redirect { slot, old, new }) => {
                        old != new && is_it(snapshot.frame_being_scanned(), slot)
                    }
                    Happening::Event(_) => false,
                }
            }
            (Test::None | Test::Word(_) | Test::Field(_), _) => false,
        }
    }
}

pub fn events(program: &Program, kinds: &[EventKind]) -> Vec<SiteId> {
    program.sites_where(|site| matches!(site.kind, SiteKind::Event(kind) if kinds.contains(&kind)))
}
