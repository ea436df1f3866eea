//! The way into a function, from block to block, and out again.

use super::assembler::{global, op};
use super::{Emitter, Homes};
use crate::ssa::{Block, BlockId, Exit, Op};
use garter_runtime::abi::{Fault, State};
use iced_x86::Code;
use iced_x86::Register::{RBP, RSP};
use la_arena::ArenaMap;

/// A function that calls none and has no more frame than this fits in the room kept for the runtime.
const UNCHECKED_FRAME_BYTES: i32 = 1024;

/// For each block that is only a jump, where that jump goes.
type Shortcuts = ArenaMap<BlockId, BlockId>;

impl<'a> Emitter<'a> {
    pub(super) fn prologue(&mut self) {
        self.enter_scope(self.scope);
        self.begin(self.span);
        op!(self.asm, Push_r64, RBP);
        op!(self.asm, Mov_rm64_r64, RBP, RSP);
        self.start = self.asm.here();
        let size_bytes = self.homes.size_bytes();
        if size_bytes > 0 {
            op!(self.asm, Sub_rm64_imm32, RSP, size_bytes);
        }
        let is_leaf = self.is_optimised() && self.function.calls().all(|call| call.is_tail);
        if !is_leaf || size_bytes > UNCHECKED_FRAME_BYTES {
            op!(self.asm, Cmp_r64_rm64, RSP, global(State::STACK_LIMIT));
            self.detour_if(Code::Jb_rel32_64, |this| {
                op!(this.asm, Mov_rm64_r64, RSP, RBP);
                this.fail(Fault::StackOverflow, &[]);
            });
        }
    }

    pub(super) fn blocks(&mut self) {
        let (function, shortcuts) = (self.function, self.shortcuts());
        let has_code =
            |id: &&BlockId| !shortcuts.contains_idx(**id) && function.blocks[**id].has_code();
        for (index, &id) in function.order.iter().enumerate() {
            let block = &function.blocks[id];
            let next = has_code(&&id).then(|| function.order[index + 1..].iter().find(has_code));
            self.asm.bind(self.blocks[id]);
            self.body(block);
            if has_code(&&id) {
                self.exit(block, &shortcuts, next.flatten().copied());
            }
            self.leave_point(block.exit.operands());
        }
    }

    /// Gives up the frame. The next instruction must be the last of this path.
    pub(super) fn epilogue(&mut self) {
        op!(self.asm, Leaveq);
        self.notes.departures.push(self.asm.here()..self.asm.here());
    }

    /// After the instruction that follows an [`Emitter::epilogue`].
    pub(super) fn departed(&mut self) {
        self.notes.departures.last_mut().into_iter().for_each(|last| last.end = self.asm.here());
    }

    /// The blocks that were made to hold an edge's moves, where it has none.
    fn shortcuts(&self) -> Shortcuts {
        let Homes::Allocation(allocation) = self.homes else { return Shortcuts::default() };
        let branches = self
            .function
            .blocks_in_order()
            .filter(|(_, it)| matches!(it.exit, Exit::Branch { .. }));
        let shortcut = |id: BlockId| {
            let Block { instructions, exit: Exit::Jump(target, _), .. } = &self.function.blocks[id]
            else {
                return None;
            };
            let moves = &allocation.moves[allocation.labels[id]..][..2];
            let is_empty =
                moves.iter().all(|each| each.before.is_empty() && each.within.is_empty());
            (is_empty && instructions.is_empty()).then_some((id, *target))
        };
        branches.flat_map(|(_, block)| block.exit.targets()).filter_map(shortcut).collect()
    }

    /// Up to the exit.
    fn body(&mut self, block: &'a Block) {
        (self.in_rax, self.flags_left) = (None, None);
        self.reach_point();
        if self.point == 0 {
            self.notes.prologue_end = self.asm.here();
        }
        self.define(block.parameters.first().copied(), true);
        self.leave_point([].iter());
        block.instructions.iter().for_each(|instruction| self.instruction(instruction));
        self.reach_point();
    }

    fn exit(&mut self, block: &Block, shortcuts: &Shortcuts, next: Option<BlockId>) {
        if !matches!(block.exit, Exit::Unreachable) {
            self.enter_scope(block.exit_scope);
        }
        match block.exit {
            Exit::Unreachable => {}
            Exit::Return(value) => {
                self.load_rax(value);
                self.epilogue();
                op!(self.asm, Retnq);
                self.departed();
            }
            Exit::Jump(target, ref arguments) => {
                match self.homes {
                    Homes::Frame(_) => arguments.iter().for_each(|&only| self.load_rax(only)),
                    Homes::Allocation(allocation) => {
                        self.make(&allocation.moves[self.point].within)
                    }
                }
                if next == Some(target) || !self.repeat_test(target, shortcuts, next) {
                    self.go_to(target, next);
                }
            }
            Exit::Branch { test, then, otherwise, span } => {
                let [then, otherwise] =
                    [then, otherwise].map(|it| shortcuts.get(it).copied().unwrap_or(it));
                self.begin(span);
                let holds = self.test(test);
                // A jump backwards closes a loop, and is the likelier.
                if next == Some(then)
                    || self.asm.is_bound(self.blocks[otherwise]) && next != Some(otherwise)
                {
                    self.asm.branch(holds.negated().jump(), self.blocks[otherwise]);
                    self.go_to(then, next);
                } else {
                    self.asm.branch(holds.jump(), self.blocks[then]);
                    self.go_to(otherwise, next);
                }
            }
        }
    }

    /// A block that is only a test, as a loop's header often is, can be copied in place of a jump to it.
    fn repeat_test(&mut self, id: BlockId, shortcuts: &Shortcuts, next: Option<BlockId>) -> bool {
        let (Homes::Allocation(allocation), block) = (self.homes, &self.function.blocks[id]) else {
            return false;
        };
        let (label, exit) =
            (allocation.labels[id], allocation.labels[id] + block.instructions.len() + 1);
        let is_only_a_test = matches!(block.exit, Exit::Branch { .. })
            && block.instructions.iter().all(|each| matches!(each.op, Op::Name(..)))
            && allocation.moves[label..=exit].iter().all(|moves| moves.before.is_empty())
            // The debugger is told where values are at the jump, and not at the test.
            && !self.runtime.traced;
        if is_only_a_test {
            let own = std::mem::replace(&mut self.point, exit);
            self.exit(block, shortcuts, next);
            self.point = own;
        }
        is_only_a_test
    }

    fn go_to(&mut self, target: BlockId, next: Option<BlockId>) {
        if next != Some(target) {
            self.asm.jump(self.blocks[target]);
        }
    }
}

impl Homes {
    pub fn size_bytes(&self) -> i32 {
        match self {
            Homes::Frame(frame) => frame.size_bytes,
            Homes::Allocation(allocation) => allocation.size_bytes,
        }
    }
}
