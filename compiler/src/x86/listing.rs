//! Machine code, and what the emitter noted about it for the runtime and for debuggers.

use super::Homes;
use crate::frame::Roots;
use crate::ssa::ScopeId;
use garter_runtime::abi::{Detour, Span, StepSite, Temporary};
use std::ops::Range;

#[derive(Default)]
pub struct Listing {
    pub code: Vec<u8>,
    /// These two are in the order of the program's functions, and of addresses.
    pub functions: Vec<FunctionListing>,
    pub homes: Vec<Homes>,
    pub steps: Vec<StepSite>,
    pub temporaries: Vec<Temporary>,
    pub detours: Vec<Detour>,
}

#[derive(Default)]
pub struct FunctionListing {
    pub code: Range<u32>,
    pub prologue_end: u32,
    /// Where the rarely run code begins.
    pub detours_start: u32,
    /// Each `ret` and tail call, which run with the frame gone.
    pub departures: Vec<Range<u32>>,
    /// The source of the code from each address on.
    pub rows: Vec<(u32, Span)>,
    /// Its scope, likewise.
    pub scopes: Vec<(u32, ScopeId)>,
    /// For each point, and for the end of the last.
    pub addresses: Vec<Addresses>,
    pub calls: Vec<CallNote>,
}

/// The code of one point: the moves that come before it, and then its own.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub moves: u32,
    pub start: u32,
}

pub struct CallNote {
    pub return_address: u32,
    pub span: Span,
    /// The function, perhaps inlined, that makes the call.
    pub frame: ScopeId,
    pub roots: Roots,
}

impl Listing {
    pub fn is_optimised(&self) -> bool {
        matches!(self.homes[0], Homes::Allocation(_))
    }
}
