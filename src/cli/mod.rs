//! The command line.

mod debug;
mod native;

use crate::failure::Result;
use crate::recipe::{Flags, Origin, Recipe};
use clap::{Args, Parser, Subcommand};
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::{path::PathBuf, process::ExitCode};

/// A debugger that shows garbage collection happening.
#[derive(Parser)]
#[command(name = "garter", version, after_help = "New here? Try `garter demo`.")]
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
    /// Say whether this machine can trace programs, and if not, why
    Doctor,
}

#[derive(Args)]
struct ProgramFile {
    /// The program's source
    #[arg(help_heading = None)]
    file: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    // gdb's spelling, which clap would read as `-e -x`.
    let arguments =
        arguments.into_iter().map(|word| if word == "-ex" { "--ex".into() } else { word });
    dispatch(Cli::parse_from(arguments).command).unwrap_or_else(|failure| {
        let colour = std::io::stderr().is_terminal() && !crate::paint::colour_is_unwanted();
        // With stderr closed, the status is all that is left to say it with.
        let _ = writeln!(std::io::stderr(), "{}", failure.render(colour));
        ExitCode::from(failure.status() as u8)
    })
}

fn dispatch(command: Command) -> Result<ExitCode> {
    match command {
        Command::Demo { name, options, flags } => debug::demo(name.as_deref(), flags, options),
        Command::Debug { options, program } => debug::debug(program.into(), options),
        Command::Run(program) => native::run(&program.into()),
        Command::Build { output, program } => native::build(&program.into(), &output),
        Command::Doctor => native::doctor(),
    }
}

impl From<ProgramFile> for Recipe {
    fn from(ProgramFile { file, flags }: ProgramFile) -> Recipe {
        Recipe { origin: Origin::File(file), flags }
    }
}
