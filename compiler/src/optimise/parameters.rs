//! Removes each block parameter that is only ever given one value, or itself.
//!
//! Removing one can leave another with a single value, as when loops nest, so this repeats.

use crate::ssa::{Exit, Function, Graph, Operand, Substitution};

pub fn run(function: &mut Function) {
    if function.blocks_in_order().all(|(_, block)| block.parameters.is_empty()) {
        return;
    }
    let (graph, mut substitution) = (Graph::of(function), Substitution::default());
    while sweep(function, &graph, &mut substitution) {}
    function.retain_parameters(|parameter| !substitution.replaces(parameter));
    substitution.apply(function);
}

fn sweep(function: &Function, graph: &Graph, substitution: &mut Substitution) -> bool {
    let mut has_changed = false;
    for (id, block) in function.blocks_in_order() {
        for (index, &parameter) in block.parameters.iter().enumerate() {
            let given = graph.predecessors(id).iter().filter_map(|&from| {
                let Exit::Jump(_, arguments) = &function.blocks[from].exit else { return None };
                Some(substitution.resolve(arguments[index]))
            });
            let mut others = given.filter(|&argument| argument != Operand::Value(parameter));
            if !substitution.replaces(parameter)
                && let Some(first) = others.next()
                && others.all(|other| other == first)
            {
                substitution.insert(parameter, first);
                has_changed = true;
            }
        }
    }
    has_changed
}
