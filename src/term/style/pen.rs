//! Writes styled text with an escape sequence only where the style changes.

use nu_ansi_term::Style;

#[derive(Default)]
pub struct Pen {
    current: Style,
}

impl Pen {
    /// No style outlives its line, so a pager or a trimmed scrollback shows each line right.
    pub fn write(&mut self, style: Style, text: &str, out: &mut String) {
        for c in text.chars() {
            self.put(style, c, out);
        }
    }

    pub fn put(&mut self, style: Style, c: char, out: &mut String) {
        let style = if c == '\n' { Style::new() } else { style };
        if style != self.current {
            self.lift(out);
            out.push_str(&style.prefix().to_string());
            self.current = style;
        }
        out.push(c);
    }

    /// Returns the terminal to its default style.
    pub fn lift(&mut self, out: &mut String) {
        out.push_str(&std::mem::take(&mut self.current).suffix().to_string());
    }
}
