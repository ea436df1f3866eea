//! Routes pointers as arrows: along lanes under the cells, and through gutters between bands.
//!
//! Lanes are few, so the arrows that matter most choose first. One that finds no way, or whose
//! target is out of view, becomes a stub with its target's name.

use super::super::focus::Focus;
use super::super::pen::{Pen, fit, width};
use super::super::stack::Roots;
use super::super::stage::{Pointer, Stage};
use super::super::{Ink, Item, Point, point};
use super::grid::{Grid, Spot};
use garter_runtime::abi::Address;
use garter_tracer::Object;
use std::ops::RangeInclusive;

/// Where an arrow goes, and its colour.
type Destination = (Address, Ink);

/// Parallel tracks, and the stretches of each that are taken. Like arrows may share.
struct Tracks(Vec<Vec<(RangeInclusive<i32>, Destination)>>);

struct Router<'a> {
    grid: &'a Grid,
    /// For each band.
    lanes: Vec<Tracks>,
    /// Left and right of the cells.
    gutters: [Tracks; 2],
}

pub fn between_objects(
    pen: &mut Pen,
    stage: &Stage,
    focus: &Focus,
    grid: &Grid,
    objects: &[Object],
) {
    let mut wanted = Vec::new();
    for &owner in objects {
        let is_garbage = stage.is_garbage(owner);
        let (first, end) = (owner.address.max(grid.start()), owner.end().min(grid.end()));
        let fields = (0..end.words_from(first))
            .map(|index| first.plus_words(index))
            .filter(|&word| owner.field_index(word).is_some());
        for (field, pointer) in
            fields.filter_map(|field| Some((field, stage.pointer(field, Some(owner))?)))
        {
            // Garbage is not redirected, so its pointers go stale as a matter of course.
            if !is_garbage {
                wanted.push((field, pointer, false));
            } else if pointer.ink != Ink::Bad {
                wanted.push((field, Pointer { ink: Ink::Faint, promised: false, ..pointer }, true));
            }
        }
    }
    let crowded = wanted.len() > 2 * grid.words_per_band as usize;
    let is_urgent = |field| {
        stage.is_on_path(
            field,
            objects.iter().copied().find(|owner| (owner.address..owner.end()).contains(&field)),
        ) == Some(true)
            || (crowded && focus.wash_of(field).is_some())
    };
    // Within a band, taking arrows by their left ends fits the most into the lanes.
    wanted.sort_by_cached_key(|&(field, pointer, is_garbage)| {
        let band = |word| grid.spot(word).map(|spot| spot.band);
        (
            !is_urgent(field),
            is_garbage,
            band(field) != band(pointer.target),
            field.min(pointer.target),
        )
    });

    let gutter = |columns: i32| Tracks::new(columns.min(4));
    let lanes = (0..grid.bands).map(|_| Tracks::new(grid.lanes)).collect();
    let mut router = Router {
        grid,
        lanes,
        gutters: [gutter(grid.left() - grid.area.x), gutter(grid.area.right() - grid.right() - 4)],
    };
    let (mut arrows, mut stubs) = (Vec::new(), Vec::new());
    for (field, pointer, is_garbage) in wanted {
        let Some(from) = grid.spot(field) else { continue };
        match grid
            .spot(pointer.target)
            .and_then(|to| router.route(from, to, (pointer.target, pointer.ink)))
        {
            Some(points) => {
                arrows.push(Item::Arrow { points, ink: pointer.ink, dotted: pointer.promised })
            }
            None if is_garbage => {}
            None => stubs.push((field, from, pointer)),
        }
    }
    // The most important on top.
    arrows.into_iter().rev().for_each(|arrow| pen.add(arrow));
    for (field, from, pointer) in stubs {
        let name = pointer.meant.map_or(String::new(), |id| id.to_string());
        let direction = if pointer.target < field { "←" } else { "→" };
        let y = grid.cells(from, 1).bottom() - 1;
        let text = format!("{direction}{}", if width(&name) + 2 < grid.pitch { &name } else { "" });
        pen.text_before(from.x + grid.pitch - 1, y, &text, pointer.ink.bold());
    }
}

/// Every root gets its name over its object. Those that there are lanes for get an arrow too.
/// A name stops short of the next of `cursors`.
pub fn from_roots(pen: &mut Pen, grid: &Grid, roots: &Roots, cursors: &[Point]) {
    let in_first_band = |target| grid.spot(target).filter(|spot| spot.band == 0);
    let mut laned: Vec<Address> = Vec::new();
    for root in roots
        .all
        .iter()
        .filter(|root| root.tail.is_some() && in_first_band(root.pointer.target).is_some())
    {
        if !laned.contains(&root.pointer.target)
            && laned.len() < (grid.top_lanes as usize).min(roots.gutter.len())
        {
            laned.push(root.pointer.target);
        }
    }
    for root in roots.all.iter().rev() {
        let Pointer { target, ink, promised, .. } = root.pointer;
        let lane = laned.iter().rev().position(|&other| other == target);
        if let (Some(tail), Some(spot), Some(lane)) = (root.tail, in_first_band(target), lane) {
            let (gutter, y, x) = (
                roots.gutter.start + lane as i32,
                grid.area.y + lane as i32,
                grid.root_column(spot),
            );
            let points = vec![
                point(tail.x.min(gutter - 1), tail.y),
                point(gutter, tail.y),
                point(gutter, y),
                point(x, y),
                point(x, grid.head_row(0)),
            ];
            pen.add(Item::Arrow { points, ink, dotted: promised });
        }
    }

    let mut named: Vec<Address> = Vec::new();
    for root in &roots.all {
        let target = root.pointer.target;
        let Some(spot) = grid.spot(target).filter(|_| !named.contains(&target)) else { continue };
        named.push(target);
        let mut names: Vec<_> = roots
            .all
            .iter()
            .filter(|other| other.pointer.target == target && !other.name.is_empty())
            .map(|other| other.name.as_str())
            .collect();
        names.dedup();
        let (x, y) = (grid.root_column(spot), grid.head_row(spot.band));
        let ahead = cursors.iter().filter(|at| at.y == y && at.x > x).map(|at| at.x);
        let end = ahead.fold(spot.x + 2 * grid.pitch, i32::min);
        if !laned.contains(&target) {
            pen.text(x, y, "▼", root.pointer.ink);
        }
        pen.text(x + 1, y, &fit(&names.join(","), end - x - 1), root.pointer.ink.bold());
    }
}

impl Router<'_> {
    fn route(&mut self, from: Spot, to: Spot, target: Destination) -> Option<Vec<Point>> {
        let grid = self.grid;
        let tail = point(grid.tail_column(from), grid.address_row(from.band) - 1);
        let head = point(grid.head_column(to), grid.address_row(to.band));
        let lane_row = |band, lane: usize| grid.address_row(band) + 1 + lane as i32;
        if from.band == to.band {
            let lane = self.lanes[from.band as usize].free(span(tail.x, head.x), target)?;
            self.lanes[from.band as usize].take(lane, span(tail.x, head.x), target);
            let y = lane_row(from.band, lane);
            return Some(vec![tail, point(tail.x, y), point(head.x, y), head]);
        }
        let bands = span(2 * from.band, 2 * to.band);
        let nearer_left = tail.x + head.x < grid.left() + grid.right();
        [usize::from(!nearer_left), usize::from(nearer_left)].into_iter().find_map(|side| {
            let track = self.gutters[side].free(bands.clone(), target)?;
            let x = if side == 0 {
                grid.left() - 1 - track as i32
            } else {
                grid.right() + 4 + track as i32
            };
            let out = self.lanes[from.band as usize].free(span(tail.x, x), target)?;
            let back = self.lanes[to.band as usize].free(span(head.x, x), target)?;
            self.gutters[side].take(track, bands.clone(), target);
            self.lanes[from.band as usize].take(out, span(tail.x, x), target);
            self.lanes[to.band as usize].take(back, span(head.x, x), target);
            let (y_out, y_back) = (lane_row(from.band, out), lane_row(to.band, back));
            Some(vec![
                tail,
                point(tail.x, y_out),
                point(x, y_out),
                point(x, y_back),
                point(head.x, y_back),
                head,
            ])
        })
    }
}

impl Tracks {
    fn new(count: i32) -> Tracks {
        Tracks(vec![Vec::new(); count.max(0) as usize])
    }

    fn free(&self, wanted: RangeInclusive<i32>, target: Destination) -> Option<usize> {
        let is_clear = |(taken, bound_for): &(RangeInclusive<i32>, Destination)| {
            *bound_for == target || taken.end() < wanted.start() || wanted.end() < taken.start()
        };
        self.0.iter().position(|track| track.iter().all(is_clear))
    }

    fn take(&mut self, track: usize, stretch: RangeInclusive<i32>, target: Destination) {
        self.0[track].push((stretch, target));
    }
}

fn span(a: i32, b: i32) -> RangeInclusive<i32> {
    a.min(b)..=a.max(b)
}
