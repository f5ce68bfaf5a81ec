//! Teaches an agent to call Codexa from its own chat, and undoes that.

mod block;
pub mod hook;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::Serialize;

use super::shelf::{self, Scope, SkillHost};
use crate::config::Config;
use crate::error::{Code, Error, ErrorKind, IoContext, Result};
use crate::files;
use crate::paths::Paths;

const SKILL_NAME: &str = "codexa";
const SKILL: &str = include_str!("skill.md");

pub struct InstallOptions {
    pub scope: Scope,
    pub always_on: bool,
    pub notify_hook: bool,
    pub force: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupPart {
    Skill,
    Instructions,
    #[serde(rename = "notify hook")]
    NotifyHook,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupChange {
    Installed,
    Removed,
    Unchanged,
}

impl fmt::Display for SetupPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for SetupChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Serialize)]
pub struct InstallStep {
    pub part: SetupPart,
    pub action: SetupChange,
    #[serde(serialize_with = "lossily")]
    pub path: PathBuf,
}

fn lossily<S: serde::Serializer>(path: &Path, out: S) -> std::result::Result<S::Ok, S::Error> {
    out.collect_str(&path.display())
}

/// Every file is read and checked before the first is written.
pub fn install(
    config: &Config,
    target: SkillHost,
    options: &InstallOptions,
) -> Result<Vec<InstallStep>> {
    if options.notify_hook && target != SkillHost::Codex {
        return Err(Error::usage(Code::NoNotifyHook, "--notify-hook is for Codex only")
            .hint("leave the flag out"));
    }
    let program = program()?;
    let mut edits = Vec::new();
    if options.always_on {
        let path = target.instructions_file(config, options.scope);
        edits.push(Edit::plan(SetupPart::Instructions, path, |text| block::add(text).map(Some))?);
    }
    if options.notify_hook {
        edits.push(Edit::plan(SetupPart::NotifyHook, hook_file(config), |text| {
            hook::add(text.unwrap_or_default(), &program).map(Some)
        })?);
    }
    let path = target.skill_file(config, options.scope, SKILL_NAME);
    if !options.force {
        shelf::check_free(&path)?;
    }
    // A sandbox can only allow writes to a folder that exists.
    files::create_private_folder(&config.paths.workspace_data)?;
    shelf::put(&path, &SKILL.replace("{program}", &format!("`{}`", shell_word(&program))))?;
    let mut steps =
        vec![InstallStep { part: SetupPart::Skill, action: SetupChange::Installed, path }];
    for edit in edits {
        steps.push(edit.apply(SetupChange::Installed)?);
    }
    Ok(steps)
}

/// Undoes `install` in each of the `scopes`. Returns what it removed.
pub fn remove(config: &Config, target: SkillHost, scopes: &[Scope]) -> Result<Vec<InstallStep>> {
    let mut edits = Vec::new();
    for scope in scopes {
        let path = target.instructions_file(config, *scope);
        edits.push(Edit::plan_removal(SetupPart::Instructions, path, block::remove)?);
    }
    if target == SkillHost::Codex {
        edits.push(Edit::plan_removal(SetupPart::NotifyHook, hook_file(config), hook::remove)?);
    }
    let mut steps = Vec::new();
    for edit in edits.into_iter().filter(|edit| edit.old != edit.new) {
        steps.push(edit.apply(SetupChange::Removed)?);
    }
    for scope in scopes {
        let path = target.skill_file(config, *scope, SKILL_NAME);
        if shelf::withdraw(&path)? {
            steps.push(InstallStep { part: SetupPart::Skill, action: SetupChange::Removed, path });
        }
    }
    Ok(steps)
}

fn hook_file(config: &Config) -> PathBuf {
    config.paths.codex_home.join("config.toml")
}

/// A change to one of the user's files. `None` stands for no file.
struct Edit {
    part: SetupPart,
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
}

impl Edit {
    fn plan(
        part: SetupPart,
        path: PathBuf,
        change: impl FnOnce(Option<&str>) -> std::result::Result<Option<String>, String>,
    ) -> Result<Self> {
        let old = files::read_text(&path)?;
        let new = change(old.as_deref()).map_err(|why| {
            Error::usage(Code::CannotEdit, format!("{}: {why}", path.display()))
                .hint("correct the file, then try again; Codexa has changed nothing")
        })?;
        Ok(Self { part, path, old, new })
    }

    /// A file that does not exist is left alone.
    fn plan_removal(
        part: SetupPart,
        path: PathBuf,
        remove: fn(&str) -> std::result::Result<Option<String>, String>,
    ) -> Result<Self> {
        Self::plan(part, path, |text| match text {
            Some(text) => remove(text),
            None => Ok(None),
        })
    }

    fn apply(self, action: SetupChange) -> Result<InstallStep> {
        let Self { part, path, old, new } = self;
        if old == new {
            return Ok(InstallStep { part, action: SetupChange::Unchanged, path });
        }
        let mark = files::byte_order_mark(&path);
        if new.is_none() && mark.is_empty() && !path.is_symlink() {
            fs::remove_file(&path).at("remove", &path)?;
            return Ok(InstallStep { part, action, path });
        }
        let content = format!("{mark}{}", new.unwrap_or_default());
        if let Some(folder) = path.parent() {
            files::create_private_folder(folder)?;
        }
        let write =
            if part == SetupPart::NotifyHook { files::write_atomic } else { files::write_for_user };
        write(&path, content.as_bytes()).map(|()| InstallStep { part, action, path })
    }
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Prefers the path found on PATH if it is this program, since a link survives an upgrade that moves the file.
fn program() -> Result<String> {
    let running = std::env::current_exe().at("find", Path::new("the codexa program"))?;
    let linked = which::which("codexa").ok().filter(|link| {
        link.is_absolute() && link.canonicalize().ok() == running.canonicalize().ok()
    });
    Ok(linked.unwrap_or(running).display().to_string())
}

fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}

/// Tells the user how to let a command in Codex's sandbox write this workspace's records.
pub fn what_to_allow(paths: &Paths) -> String {
    let folder = paths.workspace_data.display().to_string();
    format!(
        "approve running the command outside the sandbox, or allow writes to {folder}: \
         start Codex with `--add-dir {}`, or list the folder in `writable_roots` \
         under [sandbox_workspace_write] in its config.toml",
        shell_word(&folder)
    )
}

/// Fails early if a sandbox would block the log, so that `explain_sandbox` sees the error.
pub fn require_writable(paths: &Paths) -> Result<()> {
    let folder = &paths.workspace_data;
    files::create_private_folder(folder)?;
    tempfile::tempfile_in(folder).map(drop).at("write to", folder)
}

/// Adds a hint about sandboxes to an error that an unwritable data folder caused.
pub fn explain_sandbox(error: Error, paths: &Paths) -> Error {
    use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let names_data = error.message.contains(&paths.data.display().to_string());
    let is_unwritable = || {
        let nearest = paths.workspace_data.ancestors().find(|folder| folder.exists());
        nearest
            .and_then(|folder| tempfile::tempfile_in(folder).err())
            .is_some_and(|cause| matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem))
    };
    if error.kind != ErrorKind::Failed || error.code != Code::Io || !names_data || !is_unwritable()
    {
        return error;
    }
    let first = if paths.workspace_data.exists() {
        String::new()
    } else {
        " (create the folder first, outside the sandbox)".to_owned()
    };
    let allow = what_to_allow(paths);
    error.hint(format!(
        "the data folder is not writable. Inside an agent's sandbox, {allow}{first}. \
         Elsewhere, check its permissions or set CODEXA_DATA_DIR"
    ))
}
