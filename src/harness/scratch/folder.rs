//! The folder of one copy: locked while it is in use, and found again if its process is killed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{IoContext, Result};
use crate::{files, paths};

const LOCK_FILE: &str = "in-use.lock";

/// Deleted when dropped, unless it is kept.
pub struct CopyFolder {
    pub path: PathBuf,
    pub is_kept: bool,
    /// Held by the thread that fills it, so that it is not deleted under that thread's hands.
    pub(super) filling: Arc<Mutex<()>>,
    _in_use: File,
}

impl CopyFolder {
    pub fn claim(parent: &Path, name: &str) -> Result<Self> {
        let _no_sweep_yet = files::lock_folder(parent)?;
        let path = paths::existing_folder(parent, "CODEXA_DATA_DIR")?.join(name);
        files::create_private_folder(&path)?;
        let lock = files::open_append(&path.join(LOCK_FILE))?;
        lock.lock().at("lock", &path)?;
        Ok(Self { path, is_kept: false, filling: Arc::default(), _in_use: lock })
    }
}

impl Drop for CopyFolder {
    fn drop(&mut self) {
        let _filled = self.filling.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.is_kept {
            remove(&self.path);
        }
    }
}

/// The folders in `parent` that no process is using.
pub fn unused_in(parent: &Path) -> Result<Vec<PathBuf>> {
    if !parent.is_dir() {
        return Ok(Vec::new());
    }
    let _no_claim_yet = files::lock_folder(parent)?;
    let is_unused = |folder: &PathBuf| {
        folder.is_dir()
            && File::open(folder.join(LOCK_FILE)).ok().is_none_or(|lock| lock.try_lock().is_ok())
    };
    let entries = fs::read_dir(parent).at("read", parent)?.flatten();
    Ok(entries.map(|entry| entry.path()).filter(is_unused).collect())
}

/// What cannot be deleted stays for the next `sessions prune`.
pub fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
        return;
    }
    // Some tools make their caches read-only.
    #[cfg(unix)]
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten() {
        if entry.file_type().is_some_and(|kind| kind.is_dir()) {
            let _ = fs::set_permissions(
                entry.path(),
                std::os::unix::fs::PermissionsExt::from_mode(0o700),
            );
        }
    }
    let _ = fs::remove_dir_all(folder);
}
