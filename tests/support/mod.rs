//! Ways to run `garter` and read what it says.

use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// A command for another processor has to be started by a script that gives it to an emulator.
pub const GARTER: &str = match option_env!("GARTER_TEST_COMMAND") {
    Some(script) => script,
    None => env!("CARGO_BIN_EXE_garter"),
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// A folder that is removed afterwards.
pub struct Scratch(TempDir);

pub fn garter<S: AsRef<OsStr>>(arguments: impl IntoIterator<Item = S>) -> Outcome {
    run(Command::new(GARTER).args(arguments))
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command
        .env_remove("NO_COLOR")
        .stdin(Stdio::null())
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs `commands` in batch mode. `target` is what precedes them, such as `demo ex4`.
pub fn batch(target: &str, commands: &[&str]) -> Outcome {
    let commands = commands.iter().flat_map(|command| ["-ex", command]);
    garter(target.split(' ').chain(["--batch"]).chain(commands))
}

/// One answer for each command, all of which must succeed.
pub fn answers(target: &str, commands: &[&str]) -> Vec<Value> {
    let outcome = batch(&format!("{target} --json"), commands);
    assert_eq!(outcome.status, 0, "{target} {commands:?}: {}", outcome.stderr);
    let lines: Vec<Value> = outcome
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).expect("each line is JSON"))
        .collect();
    assert_eq!(lines.len(), commands.len());
    lines
}

pub fn last_answer(target: &str, commands: &[&str]) -> Value {
    answers(target, commands).pop().expect("there is a command")
}

/// One field of each item in a JSON array.
pub fn column(items: &Value, field: &str) -> Value {
    items.as_array().expect("an array").iter().map(|item| item[field].clone()).collect()
}

/// The value of the innermost stack slot called `name` in a dump.
pub fn slot<'a>(dump: &'a Value, name: &str) -> &'a str {
    let mut slots = dump["frames"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|frame| frame["slots"].as_array().unwrap());
    slots.find(|slot| slot["name"] == name).unwrap_or_else(|| panic!("no slot {name}"))["value"]
        .as_str()
        .unwrap()
}

#[track_caller]
pub fn assert_contains(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "expected {wanted:?} in:\n{text}");
}

/// Polls until `condition` holds. False if it never does.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}

/// The processes that `parent` has started and that have not died.
pub fn children(parent: u32) -> Vec<u32> {
    let all = std::fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    all.filter(|&pid| status_field(pid, "PPid") == Some(parent.to_string()) && is_running(pid))
        .collect()
}

pub fn is_running(pid: u32) -> bool {
    status_field(pid, "State").is_some_and(|state| !state.starts_with(['Z', 'X']))
}

pub fn status_field(pid: u32, field: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix(field)?.strip_prefix(':')?.trim().into()))
}

pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch::new()
    }
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(TempDir::new().unwrap())
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> String {
        self.folder().join(name).to_str().unwrap().into()
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), contents).unwrap();
        self.path(name)
    }

    /// Runs `garter` in this folder.
    pub fn garter(&self, arguments: &str) -> Outcome {
        run(Command::new(GARTER).args(arguments.split(' ')).current_dir(self.folder()))
    }

    /// What precedes the commands that debug `program`.
    pub fn debug(&self, program: &str) -> String {
        format!("debug {}", self.write("program.gtr", program))
    }
}

/// Exports `what` to the file `name`, and returns its path.
pub fn export(scratch: &Scratch, name: &str, what: &str) -> String {
    let output = scratch.path(name);
    let outcome = garter(["export", "-o", &output].into_iter().chain(what.split(' ')));
    assert_eq!(outcome.status, 0, "{what}: {}", outcome.stderr);
    output
}
