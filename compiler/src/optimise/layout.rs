//! Puts the blocks in their final order, in which each loop is one stretch of code.
//!
//! That keeps a loop's jumps short, and it is what lets linear scan see a loop as an interval.

use crate::ssa::{BlockId, Function, Graph, Loops};
use la_arena::ArenaMap;

pub fn run(function: &mut Function) {
    function.split_critical_edges();
    let graph = Graph::of(function);
    let loops = Loops::of(function, &graph);
    // Each loop's blocks, last first, with a header standing for a whole inner loop.
    let (mut pending, mut members) = (Vec::new(), ArenaMap::<BlockId, Vec<BlockId>>::default());
    for block in function.order.drain(..).rev() {
        match loops.around(block).find(|&header| header != block) {
            Some(header) => members.entry(header).or_default().push(block),
            None => pending.push(block),
        }
    }
    while let Some(block) = pending.pop() {
        function.order.push(block);
        pending.extend(members.remove(block).unwrap_or_default());
    }
}
