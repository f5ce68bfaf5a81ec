//! `recent-v1`: a workspace's sessions in the order that they were last opened, so that a listing opens few logs.
//!
//! Each line is a kind's letter, a space and an id. It is rebuilt from the logs when their folder is newer.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::log::{self, Reader};
use crate::error::{IoContext, Result};
use crate::event::{Event, SessionKind};
use crate::files;

fn index_beside(sessions: &Path) -> PathBuf {
    sessions.with_file_name("recent-v1")
}

fn line(kind: SessionKind, id: &str) -> String {
    format!("{} {id}\n", if kind == SessionKind::Run { 'r' } else { 'c' })
}

fn is_current(sessions: &Path) -> bool {
    let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    modified(&index_beside(sessions)) >= modified(sessions)
}

/// The caller holds the folder's lock, or cannot write at all.
fn rebuild(sessions: &Path) -> String {
    let describe = |entry: fs::DirEntry| {
        let modified = fs::metadata(entry.path().join(log::FILE)).ok()?.modified().ok()?;
        let kind = match Reader::open(&entry.path())
            .ok()
            .and_then(|mut records| records.next())
            .map(|record| record.event)
        {
            Some(Event::Session { kind, .. }) => kind,
            _ => SessionKind::Chat,
        };
        Some((modified, line(kind, entry.file_name().to_str()?)))
    };
    let mut found: Vec<_> =
        fs::read_dir(sessions).into_iter().flatten().flatten().filter_map(describe).collect();
    found.sort();
    let text: String = found.into_iter().map(|(_, line)| line).collect();
    // In a read-only data folder, the next listing does this again.
    let _ = files::write_atomic(&index_beside(sessions), text.as_bytes());
    text
}

/// Runs `open`, which may create the session, and makes it the newest.
pub fn touch<T>(
    sessions: &Path,
    kind: SessionKind,
    id: &str,
    open: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let _lock = files::lock_folder(sessions)?;
    if !is_current(sessions) {
        rebuild(sessions);
    }
    let opened = open()?;
    let index = index_beside(sessions);
    files::open_append(&index)?.write_all(line(kind, id).as_bytes()).at("write", &index)?;
    Ok(opened)
}

/// Takes deleted sessions out, and keeps the order of the rest.
pub fn forget(sessions: &Path, ids: &[&str]) -> Result<()> {
    let _lock = files::lock_folder(sessions)?;
    let index = index_beside(sessions);
    let Ok(text) = fs::read_to_string(&index) else { return Ok(()) };
    let is_kept = |line: &&str| line.get(2..).is_none_or(|id| !ids.contains(&id.trim_end()));
    let kept: String = text.split_inclusive('\n').filter(is_kept).collect();
    files::write_atomic(&index, kept.as_bytes())
}

/// Calls `visit` with each id, newest first, until it returns false.
pub fn each_newest_first(
    sessions: &Path,
    only: Option<SessionKind>,
    mut visit: impl FnMut(&str) -> bool,
) {
    let text = match fs::read_to_string(index_beside(sessions)) {
        Ok(text) if is_current(sessions) && (text.is_empty() || text.ends_with('\n')) => text,
        _ if !sessions.is_dir() => return,
        _ => {
            let _lock = files::lock_folder(sessions);
            rebuild(sessions)
        }
    };
    let prefix = only.map(|kind| line(kind, "")).unwrap_or_default();
    let mut seen = HashSet::new();
    let ids = text
        .lines()
        .rev()
        .filter(|line| line.starts_with(prefix.trim_end()))
        .filter_map(|line| line.get(2..));
    for id in ids {
        if seen.insert(id) && !visit(id) {
            break;
        }
    }
}
