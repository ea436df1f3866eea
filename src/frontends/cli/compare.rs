//! `garter compare`: a table and a plot, or two collectors side by side.

use crate::course::compare::{self, SideBySide};
use crate::recipe::{Choice, Recipe, collector_choice};
use crate::system::failure::{Result, refuse};
use crate::view::scene::View;
use crate::{frontends::tui, system::files, view::paint};
use clap::Args;
use garter_runtime::abi::Collector;
use std::io::{IsTerminal, stdout};
use std::process::ExitCode;

#[derive(Args)]
#[command(next_help_heading = "Comparing")]
pub struct CompareOptions {
    /// The collectors, with commas between [default: those that are precise, and any that --gc names]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = collector_choice)]
    with: Vec<Choice>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Step through the two collectors that --with names, at the same allocation
    #[arg(long, conflicts_with = "json")]
    side_by_side: bool,
}

pub fn compare(recipe: &Recipe, options: &CompareOptions) -> Result<ExitCode> {
    if options.side_by_side {
        let Ok(both) = options.with.clone().try_into() else {
            refuse!("--side-by-side needs two collectors, as in `--with mark-sweep,semispace`");
        };
        if !stdout().is_terminal() {
            refuse!("--side-by-side needs a terminal");
        }
        let theme = paint::usual_theme();
        let view = View { theme, ..View::default() };
        return tui::run_side_by_side(SideBySide::launch(recipe, both, &view)?, &view);
    }
    let sound = Collector::sound().map(Choice::BuiltIn);
    let mut collectors =
        if options.with.is_empty() { sound.collect() } else { options.with.clone() };
    collectors.extend(recipe.flags.collector().filter(|it| !collectors.contains(it)).cloned());
    let rows = compare::compare(recipe, &collectors)?;
    let report = if options.json { compare::json(&rows) } else { compare::text(&rows) };
    files::print(&report)?;
    Ok(ExitCode::SUCCESS)
}
