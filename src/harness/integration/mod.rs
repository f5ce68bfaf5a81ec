//! Teaches an agent to call Codexa from its own chat, and undoes that.

mod block;
pub mod hook;

use std::fs;
use std::path::{Path, PathBuf};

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

#[derive(Serialize)]
pub struct InstallStep {
    pub part: &'static str,
    pub action: &'static str,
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
    let (program, mut edits) = (program()?, Vec::new());
    if options.always_on {
        let path = target.instructions_file(config, options.scope);
        edits.push(Edit::plan("instructions", path, |text| block::add(text).map(Some))?);
    }
    if options.notify_hook {
        edits.push(Edit::plan(HOOK, hook_file(config), |text| {
            hook::add(text.unwrap_or_default(), &program).map(Some)
        })?);
    }
    let path = target.skill_file(config, options.scope, SKILL_NAME);
    if !options.force {
        shelf::check_free(&path)?;
    }
    // A sandbox can only be opened for a folder that exists.
    files::create_private_folder(&config.paths.workspace_data)?;
    shelf::put(&path, &SKILL.replace("{program}", &format!("`{}`", shell_word(&program))))?;
    let mut steps = vec![InstallStep { part: "skill", action: "installed", path }];
    for edit in edits {
        steps.push(edit.apply("installed")?);
    }
    Ok(steps)
}

/// Undoes `install` in each of the `scopes`. Returns what was there.
pub fn remove(config: &Config, target: SkillHost, scopes: &[Scope]) -> Result<Vec<InstallStep>> {
    let mut edits = Vec::new();
    for scope in scopes {
        let path = target.instructions_file(config, *scope);
        edits.push(Edit::plan("instructions", path, |text| text.map_or(Ok(None), block::remove))?);
    }
    if target == SkillHost::Codex {
        let undo = |text: Option<&str>| text.map_or(Ok(None), hook::remove);
        edits.push(Edit::plan(HOOK, hook_file(config), undo)?);
    }
    let mut steps = Vec::new();
    for edit in edits.into_iter().filter(|edit| edit.old != edit.new) {
        steps.push(edit.apply("removed")?);
    }
    for scope in scopes {
        let path = target.skill_file(config, *scope, SKILL_NAME);
        if shelf::withdraw(&path)? {
            steps.push(InstallStep { part: "skill", action: "removed", path });
        }
    }
    Ok(steps)
}

const HOOK: &str = "notify hook";

fn hook_file(config: &Config) -> PathBuf {
    config.paths.codex_home.join("config.toml")
}

/// A change to one of the user's files. `None` stands for no file.
struct Edit {
    part: &'static str,
    path: PathBuf,
    old: Option<String>,
    new: Option<String>,
}

impl Edit {
    fn plan(
        part: &'static str,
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

    fn apply(self, action: &'static str) -> Result<InstallStep> {
        let Self { part, path, old, new } = self;
        if old == new {
            return Ok(InstallStep { part, action: "unchanged", path });
        }
        let mark = files::byte_order_mark(&path);
        if new.is_none() && mark.is_empty() && !path.is_symlink() {
            fs::remove_file(&path).at("remove", &path)?;
            return Ok(InstallStep { part, action, path });
        }
        let content = format!("{mark}{}", new.unwrap_or_default());
        path.parent().map(files::create_private_folder).transpose()?;
        let write = if part == HOOK { files::write_atomic } else { files::write_for_user };
        write(&path, content.as_bytes()).map(|()| InstallStep { part, action, path })
    }
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The name on PATH if it leads here, since a link outlives an upgrade that moves the file.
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

/// Exactly what lets a command in Codex's sandbox write this workspace's records.
pub fn what_to_allow(paths: &Paths) -> String {
    let folder = paths.workspace_data.display().to_string();
    format!(
        "approve running the command outside the sandbox, or allow writes to {folder}: start Codex with `--add-dir {}`, \
         or list the folder in `writable_roots` under [sandbox_workspace_write] in its config.toml",
        shell_word(&folder)
    )
}

/// Fails before any work where a sandbox would stop its record, so that `explain_sandbox` sees the error.
pub fn require_writable(paths: &Paths) -> Result<()> {
    let folder = &paths.workspace_data;
    files::create_private_folder(folder)?;
    tempfile::tempfile_in(folder).map(drop).at("write to", folder)
}

/// Gives an error about the data folder the hint that fits, if that folder cannot be written.
pub fn explain_sandbox(error: Error, paths: &Paths) -> Error {
    use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let names_data = error.message.contains(&paths.data.display().to_string());
    let is_barred = || {
        let nearest = paths.workspace_data.ancestors().find(|folder| folder.exists());
        nearest
            .and_then(|folder| tempfile::tempfile_in(folder).err())
            .is_some_and(|cause| matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem))
    };
    if error.kind != ErrorKind::Failed || error.code != Code::Io || !names_data || !is_barred() {
        return error;
    }
    let first = if paths.workspace_data.exists() {
        String::new()
    } else {
        " (create the folder first, outside the sandbox)".to_owned()
    };
    error.hint(format!(
        "the data folder is not writable. Inside an agent's sandbox, {}{first}. Elsewhere, check its permissions or set CODEXA_DATA_DIR",
        what_to_allow(paths)
    ))
}
