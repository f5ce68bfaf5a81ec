//! A log as it grows, with the fragments of text that it leaves out put back in their places.

use std::fs::File;
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::Live;
use crate::error::{IoContext, Result};
use crate::event::Event;
use crate::store::log::{Reader, Record};
use crate::text;

pub(super) const FILE: &str = "fragments.jsonl";

#[derive(Serialize, Deserialize)]
struct Fragment {
    /// The log's length when it came.
    after: u64,
    event: Event,
}

/// The host's end. The file goes with it, and a guest who has it open can still read it.
pub struct Fragments {
    live: Live,
    file: File,
}

pub struct Tail {
    live: Live,
    log: Reader,
    /// The fragments of a record are written before it, so all are there for the records up to this length.
    end: u64,
    wants_fragments: bool,
    fragments: Option<Reader<Fragment>>,
    early: Option<Fragment>,
}

impl Live {
    pub fn begin_fragments(&self) -> Result<Fragments> {
        Ok(Fragments { live: self.clone(), file: self.open(FILE)? })
    }

    pub fn tail(&self, from: u64) -> Result<Tail> {
        let mut log = Reader::open(&self.session)?;
        log.seek_to(from);
        let live = self.clone();
        Ok(Tail { live, log, end: 0, wants_fragments: false, fragments: None, early: None })
    }
}

impl Fragments {
    pub fn add(&mut self, event: Event) -> Result<()> {
        let line = text::to_json(&Fragment { after: self.live.log_length(), event }) + "\n";
        self.file.write_all(line.as_bytes()).at("write", &self.live.path(FILE))
    }
}

impl Drop for Fragments {
    fn drop(&mut self) {
        self.live.remove(FILE);
    }
}

impl Tail {
    #[must_use]
    pub fn with_fragments(self) -> Self {
        Self { wants_fragments: true, ..self }
    }

    /// Lets the iterator go on to what has been written since.
    pub fn refresh(&mut self) {
        self.end = self.live.log_length();
        if self.wants_fragments && self.fragments.is_none() {
            self.fragments = Reader::of_file(&self.live.path(FILE)).ok();
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.log.offset() >= self.end
    }
}

impl Iterator for Tail {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        if self.early.is_none() {
            self.early = self.fragments.as_mut().and_then(Iterator::next);
        }
        let offset = self.log.offset();
        match self.early.take_if(|fragment| fragment.after <= offset) {
            Some(Fragment { event, .. }) => Some(Record { event, at: String::new() }),
            None if self.is_at_end() => None,
            None => self.log.next(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::log::Log;

    #[test]
    fn a_reader_at_any_pace_gets_every_event_once_and_in_order() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let folder = tempfile::tempdir().unwrap();
            let live = Live::of(folder.path().to_owned());
            let mut log = Log::open(folder.path()).unwrap();
            let mut fragments = live.begin_fragments().unwrap();
            let mut tail = live.tail(0).unwrap().with_fragments();
            let mut written = Vec::new();
            let mut read = Vec::new();
            for n in 0..60 {
                let text = n.to_string();
                if random.bool() {
                    written.push(Event::TextDelta { text });
                    fragments.add(written[n].clone()).unwrap();
                } else {
                    written.push(Event::Message { text });
                    log.append(&written[n]).unwrap();
                }
                if random.u8(..4) == 0 {
                    tail.refresh();
                }
                read.extend(tail.by_ref().take(random.usize(..3)).map(|record| record.event));
            }
            tail.refresh();
            read.extend(tail.map(|record| record.event));
            assert_eq!(read, written, "seed {seed}");
        }
    }
}
