//! `garter run -O` beside other languages' compilers, and how long `-O` takes on long programs.

use crate::long_programs::SHAPES;
use crate::measure::{Job, PEER_WORKLOADS, geometric_mean, heading, race, workload};
use crate::support::{Scratch, run};
use std::process::Command;

/// These have a twin only in Chez Scheme.
pub const OWN_WORKLOADS: [(&str, u64, &str); 4] = [
    ("closures", 16_000, "919402"),
    ("avl", 2_000_000, "515110"),
    ("matrix", 600, "164572"),
    ("cache", 4_000_000, "749455"),
];

/// Garter's time includes compiling. The peers are compiled beforehand.
pub fn peers() {
    let (scratch, mut ratios) = (Scratch::new(), Vec::new());
    heading(&[
        "seconds / peak MiB",
        "garter run -O",
        "Chez Scheme",
        "OCaml",
        "node",
        "Chez / Garter",
    ]);
    for (index, (name, size, checksum)) in
        PEER_WORKLOADS.into_iter().chain(OWN_WORKLOADS).enumerate()
    {
        let (file, built) = (workload(name), scratch.path(name));
        let mut build = format!(
            "echo '(compile-program \"{file}.ss\" \"{built}.so\")' | scheme -q --optimize-level 2"
        );
        let mut jobs = vec![
            Job::garter(&format!("run -O {file}.gtr --input {size}")),
            Job::new(&format!("scheme --program {built}.so {size}")),
        ];
        if index < PEER_WORKLOADS.len() {
            build += &format!(" && cp {file}.ml {built}.ml && ocamlopt -o {built} {built}.ml");
            jobs.extend(
                [format!("{built} {size}"), format!("node {file}.js {size}")]
                    .map(|line| Job::new(&line)),
            );
        }
        assert_eq!(run(Command::new("sh").args(["-c", &build])).status, 0, "{build}");
        let jobs: Vec<_> = jobs.into_iter().map(|job| job.expecting(checksum)).collect();
        let seconds = Job::race(7, &jobs);
        let mut cells: Vec<_> = jobs
            .iter()
            .zip(&seconds)
            .map(|(job, seconds)| format!("{seconds:.2} / {:.0}", job.cost().mebibytes))
            .collect();
        cells.resize(4, String::new());
        ratios.push(seconds[1] / seconds[0]);
        println!("| {name} {size} | {} | {:.2} |", cells.join(" | "), ratios[index]);
    }
    let (six, all) = (geometric_mean(&ratios[..PEER_WORKLOADS.len()]), geometric_mean(&ratios));
    println!("\nGeometric mean: {six:.2} over the first six, {all:.2} over all.");
}

pub fn compiling() {
    let scratch = Scratch::new();
    heading(&["ms for 1,000 and 10,000 lines", "run", "run -O", "build -O"]);
    for (shape, make) in SHAPES {
        let [short, long] = [1_000, 10_000].map(|lines| {
            let file = scratch.write("long.gtr", make(lines));
            let built = format!("build -O -o {}", scratch.path("long"));
            race(
                3,
                ["run", "run -O", &built]
                    .map(|how| Job::garter(&format!("{how} {file} --input 3"))),
            )
        });
        let cells = short
            .iter()
            .zip(long)
            .map(|(short, long)| format!("{:.0}, {:.0}", short * 1e3, long * 1e3));
        println!("| {shape} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}
