//! A collector of the user's own, which is written in Garter and compiled beside the program.

use super::{Address, Slice, Value};

coded! {
    /// The collector's functions that the runtime calls.
    pub enum Entry {
        /// Gives its variables their first values.
        State,
        Init,
        Alloc,
        Collect,
        OnStore,
    }
}

coded! {
    /// What the runtime can find wrong with a collector, apart from an error in one of its lines.
    pub enum Verdict {
        /// What the roots lead to is not what they led to before.
        BrokenHeap,
        /// `alloc` returned words that are live.
        LiveWords,
        /// `alloc` returned something that is not the address of enough words.
        BadAddress,
        /// It said "out of memory" though little was live.
        RoomToSpare,
        /// It took the word at `answer` for the start of an object.
        NoHeader,
        /// It collected, and then said "out of memory" though the heap was mostly garbage.
        Leak,
    }
}

record! {
    /// What the compiler says about it. All zero if there is none.
    #[derive(Default)]
    pub struct UserCollector {
        pub file_name: Slice,
        /// Where its text begins in the source, after the program's.
        pub source_start: u32,
        /// For each [`Entry`]: its address or zero, and the index of its heading's place.
        pub entries: [[u32; 2]; 5],
        /// Strings: the names that it gives to `phase`, in the order of its text.
        pub phases: Slice,
        /// Nonzero if whoever runs the program will report the collector's faults.
        pub is_supervised: u32,
    }
}

record! {
    /// What the runtime keeps while it runs one.
    pub struct User {
        /// The collector's `rsp` and `rbp` while it is calling the runtime, else zero.
        pub inner_rsp: Address,
        pub inner_rbp: Address,
        /// The [`Entry`] that was called last.
        pub entry: u64,
        /// How many calls of `collect` are under way.
        pub collect_depth: u64,
        /// A string, or zero before the collection's first `phase`.
        pub phase_name: Value,
        /// The GC word alone cannot tell a forwarding address of zero from none.
        pub forwarded_to_zero: Address,
        /// The object whose header was peeked last, which the next header to be poked is a copy of.
        pub header_source: Address,
        /// Nothing above this has been written.
        pub extent: Address,
        /// How many words objects may take: what was live at the last walk, and all allocated since.
        pub object_words: u64,
        /// What `alloc` was asked for last, and what it answered.
        pub asked_words: u64,
        pub answer: Value,
        /// `u64::MAX` until this call has asked for the roots.
        pub root_count: u64,
        pub root_table_bytes: u64,
        pub audit: Audit,
        pub fuel: Fuel,
    }
}

record! {
    pub struct Audit {
        /// Counts baselines: the moments that the heap is compared with.
        pub baseline: u64,
        pub baseline_step: u64,
        /// Counts walks over the heap.
        pub walk: u64,
        /// Nonzero if a word that may be live has been written since the baseline.
        pub is_suspect: u64,
        /// As the latest walk found it.
        pub live_words: u64,
        /// A [`Verdict`]'s code plus one, or zero.
        pub verdict: u64,
    }
}

record! {
    pub struct Fuel {
        /// Rounds of loops and recursive calls in this call of the collector.
        pub ticks: u64,
        /// Once fuel is low: the rounds of the outermost loop that is going, and which that is.
        pub rounds: u64,
        pub loop_rbp: Address,
        pub loop_site: Address,
    }
}

record! {
    /// What the collector has been seen to do so far, which says how much a run has shown.
    pub struct Activity {
        pub moved_objects: u64,
        /// Those that `alloc` has handed out when they had been a part of another object.
        pub reused_words: u64,
        /// What `alloc` handed out before the first collection.
        pub first_fill_words: u64,
        /// How many collections had begun when the runtime last called it.
        pub collections_before_call: u64,
        /// Calls of `collect`, and those of them that asked for the roots.
        pub collects: u64,
        pub collects_with_roots: u64,
        /// When it gave up: the words of the dead objects that it had left untouched.
        pub kept_garbage_words: u64,
        /// The latest walk that came before a call of `collect` ended.
        pub collected_in_walk: u64,
    }
}

/// A reason for running out of memory that is neither the program's size nor a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shortage {
    /// The collector frees garbage, but not cycles.
    Cycles,
    /// The collector frees garbage, but does not join free pieces that lie side by side.
    Fragments,
    /// The operating system gave no more.
    Refused,
}

impl Shortage {
    /// How its report begins.
    pub const fn heading(self) -> &'static str {
        match self {
            Shortage::Cycles => "out of memory through a leak of cycles",
            Shortage::Fragments => "out of memory through fragmentation",
            Shortage::Refused => "out of memory: the operating system refused to provide more",
        }
    }

    pub fn in_report(report: &str) -> Option<Shortage> {
        let message = report.lines().rev().find_map(|line| line.strip_prefix("error: "))?;
        [Shortage::Cycles, Shortage::Fragments, Shortage::Refused]
            .into_iter()
            .find(|shortage| message.starts_with(shortage.heading()))
    }
}

impl Entry {
    pub const fn name(self) -> &'static str {
        match self {
            Entry::State => "(state)",
            Entry::Init => "init",
            Entry::Alloc => "alloc",
            Entry::Collect => "collect",
            Entry::OnStore => "on_store",
        }
    }
}

impl Audit {
    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::from_code(self.verdict.checked_sub(1)? as u32)
    }
}

/// A word as a collector sees it, without following any pointer.
pub struct Word(pub Value);

impl core::fmt::Display for Word {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        let Word(word) = *self;
        let pointer = word.tag().and(Address(word.0).heap_offset());
        match (word, word.as_number(), pointer) {
            (_, Some(number), _) => write!(out, "{number}"),
            (Value::TRUE | Value::FALSE, ..) => write!(out, "{}", word == Value::TRUE),
            (Value::NIL, ..) => out.write_str("nil"),
            _ if super::Header(word.0).kind().is_some() => out.write_str("a header"),
            (_, _, Some(offset)) => write!(out, "the pointer {offset:#04x}"),
            _ => write!(out, "the raw word {:#x}", word.0),
        }
    }
}
