//! The terminal's modes: taking them over to read keys, and giving them back on every exit.

use std::sync::atomic::{AtomicBool, Ordering};

pub use os::{
    Keyboard, has_input_within, is_gone, is_in_background, read_ahead_for_interrupt, resume_output,
    wait_for_foreground,
};

/// Bracketed paste, and xterm's `modifyOtherKeys`, without which Shift-Enter is a plain Enter.
const KEY_MODES_ON: &str = "\x1b[?2004h\x1b[>4;1m";
const KEY_MODES_OFF: &str = "\x1b[?2004l\x1b[>4m";
const USUAL_COLUMNS: usize = 80;

static KEY_MODES: AtomicBool = AtomicBool::new(false);
static STATUS_SHOWN: AtomicBool = AtomicBool::new(false);
static TITLE_SAVED: AtomicBool = AtomicBool::new(false);

/// 0 when unknown.
pub fn columns() -> usize {
    os::size().0
}

/// 0 when unknown.
pub fn rows() -> usize {
    os::size().1
}

/// Never 0.
pub fn usable_columns() -> usize {
    match columns() {
        0 => USUAL_COLUMNS,
        told => told,
    }
}

pub fn note_status(shown: bool) {
    STATUS_SHOWN.store(shown, Ordering::Relaxed);
}

/// Returns whether the user's own title has yet to be saved.
pub fn claim_title() -> bool {
    !TITLE_SAVED.swap(true, Ordering::Relaxed)
}

pub fn enable_key_modes() {
    KEY_MODES.store(true, Ordering::Relaxed);
    os::write_to_terminal(KEY_MODES_ON);
}

fn disable_key_modes() {
    if KEY_MODES.swap(false, Ordering::Relaxed) {
        os::write_to_terminal(KEY_MODES_OFF);
    }
}

/// After a stop that we did not see coming, the user's shell has set its own modes.
#[cfg(unix)]
pub fn set_modes_again() {
    if !is_in_background() && os::set_our_modes().is_some() && KEY_MODES.load(Ordering::Relaxed) {
        os::write_to_terminal(KEY_MODES_ON);
    }
}

/// Undoes all that we did to the terminal. Any thread may call it, at any time.
pub fn restore() {
    if STATUS_SHOWN.swap(false, Ordering::Relaxed) {
        os::write_to_terminal("\r\x1b[J");
    }
    if TITLE_SAVED.swap(false, Ordering::Relaxed) {
        os::write_to_terminal("\x1b[0m\x1b[23;0t");
    }
    disable_key_modes();
    os::restore_modes();
}

/// Restores the terminal, and writes a last line to it, even if it has stopped taking output.
pub fn say_farewell(line: &str) {
    os::make_room();
    restore();
    os::write_to_terminal(line);
}

#[cfg(unix)]
mod os {
    use std::io::stdin;
    use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
    use std::os::unix::fs::OpenOptionsExt;
    use std::sync::{Mutex, OnceLock, PoisonError};
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::termios::{
        self, Action, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios,
    };
    use tokio::io::Interest;
    use tokio::io::unix::AsyncFd;

    use crate::term::keys::{self, Keypress};

    static USERS_MODES: Mutex<Option<Termios>> = Mutex::new(None);
    /// What was typed while a write waited. `Keyboard` returns it first.
    static READ_AHEAD: Mutex<Vec<u8>> = Mutex::new(Vec::new());

    fn is_taken() -> bool {
        USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    /// For a write that waits, when nothing else reads keys. Returns whether Esc or Ctrl-C has just been typed.
    pub fn read_ahead_for_interrupt() -> bool {
        let typed = if is_taken() { read_stdin().unwrap_or_default() } else { Vec::new() };
        READ_AHEAD.lock().unwrap_or_else(PoisonError::into_inner).extend(&typed);
        keys::decode(&typed).iter().any(Keypress::stops_work)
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
        if !has_input_within(Duration::ZERO) {
            return None;
        }
        let mut buffer = vec![0; 8192];
        let length = rustix::io::read(stdin(), &mut buffer).unwrap_or(0);
        buffer.truncate(length);
        Some(buffer)
    }

    pub fn restore_modes() {
        if let Some(modes) = USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner).take() {
            let _ = termios::tcsetattr(terminal(), OptionalActions::Now, &modes);
        }
    }

    pub fn write_to_terminal(sequence: &str) {
        // Non-blocking, so that a stopped terminal cannot hold up an exit.
        let flags = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
        match std::fs::OpenOptions::new().write(true).custom_flags(flags).open("/dev/tty") {
            Ok(opened) => drop(rustix::io::write(opened, sequence.as_bytes())),
            Err(_) => drop(rustix::io::write(terminal(), sequence.as_bytes())),
        }
    }

    /// Drops what a full terminal has yet to show.
    pub fn make_room() {
        let now = Timespec::default();
        if poll(&mut [PollFd::new(&terminal(), PollFlags::OUT)], Some(&now)) == Ok(0)
            && !is_in_background()
        {
            let _ = termios::tcflush(terminal(), termios::QueueSelector::OFlush);
        }
    }

    pub fn is_gone() -> bool {
        termios::tcgetattr(terminal()).is_err()
    }

    /// Columns and rows.
    pub fn size() -> (usize, usize) {
        let size = termios::tcgetwinsize(std::io::stdout())
            .or_else(|_| termios::tcgetwinsize(std::io::stderr()));
        size.map_or((0, 0), |size| (size.ws_col.into(), size.ws_row.into()))
    }

    pub fn has_input_within(wait: Duration) -> bool {
        let timeout = Timespec::try_from(wait).unwrap_or_default();
        poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], Some(&timeout))
            .is_ok_and(|ready| ready > 0)
    }

    pub fn is_in_background() -> bool {
        let foreground =
            termios::tcgetpgrp(terminal()).or_else(|_| termios::tcgetpgrp(std::io::stderr()));
        foreground.is_ok_and(|foreground| foreground != rustix::process::getpgrp())
    }

    /// The system stops a background job that makes this call, until `fg`.
    pub fn wait_for_foreground() {
        let _ = rustix::io::retry_on_intr(|| termios::tcdrain(stdin()));
    }

    /// `None` unless the keyboard is taken.
    pub fn set_our_modes() -> Option<()> {
        let users = USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner);
        let mut ours = users.clone()?;
        ours.local_modes -=
            LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN;
        ours.input_modes -= InputModes::ICRNL;
        ours.special_codes[SpecialCodeIndex::VMIN] = 1;
        ours.special_codes[SpecialCodeIndex::VTIME] = 0;
        termios::tcsetattr(terminal(), OptionalActions::Now, &ours).ok()
    }

    /// Stdin as it was at the first call. While rustyline reads, stdin itself is another terminal.
    fn terminal() -> BorrowedFd<'static> {
        static TERMINAL: OnceLock<Option<OwnedFd>> = OnceLock::new();
        let copy = TERMINAL.get_or_init(|| stdin().as_fd().try_clone_to_owned().ok());
        copy.as_ref().map_or(rustix::stdio::stdin(), AsFd::as_fd)
    }

    /// While it lives, keys come to us one by one, unechoed. Output is processed as usual.
    pub struct Keyboard {
        terminal: AsyncFd<BorrowedFd<'static>>,
        /// Whether the terminal echoed before. Emacs shows what is typed by itself.
        pub echoes: bool,
    }

    impl Keyboard {
        pub const READS_DURING_TURNS: bool = true;

        /// `None` without a terminal, or in a background job.
        pub fn take() -> Option<Self> {
            let users = termios::tcgetattr(terminal()).ok()?;
            if is_in_background() {
                return None;
            }
            let keyboard = Self {
                // SAFETY: the descriptor stays open, and the same, for as long as we run.
                terminal: unsafe {
                    AsyncFd::register_with_interest(terminal(), Interest::READABLE)
                }
                .ok()?,
                echoes: users.local_modes.contains(LocalModes::ECHO),
            };
            USERS_MODES.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(users);
            set_our_modes()?;
            // Until now, the terminal has turned each Enter into a line feed.
            let earlier = read_stdin().unwrap_or_default().into_iter();
            let earlier = earlier.map(|byte| if byte == b'\n' { b'\r' } else { byte });
            READ_AHEAD.lock().unwrap_or_else(PoisonError::into_inner).extend(earlier);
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
                match self.terminal.readable().await {
                    Ok(mut ready) => ready.clear_ready(),
                    Err(_) => return Vec::new(),
                }
            }
        }

        /// Stops the job as Ctrl-Z would. Returns when it is continued.
        pub fn suspend() {
            let _no_child_starts = crate::process::spawn_lock();
            let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
        }
    }

    impl Drop for Keyboard {
        fn drop(&mut self) {
            super::disable_key_modes();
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

    pub fn make_room() {}

    pub fn is_gone() -> bool {
        false
    }

    pub fn write_to_terminal(sequence: &str) {
        let _ = std::io::stderr().write_all(sequence.as_bytes());
    }

    pub fn size() -> (usize, usize) {
        rustyline::DefaultEditor::new()
            .ok()
            .and_then(|mut editor| editor.dimensions())
            .map_or((0, 0), |(columns, rows)| (columns.into(), rows.into()))
    }

    pub fn has_input_within(_: std::time::Duration) -> bool {
        false
    }

    pub fn is_in_background() -> bool {
        false
    }

    pub fn wait_for_foreground() {}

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
