//! The flags that every command which compiles takes, from the command line or from a comment.

mod comments;

use crate::system::failure::{Failure, Result, refuse};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches};
use garter_compiler::{ALLOCATOR_NAME, Dialect, optional_passes};
use garter_runtime::abi::memory_map::MAX_HEAP_WORDS;
use garter_runtime::abi::{Collector, Geometry, Layout, Machine, Value};
use std::path::{Path, PathBuf};

/// A comment such as `// garter: --heap 12` at the top of a program gives defaults for these.
#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Compiling")]
pub struct Flags {
    /// A fixed heap of this many 8-byte words [default: auto, which grows as needed]
    #[arg(long, value_name = "WORDS", value_parser = heap_size)]
    pub(super) heap: Option<HeapSize>,
    #[arg(long, value_name = "NAME|FILE", value_parser = collector_choice)]
    #[arg(help = format!("A collector's file, or one of {} [default: mark-compact]", collector_names()))]
    pub(super) gc: Option<Choice>,
    /// How objects are laid out [default: bare; headed for Snek, and for a collector from a file]
    #[arg(long, value_name = "NAME", value_parser = one_of(Layout::ALL.iter().copied(), |layout| Some(layout.name())))]
    pub(super) layout: Option<Layout>,
    /// For immix: the words in a line and the lines in a block, powers of two [default: to suit the heap]
    #[arg(long, value_name = "WORDSxLINES", value_parser = geometry)]
    pub(super) immix: Option<Geometry>,
    /// Optimise; the default collector is then generational
    #[arg(short = 'O', long)]
    pub(super) optimise: bool,
    /// With -O: leave out these passes, the allocator (`registers`), or all the `passes`
    #[arg(long, value_name = "PASS,…", value_delimiter = ',', value_parser = left_out(), hide_possible_values = true)]
    pub(super) without: Vec<LeftOut>,
    /// With -O: check the result of each pass, and prove each allocation of registers
    #[arg(long)]
    pub(super) verify: bool,
    /// Collect at every allocation
    #[arg(long)]
    pub(super) gc_stress: bool,
    /// Write a line on stderr for each collection
    #[arg(long)]
    pub(super) gc_log: bool,
    /// A number or boolean for the program to read; repeat it for more
    #[arg(long, value_name = "VALUE", value_parser = input, allow_negative_numbers = true)]
    pub(super) input: Vec<Value>,
    /// The program's syntax [default: by the file's extension]
    #[arg(long, value_name = "NAME", value_parser = one_of(Dialect::ALL.iter().copied(), Dialect::name))]
    pub(super) dialect: Option<Dialect>,
    /// What executes the program [default: auto, which is the processor and ptrace wherever they work]
    #[arg(long, value_name = "NAME", value_parser = one_of(Machine::ALL.into_iter(), |machine| Some(machine.name())))]
    pub(super) machine: Option<Machine>,
}

#[derive(Clone, PartialEq)]
pub enum Choice {
    BuiltIn(Collector),
    File(PathBuf),
}

#[derive(Clone, PartialEq)]
pub(super) struct LeftOut(pub Vec<&'static str>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum HeapSize {
    Growing,
    Words(u64),
}

impl Choice {
    /// As it was given.
    pub fn name(&self) -> String {
        match self {
            Choice::BuiltIn(collector) => collector.name().into(),
            Choice::File(path) => path.to_string_lossy().into(),
        }
    }
}

impl Flags {
    pub fn fixed_heap(&self) -> Option<u64> {
        if let Some(HeapSize::Words(words)) = self.heap { Some(words) } else { None }
    }

    pub fn collector(&self) -> Option<&Choice> {
        self.gc.as_ref()
    }

    /// For a command that is about a collector. Returns its name.
    pub fn ensure_collector(&self, command: &str) -> Result<String> {
        match &self.gc {
            Some(choice) => Ok(choice.name()),
            None => refuse!("say which collector, as in `garter {command} --gc my_collector.gtr`"),
        }
    }

    pub fn names_collector(&self, path: &Path) -> bool {
        matches!(&self.gc, Some(Choice::File(own)) if crate::system::files::are_same(own, path))
    }

    /// As flags that were written in the file at `path`, and name a collector from there.
    pub fn beside(mut self, path: &Path) -> Flags {
        if let Some(Choice::File(collector)) = &mut self.gc {
            *collector = path.with_file_name("").join(&collector);
        }
        self
    }

    pub fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Flags> {
        let command = Flags::augment_args(
            clap::Command::new("garter").no_binary_name(true).disable_help_flag(true),
        );
        let parsed = command
            .try_get_matches_from(words)
            .and_then(|matches| Flags::from_arg_matches(&matches));
        parsed.map_err(|error| {
            let text = error.to_string();
            let lines = text.lines().take_while(|line| !line.starts_with("Usage")).map(str::trim);
            let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
            Failure::Usage(lines.join(" ").trim_start_matches("error: ").into())
        })
    }

    /// From a line of a file, in which quotes and backslashes mean what they do to a shell.
    pub fn parse_line(line: &str) -> Result<Flags> {
        Flags::parse(Flags::words_of(line)?.iter().map(String::as_str))
    }

    /// Slides and word processors curl the quotes.
    pub fn words_of(line: &str) -> Result<Vec<String>> {
        match crate::system::platform::words_of(&line.replace(['“', '”'], "\"")) {
            Some(words) => Ok(words),
            None => refuse!("a quote is not closed, or a backslash has nothing after it"),
        }
    }

    /// Whether `text` starts like `-O` or `--heap`, perhaps with a typographic dash. A dash that
    /// stands alone is punctuation.
    pub fn is_start_of_flag(text: &str) -> bool {
        let name = text.trim_start_matches(['-', '‐', '‑', '–', '—', '−']);
        name.len() < text.len() && name.starts_with(|first: char| first.is_ascii_alphabetic())
    }

    pub fn ensure_none(&self, reason: &str) -> Result<()> {
        if *self != Flags::default() {
            refuse!("compile flags do not apply here: {reason}");
        }
        Ok(())
    }

    /// Just `--machine`, which applies to any program, and the rest.
    pub fn split_machine(self) -> (Flags, Flags) {
        (Flags { machine: self.machine, ..Flags::default() }, Flags { machine: None, ..self })
    }

    /// These, with `defaults` for whatever they leave open.
    pub fn or(self, defaults: Flags) -> Flags {
        Flags {
            heap: self.heap.or(defaults.heap),
            gc: self.gc.or(defaults.gc),
            layout: self.layout.or(defaults.layout),
            immix: self.immix.or(defaults.immix),
            optimise: self.optimise || defaults.optimise,
            without: [self.without, defaults.without].concat(),
            verify: self.verify || defaults.verify,
            gc_stress: self.gc_stress || defaults.gc_stress,
            gc_log: self.gc_log || defaults.gc_log,
            input: if self.input.is_empty() { defaults.input } else { self.input },
            dialect: self.dialect.or(defaults.dialect),
            machine: self.machine.or(defaults.machine),
        }
    }
}

/// Accepts the name of any of `all`.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    all: impl Iterator<Item = T>,
    name: fn(T) -> Option<&'static str>,
) -> impl TypedValueParser<Value = T> {
    let all: Vec<_> = all.collect();
    PossibleValuesParser::new(all.iter().filter_map(|&item| name(item))).try_map(move |text| {
        all.iter().copied().find(|&item| name(item) == Some(&text)).ok_or("unknown name")
    })
}

pub fn collector_choice(text: &str) -> std::result::Result<Choice, String> {
    match Collector::built_in().find(|it| it.name() == text) {
        Some(collector) => Ok(Choice::BuiltIn(collector)),
        None if text.contains(['.', '/', std::path::MAIN_SEPARATOR])
            || Path::new(text).is_file() =>
        {
            Ok(Choice::File(text.into()))
        }
        None => Err(format!("give a collector's file, or one of {}", collector_names())),
    }
}

fn collector_names() -> String {
    Collector::built_in().map(Collector::name).collect::<Vec<_>>().join(", ")
}

fn left_out() -> impl TypedValueParser<Value = LeftOut> {
    const ALL: &str = "passes";
    PossibleValuesParser::new(optional_passes().chain([ALL, ALLOCATOR_NAME])).map(|word| {
        let allocator = (word == ALLOCATOR_NAME).then_some(ALLOCATOR_NAME);
        LeftOut(
            optional_passes()
                .filter(|&name| word == name || word == ALL)
                .chain(allocator)
                .collect(),
        )
    })
}

fn heap_size(text: &str) -> std::result::Result<HeapSize, String> {
    match text.parse() {
        Ok(words @ 0..=MAX_HEAP_WORDS) => Ok(HeapSize::Words(words)),
        _ if text == "auto" => Ok(HeapSize::Growing),
        _ => Err(format!("give a number of words up to {MAX_HEAP_WORDS}, or `auto`")),
    }
}

fn geometry(text: &str) -> std::result::Result<Geometry, &'static str> {
    let shift = |text: &str| {
        text.parse()
            .ok()
            .filter(|size: &u32| size.is_power_of_two() && (2..=4096).contains(size))
            .map(u32::ilog2)
    };
    let parsed = text.split_once('x').and_then(|(words, lines)| {
        Some(Geometry { line_shift: shift(words)?, lines_shift: shift(lines)? })
    });
    parsed.ok_or("give two powers of two from 2 to 4096, as in 16x256")
}

fn input(text: &str) -> std::result::Result<Value, &'static str> {
    let value = text.parse().map(Value::boolean).ok().or_else(|| Value::number(text.parse().ok()?));
    value.ok_or("give `true`, `false`, or a number that fits in 63 bits")
}
