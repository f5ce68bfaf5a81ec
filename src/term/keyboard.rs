//! The terminal's modes: taking them over to read keys, and giving them back on every exit.

use std::sync::atomic::{AtomicBool, Ordering};

pub use os::{Keyboard, columns, pending_bytes, read_ahead_for_interrupt, resume_output};

static PASTE_MODE: AtomicBool = AtomicBool::new(false);
static STATUS_SHOWN: AtomicBool = AtomicBool::new(false);
static TITLE_SAVED: AtomicBool = AtomicBool::new(false);

pub fn note_status(shown: bool) {
    STATUS_SHOWN.store(shown, Ordering::Relaxed);
}

/// Returns whether the user's own title has yet to be saved.
pub fn claim_title() -> bool {
    !TITLE_SAVED.swap(true, Ordering::Relaxed)
}

pub fn enable_bracketed_paste() {
    PASTE_MODE.store(true, Ordering::Relaxed);
    os::write_to_terminal("\x1b[?2004h");
}

fn disable_bracketed_paste() {
    if PASTE_MODE.swap(false, Ordering::Relaxed) {
        os::write_to_terminal("\x1b[?2004l");
    }
}

/// Undoes all that we did to the terminal. Any thread may call it, at any time.
pub fn restore() {
    if STATUS_SHOWN.swap(false, Ordering::Relaxed) {
        os::write_to_terminal("\r\x1b[K");
    }
    if TITLE_SAVED.swap(false, Ordering::Relaxed) {
        os::write_to_terminal("\x1b[0m\x1b[23;0t");
    }
    disable_bracketed_paste();
    os::restore_modes();
}

#[cfg(unix)]
mod os {
    use std::io::{Stdin, stdin};
    use std::os::unix::fs::OpenOptionsExt;
    use std::sync::{Mutex, PoisonError};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{
        self, Action, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios,
    };
    use tokio::io::Interest;
    use tokio::io::unix::AsyncFd;

    static USERS_MODES: Mutex<Option<Termios>> = Mutex::new(None);
    /// What was typed while a write waited. `Keyboard` returns it first.
    static READ_AHEAD: Mutex<Vec<u8>> = Mutex::new(Vec::new());

    const CTRL_C: u8 = 0x03;
    const ESCAPE: u8 = 0x1b;

    fn is_taken() -> bool {
        USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    /// For a write that waits, when nothing else reads keys. Returns whether Esc or Ctrl-C has just been typed.
    pub fn read_ahead_for_interrupt() -> bool {
        let typed = if is_taken() { read_stdin().unwrap_or_default() } else { Vec::new() };
        READ_AHEAD.lock().unwrap_or_else(PoisonError::into_inner).extend(&typed);
        typed.contains(&CTRL_C) || typed.last() == Some(&ESCAPE)
    }

    /// Ends a pause by Ctrl-S, as the terminal's own Ctrl-C does.
    pub fn resume_output() {
        if is_taken() {
            // Linux resumes only what `tcflow` itself has stopped.
            let _ = termios::tcflow(stdin(), Action::OOff);
            let _ = termios::tcflow(stdin(), Action::OOn);
        }
    }

    /// `None` if nothing has been typed.
    fn read_stdin() -> Option<Vec<u8>> {
        if !is_readable(0) {
            return None;
        }
        let mut buffer = vec![0; 8192];
        let length = rustix::io::read(stdin(), &mut buffer).unwrap_or(0);
        buffer.truncate(length);
        Some(buffer)
    }

    pub fn restore_modes() {
        if let Some(modes) = USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &modes);
        }
    }

    pub fn write_to_terminal(sequence: &str) {
        // Non-blocking, so that a stopped terminal cannot hold up an exit.
        let flags = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
        match std::fs::OpenOptions::new().write(true).custom_flags(flags).open("/dev/tty") {
            Ok(terminal) => drop(rustix::io::write(terminal, sequence.as_bytes())),
            Err(_) => drop(rustix::io::write(stdin(), sequence.as_bytes())),
        }
    }

    /// 0 when unknown.
    pub fn columns() -> usize {
        let size = termios::tcgetwinsize(std::io::stdout())
            .or_else(|_| termios::tcgetwinsize(std::io::stderr()));
        size.map_or(0, |size| size.ws_col.into())
    }

    /// How much typed input is unread, after waiting up to `milliseconds` for some.
    pub fn pending_bytes(milliseconds: i64) -> u64 {
        is_readable(milliseconds);
        rustix::io::ioctl_fionread(stdin()).unwrap_or(0)
    }

    fn is_readable(milliseconds: i64) -> bool {
        let timeout = Timespec { tv_sec: 0, tv_nsec: milliseconds * 1_000_000 };
        poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], Some(&timeout))
            .is_ok_and(|ready| ready > 0)
    }

    /// While it lives, keys come to us one by one, unechoed. Output is processed as usual.
    pub struct Keyboard {
        stdin: AsyncFd<Stdin>,
        /// Whether the terminal echoed before. Emacs shows what is typed by itself.
        pub echoes: bool,
    }

    impl Keyboard {
        pub const READS_DURING_TURNS: bool = true;

        /// `None` without a terminal, or in a background job.
        pub fn take() -> Option<Self> {
            let users = termios::tcgetattr(stdin()).ok()?;
            if termios::tcgetpgrp(stdin())
                .is_ok_and(|foreground| foreground != rustix::process::getpgrp())
            {
                return None;
            }
            let keyboard = Self {
                // SAFETY: stdin stays open, and the same, for as long as we run.
                stdin: unsafe { AsyncFd::register_with_interest(stdin(), Interest::READABLE) }
                    .ok()?,
                echoes: users.local_modes.contains(LocalModes::ECHO),
            };
            let mut ours = users.clone();
            ours.local_modes -=
                LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN;
            ours.input_modes -= InputModes::ICRNL;
            ours.special_codes[SpecialCodeIndex::VMIN] = 1;
            ours.special_codes[SpecialCodeIndex::VTIME] = 0;
            USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(users);
            termios::tcsetattr(stdin(), OptionalActions::Now, &ours).ok()?;
            Some(keyboard)
        }

        /// What has been typed, without waiting. Empty at the end of input.
        pub fn read_ready(&mut self) -> Option<Vec<u8>> {
            let earlier =
                std::mem::take(&mut *READ_AHEAD.lock().unwrap_or_else(PoisonError::into_inner));
            if earlier.is_empty() { read_stdin() } else { Some(earlier) }
        }

        /// Safe to cancel. Stdin stays blocking, since its flags are shared with the user's shell.
        pub async fn read(&mut self) -> Vec<u8> {
            loop {
                if let Some(bytes) = self.read_ready() {
                    return bytes;
                }
                match self.stdin.readable().await {
                    Ok(mut ready) => ready.clear_ready(),
                    Err(_) => return Vec::new(),
                }
            }
        }

        /// Stops the job as Ctrl-Z would. Returns when it is continued.
        pub fn suspend() {
            let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
        }
    }

    impl Drop for Keyboard {
        fn drop(&mut self) {
            super::disable_bracketed_paste();
            restore_modes();
        }
    }
}

/// The console stays in line mode: it edits and echoes by itself, and keeps type-ahead for the next prompt.
#[cfg(windows)]
mod os {
    use std::io::{BufRead, IsTerminal, Write, stdin};

    pub fn restore_modes() {}

    pub fn read_ahead_for_interrupt() -> bool {
        false
    }

    pub fn resume_output() {}

    pub fn write_to_terminal(sequence: &str) {
        let _ = std::io::stderr().write_all(sequence.as_bytes());
    }

    pub fn columns() -> usize {
        rustyline::DefaultEditor::new()
            .ok()
            .and_then(|mut editor| editor.dimensions())
            .map_or(0, |(columns, _)| columns.into())
    }

    pub fn pending_bytes(_: i64) -> u64 {
        0
    }

    pub struct Keyboard {
        reading: Option<tokio::task::JoinHandle<Vec<u8>>>,
        pub echoes: bool,
    }

    impl Keyboard {
        pub const READS_DURING_TURNS: bool = false;

        pub fn take() -> Option<Self> {
            stdin().is_terminal().then_some(Self { reading: None, echoes: false })
        }

        pub fn read_ready(&mut self) -> Option<Vec<u8>> {
            None
        }

        pub async fn read(&mut self) -> Vec<u8> {
            let read_line = || {
                let mut line = Vec::new();
                let _ = stdin().lock().read_until(b'\n', &mut line);
                line
            };
            let line =
                self.reading.get_or_insert_with(|| tokio::task::spawn_blocking(read_line)).await;
            self.reading = None;
            line.unwrap_or_default()
        }

        pub fn suspend() {}
    }
}
