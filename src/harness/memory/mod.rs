//! Adding, listing and deleting memory entries.

pub mod curate;
pub mod import;

use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::paths::{self, Paths};
use crate::store::memory::{Entry, Memory, Note};
use crate::text;

const LESSON_FILES: usize = 8;

pub fn remember(paths: &Paths, note: Note) -> Result<Entry> {
    Ok(Memory::open(paths)?.add(vec![note])?.remove(0))
}

/// Newest first. Like `search`, it creates no database.
pub fn list(paths: &Paths, limit: usize) -> Result<Vec<Entry>> {
    match Memory::existing(paths)? {
        Some(memory) => memory.list(limit),
        None => Ok(Vec::new()),
    }
}

pub fn search(paths: &Paths, words: &str, limit: usize) -> Result<Vec<Entry>> {
    match Memory::existing(paths)? {
        Some(memory) => memory.search(words, limit),
        None => Ok(Vec::new()),
    }
}

/// Deletes all of these entries, or none if an id is unknown.
pub fn forget(paths: &Paths, ids: &[i64]) -> Result<Vec<Entry>> {
    let unknown = |id: &i64| {
        Error::usage(Code::UnknownMemory, format!("there is no memory entry {id} in this folder"))
            .hint("`codexa memory list` shows the ids")
    };
    let Some(mut memory) = Memory::existing(paths)? else {
        return match ids.first() {
            Some(id) => Err(unknown(id)),
            None => Ok(Vec::new()),
        };
    };
    let found = ids.iter().map(|id| memory.get(*id)?.ok_or_else(|| unknown(id)));
    let forgotten = found.collect::<Result<_>>()?;
    memory.revise(ids, &[])?;
    Ok(forgotten)
}

#[derive(Serialize)]
pub struct PrunedEntries {
    dry_run: bool,
    deleted: Vec<Entry>,
}

impl fmt::Display for PrunedEntries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.deleted {
            writeln!(f, "{entry}")?;
        }
        let verb = if self.dry_run { "Would delete" } else { "Deleted" };
        write!(f, "{verb} {}.", count(self.deleted.len()))
    }
}

fn count(entries: usize) -> String {
    format!("{entries} {}", if entries == 1 { "entry" } else { "entries" })
}

/// Deletes the entries from before `cutoff`. A dry run only lists them.
pub fn prune(paths: &Paths, cutoff: Timestamp, dry_run: bool) -> Result<PrunedEntries> {
    let Some(mut memory) = Memory::existing(paths)? else {
        return Ok(PrunedEntries { dry_run, deleted: Vec::new() });
    };
    let mut old = memory.list(usize::MAX)?;
    old.retain(|entry| entry.note.created_at < cutoff);
    if !dry_run {
        memory.revise(&old.iter().map(|entry| entry.id).collect::<Vec<_>>(), &[])?;
    }
    Ok(PrunedEntries { dry_run, deleted: old })
}

/// A failed check and its fix, from a run that needed a repair.
pub struct Lesson<'a> {
    pub run: &'a str,
    /// The command of the check that failed.
    pub check: &'a str,
    /// Its output.
    pub failure: &'a str,
    /// The files that the repairs changed.
    pub fixed: &'a [String],
}

/// Never fails, because bookkeeping must not change a run's outcome. Returns a notice, unless nothing is new.
pub fn record_lesson(config: &Config, lesson: &Lesson) -> Option<Event> {
    if config.invocation.ephemeral {
        return None;
    }
    let store = || {
        let source = format!("run {}", lesson.run);
        let mut note = Note::new(&lesson.text(), Some("lesson"), &[], Some(&source))?;
        note.origin = Some(paths::short_hash(note.text.as_bytes()));
        Memory::open(&config.paths)?.add(vec![note])
    };
    match store() {
        Ok(added) => added
            .first()
            .map(|entry| Event::info(format!("the repair is remembered as entry {}", entry.id))),
        Err(error) => Some(Event::warning(format!("the repair is not remembered: {error}"))),
    }
}

impl Lesson<'_> {
    fn text(&self) -> String {
        let short = |text: &str, limit: usize| {
            let safe = text::redact(text.trim());
            safe[..safe.floor_char_boundary(limit)].to_owned()
        };
        let output = text::redact(&text::clean(self.failure));
        let symptom = likely_cause(&output).map(|line| format!(" with \"{}\"", short(line, 300)));
        let mut files: Vec<String> =
            self.fixed.iter().take(LESSON_FILES).map(|path| short(path, 200)).collect();
        if self.fixed.len() > LESSON_FILES {
            files.push(format!("{} more", self.fixed.len() - LESSON_FILES));
        }
        let fix = if files.is_empty() {
            "It passed again with no file changed".to_owned()
        } else {
            format!("It was fixed by changing {}", files.join(", "))
        };
        let check = short(self.check, 300);
        format!("The check `{check}` failed{}. {fix}.", symptom.unwrap_or_default())
    }
}

/// The line that most likely says what went wrong.
fn likely_cause(output: &str) -> Option<&str> {
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
    let with_any = |signs: &[&str]| {
        lines().find(|line| signs.iter().any(|sign| line.to_lowercase().contains(sign)))
    };
    with_any(&["error:", "error[", "expected", "exception:"])
        .or_else(|| with_any(&["assert", "panic", "fail", "not ok", "error", "missing"]))
        .or_else(|| lines().next_back())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lesson_names_the_check_the_failure_and_the_files_once() {
        let folder = tempfile::tempdir().unwrap();
        let config = Config::under(folder.path());
        let failure = "running 2 tests\n\x1b[31mError: expected 3, token=abcd1234\x1b[0m\nbye\n";
        let lesson = Lesson { run: "r1", check: "npm test", failure, fixed: &["sum.js".into()] };
        assert!(record_lesson(&config, &lesson).is_some());
        assert_eq!(record_lesson(&config, &Lesson { run: "r2", ..lesson }), None);
        let entries = Memory::open(&config.paths).unwrap().list(9).unwrap();
        assert_eq!(
            entries.iter().map(|entry| entry.note.text.as_str()).collect::<Vec<_>>(),
            ["The check `npm test` failed with \"Error: expected 3, token=[redacted]\". \
              It was fixed by changing sum.js."]
        );
    }
}
