//! What a command is given to look at: a program, a recording, a lesson or a demo.

use crate::debugger::Debugger;
use crate::debugger::lesson::{Detail, Part, Script, Tour};
use crate::recipe::demos::{self, Demo};
use crate::recipe::{Flags, Origin, Recipe};
use crate::system::failure::{Result, refuse};
use crate::view::scene::View;
use garter_compiler::Source;
use garter_tracer::{Budget, RECORDING_MAGIC};
use std::io::Read;
use std::path::{Path, PathBuf};

pub enum Input {
    Program(Recipe),
    Recording(PathBuf),
    Lesson(Script),
}

impl Input {
    /// Where there is no such file, the name may be a demo's.
    pub fn at(path: PathBuf, flags: Flags) -> Result<Input> {
        let has_extension = |wanted: &str| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
        };
        match demos::named(&path).filter(|_| !path.exists()) {
            Some(demo) => Input::demo(demo, flags),
            None if has_extension("lesson") => Input::lesson(Script::read(&path), flags),
            None if has_extension("gtrace") || is_recording(&path) => {
                flags.split_machine().1.ensure_none("a recording was compiled when it was made")?;
                Ok(Input::Recording(path))
            }
            None => Ok(Input::Program(Recipe { origin: Origin::File(path), flags })),
        }
    }

    pub fn demo(demo: &'static Demo, flags: Flags) -> Result<Input> {
        if demo.is_lesson() {
            Input::lesson(Script::parse(&Source::new(demo.file_name, demo.text)), flags)
        } else {
            Ok(Input::Program(Recipe { origin: Origin::Demo(demo), flags }))
        }
    }

    /// With a tour, if this is a lesson or `lesson` gives one.
    pub fn open(
        self,
        lesson: Option<&Path>,
        budget: Budget,
        view: View,
    ) -> Result<(Debugger, Option<Tour>)> {
        let (mut debugger, script) = self.load(lesson, budget, view)?;
        let whole =
            |script| Tour::of_script(&mut debugger, &script, Part::WHOLE, Detail::EVERY_STEP);
        let tour = script.map(whole).transpose()?;
        Ok((debugger, tour))
    }

    /// As [`Input::open`], with the lesson not yet followed.
    pub fn load(
        self,
        lesson: Option<&Path>,
        budget: Budget,
        mut view: View,
    ) -> Result<(Debugger, Option<Script>)> {
        let mut script = lesson.map(Script::read).transpose()?;
        match (&self, &script) {
            (Input::Lesson(own), Some(_)) => {
                refuse!(
                    "--lesson is for a program or a recording, and {} is a lesson itself",
                    own.path
                )
            }
            (_, Some(script)) if script.first_program().is_some() => refuse!(
                "{} names its own programs, so it cannot go with another: give it by itself, without --lesson",
                script.path
            ),
            _ => {}
        }
        view.conceal_garbage |= script.is_some();
        let debugger = match self {
            Input::Recording(path) => Debugger::replay(&path, view)?,
            Input::Program(recipe) => {
                view.conceal_garbage |= matches!(recipe.origin, Origin::Demo(demo) if demo.is_quiz);
                let mut debugger = Debugger::launch(recipe, budget, view)?;
                debugger.engine.skip_making_the_heap()?;
                debugger
            }
            Input::Lesson(own) => {
                let Some(recipe) = own.first_program().cloned() else {
                    refuse!(
                        "{} names no program: start it with `program FILE`, or give it with --lesson",
                        own.path
                    )
                };
                script = Some(own);
                Debugger::launch(recipe, budget, View { conceal_garbage: true, ..view })?
            }
        };
        Ok((debugger, script))
    }

    fn lesson(script: Result<Script>, flags: Flags) -> Result<Input> {
        let (machine, flags) = flags.split_machine();
        flags.ensure_none("a lesson gives each program its own")?;
        Ok(Input::Lesson(script?.with_flags(machine)))
    }
}

fn is_recording(path: &Path) -> bool {
    let mut start = [0; RECORDING_MAGIC.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *RECORDING_MAGIC
}
