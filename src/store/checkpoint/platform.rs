//! What differs between Unix and Windows: names, modes, symlinks and change times.

pub use os::{changed_at, identity, name_from, permissions, set_permissions, symlink};

#[cfg(unix)]
mod os {
    use std::ffi::{OsStr, OsString};
    use std::fs::{self, Metadata};
    use std::os::unix::ffi::OsStrExt;
    pub use std::os::unix::fs::symlink;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::Path;

    pub fn name_from(bytes: &[u8]) -> OsString {
        OsStr::from_bytes(bytes).to_owned()
    }

    pub fn permissions(found: &Metadata) -> u32 {
        found.mode() & 0o7777
    }

    pub fn set_permissions(path: &Path, bits: u32) -> std::io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(bits))
    }

    /// Nanoseconds since the epoch. Unlike the modification time, no program can set it back.
    pub fn changed_at(found: &Metadata) -> i128 {
        i128::from(found.ctime()) * 1_000_000_000 + i128::from(found.ctime_nsec())
    }

    pub fn identity(found: &Metadata) -> impl std::hash::Hash + use<> {
        [found.ino() as i64, found.mtime(), found.mtime_nsec()]
    }
}

#[cfg(windows)]
mod os {
    use std::ffi::OsString;
    use std::fs::{self, Metadata};
    pub use std::os::windows::fs::symlink_file as symlink;
    use std::path::Path;
    use std::time::UNIX_EPOCH;

    pub fn name_from(bytes: &[u8]) -> OsString {
        String::from_utf8_lossy(bytes).into_owned().into()
    }

    pub fn permissions(found: &Metadata) -> u32 {
        match (found.is_dir(), found.permissions().readonly()) {
            (true, _) => 0o755,
            (false, true) => 0o444,
            (false, false) => 0o644,
        }
    }

    pub fn set_permissions(path: &Path, bits: u32) -> std::io::Result<()> {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(bits & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    /// Nanoseconds since the epoch.
    pub fn changed_at(found: &Metadata) -> i128 {
        let since = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        since.map_or(0, |since| since.as_nanos() as i128)
    }

    pub fn identity(found: &Metadata) -> impl std::hash::Hash + use<> {
        found.created().ok()
    }
}
