//! What a confined process may do, as paths with their links resolved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The default allows no write and no network.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SandboxRules {
    pub writable: Vec<PathBuf>,
    /// Read-only, unless a writable path is nearer. They need not exist.
    pub protected: Vec<PathBuf>,
    /// Neither readable nor writable.
    pub hidden: Vec<PathBuf>,
    pub network: bool,
    /// Whether it sees other processes, and what it starts in the background outlives it. An agent's commands need
    /// both, to start a server and to stop it later.
    pub shares_processes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Write,
    Read,
    Hidden,
}

/// Changes when a process that was confined earlier is no longer held to the rules: a mount covers a file, not a name.
#[derive(PartialEq)]
pub struct Stamp(SandboxRules, Vec<Option<u64>>);

impl SandboxRules {
    /// No limit but these hidden paths.
    pub fn hiding(hidden: Vec<PathBuf>) -> Self {
        Self {
            writable: vec![PathBuf::from("/")],
            protected: Vec::new(),
            hidden,
            network: true,
            shares_processes: true,
        }
    }

    /// For a command that the user lets out of the sandbox. `None` if no limit is left.
    pub fn lifted(&self) -> Option<Self> {
        (!self.hidden.is_empty()).then(|| Self::hiding(self.hidden.clone()))
    }

    pub fn is_open(&self) -> bool {
        self.writable.iter().any(|folder| folder.parent().is_none())
    }

    /// `path` has its links resolved.
    pub fn access(&self, path: &Path) -> Access {
        if self.hidden.iter().any(|hidden| path.starts_with(hidden)) {
            return Access::Hidden;
        }
        let depth = |paths: &[PathBuf]| {
            paths.iter().filter(|one| path.starts_with(one)).map(|one| one.iter().count()).max()
        };
        match depth(&self.writable) {
            Some(writable) if Some(writable) >= depth(&self.protected) => Access::Write,
            _ => Access::Read,
        }
    }

    /// Whether `path` is read-only because it is among settings or hooks.
    pub fn protects(&self, path: &Path) -> bool {
        self.access(path) != Access::Write && self.protected.iter().any(|one| path.starts_with(one))
    }

    pub fn lies_in_writable(&self, path: &Path) -> bool {
        self.writable.iter().any(|folder| path.starts_with(folder))
    }

    /// The paths whose access differs from their parent's, each after the folders above it.
    ///
    /// A writable folder above a protected or hidden path is listed too, and must keep its name: moving it would
    /// take that path out of the rules.
    pub fn layers(&self, is_wanted: impl Fn(&Path) -> bool) -> BTreeMap<&Path, Access> {
        let mut layers = BTreeMap::new();
        for path in self.writable.iter().filter(|path| is_wanted(path)) {
            layers.insert(path.as_path(), self.access(path));
        }
        for path in self.protected.iter().chain(&self.hidden).filter(|path| is_wanted(path)) {
            let access = self.access(path);
            if path.parent().is_none_or(|parent| self.access(parent) == access) {
                continue;
            }
            layers.insert(path.as_path(), access);
            let above = path.ancestors().skip(1);
            for folder in above.take_while(|folder| self.access(folder) == Access::Write) {
                layers.insert(folder, Access::Write);
            }
        }
        layers
    }

    pub fn stamp(&self) -> Stamp {
        #[cfg(unix)]
        let identity = |found: std::fs::Metadata| std::os::unix::fs::MetadataExt::ino(&found);
        #[cfg(not(unix))]
        let identity = |_| 0;
        let limited = self.layers(|_| true).into_iter().filter(|(_, one)| *one != Access::Write);
        Stamp(self.clone(), limited.map(|(path, _)| path.metadata().ok().map(identity)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules() -> SandboxRules {
        let paths = |all: &[&str]| all.iter().map(PathBuf::from).collect();
        SandboxRules {
            writable: paths(&["/w", "/w/.claude/worktrees", "/w/.vibe"]),
            protected: paths(&["/home/.claude", "/w/.claude", "/w/.git/hooks", "/w/.vibe"]),
            hidden: paths(&["/home/.ssh", "/w/app/.env"]),
            ..SandboxRules::default()
        }
    }

    #[test]
    fn the_nearest_rule_wins_and_a_root_that_the_user_named_is_writable() {
        for (path, access) in [
            ("/w/.git/index", Access::Write),
            ("/w/.git/hooks/pre-commit", Access::Read),
            ("/w/.claude/worktrees/a", Access::Write),
            ("/w/.vibe/config.toml", Access::Write),
            ("/work", Access::Read),
            ("/home/.ssh/id", Access::Hidden),
        ] {
            assert_eq!(rules().access(Path::new(path)), access, "{path}");
        }
    }

    #[test]
    fn the_folders_above_a_limited_path_keep_their_names() {
        let rules = rules();
        let layers = rules.layers(|_| true);
        let named: Vec<String> =
            layers.iter().map(|(path, access)| format!("{access:?} {}", path.display())).collect();
        let expected = "Hidden /home/.ssh, Write /w, Read /w/.claude, Write /w/.claude/worktrees, Write /w/.git, \
                        Read /w/.git/hooks, Write /w/.vibe, Write /w/app, Hidden /w/app/.env";
        assert_eq!(named.join(", "), expected);
    }
}
