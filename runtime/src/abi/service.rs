//! What compiled code may ask of the runtime.
//!
//! Arguments go in `rdi`, `rsi` and `r8`, and the result comes back in `rax`. Only `rbp`, `rsp` and the
//! three reserved registers survive: `r15` (the allocation pointer) and, in a traced program, `r14`
//! (the step counter) and `r13` (twice the number of objects allocated).
//!
//! `Reserve`, `Barrier` and `Fail` interrupt code that is using its registers. They take their
//! arguments in `rcx`, `rdx` and `rax`, and preserve every register, apart from a collector's
//! changes to those that are roots.

/// Declares [`Service`], with the symbol of each.
macro_rules! services {
    ($($(#[$doc:meta])* $name:ident $symbol:literal,)*) => {
        coded! { pub enum Service { $($(#[$doc])* $name,)* } }

        impl Service {
            pub const fn symbol(self) -> &'static str {
                match self { $(Service::$name => concat!("garter_", $symbol),)* }
            }
        }
    };
}

services! {
    /// `(words, as a number)`: makes room for that many words at `r15`, collecting if it must.
    Reserve "reserve",
    /// `()`: collects now.
    Collect "collect",
    /// `(value)`: writes a line, and returns the value.
    Print "print",
    /// `(value)`: writes the value with no newline, and returns it.
    Write "write",
    /// `(a, b)`: structural equality.
    Equal "equal",
    /// `(a, b)`: whether both are strings with the same content.
    SameString "same_string",
    /// `(value)`: a tuple's fields or a string's characters.
    Length "length",
    /// `(length)`: the words that such a tuple takes, as a number.
    ArrayWords "array_words",
    /// `(length, fill)`: builds a tuple in reserved room.
    Array "array",
    /// `(a, b)`: the words that the joined string takes, as a number.
    ConcatWords "concat_words",
    /// `(a, b)`: builds a string in reserved room.
    Concat "concat",
    /// `()`: the next `--input` value.
    Input "input",
    /// `()`: writes the roots on the stack.
    PrintStack "print_stack",
    /// `(a, b, fault)`: reports a [`Fault`] and exits.
    Fail "fail",
    /// `(status)`: exits, with the status as a number.
    Exit "exit",
    /// `(slot, old)`: the write barrier, after a store that its collector must hear of.
    Barrier "barrier",
    /// `(object, name, address or nil)`: writes where the object is, which must be that address.
    Locate "locate",
    /// `()`: calls the `init` of a collector of the user's own.
    StartUser "start_own",
    /// `(object, index, value)`: calls its `on_store`.
    OnStore "on_store",

    /// From here on they are for that collector's code. This is its `Fail`.
    UserFail "own_fail",
    /// `()`, both.
    EnterCollect "enter_collect",
    LeaveCollect "leave_collect",
    /// `(whether it is a call, and not a round of a loop)`: uses up fuel.
    Tick "tick",
    /// The rest are its built-in functions.
    HeapWords "heap_words",
    Peek "peek",
    Poke "poke",
    IsPointer "is_pointer",
    AddressOf "address_of",
    Retarget "retarget",
    SizeOf "size_of",
    FirstField "first_field",
    IsMarked "is_marked",
    SetMark "set_mark",
    ForwardOf "forward_of",
    SetForward "set_forward",
    RootCount "root_count",
    Root "root",
    SetRoot "set_root",
    Phase "phase",
    OutOfMemory "out_of_memory",
    UserPrint "own_print",
}

impl Service {
    /// Those in which the program, or a collector of the user's own, can be waiting during a collection.
    pub const COLLECTING: &[Service] = {
        use Service::*;
        &[Reserve, Collect, StartUser, OnStore, EnterCollect, LeaveCollect, Phase, Poke, SetRoot]
    };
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
/// In `r11` at the `int3` by which a traced program says that it has filled half an output ring.
pub const OUTPUT_TRAP_MARK: u64 = u64::from_le_bytes(*b"output!!");
/// `syscall; int3`, through which the tracer makes the process fork.
pub const SYSCALL_SYMBOL: &str = "garter_syscall";
/// `rep movsb; int3`, through which the tracer makes the process copy its own memory.
pub const COPY_SYMBOL: &str = "garter_copy";
