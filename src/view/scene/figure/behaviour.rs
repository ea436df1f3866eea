//! Works out which textbook picture suits a collector of the user's own.
//!
//! Such a collector declares nothing, and its variables may have any names. So this goes by where a
//! collection leaves the objects, and by what its variables lead to.

use garter_runtime::abi::{Address, Entry, WORD_BYTES};
use garter_tracer::{Object, Snapshot};
use std::collections::BTreeMap;

/// No picture shows more pieces of a free list.
const MOST_PIECES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Objects stay where they are, with gaps between them.
    Sweeping,
    /// Objects move, and stay in the part of the heap that they were in.
    Sliding,
    Semispaces(Boundary),
    Generations {
        boundary: Boundary,
        is_nursery_above: bool,
    },
}

/// Where the upper of two spaces starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boundary {
    address: Address,
    /// The collector's variable that holds it, if one does. The boundary then moves with that.
    variable: Option<String>,
    /// One that holds it as a number of words.
    count: Option<String>,
}

impl Behaviour {
    /// From the heap as one collection found it and left it. `None` if that does not tell.
    pub fn of(before: &Snapshot, after: &Snapshot) -> Option<Behaviour> {
        let present = |heap: &Snapshot| -> Vec<Object> {
            heap.objects().filter(|it| !it.has_moved).collect()
        };
        let (old, new) = (present(before), present(after));
        let places: BTreeMap<_, _> = old.iter().map(|it| (it.id, it.address)).collect();
        let has_moved = |it: &&Object| places.get(&it.id).is_some_and(|&at| at != it.address);
        let copies: Vec<_> = new.iter().filter(has_moved).copied().collect();
        let span = |objects: &[Object]| Some(objects.first()?.address..objects.last()?.end());
        let (from, Some(to)) = (span(&old)?, span(&copies)) else {
            // A compacting collector would have closed the gap.
            let packed_words: u64 = new.iter().map(|it| it.shape.words()).sum();
            let has_gap = span(&new)?.end > after.heap_word(packed_words);
            return has_gap.then_some(Behaviour::Sweeping);
        };
        if to.start < from.end && from.start < to.end {
            return Some(Behaviour::Sliding);
        }
        let (lower_end, upper_start) = (from.end.min(to.end), from.start.max(to.start));
        let boundary = Boundary::between(lower_end, upper_start, [before, after]);
        let half = before.heap_word(before.heap_words() / 2);
        let is_halved = boundary.address.0.abs_diff(half.0) <= 2 * WORD_BYTES;
        let has_barrier = before.program.user.as_ref()?.defines(Entry::OnStore);
        Some(if is_halved && !has_barrier {
            Behaviour::Semispaces(boundary)
        } else {
            Behaviour::Generations { boundary, is_nursery_above: from.start > to.start }
        })
    }

    /// `None` if there are no two spaces, or if the objects do not keep to them now.
    pub fn boundary(&self, snapshot: &Snapshot) -> Option<Address> {
        let Boundary { address, variable, .. } = self.division()?;
        let held = variable.as_deref().and_then(|name| address_in(snapshot, name));
        let is_inside = |at: &Address| *at > snapshot.heap_word(0) && *at < snapshot.heap().end;
        let at = held.filter(is_inside).unwrap_or(*address);
        snapshot.object_around(at).is_none_or(|it| it.address == at).then_some(at)
    }

    pub fn is_boundary(&self, variable: &str) -> bool {
        self.division()
            .is_some_and(|it| [&it.variable, &it.count].contains(&&Some(variable.into())))
    }

    fn division(&self) -> Option<&Boundary> {
        match self {
            Behaviour::Semispaces(boundary) | Behaviour::Generations { boundary, .. } => {
                Some(boundary)
            }
            Behaviour::Sweeping | Behaviour::Sliding => None,
        }
    }
}

impl Boundary {
    /// The highest address in `low..=high` that a variable holds both before and after, or else `high`.
    fn between(low: Address, high: Address, [before, after]: [&Snapshot; 2]) -> Boundary {
        let steady = before.collector_state().filter_map(|(name, word)| {
            let address = before.numbered_address(word).filter(|it| (low..=high).contains(it))?;
            (address_in(after, name) == Some(address)).then_some((address, name))
        });
        let (address, variable) = steady.max_by_key(|(address, _)| *address).unzip();
        let address = address.unwrap_or(high);
        let words = address.words_from(before.heap_word(0)) as i64;
        let mut state = before.collector_state();
        let count = state.find(|(_, word)| before.encoding().as_number(*word) == Some(words));
        Boundary {
            address,
            variable: variable.map(String::from),
            count: count.map(|it| it.0.into()),
        }
    }
}

/// The longest chain, from one of the collector's variables, of pieces that each start with a size
/// and a link, in either order.
pub fn free_list(snapshot: &Snapshot) -> BTreeMap<Address, Option<Address>> {
    let heads = snapshot.collector_state().filter_map(|(_, word)| snapshot.numbered_address(word));
    let chains = heads.flat_map(|head| [0, 1].map(|link_index| chain(snapshot, head, link_index)));
    chains.flatten().max_by_key(BTreeMap::len).unwrap_or_default()
}

/// `None` if anything on the way is no such piece.
fn chain(
    snapshot: &Snapshot,
    head: Address,
    link_index: u64,
) -> Option<BTreeMap<Address, Option<Address>>> {
    let (mut pieces, mut next) = (BTreeMap::new(), Some(head));
    while let Some(piece) = next.filter(|_| pieces.len() < MOST_PIECES) {
        let is_free = snapshot.heap().contains(&piece) && piece.0.is_multiple_of(WORD_BYTES);
        if !is_free || snapshot.object_around(piece).is_some() {
            return None;
        }
        // It may count words or bytes.
        let size = snapshot.value_at(piece.plus_words(1 - link_index))?;
        let room_bytes = (snapshot.heap().end.0 - piece.0) as i64;
        snapshot.encoding().as_number(size).filter(|size| (2..=room_bytes).contains(size))?;
        // Zero ends the list, unless a piece starts there.
        let link = snapshot.numbered_address(snapshot.value_at(piece.plus_words(link_index))?);
        next = link.filter(|&link| {
            let is_end = link == snapshot.heap_word(0) && snapshot.object_at(link).is_some();
            snapshot.heap().contains(&link)
                && link != piece
                && !is_end
                && !pieces.contains_key(&link)
        });
        pieces.insert(piece, next);
    }
    Some(pieces)
}

fn address_in(snapshot: &Snapshot, variable: &str) -> Option<Address> {
    let (_, word) = snapshot.collector_state().find(|(name, _)| *name == variable)?;
    snapshot.numbered_address(word)
}
