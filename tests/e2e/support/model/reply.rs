//! One answer of the model, before it is put in any API's form.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::Value;

use super::super::http::Response;
use super::super::{PATIENCE, comes_true};

pub struct Reply {
    /// Makes message and call ids unique.
    pub serial: usize,
    pub reasoning: Option<String>,
    pub deltas: Vec<String>,
    pub gap: Duration,
    /// The delta at each place waits until the file exists.
    pub gates: Vec<(usize, PathBuf)>,
    pub call: Option<Call>,
    pub end: End,
}

pub struct Call {
    pub name: String,
    /// As the model wrote them, so not always JSON.
    pub arguments: String,
}

#[derive(PartialEq)]
pub enum End {
    Finished,
    Cut,
    Stalled,
    Refused(u16, String),
    /// HTTP 503, with this many seconds in `Retry-After`.
    Busy(u32),
}

impl Reply {
    pub fn saying(deltas: impl IntoIterator<Item = impl Into<String>>) -> Self {
        static SERIAL: AtomicUsize = AtomicUsize::new(1);
        Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            reasoning: None,
            deltas: deltas.into_iter().map(Into::into).collect(),
            gap: Duration::ZERO,
            gates: Vec::new(),
            call: None,
            end: End::Finished,
        }
    }

    pub fn empty() -> Self {
        Self::saying(None::<String>)
    }

    pub fn calling(name: &str, arguments: &str) -> Self {
        Self {
            call: Some(Call { name: name.into(), arguments: arguments.into() }),
            ..Self::empty()
        }
    }

    /// The deltas, each at its time.
    pub fn paced(&self) -> impl Iterator<Item = &String> {
        self.deltas.iter().enumerate().map(|(index, delta)| {
            if index > 0 {
                std::thread::sleep(self.gap);
            }
            for (_, file) in self.gates.iter().filter(|(place, _)| *place == index) {
                comes_true(PATIENCE, || file.exists());
            }
            delta
        })
    }
}

/// Writes server-sent events.
pub struct Events<'a>(pub &'a mut Response);

impl Events<'_> {
    /// An event that has a `type` is named after it.
    pub fn send(&mut self, event: Value) -> io::Result<()> {
        let name =
            event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
        self.0.write(format!("{name}data: {event}\n\n").as_bytes())
    }
}
