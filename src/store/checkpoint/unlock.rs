//! Lends the user access to their own files and folders, where a mode denies it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::platform;

/// Puts the modes back when dropped.
#[derive(Default)]
pub struct Unlocked(Mutex<Vec<(PathBuf, u32)>>);

impl Unlocked {
    pub fn for_reading(&self, path: &Path) -> io::Result<()> {
        self.add(path, if path.is_dir() { 0o500 } else { 0o400 })
    }

    pub fn for_writing(&self, folder: &Path) -> io::Result<()> {
        self.add(folder, 0o700)
    }

    fn add(&self, path: &Path, bits: u32) -> io::Result<()> {
        let found = fs::symlink_metadata(path)?;
        let before = platform::permissions(&found);
        if before & bits != bits && !found.is_symlink() {
            platform::set_permissions(path, before | bits)?;
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), before));
        }
        Ok(())
    }

    /// Has `folder` end with these permissions.
    pub fn leave_as(&self, folder: &Path, permissions: u32) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push((folder.to_owned(), permissions));
    }
}

impl Drop for Unlocked {
    fn drop(&mut self) {
        let mut modes = std::mem::take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        // A folder's entries come before it, while they can still be reached.
        modes.sort_by(|(one, _), (other, _)| other.cmp(one));
        for (path, permissions) in modes {
            // The path may be gone, or be something else by now.
            if fs::symlink_metadata(&path).is_ok_and(|found| !found.is_symlink()) {
                let _ = platform::set_permissions(&path, permissions);
            }
        }
    }
}
