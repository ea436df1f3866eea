//! Questions about a [`HeapGraph`] that each take a pass over it, and about what code can see.

use super::graph::{HeapGraph, Link, Usage};
use crate::{Object, SiteId};
use rustc_hash::FxHashMap;

/// The most referrers, and the most links at each end of a path, that are kept.
const KEPT: usize = 16;

/// Why one object is alive, and what depends on it.
pub struct Inspection {
    pub object: Object,
    /// A shortest path, from its root on, with the object that each link leads to. Empty for garbage.
    pub path: Vec<(Link, Object)>,
    /// How many links of a long path are left out, and where.
    pub gap: Option<(usize, u64)>,
    /// The first of what points to it, garbage included.
    pub referrers: Vec<Link>,
    pub referrer_count: u64,
    /// What would be garbage without it, itself included.
    pub retained: Usage,
}

impl HeapGraph {
    /// `None` if the object is not in this heap.
    pub fn inspect(&self, object: Object) -> Option<Inspection> {
        let object = self.recall(object)?;
        let length = self.round_of(object).unwrap_or(0) as usize;
        let links = std::iter::successors(
            self.reached_by(object).map(|link| (link, object)),
            |(link, _)| match *link {
                Link::Field { owner, .. } => Some((self.reached_by(owner)?, owner)),
                Link::Root(_) => None,
            },
        );
        let near_an_end = |(index, _): &(usize, _)| *index < KEPT || index + KEPT >= length;
        let mut path: Vec<_> =
            links.enumerate().filter(near_an_end).map(|(_, link)| link).collect();
        path.reverse();

        let points_here = |value| self.heap_target(value) == Some(object.address);
        let roots =
            self.roots.iter().filter(|root| points_here(root.value)).map(|&root| Link::Root(root));
        let fields = self.objects().flat_map(|owner| {
            (0..)
                .zip(self.values(owner))
                .filter(|&(_, value)| points_here(value))
                .map(move |(index, _)| Link::Field { owner, index })
        });
        let mut all = roots.chain(fields);
        let referrers: Vec<_> = all.by_ref().take(KEPT).collect();

        let without =
            if length > 0 { self.search_without(Some(object)).reached } else { self.live };
        Some(Inspection {
            object,
            gap: (length > path.len()).then(|| (KEPT, (length - path.len()) as u64)),
            path,
            referrer_count: (referrers.len() + all.count()) as u64,
            referrers,
            retained: Usage {
                objects: self.live.objects - without.objects,
                words: self.live.words - without.words,
            },
        })
    }

    /// What each allocation site has in the heap: live, then garbage.
    pub fn usage_by_site(&self) -> FxHashMap<SiteId, [Usage; 2]> {
        let mut sites: FxHashMap<_, [Usage; 2]> = FxHashMap::default();
        for object in self.objects() {
            sites.entry(object.allocated_at).or_default()[usize::from(self.is_garbage(object))]
                .add(object);
        }
        sites
    }
}
