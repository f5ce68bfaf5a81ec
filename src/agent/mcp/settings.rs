//! A server's entry in Codex's config, or in Vibe's.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::{Table, Value};

use crate::config::{Config, split_command};

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct ServerSettings {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub cwd: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// Names of variables that are passed on, alone or as `{ name = ... }`.
    env_vars: Vec<Value>,
    pub url: Option<String>,
    #[serde(alias = "api_key_env")]
    pub bearer_token_env_var: Option<String>,
    #[serde(alias = "headers")]
    pub http_headers: BTreeMap<String, String>,
    pub env_http_headers: BTreeMap<String, String>,
    pub startup_timeout_sec: Option<f64>,
    pub tool_timeout_sec: Option<f64>,
    enabled: Option<bool>,
    enabled_tools: Option<Vec<String>>,
    disabled_tools: Vec<String>,
    default_tools_approval_mode: ApprovalMode,
    tools: BTreeMap<String, ToolSettings>,
}

#[derive(Clone, Default, Deserialize, PartialEq)]
#[serde(default)]
struct ToolSettings {
    approval_mode: Option<ApprovalMode>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalMode {
    /// Asks, unless the tool says that it only reads.
    #[default]
    #[serde(alias = "writes")]
    Auto,
    Approve,
    #[serde(other)]
    Prompt,
}

impl ServerSettings {
    pub fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub fn passed_variables(&self) -> impl Iterator<Item = &str> {
        self.env_vars.iter().filter_map(|one| one.get("name").unwrap_or(one).as_str())
    }

    pub fn offers(&self, tool: &str) -> bool {
        let lists = |names: &Vec<String>| names.iter().any(|name| name == tool);
        self.enabled_tools.as_ref().is_none_or(lists) && !lists(&self.disabled_tools)
    }

    pub fn approval_mode(&self, tool: &str) -> ApprovalMode {
        let own = self.tools.get(tool).and_then(|settings| settings.approval_mode);
        own.unwrap_or(self.default_tools_approval_mode)
    }
}

/// By name, from every layer that Codexa loads. An `Err` says what is wrong with the entry.
pub fn in_codex_config(config: &Config) -> Vec<(String, Result<ServerSettings, String>)> {
    let mut merged = Value::Table(Table::new());
    for (key, value) in config.codex_file_keys.iter().chain(&config.codex_overrides) {
        if key.split('.').next() == Some("mcp_servers") {
            let wrap = |inner, name: &str| Table::from_iter([(name.to_owned(), inner)]).into();
            merge(&mut merged, key.rsplit('.').fold(value.clone(), wrap));
        }
    }
    let servers = merged.get("mcp_servers").and_then(Value::as_table).into_iter().flatten();
    servers.map(|(name, entry)| (name.clone(), read(entry.clone()))).collect()
}

fn merge(lower: &mut Value, higher: Value) {
    match (lower, higher) {
        (Value::Table(lower), Value::Table(higher)) => {
            for (key, value) in higher {
                merge(lower.entry(key).or_insert_with(|| Table::new().into()), value);
            }
        }
        (lower, higher) => *lower = higher,
    }
}

/// The entry `name` of the last of `files` that has one. Vibe's `command` is a whole line, or a list.
pub fn in_vibe_config(files: &[Table], name: &str) -> Option<ServerSettings> {
    let mut entries = files.iter().filter_map(|file| file.get("mcp_servers")?.as_array()).flatten();
    let is_named = |entry: &&Value| entry.get("name").and_then(Value::as_str) == Some(name);
    let mut entry = entries.rfind(is_named)?.as_table()?.clone();
    let words = match entry.remove("command") {
        Some(Value::String(line)) => split_command(&line)?,
        Some(list) => list.try_into().ok()?,
        None => Vec::new(),
    };
    let mut settings = read(entry.into()).ok()?;
    let mut words = words.into_iter();
    settings.command = words.next();
    settings.args.splice(..0, words);
    Some(settings)
}

fn read(entry: Value) -> Result<ServerSettings, String> {
    // The message would quote the value, which may be a secret. Its last line names the key.
    entry.try_into().map_err(|cause: toml::de::Error| {
        let cause = cause.to_string();
        let key = cause.lines().find_map(|line| line.strip_prefix("in ")).unwrap_or("its entry");
        format!("{key} has the wrong type in the config")
    })
}
