//! A collector written in Garter: what it is given, what it must define, and what it may not do.

use crate::dialect::{Builtins, GARTER, Policy, SCALAR_BUILTINS};
use crate::resolve::{self, Meaning, Resolution};
use crate::tree::{BinderId, ExprKind, Function, FunctionId, Pattern, Primitive, Tree};
use crate::{Diagnostic, Diagnostics, Source, syntax};
use garter_runtime::abi::memory_map::MAX_COLLECTOR_VARIABLES;
use garter_runtime::abi::{Entry, Service, Span};
use rustc_hash::FxHashSet;

/// A source that has been found to be a collector.
#[derive(Clone, Debug)]
pub struct UserCollector {
    source: Source,
    /// The names and headings of the functions that nothing calls.
    uncalled: Vec<(String, Span)>,
}

pub(crate) struct Reading {
    pub tree: Tree,
    pub resolution: Resolution,
    pub entries: Vec<(Entry, FunctionId)>,
    /// Its variables that outlast a call.
    pub state: Vec<BinderId>,
}

const POLICY: &Policy =
    &Policy { builtins: &[BUILTINS, SCALAR_BUILTINS], has_state: true, ..GARTER };

const BUILTINS: Builtins = &[
    ("heap_words", Primitive::Service(Service::HeapWords, 0)),
    ("peek", Primitive::Service(Service::Peek, 1)),
    ("poke", Primitive::Service(Service::Poke, 2)),
    ("is_pointer", Primitive::Service(Service::IsPointer, 1)),
    ("address_of", Primitive::Service(Service::AddressOf, 1)),
    ("retarget", Primitive::Service(Service::Retarget, 2)),
    ("size_of", Primitive::Service(Service::SizeOf, 1)),
    ("first_field", Primitive::Service(Service::FirstField, 1)),
    ("is_marked", Primitive::Service(Service::IsMarked, 1)),
    ("set_mark", Primitive::Service(Service::SetMark, 2)),
    ("forward_of", Primitive::Service(Service::ForwardOf, 1)),
    ("set_forward", Primitive::Service(Service::SetForward, 2)),
    ("root_count", Primitive::Service(Service::RootCount, 0)),
    ("root", Primitive::Service(Service::Root, 1)),
    ("set_root", Primitive::Service(Service::SetRoot, 2)),
    ("phase", Primitive::Service(Service::Phase, 1)),
    ("out_of_memory", Primitive::Service(Service::OutOfMemory, 0)),
    ("print", Primitive::Service(Service::UserPrint, 1)),
    // Known only so that they can be refused with a reason.
    ("array", Primitive::Array),
    ("concat", Primitive::Concat),
];

/// With their parameters, and what each is for. Only the last is optional.
const ENTRIES: [(Entry, &[&str], &str); 4] = [
    (Entry::Init, &[], "runs once, before the program starts"),
    (Entry::Alloc, &["words"], "returns the address of that many free words"),
    (Entry::Collect, &[], "does a whole collection"),
    (Entry::OnStore, &["address", "value"], "is called before a field is overwritten"),
];

const STORAGE: &str = "a collector's only storage is its `let` variables and the heap";

impl UserCollector {
    pub fn new(source: Source) -> Result<UserCollector, Box<(Diagnostics, Source)>> {
        match read(&source) {
            Ok(reading) => {
                let uncalled = reading.uncalled().map(|it| (it.name.clone(), it.heading)).collect();
                Ok(UserCollector { source, uncalled })
            }
            Err(errors) => Err(Box::new((errors, source))),
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Its functions that never run, each with its heading.
    pub fn uncalled(&self) -> &[(String, Span)] {
        &self.uncalled
    }
}

pub(crate) fn read(source: &Source) -> Result<Reading, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let tree = syntax::parse_collector(source.text(), &mut diagnostics);
    let resolution = resolve::resolve(&tree, POLICY, &mut diagnostics);
    let state = resolution.variables.iter().filter(|(_, it)| it.is_state).map(|(binder, _)| binder);
    let mut reading = Reading { state: state.collect(), tree, resolution, entries: Vec::new() };
    if !diagnostics.reader_was_lost {
        reading.find_entries(source, &mut diagnostics);
        reading.refuse_unheard_barrier(&mut diagnostics);
        reading.refuse_storage(&mut diagnostics);
    }
    diagnostics.into_result().map(|()| reading)
}

impl Reading {
    /// The names that it gives to `phase`, each once, in the order of its text.
    pub fn phase_names(&self) -> Vec<&str> {
        let (exprs, mut names) = (&self.tree.nodes.exprs, Vec::new());
        for expr in exprs.values() {
            if let ExprKind::Call { callee, arguments } = &expr.kind
                && let Some(Meaning::Builtin(Primitive::Service(Service::Phase, _))) =
                    self.resolution.meanings.get(*callee)
                && let ExprKind::String(name) = &exprs[arguments[0]].kind
                && !names.contains(&name.as_str())
            {
                names.push(name);
            }
        }
        names
    }

    fn find_entries(&mut self, source: &Source, diagnostics: &mut Diagnostics) {
        let (nodes, mut defined, mut rest) = (&self.tree.nodes, Vec::new(), self.tree.root());
        while let ExprKind::Let { body, .. } | ExprKind::LetRec { body, .. } =
            nodes.exprs[rest].kind
        {
            if let ExprKind::LetRec { bindings, .. } = &nodes.exprs[rest].kind {
                defined.extend(
                    bindings.iter().filter_map(|&(binder, _)| {
                        self.resolution.variables[binder].known_function()
                    }),
                );
            }
            rest = body;
        }
        for (entry, parameters, purpose) in ENTRIES {
            let (name, usage) =
                (entry.name(), format!("`def {}({})`", entry.name(), parameters.join(", ")));
            let found =
                defined.iter().copied().find(|&function| nodes.functions[function].name == name);
            match found.map(|id| (id, &nodes.functions[id])) {
                Some((id, function)) if function.parameters.len() == parameters.len() => {
                    self.entries.push((entry, id))
                }
                Some((_, function)) => diagnostics.report(|| {
                    Diagnostic::new(
                        function.heading,
                        format!("arity mismatch: a collector has {usage}"),
                    )
                    .help(format!("it {purpose}"))
                }),
                None if entry == Entry::OnStore => {}
                None => diagnostics.report(|| {
                    let (end, names) = (
                        source.text().trim_end().len(),
                        defined.iter().map(|&it| nodes.functions[it].name.as_str()),
                    );
                    let error = Diagnostic::new(
                        Span::new(end, end),
                        format!("this collector has no `{name}`"),
                    );
                    let error = error.help(format!("add {usage}, which {purpose}"));
                    crate::nearest(name, names).into_iter().fold(error, |error, near| {
                        error.help(format!("is `{near}` meant to be it?"))
                    })
                }),
            }
        }
    }

    /// The functions that are no entries, and that only their own bodies mention.
    fn uncalled(&self) -> impl Iterator<Item = &Function> {
        let nodes = &self.tree.nodes;
        let function_of = |binder: BinderId| self.resolution.variables[binder].known_function();
        let mut called: FxHashSet<_> = self.entries.iter().map(|&(_, function)| function).collect();
        for (id, meaning) in self.resolution.meanings.iter() {
            if let Meaning::Variable(binder) = *meaning
                && let Some(function) = function_of(binder)
                && !nodes.exprs[nodes.functions[function].body]
                    .span
                    .range()
                    .contains(&(nodes.exprs[id].span.start as usize))
            {
                called.insert(function);
            }
        }
        let defined = self.resolution.variables.values().filter_map(|it| it.known_function());
        defined.filter(move |function| !called.contains(function)).map(|it| &nodes.functions[it])
    }

    /// `on_store` is optional, so a slip in its name would leave the collector with no barrier.
    fn refuse_unheard_barrier(&self, diagnostics: &mut Diagnostics) {
        let wanted = Entry::OnStore.name();
        if self.entries.iter().any(|(entry, _)| *entry == Entry::OnStore) {
            return;
        }
        for function in self.uncalled() {
            let name = function.name.to_lowercase();
            let help = if function.name == wanted {
                "define it beside `alloc`, and not inside another function"
            } else {
                "the write barrier is `def on_store(address, value)`: rename this, or remove it"
            };
            if crate::nearest(&name, [wanted].into_iter()).is_some()
                || function.parameters.len() == 2
                    && (name.starts_with("on_") || name.contains("barrier"))
            {
                let message = format!("nothing calls `{}`", function.name);
                diagnostics.report(|| Diagnostic::new(function.heading, message).help(help));
            }
        }
    }

    fn refuse_storage(&self, diagnostics: &mut Diagnostics) {
        let nodes = &self.tree.nodes;
        let mut refuse = |span, what: &str, help: &str| {
            diagnostics
                .report(|| Diagnostic::new(span, format!("a collector may not {what}")).help(help))
        };
        let mut patterns: Vec<_> = nodes.functions.values().flat_map(|it| &it.parameters).collect();
        for (id, expr) in nodes.exprs.iter() {
            match (&expr.kind, self.resolution.meanings.get(id)) {
                (ExprKind::Tuple(_), _) | (_, Some(Meaning::Builtin(Primitive::Array))) => {
                    refuse(expr.span, "build a tuple", STORAGE)
                }
                (_, Some(Meaning::Builtin(Primitive::Concat))) => {
                    refuse(expr.span, "build a string", STORAGE)
                }
                (ExprKind::Primitive(Primitive::Index, _), _) => {
                    refuse(expr.span, "index a tuple", "`peek` and `poke` reach an object's words")
                }
                (ExprKind::Let { bindings, .. }, _) => {
                    patterns.extend(bindings.iter().map(|it| &it.pattern))
                }
                _ => {}
            }
        }
        for pattern in patterns {
            if let Pattern::Tuple(_, span) = pattern {
                refuse(*span, "take a tuple apart", "`peek` reads an object's words");
            }
        }
        for (function, captures) in self.resolution.captures.iter() {
            if let Some(&first) = captures.first() {
                let help = format!(
                    "this function uses `{}` from outside it: pass that as an argument",
                    nodes.binders[first].name.text
                );
                refuse(nodes.functions[function].heading, "build a closure", &help);
            }
        }
        if let Some(&extra) = self.state.get(MAX_COLLECTOR_VARIABLES as usize) {
            refuse(
                nodes.binders[extra].span,
                &format!("have over {MAX_COLLECTOR_VARIABLES} variables"),
                "keep tables in the heap",
            );
        }
    }
}
