//! The tests: those that are built in, or the programs in a folder.

use crate::demos::SUITE;
use crate::failure::{Result, cannot, refuse};
use crate::recipe::{Flags, Origin, Recipe};
use std::path::Path;

const EXTENSIONS: [&str; 9] =
    ["gtr", "heap", "snek", "garter", "tuc", "fox", "egg", "diamond", "fdl"];

/// Each with its name, in the order of those.
pub fn suite(folder: Option<&Path>, flags: &Flags) -> Result<Vec<(String, Recipe)>> {
    let test = |origin| {
        let recipe = Recipe { origin, flags: flags.clone() };
        (recipe.path().file_name().unwrap_or_default().to_string_lossy().into_owned(), recipe)
    };
    let Some(folder) = folder else {
        return Ok(SUITE.iter().map(|demo| test(Origin::Demo(demo))).collect());
    };
    let entries = std::fs::read_dir(folder)
        .and_then(|all| all.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let mut paths = entries.map_err(cannot(format_args!("read {}", folder.display())))?;
    paths.retain(|path| {
        let is_hidden =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_program = path
            .extension()
            .is_some_and(|own| EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)));
        is_program && !is_hidden && !flags.names_collector(path)
    });
    if paths.is_empty() {
        refuse!(
            "{} has no tests: their names end in .{}",
            folder.display(),
            EXTENSIONS.join(", .")
        );
    }
    paths.sort();
    Ok(paths.into_iter().map(|path| test(Origin::File(path))).collect())
}
