//! A workspace's memory: short notes in SQLite, ranked by full-text search.

mod relevance;
pub mod sqlite;
#[cfg(test)]
mod tests;
pub mod unspaced;
pub mod words;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior, params};
use serde::Serialize;

use self::sqlite::SqliteContext;
use crate::error::{Code, Error, Result};
use crate::paths::Paths;
use crate::text;

const VERSION: u32 = 2;
const FILE: &str = "memory.sqlite";
const MAX_TEXT: usize = 4000;
const MAX_LABELS: usize = 1000;

/// Ids are never used twice, because conversations remember which they were sent.
/// Versions differ only in the index, so this also upgrades a file: it keeps the entries, and indexes them again.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        text TEXT NOT NULL, kind TEXT, tags TEXT NOT NULL, source TEXT,
        created_at INTEGER NOT NULL,
        origin TEXT UNIQUE
    );
    DROP TRIGGER IF EXISTS added;
    DROP TRIGGER IF EXISTS deleted;
    DROP TRIGGER IF EXISTS changed;
    DROP TABLE IF EXISTS words;
    CREATE VIRTUAL TABLE words USING fts5(text, tags, tokenize = 'porter unicode61 remove_diacritics 2');
    INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
    INSERT INTO words (rowid, text, tags) SELECT id, separated(text), separated(tags) FROM entries;
    CREATE TRIGGER added AFTER INSERT ON entries BEGIN
        INSERT INTO words (rowid, text, tags) VALUES (new.id, separated(new.text), separated(new.tags));
    END;
    CREATE TRIGGER deleted AFTER DELETE ON entries BEGIN
        DELETE FROM words WHERE rowid = old.id;
    END;
    CREATE TRIGGER changed AFTER UPDATE ON entries BEGIN
        UPDATE words SET text = separated(new.text), tags = separated(new.tags) WHERE rowid = old.id;
    END";

const SELECT: &str = "SELECT id, entries.text, kind, entries.tags, source, created_at FROM entries";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub id: i64,
    #[serde(flatten)]
    pub note: Note,
}

/// `3  The text  [kind, #tag, source]`, with later lines of the text indented.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Note { text, kind, tags, source, .. } = &self.note;
        write!(f, "{}  {}", self.id, text.replace('\n', "\n    "))?;
        let tags = tags.iter().map(|tag| format!("#{tag}"));
        let labels: Vec<String> = kind.iter().cloned().chain(tags).chain(source.clone()).collect();
        if labels.is_empty() { Ok(()) } else { write!(f, "  [{}]", labels.join(", ")) }
    }
}

/// What an entry says. `new` bounds it and removes its secrets.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub text: String,
    pub kind: Option<String>,
    pub tags: Vec<String>,
    pub source: Option<String>,
    #[serde(serialize_with = "as_text")]
    pub created_at: Timestamp,
    /// Where it was taken from. A second note of the same origin is not stored.
    #[serde(skip)]
    pub origin: Option<String>,
}

fn as_text<S: serde::Serializer>(
    time: &Timestamp,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.3}"))
}

impl Note {
    pub fn new(
        text: &str,
        kind: Option<&str>,
        tags: &[String],
        source: Option<&str>,
    ) -> Result<Self> {
        let labels = tags.iter().map(String::as_str).chain(kind).chain(source);
        if text.len() > MAX_TEXT || labels.map(str::len).sum::<usize>() > MAX_LABELS {
            let message = format!(
                "a memory entry holds up to {MAX_TEXT} bytes of text, and {MAX_LABELS} of kind, tags and source"
            );
            return Err(Error::usage(Code::TooLarge, message).hint("store one fact to an entry"));
        }
        let safe = |typed: &str| {
            let cleaned = text::redact(text::clean(typed).trim());
            Some(cleaned).filter(|cleaned| !cleaned.is_empty())
        };
        let text = safe(text).ok_or_else(|| {
            Error::usage(Code::EmptyMemory, "there is nothing to remember")
                .hint("give the entry's text")
        })?;
        let mut tags: Vec<String> =
            tags.iter().flat_map(|tags| tags.split(',')).filter_map(safe).collect();
        tags.sort();
        tags.dedup();
        let kind = kind.and_then(safe);
        let source = source.and_then(safe);
        Ok(Self { text, kind, tags, source, created_at: Timestamp::now(), origin: None })
    }
}

pub struct Memory {
    connection: Connection,
    path: PathBuf,
}

impl Memory {
    /// Creates the database if need be.
    pub fn open(paths: &Paths) -> Result<Self> {
        let path = paths.workspace_data.join(FILE);
        Ok(Self { connection: sqlite::open(&path, VERSION, SCHEMA)?, path })
    }

    /// `None` if this workspace has never stored an entry.
    pub fn existing(paths: &Paths) -> Result<Option<Self>> {
        Self::existing_within(paths, None)
    }

    /// Like `existing`, for a caller that would rather go without than wait long for a writer.
    pub fn existing_within(paths: &Paths, patience: Option<Duration>) -> Result<Option<Self>> {
        let path = paths.workspace_data.join(FILE);
        let connection = sqlite::open_existing(&path, VERSION, SCHEMA, patience)?;
        Ok(connection.map(|connection| Self { connection, path }))
    }

    /// Stores all or none. Returns the new entries, which leaves out those of a known origin.
    pub fn add(&mut self, notes: Vec<Note>) -> Result<Vec<Entry>> {
        self.write(|transaction| {
            let mut known = transaction.prepare("SELECT 1 FROM entries WHERE origin = ?")?;
            let mut insert = transaction.prepare(
                "INSERT INTO entries (text, kind, tags, source, created_at, origin) VALUES (?, ?, ?, ?, ?, ?)",
            )?;
            let mut added = Vec::new();
            for note in notes {
                if !known.exists([&note.origin])? {
                    let tags = note.tags.join(",");
                    let time = note.created_at.as_millisecond();
                    let values = params![note.text, note.kind, tags, note.source, time, note.origin];
                    added.push(Entry { id: insert.insert(values)?, note });
                }
            }
            // One segment of index answers a query fastest, and a large import leaves many.
            if added.len() > 100 {
                transaction.execute("INSERT INTO words (words) VALUES ('optimize')", [])?;
            }
            Ok(added)
        })
    }

    /// Newest first.
    pub fn list(&self, limit: usize) -> Result<Vec<Entry>> {
        self.select("ORDER BY created_at DESC, id DESC LIMIT ?", [sql_limit(limit)])
    }

    pub fn get(&self, id: i64) -> Result<Option<Entry>> {
        Ok(self.select("WHERE id = ?", [id])?.pop())
    }

    /// Best first. Where no word matches, looks for `typed` inside words.
    pub fn search(&self, typed: &str, limit: usize) -> Result<Vec<Entry>> {
        let mut wanted: Vec<String> = Vec::new();
        for word in typed.split_whitespace() {
            if words::significant(word).next().is_some() {
                wanted.push(word.to_owned());
            }
            if unspaced::occurs_in(word) {
                wanted.extend(words::significant(word));
            }
        }
        let wanted = if wanted.is_empty() { typed.to_owned() } else { wanted.join(" ") };
        let ranked = self.ranked(&sqlite::quoted_words(&wanted), limit)?;
        if !ranked.is_empty() || typed.trim().is_empty() {
            return Ok(ranked);
        }
        self.select(
            "WHERE instr(lower(text), lower(?)) ORDER BY id DESC LIMIT ?",
            params![typed.trim(), sql_limit(limit)],
        )
    }

    /// Deletes the entries and overwrites their text in the file. `retagged` get new tags in the same step.
    pub fn revise(&mut self, deleted: &[i64], retagged: &[Entry]) -> Result<()> {
        self.write(|transaction| {
            for entry in retagged {
                let values = params![entry.note.tags.join(","), entry.id];
                transaction.execute("UPDATE entries SET tags = ? WHERE id = ?", values)?;
            }
            let mut delete = transaction.prepare("DELETE FROM entries WHERE id = ?")?;
            for id in deleted {
                delete.execute([id])?;
            }
            Ok(())
        })
    }

    /// Entries that match any of the quoted `phrases`, by BM25.
    fn ranked(&self, phrases: &[String], limit: usize) -> Result<Vec<Entry>> {
        if phrases.is_empty() {
            return Ok(Vec::new());
        }
        self.select(
            "JOIN (SELECT rowid AS found, bm25(words) AS score FROM words(?) ORDER BY score, found DESC LIMIT ?)
             ON id = found ORDER BY score, id DESC",
            params![phrases.join(" OR "), sql_limit(limit)],
        )
    }

    fn select(&self, rest: &str, values: impl Params) -> Result<Vec<Entry>> {
        let run = || -> rusqlite::Result<_> {
            self.connection
                .prepare(&format!("{SELECT} {rest}"))?
                .query_map(values, entry)?
                .collect()
        };
        run().in_file(&self.path)
    }

    fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .in_file(&self.path)?;
        let changed = change(&transaction).in_file(&self.path)?;
        transaction.commit().in_file(&self.path)?;
        Ok(changed)
    }
}

fn sql_limit(limit: usize) -> i64 {
    limit.try_into().unwrap_or(i64::MAX)
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    let tags: String = row.get(3)?;
    let note = Note {
        text: row.get(1)?,
        kind: row.get(2)?,
        tags: tags.split_terminator(',').map(str::to_owned).collect(),
        source: row.get(4)?,
        created_at: Timestamp::from_millisecond(row.get(5)?).unwrap_or_default(),
        origin: None,
    };
    Ok(Entry { id: row.get(0)?, note })
}
