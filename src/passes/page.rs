//! The passes as one web page. The data goes in as JSON, and `page.js` draws one function at a time.

use crate::failure::Result;
use garter_compiler::Source;
use garter_compiler::explain::{Block, Explanation, History, Line, Stay};
use garter_tracer::Program;
use serde_json::{Value, json};

pub fn page(explanation: &Explanation, source: &Source) -> Result<String> {
    let program = super::load(&explanation.executable)?;
    let data = json!({
        "source": source.text().lines().collect::<Vec<_>>(),
        "stages": explanation.stages.iter().map(|stage| [stage.name, stage.about]).collect::<Vec<_>>(),
        "functions": explanation.functions.iter().map(|it| function(it, &program)).collect::<Vec<_>>(),
    });
    Ok(format!(
        include_str!("page.html"),
        title = html_escape::encode_text(&crate::narrate::harmless(source.path())),
        style = include_str!("page.css"),
        // Nothing in a user's program can then end the script.
        data = data.to_string().replace('<', "\\u003c"),
        script = include_str!("page.js"),
    ))
}

fn function(history: &History, program: &Program) -> Value {
    let block = |Block { label, successors, lines: own }: &Block| json!({ "label": label, "next": successors, "lines": lines(own) });
    let version = |(stage, blocks): &(usize, Vec<Block>)| json!({ "stage": stage, "blocks": blocks.iter().map(block).collect::<Value>() });
    let stay = |Stay { value, place, first, last }: &Stay| json!({ "value": value, "place": place, "first": first, "last": last });
    let outcome = history.outcome.as_ref();
    json!({
        "name": history.name,
        "line": history.line,
        "versions": history.versions.iter().map(version).collect::<Value>(),
        "stays": outcome.map(|outcome| outcome.stays.iter().map(stay).collect::<Value>()),
        "assembly": outcome.map(|outcome| lines(&super::assembly(program, outcome))),
    })
}

fn lines(lines: &[Line]) -> Value {
    lines.iter().map(|line| json!([line.text, line.source_line])).collect()
}
