//! Full-text search of a workspace's sessions. The index is brought up to date from the logs at each search.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;

use super::log;
use super::memory::sqlite::{self, SqliteContext};
use super::memory::{unspaced, words};
use super::sessions::{Sessions, Summary};
use crate::error::{Code, Error, IoContext, Result};
use crate::event::Event;
use crate::paths::Paths;
use crate::text;

const VERSION: u32 = 2;
/// A turn's rowid has its session's number in the high half, so that a session is one range.
const SCHEMA: &str = "
    DROP TABLE IF EXISTS sessions;
    DROP TABLE IF EXISTS turns;
    CREATE TABLE sessions(number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, bytes INTEGER NOT NULL);
    CREATE VIRTUAL TABLE turns USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2')";
/// The size of the pieces of a turn that a snippet is chosen from.
const PASSAGE_BYTES: usize = 1000;

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub session: Summary,
    pub snippet: String,
}

fn file(paths: &Paths) -> PathBuf {
    paths.workspace_data.join("search.sqlite")
}

/// Sessions with a turn that holds every word, best first.
pub fn search(paths: &Paths, typed: &str, limit: usize) -> Result<Vec<Hit>> {
    if sqlite::quoted_words(typed).is_empty() {
        return Err(Error::usage(Code::Usage, "there is no word to search for")
            .hint("for example: codexa sessions search flaky test"));
    }
    let store = Sessions::new(paths);
    let path = file(paths);
    match find(&store, &path, typed, limit) {
        Err(error) if error.code == Code::DamagedDatabase => {
            forget(paths)?;
            find(&store, &path, typed, limit)
        }
        found => found,
    }
}

/// Deletes the index, and with it the text of deleted sessions.
pub fn forget(paths: &Paths) -> Result<()> {
    let path = file(paths);
    if path.exists() { std::fs::remove_file(&path).at("delete", &path) } else { Ok(()) }
}

fn find(store: &Sessions, path: &Path, typed: &str, limit: usize) -> Result<Vec<Hit>> {
    let ids = store.ids(None, usize::MAX);
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut index = sqlite::open(path, VERSION, SCHEMA)?;
    refresh(&mut index, store, &ids).in_file(path)?;
    let hits = best(&index, store, &Query::exact(typed), limit).in_file(path)?;
    if hits.is_empty() && unspaced::occurs_in(typed) {
        return best(&index, store, &Query::by_parts(typed), limit).in_file(path);
    }
    Ok(hits)
}

/// A turn matches if it holds one of the quoted phrases of each group.
struct Query(Vec<Vec<String>>);

impl Query {
    fn exact(typed: &str) -> Self {
        Self(sqlite::quoted_words(typed).into_iter().map(|word| vec![word]).collect())
    }

    /// For words that were typed with no spaces between them: each letter must be found beside a neighbour.
    fn by_parts(typed: &str) -> Self {
        let mut groups = Vec::new();
        for part in words::significant_parts(typed) {
            let phrases: Vec<String> = part.iter().map(|word| sqlite::quote(word)).collect();
            let length = part[0].chars().count();
            for letter in 0..phrases.len() + length - 1 {
                let covering = (letter + 1).saturating_sub(length)..phrases.len().min(letter + 1);
                groups.push(phrases[covering].to_vec());
            }
        }
        groups.dedup();
        groups.truncate(sqlite::MAX_QUERY_WORDS);
        Self(groups)
    }

    /// `operator` is `AND` or `OR`.
    fn joined_by(&self, operator: &str) -> String {
        let groups: Vec<String> =
            self.0.iter().map(|group| format!("({})", group.join(" OR "))).collect();
        groups.join(&format!(" {operator} "))
    }
}

fn refresh(index: &mut Connection, store: &Sessions, ids: &[String]) -> rusqlite::Result<()> {
    let index = index.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut known: HashMap<String, (i64, i64)> = index
        .prepare("SELECT id, number, bytes FROM sessions")?
        .query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?
        .collect::<rusqlite::Result<_>>()?;
    for id in ids {
        let bytes = std::fs::metadata(store.folder(id).join(log::FILE))
            .map_or(0, |found| found.len().cast_signed());
        match known.remove(id) {
            Some((_, indexed)) if indexed == bytes => continue,
            Some((number, _)) => remove(&index, number)?,
            None => {}
        }
        index.execute("INSERT INTO sessions(id, bytes) VALUES (?, ?)", params![id, bytes])?;
        add(&index, index.last_insert_rowid(), store.records(id).into_iter().flatten())?;
    }
    for (number, _) in known.values() {
        remove(&index, *number)?;
    }
    index.commit()
}

fn remove(index: &Transaction, number: i64) -> rusqlite::Result<()> {
    index.execute(
        "DELETE FROM turns WHERE rowid >= ?1 << 32 AND rowid < (?1 + 1) << 32",
        [number],
    )?;
    index.execute("DELETE FROM sessions WHERE number = ?", [number]).map(drop)
}

fn add(
    index: &Transaction,
    number: i64,
    records: impl Iterator<Item = log::Record>,
) -> rusqlite::Result<()> {
    let mut insert =
        index.prepare_cached("INSERT INTO turns(rowid, text) VALUES (?, separated(?))")?;
    let mut rowid = number << 32;
    let mut turn = String::new();
    for record in records {
        if matches!(record.event, Event::TurnStarted { .. }) && !turn.is_empty() {
            insert.execute(params![rowid, text::redact(&std::mem::take(&mut turn))])?;
            rowid += 1;
        }
        if let Event::TurnStarted { prompt: said, .. }
        | Event::Message { text: said }
        | Event::Steered { text: said }
        | Event::ToolStarted { title: said, .. } = &record.event
        {
            turn.extend([said, "\n"]);
        }
    }
    insert.execute(params![rowid, text::redact(&turn)]).map(drop)
}

fn best(
    index: &Connection,
    store: &Sessions,
    query: &Query,
    limit: usize,
) -> rusqlite::Result<Vec<Hit>> {
    let mut hits = Vec::new();
    if query.0.is_empty() {
        return Ok(hits);
    }
    let mut select = index.prepare(
        "SELECT id, turns.rowid FROM turns(?) JOIN sessions ON number = turns.rowid >> 32 ORDER BY rank",
    )?;
    let mut rows = select.query([query.joined_by("AND")])?;
    let mut seen = HashSet::new();
    while hits.len() < limit
        && let Some(row) = rows.next()?
    {
        let id: String = row.get(0)?;
        if seen.insert(id.clone())
            && let Ok(session) = store.summary(&id)
        {
            let rowid: i64 = row.get(1)?;
            let turn: String =
                index.query_row("SELECT text FROM turns WHERE rowid = ?", [rowid], |row| {
                    row.get(0)
                })?;
            hits.push(Hit { session, snippet: snippet(&turn, query)? });
        }
    }
    Ok(hits)
}

/// SQLite's `snippet` takes quadratic time in a text's matches, so it gets only the best passage of the turn.
fn snippet(turn: &str, query: &Query) -> rusqlite::Result<String> {
    let mut scratch = Connection::open_in_memory()?;
    let scratch = scratch.transaction()?;
    scratch.execute_batch(SCHEMA)?;
    let mut insert = scratch.prepare("INSERT INTO turns(text) VALUES (?)")?;
    for passage in passages(turn) {
        insert.execute([passage])?;
    }
    let phrases = query.joined_by("OR");
    let tokens = if unspaced::occurs_in(&phrases) { 40 } else { 16 };
    let select = "SELECT snippet(turns, 0, '', '', '...', ?2) FROM turns(?1)
        WHERE rowid = (SELECT rowid FROM turns(?1) ORDER BY rank LIMIT 1)";
    let found: Option<String> =
        scratch.query_row(select, params![phrases, tokens], |row| row.get(0)).optional()?;
    // A phrase can lie across two passages.
    let shown = text::abridge(&text::clean(found.as_deref().unwrap_or(turn)), 400);
    Ok(shown.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Cut at the end of a line, or else of a word, where the text has one.
fn passages(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut passage = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
        if passage.len() < rest.len()
            && let Some(end) = passage.rfind('\n').or_else(|| passage.rfind(' '))
        {
            passage = &passage[..=end];
        }
        rest = &rest[passage.len()..];
        (!passage.is_empty()).then_some(passage)
    })
}
