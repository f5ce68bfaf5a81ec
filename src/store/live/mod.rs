//! A session's `live/` folder, through which other terminals take part while one process, the host, has it open.
//!
//! Files and locks serve where a socket could: only the user can reach them, and no sandboxed command can write them.

mod messages;
mod tail;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::messages::{Inbox, Message};
pub use self::tail::{Fragments, Tail};
use super::{id, log};
use crate::error::{IoContext, Result};
use crate::{files, text};

const HOST: &str = "host.lock";
const GUESTS: &str = "guests.lock";
const SEAT: &str = "seat";
const QUESTION: &str = "question.json";
const UNSEEN: &str = "unseen";
const LEFT: &str = "left";

#[derive(Clone, PartialEq)]
pub struct Live {
    session: PathBuf,
}

/// A shell's claim to be the session's terminal. A later claim replaces it.
pub struct Seat {
    token: String,
    _lock: File,
}

impl Live {
    pub fn of(session: PathBuf) -> Self {
        Self { session }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.session.join("live").join(name)
    }

    /// It fails if the session is not stored.
    fn open(&self, name: &str) -> Result<File> {
        if self.session.is_dir() {
            files::create_private_folder(&self.path(""))?;
        }
        files::open_append(&self.path(name))
    }

    /// Nothing here has to outlast a power cut, so it is not synced.
    fn replace(&self, name: &str, content: &str) -> Result<File> {
        let draft = format!("{name}.{}", id::generate());
        let mut file = self.open(&draft)?;
        let path = self.path(name);
        let written = file.lock().and_then(|()| file.write_all(content.as_bytes()));
        written.and_then(|()| fs::rename(self.path(&draft), &path)).at("write", &path)?;
        Ok(file)
    }

    fn remove(&self, name: &str) {
        // There may be none.
        let _ = fs::remove_file(self.path(name));
    }

    pub fn log_length(&self) -> u64 {
        log::length(&self.session)
    }

    /// Says that others may join, until the result is dropped.
    pub fn host(&self) -> Result<File> {
        // A host that was killed has left these.
        self.close_question();
        self.remove(tail::FILE);
        let lock = self.open(HOST)?;
        lock.lock().at("lock", &self.path(HOST))?;
        Ok(lock)
    }

    pub fn has_host(&self) -> bool {
        files::is_locked(&self.path(HOST), File::try_lock_shared)
    }

    /// Says that somebody is here to answer, until the result is dropped.
    pub fn visit(&self) -> Result<File> {
        let lock = self.open(GUESTS)?;
        lock.lock_shared().at("lock", &self.path(GUESTS))?;
        Ok(lock)
    }

    pub fn has_guest(&self) -> bool {
        files::is_locked(&self.path(GUESTS), File::try_lock)
    }

    pub fn take_seat(&self) -> Result<Seat> {
        let token = id::generate();
        Ok(Seat { _lock: self.replace(SEAT, &token)?, token })
    }

    /// Whether a shell that is still there has taken the seat, other than with `own`.
    pub fn is_seat_taken(&self, own: Option<&Seat>) -> bool {
        let path = self.path(SEAT);
        let is_own = |own: &Seat| fs::read_to_string(&path).is_ok_and(|token| token == own.token);
        files::is_locked(&path, File::try_lock_shared) && !own.is_some_and(is_own)
    }

    pub fn post_question(&self, question: &impl Serialize) -> Result<()> {
        self.replace(QUESTION, &text::to_json(question)).map(drop)
    }

    pub fn question<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(QUESTION)).ok()?).ok()
    }

    pub fn is_waiting(&self) -> bool {
        self.path(QUESTION).exists() && self.has_host()
    }

    pub fn close_question(&self) {
        self.remove(QUESTION);
    }

    /// Notes that the user may not see the log from `offset` on. An earlier note stands.
    pub fn mark_unseen(&self, offset: u64) -> Result<()> {
        if self.unseen().is_none() {
            self.replace(UNSEEN, &offset.to_string())?;
        }
        Ok(())
    }

    pub fn unseen(&self) -> Option<u64> {
        fs::read_to_string(self.path(UNSEEN)).ok()?.parse().ok()
    }

    /// Notes that work has gone on without its terminal.
    pub fn mark_left(&self) -> Result<()> {
        self.open(LEFT).map(drop)
    }

    pub fn was_left(&self) -> bool {
        self.path(LEFT).exists()
    }

    pub fn mark_seen(&self) {
        self.remove(UNSEEN);
        self.remove(LEFT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_claim_has_the_seat_for_as_long_as_it_lives() {
        let folder = tempfile::tempdir().unwrap();
        let live = Live::of(folder.path().to_owned());
        assert!(!live.is_seat_taken(None));
        let first = live.take_seat().unwrap();
        assert!(live.is_seat_taken(None) && !live.is_seat_taken(Some(&first)));
        let second = live.take_seat().unwrap();
        assert!(live.is_seat_taken(Some(&first)) && !live.is_seat_taken(Some(&second)));
    }
}
