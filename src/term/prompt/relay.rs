//! rustyline reads its keys from a private pseudo-terminal, which our own decoder feeds.
//!
//! On the real one it would type the ends of sequences that it does not know, take each line of an unmarked
//! paste as an input, and wait for ever for a paste's end mark. It still draws on the real one.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, OptionalActions};

use crate::term::keys::{self, KeyDecoder, Keypress};
use crate::term::signals;

const POLL: Duration = Duration::from_millis(100);

pub struct Relay {
    master: OwnedFd,
    slave: OwnedFd,
}

/// While it lives, stdin is the private terminal and stdout is the real one.
struct Redirection {
    terminal: OwnedFd,
    modes: termios::Termios,
    users_stdout: Option<OwnedFd>,
}

impl Redirection {
    fn to(slave: &OwnedFd) -> io::Result<Self> {
        let terminal = io::stdin().as_fd().try_clone_to_owned()?;
        let modes = termios::tcgetattr(&terminal)?;
        let mut redirection = Self { terminal, modes, users_stdout: None };
        if !io::stdout().is_terminal() {
            redirection.users_stdout = Some(io::stdout().as_fd().try_clone_to_owned()?);
            rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/tty")?)?;
        }
        // Ctrl-S searches the history here.
        let mut ours = redirection.modes.clone();
        ours.input_modes -= InputModes::IXON;
        termios::tcsetattr(&redirection.terminal, OptionalActions::Now, &ours)?;
        rustix::stdio::dup2_stdin(slave)?;
        Ok(redirection)
    }
}

impl Drop for Redirection {
    fn drop(&mut self) {
        let _ = termios::tcsetattr(&self.terminal, OptionalActions::Now, &self.modes);
        let _ = rustix::stdio::dup2_stdin(&self.terminal);
        if let Some(stdout) = &self.users_stdout {
            let _ = rustix::stdio::dup2_stdout(stdout);
        }
    }
}

impl Relay {
    pub fn open() -> io::Result<Self> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&master, true)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, Vec::new())?, flags, Mode::empty())?;
        let mut modes = termios::tcgetattr(&slave)?;
        modes.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        Ok(Self { master, slave })
    }

    /// rustyline looks at stdin and stdout when an editor is made.
    pub fn prepare<T>(&self, make: impl FnOnce() -> T) -> io::Result<T> {
        let _redirection = Redirection::to(&self.slave)?;
        Ok(make())
    }

    /// Passes keys on for as long as `read` runs. Those that it did not take stay in `decoder`.
    /// `when_quiet` is called now and then while no key comes.
    pub fn serve<T>(
        &self,
        decoder: &mut KeyDecoder,
        when_quiet: Option<impl FnMut() + Send>,
        read: impl FnOnce() -> T,
    ) -> io::Result<T> {
        let redirection = Redirection::to(&self.slave)?;
        let (done, finish) = io::pipe()?;
        let mut feed =
            Feed { relay: self, terminal: &redirection.terminal, done, unsent: Vec::new() };
        let result = std::thread::scope(|scope| {
            scope.spawn(|| feed.run(decoder, when_quiet));
            let result = read();
            drop(finish);
            result
        });
        let mut unread = Vec::new();
        while is_ready(&mut [PollFd::new(&self.slave, PollFlags::IN)], Some(Duration::ZERO)) {
            unread.extend(read_some(&self.slave).ok_or(io::ErrorKind::UnexpectedEof)?);
        }
        unread.append(&mut feed.unsent);
        for key in keys::decode(&unread).into_iter().rev() {
            decoder.keys.push_front(key);
        }
        Ok(result)
    }
}

struct Feed<'a> {
    relay: &'a Relay,
    terminal: &'a OwnedFd,
    /// It closes when rustyline has returned.
    done: PipeReader,
    unsent: Vec<u8>,
}

impl Feed<'_> {
    fn run(&mut self, decoder: &mut KeyDecoder, mut when_quiet: Option<impl FnMut()>) {
        while !self.is_done(Duration::ZERO) {
            if let Some(key) = decoder.keys.pop_front() {
                self.send(&key);
                continue;
            }
            let mut watched =
                [PollFd::new(self.terminal, PollFlags::IN), PollFd::new(&self.done, PollFlags::IN)];
            let patience = decoder.patience();
            if !is_ready(&mut watched, patience.or(when_quiet.is_some().then_some(POLL))) {
                match &mut when_quiet {
                    Some(call) if patience.is_none() => call(),
                    _ => decoder.pause(),
                }
            } else if !watched[0].revents().is_empty() {
                match read_some(self.terminal) {
                    Some(bytes) => decoder.push(&bytes),
                    None => {
                        signals::note_hangup();
                        self.send(&keys::INTERRUPT);
                    }
                }
            }
        }
    }

    fn send(&mut self, key: &Keypress) {
        let bytes = keys::spell(key);
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            match rustix::io::write(&self.relay.master, rest) {
                Ok(length) => rest = &rest[length..],
                Err(Errno::AGAIN | Errno::INTR) if !self.is_done(Duration::ZERO) => {
                    is_ready(&mut [PollFd::new(&self.relay.master, PollFlags::OUT)], Some(POLL));
                }
                Err(_) => return self.unsent.extend(rest),
            }
        }
        // rustyline reads ahead, and would keep the keys that are meant for the turn.
        if super::may_end_reading(key) {
            let is_unread = || rustix::io::ioctl_fionread(&self.relay.slave).is_ok_and(|n| n > 0);
            while !self.is_done(POLL) && is_unread() {}
        }
    }

    fn is_done(&self, wait: Duration) -> bool {
        is_ready(&mut [PollFd::new(&self.done, PollFlags::IN)], Some(wait))
    }
}

fn is_ready(watched: &mut [PollFd], wait: Option<Duration>) -> bool {
    let wait = wait.and_then(|wait| Timespec::try_from(wait).ok());
    rustix::io::retry_on_intr(|| poll(watched, wait.as_ref())).is_ok_and(|ready| ready > 0)
}

/// `None` when the terminal has gone.
fn read_some(terminal: &OwnedFd) -> Option<Vec<u8>> {
    let mut buffer = [0; 4096];
    let length = rustix::io::retry_on_intr(|| rustix::io::read(terminal, &mut buffer)).ok()?;
    (length > 0).then(|| buffer[..length].to_vec())
}
