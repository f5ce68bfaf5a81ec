//! Draws a fenced block: its lines at column 0, exactly as written, between two rules.

use super::canvas::Canvas;
use crate::term::style::highlight::Highlighter;
use crate::term::style::theme::Role;

/// Grammars can take quadratic time on one line, so a longer line streams without them.
const MAX_HIGHLIGHTED: usize = 1000;

#[derive(Default)]
pub struct CodeBlock {
    highlighter: Highlighter,
    line: String,
    /// The role for the rest of a line that was too long to hold.
    overflow: Option<Option<Role>>,
}

impl CodeBlock {
    /// `fence` is the opening line, marks included.
    pub fn open(fence: &str, canvas: &mut Canvas) -> CodeBlock {
        // Without colour, the fences are what tells code from prose.
        if canvas.theme.is_plain() {
            canvas.text(&format!("{fence}\n"));
            return CodeBlock::default();
        }
        let info = fence.trim_start_matches(['`', '~']).trim();
        canvas.rule(0, if info.is_empty() { "code" } else { info });
        CodeBlock { highlighter: Highlighter::new(info), ..CodeBlock::default() }
    }

    /// Takes the next character, newlines included.
    pub fn feed(&mut self, c: char, canvas: &mut Canvas) {
        self.line.push(c);
        if self.overflow.is_none() && self.line.len() > MAX_HIGHLIGHTED {
            self.overflow = Some(self.highlighter.long_line(&self.line));
        }
        let spans = match self.overflow {
            Some(role) => vec![(role, self.line.as_str())],
            None if c == '\n' => self.highlighter.spans(&self.line),
            None => return,
        };
        for (role, text) in spans {
            canvas.write(canvas.theme.style(role), text);
        }
        self.line.clear();
        if c == '\n' {
            self.overflow = None;
        }
    }

    /// `fence` is the closing line, which a block that was cut short does not have.
    pub fn close(self, fence: Option<&str>, canvas: &mut Canvas) {
        if !canvas.theme.is_plain() {
            canvas.rule(0, "");
        } else if let Some(fence) = fence {
            canvas.text(&format!("{fence}\n"));
        }
    }
}
