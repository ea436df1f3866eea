//! The passes as one web page. The data goes in as JSON, and `page.js` draws one function at a time.

use crate::system::failure::Result;
use garter_compiler::Source;
use garter_compiler::explain::{Block, Explanation, History, Line, Stay};
use garter_tracer::Program;
use serde::Serialize;
use serde_json::{json, value::RawValue};

/// The whole of a long program is never held as a tree: each function becomes text at once.
#[derive(Serialize)]
struct Data<'a> {
    source: Vec<&'a str>,
    stages: Vec<[&'a str; 2]>,
    functions: Vec<Box<RawValue>>,
}

#[derive(Serialize)]
struct FunctionData<'a> {
    name: &'a str,
    line: u32,
    versions: Vec<VersionData<'a>>,
    stays: Option<Vec<serde_json::Value>>,
    assembly: Option<Lines<'a>>,
}

#[derive(Serialize)]
struct VersionData<'a> {
    stage: usize,
    blocks: Vec<BlockData<'a>>,
}

#[derive(Serialize)]
struct BlockData<'a> {
    label: &'a str,
    next: &'a [String],
    lines: Lines<'a>,
}

/// Each with its line of source.
type Lines<'a> = Vec<(&'a str, Option<u32>)>;

pub fn page(explanation: Explanation, source: &Source) -> Result<String> {
    let program = super::load(&explanation.executable)?;
    let data = Data {
        source: source.text().lines().collect(),
        stages: explanation.stages.iter().map(|stage| [stage.name, stage.about]).collect(),
        functions: explanation.functions.into_iter().map(|it| function(&it, &program)).collect(),
    };
    Ok(format!(
        include_str!("page.html"),
        title = html_escape::encode_text(&crate::system::text::harmless(source.path())),
        style = include_str!("page.css"),
        // Nothing in a user's program can then end the script.
        data = serde_json::to_string(&data).expect("it is plain data").replace('<', "\\u003c"),
        script = include_str!("page.js"),
    ))
}

fn function(history: &History, program: &Program) -> Box<RawValue> {
    let stay = |Stay { value, place, first, last }: &Stay| json!({ "value": value, "place": place, "first": first, "last": last });
    let outcome = history.outcome.as_ref();
    let assembly = outcome.map(|outcome| super::assembly(program, outcome));
    let versions = history.versions.iter().map(|(stage, blocks)| VersionData {
        stage: *stage,
        blocks: blocks.iter().map(block).collect(),
    });
    let data = FunctionData {
        name: &history.name,
        line: history.line,
        versions: versions.collect(),
        stays: outcome.map(|outcome| outcome.stays.iter().map(stay).collect()),
        assembly: assembly.as_deref().map(lines),
    };
    serde_json::value::to_raw_value(&data).expect("it is plain data")
}

fn block(block: &Block) -> BlockData<'_> {
    BlockData { label: &block.label, next: &block.successors, lines: lines(&block.lines) }
}

fn lines(lines: &[Line]) -> Lines<'_> {
    lines.iter().map(|line| (&line.text[..], line.source_line)).collect()
}
