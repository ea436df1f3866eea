//! How words, objects and places are written, the same on the screen, in sentences and in `dump`.

use garter_runtime::abi::memory_map::{HEAP, PROGRAM_DATA};
use garter_runtime::abi::{Address, Header, Kind, Notation, Shape, Span, Value};
use garter_tracer::{Frame, Holder, Object, Snapshot};

pub const OPTIMISED_OUT: &str = "optimised out";
const LONGEST_QUOTE: usize = 28;

#[derive(Clone, Copy)]
pub struct Names<'a>(pub &'a Snapshot);

impl Names<'_> {
    /// As a cell shows it: a number untagged, a pointer as its tagged offset into the heap.
    pub fn word(self, value: Value) -> String {
        let in_heap = value.heap_target().and_then(|_| Address(value.0).heap_offset());
        let code = value.target().and_then(|closure| self.0.closure_code(closure));
        match (in_heap, code) {
            (Some(offset), _) if value.tag().is_some() => format!("{offset:#04x}"),
            (_, Some(function)) => format!("λ{}", self.0.program.function(function).name),
            _ => match self.0.show(value, LONGEST_QUOTE) {
                shown if shown.starts_with("<not") => format!("?{:x}", value.0),
                shown => shown,
            },
        }
    }

    /// As [`Names::word`], for a word that may be no value at all.
    pub fn collector_word(self, word: Value) -> String {
        match Header(word.0).kind().and(self.0.program.layout.shape_of(word.0)) {
            Some(shape) => format!("a {}'s header", self.kind(shape)),
            None if word.tag().is_some() && word.0 < PROGRAM_DATA.0 => {
                format!("{:#04x} marked", word.0 >> 1)
            }
            None => self.word(word),
        }
    }

    /// A collector's number is often an address, so it is given in hexadecimal too.
    pub fn collector_value(self, word: Value) -> String {
        match word.as_number() {
            Some(number @ 16..) if number % 8 == 0 => format!("{number} ({number:#04x})"),
            _ => self.collector_word(word),
        }
    }

    pub fn word_at(self, address: Address) -> String {
        self.0.value_at(address).map_or("?".into(), |value| self.word(value))
    }

    /// A word, and for a pointer what it leads to: `0x21 (pair C)`.
    pub fn value(self, value: Value) -> String {
        match value.heap_target().and_then(|target| self.0.object_at(target)) {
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
    let all = &snapshot.moment.registers;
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
    let shown = general.into_iter().chain(others).map(|(name, word)| (name, raw(word)));
    shown.chain([("r15", address(snapshot.top()))]).collect()
}

/// A word that may not be a value at all.
pub fn raw(word: u64) -> String {
    Address(word).heap_offset().map_or(format!("{word:#x}"), |offset| format!("heap+{offset:#04x}"))
}

/// As an offset into the heap.
pub fn address(address: Address) -> String {
    format!("{:#04x}", address.0.wrapping_sub(HEAP.0))
}
