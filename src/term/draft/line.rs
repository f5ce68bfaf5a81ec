//! A text with a cursor. rustyline's buffer does the moving and cutting, so both work as at the prompt.

use rustyline::Movement;
use rustyline::line_buffer::{ChangeListener, DeleteListener, Direction, LineBuffer};

#[derive(Clone, Default, PartialEq)]
pub struct Line {
    pub text: String,
    pub cursor: usize,
}

/// Collects what an edit removes.
#[derive(Default)]
struct Removed(String);

impl DeleteListener for Removed {
    fn delete(&mut self, _: usize, text: &str, _: Direction) {
        self.0.push_str(text);
    }
}

impl ChangeListener for Removed {
    fn insert_char(&mut self, _: usize, _: char) {}
    fn insert_str(&mut self, _: usize, _: &str) {}
    fn replace(&mut self, _: usize, _: &str, _: &str) {}
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { cursor: text.len(), text }
    }
}

impl Line {
    /// The text before and after the cursor.
    pub fn halves(&self) -> (&str, &str) {
        self.text.split_at(self.cursor)
    }

    pub fn insert(&mut self, text: &str) {
        self.replace_from(self.cursor, text);
    }

    /// Replaces what lies between `start` and the cursor.
    pub fn replace_from(&mut self, start: usize, text: &str) {
        self.text.replace_range(start..self.cursor, text);
        self.cursor = start + text.len();
    }

    pub fn go(&mut self, movement: &Movement) {
        self.with_buffer(|buffer, _| match *movement {
            Movement::BackwardChar(n) => buffer.move_backward(n),
            Movement::ForwardChar(n) => buffer.move_forward(n),
            Movement::BeginningOfLine => buffer.move_home(),
            Movement::EndOfLine => buffer.move_end(),
            Movement::BackwardWord(n, word) => buffer.move_to_prev_word(word, n),
            Movement::ForwardWord(n, at, word) => buffer.move_to_next_word(at, word, n),
            Movement::ViCharSearch(n, search) => buffer.move_to(search, n),
            _ => false,
        });
    }

    /// Returns what it removed.
    pub fn cut(&mut self, movement: &Movement) -> String {
        self.with_buffer(|buffer, removed| buffer.kill(movement, removed))
    }

    pub fn transpose(&mut self) {
        self.with_buffer(LineBuffer::transpose_chars);
    }

    /// Returns whether there is a line above.
    pub fn go_up(&mut self) -> bool {
        let start = line_start(&self.text, self.cursor);
        if start > 0 {
            self.go_to_line(line_start(&self.text, start - 1));
        }
        start > 0
    }

    /// Returns whether there is a line below.
    pub fn go_down(&mut self) -> bool {
        let Some(end) = self.halves().1.find('\n') else { return false };
        self.go_to_line(self.cursor + end + 1);
        true
    }

    fn go_to_line(&mut self, start: usize) {
        let column = self.text[line_start(&self.text, self.cursor)..self.cursor].chars().count();
        let line = self.text[start..].split('\n').next().unwrap_or_default();
        self.cursor = start + line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
    }

    /// Only rustyline can make a buffer that grows, so each edit gets one that fits.
    fn with_buffer(&mut self, edit: impl FnOnce(&mut LineBuffer, &mut Removed) -> bool) -> String {
        let mut buffer = LineBuffer::with_capacity(self.text.len());
        buffer.update(&self.text, self.cursor, &mut Removed::default());
        let mut removed = Removed::default();
        edit(&mut buffer, &mut removed);
        self.cursor = buffer.pos();
        self.text = buffer.into_string();
        removed.0
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}
