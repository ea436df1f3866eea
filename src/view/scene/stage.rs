//! What a scene is made from, and the questions that more than one pane asks of it.

use super::{Behaviour, GraphPlan, Ink, Secret, View};
use crate::system::sources::Sources;
use crate::view::narrate::{self, Names};
use garter_compiler::{Dialect, Highlight, Source};
use garter_runtime::abi::{Address, Filler, Span, Value};
use garter_tracer::{
    Frame, Happening, HeapGraph, Inspection, Link, Object, ObjectId, Overview, Program, Snapshot,
    Step,
};
use std::collections::BTreeMap;
use unicode_width::UnicodeWidthStr;

pub struct Stage<'a> {
    pub snapshot: &'a Snapshot,
    pub listing: &'a Listing,
    /// `None` while it is still being worked out.
    pub graph: Option<&'a HeapGraph>,
    /// Without it, the picture is laid out for this step alone.
    pub outlook: Option<&'a Outlook>,
    /// Of a collector of the user's own, once a collection has shown it.
    pub behaviour: Option<&'a Behaviour>,
    /// While an incremental collector marks. Objects with later numbers were born black.
    pub births_before_marking: Option<u32>,
    /// Of the selected object.
    pub inspection: Option<&'a Inspection>,
    /// If the run has ended here through the fault of the user's own collector.
    pub fault_report: Option<&'a str>,
    /// Some of the collections that the user has passed are still being checked.
    pub is_checking: bool,
    pub overview: &'a Overview,
    pub breakpoint_lines: &'a [u32],
    pub bookmarks: &'a BTreeMap<String, Step>,
    pub view: &'a View,
}

/// What a stretch of the run will need, so that the picture can make room for it from the start.
pub struct Outlook {
    pub plan: GraphPlan,
    /// Each object, in each place that it has.
    pub objects: Vec<Object>,
}

/// The program's text as it was compiled, ready to draw.
pub struct Listing {
    pub source: Source,
    pub highlights: Vec<(Span, Highlight)>,
    /// In columns.
    pub longest_line: usize,
    /// Of a collector of the user's own.
    pub collector: Option<Box<Listing>>,
}

/// A word that points into the heap.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub target: Address,
    pub meant: Option<ObjectId>,
    pub ink: Ink,
    /// Its object is not where it points: it has not arrived yet, or has left.
    pub promised: bool,
}

impl Pointer {
    /// `→C`, or `⇢C` while C is not where it points. `None` if it is wrong.
    pub fn short_name(self) -> Option<String> {
        let name = self.meant.filter(|_| self.ink != Ink::Bad)?;
        Some(format!("{}{name}", if self.promised { '⇢' } else { '→' }))
    }
}

impl Listing {
    pub fn new(source: Source, dialect: Dialect) -> Listing {
        let highlights = garter_compiler::highlight(source.text(), dialect);
        let longest_line = source.text()[source.start() as usize..]
            .lines()
            .map(|line| line.trim_end().width())
            .max()
            .unwrap_or(0);
        Listing { source, highlights, longest_line, collector: None }
    }

    pub fn of(program: &Program) -> Listing {
        let dialect = Dialect::described_as(&program.dialect);
        let sources = Sources::of(program);
        let own = Listing::new(sources.program, dialect.unwrap_or(Dialect::Garter));
        let collector =
            sources.collector.map(|source| Box::new(Listing::new(source, Dialect::Garter)));
        let longest_line =
            collector.iter().map(|it| it.longest_line).fold(own.longest_line, usize::max);
        Listing { collector, longest_line, ..own }
    }

    pub fn sources(&self) -> impl DoubleEndedIterator<Item = &Source> {
        [&self.source].into_iter().chain(self.collector.iter().map(|it| &it.source))
    }

    /// The file whose code is running, unless the user has turned to the other, and its innermost frame.
    pub fn shown(&self, snapshot: &Snapshot, view: &View) -> (&Listing, Option<Frame>) {
        let running = snapshot.collector_frames().next();
        match self.collector.as_deref().filter(|_| running.is_some() != view.shows_other_file) {
            Some(collector) => (collector, running),
            None => (self, snapshot.frames().next()),
        }
    }
}

impl Stage<'_> {
    pub fn names(&self) -> Names<'_> {
        Names(self.snapshot)
    }

    /// The graph, unless it would answer a question that the class is being asked.
    pub fn revealed_graph(&self) -> Option<&HeapGraph> {
        let marking_is_over = self.snapshot.phase().is_some_and(|phase| !phase.is_tracing());
        let is_revealed =
            match self.view.quiz.as_ref().filter(|quiz| quiz.secret == Secret::Reachability) {
                Some(quiz) => quiz.is_answered,
                None => !self.view.conceal_garbage || marking_is_over,
            };
        self.graph.filter(|_| is_revealed)
    }

    /// While the search is on show, whatever it has not reached yet looks like garbage.
    pub fn is_garbage(&self, object: Object) -> bool {
        match self.frontier_sets(object) {
            _ if object.has_moved => true,
            Some([in_p, in_r]) => in_r && !in_p,
            None => self.revealed_graph().is_some_and(|graph| graph.is_garbage(object)),
        }
    }

    /// Whether `object` is marked, and where it is going, unless that would answer a quiz.
    pub fn notes_on(&self, object: Object) -> (bool, Option<Address>) {
        if self.view.secret() == Some(Secret::Reachability) {
            return (false, None);
        }
        (self.snapshot.is_marked(object), self.snapshot.forwarding_address(object))
    }

    /// The word at `slot`, unless it would answer a quiz. `owner` is the object that it is in, if any.
    pub fn word_at(&self, slot: Address, owner: Option<Object>) -> String {
        if self.is_secret(slot, owner) { "?".into() } else { self.names().word_at(slot) }
    }

    pub fn sentence(&self) -> String {
        if let Some((round, graph)) = self.view.frontier.zip(self.graph) {
            return narrate::frontier(graph, round);
        }
        if let Some(inspection) = self.inspection.filter(|_| self.view.tells_why) {
            return narrate::why(self.names(), inspection);
        }
        let before = self.outlook.map_or(&[][..], |it| &it.objects);
        let special = || narrate::nepotism(self.snapshot, self.graph?, before);
        let special = self.fault_report.map(String::from).or_else(special);
        special.unwrap_or_else(|| narrate::sentence(self.snapshot, self.revealed_graph()))
    }

    /// The frame that waits for the runtime, unless the user has stepped into the runtime's own code.
    pub fn waiting_call(&self) -> Option<Frame> {
        let is_at_event = matches!(self.snapshot.happening(), Happening::Event(_))
            && self.snapshot.position().instruction == 0;
        self.snapshot.all_frames().next().filter(|_| is_at_event)
    }

    pub fn selected_word(&self) -> Option<Address> {
        self.view.selected?.word(self.snapshot, self.graph)
    }

    /// While the search is on show, whether `object` is in `p` and whether it is in `r`.
    pub fn frontier_sets(&self, object: Object) -> Option<[bool; 2]> {
        let (round, own) = (self.view.frontier?, self.graph?.round_of(object));
        Some([own == Some(round + 1), own.is_none_or(|own| own > round)])
    }

    /// Whether `slot` is a link in the path that keeps the selected object alive. `None` with no such path.
    pub fn is_on_path(&self, slot: Address, owner: Option<Object>) -> Option<bool> {
        let path = &self.inspection.filter(|inspection| !inspection.path.is_empty())?.path;
        Some(path.iter().any(|&(link, _)| match (link, owner) {
            (Link::Root(root), _) => root.slot == Some(slot),
            (Link::Field { owner: linked, index }, Some(owner)) => {
                linked.id == owner.id && owner.field_index(slot) == Some(index)
            }
            (Link::Field { .. }, None) => false,
        }))
    }

    /// What the word at `slot` points to. `owner` is the object that it is in, if it is not a root.
    pub fn pointer(&self, slot: Address, owner: Option<Object>) -> Option<Pointer> {
        let target = self
            .snapshot
            .value_at(slot)
            .filter(|&word| self.snapshot.encoding().target(word).is_some())
            .and_then(|word| self.snapshot.heap_target(word))
            .filter(|_| !self.is_secret(slot, owner))?;
        let found = self.snapshot.object_at(target);
        let meant = self.meant_by(slot, owner);
        let copy = self.copy_of(target).filter(|_| found.is_none());
        let (ink, promised) = match (meant, found.or(copy)) {
            (_, Some(object)) if copy.is_some() => (Ink::of(object.id), true),
            (None, Some(found)) => (Ink::of(found.id), found.has_moved),
            (Some(meant), Some(found)) if meant.id == found.id => {
                (Ink::of(found.id), found.has_moved)
            }
            (Some(meant), _) if self.snapshot.forwarding_address(meant) == Some(target) => {
                (Ink::of(meant.id), true)
            }
            // Garbage may point to what has been swept away.
            (_, None)
                if owner.is_some_and(|owner| self.is_garbage(owner))
                    && !self.snapshot.program.collector.is_compact() =>
            {
                (Ink::Faint, true)
            }
            // Without the graph, a pointer that is ahead of its object cannot be told from a wrong one.
            (None, None) if self.graph.is_none() && self.snapshot.phase().is_some() => {
                (Ink::Dim, true)
            }
            _ => (Ink::Bad, false),
        };
        let is_aside = self.is_on_path(slot, owner) == Some(false) && ink != Ink::Bad;
        Some(Pointer {
            target,
            meant: meant.or(found).or(copy).map(|object| object.id),
            ink: if is_aside { Ink::Faint } else { ink },
            promised,
        })
    }

    /// During a collection, where the forwarding pointer in the cell at `old` leads.
    pub fn copy_of(&self, old: Address) -> Option<Object> {
        match self.snapshot.filler_at(old).filter(|_| self.snapshot.phase().is_some())? {
            Filler::Forwarded { to } => self.snapshot.object_at(to),
            Filler::Free { .. } => None,
        }
    }

    fn is_secret(&self, slot: Address, owner: Option<Object>) -> bool {
        let Some(Secret::Word { slot: asked, pointer }) = self.view.secret() else { return false };
        // A word that has not been redirected yet may have the same bits, and mean another object.
        let is_alias = |(value, id): (Value, ObjectId)| {
            let meant = || self.meant_by(slot, owner).or(self.snapshot.target_of(value));
            self.snapshot.value_at(slot) == Some(value) && meant().is_some_and(|it| it.id == id)
        };
        asked == Some(slot) || pointer.is_some_and(is_alias)
    }

    /// During a collection, the object that `slot` pointed to when it began, at the address it had.
    fn meant_by(&self, slot: Address, owner: Option<Object>) -> Option<Object> {
        let graph = self.graph.filter(|graph| graph.position != self.snapshot.position())?;
        let before: Value = match owner {
            Some(owner) => graph.value_at(
                graph.recall(owner)?.address.plus_words(slot.words_from(owner.address)),
            )?,
            None => {
                let index =
                    graph.roots.partition_point(|root| root.slot.is_some_and(|other| other < slot));
                graph.roots.get(index).filter(|root| root.slot == Some(slot))?.value
            }
        };
        graph.target_of(before)
    }
}
