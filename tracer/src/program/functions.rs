//! Reads the program's functions from DWARF, with their inlined copies and their variables.

use super::dwarf::{CFA_BYTES, Entry, Line, Unit};
use super::elf::unreadable;
use crate::Result;
use garter_runtime::abi::{Address, CALL_SPAN_ATTRIBUTE, Span, Value};
use gimli::{AttributeValue, Operation};
use std::{ops::Range, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// Each inlined copy of a function is one of these in its own right.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// In order, and never empty. Only an inlined copy can have several.
    pub code: Ranges,
    pub inlined: Option<Inlining>,
    /// It is in a collector of the user's own.
    pub is_collectors: bool,
    /// In the order that their scopes open.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Copy, Debug)]
pub struct Inlining {
    pub into: FunctionId,
    pub call: Span,
    pub line: Line,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub declared: Line,
    pub role: Role,
    pub scope: Ranges,
    /// In order. Anywhere else in its scope it is optimised out.
    stays: Vec<(Range<Address>, Place)>,
    /// To reach the value from its place, follow the pointer there and add each of these in turn.
    pub path: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Parameter,
    /// The hidden parameter that holds the function's closure.
    Closure,
    Captured,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Bytes from `rbp`.
    Slot(i64),
    /// By its DWARF number.
    Register(u32),
    Constant(Value),
    Fixed(Address),
}

pub type Ranges = Arc<[Range<Address>]>;

/// An entry that the current one is inside.
struct Container {
    depth: isize,
    function: FunctionId,
    is_block: bool,
    code: Ranges,
}

impl Function {
    /// From its first instruction to the end of its last.
    pub fn extent(&self) -> Range<Address> {
        self.code[0].start..self.code[self.code.len() - 1].end
    }

    /// The variables that live in this function's closure, in the order of its fields.
    pub fn captures(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| variable.role == Role::Captured)
    }
}

impl Variable {
    pub fn is_in_scope(&self, pc: Address) -> bool {
        self.scope.iter().any(|range| range.contains(&pc))
    }

    /// Of one of a collector's state.
    pub fn fixed_address(&self) -> Option<Address> {
        if let Place::Fixed(address) = self.stays.first()?.1 { Some(address) } else { None }
    }

    pub fn place_at(&self, pc: Address) -> Option<Place> {
        let (range, place) =
            self.stays.get(self.stays.partition_point(|(range, _)| range.end <= pc))?;
        range.contains(&pc).then_some(*place)
    }
}

/// Each function is followed by the copies that are inlined into it. The variables that are in none
/// are a collector's state.
pub(super) fn read(unit: Unit, is_optimised: bool) -> Result<(Vec<Function>, Vec<Variable>)> {
    let code = [Address(0)..Address(u64::MAX)].into();
    let (everywhere, mut state) =
        (Container { depth: 0, function: FunctionId(0), is_block: true, code }, Vec::new());
    let (mut functions, mut containers) = (Vec::<Function>::new(), Vec::<Container>::new());
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs()? {
        let depth = entry.depth();
        containers.truncate(containers.partition_point(|container| container.depth < depth));
        let (tag, outer) = (entry.tag(), containers.last());
        if let gimli::DW_TAG_formal_parameter | gimli::DW_TAG_variable = tag {
            let list = outer.map_or(&mut state, |outer| &mut functions[outer.function.0].variables);
            list.push(variable(unit, entry, outer.unwrap_or(&everywhere), is_optimised)?);
            continue;
        }
        let code = ranges(unit, entry)?;
        let function = match (tag, outer) {
            _ if code.is_empty() => continue,
            (gimli::DW_TAG_lexical_block, Some(outer)) => outer.function,
            (gimli::DW_TAG_subprogram, None) | (gimli::DW_TAG_inlined_subroutine, Some(_)) => {
                let inlined = outer.map(|outer| Inlining {
                    into: outer.function,
                    call: bytemuck::cast(number(entry, gimli::DwAt(CALL_SPAN_ATTRIBUTE))),
                    line: line(entry, gimli::DW_AT_call_line, gimli::DW_AT_call_column),
                });
                functions.push(Function {
                    name: name(unit, entry)?,
                    code: code.clone(),
                    inlined,
                    is_collectors: number(entry, gimli::DW_AT_decl_file) > 1,
                    variables: Vec::new(),
                });
                FunctionId(functions.len() - 1)
            }
            _ => continue,
        };
        containers.push(Container {
            depth,
            function,
            is_block: tag == gimli::DW_TAG_lexical_block,
            code,
        });
    }
    Ok((functions, state))
}

fn variable<'a>(
    unit: Unit<'a, '_>,
    entry: &Entry<'a>,
    outer: &Container,
    is_optimised: bool,
) -> Result<Variable> {
    let mut expressions = Vec::new();
    match entry.attr_value(gimli::DW_AT_location) {
        Some(AttributeValue::Exprloc(expression)) => {
            expressions.extend(outer.code.iter().map(|range| (range.clone(), expression)))
        }
        Some(list) => {
            let mut list = unit
                .attr_locations(list)?
                .ok_or_else(|| unreadable("a location is of no known form"))?;
            while let Some(stay) = list.next()? {
                expressions.push((Address(stay.range.begin)..Address(stay.range.end), stay.data));
            }
        }
        None => {}
    }
    let (mut stays, mut path) = (Vec::new(), Vec::new());
    for (range, expression) in expressions {
        path.clear();
        for operation in expression.operations(unit.encoding()) {
            let place = match operation? {
                Operation::FrameOffset { offset } => Place::Slot(offset.wrapping_add(CFA_BYTES)),
                Operation::Register { register } => Place::Register(register.0.into()),
                Operation::RegisterOffset { register, offset, .. } => {
                    path.push(offset as u64);
                    Place::Register(register.0.into())
                }
                Operation::Address { address } => Place::Fixed(Address(address)),
                Operation::UnsignedConstant { value } => Place::Constant(Value(value)),
                Operation::PlusConstant { value } => {
                    path.push(value);
                    continue;
                }
                _ => continue,
            };
            stays.push((range.clone(), place));
        }
    }
    let role = match entry.tag() {
        _ if entry.attr_value(gimli::DW_AT_artificial).is_some() => Role::Closure,
        gimli::DW_TAG_formal_parameter => Role::Parameter,
        _ if outer.is_block => Role::Local,
        _ => Role::Captured,
    };
    // Deeply nested variables share a block, so where the location is exact it says more.
    let scope = if is_optimised {
        outer.code.clone()
    } else {
        stays.iter().map(|(range, _)| range.clone()).collect()
    };
    let declared = line(entry, gimli::DW_AT_decl_line, gimli::DW_AT_decl_column);
    Ok(Variable { name: name(unit, entry)?, declared, role, scope, stays, path })
}

fn ranges<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> Result<Ranges> {
    let (mut list, mut all) = (unit.die_ranges(entry)?, Vec::new());
    while let Some(range) = list.next()? {
        all.push(Address(range.begin)..Address(range.end));
    }
    Ok(all.into())
}

fn name<'a>(unit: Unit<'a, '_>, entry: &Entry<'a>) -> Result<String> {
    let name = match entry.attr_value(gimli::DW_AT_abstract_origin) {
        Some(AttributeValue::UnitRef(origin)) => unit.entry(origin)?.attr_value(gimli::DW_AT_name),
        _ => entry.attr_value(gimli::DW_AT_name),
    };
    Ok(unit
        .attr_string(name.ok_or_else(|| unreadable("an entry has no name"))?)?
        .to_string_lossy()
        .into_owned())
}

fn line(entry: &Entry, line: gimli::DwAt, column: gimli::DwAt) -> Line {
    Line { number: number(entry, line) as u32, column: number(entry, column) as u32 }
}

fn number(entry: &Entry, attribute: gimli::DwAt) -> u64 {
    match entry.attr_value(attribute) {
        Some(AttributeValue::FileIndex(index)) => index,
        value => value.and_then(|value| value.udata_value()).unwrap_or(0),
    }
}
