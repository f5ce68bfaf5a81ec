//! The latest turns, written out for an agent that missed them.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::event::{ToolEnd, ToolStatus};
use crate::text;

/// The most that a handoff carries, and so the most that is kept in memory.
pub const MAX_HISTORY: usize = 256 << 10;
pub const MAX_PIECE: usize = 24 << 10;
pub const MAX_TURN: usize = 96 << 10;
const OUTPUT_TAIL: usize = 400;

#[derive(Serialize, Deserialize)]
pub struct Digest {
    pub asked: String,
    pub done: String,
}

impl Digest {
    pub fn len(&self) -> usize {
        self.asked.len() + self.done.len()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Digests {
    turns: VecDeque<Digest>,
    /// The size of all but the latest, which may still change.
    earlier_bytes: usize,
}

impl Digests {
    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Digest> + Clone {
        self.turns.iter()
    }

    pub fn latest_mut(&mut self) -> Option<&mut Digest> {
        self.turns.back_mut()
    }

    pub fn latest_did_nothing(&self) -> bool {
        self.turns.back().is_some_and(|digest| digest.done.is_empty())
    }

    pub fn begin(&mut self, asked: String) {
        self.earlier_bytes += self.turns.back().map_or(0, Digest::len);
        while self.earlier_bytes > MAX_HISTORY
            && let Some(oldest) = self.turns.pop_front()
        {
            self.earlier_bytes -= oldest.len();
        }
        self.turns.push_back(Digest { asked, done: String::new() });
    }

    pub fn remove_latest(&mut self) {
        self.turns.pop_back();
        self.earlier_bytes -= self.turns.back().map_or(0, Digest::len);
    }

    pub fn note(&mut self, line: &str) {
        let Some(digest) = self.turns.back_mut() else { return };
        digest.done.extend([line, "\n"]);
        if digest.done.len() > MAX_TURN {
            digest.done = text::abridge(&digest.done, MAX_TURN * 2 / 3);
        }
    }

    /// `command` is the command line, if the tool ran one.
    pub fn note_tool(&mut self, command: Option<String>, end: &ToolEnd) {
        if let Some(command) = command {
            let how = match (end.status, end.exit_code) {
                (ToolStatus::Declined, _) => "denied".to_owned(),
                (ToolStatus::Interrupted, _) => "interrupted".to_owned(),
                (_, Some(code)) => format!("exit {code}"),
                (ToolStatus::Failed, None) => "failed".to_owned(),
                (ToolStatus::Completed, None) => "done".to_owned(),
            };
            // Masked first, since the cut could take away the part that gives a secret away.
            let masked = text::redact(&end.output);
            let output = text::tail(&masked, OUTPUT_TAIL);
            let command = text::redact(&command);
            self.note(format!("Command ({how}): {command}\n{output}").trim_end());
        }
        if end.status == ToolStatus::Completed {
            for change in &end.changes {
                self.note(&format!("{} file: {}", change.kind.past_tense(), change.path));
            }
        }
    }
}
