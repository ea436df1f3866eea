//! A recording must answer as the live process does, and survive whatever is done to its file.

use crate::support::*;
use crate::{fuzz, generated};
use fastrand::Rng;
use garter_tracer::{Direction, HeapGraph, Interrupt, Position, Replay, Stream, Timeline};
use serde_json::{Value, json};
use std::process::{Command, Stdio};

/// Returns what precedes the commands that replay it.
pub fn record(scratch: &Scratch, what: &str) -> String {
    let file = scratch.path("run.gtrace");
    let outcome = garter(["record", "-o", &file].into_iter().chain(what.split(' ')));
    assert_eq!(outcome.status, 0, "{what}: {}", outcome.stderr);
    format!("replay {file}")
}

#[track_caller]
pub fn assert_same_answers(live: &str, replay: &str, commands: &[&str]) {
    for ((command, live_answer), replayed) in
        commands.iter().zip(answers(live, commands)).zip(answers(replay, commands))
    {
        assert_eq!(replayed, live_answer, "{live}: {command}");
    }
}

pub fn assert_same_at_every_step(scratch: &Scratch, what: &str) {
    let (live, replay) = (format!("debug {what}"), record(scratch, what));
    let steps = last_answer(&live, &["goto end"])["step"].as_u64().unwrap();
    assert_same_answers(&live, &replay, &["dump", "step"].repeat(steps.min(2500) as usize + 1));
    assert_same_answers(&live, &replay, &["goto end", "dump", "back 7", "dump"]);
}

#[test]
fn every_demo_replays_exactly() {
    let scratch = Scratch::new();
    garter::recipe::demos::DEMOS
        .iter()
        .filter(|demo| !demo.is_lesson())
        .for_each(|demo| assert_same_at_every_step(&scratch, demo.name));
}

#[test]
fn generated_programs_replay_exactly() {
    let scratch = Scratch::new();
    for case in generated::cases(12) {
        let layout = if case.seed % 2 == 0 { "bare" } else { "headed" };
        assert_same_at_every_step(
            &scratch,
            &format!("{} --layout {layout}", scratch.write("generated.gtr", &case.text)),
        );
    }
}

#[test]
fn a_long_run_replays_across_its_blocks() {
    let (scratch, program) = (Scratch::new(), "tests/bench/workloads/bintrees.gtr --input 7");
    let mut random = Rng::with_seed(1);
    let jumps: Vec<_> = (0..12).map(|_| format!("goto {}", random.u64(..70_000))).collect();
    let mut commands: Vec<_> = jumps
        .iter()
        .flat_map(|jump| [jump, "dump", "reverse-finish", "next", "reverse-phase"])
        .collect();
    commands.extend([
        "goto end",
        "watch 0x100",
        "reverse-continue",
        "reverse-continue",
        "continue",
        "history 0x100",
    ]);
    assert_same_answers(&format!("debug {program}"), &record(&scratch, program), &commands);
}

#[test]
fn every_command_that_moves_or_inspects_works() {
    let scratch = Scratch::new();
    let commands = [
        "next 2",
        "break sum if l != false",
        "continue",
        "finish",
        "reverse-next",
        "reverse-continue",
        "delete",
        "phase 2",
        "why 0x31",
        "history l",
        "history A",
        "frontier",
        "profile",
        "goto born",
        "watch l",
        "continue 2",
        "print l",
        "quiz live",
        "screen 200x50",
    ];
    assert_same_answers(
        "debug demos/ex4.gtr --heap 12",
        &record(&scratch, "demos/ex4.gtr --heap 12"),
        &commands,
    );
    let refused = batch(&record(&scratch, "ex4"), &["stepi", "set heap 4", "reload"]).stderr;
    assert_eq!(refused.matches("error").count(), 3);
    assert_contains(&refused, "--by instruction");
}

#[test]
fn ranges_phases_and_instructions() {
    let scratch = Scratch::new();
    let steps = |target: &str, commands: &[&str]| column(&answers(target, commands).into(), "step");
    assert_eq!(
        steps(&record(&scratch, "ex4 --from 10 --to 20"), &["where", "goto end", "back 100"]),
        json!([10, 20, 10])
    );
    // A range that starts inside a collection takes in its beginning, which says what is garbage.
    assert_eq!(
        steps(&record(&scratch, "ex4 --from redirect --to done"), &["where", "goto end"]),
        json!([51, 72])
    );

    let by_phase = record(&scratch, "ex4 --by phase");
    assert_eq!(steps(&by_phase, &["step", "step", "back", "goto end"]), json!([51, 59, 51, 74]));
    assert_same_answers("demo ex4", &by_phase, &["phase", "dump"].repeat(6));
    let moves = [
        "stepi 3",
        "dump",
        "stepi 41",
        "dump",
        "reverse-stepi 17",
        "dump",
        "phase",
        "stepi 90",
        "dump",
        "reverse-stepi 200",
        "dump",
    ];
    assert_same_answers("demo ex2", &record(&scratch, "ex2 --by instruction"), &moves);
}

#[test]
fn an_endless_program_stops_at_the_limit() {
    let scratch = Scratch::new();
    let replay = record(
        &scratch,
        &format!(
            "{} --max-steps 5000",
            scratch.write("endless.gtr", "while true: print((1, 2)) end")
        ),
    );
    assert_contains(&batch(&replay, &[]).stderr, "reached its size limit: it ends at step 4999");
}

#[test]
#[cfg(target_os = "linux")]
fn a_crash_or_a_full_disk_leaves_what_was_written() {
    let scratch = Scratch::new();
    let (program, file) = (
        scratch.write("endless.gtr", "let n = 1 in while true: n := n * 7919 % 1000003 end"),
        scratch.path("run.gtrace"),
    );
    let assert_usable = || {
        let outcome = batch(&format!("replay {file} --json"), &["goto end"]);
        assert_contains(&outcome.stderr, "was cut short");
        assert!(
            serde_json::from_str::<Value>(&outcome.stdout).unwrap()["step"].as_u64() > Some(200)
        );
        std::fs::remove_file(&file).unwrap();
    };
    let mut recorder = Command::new(GARTER)
        .args(["record", &program, "-o", &file])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    assert!(eventually(|| std::path::Path::new(&file).exists()));
    recorder.kill().and_then(|()| recorder.wait()).unwrap();
    assert_usable();

    // With the signal ignored, a limit on file size fails a write just as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 1500; exec {GARTER} record {program} -o {file}");
    let outcome = run(Command::new("bash").args(["-c", &script]));
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, "cannot write the recording");
    assert_usable();
}

#[test]
fn a_newer_a_damaged_and_a_foreign_file_each_get_their_message() {
    let (scratch, sound) =
        (Scratch::new(), std::fs::read("tests/recordings/format-1/ex4.gtrace").unwrap());
    let with = |at: usize, byte: u8| [&sound[..at], &[byte], &sound[at + 1..]].concat();
    for (bytes, message) in [
        (with(12, 3), "upgrade Garter"),
        (with(5000, !sound[5000]), "checksum"),
        (b"(1, 2)".into(), "not a Garter recording"),
        (sound[..99].into(), "cut short"),
    ] {
        let outcome = batch(&format!("replay {}", scratch.write("bad.gtrace", bytes)), &["where"]);
        assert_eq!(outcome.status, 2);
        assert_contains(&outcome.stderr, message);
    }
}

/// Opens `bytes` and looks around. Returns the last step, if it opens.
fn explore(bytes: Vec<u8>) -> Option<u64> {
    let mut replay = Replay::open(bytes, Interrupt::default(), Box::new(|_| {})).ok()?;
    for step in [30, 60, 66, 70, u64::MAX] {
        replay.seek(Position::at(step)).ok()?;
        let snapshot = replay.snapshot();
        let graph = HeapGraph::of(&snapshot);
        snapshot.objects().take(9).for_each(|object| drop(graph.inspect(object)));
        drop((
            snapshot.text_since(Stream::Output, 0),
            snapshot.line(),
            snapshot.result().map(|value| snapshot.show(value, 99)),
        ));
    }
    let last = replay.snapshot().position().step;
    let triggers = garter_tracer::Triggers {
        sites: replay.program().sites_where(|_| true),
        ..Default::default()
    };
    replay.search(Direction::Backward, 0, &triggers, &mut |_| true).ok().map(|_| last)
}

#[test]
fn every_truncation_and_every_flipped_byte_is_noticed() {
    let sound = std::fs::read("tests/recordings/format-1/ex4.gtrace").unwrap();
    let records = records(&sound);
    let (first_block, end) = (records[1].end, records[records.len() - 1].start - 16);
    let is_thorough = std::env::var_os("GARTER_FUZZ_SECONDS").is_some();
    // The program is one large record, so a sample of its bytes stands for them all.
    for at in (0..sound.len())
        .filter(|at| is_thorough || !(64..records[0].end).contains(at) || at % 499 == 0)
    {
        assert_eq!(
            explore(sound[..at].into()),
            (at >= first_block).then_some(74),
            "cut at {at} of {end}"
        );
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_eq!(explore(flipped).filter(|_| at < end), None, "flipped at {at}");
    }
}

/// Where each record's payload is.
fn records(file: &[u8]) -> Vec<std::ops::Range<usize>> {
    let payload = |at: usize| {
        Some(at + 16..at + 16 + u32::from_le_bytes(*file.get(at + 4..)?.first_chunk()?) as usize)
    };
    std::iter::successors(payload(16), |before| payload(before.end)).collect()
}

/// Damages a payload beneath its compression, and makes the checksums right again.
fn forge(sound: &[u8], random: &mut Rng) -> Vec<u8> {
    const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
    let records = records(sound);
    let (victim, mut file) = (usize::from(random.u8(..4) > 0), sound[..16].to_vec());
    for (index, range) in records.into_iter().enumerate() {
        let mut payload = sound[range.clone()].to_vec();
        if index == victim {
            let starts: Vec<_> =
                (0..payload.len()).filter(|&at| payload[at..].starts_with(&ZSTD_MAGIC)).collect();
            let start = if index == 0 { starts[0] } else { *random.choice(&starts).unwrap() };
            let end =
                start + zstd::zstd_safe::find_frame_compressed_size(&payload[start..]).unwrap();
            let mut plain = zstd::decode_all(&payload[start..end]).unwrap();
            let used: Vec<_> = (0..plain.len()).filter(|&at| plain[at] != 0).collect();
            for _ in 0..if index == 0 { random.usize(1..200) } else { random.u8(1..4).into() } {
                let at = if random.bool() {
                    used.get(random.usize(..=used.len())).copied().unwrap_or(0)
                } else {
                    random.usize(..plain.len())
                };
                plain[at] = *random.choice(&[0, 1, 0x7f, 0xff, !plain[at], plain[at] ^ 8]).unwrap();
            }
            let mut packed = zstd::encode_all(&plain[..], if index == 0 { 1 } else { 19 }).unwrap();
            // A block's header gives each part's length, so a shorter part is padded with a skippable frame.
            match (end - start).checked_sub(packed.len() + 8).filter(|_| index > 0) {
                Some(spare) => packed.extend(
                    [&[0x50, 0x2a, 0x4d, 0x18], &(spare as u32).to_le_bytes(), &vec![0; spare][..]]
                        .concat(),
                ),
                None if index > 0 => {
                    resize_part(&mut payload[..starts[0]], end - start, packed.len())
                }
                None => {}
            }
            payload.splice(start..end, packed);
            if random.u8(..8) == 0 {
                payload[random.usize(..starts[0])] = random.u8(..);
            }
        }
        let header = [
            &sound[range.start - 16..][..4],
            &(payload.len() as u32).to_le_bytes(),
            &crc32fast::hash(&payload).to_le_bytes(),
        ]
        .concat();
        file.extend([&header[..], &crc32fast::hash(&header).to_le_bytes(), &payload].concat());
    }
    file
}

/// Rewrites a length in a block's header, where the new one takes as many bytes as the old.
fn resize_part(header: &mut [u8], old: usize, new: usize) {
    let varint = |number: usize| {
        if number < 128 {
            vec![number as u8]
        } else {
            vec![number as u8 | 128, (number >> 7) as u8]
        }
    };
    let (old, new) = (varint(old), varint(new));
    if let Some(at) = header
        .windows(old.len())
        .rposition(|window| window == old)
        .filter(|_| old.len() == new.len())
    {
        header[at..][..new.len()].copy_from_slice(&new);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn forged_recordings_cause_no_panic_within_a_memory_cap() {
    let (scratch, sound) =
        (Scratch::new(), std::fs::read("tests/recordings/format-1/ex4.gtrace").unwrap());
    let commands = [
        "goto 20",
        "screen",
        "dump",
        "phase 3",
        "step 2",
        "screen 200x50",
        "why 0x31",
        "history 0x41",
        "quiz live",
        "goto end",
        "dump",
        "screen",
        "break sum",
        "reverse-continue",
        "finish",
        "profile",
    ];
    let (mut opened, mut faults) = (0, std::collections::BTreeMap::new());
    for seed in fuzz::seeds(150) {
        let file = scratch.write("forged.gtrace", forge(&sound, &mut Rng::with_seed(seed)));
        let mut capped = Command::new("timeout");
        capped
            .args(["10", "prlimit", "--as=1000000000", GARTER, "replay", &file, "--json"])
            .args(commands.iter().flat_map(|command| ["-ex", command]));
        let outcome = run(&mut capped);
        if ![0, 2].contains(&outcome.status) {
            let place = outcome
                .stderr
                .split("panicked at")
                .nth(1)
                .unwrap_or_default()
                .lines()
                .take(2)
                .collect::<Vec<_>>();
            faults
                .entry((outcome.status, place.first().map(|at| at.to_string())))
                .or_insert(format!("seed {seed}: {:.80}", place.last().unwrap_or(&"")));
        }
        opened += usize::from(!outcome.stdout.is_empty());
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(opened > 50, "only {opened} forgeries got past the checks at the door");
}
