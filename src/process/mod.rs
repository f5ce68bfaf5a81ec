//! The one module that spawns processes.
//!
//! A child gets its own session and never our stdin, and its whole tree ends when its handle is dropped.
//! The two exceptions are in `foreground`.

mod capture;
pub mod foreground;
mod peer;
pub mod sandbox;
mod tree;

use std::ffi::OsStr;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

/// Describes a child; only this module spawns one.
pub use self::tree::Orphan;
pub use tokio::process::Command;

pub use self::capture::{Bounded, Output, output, output_with_input, stream};
pub use self::peer::JsonLines;
pub use self::tree::end_all;
use crate::error::{Code, Error, Result};

/// A command line for the platform's shell.
pub fn shell(line: &str) -> Command {
    #[cfg(unix)]
    let mut command = Command::new("/bin/sh");
    #[cfg(unix)]
    command.arg("-c").arg(line);
    #[cfg(windows)]
    let mut command = Command::new("cmd.exe");
    #[cfg(windows)]
    command.arg("/C").raw_arg(line);
    command
}

/// A program such as git, from the absolute part of PATH: a relative entry would let the project choose it.
pub fn installed(program: &str) -> Command {
    let (mut command, path) = (Command::new(program), std::env::var_os("PATH").unwrap_or_default());
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    command.envs(
        std::env::join_paths(folders)
            .ok()
            .filter(|path| !path.is_empty())
            .or(Some("/usr/bin".into()))
            .map(|path| ("PATH", path)),
    );
    // These are set inside a git hook, and would point git at another repository or index.
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(inherited);
    }
    command
}

/// The exit code, or 128 plus the signal as shells report it.
pub fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

struct Child {
    inner: tokio::process::Child,
    tree: tree::Tree,
}

impl Child {
    fn spawn(command: &mut Command, stdin: Stdio, orphan: Orphan) -> Result<Self> {
        tree::isolate(command, orphan);
        Self::spawn_as_is(command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    fn spawn_as_is(command: &mut Command) -> Result<Self> {
        let mark = tree::mark(command);
        let inner = command
            .spawn()
            .map_err(|cause| cannot_start(command.as_std().get_program(), &cause))?;
        Ok(Self { tree: tree::Tree::register(inner.id().unwrap_or_default(), mark), inner })
    }

    async fn exit_code(&mut self) -> i32 {
        let code = self.inner.wait().await.map_or(1, exit_code);
        self.tree.root_was_reaped();
        code
    }

    async fn exit_code_within(&mut self, patience: Duration) -> Option<i32> {
        tokio::time::timeout(patience, self.exit_code()).await.ok()
    }
}

fn cannot_start(program: &OsStr, cause: &std::io::Error) -> Error {
    Error::failed(Code::CannotStart, format!("cannot start {}: {cause}", program.display()))
        .hint("check that it is installed, executable and on PATH")
}
