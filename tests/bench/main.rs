//! Measures what users wait for, beside the peers. `cargo bench` runs every section;
//! `cargo bench -- NAME…` runs some. Each prints a Markdown table.

mod collectors;
mod everything;
mod exports;
#[path = "../garter/long_programs.rs"]
mod long_programs;
mod measure;
mod optimiser;
#[allow(dead_code)]
#[path = "../support/pty.rs"]
mod pty;
mod recording;
mod software;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;
mod time_travel;

const SECTIONS: &[(&str, fn())] = &[
    ("everything", everything::everything),
    ("start", everything::start),
    ("peers", optimiser::peers),
    ("compiling", optimiser::compiling),
    ("overhead", time_travel::overhead),
    ("latency", time_travel::latency),
    ("pictures", time_travel::pictures),
    ("software", software::software),
    ("gdb", time_travel::against_gdb),
    ("recording", recording::recording),
    ("exports", exports::exports),
    ("collectors", collectors::trade_off),
    ("scaling", collectors::scaling),
    ("own", collectors::own),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    for (name, section) in
        SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(&name.to_string()))
    {
        println!("\n## {name}\n");
        section();
    }
}
