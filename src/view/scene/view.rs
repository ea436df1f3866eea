//! Everything about the picture that the user chooses, as opposed to what the program did.

use super::{Area, Card, Quiz, Secret};
use garter_runtime::abi::{Address, Machine};
use garter_tracer::{HeapGraph, ObjectId, Snapshot, Step};
use std::str::FromStr;

/// A heap of up to this many words is a row of cells, as in the lecture, and needs no other picture.
pub const FEW_WORDS: u64 = 16;

#[derive(Clone, Debug, Default)]
pub struct View {
    pub size: Size,
    pub theme: ThemeName,
    pub ascii: bool,
    /// Garbage looks like anything else until the collector has found it.
    pub conceal_garbage: bool,
    /// Whether assembly is shown where by default it would not be, or the other way round.
    pub assembly_toggled: bool,
    pub selected: Option<Selection>,
    /// Unless the user has chosen, the heap has the most detail at which all of it is in view.
    pub zoom: Option<Zoom>,
    /// Unless the user has chosen, the graph is shown where it has room and is of use.
    pub graph: Option<bool>,
    /// It is for an audience, and has no hints.
    pub is_slide: bool,
    /// The sentence or the quiz is shown by other means, and takes no room.
    pub has_words_apart: bool,
    /// The search for what is reachable, after this many rounds.
    pub frontier: Option<u32>,
    /// The source line that the user has moved to.
    pub cursor_line: Option<u32>,
    /// Of the program and its collector, the one that is not running.
    pub shows_other_file: bool,
    /// Frames scrolled away at the top of the stack.
    pub stack_scroll: Option<usize>,
    /// The first heap word shown.
    pub heap_scroll: Option<u64>,
    /// Just these. Otherwise, all that there is room for.
    pub panes: Option<Vec<PaneName>>,
    /// What executes the program, where the header is to say.
    pub machine: Option<Machine>,
    /// Fills the screen.
    pub card: Option<Card>,
    /// The lecturer has picked these out.
    pub highlighted: Vec<ObjectId>,
    /// The sentence is about why the selected object is live, and the source stays in view.
    pub tells_why: bool,
    /// The user has left a lesson for a run of their own.
    pub is_off_lesson: bool,
    pub caption: Option<String>,
    /// For the lecturer alone.
    pub notes: Option<String>,
    pub notes_place: NotesPlace,
    pub quiz: Option<Quiz>,
    pub is_blank: bool,
    pub footer: Footer,
    pub panel: Option<Panel>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NotesPlace {
    #[default]
    Nowhere,
    /// In a strip under the slide.
    Beneath,
    /// Wherever the format that is exported keeps a speaker's notes.
    Attached,
}

/// What one box of the heap stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    Words,
    Objects,
    Tiles,
    /// From 0, which has the whole heap.
    Map(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PaneName(pub &'static str);

/// Those that the layout treats in a way of their own.
impl PaneName {
    pub const SOURCE: PaneName = PaneName("source");
    pub const STACK: PaneName = PaneName("stack");
    pub const HEAP: PaneName = PaneName("heap");
    pub const GRAPH: PaneName = PaneName("graph");
    pub const ASSEMBLY: PaneName = PaneName("assembly");
    pub const TIMELINE: PaneName = PaneName("timeline");
    pub const REGISTERS: PaneName = PaneName("registers");
    pub const OUTPUT: PaneName = PaneName("output");
    pub const OF_A_SLIDE: [PaneName; 3] = [PaneName::SOURCE, PaneName::STACK, PaneName::HEAP];
}

/// A heap word. If it is in an object, the selection follows that object when it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection {
    pub address: Address,
    /// The object, and the word's index in it.
    pub within: Option<(ObjectId, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ThemeName {
    #[default]
    Dark,
    Light,
    Mono,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Footer {
    #[default]
    Hints,
    Message(String),
    Error(String),
    /// `caret` counts columns into `text`.
    Prompt {
        text: String,
        caret: i32,
    },
}

/// Text over everything else.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub title: String,
    /// Each has a term, which may be empty, and its text.
    pub lines: Vec<(String, String)>,
    pub scroll: usize,
    /// Where the keys `1` to `9` go.
    pub jumps: Vec<Step>,
}

impl View {
    /// Forgets manual scrolling, so that the panes show where things are happening.
    pub fn follow_the_action(&mut self) {
        (self.cursor_line, self.stack_scroll, self.heap_scroll) = (None, None, None);
        (self.shows_other_file, self.notes) = (false, None);
        if std::mem::take(&mut self.tells_why) {
            self.selected = None;
        }
        (self.frontier, self.card, self.caption, self.quiz) = (None, None, None, None);
    }

    /// For a projector.
    pub fn present(&mut self) {
        self.panes.get_or_insert(PaneName::OF_A_SLIDE.into());
        (self.is_slide, self.conceal_garbage) = (true, true);
    }

    /// As `--panes` does.
    pub fn show_only(&mut self, panes: Option<&[PaneName]>) {
        self.panes = panes.map(Vec::from).or(self.panes.take());
        self.graph = panes.map(|panes| panes.contains(&PaneName::GRAPH));
    }

    /// It goes by the heap's size, and not by what is in it, so that it does not come and go.
    pub fn shows_graph(&self, snapshot: &Snapshot) -> bool {
        let has_room = self.size.columns >= 110 && self.size.rows >= 28;
        let is_of_use = (FEW_WORDS + 1..=1024).contains(&snapshot.heap_words());
        self.graph.unwrap_or(has_room && is_of_use)
    }

    pub fn shows(&self, pane: PaneName) -> bool {
        self.panes.as_ref().map_or(!pane.is_on_request(), |panes| panes.contains(&pane))
    }

    pub fn secret(&self) -> Option<Secret> {
        self.quiz.as_ref().filter(|quiz| !quiz.is_answered).map(|quiz| quiz.secret)
    }

    /// Whether the inspector takes another pane's place.
    pub fn inspects(&self) -> bool {
        self.selected.is_some() && !self.tells_why
    }

    pub fn selected_object(&self) -> Option<ObjectId> {
        Some(self.selected?.within?.0)
    }
}

impl Selection {
    pub fn of(snapshot: &Snapshot, address: Address) -> Selection {
        Selection {
            address,
            within: snapshot
                .object_around(address)
                .map(|object| (object.id, address.words_from(object.address))),
        }
    }

    /// The selected word, wherever its object is now. `None` if that is not in the heap.
    pub fn word(self, snapshot: &Snapshot, graph: Option<&HeapGraph>) -> Option<Address> {
        let Some((id, index)) = self.within else { return Some(self.address) };
        let chosen_at = self.address.plus_bytes(-8 * index as i64);
        let in_place = snapshot.object_at(chosen_at).filter(|object| object.id == id);
        let object = in_place.or_else(|| snapshot.locate(id, graph?.find(id)?.address));
        object.map(|object| object.address.plus_words(index))
    }
}

impl Panel {
    pub fn of_text(title: &str, text: &str) -> Panel {
        Panel {
            title: title.into(),
            lines: text.lines().map(|line| (String::new(), line.into())).collect(),
            ..Panel::default()
        }
    }
}

impl Size {
    /// No screen is larger, and a frame's cost grows with its area.
    pub const LONGEST_SIDE: u16 = 1000;

    pub fn area(self) -> Area {
        Area::new(0, 0, self.columns.into(), self.rows.into())
    }
}

impl Default for Size {
    fn default() -> Size {
        Size { columns: 80, rows: 24 }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Size, String> {
        let side =
            |text: &str| text.parse().ok().filter(|side| (1..=Size::LONGEST_SIDE).contains(side));
        let size = text
            .split_once(['x', 'X', '×'])
            .and_then(|(columns, rows)| Some(Size { columns: side(columns)?, rows: side(rows)? }));
        size.ok_or(format!(
            "give a size such as 80x24, with sides from 1 to {}",
            Size::LONGEST_SIDE
        ))
    }
}

impl Zoom {
    /// `Ok(None)` is `fit`.
    pub fn named(name: &str) -> Result<Option<Zoom>, &'static str> {
        Ok(Some(match (name, name.parse()) {
            ("fit", _) => return Ok(None),
            ("words" | "cells", _) => Zoom::Words,
            ("objects", _) => Zoom::Objects,
            ("tiles", _) => Zoom::Tiles,
            ("map", _) => Zoom::Map(0),
            (_, Ok(depth)) => Zoom::Map(depth),
            _ => {
                return Err(
                    "zoom is fit, words, objects, tiles, map, or a level of the map from 0, the whole heap",
                );
            }
        }))
    }
}
