//! `debug`, `demo` and `replay`: start a debugger, and hand it to the TUI or to batch mode.

use super::input::Input;
use crate::frontends::session::Session;
use crate::recipe::Flags;
use crate::recipe::demos::{DEMOS, Demo};
use crate::recipe::one_of;
use crate::system::failure::{Result, refuse};
use crate::view::scene::{PaneName, Size, ThemeName, View, pane_names};
use crate::{frontends::batch, frontends::tui, view::paint};
use clap::Args;
use garter_tracer::Budget;
use std::io::{IsTerminal, stdout};
use std::{path::PathBuf, process::ExitCode};

#[derive(Args)]
#[command(next_help_heading = "Debugging")]
pub struct DebugOptions {
    /// Run a debugger command first; repeat it for more (also written -ex)
    #[arg(long = "ex", value_name = "COMMAND", allow_hyphen_values = true)]
    commands: Vec<String>,
    /// Run the commands without a terminal, and exit
    #[arg(long)]
    batch: bool,
    /// As --batch, printing one line of JSON for each command
    #[arg(long)]
    json: bool,
    /// Show only source, stack and heap, and be safe under a clicker
    #[arg(long)]
    present: bool,
    /// Show just these panes
    #[arg(long, value_parser = one_of(pane_names(), |pane| Some(pane.0)), value_delimiter = ',')]
    panes: Option<Vec<PaneName>>,
    /// Follow the captions, stops and quizzes in this file
    #[arg(long, value_name = "FILE")]
    lesson: Option<PathBuf>,
    /// The size of the frame that `screen` prints
    #[arg(long, value_name = "COLUMNSxROWS", default_value = "80x24")]
    size: Size,
    /// Colours [default: dark, or mono if NO_COLOR is set]
    #[arg(long, value_enum)]
    theme: Option<ThemeName>,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    /// The memory that time travel may use [default: a quarter of what is free, up to 2048]
    #[arg(long, value_name = "MIB")]
    checkpoint_memory: Option<u32>,
}

pub fn demo(name: Option<&str>, flags: Flags, options: DebugOptions) -> Result<ExitCode> {
    let demo = match name {
        Some(name) => find_demo(name)?,
        None if options.is_batch() || !stdout().is_terminal() || paint::terminal_is_dumb() => {
            refuse!(
                "choosing a demo needs a terminal: name one, and add --batch if you have none\n{}",
                demo_list()
            )
        }
        None => {
            let open = |demo| options.open(Input::demo(demo, flags.clone())?);
            let is_presenting = options.present || options.lesson.is_some();
            return tui::choose_and_run(options.view(), is_presenting, open, &options.commands);
        }
    };
    debug(Input::demo(demo, flags)?, options)
}

pub fn debug(input: Input, options: DebugOptions) -> Result<ExitCode> {
    let session = options.open(input)?;
    if options.is_batch() {
        return batch::run(session, &options.commands, options.json);
    }
    if !stdout().is_terminal() {
        refuse!(
            "the debugger needs a terminal, and standard output is not one\n\
             help: to run without one, give commands: --batch -ex 'break gc' -ex continue -ex screen"
        );
    }
    tui::run(session, &options.commands)
}

impl DebugOptions {
    fn is_batch(&self) -> bool {
        self.batch || self.json
    }

    fn view(&self) -> View {
        let theme = self.theme.unwrap_or_else(paint::usual_theme);
        let mut view = View { size: self.size, theme, ascii: self.ascii, ..View::default() };
        view.show_only(self.panes.as_deref());
        view
    }

    fn open(&self, input: Input) -> Result<Session> {
        let mut budget = Budget { is_steered: !self.is_batch(), ..Budget::default() };
        budget.bytes = self.checkpoint_memory.map_or(budget.bytes, |mib| u64::from(mib) << 20);
        let (mut debugger, tour) = input.open(self.lesson.as_deref(), budget, self.view())?;
        if self.present || tour.is_some() {
            debugger.view.present();
        }
        Session::new(debugger, tour)
    }
}

fn find_demo(name: &str) -> Result<&'static Demo> {
    match DEMOS.iter().find(|demo| demo.name == name.trim_end_matches(".gtr")) {
        Some(demo) => Ok(demo),
        None => refuse!("there is no demo called `{name}`\n{}", demo_list()),
    }
}

fn demo_list() -> String {
    DEMOS.iter().fold("the demos are:".into(), |list, demo| {
        format!("{list}\n  {:17} {}", demo.name, demo.about)
    })
}
