//! Reads an exam's PDF as a student does: by what is printed, and where on the page it is.

use crate::support::*;
use std::collections::BTreeMap;
use std::process::Command;

pub struct Page {
    pub text: String,
    pub before: Grid,
    pub after: Grid,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub boxes: BTreeMap<String, String>,
    /// By address. A blank word is empty.
    pub words: BTreeMap<u64, String>,
    pub letters: BTreeMap<u64, String>,
    /// For each address, the caption that it is under.
    pub captions: BTreeMap<u64, String>,
}

/// In points.
struct Word {
    left: f32,
    top: f32,
    text: String,
}

pub fn pages(path: &str) -> Vec<Page> {
    let listing = run(Command::new("pdftotext").args(["-bbox", path, "-"])).stdout;
    listing.split("<page ").skip(1).map(page).collect()
}

pub fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

fn page(listing: &str) -> Page {
    let mut words: Vec<_> = listing.lines().filter_map(word).collect();
    words.sort_by(|a, b| a.top.total_cmp(&b.top));
    let mut lines: Vec<_> = words.chunk_by_mut(|a, b| b.top - a.top < 3.0).collect();
    lines.iter_mut().for_each(|line| line.sort_by(|a, b| a.left.total_cmp(&b.left)));
    let lines: Vec<&[Word]> = lines.into_iter().map(|line| &*line).collect();
    let heading = |text: &str| lines.iter().position(|line| spelled(line) == text).unwrap();
    let (before, after) = (heading("Before the collection"), heading("After the collection"));
    Page {
        text: lines.iter().map(|line| spelled(line)).collect::<Vec<_>>().join(" "),
        before: grid(&lines[before..after]),
        after: grid(&lines[after..]),
    }
}

fn word(line: &str) -> Option<Word> {
    let parts: Vec<_> = line.trim().strip_prefix("<word ")?.split('"').collect();
    let [left, top] = [1, 3].map(|index| parts[index].parse::<f32>().unwrap());
    let text = parts[8].strip_prefix('>')?.strip_suffix("</word>")?.into();
    Some(Word { left, top, text })
}

fn spelled(line: &[Word]) -> String {
    line.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

fn grid(lines: &[&[Word]]) -> Grid {
    const ROW_POINTS: f32 = 30.0;
    let (mut grid, mut caption) = (Grid::default(), String::new());
    let mut row: &[Word] = &[];
    for &line in lines {
        if row.first().is_some_and(|first| line[0].top - first.top < ROW_POINTS) {
            for word in line {
                let label = row.iter().rfind(|label| label.left < word.left + 2.0).unwrap();
                let address = hex(&label.text).unwrap();
                let is_letter = word.text.chars().all(|it| it.is_ascii_uppercase());
                let place = if is_letter { &mut grid.letters } else { &mut grid.words };
                place.insert(address, word.text.clone());
            }
        } else if line.iter().all(|word| hex(&word.text).is_some()) {
            row = line;
            for address in row.iter().filter_map(|word| hex(&word.text)) {
                grid.words.insert(address, String::new());
                grid.captions.insert(address, caption.clone());
            }
        } else if line[0].text == "x" {
            let is_value = |word: &Word| word.text.starts_with(|it: char| it.is_ascii_digit());
            for named in line.chunk_by(|_, next| is_value(next)) {
                grid.boxes.insert(named[0].text.clone(), spelled(&named[1..]));
            }
        } else {
            caption = spelled(line);
        }
    }
    grid
}
