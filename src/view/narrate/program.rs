//! Sentences for the program's own steps.

use super::names::Names;
use crate::system::text::counted;
use garter_runtime::abi::{Address, Kind, StepKind, StepSite, Value};
use garter_tracer::{Frame, HeapGraph, Holder, Role, Snapshot};

/// The most variables that one sentence lists.
const LISTED: usize = 4;

pub struct Step {
    pub kind: StepKind,
    pub site: StepSite,
    pub value: Value,
    pub slot: Address,
    pub old: Value,
}

impl Step {
    pub fn sentence(&self, snapshot: &Snapshot, graph: Option<&HeapGraph>) -> String {
        let names = Names(snapshot);
        let Some(frame) = snapshot.all_frames().next() else { return String::new() };
        let in_collector = snapshot.in_runtime();
        let function = &snapshot.program.function(frame.function).name;
        let (text, subject) = (names.quote(self.site.span), names.quote(self.site.subject));
        let value = || {
            if in_collector && snapshot.heap_target(self.value).is_none()
                || snapshot.encoding().header(self.value).is_some()
            {
                names.collector_value(self.value)
            } else {
                names.value(self.value)
            }
        };
        let host = frame
            .inlined_into(&snapshot.program)
            .map(|host| &snapshot.program.function(host.function).name);
        let is_optimised = snapshot.program.is_optimised() && !in_collector;
        match self.kind {
            StepKind::Bind if in_collector => format!("{subject} is {}.", value()),
            StepKind::LetResult if in_collector => format!("{text} is {}.", value()),
            StepKind::Return if in_collector => format!("{function} returns {}.", value()),
            StepKind::Call if in_collector => {
                format!("The collector's {function} is called{}.", arguments(names, frame))
            }
            StepKind::Assign if in_collector => format!(
                "{subject} was {}, and is now {}.",
                names.collector_value(self.old),
                value()
            ),
            StepKind::Bind if is_optimised => match snapshot.program.register_name(self.slot) {
                Some(register) => {
                    format!("{subject} is now {}, and is kept in {register}.", value())
                }
                None if self.slot.0 == 0 => {
                    format!("{subject} is the constant {}, so it is kept nowhere.", value())
                }
                None => format!("{subject} is now {}, and is kept on the stack.", value()),
            },
            StepKind::LetResult if is_optimised => {
                format!("{} That ends the let.", self.outcome(names, &text))
            }
            StepKind::Call if is_optimised => format!(
                "{function} starts{}.{}",
                arguments(names, frame),
                host.map_or(String::new(), |host| format!(
                    " It is inlined into {host}, so there is no call and no new frame."
                ))
            ),
            StepKind::Return if let Some(host) = host => {
                format!("{function} gives {}, and {host} goes on.", value())
            }
            StepKind::Start => format!(
                "The program is about to start. The heap has {}, all free, and r15 points at the first.",
                counted(snapshot.heap_words(), "word")
            ),
            StepKind::Bind => match snapshot.target_of(self.value) {
                Some(object) => format!(
                    "{subject} goes on the stack. It holds {}, a pointer to {} at {}.",
                    names.word(self.value),
                    names.object(object),
                    names.address(object.address)
                ),
                None => format!("{subject} goes on the stack, holding {}.", value()),
            },
            StepKind::LetResult => format!(
                "{} That ends the let, so {}.",
                self.outcome(names, &text),
                leaving(snapshot, frame)
            ),
            StepKind::Invoke => format!("Next comes the call {text}, whose arguments are ready."),
            StepKind::Call => format!(
                "{function} is called{}, and gets a new frame on the stack.",
                arguments(names, frame)
            ),
            StepKind::Return => format!(
                "{function} returns {} in rax. Its frame will go, and its roots with it.",
                value()
            ),
            StepKind::Then => format!("{text} holds, so the first branch is taken."),
            StepKind::Else if self.site.covers.range().is_empty() => {
                format!("{text} does not hold, so the branch is skipped.")
            }
            StepKind::Else => format!("{text} does not hold, so the else branch is taken."),
            StepKind::Repeat if text == "loop" => "The loop starts a round.".into(),
            StepKind::Repeat => format!("{text} holds, so the loop starts a round."),
            StepKind::Leave if !subject.is_empty() => {
                format!("{text} leaves the loop.")
            }
            StepKind::Leave => format!("{text} does not hold, so the loop is over."),
            StepKind::Allocate => self.allocation(names),
            StepKind::Store => {
                let owner = snapshot
                    .object_around(self.slot)
                    .map_or(String::new(), |owner| format!(", in {},", names.object(owner)));
                format!(
                    "Cell {}{owner} held {} and now holds {}.{}",
                    names.address(self.slot),
                    names.word(self.old),
                    value(),
                    self.loss(names, graph)
                )
            }
            StepKind::Assign => format!(
                "{subject} held {} and now holds {}.{}",
                names.word(self.old),
                value(),
                self.loss(names, graph)
            ),
            StepKind::Elided => format!("{text} is optimised out: the program can do without it."),
            StepKind::Print => format!("The program prints {}.", snapshot.show(self.value, 100)),
            StepKind::End
                if snapshot.program.collector.skips_redirecting && snapshot.collections() > 0 =>
            {
                format!(
                    "The program ends with {}, which cannot be trusted: its pointers were never redirected.",
                    snapshot.show(self.value, 24)
                )
            }
            StepKind::End if snapshot.heap_target(self.value).is_some() => {
                format!(
                    "The program is done. rax holds {}, which prints as {}.",
                    names.word(self.value),
                    snapshot.show(self.value, 80)
                )
            }
            StepKind::End => format!("The program is done. Its result, in rax, is {}.", value()),
        }
    }

    fn outcome(&self, names: Names, text: &str) -> String {
        if text == names.word(self.value) {
            format!("The value is {text}.")
        } else {
            format!("{text} is {}.", names.value(self.value))
        }
    }

    fn allocation(&self, names: Names) -> String {
        let snapshot = names.0;
        let Some(object) = snapshot.target_of(self.value) else {
            return String::new();
        };
        let captures = (0..object.shape.length).map_while(|index| names.field_name(object, index));
        let purpose = match object.shape.kind {
            Kind::Closure => format!(", capturing {}", list(captures)),
            Kind::Box => format!(", since closures share {} and it is assigned", list(captures)),
            Kind::Tuple | Kind::String => String::new(),
        };
        let slots = snapshot.frames().take(LISTED).flat_map(|frame| frame.slots(&snapshot.program));
        let mut stale = slots.filter(|slot| {
            !snapshot.program.is_optimised()
                && snapshot.value_at(slot.address) == Some(self.value)
                && matches!(slot.holder, Holder::Variable(_))
        });
        if let Some(name) = stale.next().map(|slot| slot.holder.name(&snapshot.program)) {
            return format!(
                "New {} goes at {}. But {name} was left pointing there, so now it reads the wrong object!",
                names.object(object),
                names.address(object.address)
            );
        }
        format!(
            "New {} takes {} at {}{purpose}. r15 moves on to {}, and rax holds the tagged pointer {}.",
            names.object(object),
            counted(object.shape.words(), "word"),
            names.address(object.address),
            names.address(snapshot.top()),
            names.word(self.value),
        )
    }

    /// Says so if the word that was overwritten was the last way to its object.
    fn loss(&self, names: Names, graph: Option<&HeapGraph>) -> String {
        let lost = graph
            .and_then(|graph| graph.target_of(self.old).filter(|&object| graph.is_garbage(object)));
        lost.map_or(String::new(), |object| {
            format!(" Nothing reaches {} any more.", names.object(object))
        })
    }
}

fn arguments(names: Names, frame: Frame) -> String {
    let slots = frame.slots(&names.0.program).into_iter().filter_map(|slot| match slot.holder {
        Holder::Variable(variable) if variable.role != Role::Closure => {
            Some(format!("{} = {}", variable.name, names.word_at(slot.address)))
        }
        _ => None,
    });
    let constants = frame.placeless(&names.0.program);
    let constants =
        constants.filter_map(|(it, value)| Some(format!("{} = {}", it.name, names.word(value?))));
    Some(list(slots.chain(constants)))
        .filter(|list| !list.is_empty())
        .map_or(String::new(), |list| format!(" with {list}"))
}

/// The variables whose scope ends soonest.
fn leaving(snapshot: &Snapshot, frame: Frame) -> String {
    let ending: Vec<_> =
        frame.variables(&snapshot.program).filter(|it| it.role == Role::Local).collect();
    let end = ending.iter().map(|variable| variable.scope[0].end).min();
    let ending: Vec<_> = ending
        .into_iter()
        .filter(|variable| Some(variable.scope[0].end) == end)
        .map(|variable| variable.name.clone())
        .collect();
    match ending.len() {
        0 => "its scope is over".into(),
        1 => format!("{} is about to leave the stack", ending[0]),
        _ => format!("{} are about to leave the stack", list(ending.into_iter())),
    }
}

/// "a", "a and b", "a, b and c".
fn list(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.take(LISTED + 1).collect();
    if let Some(extra) = items.get_mut(LISTED) {
        *extra = "more".into();
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
