//! Timing commands, and the workloads to time them on.

use crate::support::{GARTER, run};
use std::io::{BufRead, BufReader, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Each with its size and what it must print.
pub const PEER_WORKLOADS: [(&str, u64, &str); 6] = [
    ("fib", 40, "102334155"),
    ("bintrees", 19, "136664414"),
    ("listchurn", 100_000, "850348"),
    ("nqueens", 13, "73712"),
    ("msort", 1000, "420233"),
    ("mutate", 30_000_000, "466367"),
];

/// A command line, and text that its output must have.
#[derive(Clone)]
pub struct Job {
    words: Vec<String>,
    expected: String,
    status: i32,
}

pub struct Cost {
    pub seconds: f64,
    /// The peak of its largest process, as GNU time reports it.
    pub mebibytes: f64,
}

pub fn workload(file: &str) -> String {
    format!("tests/bench/workloads/{file}")
}

impl Job {
    /// `line` is split at spaces.
    pub fn new(line: &str) -> Job {
        Job {
            words: line.split_whitespace().map(String::from).collect(),
            expected: String::new(),
            status: 0,
        }
    }

    pub fn garter(arguments: &str) -> Job {
        let mut job = Job::new(arguments);
        job.words.insert(0, GARTER.into());
        job
    }

    /// Adds `-ex COMMAND` for each, which gdb and Garter both understand.
    pub fn commands(mut self, commands: &[&str]) -> Job {
        self.words.extend(commands.iter().flat_map(|command| ["-ex".into(), command.to_string()]));
        self
    }

    pub fn expecting(self, expected: &str) -> Job {
        Job { expected: expected.into(), ..self }
    }

    pub fn ending_with(self, status: i32) -> Job {
        Job { status, ..self }
    }

    pub fn seconds(&self) -> f64 {
        let began = Instant::now();
        self.output();
        began.elapsed().as_secs_f64()
    }

    /// Median seconds of each. The jobs take turns, so that a noisy moment falls on all of them.
    pub fn race(rounds: usize, jobs: &[Job]) -> Vec<f64> {
        let times: Vec<Vec<_>> =
            (0..rounds).map(|_| jobs.iter().map(Job::seconds).collect()).collect();
        (0..jobs.len()).map(|job| median(times.iter().map(|round| round[job]).collect())).collect()
    }

    pub fn cost(&self) -> Cost {
        self.watch().0
    }

    /// The time is from the line before, so it is that of the last command in a batch.
    pub fn cost_of_last_line(&self) -> Cost {
        let (cost, lines) = self.watch();
        let [.., before, last] = lines[..] else { panic!("{:?} said too little", self.words) };
        Cost { seconds: (last - before).as_secs_f64(), ..cost }
    }

    /// Also gives the time at which each line of its output came.
    fn watch(&self) -> (Cost, Vec<Instant>) {
        let (mut errors, began) = (tempfile::tempfile().unwrap(), Instant::now());
        let mut command = Command::new("time");
        command
            .args(["-f", "%M"])
            .args(&self.words)
            .stdout(Stdio::piped())
            .stderr(errors.try_clone().unwrap());
        let mut child = command.spawn().unwrap();
        let lines =
            BufReader::new(child.stdout.take().unwrap()).lines().map(|_| Instant::now()).collect();
        let (status, seconds) = (child.wait().unwrap(), began.elapsed().as_secs_f64());
        let said = errors.rewind().and_then(|()| std::io::read_to_string(errors)).unwrap();
        assert!(status.success(), "{:?}: {said}", self.words);
        let kibibytes: f64 = said.lines().last().and_then(|it| it.parse().ok()).expect(&said);
        (Cost { seconds, mebibytes: kibibytes / 1024.0 }, lines)
    }

    /// Runs it, and reads the number that it prints after `label`.
    pub fn number_after(&self, label: &str) -> f64 {
        let said = self.output();
        said.split_once(label)
            .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok())
            .unwrap_or_else(|| panic!("no {label:?} in {said}"))
    }

    pub fn output(&self) -> String {
        let outcome = run(Command::new(&self.words[0]).args(&self.words[1..]));
        assert!(
            outcome.status == self.status && outcome.stdout.contains(&self.expected),
            "{:?}: {outcome:?}",
            self.words
        );
        outcome.stdout
    }
}

pub fn race<const COUNT: usize>(rounds: usize, jobs: [Job; COUNT]) -> [f64; COUNT] {
    Job::race(rounds, &jobs).try_into().unwrap()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64)
}

pub fn heading(columns: &[&str]) {
    println!("| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}
