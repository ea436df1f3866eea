//! The command line.

mod check;
mod compare;
mod debug;
mod exam;
mod examples;
mod fuzz;
mod grade;
mod input;
mod native;
mod passes;
mod publish;
mod reference;

use crate::recipe::demos;
use crate::recipe::{Flags, Origin, Recipe};
use crate::system::failure::Result;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use garter_compiler::Options;
use input::Input;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::{path::PathBuf, process::ExitCode};

/// A debugger that shows garbage collection happening.
#[derive(Parser)]
#[command(name = "garter", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Open a built-in demo; with no name, choose from a list
    Demo {
        name: Option<String>,
        #[command(flatten)]
        options: debug::DebugOptions,
        #[command(flatten)]
        flags: Flags,
    },
    /// Step through a program, forwards and backwards
    Debug {
        #[command(flatten)]
        options: debug::DebugOptions,
        #[command(flatten)]
        program: ProgramFile,
    },
    /// Compile a program and run it at full speed
    Run(ProgramFile),
    /// Write a standalone executable with DWARF
    Build {
        /// Where to write it
        #[arg(short, long, value_name = "EXE")]
        output: PathBuf,
        #[command(flatten)]
        program: ProgramFile,
    },
    /// Write a run, or part of one, to a file that replays anywhere
    Record {
        #[command(flatten)]
        options: publish::RecordOptions,
        #[command(flatten)]
        program: ProgramFile,
    },
    /// Step through a recording
    Replay {
        #[arg(value_name = "X.gtrace")]
        recording: PathBuf,
        #[command(flatten)]
        options: debug::DebugOptions,
    },
    /// Turn a program, a recording, a lesson or a demo into slides, a web page, pictures or text
    Export {
        #[command(flatten)]
        options: publish::ExportOptions,
        #[command(flatten)]
        program: ProgramFile,
    },
    /// Run a program in heaps that make it collect, and verify every collection
    Check(ProgramFile),
    /// Write a collector that runs and never collects, to start your own from
    NewCollector {
        /// The file to make
        file: PathBuf,
    },
    /// Try a collector on random programs, and cut down one that fails
    Fuzz {
        #[command(flatten)]
        options: fuzz::FuzzOptions,
        #[command(flatten)]
        flags: Flags,
    },
    /// Run a suite of tests against a collector
    Grade {
        #[command(flatten)]
        options: grade::GradeOptions,
        #[command(flatten)]
        flags: Flags,
    },
    /// Run one program under several collectors, and say what each costs
    Compare {
        #[command(flatten)]
        options: compare::CompareOptions,
        #[command(flatten)]
        program: ProgramFile,
    },
    /// Show a program after each pass of the optimiser, down to its assembly
    Passes {
        #[command(flatten)]
        options: passes::PassesOptions,
        #[command(flatten)]
        program: ProgramFile,
    },
    /// Write variants of the exam question "draw the heap after the collection", and their key
    Exam(exam::ExamOptions),
    /// Say whether this machine can trace programs, and if not, why
    Doctor,
    /// Print a script that makes a shell complete garter's commands and flags
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

#[derive(Args)]
struct ProgramFile {
    /// The program's source
    #[arg(help_heading = None)]
    file: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

/// Every subcommand and flag, with its help and its examples.
pub fn definition() -> clap::Command {
    examples::add_to(Cli::command())
}

pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = arguments.into_iter().collect();
    crate::system::platform::start(|| run(arguments))
}

fn run(arguments: Vec<OsString>) -> ExitCode {
    // gdb's spelling, which clap would read as `-e -x`.
    let arguments =
        arguments.into_iter().map(|word| if word == "-ex" { "--ex".into() } else { word });
    let cli = Cli::from_arg_matches(&definition().get_matches_from(arguments))
        .unwrap_or_else(|error| error.exit());
    dispatch(cli.command).unwrap_or_else(|failure| {
        let colour = std::io::stderr().is_terminal() && !crate::view::paint::colour_is_unwanted();
        crate::system::files::print_error(&failure.render(colour));
        ExitCode::from(failure.status() as u8)
    })
}

fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Demo { name, options, flags } => debug::demo(name.as_deref(), flags, options),
        Command::Debug { options, program } => {
            debug::debug(Input::at(program.file, program.flags)?, options)
        }
        Command::Replay { recording, options } => {
            debug::debug(Input::Recording(recording), options)
        }
        Command::Record { options, program } => {
            publish::record(Input::at(program.file, program.flags)?, options)
        }
        Command::Export { options, program } => {
            publish::export(Input::at(program.file, program.flags)?, options)
        }
        Command::Run(program) => native::run(&program.into()),
        Command::Build { output, program } => native::build(&program.into(), &output),
        Command::Check(program) => check::check(&program.into()),
        Command::Compare { options, program } => compare::compare(&program.into(), &options),
        Command::Passes { options, program } => passes::passes(program.into(), options),
        Command::NewCollector { file } => native::new_collector(&file),
        Command::Fuzz { options, flags } => fuzz::fuzz(flags, options),
        Command::Grade { options, flags } => grade::grade(flags, options),
        Command::Exam(options) => exam::exam(options),
        Command::Doctor => native::doctor(),
        Command::Completions { shell } => reference::completions(shell, definition()),
        Command::Man => reference::man_page(definition()),
    }
}

impl From<ProgramFile> for Recipe {
    fn from(ProgramFile { file, flags }: ProgramFile) -> Recipe {
        // A report may name a program that is built in, such as one of the suite's.
        let demo = demos::named(&file).filter(|demo| !file.exists() && !demo.is_lesson());
        Recipe { origin: demo.map_or(Origin::File(file), Origin::Demo), flags }
    }
}

/// No verdict on a collector says anything of the functions in it that never run.
fn warn_of_uncalled(options: &Options) {
    if let Some(collector) = &options.user_collector {
        let source = collector.source();
        for (name, heading) in collector.uncalled() {
            let place = format!("{}:{}", source.path(), source.line_of(heading.start));
            let warning = format!("warning: {place}: nothing calls `{name}`, so it is not checked");
            crate::system::files::print_error(&crate::system::text::harmless(&warning));
        }
    }
}
