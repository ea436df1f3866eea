//! The `memory` command: raw words of the heap or of a side table, and what they mean.

use super::reply::Reply;
use super::state::Debugger;
use crate::engine::Expression;
use crate::system::failure::{Result, refuse};
use crate::system::text::counted;
use crate::view::narrate::{self, Names};
use garter_runtime::abi::Address;
use garter_tracer::Snapshot;
use serde_json::json;

const USUAL_WORDS: u64 = 16;
const MOST_WORDS: u64 = 512;

impl Debugger {
    pub(super) fn memory(&mut self, argument: &str) -> Result<Reply> {
        self.ensure_no_open_quiz()?;
        let (now, (place, count)) = (self.snapshot(), place_and_count(argument)?);
        let start = match place {
            "" => around(&now, self.selected_word().unwrap_or(self.view.focus_word(&now))),
            _ => self.engine.find_word(place)?,
        };
        let is_there = |word: &Address| now.heap().contains(word) || now.table_at(*word).is_some();
        let words = Vec::from_iter((0..count).map(|it| start.plus_words(it)).take_while(is_there));
        let Some(&last) = words.last() else {
            let [start, end] = [start, now.heap().end].map(|it| Names(&now).address(it));
            refuse!("there is no word at {start}: the heap ends at {end}")
        };

        let objects = Vec::from_iter(now.objects_between(start, last.plus_words(1)));
        let zones =
            if now.is_in_heap(start) { now.zones(start..last.plus_words(1)) } else { Vec::new() };
        let label = |word| match now.is_in_heap(word) {
            true => Names(&now).address(word),
            false => format!("{:#x}", word.0),
        };
        let (mut lines, mut rows) = (Vec::new(), Vec::new());
        for &word in &words {
            let owner = objects.iter().copied().find(|it| (it.address..it.end()).contains(&word));
            let raw = format!("{:#018x}", now.raw_word(word));
            let meaning = narrate::word_meaning(&now, word, owner, &zones);
            lines.push(format!("{:>1$}  {raw}  {meaning}", label(word), label(last).len()));
            rows.push(json!({
                "address": now.encoding().heap_offset(word),
                "real_address": format!("{:#x}", word.0),
                "word": raw,
                "name": owner.map(|it| it.id.to_string()),
                "meaning": meaning,
            }));
        }
        lines.push(format!(
            "The heap has {}, and its 0x00 is the real address {:#x}.",
            counted(now.heap_words(), "word"),
            now.heap().start.0
        ));
        Ok(Reply::Answer { text: lines.join("\n"), json: json!({ "words": rows }) })
    }
}

/// A last word that is no part of the expression is the count, as in `r15 - 16 4`.
fn place_and_count(argument: &str) -> Result<(&str, u64)> {
    let is_expression = |text| Expression::parse(text).is_ok();
    match argument.rsplit_once(char::is_whitespace) {
        Some((place, count)) if is_expression(place) && !is_expression(argument) => {
            match count.parse() {
                Ok(count @ 1..=MOST_WORDS) => Ok((place.trim_end(), count)),
                _ => refuse!("`{count}` is not a number of words from 1 to {MOST_WORDS}"),
            }
        }
        _ => Ok((argument, USUAL_WORDS)),
    }
}

/// The first of the usual number of words, with `centre` among them.
fn around(now: &Snapshot, centre: Address) -> Address {
    let first = centre.words_from(now.heap_word(0)).saturating_sub(USUAL_WORDS / 2);
    now.heap_word(first.min(now.heap_words().saturating_sub(USUAL_WORDS)))
}
