//! Machine code, and what the emitter noted about it for the runtime and for debuggers.

use crate::frame::Slot;
use crate::ssa::Variable;
use garter_runtime::abi::{Detour, RootRun, Span, StepSite, Temporary};
use std::ops::Range;

#[derive(Default)]
pub struct Listing {
    pub code: Vec<u8>,
    /// In the order of the program's functions, and of addresses.
    pub functions: Vec<FunctionListing>,
    pub steps: Vec<StepSite>,
    pub temporaries: Vec<Temporary>,
    pub detours: Vec<Detour>,
}

#[derive(Default)]
pub struct FunctionListing {
    pub code: Range<u32>,
    pub frame_bytes: i32,
    /// In order, with the closure last if there is one.
    pub parameters: Vec<Slot>,
    pub prologue_end: u32,
    /// Where the rarely run code begins.
    pub detours_start: u32,
    /// The address of each `ret`.
    pub returns: Vec<u32>,
    /// The source of the code from each address on.
    pub rows: Vec<(u32, Span)>,
    pub scope_marks: Vec<(u32, ScopeMark)>,
    pub calls: Vec<Call>,
}

pub enum ScopeMark {
    Open,
    Bind(Variable, Slot),
    Close,
}

pub struct Call {
    pub return_address: u32,
    pub span: Span,
    pub roots: Vec<RootRun>,
}
