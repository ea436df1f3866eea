//! Where a program comes from and how it is to be compiled.

pub mod demos;
mod flags;

pub use crate::system::platform::quoted;
pub use flags::{Choice, Flags, collector_choice, one_of};

use crate::system::failure::{Failure, Result, refuse};
use crate::system::files;
use demos::Demo;
use garter_compiler::{Dialect, Options, Purpose, Source, UserCollector};
use garter_runtime::abi::{Collector, Layout, Machine, Word};
use garter_tracer::{Budget, Ended, Interrupt, Live, Progress};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The heap of a collector from a file, which cannot grow: when it runs, and when it is watched.
const USER_HEAP_WORDS: u64 = 1 << 20;
const WATCHED_USER_HEAP_WORDS: u64 = 48;

#[derive(Clone)]
pub struct Recipe {
    pub origin: Origin,
    pub flags: Flags,
}

#[derive(Clone)]
pub enum Origin {
    File(PathBuf),
    Demo(&'static Demo),
}

/// A recipe with its files read and its defaults filled in.
pub struct Job {
    pub source: Source,
    pub options: Options,
}

/// An executable that counts its steps, so that it can be run under the tracer.
#[derive(Clone)]
pub struct Traceable(Vec<u8>, Machine);

impl Recipe {
    pub fn path(&self) -> &Path {
        match &self.origin {
            Origin::File(path) => path,
            Origin::Demo(demo) => Path::new(demo.file_name),
        }
    }

    pub fn with_collector(&self, collector: Choice) -> Recipe {
        Recipe {
            origin: self.origin.clone(),
            flags: Flags { gc: Some(collector), ..self.flags.clone() },
        }
    }

    /// With `None`, the heap grows.
    pub fn with_heap(mut self, words: Option<u64>, layout: Layout) -> Recipe {
        self.flags.heap = Some(words.map_or(flags::HeapSize::Growing, flags::HeapSize::Words));
        self.flags.layout = Some(layout);
        self
    }

    pub fn read(&self) -> Result<Source> {
        Ok(match &self.origin {
            Origin::File(path) => Source::read(path)?,
            Origin::Demo(demo) => Source::new(demo.file_name, demo.text),
        })
    }

    pub fn job(&self, purpose: Purpose) -> Result<Job> {
        let source = self.read()?;
        Ok(Job { options: self.options(&source, purpose)?, source })
    }

    pub fn compile(&self, source: &Source, purpose: Purpose) -> Result<Vec<u8>> {
        compile(source, &self.options(source, purpose)?)
    }

    /// The heap's size, if the command line, a demo or the program's comment gives one.
    pub fn fixed_heap(&self, source: &Source) -> Result<Option<u64>> {
        Ok(self.flags_for(source)?.fixed_heap())
    }

    fn flags_for(&self, source: &Source) -> Result<Flags> {
        let mut flags = self.flags.clone();
        if let Origin::Demo(demo) = self.origin {
            flags = flags.or(Flags::parse(demo.flags.split_whitespace())?);
        }
        let in_comments = Flags::from_comment(source, flags.dialect)?;
        Ok(flags.or(in_comments.beside(self.path())))
    }

    pub fn options(&self, source: &Source, purpose: Purpose) -> Result<Options> {
        let flags = self.flags_for(source)?;
        if !flags.optimise && (flags.verify || !flags.without.is_empty()) {
            refuse!("--without and --verify are about the optimiser: add -O");
        }
        let usual = Options::new(purpose, flags.dialect.unwrap_or(Dialect::of_path(self.path())));
        let options = Options {
            machine: flags.machine.unwrap_or_default(),
            layout: flags.layout.unwrap_or(usual.layout),
            collector: if flags.optimise { Collector::FASTEST } else { usual.collector },
            heap_words: flags.fixed_heap(),
            geometry: flags.immix.unwrap_or_default(),
            gc_stress: flags.gc_stress,
            gc_log: flags.gc_log,
            inputs: flags.input,
            optimises: flags.optimise,
            left_out: flags.without.into_iter().flat_map(|names| names.0).collect(),
            verifies: flags.verify || usual.verifies,
            ..usual
        };
        Ok(match flags.gc {
            None => options,
            Some(Choice::BuiltIn(collector)) => Options { collector, ..options },
            Some(Choice::File(_)) if flags.layout == Some(Layout::Bare) => {
                let place = match self.flags.layout {
                    None => format!(" from the `garter:` comment in {}", source.path()),
                    Some(_) => String::new(),
                };
                refuse!(
                    "a collector from a file needs headers on its objects: leave out --layout bare{place}"
                )
            }
            Some(Choice::File(path)) => {
                let usual_words = if purpose == Purpose::Trace {
                    WATCHED_USER_HEAP_WORDS
                } else {
                    USER_HEAP_WORDS
                };
                let heap_words = options.heap_words.unwrap_or(usual_words);
                options.with_user_collector(read_collector(&path)?, heap_words)
            }
        })
    }

    /// Refuses an output that would replace the program or its collector.
    pub fn ensure_not_input(&self, options: &Options, output: &Path) -> Result<()> {
        let collector = options.user_collector.iter().map(|user| Path::new(user.source().path()));
        collector.chain([self.path()]).try_for_each(|input| files::ensure_distinct(input, output))
    }
}

impl Job {
    pub fn launch(&self) -> Result<Live> {
        let traceable = Traceable::compile(&self.source, self.options.clone())?;
        Ok(traceable.launch(Budget::default(), Interrupt::default(), Box::new(|_| {}))?)
    }

    /// A note for a report on this job, which was tried in place of the one that was `asked` for.
    pub fn how_it_differs(&self, asked: &Job) -> String {
        let heap = self.options.heap_words.map_or("a growing heap".into(), |words| {
            format!("a heap of {}", crate::system::text::counted(words, "word"))
        });
        if self.source.path() != asked.source.path() {
            return format!(
                "note: {} did not show that the collector frees memory, so the built-in {} was run, in {heap}",
                crate::system::text::harmless(asked.source.path()),
                self.source.path()
            );
        }
        let stress = if self.options.gc_stress { ", with --gc-stress" } else { "" };
        format!("note: to make the collector work, the program was run again in {heap}{stress}")
    }

    /// For a shell: it opens the debugger on this same run.
    pub fn debug_command(&self) -> String {
        let options = &self.options;
        let collector = options
            .user_collector
            .as_ref()
            .map_or(options.collector.name(), |user| user.source().path());
        let mut words =
            vec![format!("garter debug {} --gc {}", quoted(self.source.path()), quoted(collector))];
        words.extend(options.heap_words.map(|heap_words| format!("--heap {heap_words}")));
        let is_usual_layout =
            options.user_collector.is_some() || options.layout == options.dialect.default_layout();
        words.extend((!is_usual_layout).then(|| format!("--layout {}", options.layout.name())));
        let is_usual_dialect = options.dialect == Dialect::of_path(Path::new(self.source.path()));
        words.extend(
            options
                .dialect
                .name()
                .filter(|_| !is_usual_dialect)
                .map(|name| format!("--dialect {name}")),
        );
        let geometry = options.geometry;
        words.extend(
            (geometry.line_shift != 0).then(|| {
                format!("--immix {}x{}", geometry.line_words(), 1 << geometry.lines_shift)
            }),
        );
        words.extend(options.optimises.then(|| "-O".into()));
        words.extend(
            (!options.left_out.is_empty())
                .then(|| format!("--without {}", options.left_out.join(","))),
        );
        words.extend((options.machine == Machine::Software).then(|| "--machine software".into()));
        words.extend(options.gc_stress.then(|| "--gc-stress".into()));
        words.extend(options.inputs.iter().map(|&input| format!("--input {}", Word(input))));
        words.join(" ")
    }
}

impl Traceable {
    pub fn compile(source: &Source, options: Options) -> Result<Traceable> {
        let machine = options.machine;
        Ok(Traceable(compile(source, &Options { purpose: Purpose::Trace, ..options })?, machine))
    }

    /// Every traced run begins here, so this is the one place that knows what runs a program.
    pub fn launch(
        self,
        budget: Budget,
        interrupt: Interrupt,
        progress: Progress,
    ) -> garter_tracer::Result<Live> {
        Live::launch(self.0, self.1, budget, interrupt, progress)
    }
}

pub fn compile(source: &Source, options: &Options) -> Result<Vec<u8>> {
    garter_compiler::compile(source, options).map_err(|errors| Failure::rejected(errors, source))
}

/// Compiles it and runs it with no debugger, as [`garter_tracer::run_untraced`] does.
pub fn run_untraced(
    source: &Source,
    options: &Options,
    patience: Option<Duration>,
) -> Result<Ended> {
    Ok(garter_tracer::run_untraced(&compile(source, options)?, options.machine, patience)?)
}

/// Where there is no such file, the name may be that of one of the demos' collectors.
fn read_collector(path: &Path) -> Result<UserCollector> {
    let source = match demos::collector(path).filter(|_| !path.exists()) {
        Some(text) => Source::new(path.to_string_lossy(), text),
        None => Source::read(path)?,
    };
    UserCollector::new(source).map_err(Failure::Rejected)
}
