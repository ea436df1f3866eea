//! The rules of `docs/architecture.md` that the compiler cannot hold us to.

use std::path::{Path, PathBuf};

/// Each may import only from those before it.
const LAYERS: [&str; 8] =
    ["system", "recipe", "engine", "view", "debugger", "export", "course", "frontends"];

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(&path),
        Some(kind) if kind == "rs" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

fn assert_none_says(folder: &str, forbidden: &[impl AsRef<str>]) {
    let files = sources(Path::new(folder));
    assert!(!files.is_empty(), "{folder} has no code");
    for (path, text) in files {
        let found = forbidden.iter().map(AsRef::as_ref).find(|word| text.contains(word));
        assert_eq!(found, None, "in {}", path.display());
    }
}

#[test]
fn imports_run_one_way() {
    for (index, layer) in LAYERS.iter().enumerate() {
        let above: Vec<_> = LAYERS[index + 1..].iter().map(|it| format!("crate::{it}")).collect();
        assert_none_says(&format!("src/{layer}"), &above);
    }
}

#[test]
fn the_engine_knows_no_command_line_file_thread_or_clock() {
    assert_none_says(
        "src/engine",
        &["clap", "std::fs", "std::thread", "std::time", "crate::recipe"],
    );
}

#[test]
fn only_the_readers_of_a_description_know_how_memory_is_laid_out() {
    let raw = ["memory_map", "Collector::", "Layout::Bare", "Layout::Headed", "Tag::", "Header("];
    let methods = [".tag()", ".as_number()", ".heap_target()", ".heap_offset()", ".moment.state"];
    for folder in
        ["src/engine", "src/view", "src/debugger", "src/frontends/tui", "tracer/src/analysis"]
    {
        assert_none_says(folder, &[&raw[..], &methods].concat());
    }
}
