//! `garter completions` and `garter man`, both made from the command line's own definition.

use crate::debugger::COMMANDS;
use crate::system::failure::{Result, cannot};
use crate::{system::files, view::keys::BINDINGS};
use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use std::io::{self, Write};
use std::process::ExitCode;

pub fn completions(shell: clap_complete::Shell, mut garter: Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut garter, "garter", &mut script);
    files::print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

/// One page for everything, so that it needs no installing.
pub fn man_page(garter: Command) -> Result<ExitCode> {
    let mut page = Vec::new();
    write_page(garter.disable_help_subcommand(true), &mut page).map_err(cannot("make the page"))?;
    files::print(&String::from_utf8_lossy(&page)).map(|()| ExitCode::SUCCESS)
}

fn write_page(mut garter: Command, page: &mut dyn Write) -> io::Result<()> {
    garter.build();
    let (man, mut roff) = (Man::new(garter.clone()), Roff::new());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    for command in garter.get_subcommands() {
        roff.control("SH", [&*format!("GARTER {}", command.get_name().to_uppercase())])
            .control("nf", []);
        let help = command.clone().term_width(72).next_line_help(true).render_help().to_string();
        help.lines().for_each(|line| _ = roff.text([roman(line)]));
        roff.control("fi", []);
    }
    let keys = BINDINGS.iter().map(|binding| (binding.keys(), binding.about)).collect();
    let commands: Vec<_> = COMMANDS.iter().map(|entry| (entry.usage(), entry.about)).collect();
    for (title, entries) in [("DEBUGGER KEYS", keys), ("DEBUGGER COMMANDS", commands)] {
        roff.control("SH", [title]);
        entries.into_iter().for_each(|(term, about)| {
            _ = roff.control("TP", []).text([bold(term)]).text([roman(about)])
        });
    }
    roff.to_writer(page)
}
