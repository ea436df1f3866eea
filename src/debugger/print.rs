//! The `print` command: words for a register, or for an expression's value.

use super::mistakes::WHY_OPTIMISED_OUT;
use super::reply::Reply;
use super::state::Debugger;
use crate::engine::{Caveat, Evaluation, Printed, find_variable};
use crate::system::failure::Result;
use crate::view::narrate::{self, Names};
use garter_tracer::Snapshot;
use serde_json::json;

const PRINTED_BYTES: usize = 1 << 20;

impl Debugger {
    pub(super) fn print(&mut self, text: &str) -> Result<Reply> {
        let now = self.snapshot();
        if let Some(shown) = raw_register(&now, text.trim_start_matches('$')) {
            return Ok(Reply::Answer {
                text: format!("{text} = {shown}"),
                json: json!({ "value": shown }),
            });
        }
        Ok(match self.engine.evaluate(text)? {
            Evaluation::Known(printed) => value_reply(text, &printed, &now),
            Evaluation::OptimisedOut => Reply::Answer {
                text: format!("{text} is {}: {WHY_OPTIMISED_OUT}", narrate::OPTIMISED_OUT),
                json: json!({ "value": narrate::OPTIMISED_OUT, "optimised_out": true }),
            },
        })
    }
}

/// The register called `name`, unless a variable has that name or it holds one of the program's values.
fn raw_register(now: &Snapshot, name: &str) -> Option<String> {
    let (_, shown) = narrate::registers(now).into_iter().find(|(register, _)| *register == name)?;
    let is_raw = find_variable(now, name).is_none() && (name != "rax" || now.result().is_none());
    is_raw.then_some(shown)
}

fn value_reply(text: &str, printed: &Printed, now: &Snapshot) -> Reply {
    let Printed { value, ref subject, is_header, slot, outer_function, caveat } = *printed;
    let shown = if is_header {
        Names(now).collector_word(value)
    } else {
        subject.show(value, PRINTED_BYTES)
    };
    let word = slot.map_or_else(|| Names(subject).word(value), |slot| Names(now).word_at(slot));
    let warning = caveat.map(|caveat| match caveat {
        Caveat::NoObjectAt(target) => {
            format!("but no object starts at {target}: those are stray words")
        }
        Caveat::HalfCollected => "as memory stands, halfway through a collection".into(),
    });

    let mut said = text.to_string();
    said.extend(outer_function.map(|id| format!(" (in {})", now.program.function(id).name)));
    said.extend(
        now.heap_target(value).filter(|_| word != text && !is_header).map(|_| format!(" = {word}")),
    );
    said += &format!(" = {shown}");
    said.extend(warning.as_ref().map(|warning| format!(", {warning}")));
    let mut json = json!({ "value": shown });
    warning.into_iter().for_each(|warning| json["warning"] = warning.into());
    Reply::Answer { text: said, json }
}
