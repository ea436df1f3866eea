//! The program's read-only data: its [`Config`], static objects, stack maps and source places.

use crate::ssa::Program;
use crate::x86::Listing;
use crate::{Options, Source};
use bytemuck::Pod;
use garter_runtime::abi::memory_map::PROGRAM_DATA;
use garter_runtime::abi::{CallSite, Config, Place, Slice, Span};
use rustc_hash::FxHashMap;

/// Recursion this deep must work, whatever the function.
const PROMISED_DEPTH: u64 = 1_100_000;
const STACK_BYTES: std::ops::RangeInclusive<u64> = 256 << 20..=4 << 30;

pub fn build(program: &Program, listing: &Listing, source: &Source, options: &Options) -> Vec<u8> {
    let mut data = Data(vec![0; size_of::<Config>()]);
    let mut statics = program.statics.words.clone();
    for &(index, function) in &program.statics.code_words {
        statics[index] = listing.functions[function.0].code.start.into();
    }
    data.add(&statics);

    let (mut call_sites, mut places) = (Vec::new(), Vec::new());
    let mut stack_maps = FxHashMap::default();
    for (function, placed) in program.functions.iter().zip(&listing.functions) {
        let function_name = data.add(function.name.as_bytes());
        let mut place_indices = FxHashMap::default();
        for call in &placed.calls {
            let place = *place_indices.entry(call.span).or_insert_with(|| {
                places.push(place(source, call.span, function_name));
                places.len() as u32 - 1
            });
            let roots = *stack_maps.entry(&call.roots).or_insert_with(|| data.add(&call.roots));
            call_sites.push(CallSite { return_address: call.return_address, place, roots });
        }
    }
    let config = Config {
        fixed_heap_words: options.heap_words.unwrap_or(u64::MAX),
        stack_bytes: stack_bytes(listing),
        collector: options.collector.code(),
        layout: options.layout.code(),
        notation: options.dialect.policy().notation.code(),
        stress: options.gc_stress.into(),
        log: options.gc_log.into(),
        dialect: options.dialect.code(),
        geometry: options.geometry,
        tally: options.keeps_tally.into(),
        spare: [0; 13],
        call_sites: data.add(&call_sites),
        places: data.add(&places),
        inputs: data.add(&options.inputs),
        file_name: data.add(source.path().as_bytes()),
        source: data.add(source.text().as_bytes()),
    };
    data.0[..size_of::<Config>()].copy_from_slice(bytemuck::bytes_of(&config));
    data.0
}

fn place(source: &Source, span: Span, function_name: Slice) -> Place {
    let excerpt = source.excerpt(span);
    Place {
        function_name,
        span,
        line: source.line_of(span.start),
        column: source.column_of(span.start),
        excerpt: excerpt.text,
        indent: excerpt.indent_cells,
        underline: excerpt.underline_cells,
    }
}

fn stack_bytes(listing: &Listing) -> u64 {
    const LINKAGE_AND_CLOSURE_WORDS: u64 = 3;
    let may_recur = listing.functions.iter().skip(1);
    let frames = may_recur.map(|function| {
        function.frame_bytes as u64
            + 8 * (function.parameters.len() as u64 + LINKAGE_AND_CLOSURE_WORDS)
    });
    let wanted = frames.max().unwrap_or(0) * PROMISED_DEPTH;
    wanted.clamp(*STACK_BYTES.start(), *STACK_BYTES.end()).next_multiple_of(1 << 20)
}

struct Data(Vec<u8>);

impl Data {
    fn add<T: Pod>(&mut self, items: &[T]) -> Slice {
        self.0.resize(self.0.len().next_multiple_of(align_of::<T>()), 0);
        let address = (PROGRAM_DATA.0 as usize + self.0.len()) as u32;
        self.0.extend_from_slice(bytemuck::cast_slice(items));
        Slice { address, length: items.len() as u32 }
    }
}
