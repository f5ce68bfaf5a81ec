//! What no snapshot holds, although it lies in the workspace.

use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::process::sandbox::{self, DenyRead};

/// Agents and Codexa rewrite these all the time, under the home folder, along with their drafts and backups.
const STATE_FILES: [&str; 2] = [".claude.json", ".codexa-"];

#[derive(Clone)]
pub struct Skipped {
    /// The data of Codexa and of the agents, and the caches of tools. A turn writes there without being asked to.
    state: Vec<PathBuf>,
    home: PathBuf,
    /// No agent can change these, and the store must not become a way to read them.
    denied: Vec<String>,
}

/// `Skipped`, for one workspace.
pub struct SkippedHere {
    state: Vec<PathBuf>,
    home: PathBuf,
    denied: Option<DenyRead>,
}

impl Skipped {
    pub fn of(config: &Config) -> Self {
        let paths = &config.paths;
        let mut state = vec![paths.data.clone(), std::env::temp_dir()];
        // In a project, a folder of one of these names is the project's own.
        if paths.home.starts_with(&config.workspace) {
            state.extend(sandbox::package_caches(&paths.home));
        }
        state.extend(paths.agent_homes());
        Self { state, home: paths.home.clone(), denied: config.deny_read() }
    }

    pub fn and(mut self, folder: &Path) -> Self {
        self.state.push(folder.to_owned());
        self
    }

    pub fn resolve(&self, workspace: &Path, project_root: &Path) -> SkippedHere {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let mut state: Vec<PathBuf> = self.state.iter().map(real).collect();
        state.retain(|path| path.starts_with(workspace));
        // A bad pattern stops the turn before any agent runs.
        let denied = DenyRead::new(&self.denied, &self.home, workspace, [project_root].into_iter());
        let denied = if self.denied.is_empty() { None } else { denied.ok() };
        SkippedHere { state, home: real(&self.home), denied }
    }
}

impl SkippedHere {
    /// Whether any entry of `folder` can be skipped.
    pub fn concerns(&self, folder: &Path) -> bool {
        self.denied.is_some()
            || folder == self.home
            || self.state.iter().any(|path| path.parent() == Some(folder))
    }

    pub fn includes(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.state.iter().any(|state| state == path)
            || (path.parent() == Some(&self.home)
                && STATE_FILES.iter().any(|start| name.starts_with(start)))
            || self.denied.as_ref().is_some_and(|denied| denied.hides(path))
    }
}
