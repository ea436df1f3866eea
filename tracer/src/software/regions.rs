//! Which addresses are mapped, and what the program may do with them.

use garter_runtime::abi::Address;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Nothing,
    Read,
    /// These two allow reading too. No memory allows both, so the program cannot change its own code.
    Write,
    Execute,
}

/// Each is an address at which the access changes, in order. Below the first there is none.
#[derive(Clone, Default)]
pub struct Regions(Vec<(Address, Access)>);

impl Regions {
    pub fn access(&self, address: Address) -> Access {
        let after = self.0.partition_point(|&(start, _)| start <= address);
        self.0[..after].last().map_or(Access::Nothing, |&(_, access)| access)
    }

    pub fn set(&mut self, bytes: Range<Address>, access: Access) {
        let beyond = self.access(bytes.end);
        let first = self.0.partition_point(|&(start, _)| start < bytes.start);
        let last = self.0.partition_point(|&(start, _)| start <= bytes.end);
        self.0.splice(first..last, [(bytes.start, access), (bytes.end, beyond)]);
        self.0.dedup_by_key(|(_, access)| *access);
    }
}
