//! The table of collectors. Flags, help, breakpoints, barriers, the checker and the tests all follow it.

/// Hands the table to the macro `$reader`.
macro_rules! catalogue {
    ($reader:ident) => {
        $reader! {
            // Its variant, its name and its plan; then its phases, its free words, and its other traits.
            MarkCompact "mark-compact" mark_compact::MarkCompact,
                [Mark Forward Redirect Compact], AboveTheObjects {};
            /// Mark-compact with its third phase left out, to show why it is there.
            NoRedirect "no-redirect" no_redirect::NoRedirect,
                [Mark Forward Compact], AboveTheObjects {
                    is_sound: false,
                    features: &["skips_redirecting"]
                };
            None "none" no_collector::NoCollector,
                [], AboveTheObjects { is_sound: false };
            MarkSweep "mark-sweep" mark_sweep::MarkSweep,
                [Mark Sweep], OnAList {};
            /// Mark-sweep that takes any stack word that could be a pointer for one.
            Conservative "conservative" conservative::Conservative,
                [Mark Sweep], OnAList {
                    is_sound: false,
                    is_exact: false,
                    features: &["conservative"]
                };
            Semispace "semispace" semispace::Semispace,
                [Roots Scan Flip], InOneRun {
                    spaces: &[
                        Space {
                            name: "from-space",
                            role: Allocating,
                            start: "from_space",
                            end: "from_space + upper_half - heap_start",
                        },
                        Space {
                            name: "to-space",
                            role: Receiving,
                            start: "heap_start + upper_half - from_space",
                            end: "upper_half + upper_half - from_space",
                        },
                    ]
                };
            Generational "generational" generational::Generational,
                [Mark Forward Redirect Compact], InOneRun {
                    minor_phases: &[Roots, Remembered, Scan, Done],
                    barrier: Some(Barrier::Generational),
                    spaces: &[
                        Space { name: "old", role: Receiving, start: "heap_start", end: "old_end" },
                        Space { name: "reserve", role: Spare, start: "old_end", end: "nursery" },
                        Space { name: "nursery", role: Allocating, start: "nursery", end: "heap_end" },
                    ]
                };
            Immix "immix" immix::Immix,
                [Select Mark Sweep], Scattered { features: &["blocks"] };
            Incremental "incremental" incremental::Incremental,
                [Roots Mark Sweep], OnAList {
                    barrier: Some(Barrier::Snapshot),
                    is_exact: false,
                    features: &["incremental"]
                };
            /// From a file. Its plan is never asked: `collectors::user` takes the calls.
            User "own" mark_compact::MarkCompact,
                [Named], Scattered { is_sound: false, is_exact: false };
        }
    };
}
