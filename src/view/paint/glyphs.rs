//! Which character draws a meeting of lines, and what stands in for each in ASCII.

/// The weight of the line leaving a cell upwards, rightwards, downwards and leftwards.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Arms(pub [Weight; 4]);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    #[default]
    None,
    Light,
    Heavy,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stroke {
    #[default]
    Square,
    Round,
    Dashed,
    Dotted,
}

/// Indexed by `up + 3 * right + 9 * down + 27 * left`.
const JUNCTIONS: &str = concat!(
    " │┃─└┖━┕┗││╿┌├┞┍┝┡┃╽┃┎┟┠┏┢┣",
    "─┘┚─┴┸╼┶┺┐┤┦┬┼╀┮┾╄┒┧┨┰╁╂┲╆╊",
    "━┙┛╾┵┹━┷┻┑┥┩┭┽╃┯┿╇┓┪┫┱╅╉┳╈╋",
);

impl Arms {
    pub fn joined(self, other: Arms) -> Arms {
        Arms([0, 1, 2, 3].map(|side| self.0[side].max(other.0[side])))
    }

    pub fn is_vertical(self) -> bool {
        self.0.map(|weight| weight != Weight::None) == [true, false, true, false]
    }

    pub fn is_horizontal(self) -> bool {
        self != Arms::default() && [self.0[0], self.0[2]] == [Weight::None; 2]
    }

    pub fn glyph(self, stroke: Stroke) -> char {
        let index = self.0.iter().rev().fold(0, |index, &weight| index * 3 + weight as usize);
        match (JUNCTIONS.chars().nth(index).unwrap_or(' '), stroke) {
            ('─', Stroke::Dashed) => '╌',
            ('│', Stroke::Dashed) => '╎',
            ('─', Stroke::Dotted) => '┄',
            ('│', Stroke::Dotted) => '┆',
            ('┌', Stroke::Round | Stroke::Dotted) => '╭',
            ('┐', Stroke::Round | Stroke::Dotted) => '╮',
            ('└', Stroke::Round | Stroke::Dotted) => '╰',
            ('┘', Stroke::Round | Stroke::Dotted) => '╯',
            (glyph, _) => glyph,
        }
    }
}

pub fn bar(eighths: i32) -> char {
    " ▁▂▃▄▅▆▇█".chars().nth(eighths.clamp(0, 8) as usize).unwrap_or(' ')
}

pub fn to_ascii(glyph: char) -> char {
    match glyph {
        _ if glyph.is_ascii() => glyph,
        '─' | '╶' | '–' => '-',
        '━' => '=',
        '╌' | '┄' | '·' | '▁' | '▂' => '.',
        '│' => '|',
        '░' => ':',
        '▒' => '%',
        '∩' => '&',
        '−' => '-',
        '┃' | '▓' | '█' | '▇' => '#',
        '╎' | '┆' | '┊' | '▃' | '▄' => ':',
        '▅' | '▆' => 'i',
        '\u{2500}'..='\u{257f}' | '✓' | '◆' => '+',
        '▲' | '↑' => '^',
        '▼' | '↓' => 'v',
        '▶' | '▸' | '→' | '⇢' | '›' => '>',
        '◀' | '←' | '‹' => '<',
        '●' => '*',
        '◐' => 'o',
        '×' => 'x',
        '↺' => '@',
        '…' => '~',
        'λ' => '\\',
        _ => '?',
    }
}
