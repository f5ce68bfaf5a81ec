//! The cells of a table row: splitting, measuring and wrapping them.

use nu_ansi_term::Style;
use unicode_width::UnicodeWidthStr;

use super::inline::Inline;
use super::markup::is_wide_letter;
use crate::term::style::theme::Theme;

pub type Styled = [(Style, char)];

/// A cell's styled characters, with a newline for each `<br>`.
pub struct Cell(Vec<(Style, char)>);

impl Cell {
    pub fn new(source: &str, base: Style, theme: &Theme) -> Cell {
        let mut text = source.trim().replace('\t', " ");
        if !text.contains("`<br") {
            text = ["<br>", "<br/>", "<br />"].iter().fold(text, |text, br| text.replace(br, "\n"));
        }
        let mut chars = Vec::new();
        Inline::render(&text, base, theme, &mut |style, text| {
            chars.extend(text.chars().map(|c| (style, c)));
        });
        Cell(chars)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = &Styled> {
        self.0.split(|(_, c)| *c == '\n')
    }

    pub fn widest_line(&self) -> usize {
        self.lines().map(width).max().unwrap_or(0)
    }

    pub fn widest_word(&self) -> usize {
        self.lines().flat_map(words).map(|word| width(trim_end(word))).max().unwrap_or(0)
    }

    /// Breaks between words only, so that paths and addresses stay whole.
    pub fn wrap(&self, limit: usize) -> Vec<&Styled> {
        let mut wrapped = Vec::new();
        for line in self.lines() {
            let mut start = 0;
            let mut end = 0;
            let mut used = 0;
            for word in words(line) {
                if used > 0 && used + width(trim_end(word)) > limit {
                    wrapped.push(trim_end(&line[start..end]));
                    start = end;
                    used = 0;
                }
                end += word.len();
                used += width(word);
            }
            wrapped.push(trim_end(&line[start..]));
        }
        wrapped
    }
}

pub fn width(text: &Styled) -> usize {
    text.iter().map(|(_, c)| c).collect::<String>().width()
}

/// Each word keeps the spaces that follow it.
fn words(line: &Styled) -> impl Iterator<Item = &Styled> {
    line.chunk_by(|&(_, a), &(_, b)| {
        b == ' ' || !(a == ' ' || (is_wide_letter(a) && is_wide_letter(b)))
    })
}

fn trim_end(text: &Styled) -> &Styled {
    &text[..text.iter().rposition(|(_, c)| *c != ' ').map_or(0, |last| last + 1)]
}

/// Splits a row that starts with `|` into at most `limit` cells; the last keeps any surplus.
pub fn split_row(row: &str, limit: usize) -> Vec<String> {
    let mut cells = split_at_pipes(row, PipeInCode::Border);
    // Models often leave the pipe in `a | b` unescaped.
    if cells.len() > limit {
        cells = split_at_pipes(row, PipeInCode::Text);
    }
    if cells.len() > limit {
        let surplus = cells.split_off(limit - 1).join("|");
        cells.push(surplus);
    }
    cells
}

#[derive(PartialEq)]
enum PipeInCode {
    Border,
    Text,
}

fn split_at_pipes(row: &str, pipe_in_code: PipeInCode) -> Vec<String> {
    let mut before = ' ';
    let mut in_code = false;
    let is_border = |c| {
        in_code ^= pipe_in_code == PipeInCode::Text && c == '`';
        std::mem::replace(&mut before, c) != '\\' && c == '|' && !in_code
    };
    let cells = row.trim_end().split_terminator(is_border).skip(1);
    cells.map(|cell| cell.replace("\\|", "|")).collect()
}
