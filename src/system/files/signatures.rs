//! Tells the files that Garter wrote from others of the same format.
//!
//! Release 0.1.0 put no mark of its own in them, so each is known by what its exporter always writes.

use super::{SERIES_MARK, SHEETS_TEX_START, TEX_START};

const FONT_STYLE: &str = "@font-face{font-family:Garter;";

/// Whether `bytes` begin a file that `export` or `passes` wrote with this extension.
pub fn is_export(extension: &str, bytes: &[u8]) -> bool {
    let text = std::cell::LazyCell::new(|| String::from_utf8_lossy(bytes));
    match extension {
        "html" | "htm" => is_page(&text),
        "pdf" => is_pdf(&text),
        "svg" => has_series_mark(bytes) || is_svg(&text),
        "png" => has_series_mark(bytes) || is_png(bytes) || is_first_png(bytes),
        "gif" => is_gif(bytes),
        "tex" if text.starts_with(SHEETS_TEX_START) => true,
        "tex" => text.starts_with(TEX_START),
        "cast" => is_cast(&text),
        "txt" => is_transcript(&text) || is_list_of_passes(&text),
        _ => false,
    }
}

pub fn is_test_report(text: &str) -> bool {
    let start = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"";
    // The suite and the class of each test are both named for the collector.
    text.strip_prefix(start).and_then(|rest| rest.split_once("\" tests=\"")).is_some_and(
        |(name, rest)| {
            let case = format!("  <testcase classname=\"{name}\" name=\"");
            rest.lines().nth(1).is_some_and(|line| line.starts_with(&case))
        },
    )
}

/// An editor that saves the picture again puts its own things first, and so makes it the user's.
pub fn has_series_mark(start: &[u8]) -> bool {
    const WITHIN_BYTES: usize = 52;
    let mark = SERIES_MARK.as_bytes();
    start.windows(mark.len()).take(WITHIN_BYTES).any(|window| window == mark)
}

fn is_page(text: &str) -> bool {
    let player = format!("\n<link rel=\"icon\" href=\"data:,\">\n<style>\n{FONT_STYLE}");
    text.split_once("</title>").is_some_and(|(before, after)| {
        let is_passes = before.ends_with(": passes") && after.starts_with("\n<style>:root {");
        is_passes || after.starts_with(&player)
    })
}

fn is_svg(text: &str) -> bool {
    let style = format!("\n<style>{FONT_STYLE}");
    text.starts_with("<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=")
        && text.split_once("</title>").is_some_and(|(_, after)| after.starts_with(&style))
}

/// Other programs use the same library, but name themselves or use other fonts.
fn is_pdf(text: &str) -> bool {
    let mut fonts = text.split("/BaseFont/").skip(1).peekable();
    let is_ours = |font: &str| {
        let name = font.split_once('+').map_or("", |(_, name)| name);
        ["DejaVuSansMono", "DejaVuSansCondensed"].iter().any(|ours| name.starts_with(ours))
    };
    text.starts_with("%PDF-1.7\n")
        && text.lines().nth(4).is_some_and(|line| line.starts_with("<</Type/Pages/Count "))
        && !text.contains("/Producer")
        && !text.contains("/Creator")
        && fonts.peek().is_some()
        && fonts.all(is_ours)
}

/// It names Garter between the header and the pixels, and says nothing else there.
fn is_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG\r\n\x1a\n")
        && bytes.get(37..56) == Some(b"tEXtSoftware\0Garter")
        && bytes.get(64..70) == Some(b"IDAT\x78\x01")
}

/// Release 0.1.0 wrote eight-bit RGBA, with no chunk between the header and the pixels, and the fastest compression.
/// Cameras and editors add chunks, but a script might write the same.
fn is_first_png(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG\r\n\x1a\n")
        && bytes.get(24..29) == Some(&[8, 6, 0, 0, 0])
        && bytes.get(37..43) == Some(b"IDAT\x78\x01")
}

/// The palette begins with the steps from a theme's background towards its text.
fn is_gif(bytes: &[u8]) -> bool {
    const PALETTE_OFFSET: usize = 13;
    const LIGHT: &[u8] = b"\xff\xff\xff\xe8\xe8\xe9\xd0\xd1\xd2\xb2\xb3\xb5";
    const DARK: &[u8] = b"\x14\x16\x1d\x29\x2b\x32\x3e\x40\x48\x5a\x5c\x63";
    const MONO: &[u8] = b"\xff\xff\xff\xe6\xe6\xe6\xcc\xcc\xcc\xab\xab\xab";
    let palette = bytes.get(PALETTE_OFFSET..).unwrap_or_default();
    bytes.starts_with(b"GIF89a") && [LIGHT, DARK, MONO].iter().any(|it| palette.starts_with(it))
}

fn is_cast(text: &str) -> bool {
    let first_frame = r#"[0.0,"o","\u001b[2J\u001b[?25l"#;
    text.starts_with("{\"height\":")
        && text.lines().nth(1).is_some_and(|line| line.starts_with(first_frame))
}

/// Only a lesson's titles come before the program's heading and its first line.
fn is_transcript(text: &str) -> bool {
    text.split_once(" words:\n\n   1 ").or(text.split_once(" word:\n\n   1 ")).is_some_and(
        |(before, after)| {
            let heading = before.lines().last().unwrap_or_default();
            heading.starts_with("The program ")
                && heading.contains(" with a heap of ")
                && after.contains("\n\nStep ")
        },
    )
}

fn is_list_of_passes(text: &str) -> bool {
    text.lines().next().is_some_and(|it| it.starts_with("── ") && it.ends_with(": lowered ──"))
}
