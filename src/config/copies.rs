//! The config of work in a scratch copy, where the rules and the trust of its original hold.

use std::path::{Path, PathBuf};

use super::{Config, folders_between};

/// What a scratch copy was made from.
#[derive(Clone, Debug)]
pub struct Original {
    pub workspace: PathBuf,
    pub project_root: PathBuf,
    /// Holds the copy, and whatever else should go with it.
    pub copys_folder: PathBuf,
}

impl Config {
    /// The same settings, for work in `copy`, which lies in `folder`.
    pub fn in_copy(&self, folder: &Path, copy: &Path) -> Self {
        let root = self.original.as_ref().map_or(&self.project_root, |one| &one.project_root);
        let original = Original {
            workspace: self.original_workspace().to_owned(),
            project_root: root.clone(),
            copys_folder: folder.to_owned(),
        };
        Self {
            workspace: copy.to_owned(),
            project_root: copy.to_owned(),
            original: Some(original),
            job: None,
            ..self.clone()
        }
    }

    pub fn of_job(&self, folder: &Path, copy: &Path) -> Self {
        Self { job: Some(folder.to_owned()), ..self.in_copy(folder, copy) }
    }

    /// Holds what is known of this working tree: its journal of checkpoints, and its edits that await review.
    pub fn tree_data(&self) -> &Path {
        self.job.as_ref().unwrap_or(&self.paths.workspace_data)
    }

    /// Like `project_folders`, for the user's own workspace.
    pub fn original_folders(&self) -> Vec<&Path> {
        match &self.original {
            Some(original) => folders_between(&original.project_root, &original.workspace),
            None => self.project_folders(),
        }
    }

    pub fn original_workspace(&self) -> &Path {
        self.original.as_ref().map_or(&self.workspace, |original| &original.workspace)
    }

    /// Makes the paths of rules hold in the copy too.
    pub fn add_twins_in_copy(&self, paths: &mut Vec<String>) {
        let twins: Vec<String> = paths.iter().filter_map(|path| self.twin_in_copy(path)).collect();
        paths.extend(twins);
    }

    /// For a rule that names a path in the original from `/` or `~`: that path in the copy.
    pub fn twin_in_copy(&self, written: &str) -> Option<String> {
        let path = self.paths.expand(written, Path::new(""));
        let inside = path.strip_prefix(&self.original.as_ref()?.workspace).ok()?;
        Some(self.workspace.join(inside).to_string_lossy().into_owned())
    }
}
