//! Sets prose in the proportional face: as large as its role allows and its area holds.

use super::font::{Face, Font};
use super::{BASELINE, Painter, ROW, Shape, bounds, cell_at, rounded};
use crate::view::scene::{Area, Prose, Role, Style, Wash};
use tiny_skia::Point;

/// The least size, which is 22 pixels of 1080 on the finest grid that a slide has by default.
const SMALLEST: u8 = 18;
/// From one baseline to the next, and from the top of a line to its baseline, as parts of the size.
const LEADING: f32 = 1.22;
const ASCENT: f32 = 0.78;
/// Above a sentence, where there is room.
const AIR: f32 = 10.0;

/// A character, with its width at size 1.
#[derive(Clone, Copy)]
struct Letter {
    character: char,
    style: Style,
    face: Face,
    width: f32,
}

impl Painter {
    pub(super) fn prose(&mut self, Prose { area, runs, role, .. }: &Prose) {
        let [left, top, right, bottom] = bounds(*area);
        let set = if *role == Role::Code { set_code } else { set };
        let (size, lines) = set(runs, largest_size(*role), right - left, bottom - top);
        let below = bottom - top - depth(lines.len(), size);
        let mut y = match role {
            Role::Title => top + below + ASCENT * size,
            Role::Sentence => top + (below / 2.0).min(AIR) + ASCENT * size,
            Role::Point | Role::Heading | Role::Code => top + ASCENT * size,
            Role::Label | Role::RightLabel => top + BASELINE,
        };
        for line in &lines {
            let spare = right - left - size * width(line);
            let mut x = match role {
                Role::Title => left + spare / 2.0,
                Role::RightLabel => left + spare,
                _ => left,
            };
            for run in line.chunk_by(|a, b| a.style == b.style) {
                self.run(x, y, run, size);
                x += size * width(run);
            }
            y += LEADING * size;
        }
    }

    fn run(&mut self, x: f32, y: f32, run: &[Letter], size: f32) {
        let style = run[0].style;
        let (top, right) = (y - BASELINE, x + size * width(run));
        let [first, last] = [x, right].map(|x| cell_at(Point::from_xy(x, top + ROW / 2.0)));
        match style.wash {
            Some(Wash::Phase) => {
                // The line may have lost its spaces at either end.
                let pad = |end: &Letter| if end.character == ' ' { 1.0 } else { 8.0 };
                let around =
                    [x - pad(&run[0]), top, right + pad(&run[run.len() - 1]), top + ROW - 1.0];
                self.fill(rounded(around, ROW / 2.0), self.theme.wash(Wash::Phase));
            }
            Some(wash) => {
                let around = [x - 5.0, top, right + 5.0, top + ROW];
                self.fill(rounded(around, 6.0), self.theme.wash(wash));
            }
            None if self.is_on_a_line(Area::new(first.x, first.y, last.x - first.x + 1, 1)) => {
                self.fill(rounded([x, top + 2.0, right, top + ROW - 2.0], 0.0), self.theme.paper)
            }
            None => {}
        }
        let text = run.iter().map(|letter| letter.character).collect();
        let font = Font { face: run[0].face, size };
        self.add(Shape::Prose { x, y, text, font }, self.theme.foreground(style, self.theme.paper));
    }
}

fn largest_size(role: Role) -> u8 {
    match role {
        Role::Label | Role::RightLabel => 21,
        Role::Sentence => 26,
        Role::Code => 32,
        Role::Point => 34,
        Role::Heading => 44,
        Role::Title => 56,
    }
}

/// The size and the lines. What does not fit even at the least size ends in an ellipsis.
fn set(runs: &[(String, Style)], largest: u8, across: f32, down: f32) -> (f32, Vec<Vec<Letter>>) {
    let letters = letters(runs, Face::sans);
    let at = |size: u8| (f32::from(size), wrap(&letters, across / f32::from(size)));
    let fits = |count: usize, size: f32| depth(count, size) <= down;
    let whole = (SMALLEST..=largest).rev().map(at).find(|(size, lines)| fits(lines.len(), *size));
    whole.unwrap_or_else(|| {
        let (size, mut lines) = at(SMALLEST);
        lines.truncate((1..).take_while(|&count| fits(count, size)).count());
        if let Some(last) = lines.last_mut() {
            let ellipsis = Letter::new('…', last.last().unwrap_or(&letters[0]).style, Face::sans);
            last.truncate(fitting(last, across / size - ellipsis.width));
            last.push(ellipsis);
        }
        (size, lines)
    })
}

/// As `set`, for lines that must stay as they are.
fn set_code(
    runs: &[(String, Style)],
    largest: u8,
    across: f32,
    down: f32,
) -> (f32, Vec<Vec<Letter>>) {
    let letters = letters(runs, |bold| Font::mono(bold).face);
    let lines: Vec<_> = letters.split(|it| it.character == '\n').map(Vec::from).collect();
    let widest = lines.iter().map(|line| width(line)).fold(1.0, f32::max);
    let size = f32::from(largest).min(across / widest).min(down / depth(lines.len(), 1.0));
    (size.floor().max(1.0), lines)
}

fn letters(runs: &[(String, Style)], face: fn(bool) -> Face) -> Vec<Letter> {
    let run = |(text, style): &(String, Style)| {
        text.chars().map(|character| Letter::new(character, *style, face)).collect::<Vec<_>>()
    };
    runs.iter().flat_map(run).collect()
}

/// Breaks at spaces, and inside a word only if it is longer than a line.
fn wrap(letters: &[Letter], room: f32) -> Vec<Vec<Letter>> {
    let is_space = |letter: &Letter| letter.character == ' ';
    let mut lines = Vec::new();
    for mut rest in letters.split(|letter| letter.character == '\n') {
        while let Some(start) = rest.iter().position(|letter| !is_space(letter)) {
            rest = &rest[start..];
            let most = fitting(rest, room).max(1);
            let end = rest.get(..=most).and_then(|over| over.iter().rposition(is_space));
            let line;
            (line, rest) = rest.split_at(end.unwrap_or(most));
            let trailing = line.iter().rev().take_while(|letter| is_space(letter)).count();
            lines.push(line[..line.len() - trailing].to_vec());
        }
    }
    lines
}

/// How many of `letters` fit in `room`.
fn fitting(letters: &[Letter], mut room: f32) -> usize {
    let fits = |letter: &&Letter| {
        room -= letter.width;
        room >= 0.0
    };
    letters.iter().take_while(fits).count()
}

fn width(letters: &[Letter]) -> f32 {
    letters.iter().map(|letter| letter.width).sum()
}

/// The height of `count` lines.
fn depth(count: usize, size: f32) -> f32 {
    size * (1.0 + LEADING * (count as f32 - 1.0))
}

impl Letter {
    fn new(character: char, style: Style, face: fn(bool) -> Face) -> Letter {
        let face = face(style.bold);
        Letter { character, style, face, width: Font { face, size: 1.0 }.advance(character) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::scene::Ink;

    fn lines_of(text: &str, across: f32, down: f32) -> (f32, Vec<String>) {
        let (size, lines) = set(&[(text.into(), Ink::Text.bold())], 26, across, down);
        assert!(lines.iter().all(|line| size * width(line) <= across + 0.01), "{text}");
        assert!(depth(lines.len(), size) <= down, "{text}");
        (size, lines.iter().map(|line| line.iter().map(|it| it.character).collect()).collect())
    }

    #[test]
    fn prose_wraps_then_shrinks_then_is_cut() {
        let text = "The copies themselves are the queue.";
        assert_eq!(lines_of(text, 900.0, 48.0), (26.0, vec![text.into()]));
        assert_eq!(lines_of(text, 400.0, 72.0).1, ["The copies themselves are", "the queue."]);
        let (size, lines) = lines_of(text, 400.0, 24.0);
        assert!(size < 24.0 && lines == [text]);
        assert!(lines_of(text, 200.0, 24.0).1[0].ends_with('…'));
    }

    #[test]
    fn no_text_leaves_its_area() {
        for text in ["", "  ", "a\n\nb", &"W".repeat(300), &"漢字 e\u{301} ".repeat(40)] {
            for (across, down) in [(24.0, 24.0), (100.0, 96.0), (1100.0, 48.0)] {
                lines_of(text, across, down);
            }
        }
    }
}
