//! Finds the loops, each named by its header, and how they nest.

use super::{BlockId, Function, Graph};
use la_arena::ArenaMap;

pub struct Loops {
    /// A header is in its own loop.
    innermost: ArenaMap<BlockId, BlockId>,
    /// For a header, that of the loop around its own.
    outer: ArenaMap<BlockId, BlockId>,
}

impl Loops {
    /// Walks back from the edges that close each loop, inner loops first.
    pub fn of(function: &Function, graph: &Graph) -> Loops {
        let mut loops = Loops { innermost: ArenaMap::default(), outer: ArenaMap::default() };
        for &header in function.order.iter().rev().filter(|&&block| graph.is_loop_header(block)) {
            loops.innermost.insert(header, header);
            let closes = |&&block: &&BlockId| graph.rank(block) >= graph.rank(header);
            let mut pending: Vec<_> = graph.predecessors(header).iter().filter(closes).collect();
            while let Some(&block) = pending.pop() {
                match loops.around(block).last() {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        loops.outer.insert(inner, header);
                        pending.extend(graph.predecessors(inner));
                    }
                    None => {
                        loops.innermost.insert(block, header);
                        pending.extend(graph.predecessors(block));
                    }
                }
            }
        }
        loops
    }

    /// The loops that `block` is in, from the innermost out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let innermost = self.innermost.get(block).copied();
        std::iter::successors(innermost, |&header| self.outer.get(header).copied())
    }
}
