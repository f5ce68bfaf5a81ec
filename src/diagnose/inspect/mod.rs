//! An inventory of the current user's set-up. Only `--tools` starts an agent.

mod mask;
mod mcp;
mod sessions;
mod tools;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::diagnosis::presentable;
use crate::config::{Config, LayerState, TomlFile};
use crate::error::Result;
use crate::paths::{env_path, env_text};
use crate::{files, text};

const SESSIONS_SHOWN: usize = 20;

#[derive(Default, Serialize)]
pub struct Inventory {
    config_files: Vec<ConfigFile>,
    codex_signed_in: bool,
    mcp_servers: Vec<mcp::McpServer>,
    projects: Vec<KnownProject>,
    codex_sessions: Vec<sessions::CodexSession>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<tools::Tools>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct ConfigFile {
    owner: &'static str,
    path: String,
    /// `found`, `missing`, `blocked` or `error`.
    state: &'static str,
}

#[derive(Serialize)]
struct KnownProject {
    owner: &'static str,
    path: String,
    trusted: bool,
}

/// `with_tools` also asks the active provider for its tools, which fails if it cannot run.
pub async fn inspect(config: &Arc<Config>, with_tools: bool) -> Result<Inventory> {
    let mut inventory = Inventory::default();
    for (owner, path) in config_files(config) {
        inventory.add_file(config, owner, &path);
    }
    inventory.codex_signed_in = codex_signed_in(config);
    inventory.codex_sessions = inventory.or_note(sessions::of_codex(&config.paths.codex_home));
    if with_tools {
        inventory.tools = Some(tools::of_active_provider(config).await?);
    }
    Ok(inventory)
}

/// Codexa's layers, then the other files that exist.
fn config_files(config: &Config) -> Vec<(&'static str, PathBuf)> {
    let home = &config.paths.home;
    let root = &config.project_root;
    let claude = env_path("CLAUDE_CONFIG_DIR");
    let others = [
        ("codexa", config.routes.path.clone()),
        ("codexa", config.settings.path.clone()),
        ("codexa", config.paths.codex_home.join("codexa-trust.json")),
        ("claude", claude.as_ref().unwrap_or(home).join(".claude.json")),
        ("claude", claude.unwrap_or_else(|| home.join(".claude")).join("settings.json")),
        ("claude", root.join(".claude/settings.json")),
        ("claude", root.join(".mcp.json")),
        ("vibe", env_path("VIBE_HOME").unwrap_or_else(|| home.join(".vibe")).join("config.toml")),
        ("vibe", root.join(".vibe/config.toml")),
    ];
    let owner = |path: &Path| {
        let is_own = path == config.paths.config_file || path.ends_with("providers.json");
        if is_own { "codexa" } else { "codex" }
    };
    let mut all: Vec<_> =
        config.layers.iter().map(|layer| (owner(&layer.path), layer.path.clone())).collect();
    for other in others.into_iter().filter(|(_, path)| path.is_file()) {
        if all.iter().all(|(_, known)| *known != other.1) {
            all.push(other);
        }
    }
    all
}

/// Whether there is a sign-in or a key. Neither is kept or checked.
fn codex_signed_in(config: &Config) -> bool {
    let stored = files::read_json::<Value>(&config.paths.codex_home.join("auth.json"));
    let fields = ["auth_mode", "OPENAI_API_KEY", "tokens"];
    stored.ok().flatten().is_some_and(|auth| fields.iter().any(|field| !auth[field].is_null()))
        || ["CODEX_API_KEY", "OPENAI_API_KEY"].into_iter().any(|name| env_text(name).is_some())
}

fn read(path: &Path) -> Result<Option<Value>> {
    if path.extension().is_some_and(|extension| extension == "json") {
        return files::read_json(path);
    }
    Ok(TomlFile::read(path)?.map(|file| serde_json::to_value(file.table).unwrap_or_default()))
}

impl Inventory {
    fn or_note<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|problem| {
            self.problems.push(presentable(&problem.to_string()));
            T::default()
        })
    }

    fn add_file(&mut self, config: &Config, owner: &'static str, path: &Path) {
        let content = read(path);
        let mut layers = config.layers.iter();
        let state = match content {
            Err(_) => "error",
            _ if layers.any(|layer| layer.path == path && layer.state == LayerState::Blocked) => {
                "blocked"
            }
            _ if path.exists() => "found",
            _ => "missing",
        };
        let content = self.or_note(content).unwrap_or_default();
        let file = path.display().to_string();
        self.mcp_servers.extend(mcp::servers_in(&content, &file));
        self.mcp_servers.extend(mcp::servers_in(
            &content["projects"][&*config.project_root.to_string_lossy()],
            &file,
        ));
        // A project's own file could claim any trust, and no agent would heed it.
        if !path.starts_with(&config.project_root)
            || config.paths.home.starts_with(&config.project_root)
        {
            for (path, entry) in content["projects"].as_object().into_iter().flatten() {
                let trusted =
                    entry["trust_level"] == "trusted" || entry["hasTrustDialogAccepted"] == true;
                self.projects.push(KnownProject { owner, path: path.clone(), trusted });
            }
            let roots = content["trustedProjectRoots"].as_array().into_iter().flatten();
            let project = |path: &str| KnownProject { owner, path: path.to_owned(), trusted: true };
            self.projects.extend(roots.filter_map(Value::as_str).map(project));
        }
        self.config_files.push(ConfigFile { owner, path: file, state });
    }
}

fn section(title: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let indented = |row: Vec<String>| {
        [String::new()]
            .into_iter()
            .chain(row.iter().map(|cell| text::escape(cell).replace('\n', " ")))
            .collect()
    };
    let rows: Vec<Vec<String>> = rows.into_iter().map(indented).collect();
    format!("{title}\n{}", if rows.is_empty() { "  none".to_owned() } else { text::table(&rows) })
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file =
            |file: &ConfigFile| vec![file.owner.into(), file.state.into(), file.path.clone()];
        let project = |project: &KnownProject| {
            let trust = if project.trusted { "trusted" } else { "not trusted" };
            vec![project.owner.into(), trust.into(), project.path.clone()]
        };
        let sign_in = if self.codex_signed_in {
            "a sign-in or key exists"
        } else {
            "none in auth.json or the environment"
        };
        let total = self.codex_sessions.len();
        let which = if total > SESSIONS_SHOWN {
            format!(" (the newest {SESSIONS_SHOWN} of {total})")
        } else {
            String::new()
        };
        let mut sections = vec![
            section("Config files", self.config_files.iter().map(file)),
            section("Codex sign-in", [vec![sign_in.to_owned()]]),
            section("MCP servers", self.mcp_servers.iter().flat_map(mcp::McpServer::rows)),
            section("Known projects", self.projects.iter().map(project)),
            section(
                &format!("Codex sessions{which}"),
                self.codex_sessions.iter().take(SESSIONS_SHOWN).map(sessions::CodexSession::row),
            ),
        ];
        let one_each =
            |lines: &[String]| lines.iter().map(|line| vec![line.clone()]).collect::<Vec<_>>();
        sections
            .extend(self.tools.iter().map(|tools| section(&tools.title(), one_each(&tools.names))));
        sections.extend(
            (!self.problems.is_empty()).then(|| section("Problems", one_each(&self.problems))),
        );
        f.write_str(&sections.join("\n\n"))
    }
}
