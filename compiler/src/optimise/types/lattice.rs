//! What a value can be: its possible kinds, a range if it is a number, and where it was made if it
//! is an object. Joining only ever adds possibilities, and can do so only a few times.

use super::ranges::Range;
use crate::ssa::FunctionId;
use garter_runtime::abi::{Span, Value};

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub kinds: Kinds,
    /// Empty unless `kinds` has numbers.
    pub range: Range,
    pub sites: Sites,
}

/// A set of the constants in [`kind`].
pub type Kinds = u8;

pub mod kind {
    use super::Kinds;

    pub const NUMBER: Kinds = 1;
    pub const TRUE: Kinds = 2;
    pub const FALSE: Kinds = 4;
    pub const NIL: Kinds = 8;
    pub const PAIR: Kinds = 16;
    /// Any tuple but a pair.
    pub const WIDE: Kinds = 32;
    pub const CLOSURE: Kinds = 64;
    pub const STRING_OR_BOX: Kinds = 128;

    pub const BOOLEAN: Kinds = TRUE | FALSE;
    pub const TUPLE: Kinds = PAIR | WIDE;
    pub const OBJECT: Kinds = TUPLE | CLOSURE | STRING_OR_BOX;
}

/// Stands for all the closures of one function, or all the objects made at one place in the source.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Site(u32);

const MOST_SITES: usize = 6;

/// A few sites, or any at all.
#[derive(Clone, Copy, PartialEq)]
pub struct Sites {
    /// Past [`MOST_SITES`] for any.
    count: u8,
    listed: [Site; MOST_SITES],
}

impl Type {
    /// The type of what is never computed.
    pub const NONE: Type = Type { kinds: 0, range: Range::EMPTY, sites: Sites::NONE };
    pub const ANY: Type = Type { kinds: !0, range: Range::ALL, sites: Sites::ANY };

    /// Anything of these kinds, less objects with fields.
    pub fn of(kinds: Kinds) -> Type {
        Type { sites: Sites::NONE, ..Type::ANY }.only(kinds)
    }

    pub fn number(range: Range) -> Type {
        Type::of(kind::NUMBER).within(range)
    }

    pub fn object(kinds: Kinds, site: Site) -> Type {
        Type { kinds, sites: Sites::NONE.with(site), ..Type::NONE }
    }

    /// `function` is the one whose static closure `constant` is.
    pub fn of_constant(constant: Value, function: impl FnOnce() -> Option<FunctionId>) -> Type {
        match (constant, constant.as_number()) {
            (_, Some(number)) => Type::number(Range::new(number, number)),
            (Value::TRUE, _) => Type::of(kind::TRUE),
            (Value::FALSE, _) => Type::of(kind::FALSE),
            (Value::NIL, _) => Type::of(kind::NIL),
            _ => function().map_or(Type::of(kind::STRING_OR_BOX), Type::closure),
        }
    }

    pub fn closure(function: FunctionId) -> Type {
        Type::object(kind::CLOSURE, Site((function.0 as u32) << 1 | 1))
    }

    pub fn is_none(&self) -> bool {
        self.kinds == 0
    }

    pub fn can_be(&self, kinds: Kinds) -> bool {
        self.kinds & kinds != 0
    }

    pub fn must_be(&self, kinds: Kinds) -> bool {
        !self.can_be(!kinds)
    }

    /// Its one possible value, if it has only one and that is no object.
    pub fn constant(&self) -> Option<Value> {
        match self.kinds {
            kind::NUMBER if self.range.low == self.range.high => Value::number(self.range.low),
            kind::TRUE => Some(Value::TRUE),
            kind::FALSE => Some(Value::FALSE),
            kind::NIL => Some(Value::NIL),
            _ => None,
        }
    }

    pub fn only(self, kinds: Kinds) -> Type {
        let kinds = self.kinds & kinds;
        Type {
            kinds,
            range: if kinds & kind::NUMBER == 0 { Range::EMPTY } else { self.range },
            sites: if kinds & kind::OBJECT == 0 { Sites::NONE } else { self.sites },
        }
    }

    /// With no numbers outside `range`.
    pub fn within(self, range: Range) -> Type {
        let range = self.range.meet(range);
        Type { range, ..self }.only(if range.is_empty() { !kind::NUMBER } else { !0 })
    }

    pub fn without(self, constant: Value) -> Type {
        match constant.as_number() {
            Some(number) => self.within(self.range.without(number)),
            None => self.only(!Type::of_constant(constant, || None).kinds),
        }
    }

    pub fn join(self, other: Type) -> Type {
        let sites = match other.sites.listed() {
            Some(listed) => listed.iter().fold(self.sites, |sites, &site| sites.with(site)),
            None => Sites::ANY,
        };
        Type { kinds: self.kinds | other.kinds, range: self.range.join(other.range), sites }
    }

    /// A join that overshoots, so that a counter does not grow by one on each walk.
    pub fn widen(self, other: Type) -> Type {
        Type { range: self.range.widen(other.range), ..self.join(other) }
    }
}

impl Site {
    pub fn at(span: Span) -> Site {
        Site(span.start << 1)
    }

    pub fn function(self) -> Option<FunctionId> {
        (self.0 & 1 == 1).then_some(FunctionId(self.0 as usize >> 1))
    }
}

impl Sites {
    const NONE: Sites = Sites { count: 0, listed: [Site(0); MOST_SITES] };
    const ANY: Sites = Sites { count: u8::MAX, ..Sites::NONE };

    /// `None` for any.
    pub fn listed(&self) -> Option<&[Site]> {
        self.listed.get(..self.count.into())
    }

    fn with(mut self, site: Site) -> Sites {
        match self.listed() {
            Some(listed) if listed.contains(&site) => self,
            Some(listed) if listed.len() < MOST_SITES => {
                self.listed[usize::from(self.count)] = site;
                Sites { count: self.count + 1, ..self }
            }
            _ => Sites::ANY,
        }
    }
}
