//! Where each variable and each value is, address by address.
//!
//! In optimised code a variable has the value of the nearest [`Op::Name`] that dominates the
//! instruction, and can be seen only while something else keeps that value alive.

use super::extents::{self, Crossing, Ranges, clip};
use crate::frame::Frame;
use crate::location::{Location, register_number};
use crate::registers::{Allocation, Position};
use crate::ssa::{Function, Graph, Op, Operand, ScopeId, ValueId};
use crate::x86::{FunctionListing, Homes};
use garter_runtime::abi::Temporary;
use la_arena::{Arena, ArenaMap, Idx};
use std::ops::Range;

/// In order.
type Stays = Vec<(Range<u32>, Location)>;

pub enum Locations {
    Always(Location),
    During(Stays),
}

/// An [`Op::Name`], in a tree whose parents are the nearest that dominate.
struct Naming {
    previous: Option<Idx<Naming>>,
    variable: ScopeId,
    value: Option<Operand>,
}

pub fn of_variables(
    function: &Function,
    placed: &FunctionListing,
    homes: &Homes,
    extents: &ArenaMap<ScopeId, Ranges>,
) -> ArenaMap<ScopeId, Locations> {
    let allocation = match homes {
        Homes::Frame(frame) => return in_frame(function, frame, extents),
        Homes::Allocation(allocation) => allocation,
    };
    let code = Code::new(function, placed, allocation);
    let (mut stays, mut of_values) = (ArenaMap::<ScopeId, Stays>::default(), ArenaMap::default());
    for (variable, value, during) in code.namings() {
        let constant =
            value.constant().map(|constant| vec![(during.clone(), Location::of(constant))]);
        let held = match value {
            Operand::Value(value) => {
                of_values.entry(value).or_insert_with(|| code.best_stays(value))
            }
            Operand::Constant(_) => constant.as_deref().unwrap_or_default(),
        };
        let scope = extents.get(variable).map_or(&[][..], Vec::as_slice);
        for (range, (_, location)) in clip(held, |(range, _)| range, during) {
            let in_scope = clip(scope, |range| range, range).map(|(range, _)| (range, *location));
            stays.entry(variable).or_default().extend(in_scope);
        }
    }
    stays.into_iter().map(|(variable, stays)| (variable, Locations::During(stays))).collect()
}

/// Every copy of every live value in optimised code, which is what the tracer takes for its roots.
pub fn live_values(function: &Function, placed: &FunctionListing, homes: &Homes) -> Vec<Temporary> {
    let Homes::Allocation(allocation) = homes else { return Vec::new() };
    let (code, mut all) = (Code::new(function, placed, allocation), Vec::new());
    for (value, _) in allocation.intervals.iter() {
        for (Range { start: low, end: high }, location) in
            code.in_registers(value).chain(code.in_slot(value))
        {
            let (rbp_offset_bytes, register) = match location {
                Location::Slot(slot) => (slot.0, 0),
                Location::Register(register) => (0, register_number(register)),
                Location::Global(_) | Location::Immediate(_) => continue,
            };
            all.push(Temporary {
                low,
                high,
                rbp_offset_bytes,
                register,
                value: value.into_raw().into(),
                span: function.values[value].span,
            });
        }
    }
    all
}

fn in_frame(
    function: &Function,
    frame: &Frame,
    extents: &ArenaMap<ScopeId, Ranges>,
) -> ArenaMap<ScopeId, Locations> {
    let slot = |value| Location::Slot(frame.slots[value]);
    let received = function
        .received
        .iter()
        .map(|&(variable, holder)| (variable, Locations::Always(slot(holder))));
    let bound = function.instructions().filter_map(|instruction| {
        let Op::Bind(Some(variable), _) = instruction.op else { return None };
        let (ranges, holder) = (extents.get(variable)?, slot(instruction.result?));
        Some((variable, Locations::During(ranges.iter().map(|it| (it.clone(), holder)).collect())))
    });
    received.chain(bound).collect()
}

struct Code<'a> {
    function: &'a Function,
    placed: &'a FunctionListing,
    allocation: &'a Allocation,
    /// For each point, whether it leaves its operands as they were.
    is_gentle: Vec<bool>,
}

impl<'a> Code<'a> {
    fn new(
        function: &'a Function,
        placed: &'a FunctionListing,
        allocation: &'a Allocation,
    ) -> Self {
        let points = function.blocks_in_order().flat_map(|(_, block)| {
            let inside = block
                .instructions
                .iter()
                .map(|each| each.result.is_none() && !each.op.is_safepoint());
            [true].into_iter().chain(inside).chain([false])
        });
        Code { function, placed, allocation, is_gentle: points.collect() }
    }

    /// Each variable with each of its values, and the code in which it has that value.
    fn namings(&self) -> Vec<(ScopeId, Operand, Range<u32>)> {
        let (graph, mut tree) = (Graph::of(self.function), Arena::new());
        let (mut marks, mut last_in) = (Vec::new(), ArenaMap::default());
        for (id, block) in self.function.blocks_in_order() {
            let (label, mut latest) =
                (self.allocation.labels[id], graph.dominator(id).and_then(|it| last_in[it]));
            marks.push((self.placed.addresses[label].moves, latest));
            for (point, instruction) in (label + 1..).zip(&block.instructions) {
                if let Op::Name(variable, value) = instruction.op {
                    latest = Some(tree.alloc(Naming { previous: latest, variable, value }));
                    marks.push((self.placed.addresses[point].start, latest));
                }
            }
            last_in.insert(id, latest);
        }
        // For each variable, the values that it has on the way down to here, and since when the last.
        let mut stacks: ArenaMap<ScopeId, (Vec<Option<Operand>>, u32)> = ArenaMap::default();
        let (marks, mut found) =
            (marks.into_iter().chain([(self.placed.detours_start, None)]), Vec::new());
        extents::sweep(
            marks,
            |naming| tree[naming].previous,
            |crossing, naming, at| {
                let Naming { variable, value, .. } = tree[naming];
                let (values, since) = stacks.entry(variable).or_default();
                let ended = std::mem::replace(since, at)..at;
                found
                    .extend(values.last().copied().flatten().map(|value| (variable, value, ended)));
                match crossing {
                    Crossing::Enter => values.push(value),
                    Crossing::Leave => _ = values.pop(),
                }
            },
        );
        found
    }

    /// Its register while it has one, and otherwise its slot.
    fn best_stays(&self, value: ValueId) -> Stays {
        let (in_slot, mut stays, mut covered) =
            (self.in_slot(value).collect::<Stays>(), Stays::new(), 0);
        let fill = |stays: &mut Stays, gap| {
            stays.extend(clip(&in_slot, |(range, _)| range, gap).map(|(range, it)| (range, it.1)))
        };
        for (range, register) in self.in_registers(value) {
            fill(&mut stays, covered..range.start);
            let start = range.start.max(std::mem::replace(&mut covered, range.end));
            stays.extend((start < range.end).then_some((start..range.end, register)));
        }
        fill(&mut stays, covered..u32::MAX);
        stays
    }

    fn in_registers(&self, value: ValueId) -> impl Iterator<Item = (Range<u32>, Location)> {
        let stays = self.allocation.stays(value);
        stays.filter_map(|piece| {
            Some((self.addresses(piece.during)?, Location::Register(piece.register)))
        })
    }

    fn in_slot(&self, value: ValueId) -> impl Iterator<Item = (Range<u32>, Location)> {
        self.allocation.slots.get(value).into_iter().flat_map(move |&slot| {
            let interval = &self.allocation.intervals[value];
            // A result reaches its slot only among the next point's moves.
            let stored = if interval.start().is_reading() {
                interval.start()
            } else {
                interval.start().next()
            };
            let ranges = interval.ranges_in(stored..Position::NEVER);
            ranges.filter_map(move |range| Some((self.addresses(range)?, Location::Slot(slot))))
        })
    }

    fn addresses(&self, Range { start, end }: Range<Position>) -> Option<Range<u32>> {
        let at = |position: Position| self.placed.addresses[position.point()];
        let low = if start.is_reading() { at(start).start } else { at(start.next()).moves };
        let high = match end.is_reading() {
            true => at(end).moves,
            false if self.is_gentle[end.point()] => at(end.next()).moves,
            false => at(end.next()).moves.min(at(end).start + 1),
        };
        (low < high).then_some(low..high)
    }
}
