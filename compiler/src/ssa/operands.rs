//! Visits the operands of an instruction or an exit, to read them or to replace them.

use super::{Call, Exit, Field, Object, Op, Operand, Test};

/// Binding modes let one `match` serve for `&` and `&mut` alike.
macro_rules! operands {
    ($read:ident $(, $mut:tt)?) => {
        impl Op {
            pub fn $read(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Operand> {
                let none = Default::default;
                let (few, many): ([_; 3], &$($mut)? [Operand]) = match self {
                    Op::OpenRounds | Op::CloseRounds => ([None, None, None], none()),
                    Op::Bind(_, only)
                    | Op::Get(only)
                    | Op::Copy(only)
                    | Op::Check(_, only)
                    | Op::Length(only)
                    | Op::Reserve(only)
                    | Op::Test(Test::IsNumber(only) | Test::IsBoolean(only) | Test::IsTuple(only)) => {
                        ([Some(only), None, None], none())
                    }
                    Op::Set(left, right)
                    | Op::Arithmetic(_, left, right, _)
                    | Op::Test(Test::Compare(_, left, right))
                    | Op::Load(Field { object: left, index: right, .. }) => {
                        ([Some(left), Some(right), None], none())
                    }
                    Op::Store(Field { object, index, .. }, value, _) => {
                        ([Some(object), Some(index), Some(value)], none())
                    }
                    Op::Select(test, choices) => {
                        let mut compared = test.$read();
                        ([compared.next(), compared.next(), None], choices)
                    }
                    Op::Name(_, value) | Op::Step(_, value) | Op::PushRound(value) => {
                        ([value.into(), None, None], none())
                    }
                    Op::CloseScope(all)
                    | Op::Construct(Object { fields: all, .. })
                    | Op::Runtime(_, all) => ([None, None, None], all),
                    Op::Call(Call { closure, arguments, .. }) => {
                        ([closure.into(), None, None], arguments)
                    }
                };
                few.into_iter().flatten().chain(many)
            }
        }

        impl Test {
            pub fn $read(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Operand> {
                let both = match self {
                    Test::Compare(_, left, right) => [Some(left), Some(right)],
                    Test::IsNumber(only) | Test::IsBoolean(only) | Test::IsTuple(only) => {
                        [Some(only), None]
                    }
                };
                both.into_iter().flatten()
            }
        }

        impl Exit {
            pub fn $read(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Operand> {
                let (test, only, many): (_, _, &$($mut)? [Operand]) = match self {
                    Exit::Jump(_, arguments) => (None, None, arguments),
                    Exit::Branch { test, .. } => (Some(test), None, Default::default()),
                    Exit::Return(value) => (None, Some(value), Default::default()),
                    Exit::Unreachable => (None, None, Default::default()),
                };
                test.into_iter().flat_map(Test::$read).chain(only).chain(many)
            }
        }
    };
}

operands!(operands);
operands!(operands_mut, mut);
