//! `garter exam`: writes variants of an exam question to one file, and their keys to another.

use crate::course::exam::{Exam, Question};
use crate::export::sheets::Format;
use crate::recipe::{Choice, collector_choice, one_of};
use crate::system::failure::Result;
use crate::system::files::{self, Kind};
use crate::system::text::{counted, harmless};
use clap::Args;
use garter_runtime::abi::Layout;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Args)]
pub struct ExamOptions {
    /// The collector: mark-compact, mark-sweep, semispace, generational, immix or incremental
    #[arg(long, value_name = "NAME", default_value = "mark-compact", value_parser = collector_choice)]
    gc: Choice,
    /// How objects are laid out
    #[arg(long, value_name = "NAME", default_value = "bare", value_parser = one_of(Layout::ALL.iter().copied(), |layout| Some(layout.name())))]
    layout: Layout,
    /// How many variants, one to a page
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    variants: u16,
    /// Another seed gives other heaps
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where to write the questions, as `.pdf` or `.tex`. The answers go in X-key.pdf or X-key.tex
    #[arg(short, long, value_name = "X.pdf")]
    output: PathBuf,
}

pub fn exam(ExamOptions { gc, layout, variants, seed, output }: ExamOptions) -> Result<ExitCode> {
    let exam = Exam { question: Question::about(&gc)?, layout, seed };
    let (format, key_path) = (Format::of(&output)?, key_beside(&output));
    // Both are tried first, so that new questions are not left beside old answers.
    files::ensure_writable(&output, Kind::Document)?;
    files::ensure_writable(&key_path, Kind::Document)?;
    let (papers, keys): (Vec<_>, Vec<_>) =
        exam.variants(variants.into())?.into_iter().map(|it| (it.paper, it.key)).unzip();
    let (papers, keys) = (format.bytes(&papers)?, format.bytes(&keys)?);
    files::write(&output, Kind::Document, &papers)?;
    files::write(&key_path, Kind::Document, &keys)?;
    files::print_error(&harmless(&format!(
        "Wrote {} to {}, and the answers to {}.",
        counted(variants.into(), "variant"),
        output.display(),
        key_path.display()
    )));
    Ok(ExitCode::SUCCESS)
}

fn key_beside(output: &Path) -> PathBuf {
    let mut name = output.file_stem().unwrap_or_default().to_os_string();
    name.push("-key.");
    name.push(output.extension().unwrap_or_default());
    output.with_file_name(name)
}
