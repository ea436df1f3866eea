//! The table of collectors. Flags, help, breakpoints, barriers, the checker and the tests all follow it.

/// Hands the table to the macro `$reader`. A recording stores a row's number, so new rows go last.
macro_rules! catalogue {
    ($reader:ident) => {
        $reader! {
            // Its variant, its name and its plan; then its phases, its free words, and its other traits.
            MarkCompact "mark-compact" mark_compact::MarkCompact,
                [Mark Forward Redirect Compact], AboveTheObjects {};
            /// Mark-compact with its third phase left out, to show why it is there.
            NoRedirect "no-redirect" no_redirect::NoRedirect,
                [Mark Forward Compact], AboveTheObjects { is_sound: false };
            None "none" no_collector::NoCollector,
                [], AboveTheObjects { is_sound: false };
            MarkSweep "mark-sweep" mark_sweep::MarkSweep,
                [Mark Sweep], OnAList {};
            /// Mark-sweep that takes any stack word that could be a pointer for one.
            Conservative "conservative" conservative::Conservative,
                [Mark Sweep], OnAList { is_sound: false, is_exact: false };
            Semispace "semispace" semispace::Semispace,
                [Roots Scan Flip], InOneRun {};
            Generational "generational" generational::Generational,
                [Mark Forward Redirect Compact], InOneRun {
                    minor_phases: &[Roots, Remembered, Scan, Done],
                    barrier: Some(Barrier::Generational)
                };
            Immix "immix" immix::Immix,
                [Select Mark Sweep], Scattered {};
            Incremental "incremental" incremental::Incremental,
                [Roots Mark Sweep], OnAList { barrier: Some(Barrier::Snapshot), is_exact: false };
            /// From a file. Its plan is never asked: `collectors::user` takes the calls.
            User "own" mark_compact::MarkCompact,
                [Named], Scattered { is_sound: false, is_exact: false };
        }
    };
}
