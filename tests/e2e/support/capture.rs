//! Bytes that one thread collects and another waits on.

use std::io::Read;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::PATIENCE;

#[derive(Clone, Default)]
pub struct Capture(Arc<(Mutex<Captured>, Condvar)>);

#[derive(Default)]
struct Captured {
    bytes: Vec<u8>,
    ended: bool,
}

impl Capture {
    /// Collects `source` to its end, in the background.
    pub fn of(mut source: impl Read + Send + 'static) -> Self {
        let capture = Self::default();
        let shared = capture.0.clone();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = source.read(&mut buffer) {
                shared.0.lock().unwrap().bytes.extend_from_slice(&buffer[..count]);
                shared.1.notify_all();
            }
            shared.0.lock().unwrap().ended = true;
            shared.1.notify_all();
        });
        capture
    }

    pub fn len(&self) -> usize {
        self.0.0.lock().unwrap().bytes.len()
    }

    pub fn bytes_from(&self, offset: usize) -> Vec<u8> {
        self.0.0.lock().unwrap().bytes[offset..].to_vec()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.0.lock().unwrap().bytes).into_owned()
    }

    /// Whether `holds` came true of the bytes before they ended and within `limit`.
    pub fn wait(&self, limit: Duration, mut holds: impl FnMut(&[u8]) -> bool) -> bool {
        let mut held = false;
        let pending = |captured: &mut Captured| {
            held = holds(&captured.bytes);
            !held && !captured.ended
        };
        drop(self.0.1.wait_timeout_while(self.0.0.lock().unwrap(), limit, pending).unwrap());
        held
    }

    /// Waits for `text` at or after `offset`, and returns the offset of its end.
    #[track_caller]
    pub fn find(&self, mut offset: usize, text: &str) -> usize {
        let found = self.wait(PATIENCE, |bytes| {
            while offset + text.len() <= bytes.len()
                && !bytes[offset..].starts_with(text.as_bytes())
            {
                offset += 1;
            }
            bytes[offset..].starts_with(text.as_bytes())
        });
        assert!(found, "gave up waiting for {text:?} in:\n{:.20000}", self.text());
        offset + text.len()
    }

    /// Waits for the last bytes of a process that has exited. A background job may keep the
    /// stream open, so this does not insist on its end.
    pub fn drain(&self) {
        self.wait(Duration::from_secs(5), |_| false);
    }
}
