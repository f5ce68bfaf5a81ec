//! Styles the text of one line as it arrives.

use nu_ansi_term::Style;

use super::markup::{Markup, Scanner, literal};
use crate::term::style::theme::{Role, Theme};
use crate::term::style::wrap::Spaces;

/// How much text an opening mark holds back before it is taken to be an ordinary character.
const MAX_HELD: usize = 400;

/// Receives styled text.
pub type StyledSink<'a> = &'a mut dyn FnMut(Style, &str, Spaces);

/// Whether more of the line can come.
#[derive(Clone, Copy, PartialEq)]
enum LineEnd {
    Open,
    Ended,
}

pub struct Inline {
    base: Style,
    held: String,
    before: char,
    /// This word has a bare backslash, so it is a path or a pattern and has no escapes.
    in_path: bool,
    /// Where marks stay in the text, whether a backtick has opened code.
    in_code: bool,
}

impl Inline {
    pub fn new(base: Style) -> Inline {
        Inline { base, held: String::new(), before: ' ', in_path: false, in_code: false }
    }

    /// Styles a text that is all there.
    pub fn render(text: &str, base: Style, theme: &Theme, sink: StyledSink) {
        let mut inline = Inline::new(base);
        for c in text.chars() {
            inline.held.push(c);
            if inline.held.len() > MAX_HELD {
                inline.write_decided(LineEnd::Open, theme, sink);
            }
        }
        inline.finish(theme, sink);
    }

    pub fn feed(&mut self, c: char, theme: &Theme, sink: StyledSink) {
        self.held.push(c);
        self.write_decided(LineEnd::Open, theme, sink);
    }

    pub fn finish(&mut self, theme: &Theme, sink: StyledSink) {
        self.write_decided(LineEnd::Ended, theme, sink);
    }

    fn write_decided(&mut self, input: LineEnd, theme: &Theme, sink: StyledSink) {
        // With no styles to stand for them, the marks carry the meaning and stay.
        if theme.is_plain() {
            for c in self.held.chars() {
                self.in_code ^= c == '`' && self.before != '`';
                self.before = c;
                let spaces = if self.in_code { Spaces::Hold } else { Spaces::Break };
                sink(self.base, c.encode_utf8(&mut [0; 4]), spaces);
            }
            return self.held.clear();
        }
        let mut text = self.held.as_str();
        while !text.is_empty() {
            let (markup, rest) = match (Scanner {
                before: self.before,
                ended: input == LineEnd::Ended,
            })
            .scan(text)
            {
                Ok((Markup::Escaped(_), _)) if self.in_path || self.before == ':' => literal(text),
                Ok(found) => found,
                Err(_) if text.len() > MAX_HELD => literal(text),
                Err(_) => break,
            };
            self.before = text[..text.len() - rest.len()].chars().next_back().unwrap_or(' ');
            self.in_path = self.before == '\\' || (self.in_path && !self.before.is_whitespace());
            write(markup, self.base, theme, sink);
            text = rest;
        }
        self.held.drain(..self.held.len() - text.len());
    }
}

fn write(markup: Markup, base: Style, theme: &Theme, sink: StyledSink) {
    let tinted = |role| {
        let Style { foreground, is_dimmed, .. } = theme.style(role);
        Style { foreground, is_dimmed, ..base }
    };
    match markup {
        Markup::Literal(text) | Markup::Escaped(text) => sink(base, text, Spaces::Break),
        Markup::Code(code) => sink(tinted(Role::Command), code, Spaces::Hold),
        Markup::Emphasis(mark, count, text) => {
            let style = match (mark, count) {
                ('~', _) => base.strikethrough(),
                (_, 1) => base.italic(),
                (_, 2) => base.bold(),
                _ => base.bold().italic(),
            };
            Inline::render(text, style, theme, sink);
        }
        Markup::Link(label, address) if label.trim_matches('`') == address => {
            sink(tinted(Role::Info).underline(), address, Spaces::Break);
        }
        Markup::Link(label, address) => {
            Inline::render(label, tinted(Role::Info).underline(), theme, sink);
            sink(theme.style(Role::Muted), &format!(" ({address})"), Spaces::Break);
        }
    }
}
