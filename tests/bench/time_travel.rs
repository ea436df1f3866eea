//! What reversibility costs, how soon a key is answered, and the same jobs in gdb.

use crate::measure::*;
use crate::pty::{self, Pty};
use crate::support::{Scratch, answers};
use std::time::{Duration, Instant};

/// The TUI checks collections behind the user's back. `--batch` waits for that, so it is timed once only.
pub fn overhead() {
    heading(&["workload", "`run`, s", "End in the TUI, s", "ratio", "`--batch`, checked, s"]);
    let ratios = PEER_WORKLOADS.map(|(name, size, result)| {
        let program = format!("{} --input {size}", workload(&format!("{name}.gtr")));
        let seconds =
            |command| Job::garter(&format!("{command} {program}")).expecting(result).seconds();
        let to_the_end = || {
            let began = Instant::now();
            let _open = open(&format!("debug {program}"), pty::END, "finished");
            began.elapsed().as_secs_f64()
        };
        let (plain, traced) = (0..3).map(|_| (seconds("run"), to_the_end())).unzip();
        let (plain, traced) = (median(plain), median(traced));
        let checked = seconds("debug --batch -ex continue");
        println!("| {name} | {plain:.2} | {traced:.2} | {:.2} | {checked:.1} |", traced / plain);
        traced / plain
    });
    println!("| geometric mean | | | {:.2} | |", geometric_mean(&ratios));
}

/// From a key's write to the terminal's showing the new frame, at 200×50.
pub fn latency() {
    heading(&["state", "key", "median, ms", "worst, ms"]);
    for (name, size) in [("fib", 41), ("listchurn", 40_000), ("bintrees", 18)] {
        let target = format!("debug {} --input {size}", workload(&format!("{name}.gtr")));
        let steps = answers(&target, &["goto end"])[0]["step"].as_u64().unwrap();
        let (mut pty, state) = (
            open(&target, pty::END, "finished"),
            format!("{name}, {:.1} billion steps", steps as f64 / 1e9),
        );
        report(&state, "back", (0..100).map(|_| answer_time(&mut pty, "S")).collect());
        let mut random = fastrand::Rng::with_seed(1);
        let (mut jumps, mut backs) = (Vec::new(), Vec::new());
        for _ in 0..40 {
            let step = random.u64(..steps);
            pty.press(&format!(":goto {step}"), &format!(":goto {step}"));
            jumps.push(answer_time(&mut pty, "\r"));
            backs.push(answer_time(&mut pty, "S"));
        }
        report(&state, "`goto` at random", jumps);
        report(&state, "back, straight after that", backs);
    }

    let scratch = Scratch::new();
    let functions =
        "def range(i, j): if i == j: nil else: (i, range(i + 1, j))\ndef last(x): (x, x); (x, x)\n";
    let then_busy = "let n = 0 in while n < 999: last(n); n := n + 1 end";
    for (state, program, flags) in [
        (
            "a list of 10 million words",
            format!(
                "let l = nil, k = 0 in while k < 5000000: l := (k, l); k := k + 1 end; {then_busy}"
            ),
            " --heap 10100000",
        ),
        (
            "an array of 10 million words",
            format!("let a = array(10000000, 0) in {then_busy}"),
            " --heap 10100000",
        ),
        (
            "a million frames",
            format!(
                "def down(k): if k == 0: ({then_busy}; 0) else: 1 + down(k - 1)\ndown(1000000)"
            ),
            "",
        ),
    ] {
        let target = scratch.debug(&format!("{functions}{program}")) + flags;
        let mut pty = open(&target, ":break last\rc", "Breakpoint 1 on calls to last");
        pty.wait_for("last is called");
        for (key, name) in [("s", "step"), ("S", "back")] {
            report(state, name, (0..100).map(|_| answer_time(&mut pty, key)).collect());
        }
    }
}

/// As `latency`, through a collection of a tangled heap, at each level of detail.
pub fn pictures() {
    heading(&["state", "key", "median, ms", "worst, ms"]);
    let scratch = Scratch::new();
    for (objects, level) in [(30, "objects"), (78, "objects"), (1500, "tiles"), (100_000, "map")] {
        let target = scratch.debug(&format!(
            "def nth(l, n): if n == 0 || l[1] == nil: l else: nth(l[1], n - 1)\n\
             let l = (nil, nil), n = 1 in\n\
             while n < {objects}: l := (nth(l, n * 7 % 11), l); n := n + 1 end; gc(); gc(); 0"
        ));
        for collector in ["mark-sweep", "semispace", "immix", "collectors/semispace.gtr"] {
            let flags = format!(" --gc {collector} --heap {}", 8 * objects);
            let mut pty = open(&(target.clone() + &flags), "]", "collection 1");
            let times = (0..100).map(|_| answer_time(&mut pty, "s")).collect();
            report(&format!("{objects} objects as {level}, {collector}"), "step", times);
        }
    }
}

pub fn against_gdb() {
    let scratch = Scratch::new();
    let twin = scratch.path("pairs");
    Job::new(&format!("gcc -O0 -g {} -o {twin}", workload("pairs.c"))).seconds();
    let gdb = |rounds: u64, commands: &[&str]| {
        Job::new(&format!("taskset -c 0 gdb -nx -batch {twin}"))
            .commands(&["break start", &format!("run {rounds}")])
            .commands(commands)
    };
    let garter = |rounds: u64, commands: &[&str]| {
        Job::garter(&format!("debug --batch {} --input {rounds}", workload("pairs.gtr")))
            .commands(commands)
    };
    // Each rate is of the work that `more` does beyond `less`.
    let rate = |count: f64, less: Job, more: Job| {
        let [less, more] = race(5, [less, more]);
        count / (more - less)
    };
    let row = |what: &str, ours: f64, theirs: f64| {
        println!("| {what} | {ours:.0} | {theirs:.0} | {:.1} |", ours / theirs)
    };
    heading(&["per second", "Garter", "gdb, pinned", "ratio"]);

    let ours = rate(50_000.0, garter(9999, &[]), garter(9999, &["stepi 50000"]));
    row(
        "`stepi N`, instructions",
        ours,
        rate(20_000.0, gdb(9999, &[]), gdb(9999, &["stepi 20000"])),
    );

    let condition = ["break cons if head < 0", "continue"];
    let ours = rate(100_000.0, garter(5000, &["continue"]), garter(5000, &condition));
    row(
        "breakpoint hits with a false condition",
        ours,
        rate(10_000.0, gdb(500, &["continue"]), gdb(500, &condition)),
    );

    let forward = ["break last", "continue", "break start"];
    // The run forward is counted against it too, so this is a lower bound.
    let both_ways =
        garter(1_000_000, &forward).commands(&["reverse-continue"]).expecting("start is called");
    let ours = 1_000_000.0 * instructions_a_round() / race(5, [both_ways])[0];
    let recorded = gdb(100, &["break done", "record full", "continue", "info record"]);
    let count: f64 = recorded.number_after("Log contains ");
    row(
        "`reverse-continue`, instructions",
        ours,
        count / recorded.commands(&timed("reverse-continue")).number_after("took "),
    );

    let [ours, theirs] = race(
        21,
        [
            garter(1, &["where"]),
            Job::new(&format!("gdb -nx -batch {twin}")).commands(&["break main", "run"]),
        ],
    );
    println!(
        "\nLaunch to the first stop, and quit: {:.1} ms; gdb {:.0} ms; ratio {:.1}.",
        ours * 1e3,
        theirs * 1e3,
        theirs / ours
    );
}

/// gdb commands that run `command` and print how many seconds it took.
pub fn timed(command: &str) -> [&str; 3] {
    [
        "python import time; began = time.time()",
        command,
        "python print('took', time.time() - began)",
    ]
}

/// Of `pairs.gtr`, once its heap has grown: counted by stepping from one round to a later one.
fn instructions_a_round() -> f64 {
    const INSTRUCTIONS: f64 = 200_000.0;
    let target = format!("debug {} --input 300000", workload("pairs.gtr"));
    let said = answers(
        &target,
        &["goto 10000000", "print r", &format!("stepi {INSTRUCTIONS}"), "print r"],
    );
    let round = |index: usize| said[index]["value"].as_str().unwrap().parse::<f64>().unwrap();
    INSTRUCTIONS / (round(3) - round(1))
}

pub fn open(target: &str, keys: &str, then: &str) -> Pty {
    let mut pty = Pty::garter(target);
    pty.resize(200, 50);
    pty.wait_for("registers");
    pty.press(keys, then);
    pty
}

/// Milliseconds until the header shows another step. Keys come as fast as a held one repeats.
pub fn answer_time(pty: &mut Pty, key: &str) -> f64 {
    let step = |screen: &vt100::Screen| {
        screen
            .rows(0, 200)
            .next()
            .unwrap()
            .rsplit("step ")
            .next()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .to_string()
    };
    std::thread::sleep(Duration::from_millis(30));
    let (before, began) = (step(&pty.screen()), Instant::now());
    pty.send(key);
    assert!(pty.wait_until(|screen| step(screen) != before));
    began.elapsed().as_secs_f64() * 1e3
}

pub fn report(state: &str, key: &str, times: Vec<f64>) {
    println!(
        "| {state} | {key} | {:.1} | {:.1} |",
        median(times.clone()),
        times.into_iter().fold(0.0, f64::max)
    );
}
