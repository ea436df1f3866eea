//! Random keys, mouse events and resizes, through a real terminal.
//! `GARTER_TEST_EVENTS` sets how many each test sends.

use crate::pty::*;
use crate::recordings::record;
use crate::support::*;
use fastrand::Rng;
use std::path::Path;
use std::time::{Duration, Instant};

const USUAL_EVENTS: usize = 50_000;
/// The debugger draws when it has caught up, and it must do that after this many.
const EVENTS_IN_A_BURST: usize = 25;
/// As a terminal reports it when it cannot be the start of a sequence.
const ESCAPE: &str = "\x1b[27u";
const KEYS: [&str; 18] = [
    RIGHT, RIGHT, RIGHT, LEFT, PAGE_DOWN, PAGE_UP, END, ESCAPE, "\x1b[H", "\x1b[A", "\x1b[B",
    "\x1b[Z", "\t", "\r", "\x7f", "\x03", "\x0c", "漢",
];
const COMMANDS: [&str; 14] = [
    "why",
    "history",
    "frontier 9",
    "profile",
    "dump",
    "print 0x21",
    "print l",
    "watch 0x10",
    "break alloc",
    "delete",
    "set zoom 99",
    "set heap 0",
    "set heap 40",
    "set gc immix",
];

fn event(random: &mut Rng, (columns, rows): (u16, u16)) -> String {
    match random.u8(0..20) {
        0 => format!("{ESCAPE}{ESCAPE}:{}\r", random.choice(COMMANDS).unwrap()),
        1 => format!("\x1b[200~{}\x1b[201~", random.char('\t'..='ÿ')),
        // A press of each button, a drag, or the wheel.
        2..6 => {
            let (button, end) = (
                random.choice([0, 0, 0, 1, 2, 32, 64, 65]).unwrap(),
                random.choice(['M', 'M', 'm']).unwrap(),
            );
            format!(
                "\x1b[<{button};{};{}{end}",
                random.u16(1..=columns + 1),
                random.u16(1..=rows + 1)
            )
        }
        6..12 => random.choice(KEYS).unwrap().into(),
        // Not the key that quits. The one that records is slow, so it is rare.
        _ => Some(random.char(' '..='~'))
            .filter(|&key| key != 'q' && (key != 'R' || random.u8(..20) == 0))
            .into_iter()
            .collect(),
    }
}

/// Asks for a file, since the screen may be too small to answer on. A key that interrupts a move is
/// used up, so it may have to ask again.
fn await_attention(pty: &mut Pty, file: &Path) {
    let mut first_screen = None;
    for _ in 0..30 {
        pty.send(&format!("{ESCAPE}{ESCAPE}{ESCAPE}:screenshot alive.txt\r"));
        let asked = Instant::now();
        while asked.elapsed() < Duration::from_secs(1) {
            if std::fs::remove_file(file).is_ok() {
                return;
            }
            std::thread::sleep(Duration::from_micros(300));
        }
        first_screen.get_or_insert_with(|| pty.screen().contents());
    }
    panic!("it does not answer:\n{}", first_screen.unwrap_or_default());
}

fn pester(open: impl Fn(&Scratch, &str) -> String) {
    let demos = [
        "ex4",
        "immix",
        "incremental --present",
        "liveness",
        "own-mark-compact",
        "bug-stack-only",
        "closures --ascii",
        "generational",
    ];
    let events = std::env::var("GARTER_TEST_EVENTS").map_or(USUAL_EVENTS, |it| it.parse().unwrap());
    for (seed, demo) in (0..).zip(demos) {
        let (scratch, mut random, mut size) = (Scratch::new(), Rng::with_seed(seed), (80, 24));
        let (name, flags) = demo.split_once(' ').unwrap_or((demo, ""));
        let line = format!("-C {} {GARTER} {} {flags}", scratch.path(""), open(&scratch, name));
        let words: Vec<_> = line.split_whitespace().collect();
        let mut pty = Pty::spawn("env", &words, &[("VISUAL", "true")]);
        pty.wait_for("step");
        for _ in 0..events / demos.len() / EVENTS_IN_A_BURST {
            if random.bool() {
                size = random.choice([(1, 1), (4, 4), (40, 14), (100, 30), (220, 60)]).unwrap();
                size = (random.u16(1..=size.0), random.u16(1..=size.1));
                pty.resize(size.0, size.1);
            }
            pty.send(&(0..EVENTS_IN_A_BURST).map(|_| event(&mut random, size)).collect::<String>());
            await_attention(&mut pty, &scratch.folder().join("alive.txt"));
        }
        // A presentation asks first.
        pty.send(&format!("{ESCAPE}{ESCAPE}qy"));
        assert_eq!(pty.exit_status(), Some(0), "{demo}");
        assert!(eventually(|| pty.is_restored()));
    }
}

#[test]
fn live() {
    pester(|_, demo| format!("demo {demo}"));
}

#[test]
fn in_replay() {
    pester(record);
}
