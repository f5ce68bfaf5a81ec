//! The two kinds of child that are not isolated and supervised: one that borrows the terminal, and a detached run.

use std::process::Stdio;

use super::child::{self, Child};
use super::{Command, capture, tree};
use crate::error::Result;

/// Runs a command on our terminal, with the streams that the caller gave it. What it leaves in the background lives on.
pub async fn run(command: &mut Command) -> Result<i32> {
    finish(command, |_| {}).await
}

/// Like `run`, with stdout and stderr passed to `sink`.
pub async fn tee(command: &mut Command, sink: impl FnMut(&[u8])) -> Result<i32> {
    finish(command.stdout(Stdio::piped()).stderr(Stdio::piped()), sink).await
}

async fn finish(command: &mut Command, mut sink: impl FnMut(&[u8])) -> Result<i32> {
    let mut child = Child::spawn_as_is(command)?;
    let code = capture::drain(&mut child, |_, bytes| sink(bytes)).await;
    child.tree.release();
    Ok(code)
}

/// Starts a command that outlives us and our terminal, with the streams that the caller gave it.
pub fn detach(command: &mut Command) -> Result<tokio::process::Child> {
    tree::detach(command);
    child::launch(command)
}

/// Asks a detached child to clean up and end.
pub fn terminate(child: &tokio::process::Child) {
    if let Some(pid) = child.id() {
        tree::terminate(pid);
    }
}
