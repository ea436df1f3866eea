//! The runtime's executable, before a program is added to it.

use crate::{Options, Purpose};
use garter_runtime::abi::{Barrier, Layout};
use object::{Object, ObjectSymbol, read::elf::ElfFile64};
use rustc_hash::FxHashMap;

pub struct RuntimeImage {
    pub layout: Layout,
    pub traced: bool,
    pub barrier: Option<Barrier>,
    pub bytes: &'static [u8],
    symbols: FxHashMap<&'static str, u32>,
}

impl RuntimeImage {
    pub fn new(options: &Options) -> RuntimeImage {
        let (layout, traced, barrier) =
            (options.layout, options.purpose == Purpose::Trace, options.collector.barrier());
        let bytes = garter_runtime::image(layout, traced);
        let file: ElfFile64 = ElfFile64::parse(bytes).expect("the runtime is an ELF file");
        let symbols = file
            .symbols()
            .filter_map(|symbol| Some((symbol.name().ok()?, symbol.address() as u32)));
        RuntimeImage { layout, traced, barrier, bytes, symbols: symbols.collect() }
    }

    pub fn symbol(&self, name: &str) -> u32 {
        self.symbols[name]
    }
}
