//! Earlier inputs. Up steps through those of this workspace, and a search goes on into those of all.

use std::path::{Path, PathBuf};

use rustyline::history::{FileHistory, History, SearchDirection, SearchResult};

use crate::paths::Paths;
use crate::{files, text};

const FILE: &str = "history";
const MAX_ENTRIES: usize = 1000;
const MAX_ENTRY_BYTES: usize = 64 << 10;

type Found<'a> = rustyline::Result<Option<SearchResult<'a>>>;

struct Saved {
    entries: FileHistory,
    file: Option<PathBuf>,
}

impl Saved {
    fn load(folder: Option<&Path>) -> Self {
        let mut entries = FileHistory::new();
        let _ = entries.set_max_len(MAX_ENTRIES);
        entries.ignore_space(true);
        let file = folder.map(|folder| folder.join(FILE));
        if let Some(file) = &file {
            // There is none before the first prompt.
            let _ = entries.load(file);
        }
        Self { entries, file }
    }

    /// History is a convenience: where it cannot be saved, it lasts for the session.
    fn add(&mut self, line: &str) {
        let is_new = self.entries.add(line).unwrap_or(false);
        // rustyline truncates a missing file before it locks it, which could cost another shell's entries.
        let exists = |file: &&PathBuf| {
            file.parent().is_some_and(|folder| files::create_private_folder(folder).is_ok())
                && files::open_append(file).is_ok()
        };
        if is_new && let Some(file) = self.file.as_ref().filter(exists) {
            let _ = self.entries.append(file);
        }
    }
}

/// Entries are numbered through `everywhere`, and then through `own`.
pub struct Inputs {
    everywhere: Saved,
    here: Saved,
    /// This workspace's inputs. With them are those that are not saved: dropped drafts, and very large ones.
    own: Vec<String>,
}

impl Inputs {
    /// With no `paths`, nothing is saved.
    pub fn load(paths: Option<&Paths>) -> Self {
        let here = Saved::load(paths.map(|paths| paths.workspace_data.as_path()));
        let everywhere = Saved::load(paths.map(|paths| paths.data.as_path()));
        Self { own: here.entries.iter().cloned().collect(), everywhere, here }
    }

    /// A line that starts with a space is not saved.
    pub fn remember(&mut self, line: &str) {
        let line = text::clean(line);
        if line.len() <= MAX_ENTRY_BYTES {
            self.everywhere.add(&line);
            self.here.add(&line);
        }
        if !line.starts_with(' ') {
            self.keep_unsaved(line);
        }
    }

    pub fn keep_unsaved(&mut self, line: String) {
        if !line.trim().is_empty() && self.own.last() != Some(&line) {
            self.own.push(line);
        }
        if self.own.len() > MAX_ENTRIES {
            self.own.remove(0);
        }
    }

    fn entry(&self, index: usize) -> Option<&str> {
        match index.checked_sub(self.first_own()) {
            Some(own) => self.own.get(own).map(String::as_str),
            None => Some(&self.everywhere.entries[index]),
        }
    }

    fn first_own(&self) -> usize {
        self.everywhere.entries.len()
    }

    /// `place` says where the cursor goes in an entry that matches.
    fn find(
        &self,
        start: usize,
        direction: SearchDirection,
        place: impl Fn(&str) -> Option<usize>,
    ) -> Option<SearchResult<'_>> {
        let matching = |idx: usize| {
            let entry = self.entry(idx)?;
            Some(SearchResult { entry: entry.into(), idx, pos: place(entry)? })
        };
        match direction {
            SearchDirection::Forward => (start..self.len()).find_map(matching),
            SearchDirection::Reverse => (0..=start).rev().find_map(matching),
        }
    }
}

impl History for Inputs {
    fn get(&self, index: usize, direction: SearchDirection) -> Found<'_> {
        if index < self.first_own() && direction == SearchDirection::Reverse {
            return Ok(None);
        }
        Ok(self.find(index.max(self.first_own()), direction, |_| Some(0)))
    }

    fn search(&self, term: &str, start: usize, direction: SearchDirection) -> Found<'_> {
        Ok(self.find(start, direction, |entry| entry.find(term).filter(|_| !term.is_empty())))
    }

    fn starts_with(&self, term: &str, start: usize, direction: SearchDirection) -> Found<'_> {
        Ok(self.find(start, direction, |entry| entry.starts_with(term).then_some(term.len())))
    }

    fn len(&self) -> usize {
        self.first_own() + self.own.len()
    }

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    // rustyline only reads. These are the editor's own methods for callers, which go to `here`.

    fn add(&mut self, line: &str) -> rustyline::Result<bool> {
        self.here.entries.add(line)
    }

    fn add_owned(&mut self, line: String) -> rustyline::Result<bool> {
        self.here.entries.add_owned(line)
    }

    fn set_max_len(&mut self, length: usize) -> rustyline::Result<()> {
        self.here.entries.set_max_len(length)
    }

    fn ignore_dups(&mut self, yes: bool) -> rustyline::Result<()> {
        self.here.entries.ignore_dups(yes)
    }

    fn ignore_space(&mut self, yes: bool) {
        self.here.entries.ignore_space(yes);
    }

    fn save(&mut self, file: &Path) -> rustyline::Result<()> {
        self.here.entries.save(file)
    }

    fn append(&mut self, file: &Path) -> rustyline::Result<()> {
        self.here.entries.append(file)
    }

    fn load(&mut self, file: &Path) -> rustyline::Result<()> {
        self.here.entries.load(file)
    }

    fn clear(&mut self) -> rustyline::Result<()> {
        self.here.entries.clear()
    }
}
