//! What can execute a program. The executable is the same for each.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Machine {
    /// The processor and ptrace wherever they work, and otherwise the software machine.
    #[default]
    Auto,
    Ptrace,
    Software,
}

impl Machine {
    pub const ALL: [Machine; 3] = [Machine::Auto, Machine::Ptrace, Machine::Software];

    pub const fn name(self) -> &'static str {
        match self {
            Machine::Auto => "auto",
            Machine::Ptrace => "ptrace",
            Machine::Software => "software",
        }
    }
}
