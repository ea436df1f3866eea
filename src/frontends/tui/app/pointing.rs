//! The mouse, and the scrolling, zooming and selecting that keys share with it.

use super::App;
use crate::debugger::Command;
use crate::engine::Move;
use crate::view::keys::Action;
use crate::view::scene::{Footer, Pane, Selection, Target, Zoom, point};
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use garter_runtime::abi::Address;
use garter_tracer::Direction;

impl App {
    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let at = point(mouse.column.into(), self.dragging.unwrap_or(mouse.row).into());
        let targets: Vec<_> = self.screen.borrow().scene().targets_at(at).collect();
        let pane = targets
            .iter()
            .find_map(|target| if let Target::Pane(pane) = target { Some(*pane) } else { None });
        let seek = |step| Ok(Command::Move(Move::To(step), Direction::Forward));
        match (mouse.kind, targets.first().copied(), pane) {
            (MouseEventKind::Up(_), ..) => self.dragging = None,
            (MouseEventKind::ScrollDown, _, Some(pane)) => self.scroll(pane, 1),
            (MouseEventKind::ScrollUp, _, Some(pane)) => self.scroll(pane, -1),
            (MouseEventKind::Drag(_), Some(Target::Step(step)), _) if self.dragging.is_some() => {
                self.perform(seek(step))
            }
            (MouseEventKind::Down(MouseButton::Left), Some(target), _) => {
                (self.message, self.playing) = (Footer::Hints, None);
                match target {
                    Target::Step(step) => {
                        self.dragging = Some(mouse.row);
                        self.perform(seek(step));
                    }
                    Target::Choice(choice) => self.perform(Ok(Command::Answer(choice))),
                    Target::Line(line) => self.toggle_breakpoint(line),
                    Target::Cell(cell) if self.session.debugger.selected_word() != Some(cell) => {
                        self.select(cell)
                    }
                    Target::Region(word) => {
                        self.select(word);
                        self.session.debugger.view.heap_scroll = None;
                        if matches!(pane, Some(Pane::Map { .. })) {
                            self.zoom(true);
                        }
                    }
                    Target::Pane(Pane::Panel(_)) => self.session.debugger.view.panel = None,
                    _ => self.session.debugger.view.selected = None,
                }
            }
            _ => {}
        }
    }

    pub(super) fn scroll(&mut self, pane: Pane, rows: i32) {
        let (view, rows_wide) = (&mut self.session.debugger.view, i64::from(rows));
        match pane {
            Pane::Source => self.act(Action::MoveCursor(3 * rows)),
            Pane::Stack(skipped, has_more) if has_more || rows < 0 => {
                view.stack_scroll = Some(skipped.saturating_add_signed(rows as isize))
            }
            Pane::Stack(..) => {}
            Pane::Heap(first, across) | Pane::Map { first, across, .. } => {
                view.heap_scroll = Some(
                    first.next_multiple_of(across).saturating_add_signed(rows_wide * across as i64),
                )
            }
            Pane::Panel(_) => self.scroll_panel(rows),
        }
    }

    pub(super) fn scroll_panel(&mut self, rows: i32) {
        let limit = self
            .screen
            .borrow()
            .scene()
            .panes()
            .find_map(|pane| if let Pane::Panel(limit) = pane { Some(limit) } else { None });
        if let Some(panel) = &mut self.session.debugger.view.panel {
            panel.scroll =
                panel.scroll.min(limit.unwrap_or(0)).saturating_add_signed(rows as isize);
        }
    }

    /// From the map, through tiles and objects, to words.
    pub(super) fn zoom(&mut self, inwards: bool) {
        let screen = self.screen.borrow();
        let is_closest =
            screen.scene().panes().any(|pane| matches!(pane, Pane::Map { is_closest: true, .. }));
        let view = &mut self.session.debugger.view;
        view.heap_scroll = None;
        view.zoom = view.zoom.or(screen.scene().zoom).map(|shown| match (shown, inwards) {
            (Zoom::Words | Zoom::Objects, true) => Zoom::Words,
            (Zoom::Tiles, true) | (Zoom::Words, false) => Zoom::Objects,
            (Zoom::Objects, false) => Zoom::Tiles,
            (Zoom::Map(_), true) if is_closest => Zoom::Tiles,
            (Zoom::Map(depth), true) => Zoom::Map(depth + 1),
            (Zoom::Map(depth), false) => Zoom::Map(depth.saturating_sub(1)),
            (Zoom::Tiles, false) => Zoom::Map(0),
        });
    }

    fn select(&mut self, address: Address) {
        self.session.debugger.view.selected =
            Some(Selection::of(&self.session.debugger.snapshot(), address));
    }

    /// The object after or before the selected one; with none selected, the first in view.
    pub(super) fn select_neighbour(&mut self, direction: i32) {
        let snapshot = self.session.debugger.snapshot();
        let in_view = self
            .screen
            .borrow()
            .scene()
            .panes()
            .find_map(|pane| if let Pane::Heap(first, _) = pane { Some(first) } else { None });
        let current =
            self.session.debugger.selected_word().and_then(|word| snapshot.object_around(word));
        let end = snapshot.heap_word(snapshot.extent_words());
        let next = match current {
            Some(current) if direction < 0 => {
                snapshot.object_around(current.address.plus_bytes(-8)).or_else(|| {
                    snapshot.objects_between(snapshot.heap_word(0), current.address).last()
                })
            }
            Some(current) => snapshot.objects_between(current.end(), end).next(),
            None => snapshot.objects_between(snapshot.heap_word(in_view.unwrap_or(0)), end).next(),
        };
        (self.session.debugger.view.selected, self.session.debugger.view.heap_scroll) =
            (None, None);
        next.into_iter().for_each(|object| self.select(object.address));
    }
}
