//! One output stream. A slow reader gets every byte, but one that has stopped cannot keep work from ending.

use std::io::{self, ErrorKind as IoKind, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::{keyboard, signals};
use crate::error::{Code, Error, ErrorKind, Result};
use crate::session::Stop;

const POLL: Duration = Duration::from_millis(100);
/// After a stop, how long the reader gets to take the next byte.
const LAST_CHANCE: Duration = Duration::from_secs(1);

pub struct OutputStream {
    writer: os::Writer,
    pub is_terminal: bool,
    /// Since when the reader has taken nothing, counted only after a stop.
    stuck_since: Option<Instant>,
}

impl OutputStream {
    pub fn stdout() -> Self {
        Self::new(os::Writer::new(io::stdout()), io::stdout().is_terminal())
    }

    pub fn stderr() -> Self {
        Self::new(os::Writer::new(io::stderr()), io::stderr().is_terminal())
    }

    /// The terminal itself, whatever is redirected.
    pub fn terminal() -> Option<Self> {
        let device = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
        let terminal = std::fs::OpenOptions::new().write(true).open(device).ok()?;
        Some(Self::new(os::Writer::new(terminal), true))
    }

    fn new(writer: os::Writer, is_terminal: bool) -> Self {
        Self { writer, is_terminal, stuck_since: None }
    }

    pub fn is_file(&self) -> bool {
        self.writer.is_file()
    }

    /// Returns how many bytes it has sent. That is all of them, unless the reader takes none for `patience`.
    pub fn send(&mut self, bytes: &[u8], stop: &Stop, patience: Duration) -> Result<usize> {
        let mut rest = bytes;
        let mut full_since = None;
        while !rest.is_empty() && !signals::has_left() {
            match self.writer.write(rest) {
                Ok(length) => {
                    rest = &rest[length..];
                    self.stuck_since = None;
                    full_since = None;
                }
                Err(cause) if matches!(cause.kind(), IoKind::WouldBlock | IoKind::Interrupted) => {
                    if full_since.get_or_insert_with(Instant::now).elapsed() >= patience {
                        return Ok(bytes.len() - rest.len());
                    }
                    self.check_patience(stop)?;
                    self.writer.wait(POLL);
                }
                // A write can fail before the signal comes, also to a pipe whose reader has had it.
                Err(_)
                    if (self.is_terminal || keyboard::is_gone()) && signals::outlive_hangup() => {}
                Err(cause) if cause.kind() == IoKind::BrokenPipe || self.is_terminal => {
                    let message = "the reader closed the output";
                    return Err(Error::new(ErrorKind::BrokenPipe, Code::BrokenPipe, message));
                }
                Err(cause) => return Err(Error::io("write", "the output".as_ref(), &cause)),
            }
        }
        Ok(bytes.len())
    }

    fn check_patience(&mut self, stop: &Stop) -> Result<()> {
        if keyboard::read_ahead_for_interrupt() {
            stop.raise(Error::cancelled());
        }
        let reason = match stop.check() {
            Err(reason) => reason,
            Ok(()) if signals::exit_code().is_some() => Error::cancelled(),
            Ok(()) => {
                self.stuck_since = None;
                return Ok(());
            }
        };
        if self.is_terminal {
            keyboard::resume_output();
        }
        let since = self.stuck_since.get_or_insert_with(Instant::now);
        if since.elapsed() < LAST_CHANCE { Ok(()) } else { Err(reason) }
    }
}

#[cfg(unix)]
mod os {
    use std::fs::File;
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::fs::{Mode, OFlags};

    use super::{Duration, IoKind, Write, io};

    /// Its writes never block. Other programs share our descriptors, so those are not made non-blocking.
    pub enum Writer {
        RegularFile(File),
        /// A terminal, opened again for us alone.
        NonBlocking(File),
        /// It is asked first, and then given no more than it must have room for.
        Polled(File),
        Closed,
    }

    impl Writer {
        pub fn new(stream: impl AsFd) -> Self {
            let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
            if let Ok(name) = rustix::termios::ttyname(&stream, Vec::new())
                && let Ok(terminal) = rustix::fs::open(&name, flags, Mode::empty())
            {
                return Self::NonBlocking(terminal.into());
            }
            match stream.as_fd().try_clone_to_owned().map(File::from) {
                Ok(file) if file.metadata().is_ok_and(|found| found.is_file()) => {
                    Self::RegularFile(file)
                }
                Ok(file) => Self::Polled(file),
                Err(_) => Self::Closed,
            }
        }

        pub fn is_file(&self) -> bool {
            matches!(self, Self::RegularFile(_))
        }

        pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            match self {
                Self::RegularFile(file) | Self::NonBlocking(file) => file.write(bytes),
                Self::Polled(file) if has_room(file, Duration::ZERO) => {
                    file.write(&bytes[..bytes.len().min(libc::PIPE_BUF)])
                }
                Self::Polled(_) => Err(IoKind::WouldBlock.into()),
                Self::Closed => Ok(bytes.len()),
            }
        }

        pub fn wait(&self, limit: Duration) {
            if let Self::NonBlocking(file) | Self::Polled(file) = self {
                has_room(file, limit);
            }
        }
    }

    /// Also true when the reader has gone, which the write then reports.
    fn has_room(file: &File, limit: Duration) -> bool {
        let limit = Timespec::try_from(limit).unwrap_or_default();
        poll(&mut [PollFd::new(file, PollFlags::OUT)], Some(&limit)).is_ok_and(|ready| ready > 0)
    }
}

#[cfg(windows)]
mod os {
    use super::{Duration, Write, io};

    /// The console needs the standard library's conversion to UTF-16, whose writes block.
    pub struct Writer(Box<dyn Write>);

    impl Writer {
        pub fn new(stream: impl Write + 'static) -> Self {
            Self(Box::new(stream))
        }

        pub fn is_file(&self) -> bool {
            false
        }

        pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let length = self.0.write(bytes)?;
            self.0.flush()?;
            Ok(length)
        }

        pub fn wait(&self, limit: Duration) {
            std::thread::sleep(limit);
        }
    }
}
