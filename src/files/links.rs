//! Links that any user may make, and folders that are made of them.

use std::fs;
use std::path::Path;

use super::LOCK_FILE;
use crate::error::{IoContext, Result};

/// A symlink to the absolute path `target`. On Windows that takes a privilege, so it is a junction or a hard link.
pub fn link(target: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    if target.is_dir() { junction::create(target, link) } else { fs::hard_link(target, link) }
}

/// Gives `stand_in` a link to each entry of `real` that it lacks and that `is_shared` accepts by name.
pub fn link_entries(real: &Path, stand_in: &Path, is_shared: fn(&str) -> bool) -> Result<()> {
    if cfg!(windows) {
        remove_outdated_files(real, stand_in, is_shared)?;
    }
    for name in shared_names(real, is_shared)? {
        let path = stand_in.join(&name);
        if path.symlink_metadata().is_err() {
            link(&real.join(name), &path).at("create", &path)?;
        }
    }
    Ok(())
}

/// A hard link keeps the old file when the real one is replaced or deleted, as at a sign-in or sign-out.
fn remove_outdated_files(real: &Path, stand_in: &Path, is_shared: fn(&str) -> bool) -> Result<()> {
    let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    for name in shared_names(stand_in, is_shared)? {
        let path = stand_in.join(&name);
        let is_current =
            modified(&real.join(name)).is_some_and(|time| Some(time) <= modified(&path));
        if path.is_file() && !is_current {
            fs::remove_file(&path).at("delete", &path)?;
        }
    }
    Ok(())
}

fn shared_names(folder: &Path, is_shared: fn(&str) -> bool) -> Result<Vec<std::ffi::OsString>> {
    let names = fs::read_dir(folder).at("read", folder)?.flatten().map(|entry| entry.file_name());
    Ok(names.filter(|name| name != LOCK_FILE && is_shared(&name.to_string_lossy())).collect())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn a_hard_link_goes_once_the_real_file_is_replaced_or_deleted() {
        let real = tempfile::tempdir().unwrap();
        let real = real.path();
        let stand_in = tempfile::tempdir().unwrap();
        let stand_in = stand_in.path();
        for name in ["same", "replaced", "deleted", "refreshed"] {
            let file = fs::File::create(real.join(name)).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
            fs::hard_link(real.join(name), stand_in.join(name)).unwrap();
        }
        fs::remove_file(real.join("deleted")).unwrap();
        for path in [real.join("replaced"), stand_in.join("refreshed"), stand_in.join("own")] {
            crate::files::write_atomic(&path, b"new").unwrap();
        }

        remove_outdated_files(real, stand_in, |name| name != "own").unwrap();
        let mut left = shared_names(stand_in, |_| true).unwrap();
        left.sort();
        assert_eq!(left, ["own", "refreshed", "same"]);
    }
}
