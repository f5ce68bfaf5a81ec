//! `threads-v1`: which session has each of the agents' threads, so that no conversation is listed twice.
//!
//! Each line is a thread's id, a space and a session's id. It is built from the logs when it is missing. A deleted
//! session leaves its threads' ids, since the agents still have those transcripts.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use super::sessions::Sessions;
use crate::error::{IoContext, Result};
use crate::event::Event;
use crate::files;

fn file(sessions: &Sessions) -> PathBuf {
    sessions.workspace_data.join("threads-v1")
}

/// The session of each thread. It is empty for one that has been deleted.
pub fn all(sessions: &Sessions) -> HashMap<String, String> {
    let Ok(text) = std::fs::read_to_string(file(sessions)) else { return build(sessions) };
    let pairs = text.lines().filter_map(|line| line.split_once(' '));
    pairs.map(|(thread, session)| (thread.to_owned(), session.to_owned())).collect()
}

fn build(sessions: &Sessions) -> HashMap<String, String> {
    let mut found = HashMap::new();
    // A fork's log starts with the threads of its original, which is older and so comes last.
    for session in sessions.ids(None, usize::MAX) {
        for record in sessions.records(&session).into_iter().flatten() {
            if let Event::Thread { id, .. } = record.event {
                found.insert(id, session.clone());
            }
        }
    }
    // Where it cannot be saved, it is built again.
    let _ = save(sessions, &found);
    found
}

fn save(sessions: &Sessions, threads: &HashMap<String, String>) -> Result<()> {
    let text: String =
        threads.iter().map(|(thread, session)| format!("{thread} {session}\n")).collect();
    files::write_atomic(&file(sessions), text.as_bytes())
}

/// Until something needs the file, there is none to keep up to date.
pub fn note(sessions: &Sessions, thread: &str, session: &str) -> Result<()> {
    let path = file(sessions);
    if !path.exists() {
        return Ok(());
    }
    files::open_append(&path)?
        .write_all(format!("{thread} {session}\n").as_bytes())
        .at("write", &path)
}

/// Call it while the sessions still have their logs.
pub fn forget(sessions: &Sessions, deleted: &[&str]) -> Result<()> {
    let mut threads = all(sessions);
    threads
        .values_mut()
        .filter(|session| deleted.contains(&session.as_str()))
        .for_each(String::clear);
    save(sessions, &threads)
}
