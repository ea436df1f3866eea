//! One program under two collectors, kept at the same allocation.

use crate::debugger::Debugger;
use crate::engine::{BreakpointKind, Controls, Move};
use crate::recipe::{Choice, Recipe};
use crate::system::failure::Result;
use crate::system::text::grouped;
use crate::view::scene::{Footer, Scene, Size, View};
use garter_runtime::abi::StepKind;
use garter_tracer::{Budget, Direction, Interrupt, Position, SiteKind, Status};

/// A search for the next collection gives up after this many allocations.
const MOST_SKIPPED: u64 = 10_000;

pub struct SideBySide {
    sides: [Side; 2],
    allocations: u64,
    /// Both sides share these, so one interrupt stops whichever is moving.
    controls: Controls,
}

struct Side {
    collector: Choice,
    debugger: Debugger,
    /// The latest allocation that both sides have made.
    anchor: Position,
}

impl SideBySide {
    pub fn launch(recipe: &Recipe, [left, right]: [Choice; 2], view: &View) -> Result<SideBySide> {
        let controls = Controls::default();
        let side = |collector: Choice| -> Result<Side> {
            let mut debugger = Debugger::launch_with(
                controls.clone(),
                recipe.with_collector(collector.clone()),
                Budget::default(),
                view.clone(),
            )?;
            debugger.engine.add_breakpoint(BreakpointKind::Break, "alloc")?;
            Ok(Side { collector, debugger, anchor: Position::at(0) })
        };
        Ok(SideBySide { sides: [side(left)?, side(right)?], allocations: 0, controls })
    }

    /// After an interrupt, the next move carries on from where each side has got to.
    pub fn interrupt(&self) -> Interrupt {
        self.controls.interrupt()
    }

    /// Moves each side that has not yet made the next allocation. The first to get there waits.
    pub fn advance(&mut self, movement: &Move) -> Result<()> {
        for side in self.sides.iter_mut().filter(|side| !side.has_arrived()) {
            side.debugger.engine.travel(movement.clone(), Direction::Forward)?;
        }
        if self.sides.iter().all(Side::has_arrived) && self.sides.iter().all(Side::is_allocating) {
            self.allocations += 1;
            self.anchor_here();
        }
        Ok(())
    }

    pub fn retreat(&mut self) -> Result<()> {
        let is_anchored =
            self.sides.iter().all(|side| side.debugger.snapshot().position() == side.anchor);
        for side in &mut self.sides {
            side.debugger.seek(side.anchor)?;
            if is_anchored {
                side.debugger.engine.travel(Move::Continue(1), Direction::Backward)?;
            }
        }
        // The anchors change together, or an interrupt could leave them at different allocations.
        if is_anchored {
            self.allocations = self.allocations.saturating_sub(1);
            self.anchor_here();
        }
        Ok(())
    }

    /// To the last allocation before either side collects again.
    pub fn skip_to_collection(&mut self) -> Result<()> {
        let collections = |side_by_side: &SideBySide| {
            side_by_side.sides.each_ref().map(|side| side.debugger.snapshot().collections())
        };
        self.advance(&Move::Continue(1))?;
        let before = collections(self);
        for _ in 0..MOST_SKIPPED {
            self.advance(&Move::Continue(1))?;
            if collections(self) != before {
                return self.retreat();
            }
        }
        Ok(())
    }

    pub fn scene(&mut self, size: Size) -> Scene {
        let half = Size { columns: (size.columns.saturating_sub(1) / 2).max(1), ..size };
        let hints = [
            format!("allocation {}", grouped(self.allocations)),
            "←→ allocation  ↓ step  ] collection  q quit".into(),
        ];
        let mut scene = Scene::new(size);
        for ((side, hint), x) in
            self.sides.iter_mut().zip(hints).zip([0, i32::from(half.columns) + 1])
        {
            side.debugger.view.size = half;
            side.debugger.view.footer =
                Footer::Message(format!("{} · {hint}", side.collector.name()));
            scene
                .items
                .extend(side.debugger.scene().items.into_iter().map(|item| item.moved_right(x)));
        }
        scene
    }

    /// As [`Debugger::idle`].
    pub fn analyse(&mut self) -> bool {
        let mut pending = self.sides.iter_mut().filter(|side| side.debugger.is_analysing());
        pending.next().map(|side| side.debugger.idle()).is_some()
    }

    fn anchor_here(&mut self) {
        for side in &mut self.sides {
            side.anchor = side.debugger.snapshot().position();
        }
    }
}

impl Side {
    fn is_allocating(&self) -> bool {
        let snapshot = self.debugger.snapshot();
        snapshot.position() > self.anchor
            && matches!(snapshot.site().kind, SiteKind::Step(StepKind::Allocate, _))
    }

    fn has_arrived(&self) -> bool {
        self.is_allocating() || self.debugger.snapshot().status() != Status::Stopped
    }
}
