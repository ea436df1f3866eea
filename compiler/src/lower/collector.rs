//! Adds a collector of the user's own to a program, and the calls by which the runtime keeps up with it.

use super::{Lowering, Origin, Shared};
use crate::ssa::{self, Op, Operand, Program, Role};
use crate::tree::BinderId;
use crate::user_collector::Reading;
use crate::{Options, Source};
use garter_runtime::abi::memory_map::COLLECTOR_STATE;
use garter_runtime::abi::{Entry, Kind, Layout, Service, Span, Value};

/// It goes in after any optimising, and is not optimised itself: it is there to be debugged.
pub fn lower_collector(
    program: &mut Program,
    reading: &Reading,
    source: Source,
    options: &Options,
) {
    let Reading { tree, resolution, entries, state } = reading;
    program.statics.forget_functions();
    let phases =
        reading.phase_names().into_iter().map(|name| program.statics.string(name)).collect();
    let mut shared = Shared::new(tree, resolution, &source, options, program);
    // A word of the heap may look like a string and be nothing of the kind.
    (shared.collector, shared.has_strings) = (Some(reading), false);
    let setup = (!state.is_empty()).then_some((Entry::State, tree.main));
    let number =
        |(entry, function)| (entry, shared.number(Origin::Written(function), Span::default()));
    let entries = setup.into_iter().chain(entries.iter().copied()).map(number).collect();
    shared.lower_functions();
    let variable = |&binder: &BinderId| {
        let binder = &tree.nodes.binders[binder];
        ssa::Variable::new(&binder.name.text, binder.span, Role::Local)
    };
    program.collector = Some(ssa::Collector {
        entries,
        state: state.iter().map(variable).collect(),
        phases,
        source,
    });
}

impl Lowering<'_, '_> {
    /// A variable of the collector's state is a box at a fixed address, with no header before its word.
    pub(super) fn state_box(&self, binder: BinderId) -> Option<Operand> {
        let index = self.shared.collector?.state.binary_search(&binder).ok()?;
        let word = COLLECTOR_STATE.plus_words(index as u64);
        Some(Operand::Constant(Value(
            word.plus_bytes(-Layout::Headed.shape(Kind::Box, 1).offset_bytes(0)).0,
        )))
    }

    pub(super) fn tick(&mut self, is_call: bool, span: Span) {
        if self.shared.collector.is_some() {
            self.builder.emit(
                Op::Runtime(Service::Tick, vec![Operand::Constant(Value::boolean(is_call))]),
                span,
            );
        }
    }

    /// Tells the runtime, if this function is `collect`.
    pub(super) fn bracket_collection(&mut self, service: Service, span: Span) {
        let entries = self.shared.collector.map_or(&[][..], |reading| &reading.entries);
        if self.own_id.is_some_and(|id| entries.contains(&(Entry::Collect, id))) {
            self.builder.emit(Op::Runtime(service, Vec::new()), span);
        }
    }
}
