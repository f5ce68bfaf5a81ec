//! Starts the app-server: which binary, under which config, and signed in how.

use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol::{self, PROTOCOL};
use super::{DRIVER, home, native, own_settings};
use crate::agent::Setup;
use crate::agent::connection::Connection;
use crate::agent::locate::Program;
use crate::agent::offers::SERVER_WAIT;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::paths::env_text;
use crate::process::Command;

/// These steer only the local route.
const LOCAL_URL_VARIABLES: [&str; 2] = ["OPENAI_BASE_URL", "OPENAI_API_BASE"];

fn stand_in_key() -> Option<String> {
    if LOCAL_URL_VARIABLES.into_iter().any(|name| env_text(name).is_some()) {
        return None;
    }
    env_text("OPENAI_API_KEY")
}

/// A guess that runs nothing. A sign-in can also live in the keyring, and a custom model provider needs none.
pub fn may_be_signed_in(config: &Config) -> bool {
    ["model_provider", "cli_auth_credentials_store"]
        .into_iter()
        .any(|key| config.codex_value(key).is_some())
        || config.paths.codex_home.join("auth.json").exists()
        || env_text("CODEX_API_KEY").or_else(stand_in_key).is_some()
}

/// A running server, and how it is signed in.
pub async fn signed_in(setup: &Setup, program: &Program) -> Result<(Connection, String)> {
    let (variable, key) = match env_text("CODEX_API_KEY") {
        Some(key) => ("CODEX_API_KEY", key),
        None => {
            let mut connection = app_server(setup, program, &[]).await?;
            let reply: AccountReply =
                protocol::call(&mut connection, "account/read", json!({})).await?;
            if let Some(account) = reply.describe() {
                return Ok((connection, account));
            }
            let Some(key) = stand_in_key() else {
                return Err(Error::unavailable(Code::SignedOut, "Codex is not signed in")
                    .hint(format!("run `{}`, or set CODEX_API_KEY", DRIVER.login)));
            };
            ("OPENAI_API_KEY", key)
        }
    };
    // The server reads neither variable. With this store, the key that we give it is never saved.
    let store = ["-c", "cli_auth_credentials_store=\"ephemeral\""];
    let mut connection = app_server(setup, program, &store).await?;
    let login = json!({"type": "apiKey", "apiKey": key});
    protocol::call::<Value>(&mut connection, "account/login/start", login).await?;
    Ok((connection, format!("API key from {variable}")))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AccountReply {
    account: Option<CodexAccount>,
    requires_openai_auth: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CodexAccount {
    #[serde(rename = "type")]
    kind: String,
    plan_type: Option<String>,
}

impl AccountReply {
    /// `None` when it is signed out.
    fn describe(self) -> Option<String> {
        if self.requires_openai_auth == Some(false) {
            return Some("custom model provider, no sign-in needed".to_owned());
        }
        let account = self.account?;
        Some(match (account.kind.as_str(), account.plan_type) {
            ("apiKey", _) => "API key".to_owned(),
            ("chatgpt", Some(plan)) => format!("ChatGPT {plan}"),
            ("chatgpt", None) => "ChatGPT".to_owned(),
            _ => account.kind,
        })
    }
}

async fn app_server(setup: &Setup, program: &Program, flags: &[&str]) -> Result<Connection> {
    let mut command = command(&setup.config, program, Purpose::Work)?;
    for (key, value) in setup.config.codex_overrides.iter().filter(|(key, _)| !may_be_secret(key)) {
        command.arg("-c").arg(format!("{key}={value}"));
    }
    for name in LOCAL_URL_VARIABLES {
        command.env_remove(name);
    }
    command.args(flags).arg("app-server");
    let mut connection = Connection::start("codex", setup, &PROTOCOL, |_| Ok(command))?;
    let client = json!({"name": "codexa", "version": env!("CARGO_PKG_VERSION")});
    // Ending a turn's commands is part of the experimental API.
    let params = json!({"clientInfo": client, "capabilities": {"experimentalApi": true}});
    protocol::call::<Value>(&mut connection, "initialize", params).await?;
    Ok(connection)
}

/// Any user of the machine can read a command line, so these go over the pipe instead.
fn may_be_secret(key: &str) -> bool {
    key.starts_with("mcp_servers")
        || ["bearer_token", "http_headers", "query_params", "shell_environment_policy.set"]
            .iter()
            .any(|part| key.contains(part))
}

pub fn thread_config(config: &Config) -> Value {
    let mut values = json!({});
    let defaults = [
        ("tools.update_plan.enabled", json!(true)),
        ("mcp_optional_startup_grace_ms", json!(SERVER_WAIT.as_millis())),
    ];
    for (key, value) in defaults {
        if config.codex_value(key).is_none() {
            values[key] = value;
        }
    }
    for (key, value) in config.codex_overrides.iter().filter(|(key, _)| may_be_secret(key)) {
        values[key] = json!(value);
    }
    if let Some(key) = silent_retries_key(config) {
        values[key] = 0.into();
    }
    values
}

/// Codex retries a failed request in silence, for as long as `Retry-After` says, before it starts the retries that it
/// reports. With a fallback we need to hear at once. Only a custom provider's silent retries can be turned off.
fn silent_retries_key(config: &Config) -> Option<String> {
    if config.list(keys::FALLBACK).is_empty() {
        return None;
    }
    let provider = config.codex_value("model_provider")?.as_str()?;
    config.codex_value(&format!("model_providers.{provider}.name"))?;
    let key = format!("model_providers.{provider}.request_max_retries");
    config.codex_value(&key).is_none().then_some(key)
}

#[derive(PartialEq)]
pub enum Purpose {
    Work,
    /// Signing in and out, which must act on the real home.
    Account,
}

/// A `codex` command that gets past the settings which today's Codex refuses, with the user's file untouched.
pub fn command(config: &Config, program: &Program, purpose: Purpose) -> Result<Command> {
    let mut command = native::command(program, &config.workspace);
    if config
        .entries_of(keys::APPROVAL)
        .any(|entry| matches!(entry.value.as_str(), Some("untrusted" | "on-failure")))
    {
        // `untrusted` is fatal in a file, yet accepted in a request, which is where we state the policy.
        command.args(["-c", "approval_policy=\"on-request\""]);
    }
    if purpose == Purpose::Account {
        return Ok(command);
    }
    if let Some(stand_in) = home::stand_in(config)? {
        command.env("CODEX_HOME", stand_in);
        if env_text("CODEX_SQLITE_HOME").is_none() {
            command.env("CODEX_SQLITE_HOME", &config.paths.codex_home);
        }
    }
    let is_in_copy = config.original.is_some();
    if config.trusted || (is_in_copy && own_settings::trusts_project(config)) {
        // For this process alone; nothing is written.
        let root = config.project_root.to_string_lossy().into_owned();
        let projects =
            toml::Table::from_iter([(root, toml::toml! { trust_level = "trusted" }.into())]);
        command.arg("-c").arg(format!("projects={}", toml::Value::Table(projects)));
    }
    if is_in_copy && let Some(trust) = home::hook_trust_for_copy(config)? {
        command.arg("-c").arg(format!("hooks.state={trust}"));
    }
    Ok(command)
}
