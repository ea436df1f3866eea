//! The program's read-only data: its [`Config`], static objects, stack maps and source places.

use crate::ssa::{Function, Program, ScopeId};
use crate::x86::Listing;
use crate::{Options, Source};
use bytemuck::Pod;
use garter_runtime::abi::memory_map::PROGRAM_DATA;
use garter_runtime::abi::{CallSite, Caller, Config, Entry, Place, Slice, Span, UserCollector};
use rustc_hash::FxHashMap;

/// Recursion this deep must work, whatever the function.
const PROMISED_DEPTH: u64 = 1_100_000;
const STACK_BYTES: std::ops::RangeInclusive<u64> = 256 << 20..=4 << 30;

pub fn build(program: &Program, listing: &Listing, source: &Source, options: &Options) -> Vec<u8> {
    let mut data = Data(vec![0; size_of::<Config>()]);
    let mut statics = program.statics.words.clone();
    for &(index, function) in program.statics.closures.values() {
        statics[index] = listing.functions[function.0].code.start.into();
    }
    data.add(&statics);

    let (mut call_sites, mut stack_maps) = (Vec::new(), FxHashMap::default());
    let mut places = Places {
        source,
        all: Vec::new(),
        indices: FxHashMap::default(),
        callers: FxHashMap::default(),
        names: FxHashMap::default(),
    };
    for (function, placed) in program.functions.iter().zip(&listing.functions) {
        (places.indices, places.callers) = Default::default();
        places.source = program.source_of(function, source);
        for call in &placed.calls {
            let place = places.add(function, call.frame, call.span, &mut data);
            let (runs, registers) = (&call.roots.runs, call.roots.registers);
            let roots = *stack_maps.entry(runs).or_insert_with(|| data.add(runs));
            call_sites.push(CallSite {
                return_address: call.return_address,
                place,
                roots,
                registers,
            });
        }
    }
    let mut text = source.text().to_string();
    let user = program.collector.as_ref().map_or(UserCollector::default(), |collector| {
        let mut entries = [[0; 2]; Entry::ALL.len()];
        for &(entry, id) in &collector.entries {
            let function = &program.functions[id.0];
            let heading = places.add(
                function,
                function.outermost_scope(),
                function.own_frame().heading,
                &mut data,
            );
            entries[entry as usize] = [listing.functions[id.0].code.start, heading];
        }
        text += &collector.source.text()[text.len()..];
        UserCollector {
            file_name: data.add(collector.source.path().as_bytes()),
            source_start: collector.source.start(),
            entries,
            phases: data.add(&collector.phases),
            is_supervised: options.is_supervised.into(),
        }
    });
    let config = Config {
        user,
        fixed_heap_words: options.heap_words.unwrap_or(u64::MAX),
        stack_bytes: stack_bytes(program, listing),
        collector: options.collector.code(),
        layout: options.layout.code(),
        notation: options.dialect.policy().notation.code(),
        stress: options.gc_stress.into(),
        log: options.gc_log.into(),
        dialect: options.dialect.code(),
        geometry: options.geometry,
        tally: options.keeps_tally.into(),
        optimised: listing.is_optimised().into(),
        call_sites: data.add(&call_sites),
        places: data.add(&places.all),
        inputs: data.add(&options.inputs),
        file_name: data.add(source.path().as_bytes()),
        source: data.add(text.as_bytes()),
    };
    data.0[..size_of::<Config>()].copy_from_slice(bytemuck::bytes_of(&config));
    data.0
}

struct Places<'a> {
    source: &'a Source,
    all: Vec<Place>,
    /// These two are within the current function.
    indices: FxHashMap<(ScopeId, Span), u32>,
    callers: FxHashMap<ScopeId, Caller>,
    names: FxHashMap<&'a str, Slice>,
}

impl<'a> Places<'a> {
    /// Also adds the places of the calls that `frame` was inlined at.
    fn add(&mut self, function: &'a Function, frame: ScopeId, span: Span, data: &mut Data) -> u32 {
        if let Some(&index) = self.indices.get(&(frame, span)) {
            return index;
        }
        let index = self.push(function, frame, span, data);
        self.indices.insert((frame, span), index);
        index
    }

    fn caller(&mut self, function: &'a Function, frame: ScopeId, data: &mut Data) -> Caller {
        if let Some(&caller) = self.callers.get(&frame) {
            return caller;
        }
        let own = function.frame_of(frame);
        let caller = match function.frames_around(frame).nth(1).zip(own.call) {
            None => Caller::NextFrame,
            Some((outer, call)) if own.rounds.is_empty() => {
                Caller::Inlined(self.add(function, outer, call, data))
            }
            // The first push adds the places that it needs before its own, so these are adjacent.
            Some((outer, _)) => {
                let pushed: Vec<_> =
                    own.rounds.iter().map(|&call| self.push(function, outer, call, data)).collect();
                Caller::Rounds { first: pushed[0], are_mixed: pushed.len() > 1 }
            }
        };
        self.callers.insert(frame, caller);
        caller
    }

    fn push(&mut self, function: &'a Function, frame: ScopeId, span: Span, data: &mut Data) -> u32 {
        let (own, excerpt) = (function.frame_of(frame), self.source.excerpt(span));
        let caller = self.caller(function, frame, data);
        self.all.push(Place {
            function_name: *self
                .names
                .entry(&own.name)
                .or_insert_with(|| data.add(own.name.as_bytes())),
            span,
            line: self.source.line_of(span.start),
            column: self.source.column_of(span.start),
            excerpt: excerpt.text,
            indent: excerpt.indent_cells,
            underline: excerpt.underline_cells,
            inlined_at: caller.code(),
        });
        self.all.len() as u32 - 1
    }
}

fn stack_bytes(program: &Program, listing: &Listing) -> u64 {
    const LINKAGE_AND_CLOSURE_WORDS: u64 = 3;
    let may_recur = program.functions.iter().zip(&listing.homes).skip(1);
    let frames = may_recur.map(|(function, homes)| {
        homes.size_bytes() as u64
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
