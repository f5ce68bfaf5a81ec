//! Mistral Vibe's settings. They go in its environment, because setting them over the protocol rewrites its config.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::agent::Setup;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::paths::env_path;
use crate::process::Command;

const WRITING_TOOLS: [&str; 5] = ["bash", "powershell", "git_bash", "write_file", "edit"];
const HOOK_SOURCES: [&str; 2] = ["hooks.toml", "plugins"];
const TRUST_LIST: &str = "trusted_folders.toml";

/// Vibe reports a broken MCP server in a message chunk. Its id is a bare UUID, unlike those of the model's messages.
pub fn is_mcp_warning(message_id: &Value, text: &str) -> bool {
    const OPENINGS: [&str; 2] =
        ["The following MCP servers failed to connect:", "MCP OAuth login is required for:"];
    OPENINGS.iter().any(|opening| text.starts_with(opening))
        && message_id.as_str().is_some_and(|id| uuid::Uuid::parse_str(id).is_ok())
}

/// Returns a folder that has to last as long as the process.
pub fn configure(command: &mut Command, setup: &Setup) -> Result<Option<TempDir>> {
    let home = env_path("VIBE_HOME").unwrap_or_else(|| setup.config.paths.home.join(".vibe"));
    let project = setup.config.project_folders().into_iter().map(|folder| folder.join(".vibe"));
    let folders: Vec<PathBuf> = std::iter::once(home.clone()).chain(project).collect();
    command.envs([
        ("VIBE_DEFAULT_AGENT", "ask"),
        ("VIBE_BYPASS_TOOL_PERMISSIONS", "false"),
        // A subagent asks for permission without saying to what, and works on after the turn.
        ("VIBE_ENABLE_SUBAGENTS", "false"),
        // A title costs a model request.
        ("VIBE_SESSION_LOGGING__GENERATE_TITLES", "false"),
    ]);
    command.env("VIBE_TOOLS", asking_tools(&folders));
    command.envs(setup.model.iter().map(|model| ("VIBE_ACTIVE_MODEL", model)));
    if setup.ephemeral {
        command.env("VIBE_SESSION_LOGGING__ENABLED", "false");
    }
    if setup.policy.may_write() {
        return Ok(None);
    }
    command.envs([
        ("VIBE_ENABLED_TOOLS", r#"["read_file","grep"]"#),
        ("VIBE_ENABLE_MCP", "false"),
        ("VIBE_ENABLE_CONNECTORS", "false"),
    ]);
    let has_hooks = |folder: &PathBuf| HOOK_SOURCES.iter().any(|name| folder.join(name).exists());
    if !folders.iter().any(has_hooks) {
        return Ok(None);
    }
    let view = home_without_hooks(&home).map_err(|cause| {
        let message = format!("cannot switch Vibe's hooks off for suggest mode: {cause}");
        Error::unavailable(Code::CannotEnforce, message).hint("choose another provider or mode")
    })?;
    command.env("VIBE_HOME", view.path());
    Ok(Some(view))
}

/// Has every command and edit come to us, whatever Vibe's config allows. A tool that it forbids stays forbidden.
fn asking_tools(folders: &[PathBuf]) -> String {
    let read = |folder: &PathBuf| files::read_text(&folder.join("config.toml")).ok()??.parse().ok();
    let configs: Vec<toml::Table> = folders.iter().filter_map(read).collect();
    let rule = |tool: &str| {
        let forbids = |config: &toml::Table| {
            Some(config.get("tools")?.get(tool)?.get("permission")?.as_str()? == "never")
        };
        let forbidden = configs.iter().filter_map(forbids).any(|forbids| forbids);
        let permission = if forbidden { "never" } else { "ask" };
        (tool.to_owned(), json!({"permission": permission, "allowlist": []}))
    };
    // A schedule would start turns that nobody watches.
    let cron = ("cron".to_owned(), json!({"permission": "never"}));
    json!(WRITING_TOOLS.into_iter().map(rule).chain([cron]).collect::<Map<_, _>>()).to_string()
}

/// Vibe has no switch for hooks. This home links to all of the real one but its hooks and the projects that it trusts.
fn home_without_hooks(home: &Path) -> std::io::Result<TempDir> {
    let view = tempfile::Builder::new().prefix("codexa-vibe.").tempdir()?;
    let home = std::path::absolute(home)?;
    // Sessions have to land in the real one.
    files::create_private_folder(&home.join("logs")).map_err(std::io::Error::other)?;
    for entry in std::fs::read_dir(&home)? {
        let name = entry?.file_name();
        if name != TRUST_LIST && !HOOK_SOURCES.iter().any(|source| name == *source) {
            files::symlink(&home.join(&name), &view.path().join(&name))?;
        }
    }
    Ok(view)
}
