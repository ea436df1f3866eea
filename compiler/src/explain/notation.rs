//! SSA as text. A value is `v` and a number, which it keeps from pass to pass; a block is `b` and one.

use super::{Block, Line};
use crate::Source;
use crate::ssa::{self, *};
use crate::tree::{Arithmetic, Comparison};
use garter_runtime::abi::{Kind, Span, Tag, Value};

pub struct Notation<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub source: &'a Source,
}

pub fn value(id: ValueId) -> String {
    format!("v{}", id.into_raw())
}

fn label(id: BlockId) -> String {
    format!("b{}", id.into_raw())
}

impl Notation<'_> {
    /// Without the empty ones that lowering leaves after an exit.
    pub fn blocks(&self) -> Vec<Block> {
        let blocks = self.function.blocks_in_order();
        let used = blocks.filter(|(_, it)| it.has_code());
        used.map(|(id, block)| self.block(id, block)).collect()
    }

    fn block(&self, id: BlockId, block: &ssa::Block) -> Block {
        let inputs = self.function.inputs().filter(|_| id == self.function.entry());
        let parameters: Vec<_> =
            inputs.chain(block.parameters.iter().copied()).map(Operand::Value).collect();
        let line = |text, span: Option<Span>| Line {
            text,
            source_line: span.map(|it| self.source.line_of(it.start)),
        };
        let mut lines = vec![line(format!("{}:", self.applied(&label(id), &parameters)), None)];
        for Instruction { op, result, span, .. } in &block.instructions {
            let result = result.filter(|_| !matches!(op, Op::Call(Call { is_tail: true, .. })));
            let result = result.map_or(String::new(), |result| format!("{} = ", value(result)));
            lines.push(line(
                format!("  {result}{}", self.op(op)),
                Some(*span).filter(|_| !op.is_note()),
            ));
        }
        let (exit, span) = match &block.exit {
            Exit::Jump(target, arguments) => {
                (format!("jump {}", self.applied(&label(*target), arguments)), None)
            }
            Exit::Branch { test, then, otherwise, span } => (
                format!("if {} then {} else {}", self.test(*test), label(*then), label(*otherwise)),
                Some(*span),
            ),
            Exit::Return(result) => (format!("return {}", self.operand(*result)), None),
            Exit::Unreachable => ("unreachable".into(), None),
        };
        lines.push(line(format!("  {exit}"), span));
        Block { label: label(id), successors: block.exit.targets().map(label).collect(), lines }
    }

    fn op(&self, op: &Op) -> String {
        let operands: Vec<_> = op.operands().map(|&operand| self.operand(operand)).collect();
        let all = operands.join(", ");
        let name_of =
            |scope: ScopeId| self.function.scopes[scope].variable().map_or("", |it| &it.name);
        match op {
            Op::Bind(scope, _) => format!("variable {} := {all}", scope.map_or("", name_of)),
            Op::CloseScope(_) => format!("# end of scope {all}"),
            Op::Get(_) => format!("read {all}"),
            Op::Set(..) => operands.join(" := "),
            Op::Copy(_) => all,
            Op::Name(scope, None) => format!("# {} is optimised out", name_of(*scope)),
            Op::Name(scope, _) => format!("# {} is {all}", name_of(*scope)),
            Op::Check(requirement, _) => format!("check {all} is {}", required(*requirement)),
            Op::Arithmetic(operation, .., safety) => {
                let checked = if *safety == Safety::Checked { "checked " } else { "" };
                format!("{checked}{}", operands.join(operator(*operation)))
            }
            Op::Test(test) => self.test(*test),
            Op::Select(test, choices) => {
                let [yes, no] = choices.map(|choice| self.operand(choice));
                format!("if {} pick {yes} else {no}", self.test(*test))
            }
            Op::Length(_) => format!("length {all}"),
            Op::Load(field) => self.field(field),
            Op::Store(field, stored, _) => {
                format!("{} := {}", self.field(field), self.operand(*stored))
            }
            Op::Reserve(_) => format!("reserve {all} words"),
            Op::Construct(Object { shape, code, hole, .. }) => {
                let fields = operands
                    .iter()
                    .enumerate()
                    .map(|(index, it)| if *hole == Some(index) { "hole" } else { it });
                let kind = code.map_or(format!("{:?}", shape.kind).to_lowercase(), |it| {
                    format!("closure {}", self.name(it))
                });
                format!("new {kind}({})", fields.collect::<Vec<_>>().join(", "))
            }
            Op::Call(Call { target, closure, arguments, is_tail, .. }) => {
                let callee = target
                    .map(|it| self.name(it))
                    .into_iter()
                    .chain(closure.map(|it| self.operand(it)));
                let arguments = &operands[operands.len() - arguments.len()..];
                let tail = if *is_tail { "tail " } else { "" };
                format!(
                    "{tail}call {}({})",
                    callee.collect::<Vec<_>>().join(" in "),
                    arguments.join(", ")
                )
            }
            Op::OpenRounds => "open rounds".into(),
            Op::PushRound(_) => format!("push round {all}").trim_end().into(),
            Op::CloseRounds => "close rounds".into(),
            Op::Runtime(service, _) => format!("{}({all})", service.symbol()),
            Op::Step(step, _) => format!("# step {:?} {all}", step.kind),
        }
    }

    fn field(&self, field: &Field) -> String {
        let checked = if field.is_in_bounds { "" } else { "checked " };
        let kind = match (field.kind, field.tag) {
            (Kind::Closure, _) => "closure",
            (Kind::Box, _) => "box",
            (_, Some(Tag::Pair)) => "pair",
            (_, Some(_)) => "wide",
            (_, None) => "tuple",
        };
        format!("{checked}{kind} {}[{}]", self.operand(field.object), self.operand(field.index))
    }

    fn test(&self, test: Test) -> String {
        let operands: Vec<_> = test.operands().map(|&operand| self.operand(operand)).collect();
        match test {
            Test::Compare(comparison, ..) => operands.join(relation(comparison)),
            Test::IsNumber(_) => format!("isNum {}", operands[0]),
            Test::IsBoolean(_) => format!("isBool {}", operands[0]),
            Test::IsTuple(_) => format!("isTuple {}", operands[0]),
        }
    }

    fn applied(&self, name: &str, operands: &[Operand]) -> String {
        let operands: Vec<_> = operands.iter().map(|&operand| self.operand(operand)).collect();
        if operands.is_empty() { name.into() } else { format!("{name}({})", operands.join(", ")) }
    }

    fn operand(&self, operand: Operand) -> String {
        match (operand, operand.number()) {
            (_, Some(number)) => number.to_string(),
            (Operand::Value(id), _) => value(id),
            (Operand::Constant(Value::NIL), _) => "nil".into(),
            (Operand::Constant(truth @ (Value::TRUE | Value::FALSE)), _) => {
                (truth == Value::TRUE).to_string()
            }
            (Operand::Constant(object), _) => self
                .program
                .statics
                .function_of(object)
                .map_or("\"…\"".into(), |it| format!("λ{}", self.name(it))),
        }
    }

    fn name(&self, function: FunctionId) -> String {
        self.program.functions[function.0].own_frame().name.to_string()
    }
}

fn required(requirement: Requirement) -> String {
    match requirement {
        Requirement::Number => "number".into(),
        Requirement::Boolean => "boolean".into(),
        Requirement::Tuple | Requirement::WideTuple => "tuple".into(),
        Requirement::NotNil => "not nil".into(),
        Requirement::Length(length) => format!("of length {length}"),
        Requirement::Function { arity } => format!("function of {arity}"),
    }
}

fn operator(operation: Arithmetic) -> &'static str {
    match operation {
        Arithmetic::Add => " + ",
        Arithmetic::Subtract => " - ",
        Arithmetic::Multiply => " * ",
        Arithmetic::Divide => " / ",
        Arithmetic::Remainder => " % ",
    }
}

fn relation(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Same => " == ",
        Comparison::Different => " != ",
        Comparison::Less => " < ",
        Comparison::LessOrEqual => " <= ",
        Comparison::Greater => " > ",
        Comparison::GreaterOrEqual => " >= ",
    }
}
