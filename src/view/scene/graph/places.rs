//! Gives each node of a plan its place: trees from the top down, and lists from left to right.

use super::super::{Area, Point, point};
use super::plan::GraphPlan;
use garter_tracer::ObjectId;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Beside a tree's top, for the names of its roots.
const LABEL_COLUMNS: i32 = 7;
/// Between two nodes of a list, for the arrow.
const ARROW_COLUMNS: i32 = 2;
/// The columns between nodes and the rows between levels, the roomiest first. Only a slide has
/// nodes that are large enough for four rows.
const SPACINGS: [(i32, i32); 13] = [
    (8, 4),
    (6, 4),
    (4, 4),
    (6, 3),
    (4, 3),
    (3, 3),
    (2, 3),
    (4, 2),
    (1, 3),
    (3, 2),
    (2, 2),
    (1, 2),
    (0, 2),
];

pub struct Places {
    /// The middle of each node that fits.
    pub nodes: BTreeMap<ObjectId, Point>,
    /// From a parent's row to its children's.
    pub level_rows: i32,
    /// There is no room for an arrow between neighbours.
    is_cramped: bool,
    /// How often a list wraps, or a tree has to go beneath another.
    turns: u32,
}

/// Some nodes, placed from the origin.
#[derive(Default)]
struct Block {
    nodes: Vec<(ObjectId, Point)>,
    /// The last row is followed by a level's gap.
    size: Point,
    /// How often its lists wrap.
    turns: u32,
}

#[derive(Clone, Copy)]
struct Spacing {
    node_columns: i32,
    level_rows: i32,
    /// A list wraps here.
    most_columns: i32,
}

impl Places {
    /// As widely spaced as lets them all fit in `area`, with their lists as straight as can be.
    pub fn of(plan: &GraphPlan, area: Area, is_slide: bool) -> Places {
        let name_columns =
            plan.nodes.keys().next_back().map_or(1, |id| id.to_string().len() as i32);
        let spaced = |(gap, level_rows)| {
            let node_columns = name_columns + 2 + gap;
            Places::spaced(
                plan,
                area,
                Spacing { node_columns, level_rows, most_columns: area.width - LABEL_COLUMNS },
            )
        };
        let mut tries = SPACINGS.iter().filter(|(_, level_rows)| is_slide || *level_rows < 4);
        let rank =
            |it: &Places| (it.nodes.len(), it.level_rows > 2, !it.is_cramped, Reverse(it.turns));
        let first = spaced(*tries.next().expect("there are some"));
        tries
            .map(|&it| spaced(it))
            .fold(first, |best, it| if rank(&it) > rank(&best) { it } else { best })
    }

    fn spaced(plan: &GraphPlan, area: Area, spacing: Spacing) -> Places {
        let (mut taken, mut nodes, mut turns) = (Vec::<Area>::new(), Vec::new(), 0);
        let room = point(area.width, area.height + spacing.level_rows - 1);
        for &top in &plan.tops {
            let block = Block::of_list(plan, top, spacing);
            let indent = (LABEL_COLUMNS - block.nodes[0].1.x).max(0);
            let size = point(block.size.x + indent, block.size.y);
            let at = vacancy(&taken, size, room);
            taken.push(Area::new(at.x, at.y, size.x, size.y));
            turns += block.turns + u32::from(at.y > 0 && block.nodes.len() > 1);
            nodes.extend(block.moved(point(at.x + indent, at.y)));
        }
        let spare = |end: fn(&Area) -> i32, room: i32| {
            (room - taken.iter().map(end).max().unwrap_or(0)).max(0)
        };
        let origin = point(
            area.x + spare(|it| it.right(), room.x) / 2,
            area.y + spare(|it| it.bottom(), room.y) / 2,
        );
        let nodes = nodes.into_iter().map(|(id, at)| (id, point(origin.x + at.x, origin.y + at.y)));
        let fits = |(id, at): &(ObjectId, Point)| {
            area.inset(id.to_string().len() as i32 / 2 + 1, 0).contains(*at)
        };
        Places {
            nodes: nodes.filter(fits).collect(),
            level_rows: spacing.level_rows,
            is_cramped: spacing.node_columns < 6,
            turns,
        }
    }
}

impl Block {
    /// `first` and the rest of its list, each with its children. It winds down the page, as a snake does.
    fn of_list(plan: &GraphPlan, first: ObjectId, spacing: Spacing) -> Block {
        let gap = if spacing.node_columns < 6 { ARROW_COLUMNS } else { 0 };
        let (mut block, mut y, mut is_backward) = (Block::default(), 0, false);
        // The columns of the latest tree.
        let mut last = 0..-gap;
        for id in std::iter::successors(Some(first), |id| plan.nodes[id].next) {
            let tree = Block::of_tree(plan, id, spacing);
            let width = tree.size.x;
            let mut x = if is_backward { last.start - gap - width } else { last.end + gap };
            if x < 0 || (id != first && x + width > spacing.most_columns) {
                (y, is_backward, block.turns) = (block.size.y, !is_backward, block.turns + 1);
                x = if is_backward { (last.end - width).max(0) } else { 0 };
            }
            last = x..x + width;
            block.add(tree, point(x, y));
        }
        block
    }

    fn of_tree(plan: &GraphPlan, id: ObjectId, spacing: Spacing) -> Block {
        let size = point(spacing.node_columns, spacing.level_rows);
        let (mut block, mut middles) =
            (Block { nodes: vec![(id, point(size.x / 2, 0))], size, turns: 0 }, Vec::new());
        let mut x = 0;
        for &child in &plan.nodes[&id].children {
            let most_columns = (spacing.most_columns - x).max(spacing.most_columns / 2);
            let below = Block::of_list(plan, child, Spacing { most_columns, ..spacing });
            middles.push(x + below.nodes[0].1.x);
            let end = x + below.size.x;
            block.add(below, point(x, size.y));
            x = end;
        }
        if let Some((first, last)) = middles.first().zip(middles.last()) {
            block.nodes[0].1.x = first.midpoint(*last);
        }
        block
    }

    fn add(&mut self, other: Block, at: Point) {
        self.size =
            point(self.size.x.max(at.x + other.size.x), self.size.y.max(at.y + other.size.y));
        self.turns += other.turns;
        self.nodes.extend(other.moved(at));
    }

    fn moved(self, by: Point) -> impl Iterator<Item = (ObjectId, Point)> {
        self.nodes.into_iter().map(move |(id, at)| (id, point(at.x + by.x, at.y + by.y)))
    }
}

/// The highest corner, and then the leftmost, where `size` covers nothing. At best it stays in `room`.
fn vacancy(taken: &[Area], size: Point, room: Point) -> Point {
    let beside = taken
        .iter()
        .flat_map(|it| [point(it.right(), it.y), point(it.x, it.bottom()), point(0, it.bottom())]);
    let is_clear = |at: &Point| {
        let misses = |it: &Area| {
            it.right() <= at.x
                || at.x + size.x <= it.x
                || it.bottom() <= at.y
                || at.y + size.y <= it.y
        };
        taken.iter().all(misses)
    };
    let overhang =
        |at: &Point| (at.x + size.x - room.x).max(0) + 4 * (at.y + size.y - room.y).max(0);
    beside
        .chain([Point::default()])
        .filter(is_clear)
        .min_by_key(|at| (overhang(at), at.y, at.x))
        .unwrap_or_default()
}
