//! What commands answer, as text for people and as JSON for programs.

use super::state::Debugger;
use super::wording::steps_text;
use crate::system::failure::Result;
use crate::view::narrate::{self, Names};
use garter_runtime::abi::Address;
use garter_tracer::{HeapGraph, Holder, Snapshot, Status, Step, Stream};
use serde::Serialize;
use serde_json::json;
use std::fmt::Write;
use std::num::NonZeroU64;

pub enum Reply {
    /// The position is the answer, with why a move stopped there if that is not obvious.
    Position(Option<String>),
    Restarted(Option<String>),
    Answer {
        text: String,
        json: serde_json::Value,
    },
    /// As `Answer`, for one that the screen now shows by itself.
    Shown {
        text: String,
        json: serde_json::Value,
    },
    /// Steps to go to, each with its bookmark's name and what happens there.
    Steps {
        title: String,
        entries: Vec<(String, Step, String)>,
        closing: String,
        json: serde_json::Value,
    },
    Dump(Box<Dump>),
    Quit,
}

/// In a collector of the user's own.
#[derive(Serialize)]
struct CollectorPlace {
    function: String,
    line: u32,
}

#[derive(Serialize)]
struct Place {
    step: u64,
    status: &'static str,
    function: Option<String>,
    line: Option<u32>,
    phase: Option<String>,
    collections: u64,
    r15: u64,
    instruction: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    collector: Option<CollectorPlace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<String>,
}

#[derive(Serialize)]
pub struct Dump {
    #[serde(flatten)]
    place: Place,
    rax: String,
    rip: String,
    heap_words: u64,
    output: String,
    /// From the start of a long output, of which only the end is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted_output_bytes: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    state: Vec<SlotDump>,
    frames: Vec<FrameDump>,
    objects: Vec<ObjectDump>,
}

#[derive(Serialize)]
struct FrameDump {
    function: String,
    line: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    inlined: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    collector: bool,
    slots: Vec<SlotDump>,
}

#[derive(Serialize)]
struct SlotDump {
    name: String,
    value: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    temporary: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    register: Option<&'static str>,
}

#[derive(Serialize)]
struct ObjectDump {
    address: u64,
    words: u64,
    fields: Vec<String>,
    marked: bool,
    forward: Option<u64>,
    reachable: bool,
    name: String,
    kind: &'static str,
}

impl Reply {
    pub fn message(text: String) -> Reply {
        Reply::keyed("message", text)
    }

    pub fn keyed(key: &str, text: String) -> Reply {
        Reply::Answer { json: json!({ key: text }), text }
    }
}

impl Debugger {
    /// One line.
    pub fn json(&mut self, reply: Reply) -> String {
        let line = match reply {
            Reply::Position(note) | Reply::Restarted(note) => {
                let note = self.with_verdict(note);
                serde_json::to_string(&Place::of(&self.snapshot(), note))
            }
            Reply::Answer { json, .. } | Reply::Shown { json, .. } | Reply::Steps { json, .. } => {
                serde_json::to_string(&json)
            }
            Reply::Dump(dump) => serde_json::to_string(&dump),
            Reply::Quit => serde_json::to_string(&json!({ "quit": true })),
        };
        line.expect("every key is a string")
    }

    pub fn text(&mut self, reply: Reply) -> String {
        match reply {
            Reply::Position(note) | Reply::Restarted(note) => {
                let note = self.with_verdict(note);
                let note = note.map_or(String::new(), |note| note + "\n");
                let place = Place::of(&self.snapshot(), None).text();
                format!("{note}{place}\n  {}", self.words())
            }
            Reply::Answer { text, .. } | Reply::Shown { text, .. } => text,
            Reply::Steps { title, entries, closing, .. } => {
                let lines = entries
                    .iter()
                    .zip(steps_text(&entries))
                    .map(|((name, ..), line)| format!("  {line} (goto {name})\n"));
                format!("The {title}:\n{}{closing}", lines.collect::<String>())
            }
            Reply::Dump(dump) => dump.text(),
            Reply::Quit => String::new(),
        }
    }

    /// What is said under the picture.
    fn words(&mut self) -> String {
        let analysis = self.analysis.if_quick(self.engine.timeline_mut(), &self.view);
        let (snapshot, view) = (self.snapshot(), &self.view);
        let graph = analysis.as_ref().map(|analysis| &*analysis.graph);
        let inspection = analysis.as_ref().and_then(|it| it.inspection.as_deref());
        let sentence = match (&view.card, &view.quiz, inspection) {
            (_, Some(quiz), _) => return quiz.text(),
            (Some(card), ..) => return card.words(),
            (.., Some(inspection)) if view.tells_why => narrate::why(Names(&snapshot), inspection),
            _ => graph.and_then(|graph| narrate::nepotism(&snapshot, graph, &[])).unwrap_or_else(
                || narrate::sentence(&snapshot, graph.filter(|_| !view.conceal_garbage)),
            ),
        };
        view.caption.iter().map(|caption| format!("{caption}\n  ")).collect::<String>() + &sentence
    }

    pub(super) fn dump(&mut self) -> Result<Reply> {
        let graph = self.analysis.wait(self.engine.timeline_mut(), &self.view)?.graph;
        Ok(Reply::Dump(Box::new(Dump::of(&self.snapshot(), &graph))))
    }
}

impl Place {
    fn of(snapshot: &Snapshot, note: Option<String>) -> Place {
        Place {
            step: snapshot.position().step,
            status: match snapshot.status() {
                Status::Stopped => "stopped",
                Status::Exited => "exited",
                Status::Failed => "failed",
            },
            function: snapshot
                .frames()
                .next()
                .map(|frame| snapshot.program.function(frame.function).name.clone()),
            line: snapshot.line().map(|line| line.number),
            phase: snapshot.phase_name(),
            collector: snapshot.collector_frames().next().map(|frame| CollectorPlace {
                function: snapshot.program.function(frame.function).name.clone(),
                line: frame.line(&snapshot.program).map_or(0, |line| line.number),
            }),
            collections: snapshot.collections(),
            r15: snapshot.encoding().heap_offset(snapshot.top()).unwrap_or(0),
            instruction: snapshot.position().instruction,
            note,
            report: snapshot.failure_report(),
        }
    }

    fn text(&self) -> String {
        let mut text = format!("step {}", self.step);
        text.extend((self.instruction > 0).then(|| {
            format!(" + {}", crate::system::text::counted(self.instruction, "instruction"))
        }));
        text.extend(
            self.function
                .as_ref()
                .zip(self.line)
                .map(|(function, line)| format!(", in {function} at line {line}")),
        );
        text.extend(
            self.collector
                .iter()
                .map(|it| format!(", in the collector's {} at line {}", it.function, it.line)),
        );
        text.extend(
            self.phase.as_ref().map(|phase| format!(", collection {}: {phase}", self.collections)),
        );
        text.extend((self.status != "stopped").then(|| format!(" ({})", self.status)));
        text
    }
}

impl Dump {
    fn of(snapshot: &Snapshot, graph: &HeapGraph) -> Dump {
        let (program, names) = (&snapshot.program, Names(snapshot));
        let offset = |address: Address| snapshot.encoding().offset(address).0;
        let frames = snapshot.all_frames().map(|frame| {
            let slots = frame.slots(program).into_iter().map(|slot| SlotDump {
                name: slot.holder.name(program),
                value: names.word_at(slot.address),
                temporary: matches!(slot.holder, Holder::Temporary(_)),
                register: program.register_name(slot.address),
            });
            let placeless = frame.placeless(program).map(|(variable, constant)| SlotDump {
                name: variable.name.clone(),
                value: constant
                    .map_or(narrate::OPTIMISED_OUT.into(), |constant| names.word(constant)),
                temporary: false,
                register: None,
            });
            let line = frame.line(program).map(|line| line.number);
            FrameDump {
                function: program.function(frame.function).name.clone(),
                line,
                collector: program.function(frame.function).is_collectors,
                inlined: frame.inlined_into(program).is_some(),
                slots: slots.chain(placeless).collect(),
            }
        });
        let objects = snapshot.objects().map(|object| ObjectDump {
            address: offset(object.address),
            words: object.shape.words(),
            fields: object.fields().map(|field| names.word_at(field)).collect(),
            marked: snapshot.is_marked(object),
            forward: snapshot.forwarding_address(object).map(offset),
            reachable: !object.has_moved && !graph.is_garbage(object),
            name: object.id.to_string(),
            kind: names.kind(object.shape),
        });
        Dump {
            place: Place::of(snapshot, None),
            rax: snapshot
                .result()
                .map_or_else(|| names.raw(snapshot.registers().rax), |value| names.word(value)),
            rip: format!("{:#x}", snapshot.registers().rip.0),
            heap_words: snapshot.heap_words(),
            output: snapshot.text_since(Stream::Output, 0),
            omitted_output_bytes: NonZeroU64::new(snapshot.kept_bytes(Stream::Output).start),
            state: snapshot
                .collector_state()
                .map(|(name, word)| SlotDump {
                    name: name.into(),
                    value: names.collector_word(word),
                    temporary: false,
                    register: None,
                })
                .collect(),
            frames: frames.collect(),
            objects: objects.collect(),
        }
    }

    fn text(&self) -> String {
        let mut text =
            format!("{}\nrax {}, r15 {:#04x}\n", self.place.text(), self.rax, self.place.r15);
        let state: Vec<_> =
            self.state.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
        text.extend((!state.is_empty()).then(|| format!("state: {}\n", state.join(", "))));
        for FrameDump { function, inlined, slots, .. } in &self.frames {
            let shown = |SlotDump { name, value, register, .. }: &SlotDump| {
                format!(
                    "{name} = {value}{}",
                    register.map_or(String::new(), |it| format!(" in {it}"))
                )
            };
            let (slots, kind) = (
                slots.iter().map(shown).collect::<Vec<_>>(),
                if *inlined { "inlined" } else { "frame" },
            );
            let _ = writeln!(text, "{kind} {function}: {}", slots.join(", "));
        }
        for ObjectDump { address, name, kind, fields, marked, forward, reachable, .. } in
            &self.objects
        {
            let _ = write!(text, "{address:#04x} {kind} {name}: {}", fields.join(" "));
            text.extend(marked.then_some(", marked"));
            text.extend(forward.map(|to| format!(", going to {to:#04x}")));
            text += if *reachable { "\n" } else { ", garbage\n" };
        }
        text
    }
}
