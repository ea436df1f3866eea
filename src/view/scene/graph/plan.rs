//! Arranges a heap's objects as trees and lists. Any other pointer is drawn across those.

use garter_tracer::{HeapGraph, Object, ObjectId};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet, VecDeque};

/// More nodes than this are a tangle on any screen.
pub const MOST_NODES: usize = 80;
/// Of a longer object, only this many fields are followed.
pub const MOST_FIELDS: usize = 64;

/// It is made from the heap at the end of a stretch of the run, and serves for all of that.
#[derive(Default)]
pub struct GraphPlan {
    /// The live ones first.
    pub(super) tops: Vec<ObjectId>,
    pub(super) nodes: BTreeMap<ObjectId, Node>,
}

#[derive(Default)]
pub(super) struct Node {
    /// These hang below it, in the order of its fields.
    pub children: Vec<ObjectId>,
    /// The rest of a list stands to its right.
    pub next: Option<ObjectId>,
}

impl GraphPlan {
    /// Of a heap with too many objects, it has those nearest to `in_play`, and then to the roots.
    pub fn of(graph: &HeapGraph, in_play: &[Object]) -> GraphPlan {
        let roots = graph
            .roots
            .iter()
            .rev()
            .take(MOST_NODES)
            .filter_map(|root| graph.target_of(root.value));
        let mut starts: Vec<_> = roots.collect();
        let mut others: Vec<_> = graph.objects().take(MOST_NODES + 1).collect();
        let is_crowded = others.len() > MOST_NODES;
        if !is_crowded {
            others.sort_by_key(|object| Reverse(object.id));
            starts.extend(others);
        }
        // What nothing of its own kind points to is the top of a tree. Failing that, a root's object is.
        let same_kind = |owner: &Object| {
            let is_garbage = graph.is_garbage(*owner);
            targets(graph, *owner).filter(move |it| graph.is_garbage(*it) == is_garbage)
        };
        let inner: HashSet<_> = starts.iter().flat_map(same_kind).map(|it| it.id).collect();
        // Of the roots' objects on one cycle, the one with most pointers is likeliest to be the top.
        let branches = |it: &Object| match graph.round_of(*it) {
            Some(1) if inner.contains(&it.id) => targets(graph, *it).count(),
            _ => 0,
        };
        starts.sort_by_key(|it| {
            (graph.is_garbage(*it), inner.contains(&it.id), Reverse(branches(it)))
        });
        starts
            .splice(..0, in_play.iter().filter(|_| is_crowded).filter_map(|&it| graph.recall(it)));
        let mut plan = GraphPlan::default();
        for top in starts.into_iter().filter(|it| !it.has_moved) {
            if plan.claim(top) {
                plan.tops.push(top.id);
                plan.grow(graph, top);
            }
        }
        plan
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.nodes.contains_key(&id)
    }

    fn claim(&mut self, object: Object) -> bool {
        self.nodes.len() < MOST_NODES
            && !self.has(object.id)
            && self.nodes.insert(object.id, Node::default()).is_none()
    }

    /// Breadth first, so that a shared object hangs from its nearest parent. A list is followed to its end at once.
    fn grow(&mut self, graph: &HeapGraph, top: Object) {
        let mut queue = VecDeque::from(self.claim_list(graph, top));
        while let Some(owner) = queue.pop_front() {
            for child in targets(graph, owner) {
                if self.claim(child) {
                    self.nodes.entry(owner.id).or_default().children.push(child.id);
                    queue.extend(self.claim_list(graph, child));
                }
            }
        }
    }

    /// `head`, and the rest of the list if it begins one of three or more.
    fn claim_list(&mut self, graph: &HeapGraph, head: Object) -> Vec<Object> {
        let mut list = vec![head];
        while let Some(next) = self.successor(graph, &list).filter(|_| list.len() < MOST_NODES) {
            list.push(next);
        }
        if list.len() < 3 {
            return vec![head];
        }
        let length = 1 + list[1..].iter().take_while(|&&it| self.claim(it)).count();
        list.truncate(length);
        for pair in list.windows(2) {
            self.nodes.entry(pair[0].id).or_default().next = Some(pair[1].id);
        }
        list
    }

    /// The one new object like it that the list's last points to.
    fn successor(&self, graph: &HeapGraph, list: &[Object]) -> Option<Object> {
        let last = *list.last()?;
        let is_new = |it: &Object| !self.has(it.id) && !list.contains(it);
        let mut alike: Vec<_> =
            targets(graph, last).filter(|it| it.shape == last.shape && is_new(it)).collect();
        if alike.len() > 1 {
            alike.retain(|it| it.allocated_at == last.allocated_at);
        }
        alike.pop().filter(|_| alike.is_empty())
    }
}

fn targets(graph: &HeapGraph, owner: Object) -> impl Iterator<Item = Object> {
    owner.fields().take(MOST_FIELDS).filter_map(|field| graph.target_of(graph.value_at(field)?))
}
