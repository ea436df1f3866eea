//! Questions for a class, made from the real state. Wrong choices are the usual mistakes.

use super::reply::Reply;
use super::state::Debugger;
use crate::engine::{Expression, find_variable, finish_collection};
use crate::system::failure::{Result, refuse};
use crate::view::narrate::Names;
use crate::view::scene::{Quiz, Secret};
use garter_runtime::abi::Phase;
use garter_tracer::{Object, ObjectId, Snapshot};

const CHOICES: usize = 4;
/// More objects than this make no question that a class could answer.
const MOST_OBJECTS: usize = 40;
/// Of more objects than this, the addresses are too long for a choice, so it gives their names.
const MOST_ADDRESSES: usize = 6;
const SHOWN_BYTES: usize = 34;

/// The right answer comes first, then the wrong ones, most tempting first.
struct Draft {
    question: String,
    answers: Vec<String>,
    explanation: String,
    secret: Secret,
}

impl Debugger {
    /// `topic` is `garbage`, `live`, a variable, or a pointer such as `0x21`.
    pub(super) fn quiz(&mut self, topic: &str) -> Result<Reply> {
        let draft = match topic {
            "garbage" | "live" => self.about_reachability(topic == "live")?,
            _ if topic.starts_with("0x") => self.about_address(topic)?,
            _ => self.about_variable(topic)?,
        };
        let mut choices: Vec<String> = Vec::new();
        for answer in draft.answers {
            choices
                .extend((!choices.contains(&answer) && choices.len() < CHOICES).then_some(answer));
        }
        // The same question always has the same order, and its answer is not always in one place.
        let correct =
            (draft.question.len() + self.snapshot().position().step as usize) % choices.len();
        choices.rotate_right(correct);
        let quiz = Quiz {
            question: draft.question,
            choices,
            correct,
            explanation: draft.explanation,
            secret: draft.secret,
            is_answered: false,
        };
        let json = serde_json::json!({ "question": quiz.question, "choices": quiz.choices, "correct": correct, "explanation": quiz.explanation });
        let text = quiz.text();
        (self.view.quiz, self.view.selected, self.view.frontier) = (Some(quiz), None, None);
        Ok(Reply::Shown { text, json })
    }

    fn about_reachability(&mut self, asks_live: bool) -> Result<Draft> {
        let graph = self.analysis.wait(self.engine.timeline_mut(), &self.view)?.graph;
        let snapshot = self.snapshot();
        let objects: Vec<_> = snapshot.objects().take(MOST_OBJECTS + 1).collect();
        if !(1..=MOST_OBJECTS).contains(&objects.len()) {
            refuse!("that question needs from 1 to {MOST_OBJECTS} objects in the heap");
        }
        let choice = |is_live: &dyn Fn(Object) -> bool| {
            let chosen: Vec<_> =
                objects.iter().filter(|&&object| is_live(object) == asks_live).collect();
            match chosen.len() {
                0 => "none of them".into(),
                count if count == objects.len() => "all of them".into(),
                _ if objects.len() > MOST_ADDRESSES => {
                    runs_of_names(chosen.iter().map(|it| it.id).collect())
                }
                _ => chosen
                    .iter()
                    .map(|it| Names(&snapshot).address(it.address))
                    .collect::<Vec<_>>()
                    .join(", "),
            }
        };
        let is_pointed_to =
            |object| graph.inspect(object).is_some_and(|inspection| inspection.referrer_count > 0);
        let answers = vec![
            choice(&|object| !graph.is_garbage(object)),
            choice(&|object| graph.round_of(object) == Some(1)),
            choice(&is_pointed_to),
            choice(&|object| graph.is_garbage(object)),
            choice(&|_| true),
            choice(&|_| false),
        ];
        Ok(Draft {
            question: format!("Which objects are {}?", if asks_live { "live" } else { "garbage" }),
            answers,
            explanation:
                "An object is live exactly when a path of pointers leads to it from the stack."
                    .into(),
            secret: Secret::Reachability,
        })
    }

    fn about_variable(&mut self, name: &str) -> Result<Draft> {
        let now = self.snapshot();
        let Some((_, _, slot)) = find_variable(&now, name) else {
            refuse!(
                "a quiz is about `garbage`, `live`, a pointer such as 0x21, or a variable in scope, which `{name}` is not"
            )
        };
        let is_collecting = now.phase().is_some_and(|phase| phase != Phase::Done);
        let after = if is_collecting { self.collection_end()? } else { now.clone() };
        let before = self.collection_start(&now)?;
        let value_in = |snapshot: &Snapshot| {
            find_variable(snapshot, name).and_then(|(.., at)| snapshot.value_at(at.address()?))
        };
        let (value, names) = (value_in(&after).unwrap_or(after.encoding().nil), Names(&after));
        let old = before.as_ref().and_then(value_in).filter(|&old| now.heap_target(old).is_some());

        let mut answers = vec![names.word(value)];
        let explanation = match now.heap_target(value) {
            Some(target) => {
                answers.extend(old.map(|old| names.word(old)));
                answers.push(names.address(target));
                answers
                    .extend(old.and_then(|old| now.heap_target(old)).map(|old| names.address(old)));
                answers.extend(
                    after
                        .object_at(target)
                        .and_then(|object| object.fields().next())
                        .map(|field| names.word_at(field)),
                );
                answers.push(names.word(now.encoding().retarget(value, target.plus_words(1))));
                format!(
                    "{name} points to {} at {}, and a pointer is its address plus its tag.",
                    names.object_at(target),
                    names.address(target)
                )
            }
            None => {
                let number = now.encoding().as_number(value).unwrap_or(0);
                answers.extend([
                    (value.0 as i64).to_string(),
                    format!("{:#04x}", number.unsigned_abs() | 1),
                    (number / 2).to_string(),
                    "false".into(),
                    "nil".into(),
                ]);
                format!("{name} is not a pointer, so no collection changes it.")
            }
        };
        let question = if is_collecting {
            format!("What will {name} hold when this collection is done?")
        } else {
            format!("What does {name} hold?")
        };
        // Until its root is redirected, the slot shows the old value, which is part of the question.
        let secret = slot
            .address()
            .filter(|_| value_in(&now) == Some(value))
            .map_or(Secret::Nothing, Secret::Slot);
        Ok(Draft { question, answers, explanation, secret })
    }

    fn about_address(&mut self, pointer: &str) -> Result<Draft> {
        let now = self.snapshot();
        let value = Expression::parse(pointer)?.value(&now)?;
        let Some(object) = now
            .target_of(value)
            .filter(|object| now.encoding().pointer(object.address, object.shape) == value)
        else {
            refuse!("{pointer} is not a pointer to an object at this step")
        };
        let names = Names(&now);
        let fields: Vec<_> =
            object.fields().take(CHOICES).filter_map(|field| now.value_at(field)).collect();
        let mut answers = vec![now.show(value, SHOWN_BYTES)];
        answers.extend(
            self.collection_start(&now)?
                .map(|before| before.show(value, SHOWN_BYTES))
                .filter(|shown| !shown.contains('<')),
        );
        answers.push(format!(
            "({})",
            fields.iter().map(|&field| names.word(field)).collect::<Vec<_>>().join(", ")
        ));
        answers.extend(fields.iter().rev().map(|&field| now.show(field, SHOWN_BYTES)));
        answers.push(crate::system::text::grouped(value.0 - now.heap_word(0).0));
        Ok(Draft {
            question: format!("What does {pointer} print?"),
            answers,
            explanation: format!(
                "Take off the tag to find {} at {}, then follow each pointer in it.",
                names.object(object),
                names.address(object.address)
            ),
            secret: Secret::Nothing,
        })
    }

    /// As the latest collection began, if there has been one.
    fn collection_start(&mut self, now: &Snapshot) -> Result<Option<Snapshot>> {
        let step = now.collection_step();
        Ok((now.collections() > 0)
            .then(|| self.engine.timeline_mut().snapshot_at(step))
            .transpose()?)
    }

    fn collection_end(&mut self) -> Result<Snapshot> {
        let end = self.engine.look_elsewhere(|timeline| {
            Ok(finish_collection(timeline)?.then(|| timeline.snapshot()))
        })?;
        match end {
            Some(end) => Ok(end),
            None => refuse!("the recording ends before this collection does"),
        }
    }
}

/// As in `A C–F K`.
fn runs_of_names(mut ids: Vec<ObjectId>) -> String {
    ids.sort();
    let runs = ids.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| match run {
        [first, _, .., last] => format!("{first}–{last}"),
        _ => run.iter().map(ObjectId::to_string).collect::<Vec<_>>().join(" "),
    });
    runs.collect::<Vec<_>>().join(" ")
}
