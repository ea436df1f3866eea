//! The programs that `garter demo` has built in.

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
            text: include_str!(concat!("../demos/", $file)),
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
];
