//! Where agents look for skills, and installing one there without overwriting the user's own files.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;

use crate::config::Config;
use crate::error::{Code, Error, IoContext, Result};
use crate::{files, paths};

pub const SKILL_FILE: &str = "SKILL.md";
const STAMP: &str = "<!-- written by codexa, v1 ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum SkillHost {
    Codex,
    Claude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Scope {
    /// This project's files
    Project,
    /// The agent's folder in your home, for every project
    User,
}

impl SkillHost {
    fn home(self, config: &Config) -> PathBuf {
        match self {
            Self::Codex => config.paths.codex_home.clone(),
            Self::Claude => config.paths.claude_home(),
        }
    }

    /// `name` must come from Codexa, never straight from a user or a model.
    pub fn skill_file(self, config: &Config, scope: Scope, name: &str) -> PathBuf {
        let top = match (scope, self) {
            (Scope::User, _) => self.home(config),
            (Scope::Project, Self::Codex) => config.project_root.join(".agents"),
            (Scope::Project, Self::Claude) => config.project_root.join(".claude"),
        };
        top.join("skills").join(name).join(SKILL_FILE)
    }

    pub fn instructions_file(self, config: &Config, scope: Scope) -> PathBuf {
        let top =
            if scope == Scope::User { self.home(config) } else { config.project_root.clone() };
        top.join(if self == Self::Codex { "AGENTS.md" } else { "CLAUDE.md" })
    }
}

#[derive(PartialEq)]
enum ShelfContent {
    Nothing,
    Ours,
    Edited,
    Foreign,
}

/// The last line holds a hash of the rest, which tells our file from one that the user has edited.
fn stamped(text: &str) -> String {
    let text = text.trim_end();
    format!("{text}\n\n{STAMP}{} -->\n", paths::short_hash(text.as_bytes()))
}

fn look_at(path: &Path) -> Result<ShelfContent> {
    let Some(found) = files::read_text(path)? else { return Ok(ShelfContent::Nothing) };
    let found = found.replace("\r\n", "\n");
    Ok(match found.rsplit_once(STAMP) {
        Some((text, _)) if stamped(text) == found => ShelfContent::Ours,
        Some(_) => ShelfContent::Edited,
        None => ShelfContent::Foreign,
    })
}

/// Fails if `put` would overwrite the user's work.
pub fn check_free(path: &Path) -> Result<()> {
    let why = match look_at(path)? {
        ShelfContent::Nothing | ShelfContent::Ours => return Ok(()),
        ShelfContent::Edited => "has been edited since Codexa wrote it",
        ShelfContent::Foreign => "was not written by Codexa",
    };
    Err(Error::failed(Code::SkillInTheWay, format!("{} {why}", path.display()))
        .hint("move it away, or overwrite it with --force"))
}

pub fn put(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).at("create", folder)?;
    }
    files::write_for_user(path, stamped(text).as_bytes())
}

/// Returns whether a skill of ours was there. An edited one is renamed, so that no agent loads it and the edit stays.
pub fn withdraw(path: &Path) -> Result<bool> {
    match look_at(path)? {
        ShelfContent::Nothing | ShelfContent::Foreign => return Ok(false),
        ShelfContent::Edited => fs::rename(path, path.with_extension("md.withdrawn")),
        ShelfContent::Ours => fs::remove_file(path),
    }
    .at("remove", path)?;
    // Remove the folders that are now empty, but never Codex's home: Codex does not start if that is missing.
    let top = path.ancestors().nth(3).and_then(Path::file_name);
    let depth = if top.is_some_and(|name| name == ".agents" || name == ".claude") { 3 } else { 2 };
    for folder in path.ancestors().skip(1).take(depth) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_is_neither_overwritten_nor_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join(".agents/skills/a").join(SKILL_FILE);
        put(path, "one\ntwo\n").unwrap();
        let written = fs::read_to_string(path).unwrap();
        fs::write(path, written.replace('\n', "\r\n")).unwrap();
        assert_eq!(check_free(path), Ok(()));
        fs::write(path, written.replace("two", "mine")).unwrap();
        assert_eq!(check_free(path).unwrap_err().code, Code::SkillInTheWay);
        assert!(withdraw(path).unwrap() && !path.exists());
        assert!(fs::read_to_string(path.with_extension("md.withdrawn")).unwrap().contains("mine"));
    }
}
