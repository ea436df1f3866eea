//! The program's frames and what their slots hold.
//!
//! Slots are found from DWARF and the table of temporaries, never from the stack maps that the
//! collectors use, so each is a check on the other.

use super::Snapshot;
use crate::program::CFA_BYTES;
use crate::{FunctionId, Program, Variable};
use garter_runtime::abi::{Address, Span, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    /// Where the caller's `rbp` is saved, or will be.
    pub rbp: Address,
    /// Inside the current instruction: for a caller, its `call`.
    pub pc: Address,
    pub caller_rbp: Address,
    pub(crate) home: Address,
}

/// A stack slot that holds a value: a root.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub address: Address,
    pub holder: Holder<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Holder<'a> {
    Variable(&'a Variable),
    /// The value of this expression, which the one around it has yet to use.
    Temporary(Span),
}

impl Snapshot {
    /// Innermost first, and only the program's.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        std::iter::successors(self.innermost(), |callee| {
            let return_address = self.read(callee.rbp.plus_words(1))?;
            self.caller_frame(callee.caller_rbp, return_address)
                .filter(|caller| caller.rbp > callee.rbp)
        })
    }

    /// The frame whose roots the collector is visiting, or visited last.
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

    /// The innermost variable called `name` in `frame`, and where its value is.
    pub fn variable(&self, frame: Frame, name: &str) -> Option<(&Variable, Address)> {
        let variables = self.program.function(frame.function).variables.iter();
        let in_scope = variables
            .filter(|variable| variable.name == name && variable.scope.contains(&frame.home));
        let variable = in_scope.max_by_key(|variable| variable.scope.start)?;
        let follow =
            |address, &offset| Some(Address(self.read::<Value>(address)?.0.wrapping_add(offset)));
        Some((
            variable,
            variable
                .path
                .iter()
                .try_fold(frame.rbp.plus_bytes(variable.rbp_offset_bytes), follow)?,
        ))
    }

    fn innermost(&self) -> Option<Frame> {
        let (registers, program) = (&self.moment.registers, &self.program);
        if self.in_runtime() {
            let (rsp, rbp) = self.runtime_entry();
            return self.caller_frame(rbp, self.read(rsp)?);
        }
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
        })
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
    /// From the top of the stack down.
    pub fn slots(self, program: &Program) -> Vec<Slot<'_>> {
        let function = program.function(self.function);
        let closure = function.captures().next().map(|captured| captured.rbp_offset_bytes);
        let variables = function.variables.iter().filter(|variable| {
            variable.scope.contains(&self.home)
                && (variable.is_closure || Some(variable.rbp_offset_bytes) != closure)
        });
        let variables =
            variables.map(|variable| (variable.rbp_offset_bytes, Holder::Variable(variable)));
        let temporaries = program
            .temporaries_at(self.function, self.home)
            .filter(|held| held.rbp_offset_bytes != 0);
        let temporaries =
            temporaries.map(|held| (held.rbp_offset_bytes.into(), Holder::Temporary(held.span)));
        let slot = |(offset, holder)| Slot { address: self.rbp.plus_bytes(offset), holder };
        let mut slots: Vec<_> = variables.chain(temporaries).map(slot).collect();
        slots.sort_by_key(|slot| slot.address);
        slots
    }

    /// For a caller, the text of its call.
    pub fn call_span(self, program: &Program) -> Option<Span> {
        program.call_span(self.pc.plus_bytes(1))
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
