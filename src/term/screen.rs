//! The output streams, and the little that we must know about the cursor.

use std::io::{ErrorKind as IoKind, IsTerminal, Write};
use std::time::Duration;

use super::keyboard;
use crate::error::{Code, Error, ErrorKind, Result};
use crate::paths::env_text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    /// Stdout.
    Out,
    /// Stderr.
    Aside,
    /// The terminal, even when both of those are redirected.
    Prompt,
}

struct Stream {
    writer: Box<dyn Write>,
    is_terminal: bool,
    mid_line: bool,
}

pub struct Screen {
    /// No escape byte may be written.
    pub plain: bool,
    pub out_is_file: bool,
    streams: [Stream; 3],
    /// The three share one cursor where they are the terminal.
    terminal_mid_line: bool,
    status: Option<String>,
}

impl Screen {
    pub fn new(plain: bool) -> Self {
        let name = env_text("TERM");
        let dumb =
            name.as_deref().map_or(cfg!(unix), |name| ["dumb", "emacs", "cons25"].contains(&name));
        let stream =
            |writer: Box<dyn Write>, is_terminal| Stream { writer, is_terminal, mid_line: false };
        let (out, out_is_file) = unbuffered_stdout();
        let (out_is_terminal, aside_is_terminal) =
            (std::io::stdout().is_terminal(), std::io::stderr().is_terminal());
        let device = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
        let prompt = if out_is_terminal {
            stream(unbuffered_stdout().0, true)
        } else {
            let terminal = std::fs::OpenOptions::new().write(true).open(device);
            terminal.map_or_else(
                |_| stream(Box::new(std::io::stderr()), aside_is_terminal),
                |terminal| stream(Box::new(terminal), true),
            )
        };
        Self {
            plain: plain || (dumb && env_text("CODEXA_FORCE_VT").as_deref() != Some("1")),
            out_is_file,
            streams: [
                stream(out, out_is_terminal),
                stream(Box::new(std::io::stderr()), aside_is_terminal),
                prompt,
            ],
            terminal_mid_line: false,
            status: None,
        }
    }

    pub fn is_rich(&self) -> bool {
        !self.plain
    }

    pub fn is_terminal(&self, sink: Sink) -> bool {
        self.streams[sink as usize].is_terminal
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
        let writer = &mut self.streams[sink as usize].writer;
        let mut rest = text.as_bytes();
        let cause = loop {
            match writer.write(rest) {
                Ok(length) if length == rest.len() => return writer.flush().or(Ok(())),
                Ok(length) => rest = &rest[length..],
                // Some parents hand us a non-blocking pipe; a slow reader must still get every byte.
                Err(cause) if matches!(cause.kind(), IoKind::WouldBlock | IoKind::Interrupted) => {
                    std::thread::sleep(Duration::from_millis(5))
                }
                Err(cause) => break cause,
            }
        };
        if cause.kind() == IoKind::BrokenPipe || self.is_terminal(sink) {
            return Err(Error::new(
                ErrorKind::BrokenPipe,
                Code::BrokenPipe,
                "the reader closed the output",
            ));
        }
        Err(Error::io("write", "the output".as_ref(), &cause))
    }
}

/// Also says whether it is a regular file.
#[cfg(unix)]
fn unbuffered_stdout() -> (Box<dyn Write>, bool) {
    use std::os::fd::AsFd;
    match std::io::stdout().as_fd().try_clone_to_owned().map(std::fs::File::from) {
        Ok(file) => {
            let is_file = file.metadata().is_ok_and(|found| found.is_file());
            (Box::new(file), is_file)
        }
        Err(_) => (Box::new(std::io::sink()), false),
    }
}

/// The console needs the standard library's conversion to UTF-16.
#[cfg(windows)]
fn unbuffered_stdout() -> (Box<dyn Write>, bool) {
    (Box::new(std::io::stdout()), false)
}
