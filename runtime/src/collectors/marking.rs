//! Tri-colour marking, for the collectors that mark.
//!
//! An object is white until it is marked, grey while it is on the worklist, and black once its
//! fields have been visited. No black object points to a white one, so when there is no grey left,
//! whatever is white is garbage. The worklist stands in for recursion.

use crate::abi::{Address, Event};
use crate::heap::{Object, Worklist, roots};
use crate::machine::memory::{Refused, slot};
use crate::machine::step::announce;

/// Marking is finished when no grey object is left.
pub enum Progress {
    Finished,
    Unfinished,
}

/// Marks everything that the roots reach.
#[inline(never)]
pub fn mark(worklist: &mut Worklist) -> Result<(), Refused> {
    roots::visit(|root, object| {
        shade(root, object, worklist)?;
        drain(worklist, u64::MAX, shade).map(drop)
    })
}

/// Blackens grey objects until `budget_words` of them are done.
#[inline(always)]
pub fn drain(
    worklist: &mut Worklist,
    mut budget_words: u64,
    mut visit: impl FnMut(Address, Object, &mut Worklist) -> Result<(), Refused>,
) -> Result<Progress, Refused> {
    while budget_words > 0 {
        let Some(grey) = worklist.pop() else { return Ok(Progress::Finished) };
        announce(Event::Scan { object: grey.address() });
        for field in grey.fields() {
            if let Some(object) = Object::of(slot(field).get()) {
                visit(field, object, worklist)?;
            }
        }
        budget_words = budget_words.saturating_sub(grey.words());
    }
    Ok(if worklist.is_empty() { Progress::Finished } else { Progress::Unfinished })
}

/// Makes `object` grey if it is white. `slot` is where the pointer to it was found.
#[inline(always)]
pub fn shade(slot: Address, object: Object, worklist: &mut Worklist) -> Result<(), Refused> {
    if object.is_marked() {
        announce(Event::Seen { slot, object: object.address() });
    } else {
        object.mark();
        worklist.push(object)?;
        announce(Event::Mark { slot, object: object.address() });
    }
    Ok(())
}
