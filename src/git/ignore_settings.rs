//! What decides which files git ignores, besides the `.gitignore` files.

use std::path::{Path, PathBuf};

use super::{Folders, ask_now};
use crate::paths::env_path;
use crate::text;

pub struct IgnoreSettings {
    pub excludes_file: Option<PathBuf>,
    pub folds_case: bool,
    /// The paths in the index, each ended by a NUL.
    pub tracked: Vec<u8>,
}

impl IgnoreSettings {
    /// Outside a repository, the user's own settings still hold. It blocks, for a few quick runs of git.
    pub fn ask(root: &Path, home: &Path) -> Self {
        let setting = |kind, key| {
            let value = ask_now(root, &["config", kind, "--get", key])?;
            Some(text::decode(&value).trim_end_matches('\n').to_owned())
        };
        let named = setting("--type=path", "core.excludesFile").map(|file| root.join(file));
        let tracked = Folders::of(root).and_then(|_| ask_now(root, &["ls-files", "-z"]));
        Self {
            excludes_file: named.or_else(|| Some(user_folder(home).join("ignore"))),
            folds_case: setting("--type=bool", "core.ignoreCase").as_deref() == Some("true"),
            tracked: tracked.unwrap_or_default(),
        }
    }

    /// The files that the answer comes from, apart from those that a config includes.
    pub fn sources(root: &Path, home: &Path) -> Vec<PathBuf> {
        let mut all = vec![home.join(".gitconfig"), user_folder(home).join("config")];
        all.extend(env_path("GIT_CONFIG_GLOBAL"));
        if let Some(Folders { own, common }) = Folders::of(root) {
            all.extend([own.join("index"), own.join("config.worktree"), common.join("config")]);
        }
        all
    }
}

fn user_folder(home: &Path) -> PathBuf {
    env_path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git")
}
