//! Reads the indented lines under `points`, `code` and `question`.

use super::script::Line;
use crate::system::failure::{Result, refuse};
use crate::view::scene::{Body, Bullet, Choice, Ink, Quiz, Secret, Style};

/// This many fit on a terminal of 80×24, under a heading.
const MOST_LINES: usize = 18;
const LINE_COLUMNS: usize = 68;
const MOST_CHOICES: usize = 6;
/// A word processor may have put the last three in place of a hyphen.
const BULLETS: [&str; 5] = ["- ", "* ", "• ", "– ", "— "];
const KEYWORDS: [&str; 18] = [
    "def", "if", "then", "else", "while", "for", "each", "in", "do", "end", "return", "let", "not",
    "and", "or", "repeat", "until", "atomic",
];

pub fn points(block: &[Line]) -> Result<Body> {
    let (mut points, mut indents) = (Vec::<Bullet>::new(), Vec::new());
    for (index, line) in block.iter().enumerate() {
        let text = line.text.trim();
        let follows_on = index > 0 && block[index - 1].number + 1 == line.number;
        let is_number =
            |it: &str| it.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u8>().is_ok());
        let numbered = text.split_once(' ').filter(|(first, _)| is_number(first));
        let number = numbered.map(|(number, _)| number.into());
        match (numbered.map(|(_, text)| text.trim()).or(after_bullet(text)), points.last_mut()) {
            (Some(text), _) => {
                indents.retain(|&outer| outer < line.indent());
                indents.push(line.indent());
                points.push(Bullet {
                    depth: indents.len().min(3) as i32,
                    number,
                    text: text.into(),
                });
            }
            (None, Some(last))
                if follows_on && indents.last().is_none_or(|&it| line.indent() > it) =>
            {
                last.text += &format!(" {text}")
            }
            (None, _) => {
                indents.clear();
                points.push(Bullet { depth: 0, number, text: text.into() });
            }
        }
    }
    let wrapped = points.iter().map(|it| textwrap::wrap(&it.text, LINE_COLUMNS).len());
    ensure_fits(wrapped.sum()).map(|()| Body::Points(points))
}

pub fn code(block: &[Line]) -> Result<Body> {
    let margin = block.iter().map(|line| line.indent()).min().unwrap_or(0);
    let mut lines = Vec::new();
    for (index, line) in block.iter().enumerate() {
        if index > 0 && block[index - 1].number + 1 < line.number {
            lines.push(Vec::new());
        }
        let text = " ".repeat(line.indent() - margin) + &line.text.trim().replace('\t', "    ");
        if text.chars().count() > LINE_COLUMNS + 4 {
            refuse!(
                "line {} is too long for a slide: break it before column {}",
                line.number,
                LINE_COLUMNS + 4
            );
        }
        lines.push(coloured(&text));
    }
    ensure_fits(lines.len()).map(|()| Body::Code(lines))
}

/// A choice starts with `+` if it is right, or else with `-`. The lines under it say why.
pub fn question(start: &str, block: &[Line]) -> Result<Quiz> {
    let (mut question, mut choices, mut right) = (start.to_string(), Vec::new(), Vec::new());
    for text in block.iter().map(|line| line.text.trim()) {
        right.extend(text.starts_with("+ ").then_some(choices.len()));
        match (text.strip_prefix("+ ").or(after_bullet(text)), choices.last_mut()) {
            (Some(text), _) => {
                choices.push(Choice { text: text.trim().into(), reason: String::new() })
            }
            (None, Some(Choice { reason, .. })) => {
                *reason = format!("{reason} {text}").trim().into()
            }
            (None, None) => question += &format!(" {text}"),
        }
    }
    let (&[correct], 2..=MOST_CHOICES) = (&right[..], choices.len()) else {
        refuse!(
            "a question needs 2 to {MOST_CHOICES} choices on indented lines: `+ TEXT` for the one that is right, and `- TEXT` for the others"
        )
    };
    let lines = |text: &String| textwrap::wrap(text, LINE_COLUMNS).len();
    let reason = choices.iter().map(|it| lines(&it.reason)).max().unwrap_or(0);
    ensure_fits(
        lines(&question) + choices.iter().map(|it| lines(&it.text)).sum::<usize>() + reason,
    )?;
    let secret = Secret::Nothing;
    Ok(Quiz { question, choices, correct, secret, is_answered: false, chosen: None })
}

fn after_bullet(text: &str) -> Option<&str> {
    BULLETS.iter().find_map(|bullet| text.strip_prefix(bullet)).map(str::trim)
}

fn ensure_fits(lines: usize) -> Result<()> {
    match lines {
        0 => refuse!("write the slide's lines under this one, indented"),
        1..=MOST_LINES => Ok(()),
        _ => refuse!("this takes {lines} lines, and a slide holds {MOST_LINES}: split it in two"),
    }
}

fn coloured(line: &str) -> Vec<(String, Style)> {
    let comment = ["//", "# "].iter().filter_map(|sign| line.find(sign)).min();
    let (code, comment) = line.split_at(comment.unwrap_or(line.len()));
    let is_letter = |it: &char| it.is_alphanumeric() || *it == '_';
    let characters: Vec<_> = code.chars().collect();
    let words = characters.chunk_by(|a, b| is_letter(a) == is_letter(b)).map(String::from_iter);
    let styled = words.map(|word| {
        let style = if KEYWORDS.contains(&&*word) { Ink::Keyword.bold() } else { Ink::Text.into() };
        (word, style)
    });
    styled.chain([(comment.into(), Ink::Dim.into())]).collect()
}
