//! Words for why an object is alive, and for the rounds of the search that decides it.

use super::names::Names;
use crate::system::text::{counted, grouped};
use garter_tracer::{HeapGraph, Inspection, Link};

/// The most names in a set, or referrers in a list.
const LISTED: usize = 6;
/// In a heap larger than this, finding a set's first few members could hold a frame up.
const NAMED_HEAP_WORDS: u64 = 50_000;

/// `Live: l (in main) → F[1] → E[1] → D.`
pub fn verdict(names: Names, inspection: &Inspection) -> String {
    if inspection.path.is_empty() {
        return format!("Garbage: no path from a root reaches {}.", inspection.object.id);
    }
    format!("Live: {}.", path(names, inspection))
}

/// The verdict, and what depends on the object.
pub fn why(names: Names, inspection: &Inspection) -> String {
    format!("{} {}", verdict(names, inspection), dependants(names, inspection).join(" "))
}

/// `l (in main) → F[1] → E[1] → D`
pub(super) fn path(names: Names, inspection: &Inspection) -> String {
    let mut links: Vec<_> =
        inspection.path.iter().map(|&(link, _)| self::link(names, link)).collect();
    if links.len() > LISTED + 1 {
        let omitted =
            (links.len() - LISTED) as u64 + inspection.gap.map_or(0, |(_, omitted)| omitted);
        links
            .splice(LISTED / 2..links.len() - LISTED / 2, [format!("({} more)", grouped(omitted))]);
    }
    format!("{} → {}", links.join(" → "), inspection.object.id)
}

/// What points to it, and what it keeps alive.
pub fn dependants(names: Names, inspection: &Inspection) -> Vec<String> {
    let mut referrers: Vec<_> =
        inspection.referrers.iter().take(LISTED).map(|&referrer| link(names, referrer)).collect();
    let more = inspection.referrer_count - referrers.len() as u64;
    referrers.extend((more > 0).then(|| format!("{} more", grouped(more))));
    let mut lines = vec![if referrers.is_empty() {
        "Nothing points to it.".into()
    } else {
        format!("Pointed to by {}.", referrers.join(", "))
    }];
    match inspection.retained {
        usage if usage.objects == 1 => lines.push("It keeps only itself alive.".into()),
        usage if usage.objects > 1 => lines.push(format!(
            "It keeps {} alive, in {}.",
            counted(usage.words, "word"),
            counted(usage.objects, "object")
        )),
        _ => {}
    }
    lines
}

/// The state of the search after `round` rounds.
pub fn frontier(graph: &HeapGraph, round: u32) -> String {
    let [p_size, r_size] = graph.frontier_sizes(round);
    let set = |in_p, size: u64| {
        if graph.extent_words() > NAMED_HEAP_WORDS && size > 0 {
            return counted(size, "object");
        }
        let mut names: Vec<_> =
            graph.frontier(round, in_p).take(LISTED).map(|object| object.id.to_string()).collect();
        names.extend((size > LISTED as u64).then(|| format!("… {} in all", grouped(size))));
        format!("{{{}}}", names.join(", "))
    };
    let step = if round == 0 {
        "p := roots; r := all.".into()
    } else {
        format!("Round {}: r := r − p; p := r ∩ successors(p).", grouped(round.into()))
    };
    let ending = if p_size == 0 { " p is empty, so r is the garbage." } else { "" };
    format!("{step} Now p = {} and r = {}.{ending}", set(true, p_size), set(false, r_size))
}

pub(super) fn link(names: Names, link: Link) -> String {
    match link {
        Link::Root(root) => root.slot.map_or("rax".into(), |slot| {
            format!(
                "{} (in {})",
                names.root(root.frame, slot),
                names.0.program.function(root.frame.function).name
            )
        }),
        Link::Field { owner, index } => match names
            .0
            .object_at(owner.address)
            .filter(|&same| same == owner)
            .and_then(|owner| names.field_name(owner, index))
        {
            Some(name) => format!("{}.{name}", owner.id),
            None => format!("{}[{index}]", owner.id),
        },
    }
}
