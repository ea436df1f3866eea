//! `garter compare`: a table and a plot, charts in a file, or two collectors side by side.

use crate::course::compare::{self, Comparison, SideBySide};
use crate::export::charts::ChartFile;
use crate::recipe::{Choice, Recipe, collector_choice};
use crate::system::failure::{Failure, Result, refuse};
use crate::system::text::{counted, harmless};
use crate::view::scene::{Chart, ThemeName, View};
use crate::{frontends::tui, system::files, view::paint};
use clap::{Args, ValueEnum, value_parser};
use garter_runtime::abi::Collector;
use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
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
    /// Draw charts in this file: .svg, .pdf, .png or .html
    #[arg(short, long, value_name = "OUT", conflicts_with = "side_by_side")]
    output: Option<PathBuf>,
    /// Only this chart [default: both]
    #[arg(long, value_enum, value_name = "WHICH", requires = "output")]
    chart: Option<Which>,
    /// Colours [default: light]
    #[arg(long, value_enum, requires = "output")]
    theme: Option<ThemeName>,
    /// How often to run in each heap, if the program is slow enough to time
    #[arg(long, value_name = "N", default_value_t = 5, conflicts_with = "side_by_side", value_parser = value_parser!(u32).range(1..=1000))]
    runs: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Which {
    Cost,
    Live,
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
    let theme = options.theme.unwrap_or(ThemeName::Light);
    let file = options.output.as_ref().map(|path| ChartFile::new(path, theme)).transpose()?;
    let comparison = compare::compare(recipe, &collectors, options.runs)?;
    files::print(&match (options.json, &file) {
        (true, _) => compare::json(&comparison),
        (false, Some(_)) => compare::table(&comparison),
        (false, None) => compare::text(&comparison),
    })?;
    if let (Some(file), Some(path)) = (file, &options.output) {
        let charts = charts(&comparison, options.chart)?;
        file.write(&charts, &compare::table(&comparison))?;
        let count = counted(charts.len() as u64, "chart");
        files::print_error(&harmless(&format!("Wrote {count} to {}.", path.display())));
    }
    Ok(ExitCode::SUCCESS)
}

fn charts(comparison: &Comparison, only: Option<Which>) -> Result<Vec<Chart>> {
    Ok(match only {
        Some(Which::Cost) => vec![comparison.cost_chart()],
        Some(Which::Live) => vec![comparison.live_words_chart()?],
        None => match comparison.live_words_chart() {
            Ok(live) => vec![comparison.cost_chart(), live],
            // Only live words need the tracer, and the times may have taken minutes.
            Err(failure @ Failure::Tracer(_)) => {
                files::print_error(&format!(
                    "note: live words are left out: {}",
                    failure.message()
                ));
                vec![comparison.cost_chart()]
            }
            Err(failure) => return Err(failure),
        },
    })
}
