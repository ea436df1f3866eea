//! Recording and replaying, beside gdb.

use crate::measure::*;
use crate::support::Scratch;
use crate::time_travel::{answer_time, open, timed};

const STEPS: u64 = 1_000_000;

pub fn recording() {
    let scratch = Scratch::new();
    let (twin, file) = (scratch.path("pairs"), scratch.path("run.gtrace"));
    Job::new(&format!("gcc -O0 -g {} -o {twin}", workload("pairs.c"))).output();
    let gdb = Job::new(&format!("taskset -c 0 gdb -nx -batch {twin}")).commands(&[
        "break start",
        "break done",
        "run 40",
        "record full",
    ]);
    let gdb = gdb.commands(&timed("continue")).commands(&["info record"]);
    let theirs = gdb.number_after("Log contains ") / gdb.number_after("took ");
    println!("gdb's `record full`, pinned: {theirs:.0} instructions a second.\n");

    heading(&[
        "a million steps of",
        "steps a second",
        "× gdb",
        "bytes a step",
        "open, ms",
        "seek: median, ms",
        "worst, ms",
    ]);
    for (name, flags) in [
        ("pairs", "--input 99999"),
        ("bintrees", "--input 19 --heap 20000000"),
        ("mutate", "--input 9999999"),
        ("msort", "--input 9"),
    ] {
        let record = Job::garter(&format!(
            "record {} {flags} --to {STEPS} -o {file}",
            workload(&format!("{name}.gtr"))
        ));
        let rate = STEPS as f64 / record.seconds();
        let bytes = std::fs::metadata(&file).unwrap().len() as f64 / STEPS as f64;
        let [opening] = race(5, [Job::garter(&format!("replay {file} --batch -ex where"))]);
        let (mut pty, mut random) =
            (open(&format!("replay {file}"), "", "step 0"), fastrand::Rng::with_seed(1));
        let seek = |_| {
            let command = format!(":goto {}", random.u64(..STEPS));
            pty.press(&command, &command);
            answer_time(&mut pty, "\r")
        };
        let seeks: Vec<_> = (0..30).map(seek).collect();
        let (worst, seek) = (seeks.iter().copied().fold(0.0, f64::max), median(seeks));
        println!(
            "| {name} | {rate:.0} | {:.1} | {bytes:.1} | {:.0} | {seek:.1} | {worst:.1} |",
            rate / theirs,
            opening * 1e3
        );
    }
}
