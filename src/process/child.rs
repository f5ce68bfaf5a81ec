//! A running child, whose whole tree ends when it is dropped.

use std::ffi::OsStr;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::process::Command;

use super::clock;
use super::tree::{self, Orphan, Tree, TreeMark};
use crate::error::{Code, Error, Result};

pub struct Child {
    pub inner: tokio::process::Child,
    pub tree: Tree,
    /// After `tree`, so that it is dropped last.
    _watchdog: Option<tokio::process::Child>,
}

impl Child {
    /// With the streams that the caller gave it, in our own session.
    pub fn spawn_as_is(command: &mut Command) -> Result<Self> {
        let mark = TreeMark::put_on(command);
        Self::start(command, mark, None)
    }

    /// In a session of its own, with stdout and stderr piped.
    pub fn spawn(command: &mut Command, stdin: Stdio) -> Result<Self> {
        let mark = isolate(command, stdin, Orphan::Signalled);
        Self::start(command, mark, None)
    }

    /// Like `spawn`. On Linux its tree also ends if Codexa is killed, at most `grace` later.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn spawn_watched(
        command: &mut Command,
        stdin: Stdio,
        orphan: Orphan,
        grace: Duration,
    ) -> Result<Self> {
        let mark = isolate(command, stdin, orphan);
        #[cfg(target_os = "linux")]
        let watchdog = tree::watchdog::start(mark, grace);
        #[cfg(not(target_os = "linux"))]
        let watchdog = None;
        Self::start(command, mark, watchdog)
    }

    fn start(
        command: &mut Command,
        mark: TreeMark,
        watchdog: Option<tokio::process::Child>,
    ) -> Result<Self> {
        let inner = launch(command)?;
        let tree = Tree::register(&inner, mark);
        Ok(Self { inner, tree, _watchdog: watchdog })
    }

    pub async fn exit_code(&mut self) -> i32 {
        let code = self.inner.wait().await.map_or(1, exit_code);
        self.tree.root_was_reaped();
        code
    }

    pub async fn exit_code_within(&mut self, patience: Duration) -> Option<i32> {
        clock::timeout(patience, self.exit_code()).await.ok()
    }
}

fn isolate(command: &mut Command, stdin: Stdio, orphan: Orphan) -> TreeMark {
    let mark = TreeMark::put_on(command);
    tree::isolate(command, mark, orphan);
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    mark
}

pub fn launch(command: &mut Command) -> Result<tokio::process::Child> {
    command.envs(crate::trace::variable());
    let _spawning = super::spawn_lock();
    command.spawn().map_err(|cause| cannot_start(command.as_std().get_program(), &cause))
}

fn cannot_start(program: &OsStr, cause: &std::io::Error) -> Error {
    Error::failed(Code::CannotStart, format!("cannot start {}: {cause}", program.display()))
        .hint("check that it is installed, executable and on PATH")
}

/// The exit code, or 128 plus the signal as shells report it.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
