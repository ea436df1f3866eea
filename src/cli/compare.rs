//! `garter compare`: a table and a plot, or two collectors side by side.

use crate::compare::{self, Duel};
use crate::failure::{Result, cannot, refuse};
use crate::recipe::{Recipe, one_of};
use crate::scene::{ThemeName, View};
use crate::{paint, tui};
use clap::Args;
use garter_runtime::abi::Collector;
use std::io::{IsTerminal, Write, stdout};
use std::process::ExitCode;

#[derive(Args)]
#[command(next_help_heading = "Comparing")]
pub struct CompareOptions {
    /// The collectors, with commas between [default: the six that are precise]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = one_of(Collector::ALL, |gc| Some(gc.name())))]
    with: Vec<Collector>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Step through the two collectors that --with names, at the same allocation
    #[arg(long, conflicts_with = "json")]
    side_by_side: bool,
}

pub fn compare(recipe: &Recipe, options: &CompareOptions) -> Result<ExitCode> {
    if options.side_by_side {
        let &[left, right] = &options.with[..] else {
            refuse!("--side-by-side needs two collectors, as in `--with mark-sweep,semispace`");
        };
        if !stdout().is_terminal() {
            refuse!("--side-by-side needs a terminal");
        }
        let theme =
            if paint::colour_is_unwanted() { ThemeName::Mono } else { ThemeName::default() };
        let view = View { theme, ..View::default() };
        return tui::run_duel(Duel::launch(recipe, [left, right], &view)?, &view);
    }
    let collectors = if options.with.is_empty() { Collector::SOUND } else { &options.with };
    let rows = compare::compare(recipe, collectors)?;
    let report = if options.json { compare::json(&rows) } else { compare::text(&rows) };
    stdout().write_all(report.as_bytes()).map_err(cannot("write the report"))?;
    Ok(ExitCode::SUCCESS)
}
