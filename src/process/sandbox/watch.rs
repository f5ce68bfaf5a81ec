//! Watches the settings that the sandbox cannot keep a command from writing, above all those that do not exist yet.
//!
//! Covering a missing file would put a phantom in the project, which `git add` then trips over.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// No agent reads a file with this ending.
const HELD_ENDING: &str = ".held";
const INERT_ENDINGS: [&str; 5] = [HELD_ENDING, ".sample", ".log", ".jsonl", ".pyc"];

#[derive(Debug, PartialEq)]
pub enum Finding {
    /// A new file, which now has the name `held`.
    SetAside { path: PathBuf, held: PathBuf },
    /// It is left as it is.
    Changed(PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
struct Version {
    length: u64,
    modified: Option<SystemTime>,
    /// On Unix, the one time that a command cannot set.
    changed: (i64, i64),
}

pub struct SettingsWatch {
    /// New files in these are set aside.
    project: Vec<PathBuf>,
    /// The agents write these themselves, so they are only reported.
    user: Vec<PathBuf>,
    known: BTreeMap<PathBuf, Version>,
}

impl SettingsWatch {
    pub(super) fn new(project: Vec<PathBuf>, user: Vec<PathBuf>) -> Self {
        let mut watch = Self { project, user, known: BTreeMap::new() };
        watch.known = watch.scan();
        watch
    }

    /// The files that have appeared since the last look.
    pub fn into_new_files(self) -> Vec<PathBuf> {
        self.scan().into_keys().filter(|path| !self.known.contains_key(path)).collect()
    }

    /// Sets the project's new files aside. `approved` are those that the user let the agent write. A new one that
    /// `must_stay` is only reported.
    pub fn enforce(
        &mut self,
        approved: &[PathBuf],
        must_stay: impl Fn(&Path) -> bool,
    ) -> Vec<Finding> {
        let now = self.scan();
        let before = std::mem::replace(&mut self.known, now.clone());
        let mut findings = Vec::new();
        for (path, version) in now {
            if before.get(&path) == Some(&version) || approved.contains(&path) {
                continue;
            }
            let is_new = !before.contains_key(&path);
            let is_projects = self.project.iter().any(|top| path.starts_with(top));
            let held =
                if is_new && is_projects && !must_stay(&path) { set_aside(&path) } else { None };
            findings.push(match held {
                Some(held) => {
                    self.known.remove(&path);
                    Finding::SetAside { path, held }
                }
                None => Finding::Changed(path),
            });
        }
        findings
    }

    /// Gives a file that was set aside its name back.
    pub fn restore(&mut self, held: &Path, path: &Path) -> std::io::Result<()> {
        fs::rename(held, path)?;
        self.known.insert(path.to_owned(), Version::of(&path.symlink_metadata()?));
        Ok(())
    }

    fn scan(&self) -> BTreeMap<PathBuf, Version> {
        let mut files = BTreeMap::new();
        let mut pending: Vec<PathBuf> = self.project.iter().chain(&self.user).cloned().collect();
        while let Some(path) = pending.pop() {
            let Ok(found) = path.symlink_metadata() else { continue };
            let name = path.to_string_lossy();
            if found.is_dir() {
                pending.extend(
                    fs::read_dir(&path).into_iter().flatten().flatten().map(|one| one.path()),
                );
            } else if found.len() > 0 && !INERT_ENDINGS.iter().any(|one| name.ends_with(one)) {
                // Codex's sandbox makes empty files while it runs.
                files.insert(path, Version::of(&found));
            }
        }
        files
    }
}

impl Version {
    fn of(found: &fs::Metadata) -> Self {
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (found.ctime(), found.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = (0, 0);
        Self { length: found.len(), modified: found.modified().ok(), changed }
    }
}

fn set_aside(path: &Path) -> Option<PathBuf> {
    let mut held = path.as_os_str().to_owned();
    held.push(HELD_ENDING);
    while Path::new(&held).symlink_metadata().is_ok() {
        held.push(HELD_ENDING);
    }
    fs::rename(path, &held).ok().map(|()| held.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_projects_new_files_are_set_aside_and_none_is_lost() {
        let top = tempfile::tempdir().unwrap();
        let path = |name: &str| top.path().join(name);
        fs::create_dir(path("hooks")).unwrap();
        fs::write(path("hooks/old"), "1").unwrap();
        let mut watch = SettingsWatch::new(vec![path("hooks")], vec![path("user")]);
        for name in ["hooks/old", "hooks/new", "hooks/new.held", "hooks/approved", "user"] {
            fs::write(path(name), name).unwrap();
        }
        let held = path("hooks/new.held.held");
        assert_eq!(
            watch.enforce(&[path("hooks/approved")], |_| false),
            [
                Finding::SetAside { path: path("hooks/new"), held: held.clone() },
                Finding::Changed(path("hooks/old")),
                Finding::Changed(path("user")),
            ]
        );
        watch.restore(&held, &path("hooks/new")).unwrap();
        assert_eq!(watch.enforce(&[], |_| false), []);
        assert_eq!(fs::read_to_string(path("hooks/new")).unwrap(), "hooks/new");
    }
}
