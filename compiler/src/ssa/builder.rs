//! Builds one function, a block at a time, in the order of its source.
//!
//! Code after a `return` or `break` is dropped here, so lowering need not think about it.

use super::*;
use la_arena::ArenaMap;

pub struct Builder {
    function: Function,
    current: BlockId,
    pub scope: ScopeId,
    /// Whether a debugger is to know of the variables.
    names_variables: bool,
    /// How control gets to each block. One that nothing reaches has no entry.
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
    pub fn new(name: &str, heading: Span, names_variables: bool) -> Builder {
        let (parameters, closure, received, values, blocks, mut scopes, order) = Default::default();
        let frame = Frame { name: name.into(), heading, call: None, rounds: Vec::new() };
        let scope = Scope::open(&mut scopes, None, ScopeKind::Frame(frame));
        let mut function = Function {
            parameters,
            closure,
            received,
            values,
            blocks,
            scopes,
            order,
            is_collectors: false,
        };
        let entry = function.add_block(Vec::new(), Exit::Unreachable, scope);
        function.order.push(entry);
        let arrivals = [(entry, Arrival { last_line: None })].into_iter().collect();
        let known = ArenaMap::default();
        Builder { function, current: entry, scope, names_variables, arrivals, known }
    }

    pub fn finish(self) -> Function {
        self.function
    }

    pub fn heading(&self) -> Span {
        self.function.own_frame().heading
    }

    pub fn parameter(&mut self, variable: Variable) -> ValueId {
        let value = self.function.define(variable.span);
        self.function.parameters.push(value);
        self.receive(variable, value);
        value
    }

    pub fn closure(&mut self, captures: impl Iterator<Item = Variable>) -> ValueId {
        let heading = self.heading();
        let value = self.function.define(heading);
        self.function.closure = Some(value);
        self.receive(Variable::new("closure", heading, Role::Closure), value);
        captures.for_each(|captured| self.receive(captured, value));
        value
    }

    /// The variable is in scope from the next instruction on.
    pub fn bind(&mut self, variable: Variable, value: Operand) -> Operand {
        let span = variable.span;
        let scope = self.scope_of(variable);
        let slot = self.emit(Op::Bind(scope, value), span);
        self.scope = scope.unwrap_or(self.scope);
        slot
    }

    /// The result, or any constant if there is none.
    pub fn emit(&mut self, op: Op, span: Span) -> Operand {
        let reachable = self.arrivals.contains_idx(self.current);
        let result = (op.has_result() && reachable).then(|| self.function.define(span));
        match (&op, result) {
            (Op::Arithmetic(..), Some(result)) => {
                _ = self.known.insert(result, Requirement::Number)
            }
            (Op::Test(_), Some(result)) => _ = self.known.insert(result, Requirement::Boolean),
            _ => {}
        }
        if reachable || matches!(op, Op::CloseScope(_)) {
            let instruction = Instruction { op, result, span, scope: self.scope };
            self.function.blocks[self.current].instructions.push(instruction);
        }
        result.map_or(Operand::NIL, Operand::Value)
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
        self.function.add_block(Vec::new(), Exit::Unreachable, self.scope)
    }

    /// Ends the current block. Until [`Builder::enter`], code is unreachable.
    pub fn exit(&mut self, exit: Exit) {
        let Some(&arrival) = self.arrivals.get(self.current) else { return };
        for target in exit.targets() {
            if *self.arrivals.entry(target).or_insert(arrival) != arrival {
                self.arrivals[target].last_line = None;
            }
        }
        let block = &mut self.function.blocks[self.current];
        (block.exit, block.exit_scope) = (exit, self.scope);
        let dead = self.block();
        self.enter(dead);
    }

    pub fn jump(&mut self, target: BlockId, value: Option<Operand>) {
        self.exit(Exit::Jump(target, value.into_iter().collect()));
    }

    pub fn enter(&mut self, block: BlockId) {
        self.function.order.push(block);
        self.current = block;
    }

    /// Enters a block whose jumps all carry a value, and gives that value.
    pub fn enter_join(&mut self, block: BlockId, span: Span) -> Operand {
        self.enter(block);
        let parameter = self.arrivals.contains_idx(block).then(|| self.function.define(span));
        self.function.blocks[block].parameters.extend(parameter);
        parameter.map_or(Operand::NIL, Operand::Value)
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

    fn receive(&mut self, variable: Variable, holder: ValueId) {
        if let Some(scope) = self.scope_of(variable) {
            self.function.received.push((scope, holder));
            self.scope = scope;
        }
    }

    fn scope_of(&mut self, variable: Variable) -> Option<ScopeId> {
        let (scopes, kind) = (&mut self.function.scopes, ScopeKind::Variable(variable));
        self.names_variables.then(|| Scope::open(scopes, Some(self.scope), kind))
    }
}
