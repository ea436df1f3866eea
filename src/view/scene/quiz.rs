//! A question for the class, and how it is drawn under the picture.

use super::pen::{Pen, width};
use super::{Area, Ink, Role, Target, Wash};
use garter_runtime::abi::{Address, Value};
use garter_tracer::ObjectId;

/// Before a choice, for its tick or cross.
const MARK_COLUMNS: i32 = 2;
const WIDEST_PITCH: i32 = 56;

#[derive(Clone, Debug)]
pub struct Quiz {
    pub question: String,
    pub choices: Vec<Choice>,
    pub correct: usize,
    pub secret: Secret,
    pub is_answered: bool,
    /// What the class has answered, if the lecturer has said.
    pub chosen: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub text: String,
    /// Why it is right or wrong. It may be empty.
    pub reason: String,
}

/// What the screen must keep back until a quiz is answered. Output and `rax` always are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secret {
    Reachability,
    /// The word in this slot, and this pointer to this object wherever else it stands.
    Word {
        slot: Option<Address>,
        pointer: Option<(Value, ObjectId)>,
    },
    Nothing,
}

/// Under a card there may be room for larger letters than under the picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Print {
    Small,
    Large,
}

impl Quiz {
    /// Numbers, since letters name objects.
    pub fn label(&self, choice: usize) -> String {
        format!("{}) {}", choice + 1, self.choices[choice].text)
    }

    pub fn explanation(&self) -> &str {
        &self.choices[self.correct].reason
    }

    pub fn text(&self) -> String {
        if !self.is_answered {
            let labels = (0..self.choices.len()).map(|choice| self.label(choice));
            return labels.fold(self.question.clone(), |text, label| format!("{text}\n{label}"));
        }
        let answer = self.label(self.correct);
        format!("The answer is {}. {}", answer.trim_end_matches('.'), self.reason())
    }

    /// The rows that it takes, whether or not it is answered.
    pub(super) fn rows(&self, columns: i32, print: Print) -> i32 {
        let reasons = self.choices.iter().map(|it| print.rows(&it.reason, columns - 8));
        let choices = self.choice_rows(columns, print);
        print.rows(&self.question, columns) + choices + reasons.max().unwrap_or(1)
    }

    pub(super) fn draw(&self, pen: &mut Pen, print: Print) {
        let columns = pen.area.width;
        let (top, rest) = pen.area.split_top(print.rows(&self.question, columns));
        let (choices, below) = rest.split_top(self.choice_rows(columns, print));
        let [large, small] = match print {
            Print::Small => [Role::Sentence, Role::Label],
            Print::Large => [Role::Point; 2],
        };
        pen.wrapped(top, large, &self.question, Ink::Title.bold());
        let (across, mut y) = (self.abreast(columns, print), choices.y);
        let pitch = if across == 1 { columns } else { (columns / across).min(WIDEST_PITCH) };
        for index in 0..self.choices.len() {
            let (x, label) = (choices.x + index as i32 % across * pitch, self.label(index));
            let room = pitch - MARK_COLUMNS - 1;
            let rows = print.rows(&label, room).min(choices.bottom() - y);
            let area = Area::new(x + MARK_COLUMNS, y, room, rows);
            let (mark, style) = match (self.is_answered, index == self.correct) {
                (false, _) => ("", Ink::Text.bold()),
                (true, true) => ("✓", Ink::Good.bold().on(Wash::Changed)),
                (true, false) if self.chosen == Some(index) => ("✗", Ink::Bad.bold()),
                (true, false) => ("", Ink::Faint.into()),
            };
            pen.text(x, y, mark, style.ink.bold());
            pen.wrapped(area, small, &label, style);
            pen.target(area, Target::Choice(index));
            y += if (index as i32 + 1) % across == 0 { area.height } else { 0 };
        }
        if self.is_answered {
            pen.wrapped(below, small, &self.reason(), Ink::Text.into());
        }
    }

    /// Of the wrong choice that the class has made, and otherwise of the right one.
    fn reason(&self) -> String {
        let wrong =
            self.chosen.filter(|&it| it != self.correct && !self.choices[it].reason.is_empty());
        match wrong {
            Some(index) => format!("Not {}: {}", index + 1, self.choices[index].reason),
            None => self.explanation().into(),
        }
    }

    /// Two choices stand side by side if each has room.
    fn abreast(&self, columns: i32, print: Print) -> i32 {
        let room = print.letters((columns / 2).min(WIDEST_PITCH) - MARK_COLUMNS - 1);
        if (0..self.choices.len()).all(|it| width(&self.label(it)) <= room) { 2 } else { 1 }
    }

    fn choice_rows(&self, columns: i32, print: Print) -> i32 {
        let across = self.abreast(columns, print) as usize;
        let labels = (0..self.choices.len()).step_by(across).map(|it| self.label(it));
        labels.map(|label| print.rows(&label, columns - MARK_COLUMNS - 1)).sum()
    }
}

impl Print {
    fn letters(self, columns: i32) -> i32 {
        if self == Print::Large { columns * 3 / 5 } else { columns }
    }

    fn rows(self, text: &str, columns: i32) -> i32 {
        let lines = textwrap::wrap(text, self.letters(columns).max(1) as usize).len().max(1) as i32;
        if self == Print::Large { 2 * lines } else { lines }
    }
}
