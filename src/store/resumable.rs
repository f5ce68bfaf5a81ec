//! Everything in this folder that can be resumed: our sessions, and those begun in Codex or Claude Code alone.

use std::collections::HashMap;

use jiff::Timestamp;

use super::log::{self, Record};
use super::sessions::{Sessions, Summary};
use super::transcripts::{Described, Origin, Transcripts};
use super::{search, threads};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::{Event, SessionKind, TurnId};

pub struct Resumable<'a> {
    config: &'a Config,
    sessions: Sessions,
    transcripts: Transcripts,
}

pub enum Found {
    Ours(String),
    /// The records of a session that is not stored yet, and its title.
    Foreign {
        id: String,
        title: String,
        records: Vec<Record>,
    },
}

pub struct Entry {
    pub id: String,
    pub title: String,
    pub provider: String,
    pub updated: Option<Timestamp>,
    /// It was begun in the agent alone, and Codexa has not opened it.
    pub is_foreign: bool,
}

impl Found {
    pub fn id(&self) -> &str {
        let (Self::Ours(id) | Self::Foreign { id, .. }) = self;
        id
    }
}

impl<'a> Resumable<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self {
            config,
            sessions: Sessions::new(&config.paths),
            transcripts: Transcripts::new(config),
        }
    }

    /// Each names a transcript that is damaged.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.transcripts.warnings)
    }

    /// Those that no session of ours has or had.
    fn foreign(&mut self) -> impl Iterator<Item = Described> {
        let known = std::cell::LazyCell::new(|| threads::all(&self.sessions));
        self.transcripts.newest(&|id| !known.contains_key(id))
    }

    pub fn newest(&mut self, limit: usize) -> Vec<Entry> {
        let mut entries: Vec<Entry> =
            self.sessions.list(None, limit).into_iter().map(Entry::from).collect();
        entries.extend(self.foreign().take(limit).map(Entry::from));
        newest_of(entries, limit)
    }

    /// Those with every word in their title or first prompt. Our own sessions are searched whole.
    pub fn search(&mut self, typed: &str, limit: usize) -> Vec<Entry> {
        let words: Vec<String> = typed.split_whitespace().map(str::to_lowercase).collect();
        let matches = |parts: &[&str]| {
            let text = parts.join(" ").to_lowercase();
            words.iter().all(|word| text.contains(word))
        };
        let hits = search::search(&self.config.paths, typed, limit).unwrap_or_default();
        let mut ours = self.sessions.list(None, usize::MAX);
        ours.retain(|one| matches(&[&one.title, &one.provider]));
        ours.extend(hits.into_iter().map(|hit| hit.session));
        let ours: HashMap<String, Summary> =
            ours.into_iter().map(|one| (one.id.clone(), one)).collect();
        let mut entries: Vec<Entry> = ours.into_values().map(Entry::from).collect();
        let foreign = self
            .foreign()
            .filter(|one| matches(&[&one.title, &one.first_prompt, one.transcript.agent.name()]));
        entries.extend(foreign.take(limit).map(Entry::from));
        newest_of(entries, limit)
    }

    /// `prefix` starts the id of a session, or else of an agent's thread.
    pub fn find(&mut self, prefix: &str) -> Result<Found> {
        let unknown = match self.sessions.find(Some(prefix)) {
            Err(error) if error.code == Code::UnknownSession && !prefix.is_empty() => error,
            found => return found.map(Found::Ours),
        };
        let mut known = threads::all(&self.sessions);
        known
            .retain(|thread, session| thread.starts_with(prefix) && self.sessions.has_log(session));
        let is_wanted = |id: &str| id.starts_with(prefix) && !known.contains_key(id);
        let mut foreign: Vec<Described> = self.transcripts.newest(&is_wanted).take(3).collect();
        match (known.len(), foreign.len()) {
            (0, 0) => Err(unknown),
            (1, 0) => Ok(Found::Ours(known.into_values().collect())),
            (0, 1) => Ok(self.read(foreign.remove(0))),
            _ => {
                let ids = foreign.iter().map(|one| &one.transcript.id).chain(known.keys());
                let examples: Vec<&str> = ids.take(3).map(String::as_str).collect();
                let message = format!("several sessions have an id that starts with {prefix:?}");
                Err(Error::usage(Code::AmbiguousSession, message)
                    .hint(format!("type more of it, as in {}", examples.join(", "))))
            }
        }
    }

    /// The session takes the thread's id.
    fn read(&mut self, Described { transcript, title, .. }: Described) -> Found {
        let id = transcript.id.clone();
        let turns = self.transcripts.history(&transcript).turns;
        let first = Event::Session {
            version: log::VERSION,
            id: id.clone(),
            kind: SessionKind::Chat,
            workspace: self.config.workspace.display().to_string(),
        };
        let at = turns.first().map_or_else(log::now, |turn| turn.at.clone());
        let origin = Origin {
            session: id.clone(),
            provider: transcript.agent.name().to_owned(),
            thread: Some((id.clone(), None)),
            first_turn: TurnId(1),
        };
        let records =
            [Record { event: first, at }].into_iter().chain(origin.records(turns)).collect();
        Found::Foreign { id, title, records }
    }
}

fn newest_of(mut entries: Vec<Entry>, limit: usize) -> Vec<Entry> {
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.updated));
    entries.truncate(limit);
    entries
}

impl From<Summary> for Entry {
    fn from(Summary { id, title, provider, updated_at, .. }: Summary) -> Self {
        Self { id, title, provider, updated: updated_at.parse().ok(), is_foreign: false }
    }
}

impl From<Described> for Entry {
    fn from(Described { transcript, title, .. }: Described) -> Self {
        Self {
            id: transcript.id,
            title,
            provider: transcript.agent.name().to_owned(),
            updated: transcript.modified.try_into().ok(),
            is_foreign: true,
        }
    }
}
