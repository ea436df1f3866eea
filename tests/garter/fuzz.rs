//! Damaged programs must get diagnostics or code, never a panic or a hang.
//! `GARTER_FUZZ_SECONDS` keeps each test going for that long.

use crate::generator;
use crate::support::files_in;
use fastrand::Rng;
use garter_compiler::{Dialect, Options, Purpose, Source, UserCollector};
use std::time::{Duration, Instant};

const USUAL_ROUNDS: u64 = 3000;
const FRAGMENTS: &str = "( ) [ ] { } , ; : := = == - ! && -> \" \\ /* */ // # \n \t \r \0 é 漢 λ “ − \u{301} _ 0x 99999999999999999999 \
    let rec in if else def and shadow lambda while begin end nil fun set! loop break vec block input funk for return int string main";

/// `usual` seeds, or as many as there is time for.
pub fn seeds(usual: u64) -> impl Iterator<Item = u64> {
    let (began, seconds) = (
        Instant::now(),
        std::env::var("GARTER_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()),
    );
    (0..).take_while(move |&seed| {
        let goes_on = seed < usual || began.elapsed() < Duration::from_secs(seconds);
        if !goes_on {
            println!("{seed} rounds");
        }
        goes_on
    })
}

fn damage(text: &str, donor: &str, random: &mut Rng) -> String {
    let mut text = text.to_string();
    for _ in 0..random.u8(1..5) {
        let mut piece = |text: &str| {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let length = if random.bool() { random.usize(..4) } else { random.usize(..60) };
            start..text.floor_char_boundary(start + length)
        };
        let (place, borrowed) = (piece(&text), &donor[piece(donor)]);
        match random.u8(0..4) {
            0 => text.replace_range(place, ""),
            1 => text.replace_range(place, borrowed),
            2 => text.insert_str(place.start, &borrowed.repeat(random.usize(1..4))),
            _ => text.insert_str(
                place.start,
                &format!(" {} ", random.choice(FRAGMENTS.split(' ').collect::<Vec<_>>()).unwrap()),
            ),
        }
    }
    text
}

fn fuzz(dialect: Dialect, extensions: &[&str]) {
    fuzz_with(&["tests/programs", "demos", "demos/suite"], extensions, |source, optimises| {
        garter_compiler::highlight(source.text(), dialect);
        let options = Options { optimises, ..Options::new(Purpose::Trace, dialect) };
        garter_compiler::compile(&source, &options).map_err(|errors| errors.render(&source, false))
    });
}

/// `compile` is also given a toss of a coin, and returns an executable or a report.
fn fuzz_with(
    folders: &[&str],
    extensions: &[&str],
    compile: impl Fn(Source, bool) -> Result<Vec<u8>, String> + std::panic::RefUnwindSafe,
) {
    let files = folders.iter().flat_map(|folder| files_in(folder));
    let files = files.filter(|path| {
        path.extension().is_some_and(|it| extensions.iter().any(|wanted| it == *wanted))
    });
    let mut pool: Vec<_> = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    pool.extend((0..5).filter(|_| extensions.contains(&"gtr")).map(generator::program));
    let (originals, mut accepted) = (pool.len(), 0);
    for seed in seeds(USUAL_ROUNDS) {
        let mut random = Rng::with_seed(seed);
        let text =
            damage(random.choice(&pool).unwrap(), random.choice(&pool).unwrap(), &mut random);
        let compiled =
            std::panic::catch_unwind(|| compile(Source::new("fuzzed", &text), seed % 2 == 0));
        match compiled.unwrap_or_else(|_| panic!("seed {seed} panicked on:\n{text}")) {
            Err(report) => assert!(
                report.starts_with("error"),
                "seed {seed} was rejected without a reason:\n{text}"
            ),
            // What still compiles is damaged further, so that the programs drift away from the originals.
            Ok(_) => {
                accepted += 1;
                pool.push(text);
                if pool.len() > 500 {
                    pool.swap_remove(random.usize(originals..pool.len()));
                }
            }
        }
    }
    assert!(accepted > 0, "nothing reached the back end");
}

#[test]
fn garter() {
    fuzz(Dialect::Garter, &["gtr"]);
}

#[test]
fn northeastern() {
    fuzz(Dialect::Undecided, &["garter", "gtr"]);
}

#[test]
fn snek() {
    fuzz(Dialect::Snek, &["snek"]);
}

#[test]
fn tucan() {
    fuzz(Dialect::Tucan, &["tuc"]);
}

#[test]
fn hand_made_heaps() {
    fuzz(Dialect::Heap, &["heap"]);
}

#[test]
fn collectors() {
    fuzz_with(&["demos/collectors", "demos/broken"], &["gtr"], |source, is_traced| {
        let collector = UserCollector::new(source).map_err(|it| it.0.render(&it.1, false))?;
        let purpose = if is_traced { Purpose::Trace } else { Purpose::Run };
        let options = Options::new(purpose, Dialect::Garter).with_user_collector(collector, 64);
        Ok(garter_compiler::compile(&Source::new("program", "(1, 2)"), &options).unwrap())
    });
}
