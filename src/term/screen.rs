//! The output streams, and the little that we must know about the cursor.

use std::time::Duration;

use unicode_width::UnicodeWidthStr;

use super::backlog::Backlog;
use super::footer::{Drawing, Footer};
use super::keyboard;
use super::output::OutputStream;
use crate::error::Result;
use crate::paths::env_text;
use crate::session::Stop;
use crate::text;

/// A longer line is taken not to fit one row, whatever its styles take.
const MAX_ROW_BYTES: usize = 4096;
/// A terminal that takes nothing for this long may be a dead connection.
const STALL: Duration = Duration::from_millis(500);
const RESET: &str = "\x1b[0m";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    /// Stdout.
    Out,
    /// Stderr.
    Aside,
    /// The terminal, even when both of those are redirected.
    Prompt,
}

struct ScreenStream {
    output: OutputStream,
    mid_line: bool,
}

pub struct Screen {
    /// No escape byte may be written.
    pub plain: bool,
    pub out_is_file: bool,
    /// That of the work in progress.
    pub stop: Stop,
    /// Whether a stalled terminal is left behind, and not waited for.
    runs_ahead: bool,
    backlog: Backlog,
    streams: [ScreenStream; 3],
    /// The terminal's unfinished line, which the three share where they are the terminal.
    /// Under a footer it is transient too, and is written for good once it ends.
    open_line: String,
    /// With what erases it.
    footer: Option<(Footer, String)>,
}

pub fn is_named_dumb() -> bool {
    let is_dumb =
        |name: String| ["dumb", "emacs", "cons25"].contains(&name.to_lowercase().as_str());
    env_text("TERM").map_or(cfg!(unix), is_dumb)
}

impl Screen {
    pub fn new(plain: bool) -> Self {
        let out = OutputStream::stdout();
        let prompt = if out.is_terminal {
            OutputStream::stdout()
        } else {
            OutputStream::terminal().unwrap_or_else(OutputStream::stderr)
        };
        Self {
            plain: plain
                || (is_named_dumb() && env_text("CODEXA_FORCE_VT").as_deref() != Some("1")),
            out_is_file: out.is_file(),
            stop: Stop::default(),
            runs_ahead: false,
            backlog: Backlog::default(),
            streams: [out, OutputStream::stderr(), prompt]
                .map(|output| ScreenStream { output, mid_line: false }),
            open_line: String::new(),
            footer: None,
        }
    }

    pub fn is_rich(&self) -> bool {
        !self.plain
    }

    pub fn is_terminal(&self, sink: Sink) -> bool {
        self.streams[sink as usize].output.is_terminal
    }

    pub fn width(&self) -> usize {
        keyboard::columns()
    }

    pub fn is_mid_line(&self, sink: Sink) -> bool {
        if self.is_terminal(sink) {
            !self.open_line.trim_end_matches(RESET).is_empty()
        } else {
            self.streams[sink as usize].mid_line
        }
    }

    pub fn write(&mut self, sink: Sink, text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        if !self.is_terminal(sink) {
            self.streams[sink as usize].mid_line = !text.trim_end_matches(RESET).ends_with('\n');
            return self.send(sink, text);
        }
        let (finished, rest) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
        if let Some((footer, mut erase)) = self.footer.take_if(|(footer, _)| footer.stays) {
            if !finished.is_empty() {
                erase += &(std::mem::take(&mut self.open_line) + finished);
            }
            self.open_line += rest;
            let drawn = erase + &self.draw(footer);
            return self.send(sink, &drawn);
        }
        self.hide_footer();
        if !finished.is_empty() {
            self.open_line.clear();
        }
        if self.open_line.len() <= MAX_ROW_BYTES {
            self.open_line += rest;
        }
        self.send(sink, text)
    }

    pub fn end_line(&mut self, sink: Sink) -> Result<()> {
        if !self.is_mid_line(sink) {
            return Ok(());
        }
        let last_style = self.open_line.rfind('\x1b').map(|at| &self.open_line[at..]);
        let is_styled =
            self.is_terminal(sink) && last_style.is_some_and(|style| !style.starts_with(RESET));
        self.write(sink, &format!("{}\n", if is_styled { RESET } else { "" }))
    }

    pub fn end_terminal_line(&mut self) {
        let _ = self.end_line(Sink::Prompt);
    }

    pub fn note_line_ended(&mut self) {
        self.open_line.clear();
    }

    /// Writes `text` on lines of its own.
    pub fn line(&mut self, sink: Sink, text: &str) -> Result<()> {
        self.end_line(sink)?;
        if text.ends_with('\n') {
            self.write(sink, text)
        } else {
            self.write(sink, &format!("{text}\n"))
        }
    }

    /// Someone else has written to the terminal, and may not have ended their line.
    pub fn regain_line_start(&mut self) {
        let width = self.width();
        if self.is_rich() && width > 0 && self.is_terminal(Sink::Out) {
            // A row of spaces wraps only if the cursor was not at the margin.
            self.control(&format!("{}\r\x1b[K", " ".repeat(width)));
        }
    }

    /// A sequence that prints nothing.
    pub fn control(&mut self, sequence: &str) {
        let _ = self.send(Sink::Prompt, sequence);
    }

    /// Whether a footer would disturb nothing. A pipe's reader may write to this terminal at any time.
    pub fn can_show_footer(&self) -> bool {
        (self.is_terminal(Sink::Out) || self.out_is_file) && self.is_terminal(Sink::Aside)
    }

    pub fn show_footer(&mut self, footer: Footer) {
        let is_shown = self.footer.as_ref().is_some_and(|(shown, _)| *shown == footer);
        if is_shown {
            return;
        }
        if !footer.stays && self.is_mid_line(Sink::Prompt) {
            return self.hide_footer();
        }
        let erase = match self.footer.take() {
            Some((_, erase)) => erase,
            None if self.open_row().is_some() => "\r\x1b[K".to_owned(),
            None => {
                self.end_terminal_line();
                String::new()
            }
        };
        let drawn = erase + &self.draw(footer);
        self.control(&drawn);
    }

    pub fn hide_footer(&mut self) {
        if let Some((_, erase)) = self.footer.take() {
            self.control(&(erase + &self.open_line));
            keyboard::note_status(false);
        }
    }

    /// Returns what draws it.
    fn draw(&mut self, footer: Footer) -> String {
        let Drawing { draw, erase } = if self.plain {
            footer.without_escapes()
        } else {
            footer.with_escapes(self.open_row())
        };
        keyboard::note_status(!self.plain);
        self.footer = Some((footer, erase));
        draw
    }

    /// The unfinished line, if it can be drawn again in one row.
    fn open_row(&self) -> Option<&str> {
        let line = self.open_line.as_str();
        let width = || text::clean(line).replace('\t', "        ").width();
        let fits = line.len() <= MAX_ROW_BYTES && width() < keyboard::usable_columns();
        (self.is_rich() && self.is_mid_line(Sink::Prompt) && fits).then_some(line)
    }

    fn send(&mut self, sink: Sink, text: &str) -> Result<()> {
        self.send_bytes(sink, text.as_bytes())
    }

    fn send_bytes(&mut self, sink: Sink, bytes: &[u8]) -> Result<()> {
        self.catch_up()?;
        let may_wait = !self.runs_ahead || !self.is_terminal(sink);
        let patience = if may_wait { Duration::MAX } else { STALL };
        let sent = if may_wait || !self.is_behind() {
            self.streams[sink as usize].output.send(bytes, &self.stop, patience)?
        } else {
            0
        };
        if sent < bytes.len() {
            self.backlog.push(sink, &bytes[sent..]);
        }
        Ok(())
    }

    /// From here until `wait_again`, a terminal that has stalled holds nothing up.
    pub fn run_ahead(&mut self) {
        self.runs_ahead = true;
    }

    /// The next write first waits for the terminal to take all that it has missed.
    pub fn wait_again(&mut self) {
        self.runs_ahead = false;
        if self.is_behind() && self.stop.check().is_err() {
            keyboard::resume_output();
        }
    }

    pub fn is_behind(&self) -> bool {
        !self.backlog.is_empty()
    }

    pub fn catch_up(&mut self) -> Result<()> {
        let patience = if self.runs_ahead { Duration::ZERO } else { Duration::MAX };
        let Self { backlog, streams, stop, .. } = self;
        backlog.drain(|sink, bytes| streams[sink as usize].output.send(bytes, stop, patience))
    }

    /// Whole lines, for a stdout that is no terminal.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.end_line(Sink::Out)?;
        self.send_bytes(Sink::Out, bytes)
    }
}
