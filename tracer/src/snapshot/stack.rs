//! The program's frames and what their slots hold.
//!
//! Slots are found from DWARF and the table of temporaries, never from the stack maps that the
//! collectors use, so each is a check on the other. An inlined call has a frame too, with the `rbp`
//! of its host, and a register is a slot whose address is the one that the runtime saves it at.

use super::Snapshot;
use crate::program::CFA_BYTES;
use crate::{FunctionId, Line, Place, Program, Role, Variable};
use garter_runtime::abi::{Address, Span, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    /// Where the caller's `rbp` is saved, or will be.
    pub rbp: Address,
    /// Inside the current instruction: for a caller, its `call`.
    pub pc: Address,
    pub caller_rbp: Address,
    pub(crate) home: Address,
    /// The call that it is making, if that is inlined.
    callee: Option<FunctionId>,
}

/// A stack slot or a register that holds a value: a root.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub address: Address,
    pub(crate) place: Place,
    pub holder: Holder<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Holder<'a> {
    Variable(&'a Variable),
    /// The value of this expression, which the one around it has yet to use.
    Temporary(Span),
}

/// Where a variable's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sighting {
    At(Address),
    Constant(Value),
    OptimisedOut,
}

impl Snapshot {
    /// Innermost first, and only the program's.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        let innermost = if self.in_runtime() {
            self.waiting_frame(self.runtime_entry())
        } else {
            self.running_frame()
        };
        self.frames_from(innermost)
    }

    /// Those of a collector of the user's own, which lie above the program's.
    pub fn collector_frames(&self) -> impl Iterator<Item = Frame> {
        let is_collectors = |frame: &Frame| self.program.function(frame.function).is_collectors;
        // At an event of the runtime's own making, the registers are Rust's, and say nothing.
        let is_calling = self.moment.state.user.inner_rsp.0 != 0 || self.position().instruction > 0;
        let waiting = || self.waiting_frame(self.inner_entry()).filter(|_| is_calling);
        let innermost =
            self.program.user.as_ref().and_then(|_| self.running_frame().or_else(waiting));
        self.frames_from(innermost.filter(is_collectors))
    }

    /// The variables of that collector which outlast its calls.
    pub fn collector_state(&self) -> impl Iterator<Item = (&str, Value)> {
        let state = self.program.user.iter().flat_map(|user| &user.state);
        state.filter_map(|variable| {
            Some((&variable.name[..], self.value_at(variable.fixed_address()?)?))
        })
    }

    /// The collector's, and then the program's.
    pub fn all_frames(&self) -> impl Iterator<Item = Frame> {
        self.collector_frames().chain(self.frames())
    }

    /// The `rsp` of the innermost of [`Snapshot::all_frames`].
    pub fn stack_top(&self) -> Address {
        match self.collector_frames().next() {
            None => self.stack_pointer(),
            Some(_) if self.running_frame().is_some() => self.moment.registers.rsp,
            Some(_) => self.inner_entry().0.plus_words(1),
        }
    }

    fn frames_from(&self, innermost: Option<Frame>) -> impl Iterator<Item = Frame> {
        std::iter::successors(innermost, |callee| {
            if let Some(host) = callee.inlined_into(&self.program) {
                return Some(host);
            }
            let return_address = self.read(callee.rbp.plus_words(1))?;
            self.caller_frame(callee.caller_rbp, return_address)
                .filter(|caller| caller.rbp > callee.rbp)
        })
    }

    /// The frame whose roots the collector is visiting, or visited last. Of inlined calls, the innermost.
    pub fn frame_being_scanned(&self) -> Option<Frame> {
        let [rbp, return_address] = self.moment.state.trace.root_frame;
        self.caller_frame(rbp, return_address)
    }

    /// The program's `rsp`. In the runtime, as it was before the call.
    pub fn stack_pointer(&self) -> Address {
        if self.in_runtime() {
            self.runtime_entry().0.plus_words(1)
        } else {
            self.moment.registers.rsp
        }
    }

    /// From the program's `rsp` to the bottom of the stack.
    pub fn stack(&self) -> Range<Address> {
        self.stack_pointer()..self.program.runtime.stack_bottom
    }

    /// The innermost variable called `name` in `frame`, and where its value is.
    pub fn variable(&self, frame: Frame, name: &str) -> Option<(&Variable, Sighting)> {
        let state = self.program.user.iter().flat_map(|user| &user.state);
        // It is in no frame, so it is looked for after the collector's own names, and after all the program's.
        let sees_state =
            self.program.function(frame.function).is_collectors || frame.function == FunctionId(0);
        let state = state.filter(|_| sees_state);
        let variable =
            state.chain(frame.variables(&self.program)).rfind(|variable| variable.name == name)?;
        let follow =
            |address, &offset| Some(Address(self.value_at(address)?.0.wrapping_add(offset)));
        let sighting = match variable.place_at(frame.home) {
            Some(Place::Constant(constant)) => Sighting::Constant(constant),
            Some(place) => Sighting::At(
                variable
                    .path
                    .iter()
                    .try_fold(self.program.address_of(place, frame.rbp)?, follow)?,
            ),
            None => Sighting::OptimisedOut,
        };
        Some((variable, sighting))
    }

    fn waiting_frame(&self, (rsp, rbp): (Address, Address)) -> Option<Frame> {
        self.caller_frame(rbp, self.read(rsp)?)
    }

    /// `None` while Rust is running.
    fn running_frame(&self) -> Option<Frame> {
        let (registers, program) = (&self.moment.registers, &self.program);
        program.function_at(registers.rip)?;
        let at_step = self.position().instruction == 0;
        let pc = if at_step { self.site().pc() } else { registers.rip };
        let rule = if at_step { None } else { program.frame_rule(pc) };
        let rbp = match rule.as_ref().and_then(|rule| rule.above_rsp) {
            Some(bytes) => registers.rsp.plus_bytes(bytes - CFA_BYTES),
            None => registers.rbp,
        };
        let caller_rbp =
            if rule.is_none_or(|rule| rule.rbp_is_saved) { self.read(rbp)? } else { registers.rbp };
        Some(Frame {
            function: program.function_at(pc)?,
            rbp,
            pc,
            caller_rbp,
            home: program.home_of(pc),
            callee: None,
        })
    }

    fn caller_frame(&self, rbp: Address, return_address: Address) -> Option<Frame> {
        let pc = return_address.plus_bytes(-1);
        let function = self.program.function_at(pc)?;
        Some(Frame {
            function,
            rbp,
            pc,
            caller_rbp: self.read(rbp)?,
            home: self.program.home_of(pc),
            callee: None,
        })
    }

    /// As [`Snapshot::runtime_entry`], for the collector's call.
    fn inner_entry(&self) -> (Address, Address) {
        let (user, registers) = (&self.moment.state.user, &self.moment.registers);
        if user.inner_rsp.0 != 0 {
            (user.inner_rsp, user.inner_rbp)
        } else {
            (registers.rsp, registers.rbp)
        }
    }

    /// `rsp` and `rbp` as the program called the runtime. They are saved a few instructions in.
    fn runtime_entry(&self) -> (Address, Address) {
        let (state, registers) = (&self.moment.state, &self.moment.registers);
        if state.entry_rsp.0 != 0 {
            (state.entry_rsp, state.entry_rbp)
        } else {
            (registers.rsp, registers.rbp)
        }
    }
}

impl Frame {
    /// Registers, and then from the top of the stack down.
    pub fn slots(self, program: &Program) -> Vec<Slot<'_>> {
        let held = program.temporaries_at(self.function, self.home).filter_map(|held| {
            let place = match (held.rbp_offset_bytes, held.register) {
                (0, 0) => return None,
                (0, number) => Place::Register(number),
                (offset, _) => Place::Slot(offset.into()),
            };
            Some((held.value, self.slot(program, place, Holder::Temporary(held.span))?))
        });
        let mut held: Vec<_> = held.collect();
        let mut slots: Vec<_> = self.named_slots(program).collect();
        if program.is_optimised() {
            // Every copy of every value is listed, and one that is a variable's goes by its name.
            let value_at: FxHashMap<_, _> =
                held.iter().map(|(value, slot)| (slot.address, *value)).collect();
            let names_in = |frame: Frame| {
                frame.named_slots(program).filter_map(|it| Some((*value_at.get(&it.address)?, it)))
            };
            let own: FxHashMap<_, _> = names_in(self).collect();
            let copies = held.iter().filter_map(|(value, copy)| {
                own.get(value)
                    .filter(|named| named.address != copy.address)
                    .map(|named| Slot { holder: named.holder, ..*copy })
            });
            slots.extend(copies);
            let named: FxHashSet<_> =
                self.with_hosts(program).flat_map(names_in).map(|(value, _)| value).collect();
            held.retain(|(value, _)| !named.contains(value));
        }
        // A value with no name is shown with the innermost of the calls that share the frame.
        slots.extend(held.into_iter().map(|(_, slot)| slot).filter(|_| self.callee.is_none()));
        slots.sort_by_key(|slot| slot.address);
        slots
    }

    /// Its variables that are in no slot or register: constants, and those that are optimised out.
    pub fn placeless(self, program: &Program) -> impl Iterator<Item = (&Variable, Option<Value>)> {
        let own =
            self.variables(program).filter(|it| matches!(it.role, Role::Parameter | Role::Local));
        own.filter_map(move |variable| match variable.place_at(self.home) {
            Some(Place::Constant(constant)) => Some((variable, Some(constant))),
            Some(_) => None,
            None => Some((variable, None)),
        })
    }

    /// Those in scope, outermost first.
    pub fn variables(self, program: &Program) -> impl DoubleEndedIterator<Item = &Variable> {
        let all = program.function(self.function).variables.iter();
        all.filter(move |variable| variable.is_in_scope(self.home))
    }

    /// The root at `address`, in this frame or one that it is inlined into, with that frame.
    pub fn find_slot(self, program: &Program, address: Address) -> Option<(Frame, Slot<'_>)> {
        self.with_hosts(program).find_map(|frame| {
            Some((frame, frame.slots(program).into_iter().find(|slot| slot.address == address)?))
        })
    }

    /// For a caller, the text of its call.
    pub fn call_span(self, program: &Program) -> Option<Span> {
        match self.callee {
            Some(callee) => Some(program.function(callee).inlined?.call),
            None => program.call_span(self.pc.plus_bytes(1)),
        }
    }

    pub fn line(self, program: &Program) -> Option<Line> {
        match self.callee {
            Some(callee) => Some(program.function(callee).inlined?.line),
            None => program.line_at(self.pc),
        }
    }

    pub fn inlined_into(self, program: &Program) -> Option<Frame> {
        let function = program.function(self.function).inlined?.into;
        Some(Frame { function, callee: Some(self.function), ..self })
    }

    fn with_hosts(self, program: &Program) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(self), |inner| inner.inlined_into(program))
    }

    fn named_slots(self, program: &Program) -> impl Iterator<Item = Slot<'_>> {
        let own = self.variables(program).filter(|variable| variable.role != Role::Captured);
        own.filter_map(move |it| self.slot(program, it.place_at(self.home)?, Holder::Variable(it)))
    }

    fn slot<'a>(self, program: &Program, place: Place, holder: Holder<'a>) -> Option<Slot<'a>> {
        Some(Slot { address: program.address_of(place, self.rbp)?, place, holder })
    }
}

impl Sighting {
    pub fn address(self) -> Option<Address> {
        if let Sighting::At(address) = self { Some(address) } else { None }
    }
}

impl Holder<'_> {
    /// A variable's name, or a temporary's expression on one line.
    pub fn name(self, program: &Program) -> String {
        const LONGEST_WORDS: usize = 8;
        match self {
            Holder::Variable(variable) => variable.name.clone(),
            Holder::Temporary(span) => program
                .text(span)
                .split_whitespace()
                .take(LONGEST_WORDS)
                .collect::<Vec<_>>()
                .join(" "),
        }
    }
}
