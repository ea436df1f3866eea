//! The `print` command: an expression's value, with whatever the user should know about it.

use super::evaluate::*;
use super::{Debugger, Reply};
use crate::system::failure::Result;
use crate::view::narrate::{self, Names};
use garter_runtime::abi::{Header, Phase};
use garter_tracer::{Frame, HeapGraph, Sighting, Snapshot, Variable};
use serde_json::json;

const PRINTED_BYTES: usize = 1 << 20;

impl Debugger {
    pub(super) fn print(&mut self, text: &str) -> Result<Reply> {
        let (now, name) = (self.snapshot(), text.trim_start_matches('$'));
        let variable = find_variable(&now, name);
        let is_raw = |register: &str| {
            register == name && variable.is_none() && (name != "rax" || now.result().is_none())
        };
        if let Some((_, shown)) =
            narrate::registers(&now).into_iter().find(|(register, _)| is_raw(register))
        {
            return Ok(Reply::Answer {
                text: format!("{text} = {shown}"),
                json: json!({ "value": shown }),
            });
        }
        if let Some((.., Sighting::OptimisedOut)) = variable {
            let json = json!({ "value": narrate::OPTIMISED_OUT, "optimised_out": true });
            return Ok(Reply::Answer {
                text: format!("{text} is {}: {WHY_OPTIMISED_OUT}", narrate::OPTIMISED_OUT),
                json,
            });
        }
        let expression = Expression::parse(text)?;
        let subject = self.subject_of(&expression)?;
        let (value, by_meaning) =
            (expression.value(&subject)?, subject.position() != now.position());
        let is_header = Header(value.0).kind().is_some();
        let shown = if is_header {
            Names(&now).collector_word(value)
        } else {
            subject.show(value, PRINTED_BYTES)
        };
        let warning = value.heap_target().filter(|_| !is_header).and_then(|target| {
            match subject.object_at(target) {
                None => Some(format!(
                    "but no object starts at {}: those are stray words",
                    narrate::address(target)
                )),
                Some(_)
                    if matches!(now.phase(), Some(Phase::Redirect | Phase::Compact))
                        && !by_meaning =>
                {
                    Some("as memory stands, halfway through a collection".into())
                }
                Some(_) => None,
            }
        });

        let outer = variable.filter(|(frame, ..)| Some(*frame) != now.all_frames().next());
        let mut said = text.to_string();
        said.extend(
            outer.map(|(frame, ..)| format!(" (in {})", now.program.function(frame.function).name)),
        );
        let word = match variable {
            Some((.., Sighting::At(address))) => Names(&now).word_at(address),
            _ => Names(&subject).word(value),
        };
        said.extend(
            value
                .heap_target()
                .filter(|_| word != text && !is_header)
                .map(|_| format!(" = {word}")),
        );
        said += &format!(" = {shown}");
        said.extend(warning.as_ref().map(|warning| format!(", {warning}")));
        let mut json = json!({ "value": shown });
        warning.into_iter().for_each(|warning| json["warning"] = warning.into());
        Ok(Reply::Answer { text: said, json })
    }

    /// The state that `expression` is about. Halfway through a collection, a variable means what it
    /// did before. An address means what is there.
    pub(super) fn subject_of(&mut self, expression: &Expression) -> Result<Snapshot> {
        let now = self.snapshot();
        let truth = HeapGraph::position_for(&now);
        let is_collectors = |(frame, variable, _): (Frame, &Variable, _)| {
            now.program.function(frame.function).is_collectors || variable.fixed_address().is_some()
        };
        let by_meaning = truth != now.position()
            && !expression.text.contains("0x")
            && !expression.text.contains("r15")
            && !expression
                .names()
                .any(|name| name == "peek" || find_variable(&now, name).is_some_and(is_collectors));
        Ok(if by_meaning { self.timeline.snapshot_at(truth.step)? } else { now })
    }
}
