//! Every subcommand, debugger command and export, at three sizes, under every collector.
//! A cell is the worst of the collectors: milliseconds, and the peak MiB of the largest process.

use crate::long_programs::SHAPES;
use crate::measure::{Cost, Job, heading, race, workload};
use crate::support::{Scratch, answers, last_answer};
use garter_runtime::abi::Collector;

const SCALES: [u64; 3] = [1, 10, 100];
const OWN: &str = "demos/collectors/semispace.gtr";
const FORMATS: [&str; 8] = ["html", "pdf", "svg", "png", "gif", "tex", "cast", "txt"];

/// The last of each is timed, from the middle of the run. `@` is an object, and `#` a folder.
const COMMANDS: &[&[&str]] = &[
    &["step"],
    &["back"],
    &["click"],
    &["next"],
    &["reverse-next"],
    &["finish"],
    &["reverse-finish"],
    &["phase"],
    &["reverse-phase"],
    &["continue"],
    &["reverse-continue"],
    &["break rank if h == 1", "continue"],
    &["watch i", "continue"],
    &["goto end"],
    &["goto start"],
    &["break meld"],
    &["watch i"],
    &["break meld", "delete"],
    &["breakpoints"],
    &["bookmark"],
    &["print queue"],
    &["why @"],
    &["history @"],
    &["frontier"],
    &["profile"],
    &["where"],
    &["dump"],
    &["tables"],
    &["memory"],
    &["graph"],
    &["notes"],
    &["screen 200x50"],
    &["screenshot #/frame.png"],
    &["goto start", "break meld", "continue", "quiz live"],
    &["goto start", "break meld", "continue", "quiz live", "answer 1"],
    &["help"],
    &["quit"],
];
const LIVE_COMMANDS: &[&[&str]] = &[
    &["stepi"],
    &["reverse-stepi"],
    &["set layout headed"],
    &["reload"],
    &["record #/again.gtrace"],
];

/// One waits for the user, and the other needs a lesson.
const UNTIMED: [&str; 2] = ["edit", "lesson"];

/// One program under one collector.
struct Run {
    collector: &'static str,
    scale: u64,
    program: String,
    recording: String,
    middle: u64,
    object: String,
}

pub fn everything() {
    let scratch = Scratch::new();
    let folder = scratch.path("");
    let collectors = || Collector::sound().map(|it| it.name()).chain([OWN]);
    let runs =
        SCALES.map(|scale| Vec::from_iter(collectors().map(|it| Run::new(it, scale, &scratch))));
    println!("Steps under mark-compact: {:?}.\n", runs.each_ref().map(|runs| 2 * runs[0].middle));
    heading(&["ms / MiB", "1×", "10×", "100×", "slowest at 100×"]);
    let row = |title: &str, cost: &dyn Fn(&Run) -> Cost| row(title, &runs, cost);
    let whole = |title: &str, line: &dyn Fn(&Run) -> String| {
        row(title, &|run| Job::garter(&line(run)).cost())
    };

    for how in ["run", "run -O", "check", "build -o #/a", "record -o #/a.gtrace", "debug --batch"] {
        whole(how.split(" -o").next().unwrap(), &|run| {
            format!("{} {}", how.replace('#', &folder), run.program)
        });
    }
    whole("replay --batch", &|run| format!("replay --batch {}", run.recording));
    whole("compare", &|run| format!("compare {} --with {}", run.program, run.collector));
    whole("fuzz, of 1 program", &|run| format!("fuzz --gc {} --runs {}", run.collector, run.scale));
    whole("grade", &|run| {
        format!("grade {} --gc {} --input {}", workload("suite"), run.collector, 2 * run.scale)
    });
    whole("passes, of 30 lines", &|run| {
        let file = scratch.write("long.gtr", SHAPES[0].1(30 * run.scale as usize));
        format!("passes {file} --gc {} -o {folder}/a.html", run.collector)
    });
    whole("new-collector", &|run| format!("new-collector {}.gtr", run.recording));
    whole("demo --batch", &|run| format!("demo ex4 --batch --gc {}", run.collector));
    ["doctor", "man", "completions bash"]
        .into_iter()
        .for_each(|line| whole(line, &|_| line.into()));

    let timed: Vec<_> =
        COMMANDS.iter().chain(LIVE_COMMANDS).flat_map(|it| it.last()?.split(' ').next()).collect();
    let untimed: Vec<_> = garter::frontends::manual::command_names()
        .filter(|name| !timed.contains(name) && !UNTIMED.contains(name))
        .collect();
    assert!(untimed.is_empty(), "these are not timed: {untimed:?}");
    for (mode, commands) in
        [("live", [COMMANDS, LIVE_COMMANDS].concat()), ("replay", COMMANDS.into())]
    {
        for commands in commands {
            row(
                &format!("{mode}: {}", commands.join(", ").replace(" @", "").replace("#/", "")),
                &|run| {
                    let all = [format!("goto {}", run.middle)].into_iter().chain(
                        commands
                            .iter()
                            .map(|it| it.replace('@', &run.object).replace('#', &folder)),
                    );
                    let all: Vec<_> = all.collect();
                    Job::garter(&format!("debug --json {}", run.input(mode)))
                        .commands(&Vec::from_iter(all.iter().map(String::as_str)))
                        .cost_of_last_line()
                },
            );
        }
        for format in FORMATS {
            whole(&format!("{mode}: export 2 slides as .{format}"), &|run| {
                format!(
                    "export {} --from {} --to {} -o {folder}/a.{format}",
                    run.input(mode),
                    run.middle,
                    run.middle + 2 * run.scale - 1
                )
            });
        }
    }
}

/// From source to result, beside the tools that a course's own compiler would call.
pub fn start() {
    let scratch = Scratch::new();
    let [text, object, built] = ["ex4.s", "ex4.o", "ex4"].map(|name| scratch.path(name));
    Job::new(&format!("gcc -S {} -o {text}", workload("ex4.c"))).output();
    let result = "(1000, (3, (4, (5, false))))";
    let [ours, optimised, assemble, link, run] = race(
        101,
        [
            Job::garter("run demos/ex4.gtr").expecting(result),
            Job::garter("run -O demos/ex4.gtr").expecting(result),
            Job::new(&format!("as {text} -o {object}")),
            Job::new(&format!("gcc {object} -o {built}")),
            Job::new(&built).expecting(result),
        ],
    )
    .map(|seconds| seconds * 1e3);
    let theirs = assemble + link + run;
    heading(&["ex4", "ms", "as, gcc and running, ms", "ratio"]);
    for (name, ours) in [("run", ours), ("run -O", optimised)] {
        println!("| `{name}` | {ours:.1} | {theirs:.1} | {:.1} |", theirs / ours);
    }
}

fn row(title: &str, runs: &[Vec<Run>; 3], cost: &dyn Fn(&Run) -> Cost) {
    let worst = runs.each_ref().map(|runs| {
        let costs: Vec<_> = runs.iter().map(|run| (cost(run), run.collector)).collect();
        let mebibytes = costs.iter().map(|(cost, _)| cost.mebibytes).fold(0.0, f64::max);
        let (slowest, name) =
            costs.iter().max_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).unwrap();
        (
            format!("{:.1} / {mebibytes:.0}", slowest.seconds * 1e3),
            if *name == OWN { "own" } else { name },
        )
    });
    println!("| {title} | {} | {} | {} | {} |", worst[0].0, worst[1].0, worst[2].0, worst[2].1);
}

impl Run {
    fn new(collector: &'static str, scale: u64, scratch: &Scratch) -> Run {
        let (size, recording) =
            (2 * scale, scratch.path(&format!("{}{scale}.gtrace", collector.replace('/', "-"))));
        let program = format!(
            "{} --gc {collector} --input {size} --heap {}",
            workload("suite/queue.gtr"),
            100 * size + 200
        );
        Job::garter(&format!("record {program} --max-steps 99999999 -o {recording}")).output();
        let target = format!("debug {program}");
        let last = last_answer(&target, &["goto end"])["step"].as_u64().unwrap();
        // A call in the second loop, outside any collection.
        let at =
            answers(&target, &[&format!("goto {}", last / 2), "break event", "continue", "dump"])
                .remove(3);
        let object =
            at["objects"].as_array().unwrap().iter().rfind(|it| it["reachable"] == true).unwrap();
        let (middle, object) =
            (at["step"].as_u64().unwrap(), format!("{:#x}", object["address"].as_u64().unwrap()));
        Run { collector, scale, program, recording, middle, object }
    }

    fn input(&self, mode: &str) -> &str {
        if mode == "live" { &self.program } else { &self.recording }
    }
}
