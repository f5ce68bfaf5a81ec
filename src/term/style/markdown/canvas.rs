//! Where a message is drawn, and the decoration that suits the terminal.

use nu_ansi_term::Style;
use unicode_width::UnicodeWidthStr;

use super::inline::Inline;
use crate::term::style::pen::Pen;
use crate::term::style::theme::{Role, Theme};

/// Rules stay short, so that they survive a narrower window and cost few bytes.
const RULE_WIDTH: usize = 40;

pub struct Canvas {
    pub theme: Theme,
    pub width: usize,
    /// Decoration is ASCII only.
    pub plain: bool,
    pub pen: Pen,
    /// What is drawn and not yet handed over.
    pub out: String,
}

impl Canvas {
    pub fn write(&mut self, style: Style, text: &str) {
        self.pen.write(style, text, &mut self.out);
    }

    pub fn text(&mut self, text: &str) {
        self.write(Style::new(), text);
    }

    pub fn muted(&mut self, text: &str) {
        self.write(self.theme.style(Role::Muted), text);
    }

    /// Draws the next character of a line of prose; `None` ends the line.
    pub fn prose(&mut self, inline: &mut Inline, next: Option<char>) {
        let mut sink = |style, text: &str| self.pen.write(style, text, &mut self.out);
        match next {
            Some(c) => inline.feed(c, &self.theme, &mut sink),
            None => {
                inline.finish(&self.theme, &mut sink);
                self.text("\n");
            }
        }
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
        let length = self.width.min(RULE_WIDTH).saturating_sub(start).max(3);
        let lead = if label.is_empty() { String::new() } else { format!("── {label} ") };
        let line = "─".repeat(length.saturating_sub(lead.width()));
        self.muted(&(lead + &line));
        self.text("\n");
    }
}
