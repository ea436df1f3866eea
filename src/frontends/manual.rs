//! The manual's tables, made from the ones that drive the program. A test keeps `docs/` equal to them.

use crate::{debugger::COMMANDS, recipe::demos::DEMOS, view::keys::BINDINGS};

/// Each table by name, as Markdown.
pub fn tables() -> Vec<(&'static str, String)> {
    let commands = COMMANDS.iter().map(|entry| [code(&entry.usage()), entry.about.into()]);
    let keys = BINDINGS.iter().map(|binding| {
        let names = binding.keys();
        [
            names
                .split(' ')
                .map(|key| if key == "/" { key.into() } else { code(key) })
                .collect::<Vec<_>>()
                .join(" "),
            binding.about.into(),
        ]
    });
    let demos = DEMOS.iter().map(|demo| [code(demo.name), demo.about.into()]);
    let passes = garter_compiler::PASSES.iter().map(|pass| {
        [
            code(pass.name),
            format!("{}{}", pass.about, if pass.is_required { " (required)" } else { "" }),
        ]
    });
    let garter = crate::frontends::cli::definition();
    let subcommands = garter
        .get_subcommands()
        .map(|it| [code(it.get_name()), it.get_about().unwrap_or_default().to_string()]);
    vec![
        ("subcommands", table(["command", "what it does"], subcommands)),
        ("flags", table(["flag", "for", "meaning"], flags(&garter))),
        ("passes", table(["pass", "what it does"], passes)),
        ("commands", table(["command", "what it does"], commands)),
        ("keys", table(["key", "what it does"], keys)),
        ("demos", table(["demo", "what it shows"], demos)),
    ]
}

pub fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|entry| entry.names[0])
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('|', "\\|"))
}

/// One row for a flag, however many subcommands share it.
fn flags(garter: &clap::Command) -> impl Iterator<Item = [String; 3]> {
    let mut rows: Vec<([String; 2], Vec<&str>)> = Vec::new();
    for command in garter.get_subcommands() {
        for flag in command.get_arguments().filter(|it| !it.is_positional()) {
            let names = flag
                .get_short()
                .map(|it| format!("-{it}"))
                .into_iter()
                .chain(flag.get_long().map(|it| format!("--{it}")));
            let value = flag
                .get_value_names()
                .filter(|_| flag.get_action().takes_values())
                .map(|it| format!(" {}", it[0]));
            let usage = names.collect::<Vec<_>>().join(", ") + &value.unwrap_or_default();
            let row = [code(&usage), meaning(flag)];
            let user = if flag.get_help_heading() == Some("Compiling") {
                "all that compile"
            } else {
                command.get_name()
            };
            match rows.iter_mut().find(|(other, _)| *other == row) {
                Some((_, users)) => users.extend((!users.contains(&user)).then_some(user)),
                None => rows.push((row, vec![user])),
            }
        }
    }
    rows.sort_by_key(|(_, users)| users[0] != "all that compile");
    rows.into_iter().map(|([usage, meaning], users)| [usage, users.join(", "), meaning])
}

fn meaning(flag: &clap::Arg) -> String {
    let mut text = flag.get_help().unwrap_or_default().to_string();
    let choices: Vec<_> = flag.get_possible_values().iter().map(|it| code(it.get_name())).collect();
    if flag.get_action().takes_values()
        && !flag.is_hide_possible_values_set()
        && !choices.is_empty()
    {
        text += &format!(" ({})", choices.join(", "));
    }
    text.extend(flag.get_default_values().iter().map(|it| format!(" [default: {}]", it.display())));
    text
}

fn table<const WIDTH: usize>(
    heading: [&str; WIDTH],
    rows: impl Iterator<Item = [String; WIDTH]>,
) -> String {
    let top = format!("| {} |\n|{}\n", heading.join(" | "), "---|".repeat(WIDTH));
    rows.fold(top, |table, row| table + &format!("| {} |\n", row.join(" | ")))
}
