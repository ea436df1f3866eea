//! What compiled code may ask of the runtime.
//!
//! Arguments go in `rdi` and `rsi`, and the result comes back in `rax`. Only `rbp`, `rsp` and the
//! three reserved registers survive: `r15` (the allocation pointer) and, in a traced program, `r14`
//! (the step counter) and `r13` (twice the number of objects allocated).
//!
//! `Reserve`, `Barrier` and `Fail` interrupt code that is using its registers. They take their
//! arguments in `rcx`, `rdx` and `rax`, and preserve every register, apart from a collector's
//! changes to those that are roots.

coded! {
    pub enum Service {
        /// `(words, as a number)`: makes room for that many words at `r15`, collecting if it must.
        Reserve,
        /// `()`: collects now.
        Collect,
        /// `(value)`: writes a line, and returns the value.
        Print,
        /// `(value)`: writes the value with no newline, and returns it.
        Write,
        /// `(a, b)`: structural equality.
        Equal,
        /// `(a, b)`: whether both are strings with the same content.
        SameString,
        /// `(value)`: a tuple's fields or a string's characters.
        Length,
        /// `(length)`: the words that such a tuple takes, as a number.
        ArrayWords,
        /// `(length, fill)`: builds a tuple in reserved room.
        Array,
        /// `(a, b)`: the words that the joined string takes, as a number.
        ConcatWords,
        /// `(a, b)`: builds a string in reserved room.
        Concat,
        /// `()`: the next `--input` value.
        Input,
        /// `()`: writes the roots on the stack.
        PrintStack,
        /// `(a, b, fault)`: reports a [`Fault`] and exits.
        Fail,
        /// `(status)`: exits, with the status as a number.
        Exit,
        /// `(slot, old)`: the write barrier, after a store of a word at or above its floor.
        Barrier,
    }
}

coded! {
    /// A run-time error, with the values `a` and `b` that it is about.
    pub enum Fault {
        ExpectedNumber,
        ExpectedBoolean,
        ExpectedTuple,
        ExpectedFunction,
        ExpectedString,
        /// Function `a` was given `b` arguments.
        Arity,
        /// Tuple `a` met a pattern of `b` fields.
        Pattern,
        AddOverflow,
        SubtractOverflow,
        MultiplyOverflow,
        DivideOverflow,
        DivisionByZero,
        /// Tuple `a` has no field `b`.
        Index,
        NegativeLength,
        NoInput,
        StackOverflow,
    }
}

/// How a Garter process, and the `garter` command, can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success = 0,
    RunTimeError = 1,
    BadUsage = 2,
    Rejected = 3,
    CollectorFault = 4,
    OutOfMemory = 9,
}

/// The code that a traced program's step sites jump to when the tracer has a say.
pub const STEP_HOOK_SYMBOL: &str = "garter_step_hook";
/// The address just after the hook's `int3`.
pub const STEP_TRAP_SYMBOL: &str = "garter_step_trapped";
/// `syscall; int3`, through which the tracer makes the process fork.
pub const SYSCALL_SYMBOL: &str = "garter_syscall";

impl Service {
    pub const fn symbol(self) -> &'static str {
        match self {
            Service::Reserve => "garter_reserve",
            Service::Collect => "garter_collect",
            Service::Print => "garter_print",
            Service::Write => "garter_write",
            Service::Equal => "garter_equal",
            Service::SameString => "garter_same_string",
            Service::Length => "garter_length",
            Service::ArrayWords => "garter_array_words",
            Service::Array => "garter_array",
            Service::ConcatWords => "garter_concat_words",
            Service::Concat => "garter_concat",
            Service::Input => "garter_input",
            Service::PrintStack => "garter_print_stack",
            Service::Fail => "garter_fail",
            Service::Barrier => "garter_barrier",
            Service::Exit => "garter_exit",
        }
    }
}
