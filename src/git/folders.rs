//! Where a repository keeps its data. Each snapshot needs this, so it starts no git.

use std::path::{Path, PathBuf};

use crate::files;

pub struct Folders {
    /// Holds HEAD and the index.
    pub own: PathBuf,
    /// Holds what worktrees share.
    pub common: PathBuf,
}

impl Folders {
    /// `None` unless `root` is the top of a repository.
    pub fn of(root: &Path) -> Option<Self> {
        let entry = root.join(".git");
        let own = if entry.is_dir() {
            entry
        } else {
            root.join(read(&entry)?.strip_prefix("gitdir:")?.trim())
        };
        let common = own.join(read(&own.join("commondir")).unwrap_or_default());
        own.join("HEAD").is_file().then_some(Self { own, common })
    }
}

/// One of git's own text files, trimmed.
pub(super) fn read(file: &Path) -> Option<String> {
    const LIMIT: u64 = 256 << 20;
    // A pipe in its place would never end.
    let text =
        if file.is_file() { files::read_text_up_to(file, LIMIT).ok()?? } else { return None };
    Some(text.trim().to_owned())
}
