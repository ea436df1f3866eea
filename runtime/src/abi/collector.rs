//! The collectors, their phases, and what they keep where the debugger can draw it.

use super::description::list;
use super::{Address, Coded};
use core::fmt::{self, Formatter};

macro_rules! declare_collectors {
    ($($(#[$doc:meta])* $variant:ident $name:literal $plan:ty, [$($phase:ident)*], $free:ident { $($trait:ident: $value:expr),* };)*) => {
        coded! { pub enum Collector { $($(#[$doc])* $variant,)* } }

        const TRAITS: &[Traits] = {
            use {Phase::*, SpaceRole::*};
            &[$(Traits {
                name: $name,
                phases: &[$($phase,)* Done],
                free_words: FreeWords::$free,
                $($trait: $value,)*
                ..USUAL_TRAITS
            }),*]
        };
    };
}
catalogue!(declare_collectors);

/// What the compiler and the debugger must know of a collector.
struct Traits {
    name: &'static str,
    phases: &'static [Phase],
    minor_phases: &'static [Phase],
    free_words: FreeWords,
    barrier: Option<Barrier>,
    is_sound: bool,
    is_exact: bool,
    spaces: &'static [Space],
    /// For the debugger: any of `conservative`, `incremental`, `blocks` and `skips_redirecting`.
    features: &'static [&'static str],
}

/// A named part of the heap. Each end is a sum of `heap_start`, `heap_end` and fields of [`Spaces`].
struct Space {
    name: &'static str,
    role: SpaceRole,
    start: &'static str,
    end: &'static str,
}

const USUAL_TRAITS: Traits = Traits {
    name: "",
    phases: &[],
    minor_phases: &[],
    free_words: FreeWords::Scattered,
    barrier: None,
    is_sound: true,
    is_exact: true,
    spaces: &[],
    features: &[],
};

coded! {
    /// Where a collector keeps the words that are free.
    pub enum FreeWords { AboveTheObjects, InOneRun, OnAList, Scattered, }
}

coded! {
    pub enum SpaceRole {
        /// The program allocates in it.
        Allocating,
        /// Objects that survive are put in it.
        Receiving,
        /// It is kept empty, for later.
        Spare,
    }
}

/// Declares [`Phase`], with each one's name and whether what is live is still being found in it.
macro_rules! phases {
    ($($(#[$doc:meta])* $variant:ident $name:literal $is_tracing:literal,)*) => {
        coded! { pub enum Phase { $($(#[$doc])* $variant,)* } }

        impl Phase {
            pub const fn name(self) -> &'static str {
                match self { $(Phase::$variant => $name,)* }
            }

            pub const fn is_tracing(self) -> bool {
                match self { $(Phase::$variant => $is_tracing,)* }
            }
        }
    };
}

phases! {
    Mark "mark" true,
    Forward "forward" false,
    Redirect "redirect" false,
    Compact "compact" false,
    Done "done" false,
    Sweep "sweep" false,
    Roots "roots" true,
    Scan "scan" true,
    Flip "flip" false,
    Remembered "remembered" true,
    Select "select" true,
    /// One of a collector of the user's own, which gives it its name.
    Named "collect" false,
}

coded! {
    /// What an Immix block is for.
    pub enum BlockUse {
        Free,
        /// The last sweep left holes in it.
        Recyclable,
        /// It has no holes, or is being filled for the first time.
        Full,
        /// It holds all or part of one large object.
        Large,
        /// Free, and kept for evacuating into.
        Headroom,
        /// It is being evacuated.
        Candidate,
    }
}

record! {
    /// How the heap is divided up.
    pub struct Spaces {
        /// Where the free words at `r15` end.
        pub run_end: Address,
        /// Added to `r15`'s index, it gives the words that objects take.
        pub used_offset: u64,
        /// As the latest collection found it.
        pub used_before: u64,
        /// Semispace: where the heap's upper half starts, and where from-space does.
        pub upper_half: Address,
        pub from_space: Address,
        /// Generational: where the old objects end, where the nursery starts, and how many fields are remembered.
        pub old_end: Address,
        pub nursery: Address,
        pub remembered_count: u64,
        /// The free list's first piece, or zero.
        pub free_list: Address,
        /// Nonzero if the latest collection is a minor one.
        pub is_partial: u64,
        /// Storing a word that is at least this calls the barrier.
        pub barrier_floor: u64,
        pub geometry: Geometry,
    }
}

record! {
    /// The sizes of Immix's lines and blocks, as powers of two. Zero for sizes that suit the heap.
    #[derive(Default)]
    pub struct Geometry {
        pub line_shift: u32,
        /// Of the lines in a block.
        pub lines_shift: u32,
    }
}

record! {
    pub struct BlockRecord {
        /// A [`BlockUse`].
        pub purpose: u32,
        /// These two are as the last sweep found them.
        pub holes: u16,
        pub live_lines: u16,
    }
}

record! {
    /// What collecting has cost. If it is kept, the process writes it to stderr as it exits.
    pub struct Tally {
        pub is_kept: u64,
        pub marked_words: u64,
        pub moved_words: u64,
        /// In nanoseconds.
        pub longest_pause: u64,
        pub paused_at: u64,
    }
}

/// Which stores a collector must hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// Those of a pointer at or above the floor, into a field below it.
    Generational,
    /// Those over a pointer, while the floor is down.
    Snapshot,
}

/// What stands where no object does. No value or header ends in either one's low byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler {
    /// The first word of an object that has been copied.
    Forwarded { to: Address },
    /// The first word of a piece on a free list.
    Free { words: u64 },
}

impl Collector {
    /// On most programs, and so the default with `-O`.
    pub const FASTEST: Collector = Collector::Generational;

    /// The ones worth comparing: each is right, and needs nothing from the user.
    pub fn sound() -> impl Iterator<Item = Collector> + Clone {
        Collector::ALL.iter().copied().filter(|it| it.traits().is_sound)
    }

    /// Those that `--gc` knows by name.
    pub fn built_in() -> impl Iterator<Item = Collector> + Clone {
        Collector::ALL.iter().copied().filter(|&it| it != Collector::User)
    }

    pub const fn name(self) -> &'static str {
        self.traits().name
    }

    /// Of a whole collection, or of a minor one.
    pub const fn phases(self, is_partial: bool) -> &'static [Phase] {
        match self.traits() {
            Traits { phases: [Phase::Done], .. } => &[],
            Traits { minor_phases: minor @ [_, ..], .. } if is_partial => minor,
            Traits { phases, .. } => phases,
        }
    }

    pub const fn barrier(self) -> Option<Barrier> {
        self.traits().barrier
    }

    /// Whether a whole collection leaves no garbage.
    pub const fn is_exact(self) -> bool {
        self.traits().is_exact
    }

    /// Whether the free words are all in one piece.
    pub const fn has_one_free_run(self) -> bool {
        matches!(self.traits().free_words, FreeWords::AboveTheObjects | FreeWords::InOneRun)
    }

    pub(super) fn describe(self, out: &mut Formatter) -> fmt::Result {
        fn name<T: Coded + PartialEq>(variant: &T) -> &'static str {
            T::VARIANTS.iter().find(|(_, it)| it == variant).map_or("", |(name, _)| name)
        }
        let (traits, code) = (self.traits(), self.code());
        let mut line = |key: fmt::Arguments, words: &mut dyn Iterator<Item = &str>| {
            list(out, format_args!("collector.{code}.{key}"), words)
        };
        line(format_args!("name"), &mut [traits.name].into_iter())?;
        line(format_args!("phases"), &mut self.phases(false).iter().map(name))?;
        line(format_args!("minor_phases"), &mut traits.minor_phases.iter().map(name))?;
        line(format_args!("free_words"), &mut [name(&traits.free_words)].into_iter())?;
        let exact = traits.is_exact.then_some("exact");
        line(format_args!("traits"), &mut traits.features.iter().copied().chain(exact))?;
        line(format_args!("spaces"), &mut traits.spaces.iter().map(|space| space.name))?;
        for space in traits.spaces {
            for (part, text) in
                [("role", name(&space.role)), ("start", space.start), ("end", space.end)]
            {
                line(format_args!("space.{}.{part}", space.name), &mut [text].into_iter())?;
            }
        }
        Ok(())
    }

    const fn traits(self) -> &'static Traits {
        &TRAITS[self as usize]
    }
}

impl Geometry {
    /// The paper's 128-byte lines and 32 KB blocks on a real heap, and sizes that can be drawn on a small one.
    pub const fn or_suiting(self, heap_words: u64) -> Geometry {
        let (line_shift, lines_shift) = match heap_words {
            _ if self.line_shift != 0 => return self,
            ..=48 => (1, 2),
            49..=512 => (2, 2),
            513..=32_767 => (3, 4),
            _ => (4, 8),
        };
        Geometry { line_shift, lines_shift }
    }

    pub const fn line_words(self) -> u64 {
        1 << self.line_shift
    }

    pub const fn block_shift(self) -> u32 {
        self.line_shift + self.lines_shift
    }

    /// The last may be short.
    pub const fn block_count(self, heap_words: u64) -> u64 {
        (heap_words >> self.line_shift).div_ceil(1 << self.lines_shift)
    }
}

impl Tally {
    /// Starts the line, before the collections, the three counts and the heap's size.
    pub const LABEL: &str = "garter-tally";
}

impl Filler {
    const FORWARDED: u8 = 0xa7;
    const FREE: u8 = 0xaf;

    pub const fn of(word: u64) -> Option<Filler> {
        match word as u8 {
            Filler::FORWARDED => Some(Filler::Forwarded { to: Address(word >> 8) }),
            Filler::FREE => Some(Filler::Free { words: word >> 8 }),
            _ => None,
        }
    }

    pub const fn word(self) -> u64 {
        match self {
            Filler::Forwarded { to } => to.0 << 8 | Filler::FORWARDED as u64,
            Filler::Free { words } => words << 8 | Filler::FREE as u64,
        }
    }
}
