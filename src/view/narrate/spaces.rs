//! Sentences for the collectors that divide the heap up: free lists, spaces, generations and blocks.

use super::collector::{capital, holder};
use super::{Names, address};
use crate::system::text::{counted, grouped};
use garter_runtime::abi::{Address, Collector, Event, Phase};
use garter_tracer::Snapshot;

/// `None` where the mark-compact sentence is the right one.
pub fn sentence(snapshot: &Snapshot, event: Event) -> Option<String> {
    let (names, collector) = (Names(snapshot), snapshot.program.collector);
    let words = |from: Address, to: Address| counted(to.words_from(from), "word");
    let span = |from: Address, to: Address| format!("{} to {}", address(from), address(to));
    let is_copying = matches!(
        snapshot.phase(),
        Some(Phase::Roots | Phase::Remembered | Phase::Scan | Phase::Mark)
    );
    Some(match event {
        Event::Begin { phase, .. } => return beginning(snapshot, phase),
        Event::Full { needed_words, .. } if collector == Collector::Generational => {
            format!(
                "The nursery has no room for {}. Time to collect.",
                counted(needed_words, "word")
            )
        }
        Event::Full { needed_words, free_words } if free_words >= needed_words => format!(
            "The program needs {} in a row. The heap has {} free, but in no piece that it can use: it is fragmented. Time to collect.",
            counted(needed_words, "word"),
            grouped(free_words)
        ),
        Event::Mark { slot, object }
            if collector == Collector::Conservative && is_false_root(snapshot, slot) =>
        {
            format!(
                "A false root: a stack word that is no live pointer has the bits of the address {}. The collector cannot tell, so it marks {}.",
                address(object),
                names.object_at(object)
            )
        }
        Event::Move { from, to } if is_copying => {
            let verb = match collector {
                Collector::Generational => "promoted",
                Collector::Immix => "evacuated",
                _ => "copied",
            };
            format!(
                "{} is {verb} from {}. Its old first word now holds the forwarding pointer.",
                capital(&names.object_at(to)),
                span(from, to)
            )
        }
        Event::Redirect { slot, old, new } if is_copying => format!(
            "{} held {}. The forwarding pointer there leads to {}, so it now holds {}.",
            holder(names, slot),
            names.word(old),
            names.object_at(new.target()?),
            names.word(new)
        ),
        Event::Queue { scan, free } => format!(
            "scan comes to {}, whose fields may still point to old copies. free is at {}, {} ahead.",
            names.object_at(scan),
            address(free),
            words(scan, free)
        ),
        Event::Free { from, to } if to.words_from(from) == 1 => {
            format!(
                "The word at {} is free, but too small to hold a link, so it stays off the list.",
                address(from)
            )
        }
        Event::Free { from, to } => format!(
            "Nothing from {} is marked: those {} join the free list as one piece.",
            span(from, to),
            words(from, to)
        ),
        Event::Keep { object } => format!(
            "{} is black, so it stays where it is. It turns white for next time.",
            capital(&names.object_at(object))
        ),
        Event::Take { from, to } => {
            let source = if collector == Collector::Immix {
                "the next hole"
            } else {
                "a piece from the free list"
            };
            format!(
                "The program gets {source}: r15 will bump through {}, from {}.",
                words(from, to),
                span(from, to)
            )
        }
        Event::Remember { slot } => format!(
            "The write barrier fires: old cell {} now points to a young object, so it joins the remembered set.",
            address(slot)
        ),
        Event::Save { slot, object } => format!(
            "The barrier fires: cell {} held a pointer to {}, which is still white. It turns grey, so that marking cannot miss it.",
            address(slot),
            names.object_at(object)
        ),
        Event::Pause { grey_objects } => {
            format!(
                "Marking pauses with {} still grey, and the program runs on. What it allocates counts as black.",
                counted(grey_objects, "object")
            )
        }
        Event::Candidate { from, to, holes } => {
            format!(
                "The block from {} had {} at the last sweep, and the headroom should hold its objects: evacuate it.",
                span(from, to),
                counted(holes, "hole")
            )
        }
        Event::Swept { from, to, holes } => {
            let is_empty = snapshot.lines(from..to).iter().all(|(_, is_marked)| !is_marked);
            let verdict = match holes {
                _ if is_empty => "no marked line, so it is free".into(),
                0 => "no hole, so it is full".into(),
                _ => format!("{}, so it is recyclable", counted(holes, "hole")),
            };
            format!("The block from {} has {verdict}.", span(from, to))
        }
        Event::Apart { from, to, is_large: true } => {
            format!(
                "An object of {} is large: it gets blocks of its own, at {}, and will never move.",
                words(from, to),
                address(from)
            )
        }
        Event::Apart { from, to, .. } => {
            format!(
                "An object of {} does not fit this hole. It goes to the overflow block, at {}, and the hole is kept.",
                words(from, to),
                address(from)
            )
        }
        _ => return None,
    })
}

fn beginning(snapshot: &Snapshot, phase: Phase) -> Option<String> {
    use Collector::*;
    Some(match (phase, snapshot.program.collector) {
        (Phase::Done, collector) if !collector.is_compact() => return Some(ending(snapshot)),
        (Phase::Roots, Incremental) => "Roots: take the snapshot. Whatever a root points to turns grey, and the barrier is switched on.",
        (Phase::Roots, Generational) => "A minor collection looks only at the nursery. First, promote each young object that a root points to.",
        (Phase::Roots, _) => "Roots: copy each object that a root points to into to-space, and redirect the root.",
        (Phase::Remembered, _) => "Remembered: the old cells that the barrier noted are roots too. No other old object is looked at.",
        (Phase::Scan, _) => "Scan: the copies are the queue. Copy what each one points to, until scan catches up with free.",
        (Phase::Flip, _) => "Flip: the spaces change roles. What was left behind is garbage, and nothing ever looked at it.",
        (Phase::Select, _) => "Select: choose the blocks with most holes to evacuate, as many as the headroom should hold.",
        (Phase::Mark, Immix) => "Mark: mark each live object and its line. One in a candidate block moves to the headroom on the way.",
        (Phase::Mark, Incremental) => "Mark: from now on, a few grey objects are scanned each time that the program allocates.",
        (Phase::Mark, Generational) => "A major collection mark-compacts both generations. Mark: follow every pointer from the roots.",
        (Phase::Mark, Conservative) => "Mark: with no stack maps, any word on the stack that holds an object's address counts as a root.",
        (Phase::Mark, MarkSweep) => "Mark: every object starts white. It turns grey ◐ when it is reached, and black ● once it is scanned.",
        (Phase::Sweep, Immix) => "Sweep: read each block's line marks. Unmarked lines make holes, except the one just after a mark.",
        (Phase::Sweep, _) => "Sweep: nothing is grey, so whatever is still white is garbage. Walk the heap, and free it.",
        _ => return Option::None,
    }.into())
}

fn ending(snapshot: &Snapshot) -> String {
    let used = snapshot.used_words();
    let freed = snapshot.moment.state.spaces.used_before.saturating_sub(used);
    let remark = match snapshot.program.collector {
        Collector::Incremental => {
            " Anything that died during marking floats until the next collection."
        }
        Collector::Generational if snapshot.is_minor() => " The nursery is empty again.",
        _ => "",
    };
    format!(
        "Done: that frees {}, and leaves {} in use.{remark}",
        counted(freed, "word"),
        grouped(used)
    )
}

fn is_false_root(snapshot: &Snapshot, slot: Address) -> bool {
    let is_root = || {
        let holds_pointer =
            snapshot.value_at(slot).is_some_and(|value| value.heap_target().is_some());
        // An argument lies above its frame's `rbp`, so the frame before the first that is above may have it.
        let below = snapshot.frames().take_while(|frame| frame.rbp <= slot).count();
        let owner = snapshot.frames().nth(below).map(|frame| frame.rbp);
        let frames = snapshot.frames().skip(below.saturating_sub(1));
        let mut roots = frames
            .take_while(|frame| owner.is_none_or(|rbp| frame.rbp <= rbp))
            .flat_map(|frame| frame.slots(&snapshot.program));
        holds_pointer && roots.any(|root| root.address == slot)
    };
    slot.heap_offset().is_none() && !is_root()
}
