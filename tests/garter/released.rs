//! Recordings that a released Garter made must open, whole, for ever.
//!
//! Beside each is what that release's `dump` said at every one of its states. Neither file is ever
//! made again: if a change breaks one, the change is what has to give.

use crate::support::*;
use serde_json::Value;

const FOLDER: &str = "tests/recordings/format-1";

/// Each with the CRC-32 of its recording and of its dumps.
const FORMAT_1: [(&str, u32, u32); 22] = [
    ("closures", 0x9a852d6b, 0x7483ad23),
    ("conservative-bare", 0x29bb9cab, 0x81d3d5fc),
    ("conservative-headed-error", 0x34ffb238, 0xfac638b0),
    ("ex4", 0xfcc1ba30, 0x763fd8be),
    ("generational-bare", 0x7809d026, 0x5af091ce),
    ("generational-headed-optimised", 0x0cca252d, 0x5704fb2b),
    ("immix-bare", 0x0d545ce0, 0xa58b0bbf),
    ("immix-headed", 0x249cd4d8, 0x6a10a5fe),
    ("incremental-bare", 0x709d56ef, 0x0d95e100),
    ("incremental-headed", 0x6faee35a, 0xbfc8c833),
    ("mark-compact-bare", 0xea65e12e, 0xce37db04),
    ("mark-compact-by-instruction", 0xe3a5e37d, 0x3836623d),
    ("mark-compact-by-phase", 0x7abb4db1, 0x0a29eacc),
    ("mark-compact-headed-snek", 0xa8524192, 0x9dc91c65),
    ("mark-sweep-bare", 0x1daf600c, 0x6eeedf55),
    ("mark-sweep-headed-tucan", 0xcd83447a, 0x6c5daca2),
    ("no-redirect-bare", 0x959c6eac, 0x0701ff83),
    ("none-bare-out-of-memory", 0x434fb63a, 0x8aece6d2),
    ("own-fault", 0x4c240fa9, 0x2b4d6844),
    ("own-semispace-hand-made", 0x32b45b82, 0x4320b705),
    ("semispace-bare-northeastern", 0xccc6c875, 0x4e3b614e),
    ("semispace-headed", 0x26547aa2, 0xa91d8175),
];

#[test]
fn the_files_are_those_that_were_released() {
    for (name, recording, dumps) in FORMAT_1 {
        let hashes = ["gtrace", "jsonl.zst"].map(|kind| crc32fast::hash(&read(name, kind)));
        assert_eq!(hashes, [recording, dumps], "{name}");
    }
    assert_eq!(files_in(FOLDER).len(), 2 * FORMAT_1.len());
}

#[test]
fn every_state_is_as_the_release_saw_it() {
    for (name, ..) in FORMAT_1 {
        let dumps = zstd::decode_all(&read(name, "jsonl.zst")[..]).unwrap();
        let dumps: Vec<Value> =
            serde_json::Deserializer::from_slice(&dumps).into_iter().map(Result::unwrap).collect();
        let forward = if name.ends_with("by-instruction") { "stepi" } else { "step" };
        // A command line on Windows holds 32,767 characters.
        let most_states = if cfg!(windows) { 1500 } else { usize::MAX };
        let commands = ["dump", forward].repeat(dumps.len().min(most_states));
        let said = answers(&format!("replay {FOLDER}/{name}.gtrace"), &commands);
        for (now, then) in said.iter().step_by(2).zip(&dumps) {
            assert!(says_all_of(now, then), "{name}: it was\n{then}\nand is\n{now}");
        }
    }
}

#[test]
fn each_is_drawn_and_exported() {
    let scratch = Scratch::new();
    for (name, ..) in FORMAT_1 {
        let (path, transcript) = (format!("{FOLDER}/{name}.gtrace"), scratch.path("run.txt"));
        let end = last_answer(&format!("replay {path}"), &["goto end"])["step"].clone();
        let screen = last_answer(&format!("replay {path}"), &["goto end", "screen"]);
        assert_contains(screen["screen"].as_str().unwrap(), &format!("step {end} of {end}"));
        assert_eq!(garter(["export", &path, "-o", &transcript]).status, 0, "{name}");
        assert_contains(&std::fs::read_to_string(transcript).unwrap(), &format!("Step {end}"));
    }
}

fn read(name: &str, kind: &str) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/{name}.{kind}")).unwrap()
}

/// A later release may add fields to its JSON, but not change or drop any.
fn says_all_of(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| says_all_of(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(a, b)| says_all_of(a, b))
        }
        _ => now == then,
    }
}
