//! Lays out a table in columns or, where they cannot fit, as one record per row.

use nu_ansi_term::Style;

use super::canvas::Canvas;
use super::cell::{self, Cell, Styled, split_row};
use crate::term::style::theme::Role;

/// Wrapping a column narrower than this reads worse than records do.
const NARROWEST_WRAP: usize = 12;
const SEPARATOR_WIDTH: usize = 3;
/// A table is held whole to be laid out, at many times its size. Rows past either limit are written as they come.
const MAX_ROWS: usize = 2000;
const MAX_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
enum Align {
    Left,
    Center,
    Right,
}

pub struct Table {
    /// Drawn before each line, for a table in a list or a quote.
    margin: String,
    aligns: Vec<Align>,
    /// The header, then the body.
    rows: Vec<Vec<String>>,
    bytes: usize,
}

impl Table {
    /// A table starts if `delimiter` is a line such as `|---|--:|`.
    pub fn start(margin: &str, header: &str, delimiter: &str) -> Option<Table> {
        let cells = split_row(delimiter, usize::MAX);
        let aligns: Vec<Align> = cells.iter().map(|c| align(c.trim())).collect::<Option<_>>()?;
        (!aligns.is_empty()).then(|| {
            let mut table = Table { margin: margin.to_owned(), aligns, rows: Vec::new(), bytes: 0 };
            table.add(header);
            table
        })
    }

    pub fn has_room_for(&self, row: &str) -> bool {
        self.rows.len() <= MAX_ROWS && self.bytes + row.len() <= MAX_BYTES
    }

    pub fn add(&mut self, row: &str) {
        self.bytes += row.len();
        self.rows.push(split_row(row, self.aligns.len()));
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let styled = |(index, row): (usize, &Vec<String>)| {
            let base = canvas.theme.style((index == 0).then_some(Role::Strong));
            row.iter().map(|text| Cell::new(text, base, &canvas.theme)).collect()
        };
        let rows: Vec<Vec<Cell>> = self.rows.iter().enumerate().map(styled).collect();
        match self.column_widths(&rows, canvas.width()) {
            Some(widths) => self.draw_columns(&rows, &widths, canvas),
            None => self.draw_records(&rows, canvas),
        }
    }

    fn column_widths(&self, rows: &[Vec<Cell>], screen: usize) -> Option<Vec<usize>> {
        let columns = self.aligns.len();
        let room = screen.checked_sub(self.margin.len() + SEPARATOR_WIDTH * (columns - 1))?;
        let mut widths = vec![1; columns];
        let mut wanted = vec![1; columns];
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            let line = cell.widest_line();
            wanted[column] = line.max(wanted[column]);
            widths[column] = cell.widest_word().max(line.min(NARROWEST_WRAP)).max(widths[column]);
        }
        // Spare room goes to the narrowest column that wants it, so that only long cells wrap.
        for _ in 0..room.checked_sub(widths.iter().sum())? {
            let cramped = (0..columns).filter(|&column| widths[column] < wanted[column]);
            let Some(column) = cramped.min_by_key(|&column| widths[column]) else { break };
            widths[column] += 1;
        }
        Some(widths)
    }

    fn draw_columns(&self, rows: &[Vec<Cell>], widths: &[usize], canvas: &mut Canvas) {
        let (dash, cross) = if canvas.plain { ("-", "-+-") } else { ("─", "─┼─") };
        let rule = widths.iter().map(|&width| dash.repeat(width)).collect::<Vec<_>>().join(cross);
        let rows: Vec<Vec<Vec<&Styled>>> = rows
            .iter()
            .map(|row| row.iter().zip(widths).map(|(cell, &width)| cell.wrap(width)).collect())
            .collect();
        let height = |row: &[Vec<&Styled>]| row.iter().map(Vec::len).max().unwrap_or(1);
        let any_wraps = rows[1..].iter().any(|row| height(row) > 1);
        for (index, row) in rows.iter().enumerate() {
            for line in 0..height(row) {
                let text =
                    |column| row.get(column).and_then(|cell: &Vec<_>| cell.get(line).copied());
                let cells = (0..widths.len()).map(|column| text(column).unwrap_or_default());
                self.draw_line(cells, widths, canvas);
            }
            if index == 0 || (any_wraps && index + 1 < rows.len()) {
                canvas.margin(&self.margin);
                canvas.muted(&rule);
                canvas.text("\n");
            }
        }
    }

    fn draw_line<'a>(
        &self,
        cells: impl Iterator<Item = &'a Styled>,
        widths: &[usize],
        canvas: &mut Canvas,
    ) {
        canvas.margin(&self.margin);
        // Spaces wait until something follows them, so that no line ends in padding.
        let mut padding = 0;
        for (column, text) in cells.enumerate() {
            if column > 0 {
                canvas.text(&" ".repeat(padding + 1));
                canvas.muted(if canvas.plain { "|" } else { "│" });
                padding = 1;
            }
            let spare = widths[column].saturating_sub(cell::width(text));
            let left = match self.aligns[column] {
                Align::Left => 0,
                Align::Center => spare / 2,
                Align::Right => spare,
            };
            if text.is_empty() {
                padding += spare;
            } else {
                canvas.text(&" ".repeat(padding + left));
                write(text, canvas);
                padding = spare - left;
            }
        }
        canvas.text("\n");
    }

    fn draw_records(&self, rows: &[Vec<Cell>], canvas: &mut Canvas) {
        let header = &rows[0];
        let body = &rows[1..];
        let mut field = |name: Option<&Cell>, value: Option<&Cell>| {
            canvas.begin_prose(&self.margin);
            let cells = [name, value].into_iter().flatten().filter(|cell| !cell.is_empty());
            for (index, cell) in cells.enumerate() {
                canvas.wrapped(Style::new(), if index > 0 { ": " } else { "" });
                for (index, line) in cell.lines().enumerate() {
                    canvas.wrapped(Style::new(), if index > 0 { " " } else { "" });
                    for (style, c) in line {
                        canvas.wrapped(*style, c.encode_utf8(&mut [0; 4]));
                    }
                }
            }
            canvas.wrapped(Style::new(), "\n");
        };
        // The first record names every column, even one that no row fills.
        for column in 0..header.len().max(body.first().map_or(0, Vec::len)) {
            field(header.get(column), body.first().and_then(|row| row.get(column)));
        }
        for row in body.iter().skip(1) {
            field(None, None);
            for (column, cell) in row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
                field(header.get(column), Some(cell));
            }
        }
    }
}

fn write(text: &Styled, canvas: &mut Canvas) {
    for &(style, c) in text {
        canvas.pen.put(style, c, &mut canvas.out);
    }
}

fn align(cell: &str) -> Option<Align> {
    let dashes = cell.trim_matches(':');
    let align = match (cell.starts_with(':'), cell.ends_with(':')) {
        (true, true) => Align::Center,
        (false, true) => Align::Right,
        _ => Align::Left,
    };
    (!dashes.is_empty() && dashes.chars().all(|c| c == '-')).then_some(align)
}
