//! The changes to a function that several passes make.

use super::*;
use la_arena::ArenaMap;

/// Values that are to be replaced wherever they are used.
#[derive(Default)]
pub struct Substitution(ArenaMap<ValueId, Operand>);

impl Substitution {
    pub fn insert(&mut self, old: ValueId, new: Operand) {
        self.0.insert(old, self.resolve(new));
    }

    pub fn replaces(&self, value: ValueId) -> bool {
        self.0.contains_idx(value)
    }

    pub fn resolve(&self, mut operand: Operand) -> Operand {
        while let Some(&new) = operand.value().and_then(|value| self.0.get(value)) {
            operand = new;
        }
        operand
    }

    pub fn update<'a>(&self, operands: impl Iterator<Item = &'a mut Operand>) {
        operands.for_each(|operand| *operand = self.resolve(*operand));
    }

    pub fn apply(&self, function: &mut Function) {
        if self.0.values().next().is_some() {
            function.edit_blocks(|_, block| {
                block.instructions.iter_mut().for_each(|each| self.update(each.op.operands_mut()));
                self.update(block.exit.operands_mut());
            });
        }
    }
}

impl Function {
    pub fn define(&mut self, span: Span) -> ValueId {
        self.values.alloc(Definition { span })
    }

    /// It is not in [`Function::order`] yet.
    pub fn add_block(&mut self, parameters: Vec<ValueId>, exit: Exit, scope: ScopeId) -> BlockId {
        self.blocks.alloc(Block { parameters, instructions: Vec::new(), exit, exit_scope: scope })
    }

    pub fn edit_blocks(&mut self, mut edit: impl FnMut(BlockId, &mut Block)) {
        self.order.iter().for_each(|&id| edit(id, &mut self.blocks[id]));
    }

    /// Restores [`Function::order`] after a change to the edges, as a reverse postorder.
    pub fn reorder(&mut self) {
        let (entry, mut seen) = (self.entry(), ArenaMap::with_capacity(self.blocks.len()));
        let mut path = vec![(entry, self.blocks[entry].exit.targets())];
        self.order.clear();
        while let Some((block, targets)) = path.last_mut() {
            match targets.next_back() {
                Some(next) if seen.insert(next, ()).is_none() => {
                    path.push((next, self.blocks[next].exit.targets()))
                }
                Some(_) => {}
                None => {
                    self.order.push(*block);
                    path.pop();
                }
            }
        }
        self.order.reverse();
    }

    /// Gives a block of its own to each edge from a branch to a join, so that code can go on it.
    pub fn split_critical_edges(&mut self) {
        let graph = Graph::of(self);
        for id in self.order.clone() {
            let (mut exit, scope) = (self.blocks[id].exit.clone(), self.blocks[id].exit_scope);
            if let Exit::Branch { .. } = exit {
                exit.retarget(|target| match graph.predecessors(target) {
                    [_] => target,
                    _ => self.add_block(Vec::new(), Exit::Jump(target, Vec::new()), scope),
                });
                self.blocks[id].exit = exit;
            }
        }
        self.reorder();
    }

    /// Drops the block parameters that are not `wanted`, with their arguments.
    pub fn retain_parameters(&mut self, wanted: impl Fn(ValueId) -> bool) {
        for &id in &self.order {
            let mut exit = std::mem::take(&mut self.blocks[id].exit);
            if let Exit::Jump(target, arguments) = &mut exit {
                let mut parameters = self.blocks[*target].parameters.iter();
                arguments.retain(|_| parameters.next().is_some_and(|&each| wanted(each)));
            }
            self.blocks[id].exit = exit;
        }
        self.edit_blocks(|_, block| block.parameters.retain(|&each| wanted(each)));
    }

    /// Adds a copy of `source`'s code that takes `inputs`, and returns its blocks in order.
    pub fn copy_body(
        &mut self,
        source: &Function,
        inputs: impl Iterator<Item = Operand>,
        scope: impl Fn(ScopeId) -> ScopeId,
    ) -> Vec<BlockId> {
        let mut values: ArenaMap<ValueId, Operand> = source.inputs().zip(inputs).collect();
        let mut copies = ArenaMap::default();
        for (id, block) in source.blocks_in_order() {
            let mut block = block.clone();
            let results = block.instructions.iter_mut().flat_map(|each| &mut each.result);
            for value in block.parameters.iter_mut().chain(results) {
                let copy = self.values.alloc(source.values[*value]);
                values.insert(std::mem::replace(value, copy), Operand::Value(copy));
            }
            let rename = |operand: &mut Operand| {
                *operand = operand.value().map_or(*operand, |value| values[value]);
            };
            for instruction in &mut block.instructions {
                instruction.op.operands_mut().for_each(rename);
                instruction.scope = scope(instruction.scope);
                if let Op::Name(variable, _) = &mut instruction.op {
                    *variable = scope(*variable);
                }
            }
            block.exit.operands_mut().for_each(rename);
            block.exit_scope = scope(block.exit_scope);
            copies.insert(id, self.blocks.alloc(block));
        }
        for &copy in copies.values() {
            self.blocks[copy].exit.retarget(|target| copies[target]);
        }
        source.order.iter().map(|&id| copies[id]).collect()
    }
}

impl Op {
    /// Makes a note say that its value is optimised out, if that value `is_gone`.
    pub fn forget(&mut self, is_gone: impl Fn(ValueId) -> bool) {
        if !self.is_note() || !self.operands().any(|each| each.value().is_some_and(&is_gone)) {
            return;
        }
        match self {
            Op::Name(_, value) => *value = None,
            Op::Step(step, value) => (step.kind, *value) = (StepKind::Elided, None),
            _ => {}
        }
    }
}
