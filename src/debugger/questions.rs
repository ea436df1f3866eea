//! The commands that ask about the heap: `why`, `history`, `profile` and `frontier`.

use super::reply::Reply;
use super::state::Debugger;
use super::wording::joined;
use crate::engine::{self, Life, LifeEvent, LineUsage};
use crate::system::failure::{Result, refuse};
use crate::system::text::{counted, grouped};
use crate::view::narrate::{self, Names};
use crate::view::scene::Selection;
use garter_runtime::abi::Address;
use garter_tracer::{Encoding, History, Incident, Link, Object};
use serde_json::json;

/// The most moves, lines or rounds that an answer lists. It says how many it leaves out.
const LISTED: usize = 40;
const QUOTED_CHARACTERS: usize = 28;

impl Debugger {
    pub(super) fn why(&mut self, target: Option<&str>) -> Result<Reply> {
        let object = self.choose_object(target)?;
        let inspection = self.analysis.wait(self.engine.timeline_mut(), &self.view)?.inspection;
        let Some(inspection) = inspection else {
            refuse!("{} was allocated during this collection", object.id)
        };
        let snapshot = self.snapshot();
        let (names, encoding) = (Names(&snapshot), snapshot.encoding());
        let root = inspection
            .path
            .first()
            .and_then(|(link, _)| if let Link::Root(root) = link { Some(*root) } else { None });
        let text = format!(
            "{}\n{}",
            narrate::verdict(names, &inspection),
            narrate::dependants(names, &inspection).join("\n")
        );
        let json = json!({
            "name": object.id.to_string(),
            "address": encoding.heap_offset(object.address),
            "reachable": root.is_some(),
            "root": root.map(|root| root.slot.map_or("rax".into(), |slot| names.root(root.frame, slot))),
            "function": root.map(|root| &snapshot.program.function(root.frame.function).name),
            "path": inspection.path.iter().map(|(_, object)| encoding.heap_offset(object.address)).collect::<Vec<_>>(),
            "omitted": inspection.gap.map_or(0, |(_, links)| links),
            "referrers": inspection.referrer_count,
            "retained_words": inspection.retained.words,
            "text": text,
        });
        Ok(Reply::Shown { text, json })
    }

    pub(super) fn history(&mut self, target: Option<&str>) -> Result<Reply> {
        self.engine.ensure_histories()?;
        let object = self.choose_object(target)?;
        let Life { history, bookmarked } = self.engine.history(object, LISTED)?;
        let History { born, is_older, moves, unreachable, freed, searched_to } = history;
        let snapshot = self.snapshot();
        let encoding = snapshot.encoding();
        let entry = |(event, incident): (LifeEvent, Incident)| {
            (event.bookmark(), incident.step, event_text(encoding, event, incident, is_older))
        };
        let entries = bookmarked.into_iter().map(entry).collect();

        let until = searched_to.map_or("the end".into(), |step| {
            format!("step {}, where the search stopped", grouped(step))
        });
        let closing = match (unreachable, freed) {
            (_, Some(_)) => None,
            (Some(_), None) => Some(format!("It is still not freed at {until}.")),
            (None, None) => Some(format!("It is still reachable at {until}.")),
        };
        let omission = (moves.len() > LISTED).then(|| {
            let (all, omitted) = (grouped(moves.len() as u64), grouped((moves.len() - LISTED) as u64));
            format!("Of its {all} moves, the list leaves out {omitted} before the last; --json has them all.")
        });
        let closing = joined(omission, closing).unwrap_or_default();
        let incident = |incident: Incident| json!({ "step": incident.step, "line": incident.line, "collection": incident.collections, "address": encoding.heap_offset(incident.address) });
        let moved = |(from, moved): &(Address, Incident)| json!({ "step": moved.step, "collection": moved.collections, "from": encoding.heap_offset(*from), "to": encoding.heap_offset(moved.address) });
        let json = json!({
            "name": object.id.to_string(),
            "born": (!is_older).then(|| incident(born)),
            "moves": moves.iter().map(moved).collect::<Vec<_>>(),
            "last_reachable": unreachable.map(|lost| lost.step - 1),
            "unreachable": unreachable.map(incident),
            "freed": freed.map(incident),
            "searched_to": searched_to,
        });
        Ok(Reply::Steps {
            title: format!("history of {}", Names(&snapshot).object(object)),
            entries,
            closing,
            json,
        })
    }

    pub(super) fn profile(&mut self) -> Result<Reply> {
        let graph = self.analysis.wait(self.engine.timeline_mut(), &self.view)?.graph;
        let (program, source) = (self.engine.timeline().program(), &self.listing.source);
        let lines = engine::profile(&graph, program);

        let mut text =
            format!("{:>12} {:>11} {:>13}  line", "live words", "objects", "garbage words");
        for LineUsage { line, live, garbage } in lines.iter().take(LISTED) {
            let code = program.text(source.line_span(*line)).trim();
            let cut = if code.chars().count() > QUOTED_CHARACTERS { "…" } else { "" };
            text += &format!(
                "\n{:>12} {:>11} {:>13}  {line}: {code:.QUOTED_CHARACTERS$}{cut}",
                grouped(live.words),
                grouped(live.objects),
                grouped(garbage.words)
            );
        }
        if let Some(rest @ [_, ..]) = lines.get(LISTED..) {
            let sum = |part: fn(&LineUsage) -> u64| grouped(rest.iter().map(part).sum());
            text += &format!(
                "\n{:>12} {:>11} {:>13}  … and {}",
                sum(|usage| usage.live.words),
                sum(|usage| usage.live.objects),
                sum(|usage| usage.garbage.words),
                counted(rest.len() as u64, "more line")
            );
        }
        let rows = lines.iter().map(|LineUsage { line, live, garbage }| {
            json!({ "line": line, "live_words": live.words, "live_objects": live.objects, "garbage_words": garbage.words, "garbage_objects": garbage.objects })
        });
        Ok(Reply::Answer {
            text: if lines.is_empty() { "The heap is empty.".into() } else { text },
            json: json!({ "profile": rows.collect::<Vec<_>>() }),
        })
    }

    /// Shows the search after `round` rounds. With none given, it shows the start, and lists
    /// the first rounds and the last, which alone says what is garbage.
    pub(super) fn frontier(&mut self, round: Option<u64>) -> Result<Reply> {
        let graph = self.analysis.wait(self.engine.timeline_mut(), &self.view)?.graph;
        let first = round.unwrap_or(0).min(graph.round_count().into()) as u32;
        self.view.frontier = Some(first);
        let last = if round.is_some() { first } else { graph.round_count() };
        let omitted = (last - first).saturating_sub(LISTED as u32);
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        for round in (first..last).take(LISTED).chain([last]) {
            if round == last && omitted > 0 {
                lines.push(format!(
                    "… {} left out: `frontier N` shows round N.",
                    counted(omitted.into(), "more round")
                ));
            }
            let [p, r] = [true, false].map(|in_p| {
                graph
                    .frontier(round, in_p)
                    .take(LISTED)
                    .map(|object| object.id.to_string())
                    .collect::<Vec<_>>()
            });
            let [p_size, r_size] = graph.frontier_sizes(round);
            lines.push(narrate::frontier(&graph, round));
            rows.push(json!({
                "round": round,
                "p": p,
                "r": r,
                "p_size": p_size,
                "r_size": r_size,
                "p_omitted": p_size.saturating_sub(p.len() as u64),
                "r_omitted": r_size.saturating_sub(r.len() as u64),
            }));
        }
        Ok(Reply::Shown {
            text: lines.join("\n"),
            json: json!({ "rounds": graph.round_count(), "frontiers": rows, "omitted": omitted }),
        })
    }

    /// Selects the object that `target` is, points to or names; with none given, keeps the selection.
    fn choose_object(&mut self, target: Option<&str>) -> Result<Object> {
        let object = match target {
            Some(text) => self.engine.find_object(text)?,
            None => match self.selected_word() {
                Some(word) => self.engine.object_around(word)?,
                None => refuse!(
                    "say which object, as in `why 0x21`, `why l` or `why A`, or select one with Tab"
                ),
            },
        };
        self.view.selected = Some(Selection::of(&self.snapshot(), object.address));
        self.view.heap_scroll = None;
        Ok(object)
    }
}

/// With `is_older`, the object was born before the recording began.
fn event_text(encoding: &Encoding, event: LifeEvent, incident: Incident, is_older: bool) -> String {
    let (Incident { line, collections, .. }, at) = (incident, encoding.offset(incident.address));
    match event {
        LifeEvent::Born if is_older => format!("at {at} already, when the recording begins"),
        LifeEvent::Born => format!("allocated on line {line}, at {at}"),
        LifeEvent::Moved { from, .. } => {
            format!("moved from {} to {at} by collection {collections}", encoding.offset(from))
        }
        LifeEvent::Lost => format!("unreachable from here on, at line {line}"),
        LifeEvent::Freed => format!("freed by collection {collections}"),
    }
}
