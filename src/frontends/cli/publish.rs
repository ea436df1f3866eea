//! `record` and `export`.

use super::input::Input;
use crate::debugger::lesson::{Detail, MOST_SLIDES, Part, Script, Tour};
use crate::debugger::{Debugger, MOST_MIB, MOST_STATES};
use crate::export::{Format, Settings};
use crate::recipe::one_of;
use crate::system::failure::{Result, refuse};
use crate::system::text::{counted, grouped, harmless};
use crate::view::scene::{
    FEW_WORDS, NOTES_ROWS, NotesPlace, PaneName, Size, ThemeName, View, pane_names,
};
use clap::{Args, ValueEnum};
use garter_tracer::{Budget, Grain, Request, Step};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;
use std::{path::PathBuf, process::ExitCode};

const USUAL_SIZE: Size = Size { columns: 94, rows: 26 };
/// For a heap of more than a few words. It is 16:9 too, and its text is 25 pixels of 1080.
const ROOMY_SIZE: Size = Size { columns: 126, rows: 35 };
const USUAL_PACE_MILLISECONDS: u32 = 1500;

/// A PLACE is a step's number, `start`, `end`, `line N`, or anything that `break` takes.
#[derive(Args)]
#[command(next_help_heading = "Range")]
struct Range {
    /// Where to begin: a step's number, `line N`, a function or a phase [default: start]
    #[arg(long, value_name = "PLACE")]
    from: Option<String>,
    /// Where to end: the first such place after the beginning [default: end]
    #[arg(long, value_name = "PLACE")]
    to: Option<String>,
    /// What to keep a state of [default: step]
    #[arg(long, value_enum, value_name = "UNIT")]
    by: Option<By>,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    Step,
    Phase,
    Instruction,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Garbage {
    Shown,
    Hidden,
}

#[derive(Args)]
pub struct RecordOptions {
    /// Where to write it
    #[arg(short, long, value_name = "X.gtrace")]
    output: PathBuf,
    /// Stop after this many states
    #[arg(long, value_name = "N", default_value_t = MOST_STATES)]
    max_steps: u64,
    /// Stop when the file is this large
    #[arg(long, value_name = "MIB", default_value_t = MOST_MIB)]
    max_size: u32,
    #[command(flatten)]
    range: Range,
}

#[derive(Args)]
pub struct ExportOptions {
    #[arg(short, long, value_name = "OUT", help = format!("Where to write it: {}", Format::extensions()))]
    output: PathBuf,
    /// Follow the captions, stops and quizzes in this file
    #[arg(long, value_name = "FILE")]
    lesson: Option<PathBuf>,
    /// Ask the class what is garbage, and more, in each of the first collections
    #[arg(long)]
    quiz: bool,
    /// Whether garbage looks like anything else until the collector has found it [default: hidden in a lesson or with --quiz]
    #[arg(long, value_enum, value_name = "HOW")]
    garbage: Option<Garbage>,
    /// Include the lesson's notes for the lecturer
    #[arg(long)]
    notes: bool,
    /// Only this one place [default for .svg and .png with no range: end]
    #[arg(long, visible_alias = "at", value_name = "PLACE", conflicts_with_all = ["from", "to", "by"])]
    step: Option<String>,
    /// Colours [default: light]
    #[arg(long, value_enum)]
    theme: Option<ThemeName>,
    /// What to draw [default: source,stack,heap]
    #[arg(long, value_parser = one_of(pane_names(), |pane| Some(pane.0)), value_delimiter = ',')]
    panes: Option<Vec<PaneName>>,
    /// The grid that a slide is laid out on; a smaller one makes larger text [default: 94x26, or 126x35 for a heap of over 16 words]
    #[arg(long, value_name = "COLUMNSxROWS")]
    size: Option<Size>,
    /// For .pdf: three slides to an A4 page, in grey
    #[arg(long)]
    handout: bool,
    /// For .gif, .cast and .html: how long a slide lasts [default: 1500]
    #[arg(long, value_name = "MILLISECONDS")]
    pace: Option<u32>,
    #[command(flatten)]
    range: Range,
}

pub fn record(input: Input, options: RecordOptions) -> Result<ExitCode> {
    match &input {
        Input::Program(_) => {}
        Input::Lesson(script) => refuse!(
            "{} is a lesson, and a recording is of one run: record a program, or export the lesson",
            script.path
        ),
        Input::Recording(path) => refuse!("{} is a recording already", path.display()),
    }
    let (mut debugger, _) = input.open(None, Budget::default(), View::default())?;
    let bar = watch(&mut debugger)?;
    let (from, to) = options.range.steps(&mut debugger)?;
    let request = Request {
        from,
        to,
        grain: options.range.grain(),
        most_states: options.max_steps,
        most_bytes: u64::from(options.max_size) << 20,
    };
    let summary = debugger.record(&options.output, request);
    bar.finish_and_clear();
    tell(&summary?)
}

pub fn export(input: Input, options: ExportOptions) -> Result<ExitCode> {
    let format = Format::of(&options.output)?;
    options.ensure_all_apply(format)?;
    let theme =
        options.theme.unwrap_or(if options.handout { ThemeName::Mono } else { ThemeName::Light });
    let mut view = View {
        size: options.size.unwrap_or(USUAL_SIZE),
        theme,
        panes: Some(PaneName::OF_A_SLIDE.into()),
        is_slide: true,
        conceal_garbage: options.quiz,
        ..View::default()
    };
    view.show_only(options.panes.as_deref());
    let (mut debugger, script) = input.load(options.lesson.as_deref(), Budget::default(), view)?;
    debugger.ensure_not_input(&options.output)?;
    options
        .lesson
        .iter()
        .try_for_each(|lesson| crate::system::files::ensure_distinct(lesson, &options.output))?;
    if matches!(options.range.by, Some(By::Step)) && debugger.grain() == Grain::Phase {
        refuse!("--by step needs every step, and this recording has only the phases");
    }
    if options.notes && script.is_none() {
        refuse!("--notes is for a lesson, whose `note` lines they are");
    }
    if let Some(garbage) = options.garbage {
        debugger.view.conceal_garbage = garbage == Garbage::Hidden;
    }
    crate::system::files::remove_drafts_on_termination()?;
    let bar = watch(&mut debugger)?;
    let tour = match &script {
        Some(script) => options.tour_of_lesson(&mut debugger, script),
        None => options.tour(&mut debugger, format),
    };
    debugger.take_notice().into_iter().for_each(|notice| _ = bar.suspend(|| tell(&notice)));
    let mut tour = tour?;
    if options.size.is_none() && tour.largest_heap_words(&mut debugger)? > FEW_WORDS {
        debugger.view.size = ROOMY_SIZE;
    }
    if options.notes && ["html", "tex", "txt"].contains(&format.extension) {
        debugger.view.notes_place = NotesPlace::Attached;
    } else if options.notes {
        debugger.view.notes_place = NotesPlace::Beneath;
        debugger.view.size.rows += NOTES_ROWS;
    }

    let (title, slide_count) = (
        harmless(&options.output.file_stem().unwrap_or_default().to_string_lossy()),
        tour.slide_count(),
    );
    let settings = Settings {
        output: options.output.clone(),
        title,
        theme,
        ascii: false,
        is_handout: options.handout,
        slide_count,
        milliseconds: options.pace.unwrap_or(USUAL_PACE_MILLISECONDS),
    };
    debugger.on_progress(|_| {});
    bar.set_style(
        ProgressStyle::with_template("{bar:40} {pos}/{len} slides").expect("the template is sound"),
    );
    bar.set_length(slide_count as u64);
    bar.set_position(0);
    let exported = format.export(&mut debugger, &mut tour, settings, || bar.inc(1));
    bar.finish_and_clear();
    exported?;
    let cut = format!(
        " That is the limit of {}: choose a part with --from and --to, or use --by phase.",
        grouped(MOST_SLIDES as u64)
    );
    let files = if format.is_still && slide_count > 1 { "numbered files after " } else { "" };
    tell(&format!(
        "Wrote {} to {files}{}.{}",
        counted(slide_count as u64, "slide"),
        options.output.display(),
        if tour.is_cut_short { &cut } else { "" }
    ))
}

impl ExportOptions {
    /// A flag that would change nothing is a mistake that the user should hear of.
    fn ensure_all_apply(&self, format: &Format) -> Result<()> {
        if self.handout && format.extension != "pdf" {
            refuse!("--handout is for .pdf");
        }
        if self.handout && self.theme.is_some_and(|theme| theme != ThemeName::Mono) {
            refuse!("--theme does not apply to --handout, which is in grey");
        }
        if self.pace.is_some() && !["gif", "cast", "html"].contains(&format.extension) {
            refuse!("--pace is for .gif, .cast and .html, whose slides play by themselves");
        }
        let looks = [
            ("--theme", self.theme.is_some()),
            ("--panes", self.panes.is_some()),
            ("--size", self.size.is_some()),
        ];
        match looks.into_iter().find(|&(_, is_given)| is_given && format.extension == "txt") {
            Some((flag, _)) => refuse!("{flag} does not apply to .txt, which has no pictures"),
            None => Ok(()),
        }
    }

    fn detail(&self) -> Detail {
        Detail { grain: self.range.grain(), with_quizzes: self.quiz }
    }

    fn tour_of_lesson(&self, debugger: &mut Debugger, script: &Script) -> Result<Tour> {
        if let Some(place) = &self.step {
            return Tour::of_place(debugger, script, place, self.detail());
        }
        let part =
            Part::between(debugger, script, self.range.from.as_deref(), self.range.to.as_deref())?;
        Tour::of_script(debugger, script, part, self.detail())
    }

    fn tour(&self, debugger: &mut Debugger, format: &Format) -> Result<Tour> {
        let Range { from, to, by } = &self.range;
        let is_series = from.is_some()
            || to.is_some()
            || by.is_some()
            || self.quiz
            || self.output.to_string_lossy().contains("%d");
        let last = match self.step.as_deref().or((format.is_still && !is_series).then_some("end")) {
            Some(place) => {
                debugger.go_to_place(place).map(|()| debugger.snapshot().position().step)?
            }
            None => self.range.steps(debugger)?.1,
        };
        Tour::of_range(debugger, last, self.detail())
    }
}

impl Range {
    /// The first and the last. Leaves `debugger` at the first.
    fn steps(&self, debugger: &mut Debugger) -> Result<(Step, Step)> {
        self.from.iter().try_for_each(|place| debugger.go_to_place(place))?;
        let first = debugger.snapshot().position().step;
        match self.to.as_deref().map_or(Ok(Step::MAX), |place| debugger.step_of_place(place))? {
            last if last < first => {
                refuse!("the range ends at step {last}, before it begins at step {first}")
            }
            last => Ok((first, last)),
        }
    }

    fn grain(&self) -> Grain {
        match self.by {
            None | Some(By::Step) => Grain::Step,
            Some(By::Phase) => Grain::Phase,
            Some(By::Instruction) => Grain::Instruction,
        }
    }
}

/// Shows progress on a terminal, and lets Ctrl-C end the work in good order.
fn watch(debugger: &mut Debugger) -> Result<ProgressBar> {
    crate::frontends::batch::interrupt_on_ctrl_c(debugger)?;
    let bar = ProgressBar::no_length().with_style(
        ProgressStyle::with_template("step {human_pos} (Ctrl-C stops here)")
            .expect("the template is sound"),
    );
    let shown = bar.clone();
    debugger.on_progress(move |step| shown.set_position(step));
    Ok(bar)
}

fn tell(message: &str) -> Result<ExitCode> {
    // The work is done, whether or not anyone is there to hear of it.
    let _ = writeln!(std::io::stderr(), "{}", harmless(message));
    Ok(ExitCode::SUCCESS)
}
