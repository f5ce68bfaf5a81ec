//! Running a program in a world: to its end, in the background or on a terminal.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::capture::Capture;
use super::processes::{Watched, spawning};
use super::{PATIENCE, Pty, Signal};

/// Made by `World::codexa`, `World::sh` and `World::command`.
#[derive(Clone)]
#[must_use]
pub struct Cmd {
    pub(super) argv: Vec<OsString>,
    pub(super) env: BTreeMap<OsString, OsString>,
    pub(super) cwd: PathBuf,
    pub(super) size: (u16, u16),
    pub(super) deadline: Duration,
    stdin: Stdin,
}

#[derive(Clone)]
enum Stdin {
    Null,
    Bytes(Vec<u8>),
    Open,
}

impl Cmd {
    pub(super) fn new(program: &OsStr, env: BTreeMap<OsString, OsString>, cwd: PathBuf) -> Self {
        Self {
            argv: vec![program.into()],
            env,
            cwd,
            size: (40, 120),
            deadline: PATIENCE,
            stdin: Stdin::Null,
        }
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.argv.extend(args.iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.into(), value.as_ref().into());
        self
    }

    pub fn env_remove(mut self, name: &str) -> Self {
        self.env.remove(OsStr::new(name));
        self
    }

    /// Relative to the workspace, which is the default.
    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.cwd.push(folder);
        self
    }

    /// Pipes `bytes` in and closes the pipe. The default stdin is `/dev/null`.
    pub fn stdin(self, bytes: impl AsRef<[u8]>) -> Self {
        Self { stdin: Stdin::Bytes(bytes.as_ref().into()), ..self }
    }

    /// A pipe that stays open, and silent but for `Running::write`.
    pub fn open_stdin(self) -> Self {
        Self { stdin: Stdin::Open, ..self }
    }

    /// Replaces `PATIENCE` for each wait on this program.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// The default is `xterm-256color`.
    pub fn term(self, name: &str) -> Self {
        self.env("TERM", name)
    }

    /// The size for `pty`; the default is 40 rows of 120 columns. Zero is allowed.
    pub fn size(self, rows: u16, columns: u16) -> Self {
        Self { size: (rows, columns), ..self }
    }

    /// Starts it on a new terminal, which is its stdin, stdout and stderr.
    pub fn pty(self) -> Pty {
        Pty::start(self)
    }

    #[track_caller]
    pub fn run(self) -> Output {
        self.spawn().wait()
    }

    /// Starts it with pipes, in a session of its own with no terminal.
    #[track_caller]
    pub fn spawn(self) -> Running {
        let mut command = Command::new(&self.argv[0]);
        command.args(&self.argv[1..]).env_clear().envs(&self.env).current_dir(&self.cwd);
        command.stdin(if matches!(self.stdin, Stdin::Null) {
            Stdio::null()
        } else {
            Stdio::piped()
        });
        // SAFETY: `setsid` is a bare system call, which is safe between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        let started = {
            let _one_at_a_time = spawning();
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
        };
        let mut child =
            started.unwrap_or_else(|error| panic!("cannot start {:?}: {error}", self.argv));
        let mut stdin = child.stdin.take();
        if let Stdin::Bytes(bytes) = self.stdin {
            let mut pipe = stdin.take().unwrap();
            std::thread::spawn(move || pipe.write_all(&bytes));
        }
        Running {
            argv: format!("{:?}", self.argv),
            stdin,
            stdout: Capture::of(child.stdout.take().unwrap()),
            stderr: Capture::of(child.stderr.take().unwrap()),
            child: Watched::new(child),
            deadline: self.deadline,
        }
    }
}

/// A program in the background. Dropping it kills it.
pub struct Running {
    argv: String,
    child: Watched,
    stdin: Option<ChildStdin>,
    pub stdout: Capture,
    stderr: Capture,
    deadline: Duration,
}

impl Running {
    pub fn signal(&mut self, signal: Signal) {
        self.child.signal(signal);
    }

    #[track_caller]
    pub fn write(&mut self, text: &str) {
        let written =
            self.stdin.as_mut().expect("start it with open_stdin").write_all(text.as_bytes());
        assert!(written.is_ok(), "it closed its stdin\n{}", self.so_far(-1));
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// What it has printed so far.
    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    #[track_caller]
    pub fn wait_for_stdout(&self, text: &str) {
        self.wait_for(&self.stdout, text);
    }

    #[track_caller]
    pub fn wait_for_stderr(&self, text: &str) {
        self.wait_for(&self.stderr, text);
    }

    #[track_caller]
    fn wait_for(&self, stream: &Capture, text: &str) {
        let seen =
            stream.wait(self.deadline, |bytes| String::from_utf8_lossy(bytes).contains(text));
        assert!(seen, "it never printed {text:?}\n{}", self.so_far(-1));
    }

    /// Waits for it to exit. An open stdin stays open meanwhile.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        let Some(code) = self.child.wait(self.deadline) else {
            panic!("still running after {:?}\n{}", self.deadline, self.so_far(-1));
        };
        self.stdout.drain();
        self.stderr.drain();
        self.so_far(code)
    }

    fn so_far(&self, code: i32) -> Output {
        Output { argv: self.argv.clone(), code, stdout: self.stdout(), stderr: self.stderr.text() }
    }
}

/// How a program ended. The assertions chain, and show all of this when they fail.
#[derive(Clone, Debug)]
pub struct Output {
    argv: String,
    /// 128 plus the signal's number, if one killed it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit code {code}\n{self}");
        self
    }

    /// Asserts that stdout contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "expected {text:?} on stdout\n{self}");
        self
    }

    /// Asserts that stderr contains `text`.
    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} on stderr\n{self}");
        self
    }

    /// Stdout as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("stdout is not JSON: {error}\n{self}"))
    }

    /// Stdout as one JSON value to a line.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        let lines = self.stdout.lines().map(serde_json::from_str).collect::<Result<_, _>>();
        lines.unwrap_or_else(|error| panic!("a line of stdout is not JSON: {error}\n{self}"))
    }

    /// The `result` event that ends a turn under `--json`.
    #[track_caller]
    pub fn result(&self) -> Value {
        let last = self.json_lines().pop().filter(|event| event["type"] == "result");
        last.unwrap_or_else(|| panic!("the last line is not a result\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { argv, code, stdout, stderr } = self;
        write!(
            out,
            "--- {argv:.500} gave {code}\n--- stdout\n{stdout:.20000}\n--- stderr\n{stderr:.20000}"
        )
    }
}
