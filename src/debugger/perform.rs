//! Carries out a command.

use super::command::{self, Command, Document};
use super::reply::Reply;
use super::state::Debugger;
use crate::engine::BreakpointKind;
use crate::recipe::{Flags, Recipe};
use crate::system::failure::{Failure, Result, refuse};
use crate::view::paint;
use crate::view::scene::{NotesPlace, Zoom};

impl Debugger {
    pub fn perform(&mut self, command: Command) -> Result<Reply> {
        match command {
            Command::Move(movement, direction) => self.go(movement, direction),
            Command::Click(count, direction) => self.click(count, direction),
            Command::Where => Ok(Reply::Position(None)),
            Command::Break(specification) => {
                self.add_breakpoint(BreakpointKind::Break, &specification)
            }
            Command::Toggle(specification) => self.toggle_breakpoint(&specification),
            Command::Watch(target) => self.add_breakpoint(BreakpointKind::Watch, &target),
            Command::Delete(number) => self.delete_breakpoint(number),
            Command::Breakpoints => Ok(self.list_breakpoints()),
            Command::Bookmark(name) => Ok(self.bookmark(name)),
            Command::Print(expression) => self.print(&expression),
            Command::Why(target) => self.why(target.as_deref()),
            Command::History(target) => self.history(target.as_deref()),
            Command::Profile => self.profile(),
            Command::Frontier(round) => self.frontier(round),
            Command::Tables => self.tables(),
            Command::Memory(argument) => self.memory(&argument),
            Command::Graph(wanted) => {
                let is_shown = wanted.unwrap_or(!self.view.shows_graph(&self.snapshot()));
                self.view.graph = Some(is_shown);
                Ok(Reply::message(format!(
                    "The graph is {}.",
                    if is_shown { "shown" } else { "hidden" }
                )))
            }
            Command::Dump => self.dump(),
            Command::Screen(size) => {
                let usual = self.view.size;
                self.view.size = size.unwrap_or(usual);
                let scene = self.finished_scene();
                self.view.size = usual;
                Ok(Reply::keyed("screen", paint::plain_text(&scene?, self.view.ascii)))
            }
            // Exporting stands above the debugger, so a `Session` answers this one.
            Command::Screenshot(_) => refuse!("a screenshot cannot be taken from here"),
            Command::Record(path) => self.record_whole_run(path).map(Reply::message),
            Command::Quiz(topic) => self.quiz(&topic),
            Command::Answer(choice) => self.answer(choice),
            // A `Session` answers these if it has a lesson.
            Command::Lesson | Command::Edit(Some(Document::Lesson)) => {
                refuse!("there is no lesson")
            }
            Command::Edit(document) => {
                self.edit(document)?;
                self.perform(Command::Reload)
            }
            Command::Notes => {
                let was_shown = self.view.notes_place == NotesPlace::Beneath;
                self.view.notes_place =
                    if was_shown { NotesPlace::Nowhere } else { NotesPlace::Beneath };
                let text = self.view.notes.clone().unwrap_or_default();
                Ok(Reply::Shown { json: serde_json::json!({ "notes": text }), text })
            }
            Command::Set(name, value) => self.set(&name, &value),
            Command::Reload => self.restart(self.recipe()?.clone(), &self.recipe()?.read()?),
            Command::Help => Ok(Reply::keyed("help", command::help())),
            Command::Quit => Ok(Reply::Quit),
        }
    }

    fn set(&mut self, name: &str, value: &str) -> Result<Reply> {
        match name {
            "heap" | "gc" | "layout" | "input" | "dialect" => {
                // Only inputs come several at a time. A collector's path may have spaces.
                let values =
                    if name == "input" { value.split_whitespace().collect() } else { vec![value] };
                let flags: Vec<_> =
                    values.iter().map(|value| format!("--{name}={value}")).collect();
                let changed = Flags::parse(flags.iter().map(String::as_str))?;
                let old = self.recipe()?.clone();
                let recipe = Recipe { flags: changed.or(old.flags), origin: old.origin };
                return self.restart(recipe, &self.listing.source.clone());
            }
            "theme" => match clap::ValueEnum::from_str(value, true) {
                Ok(theme) => self.view.theme = theme,
                Err(_) => refuse!("the themes are dark, light and mono"),
            },
            "garbage" if ["shown", "hidden"].contains(&value) => {
                self.view.conceal_garbage = value == "hidden"
            }
            "zoom" => {
                self.view.zoom = Zoom::named(value).map_err(|why| Failure::Usage(why.into()))?
            }
            "garbage" => refuse!("garbage is `shown`, or `hidden` until the collector finds it"),
            _ => refuse!(
                "`{name}` cannot be set: try heap, gc, layout, input, dialect, theme, garbage or zoom"
            ),
        }
        Ok(Reply::message(format!("Set {name} to {value}.")))
    }

    fn bookmark(&mut self, name: Option<String>) -> Reply {
        let step = self.snapshot().position().step;
        let name = name.unwrap_or_else(|| self.engine.bookmarks.unused_name(step));
        let text = format!("Bookmark {name} is step {step}: `goto {name}` comes back here.");
        self.engine.bookmarks.set(name.clone(), step);
        Reply::Answer { text, json: serde_json::json!({ "bookmark": name, "step": step }) }
    }
}
