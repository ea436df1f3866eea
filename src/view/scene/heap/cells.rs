//! The cells themselves: each object's box, its name and marks, and the word in each cell.

use super::super::figure::Figure;
use super::super::focus::Focus;
use super::super::pen::{Pen, fit, width};
use super::super::stage::Stage;
use super::super::{Area, Cells, Ink, Item, Outline, Style, Target, Wash};
use super::grid::Grid;
use garter_runtime::abi::{Address, Kind, WORD_BYTES};
use garter_tracer::{Object, ObjectId};

pub fn draw(
    pen: &mut Pen,
    stage: &Stage,
    focus: &Focus,
    figure: &Figure,
    grid: &Grid,
    objects: &[Object],
) {
    let drawing = Drawing { stage, focus, figure, grid, selected: stage.selected_word() };
    let mut next = grid.start();
    for object in objects {
        drawing.boxes(pen, next..object.address, Outline::Free, None);
        next = object.end();
    }
    drawing.boxes(pen, next..grid.end(), Outline::Free, None);
    // Live objects last, since neighbours may share a border.
    let (garbage, live): (Vec<Object>, Vec<Object>) =
        objects.iter().partition(|&&object| stage.is_garbage(object));
    garbage.iter().for_each(|object| {
        let id = Some(object.id).filter(|_| !object.has_moved);
        drawing.boxes(pen, object.address..object.end(), Outline::Garbage, id)
    });
    live.iter().for_each(|object| {
        drawing.boxes(pen, object.address..object.end(), Outline::Live, Some(object.id))
    });

    let mut owners = objects.iter().copied().peekable();
    for word in (0..grid.end().words_from(grid.start())).map(|index| grid.start().plus_words(index))
    {
        while owners.next_if(|owner| owner.end() <= word).is_some() {}
        drawing.cell(pen, word, owners.peek().copied().filter(|owner| owner.address <= word));
    }
    if let Some(spot) = grid
        .boundary(grid.end())
        .filter(|spot| spot.x + width(&stage.names().address(grid.end())) <= pen.area.right())
    {
        pen.text(
            spot.x,
            grid.address_row(spot.band),
            &stage.names().address(grid.end()),
            Ink::Faint,
        );
    }
    objects.iter().for_each(|&object| drawing.label(pen, object));
}

struct Drawing<'a> {
    stage: &'a Stage<'a>,
    focus: &'a Focus,
    figure: &'a Figure,
    grid: &'a Grid,
    selected: Option<Address>,
}

impl Drawing<'_> {
    /// One box for each band that `words` crosses.
    fn boxes(
        &self,
        pen: &mut Pen,
        words: std::ops::Range<Address>,
        outline: Outline,
        object: Option<ObjectId>,
    ) {
        let ink = match (outline, object) {
            (Outline::Live, Some(id)) => Ink::of(id),
            (Outline::Garbage, _) => Ink::Dim,
            _ => Ink::Faint,
        };
        let (mut from, end) = (words.start.max(self.grid.start()), words.end.min(self.grid.end()));
        while let Some(spot) = self.grid.spot(from).filter(|_| from < end) {
            let count = end.words_from(from).min(self.grid.room_after(from));
            let to = from.plus_words(count);
            let open =
                [from > words.start, to < words.end].map(|open| open && outline != Outline::Free);
            pen.add(Item::Cells(Cells {
                area: self.grid.cells(spot, count),
                pitch: self.grid.pitch,
                outline,
                ink,
                open,
                object,
            }));
            from = to;
        }
    }

    fn cell(&self, pen: &mut Pen, word: Address, owner: Option<Object>) {
        let Some(spot) = self.grid.spot(word) else { return };
        let outer = self.grid.cells(spot, 1);
        let is_last = owner.is_some_and(|owner| word.plus_words(1) == owner.end());
        let inner = Area::new(
            spot.x + 1,
            outer.y + 1,
            if is_last { outer.width - 2 } else { self.grid.pitch - 1 },
            outer.height - 2,
        );
        let is_selected = self.selected == Some(word);
        let is_highlighted = owner.is_some_and(|it| self.stage.view.highlighted.contains(&it.id));
        let is_filled = owner.is_some_and(|owner| self.focus.filled == Some(owner.address));
        let wash = self.focus.wash_of(word).or(is_filled.then_some(Wash::Changed)).or((is_selected
            || is_highlighted
            || self.stage.is_on_path(word, owner) == Some(true))
        .then_some(Wash::Selected));
        if let Some(wash) = wash {
            pen.add(Item::Wash(inner, wash));
        }
        let (text, style) = match owner {
            Some(owner) if self.stage.is_garbage(owner) => {
                (self.contents(word, owner).0, Ink::Dim.into())
            }
            Some(owner) => self.contents(word, owner),
            None => self.vacant(word),
        };
        let text = fit(&text, inner.width);
        pen.text(
            inner.x + (inner.width - width(&text) + 1) / 2,
            inner.y + inner.height / 2,
            &text,
            style.on(wash),
        );
        let label = if is_selected { Ink::Text.bold().on(Wash::Selected) } else { Ink::Dim.into() };
        pen.text(
            spot.x,
            self.grid.address_row(spot.band),
            &self.stage.names().address(word),
            label,
        );
        if self.figure.remembered.contains(&word) {
            pen.text(spot.x + 1, outer.bottom() - 1, "◆", Ink::Collector.bold().on(wash));
        }
        pen.target(
            Area { height: outer.height + 1, width: self.grid.pitch, ..outer },
            Target::Cell(word),
        );
    }

    fn vacant(&self, word: Address) -> (String, Style) {
        let snapshot = self.stage.snapshot;
        if snapshot.program.collector.is_compact() && word < snapshot.top() {
            // An object has moved out, or been half overwritten. Its old words are still there.
            return (self.stage.names().word_at(word), Ink::Faint.into());
        }
        if snapshot.program.user.is_some() {
            // It may be a word of the collector's own, or only what an object left behind.
            let text = match snapshot.value_at(word).filter(|held| held.0 != 0) {
                Some(held) if snapshot.encoding().header(held).is_some() => "header".into(),
                held => held.map_or(String::new(), |held| {
                    self.stage.names().collector_word(held).replace(" marked", "●")
                }),
            };
            let is_in_use = self.focus.wash_of(word).is_some();
            return (text, if is_in_use { Ink::Text } else { Ink::Faint }.into());
        }
        // Forwarding pointers from earlier collections linger, so the graph must know of this one.
        let was_here = |copy: &Object| {
            self.stage
                .graph
                .and_then(|graph| graph.object_at(word))
                .is_some_and(|old| old.id == copy.id)
        };
        match self.stage.copy_of(word).filter(was_here) {
            Some(copy) => {
                (format!("→{}", self.stage.names().address(copy.address)), Ink::of(copy.id).bold())
            }
            None => (String::new(), Ink::Faint.into()),
        }
    }

    fn contents(&self, word: Address, owner: Object) -> (String, Style) {
        let (snapshot, shape, index) =
            (self.stage.snapshot, owner.shape, word.words_from(owner.address));
        if owner.field_index(word).is_some() {
            let ink =
                self.stage.pointer(word, Some(owner)).map_or(Ink::Text, |pointer| pointer.ink);
            return (self.stage.word_at(word, Some(owner)), ink.bold());
        }
        let raw = snapshot.value_at(word).map_or(0, |value| value.0);
        let text = match (index, shape.kind) {
            (0, Kind::Tuple) => format!("len {}", shape.length),
            (0, Kind::Closure) => format!("fun {}", shape.length),
            (0, Kind::String) => format!("str {}", shape.length),
            (0, Kind::Box) => "box".into(),
            _ if snapshot.encoding().gc_word(owner.address) == Some(word) => {
                return self.gc_word(owner);
            }
            (_, Kind::Closure) => {
                let code = snapshot
                    .closure_code(owner.address)
                    .map(|function| &snapshot.program.function(function).name);
                return (code.cloned().unwrap_or_default(), Ink::Function.into());
            }
            (_, Kind::String) => {
                let left = shape
                    .length
                    .saturating_sub((index - shape.prefix_words) * WORD_BYTES)
                    .min(WORD_BYTES);
                return (
                    String::from_utf8_lossy(&raw.to_le_bytes()[..left as usize]).into(),
                    Ink::Literal.into(),
                );
            }
            _ => "pad".into(),
        };
        let is_wide = width(&text) >= self.grid.pitch;
        (if is_wide { text.replace(' ', "") } else { text }, Ink::Dim.into())
    }

    fn mark(&self, object: Object) -> &'static str {
        // The lecture's collector has only marked and unmarked objects.
        let has_grey = !self.stage.snapshot.program.collector.is_compact();
        if has_grey && self.figure.grey.contains(&object.address) { "◐" } else { "●" }
    }

    fn gc_word(&self, owner: Object) -> (String, Style) {
        let (is_marked, destination) = self.stage.notes_on(owner);
        let mark = if is_marked { self.mark(owner) } else { "" };
        match destination {
            Some(to) => {
                (format!("{mark}{}", self.stage.names().address(to)), Ink::Collector.bold())
            }
            None if mark.is_empty() => ("gc 0".into(), Ink::Dim.into()),
            None => (mark.into(), Ink::Collector.bold()),
        }
    }

    /// In the top border: the name, the mark and the forwarding address; then any names of fields.
    fn label(&self, pen: &mut Pen, object: Object) {
        let first = object.address.max(self.grid.start());
        let Some(spot) = self.grid.spot(first) else { return };
        let area =
            self.grid.cells(spot, object.end().words_from(first).min(self.grid.room_after(first)));
        let is_garbage = self.stage.is_garbage(object);
        let (is_marked, destination) = self.stage.notes_on(object);
        let mut notes = Vec::from_iter(is_marked.then(|| self.mark(object).to_string()));
        notes.extend(destination.map(|to| format!("→{}", self.stage.names().address(to))));
        let sets = self.stage.frontier_sets(object);
        notes.extend(match sets {
            Some([true, _]) => Some("in p".into()),
            Some([_, in_r]) => in_r.then(|| "in r".into()),
            None if object.has_moved => destination.is_none().then(|| "moved".into()),
            None => is_garbage.then(|| "garbage".into()),
        });
        let (name, notes, room) = (object.id.to_string(), notes.join(" "), area.width - 2);
        let pad = if width(&name) + width(&notes) + 3 <= room { " " } else { "" };
        let name = if width(&name) + width(&notes) < room || is_garbage {
            format!("{pad}{name} ")
        } else {
            String::new()
        };

        let wash =
            self.focus.tagged.filter(|(tagged, _)| *tagged == object.address).map(|(_, wash)| wash);
        let wash = wash.or(sets.is_some_and(|[in_p, _]| in_p).then_some(Wash::Changed));
        let (name_style, notes_style) = if is_garbage {
            (Ink::Dim.into(), Ink::Dim.into())
        } else {
            (Ink::of(object.id).bold(), Ink::Collector.bold())
        };
        let mut x = pen.text(area.x + 1, area.y, &fit(&name, room), name_style.on(wash));
        if !notes.is_empty() && (!is_garbage || x + width(&notes) < area.right()) {
            x = pen.text(
                x,
                area.y,
                &fit(&format!("{notes}{pad}"), area.right() - 1 - x),
                notes_style.on(wash),
            );
        }
        let visible = object
            .fields()
            .skip_while(|&field| field < first)
            .take(self.grid.end().words_from(first) as usize);
        for field in visible.take_while(|_| matches!(object.shape.kind, Kind::Closure | Kind::Box))
        {
            let name = object
                .field_index(field)
                .and_then(|index| self.stage.names().field_name(object, index));
            if let Some((at, name)) =
                self.grid.spot(field).zip(name).filter(|(at, _)| at.band > spot.band || at.x >= x)
            {
                pen.text(
                    at.x + 1,
                    self.grid.cells(at, 1).y,
                    &fit(&name, self.grid.pitch - 2),
                    Ink::Dim,
                );
            }
        }
    }
}
