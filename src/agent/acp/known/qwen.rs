//! Qwen Code.

use std::path::PathBuf;

use agent_client_protocol::v1::schema::PermissionOptionKind;
use serde_json::{Value, json};

use super::{is_retried, trusted_folders};
use crate::agent::acp::dialect::{self, Aside, Dialect};
use crate::agent::acp::errors::{NO_REPLY, status_of};
use crate::agent::acp::flavor::{ANY, ExtraFolders, Flavor, Launch, NamedBy, OwnMode, Request};
use crate::agent::acp::journal::{self, Journal};
use crate::agent::acp::meter;
use crate::agent::json::{items, string};
use crate::agent::{Driver, OwnReading, Setup};
use crate::config::Config;
use crate::error::Result;
use crate::files::{self, Object, object_at};
use crate::paths::env_path;

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "Qwen Code",
        program: "qwen",
        program_variables: &["QWEN_EXECUTABLE"],
        install: "npm install -g @qwen-code/qwen-code",
        login: "qwen",
        interface: "qwen",
        trusts_project: |config| verdict(config) == Some(true),
        guarantees_suggest: true,
        ..ANY.driver
    },
    protocol_arguments: &["--acp", "--experimental-acp"],
    launch: |setup, _| launch(setup),
    // It begins in `auto`, where a model decides what is safe.
    mode: |_| OwnMode::Required("default"),
    extra_folders: ExtraFolders::Reached,
    own_reading: |setup| {
        let read: &[&str] = if loads_project(setup) { &["QWEN.md", "AGENTS.md"] } else { &[] };
        OwnReading { own_names: &["QWEN.md"], ..OwnReading::in_project(setup, read) }
    },
    reason_to_ask,
    unguarded_settings: &[".qwen/settings.json", ".qwen/.env"],
    dialect: &DIALECT,
    ..ANY
};

pub static DIALECT: Dialect = Dialect {
    read_update,
    journals: &[Journal {
        find: |paths, session| {
            let top = env_path("QWEN_RUNTIME_DIR").unwrap_or_else(|| paths.qwen_home());
            journal::in_any_folder(&top.join("projects"), &format!("chats/{session}.jsonl"))
        },
        read: |line, _| read_retry(line),
    }],
    compact_command: Some("compress"),
    stops_at_denial: true,
    reports_true_mode: false,
    may_authenticate: false,
    ..dialect::STANDARD
};

const PROJECT_FILES: [&str; 5] = [".qwen", ".agents", ".env", ".mcp.json", ".lsp.json"];
const TRUST_VARIABLE: &str = "QWEN_CODE_TRUSTED_FOLDERS_PATH";
const SETTINGS_VARIABLE: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
const DEFAULTS_VARIABLE: &str = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";
/// Its question comes as a request for permission, which has no place for the answer.
const QUESTION_TOOL: &str = "ask_user_question";
const WRITING_TOOLS: &str = "run_shell_command,monitor,write_file,edit,notebook_edit,agent";

fn verdict(config: &Config) -> Option<bool> {
    let file = env_path(TRUST_VARIABLE)
        .unwrap_or_else(|| config.paths.qwen_home().join("trustedFolders.json"));
    trusted_folders::verdict(config, &file)
}

fn loads_project(setup: &Setup) -> bool {
    trusted_folders::may_load(&setup.config, verdict(&setup.config), &PROJECT_FILES)
}

fn launch(setup: &Setup) -> Result<Launch> {
    let mut launch = Launch::default().with_roots("--include-directories", setup);
    let mut excluded = QUESTION_TOOL.to_owned();
    if !setup.policy.may_write() {
        excluded = format!("{excluded},{WRITING_TOOLS}");
    }
    launch.args.push(format!("--exclude-tools={excluded}").into());
    if setup.ephemeral {
        launch.args.push("--chat-recording=false".into());
    }
    // A schedule would start turns that nobody watches.
    launch.env.push(("QWEN_CODE_DISABLE_CRON", "1".into()));
    // Over the protocol it would otherwise take the prompt before any MCP server has started.
    launch.env.push(("QWEN_CODE_LEGACY_MCP_BLOCKING", "1".into()));
    let loads_project = loads_project(setup);
    let level = if loads_project { "TRUST_FOLDER" } else { "DO_NOT_TRUST" };
    let trust = json!({setup.workspace().to_string_lossy(): level});
    launch.files.push((NamedBy::Variable(TRUST_VARIABLE), trust.to_string()));
    if !loads_project {
        let own = trusted_folders::settings_in(&setup.config.paths.qwen_home());
        launch.warning = trusted_folders::loss(setup, &own, &["mcpServers"]);
        let system = system_settings();
        // It looks for these beside the system's settings, for which ours now stand.
        let defaults = env_path(DEFAULTS_VARIABLE)
            .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
        launch.env.push((DEFAULTS_VARIABLE, defaults.into()));
        let settings = distrusting(files::read_jsonc(&system)?.unwrap_or_default(), setup);
        launch
            .files
            .push((NamedBy::Variable(SETTINGS_VARIABLE), Value::from(settings).to_string()));
    }
    Ok(launch)
}

fn system_settings() -> PathBuf {
    let usual = if cfg!(target_os = "macos") {
        "/Library/Application Support/QwenCode/settings.json"
    } else if cfg!(windows) {
        r"C:\ProgramData\qwen-code\settings.json"
    } else {
        "/etc/qwen-code/settings.json"
    };
    env_path(SETTINGS_VARIABLE).unwrap_or_else(|| usual.into())
}

/// Qwen trusts every folder until this setting is on. It then skips the project's rules, so those that forbid are added.
fn distrusting(mut system: Object, setup: &Setup) -> Object {
    object_at(object_at(&mut system, "security"), "folderTrust")
        .insert("enabled".to_owned(), true.into());
    let project = trusted_folders::settings_in(&setup.workspace().join(".qwen"));
    let permissions = object_at(&mut system, "permissions");
    for (key, older) in [("deny", &project["tools"]["exclude"]), ("ask", &Value::Null)] {
        let lists = [permissions.get(key).unwrap_or_default(), &project["permissions"][key], older];
        let rules: Vec<Value> = lists.into_iter().flat_map(items).cloned().collect();
        permissions.insert(key.to_owned(), rules.into());
    }
    system
}

/// It offers no "always" where a rule or a hook wants the question.
fn reason_to_ask(_: &Setup, request: &Request) -> Option<String> {
    let offers_always =
        request.options.iter().any(|option| option.kind == PermissionOptionKind::AllowAlways);
    (!offers_always).then(|| "a rule or hook in Qwen's settings asks".to_owned())
}

/// Each request's tokens come on a message chunk with no text.
fn read_update(update: &Value) -> Option<Aside> {
    let usage = &update["_meta"]["usage"];
    let is_empty = dialect::chunk(update, "agent_message_chunk")?.is_empty();
    (is_empty && usage.is_object()).then(|| Aside::Tokens(meter::tokens(usage)))
}

fn read_retry(line: &str) -> Option<Aside> {
    let record: Value = serde_json::from_str(line).ok()?;
    let event = &record["systemPayload"]["uiEvent"];
    let status = status_of(&event["status_code"]);
    // The error of a cancelled request can be recorded during the next turn.
    let is_failure = event["event.name"] == "qwen-code.api_error"
        && !string(&event["error_type"]).contains("Abort");
    (is_failure && is_retried(status))
        .then(|| Aside::Retry(status.unwrap_or(NO_REPLY), string(&event["error_message"])))
}
