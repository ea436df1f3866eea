//! How words, objects and places are written, the same on the screen, in sentences and in `dump`.

use garter_runtime::abi::{Address, Kind, Notation, Shape, Span, Value};
use garter_runtime::print::Meaning;
use garter_tracer::{Frame, GcWord, Holder, Object, Snapshot};

pub const OPTIMISED_OUT: &str = "optimised out";
const LONGEST_QUOTE: usize = 28;

#[derive(Clone, Copy)]
pub struct Names<'a>(pub &'a Snapshot);

impl Names<'_> {
    /// As an offset into the heap.
    pub fn address(self, address: Address) -> String {
        self.0.encoding().offset(address).to_string()
    }

    /// A word that may not be a value at all.
    pub fn raw(self, word: u64) -> String {
        let offset = self.0.encoding().heap_offset(Address(word));
        offset.map_or(format!("{word:#x}"), |offset| format!("heap+{offset:#04x}"))
    }

    /// As a cell shows it: a number untagged, a pointer as its tagged offset into the heap.
    pub fn word(self, value: Value) -> String {
        let target = self.0.encoding().target(value);
        let in_heap = target.and(self.0.encoding().heap_offset(Address(value.0)));
        let code = target.and_then(|closure| self.0.closure_code(closure));
        match (in_heap, code) {
            (Some(offset), _) => format!("{offset:#04x}"),
            (_, Some(function)) => format!("λ{}", self.0.program.function(function).name),
            _ if self.0.meaning(value) == Meaning::NoValue => format!("?{:x}", value.0),
            _ => self.0.show(value, LONGEST_QUOTE),
        }
    }

    /// As [`Names::word`], for a word that may be no value at all.
    pub fn collector_word(self, word: Value) -> String {
        match self.0.encoding().header(word) {
            Some(shape) => format!("a {}'s header", self.kind(shape)),
            None if self.0.is_marked_gc_word(word) => {
                format!("{:#04x} marked", GcWord::of(word).forward_bytes)
            }
            None => self.word(word),
        }
    }

    /// A collector's number is often an address, so it is given in hexadecimal too.
    pub fn collector_value(self, word: Value) -> String {
        match self.0.encoding().as_number(word) {
            Some(number @ 16..) if number % 8 == 0 => format!("{number} ({number:#04x})"),
            _ => self.collector_word(word),
        }
    }

    pub fn word_at(self, address: Address) -> String {
        self.0.value_at(address).map_or("?".into(), |value| self.word(value))
    }

    /// A word, and for a pointer what it leads to: `0x21 (pair C)`.
    pub fn value(self, value: Value) -> String {
        match self.0.target_of(value) {
            Some(object) => format!("{} ({})", self.word(value), self.object(object)),
            None => self.word(value),
        }
    }

    pub fn kind(self, shape: Shape) -> &'static str {
        match shape.kind {
            Kind::Tuple if self.0.program.notation == Notation::Vectors => "vector",
            Kind::Tuple if shape.length == 2 => "pair",
            Kind::Tuple => "tuple",
            Kind::Closure => "closure",
            Kind::String => "string",
            Kind::Box => "box",
        }
    }

    /// `pair C`
    pub fn object(self, object: Object) -> String {
        format!("{} {}", self.kind(object.shape), object.id)
    }

    pub fn object_at(self, at: Address) -> String {
        self.0.object_at(at).map_or("the object".into(), |object| self.object(object))
    }

    /// `l`, or `the value of f(x)`.
    pub fn root(self, frame: Frame, slot: Address) -> String {
        match frame.find_slot(&self.0.program, slot).map(|(_, held)| held.holder) {
            Some(Holder::Variable(variable)) => variable.name.clone(),
            Some(Holder::Temporary(span)) => format!("the value of {}", self.quote(span)),
            None => "a slot".into(),
        }
    }

    /// The name that a closure's or a box's field has in the source.
    pub fn field_name(self, object: Object, index: u64) -> Option<String> {
        let program = &self.0.program;
        match (object.shape.kind, program.site(object.allocated_at).kind) {
            (Kind::Box, garter_tracer::SiteKind::Step(_, site)) => {
                Some(program.text(site.span).into())
            }
            _ => Some(
                program
                    .function(self.0.closure_code(object.address)?)
                    .captures()
                    .nth(index as usize)?
                    .name
                    .clone(),
            ),
        }
    }

    /// Source text on one line, shortened if it is long.
    pub fn quote(self, span: Span) -> String {
        let words = self.0.program.text(span).split_whitespace().take(LONGEST_QUOTE);
        let text = words.collect::<Vec<_>>().join(" ");
        match text.char_indices().nth(LONGEST_QUOTE) {
            Some((end, _)) => format!("{}…", text[..end].trim_end()),
            None => text,
        }
    }
}

/// The registers worth showing. The step counter's three are left out.
pub fn registers(snapshot: &Snapshot) -> Vec<(&'static str, String)> {
    let (all, names) = (snapshot.registers(), Names(snapshot));
    let [r8, r9, r10, _, r12, ..] = all.numbered;
    let general = [
        ("rax", all.rax),
        ("rbx", all.rbx),
        ("rcx", all.rcx),
        ("rdx", all.rdx),
        ("rsi", all.rsi),
        ("rdi", all.rdi),
    ];
    let others = [
        ("r8", r8),
        ("r9", r9),
        ("r10", r10),
        ("r12", r12),
        ("rsp", all.rsp.0),
        ("rbp", all.rbp.0),
        ("rip", all.rip.0),
    ];
    let shown = general.into_iter().chain(others).map(|(name, word)| (name, names.raw(word)));
    shown.chain([("r15", names.address(snapshot.top()))]).collect()
}

/// "Root l", "Root x, in main," or "Cell 0x48".
pub(super) fn holder(names: Names, slot: Address) -> String {
    let snapshot = names.0;
    match snapshot.frame_being_scanned().filter(|_| !snapshot.is_in_heap(slot)) {
        None => format!("Cell {}", names.address(slot)),
        Some(frame) => {
            let name = names.root(frame, slot);
            let name = match name.strip_prefix("the value of ") {
                Some(expression) => format!("The temporary for {expression}"),
                None => format!("Root {name}"),
            };
            let frame = frame.find_slot(&snapshot.program, slot).map_or(frame, |(own, _)| own);
            let function = snapshot
                .frames()
                .nth(1)
                .map(|_| &snapshot.program.function(frame.function).name[..]);
            match (snapshot.program.register_name(slot), function) {
                (Some(register), _) => format!("{name}, in register {register},"),
                (None, Some(function)) => format!("{name}, in {function},"),
                (None, None) => name,
            }
        }
    }
}

/// The name of one of a collector's functions is left as it is typed.
pub(super) fn capital(text: &str) -> String {
    if text.split(' ').next().is_some_and(|word| {
        word.contains('_') || ["alloc", "peek", "poke", "retarget"].contains(&word)
    }) {
        return text.into();
    }
    let mut characters = text.chars();
    characters
        .next()
        .map_or(String::new(), |first| first.to_uppercase().chain(characters).collect())
}
