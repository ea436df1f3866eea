//! The stack, growing upwards from a fixed bottom: named frames, named slots, `rsp` and `rbp`.

mod rows;

use super::focus::Focus;
use super::pen::{Pen, fit, width};
use super::stage::{Pointer, Stage};
use super::{Area, Ink, Item, Pane, Point, Style, Target, Wash, point};
use crate::view::narrate::OPTIMISED_OUT;
use garter_runtime::abi::{Address, StepKind};
use garter_tracer::{Frame, Happening, Holder, Role, Slot};
use rows::{Group, Row};

/// The column for functions' names is as wide as the first this many need.
const MOST_MEASURED: usize = 100;

/// A root that points into the heap.
pub struct Root {
    pub name: String,
    pub pointer: Pointer,
    /// Where its arrow starts, if its slot has a row of its own.
    pub tail: Option<Point>,
}

/// What the heap needs in order to draw arrows from the stack.
#[derive(Default)]
pub struct Roots {
    /// From the top of the stack down.
    pub all: Vec<Root>,
    /// Free columns for them to run down in.
    pub gutter: std::ops::Range<i32>,
    /// If so, the heap need not name them.
    pub are_in_graph: bool,
}

struct Columns {
    function: i32,
    bracket: i32,
    name: i32,
    value_end: i32,
    marker: i32,
}

/// With `names_objects`, a pointer has its object's name as well as its word, and there are no arrows.
pub fn draw(pen: &mut Pen, stage: &Stage, focus: &Focus, names_objects: bool) -> Roots {
    if pen.area.is_empty() {
        return Roots::default();
    }
    pen.title("stack", "");
    let area = pen.area;
    let gutter = match area.width {
        44.. if !names_objects => 5,
        _ => 2,
    };
    let value_end = area.right() - gutter - " ◀rsp".chars().count() as i32;
    let names = stage.snapshot.program.functions.iter().map(|it| width(&it.name) + 1);
    let least = names.take(MOST_MEASURED).max().unwrap_or(0).clamp(6, 8);
    let bracket = (area.x + (area.width / 5).clamp(least, 12)).max(value_end - 26);
    let columns =
        Columns { function: area.x, bracket, name: bracket + 2, value_end, marker: value_end + 1 };
    let mut drawing = Drawing {
        pen,
        stage,
        focus,
        columns,
        roots: Vec::new(),
        in_collector: false,
        names_objects,
    };
    drawing.result_register();
    let area = drawing.state();

    let selection = rows::select(stage, focus, area.height as usize);
    drawing.pen.target(
        area,
        Target::Pane(Pane::Stack(selection.skipped_frames, selection.has_more_below)),
    );
    let mut y = (area.bottom() - rows::height(&selection.groups) as i32).max(area.y);
    for group in &selection.groups {
        drawing.group(y, group);
        y += group.rows.len() as i32;
    }
    Roots {
        all: drawing.roots,
        gutter: area.right() - gutter + 1..area.right() + 1,
        are_in_graph: false,
    }
}

struct Drawing<'a, 'b> {
    pen: &'a mut Pen<'b>,
    stage: &'a Stage<'a>,
    focus: &'a Focus,
    columns: Columns,
    roots: Vec<Root>,
    /// Whether the frame being drawn is a collector's, whose pointers are no roots.
    in_collector: bool,
    names_objects: bool,
}

impl Drawing<'_, '_> {
    fn result_register(&mut self) {
        let Some(value) =
            self.stage.snapshot.result().filter(|_| self.stage.view.secret().is_none())
        else {
            return;
        };
        let object = self.stage.snapshot.target_of(value);
        let ink = object.map_or(Ink::Text, |object| Ink::of(object.id));
        let mut row = self.pen.title_row();
        let (y, text) =
            (row.area.y, format!("{} ", fit(&self.stage.names().word(value), row.area.width - 18)));
        let start = row.text_before(self.columns.value_end + 1, y, &text, ink.bold());
        row.text_before(start, y, " rax ", Ink::Register.bold());
        let root = |target| Root {
            name: "rax".into(),
            pointer: Pointer {
                target,
                meant: object.map(|object| object.id),
                ink,
                promised: false,
            },
            tail: None,
        };
        self.roots.extend(self.stage.snapshot.heap_target(value).map(root));
    }

    /// The variables of a collector of the user's own, at the top. Returns the room that is left.
    fn state(&mut self) -> Area {
        let (area, names) = (self.pen.area, self.stage.names());
        let (mut x, mut y) = (area.x, area.y - 1);
        for (name, word) in self.stage.snapshot.collector_state() {
            let (label, value) = (format!("{name}="), names.collector_word(word));
            if y < area.y || x + width(&label) + width(&value) > area.right() {
                (x, y) = (area.x, y + 1);
            }
            if y - area.y >= area.height / 3 {
                y -= 1;
                break;
            }
            let start = self.pen.text(x, y, &label, Ink::Collector);
            x = self.pen.text(start, y, &value, Ink::Text.bold()) + 1;
        }
        area.split_top(y + 1 - area.y).1
    }

    fn group(&mut self, top: i32, group: &Group) {
        let snapshot = self.stage.snapshot;
        let is_innermost = group.frame.is_some() && group.frame == snapshot.all_frames().next();
        self.in_collector =
            group.frame.is_some_and(|it| snapshot.program.function(it.function).is_collectors);
        let ink = if self.in_collector { Ink::Collector } else { Ink::Function };
        let last = (top + group.rows.len() as i32).min(self.pen.area.bottom()) - 1;
        if let Some(frame) = group.frame.filter(|_| last >= top) {
            let is_new =
                matches!(snapshot.happening(), Happening::Step { kind: StepKind::Call, .. })
                    && snapshot.position().instruction == 0;
            let style = if is_innermost {
                ink.bold().on(is_new.then_some(Wash::Changed))
            } else {
                ink.into()
            };
            let Columns { function, bracket, .. } = self.columns;
            let name = fit(&snapshot.program.function(frame.function).name, bracket - function);
            self.pen.text((bracket - 1 - width(&name)).max(function), top, &name, style);
            for (y, _) in
                (top..=last).zip(&group.rows).filter(|(_, row)| !matches!(row, Row::Fold(_)))
            {
                let glyph = match (y == top, y == last) {
                    (true, true) => "╶",
                    (true, _) => "╭",
                    (_, true) => "╰",
                    _ => "│",
                };
                self.pen.text(bracket, y, glyph, if is_innermost { ink } else { Ink::Faint });
            }
        }
        for (y, row) in (top..=last).zip(&group.rows) {
            let has_registers =
                |frame: &Frame| Some(frame.rbp) == snapshot.frames().next().map(|it| it.rbp);
            let marker =
                group.frame.filter(has_registers).and_then(|frame| self.marker(frame, row));
            let end =
                self.pen.text(self.columns.marker, y, marker.unwrap_or_default(), Ink::Register);
            self.row(y, row, group.frame, point(end, y));
        }
    }

    fn marker(&self, frame: Frame, row: &Row) -> Option<&'static str> {
        let rsp = self.stage.snapshot.stack_pointer();
        let has_own_rbp =
            self.stage.snapshot.in_runtime() || self.stage.snapshot.registers().rbp == frame.rbp;
        match row {
            Row::Slot(slot)
                if let Some(register) = self.stage.snapshot.program.register_name(slot.address) =>
            {
                Some(register)
            }
            Row::Unused(_) => Some("◀rsp"),
            Row::Slot(slot) if slot.address == rsp => Some("◀rsp"),
            Row::SavedRbp | Row::Linkage
                if has_own_rbp
                    && rsp == frame.rbp
                    && !self.stage.snapshot.program.is_optimised() =>
            {
                Some("◀sp,bp")
            }
            Row::SavedRbp | Row::Linkage if has_own_rbp => Some("◀rbp"),
            Row::SavedRbp | Row::Linkage if rsp == frame.rbp => Some("◀rsp"),
            Row::ReturnAddress | Row::Linkage if rsp == frame.rbp.plus_words(1) => Some("◀rsp"),
            _ => None,
        }
    }

    fn row(&mut self, y: i32, row: &Row, frame: Option<Frame>, tail: Point) {
        let Columns { name, value_end, .. } = self.columns;
        let mut not_a_root = |label: &str, value: &str| {
            let start = self.pen.text_before(value_end, y, value, Ink::Faint);
            self.pen.text(name, y, &fit(label, start - name), Ink::Faint);
        };
        match row {
            Row::Slot(slot) => self.slot(y, *slot, tail),
            Row::Unused(words) => not_a_root(&format!("{words} unused"), ""),
            Row::Placeless(variable, Some(constant)) => not_a_root(
                &variable.name,
                &format!("always {}", self.stage.names().word(*constant)),
            ),
            Row::Placeless(variable, None)
                if width(&variable.name) + width(OPTIMISED_OUT) >= value_end - name =>
            {
                not_a_root(&variable.name, "opt. out")
            }
            Row::Placeless(variable, None) => not_a_root(&variable.name, OPTIMISED_OUT),
            Row::Inlined => not_a_root("inlined: no frame", ""),
            Row::SavedRbp => not_a_root("saved rbp", "·"),
            Row::ReturnAddress => {
                let return_address =
                    frame.and_then(|frame| self.stage.snapshot.value_at(frame.rbp.plus_words(1)));
                let line = return_address.and_then(|word| {
                    self.stage.snapshot.program.line_at(Address(word.0).plus_bytes(-1))
                });
                not_a_root(
                    if self.names_objects && value_end - name < 22 {
                        "return"
                    } else {
                        "return address"
                    },
                    &line.map_or("·".into(), |line| format!("line {}", line.number)),
                );
            }
            Row::Linkage if value_end - name >= 17 => not_a_root("saved rbp, return", ""),
            Row::Linkage => not_a_root("rbp, return", ""),
            Row::Summary(slots) => self.summary(y, slots),
            Row::Fold(text) => {
                _ = self.pen.text(self.columns.bracket, y, &format!("┊ {text}"), Ink::Dim)
            }
            Row::Bottom => {
                let left = self.columns.bracket;
                self.pen.add(Item::Line {
                    points: vec![point(left, y), point(value_end.max(left + 1) - 1, y)],
                    ink: Ink::Faint,
                });
                self.pen.text((left + value_end - 8) / 2, y, " bottom ", Ink::Dim);
            }
        }
    }

    fn slot(&mut self, y: i32, slot: Slot, tail: Point) {
        let Columns { name: left, value_end, .. } = self.columns;
        let on_path = self.stage.is_on_path(slot.address, None) == Some(true);
        let wash = self.focus.wash_of(slot.address).or(on_path.then_some(Wash::Selected));
        if let Some(wash) = wash {
            self.pen.wash(left - 1, y, value_end - left + 2, wash);
        }
        let (name, name_ink) = self.name(slot);
        let pointer = self
            .stage
            .pointer(slot.address, None)
            .filter(|_| self.names_objects && !self.in_collector);
        let (word, room) = (self.word(slot), value_end - left - width(&name).min(6) - 1);
        let value = match pointer.and_then(Pointer::short_name) {
            Some(target) if width(&target) + width(&word) < room => format!("{target} {word}"),
            // Of `512 (0x200)`, the address is the part to keep.
            None if width(&word) > room && self.in_collector => {
                fit(word.rsplit('(').next().unwrap_or(&word).trim_end_matches(')'), room)
            }
            target => fit(&target.unwrap_or(word), room),
        };
        let style = self.value_style(slot, Some(tail));
        let start = self.pen.text_before(value_end, y, &value, style.on(wash));
        self.pen.text(left, y, &fit(&name, start - left - 1), Style::from(name_ink).on(wash));
        if wash.is_some() {
            self.pen.text(left - 1, y, "▸", Ink::Text.bold().on(wash));
        }
    }

    fn summary(&mut self, y: i32, slots: &[Slot]) {
        const MOST_SLOTS: usize = 16;
        let whole = self.pen.area;
        self.pen.area = Area::new(whole.x, y, self.columns.marker + 4 - whole.x, 1);
        let variables = slots.iter().filter(|slot| matches!(slot.holder, Holder::Variable(_)));
        let temporaries = slots.iter().filter(|slot| matches!(slot.holder, Holder::Temporary(_)));
        let mut x = self.columns.name;
        for &slot in variables.chain(temporaries).take(MOST_SLOTS) {
            let style = self.value_style(slot, None);
            let (before, after) = match slot.holder {
                Holder::Variable(variable) => (format!("{}=", variable.name), ""),
                Holder::Temporary(_) => ("‹".into(), "›"),
            };
            x = self.pen.text(x, y, &before, Ink::Dim);
            x = self.pen.text(x, y, &self.word(slot), Style { bold: false, ..style });
            x = self.pen.text(x, y, after, Ink::Dim) + 1;
        }
        if slots.len() > MOST_SLOTS {
            self.pen.text(x, y, "…", Ink::Dim);
        }
        if slots.is_empty() && !self.in_collector {
            self.pen.text(x, y, "no roots", Ink::Faint);
        }
        self.pen.area = whole;
    }

    fn word(&self, slot: Slot) -> String {
        match self.stage.snapshot.value_at(slot.address).filter(|_| self.in_collector) {
            Some(word) => self.stage.names().collector_value(word),
            None => self.stage.word_at(slot.address, None),
        }
    }

    /// A temporary goes by its expression, in angle quotes.
    fn name(&self, slot: Slot) -> (String, Ink) {
        let name = slot.holder.name(&self.stage.snapshot.program);
        match slot.holder {
            Holder::Variable(variable) if variable.role != Role::Closure => (name, Ink::Text),
            _ => (format!("‹{name}›"), Ink::Dim),
        }
    }

    /// Also notes the slot as a root, if it points into the heap.
    fn value_style(&mut self, slot: Slot, tail: Option<Point>) -> Style {
        if self.in_collector {
            return Ink::Text.bold();
        }
        let pointer = self.stage.pointer(slot.address, None);
        let name = if let Holder::Variable(variable) = slot.holder {
            variable.name.clone()
        } else {
            String::new()
        };
        self.roots.extend(pointer.map(|pointer| Root { name, pointer, tail }));
        pointer.map_or(Ink::Text, |pointer| pointer.ink).bold()
    }
}
