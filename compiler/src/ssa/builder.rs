//! Builds one function, a block at a time, in the order of its source.
//!
//! Code after a `return` or `break` is dropped here, so lowering need not think about it.

use super::*;
use la_arena::ArenaMap;

pub struct Builder {
    function: Function,
    current: BlockId,
    /// How control gets to each block. `None` for one that nothing reaches.
    arrivals: ArenaMap<BlockId, Arrival>,
    /// Values whose type needs no check.
    known: ArenaMap<ValueId, Requirement>,
}

/// The line of the latest step, if it is the same on every path.
#[derive(Clone, Copy, PartialEq)]
struct Arrival {
    last_line: Option<u32>,
}

impl Builder {
    pub fn new(name: String, heading: Span) -> Builder {
        let mut blocks = Arena::new();
        let entry = blocks.alloc(Block::default());
        let (parameters, values) = Default::default();
        let function = Function {
            name,
            heading,
            parameters,
            closure: None,
            values,
            blocks,
            order: vec![entry],
        };
        let arrivals = [(entry, Arrival { last_line: None })].into_iter().collect();
        Builder { function, current: entry, arrivals, known: ArenaMap::default() }
    }

    pub fn finish(self) -> Function {
        self.function
    }

    pub fn parameter(&mut self, variable: Variable) -> ValueId {
        let value = self.define(variable.span);
        self.function.parameters.push((value, variable));
        value
    }

    pub fn closure(&mut self, captures: Vec<Variable>) -> ValueId {
        let value = self.define(self.function.heading);
        self.function.closure = Some((value, captures));
        value
    }

    /// The result, or any constant if there is none.
    pub fn emit(&mut self, op: Op, span: Span) -> Operand {
        let reachable = self.arrivals.contains_idx(self.current);
        let result = (op.has_result() && reachable).then(|| self.define(span));
        match (&op, result) {
            (Op::Arithmetic(..), Some(result)) => {
                _ = self.known.insert(result, Requirement::Number)
            }
            (Op::Test(_), Some(result)) => _ = self.known.insert(result, Requirement::Boolean),
            _ => {}
        }
        if reachable || matches!(op, Op::OpenScope | Op::CloseScope(_)) {
            self.function.blocks[self.current].instructions.push(Instruction { op, result, span });
        }
        result.map_or(Operand::Constant(Value::NIL), Operand::Value)
    }

    /// Emits a check, unless it could not fail.
    pub fn check(&mut self, requirement: Requirement, operand: Operand, span: Span) {
        let known = match operand {
            Operand::Value(id) => self.known.get(id).copied(),
            Operand::Constant(Value::TRUE | Value::FALSE) => Some(Requirement::Boolean),
            Operand::Constant(constant) => constant.as_number().map(|_| Requirement::Number),
        };
        if known != Some(requirement) {
            self.emit(Op::Check(requirement, operand), span);
        }
    }

    pub fn block(&mut self) -> BlockId {
        self.function.blocks.alloc(Block::default())
    }

    /// Ends the current block. Until [`Builder::enter`], code is unreachable.
    pub fn exit(&mut self, exit: Exit) {
        let Some(&arrival) = self.arrivals.get(self.current) else { return };
        let targets = match exit {
            Exit::Jump(target, _) => vec![target],
            Exit::Branch { then, otherwise, .. } => vec![then, otherwise],
            Exit::Return(_) | Exit::Unreachable => Vec::new(),
        };
        for target in targets {
            if *self.arrivals.entry(target).or_insert(arrival) != arrival {
                self.arrivals[target].last_line = None;
            }
        }
        self.function.blocks[self.current].exit = exit;
        let dead = self.block();
        self.enter(dead);
    }

    pub fn enter(&mut self, block: BlockId) {
        self.function.order.push(block);
        self.current = block;
    }

    /// Enters a block whose jumps all carry a value, and gives that value.
    pub fn enter_join(&mut self, block: BlockId, span: Span) -> Operand {
        self.enter(block);
        let parameter = self.arrivals.contains_idx(block).then(|| self.define(span));
        self.function.blocks[block].parameter = parameter;
        parameter.map_or(Operand::Constant(Value::NIL), Operand::Value)
    }

    /// The line of the latest step, if that is the same on every path here.
    pub fn last_line(&self) -> Option<u32> {
        self.arrivals.get(self.current)?.last_line
    }

    pub fn set_last_line(&mut self, line: Option<u32>) {
        self.arrivals
            .get_mut(self.current)
            .into_iter()
            .for_each(|arrival| arrival.last_line = line);
    }

    fn define(&mut self, span: Span) -> ValueId {
        self.function.values.alloc(Definition { span })
    }
}
