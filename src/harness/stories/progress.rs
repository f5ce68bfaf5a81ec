//! What one story's conversation passes on to the next, kept outside the project.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::outline::section;
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::event::tree::ObjectId;
use crate::harness::run::Span;
use crate::paths::short_hash;
use crate::store::checkpoint::Store;
use crate::{files, text};

const VERSION: u32 = 2;
const ENTRIES: usize = 5;
const PATTERNS: usize = 40;
const MAX_ENTRY: usize = 4000;
const MAX_PATTERN: usize = 400;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    version: u32,
    /// The list that these notes are about. Another list in the same file starts with none.
    name: String,
    patterns: Vec<String>,
    entries: Vec<String>,
    /// The stories that were open when the running turn began. If one of them passes now, Codexa did not mark it.
    #[serde(rename = "unearned")]
    pub open_at_turn_start: Vec<String>,
    /// The workspace before the work that is under way.
    pub since: Option<ObjectId>,
    /// The latest story that has been worked on and is not done with.
    pub work: Option<StoryWork>,
    /// Files that hold what git ignored before some story. They stay out of every commit.
    pub private: Vec<PathBuf>,
    /// The file, and the lock that keeps a second loop out. `None` when nothing is saved.
    #[serde(skip)]
    storage: Option<(PathBuf, File)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoryWork {
    pub story: String,
    pub began: String,
    /// Oldest first.
    pub spans: Vec<Span>,
    /// Only its commit is left.
    pub has_passed: bool,
}

impl Progress {
    pub fn open(config: &Config, prd: &Path, name: &str) -> Result<Self> {
        let real = prd.canonicalize().unwrap_or_else(|_| prd.to_owned());
        let hash = short_hash(real.as_os_str().as_encoded_bytes());
        let folder = config.paths.data.join("stories").join(hash);
        let file = folder.join("progress.json");
        let lock = if config.invocation.ephemeral { None } else { Some(lock(&folder, prd)?) };
        let mut progress = match Self::read(&file)? {
            Some(stored) if stored.name == name => stored,
            Some(_) => Self::default(),
            None => {
                let ralphs = config.workspace.join(".ralph-tui").join("progress.md");
                // A symlink could point at any of the user's files.
                let notes = if ralphs.is_symlink() { None } else { files::read_text(&ralphs)? };
                Self::from_ralph(&notes.unwrap_or_default())
            }
        };
        progress.version = VERSION;
        progress.name = name.to_owned();
        let is_kept =
            |tree: &ObjectId| config.saves_checkpoints() && Store::new(config).notes(*tree).is_ok();
        progress.since = progress.since.filter(is_kept);
        if let Some(work) = &mut progress.work {
            work.spans.retain(|span| is_kept(&span.before) && is_kept(&span.after));
        }
        progress.storage = lock.map(|lock| (file, lock));
        Ok(progress)
    }

    fn read(file: &Path) -> Result<Option<Self>> {
        match files::read_json::<Self>(file)? {
            Some(stored) if stored.version > VERSION => Err(Error::newer_format(file)),
            stored => Ok(stored),
        }
    }

    /// Ralph's file has a list of patterns under one `##` heading, and an entry under each of the others.
    fn from_ralph(markdown: &str) -> Self {
        let mut progress = Self::default();
        for part in format!("\n{}", markdown.replace("\r\n", "\n")).split("\n## ").skip(1) {
            if part.starts_with("Codebase Patterns") {
                let items = part.lines().filter_map(|line| line.trim().strip_prefix("- "));
                for pattern in items {
                    progress.learn(pattern);
                }
            } else {
                let entry = part.trim_end().trim_end_matches("---").trim_end();
                progress.add(&format!("### {entry}"));
            }
        }
        progress
    }

    pub fn add(&mut self, entry: &str) {
        let lines = entry.lines().map(|line| line.trim_start_matches([' ', '-', '*']));
        for pattern in lines.filter_map(|line| line.strip_prefix("Pattern:")) {
            self.learn(pattern.trim_start_matches('*'));
        }
        keep_last(&mut self.entries, text::abridge(&text::redact(entry), MAX_ENTRY), ENTRIES);
    }

    fn learn(&mut self, pattern: &str) {
        let pattern = text::abridge(&text::redact(pattern.trim()), MAX_PATTERN);
        if !pattern.is_empty() {
            keep_last(&mut self.patterns, pattern, PATTERNS);
        }
    }

    /// Markdown; empty if there are no notes.
    pub fn notes(&self) -> String {
        let latest = match self.entries.as_slice() {
            [] => String::new(),
            entries => format!("\n\n## Latest work\n\n{}", entries.join("\n\n")),
        };
        section("Patterns", &self.patterns) + &latest
    }

    pub fn save(&self) -> Result<()> {
        let Some((file, _)) = &self.storage else { return Ok(()) };
        files::write_atomic(file, text::to_json(self).as_bytes())
    }
}

fn keep_last(items: &mut Vec<String>, item: String, limit: usize) {
    items.retain(|earlier| *earlier != item);
    items.push(item);
    items.drain(..items.len().saturating_sub(limit));
}

fn lock(folder: &Path, prd: &Path) -> Result<File> {
    files::create_private_folder(folder)?;
    let path = folder.join("lock");
    let lock = files::open_append(&path)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(std::fs::TryLockError::Error(cause)) => Err(Error::io("lock", &path, &cause)),
        Err(std::fs::TryLockError::WouldBlock) => {
            let message = format!("another run is working through {}", prd.display());
            Err(Error::failed(Code::StoriesBusy, message)
                .hint("`codexa attach` follows it, and `codexa cancel` stops it"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_opens() {
        let fixture =
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stories/progress-v1.json");
        let progress = Progress::read(fixture.as_ref()).unwrap().unwrap();
        assert_eq!(progress.open_at_turn_start, ["CART-3"]);
        assert_eq!(progress.since, Some(ObjectId([0x3f; 32])));
        assert!(
            progress.notes().contains("- Prices are whole cents.\n\n## Latest work\n\n### CART-1")
        );
    }

    #[test]
    fn the_second_format_opens() {
        let fixture =
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stories/progress-v2.json");
        let progress = Progress::read(fixture.as_ref()).unwrap().unwrap();
        let work = progress.work.unwrap();
        assert!(work.story == "CART-3" && work.has_passed);
        assert_eq!(work.spans[0].after, ObjectId([0x40; 32]));
        assert_eq!(progress.private, [Path::new(".env.old")]);
    }

    #[test]
    fn patterns_outlive_their_entries_and_come_once() {
        let mut progress = Progress::default();
        progress.add("### first\n- **Pattern:** use cents\nPattern: use cents\nPattern:");
        for n in 0..ENTRIES {
            progress.add(&format!("### {n}"));
        }
        assert_eq!(progress.patterns, ["use cents"]);
        assert_eq!(progress.entries, ["### 0", "### 1", "### 2", "### 3", "### 4"]);
    }

    #[test]
    fn ralphs_notes_are_taken_over() {
        let file = "# Log\r\n\r\n## Codebase Patterns (Study These First)\r\n\r\n- use cents\r\n\r\n---\r\n\r\n\
                    ## 2026-01-02 - CART-1\r\n- Stored the items\r\n---\r\n";
        let progress = Progress::from_ralph(file);
        assert_eq!(progress.patterns, ["use cents"]);
        assert_eq!(progress.entries, ["### 2026-01-02 - CART-1\n- Stored the items"]);
    }
}
