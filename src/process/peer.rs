//! A long-lived child that we talk to over its stdin and stdout.

use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

use super::{Bounded, Child, Command, Orphan};
use crate::error::{Code, Error, Result};
use crate::text;

/// The longest protocol message.
pub const MAX_LINE: usize = 64 << 20;

/// The process, with its stderr drained. Dropping it kills its tree.
pub struct Peer {
    child: Child,
    stderr: Arc<Mutex<Bounded>>,
    stderr_reader: JoinHandle<()>,
}

impl Peer {
    fn spawn(command: &mut Command, orphan: Orphan) -> Result<(Self, ChildStdin, ChildStdout)> {
        let mut child = Child::spawn(command, Stdio::piped(), orphan)?;
        let pipes =
            (child.inner.stdin.take(), child.inner.stdout.take(), child.inner.stderr.take());
        let (Some(stdin), Some(stdout), Some(mut pipe)) = pipes else {
            unreachable!("all three were piped")
        };
        let stderr = Arc::new(Mutex::new(Bounded::new(16 << 10)));
        let kept = Arc::clone(&stderr);
        let stderr_reader = tokio::spawn(async move {
            let mut buffer = vec![0; 4096];
            while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
                kept.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..length]);
            }
        });
        Ok((Self { child, stderr, stderr_reader }, stdin, stdout))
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

    /// The error for a process that stopped answering: its exit status and last words.
    pub async fn death(&mut self, name: &str) -> Error {
        let how = match self.child.exit_code_within(Duration::from_secs(1)).await {
            Some(code) => format!("exited with status {code}"),
            None => "closed its output".to_owned(),
        };
        // A killed agent leaves its commands running.
        self.child.tree.kill();
        if !self.stderr_reader.is_finished() {
            let _ = tokio::time::timeout(Duration::from_millis(200), &mut self.stderr_reader).await;
        }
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
}

/// One JSON value per line, both ways. Tasks do the reading and writing, so neither side can block the other.
pub struct JsonLines {
    pub peer: Peer,
    name: String,
    outgoing: mpsc::UnboundedSender<Value>,
    incoming: mpsc::Receiver<std::result::Result<Value, TooLong>>,
}

struct TooLong;

impl JsonLines {
    /// `name` is what errors call the program.
    pub fn spawn(name: &str, command: &mut Command) -> Result<Self> {
        Self::spawn_as(name, command, Orphan::Signalled)
    }

    pub fn spawn_as(name: &str, command: &mut Command, orphan: Orphan) -> Result<Self> {
        let (peer, mut stdin, stdout) = Peer::spawn(command, orphan)?;
        let (outgoing, mut to_write) = mpsc::unbounded_channel::<Value>();
        tokio::spawn(async move {
            while let Some(message) = to_write.recv().await {
                if stdin.write_all(format!("{message}\n").as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        let (read, incoming) = mpsc::channel(256);
        tokio::spawn(async move {
            let mut lines = FramedRead::new(
                stdout,
                AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE),
            );
            while let Some(line) = lines.next().await {
                let message =
                    match line.map(|line| serde_json::from_str(&String::from_utf8_lossy(&line))) {
                        Ok(Ok(message)) => Ok(message),
                        // Launchers and version managers print notices among the messages.
                        Ok(Err(_)) => continue,
                        Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => Err(TooLong),
                        Err(AnyDelimiterCodecError::Io(_)) => break,
                    };
                if read.send(message).await.is_err() {
                    break;
                }
            }
        });
        Ok(Self { peer, name: name.to_owned(), outgoing, incoming })
    }

    /// Queues a message. If the process is gone, `next` reports it.
    pub fn send(&self, message: Value) {
        let _ = self.outgoing.send(message);
    }

    /// The next message. Safe to cancel. After an error the process is of no more use.
    pub async fn next(&mut self) -> Result<Value> {
        let message = tokio::select! {
            biased;
            message = self.incoming.recv() => message,
            () = self.peer.exited() => tokio::time::timeout(Duration::from_millis(200), self.incoming.recv()).await.ok().flatten(),
        };
        match message {
            Some(Ok(message)) => Ok(message),
            Some(Err(TooLong)) => {
                self.peer.terminate().await;
                let message = format!(
                    "{} sent a message larger than the limit of {} MiB",
                    self.name,
                    MAX_LINE >> 20
                );
                Err(Error::failed(Code::TooLarge, message).hint("ask for less output at a time"))
            }
            None => Err(self.peer.death(&self.name).await),
        }
    }

    /// A message that has already arrived.
    pub fn next_ready(&mut self) -> Option<Value> {
        self.incoming.try_recv().ok()?.ok()
    }

    /// Closes its stdin, then goes on as `Peer::stop`.
    pub async fn stop(self, before_signal: Duration) {
        let Self { peer, outgoing, mut incoming, .. } = self;
        drop(outgoing);
        tokio::spawn(async move { while incoming.recv().await.is_some() {} });
        peer.stop(before_signal).await;
    }
}
