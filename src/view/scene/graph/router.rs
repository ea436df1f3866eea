//! Finds a way for an edge through a terminal's cells, round the nodes and clear of other edges.

use super::super::{Area, Point, point};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Up, right, down, left.
const STEPS: [Point; 4] = [point(0, -1), point(1, 0), point(0, 1), point(-1, 0)];
const TURN_COST: i32 = 3;
const CROSSING_COST: i32 = 3;
/// Two edges that share a line, or a corner, seem to be one.
const SHARING_COST: i32 = 25;

pub struct Router {
    area: Area,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    is_blocked: bool,
    /// Whether a line runs through it vertically, and horizontally.
    lines: [bool; 2],
}

impl Router {
    pub fn new(area: Area) -> Router {
        Router { area, cells: vec![Cell::default(); (area.width * area.height) as usize] }
    }

    pub fn is_clear(&self, area: Area) -> bool {
        let is_empty = |cell: Cell| !cell.is_blocked && cell.lines == [false; 2];
        area.points().all(|at| self.index(at).is_some_and(|index| is_empty(self.cells[index])))
    }

    pub fn block(&mut self, area: Area) {
        for at in area.points() {
            self.index(at).into_iter().for_each(|index| self.cells[index].is_blocked = true);
        }
    }

    /// Notes a line through `corners`.
    pub fn take(&mut self, corners: &[Point]) {
        for piece in corners.windows(2) {
            let [a, b] = [piece[0], piece[1]];
            let covered =
                Area::new(a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs() + 1, (a.y - b.y).abs() + 1);
            for at in covered.points().filter(|_| a != b) {
                self.index(at)
                    .into_iter()
                    .for_each(|index| self.cells[index].lines[usize::from(a.y == b.y)] = true);
            }
        }
    }

    /// The cheapest way from a cell of `from` to one of `to`, by A*. The last but one is for the arrow's head.
    pub fn route(&mut self, from: Area, to: Area) -> Option<Vec<Point>> {
        let estimate =
            |at: Point| (to.x - at.x).max(at.x - to.right() + 1).max(0) + 2 * (to.y - at.y).abs();
        // By cell and direction: the state that it was reached from, which for a first state is itself.
        let mut reached = vec![None; 4 * self.cells.len()];
        let starts = from.points().flat_map(|at| (0..4).map(move |side| (at, side)));
        let starts =
            starts.filter_map(|(at, side)| Some((estimate(at), 0, 4 * self.index(at)? + side)));
        let mut open: BinaryHeap<_> =
            starts.map(|(bound, cost, state)| Reverse((bound, cost, state, state))).collect();
        while let Some(Reverse((_, cost, state, before))) = open.pop() {
            if reached[state].is_some() {
                continue;
            }
            reached[state] = Some(before);
            let (at, heading) = (self.place(state / 4), state % 4);
            if to.contains(at) {
                let states = std::iter::successors(Some(state), |&it| {
                    reached[it].filter(|&earlier| earlier != it)
                });
                let mut way: Vec<_> = states.map(|it| self.place(it / 4)).collect();
                way.reverse();
                self.take(&way);
                self.block(Area::new(way[way.len() - 2].x, way[way.len() - 2].y, 1, 1));
                return Some(way);
            }
            for side in (0..4)
                .filter(|&side| side == heading || (side % 2 != heading % 2 && state != before))
            {
                let next = point(at.x + STEPS[side].x, at.y + STEPS[side].y);
                let Some(index) = self.index(next) else { continue };
                let (here, there) = (self.cells[state / 4], self.cells[index]);
                let is_used = here.lines != [false; 2] && state != before;
                let is_arrival = to.contains(next) && state != before;
                let cost = cost + 2 - side as i32 % 2
                    + if side == heading { 0 } else { TURN_COST }
// A head on a corner would seem to come from whatever is behind it.
+ if side != heading && is_arrival { SHARING_COST } else { 0 }
                    + if is_used && (side != heading || is_arrival) { SHARING_COST } else { 0 }
                    + if there.lines[side % 2] && !is_arrival { SHARING_COST } else { 0 }
                    + if there.lines[1 - side % 2] { CROSSING_COST } else { 0 };
                if is_arrival || !there.is_blocked {
                    open.push(Reverse((cost + estimate(next), cost, 4 * index + side, state)));
                }
            }
        }
        None
    }

    fn index(&self, at: Point) -> Option<usize> {
        self.area
            .contains(at)
            .then(|| ((at.y - self.area.y) * self.area.width + at.x - self.area.x) as usize)
    }

    fn place(&self, index: usize) -> Point {
        point(
            self.area.x + index as i32 % self.area.width,
            self.area.y + index as i32 / self.area.width,
        )
    }
}
