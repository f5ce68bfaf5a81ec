//! The transient rows below the text: the status line, queued inputs and the draft.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::draft::Line;
use crate::text;

const NO_WRAP: &str = "\x1b[?7l";
const WRAP: &str = "\x1b[?7h";

/// Each row fits the terminal.
#[derive(PartialEq)]
pub struct Footer {
    pub rows: Vec<String>,
    /// The row and column of a draft's cursor. Without one, it is after the last row.
    pub cursor: Option<(usize, usize)>,
    /// It is drawn again below new text. A lone status line comes back only when the text pauses.
    pub stays: bool,
}

/// What draws a footer at the start of a line, and what takes it away again.
pub struct Drawing {
    pub draw: String,
    pub erase: String,
}

impl Footer {
    /// `unfinished` is a line of text that goes above it.
    pub fn with_escapes(&self, unfinished: Option<&str>) -> Drawing {
        let unfinished_row = unfinished.map(|line| format!("{line}\x1b[0m\n")).unwrap_or_default();
        let mut draw = unfinished_row + &self.rows.join("\n");
        // tmux narrows a pane some time before it says so, and a row that wrapped would not be erased.
        draw = format!("{NO_WRAP}{draw}{WRAP}");
        let mut erase = String::new();
        if let Some((row, column)) = self.cursor {
            let below = self.rows.len() - 1 - row;
            draw += &format!("{}\r{}", moved(below, 'A'), moved(column, 'C'));
            erase += &moved(below, 'B');
        }
        erase += "\r\x1b[K";
        erase += &"\x1b[A\x1b[K".repeat(self.rows.len() - 1 + usize::from(unfinished.is_some()));
        Drawing { draw, erase }
    }

    /// A dumb terminal cannot go up, so it gets the last row alone.
    pub fn without_escapes(&self) -> Drawing {
        let row = self.rows.last().map_or("", String::as_str);
        let back = self.cursor.map_or(0, |(_, column)| row.width().saturating_sub(column));
        Drawing {
            draw: format!("{row}{}", "\x08".repeat(back)),
            erase: format!("\r{}\r", " ".repeat(row.width())),
        }
    }
}

fn moved(steps: usize, direction: char) -> String {
    if steps == 0 { String::new() } else { format!("\x1b[{steps}{direction}") }
}

/// Up to `height` rows of `line` around its cursor, and the cursor's row and column among them.
pub fn rows_around_cursor(
    line: &Line,
    width: usize,
    height: usize,
) -> (Vec<String>, (usize, usize)) {
    // No more than this can be in view, however long the draft is.
    let reach = width * height * 8;
    let (before, after) = line.halves();
    let mut rows = vec![String::new()];
    add_rows(&mut rows, text::tail(before, reach), width);
    let row = rows.len() - 1;
    let column = rows[row].width();
    add_rows(&mut rows, &after[..after.floor_char_boundary(reach)], width);
    let first = (row + 1).saturating_sub(height);
    (rows.into_iter().skip(first).take(height).collect(), (row - first, column))
}

fn add_rows(rows: &mut Vec<String>, text: &str, width: usize) {
    let mut row = rows.pop().unwrap_or_default();
    let mut used = row.width();
    for grapheme in text::clean(text).replace('\t', " ").graphemes(true) {
        if grapheme == "\n" || used + grapheme.width() > width {
            rows.push(std::mem::take(&mut row));
            used = 0;
        }
        if grapheme != "\n" {
            row += grapheme;
            used += grapheme.width();
        }
    }
    rows.push(row);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_in_view_fit_and_hold_the_cursor() {
        let text = "one\n日本語です\nlast".to_owned();
        let at = |cursor| rows_around_cursor(&Line { text: text.clone(), cursor }, 5, 2);
        assert_eq!(at(1), (vec!["one".to_owned(), "日本".to_owned()], (0, 1)));
        assert_eq!(at(13), (vec!["日本".to_owned(), "語で".to_owned()], (1, 2)));
        assert_eq!(at(text.len()), (vec!["す".to_owned(), "last".to_owned()], (1, 4)));
    }
}
