//! What differs between Unix and Windows: names, modes, symlinks and change times.

use std::time::{SystemTime, UNIX_EPOCH};

pub use os::{changed_at, inode, name_from, permissions, set_permissions, symlink};

/// Since the epoch. 0 if the system does not keep this time.
pub fn nanoseconds(time: std::io::Result<SystemTime>) -> i64 {
    let since = time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.and_then(|since| since.as_nanos().try_into().ok()).unwrap_or(0)
}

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

    pub fn inode(found: &Metadata) -> u64 {
        found.ino()
    }
}

#[cfg(windows)]
mod os {
    use std::ffi::OsString;
    use std::fs::{self, Metadata};
    pub use std::os::windows::fs::symlink_file as symlink;
    use std::path::Path;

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
        super::nanoseconds(found.modified()).into()
    }

    pub fn inode(_: &Metadata) -> u64 {
        0
    }
}
