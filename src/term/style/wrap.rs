//! Wraps prose between words as it streams. A word is held until its end shows whether it fits.

use nu_ansi_term::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::pen::Pen;
use super::theme::{Role, Theme};

const TAB_WIDTH: usize = 8;
/// With this many columns to spare, a word that has paused can be shown: its rest is likely to fit.
const SPARE: usize = 15;

type Styled = Vec<(Style, char)>;
type Out<'a> = &'a mut dyn FnMut(Style, char);

/// Whether a row may end at the spaces of a text.
#[derive(Clone, Copy, PartialEq)]
pub enum Spaces {
    Break,
    /// Code must stay whole, to be copied.
    Hold,
}

/// Chinese and Japanese have no spaces. A row may begin with any of their letters, but not with punctuation.
pub fn may_break_between(before: char, after: char) -> bool {
    before.width() == Some(2) && after.width() == Some(2) && after.is_alphabetic()
}

#[derive(Default)]
pub struct Wrap {
    /// The terminal's. With 0, nothing wraps.
    pub width: usize,
    column: usize,
    /// What each further row of this line starts with.
    indent: Styled,
    /// The spaces before `word`. They are dropped at a break.
    gap: Styled,
    word: Styled,
    /// The word has its place, so the rest of it is not held.
    is_placed: bool,
    has_text: bool,
    /// Something else has been printed since the last word.
    is_cut: bool,
    before: char,
}

impl Wrap {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// The line's own margin has been drawn, and is as wide as `indent`.
    pub fn begin_line(&mut self, indent: Styled) {
        self.column = width_of(&indent);
        if self.column <= self.width / 2 {
            self.indent = indent;
        }
    }

    pub fn write(&mut self, style: Style, text: &str, spaces: Spaces, out: Out) {
        for c in text.chars() {
            let before = std::mem::replace(&mut self.before, c);
            let may_break = spaces == Spaces::Break;
            if self.width == 0 && self.word.is_empty() {
                out(style, c);
            } else if c == '\n' {
                self.end_word(out);
                out(style, c);
                *self = Self::new(self.width);
            } else if may_break && matches!(c, ' ' | '\t') {
                self.end_word(out);
                if self.gap.len() < self.width {
                    self.gap.push((style, c));
                }
            } else {
                if may_break && may_break_between(before, c) {
                    self.end_word(out);
                }
                self.word.push((style, c));
                // Other characters may join the next into one of another width.
                let need_not_wait = (self.is_placed || !self.has_text) && c.is_ascii();
                if need_not_wait || self.word.len() > self.width {
                    self.place(out);
                }
            }
        }
    }

    pub fn pause(&mut self, out: Out) {
        if !self.word.is_empty() && (self.overflows(0) || !self.overflows(SPARE)) {
            self.place(out);
        }
    }

    pub fn note_cut(&mut self) {
        self.is_cut = self.has_text;
    }

    fn end_word(&mut self, out: Out) {
        if !self.word.is_empty() {
            self.place(out);
        }
        self.is_placed = false;
    }

    /// The last column stays free: some terminals wrap as soon as it is written.
    fn overflows(&self, more: usize) -> bool {
        self.column + width_of(&self.gap) + width_of(&self.word) + more >= self.width
    }

    fn place(&mut self, out: Out) {
        if std::mem::take(&mut self.is_cut) && !self.is_placed {
            self.column = 0;
            self.gap.clone_from(&self.indent);
        } else if self.has_text && !self.is_placed && self.overflows(0) {
            out(Style::new(), '\n');
            self.column = 0;
            self.gap.clone_from(&self.indent);
        }
        self.column += width_of(&self.gap) + width_of(&self.word);
        for (style, c) in self.gap.drain(..).chain(self.word.drain(..)) {
            out(style, c);
        }
        // The terminal itself wraps a word that is longer than a row.
        if self.column > self.width {
            self.column -= self.width;
        }
        self.is_placed = true;
        self.has_text = true;
    }
}

fn width_of(text: &[(Style, char)]) -> usize {
    if text.iter().all(|(_, c)| c.is_ascii() && *c != '\t') {
        return text.len();
    }
    let text: String = text.iter().map(|(_, c)| c).collect();
    text.replace('\t', &" ".repeat(TAB_WIDTH)).width()
}

/// Text in one style and with no markup, such as a model's reasoning.
pub struct Paragraphs {
    style: Style,
    wrap: Wrap,
}

impl Paragraphs {
    pub fn new(theme: &Theme, role: Role, width: usize) -> Self {
        Self { style: theme.style(role), wrap: Wrap::new(width) }
    }

    pub fn push(&mut self, text: &str) -> String {
        painted(|out| self.wrap.write(self.style, text, Spaces::Break, out))
    }

    pub fn pause(&mut self) -> String {
        painted(|out| self.wrap.pause(out))
    }

    pub fn finish(&mut self) -> String {
        painted(|out| self.wrap.end_word(out))
    }

    /// Wraps a text that is all there.
    pub fn whole(mut self, text: &str) -> String {
        self.push(text) + &self.finish()
    }
}

fn painted(draw: impl FnOnce(Out)) -> String {
    let mut pen = Pen::default();
    let mut text = String::new();
    draw(&mut |style, c| pen.put(style, c, &mut text));
    pen.lift(&mut text);
    text
}
