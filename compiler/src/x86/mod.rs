//! Emits x86-64 for the SSA graph.
//!
//! ```text
//! [rbp + 16 + 8n]  the closure, if the function captures variables
//! [rbp + 16 + 8i]  argument i, pushed and popped by the caller
//! [rbp + 8]        return address
//! [rbp]            the caller's rbp
//! [rbp - 8 …]      variables and temporaries
//! ```
//!
//! Results are computed into `rax`, with `rcx` and `rdx` as scratch. `r15` is the allocation
//! pointer. A traced program also reserves `r14`, `r13` and `r11` (see `steps`).

mod arithmetic;
mod assembler;
mod calls;
mod checks;
mod listing;
mod objects;
mod operands;
mod steps;

pub use listing::{FunctionListing, Listing, ScopeMark};
pub use objects::field_offset;

use crate::frame::{self, Frame, Point};
use crate::runtime_image::RuntimeImage;
use crate::ssa::{Block, BlockId, Exit, Function, Instruction, Op, Operand, Program, ValueId};
use assembler::{Assembler, Label, at, global, op};
use garter_runtime::abi::{Detour, Fault, Layout, Span, State, Temporary};
use iced_x86::Code;
use iced_x86::Register::{RAX, RBP, RSP};
use la_arena::ArenaMap;
use operands::Location;

pub fn emit(program: &Program, runtime: &RuntimeImage) -> Listing {
    let mut asm = Assembler::new();
    let entries: Vec<_> = program.functions.iter().map(|_| asm.label()).collect();
    let mut listing = Listing::default();
    for (function, &entry) in program.functions.iter().zip(&entries) {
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
            frame: frame::lay_out(function),
            blocks,
            notes: FunctionListing::default(),
            point: 0,
            span: function.heading,
            start: 0,
            in_rax: None,
            defined_at: ArenaMap::default(),
            detours: Vec::new(),
        };
        emitter.function();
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
    frame: Frame,
    blocks: ArenaMap<BlockId, Label>,
    notes: FunctionListing,
    /// The current instruction: its number, its source and its first address.
    point: Point,
    span: Span,
    start: u32,
    in_rax: Option<ValueId>,
    /// Where each temporary that is still needed got its value.
    defined_at: ArenaMap<ValueId, u32>,
    detours: Vec<Deferred<'a>>,
}

/// Rarely run code, kept out of the way until the function's end.
struct Deferred<'a> {
    label: Label,
    span: Span,
    home: u32,
    emit: Box<dyn FnOnce(&mut Emitter<'a>) + 'a>,
}

impl<'a> Emitter<'a> {
    fn function(mut self) {
        let (function, first) = (self.function, self.asm.here());
        self.prologue();
        let has_code = |id: &&BlockId| {
            let block = &function.blocks[**id];
            let mut ops = block.instructions.iter().map(|instruction| &instruction.op);
            !matches!(block.exit, Exit::Unreachable)
                || ops.any(|op| !matches!(op, Op::OpenScope | Op::CloseScope(_)))
        };
        for (index, &id) in function.order.iter().enumerate() {
            self.asm.bind(self.blocks[id]);
            let next = has_code(&&id).then(|| function.order[index + 1..].iter().find(has_code));
            self.block(&function.blocks[id], next.flatten().copied());
        }
        self.notes.detours_start = self.asm.here();
        while !self.detours.is_empty() {
            std::mem::take(&mut self.detours).into_iter().for_each(|detour| self.detour(detour));
        }
        let closure = function.closure.iter().map(|(value, _)| value);
        let parameters = function.parameters.iter().map(|(value, _)| value).chain(closure);
        self.listing.functions.push(FunctionListing {
            code: first..self.asm.here(),
            frame_bytes: self.frame.size_bytes,
            parameters: parameters.map(|&value| self.frame.slots[value]).collect(),
            ..self.notes
        });
    }

    fn prologue(&mut self) {
        self.begin(self.function.heading);
        op!(self.asm, Push_r64, RBP);
        op!(self.asm, Mov_rm64_r64, RBP, RSP);
        self.start = self.asm.here();
        if self.frame.size_bytes > 0 {
            op!(self.asm, Sub_rm64_imm32, RSP, self.frame.size_bytes);
        }
        op!(self.asm, Cmp_r64_rm64, RSP, global(State::STACK_LIMIT));
        self.detour_if(Code::Jb_rel32_64, |this| {
            op!(this.asm, Mov_rm64_r64, RSP, RBP);
            this.fail(Fault::StackOverflow, &[]);
        });
        self.notes.prologue_end = self.asm.here();
    }

    fn block(&mut self, block: &'a Block, next: Option<BlockId>) {
        self.in_rax = None;
        self.define(block.parameter, true);
        for instruction in &block.instructions {
            self.instruction(instruction);
        }
        self.exit(block.exit, next);
        self.end(&block.exit.operands());
    }

    fn instruction(&mut self, Instruction { op, result, span }: &'a Instruction) {
        if !matches!(op, Op::OpenScope | Op::CloseScope(_)) {
            self.begin(*span);
        }
        match op {
            Op::OpenScope => self.mark_scope(ScopeMark::Open),
            Op::CloseScope(_) => self.mark_scope(ScopeMark::Close),
            Op::Bind(_, value) | Op::Copy(value) => self.load_rax(*value),
            Op::Get(cell) => self.load_rax(Operand::Value(*cell)),
            Op::Set(cell, value) => self.set(*cell, *value),
            Op::Check(requirement, operand) => self.check(*requirement, *operand),
            Op::Arithmetic(operation, left, right) => self.arithmetic(*operation, *left, *right),
            Op::Test(test) => self.truth(*test),
            Op::Load(field) => self.load_field(*field),
            Op::Store(field, value) => self.store_field(*field, *value),
            Op::Reserve(words) => self.reserve(*words),
            Op::Construct { shape, header, code, fields } => {
                self.construct(*shape, *header, *code, fields)
            }
            Op::Call { target, closure, arguments } => self.call(*target, *closure, arguments),
            Op::Runtime(service, arguments) => self.service(*service, arguments),
            Op::Step(step, value) => self.step(*step, *value),
        }
        self.end(&op.operands());
        self.define(*result, !matches!(op, Op::Bind(..)));
        if let (Op::Bind(variable, _), Some(result)) = (op, result) {
            self.mark_scope(ScopeMark::Bind(variable.clone(), self.frame.slots[*result]));
        }
    }

    fn exit(&mut self, exit: Exit, next: Option<BlockId>) {
        match exit {
            Exit::Unreachable => {}
            Exit::Return(value) => {
                self.load_rax(value);
                op!(self.asm, Leaveq);
                self.notes.returns.push(self.asm.here());
                op!(self.asm, Retnq);
            }
            Exit::Jump(target, value) => {
                value.into_iter().for_each(|value| self.load_rax(value));
                self.go_to(target, next);
            }
            Exit::Branch { test, then, otherwise, span } => {
                self.begin(span);
                let holds = self.test(test);
                if next == Some(then) {
                    self.asm.branch(holds.negated().jump(), self.blocks[otherwise]);
                } else {
                    self.asm.branch(holds.jump(), self.blocks[then]);
                    self.go_to(otherwise, next);
                }
            }
        }
    }

    fn go_to(&mut self, target: BlockId, next: Option<BlockId>) {
        if next != Some(target) {
            self.asm.jump(self.blocks[target]);
        }
    }

    /// The code from here on comes from `span`.
    fn begin(&mut self, span: Span) {
        (self.span, self.start) = (span, self.asm.here());
        self.notes.rows.pop_if(|(address, _)| *address == self.start);
        self.notes.rows.push((self.start, span));
    }

    /// Finishes an instruction, and with it the temporaries that it used last.
    fn end(&mut self, operands: &[Operand]) {
        for value in operands.iter().filter_map(|operand| operand.value()) {
            if self.frame.last_uses[value] != self.point || !self.runtime.traced {
                continue;
            }
            if let Some(low) = self.defined_at.remove(value) {
                let rbp_offset_bytes = self.frame.slots.get(value).map_or(0, |slot| slot.0);
                // An argument is the callee's from the call on, and `rax` is soon overwritten.
                let high = match self.notes.calls.last() {
                    _ if rbp_offset_bytes == 0 => self.asm.here().min(self.start + 1),
                    Some(call) if call.return_address > self.start => call.return_address - 1,
                    _ => self.asm.here(),
                };
                let span = self.function.values[value].span;
                self.listing.temporaries.push(Temporary { low, high, rbp_offset_bytes, span });
            }
        }
        self.point += 1;
    }

    /// `rax` now holds `value`.
    fn define(&mut self, value: Option<ValueId>, is_temporary: bool) {
        let Some(value) = value else { return };
        if let Some(slot) = self.frame.slots.get(value) {
            op!(self.asm, Mov_rm64_r64, at(RBP, slot.0), RAX);
        }
        self.in_rax = Some(value);
        if is_temporary {
            self.defined_at.insert(value, self.asm.here());
        }
    }

    fn mark_scope(&mut self, mark: ScopeMark) {
        self.notes.scope_marks.push((self.asm.here(), mark));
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
        self.detours.push(Deferred { label, span: self.span, home, emit: Box::new(emit) });
        label
    }

    fn detour(&mut self, Deferred { label, span, home, emit }: Deferred<'a>) {
        let low = self.asm.here();
        self.asm.bind(label);
        self.begin(span);
        self.start = home;
        emit(self);
        self.listing.detours.push(Detour { low, high: self.asm.here(), home });
    }
}
