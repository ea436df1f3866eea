//! Predecessors and dominators, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm".
//!
//! A block dominates another if every path from the entry to the other passes through it. Loops
//! have one way in, so the edges that close them change no dominator and one sweep is enough.

use super::{BlockId, Function};
use la_arena::ArenaMap;

pub struct Graph {
    nodes: ArenaMap<BlockId, Node>,
    /// Depth first through the tree of dominators. A block comes after all that jump forward to it.
    pub tour: Vec<Visit>,
}

#[derive(Clone, Copy)]
pub enum Visit {
    Enter(BlockId),
    Leave,
}

#[derive(Default)]
struct Node {
    /// Its place in the function's order.
    rank: usize,
    predecessors: Vec<BlockId>,
    dominator: Option<BlockId>,
    /// Where the tour enters it, and how many blocks it dominates.
    entered: usize,
    size: usize,
}

impl Graph {
    pub fn of(function: &Function) -> Graph {
        let node = |(rank, &block)| (block, Node { rank, size: 1, ..Node::default() });
        let nodes = function.order.iter().enumerate().map(node).collect();
        let mut graph = Graph { nodes, tour: vec![Visit::Leave; 2 * function.order.len()] };
        for (id, block) in function.blocks_in_order() {
            let forward = graph.predecessors(id).iter().copied().rev();
            graph.nodes[id].dominator = forward.reduce(|a, b| graph.common_dominator(a, b));
            block.exit.targets().for_each(|target| graph.nodes[target].predecessors.push(id));
        }
        graph.plan_tour(&function.order);
        graph
    }

    /// In order, so those that close a loop are last.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.nodes[block].predecessors
    }

    pub fn rank(&self, block: BlockId) -> usize {
        self.nodes[block].rank
    }

    /// The nearest, other than the block itself.
    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].dominator
    }

    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        let upper = &self.nodes[upper];
        (upper.entered..upper.entered + 2 * upper.size).contains(&self.nodes[lower].entered)
    }

    pub fn is_loop_header(&self, block: BlockId) -> bool {
        self.predecessors(block).last().is_some_and(|&last| self.rank(last) >= self.rank(block))
    }

    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
            *later = self.dominator(*later).expect("only the entry has no dominator");
        }
        a
    }

    fn plan_tour(&mut self, order: &[BlockId]) {
        for &block in order.iter().rev() {
            if let Some(dominator) = self.dominator(block) {
                self.nodes[dominator].size += self.nodes[block].size;
            }
        }
        let mut next_child = ArenaMap::<BlockId, usize>::default();
        for &block in order {
            let entered = self.dominator(block).map_or(0, |dominator| {
                let entered = next_child[dominator];
                next_child[dominator] += 2 * self.nodes[block].size;
                entered
            });
            next_child.insert(block, entered + 1);
            self.nodes[block].entered = entered;
            self.tour[entered] = Visit::Enter(block);
        }
    }
}
