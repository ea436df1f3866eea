//! Reads a lesson: a plain text file with one instruction to a line. Indented lines may go on from it.

use super::blocks;
use crate::recipe::demos::DEMOS;
use crate::recipe::{Flags, Origin, Recipe};
use crate::system::failure::{Failure, Result, refuse};
use crate::view::scene::{Body, Card, PaneName, Quiz, Zoom, pane_names};
use garter_compiler::Source;
use std::path::{Path, PathBuf};

/// An indented line that starts with one of these is an instruction, even after `say`.
const MAIN_VERBS: [&str; 7] = ["program", "demo", "title", "say", "ask", "step", "skip"];
const OTHER_VERBS: [&str; 11] = [
    "question",
    "points",
    "code",
    "note",
    "highlight",
    "panes",
    "zoom",
    "garbage",
    "why",
    "profile",
    "chart",
];

#[derive(Clone)]
pub struct Script {
    pub path: String,
    /// `None` if it is built in.
    pub file: Option<PathBuf>,
    /// From the command line.
    pub flags: Flags,
    /// Each with its line number.
    pub instructions: Vec<(usize, Instruction)>,
}

#[derive(Clone)]
pub enum Instruction {
    Open(Recipe),
    Card(Card),
    Say(String),
    Note(String),
    Ask(String),
    Question(Quiz),
    /// To a place, with a slide for every step on the way.
    Step(String),
    /// To a place, with a slide only there.
    Skip(String),
    Highlight(Vec<String>),
    /// `None` for the usual ones.
    Panes(Option<Vec<PaneName>>),
    Zoom(Option<Zoom>),
    ShowGarbage(bool),
    Why(String),
    /// Each of these two may have a heading of the lecturer's.
    Profile(String),
    Chart(String),
}

/// A line that is not blank, and its number.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl Script {
    pub fn read(path: &Path) -> Result<Script> {
        Ok(Script { file: Some(path.into()), ..Script::parse(&Source::read(path)?)? })
    }

    pub fn parse(source: &Source) -> Result<Script> {
        let lines = (1..).zip(source.text().lines()).map(|(number, text)| Line { number, text });
        let mut lines = lines.filter(|line| !line.text.trim().is_empty()).peekable();
        let mut instructions = Vec::new();
        while let Some(line) = lines.next() {
            if line.is_comment() {
                continue;
            }
            let belongs = |next: &Line| match line.verb() {
                _ if next.indent() == 0 => next.is_comment(),
                "say" => !MAIN_VERBS.contains(&next.verb()),
                "note" | "question" | "points" | "code" => next.indent() > line.indent(),
                _ => false,
            };
            let mut block: Vec<_> = std::iter::from_fn(|| lines.next_if(belongs)).collect();
            // In pseudocode, an indented comment is part of the slide.
            block.retain(|it| !it.is_comment() || (line.verb() == "code" && it.indent() > 0));
            match instruction(line, &block, Path::new(source.path())) {
                Ok(instruction) => instructions.push((line.number, instruction)),
                Err(failure) => refuse!("{}:{}: {}", source.path(), line.number, failure.message()),
            }
        }
        Ok(Script { path: source.path().into(), file: None, flags: Flags::default(), instructions })
    }

    /// Gives `flags` to each of its programs, in place of their own.
    pub fn with_flags(mut self, flags: Flags) -> Script {
        for (_, instruction) in &mut self.instructions {
            if let Instruction::Open(recipe) = instruction {
                recipe.flags = flags.clone().or(recipe.flags.clone());
            }
        }
        Script { flags, ..self }
    }

    /// The program that it starts with, if it names one before it needs one.
    pub fn first_program(&self) -> Option<&Recipe> {
        let mut instructions = self.instructions.iter().map(|(_, instruction)| instruction);
        match instructions.find(|instruction| instruction.needs_a_program())? {
            Instruction::Open(recipe) => Some(recipe),
            _ => None,
        }
    }
}

impl Instruction {
    pub(super) fn is_a_look(&self) -> bool {
        use Instruction::*;
        matches!(self, Highlight(_) | Panes(_) | Zoom(_) | ShowGarbage(_))
    }

    fn needs_a_program(&self) -> bool {
        use Instruction::*;
        !matches!(self, Card(_) | Question(_) | Note(_) | Panes(_) | Zoom(_) | ShowGarbage(_))
    }
}

impl<'a> Line<'a> {
    /// In columns, with a tab as four.
    pub fn indent(self) -> usize {
        let blanks = self.text.chars().take_while(|it| it.is_whitespace());
        blanks.map(|it| if it == '\t' { 4 } else { 1 }).sum()
    }

    fn verb(self) -> &'a str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    fn is_comment(self) -> bool {
        self.verb().starts_with('#')
    }
}

/// `block` is the lines that go on from `line`.
fn instruction(line: Line, block: &[Line], lesson: &Path) -> Result<Instruction> {
    let verb = line.verb();
    let rest = line.text.trim()[verb.len()..].trim();
    let paragraph =
        || block.iter().fold(rest.to_string(), |text, it| format!("{text} {}", it.text.trim()));
    let card = |body| Instruction::Card(Card { heading: rest.into(), body });
    let verbs = || MAIN_VERBS.into_iter().chain(OTHER_VERBS);
    let place = || match rest.strip_prefix("to ") {
        Some(place) => Ok(place.trim().to_string()),
        None => refuse!(
            "write `{verb} to PLACE`, as in `{verb} to mark`, `{verb} to line 3` or `{verb} to end`"
        ),
    };
    let open = |origin: fn(&str, &Path) -> Result<Origin>| {
        let (name, flags) = name_and_flags(rest)?;
        Ok(Instruction::Open(Recipe {
            origin: origin(&name, lesson)?,
            flags: flags.beside(lesson),
        }))
    };
    match verb {
        "profile" => Ok(Instruction::Profile(rest.into())),
        "chart" => Ok(Instruction::Chart(rest.into())),
        _ if verbs().any(|it| it == verb) && rest.is_empty() => {
            refuse!("`{verb}` needs something after it")
        }
        "program" => open(|name, lesson| Ok(Origin::File(lesson.with_file_name("").join(name)))),
        "demo" => open(|name, _| demo(name)),
        "title" => Ok(card(Body::Nothing)),
        "points" => blocks::points(block).map(card),
        "code" => blocks::code(block).map(card),
        "question" => blocks::question(rest, block).map(Instruction::Question),
        "say" => Ok(Instruction::Say(paragraph())),
        "note" => Ok(Instruction::Note(paragraph())),
        "why" => Ok(Instruction::Why(rest.into())),
        "highlight" => {
            let names = rest.split(',').map(str::trim).filter(|it| !it.is_empty() && rest != "off");
            Ok(Instruction::Highlight(names.map(String::from).collect()))
        }
        "panes" if rest == "usual" => Ok(Instruction::Panes(None)),
        "panes" => panes(rest).map(Some).map(Instruction::Panes),
        "zoom" => {
            Zoom::named(rest).map(Instruction::Zoom).map_err(|why| Failure::Usage(why.into()))
        }
        "garbage" if ["shown", "hidden"].contains(&rest) => {
            Ok(Instruction::ShowGarbage(rest == "shown"))
        }
        "garbage" => refuse!("write `garbage shown` or `garbage hidden`"),
        "ask" => Ok(Instruction::Ask(rest.into())),
        "step" => place().map(Instruction::Step),
        "skip" => place().map(Instruction::Skip),
        _ => refuse!("`{verb}` is not one of {}", verbs().collect::<Vec<_>>().join(", ")),
    }
}

fn panes(names: &str) -> Result<Vec<PaneName>> {
    let pane = |name: &str| match pane_names().find(|pane| pane.0 == name) {
        Some(pane) => Ok(pane),
        None => refuse!(
            "there is no pane `{name}`: write `usual`, or some of {}",
            pane_names().map(|pane| pane.0).collect::<Vec<_>>().join(", ")
        ),
    };
    names.split([',', ' ', '\t']).filter(|name| !name.is_empty()).map(pane).collect()
}

/// A file's name may have spaces even without quotes. It then runs up to the first flag.
fn name_and_flags(text: &str) -> Result<(String, Flags)> {
    if text.starts_with(['"', '\'', '“'])
        && let [name, flags @ ..] = &Flags::words_of(text)?[..]
    {
        return Ok((name.clone(), Flags::parse(flags.iter().map(String::as_str))?));
    }
    let mut gaps = text.match_indices([' ', '\t']).map(|(at, _)| at);
    let end = gaps.find(|&at| Flags::is_start_of_flag(&text[at + 1..])).unwrap_or(text.len());
    Ok((text[..end].trim().replace("\\ ", " "), Flags::parse_line(&text[end..])?))
}

fn demo(name: &str) -> Result<Origin> {
    match DEMOS.iter().find(|demo| demo.name == name && !demo.is_lesson()) {
        Some(demo) => Ok(Origin::Demo(demo)),
        None => refuse!("there is no demo program called `{name}`"),
    }
}
