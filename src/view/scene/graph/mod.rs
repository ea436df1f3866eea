//! The heap as a graph: objects as nodes, pointers as edges, and roots as labels.

mod places;
mod plan;
mod router;

pub use plan::{GraphPlan, MOST_NODES};

use super::figure::{Figure, Thing};
use super::focus::Focus;
use super::pen::{Pen, fit, width};
use super::{Area, Edge, Ink, Item, Node, Outline, Point, Stage, Target, point, worklist};
use crate::system::text::grouped;
use garter_tracer::{Holder, ObjectId};
use places::Places;
use plan::MOST_FIELDS;
use router::Router;
use std::collections::BTreeMap;

const MOST_ROUTED_EDGES: usize = 100;
const LONGEST_LABEL: i32 = 12;

struct Drawing<'a> {
    stage: &'a Stage<'a>,
    /// Those that are in the heap now and have a place.
    nodes: BTreeMap<ObjectId, (Thing, Area)>,
    router: Router,
    routes: BTreeMap<(ObjectId, ObjectId), Vec<Point>>,
    pane: Area,
    level_rows: i32,
}

pub fn draw(pen: &mut Pen, stage: &Stage, focus: &Focus, figure: &Figure, with_worklist: bool) {
    if pen.area.width < 12 || pen.area.height < 2 {
        return;
    }
    let in_play: Vec<_> = figure.in_play.iter().map(|it| it.object).collect();
    let for_now = stage
        .graph
        .filter(|_| stage.outlook.is_none())
        .map(|graph| GraphPlan::of(graph, &in_play))
        .unwrap_or_default();
    let (plan, pane) = (stage.outlook.map_or(&for_now, |it| &it.plan), pen.area.split_top(1).1);
    // A picture's nodes are taller than a row.
    let margin = i32::from(stage.view.is_slide && pane.height > 8);
    let places = Places::of(
        plan,
        pane.split_top(margin).1.split_bottom(margin * i32::from(pane.height > 12)).0,
        stage.view.is_slide,
    );
    let things = || figure.things.iter().filter(|thing| !thing.is_left_behind());
    let placed = things().filter_map(|&thing| {
        let (at, columns) =
            (places.nodes.get(&thing.object.id)?, width(&thing.object.id.to_string()) + 2);
        Some((thing.object.id, (thing, Area::new(at.x - columns / 2, at.y, columns, 1))))
    });
    let mut drawing = Drawing {
        stage,
        nodes: placed.collect(),
        router: Router::new(pane),
        routes: BTreeMap::new(),
        pane,
        level_rows: places.level_rows,
    };
    let (drawn, all) = (drawing.nodes.len() as u64, things().count() as u64);
    let detail = match figure.listed == stage.snapshot.heap() {
        true if drawn == all => String::new(),
        true => format!("{drawn} of {} objects", grouped(all)),
        false => format!("{drawn} of many objects"),
    };
    let after_title = pen.title("graph", &detail);
    if with_worklist {
        worklist::draw(&mut pen.title_row(), stage, after_title);
    }

    drawing.nodes.values().for_each(|(_, area)| drawing.router.block(*area));
    let (branches, others) = drawing
        .pointers(focus)
        .into_iter()
        .partition::<Vec<_>, _>(|(from, to, _)| plan.nodes[from].children.contains(to));
    branches.into_iter().for_each(|(from, to, edge)| drawing.branch(pen, from, to, edge));
    let (links, others) = others
        .into_iter()
        .partition::<Vec<_>, _>(|(from, to, _)| plan.nodes[from].next == Some(*to));
    links.into_iter().for_each(|(from, to, edge)| drawing.routed(pen, from, to, edge));
    drawing.roots(pen);
    others
        .into_iter()
        .take(MOST_ROUTED_EDGES)
        .for_each(|(from, to, edge)| drawing.routed(pen, from, to, edge));
    for &(thing, area) in drawing.nodes.values() {
        let Thing { object, outline, shade, wash, .. } = thing;
        pen.add(Item::Node(Node {
            area,
            object: object.id,
            outline,
            ink: thing.ink(),
            shade,
            wash,
            level_rows: drawing.level_rows,
        }));
        pen.target(area, Target::Cell(object.address));
    }
}

impl Drawing<'_> {
    /// One for each pair of nodes that a pointer joins, with no route yet.
    fn pointers(&self, focus: &Focus) -> Vec<(ObjectId, ObjectId, Edge)> {
        let mut edges: BTreeMap<_, Edge> = BTreeMap::new();
        for (&id, &(thing, from)) in &self.nodes {
            for field in thing.object.fields().take(MOST_FIELDS) {
                let Some(pointer) = self.stage.pointer(field, Some(thing.object)) else { continue };
                let Some((&target, &(_, to))) =
                    pointer.meant.and_then(|it| self.nodes.get_key_value(&it))
                else {
                    continue;
                };
                let is_bold = focus.wash_of(field).is_some()
                    || self.stage.is_on_path(field, Some(thing.object)) == Some(true);
                let is_garbage = thing.outline != Outline::Live;
                let ink = match pointer.ink {
                    _ if is_garbage => Ink::Faint,
                    Ink::Bad => Ink::Bad,
                    _ if is_bold => Ink::Collector,
                    _ => Ink::Dim,
                };
                if is_bold || !edges.contains_key(&(id, target)) {
                    edges.insert(
                        (id, target),
                        Edge { ink, is_bold, dotted: is_garbage, ..self.edge(from, to) },
                    );
                }
            }
        }
        let bent = |(&(from, to), edge): (&(_, _), &Edge)| {
            (from, to, Edge { is_mutual: edges.contains_key(&(to, from)), ..edge.clone() })
        };
        edges.iter().map(bent).collect()
    }

    fn edge(&self, from: Area, to: Area) -> Edge {
        let (route, within, level_rows) = (Vec::new(), self.pane, self.level_rows);
        Edge {
            from,
            to,
            route,
            within,
            level_rows,
            ink: Ink::Dim,
            has_head: true,
            is_bold: false,
            dotted: false,
            is_mutual: false,
            is_root: false,
        }
    }

    /// From a parent down to its child.
    fn branch(&mut self, pen: &mut Pen, from: ObjectId, to: ObjectId, edge: Edge) {
        let [from, to] = [from, to].map(|id| self.nodes[&id].1.middle());
        let route = vec![from, point(from.x, from.y + 1), point(to.x, from.y + 1), to];
        self.router.take(&route);
        pen.add(Item::Edge(Edge { route, has_head: self.level_rows > 2, ..edge }));
    }

    fn routed(&mut self, pen: &mut Pen, from: ObjectId, to: ObjectId, edge: Edge) {
        let beside = Area::new(edge.to.right(), edge.to.y, 1, 1);
        if from != to {
            // Two that point at each other share one line, with a head at each end.
            let back =
                self.routes.get(&(to, from)).filter(|it| it.len() > 3).map(|it| vec![it[1], it[0]]);
            let route: Vec<_> =
                back.or_else(|| self.router.route(edge.from, edge.to)).unwrap_or_default();
            self.routes.insert((from, to), route.clone());
            pen.add(Item::Edge(Edge { route, ..edge }));
        } else {
            // A terminal has only a sign beside the node, where a picture has a loop.
            let has_room = self.router.is_clear(beside);
            self.router.block(beside);
            let route = Vec::from_iter(has_room.then_some(beside.middle()));
            pen.add(Item::Edge(Edge { route, ..edge }));
        }
    }

    /// Each node's variables, on the first side of it that has room.
    fn roots(&mut self, pen: &mut Pen) {
        let (snapshot, Some(graph)) = (self.stage.snapshot, self.stage.graph) else { return };
        let mut labels: BTreeMap<ObjectId, Vec<String>> = BTreeMap::new();
        for root in graph.roots.iter().rev().take(MOST_NODES) {
            let Some(target) =
                graph.target_of(root.value).filter(|it| self.nodes.contains_key(&it.id))
            else {
                continue;
            };
            let names = labels.entry(target.id).or_default();
            match root
                .slot
                .map(|slot| root.frame.find_slot(&snapshot.program, slot).map(|(_, it)| it.holder))
            {
                Some(Some(Holder::Variable(variable))) if !names.contains(&variable.name) => {
                    names.push(variable.name.clone())
                }
                None if names.is_empty() => names.push("rax".into()),
                _ => {}
            }
        }
        for (id, names) in labels {
            let (to, first) = (self.nodes[&id].1, names.first().map_or("‹…›", |it| it));
            let texts =
                [names.join(","), first.into(), fit(first, 3)].map(|it| fit(&it, LONGEST_LABEL));
            texts.iter().filter(|it| !it.is_empty()).any(|text| self.label(pen, text, to));
        }
    }

    fn label(&mut self, pen: &mut Pen, text: &str, to: Area) -> bool {
        let (columns, middle) = (width(text), to.middle());
        let centred = |y| Area::new(middle.x - columns / 2, y, columns, 1);
        let sides = [
            (
                Area::new(to.x - 2 - columns, to.y, columns, 1),
                Area::new(to.x - 2, to.y, 2, 1),
                [point(to.x - 2, to.y), point(to.x, to.y)],
            ),
            (
                Area::new(to.right() + 2, to.y, columns, 1),
                Area::new(to.right(), to.y, 2, 1),
                [point(to.right() + 1, to.y), point(to.right() - 1, to.y)],
            ),
            (
                centred(to.y + 2),
                Area::new(middle.x, to.y + 1, 1, 1),
                [point(middle.x, to.y + 1), middle],
            ),
            (
                centred(to.y - 2),
                Area::new(middle.x, to.y - 1, 1, 1),
                [point(middle.x, to.y - 1), middle],
            ),
        ];
        let is_apart = |label: Area| {
            [-1, label.width].iter().all(|dx| {
                !self.pane.contains(point(label.x + dx, label.y))
                    || self.router.is_clear(Area::new(label.x + dx, label.y, 1, 1))
            })
        };
        // A picture's nodes reach into the rows above and below.
        let is_under_node = |label: Area| {
            let reach = |(_, node): &(Thing, Area)| node.inset(-1, -1);
            self.stage.view.is_slide
                && self.nodes.values().map(reach).any(|it| label.points().any(|at| it.contains(at)))
        };
        let has_room = |(label, arrow, _): &(Area, Area, _)| {
            self.router.is_clear(*label)
                && self.router.is_clear(*arrow)
                && is_apart(*label)
                && !is_under_node(*label)
        };
        let Some((from, arrow, route)) = sides.into_iter().find(has_room) else { return false };
        [from, arrow].into_iter().for_each(|area| self.router.block(area));
        pen.add(Item::Edge(Edge { route: route.into(), is_root: true, ..self.edge(from, to) }));
        pen.text(from.x, from.y, text, Ink::Text.bold());
        true
    }
}
