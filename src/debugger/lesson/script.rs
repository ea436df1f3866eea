//! Reads a lesson: a plain text file with one instruction to a line.

use crate::recipe::demos::DEMOS;
use crate::recipe::{Flags, Origin, Recipe};
use crate::system::failure::{Result, refuse};
use garter_compiler::Source;
use std::path::Path;

const VERBS: [&str; 7] = ["program", "demo", "title", "say", "ask", "step", "skip"];

pub struct Script {
    pub path: String,
    /// Each with its line number.
    pub instructions: Vec<(usize, Instruction)>,
}

pub enum Instruction {
    Open(Recipe),
    Title(String),
    Say(String),
    Ask(String),
    /// To a place, with a slide for every step on the way.
    Step(String),
    /// To a place, with a slide only there.
    Skip(String),
}

impl Script {
    pub fn parse(source: &Source) -> Result<Script> {
        let mut instructions = Vec::new();
        for (number, line) in (1..).zip(source.text().lines()) {
            let is_continuation = line.starts_with([' ', '\t'])
                && !VERBS.contains(&line.split_whitespace().next().unwrap_or_default());
            match (line.trim(), instructions.last_mut()) {
                (line, _) if line.is_empty() || line.starts_with('#') => {}
                (more, Some((_, Instruction::Say(text)))) if is_continuation => {
                    *text += &format!(" {more}")
                }
                (line, _) => match instruction(line, Path::new(source.path())) {
                    Ok(instruction) => instructions.push((number, instruction)),
                    Err(failure) => refuse!("{}:{number}: {}", source.path(), failure.message()),
                },
            }
        }
        Ok(Script { path: source.path().into(), instructions })
    }

    /// The program that it starts with, if it names one before it needs one.
    pub fn first_program(&self) -> Option<&Recipe> {
        match self
            .instructions
            .iter()
            .map(|(_, instruction)| instruction)
            .find(|instruction| !matches!(instruction, Instruction::Title(_)))?
        {
            Instruction::Open(recipe) => Some(recipe),
            _ => None,
        }
    }
}

fn instruction(line: &str, lesson: &Path) -> Result<Instruction> {
    let (verb, rest) =
        line.split_once(char::is_whitespace).map_or((line, ""), |(verb, rest)| (verb, rest.trim()));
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
        _ if VERBS.contains(&verb) && rest.is_empty() => {
            refuse!("`{verb}` needs something after it")
        }
        "program" => open(|name, lesson| Ok(Origin::File(lesson.with_file_name("").join(name)))),
        "demo" => open(|name, _| demo(name)),
        "title" => Ok(Instruction::Title(rest.into())),
        "say" => Ok(Instruction::Say(rest.into())),
        "ask" => Ok(Instruction::Ask(rest.into())),
        "step" => place().map(Instruction::Step),
        "skip" => place().map(Instruction::Skip),
        _ => refuse!("`{verb}` is not one of {}", VERBS.join(", ")),
    }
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
