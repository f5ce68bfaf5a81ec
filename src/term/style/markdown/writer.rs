//! Draws each line according to its kind.

use nu_ansi_term::Style;

use super::blocks::{LineKind, Piece};
use super::canvas::Canvas;
use super::code::CodeBlock;
use super::inline::Inline;
use super::table::Table;
use crate::term::style::theme::Role;

/// The longest line that is held in case it turns out to head a table.
const MAX_HEADER: usize = 2000;

/// What becomes of the characters of the current line.
enum Line {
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

pub struct Writer {
    pub canvas: Canvas,
    line: Line,
    open: Open,
}

impl Writer {
    pub fn new(canvas: Canvas) -> Writer {
        Writer { canvas, line: Line::Verbatim, open: Open::Nothing }
    }

    pub fn take(&mut self, piece: Piece) {
        match piece {
            Piece::Start(kind, margin) => self.line = self.start(kind, margin),
            Piece::Text(c) => self.text(c),
            Piece::End => match std::mem::replace(&mut self.line, Line::Verbatim) {
                Line::Prose(mut inline) => self.canvas.prose(&mut inline, None),
                Line::Verbatim => self.canvas.text("\n"),
                Line::Code => self.code('\n'),
                Line::Held(kind, line) => self.held_line(kind, line),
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

    fn start(&mut self, kind: LineKind, margin: &str) -> Line {
        let continues = match self.open {
            Open::Code(_) => matches!(kind, LineKind::Code | LineKind::FenceClose),
            _ => kind == LineKind::Row,
        };
        if !continues {
            self.close(None);
        }
        match kind {
            LineKind::Code => Line::Code,
            LineKind::Indented => Line::Verbatim,
            LineKind::Row if matches!(self.open, Open::LongTable) => {
                self.canvas.margin(margin);
                Line::Verbatim
            }
            LineKind::Prose => {
                self.canvas.margin(margin);
                Line::Prose(Inline::new(Style::new()))
            }
            LineKind::Heading(level) => {
                self.canvas.margin(margin);
                Line::Prose(Inline::new(self.heading(level)))
            }
            _ => Line::Held(kind, HeldLine { margin: margin.to_owned(), text: String::new() }),
        }
    }

    fn heading(&mut self, level: usize) -> Style {
        let heading = self.canvas.theme.style(Role::Heading);
        if self.canvas.theme.is_plain() {
            self.canvas.text(&("#".repeat(level) + " "));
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
            Line::Prose(inline) => self.canvas.prose(inline, Some(c)),
            Line::Verbatim => self.canvas.text(c.encode_utf8(&mut [0; 4])),
            Line::Code => self.code(c),
            Line::Held(_, line) => {
                line.text.push(c);
                match &self.open {
                    Open::Table(table) if table.has_room_for(&line.text) => {}
                    Open::Table(_) => {
                        let line = std::mem::take(line);
                        self.close(None);
                        self.canvas.margin(&line.margin);
                        self.canvas.text(&line.text);
                        self.open = Open::LongTable;
                        self.line = Line::Verbatim;
                    }
                    _ if line.text.len() > MAX_HEADER => {
                        let line = std::mem::take(line);
                        self.close(None);
                        self.line = Line::Prose(self.release(&line));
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
        self.canvas.margin(&line.margin);
        line.text.chars().for_each(|c| self.canvas.prose(&mut inline, Some(c)));
        inline
    }
}
