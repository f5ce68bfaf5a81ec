//! Gemini CLI.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::trusted_folders;
use crate::agent::acp::dialect::{self, Aside, Dialect, UsageReport};
use crate::agent::acp::errors::{NO_REPLY, status_in};
use crate::agent::acp::flavor::{ANY, ExtraFolders, Flavor, Launch, ModelChoice, NamedBy, Request};
use crate::agent::json::{items, string};
use crate::agent::{Driver, OwnReading, Setup};
use crate::config::Config;
use crate::files;
use crate::paths::{env_path, env_text};

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "Gemini CLI",
        program: "gemini",
        program_variables: &["GEMINI_EXECUTABLE", "GEMINI_CLI_PATH"],
        install: "npm install -g @google/gemini-cli",
        login: "gemini",
        interface: "gemini",
        trusts_project: |config| verdict(config) == Some(true),
        guarantees_suggest: true,
        ..ANY.driver
    },
    protocol_arguments: &["--acp", "--experimental-acp"],
    launch: |setup, _| Ok(launch(setup)),
    models: ModelChoice::AnyName,
    extra_folders: ExtraFolders::Reached,
    own_reading: |setup| OwnReading {
        own_names: &["GEMINI.md"],
        ..OwnReading::in_project(setup, if loads_project(setup) { &["GEMINI.md"] } else { &[] })
    },
    reason_to_ask,
    dialect: &DIALECT,
    ..ANY
};

pub static DIALECT: Dialect = Dialect {
    read_update,
    usage: UsageReport::Turn,
    // Another method than the saved one deletes the user's Google sign-in.
    may_authenticate: false,
    ..dialect::STANDARD
};

const PROJECT_FILES: [&str; 3] = [".gemini", ".agents", ".env"];
/// It takes these even from an untrusted `.env`, unless they are set.
const ACCOUNT_VARIABLES: [&str; 4] =
    ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"];
/// An administrator's policy outranks the rules of the user's that allow.
const READ_ONLY: &str = r#"[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "mcp_*"]
decision = "deny"
priority = 999
"#;
const TRUST_VARIABLE: &str = "GEMINI_CLI_TRUST_WORKSPACE";

fn verdict(config: &Config) -> Option<bool> {
    let file = env_path("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .unwrap_or_else(|| config.paths.gemini_home().join("trustedFolders.json"));
    let by_variable = env_text(TRUST_VARIABLE).and_then(|value| value.parse().ok());
    by_variable.or_else(|| trusted_folders::verdict(config, &file))
}

fn loads_project(setup: &Setup) -> bool {
    trusted_folders::may_load(&setup.config, verdict(&setup.config), &PROJECT_FILES)
}

fn launch(setup: &Setup) -> Launch {
    let mut launch = Launch::default().with_roots("--include-directories", setup);
    let loads_project = loads_project(setup);
    launch.env.push((TRUST_VARIABLE, loads_project.to_string().into()));
    if !setup.policy.may_write() {
        launch.files.push((NamedBy::Flag("--admin-policy", "suggest.toml"), READ_ONLY.to_owned()));
    }
    if !tool_hooks(&settings_folders(setup, loads_project)).is_empty() {
        launch.warning = Some(format!(
            "{} runs no BeforeTool hook here, so you are asked about the commands and edits that yours would judge",
            setup.provider.name
        ));
    }
    if loads_project {
        return launch;
    }
    let own = trusted_folders::settings_in(&setup.config.paths.gemini_home());
    launch.warning =
        launch.warning.or_else(|| trusted_folders::loss(setup, &own, &["hooks", "mcpServers"]));
    if trusted_folders::project_file(&setup.config, &[".env"]).is_some() {
        let unset = ACCOUNT_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_none());
        launch.env.extend(unset.map(|name| (name, "".into())));
    }
    launch
}

fn settings_folders(setup: &Setup, loads_project: bool) -> Vec<PathBuf> {
    let mut folders = vec![setup.config.paths.gemini_home()];
    if loads_project {
        folders.push(setup.workspace().join(".gemini"));
    }
    folders
}

/// The pattern of tool names of each `BeforeTool` hook. Over the protocol, Gemini runs none of them.
fn tool_hooks(folders: &[PathBuf]) -> Vec<String> {
    let mut patterns = Vec::new();
    for folder in folders {
        let settings = trusted_folders::settings_in(folder);
        patterns
            .extend(items(&settings["hooks"]["BeforeTool"]).map(|hook| string(&hook["matcher"])));
    }
    patterns
}

fn read_update(update: &Value) -> Option<Aside> {
    if let Some(text) = dialect::chunk(update, "agent_message_chunk") {
        return Some(Aside::Mode(text.strip_prefix("[MODE_UPDATE] ")?.to_owned()));
    }
    let thought = dialect::chunk(update, "agent_thought_chunk")?;
    let (_, rest) = thought.strip_prefix("[Retry ")?.split_once("] ")?;
    let (cause, _) = rest.rsplit_once(". Retrying in ")?;
    let status = status_in(cause).unwrap_or(NO_REPLY);
    let body: Value = serde_json::from_str(cause).unwrap_or_default();
    Some(Aside::Retry(status, body["error"]["message"].as_str().unwrap_or(cause).to_owned()))
}

/// It asks about every command and edit alike, so we look for a policy of the user's that wants the question.
fn reason_to_ask(setup: &Setup, request: &Request) -> Option<String> {
    let id = request.call.tool_call_id.to_string();
    let tool = id.split("__").next().unwrap_or_default();
    let folders = settings_folders(setup, loads_project(setup));
    if tool_hooks(&folders).iter().any(|pattern| may_find(pattern, tool)) {
        return Some("your BeforeTool hook cannot judge it here".to_owned());
    }
    let listed = folders.iter().filter_map(|one| std::fs::read_dir(one.join("policies")).ok());
    let mut policies = listed.flatten().flatten().map(|entry| entry.path());
    let file = policies.find(|file| asks_for(file, tool, request.subject))?;
    Some(format!("a rule in {} asks", file.display()))
}

fn asks_for(file: &Path, tool: &str, subject: &str) -> bool {
    if file.extension().is_none_or(|ending| ending != "toml") {
        return false;
    }
    let text = files::read_text(file).ok().flatten().unwrap_or_default();
    let policy: Value = toml::from_str(&text).unwrap_or_default();
    items(&policy["rule"])
        .any(|rule| rule["decision"] == "ask_user" && may_match(rule, tool, subject))
}

/// True also for a pattern that we cannot read.
fn may_find(pattern: &str, text: &str) -> bool {
    regex::Regex::new(pattern).ok().is_none_or(|pattern| pattern.is_match(text))
}

/// A condition that we cannot judge counts as met.
fn may_match(rule: &Value, tool: &str, subject: &str) -> bool {
    let any = |key: &str, is_met: &dyn Fn(&str) -> bool| match &rule[key] {
        Value::String(one) => is_met(one),
        Value::Array(all) => all.iter().filter_map(Value::as_str).any(is_met),
        _ => true,
    };
    let is_command = tool == "run_shell_command";
    let arguments = json!({"command": subject}).to_string();
    let is_named = |name: &str| match name.split_once('*') {
        Some((start, _)) => tool.starts_with(start),
        None => name == tool || (rule["mcpName"].is_string() && tool.ends_with(name)),
    };
    any("toolName", &is_named)
        && any("mcpName", &|_| tool.starts_with("mcp_"))
        && any("commandPrefix", &|prefix| is_command && subject.contains(prefix))
        && any("commandRegex", &|pattern| is_command && may_find(pattern, subject))
        && any("argsPattern", &|pattern| !is_command || may_find(pattern, &arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_matches_by_tool_prefix_and_pattern() {
        let shell = "run_shell_command";
        for (rule, tool, expected) in [
            (json!({"toolName": shell, "commandPrefix": ["rm", "git push"]}), shell, true),
            (json!({"toolName": shell, "commandPrefix": "npm publish"}), shell, false),
            (json!({"commandRegex": "git (push|tag)"}), shell, true),
            (json!({"commandRegex": "git (push|tag)"}), "write_file", false),
            (json!({"toolName": "*", "argsPattern": "\"command\":\"make"}), shell, true),
            (json!({"toolName": shell, "argsPattern": "(?!not in our dialect)"}), shell, true),
            (json!({"toolName": ["replace", "write_file"]}), "write_file", true),
            (json!({"mcpName": "jira"}), shell, false),
        ] {
            assert_eq!(may_match(&rule, tool, "make && git push"), expected, "{rule}");
        }
    }
}
