//! Makes room for objects, with as few checks of `r15` as can be.

use super::Context;
use crate::ssa::{Function, Instruction, Op, Operand};

/// Small enough that asking for it all at once cannot matter to a growing heap.
const MOST_WORDS: i64 = 256;

pub fn insert(function: &mut Function) {
    function.edit_blocks(|_, block| {
        for instruction in std::mem::take(&mut block.instructions) {
            if let Op::Construct(object) = &instruction.op {
                let op = Op::Reserve(Operand::count(object.shape.words() as usize));
                block.instructions.push(Instruction { op, result: None, ..instruction });
            }
            block.instructions.push(instruction);
        }
    });
}

/// Room that is reserved stays so until something else may collect.
pub fn merge(function: &mut Function, Context { options, .. }: &Context) {
    // Several objects may not fit where each alone would: in a fixed heap, or among free pieces.
    if options.heap_words.is_some() || options.gc_stress || !options.collector.has_one_free_run() {
        return;
    }
    function.edit_blocks(|_, block| {
        let mut open: Option<(usize, i64)> = None;
        for instruction in std::mem::take(&mut block.instructions) {
            let words = if let Op::Reserve(words) = instruction.op { words.number() } else { None };
            match (words, &mut open) {
                (Some(words), Some((index, total))) if *total + words <= MOST_WORDS => {
                    *total += words;
                    block.instructions[*index].op = Op::Reserve(Operand::count(*total as usize));
                    continue;
                }
                (Some(words), _) => open = Some((block.instructions.len(), words)),
                (None, _) if instruction.op.is_safepoint() => open = None,
                (None, _) => {}
            }
            block.instructions.push(instruction);
        }
    });
}
