//! Chooses what of the stack to show in the rows that there are.
//!
//! The frame that matters most is drawn in full. The others are too if they fit; failing that they
//! get a line each, and failing that they fold into a count.

use super::super::focus::Focus;
use super::super::stage::Stage;
use crate::system::text::{counted, grouped};
use garter_runtime::abi::{Address, Value};
use garter_tracer::{Frame, Holder, Slot, Variable};

/// A stack that is deeper than this is not walked to the end for the sake of a count.
const COUNTED_FRAMES: usize = 2000;

pub enum Row<'a> {
    Slot(Slot<'a>),
    /// A variable that is a constant, or is optimised out.
    Placeless(&'a Variable, Option<Value>),
    /// Stands where a call that is not inlined has its linkage.
    Inlined,
    /// Words of the frame that hold nothing at present.
    Unused(u64),
    SavedRbp,
    ReturnAddress,
    /// Both of those.
    Linkage,
    /// A whole frame.
    Summary(Vec<Slot<'a>>),
    Fold(String),
    Bottom,
}

/// A frame's rows, or rows that belong to no frame.
pub struct Group<'a> {
    pub frame: Option<Frame>,
    pub rows: Vec<Row<'a>>,
}

pub struct Selection<'a> {
    /// From the top of the stack down.
    pub groups: Vec<Group<'a>>,
    pub skipped_frames: usize,
    pub has_more_below: bool,
}

pub fn select<'a>(stage: &Stage<'a>, focus: &Focus, room: usize) -> Selection<'a> {
    let snapshot = stage.snapshot;
    let near: Vec<_> =
        snapshot.all_frames().take(COUNTED_FRAMES + stage.view.stack_scroll.unwrap_or(0)).collect();
    let is_all = near.last().is_none_or(|last| last.function.0 == 0);
    let total = if is_all {
        Some(near.len() as u64)
    } else {
        stage
            .graph
            .map(|graph| graph.frame_count)
            .filter(|_| snapshot.collector_frames().next().is_none())
    };
    let is_event = matches!(snapshot.happening(), garter_tracer::Happening::Event(_));
    let on_stack = is_event && focus.slot.is_some_and(|(slot, _)| !stage.snapshot.is_in_heap(slot));
    let scanned = snapshot.frame_being_scanned().filter(|_| on_stack && snapshot.in_runtime());

    let whole = |roomy| {
        near.iter().enumerate().map(move |(index, &frame)| full(stage, frame, index == 0, roomy))
    };
    if is_all && near.len() < room {
        // Two linkage rows only on a screen so tall that the choice will seldom flip between steps.
        for roomy in [room >= 16, false] {
            let mut groups: Vec<_> = whole(roomy).collect();
            if height(&groups) <= room {
                groups.extend((height(&groups) < room).then(|| loose(Row::Bottom)));
                return Selection { groups, skipped_frames: 0, has_more_below: false };
            }
        }
    }

    let scanned_index = scanned.map(|scanned| {
        let holder = focus.slot.and_then(|(slot, _)| scanned.find_slot(&snapshot.program, slot));
        let scanned = holder.map_or(scanned, |(holder, _)| holder);
        near.iter().position(|frame| (frame.rbp, frame.function) == (scanned.rbp, scanned.function))
    });
    let (start, frames) = match (stage.view.stack_scroll, scanned_index) {
        (Some(scroll), _) => (Some(scroll.min(near.len().saturating_sub(1))), &near[..]),
        (None, Some(Some(index))) => (Some(index), &near[..]),
        (None, Some(None)) => (None, scanned.as_slice()),
        (None, None) => (Some(0), &near[..]),
    };
    let mut groups = Vec::new();
    match start {
        Some(0) => {}
        Some(above)
            if above + 4 < room && stage.view.stack_scroll.is_none() && above <= room / 3 =>
        {
            groups.extend(near[..above].iter().map(|&frame| summary(stage, frame)));
        }
        Some(above) => {
            groups.push(loose(Row::Fold(format!("{} above", counted(above as u64, "frame")))))
        }
        None => groups.push(loose(Row::Fold("many frames above".into()))),
    }
    let Some((&main_subject, below)) = frames[start.unwrap_or(0)..].split_first() else {
        return Selection { groups, skipped_frames: 0, has_more_below: false };
    };
    let mut subject = full(stage, main_subject, start == Some(0), false);
    let remaining = start.zip(total).map(|(start, total)| total.saturating_sub(start as u64 + 1));
    let reserved = height(&groups) + remaining.map_or(1, |remaining| remaining.min(2) as usize);
    trim(&mut subject.rows, room.saturating_sub(reserved).max(1), focus.slot.map(|(slot, _)| slot));
    groups.push(subject);

    let left = room.saturating_sub(height(&groups));
    let has_more_below = remaining.is_none_or(|remaining| remaining > left as u64);
    if has_more_below {
        let outermost = if is_all {
            near.last().copied()
        } else {
            stage.graph.and_then(|graph| graph.outermost_frame)
        };
        let outermost = outermost.filter(|outermost| left >= 2 && *outermost != main_subject);
        let listed = left.saturating_sub(1 + usize::from(outermost.is_some())).min(below.len());
        groups.extend(below[..listed].iter().map(|&frame| summary(stage, frame)));
        let folded = remaining.map(|remaining| {
            remaining.saturating_sub(listed as u64 + u64::from(outermost.is_some()))
        });
        groups.push(loose(Row::Fold(format!(
            "{} more frames",
            folded.map_or("many".into(), grouped)
        ))));
        groups.extend(outermost.map(|frame| summary(stage, frame)));
    } else {
        let mut spare = left.saturating_sub(below.len());
        for &frame in below {
            let group = full(stage, frame, false, false);
            spare = spare
                .checked_sub(group.rows.len() - 1)
                .inspect(|_| groups.push(group))
                .unwrap_or_else(|| {
                    groups.push(summary(stage, frame));
                    0
                });
        }
    }
    Selection { groups, skipped_frames: start.unwrap_or(0), has_more_below }
}

pub fn height(groups: &[Group]) -> usize {
    groups.iter().map(|group| group.rows.len()).sum()
}

fn full<'a>(stage: &Stage<'a>, frame: Frame, is_innermost: bool, roomy: bool) -> Group<'a> {
    let program = &stage.snapshot.program;
    let (locals, arguments): (Vec<_>, Vec<_>) =
        frame.slots(program).into_iter().partition(|slot| slot.address < frame.rbp);
    let top = locals.first().map_or(frame.rbp, |slot| slot.address);
    if program.function(frame.function).is_collectors {
        // What a student needs of the collector's frames is their variables, and room is short.
        let slots = locals
            .into_iter()
            .chain(arguments)
            .filter(|it| matches!(it.holder, Holder::Variable(_)));
        let rows: Vec<_> = slots.map(Row::Slot).collect();
        return if rows.is_empty() {
            summary(stage, frame)
        } else {
            Group { frame: Some(frame), rows }
        };
    }
    let rsp = stage.snapshot.stack_pointer();
    let has_unused = is_innermost && rsp < top && !program.is_optimised();
    let mut rows = Vec::from_iter(has_unused.then(|| Row::Unused(top.words_from(rsp))));
    rows.extend(locals.into_iter().map(Row::Slot));
    rows.extend(frame.placeless(program).map(|(variable, value)| Row::Placeless(variable, value)));
    rows.extend(match frame.inlined_into(program) {
        Some(_) => vec![Row::Inlined],
        None if roomy => vec![Row::SavedRbp, Row::ReturnAddress],
        None => vec![Row::Linkage],
    });
    rows.extend(arguments.into_iter().map(Row::Slot));
    Group { frame: Some(frame), rows }
}

fn summary<'a>(stage: &Stage<'a>, frame: Frame) -> Group<'a> {
    Group { frame: Some(frame), rows: vec![Row::Summary(frame.slots(&stage.snapshot.program))] }
}

fn loose(row: Row) -> Group {
    Group { frame: None, rows: vec![row] }
}

/// Cuts one large frame down to `room` rows, keeping `slot` among them.
fn trim(rows: &mut Vec<Row>, room: usize, slot: Option<Address>) {
    if rows.len() <= room {
        return;
    }
    let wanted = rows
        .iter()
        .position(|row| matches!(row, Row::Slot(held) if Some(held.address) == slot))
        .unwrap_or(0);
    let kept = (room - 1).max(1);
    let hidden = rows.len() - kept;
    rows.drain(..(wanted + 1).saturating_sub(kept));
    rows.truncate(kept);
    rows.extend((room > 1).then(|| Row::Fold(format!("{} more", grouped(hidden as u64)))));
}
