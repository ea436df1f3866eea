//! The examples at the end of `--help`. A test runs them, in this order, in one folder.

use clap::Command;

/// Each starts with its subcommand.
const EXAMPLES: &[(&str, &str)] = &[
    ("demo ex4", "→ steps, ← goes back, ? lists the keys"),
    ("demo lecture", "the whole lecture, for a clicker"),
    ("debug prog.gtr --heap 12", "a heap small enough to fill"),
    ("debug prog.gtr --batch -ex phase -ex screen", "with no terminal"),
    ("run prog.gtr", "print its result"),
    ("run prog.gtr -O --gc-log", "optimised, with each collection"),
    ("build prog.gtr -o prog", "for gdb, or for another machine"),
    ("record prog.gtr -o run.gtrace", "every step"),
    ("replay run.gtrace", "this needs no ptrace"),
    ("export lecture -o lecture.pdf", "a demo, as slides"),
    ("export run.gtrace --by phase -o run.html", "a slide for each phase"),
    ("new-collector mine.gtr", "then write its `collect`"),
    (
        "check prog.gtr --gc collectors/semispace.gtr",
        "with your own file, it names the line that is wrong",
    ),
    ("fuzz --gc collectors/semispace.gtr --runs 50", "a built-in example; give your own file"),
    ("grade --gc collectors/semispace.gtr --json", "the built-in suite"),
    ("compare prog.gtr --with immix,semispace", "time against space"),
    ("passes prog.gtr -o passes.html", "a column for each pass"),
    ("exam --gc semispace --variants 4 --seed 7 -o exam.pdf", "the answers go in exam-key.pdf"),
    ("exam --gc generational -o question.tex", "to paste into your own exam"),
    ("doctor", "if the debugger will not start"),
    ("completions bash > garter.bash", "then `source garter.bash`"),
    ("man > garter.1", "then `man ./garter.1`"),
];

pub fn add_to(garter: Command) -> Command {
    let garter =
        garter.after_help("New here? Try `garter demo`. `garter help COMMAND` has examples.");
    garter.mut_subcommands(|command| {
        let own =
            EXAMPLES.iter().filter(|(line, _)| line.split(' ').next() == Some(command.get_name()));
        let lines: String =
            own.map(|(line, about)| format!("\n  # {about}\n  garter {line}")).collect();
        command.after_help(format!("Examples:{lines}"))
    })
}
