//! The keys. This one table drives dispatch, the help screen, the hints and the manual.

use crossterm::event::KeyCode::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// A debugger command, as it would be typed.
    Run(&'static str),
    OtherFile,
    BreakOnLine,
    BreakOnPhases,
    MoveCursor(i32),
    Select(i32),
    ScrollHeap(i32),
    Zoom(i32),
    Play,
    Pace(i32),
    Reveal,
    Assembly,
    Output,
    Theme,
    CommandLine,
    Help,
    Dismiss,
}

/// Keys that belong together: each list does its own action.
pub struct Binding {
    pub about: &'static str,
    pub variants: &'static [(&'static [KeyCode], Action)],
}

macro_rules! bindings {
    ($($about:literal: $([$($key:expr),+] => $action:expr),+;)*) => {
        &[$(Binding { about: $about, variants: &[$((&[$($key),+], $action)),+] }),*]
    };
}

use Action::*;

pub const BINDINGS: &[Binding] = bindings! {
    "step": [Right, Char(' '), PageDown, Char('s')] => Run("click");
    "step back": [Left, PageUp, Char('S')] => Run("reverse-click");
    "next GC phase / previous": [Char(']')] => Run("phase"), [Char('[')] => Run("reverse-phase");
    "step over a call / in reverse": [Char('n')] => Run("next"), [Char('N')] => Run("reverse-next");
    "finish this call / in reverse": [Char('f')] => Run("finish"), [Char('F')] => Run("reverse-finish");
    "one instruction / in reverse": [Char('i')] => Run("stepi"), [Char('I')] => Run("reverse-stepi");
    "continue / in reverse": [Char('c')] => Run("continue"), [Char('C')] => Run("reverse-continue");
    "go to the start / the end": [Home] => Run("goto start"), [End] => Run("goto end");
    "play or pause / faster / slower": [Char('p')] => Play, [Char('+'), Char('=')] => Pace(1), [Char('-')] => Pace(-1);
    "choose a source line": [Up] => MoveCursor(-1), [Down] => MoveCursor(1);
    "the collector's source, or the program's": [Char('v')] => OtherFile;
    "breakpoint on this line / on every GC phase": [Char('b')] => BreakOnLine, [Char('g')] => BreakOnPhases;
    "bookmark this step": [Char('m')] => Run("bookmark");
    "select the next object / previous": [Tab] => Select(1), [BackTab] => Select(-1);
    "the selected object's history": [Char('h')] => Run("history");
    "step through the search for what is reachable": [Char('w')] => Run("frontier 0");
    "the tables of marks and forwarding addresses": [Char('T')] => Run("tables");
    "the objects as a graph": [Char('G')] => Run("graph");
    "the heap: zoom in / out": [Char('z')] => Zoom(1), [Char('Z')] => Zoom(-1);
    "scroll the heap": [Char('<')] => ScrollHeap(-1), [Char('>')] => ScrollHeap(1);
    "ask the class: garbage? / live?": [Char('k')] => Run("quiz garbage"), [Char('K')] => Run("quiz live");
    "return to the lesson / its notes": [Char('L')] => Run("lesson"), [Char('l')] => Run("notes");
    "edit the source, and reload": [Char('E')] => Run("edit");
    "record the whole run to a file": [Char('R')] => Run("record");
    "reveal garbage, or keep it a question": [Char('r')] => Reveal;
    "assembly and registers / the program's output": [Char('a')] => Assembly, [Char('o')] => Output;
    "dark, light or monochrome": [Char('t')] => Theme;
    "type a command": [Char(':')] => CommandLine;
    "help": [Char('?'), F(1)] => Help;
    "close a panel, drop the selection": [Esc] => Dismiss;
    "quit": [Char('q')] => Run("quit");
};

/// For the bottom line, in order, each with how narrow a screen may be and still show it.
const HINTS: &[(&[Action], &str, i32)] = &[
    (&[Run("click")], "step", 0),
    (&[Run("reverse-click")], "back", 0),
    (&[Run("phase"), Run("reverse-phase")], "phase", 45),
    (&[Run("next")], "next", 100),
    (&[Run("continue")], "continue", 57),
    (&[Play], "play", 108),
    (&[BreakOnLine], "break", 66),
    (&[Select(1)], "select", 120),
    (&[Assembly], "asm", 73),
    (&[Theme], "theme", 130),
    (&[CommandLine], "command", 80),
    (&[Help], "help", 0),
    (&[Run("quit")], "quit", 92),
];

pub fn action_for(key: KeyCode) -> Option<Action> {
    variants().find(|(keys, _)| keys.contains(&key)).map(|(_, action)| *action)
}

/// The name of the first key that does `action`.
pub fn key_for(action: Action) -> String {
    variants().find(|(_, bound)| *bound == action).map_or(String::new(), |(keys, _)| name(keys[0]))
}

pub fn hints(columns: i32) -> impl Iterator<Item = (String, &'static str)> {
    let fitting = HINTS.iter().filter(move |(.., narrowest)| *narrowest <= columns);
    fitting.map(|(actions, label, _)| {
        (actions.iter().map(|&action| key_for(action)).collect::<Vec<_>>().join(" "), *label)
    })
}

impl Binding {
    /// As in `n / N`.
    pub fn keys(&self) -> String {
        let names =
            |keys: &[KeyCode]| keys.iter().map(|&key| name(key)).collect::<Vec<_>>().join(" ");
        self.variants.iter().map(|(keys, _)| names(keys)).collect::<Vec<_>>().join(" / ")
    }
}

fn variants() -> impl Iterator<Item = &'static (&'static [KeyCode], Action)> {
    BINDINGS.iter().flat_map(|binding| binding.variants)
}

fn name(key: KeyCode) -> String {
    match key {
        Right => "→".into(),
        Left => "←".into(),
        Up => "↑".into(),
        Down => "↓".into(),
        PageDown => "PgDn".into(),
        PageUp => "PgUp".into(),
        BackTab => "Shift-Tab".into(),
        other => other.to_string(),
    }
}
