//! The manual's tables, made from the ones that drive the program. A test keeps `docs/` equal to them.

use crate::{debugger::COMMANDS, demos::DEMOS, keys::BINDINGS};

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
    vec![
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

fn table([left, right]: [&str; 2], rows: impl Iterator<Item = [String; 2]>) -> String {
    rows.fold(format!("| {left} | {right} |\n|---|---|\n"), |table, [left, right]| {
        table + &format!("| {left} | {right} |\n")
    })
}
