//! Objects that take no heap: string literals, and functions that capture nothing.
//! They follow the [`Config`] in the program's data, so their addresses are known at once.

use super::FunctionId;
use garter_runtime::abi::memory_map::PROGRAM_DATA;
use garter_runtime::abi::{Config, Header, Kind, Layout, Value};
use rustc_hash::FxHashMap;

pub struct Statics {
    layout: Layout,
    pub words: Vec<u64>,
    /// For each function's closure, which of `words` must be given that function's address.
    pub closures: FxHashMap<Value, (usize, FunctionId)>,
    strings: FxHashMap<String, Value>,
    functions: FxHashMap<FunctionId, Value>,
}

impl Statics {
    pub fn new(layout: Layout) -> Statics {
        let (words, closures, strings, functions) = Default::default();
        Statics { layout, words, closures, strings, functions }
    }

    pub fn string(&mut self, text: &str) -> Value {
        if let Some(&known) = self.strings.get(text) {
            return known;
        }
        let (value, payload) = self.object(Kind::String, text.len(), 0);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words[payload..]);
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        self.strings.insert(text.into(), value);
        value
    }

    pub fn function(&mut self, function: FunctionId, arity: usize) -> Value {
        if let Some(&known) = self.functions.get(&function) {
            return known;
        }
        let (value, captures) = self.object(Kind::Closure, 0, arity);
        self.closures.insert(value, (captures - 1, function));
        self.functions.insert(function, value);
        value
    }

    /// For when functions have been given new numbers.
    pub fn forget_functions(&mut self) {
        self.functions.clear();
    }

    /// The function that `closure` is the static closure of.
    pub fn function_of(&self, closure: Value) -> Option<FunctionId> {
        self.closures.get(&closure).map(|&(_, function)| function)
    }

    /// A pointer to a new object, and the index of the word after its prefix.
    fn object(&mut self, kind: Kind, length: usize, arity: usize) -> (Value, usize) {
        let (shape, start) = (self.layout.shape(kind, length as u64), self.words.len());
        self.words.resize(start + shape.words() as usize, 0);
        self.words[start] = Header::new(kind, length as u32, arity as u32).0;
        let address = PROGRAM_DATA.plus_bytes(size_of::<Config>() as i64).plus_words(start as u64);
        (Value::pointer(address, shape.tag()), start + shape.prefix_words as usize)
    }
}
