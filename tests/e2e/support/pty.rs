//! A program on a pseudo-terminal, seen as its user would see it.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::BorrowedFd;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::termios::{Winsize, tcgetattr, tcsetwinsize};

use super::Signal;
use super::capture::Capture;
use super::command::Cmd;
use super::processes::{Watched, spawning};
use super::screen::Screen;

pub const ENTER: &str = "\r";
pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";
pub const ESC: &str = "\x1b";
pub const UP: &str = "\x1b[A";

/// Made by `Cmd::pty`. Dropping it kills the program.
pub struct Pty {
    child: Watched,
    master: Option<Arc<File>>,
    /// The raw bytes, for waits that must cost next to nothing.
    pub output: Capture,
    screen: Screen,
    /// How much of `output` the screen has seen.
    fed: usize,
    last_input: Input,
    first_modes: String,
    deadline: Duration,
}

/// Where the cursor's line started at the last Enter or Ctrl-C.
#[derive(Default)]
struct Input {
    row: usize,
    /// That line is a prompt with the input's echo, not output.
    at_prompt: bool,
}

impl Pty {
    pub(super) fn start(cmd: Cmd) -> Self {
        let mut builder = CommandBuilder::from_argv(cmd.argv);
        builder.env_clear();
        cmd.env.iter().for_each(|(name, value)| builder.env(name, value));
        builder.cwd(cmd.cwd);

        let _one_at_a_time = spawning();
        let pair = native_pty_system()
            .openpty(PtySize { rows: cmd.size.0, cols: cmd.size.1, ..PtySize::default() })
            .unwrap();
        // The crate's own writer types Ctrl-D when dropped, which would spoil a hang-up.
        // SAFETY: `pair` keeps the descriptor open while it is copied.
        let master = unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) }
            .try_clone_to_owned()
            .unwrap();
        rustix::io::ioctl_fionbio(&master, true).unwrap();
        let master = Arc::new(File::from(master));
        let first_modes = modes(&master);
        let child: Box<dyn Child> = pair.slave.spawn_command(builder).unwrap();
        Self {
            child: Watched::new(*child.downcast().unwrap()),
            output: Capture::of(Reader(Arc::downgrade(&master))),
            master: Some(master),
            screen: Screen::new(cmd.size),
            fed: 0,
            last_input: Input::default(),
            first_modes,
            deadline: cmd.deadline,
        }
    }

    /// Types `line` at the next prompt, waits for the one after, and returns what came between.
    #[track_caller]
    pub fn ask(&mut self, line: &str) -> String {
        self.wait_for_prompt();
        self.send_line(line);
        self.wait_for_prompt();
        let text = self.recent();
        text.rsplit_once('\n').map(|(answer, _prompt)| answer.into()).unwrap_or_default()
    }

    /// Waits for an open question that follows `shown`, and types `reply`.
    #[track_caller]
    pub fn answer(&mut self, shown: &str, reply: &str) {
        self.wait_until(&format!("a question after {shown:?}"), |pty| {
            pty.recent().contains(shown) && pty.screen().cursor_line().1.ends_with("] ")
        });
        self.send_line(reply);
    }

    /// Types `line` and Enter, at once.
    #[track_caller]
    pub fn send_line(&mut self, line: &str) {
        self.send(&format!("{line}{ENTER}"));
    }

    /// Pastes `text` between the markers of bracketed paste.
    #[track_caller]
    pub fn paste(&mut self, text: &str) {
        self.send(&format!("\x1b[200~{text}\x1b[201~"));
    }

    /// Types `keys`, at once.
    #[track_caller]
    pub fn send(&mut self, keys: &str) {
        if keys.contains(ENTER) || keys.contains(CTRL_C) {
            let (row, line) = self.screen().cursor_line();
            self.last_input = Input { row, at_prompt: line.contains("> ") };
        }
        let start = Instant::now();
        let mut rest = keys.as_bytes();
        while !rest.is_empty() {
            match rustix::io::write(self.master(), rest) {
                Ok(count) => rest = &rest[count..],
                Err(Errno::AGAIN) if start.elapsed() < self.deadline => {
                    pause_for(self.master(), PollFlags::OUT)
                }
                Err(error) => panic!("it is not reading its terminal: {error}\n{}", self.text()),
            }
        }
    }

    /// Waits for `text` in `recent`, so neither a prompt's echo nor an earlier turn can match.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(&format!("{text:?}"), |pty| pty.recent().contains(text));
    }

    /// Waits until the cursor stands after `> `, on a prompt that has not been used yet.
    #[track_caller]
    pub fn wait_for_prompt(&mut self) {
        self.wait_until("a prompt", |pty| {
            let (row, line) = pty.screen().cursor_line();
            line.ends_with("> ") && !(pty.last_input.at_prompt && row <= pty.last_input.row)
        });
    }

    /// Tries `holds` after each burst of output. `what` completes "gave up waiting for".
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        loop {
            let seen = self.output.len();
            if holds(self) {
                return;
            }
            let left = self.deadline.saturating_sub(start.elapsed());
            if left.is_zero() || !self.output.wait(left, |bytes| bytes.len() > seen) {
                let exit = self.child.wait(Duration::from_secs(1));
                panic!(
                    "gave up waiting for {what} (exit code: {exit:?})\n--- terminal\n{}",
                    self.text()
                );
            }
        }
    }

    /// The scrollback and the screen, as plain text with wrapped lines joined.
    pub fn text(&mut self) -> String {
        self.screen().text_from(0)
    }

    /// The part of `text` since the last Enter or Ctrl-C, less the prompt at which it was typed.
    pub fn recent(&mut self) -> String {
        self.screen();
        let text = self.screen.text_from(self.last_input.row);
        match self.last_input.at_prompt {
            true => text.split_once('\n').map(|(_prompt, rest)| rest.into()).unwrap_or_default(),
            false => text,
        }
    }

    /// The cursor's line, up to the cursor.
    pub fn before_cursor(&mut self) -> String {
        self.screen().cursor_line().1
    }

    /// Every byte that reached the terminal.
    pub fn raw(&self) -> Vec<u8> {
        self.output.bytes_from(0)
    }

    /// The screen now, for its cells, colours and modes.
    pub fn visible(&mut self) -> &vt100::Screen {
        self.screen().visible()
    }

    pub fn resize(&mut self, rows: u16, columns: u16) {
        self.screen().resize((rows, columns));
        tcsetwinsize(
            self.master(),
            Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 },
        )
        .unwrap();
    }

    /// Whether the terminal's modes, bracketed paste and cursor are as they were at the start.
    pub fn is_restored(&mut self) -> bool {
        modes(self.master()) == self.first_modes
            && !self.visible().bracketed_paste()
            && !self.visible().hide_cursor()
    }

    /// Closes the terminal, as a dropped connection does.
    pub fn hang_up(&mut self) {
        self.master = None;
    }

    pub fn pid(&self) -> u32 {
        self.child.pid
    }

    pub fn signal(&mut self, signal: Signal) {
        self.child.signal(signal);
    }

    /// Waits for the exit code: 128 plus the signal's number, if one killed it.
    #[track_caller]
    pub fn wait(&mut self) -> i32 {
        let Some(code) = self.child.wait(self.deadline) else {
            panic!("it did not exit\n--- terminal\n{}", self.text());
        };
        self.output.drain();
        code
    }

    fn master(&self) -> &File {
        self.master.as_ref().expect("the terminal was hung up")
    }

    fn screen(&mut self) -> &mut Screen {
        let fresh = self.output.bytes_from(self.fed);
        self.fed += fresh.len();
        self.screen.feed(&fresh);
        if fresh.windows(3).any(|bytes| bytes == b"\x1b[H") {
            self.last_input =
                Input { row: self.screen.top_row().min(self.last_input.row), at_prompt: false };
        }
        &mut self.screen
    }
}

fn modes(master: &File) -> String {
    let termios = tcgetattr(master).unwrap();
    format!("{:?}", (termios.input_modes, termios.output_modes, termios.local_modes))
}

fn pause_for(master: &File, ready: PollFlags) {
    let _retried_anyway =
        poll(&mut [PollFd::new(master, ready)], Some(&Timespec { tv_sec: 0, tv_nsec: 20_000_000 }));
}

/// Some programs wait for a terminal to say where its cursor is and what it is.
fn answer_queries(master: &File, output: &[u8]) {
    for sequence in output.split(|&byte| byte == 0x1b).skip(1) {
        let answer = match sequence {
            [b'[', b'6', b'n', ..] => "\x1b[1;1R",
            [b'[', b'c', ..] => "\x1b[?62c",
            _ => continue,
        };
        let _may_have_exited = rustix::io::write(master, answer.as_bytes());
    }
}

/// Reads the terminal without keeping it open.
struct Reader(Weak<File>);

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(master) = self.0.upgrade() {
            match rustix::io::read(&master, &mut *buffer) {
                Err(Errno::AGAIN) => pause_for(&master, PollFlags::IN),
                Err(error) => return Err(error.into()),
                Ok(count) => {
                    answer_queries(&master, &buffer[..count]);
                    return Ok(count);
                }
            }
        }
        Ok(0)
    }
}
