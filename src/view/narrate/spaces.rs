//! Sentences for the collectors that divide the heap up: free lists, spaces, generations and blocks.

use super::names::{Names, capital, holder};
use crate::system::text::{counted, grouped};
use garter_runtime::abi::{Address, Event, Phase};
use garter_tracer::Snapshot;

/// `None` where the mark-compact sentence is the right one.
pub fn sentence(snapshot: &Snapshot, event: Event) -> Option<String> {
    let (names, collector) = (Names(snapshot), &snapshot.program.collector);
    let words = |from: Address, to: Address| counted(to.words_from(from), "word");
    let span =
        |from: Address, to: Address| format!("{} to {}", names.address(from), names.address(to));
    let is_copying = snapshot.phase().is_some_and(Phase::is_tracing);
    Some(match event {
        Event::Begin { phase, .. } => return beginning(snapshot, phase),
        Event::Full { needed_words, .. } if collector.has_generations() => {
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
        Event::Ignore { slot } if snapshot.queue_start().is_some() => format!(
            "{} holds {}, which does not point into the {}.",
            holder(names, slot),
            names.word_at(slot),
            if snapshot.is_minor() {
                "nursery, so there is nothing to promote"
            } else {
                "heap, so there is nothing to copy"
            }
        ),
        Event::Mark { slot, object }
            if collector.is_conservative && is_false_root(snapshot, slot) =>
        {
            format!(
                "A false root: a stack word that is no live pointer has the bits of the address {}. The collector cannot tell, so it marks {}.",
                names.address(object),
                names.object_at(object)
            )
        }
        Event::Move { from, to } if is_copying => {
            let verb = match collector {
                _ if collector.has_generations() => "promoted",
                _ if collector.has_blocks => "evacuated",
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
            names.object_at(snapshot.encoding().target(new)?),
            names.word(new)
        ),
        Event::Queue { scan, free } => format!(
            "scan comes to {}, whose fields may still point to old copies. free is at {}, {} ahead.",
            names.object_at(scan),
            names.address(free),
            words(scan, free)
        ),
        Event::Free { from, to } if to.words_from(from) == 1 => {
            format!(
                "The word at {} is free, but too small to hold a link, so it stays off the list.",
                names.address(from)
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
            let source =
                if collector.has_blocks { "the next hole" } else { "a piece from the free list" };
            format!(
                "The program gets {source}: r15 will bump through {}, from {}.",
                words(from, to),
                span(from, to)
            )
        }
        Event::Remember { slot } => format!(
            "The write barrier fires: old cell {} now points to a young object, so it joins the remembered set.",
            names.address(slot)
        ),
        Event::Save { slot, object } => format!(
            "The barrier fires: cell {} held a pointer to {}, which is still white. It turns grey, so that marking cannot miss it.",
            names.address(slot),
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
                names.address(from)
            )
        }
        Event::Apart { from, to, .. } => {
            format!(
                "An object of {} does not fit this hole. It goes to the overflow block, at {}, and the hole is kept.",
                words(from, to),
                names.address(from)
            )
        }
        _ => return None,
    })
}

fn beginning(snapshot: &Snapshot, phase: Phase) -> Option<String> {
    let collector = &snapshot.program.collector;
    Some(match phase {
        Phase::Done if !collector.is_compact() => return Some(ending(snapshot)),
        Phase::Roots if collector.is_incremental => "Roots: take the snapshot. Whatever a root points to turns grey, and the barrier is switched on.",
        Phase::Roots if collector.has_generations() => "A minor collection looks only at the nursery. First, promote each young object that a root points to.",
        Phase::Roots => "Roots: copy each object that a root points to into to-space, and redirect the root.",
        Phase::Remembered => "Remembered: the old cells that the barrier noted are roots too. No other old object is looked at.",
        Phase::Scan => "Scan: the copies are the queue. Copy what each one points to, until scan catches up with free.",
        Phase::Flip => "Flip: the spaces change roles. What was left behind is garbage, and nothing ever looked at it.",
        Phase::Select => "Select: choose the blocks with most holes to evacuate, as many as the headroom should hold.",
        Phase::Mark if collector.has_blocks => "Mark: mark each live object and its line. One in a candidate block moves to the headroom on the way.",
        Phase::Mark if collector.is_incremental => "Mark: from now on, a few grey objects are scanned each time that the program allocates.",
        Phase::Mark if collector.has_generations() => "A major collection mark-compacts both generations. Mark: follow every pointer from the roots.",
        Phase::Mark if collector.is_conservative => "Mark: with no stack maps, any word on the stack that holds an object's address counts as a root.",
        Phase::Mark if collector.has_free_list() => "Mark: every object starts white. It turns grey ◐ when it is reached, and black ● once it is scanned.",
        Phase::Sweep if collector.has_blocks => "Sweep: read each block's line marks. Unmarked lines make holes, except the one just after a mark.",
        Phase::Sweep => "Sweep: nothing is grey, so whatever is still white is garbage. Walk the heap, and free it.",
        _ => return None,
    }.into())
}

fn ending(snapshot: &Snapshot) -> String {
    let used = snapshot.used_words();
    let freed = snapshot.used_words_before().saturating_sub(used);
    let remark = match &snapshot.program.collector {
        collector if collector.is_incremental => {
            " Anything that died during marking floats until the next collection."
        }
        _ if snapshot.is_minor() => " The nursery is empty again.",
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
            snapshot.value_at(slot).and_then(|value| snapshot.heap_target(value)).is_some();
        // An argument lies above its frame's `rbp`, so the frame before the first that is above may have it.
        let below = snapshot.frames().take_while(|frame| frame.rbp <= slot).count();
        let owner = snapshot.frames().nth(below).map(|frame| frame.rbp);
        let frames = snapshot.frames().skip(below.saturating_sub(1));
        let mut roots = frames
            .take_while(|frame| owner.is_none_or(|rbp| frame.rbp <= rbp))
            .flat_map(|frame| frame.slots(&snapshot.program));
        holds_pointer && roots.any(|root| root.address == slot)
    };
    !snapshot.is_in_heap(slot) && !is_root()
}
