//! What an executable says about itself, read back from its description, its tables and its DWARF.

mod disassembly;
mod dwarf;
mod elf;
mod functions;
mod load;
mod model;
mod sites;

pub use disassembly::{Disassembler, Instruction};
pub(crate) use dwarf::CFA_BYTES;
pub use dwarf::{Line, RuntimeLine};
pub use functions::{Function, FunctionId, Inlining, Place, Role, Variable};
pub use model::{Program, UserCollector};
pub use sites::{Site, SiteId, SiteKind};
