//! The cells of a table row: splitting, measuring and wrapping them.

use std::ops::Range;

use nu_ansi_term::Style;
use unicode_width::UnicodeWidthStr;

use super::inline::Inline;
use crate::term::style::theme::Theme;
use crate::term::style::wrap::may_break_between;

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
        Inline::render(&text, base, theme, &mut |style, text, _| {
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
    line.chunk_by(|&(_, a), &(_, b)| b == ' ' || !(a == ' ' || may_break_between(a, b)))
}

fn trim_end(text: &Styled) -> &Styled {
    &text[..text.iter().rposition(|(_, c)| *c != ' ').map_or(0, |last| last + 1)]
}

/// Splits a row that starts with `|` into at most `limit` cells; the last keeps any surplus.
pub fn split_row(row: &str, limit: usize) -> Vec<String> {
    // Models often leave the pipe in `a | b` unescaped. A stray backtick in each of two cells is rarer.
    let mut cells = split_at_pipes(row, &code_spans(row));
    if cells.len() < limit {
        let at_every_pipe = split_at_pipes(row, &[]);
        if at_every_pipe.len() == limit && at_every_pipe.iter().any(|cell| cell.trim() == "`") {
            cells = at_every_pipe;
        }
    }
    if cells.len() > limit {
        let surplus = cells.split_off(limit - 1).join("|");
        cells.push(surplus);
    }
    cells
}

/// Each runs from some backticks to the next run of as many.
fn code_spans(row: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut at = 0;
    for run in row.as_bytes().chunk_by(|a, b| a == b) {
        if run[0] == b'`' {
            runs.push(at..at + run.len());
        }
        at += run.len();
    }
    let mut spans = Vec::new();
    let mut rest = &runs[..];
    while let [opening, later @ ..] = rest {
        rest = later;
        if let Some(closing) = later.iter().position(|run| run.len() == opening.len()) {
            spans.push(opening.start..later[closing].end);
            rest = &later[closing + 1..];
        }
    }
    spans
}

fn split_at_pipes(row: &str, code: &[Range<usize>]) -> Vec<String> {
    let mut code = code.iter().peekable();
    let mut cells = Vec::new();
    let mut start = 0;
    for (at, _) in row.match_indices('|') {
        while code.next_if(|span| span.end <= at).is_some() {}
        if !row[..at].ends_with('\\') && !code.peek().is_some_and(|span| span.contains(&at)) {
            cells.push(&row[start..at]);
            start = at + 1;
        }
    }
    if !row[start..].trim().is_empty() {
        cells.push(row[start..].trim_end());
    }
    cells.into_iter().skip(1).map(|cell| cell.replace("\\|", "|")).collect()
}
