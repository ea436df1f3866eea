//! The manual must match the product.

use crate::support::*;
use std::path::PathBuf;

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let pages = files_in("docs")
        .into_iter()
        .chain(["README.md".into()])
        .filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

/// With `INSTA_UPDATE=always`, which also renews the snapshots, this rewrites the tables instead.
#[test]
fn its_tables_are_the_programs_own() {
    for (name, table) in garter::manual::tables() {
        let marker = format!("<!-- table: {name} -->\n");
        let (path, page) = pages()
            .find(|(_, page)| page.contains(&marker))
            .unwrap_or_else(|| panic!("no page has the {name}"));
        let (before, rest) = page.split_once(&marker).unwrap();
        let after = rest.find("\n\n").map_or("", |end| &rest[end + 1..]);
        let renewed = format!("{before}{marker}{table}{after}");
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(path, renewed).unwrap();
        } else {
            assert_eq!(page, renewed);
        }
    }
}

#[test]
fn its_links_lead_somewhere() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.is_empty() && !link.contains(':')) {
            assert!(path.with_file_name(link).exists(), "{} links to {link}", path.display());
        }
    }
}

#[test]
fn every_demo_runs_to_its_end() {
    for demo in garter::demos::DEMOS.iter().filter(|demo| !demo.is_lesson()) {
        let end = last_answer(&format!("demo {}", demo.name), &["goto end"]);
        assert_eq!(
            end["status"],
            if demo.name.starts_with("bug-") { "failed" } else { "exited" },
            "{}",
            demo.name
        );
        assert!(end["collections"].as_u64() >= Some(1), "{} shows no collection", demo.name);
    }
}

/// Each runs in a folder of its own. One that would open the TUI is given `--batch`.
#[test]
fn its_commands_and_lessons_run() {
    for (path, page) in pages() {
        let scratch = Scratch::new();
        std::os::unix::fs::symlink(std::fs::canonicalize("demos").unwrap(), scratch.path("demos"))
            .unwrap();
        for (language, block) in
            page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            let lines = match language {
                "sh" => block
                    .lines()
                    .filter_map(|line| line.split(" #").next()?.strip_prefix("garter "))
                    .map(String::from)
                    .collect(),
                "lesson" => {
                    vec![format!("export {} -o lesson.html", scratch.write("manual.lesson", block))]
                }
                _ => Vec::new(),
            };
            for line in lines {
                let is_interactive =
                    ["debug", "demo", "replay"].iter().any(|command| line.starts_with(command))
                        && !line.contains("--batch");
                let script =
                    format!("{GARTER} {line}{}", if is_interactive { " --batch" } else { "" });
                let outcome = run(std::process::Command::new("sh")
                    .args(["-c", &script])
                    .current_dir(scratch.folder()));
                assert_eq!(
                    outcome.status,
                    0,
                    "{}: garter {line}: {}",
                    path.display(),
                    outcome.stderr
                );
            }
        }
    }
}
