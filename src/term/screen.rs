//! The output streams, and the little that we must know about the cursor.

use super::keyboard;
use super::output::OutputStream;
use crate::error::Result;
use crate::paths::env_text;
use crate::session::Stop;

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
    streams: [ScreenStream; 3],
    /// The three share one cursor where they are the terminal.
    terminal_mid_line: bool,
    status: Option<String>,
}

impl Screen {
    pub fn new(plain: bool) -> Self {
        let name = env_text("TERM");
        let dumb =
            name.as_deref().map_or(cfg!(unix), |name| ["dumb", "emacs", "cons25"].contains(&name));
        let out = OutputStream::stdout();
        let prompt = if out.is_terminal {
            OutputStream::stdout()
        } else {
            OutputStream::terminal().unwrap_or_else(OutputStream::stderr)
        };
        Self {
            plain: plain || (dumb && env_text("CODEXA_FORCE_VT").as_deref() != Some("1")),
            out_is_file: out.is_file(),
            stop: Stop::default(),
            streams: [out, OutputStream::stderr(), prompt]
                .map(|output| ScreenStream { output, mid_line: false }),
            terminal_mid_line: false,
            status: None,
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
            self.terminal_mid_line
        } else {
            self.streams[sink as usize].mid_line
        }
    }

    pub fn write(&mut self, sink: Sink, text: &str) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let mid_line = !text.trim_end_matches("\x1b[0m").ends_with('\n');
        if self.is_terminal(sink) {
            self.hide_status();
            self.terminal_mid_line = mid_line;
        }
        self.streams[sink as usize].mid_line = mid_line;
        self.send(sink, text)
    }

    pub fn end_line(&mut self, sink: Sink) -> Result<()> {
        if self.is_mid_line(sink) { self.write(sink, "\n") } else { Ok(()) }
    }

    pub fn note_line_ended(&mut self) {
        self.terminal_mid_line = false;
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

    /// Whether a status line would disturb nothing. A pipe's reader may write to this terminal at any time.
    pub fn can_show_status(&self) -> bool {
        let alone = self.is_terminal(Sink::Out) || self.out_is_file;
        self.is_rich() && alone && self.is_terminal(Sink::Aside) && !self.terminal_mid_line
    }

    /// `line` must fit on one row.
    pub fn show_status(&mut self, line: String) {
        if self.can_show_status() && self.status.as_ref() != Some(&line) {
            self.control(&format!("\r{line}\x1b[K"));
            self.status = Some(line);
            keyboard::note_status(true);
        }
    }

    pub fn hide_status(&mut self) {
        if self.status.take().is_some() {
            self.control("\r\x1b[K");
            keyboard::note_status(false);
        }
    }

    fn send(&mut self, sink: Sink, text: &str) -> Result<()> {
        self.streams[sink as usize].output.send(text.as_bytes(), &self.stop)
    }

    /// Whole lines, for a stdout that is no terminal.
    pub fn write_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.end_line(Sink::Out)?;
        self.streams[Sink::Out as usize].output.send(bytes, &self.stop)
    }
}
