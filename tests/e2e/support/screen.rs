//! What a terminal shows, scrollback included. Rows count from the first one ever shown.

use std::num::NonZeroU16;

pub struct Screen(vt100::Parser);

/// A terminal that reports no size still has one.
fn real_size((rows, columns): (u16, u16)) -> (NonZeroU16, NonZeroU16) {
    let or = |size, usual| NonZeroU16::new(size).or(NonZeroU16::new(usual)).unwrap();
    (or(rows, 24), or(columns, 80))
}

impl Screen {
    pub fn new(size: (u16, u16)) -> Self {
        let (rows, columns) = real_size(size);
        // Rows are numbered by the scrollback's length, so it must never fill.
        Self(vt100::Parser::new(rows, columns, usize::MAX))
    }

    pub fn resize(&mut self, size: (u16, u16)) {
        let (rows, columns) = real_size(size);
        self.0.set_size(rows, columns);
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.0.process(bytes);
    }

    pub fn visible(&self) -> &vt100::Screen {
        self.0.screen()
    }

    pub fn top_row(&self) -> usize {
        self.visible().scrollback_len()
    }

    /// The row on which the cursor's line starts, and that line up to the cursor.
    pub fn cursor_line(&self) -> (usize, String) {
        let screen = self.visible();
        let (row, column) = screen.cursor_position();
        let start =
            (0..row).rev().take_while(|&above| screen.row_wrapped(above)).last().unwrap_or(row);
        let cells = (start..=row).flat_map(|r| {
            (0..if r == row { column } else { screen.size().1.get() }).map(move |c| (r, c))
        });
        let text = cells
            .filter_map(|(r, c)| screen.cell(r, c))
            .filter(|cell| !cell.is_wide_continuation())
            .map(|cell| if cell.has_contents() { cell.contents() } else { " " });
        (self.top_row() + usize::from(start), text.collect())
    }

    /// The text from `row` down, with the lines that the terminal wrapped joined again.
    pub fn text_from(&mut self, mut row: usize) -> String {
        let top = self.top_row();
        let screen = self.0.screen_mut();
        let (height, width) = screen.size();
        let mut text = String::new();
        while row < top + usize::from(height.get()) {
            screen.set_scrollback(top.saturating_sub(row));
            for (index, line) in
                (0..).zip(screen.rows(0, width.get())).skip(row.saturating_sub(top))
            {
                text += &line;
                if !screen.row_wrapped(index) {
                    text.push('\n');
                }
                row += 1;
            }
        }
        screen.set_scrollback(0);
        text.truncate(text.trim_end_matches('\n').len());
        text
    }
}
