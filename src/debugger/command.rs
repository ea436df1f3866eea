//! The debugger's commands. One table drives parsing, completion, help and the manual.

use crate::engine::{BreakpointId, Move, unquoted};
use crate::system::failure::{Failure, Result, refuse};
use crate::view::scene::Size;
use garter_tracer::Direction::{self, Backward, Forward};
use garter_tracer::Step;
use std::{path::PathBuf, str::FromStr};

#[derive(Clone, Debug)]
pub enum Command {
    Move(Move, Direction),
    /// As a clicker does: through a quiz, a search's rounds or a lesson's slides, and otherwise by steps.
    Click(u64, Direction),
    Where,
    Break(String),
    /// Deletes this breakpoint if there is one, and otherwise sets it.
    Toggle(String),
    Watch(String),
    Delete(Option<BreakpointId>),
    Breakpoints,
    Bookmark(Option<String>),
    Print(String),
    Why(Option<String>),
    History(Option<String>),
    Profile,
    /// Shows or hides it; with neither, whichever it is not.
    Graph(Option<bool>),
    Frontier(Option<u64>),
    Tables,
    Memory(String),
    Dump,
    Screen(Option<Size>),
    Screenshot(PathBuf),
    Record(Option<PathBuf>),
    Quiz(String),
    /// Reveals a quiz's answer, given the class's choice, from 0.
    Answer(usize),
    /// Returns to the lesson.
    Lesson,
    Notes,
    Edit(Option<Document>),
    Set(String, String),
    Reload,
    Help,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Document {
    Program,
    Collector,
    Lesson,
}

pub struct Entry {
    /// The first is the proper name.
    pub names: &'static [&'static str],
    pub argument: &'static str,
    pub about: &'static str,
    parse: fn(&str) -> Result<Command>,
}

macro_rules! entries {
    ($([$($name:literal),+] $argument:literal $about:literal => $parse:expr;)*) => {
        &[$(Entry { names: &[$($name),+], argument: $argument, about: $about, parse: $parse }),*]
    };
}

pub const COMMANDS: &[Entry] = entries! {
    ["step", "s"] "[N]" "go forward N steps" => |n| forward(Move::Steps(count(n)?));
    ["back"] "[N]" "go back N steps" => |n| Ok(Command::Move(Move::Steps(count(n)?), Backward));
    ["click"] "[N]" "as step, but through quizzes and lessons" => |n| Ok(Command::Click(count(n)?, Forward));
    ["next", "n"] "[N]" "step over calls and collections" => |n| forward(Move::Next(count(n)?));
    ["finish", "f"] "" "leave this call or collection" => |_| forward(Move::Finish);
    ["stepi", "si"] "[N]" "run N machine instructions" => |n| forward(Move::Instructions(count(n)?));
    ["phase"] "[N]" "go to the next GC phase" => |n| forward(Move::Phase(count(n)?));
    ["continue", "c"] "[N]" "run to a breakpoint, or the end" => |n| forward(Move::Continue(count(n)?));
    ["goto"] "N|start|end|BOOKMARK" "go there, ignoring breakpoints" => |place| forward(destination(place));
    ["break", "b"] "PLACE [if CONDITION]" "stop at a LINE, FUNCTION, PHASE, alloc or gc" => |text| Ok(Command::Break(text.into()));
    ["watch"] "ADDRESS|VARIABLE" "stop when it changes" => |text| Ok(Command::Watch(text.into()));
    ["delete", "d"] "[N]" "delete breakpoint N, or all" => |n| Ok(Command::Delete(optional(n).map(count).transpose()?.map(BreakpointId)));
    ["breakpoints", "info"] "" "list the breakpoints" => |_| Ok(Command::Breakpoints);
    ["bookmark"] "[NAME]" "remember this step" => bookmark;
    ["print", "p"] "EXPRESSION" "show a variable, a register, or 0x21" => |text| Ok(Command::Print(text.into()));
    ["why"] "[OBJECT]" "a shortest path from a root, or garbage" => |text| Ok(Command::Why(optional(text).map(String::from)));
    ["history"] "[OBJECT]" "born, moved, last reachable, freed" => |text| Ok(Command::History(optional(text).map(String::from)));
    ["frontier"] "[ROUND]" "the search for what is reachable" => |n| Ok(Command::Frontier(optional(n).map(count).transpose()?));
    ["profile"] "" "the heap by allocating line" => |_| Ok(Command::Profile);
    ["tables"] "" "where marks and forwarding addresses are" => |_| Ok(Command::Tables);
    ["memory", "x"] "[ADDRESS] [WORDS]" "raw words and their meanings, at most 512" => |text| Ok(Command::Memory(text.into()));
    ["graph"] "[on|off]" "show or hide the objects as a graph" => graph;
    ["where", "bt"] "" "say where the program is" => |_| Ok(Command::Where);
    ["dump"] "" "list the frames and the objects" => |_| Ok(Command::Dump);
    ["screen"] "[COLUMNSxROWS]" "print the frame as plain text" => screen;
    ["screenshot"] "FILE" "save the frame in any export format" => |path| Ok(Command::Screenshot(unquoted(path)?.into()));
    ["record"] "[FILE]" "write the whole run to a .gtrace file" => |path| Ok(Command::Record(optional(&unquoted(path)?).map(PathBuf::from)));
    ["quiz"] "garbage|live|NAME|0x21" "ask the class; the next click answers" => |topic| Ok(Command::Quiz(topic.into()));
    ["answer"] "N" "give the class's answer; so does a digit" => |n| Ok(Command::Answer((count(n)? as usize).wrapping_sub(1)));
    ["lesson"] "" "return to the lesson after a what-if" => |_| Ok(Command::Lesson);
    ["notes"] "" "show or hide the lecturer's notes" => |_| Ok(Command::Notes);
    ["edit"] "[WHAT]" "program, collector or lesson, in $EDITOR" => edit;
    ["set"] "NAME VALUE" "heap, gc, layout, input; theme, garbage, zoom" => set;
    ["reload"] "" "read the file again and restart" => |_| Ok(Command::Reload);
    ["help"] "" "list the commands" => |_| Ok(Command::Help);
    ["quit", "q"] "" "leave" => |_| Ok(Command::Quit);
};

impl FromStr for Command {
    type Err = Failure;

    fn from_str(line: &str) -> Result<Command> {
        let (word, argument) = first_word(line.trim().trim_start_matches(':'));
        let name = word.strip_prefix("reverse-").unwrap_or(word);
        let Some(entry) = COMMANDS.iter().find(|entry| entry.names.contains(&name)) else {
            match garter_compiler::nearest(name, COMMANDS.iter().map(|entry| entry.names[0])) {
                Some(meant) => refuse!("there is no command `{word}`: did you mean `{meant}`?"),
                None => refuse!("there is no command `{word}`: `help` lists them"),
            }
        };
        let is_required = !entry.argument.is_empty() && !entry.argument.starts_with('[');
        if (argument.is_empty() && is_required)
            || (!argument.is_empty() && entry.argument.is_empty() && name != "info")
        {
            refuse!("usage: {}", entry.usage());
        }
        match (entry.parse)(argument)? {
            command if name == word => Ok(command),
            Command::Move(movement, Forward) if name != "goto" => {
                Ok(Command::Move(movement, Backward))
            }
            Command::Click(count, Forward) => Ok(Command::Click(count, Backward)),
            _ => refuse!("`{name}` has no reverse"),
        }
    }
}

impl Entry {
    pub fn usage(&self) -> String {
        format!("{} {}", self.names[0], self.argument).trim_end().into()
    }
}

pub fn help() -> String {
    let lines = COMMANDS.iter().map(|entry| format!("{:28}{}\n", entry.usage(), entry.about));
    lines.collect::<String>() + "Each move also runs backwards, as in reverse-continue."
}

pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

fn forward(movement: Move) -> Result<Command> {
    Ok(Command::Move(movement, Forward))
}

fn optional(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// Steps are shown with commas, so they may be typed with them.
fn number(text: &str) -> Option<u64> {
    text.replace([',', '_'], "").parse().ok()
}

fn count(text: &str) -> Result<u64> {
    match optional(text).map_or(Some(1), number) {
        Some(count) => Ok(count),
        None => refuse!("`{text}` is not a whole number"),
    }
}

fn bookmark(name: &str) -> Result<Command> {
    if !matches!(destination(name), Move::ToBookmark(_)) {
        refuse!("`{name}` already means a step: choose another name");
    }
    Ok(Command::Bookmark(optional(name).map(String::from)))
}

pub(super) fn destination(place: &str) -> Move {
    match place {
        "start" => Move::ToStart,
        "end" => Move::To(Step::MAX),
        _ => number(place).map_or_else(|| Move::ToBookmark(place.into()), Move::To),
    }
}

fn graph(argument: &str) -> Result<Command> {
    match argument {
        "" => Ok(Command::Graph(None)),
        "on" | "off" => Ok(Command::Graph(Some(argument == "on"))),
        _ => refuse!("usage: graph [on|off]"),
    }
}

fn edit(argument: &str) -> Result<Command> {
    Ok(Command::Edit(match argument {
        "" => None,
        "program" => Some(Document::Program),
        "collector" => Some(Document::Collector),
        "lesson" => Some(Document::Lesson),
        _ => refuse!("usage: edit [program|collector|lesson]"),
    }))
}

fn screen(argument: &str) -> Result<Command> {
    let size = optional(argument.trim_start_matches("--size").trim_start_matches([' ', '=']));
    Ok(Command::Screen(size.map(str::parse).transpose().map_err(Failure::Usage)?))
}

fn set(argument: &str) -> Result<Command> {
    match first_word(argument) {
        (name, "") => refuse!("usage: set {name} VALUE"),
        (name, value) => Ok(Command::Set(name.into(), unquoted(value)?)),
    }
}
