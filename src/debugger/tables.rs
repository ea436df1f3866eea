//! The `tables` command: where the collector keeps its marks and forwarding addresses.

use super::reply::Reply;
use super::state::Debugger;
use crate::system::failure::{Result, refuse};
use crate::view::narrate::{self, Names, Notes};
use garter_runtime::abi::Address;
use garter_tracer::{Object, Snapshot, Table, TableEntry};
use serde_json::{Value, json};

/// What a panel's border and margins take of the screen.
const PANEL_COLUMNS: usize = 6;
const PANEL_ROWS: usize = 4;
const WIDEST_COLUMNS: usize = 74;

impl Debugger {
    pub(super) fn tables(&mut self) -> Result<Reply> {
        self.ensure_no_open_quiz()?;
        let now = self.snapshot();
        let notes = Notes::read(&now, self.selected_word(), self.view.focus_word(&now));
        let columns = usize::from(self.view.size.columns).saturating_sub(PANEL_COLUMNS);
        let rows = usize::from(self.view.size.rows).saturating_sub(PANEL_ROWS);
        let lines = narrate::table_lines(&now, &notes, columns.min(WIDEST_COLUMNS), rows);
        let plain = |line: narrate::Line| {
            line.into_iter().map(|(text, _)| text).collect::<String>().trim_end().to_string()
        };
        let mut lines: Vec<_> = lines.into_iter().map(plain).collect();
        if notes.window != now.heap() {
            let [from, to] =
                [notes.window.start, notes.window.end].map(|it| Names(&now).address(it));
            lines.push(format!(
                "This is the heap from {from} to {to}. Select an object to see its part."
            ));
        }
        Ok(Reply::Answer { text: lines.join("\n"), json: to_json(&now, &notes) })
    }

    pub(super) fn ensure_no_open_quiz(&self) -> Result<()> {
        if self.view.secret().is_some() {
            refuse!("that could give the quiz away: the next click answers it");
        }
        Ok(())
    }
}

fn to_json(now: &Snapshot, notes: &Notes) -> Value {
    let offset = |address: Address| now.encoding().offset(address).0;
    let name = |object: Option<Object>| object.map(|it| it.id.to_string());
    let word = |address| format!("{:#018x}", now.raw_word(address));
    let mut json = json!({
        "from": offset(notes.window.start),
        "to": offset(notes.window.end),
        "changed": notes.changed.map(|(object, _)| offset(object)),
    });
    for (table, entries) in &notes.tables {
        let entry = |entry: &TableEntry| {
            let object = notes.object_in(&entry.words);
            let mut json = json!({ "index": entry.index, "address": offset(entry.words.start), "name": name(object), "value": entry.raw });
            if table.kind == Table::Forwards {
                json["forward"] = now.forwarded_by(entry).map(offset).into();
            }
            json
        };
        let key = match table.kind {
            Table::Marks => "marks",
            Table::Forwards => "forwarding",
            Table::Lines => "lines",
        };
        json[key] = json!({
            "table": format!("{:#x}", table.start.0),
            "entry_bits": table.entry_bits,
            "entry_words": table.entry_words,
            "entries": entries.iter().filter(|it| it.raw != 0).map(entry).collect::<Value>(),
        });
    }
    if notes.in_gc_words {
        let gc_word = |&object: &Object| {
            let at = now.encoding().gc_word(object.address)?;
            let forward = now.forwarding_address(object).map(offset);
            Some(
                json!({ "address": offset(at), "name": name(Some(object)), "word": word(at), "marked": now.is_marked(object), "forward": forward }),
            )
        };
        json["gc_words"] = notes.objects.iter().filter_map(gc_word).collect();
    }
    if let Some(pointers) = &notes.forwarding_pointers {
        let pointer = |&(old, to): &(Address, Address)| json!({ "address": offset(old), "name": name(now.object_at(to)), "word": word(old), "forward": offset(to) });
        json["forwarding_pointers"] = pointers.iter().map(pointer).collect();
    }
    json
}
