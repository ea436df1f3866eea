//! The picture of the heap, over generated programs, collectors, layouts, steps and sizes.

use crate::support::{Scratch, assert_contains, last_answer};
use garter::debugger::Debugger;
use garter::recipe::{Flags, Origin, Recipe};
use garter::view::scene::{Area, Item, Point, Scene, Shade, Size, View, Zoom};
use garter_tracer::{Budget, Snapshot, Status};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use unicode_width::UnicodeWidthStr;

const COLLECTORS: [&str; 8] = [
    "mark-compact",
    "mark-sweep",
    "semispace",
    "generational",
    "immix",
    "incremental",
    "demos/collectors/mark-sweep.gtr",
    "demos/collectors/semispace.gtr",
];

/// A size, whether it is a slide's, and how many objects it must hold with their fields and as tiles.
const MEDIA: [(&str, bool, usize, usize); 3] =
    [("80x24", false, 16, 200), ("120x34", false, 30, 600), ("126x35", true, 30, 300)];

/// Makes `count` objects of at most four words, with sharing, cycles and garbage, and collects twice.
fn program(random: &mut fastrand::Rng, count: usize, is_headed: bool) -> String {
    let mut lines = vec!["let a = nil, b = nil, c = nil in".to_string()];
    for made in 0..count {
        let target = random.choice(["a", "b", "c"]).unwrap();
        let mut field = || random.choice(["a", "b", "c", "nil", "7", "false", target]).unwrap();
        let fields = [field(), field(), field()];
        let length = if is_headed { 2 } else { random.usize(2..=3) };
        lines.push(format!("{target} := ({});", fields[..length].join(", ")));
        lines.extend((random.u8(..5) == 0).then(|| format!("{target}[1] := {};", fields[2])));
        lines.extend((made == count * 2 / 3).then(|| "gc();".into()));
    }
    lines.join("\n") + "\ngc(); 0"
}

fn launch(path: &str, flags: &str, size: &str, is_slide: bool) -> Debugger {
    let mut view = View { size: size.parse::<Size>().unwrap(), ..View::default() };
    if is_slide {
        view.present();
    }
    let flags = Flags::parse(flags.split(' ')).ok().unwrap();
    Debugger::launch(Recipe { origin: Origin::File(path.into()), flags }, Budget::default(), view)
        .ok()
        .unwrap()
}

fn perform(debugger: &mut Debugger, command: &str) {
    assert!(debugger.perform(command.parse().ok().unwrap()).is_ok(), "{command}");
}

/// Where each object first appears in the heap's pane, and each node in the graph's.
fn places(scene: &Scene) -> [BTreeMap<String, Point>; 2] {
    let [mut boxes, mut nodes] = [BTreeMap::new(), BTreeMap::new()];
    for item in &scene.items {
        let (map, object, Area { x, y, .. }) = match item {
            Item::Cells(it) => (&mut boxes, it.object, it.area),
            Item::Chip(it) => (&mut boxes, it.object, it.area),
            Item::Tile(it) => (&mut boxes, it.object, it.area),
            Item::Node(it) => (&mut nodes, Some(it.object), it.area),
            _ => continue,
        };
        object.into_iter().for_each(|id| _ = map.entry(id.to_string()).or_insert(Point { x, y }));
    }
    [boxes, nodes]
}

/// The cells of each piece of text.
fn labels(item: &Item) -> Vec<Area> {
    let span = |at: Point, text: &str| Area::new(at.x, at.y, text.trim_end().width() as i32, 1);
    match item {
        Item::Text { at, text, .. } => vec![span(*at, text)],
        Item::Prose(prose) => prose.on_grid.iter().flat_map(labels).collect(),
        Item::Chip(it) => vec![it.area],
        Item::Tile(it) => vec![it.area],
        Item::Node(it) => vec![it.area],
        _ => Vec::new(),
    }
}

/// As in "pair C".
fn named_objects(sentence: &str) -> Vec<String> {
    let words: Vec<_> = sentence.split(|it: char| !it.is_alphanumeric()).collect();
    let is_kind = |word: &str| ["pair", "tuple"].contains(&&*word.to_lowercase());
    let is_name = |word: &str| garter_tracer::ObjectId::from_name(word).is_some();
    words.windows(2).filter(|it| is_kind(it[0]) && is_name(it[1])).map(|it| it[1].into()).collect()
}

fn addresses(snapshot: &Snapshot) -> BTreeMap<String, u64> {
    snapshot
        .objects()
        .filter(|it| !it.has_moved)
        .map(|it| (it.id.to_string(), it.address.0))
        .collect()
}

/// Looks at every `stride`th step, and returns the levels of detail that it has seen.
fn watch(mut debugger: Debugger, stride: u64, levels_that_stay: &[Zoom], case: &str) -> Vec<Zoom> {
    let (mut levels, mut before) = (Vec::new(), None);
    while debugger.snapshot().status() == Status::Stopped {
        let (scene, snapshot) = (debugger.finished_scene().ok().unwrap(), debugger.snapshot());
        let shown = garter::view::paint::plain_text(&scene, false);
        let place = format!("{case}, step {}:\n{shown}", snapshot.position().step);
        let ([boxes, nodes], addresses) = (places(&scene), addresses(&snapshot));
        assert_eq!(addresses.keys().find(|name| !boxes.contains_key(*name)), None, "{place}");
        assert_eq!(
            named_objects(&scene.words).iter().find(|it| !boxes.contains_key(*it)),
            None,
            "{place}"
        );
        let mut covered = HashSet::new();
        let overlap = scene
            .items
            .iter()
            .flat_map(labels)
            .flat_map(Area::points)
            .find(|&it| !covered.insert(it));
        assert_eq!(overlap, None, "{place}");

        let stretch = snapshot.collections() - u64::from(snapshot.phase().is_some());
        let now = (addresses, boxes, nodes, stretch, scene.zoom);
        if let Some((addresses, boxes, nodes, earlier_stretch, zoom)) = before.replace(now.clone())
            && zoom == scene.zoom
            && levels_that_stay.contains(&scene.zoom.unwrap())
        {
            let mut stayed =
                addresses.keys().filter(|name| now.0.get(*name) == addresses.get(*name));
            assert_eq!(stayed.find(|name| boxes[*name] != now.1[*name]), None, "{place}");
            // The graph is laid out anew when a collection has taken nodes away.
            let moved =
                nodes.iter().find(|(name, at)| now.2.get(*name).is_some_and(|it| it != *at));
            assert_eq!(moved.filter(|_| earlier_stretch == stretch), None, "{place}");
        }
        levels.extend(scene.zoom);
        drop(snapshot);
        perform(&mut debugger, &format!("step {stride}"));
    }
    assert_eq!(debugger.snapshot().status(), Status::Exited, "{case}");
    levels
}

/// Every collector in every medium, with as many objects as `bound` gives.
fn for_each_case(seed: u64, bound: fn(usize, usize) -> usize, check: fn(&str, &[Zoom]) -> bool) {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(seed));
    for (collector, (size, is_slide, with_fields, tiles)) in
        COLLECTORS.iter().flat_map(|it| MEDIA.map(|medium| (it, medium)))
    {
        let (count, is_headed) =
            (bound(with_fields, tiles), collector.ends_with(".gtr") || random.bool());
        // These keep some of the heap for themselves.
        let heap = 4
            * count
            * if ["semispace", "generational", "immix"].iter().any(|it| collector.contains(it)) {
                2
            } else {
                1
            };
        let layout = if is_headed { "headed" } else { "bare" };
        let flags =
            format!("--gc={collector} --layout={layout} --heap={}", heap + 4 * random.usize(..2));
        let text = program(&mut random, count, is_headed);
        let debugger = launch(&scratch.write("p.gtr", &text), &flags, size, is_slide);
        let case = format!("{flags} at {size}");
        let stride = (count as u64).div_ceil(8) * if collector.ends_with(".gtr") { 17 } else { 1 };
        let levels = watch(
            debugger,
            stride,
            if count <= with_fields {
                &[Zoom::Words, Zoom::Objects, Zoom::Tiles]
            } else {
                &[Zoom::Tiles]
            },
            &case,
        );
        assert!(
            levels.len() > 5 && check(collector, &levels),
            "{case}: {:?}",
            BTreeSet::from_iter(levels.iter().map(|it| format!("{it:?}")))
        );
    }
}

#[test]
fn a_lectures_objects_are_all_in_view_with_their_fields_and_stay_put() {
    for_each_case(
        1,
        |with_fields, _| with_fields,
        |_, levels| levels.iter().all(|it| matches!(it, Zoom::Words | Zoom::Objects)),
    );
}

#[test]
fn a_few_objects_are_drawn_word_by_word() {
    for_each_case(
        3,
        |_, _| 2,
        |collector, levels| {
            collector != "mark-compact" || levels.iter().all(|it| *it == Zoom::Words)
        },
    );
}

#[test]
fn hundreds_of_objects_are_all_in_view_as_tiles() {
    for_each_case(
        2,
        |_, tiles| tiles,
        |_, levels| levels.iter().all(|it| !matches!(it, Zoom::Map(_))),
    );
}

#[test]
fn a_tree_hangs_from_its_root_and_a_list_runs_to_the_right() {
    let scratch = Scratch::new();
    let text = "def tree(d): if d == 0: nil else: (tree(d - 1), tree(d - 1))\n\
                let t = tree(2), l = (1, (2, (3, nil))) in l[1][1][1] := l; t[0][0] := t[1]; 0";
    let target = format!("{} --heap 24 --panes graph", scratch.debug(text));
    let answer = last_answer(&target, &["goto end", "back", "screen 60x16"]);
    insta::assert_snapshot!(answer["screen"].as_str().unwrap());
}

#[test]
fn equal_fields_fold_and_leave_room_for_the_other_objects() {
    let scratch = Scratch::new();
    let target =
        format!("{} --heap 2000", scratch.debug("let a = array(900, 7), p = (1, a) in (p, 2)"));
    let screen = last_answer(&target, &["goto end", "screen 80x24"])["screen"].to_string();
    ["7 ×15", "→A", "→B"].into_iter().for_each(|wanted| assert_contains(&screen, wanted));
}

#[test]
fn a_doubly_linked_list_winds_down_the_pane_and_a_quiz_names_its_objects() {
    let scratch = Scratch::new();
    let text = "def add(p, n): if n == 0: p else: let c = (p, n, nil) in p[2] := c; add(c, n - 1)\n\
                let first = (nil, 0, nil) in add(first, 8); add((nil, 0, nil), 3); gc(); first[1]";
    let target = format!("{} --heap 60 --gc mark-sweep", scratch.debug(text));
    let answer = last_answer(&target, &["phase", "quiz garbage", "screen 120x34"]);
    insta::assert_snapshot!(answer["screen"].as_str().unwrap());
}

const TREES: &str = "def tree(d): if d == 0: nil else: (tree(d - 1), tree(d - 1))\n\
                     let t = tree(3), junk = tree(2) in junk := nil; gc(); t[0] := tree(2); gc(); 0";

fn screen_of_trees(flags: &str, commands: &[&str]) -> String {
    let scratch = Scratch::new();
    let target = format!("{} {flags}", scratch.debug(TREES));
    last_answer(&target, &[commands, &["screen"]].concat())["screen"].as_str().unwrap().into()
}

#[test]
fn immix_has_a_block_to_a_row() {
    insta::assert_snapshot!(screen_of_trees("--gc immix --heap 96", &["break done", "continue"]));
}

#[test]
fn a_users_collector_gets_the_picture_that_its_behaviour_fits() {
    let [from, to, old, nursery, piece] =
        ["from-space", "to-space", " old", "nursery\n", "free · last"];
    for (collector, heap, wanted) in [
        ("semispace", 96, &[from, to][..]),
        ("generational", 168, &[old, nursery]),
        ("mark-sweep", 64, &[piece]),
        ("mark-compact", 64, &[]),
    ] {
        let flags = format!("--gc demos/collectors/{collector}.gtr --heap {heap} --size 100x40");
        for place in ["goto 40", "goto end"] {
            let screen = screen_of_trees(&flags, &[place]);
            let heap_pane = screen.split(" heap ").last().unwrap();
            let is_shown =
                |it: &&str| heap_pane.lines().any(|line| format!("{line}\n").contains(it));
            let shown: Vec<_> =
                [from, to, old, nursery, piece].into_iter().filter(is_shown).collect();
            assert_eq!(shown, wanted, "{screen}");
        }
    }
}

#[test]
fn an_object_that_is_made_during_incremental_marking_is_black_at_once() {
    let mut debugger = launch("demos/incremental.gtr", "--gc=incremental", "120x34", false);
    let mut seen = 0;
    while debugger.snapshot().status() == Status::Stopped {
        let births = debugger.snapshot().births();
        perform(&mut debugger, "step");
        let newest = debugger.snapshot().births();
        if newest > births && debugger.snapshot().phase().is_some() {
            let scene = debugger.finished_scene().ok().unwrap();
            let shade = scene.items.iter().find_map(|item| match item {
                Item::Node(node) if node.object.0 == newest => Some(node.shade),
                _ => None,
            });
            assert_eq!(shade, Some(Some(Shade::Black)));
            seen += 1;
        }
    }
    assert!(seen > 0);
}
