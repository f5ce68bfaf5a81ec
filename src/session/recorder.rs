//! A session's log, and the conversation that follows from it. Only an event changes either.

use std::fs::File;
use std::path::PathBuf;

use super::conversation::Conversation;
use super::conversation_cache;
use super::frontend::Frontend;
use crate::config::{Config, Front};
use crate::error::Result;
use crate::event::{Event, FileChange, SessionKind, ToolEnd};
use crate::store::about::About;
use crate::store::live::Live;
use crate::store::log::{self, Log, Record};
use crate::store::sessions::Sessions;
use crate::store::{export, threads};
use crate::text;

/// A longer tool output goes to a side file.
const MAX_INLINE_OUTPUT: usize = 16 << 10;
const MAX_INLINE_DIFF: usize = 256 << 10;
/// About this much of a log is read at a resume.
const MAX_UNCACHED: u64 = 256 << 10;

enum Storage {
    Ephemeral,
    /// The log is made at the first event, so that a session with no turn leaves nothing behind.
    NotYet {
        kind: SessionKind,
        workspace: PathBuf,
    },
    Open(Log),
}

/// What becomes of all that was allowed "for the session", when another process takes it over.
#[derive(Clone, Copy, PartialEq)]
pub enum Grants {
    Kept,
    Dropped,
}

pub struct Recorder {
    id: String,
    conversation: Conversation,
    sessions: Sessions,
    storage: Storage,
    /// A read or write has failed, so the conversation does not follow from the log.
    differs_from_log: bool,
    /// How much of the log the cache is known to cover.
    cached_length: u64,
    front: Front,
    /// Held while other terminals may join.
    host: Option<File>,
}

impl Recorder {
    pub(super) fn new(config: &Config, id: String, kind: SessionKind) -> Self {
        let storage = if config.invocation.ephemeral {
            Storage::Ephemeral
        } else {
            Storage::NotYet { kind, workspace: config.workspace.clone() }
        };
        let sessions = Sessions::new(&config.paths);
        let front = config.invocation.front;
        Self {
            id,
            conversation: Conversation::default(),
            sessions,
            storage,
            differs_from_log: false,
            cached_length: 0,
            front,
            host: None,
        }
    }

    /// Reads a stored session, and leaves it to its owner.
    pub(super) fn read(config: &Config, id: &str) -> Result<Self> {
        let unread = Self::new(config, id.to_owned(), SessionKind::Chat);
        let (conversation, cached_length) =
            match conversation_cache::load(&unread.sessions.folder(id)) {
                Some(cached) => cached,
                None => (Conversation::replay(&unread.sessions, id)?, 0),
            };
        Ok(Self { conversation, cached_length, storage: Storage::Ephemeral, ..unread })
    }

    /// Takes a stored session over.
    pub(super) fn reopen(config: &Config, id: &str, grants: Grants) -> Result<Self> {
        let storage = if config.invocation.ephemeral {
            Storage::Ephemeral
        } else {
            Storage::Open(Sessions::new(&config.paths).reopen(id, &config.workspace)?)
        };
        let mut recorder = Self { storage, ..Self::read(config, id)? };
        recorder.store(&Event::Resumed { rejoined: grants == Grants::Kept })?;
        recorder.announce_front();
        Ok(recorder)
    }

    /// A session with these records, which is not stored.
    pub(super) fn in_memory(config: &Config, id: String, records: &[Record]) -> Self {
        let mut recorder = Self::new(config, id, SessionKind::Chat);
        for record in records {
            recorder.conversation.apply(&record.event);
        }
        recorder
    }

    /// It only decides what `--continue` takes and whether that can join, so a failure is ignored.
    fn announce_front(&mut self) {
        let Some(folder) = self.folder() else { return };
        if self.front.is_shell() {
            let _ = About::mark_shell(&folder);
        }
        if self.front.is_joinable() {
            self.host = self.live().host().ok();
        }
    }

    pub fn live(&self) -> Live {
        self.sessions.live(&self.id)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    /// Where the session is stored. `None` while nothing has been, as when ephemeral.
    pub fn folder(&self) -> Option<PathBuf> {
        matches!(self.storage, Storage::Open(_)).then(|| self.sessions.folder(&self.id))
    }

    /// The conversation as Markdown. With no log, only the latest turns are known.
    pub fn export(&self, config: &Config) -> Result<String> {
        if self.folder().is_some() {
            return Ok(export::markdown(config, &self.id)?.collect());
        }
        let digests = self.conversation.digests.iter();
        Ok(digests
            .map(|digest| text::mask_known(&format!("{}{}\n", digest.asked, digest.done)))
            .collect())
    }

    /// Writes an event to the log, and shows it. If one of those fails, the other is still done.
    pub fn record(&mut self, mut event: Event, ui: &mut dyn Frontend) -> Result<()> {
        if let Event::ToolFinished(end) = &mut event {
            self.shorten(end);
        }
        let stored = if event.is_fragment() { Ok(()) } else { self.store(&event) };
        ui.show(&event).and(stored)
    }

    /// Writes an event to the log without showing it.
    pub(super) fn store(&mut self, event: &Event) -> Result<()> {
        if let (Event::Thread { provider, id, .. }, Storage::Open(_)) = (event, &self.storage)
            && self.conversation.threads.get(provider).is_none_or(|known| known.id != *id)
        {
            // At worst, the picker lists the thread beside its session.
            let _ = threads::note(&self.sessions, id, &self.id);
        }
        self.conversation.apply(event);
        let stored = self.open().and_then(|()| match &mut self.storage {
            Storage::Open(log) => log.append(event),
            _ => Ok(()),
        });
        self.differs_from_log |= stored.is_err();
        if matches!(event, Event::Result { .. }) {
            self.cache_if_due();
        }
        stored
    }

    fn cache_if_due(&mut self) {
        let Some(folder) = self.folder() else { return };
        let length = log::length(&folder);
        if length > self.cached_length + MAX_UNCACHED && !self.differs_from_log {
            conversation_cache::save(&folder, &self.conversation);
            self.cached_length = length;
        }
    }

    /// Stores a rewind or a redo, after which the conversation has to be read from the log again.
    pub(super) fn store_and_replay(&mut self, event: &Event) -> Result<()> {
        self.store(event)?;
        let replayed = Conversation::replay(&self.sessions, &self.id);
        self.differs_from_log = replayed.is_err();
        self.cached_length = 0;
        self.conversation = replayed?;
        Ok(())
    }

    /// Makes the log, so that other processes see the session.
    pub(super) fn open(&mut self) -> Result<()> {
        if let Storage::NotYet { kind, workspace } = &self.storage {
            let log = self.sessions.create(&self.id, *kind, workspace).map_err(|error| {
                let first = error.hint.clone().unwrap_or_else(|| "try again".to_owned());
                error.hint(format!(
                    "{first}; CODEXA_DATA_DIR moves the data folder, and --ephemeral saves nothing"
                ))
            })?;
            self.storage = Storage::Open(log);
            self.announce_front();
        }
        Ok(())
    }

    /// Saves a long output, capped, beside the log. Returns its path relative to `folder`, if it could be saved.
    pub fn save_output(&self, output: &str) -> Option<String> {
        match &self.storage {
            Storage::Open(log) => log.save_output(output).ok(),
            _ => None,
        }
    }

    fn shorten(&self, end: &mut ToolEnd) {
        if end.output.len() > MAX_INLINE_OUTPUT {
            end.output_file = self.save_output(&end.output);
            end.output = text::abridge(&end.output, MAX_INLINE_OUTPUT);
        }
        shorten_diffs(&mut end.changes);
    }
}

pub(super) fn shorten_diffs(changes: &mut [FileChange]) {
    for change in changes.iter_mut().filter(|change| change.diff.len() > MAX_INLINE_DIFF) {
        change.diff = text::abridge(&change.diff, MAX_INLINE_DIFF);
    }
}
