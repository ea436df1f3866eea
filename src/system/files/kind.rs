//! The kinds of file that Garter writes, and what each may replace. No output replaces the user's own work.

use super::signatures::{has_series_mark, is_export, is_test_report};
use garter_tracer::RECORDING_MAGIC;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The second line of a program that `fuzz` saves.
pub const FOUND_BY_FUZZ: &str = "// Found by `garter fuzz`.";
/// The start of an exam, and of its key, as TeX.
pub const SHEETS_TEX_START: &str = "% Written by `garter exam`, which may replace this file.
\\documentclass[a4paper]{article}
\\usepackage[margin=15mm]{geometry}
\\usepackage{graphicx, tikz}
\\pagestyle{empty}
";
/// Near the start of each numbered picture.
pub const SERIES_MARK: &str = "One of a series of Garter slides";
/// The start of every deck that is exported as TeX.
pub const TEX_START: &str = "\\documentclass[aspectratio=169]{beamer}
\\usepackage{tikz}
\\setbeamertemplate{navigation symbols}{}
\\DeclareFontShape{OT1}{cmtt}{m}{n}{<->cmtt10}{}
";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Executable,
    Recording,
    /// One whose extension chose its format.
    Document,
    /// One picture of a series, whose name the user did not type.
    NumberedSlide,
    TestReport,
    FoundProgram,
    /// It replaces nothing.
    NewSource,
}

impl Kind {
    /// Before the umask.
    pub(super) fn permissions(self) -> u32 {
        if self == Kind::Executable { 0o777 } else { 0o666 }
    }

    /// Whether the file at `path`, which exists, is an earlier output of this kind or is empty.
    pub fn may_replace(self, path: &Path) -> io::Result<bool> {
        // A PDF names its fonts only after it has listed its pages.
        let start_bytes = if self == Kind::Document { 1 << 24 } else { 1 << 14 };
        let mut start = Vec::new();
        File::open(path)?.take(start_bytes).read_to_end(&mut start)?;
        let text = std::cell::LazyCell::new(|| String::from_utf8_lossy(&start));
        // Through a link, it is the name at the far end that says what the file is.
        let extension = extension_of(&path.canonicalize()?);
        Ok(match self {
            Kind::NewSource => false,
            Kind::NumberedSlide => has_series_mark(&start),
            _ if start.is_empty() => true,
            Kind::Executable => start.starts_with(b"\x7fELF"),
            Kind::Recording => start.starts_with(RECORDING_MAGIC),
            Kind::TestReport => is_test_report(&text),
            Kind::FoundProgram => text.lines().nth(1) == Some(FOUND_BY_FUZZ),
            Kind::Document if extension != extension_of(path) => false,
            Kind::Document => is_export(&extension, &start),
        })
    }

    /// What a file that it may not replace is not.
    pub(super) fn description(self) -> &'static str {
        match self {
            Kind::Executable => "an executable",
            Kind::Recording => "a recording",
            Kind::Document => "something that Garter exported",
            Kind::NumberedSlide => "a numbered slide that Garter wrote",
            Kind::TestReport => "a JUnit report that Garter wrote",
            Kind::FoundProgram => "a program that `fuzz` saved",
            Kind::NewSource => "Garter's to replace",
        }
    }
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
