//! Turns variables into SSA values, after Cytron and others' "Efficiently Computing Static Single
//! Assignment Form".
//!
//! An assigned variable gets a block parameter wherever two of its assignments can meet, which is
//! their iterated dominance frontier. A walk down the dominators then knows its value everywhere.
//! Room for objects is left out from here on, until `heap_checks` knows which are still made.

use crate::ssa::*;
use garter_runtime::abi::StepKind;
use la_arena::ArenaMap;

pub fn run(function: &mut Function) {
    function.reorder();
    function.split_critical_edges();
    let graph = Graph::of(function);
    let mut renamer = Renamer { joins: place_parameters(function, &graph), ..Renamer::default() };
    renamer.receive(function);
    let mut depths = Vec::new();
    for &visit in &graph.tour {
        match visit {
            Visit::Enter(block) => {
                depths.push(renamer.undo.len());
                renamer.rename(&mut function.blocks[block], block);
            }
            Visit::Leave => {
                for (cell, earlier) in renamer.undo.drain(depths.pop().unwrap_or(0)..).rev() {
                    renamer.current.insert(cell, earlier);
                }
            }
        }
    }
}

/// For each block, the cells that it takes a new parameter for, with those parameters.
type Joins = ArenaMap<BlockId, Vec<(ValueId, ValueId)>>;

fn place_parameters(function: &mut Function, graph: &Graph) -> Joins {
    let mut births: ArenaMap<ValueId, BlockId> = ArenaMap::default();
    let mut assignments: ArenaMap<ValueId, Vec<BlockId>> = ArenaMap::default();
    for (id, block) in function.blocks_in_order() {
        for instruction in &block.instructions {
            match (&instruction.op, instruction.result) {
                (Op::Bind(..), Some(cell)) => _ = births.insert(cell, id),
                (Op::Set(Operand::Value(cell), _), _) => {
                    assignments.entry(*cell).or_default().push(id)
                }
                _ => {}
            }
        }
    }
    let (frontiers, mut joins) = (frontiers(function, graph), Joins::default());
    for (cell, mut pending) in assignments {
        let birth = births.get(cell).copied().unwrap_or(function.entry());
        while let Some(block) = pending.pop() {
            for &join in frontiers.get(block).into_iter().flatten() {
                let placed = joins.entry(join).or_default();
                let is_new = placed.last().is_none_or(|&(last, _)| last != cell);
                if is_new && join != birth && graph.dominates(birth, join) {
                    placed.push((cell, function.define(function.values[cell].span)));
                    pending.push(join);
                }
            }
        }
    }
    joins
}

/// For each block, the joins where its dominance ends.
fn frontiers(function: &Function, graph: &Graph) -> ArenaMap<BlockId, Vec<BlockId>> {
    let mut frontiers: ArenaMap<BlockId, Vec<BlockId>> = ArenaMap::default();
    for &join in &function.order {
        for &predecessor in graph.predecessors(join) {
            let upwards = std::iter::successors(Some(predecessor), |&block| graph.dominator(block));
            for block in upwards.take_while(|&block| Some(block) != graph.dominator(join)) {
                let frontier = frontiers.entry(block).or_default();
                if frontier.last() == Some(&join) {
                    break;
                }
                frontier.push(join);
            }
        }
    }
    frontiers
}

#[derive(Default)]
struct Renamer {
    joins: Joins,
    /// A cell that is used as a value stands for what it was bound to.
    substitution: Substitution,
    /// What each cell that has been assigned holds now.
    current: ArenaMap<ValueId, Operand>,
    undo: Vec<(ValueId, Operand)>,
    variables: ArenaMap<ValueId, ScopeId>,
}

impl Renamer {
    fn receive(&mut self, function: &mut Function) {
        let (span, entry) = (function.own_frame().heading, function.entry());
        let names = std::mem::take(&mut function.received).into_iter().map(|(scope, holder)| {
            self.variables.insert(holder, scope);
            let op = Op::Name(scope, Some(Operand::Value(holder)));
            Instruction { op, result: None, span, scope }
        });
        function.blocks[entry].instructions.splice(..0, names);
    }

    fn rename(&mut self, block: &mut Block, id: BlockId) {
        let old = std::mem::take(&mut block.instructions);
        let scope = old.first().map_or(block.exit_scope, |first| first.scope);
        for (cell, parameter) in self.joins.get(id).cloned().unwrap_or_default() {
            block.parameters.push(parameter);
            let name = self.assign(cell, Operand::Value(parameter));
            let span = Default::default();
            block.instructions.extend(name.map(|op| Instruction { op, result: None, span, scope }));
        }
        let (mut old, mut follows_set) = (old.into_iter().peekable(), false);
        while let Some(mut instruction) = old.next() {
            let was_set =
                std::mem::replace(&mut follows_set, matches!(instruction.op, Op::Set(..)));
            let precedes_object =
                old.peek().is_some_and(|next| matches!(next.op, Op::Construct(_)));
            let new = match (instruction.op, instruction.result) {
                (Op::CloseScope(_), _) => None,
                (Op::Reserve(Operand::Constant(_)), _) if precedes_object => None,
                (Op::Bind(variable, value), Some(cell)) => {
                    self.substitution.insert(cell, value);
                    variable.into_iter().for_each(|scope| _ = self.variables.insert(cell, scope));
                    variable.map(|scope| Op::Name(scope, Some(value)))
                }
                (Op::Copy(value), Some(result)) => self.replace(result, value),
                (Op::Get(Operand::Value(cell)), Some(result)) => {
                    self.replace(result, self.read(cell))
                }
                (Op::Set(Operand::Value(cell), value), _) => self.assign(cell, value),
                (Op::Step(step, value), _) if was_set => Some(without_store(step, value)),
                (op, _) => Some(op),
            };
            let Some(op) = new else { continue };
            (instruction.result, instruction.op) =
                (instruction.result.filter(|_| op.has_result()), op);
            self.substitution.update(instruction.op.operands_mut());
            block.instructions.push(instruction);
        }
        if let Exit::Jump(target, arguments) = &mut block.exit {
            let cells = self.joins.get(*target).into_iter().flatten();
            arguments.extend(cells.map(|&(cell, _)| self.read(cell)));
        }
        self.substitution.update(block.exit.operands_mut());
    }

    fn read(&self, cell: ValueId) -> Operand {
        self.current.get(cell).copied().unwrap_or(Operand::Value(cell))
    }

    fn replace(&mut self, result: ValueId, value: Operand) -> Option<Op> {
        self.substitution.insert(result, value);
        None
    }

    /// Returns the note of it, if the cell is a variable.
    fn assign(&mut self, cell: ValueId, value: Operand) -> Option<Op> {
        self.undo.push((cell, self.read(cell)));
        self.current.insert(cell, value);
        self.variables.get(cell).map(|&scope| Op::Name(scope, Some(value)))
    }
}

/// The step of a store that no longer touches memory.
fn without_store(step: Step, value: Option<Operand>) -> Op {
    match step.kind {
        StepKind::Assign => Op::Step(Step { kind: StepKind::Bind, ..step }, value),
        StepKind::Store => Op::Step(Step { kind: StepKind::Elided, ..step }, None),
        _ => Op::Step(step, value),
    }
}
