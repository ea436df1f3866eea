//! The tests: those that are built in, or the programs in a folder.

use crate::recipe::demos::SUITE;
use crate::recipe::{Flags, Origin, Recipe};
use crate::system::failure::{Result, cannot, refuse};
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 9] =
    ["gtr", "heap", "snek", "garter", "tuc", "fox", "egg", "diamond", "fdl"];

/// Each with its name, in the order of those. A test in a subfolder has that in its name.
pub fn suite(folder: Option<&Path>, flags: &Flags) -> Result<Vec<(String, Recipe)>> {
    let test = |origin, folder: &Path| {
        let recipe = Recipe { origin, flags: flags.clone() };
        let name = recipe.path().strip_prefix(folder).unwrap_or(folder).to_string_lossy();
        // A mark sheet has the same names wherever it was made.
        (name.replace(std::path::MAIN_SEPARATOR, "/"), recipe)
    };
    let Some(folder) = folder else {
        return Ok(SUITE.iter().map(|demo| test(Origin::Demo(demo), Path::new("suite"))).collect());
    };
    let mut paths = Vec::new();
    add_programs(folder, &mut Vec::new(), &mut paths)?;
    paths.retain(|path| !flags.names_collector(path));
    if paths.is_empty() {
        refuse!(
            "{} has no tests: their names end in .{}",
            folder.display(),
            EXTENSIONS.join(", .")
        );
    }
    paths.sort();
    Ok(paths.into_iter().map(|path| test(Origin::File(path), folder)).collect())
}

/// `visited` keeps a link to a folder from being followed round and round.
fn add_programs(folder: &Path, visited: &mut Vec<PathBuf>, paths: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable = cannot(format!("read {}", folder.display()));
    let real = folder.canonicalize().map_err(&unreadable)?;
    if visited.contains(&real) {
        return Ok(());
    }
    visited.push(real);
    for entry in std::fs::read_dir(folder).map_err(&unreadable)? {
        let path = entry.map_err(&unreadable)?.path();
        let extension = path.extension().unwrap_or_default();
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        } else if path.is_dir() {
            add_programs(&path, visited, paths)?;
        } else if EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)) {
            paths.push(path);
        }
    }
    Ok(())
}
