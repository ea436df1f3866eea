//! The cards that a lesson makes from the run itself.

use crate::debugger::state::Debugger;
use crate::engine;
use crate::system::failure::Result;
use crate::system::text::{counted, grouped};
use crate::view::scene::{Body, Card, Ink};

const MOST_ROWS: usize = 7;
const BAR_COLUMNS: u64 = 36;
const QUOTED_CHARACTERS: usize = 62;

/// For each line that allocates, its code and a bar of its live words and its garbage.
pub fn profile(debugger: &mut Debugger, heading: &str) -> Result<Card> {
    let graph = debugger.analysis.wait(debugger.engine.timeline_mut(), &debugger.view)?.graph;
    let (program, source) = (debugger.engine.timeline().program(), &debugger.listing.source);
    let usage = engine::profile(&graph, program);
    let most = usage.iter().map(|it| it.live.words + it.garbage.words).max().unwrap_or(0).max(1);
    let bar = |glyph: &str, words: u64| glyph.repeat((words * BAR_COLUMNS).div_ceil(most) as usize);
    let mut lines = Vec::new();
    for engine::LineUsage { line, live, garbage } in usage.iter().take(MOST_ROWS) {
        let code = program.text(source.line_span(*line)).trim();
        let cut = if code.chars().count() > QUOTED_CHARACTERS { "…" } else { "" };
        lines.push(vec![
            (format!("{line:>3}  "), Ink::Dim.into()),
            (format!("{code:.QUOTED_CHARACTERS$}{cut}"), Ink::Text.into()),
        ]);
        let remark = format!(", {} garbage", grouped(garbage.words));
        lines.push(vec![
            (format!("     {}", bar("█", live.words)), Ink::Good.into()),
            (bar("░", garbage.words), Ink::Dim.into()),
            (format!(" {} live", counted(live.words, "word")), Ink::Good.bold()),
            (if garbage.words > 0 { remark } else { String::new() }, Ink::Dim.into()),
        ]);
    }
    let remark = match usage.len() {
        0 => Some("The heap is empty.".into()),
        1..=MOST_ROWS => None,
        count => Some(format!("     and {}", counted((count - MOST_ROWS) as u64, "more line"))),
    };
    lines.extend(remark.map(|it| vec![(it, Ink::Dim.into())]));
    Ok(Card {
        heading: or(heading, "The heap, by the line that allocated it"),
        body: Body::Code(lines),
    })
}

pub fn chart(debugger: &mut Debugger, heading: &str) -> Result<Card> {
    let mut chart = debugger.live_words_chart()?;
    let heading = or(heading, &std::mem::take(&mut chart.title));
    Ok(Card { heading, body: Body::Chart(chart) })
}

fn or(heading: &str, usual: &str) -> String {
    if heading.is_empty() { usual } else { heading }.into()
}
