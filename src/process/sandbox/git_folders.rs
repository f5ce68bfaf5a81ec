//! Where a repository keeps what a commit writes, and what names programs. Found without running git.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files;

/// In a git folder. `commondir` would send git to another folder's config and hooks.
const SETTINGS: [&str; 4] = ["config", "config.worktree", "commondir", "hooks"];
const MAX_SUBMODULE_DEPTH: usize = 6;
const MAX_INCLUDE_DEPTH: usize = 4;

pub struct GitFolders {
    /// The folder with the objects and branches, which lies outside a worktree or a subfolder.
    pub shared: Option<PathBuf>,
    pub settings: Vec<PathBuf>,
    home: PathBuf,
}

impl GitFolders {
    /// Of the repository at `root`. If there is none, of those directly in `workspace`.
    pub fn of(root: &Path, workspace: &Path, home: &Path) -> Self {
        let mut found = Self { shared: None, settings: Vec::new(), home: home.to_owned() };
        if root.join(".git").exists() {
            found.shared = found.add_repository(root);
        } else {
            for folder in folders_in(workspace).filter(|folder| folder.join(".git").exists()) {
                found.add_repository(&folder);
            }
        }
        found
    }

    /// Returns its shared folder, if that is surely its own.
    fn add_repository(&mut self, root: &Path) -> Option<PathBuf> {
        let entry = root.join(".git");
        let shared = if entry.is_dir() {
            entry
        } else {
            self.settings.push(entry.clone());
            pointed_to(root, &entry)?
        };
        self.add_git_folder(&shared, MAX_SUBMODULE_DEPTH);
        let users = [".gitconfig", ".config/git/config"].map(|name| self.home.join(name));
        for config in users.into_iter().chain([shared.join("config")]) {
            self.add_named_in_config(root, &config, MAX_INCLUDE_DEPTH);
        }
        (!shared.is_symlink()).then_some(shared)
    }

    fn add_git_folder(&mut self, folder: &Path, depth: usize) {
        self.settings.extend(SETTINGS.map(|name| folder.join(name)));
        for worktree in folders_in(&folder.join("worktrees")) {
            self.settings.extend(["commondir", "config.worktree"].map(|name| worktree.join(name)));
        }
        self.add_submodules(&folder.join("modules"), depth);
    }

    /// A submodule's name can have slashes, so its folder can lie deeper.
    fn add_submodules(&mut self, modules: &Path, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        for folder in folders_in(modules) {
            if folder.join("HEAD").is_file() {
                self.add_git_folder(&folder, depth);
            } else {
                self.add_submodules(&folder, depth);
            }
        }
    }

    /// `core.hooksPath`, and the files that the config includes.
    fn add_named_in_config(&mut self, root: &Path, file: &Path, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        let config = files::read_text(file).ok().flatten().unwrap_or_default();
        for (key, value) in config.lines().filter_map(setting) {
            let is_include = key.eq_ignore_ascii_case("path");
            if !is_include && !key.eq_ignore_ascii_case("hooksPath") {
                continue;
            }
            let mut path = match value {
                written if written.starts_with("~/") => self.home.join(&written[2..]),
                written if is_include => file.with_file_name(written),
                written => root.join(written),
            };
            if is_include {
                self.add_named_in_config(root, &path, depth);
            }
            // Husky keeps the real hooks beside the folder that git is given.
            if path.ends_with("_") {
                path.pop();
            }
            if path.canonicalize().ok().is_none_or(|real| !root.starts_with(real)) {
                self.settings.push(path);
            }
        }
    }
}

/// The key and the value on a line of a git config, without quotes or a comment.
fn setting(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once('=')?;
    let value = rest.trim().trim_start_matches('"').split(['"', ';', '#']).next()?.trim();
    (!value.is_empty()).then_some((key.trim(), value))
}

/// The shared folder that a `.git` file leads to. A command could have written that file, so the folder has to
/// confirm it: by naming the worktree, or by belonging to a repository above the submodule.
fn pointed_to(root: &Path, pointer: &Path) -> Option<PathBuf> {
    let read = |file: &Path| files::read_text(file).ok().flatten();
    let own = root.join(read(pointer)?.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    if let Some(back) = read(&own.join("gitdir")) {
        let worktrees = own.parent().filter(|parent| parent.ends_with("worktrees"))?;
        let shared = worktrees.parent()?;
        let names_us = own.join(back.trim()).canonicalize().ok()? == pointer.canonicalize().ok()?;
        return (names_us && shared.join("HEAD").is_file()).then(|| shared.to_owned());
    }
    let mut above = root.ancestors().skip(1);
    above.any(|folder| own.starts_with(folder.join(".git/modules"))).then_some(own)
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|one| one.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: PathBuf, content: &str) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[test]
    fn a_pointer_counts_only_if_its_target_confirms_it() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path().canonicalize().unwrap();
        write(top.join("main/.git/HEAD"), "");
        write(top.join("main/.git/worktrees/a/gitdir"), "../../../../a/.git\n");
        for (worktree, target, shared) in [
            ("a", "main/.git/worktrees/a", Some(top.join("main/.git"))),
            ("b", "main/.git/worktrees/a", None),
            ("c", "main/.git", None),
        ] {
            let root = top.join(worktree);
            write(root.join(".git"), &format!("gitdir: ../{target}\n"));
            assert_eq!(GitFolders::of(&root, &root, &top).shared, shared, "{worktree}");
        }
    }

    #[test]
    fn hooks_are_found_in_submodules_and_where_the_config_moves_them() {
        let top = tempfile::tempdir().unwrap();
        let root = top.path();
        write(root.join(".git/config"), "[core]\r\n\thooksPath = .husky/_\r\n");
        write(root.join(".git/modules/libs/a/HEAD"), "");
        write(root.join("home/.gitconfig"), "[include]\npath = ~/more\n");
        write(root.join("home/more"), "[core]\nhooksPath = .githooks\n");
        let settings = GitFolders::of(root, root, &root.join("home")).settings;
        for path in [".husky", ".githooks", ".git/hooks", ".git/modules/libs/a/config"] {
            assert!(settings.contains(&root.join(path)), "{path}");
        }
    }
}
