//! Questions for a class, made from the real state. Wrong choices are the usual mistakes.

use super::reply::Reply;
use super::state::Debugger;
use crate::engine::{Expression, find_variable, finish_collection};
use crate::system::failure::{Result, refuse};
use crate::view::narrate::Names;
use crate::view::scene::{Choice, Quiz, Secret};
use garter_runtime::abi::Phase;
use garter_tracer::{HeapGraph, Link, Object, ObjectId, Snapshot};

const CHOICES: usize = 4;
/// More objects than this make no question that a class could answer.
const MOST_OBJECTS: usize = 40;
const SHOWN_BYTES: usize = 34;

/// The right answer comes first, then the wrong ones, most tempting first.
struct Draft {
    question: String,
    answers: Vec<Choice>,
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
        let mut choices: Vec<Choice> = Vec::new();
        for answer in draft.answers {
            let is_new = choices.iter().all(|choice| choice.text != answer.text);
            choices.extend((is_new && choices.len() < CHOICES).then_some(answer));
        }
        // The same question always has the same order, and its answer is not always in one place.
        let correct =
            (draft.question.len() + self.snapshot().position().step as usize) % choices.len();
        choices.rotate_right(correct);
        let Draft { question, secret, .. } = draft;
        let quiz = Quiz { question, choices, correct, secret, is_answered: false, chosen: None };
        let json = serde_json::json!({
            "question": quiz.question,
            "choices": quiz.choices.iter().map(|it| &it.text).collect::<Vec<_>>(),
            "correct": correct,
            "explanation": quiz.explanation(),
            "reasons": quiz.choices.iter().map(|it| &it.reason).collect::<Vec<_>>(),
        });
        let text = quiz.text();
        (self.view.quiz, self.view.selected, self.view.frontier) = (Some(quiz), None, None);
        Ok(Reply::Shown { text, json })
    }

    pub(super) fn answer(&mut self, choice: usize) -> Result<Reply> {
        let Some(quiz) = &mut self.view.quiz else { refuse!("no question is being asked") };
        if choice >= quiz.choices.len() {
            refuse!("the choices are 1 to {}", quiz.choices.len());
        }
        (quiz.is_answered, quiz.chosen) = (true, Some(choice));
        let json = serde_json::json!({ "right": choice == quiz.correct, "reason": quiz.choices[choice].reason });
        Ok(Reply::Shown { text: quiz.text(), json })
    }

    fn about_reachability(&mut self, asks_live: bool) -> Result<Draft> {
        let graph = self.analysis.wait(self.engine.timeline_mut(), &self.view)?.graph;
        let snapshot = self.snapshot();
        let objects: Vec<_> =
            snapshot.objects().filter(|it| !it.has_moved).take(MOST_OBJECTS + 1).collect();
        if !(1..=MOST_OBJECTS).contains(&objects.len()) {
            refuse!("that question needs from 1 to {MOST_OBJECTS} objects in the heap");
        }
        let choice = |is_live: &dyn Fn(Object) -> bool| {
            let chosen = objects.iter().filter(|&&object| is_live(object) == asks_live);
            let chosen: Vec<_> = chosen.map(|object| object.id).collect();
            let text = match chosen.len() {
                0 => "none of them".into(),
                count if count == objects.len() => "all of them".into(),
                _ => runs_of_names(chosen),
            };
            let misjudged = objects.iter().find(|&&it| is_live(it) == graph.is_garbage(it));
            let reason = misjudged.map_or(
                "An object is live exactly when a path of pointers leads to it from the stack."
                    .into(),
                |&object| standing(&graph, object),
            );
            Choice { text, reason }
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

        let target = after.target_of(value);
        let answers = match target {
            Some(object) => {
                let (it, at) = (names.object(object), names.address(object.address));
                let verb = if is_collecting { "will point" } else { "points" };
                let right = format!(
                    "{name} {verb} to {it} at {at}, and a pointer is its address plus its tag."
                );
                let was = old.and_then(|old| now.heap_target(old));
                let past = now.encoding().retarget(value, object.address.plus_words(1));
                [
                    answer(Some(names.word(value)), &right),
                    answer(
                        old.map(|it| names.word(it)),
                        &format!("That is from before {it} moved. Every root is redirected."),
                    ),
                    answer(
                        Some(at),
                        &format!("That is the address of {it}. A pointer has a tag too."),
                    ),
                    answer(
                        was.map(|it| names.address(it)),
                        &format!("That is where {it} was, and it has no tag."),
                    ),
                    answer(
                        object.fields().next().map(|it| names.word_at(it)),
                        &format!("That is the first field of {it}, and not a pointer to it."),
                    ),
                    answer(
                        Some(names.word(past)),
                        &format!("That is a word past the start of {it}."),
                    ),
                ]
            }
            None => {
                let number = now.encoding().as_number(value).unwrap_or(0);
                let right = format!("{name} is not a pointer, so no collection changes it.");
                let wrong = format!("Nothing has stored that in {name}.");
                [
                    answer(Some(names.word(value)), &right),
                    answer(
                        Some((value.0 as i64).to_string()),
                        "Those are the word's bits, with its tag.",
                    ),
                    answer(
                        Some(format!("{:#04x}", number.unsigned_abs() | 1)),
                        &format!("{name} is not a pointer."),
                    ),
                    answer(Some((number / 2).to_string()), &wrong),
                    answer(Some("false".into()), &wrong),
                    answer(Some("nil".into()), &wrong),
                ]
            }
        };
        let question = if is_collecting {
            format!("What will {name} hold when this collection is done?")
        } else {
            format!("What does {name} hold?")
        };
        // Until its root is redirected, the slot shows the old value, which is part of the question.
        let slot = slot.address().filter(|_| value_in(&now) == Some(value));
        let secret = Secret::Word { slot, pointer: target.map(|object| (value, object.id)) };
        Ok(Draft { question, answers: answers.into_iter().flatten().collect(), secret })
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
        let (it, at) = (names.object(object), names.address(object.address));
        let before = self.collection_start(&now)?.map(|before| before.show(value, SHOWN_BYTES));
        let words: Vec<_> = fields.iter().map(|&field| names.word(field)).collect();
        let mut answers = vec![
            answer(
                Some(now.show(value, SHOWN_BYTES)),
                &format!("Take off the tag to find {it} at {at}, then follow each pointer in it."),
            ),
            answer(
                before.filter(|shown| !shown.contains('<')),
                &format!("That is what was at {at} before the collection."),
            ),
            answer(
                Some(format!("({})", words.join(", "))),
                &format!("Those are the words of {it}. Printing follows its pointers."),
            ),
        ];
        let one_field = format!("That is only one field of {it}.");
        answers.extend(
            fields
                .iter()
                .rev()
                .map(|&field| answer(Some(now.show(field, SHOWN_BYTES)), &one_field)),
        );
        let bits = crate::system::text::grouped(value.0 - now.heap_word(0).0);
        answers
            .push(answer(Some(bits), "Its tag says that the word is a pointer, and not a number."));
        Ok(Draft {
            question: format!("What does {pointer} print?"),
            answers: answers.into_iter().flatten().collect(),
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

fn answer(text: Option<String>, reason: &str) -> Option<Choice> {
    Some(Choice { text: text?, reason: reason.into() })
}

/// Why `object` is live, or is garbage.
fn standing(graph: &HeapGraph, object: Object) -> String {
    let (id, then) = (object.id, graph.recall(object).unwrap_or(object));
    let is_pointed_to = || graph.inspect(then).is_some_and(|it| it.referrer_count > 0);
    match graph.reached_by(then) {
        Some(Link::Root(_)) => format!("{id} is live, because a root points to it."),
        Some(Link::Field { owner, .. }) => {
            format!("{id} is live, because {} is live and points to it.", owner.id)
        }
        None if !graph.is_garbage(object) => format!("{id} is live: it has only just been made."),
        None if is_pointed_to() => format!("{id} is garbage, because only garbage points to it."),
        None => format!("{id} is garbage, because nothing points to it."),
    }
}

/// As in `A, C–F, K`.
fn runs_of_names(mut ids: Vec<ObjectId>) -> String {
    ids.sort();
    let runs = ids.chunk_by(|a, b| a.0 + 1 == b.0).map(|run| match run {
        [first, _, _, .., last] => format!("{first}–{last}"),
        _ => run.iter().map(ObjectId::to_string).collect::<Vec<_>>().join(", "),
    });
    runs.collect::<Vec<_>>().join(", ")
}
