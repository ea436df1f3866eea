//! `garter passes`: shows what the optimiser does, on a page or in the terminal.

use crate::recipe::{Flags, Job, Recipe};
use crate::system::failure::{Failure, Result, refuse};
use crate::{export::passes, system::files};
use clap::Args;
use garter_compiler::{Purpose, explain};
use std::{path::PathBuf, process::ExitCode};

#[derive(Args)]
pub struct PassesOptions {
    /// Write a web page, or a `.txt` file [default: text on standard output]
    #[arg(short, long, value_name = "X.html")]
    output: Option<PathBuf>,
    /// Show only the functions of this name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

pub fn passes(
    mut recipe: Recipe,
    PassesOptions { output, function }: PassesOptions,
) -> Result<ExitCode> {
    recipe.flags = recipe.flags.or(Flags::parse(["-O"])?);
    let Job { source, options } = recipe.job(Purpose::Build)?;
    let wanted = |name: &str| function.as_ref().is_none_or(|wanted| wanted == name);
    let explanation = explain::explain(&source, &options, wanted)
        .map_err(|errors| Failure::rejected(errors, &source))?;
    if explanation.functions.is_empty() {
        refuse!("{} has no function `{}`", source.path(), function.unwrap_or_default());
    }
    let Some(path) = output else {
        return files::print(&passes::text(&explanation)?).map(|()| ExitCode::SUCCESS);
    };
    recipe.ensure_not_input(&options, &path)?;
    let written = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => passes::page(explanation, &source)?,
        Some("txt") => passes::text(&explanation)?,
        _ => refuse!(
            "cannot tell what to write in {}: end its name in .html or .txt",
            path.display()
        ),
    };
    files::write(&path, files::Kind::Document, written.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
