//! `--only` and `--skip`.

use std::path::{Component, Path, PathBuf};

use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::store::checkpoint::Change;

/// Its paths are relative to the workspace, and a folder stands for all that is in it.
#[derive(Clone, Default)]
pub struct PathFilter {
    pub(super) only: Vec<PathBuf>,
    pub(super) skip: Vec<PathBuf>,
}

impl PathFilter {
    pub fn new(config: &Config, only: &[PathBuf], skip: &[PathBuf]) -> Result<Self> {
        let resolve = |typed: &[PathBuf]| -> Result<Vec<PathBuf>> {
            typed.iter().map(|path| in_workspace(config, path)).collect()
        };
        Ok(Self { only: resolve(only)?, skip: resolve(skip)? })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.only.is_empty() && self.skip.is_empty()
    }

    pub(super) fn skips(&self, path: &Path) -> bool {
        self.skip.iter().any(|skipped| path.starts_with(skipped))
    }

    pub(super) fn includes(&self, path: &Path) -> bool {
        !self.skips(path)
            && (self.only.is_empty() || self.only.iter().any(|only| path.starts_with(only)))
    }

    /// A folder that comes or goes with a selected file is selected too.
    pub fn selects(&self, change: &Change) -> bool {
        let holds_selected = || self.only.iter().any(|only| only.starts_with(&change.path));
        self.includes(&change.path)
            || ((change.old.is_none() || change.new.is_none())
                && holds_selected()
                && !self.skips(&change.path))
    }

    /// Whether the user asked for this very file.
    pub(super) fn names(&self, path: &Path) -> bool {
        self.only.iter().any(|only| only == path)
    }
}

/// The path need not exist, and a link at its end is not followed.
fn in_workspace(config: &Config, typed: &Path) -> Result<PathBuf> {
    let full = match typed.strip_prefix("~") {
        Ok(rest) => config.paths.home.join(rest),
        Err(_) => config.workspace.join(typed),
    };
    let mut plain = PathBuf::new();
    for part in full.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    // The workspace may be reached through a link, as `$PWD` often is.
    let is_workspace = |folder: &&Path| {
        *folder == config.workspace
            || folder.canonicalize().is_ok_and(|real| real == config.workspace)
    };
    let inside =
        plain.ancestors().filter(is_workspace).last().and_then(|top| plain.strip_prefix(top).ok());
    match inside {
        Some(inside) if !typed.as_os_str().is_empty() => Ok(inside.to_owned()),
        _ => Err(Error::usage(Code::BadPath, format!("{typed:?} is not in this folder"))
            .hint(format!("give a path under {}", config.workspace.display()))),
    }
}
