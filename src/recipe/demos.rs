//! The programs that `garter demo` has built in.

use std::path::Path;

pub struct Demo {
    pub name: &'static str,
    pub about: &'static str,
    pub file_name: &'static str,
    pub text: &'static str,
    /// Defaults for the compile flags.
    pub flags: &'static str,
    /// Whether the lecture asks the class what is garbage, so that the screen must not say first.
    pub is_quiz: bool,
}

macro_rules! demo {
    ($name:literal, $file:literal, $flags:literal, $is_quiz:literal, $about:literal) => {
        Demo {
            name: $name,
            about: $about,
            file_name: $file,
            text: include_str!(concat!("../../demos/", $file)),
            flags: $flags,
            is_quiz: $is_quiz,
        }
    };
}

impl Demo {
    pub fn is_lesson(&self) -> bool {
        self.file_name.ends_with(".lesson")
    }
}

/// By its name, or by its file's, which is how the report of a fault names it.
pub fn named(path: &Path) -> Option<&'static Demo> {
    let by_name = DEMOS.iter().find(|demo| path == Path::new(demo.name));
    by_name.or(SUITE
        .iter()
        .chain(DEMOS)
        .chain([PROBE])
        .find(|demo| path == Path::new(demo.file_name)))
}

/// The text of the collector at this path in the demos' folder.
pub fn collector(path: &Path) -> Option<&'static str> {
    macro_rules! files {
        ($($file:literal)*) => { [$(($file, include_str!(concat!("../../demos/", $file)))),*] };
    }
    let all = files!(
        "collectors/mark-sweep.gtr" "collectors/semispace.gtr" "collectors/mark-compact.gtr" "collectors/generational.gtr"
        "broken/no-redirect.gtr" "broken/stack-only.gtr" "broken/temporary.gtr" "broken/stale-marks.gtr"
        "broken/copied-twice.gtr" "broken/no-barrier.gtr" "broken/endless.gtr"
    );
    all.into_iter().find(|(file, _)| path == Path::new(file)).map(|(_, text)| text)
}

/// What `new-collector` writes.
pub const STARTER: &str = include_str!("../../demos/collectors/starter.gtr");

/// A program that shows whether a collector frees anything.
pub const PROBE: &Demo = &demo!("probe", "probe.gtr", "", false, "");

macro_rules! suite {
    ($($file:literal)*) => {
        &[$(Demo { name: $file, about: "", file_name: concat!("suite/", $file), text: include_str!(concat!("../../demos/suite/", $file)), flags: "", is_quiz: false }),*]
    };
}

/// What `grade` runs.
pub const SUITE: &[Demo] = suite!(
    "01-garbage.gtr" "02-shared.heap" "03-cycle.heap" "04-temporaries.gtr" "05-lists.gtr" "06-sizes.gtr"
    "07-closures.gtr" "08-strings.gtr" "09-old-to-young.gtr" "10-deep-stack.gtr" "11-trees.gtr" "12-long-list.gtr"
    "13-no-room.gtr" "14-wide.gtr" "15-many-roots.gtr" "16-long-strings.gtr" "17-stores-while-marking.gtr"
    "18-many-stores.gtr" "19-exact-fit.gtr" "20-leftovers.gtr" "21-growing-sizes.gtr" "22-old-garbage.gtr"
    "23-dead-cycles.gtr" "24-large.gtr" "25-asked-for.gtr" "26-shuffle.gtr" "27-tight-shuffle.gtr"
    "28-optimised.gtr" "29-too-large.gtr" "30-fans.gtr" "31-huge.gtr" "32-stores-between.gtr"
    "33-edges-of-old.gtr" "34-stale-stores.gtr" "35-floating.gtr"
);

pub const DEMOS: &[Demo] = &[
    demo!("ex1", "ex1.gtr", "--heap 4", true, "Garbage at the end: r15 just rewinds"),
    demo!("ex2", "ex2.gtr", "--heap 4", true, "Garbage in the middle: a live pair moves"),
    demo!("ex3", "ex3.gtr", "--heap 4", true, "Roots in more than one frame"),
    demo!("ex4", "ex4.gtr", "--heap 12", true, "A list: mark, forward, redirect, compact"),
    demo!(
        "problem",
        "ex3.gtr",
        "--heap 4 --gc no-redirect",
        true,
        "Compacting without redirecting gives 400, not 330"
    ),
    demo!(
        "lecture",
        "lecture.lesson",
        "",
        true,
        "All five, with captions and quizzes: keep pressing →"
    ),
    demo!(
        "copying",
        "copying.lesson",
        "",
        true,
        "A second lecture: copying, generations, three colours"
    ),
    demo!("leaks", "leaks.lesson", "", true, "A third lecture: finding a leak"),
    demo!(
        "closures",
        "closures.gtr",
        "",
        false,
        "Closures, and the boxes of variables that they assign"
    ),
    demo!(
        "cycles",
        "cycles.gtr",
        "",
        false,
        "A ring is garbage, though every pair in it is pointed to"
    ),
    demo!("leak", "leak.gtr", "", false, "A forgotten reference keeps a whole list alive"),
    demo!("listeners", "listeners.gtr", "", false, "A list of closures that nobody empties"),
    demo!("mark-compact", "tree.gtr", "", false, "A tree slides down, and keeps its shared leaf"),
    demo!(
        "mark-sweep",
        "mark-sweep.gtr",
        "",
        false,
        "White, grey and black; a free list; fragmentation"
    ),
    demo!(
        "conservative",
        "conservative.gtr",
        "",
        false,
        "A number that looks like a pointer keeps garbage"
    ),
    demo!(
        "semispace",
        "semispace.gtr",
        "",
        false,
        "Cheney's scan and free, forwarding pointers, the flip"
    ),
    demo!(
        "generational",
        "generational.gtr",
        "",
        false,
        "Promotion, the write barrier, the remembered set"
    ),
    demo!("queue", "queue.gtr", "", false, "A dead old pair keeps young ones alive"),
    demo!("immix", "immix.gtr", "", false, "Lines, holes, and a block evacuated"),
    demo!(
        "incremental",
        "incremental.gtr",
        "",
        false,
        "The program runs during marking; floating garbage"
    ),
    demo!(
        "liveness",
        "liveness.gtr",
        "",
        false,
        "With -O, an object is garbage while its variable is in scope"
    ),
    demo!("snek", "reverse.snek", "", false, "Snek, with headers and GC words"),
    demo!("tucan", "greeting.tuc", "", false, "Tucan, with strings in the heap"),
    demo!(
        "hand-made",
        "shared.heap",
        "--heap 8",
        false,
        "One collection of a heap that is written out by hand"
    ),
    demo!(
        "own-semispace",
        "tree.gtr",
        "--heap 80 --gc collectors/semispace.gtr",
        false,
        "Semispace, written in Garter"
    ),
    demo!(
        "own-mark-sweep",
        "tree.gtr",
        "--heap 40 --gc collectors/mark-sweep.gtr",
        false,
        "Mark-sweep, written in Garter"
    ),
    demo!(
        "own-mark-compact",
        "tree.gtr",
        "--heap 40 --gc collectors/mark-compact.gtr",
        false,
        "Mark-compact, written in Garter"
    ),
    demo!(
        "own-generational",
        "growing.gtr",
        "--heap 48 --gc collectors/generational.gtr",
        false,
        "Generational, written in Garter"
    ),
    demo!(
        "bug-no-redirect",
        "ex3.gtr",
        "--heap 8 --gc broken/no-redirect.gtr",
        false,
        "Broken: it compacts without redirecting"
    ),
    demo!(
        "bug-stack-only",
        "ex4.gtr",
        "--heap 20 --gc broken/stack-only.gtr",
        false,
        "Broken: it redirects the stack, but not the heap"
    ),
    demo!(
        "bug-temporary",
        "ex4.gtr",
        "--heap 20 --gc broken/temporary.gtr",
        false,
        "Broken: it misses a pointer that only a temporary holds"
    ),
    demo!(
        "bug-stale-marks",
        "growing.gtr",
        "--heap 16 --gc broken/stale-marks.gtr",
        false,
        "Broken: it never clears its marks"
    ),
    demo!(
        "bug-copied-twice",
        "shared.heap",
        "--heap 32 --gc broken/copied-twice.gtr",
        false,
        "Broken: it copies a shared object twice"
    ),
    demo!(
        "bug-no-barrier",
        "growing.gtr",
        "--heap 48 --gc broken/no-barrier.gtr",
        false,
        "Broken: it has no write barrier"
    ),
    demo!(
        "bug-endless",
        "suite/03-cycle.heap",
        "--heap 20 --gc broken/endless.gtr",
        false,
        "Broken: it goes round a cycle for ever"
    ),
];
