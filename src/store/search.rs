//! Full-text search of a workspace's sessions. The index is brought up to date from the logs at each search.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction, TransactionBehavior, params};
use serde::Serialize;

use super::log;
use super::memory::sqlite::{self, SqliteContext};
use super::sessions::{Sessions, Summary};
use crate::error::{Code, Error, IoContext, Result};
use crate::event::Event;
use crate::paths::Paths;
use crate::text;

const VERSION: u32 = 1;
/// A turn's rowid has its session's number in the high half, so that a session is one range.
const SCHEMA: &str = "
    CREATE TABLE sessions(number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, bytes INTEGER NOT NULL);
    CREATE VIRTUAL TABLE turns USING fts5(text, tokenize = 'porter unicode61 remove_diacritics 2')";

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
    let query = sqlite::quoted_words(typed).join(" ");
    if query.is_empty() {
        return Err(Error::usage(Code::Usage, "there is no word to search for")
            .hint("for example: codexa sessions search flaky test"));
    }
    let (store, path) = (Sessions::new(paths), file(paths));
    match find(&store, &path, &query, limit) {
        Err(error) if error.code == Code::DamagedDatabase => {
            forget(paths).and_then(|()| find(&store, &path, &query, limit))
        }
        found => found,
    }
}

/// Deletes the index, and with it the text of deleted sessions.
pub fn forget(paths: &Paths) -> Result<()> {
    let path = file(paths);
    if path.exists() { std::fs::remove_file(&path).at("delete", &path) } else { Ok(()) }
}

fn find(store: &Sessions, path: &Path, query: &str, limit: usize) -> Result<Vec<Hit>> {
    let ids = store.ids(None, usize::MAX);
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut index = sqlite::open(path, VERSION, SCHEMA)?;
    refresh(&mut index, store, &ids).in_file(path)?;
    best(&index, store, query, limit).in_file(path)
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
    known.values().try_for_each(|(number, _)| remove(&index, *number))?;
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
    let mut insert = index.prepare_cached("INSERT INTO turns(rowid, text) VALUES (?, ?)")?;
    let (mut rowid, mut turn) = (number << 32, String::new());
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
    query: &str,
    limit: usize,
) -> rusqlite::Result<Vec<Hit>> {
    let mut select = index.prepare("SELECT id, snippet(turns, 0, '', '', '...', 16) FROM turns(?) JOIN sessions ON number = turns.rowid >> 32 ORDER BY rank")?;
    let (mut rows, mut hits) = (select.query([query])?, Vec::<Hit>::new());
    while hits.len() < limit
        && let Some(row) = rows.next()?
    {
        let (id, snippet): (String, String) = (row.get(0)?, row.get(1)?);
        if hits.iter().all(|hit| hit.session.id != id) {
            let snippet = text::abridge(&text::clean(&snippet), 400)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            hits.extend(store.summary(&id).ok().map(|session| Hit { session, snippet }));
        }
    }
    Ok(hits)
}
