//! Emits x86-64 for the SSA graph, with or without `-O`.
//!
//! ```text
//! [rbp + 16 + 8n]  without -O: the closure, if the function captures variables
//! [rbp + 16 + 8i]  without -O: argument i, pushed and popped by the caller
//! [rbp + 8]        return address
//! [rbp]            the caller's rbp
//! [rbp - 8 …]      variables and temporaries
//! [rsp …]          with -O: the rounds of any loop that stands for a recursion
//! ```
//!
//! `rax`, `rcx` and `rdx` are scratch, and a result that has no register of its own is computed into
//! `rax`. `r15` is the allocation pointer. A traced program also reserves `r14`, `r13` and `r11`.

mod arithmetic;
mod assembler;
mod barriers;
mod calls;
mod checks;
mod control;
mod division;
mod listing;
mod objects;
mod operands;
mod rounds;
mod steps;

pub use listing::{Addresses, FunctionListing, Listing};

use crate::frame::{self, Frame, Point};
use crate::location::Location;
use crate::registers::Allocation;
use crate::runtime_image::RuntimeImage;
use crate::ssa::{BlockId, Function, Instruction, Op, Operand, Program, ScopeId, Test, ValueId};
use assembler::{Assembler, Label};
use checks::Flags;
use garter_runtime::abi::{Detour, Fault, Layout, Span, Temporary};
use iced_x86::Code;
use iced_x86::Register::{self, RAX};
use la_arena::ArenaMap;

/// Where one function's values are.
pub enum Homes {
    Frame(Frame),
    Allocation(Allocation),
}

/// `allocate` gives a function its registers, if it is to have any.
pub fn emit(
    program: &Program,
    runtime: &RuntimeImage,
    allocate: impl Fn(&Function) -> Option<Allocation>,
) -> Listing {
    let mut asm = Assembler::new();
    let entries: Vec<_> = program.functions.iter().map(|_| asm.label()).collect();
    let mut listing = Listing::default();
    for (function, &entry) in program.functions.iter().zip(&entries) {
        let homes = allocate(function)
            .map_or_else(|| Homes::Frame(frame::lay_out(function)), Homes::Allocation);
        // An even address also reads as a number, should a collector take it for a value.
        asm.align(16);
        asm.bind(entry);
        let blocks = function.order.iter().map(|&block| (block, asm.label())).collect();
        let emitter = Emitter {
            asm: &mut asm,
            listing: &mut listing,
            runtime,
            layout: runtime.layout,
            entries: &entries,
            function,
            homes: &homes,
            blocks,
            notes: FunctionListing::default(),
            point: 0,
            span: function.own_frame().heading,
            scope: function.outermost_scope(),
            start: 0,
            destination: RAX,
            in_rax: None,
            flags_left: None,
            defined_at: ArenaMap::default(),
            detours: Vec::new(),
        };
        let placed = emitter.function();
        listing.functions.push(placed);
        listing.homes.push(homes);
    }
    Listing { code: asm.finish(), ..listing }
}

/// Emits one function.
struct Emitter<'a> {
    asm: &'a mut Assembler,
    listing: &'a mut Listing,
    runtime: &'a RuntimeImage,
    layout: Layout,
    entries: &'a [Label],
    function: &'a Function,
    homes: &'a Homes,
    blocks: ArenaMap<BlockId, Label>,
    notes: FunctionListing,
    /// The current instruction: its number, its source, its first address and its result's register.
    point: Point,
    span: Span,
    scope: ScopeId,
    start: u32,
    destination: Register,
    /// By the instruction before, if that was a select. Moves leave the flags alone.
    flags_left: Option<(Test, Flags)>,
    /// This and the next are only for a [`Frame`].
    in_rax: Option<ValueId>,
    /// Where each temporary that is still needed got its value.
    defined_at: ArenaMap<ValueId, u32>,
    detours: Vec<Deferred<'a>>,
}

/// Rarely run code, kept out of the way until the function's end.
struct Deferred<'a> {
    label: Label,
    point: Point,
    span: Span,
    scope: ScopeId,
    home: u32,
    emit: Box<dyn FnOnce(&mut Emitter<'a>) + 'a>,
}

impl<'a> Emitter<'a> {
    fn function(mut self) -> FunctionListing {
        let first = self.asm.here();
        self.prologue();
        self.blocks();
        self.notes.addresses.push(Addresses { moves: self.asm.here(), start: self.asm.here() });
        self.notes.detours_start = self.asm.here();
        while !self.detours.is_empty() {
            std::mem::take(&mut self.detours).into_iter().for_each(|detour| self.detour(detour));
        }
        FunctionListing { code: first..self.asm.here(), ..self.notes }
    }

    fn instruction(&mut self, Instruction { op, result, span, scope }: &'a Instruction) {
        self.reach_point();
        self.enter_scope(*scope);
        if !matches!(op, Op::CloseScope(_) | Op::Name(..)) {
            self.begin(*span);
        }
        self.destination = match (self.homes, result) {
            (Homes::Allocation(allocation), Some(result)) => {
                allocation.destination(*result, self.point)
            }
            _ => RAX,
        };
        match op {
            Op::CloseScope(_) | Op::Name(..) => {}
            Op::Bind(_, value) | Op::Copy(value) | Op::Get(value) => self.load_rax(*value),
            Op::Set(cell, value) => self.set(*cell, *value),
            Op::Check(requirement, operand) => self.check(*requirement, *operand),
            Op::Arithmetic(operation, left, right, safety) => {
                self.arithmetic(*operation, *left, *right, *safety)
            }
            Op::Test(test) => self.truth(*test),
            Op::Select(test, choices) => self.select(*test, *choices),
            Op::Length(tuple) => self.length(*tuple),
            Op::Load(field) => self.load_field(*field),
            Op::Store(field, value, stored) => self.store_field(*field, *value, *stored),
            Op::Reserve(words) => self.reserve(*words),
            Op::Construct(object) => self.construct(object),
            Op::Call(call) => self.call(call),
            Op::OpenRounds => self.open_rounds(),
            Op::PushRound(index) => self.push_round(*index),
            Op::CloseRounds => self.close_rounds(),
            Op::Runtime(service, arguments) => self.service(*service, arguments),
            Op::Step(step, value) => self.step(*step, *value),
        }
        self.flags_left.take_if(|_| !matches!(op, Op::Select(..)));
        self.leave_point(op.operands());
        self.define(*result, !matches!(op, Op::Bind(..)));
    }

    /// Puts values where the code at this point expects them.
    fn reach_point(&mut self) {
        let moves = self.asm.here();
        if let Homes::Allocation(allocation) = self.homes {
            self.make(&allocation.moves[self.point].before);
        }
        self.notes.addresses.push(Addresses { moves, start: self.asm.here() });
    }

    /// Finishes an instruction, and with it the temporaries that it used last.
    fn leave_point(&mut self, operands: impl Iterator<Item = &'a Operand>) {
        let point = self.point;
        self.point += 1;
        let (Homes::Frame(frame), true) = (self.homes, self.runtime.traced) else { return };
        for value in operands.filter_map(|operand| operand.value()) {
            if frame.last_uses[value] == point
                && let Some(low) = self.defined_at.remove(value)
            {
                let rbp_offset_bytes = frame.slots.get(value).map_or(0, |slot| slot.0);
                // An argument is the callee's from the call on, and `rax` is soon overwritten.
                let high = match self.notes.calls.last() {
                    _ if rbp_offset_bytes == 0 => self.asm.here().min(self.start + 1),
                    Some(call) if call.return_address > self.start => call.return_address - 1,
                    _ => self.asm.here(),
                };
                let span = self.function.values[value].span;
                self.listing.temporaries.push(Temporary {
                    low,
                    high,
                    rbp_offset_bytes,
                    register: 0,
                    value: 0,
                    span,
                });
            }
        }
    }

    /// In a [`Frame`], `rax` now holds `value`.
    fn define(&mut self, value: Option<ValueId>, is_temporary: bool) {
        let (Some(value), Homes::Frame(frame)) = (value, self.homes) else { return };
        if let Some(&slot) = frame.slots.get(value) {
            self.copy(Location::Slot(slot), Location::Register(RAX));
        }
        self.in_rax = Some(value);
        if is_temporary {
            self.defined_at.insert(value, self.asm.here());
        }
    }

    /// The code from here on comes from `span`.
    fn begin(&mut self, span: Span) {
        (self.span, self.start) = (span, self.asm.here());
        self.notes.rows.pop_if(|(address, _)| *address == self.start);
        self.notes.rows.push((self.start, span));
    }

    fn enter_scope(&mut self, scope: ScopeId) {
        self.scope = scope;
        self.notes.scopes.pop_if(|(address, _)| *address == self.asm.here());
        if self.notes.scopes.last().is_none_or(|&(_, last)| last != scope) {
            self.notes.scopes.push((self.asm.here(), scope));
        }
    }

    fn is_optimised(&self) -> bool {
        matches!(self.homes, Homes::Allocation(_))
    }

    fn detour_if(&mut self, jump: Code, emit: impl FnOnce(&mut Emitter<'a>) + 'a) {
        let label = self.defer(self.start, emit);
        self.asm.branch(jump, label);
    }

    /// Ends the program with `fault` if `jump` is taken. Its values must still be where they are now.
    fn fail_if(&mut self, jump: Code, fault: Fault, values: [Location; 2]) {
        self.detour_if(jump, move |this| this.fail(fault, &values));
    }

    fn defer(&mut self, home: u32, emit: impl FnOnce(&mut Emitter<'a>) + 'a) -> Label {
        let label = self.asm.label();
        // The scope matters here only for the inlined calls that it is in.
        let scope = if self.is_optimised() { self.scope } else { self.function.outermost_scope() };
        let (point, span) = (self.point, self.span);
        self.detours.push(Deferred { label, point, span, scope, home, emit: Box::new(emit) });
        label
    }

    fn detour(&mut self, Deferred { label, point, span, scope, home, emit }: Deferred<'a>) {
        let low = self.asm.here();
        self.asm.bind(label);
        self.enter_scope(scope);
        self.begin(span);
        (self.point, self.start) = (point, home);
        emit(self);
        self.listing.detours.push(Detour { low, high: self.asm.here(), home });
    }
}
