//! The edits that no check has cleared and no user has accepted. They belong to the workspace, and outlive a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::edit::Edit;
use crate::config::Config;
use crate::error::{Code, Error, IoContext, Result};
use crate::event::tree::ObjectId;
use crate::store::checkpoint::{Change, Content};
use crate::store::{id, log};
use crate::{files, text};

const VERSION: u32 = 1;
const FILE: &str = "edits.json";
const TURN_ENDING: &str = "turn";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unreviewed {
    version: u32,
    pub saved_at: String,
    /// By path, from the workspace.
    pub edits: BTreeMap<String, Edit>,
    /// Why there may be more.
    pub doubt: Option<String>,
}

/// What the next run needs to know of a turn, should this one be killed.
#[derive(Serialize, Deserialize)]
pub struct OpenTurn {
    /// `None` if no snapshot holds every folder.
    pub tree: Option<ObjectId>,
    pub temporary_store: Option<PathBuf>,
    pub checks: Vec<String>,
    pub protect: Vec<String>,
}

/// An open turn's file, which is locked for as long as its run lives.
pub struct TurnFile {
    path: PathBuf,
    _lock: File,
}

pub struct Pending {
    folder: PathBuf,
    /// The outermost folder that only exists because of this.
    first_missing: Option<PathBuf>,
    /// What this run has read or written. The rest is that of another run in the same folder.
    known: BTreeSet<String>,
    knows_doubt: bool,
}

impl Pending {
    pub fn new(config: &Config) -> Self {
        let folder = config.tree_data().join("unreviewed");
        let first_missing = folder.ancestors().take_while(|one| !one.exists()).last();
        let first_missing = first_missing.map(Path::to_owned);
        Self { folder, first_missing, known: BTreeSet::new(), knows_doubt: false }
    }

    pub fn load(&mut self) -> Result<Unreviewed> {
        let stored = read_edits(&self.folder.join(FILE))?;
        self.note(&stored);
        Ok(stored)
    }

    fn note(&mut self, own: &Unreviewed) {
        self.known = own.edits.keys().cloned().collect();
        self.knows_doubt = own.doubt.is_some();
    }

    pub fn save(&mut self, own: &Unreviewed) -> Result<()> {
        if self.known.is_empty() && !self.knows_doubt && own.is_empty() {
            return Ok(());
        }
        let _lock = files::lock_folder(&self.folder)?;
        let path = self.folder.join(FILE);
        let mut all = read_edits(&path)?;
        all.version = VERSION;
        all.saved_at = log::now();
        all.edits.retain(|name, _| !self.known.contains(name));
        all.edits.extend(own.edits.clone());
        all.doubt = own.doubt.clone().or(all.doubt.filter(|_| !self.knows_doubt));
        if !all.is_empty() {
            files::write_atomic(&path, text::to_json(&all).as_bytes())?;
        } else if path.exists() {
            fs::remove_file(&path).at("delete", &path)?;
        }
        self.note(own);
        Ok(())
    }

    pub fn open_turn(&self, turn: &OpenTurn) -> Result<TurnFile> {
        let _no_reader_yet = files::lock_folder(&self.folder)?;
        let path = self.folder.join(id::generate()).with_extension(TURN_ENDING);
        let mut file = files::open_append(&path)?;
        file.lock().at("lock", &path)?;
        file.write_all(text::to_json(turn).as_bytes()).at("write", &path)?;
        Ok(TurnFile { path, _lock: file })
    }

    /// The turns whose runs did not see them end. A file that was cut short had no turn yet.
    pub fn lost_turns(&self) -> Result<Vec<(Option<OpenTurn>, TurnFile)>> {
        let Ok(entries) = fs::read_dir(&self.folder) else { return Ok(Vec::new()) };
        let _no_writer = files::lock_folder(&self.folder)?;
        let mut lost = Vec::new();
        for path in entries.flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|ending| ending == TURN_ENDING)
                && let Ok(lock) = File::open(&path)
                && lock.try_lock().is_ok()
            {
                lost.push((read(&path).ok().flatten(), TurnFile { path, _lock: lock }));
            }
        }
        Ok(lost)
    }
}

pub fn has_lost_turns(config: &Config) -> Result<bool> {
    Ok(!Pending::new(config).lost_turns()?.is_empty())
}

/// A job starts with what awaits review in the workspace, or it could pass on tests that an agent has edited.
pub fn copy_unreviewed(workspace: &Config, job: &Config) -> Result<()> {
    let mut unreviewed = Pending::new(workspace).load()?;
    if has_lost_turns(workspace)? {
        let why = "a run in the workspace was killed in mid-turn; `codexa verify` there shows what it did to the tests";
        unreviewed.doubt = Some(why.to_owned());
    }
    Pending::new(job).save(&unreviewed)
}

/// What awaits review in a job does so in the workspace too, once its `changes` have been applied there.
pub fn merge_unreviewed(job: &Config, workspace: &Config, changes: &[Change]) -> Result<()> {
    let mut of_job = Pending::new(job);
    let mut theirs = of_job.load()?;
    let mut pending = Pending::new(workspace);
    let mut ours = pending.load()?;
    for change in changes {
        let Some(edit) = theirs.edits.remove(&change.name()) else { continue };
        let is_concern = edit.is_concern;
        let merged = ours.edits.entry(change.name()).and_modify(|earlier| {
            earlier.after = Content::on_disk(&workspace.workspace.join(&change.path));
        });
        merged.or_insert(edit).is_concern |= is_concern;
    }
    ours.doubt = ours.doubt.or(theirs.doubt);
    if !of_job.lost_turns()?.is_empty() {
        ours.doubt = Some("a job was killed in mid-turn and then applied".to_owned());
    }
    pending.save(&ours)
}

impl Drop for Pending {
    /// `--ephemeral` leaves nothing behind unless a review is due. Only empty folders go.
    fn drop(&mut self) {
        let Some(outermost) = &self.first_missing else { return };
        if self.folder.exists()
            && let Ok(_no_writer) = files::lock_folder(&self.folder)
        {
            for folder in self.folder.ancestors().take_while(|one| one.starts_with(outermost)) {
                let _ = fs::remove_dir(folder);
            }
        }
    }
}

impl TurnFile {
    /// If this fails, the next run only looks at the turn again.
    pub fn remove(self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Unreviewed {
    fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.doubt.is_none()
    }
}

fn read_edits(path: &Path) -> Result<Unreviewed> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    if read(path)?.is_some_and(|header: Header| header.version > VERSION) {
        return Err(Error::newer_format(path));
    }
    Ok(read(path)?.unwrap_or_default())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.at("read", path)?,
    };
    serde_json::from_slice(&bytes).map_err(|cause| {
        Error::failed(Code::BadJson, format!("{}: {cause}", path.display()))
            .hint("it lists edits to tests that await review; look at the tests, then delete it")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_format_opens() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/unreviewed-v1");
        let stored = read_edits(&folder.join(FILE)).unwrap();
        let edit = &stored.edits["test_calc.py"];
        assert_eq!(edit.before.text().unwrap(), "assert add(1, 2) == 3\n");
        assert_eq!(edit.describe(), "a test file was deleted");
        assert!(edit.is_concern && stored.doubt.is_some());
        assert_eq!(stored.edits["Makefile"].describe(), "its check settings were changed");
        let turn: OpenTurn = read(&folder.join("killed.turn")).unwrap().unwrap();
        assert_eq!(turn.tree, Some(ObjectId([0x3f; 32])));
    }
}
