//! The commands that set, delete and list breakpoints and watchpoints.

use super::mistakes::target_text;
use super::reply::Reply;
use super::state::Debugger;
use super::wording::breakpoint_title;
use crate::engine::{Breakpoint, BreakpointId, BreakpointKind};
use crate::system::failure::Result;
use crate::system::text::counted;
use serde_json::json;

impl Debugger {
    pub(super) fn add_breakpoint(
        &mut self,
        kind: BreakpointKind,
        specification: &str,
    ) -> Result<Reply> {
        let added = self.engine.add_breakpoint(kind, specification)?;
        Ok(Reply::Answer { text: format!("{}.", breakpoint_title(added)), json: json_of(added) })
    }

    pub(super) fn toggle_breakpoint(&mut self, specification: &str) -> Result<Reply> {
        match self.engine.breakpoint_like(specification)? {
            Some(id) => self.delete_breakpoint(Some(id)),
            None => self.add_breakpoint(BreakpointKind::Break, specification),
        }
    }

    pub(super) fn delete_breakpoint(&mut self, id: Option<BreakpointId>) -> Result<Reply> {
        let deleted = self.engine.delete_breakpoints(id)?;
        let text = match &deleted[..] {
            [only] => format!("{} is deleted.", breakpoint_title(only)),
            _ => format!("Deleted {}.", counted(deleted.len() as u64, "breakpoint")),
        };
        let ids: Vec<_> = deleted.iter().map(|set| set.id.0).collect();
        Ok(Reply::Answer { text, json: json!({ "deleted": ids }) })
    }

    pub(super) fn list_breakpoints(&self) -> Reply {
        let all = self.engine.breakpoints().all();
        let lines: Vec<_> = all.iter().map(breakpoint_title).collect();
        let text =
            if lines.is_empty() { "There are no breakpoints.".into() } else { lines.join("\n") };
        Reply::Answer {
            text,
            json: json!({ "breakpoints": all.iter().map(json_of).collect::<Vec<_>>() }),
        }
    }
}

fn json_of(breakpoint: &Breakpoint) -> serde_json::Value {
    let condition = breakpoint.condition.as_ref().map(|condition| &condition.text);
    let on = target_text(breakpoint.target());
    json!({ "breakpoint": breakpoint.id.0, "on": on, "condition": condition })
}
