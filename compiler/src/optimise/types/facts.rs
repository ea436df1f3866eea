//! The types that are shared between functions, and which functions have read each.

use super::lattice::{Site, Sites, Type};
use crate::ssa::FunctionId;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cell {
    Argument(FunctionId, usize),
    Result(FunctionId),
    Part(Owner, Part),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Site(Site),
    /// Takes every write, for reads through a pointer from any site.
    All,
    /// Takes writes through a pointer from any site, which every read must see.
    Unknown,
}

/// Something about an object that has a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Field(usize),
    /// What is put in a tuple at an index that is not known, which every read must see.
    SomeField,
    /// All that is put in a tuple, for reads at an index that is not known.
    EveryField,
    /// Of a tuple that is not a pair.
    Length,
    Capture(usize),
    Content,
    /// Anything but none if the object is ever stored into.
    Mutation,
}

pub struct Facts {
    cells: FxHashMap<Cell, (Type, Vec<FunctionId>)>,
    is_disturbed: Vec<bool>,
    disturbed: VecDeque<FunctionId>,
}

impl Facts {
    pub fn new(function_count: usize) -> Facts {
        let (cells, disturbed) = Default::default();
        Facts { cells, is_disturbed: vec![false; function_count], disturbed }
    }

    /// `reader` will be disturbed if the answer changes.
    pub fn read(&mut self, cell: Cell, reader: FunctionId) -> Type {
        let (known, readers) = self.cells.entry(cell).or_insert((Type::NONE, Vec::new()));
        if readers.last() != Some(&reader) {
            readers.push(reader);
        }
        *known
    }

    pub fn write(&mut self, cell: Cell, new: Type) {
        let (known, readers) = self.cells.entry(cell).or_insert((Type::NONE, Vec::new()));
        let old = std::mem::replace(known, known.widen(new));
        if old != *known {
            std::mem::take(readers).into_iter().for_each(|reader| self.disturb(reader));
        }
    }

    pub fn read_part(&mut self, sites: Sites, part: Part, reader: FunctionId) -> Type {
        let mut read = |owner| self.read(Cell::Part(owner, part), reader);
        match sites.listed() {
            Some([]) => Type::NONE,
            Some(listed) => {
                let unknown = read(Owner::Unknown);
                listed.iter().fold(unknown, |all, &site| all.join(read(Owner::Site(site))))
            }
            None => read(Owner::All),
        }
    }

    pub fn write_part(&mut self, sites: Sites, part: Part, new: Type) {
        let mut write = |owner| self.write(Cell::Part(owner, part), new);
        write(Owner::All);
        match sites.listed() {
            Some(listed) => listed.iter().for_each(|&site| write(Owner::Site(site))),
            None => write(Owner::Unknown),
        }
    }

    /// Says that `function` must be walked again.
    pub fn disturb(&mut self, function: FunctionId) {
        if !std::mem::replace(&mut self.is_disturbed[function.0], true) {
            self.disturbed.push_back(function);
        }
    }

    pub fn take_disturbance(&mut self, function: FunctionId) -> bool {
        std::mem::take(&mut self.is_disturbed[function.0])
    }

    pub fn next_disturbed(&mut self) -> Option<FunctionId> {
        self.disturbed.pop_front()
    }
}
