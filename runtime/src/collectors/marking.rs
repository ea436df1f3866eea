//! Tri-colour marking, for the collectors that mark.
//!
//! An object is white until it is marked, grey while it is on the worklist, and black once its
//! fields have been visited. No black object points to a white one, so when there is no grey left,
//! whatever is white is garbage. The worklist stands in for recursion.

use super::Outcome;
use crate::abi::{Address, Event};
use crate::heap::{Object, Worklist, roots};
use crate::machine::memory::slot;
use crate::machine::step::announce;

/// Marks everything that the roots reach.
#[inline(never)]
pub fn mark(worklist: &mut Worklist) -> Outcome {
    roots::visit(|root, object| {
        shade(root, object, worklist)?;
        drain(worklist, u64::MAX, shade).map(drop)
    })
}

/// Blackens grey objects until `budget_words` of them are done. Returns whether any grey is left.
#[inline(always)]
pub fn drain(
    worklist: &mut Worklist,
    mut budget_words: u64,
    mut visit: impl FnMut(Address, Object, &mut Worklist) -> Outcome,
) -> Outcome<bool> {
    while budget_words > 0 {
        let Some(grey) = worklist.pop() else { return Ok(false) };
        announce(Event::Scan { object: grey.address() });
        for field in grey.fields() {
            if let Some(object) = Object::of(slot(field).get()) {
                visit(field, object, worklist)?;
            }
        }
        budget_words = budget_words.saturating_sub(grey.words());
    }
    Ok(!worklist.is_empty())
}

/// Makes `object` grey if it is white. `slot` is where the pointer to it was found.
#[inline(always)]
pub fn shade(slot: Address, object: Object, worklist: &mut Worklist) -> Outcome {
    if object.is_marked() {
        announce(Event::Seen { slot, object: object.address() });
    } else {
        object.mark();
        worklist.push(object)?;
        announce(Event::Mark { slot, object: object.address() });
    }
    Ok(())
}
