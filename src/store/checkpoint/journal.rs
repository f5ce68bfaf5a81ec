//! `journal.jsonl`: the workspace's checkpoints. A later line replaces an earlier one with its id.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ObjectId, Store};
use crate::error::{Error, IoContext, Result};
use crate::event::TurnId;
use crate::store::{id, log};
use crate::{files, text};

const VERSION: u32 = 2;
const LABEL_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckpointKind {
    /// An agent's turn, or a whole run.
    Turn,
    /// What Codexa itself changed for the turn before, such as marking its story.
    Sequel,
    /// What changed after the turn before, while a command that it started went on.
    Background,
    /// Turns that ran with no checkpoint. `before` is the last snapshot that was taken ahead of them.
    Unsaved,
    /// A snapshot that the user saved with `checkpoint`.
    Named,
    /// A tree that a log refers to, and that must not be pruned. It is not listed.
    #[serde(rename = "evidence")]
    Kept,
    Undo,
    Redo,
}

impl CheckpointKind {
    pub fn is_restore(self) -> bool {
        matches!(self, Self::Undo | Self::Redo)
    }

    pub fn follows_a_turn(self) -> bool {
        matches!(self, Self::Sequel | Self::Background)
    }

    /// Whether it is an agent's work, or part of that.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Turn | Self::Sequel | Self::Background | Self::Unsaved)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    version: u32,
    pub id: String,
    pub at: String,
    pub kind: CheckpointKind,
    pub label: String,
    pub session: Option<String>,
    pub before: ObjectId,
    /// `None` for a named checkpoint, and for work that is under way or was killed.
    pub after: Option<ObjectId>,
    /// When a turn's last snapshot was taken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<String>,
    /// The job whose work this applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The checkpoints that an undo or redo took back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverts: Vec<String>,
    /// Set until an undo, a redo or an apply has ended, so that the next one can finish it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restoring: Option<ObjectId>,
    /// The turns of its session that an undo or redo took out of the conversation, or put back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<TurnId>,
    /// Whether only checks ran, and no agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_of_checks: bool,
    /// Whether `history` found this turn with no end of its own.
    #[serde(skip)]
    pub was_cut_short: bool,
}

impl Checkpoint {
    pub fn new(kind: CheckpointKind, label: &str, session: Option<&str>, before: ObjectId) -> Self {
        let label = text::clean(&label[..label.floor_char_boundary(LABEL_BYTES)]);
        Self {
            version: VERSION,
            id: id::generate()[..8].to_owned(),
            at: log::now(),
            kind,
            label: label.split_whitespace().collect::<Vec<_>>().join(" "),
            session: session.map(str::to_owned),
            before,
            after: None,
            ended_at: None,
            job: None,
            reverts: Vec::new(),
            restoring: None,
            turns: Vec::new(),
            is_of_checks: false,
            was_cut_short: false,
        }
    }

    #[must_use]
    pub fn ending_at(&self, after: ObjectId) -> Self {
        Self { version: VERSION, after: Some(after), restoring: None, ..self.clone() }
    }

    /// Whether it has the work of that session. A job's work also counts as that of the shell which applied it.
    pub fn is_of(&self, session: &str) -> bool {
        self.owners().any(|owner| owner == session)
    }

    pub fn applies(&self, job: &str) -> bool {
        self.job.as_deref() == Some(job)
    }

    pub fn owners(&self) -> impl Iterator<Item = &String> {
        self.session.iter().chain(&self.job)
    }

    pub fn time(&self) -> Option<jiff::Timestamp> {
        self.at.parse().ok()
    }

    pub(super) fn is_since(&self, cutoff: jiff::Timestamp) -> bool {
        self.time().is_some_and(|time| time >= cutoff)
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = ObjectId> {
        [Some(self.before), self.after, self.restoring].into_iter().flatten()
    }
}

/// The checkpoints that no undo or redo has taken back, newest first.
pub fn in_effect(all: &[Checkpoint]) -> impl Iterator<Item = &Checkpoint> {
    let mut reverted = HashSet::new();
    all.iter().rev().filter(move |checkpoint| {
        let is_in_effect = !reverted.contains(&checkpoint.id);
        if is_in_effect && checkpoint.after.is_some() {
            reverted.extend(&checkpoint.reverts);
        }
        is_in_effect
    })
}

impl Store {
    pub(super) fn journal(&self) -> PathBuf {
        self.folder.join("journal.jsonl")
    }

    /// Adds a checkpoint, or updates the one with its id.
    pub fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        let _lock = files::lock_folder(&self.folder)?;
        let path = self.journal();
        let mut file = files::open_append(&path)?;
        let mut last = [b'\n'];
        let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        let gap = if last == [b'\n'] { "" } else { "\n" };
        let line = format!("{gap}{}\n", text::to_json(checkpoint));
        file.write_all(line.as_bytes()).at("write", &path)?;
        // The files that it is about to replace can be had back only through this line.
        if checkpoint.restoring.is_some() { file.sync_data().at("write", &path) } else { Ok(()) }
    }

    /// Notes that a turn runs with no checkpoint, so that no undo passes over it. With nothing to undo, it writes nothing.
    pub fn note_unsaved_turn(&self) -> Result<()> {
        match self.list()?.iter().rfind(|one| one.before != ObjectId::NONE) {
            Some(last) if last.kind != CheckpointKind::Unsaved => {
                let before = last.after.unwrap_or(last.before);
                self.save(&Checkpoint::new(
                    CheckpointKind::Unsaved,
                    "checkpoints were off",
                    None,
                    before,
                ))
            }
            _ => Ok(()),
        }
    }

    /// Like `list`, with each killed turn taken to have ended where the next checkpoint begins.
    pub fn history(&self) -> Result<Vec<Checkpoint>> {
        let mut all = self.list()?;
        let mut next = None;
        for checkpoint in all.iter_mut().rev() {
            if checkpoint.kind.is_work() && checkpoint.restoring.is_none() {
                checkpoint.was_cut_short = checkpoint.after.is_none();
                checkpoint.after = checkpoint.after.or(next);
            }
            // A kept tree may be from the middle of a run, and an unsaved turn's is from long before it.
            let is_on_time =
                !matches!(checkpoint.kind, CheckpointKind::Kept | CheckpointKind::Unsaved);
            if is_on_time && checkpoint.before != ObjectId::NONE {
                next = Some(checkpoint.before);
            }
        }
        Ok(all)
    }

    /// Oldest first. Damaged lines are skipped.
    pub(super) fn list(&self) -> Result<Vec<Checkpoint>> {
        let path = self.journal();
        let file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            opened => opened.at("read", &path)?,
        };
        let mut all = Vec::new();
        let mut places = HashMap::new();
        for line in BufReader::new(file).split(b'\n') {
            let line = line.at("read", &path)?;
            let Ok(checkpoint) = serde_json::from_slice::<Checkpoint>(&line) else { continue };
            if checkpoint.version > VERSION {
                return Err(Error::newer_format(&path));
            }
            let place = *places.entry(checkpoint.id.clone()).or_insert(all.len());
            match all.get_mut(place) {
                Some(earlier) => *earlier = checkpoint,
                None => all.push(checkpoint),
            }
        }
        Ok(all)
    }
}
