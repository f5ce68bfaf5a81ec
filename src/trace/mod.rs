//! `CODEXA_TRACE=FILE`: what passes between Codexa and an agent or server, with secrets masked.
//! `docs/diagnostics.md` describes the records.

mod mask;
mod secrets;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};

use self::mask::Mask;
use crate::error::{Code, Error, Result};
use crate::{files, paths, text};

const VARIABLE: &str = "CODEXA_TRACE";

/// The variable for a child, with an absolute path, so that a Codexa in another folder uses the same file.
pub fn variable() -> Option<(&'static str, PathBuf)> {
    Some((VARIABLE, paths::env_path(VARIABLE)?))
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum TraceDirection {
    Sent,
    Received,
}

/// The records of one peer. Every method returns at once when there is no trace.
#[derive(Clone)]
pub struct Trace(Option<Arc<Mutex<TraceFile>>>);

struct TraceFile {
    peer: String,
    path: PathBuf,
    /// `None` after a write has failed.
    file: Option<File>,
    failure: Option<String>,
    mask: Mask,
}

impl Trace {
    pub fn of(peer: &str) -> Result<Self> {
        let Some(path) = paths::env_path(VARIABLE) else { return Ok(Self(None)) };
        let file = open(&path).map_err(|cause| {
            Error::usage(Code::BadPath, format!("{VARIABLE}: {}", cause.message))
                .hint(format!("set {VARIABLE} to a file that you can write, or unset it"))
        })?;
        let recorder = TraceFile {
            peer: peer.to_owned(),
            path,
            file: Some(file),
            failure: None,
            mask: Mask::default(),
        };
        Ok(Self(Some(Arc::new(Mutex::new(recorder)))))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// Masks `secret` wherever it appears from now on.
    pub fn hide(&self, secret: &str) {
        if let Some(mut recorder) = self.recorder() {
            recorder.mask.hide(secret);
        }
    }

    pub fn start(&self, command: &std::process::Command) {
        self.record(TraceDirection::Sent, "start", || {
            let arguments: Vec<_> = command.get_args().map(|word| word.to_string_lossy()).collect();
            json!({
                "program": command.get_program().to_string_lossy(),
                "arguments": arguments,
                "codexa": env!("CARGO_PKG_VERSION"),
            })
        });
    }

    /// `None` for a process that Codexa killed.
    pub fn exit(&self, code: Option<i32>) {
        self.record(TraceDirection::Received, "exit", || json!({"code": code}));
    }

    pub fn sent(&self, message: &Value) {
        self.record(TraceDirection::Sent, "message", || message.clone());
    }

    pub fn received(&self, message: &Value) {
        self.record(TraceDirection::Received, "message", || message.clone());
    }

    /// A line that is not a JSON message.
    pub fn received_text(&self, line: &str) {
        self.record(TraceDirection::Received, "text", || format!("{line}\n").into());
    }

    pub fn stderr(&self, text: &str) {
        self.record(TraceDirection::Received, "stderr", || text.into());
    }

    /// Its headers are left out, since all that they hold of interest is the key.
    pub fn request(&self, method: &str, url: &str, body: Option<&Value>) {
        self.record(
            TraceDirection::Sent,
            "request",
            || json!({"method": method, "url": url, "body": body}),
        );
    }

    pub fn response(&self, status: u16, content_type: Option<&str>) {
        self.record(
            TraceDirection::Received,
            "response",
            || json!({"status": status, "content_type": content_type}),
        );
    }

    /// Why nothing more came.
    pub fn error(&self, cause: &str) {
        self.record(TraceDirection::Received, "error", || cause.into());
    }

    /// A warning for the user, once, if the file could not be written.
    pub fn take_failure(&self) -> Option<String> {
        self.recorder()?.failure.take()
    }

    fn recorder(&self) -> Option<MutexGuard<'_, TraceFile>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn record(&self, direction: TraceDirection, kind: &'static str, data: impl FnOnce() -> Value) {
        if let Some(mut recorder) = self.recorder() {
            recorder.write(direction, kind, data());
        }
    }
}

impl TraceFile {
    fn write(&mut self, direction: TraceDirection, kind: &'static str, mut data: Value) {
        let Some(file) = &mut self.file else { return };
        self.mask.apply(kind, &mut data);
        let record = json!({
            "time": format!("{:.6}", jiff::Timestamp::now()),
            "pid": std::process::id(),
            "peer": self.peer,
            "direction": direction,
            "kind": kind,
            "data": data,
        });
        // One write in append mode, so that the records of several processes do not mix.
        if let Err(cause) = file.write_all((text::to_json(&record) + "\n").as_bytes()) {
            let path = self.path.display();
            self.failure = Some(format!("the trace stops here: cannot write {path}: {cause}"));
            self.file = None;
        }
    }
}

fn open(path: &Path) -> Result<File> {
    let file = files::open_append(path)?;
    // A file that was there before may be readable by others.
    #[cfg(unix)]
    if file.metadata().is_ok_and(|found| found.is_file()) {
        use std::os::unix::fs::PermissionsExt;

        use crate::error::IoContext;
        file.set_permissions(PermissionsExt::from_mode(0o600)).at("restrict access to", path)?;
    }
    Ok(file)
}
