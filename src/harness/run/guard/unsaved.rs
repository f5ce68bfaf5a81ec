//! Watches on disk those files with a part in the checks that no snapshot holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::edit::{Role, is_machine_code};
use super::parts::Layout;
use crate::harness::run::reach::Reach;
use crate::store::checkpoint::Content;

const LAUNCHERS: &str = "node_modules/.bin";

pub struct Unsaved {
    /// Compared by content.
    named: Vec<PathBuf>,
    /// Their files are many, and are compared by size and time.
    folders: Vec<PathBuf>,
    before: BTreeMap<PathBuf, Content>,
}

impl Unsaved {
    pub fn new(
        workspace: &Path,
        named: Vec<PathBuf>,
        folders: Vec<PathBuf>,
        reach: &Reach,
    ) -> Self {
        let mut watch = Self { named, folders, before: BTreeMap::new() };
        watch.before = watch.read(workspace, reach);
        watch
    }

    /// Each path with its old and new content. A new test takes nothing from the others, and is left out.
    pub fn changes(mut self, workspace: &Path, reach: &Reach) -> Vec<(PathBuf, Content, Content)> {
        let mut changes = Vec::new();
        for (path, now) in self.read(workspace, reach) {
            let old = self.before.remove(&path).unwrap_or(Content::Absent);
            let is_harmless = old == Content::Absent
                && matches!(
                    Role::by_name(&path, true, reach),
                    Some(Role::Test | Role::Mixed(Layout::Rust))
                );
            if old != now && !is_harmless && !is_machine_code(&old) && !is_installers(&path, &now) {
                changes.push((path, old, now));
            }
        }
        changes.extend(self.before.into_iter().map(|(path, old)| (path, old, Content::Absent)));
        changes
    }

    fn read(&self, workspace: &Path, reach: &Reach) -> BTreeMap<PathBuf, Content> {
        let mut found = BTreeMap::new();
        for folder in &self.folders {
            let walk = ignore::WalkBuilder::new(workspace.join(folder))
                .hidden(false)
                .require_git(false)
                .filter_entry(|entry| entry.file_name() != ".git")
                .build();
            for entry in walk.flatten() {
                let Ok(path) = entry.path().strip_prefix(workspace) else { continue };
                let role = Role::by_name(path, true, reach);
                if !matches!(role, None | Some(Role::Product | Role::Mixed(Layout::Doctests))) {
                    found.insert(path.to_owned(), Content::on_disk_up_to(entry.path(), 0));
                }
            }
        }
        for path in &self.named {
            found.insert(path.clone(), Content::on_disk(&workspace.join(path)));
        }
        found
    }
}

/// A package script finds these before the programs that it names.
pub fn launchers(reach: &Reach) -> impl Iterator<Item = PathBuf> {
    let bare = reach.programs.iter().filter(|name| !name.contains('/'));
    bare.map(|name| Path::new(LAUNCHERS).join(name))
}

/// npm and Yarn make links, and pnpm writes a script that begins by finding its own folder.
fn is_installers(path: &Path, content: &Content) -> bool {
    path.starts_with(LAUNCHERS) && content.text().is_none_or(|text| text.contains("\nbasedir="))
}
