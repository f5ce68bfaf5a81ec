//! Draws each line according to its kind.

use nu_ansi_term::Style;

use super::blocks::{BlockPiece, LineKind};
use super::canvas::Canvas;
use super::code::CodeBlock;
use super::inline::Inline;
use super::table::Table;
use crate::term::style::theme::Role;

/// The longest line that is held in case it turns out to head a table.
const MAX_HEADER: usize = 2000;

/// What becomes of the characters of the current line.
enum LineState {
    Prose(Inline),
    Verbatim,
    Code,
    /// Kept to the end of the line.
    Held(LineKind, HeldLine),
}

#[derive(Default)]
struct HeldLine {
    margin: String,
    text: String,
}

/// What the lines so far have left open.
#[derive(Default)]
enum Open {
    #[default]
    Nothing,
    /// A row that heads a table only if a delimiter comes next.
    Header(HeldLine),
    Table(Table),
    /// A table that grew too large to hold. Its other rows are written plainly.
    LongTable,
    Code(CodeBlock),
}

pub struct MarkdownWriter {
    pub canvas: Canvas,
    line: LineState,
    open: Open,
}

impl MarkdownWriter {
    pub fn new(canvas: Canvas) -> MarkdownWriter {
        MarkdownWriter { canvas, line: LineState::Verbatim, open: Open::Nothing }
    }

    pub fn take(&mut self, piece: BlockPiece) {
        match piece {
            BlockPiece::Start(kind, margin) => self.line = self.start(kind, margin),
            BlockPiece::Text(c) => self.text(c),
            BlockPiece::End => match std::mem::replace(&mut self.line, LineState::Verbatim) {
                LineState::Prose(mut inline) => self.canvas.prose(&mut inline, None),
                LineState::Verbatim => self.canvas.text("\n"),
                LineState::Code => self.code('\n'),
                LineState::Held(kind, line) => self.held_line(kind, line),
            },
        }
    }

    /// Nothing is waiting to be drawn.
    pub fn is_idle(&self) -> bool {
        matches!(self.open, Open::Nothing)
    }

    /// Draws whatever is still open. `fence` is the line that closes a code block, if one does.
    pub fn close(&mut self, fence: Option<&str>) {
        match std::mem::take(&mut self.open) {
            Open::Nothing | Open::LongTable => {}
            Open::Header(line) => {
                let mut inline = self.release(&line);
                self.canvas.prose(&mut inline, None);
            }
            Open::Table(table) => table.draw(&mut self.canvas),
            Open::Code(code) => code.close(fence, &mut self.canvas),
        }
    }

    fn start(&mut self, kind: LineKind, margin: &str) -> LineState {
        let continues = match self.open {
            Open::Code(_) => matches!(kind, LineKind::Code | LineKind::FenceClose),
            _ => kind == LineKind::Row,
        };
        if !continues {
            self.close(None);
        }
        match kind {
            LineKind::Code => LineState::Code,
            LineKind::Indented => LineState::Verbatim,
            LineKind::Row if matches!(self.open, Open::LongTable) => {
                self.canvas.margin(margin);
                LineState::Verbatim
            }
            LineKind::Prose => {
                self.canvas.begin_prose(margin);
                LineState::Prose(Inline::new(Style::new()))
            }
            LineKind::Heading(level) => {
                self.canvas.begin_prose(margin);
                LineState::Prose(Inline::new(self.heading(level)))
            }
            _ => LineState::Held(kind, HeldLine { margin: margin.to_owned(), text: String::new() }),
        }
    }

    fn heading(&mut self, level: usize) -> Style {
        let heading = self.canvas.theme.style(Role::Heading);
        if self.canvas.theme.is_plain() {
            self.canvas.wrapped(heading, &("#".repeat(level) + " "));
            return heading;
        }
        match level {
            1 | 2 => heading.underline(),
            3 => heading,
            _ => heading.italic(),
        }
    }

    fn text(&mut self, c: char) {
        match &mut self.line {
            LineState::Prose(inline) => self.canvas.prose(inline, Some(c)),
            LineState::Verbatim => self.canvas.text(c.encode_utf8(&mut [0; 4])),
            LineState::Code => self.code(c),
            LineState::Held(_, line) => {
                line.text.push(c);
                match &self.open {
                    Open::Table(table) if table.has_room_for(&line.text) => {}
                    Open::Table(_) => {
                        let line = std::mem::take(line);
                        self.close(None);
                        self.canvas.margin(&line.margin);
                        self.canvas.text(&line.text);
                        self.open = Open::LongTable;
                        self.line = LineState::Verbatim;
                    }
                    _ if line.text.len() > MAX_HEADER => {
                        let line = std::mem::take(line);
                        self.close(None);
                        self.line = LineState::Prose(self.release(&line));
                    }
                    _ => {}
                }
            }
        }
    }

    fn code(&mut self, c: char) {
        if let Open::Code(code) = &mut self.open {
            code.feed(c, &mut self.canvas);
        }
    }

    fn held_line(&mut self, kind: LineKind, line: HeldLine) {
        match kind {
            LineKind::Row => self.row(line),
            LineKind::FenceClose => self.close(Some(&line.text)),
            LineKind::FenceOpen => {
                // A list item that starts with a fence keeps its mark, on a line of its own.
                if !line.margin.trim_matches([' ', '\t', '>']).is_empty() {
                    self.canvas.margin(line.margin.trim_end());
                    self.canvas.text("\n");
                }
                self.open = Open::Code(CodeBlock::open(&line.text, &mut self.canvas));
            }
            _ if self.canvas.plain => self.canvas.text(&(line.margin + &line.text + "\n")),
            _ => {
                self.canvas.margin(&line.margin);
                self.canvas.rule(line.margin.len(), "");
            }
        }
    }

    fn row(&mut self, line: HeldLine) {
        // A row with a list mark of its own starts something new.
        let same_block = |margin: &str| margin.trim_matches([' ', '\t', '>']).is_empty();
        match &mut self.open {
            Open::Table(table) if same_block(&line.margin) => return table.add(&line.text),
            Open::Header(header) if same_block(&header.margin) && same_block(&line.margin) => {
                if let Some(table) = Table::start(&header.margin, &header.text, &line.text) {
                    self.open = Open::Table(table);
                    return;
                }
            }
            _ => {}
        }
        self.close(None);
        self.open = Open::Header(line);
    }

    /// Draws a held line as the start of a line of prose.
    fn release(&mut self, line: &HeldLine) -> Inline {
        let mut inline = Inline::new(Style::new());
        self.canvas.begin_prose(&line.margin);
        line.text.chars().for_each(|c| self.canvas.prose(&mut inline, Some(c)));
        inline
    }
}
