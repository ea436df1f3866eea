//! Breakpoints, as patches to the jumps at step sites.

use crate::{Program, Site, SiteId, Triggers};
use garter_runtime::abi::{Address, Arming, STEP_JUMP_BYTES};
use std::{collections::BTreeMap, sync::Arc};

/// Patches nearer than this go in one write.
const COALESCE_BYTES: u64 = 4096;

/// [`Triggers`], ready for a process.
#[derive(Clone)]
pub struct Plan {
    pub armed: Arc<Armed>,
    pub frame_floor: Option<Address>,
    pub words: Vec<Address>,
}

/// The jumps that differ from the executable's.
#[derive(Default)]
pub struct Armed(BTreeMap<Address, Arming>);

impl Plan {
    pub fn new(program: &Program, triggers: &Triggers) -> Plan {
        let last = program.sites_where(Site::is_last);
        let jump = |&site: &SiteId| program.site(site).resume.plus_bytes(-(STEP_JUMP_BYTES as i64));
        let filtered = triggers.filtered.iter().map(|site| (jump(site), Arming::Filter));
        let certain = triggers.sites.iter().chain(&triggers.guarded).chain(&last);
        let mut armed: BTreeMap<_, _> = filtered.collect();
        armed.extend(certain.map(|site| (jump(site), Arming::Hit)));
        Plan {
            armed: Arc::new(Armed(armed)),
            frame_floor: triggers.frame_floor,
            words: triggers.words.clone(),
        }
    }
}

impl Armed {
    /// The writes that turn code armed like this into code armed like `wanted`.
    pub fn changes_to(&self, wanted: &Armed, program: &Program) -> Vec<(Address, Vec<u8>)> {
        let jumps = self.0.keys().chain(wanted.0.keys());
        let mut changed: Vec<_> =
            jumps.filter(|jump| self.0.get(jump) != wanted.0.get(jump)).collect();
        changed.sort();
        let write = |near: &[&Address]| {
            let (first, last) = (*near[0], *near[near.len() - 1]);
            let mut bytes = program.bytes_at(first)[..(last.0 - first.0) as usize + 2].to_vec();
            for (jump, arming) in wanted.0.range(first..=last) {
                bytes[(jump.0 - first.0) as usize..][..2].copy_from_slice(&arming.opcodes());
            }
            (first, bytes)
        };
        changed.chunk_by(|a, b| b.0 - a.0 < COALESCE_BYTES).map(write).collect()
    }
}
