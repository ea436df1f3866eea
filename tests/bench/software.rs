//! The software machine beside the processor.

use crate::measure::*;
use crate::optimiser::OWN_WORKLOADS;
use crate::pty;
use crate::support::answers;
use crate::time_travel::{answer_time, open, report};

pub fn software() {
    heading(&["`run -O`", "processor, s", "software, s", "ratio"]);
    let workloads = PEER_WORKLOADS.into_iter().chain(OWN_WORKLOADS);
    let ratio = |(name, size, result): (&str, u64, &str)| {
        let run = format!("run -O {}.gtr --input {size}", workload(name));
        let job = |machine| Job::garter(&format!("{run} --machine {machine}")).expecting(result);
        let ([real], [soft]) = (race(3, [job("ptrace")]), race(1, [job("software")]));
        println!("| {name} | {real:.2} | {soft:.2} | {:.1} |", soft / real);
        soft / real
    };
    let ratios: Vec<_> = workloads.map(ratio).collect();
    println!("| geometric mean | | | {:.1} |\n", geometric_mean(&ratios));

    heading(&["state", "key", "median, ms", "worst, ms"]);
    let launch = Job::garter("demo ex4 --machine software --batch -ex screen");
    report("ex4", "launch to the first frame", (0..20).map(|_| launch.seconds() * 1e3).collect());
    for (name, size) in [("fib", 35), ("listchurn", 8000), ("bintrees", 15)] {
        let target = format!("debug {}.gtr --input {size}", workload(name));
        let steps = answers(&target, &["goto end"])[0]["step"].as_u64().unwrap();
        let state = format!("{name}, {} million steps", steps / 1_000_000);
        let mut pty = open(&format!("{target} --machine software"), pty::END, "finished");
        for (key, name) in [("S", "back"), ("s", "step")] {
            report(&state, name, (0..100).map(|_| answer_time(&mut pty, key)).collect());
        }
        let mut random = fastrand::Rng::with_seed(1);
        let jump = |_| {
            let command = format!(":goto {}", random.u64(..steps));
            pty.press(&command, &command);
            answer_time(&mut pty, "\r")
        };
        report(&state, "`goto` at random", (0..40).map(jump).collect());
    }
}
