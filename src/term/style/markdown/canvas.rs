//! Where a message is drawn, and the decoration that suits the terminal.

use nu_ansi_term::Style;
use unicode_width::UnicodeWidthStr;

use super::inline::Inline;
use crate::term::style::pen::Pen;
use crate::term::style::theme::{Role, Theme};
use crate::term::style::wrap::{Spaces, Wrap};

/// Rules stay short, so that they survive a narrower window and cost few bytes.
const RULE_WIDTH: usize = 40;
/// The width that tables may take when the terminal does not tell its own.
const ASSUMED_WIDTH: usize = 100;

pub struct Canvas {
    pub theme: Theme,
    pub wrap: Wrap,
    /// Decoration is ASCII only.
    pub plain: bool,
    pub pen: Pen,
    /// What is drawn and not yet handed over.
    pub out: String,
}

impl Canvas {
    pub fn width(&self) -> usize {
        if self.wrap.width == 0 { ASSUMED_WIDTH } else { self.wrap.width }
    }

    pub fn write(&mut self, style: Style, text: &str) {
        self.pen.write(style, text, &mut self.out);
    }

    pub fn text(&mut self, text: &str) {
        self.write(Style::new(), text);
    }

    pub fn muted(&mut self, text: &str) {
        self.write(self.theme.style(Role::Muted), text);
    }

    /// Draws the margin of a line of prose. The rows that it wraps onto keep its quote marks, and hang under its text.
    pub fn begin_prose(&mut self, margin: &str) {
        self.margin(margin);
        let bar = if self.plain { '>' } else { '│' };
        let hanging = |c| match c {
            '>' => (self.theme.style(Role::Muted), bar),
            '\t' => (Style::new(), c),
            _ => (Style::new(), ' '),
        };
        self.wrap.begin_line(margin.chars().map(hanging).collect());
    }

    /// Draws the next character of a line of prose; `None` ends the line.
    pub fn prose(&mut self, inline: &mut Inline, next: Option<char>) {
        let Self { theme, wrap, pen, out, .. } = self;
        let mut sink = |style, text: &str, spaces| {
            wrap.write(style, text, spaces, &mut |style, c| pen.put(style, c, out));
        };
        match next {
            Some(c) => inline.feed(c, theme, &mut sink),
            None => {
                inline.finish(theme, &mut sink);
                sink(Style::new(), "\n", Spaces::Break);
            }
        }
    }

    /// Text of a line that `begin_prose` has begun, or its newline.
    pub fn wrapped(&mut self, style: Style, text: &str) {
        let Self { wrap, pen, out, .. } = self;
        wrap.write(style, text, Spaces::Break, &mut |style, c| pen.put(style, c, out));
    }

    /// Draws indentation and quote, list and task marks, in the columns that they had.
    pub fn margin(&mut self, margin: &str) {
        if self.plain {
            return self.text(margin);
        }
        let mut indent = 0;
        for c in margin.chars() {
            match c {
                '>' => self.muted("│"),
                // A `+` stays, as it may set a line apart from those with `-`.
                '-' | '*' => self.text(if indent < 2 { "•" } else { "◦" }),
                'x' | 'X' => self.write(self.theme.style(Role::Success), "✓"),
                _ => self.text(c.encode_utf8(&mut [0; 4])),
            }
            indent = match c {
                '>' => 0,
                '\t' => indent + 4,
                _ => indent + 1,
            };
        }
    }

    /// A horizontal line from column `start`, with a label unless that is empty.
    pub fn rule(&mut self, start: usize, label: &str) {
        let length = self.width().min(RULE_WIDTH).saturating_sub(start).max(3);
        let lead = if label.is_empty() { String::new() } else { format!("── {label} ") };
        let line = "─".repeat(length.saturating_sub(lead.width()));
        self.muted(&(lead + &line));
        self.text("\n");
    }
}
