//! Markdown styled as it streams. Output is only ever appended.
//!
//! Every stage takes one character at a time, so how the stream was split cannot matter.
//! `blocks` finds each line's kind, `writer` draws it, and `inline` styles its text.

mod blocks;
mod canvas;
mod cell;
mod code;
mod inline;
mod markup;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use super::pen::Pen;
use super::theme::Theme;
use super::wrap::Wrap;
use blocks::{BlockPiece, Blocks, LineKind};
use canvas::Canvas;
use writer::MarkdownWriter;

/// The writer of one message.
pub struct Markdown {
    blocks: Blocks,
    writer: MarkdownWriter,
    /// Bytes that were handed over before the writer drew them.
    ahead: usize,
}

impl Markdown {
    /// `plain` allows no escape byte and no decoration outside ASCII. With a `width` of 0, nothing wraps.
    pub fn new(theme: Theme, width: usize, plain: bool) -> Markdown {
        let canvas = Canvas {
            theme: if plain { Theme::plain() } else { theme },
            wrap: Wrap::new(width),
            plain,
            pen: Pen::default(),
            out: String::new(),
        };
        Markdown { blocks: Blocks::default(), writer: MarkdownWriter::new(canvas), ahead: 0 }
    }

    /// Appends what `text` makes certain. `text` has no control character but newline and tab.
    ///
    /// A style can stay open until the end of the line, so call `finish` before printing
    /// anything else in the middle of one.
    pub fn push(&mut self, text: &str, out: &mut String) {
        for c in text.chars() {
            self.blocks.feed(c, &mut |piece| self.writer.take(piece));
        }
        self.hand_over(out);
    }

    pub fn resize(&mut self, width: usize) {
        self.writer.canvas.wrap.width = width;
    }

    /// Something else has ended the row.
    pub fn note_cut(&mut self) {
        self.writer.canvas.wrap.note_cut();
    }

    /// What can be shown of a word that is still open.
    pub fn pause(&mut self) -> String {
        let Canvas { wrap, pen, .. } = &mut self.writer.canvas;
        let mut out = String::new();
        wrap.pause(&mut |style, c| pen.put(style, c, &mut out));
        out
    }

    /// Appends all that was held back, and leaves the terminal unstyled at the start of a line.
    pub fn finish(&mut self, out: &mut String) {
        std::mem::take(&mut self.blocks).finish(&mut |piece| self.writer.take(piece));
        self.writer.close(None);
        self.hand_over(out);
    }

    fn hand_over(&mut self, out: &mut String) {
        let mut drawn = std::mem::take(&mut self.writer.canvas.out);
        // A leading number looks the same in prose and in a list, so it need not wait.
        let early = if self.writer.is_idle() { self.blocks.held_number() } else { "" };
        drawn.push_str(early);
        let repeated = self.ahead.min(drawn.len());
        out.push_str(&drawn[repeated..]);
        self.ahead = self.ahead - repeated + early.len();
    }
}

/// The contents of each fenced block as the screen shows them, each line with its newline.
pub fn code_blocks(markdown: &str) -> Vec<String> {
    let mut found: Vec<String> = Vec::new();
    let mut in_code = false;
    let mut collect = |piece: BlockPiece| match (piece, found.last_mut()) {
        (BlockPiece::Start(kind, _), _) => {
            in_code = kind == LineKind::Code;
            if kind == LineKind::FenceOpen {
                found.push(String::new());
            }
        }
        (BlockPiece::Text(c), Some(block)) if in_code => block.push(c),
        (BlockPiece::End, Some(block)) if in_code => block.push('\n'),
        _ => {}
    };
    let mut blocks = Blocks::default();
    for c in markdown.lines().flat_map(|line| line.chars().chain(['\n'])) {
        blocks.feed(c, &mut collect);
    }
    found
}
