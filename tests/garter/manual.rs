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
    for (name, table) in garter::frontends::manual::tables() {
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
    for demo in garter::recipe::demos::DEMOS.iter().filter(|demo| !demo.is_lesson()) {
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

/// Each page has a folder of its own, in which its blocks take effect in order.
#[test]
#[cfg(target_os = "linux")]
fn its_commands_lessons_and_transcripts_hold() {
    for (path, page) in pages() {
        let scratch = Scratch::new();
        std::os::unix::fs::symlink(std::fs::canonicalize("demos").unwrap(), scratch.path("demos"))
            .unwrap();
        let succeed = |line: &str| {
            let (status, said) = type_in(&scratch, line);
            assert_eq!(status, 0, "{}: garter {line}: {said}", path.display());
        };
        for (kind, block) in
            page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            match kind.split_once(' ').unwrap_or((kind, "")) {
                ("sh", _) => block
                    .lines()
                    .filter_map(|line| line.split(" #").next()?.strip_prefix("garter "))
                    .for_each(succeed),
                ("lesson", _) => succeed(&format!(
                    "export {} -o lesson.html",
                    scratch.write("manual.lesson", block)
                )),
                ("console", _) => {
                    for (line, expected) in
                        block.split("$ garter ").filter_map(|it| it.split_once('\n'))
                    {
                        assert_eq!(
                            type_in(&scratch, line).1,
                            expected,
                            "{}: garter {line}",
                            path.display()
                        );
                    }
                }
                ("diff", file) => {
                    let side = |other| {
                        block
                            .lines()
                            .filter(|line| !line.starts_with(other))
                            .map(|line| format!("{}\n", line.get(1..).unwrap_or("")))
                            .collect::<String>()
                    };
                    let text = std::fs::read_to_string(scratch.path(file)).unwrap();
                    assert_contains(&text, &side('+'));
                    scratch.write(file, text.replacen(&side('+'), &side('-'), 1));
                }
                (_, "") => {}
                (_, file) => _ = scratch.write(file, block),
            }
        }
    }
}

/// The status, and all that is printed. A command that would open the TUI is given `--batch`.
fn type_in(scratch: &Scratch, line: &str) -> (i32, String) {
    let is_interactive =
        ["debug", "demo", "replay"].iter().any(|command| line.starts_with(command))
            && !line.contains("--batch");
    let script = format!("{GARTER} {line}{} 2>&1", if is_interactive { " --batch" } else { "" });
    let outcome =
        run(std::process::Command::new("sh").args(["-c", &script]).current_dir(scratch.folder()));
    (outcome.status, outcome.stdout)
}

#[test]
#[cfg(target_os = "linux")]
fn the_examples_in_the_help_run() {
    let scratch = Scratch::new();
    std::fs::copy("demos/ex4.gtr", scratch.path("prog.gtr")).unwrap();
    let mut commands: Vec<_> = garter::frontends::cli::definition()
        .get_subcommands()
        .map(|it| it.get_name().to_string())
        .collect();
    commands.sort_by_key(|name| name != "new-collector");
    for command in commands {
        let help = garter([&command, "--help"]).stdout;
        let lines: Vec<_> =
            help.lines().filter_map(|line| line.strip_prefix("  garter ")).collect();
        assert!(!lines.is_empty(), "{command} has no example");
        lines.into_iter().for_each(|line| assert_eq!(type_in(&scratch, line).0, 0, "{line}"));
    }
    let shell = |script| {
        run(std::process::Command::new("bash").args(["-c", script]).current_dir(scratch.folder()))
    };
    let completed = shell(
        "source garter.bash; COMP_WORDS=(garter run --gc-s) COMP_CWORD=2; _garter garter --gc-s run; echo $COMPREPLY",
    );
    assert_eq!(completed.stdout, "--gc-stress\n");
}
