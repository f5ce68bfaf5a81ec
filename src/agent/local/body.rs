//! A response's body as it arrives, and its lines in the trace.

use reqwest::Response;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::trace::Trace;
use crate::{http, text};

/// Of the chunks that wait for a slow reader.
const MAX_WAITING: usize = 64;
/// Of a model list or an error.
const MAX_WHOLE: usize = 8 << 20;

/// The error says why the connection broke.
type BodyChunk = Result<Vec<u8>, String>;

/// Dropping it closes the connection.
pub struct Body {
    chunks: mpsc::Receiver<BodyChunk>,
    /// Came after the bytes that `next` last returned.
    broken: Option<String>,
    _reader: AbortOnDropHandle<()>,
}

impl Body {
    pub fn of(response: Response, trace: Trace) -> Self {
        let (sender, chunks) = mpsc::channel(MAX_WAITING);
        let reader = tokio::spawn(read(response, sender, TracedLines { trace, line: Vec::new() }));
        Self { chunks, broken: None, _reader: AbortOnDropHandle::new(reader) }
    }

    /// All that has arrived since the last call, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>, String> {
        if let Some(cause) = self.broken.take() {
            return Err(cause);
        }
        let Some(mut bytes) = self.chunks.recv().await.transpose()? else { return Ok(None) };
        for _ in 0..self.chunks.len() {
            match self.chunks.try_recv() {
                Ok(Ok(more)) => bytes.extend(more),
                Ok(Err(cause)) => self.broken = Some(cause),
                Err(_) => break,
            }
        }
        Ok(Some(bytes))
    }

    pub async fn whole(mut self) -> Result<Vec<u8>, String> {
        let mut whole = Vec::new();
        while whole.len() < MAX_WHOLE
            && let Some(bytes) = self.next().await?
        {
            whole.extend(bytes);
        }
        Ok(whole)
    }
}

async fn read(mut response: Response, chunks: mpsc::Sender<BodyChunk>, mut traced: TracedLines) {
    loop {
        match response.chunk().await {
            Ok(Some(bytes)) => {
                traced.push(&bytes);
                let _ = chunks.send(Ok(bytes.into())).await;
            }
            Ok(None) => return traced.end_line(),
            Err(cause) => {
                let cause = http::root_cause(&cause);
                traced.end_line();
                traced.trace.error(&cause);
                let _ = chunks.send(Err(cause)).await;
                return;
            }
        }
    }
}

struct TracedLines {
    trace: Trace,
    line: Vec<u8>,
}

impl TracedLines {
    fn push(&mut self, bytes: &[u8]) {
        if !self.trace.is_on() {
            return;
        }
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend_from_slice(part);
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// An event's JSON is recorded as a message, so that its fields and its deltas are masked.
    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.line);
        let line = text::decode(&bytes);
        let line = line.trim_end();
        if line.is_empty() {
            return;
        }
        match text::parse_json::<serde_json::Value>(line.strip_prefix("data:").unwrap_or(line)) {
            Ok(message) if message.is_object() => self.trace.received(&message),
            _ => self.trace.received_text(line),
        }
    }
}
