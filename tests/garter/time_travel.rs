//! The state at a position must not depend on the way there, whatever happens to the processes.

#[cfg(target_os = "linux")]
use crate::pty::{self, Pty};
use crate::support::*;
use crate::{generated, generator};
use fastrand::Rng;
use garter_compiler::{Dialect, Options, Purpose, Source};
use garter_runtime::abi::memory_map::{HEAP, STACK_BOTTOM};
use garter_runtime::abi::{Collector, Layout};
use garter_tracer::Direction::{Backward, Forward};
use garter_tracer::{
    Budget, Interrupt, Live, Position, Registers, Snapshot, Step, Stream, Timeline, Triggers,
};
#[cfg(target_os = "linux")]
use nix::sys::signal::{Signal, kill};
#[cfg(target_os = "linux")]
use nix::unistd::Pid;

const LONG_RUN: &str = "def fib(n): if n < 2: n else: fib(n - 1) + fib(n - 2)\nlet l = (fib(34), nil) in print(l[0]); (fib(33), l)";

pub fn launch(text: &str, layout: Layout, collector: Collector) -> Live {
    let options = Options {
        layout,
        collector,
        gc_log: true,
        ..Options::new(Purpose::Trace, Dialect::Garter)
    };
    launch_with(text, &options)
}

pub fn launch_with(text: &str, options: &Options) -> Live {
    let executable =
        garter_compiler::compile(&Source::new("generated.gtr", text), options).unwrap();
    let budget = Budget { is_steered: true, ..Budget::default() };
    Live::launch(executable, Default::default(), budget, Interrupt::default(), Box::new(|_| {}))
        .unwrap()
}

/// Every register, every word of the heap and of the stack in use, and both streams.
fn state(snapshot: Snapshot) -> (Position, Registers, Vec<u64>, Vec<u64>, [String; 2]) {
    let registers = *snapshot.registers();
    let stack = snapshot.read_many(registers.rsp, STACK_BOTTOM.words_from(registers.rsp));
    let streams = [Stream::Output, Stream::Error].map(|stream| snapshot.text_since(stream, 0));
    (
        snapshot.position(),
        registers,
        snapshot.read_many(HEAP, snapshot.heap_words()),
        stack,
        streams,
    )
}

fn random_triggers(timeline: &dyn Timeline, random: &mut Rng) -> Triggers {
    let (all, snapshot) = (timeline.program().sites_where(|_| true), timeline.snapshot());
    let mut some =
        |most| (0..random.usize(..=most)).map(|_| all[random.usize(..all.len())]).collect();
    let mut triggers =
        Triggers { sites: some(6), guarded: some(12), filtered: some(200), ..Triggers::default() };
    triggers.frame_floor = snapshot.frames().nth(random.usize(..3)).map(|frame| frame.rbp);
    triggers.words.extend(random.bool().then(|| HEAP.plus_words(random.u64(..2000))));
    if random.bool() {
        triggers.guarded.clear();
    }
    triggers
}

#[test]
fn any_way_to_a_position_gives_the_same_state() {
    for case in generated::cases(40) {
        let mut random = Rng::with_seed(case.seed);
        let layout = *random.choice(Layout::ALL).unwrap();
        let mut wanderer = launch(&case.text, layout, Collector::MarkCompact);
        for _ in 0..12 {
            let direction = if random.bool() { Forward } else { Backward };
            match random.u8(0..4) {
                0 => wanderer.seek(Position::at(random.u64(..600))).unwrap(),
                1 => wanderer.step_instructions(direction, random.u64(..120)).unwrap(),
                2 => _ = wanderer.explore(1000),
                _ => {
                    let (triggers, limit) = (
                        random_triggers(&wanderer, &mut random),
                        if direction == Forward { Step::MAX } else { 0 },
                    );
                    wanderer
                        .search(direction, limit, &triggers, &mut |snapshot| {
                            snapshot.position().step % 3 == 0
                        })
                        .unwrap();
                }
            }
            let mut direct = launch(&case.text, layout, Collector::MarkCompact);
            direct.seek(wanderer.snapshot().position()).unwrap();
            assert_eq!(state(wanderer.snapshot()), state(direct.snapshot()), "seed {}", case.seed);
        }
    }
}

/// Such a heap is shared between forks in large pages, and a long move in it has a shadow.
#[test]
fn any_way_through_a_large_heap_gives_the_same_state() {
    let text = "def tree(d): if d == 0: nil else: (tree(d - 1), tree(d - 1))\n\
                let kept = tree(17), n = 0 in while n < 150: kept[n % 2] := tree(16); n := n + 1 end";
    let start = || launch(text, Layout::Bare, Collector::MarkCompact);
    let (mut wanderer, mut random) = (start(), Rng::with_seed(1));
    wanderer.seek(Position::at(Step::MAX)).unwrap();
    let last = wanderer.snapshot().position().step;
    let places = [last, last - 1, last - 300_000, random.u64(..last), random.u64(..last)];
    let mut seen = places.map(|step| {
        wanderer.seek(Position::at(step)).unwrap();
        (0..20).for_each(|_| _ = wanderer.explore(0));
        // A snapshot that is held must not see what the process writes afterwards.
        wanderer.snapshot()
    });
    seen.sort_by_key(|snapshot| snapshot.position());
    let mut direct = start();
    for snapshot in seen {
        direct.seek(snapshot.position()).unwrap();
        assert!(state(direct.snapshot()) == state(snapshot));
    }
}

#[test]
fn a_search_backwards_finds_the_same_steps_as_one_forwards() {
    for seed in 0..20 {
        let mut timeline = launch(&generator::program(seed), Layout::Bare, Collector::MarkCompact);
        let mut triggers = random_triggers(&timeline, &mut Rng::with_seed(seed));
        if !triggers.words.is_empty() {
            triggers.filtered = timeline.program().sites_where(|_| true);
        }
        let mut hits = |direction, limit| {
            let mut steps = Vec::new();
            while timeline
                .search(direction, limit, &triggers, &mut |snapshot| {
                    snapshot.position().step % 2 == 0
                })
                .unwrap()
            {
                steps.push(timeline.snapshot().position().step);
            }
            steps.retain(|&step| step < timeline.overview().frontier);
            steps
        };
        let (forwards, backwards) = (hits(Forward, Step::MAX), hits(Backward, 0));
        assert_eq!(forwards, backwards.into_iter().rev().collect::<Vec<_>>(), "seed {seed}");
    }
}

#[test]
fn a_long_run_is_the_same_from_its_checkpoints() {
    let scratch = Scratch::new();
    let target = scratch.debug(LONG_RUN);
    let direct = last_answer(&target, &["goto 60000001", "dump"]);
    assert_eq!(
        last_answer(&target, &["goto end", "goto 1000", "goto 60000004", "back 3", "dump"]),
        direct
    );
    assert_eq!(
        last_answer(
            &format!("{target} --checkpoint-memory 0"),
            &["goto end", "goto 60000001", "dump"]
        ),
        direct
    );
    assert_eq!(last_answer(&target, &["goto end", "break alloc", "reverse-continue 2"])["r15"], 16);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_process_killed_from_outside_is_recovered() {
    let scratch = Scratch::new();
    let mut pty = Pty::garter(&scratch.debug(LONG_RUN));
    pty.wait_for("step 0");
    pty.press(":goto 50000000\r", "step 50,000,000 of");
    for victim in children(pty.pid()) {
        let _ = kill(Pid::from_raw(victim as i32), Signal::SIGKILL);
    }
    pty.press("S", "killed from outside");
    pty.wait_for("step 49,999,999");
    pty.press(pty::END, "(3524578, (5702887, nil))");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn nothing_outlives_a_debugger_that_is_killed() {
    let scratch = Scratch::new();
    let mut pty = Pty::garter(&scratch.debug("while true: 0 end"));
    pty.press("c", "Running… step");
    let traced = children(pty.pid());
    assert!(traced.len() > 2);
    pty.signal(Signal::SIGKILL);
    assert!(eventually(|| !traced.iter().any(|&pid| is_running(pid))));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn checkpoints_are_capped() {
    let scratch = Scratch::new();
    let churn =
        "let a = array(2000000, 0), i = 0 in while true: a[i] := i; i := (i + 511) % 2000000 end";
    let mut pty = Pty::garter(&(scratch.debug(churn) + " --checkpoint-memory 64"));
    pty.press(":goto 400000000\r", "step 400,000,000");
    // Each copy of the array is 16 MB. The process that is on show and those doing idle work are extra.
    // Those that have been killed take a moment to go.
    let running = || children(pty.pid()).into_iter().filter(|&pid| is_running(pid)).count();
    assert!(eventually(|| running() <= 64 / 16 + 4));
}
