//! One JSON value per line, to and from a long-lived child.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

use super::peer::Peer;
use super::{Command, Orphan, timeout};
use crate::error::{Code, Error, Result};
use crate::text;
use crate::trace::Trace;

/// The longest protocol message.
const MAX_LINE: usize = 64 << 20;
/// Of the warnings that wait to be taken.
const MAX_WARNINGS: usize = 5;

/// Tasks do the reading and writing, so neither side can block the other.
pub struct JsonLines {
    pub peer: Peer,
    name: String,
    outgoing: mpsc::UnboundedSender<Value>,
    incoming: mpsc::Receiver<Result<Value>>,
    /// One that `next_ready` came across, and left for `next` to report.
    failure: Option<Error>,
    warnings: Arc<Mutex<Vec<String>>>,
    trace: Trace,
}

impl JsonLines {
    /// `name` is what errors call the program. `observe` sees each message as it arrives, whether anyone reads or not.
    pub fn spawn(
        name: &str,
        command: &mut Command,
        orphan: Orphan,
        observe: impl Fn(&Value) + Send + 'static,
    ) -> Result<Self> {
        let trace = Trace::of(name)?;
        let (peer, stdin, stdout) = Peer::spawn(command, orphan, trace.clone())?;
        let (outgoing, to_write) = mpsc::unbounded_channel();
        tokio::spawn(write_all(to_write, stdin));
        let (read, incoming) = mpsc::channel(256);
        let warnings = Arc::default();
        let reader = StdoutReader {
            name: name.to_owned(),
            warnings: Arc::clone(&warnings),
            trace: trace.clone(),
        };
        tokio::spawn(reader.read_all(stdout, read, observe));
        Ok(Self { peer, name: name.to_owned(), outgoing, incoming, failure: None, warnings, trace })
    }

    /// Queues a message. If the process is gone, `next` reports it.
    pub fn send(&self, message: Value) {
        self.trace.sent(&message);
        let _ = self.outgoing.send(message);
    }

    /// The next message. Safe to cancel. After an error the process is of no more use.
    pub async fn next(&mut self) -> Result<Value> {
        if self.failure.is_none() {
            match self.receive().await {
                Some(Ok(message)) => return Ok(message),
                Some(Err(failure)) => self.failure = Some(failure),
                None => {}
            }
        }
        // The message that was lost may be a request, for whose reply the agent would wait for ever.
        if let Some(failure) = self.failure.clone() {
            // A line that an exit cut short is better explained by the exit.
            let cut_by_exit = failure.code == Code::BadReply
                && timeout(Duration::from_millis(200), self.peer.exited()).await.is_ok();
            if !cut_by_exit {
                self.peer.terminate().await;
                return Err(failure);
            }
        }
        Err(self.peer.death(&self.name).await)
    }

    async fn receive(&mut self) -> Option<Result<Value>> {
        tokio::select! {
            biased;
            message = self.incoming.recv() => message,
            () = self.peer.exited() => timeout(Duration::from_millis(200), self.incoming.recv()).await.ok()?,
        }
    }

    /// A message that has already arrived.
    pub fn next_ready(&mut self) -> Option<Value> {
        if self.failure.is_some() {
            return None;
        }
        match self.incoming.try_recv().ok()? {
            Ok(message) => Some(message),
            Err(failure) => {
                self.failure = Some(failure);
                None
            }
        }
    }

    /// What the user should be told since the last call: lines that were no message, and a trace that has stopped.
    pub fn take_warnings(&self) -> Vec<String> {
        let mut warnings =
            std::mem::take(&mut *self.warnings.lock().unwrap_or_else(PoisonError::into_inner));
        warnings.extend(self.trace.take_failure());
        warnings
    }

    /// Closes its stdin, then goes on as `Peer::stop`.
    pub async fn stop(self, before_signal: Duration) {
        let Self { peer, outgoing, mut incoming, .. } = self;
        drop(outgoing);
        tokio::spawn(async move { while incoming.recv().await.is_some() {} });
        peer.stop(before_signal).await;
    }
}

async fn write_all(mut messages: mpsc::UnboundedReceiver<Value>, mut stdin: ChildStdin) {
    while let Some(message) = messages.recv().await {
        if stdin.write_all(format!("{message}\n").as_bytes()).await.is_err() {
            break;
        }
    }
}

struct StdoutReader {
    name: String,
    warnings: Arc<Mutex<Vec<String>>>,
    trace: Trace,
}

impl StdoutReader {
    async fn read_all(
        self,
        stdout: ChildStdout,
        read: mpsc::Sender<Result<Value>>,
        observe: impl Fn(&Value),
    ) {
        let codec = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE);
        let mut lines = FramedRead::new(stdout, codec);
        while let Some(line) = lines.next().await {
            let message = match line {
                Ok(bytes) => self.message_in(text::decode(&bytes).trim()),
                Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => Some(Err(self.too_long())),
                Err(AnyDelimiterCodecError::Io(_)) => break,
            };
            if let Some(Ok(message)) = &message {
                observe(message);
            }
            if let Some(message) = message
                && read.send(message).await.is_err()
            {
                break;
            }
        }
    }

    fn message_in(&self, line: &str) -> Option<Result<Value>> {
        if line.is_empty() {
            return None;
        }
        let cause = match text::parse_json::<Value>(line) {
            Ok(message) if message.is_object() => {
                self.trace.received(&message);
                return Some(Ok(message));
            }
            Ok(_) => "it is not an object".to_owned(),
            Err(cause) => cause.to_string(),
        };
        self.trace.received_text(line);
        if line.starts_with("{\"") {
            return Some(Err(self.unreadable(line, &cause)));
        }
        // Launchers and version managers print notices among the messages, some with no line break.
        if let Some(start) = line.find("{\"")
            && let Ok(message) = text::parse_json(&line[start..])
        {
            self.warn_of(&line[..start]);
            return Some(Ok(message));
        }
        self.warn_of(line);
        None
    }

    fn warn_of(&self, line: &str) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if warnings.len() < MAX_WARNINGS {
            let excerpt = excerpt(line);
            warnings.push(format!("{} printed text that is not a message: {excerpt}", self.name));
        }
    }

    fn unreadable(&self, line: &str, cause: &str) -> Error {
        let message = format!(
            "{} sent a message that cannot be read ({cause}): {}",
            self.name,
            excerpt(line)
        );
        Error::failed(Code::BadReply, message)
            .hint("try again; to report it, set CODEXA_TRACE=FILE and attach that file")
    }

    fn too_long(&self) -> Error {
        let limit = MAX_LINE >> 20;
        let message = format!("{} sent a message larger than the limit of {limit} MiB", self.name);
        self.trace.error(&message);
        Error::failed(Code::TooLarge, message).hint("ask for less output at a time")
    }
}

fn excerpt(line: &str) -> String {
    format!("{:.200}", text::redact(&text::clean(line)))
}

#[cfg(all(test, unix))]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::process::shell;

    /// A program that prints `format` as `printf` does, and then waits.
    fn printing(format: &str) -> JsonLines {
        JsonLines::spawn(
            "agent",
            shell(r#"printf "$0"; cat"#).arg(format),
            Orphan::Signalled,
            |_| (),
        )
        .unwrap()
    }

    #[tokio::test]
    async fn what_is_not_unicode_becomes_the_replacement_character() {
        let mut lines = printing(r#"\357\273\277{"text": "a\\ud83d b\377"}\r\n"#);
        assert_eq!(lines.next().await.unwrap(), json!({"text": "a\u{fffd} b\u{fffd}"}));
    }

    #[tokio::test]
    async fn a_notice_among_the_messages_is_a_warning() {
        let mut lines = printing(r#"Using node 24\n\n42\nloading... {"id": 1}\n"#);
        assert_eq!(lines.next().await.unwrap(), json!({"id": 1}));
        let told = |text| format!("agent printed text that is not a message: {text}");
        assert_eq!(lines.take_warnings(), ["Using node 24", "42", "loading... "].map(told));
        assert_eq!(lines.take_warnings(), [""; 0]);
    }

    #[tokio::test]
    async fn a_broken_message_is_an_error_even_if_it_comes_between_turns() {
        let mut lines = printing(r#"{"id": 1, "method": \n{"id": 2}\n"#);
        while lines.failure.is_none() {
            assert_eq!(lines.next_ready(), None);
            tokio::task::yield_now().await;
        }
        let error = lines.next().await.unwrap_err();
        assert!(error.message.contains(r#"{"id": 1, "method":"#), "{error}");
        assert!(!lines.peer.is_running());
    }

    #[tokio::test]
    async fn a_message_that_is_cut_by_an_exit_reports_the_exit() {
        let mut command = shell(r#"printf '{"id": '; echo out of memory >&2; exit 9"#);
        let error = JsonLines::spawn("agent", &mut command, Orphan::Signalled, |_| ())
            .unwrap()
            .next()
            .await
            .unwrap_err();
        assert_eq!(error.message, "agent exited with status 9: out of memory");
    }
}
