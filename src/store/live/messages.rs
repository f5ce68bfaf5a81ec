//! What guests send to the host of a session.

use std::io::Write;

use serde::{Deserialize, Serialize};

use super::Live;
use crate::error::{IoContext, Result};
use crate::store::log::Reader;
use crate::text;

const FILE: &str = "inbox.jsonl";

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Message {
    Interrupt,
    Steer {
        text: String,
    },
    /// It names its question, so that a late answer cannot allow the next one.
    Answer {
        question: String,
        text: String,
    },
}

/// The messages for one piece of work.
pub struct Inbox {
    live: Live,
    reader: Option<Reader<Message>>,
}

impl Live {
    pub fn send(&self, message: &Message) -> Result<()> {
        let line = text::to_json(message) + "\n";
        self.open(FILE)?.write_all(line.as_bytes()).at("write", &self.path(FILE))
    }

    /// What was sent to earlier work is dropped.
    pub fn empty_inbox(&self) -> Inbox {
        self.remove(FILE);
        Inbox { live: self.clone(), reader: None }
    }
}

impl Inbox {
    pub fn take(&mut self) -> Option<Message> {
        if self.reader.is_none() {
            self.reader = Reader::of_file(&self.live.path(FILE)).ok();
        }
        self.reader.as_mut()?.next()
    }
}
