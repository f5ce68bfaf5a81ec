//! Starts the app-server: which binary, under which config, and signed in how.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::rpc::Rpc;
use super::{DRIVER, home, text};
use crate::agent::Setup;
use crate::agent::locate::Program;
use crate::config::{Config, keys};
use crate::error::{Code, Error, Result};
use crate::paths::env_text;
use crate::policy::Policy;
use crate::process::Command;

/// These steer only the local route.
const LOCAL_URL_VARIABLES: [&str; 2] = ["OPENAI_BASE_URL", "OPENAI_API_BASE"];

fn stand_in_key() -> Option<String> {
    env_text("OPENAI_API_KEY")
        .filter(|_| LOCAL_URL_VARIABLES.into_iter().all(|name| env_text(name).is_none()))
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
pub async fn signed_in(setup: &Setup, program: &Program) -> Result<(Rpc, String)> {
    let (variable, key) = match env_text("CODEX_API_KEY") {
        Some(key) => ("CODEX_API_KEY", key),
        None => {
            let mut rpc = Rpc::spawn(app_server(setup, program)?.arg("app-server")).await?;
            if let Some(account) = describe_account(&rpc.call("account/read", json!({})).await?) {
                return Ok((rpc, account));
            }
            let signed_out = || {
                Error::unavailable(Code::SignedOut, "Codex is not signed in")
                    .hint(format!("run `{}`, or set CODEX_API_KEY", DRIVER.login))
            };
            ("OPENAI_API_KEY", stand_in_key().ok_or_else(signed_out)?)
        }
    };
    // The server reads neither variable. With this store, the key that we give it is never written down.
    let mut rpc = Rpc::spawn(app_server(setup, program)?.args([
        "-c",
        "cli_auth_credentials_store=\"ephemeral\"",
        "app-server",
    ]))
    .await?;
    rpc.call("account/login/start", json!({"type": "apiKey", "apiKey": key})).await?;
    Ok((rpc, format!("API key from {variable}")))
}

fn describe_account(reply: &Value) -> Option<String> {
    let account = &reply["account"];
    Some(match text(&account["type"]) {
        _ if reply["requiresOpenaiAuth"] == false => {
            "custom model provider, no sign-in needed".to_owned()
        }
        "" => return None,
        "apiKey" => "API key".to_owned(),
        "chatgpt" => format!("ChatGPT {}", text(&account["planType"])).trim_end().to_owned(),
        other => other.to_owned(),
    })
}

fn app_server(setup: &Setup, program: &Program) -> Result<Command> {
    let mut command = command(&setup.config, program, Some(&setup.policy))?;
    setup.withhold_env(&mut command);
    for (key, value) in setup.config.codex_overrides.iter().filter(|(key, _)| !may_be_secret(key)) {
        command.arg("-c").arg(format!("{key}={value}"));
    }
    for name in LOCAL_URL_VARIABLES {
        command.env_remove(name);
    }
    Ok(command)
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
    let plan_tool = "tools.update_plan.enabled";
    if config.codex_value(plan_tool).is_none() {
        values[plan_tool] = true.into();
    }
    for (key, value) in config.codex_overrides.iter().filter(|(key, _)| may_be_secret(key)) {
        values[key] = json!(value);
    }
    values
}

/// A `codex` command that gets past the settings which today's Codex refuses, with the user's file untouched.
/// `policy` is `None` for signing in and out, which must act on the real home.
pub fn command(config: &Config, program: &Program, policy: Option<&Policy>) -> Result<Command> {
    let native = native_binary(&program.path).map(|path| Program { path, ..program.clone() });
    let mut command = native.as_ref().unwrap_or(program).command(&config.workspace);
    if config
        .entries_of(keys::APPROVAL)
        .any(|entry| matches!(entry.value.as_str(), Some("untrusted" | "on-failure")))
    {
        // `untrusted` is fatal in a file, yet accepted in a request, which is where we state the policy.
        command.args(["-c", "approval_policy=\"on-request\""]);
    }
    let Some(policy) = policy else { return Ok(command) };
    if let Some(stand_in) = home::stand_in(config, policy)? {
        command.env("CODEX_HOME", stand_in);
        if env_text("CODEX_SQLITE_HOME").is_none() {
            command.env("CODEX_SQLITE_HOME", &config.paths.codex_home);
        }
    }
    // For this process alone; nothing is written. Distrust is the one way to keep a project's rules out.
    let rule_folders = home::project_rule_folders(config).filter(|_| !policy.may_write());
    let distrusted: Vec<&Path> = rule_folders.collect();
    let level =
        if distrusted.is_empty() { config.trusted.then_some("trusted") } else { Some("untrusted") };
    if let Some(level) = level {
        let entry = |folder: &Path| {
            (folder.to_string_lossy().into_owned(), toml::toml! { trust_level = level }.into())
        };
        let projects: toml::Table =
            distrusted.into_iter().chain([config.project_root.as_path()]).map(entry).collect();
        command.arg("-c").arg(format!("projects={}", toml::Value::Table(projects)));
    }
    Ok(command)
}

/// The binary that npm's launcher would start, which saves a Node process.
fn native_binary(launcher: &Path) -> Option<PathBuf> {
    let resolved = launcher.canonicalize().ok()?;
    let package = match resolved.file_name()?.to_str()? {
        "codex.js" => resolved.parent()?.parent()?.to_owned(),
        "codex.cmd" => resolved.with_file_name("node_modules").join("@openai/codex"),
        _ => return None,
    };
    let os = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let platform =
        format!("codex-{os}-{}", if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" });
    let holders =
        [package.join("node_modules/@openai").join(&platform), package.with_file_name(&platform)];
    let triples = holders
        .into_iter()
        .filter_map(|holder| std::fs::read_dir(holder.join("vendor")).ok())
        .flatten()
        .flatten();
    triples
        .map(|triple| {
            triple.path().join("bin").join(format!("codex{}", std::env::consts::EXE_SUFFIX))
        })
        .find(|binary| binary.is_file())
}
