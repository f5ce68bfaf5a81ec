//! A long-lived child that we talk to over its stdin and stdout.

use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::task::JoinHandle;

use super::child::{Child, exit_code};
use super::{Bounded, Command, Orphan, TreeMark, timeout};
use crate::error::{Code, Error, Result};
use crate::text;
use crate::trace::Trace;

/// How long it gets to save its state and exit by itself, if Codexa is killed.
const ORPHAN_GRACE: Duration = Duration::from_secs(5);

/// The process, with its stderr drained. Dropping it kills its tree.
pub struct Peer {
    child: Child,
    stderr: Arc<Mutex<Bounded>>,
    stderr_reader: JoinHandle<()>,
    /// Taken when the exit is recorded.
    trace: Option<Trace>,
}

impl Peer {
    pub fn spawn(
        command: &mut Command,
        orphan: Orphan,
        trace: Trace,
    ) -> Result<(Self, ChildStdin, ChildStdout)> {
        trace.start(command.as_std());
        let mut child = Child::spawn_watched(command, Stdio::piped(), orphan, ORPHAN_GRACE)
            .inspect_err(|error| trace.error(&error.message))?;
        let stdin = child.inner.stdin.take().expect("it was piped");
        let stdout = child.inner.stdout.take().expect("it was piped");
        let pipe = child.inner.stderr.take().expect("it was piped");
        let stderr = Arc::new(Mutex::new(Bounded::new(16 << 10)));
        let stderr_reader = tokio::spawn(read_stderr(pipe, Arc::clone(&stderr), trace.clone()));
        Ok((Self { child, stderr, stderr_reader, trace: Some(trace) }, stdin, stdout))
    }

    pub fn mark(&self) -> TreeMark {
        self.child.tree.mark()
    }

    pub fn is_running(&mut self) -> bool {
        let running = matches!(self.child.inner.try_wait(), Ok(None));
        if !running {
            self.child.tree.root_was_reaped();
        }
        running
    }

    /// Completes when the process has exited, even if a grandchild keeps its pipes open.
    pub async fn exited(&mut self) {
        self.child.exit_code().await;
    }

    /// The error for a process that stopped answering: its exit status and the end of its stderr.
    pub async fn death(&mut self, name: &str) -> Error {
        let how = match self.child.exit_code_within(Duration::from_secs(1)).await {
            Some(code) => format!("exited with status {code}"),
            None => "closed its output".to_owned(),
        };
        // A killed agent leaves its commands running.
        self.child.tree.kill();
        if !self.stderr_reader.is_finished() {
            let _ = timeout(Duration::from_millis(200), &mut self.stderr_reader).await;
        }
        self.record_exit();
        let stderr =
            text::clean(&self.stderr.lock().unwrap_or_else(PoisonError::into_inner).text());
        let stderr = text::redact(stderr.trim());
        let words = if stderr.is_empty() {
            " and printed no error".to_owned()
        } else {
            format!(": {}", text::tail(&stderr, 1500))
        };
        Error::failed(Code::AgentExited, format!("{name} {how}{words}"))
            .hint("the next prompt restarts it with the conversation; `codexa doctor` checks the installation")
    }

    /// Waits `before_signal` for it to exit by itself, asks it to stop, and kills what is left two seconds later.
    pub async fn stop(mut self, before_signal: Duration) {
        if self.child.exit_code_within(before_signal).await.is_none() {
            self.terminate().await;
        }
    }

    pub async fn terminate(&mut self) {
        self.child.tree.terminate_root();
        self.child.exit_code_within(Duration::from_secs(2)).await;
    }

    fn record_exit(&mut self) {
        let Some(trace) = self.trace.take() else { return };
        let status = self.child.inner.try_wait().ok().flatten();
        if status.is_some() {
            self.child.tree.root_was_reaped();
        }
        trace.exit(status.map(exit_code));
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.record_exit();
    }
}

async fn read_stderr(mut pipe: ChildStderr, kept: Arc<Mutex<Bounded>>, trace: Trace) {
    let mut buffer = vec![0; 4096];
    let mut decoder = text::StreamDecoder::default();
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        kept.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..length]);
        trace.stderr(&decoder.push(&buffer[..length]));
    }
}
