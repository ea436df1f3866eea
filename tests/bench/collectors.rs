//! What each collector costs in time and space, and how its time grows with the heap.

use crate::measure::{self, Job, PEER_WORKLOADS, race, workload};
use crate::support::{Scratch, garter};
use garter_runtime::abi::Collector;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

/// Smaller inputs than the peers', since a comparison runs each program about a hundred times.
const SHORTER: [u64; 6] = [32, 16, 10_000, 11, 100, 3_000_000];

fn heading(first: &str) {
    let names: Vec<_> = Collector::sound().map(|collector| collector.name()).collect();
    println!("| {first} | {} |\n|{}", names.join(" | "), "---|".repeat(names.len() + 1));
}

pub fn trade_off() {
    heading("workload");
    for ((name, ..), input) in PEER_WORKLOADS.into_iter().zip(SHORTER) {
        let outcome = garter([
            "compare",
            "--json",
            &workload(&format!("{name}.gtr")),
            "--input",
            &input.to_string(),
        ]);
        let report: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
        let row = |title: &str, cell: &dyn Fn(&Value) -> String| {
            let cells: Vec<_> = report["collectors"].as_array().unwrap().iter().map(cell).collect();
            println!("| {name} {title} | {} |", cells.join(" | "));
        };
        let milliseconds = |seconds: &Value| {
            seconds.as_f64().map_or("-".into(), |seconds| format!("{:.1}", seconds * 1e3))
        };
        row(&format!("{input}: smallest heap"), &|row| row["smallest_heap_words"].to_string());
        row("ms at 1.5×, 3×, 6×", &|row| {
            [1, 3, 5].map(|point| milliseconds(&row["curve"][point]["total_seconds"])).join(", ")
        });
        row("ms, growing heap", &|row| milliseconds(&row["total_seconds"]));
        row("longest pause, ms", &|row| milliseconds(&row["longest_pause_seconds"]));
    }
}

/// In user time, which leaves out the kernel's cost of finding fresh pages.
pub fn scaling() {
    let processor_time = || getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().user_time();
    heading("ms for n and 10 n");
    for (shape, small) in [("list", 1_000_000), ("array", 1_000_000), ("stack", 100_000)] {
        let file = workload(&format!("large-{shape}.gtr"));
        let time = |collector: Collector, size: u64| {
            let began = processor_time();
            assert_eq!(
                garter(["run", &file, "--gc", collector.name(), "--input", &size.to_string()])
                    .status,
                0
            );
            (processor_time() - began).num_milliseconds()
        };
        let cells: Vec<_> = Collector::sound()
            .map(|collector| format!("{}, {}", time(collector, small), time(collector, 10 * small)))
            .collect();
        println!("| {shape}, n = {small} | {} |", cells.join(" | "));
    }
}

/// Collectors written in Garter: how fast they allocate, and how soon a broken one is blamed.
pub fn own() {
    const ROUNDS: u64 = 20_000;
    measure::heading(&["listchurn, in the default heap", "million allocations a second"]);
    for name in ["semispace", "mark-sweep", "mark-compact", "generational"] {
        let line = format!(
            "run {} --input {ROUNDS} --gc demos/collectors/{name}.gtr",
            workload("listchurn.gtr")
        );
        // A round makes two lists of a thousand pairs, and a closure.
        let [seconds] = race(5, [Job::garter(&line)]);
        println!("| {name} | {:.1} |", (ROUNDS * 2001) as f64 / seconds / 1e6);
    }
    println!();
    measure::heading(&["a broken collector", "`check`, ms", "`fuzz` with shrinking, ms"]);
    let (scratch, gallery) = (
        Scratch::new(),
        garter::recipe::demos::DEMOS.iter().filter(|demo| demo.name.starts_with("bug-")),
    );
    for demo in gallery {
        let lines = [
            format!("check demos/{} {}", demo.file_name, demo.flags),
            format!("fuzz --gc broken/{}.gtr -o {}", &demo.name[4..], scratch.path("found.gtr")),
        ];
        let [check, fuzz] = race(5, lines.map(|line| Job::garter(&line).ending_with(4)));
        println!("| {} | {:.0} | {:.0} |", &demo.name[4..], check * 1e3, fuzz * 1e3);
    }
}
