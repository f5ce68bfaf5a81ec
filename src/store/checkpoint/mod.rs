//! Snapshots of a workspace, kept as trees in a git store of our own.
//!
//! The objects are written here and not by git, so no config, attribute, filter or hook can change
//! a byte or run a program. `docs/formats.md` describes the format.

mod apply;
mod capture;
mod ignores;
mod journal;
mod objects;
mod patch;
mod platform;
mod prune;
mod scan;
#[cfg(all(test, unix))]
mod tests;
mod tree;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use self::apply::Plan;
pub use self::journal::{Checkpoint, CheckpointKind, in_effect};
pub use self::objects::ObjectId;
use self::objects::Objects;
pub use self::platform::symlink;
pub use self::prune::Freed;
pub use self::tree::Change;
use self::tree::Node;
use crate::config::{Config, keys};
use crate::error::{Error, IoContext, Result};
use crate::files;

const WRITERS_FILE: &str = "writers.lock";

#[derive(Clone)]
pub struct Store {
    objects: Objects,
    /// Holds the journal and the caches. A scratch copy has its own, and shares the objects.
    folder: PathBuf,
    workspace: PathBuf,
    project_root: PathBuf,
    /// Left out when it lies in the workspace.
    data: PathBuf,
    max_files: u64,
    max_mib: u64,
    /// Cancelled when the caller no longer waits for the result.
    abandoned: CancellationToken,
    _temporary: Option<Arc<tempfile::TempDir>>,
}

impl Store {
    /// Writes nothing.
    pub fn new(config: &Config) -> Self {
        let folder = config.paths.workspace_data.join("checkpoints");
        Self {
            objects: Objects::new(&folder),
            folder,
            workspace: config.workspace.clone(),
            project_root: config.project_root.clone(),
            data: config.paths.data.clone(),
            max_files: config.number(keys::CHECKPOINT_MAX_FILES),
            max_mib: config.number(keys::CHECKPOINT_MAX_MIB),
            abandoned: CancellationToken::new(),
            _temporary: None,
        }
    }

    /// A store that is deleted with its last clone.
    pub fn temporary(config: &Config) -> Result<Self> {
        let top = tempfile::Builder::new().prefix("codexa-").tempdir();
        let top = top.at("write to", &std::env::temp_dir())?;
        let folder = top.path().join("checkpoints");
        Ok(Self {
            objects: Objects::new(&folder),
            folder,
            data: top.path().to_owned(),
            _temporary: Some(Arc::new(top)),
            ..Self::new(config)
        })
    }

    /// The store of a scratch copy, whose snapshots can be applied through this one.
    pub fn for_copy(&self, copy: &Path, folder: PathBuf) -> Self {
        Self { folder, workspace: copy.to_owned(), project_root: copy.to_owned(), ..self.clone() }
    }

    /// Where scratch copies go.
    pub fn scratch_folder(&self) -> PathBuf {
        self.folder.with_file_name("scratch")
    }

    /// A store that reads this one and writes nothing. Its own snapshots can only be compared.
    pub fn read_only(self) -> Self {
        Self { objects: self.objects.in_memory(), ..self }
    }

    /// Saves the working tree.
    pub async fn snapshot(&self) -> Result<ObjectId> {
        self.capture(Vec::new()).await
    }

    /// Like `snapshot`, but the files of `earlier` stay covered even behind a new ignore rule or `git init`.
    pub async fn snapshot_after(&self, earlier: ObjectId) -> Result<ObjectId> {
        let now = self.snapshot().await?;
        let hidden = tree::newly_hidden(&self.objects, earlier, now)?;
        if hidden.is_empty() { Ok(now) } else { self.capture(hidden).await }
    }

    async fn capture(&self, also: Vec<PathBuf>) -> Result<ObjectId> {
        if self.objects.is_writable() {
            self.objects.create()?;
            files::create_private_folder(&self.folder)?;
        }
        let tracked = ignores::tracked_files(self).await;
        self.in_background(move |store| capture::capture(store, &tracked, &also)).await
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

    fn stop_if_abandoned(&self) -> Result<()> {
        if self.abandoned.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// The files and symlinks that differ, by path. What either side does not cover is left out.
    pub fn changes(&self, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
        let all = tree::differences(&self.objects, Some(from), Some(to))?;
        Ok(all.into_iter().filter_map(Change::of_files).collect())
    }

    /// The ignored paths and nested repositories of `tree`, without those that were there `before`.
    pub fn uncovered(&self, before: Option<ObjectId>, tree: ObjectId) -> Result<Vec<PathBuf>> {
        let all = tree::differences(&self.objects, before, Some(tree))?;
        let added = all.into_iter().filter(|change| change.old.is_none() && change.is_uncovered());
        Ok(added.map(|change| change.path).collect())
    }

    /// The file, symlink or folder that `tree` has at `path`.
    pub fn node_at(&self, tree: ObjectId, path: &Path) -> Result<Option<Node>> {
        tree::lookup(&self.objects, tree, path)
    }

    /// Marks the workspace as being written to, until the file is dropped. The flag is whether another writer is active.
    pub fn join_writers(&self) -> Result<(File, bool)> {
        files::create_private_folder(&self.folder)?;
        let path = self.folder.join(WRITERS_FILE);
        let lock = files::open_append(&path)?;
        let shared = lock.try_lock().is_err();
        if !shared {
            lock.unlock().at("lock", &path)?;
        }
        lock.lock_shared().at("lock", &path)?;
        Ok((lock, shared))
    }
}
