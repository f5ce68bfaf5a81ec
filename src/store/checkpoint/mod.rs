//! Snapshots of a workspace, kept as trees in a store of our own.
//!
//! The store borrows nothing from git. A turn can delete `.git`, `git gc` drops objects, and with
//! filters or line-ending rules git's copy of a file is not the file. `docs/formats.md` has the format.

mod apply;
mod capture;
mod content;
mod effects;
mod from_copy;
mod ignored;
mod journal;
mod merge;
mod node;
mod notes;
mod objects;
mod of_jobs;
mod only_copies;
mod outline;
mod patch;
mod plan;
mod platform;
mod prune;
mod scan;
mod stamps;
#[cfg(all(test, unix))]
mod tests;
mod tree;
mod unlock;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use self::apply::IgnoredFiles;
pub use self::content::Content;
pub use self::effects::{Effects, describe_losses};
pub use self::ignored::Outside;
pub use self::journal::{Checkpoint, CheckpointKind, in_effect};
pub use self::node::{Change, name_of};
use self::node::{Class, Kind, Node};
pub use self::objects::ObjectId;
use self::objects::Objects;
pub use self::of_jobs::JobWork;
pub use self::plan::Transition;
pub use self::platform::symlink;
pub use self::prune::{Freed, Retention};
use self::scan::{Limits, Skipped, StillCovered};
use crate::config::Config;
use crate::error::{Error, IoContext, Result};
use crate::files;

const FOLDER: &str = "checkpoints";
pub const SCRATCH_FOLDER: &str = "scratch";
const TEMPORARY_PREFIX: &str = "codexa-";
const WRITERS_FILE: &str = "writers.lock";
const RESTORE_FILE: &str = "restore.lock";

#[derive(Clone)]
pub struct Store {
    objects: Objects,
    /// Holds the journal and the caches. A scratch copy has its own, and shares the objects.
    folder: PathBuf,
    workspace: PathBuf,
    project_root: PathBuf,
    home: PathBuf,
    skipped: Skipped,
    limits: Limits,
    /// Cancelled when the caller no longer waits for the result.
    abandoned: CancellationToken,
    temporary: Option<Arc<TemporaryFolder>>,
}

/// Deleted when dropped.
struct TemporaryFolder(PathBuf);

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

pub struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough: a child that another thread is starting has the file open too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Store {
    /// Writes nothing.
    pub fn new(config: &Config) -> Self {
        Self {
            objects: Objects::new(&config.paths.workspace_data.join(FOLDER)),
            folder: config.tree_data().join(FOLDER),
            workspace: config.workspace.clone(),
            project_root: config.project_root.clone(),
            home: config.paths.home.clone(),
            skipped: Skipped::of(config),
            limits: Limits::of(config),
            abandoned: CancellationToken::new(),
            temporary: None,
        }
    }

    /// A store that is deleted with its last clone.
    pub fn temporary(config: &Config) -> Result<Self> {
        let top = tempfile::Builder::new().prefix(&temporary_prefix(config)).tempdir();
        Ok(Self::temporary_in(config, top.at("write to", &std::env::temp_dir())?.keep()))
    }

    /// Takes over the temporary store that a killed process left in `top`.
    pub fn left_behind(config: &Config, top: &Path) -> Option<Self> {
        let is_one =
            top.file_name()?.to_str()?.starts_with(TEMPORARY_PREFIX) && top.join(FOLDER).is_dir();
        is_one.then(|| Self::temporary_in(config, top.to_owned()))
    }

    /// The workspace's temporary stores that no process is using.
    pub fn abandoned_temporaries(config: &Config) -> Vec<PathBuf> {
        let prefix = temporary_prefix(config);
        let entries = std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
        let own = entries.filter(|entry| {
            entry.file_name().to_string_lossy().starts_with(&prefix)
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
        });
        own.map(|entry| entry.path())
            .filter(|top| Objects::are_abandoned(&top.join(FOLDER)))
            .collect()
    }

    fn temporary_in(config: &Config, top: PathBuf) -> Self {
        let folder = top.join(FOLDER);
        Self {
            objects: Objects::new(&folder),
            folder,
            skipped: Skipped::of(config).and(&top),
            temporary: Some(Arc::new(TemporaryFolder(top))),
            ..Self::new(config)
        }
    }

    pub fn temporary_folder(&self) -> Option<&Path> {
        self.temporary.as_ref().map(|folder| folder.0.as_path())
    }

    /// The store of a scratch copy, whose snapshots can be applied through this one.
    pub fn for_copy(&self, copy: &Path, data: &Path) -> Self {
        let folder = data.join(FOLDER);
        Self { folder, workspace: copy.to_owned(), project_root: copy.to_owned(), ..self.clone() }
    }

    /// Where scratch copies go.
    pub fn scratch_folder(&self) -> PathBuf {
        self.objects.folder().with_file_name(SCRATCH_FOLDER)
    }

    /// A store that reads this one and writes nothing. Its own snapshots can only be compared.
    pub fn read_only(self) -> Self {
        Self { objects: self.objects.in_memory(), ..self }
    }

    /// Saves the working tree.
    pub async fn snapshot(&self) -> Result<ObjectId> {
        self.snapshot_after(&[]).await
    }

    /// Like `snapshot`, but what the `earlier` ones cover stays covered, although its folder has grown or been locked.
    pub async fn snapshot_after(&self, earlier: &[ObjectId]) -> Result<ObjectId> {
        let earlier = earlier.to_vec();
        self.in_background(move |store| {
            let mut covered = StillCovered::default();
            let now = capture::capture(store, &covered)?;
            for tree in earlier {
                store.add_newly_unsaved(tree, now, &mut covered)?;
            }
            if covered.paths.is_empty() { Ok(now) } else { capture::capture(store, &covered) }
        })
        .await
    }

    fn add_newly_unsaved(
        &self,
        earlier: ObjectId,
        now: ObjectId,
        covered: &mut StillCovered,
    ) -> Result<()> {
        for Change { path, old, new } in tree::differences(&self.objects, Some(earlier), Some(now))?
        {
            let Some((old, new)) = old.zip(new) else { continue };
            if old.is_unsaved() || !new.is_unsaved() || old.class == Class::Git {
                continue;
            }
            let inside = tree::walk(&self.objects, None, old.listing())?;
            let saved = inside.iter().filter(|inner| !inner.is_unsaved());
            covered.paths.extend(saved.map(|inner| path.join(&inner.path)));
            covered.paths.extend(path.ancestors().map(Path::to_owned));
            if new.kind == Kind::LargeFolder {
                covered.large_folders.insert(path);
            }
        }
        Ok(())
    }

    /// Runs `work` on another thread. If the future is dropped, a snapshot or diff in it stops early.
    pub async fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = Self { abandoned: CancellationToken::new(), ..self.clone() };
        let _when_dropped = store.abandoned.clone().drop_guard();
        let task = tokio::task::spawn_blocking(move || work(&store));
        task.await.unwrap_or_else(|_| Err(Error::cancelled()))
    }

    pub fn stop_if_abandoned(&self) -> Result<()> {
        if self.abandoned.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// The project's files and symlinks that differ, by path. Ignored files are left out, as is what either side has not saved.
    pub fn changes(&self, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
        let mut changes = self.changes_with_ignored(from, to)?;
        changes.retain(Change::is_of_project);
        Ok(changes)
    }

    pub fn changes_with_ignored(&self, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
        let all = tree::differences(&self.objects, Some(from), Some(to))?;
        Ok(all.into_iter().filter_map(Change::of_files).collect())
    }

    /// The project's files and folders that differ, and are too large for a snapshot to hold.
    pub fn unsaved_changes(&self, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
        let mut all = tree::differences(&self.objects, Some(from), Some(to))?;
        all.retain(|change| change.is_of_project() && change.is_unsaved());
        Ok(all)
    }

    /// The file, symlink or folder that `tree` has saved at `path`.
    pub fn node_at(&self, tree: ObjectId, path: &Path) -> Result<Option<Node>> {
        Ok(tree::lookup(&self.objects, tree, path)?.filter(|node| !node.is_unsaved()))
    }

    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// Marks the workspace as being written to, until the lock is dropped. The flag is whether another writer is active.
    pub fn join_writers(&self) -> Result<(Lock, bool)> {
        let (lock, path) = self.lock_file(WRITERS_FILE)?;
        let shared = lock.try_lock().is_err();
        if !shared {
            lock.unlock().at("lock", &path)?;
        }
        lock.lock_shared().at("lock", &path)?;
        Ok((Lock(lock), shared))
    }

    /// Only one process restores at a time. `None` if another does.
    pub fn begin_restoring(&self) -> Result<Option<Lock>> {
        let (lock, _) = self.lock_file(RESTORE_FILE)?;
        Ok(lock.try_lock().is_ok().then_some(Lock(lock)))
    }

    fn lock_file(&self, name: &str) -> Result<(File, PathBuf)> {
        files::create_private_folder(&self.folder)?;
        let path = self.folder.join(name);
        Ok((files::open_append(&path)?, path))
    }
}

/// It names the workspace, whose `sessions prune` frees what a killed process has left.
fn temporary_prefix(config: &Config) -> String {
    let workspace = config.paths.workspace_data.as_os_str().as_encoded_bytes();
    format!("{TEMPORARY_PREFIX}{}-", crate::paths::short_hash(workspace))
}
