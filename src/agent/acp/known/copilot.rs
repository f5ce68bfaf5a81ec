//! GitHub Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{first_in, is_retried, would_run_untrusted};
use crate::agent::acp::dialect::{self, Aside, Dialect, UsageReport};
use crate::agent::acp::errors::{NO_REPLY, status_of};
use crate::agent::acp::flavor::{ANY, ExtraFolders, Flavor, Launch, ModelChoice, OwnMode};
use crate::agent::acp::journal::Journal;
use crate::agent::json::{items, string};
use crate::agent::{Driver, OwnReading, Setup};
use crate::config::Config;
use crate::error::Result;
use crate::event::Event;
use crate::files;
use crate::paths::Paths;

pub static FLAVOR: Flavor = Flavor {
    driver: Driver {
        label: "Copilot CLI",
        program: "copilot",
        program_variables: &["COPILOT_EXECUTABLE"],
        install: "npm install -g @github/copilot",
        login: "copilot login",
        interface: "copilot",
        trusts_project,
        guarantees_suggest: true,
        ..ANY.driver
    },
    protocol_arguments: &["--acp"],
    launch: |setup, _| launch(setup),
    mode: |_| OwnMode::Preferred("https://agentclientprotocol.com/protocol/session-modes#agent"),
    // With the user's own model server, it lists none.
    models: ModelChoice::AtStart,
    model_variable: "COPILOT_MODEL",
    // It asks about each. Its `--add-dir` would also load that folder's skills and agents as trusted.
    extra_folders: ExtraFolders::Reached,
    own_reading: |setup| {
        let names = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"];
        OwnReading::in_project(setup, &names)
    },
    dialect: &DIALECT,
    ..ANY
};

pub static DIALECT: Dialect = Dialect {
    read_update,
    usage: UsageReport::Session,
    journals: &[
        Journal {
            find: |paths, session| {
                Some(paths.copilot_home().join("session-state").join(session).join("events.jsonl"))
            },
            read: |line, _| read_event(line),
        },
        Journal { find: find_log, read: |line, _| read_retry(line) },
    ],
    stops_at_denial: true,
    may_authenticate: false,
    ..dialect::STANDARD
};

/// Other processes may have begun logs since ours did.
const LOGS_SEARCHED: usize = 16;

fn trusts_project(config: &Config) -> bool {
    let saved = files::read_jsonc(&config.paths.copilot_home().join("config.json"));
    let saved: Value = saved.ok().flatten().unwrap_or_default();
    let folders = items(&saved["trustedFolders"]).chain(items(&saved["trusted_folders"]));
    let mut folders = folders.filter_map(|folder| Path::new(folder.as_str()?).canonicalize().ok());
    folders.any(|folder| config.original_workspace().starts_with(folder))
}

fn launch(setup: &Setup) -> Result<Launch> {
    // Over the protocol it runs these hooks in any folder, and nothing turns that off.
    let hooks = |folder: &&Path| first_in(&folder.join(".github/hooks"));
    if !setup.trusts_project()
        && let Some(hook) = setup.config.project_folders().iter().find_map(hooks)
    {
        return Err(would_run_untrusted(setup, &hook));
    }
    let mut args = Vec::new();
    args.extend(setup.model.iter().map(|model| format!("--model={model}").into()));
    args.extend(setup.reasoning.iter().map(|level| format!("--reasoning-effort={level}").into()));
    if !setup.policy.may_write() {
        args.push("--available-tools=view,grep,glob".into());
    }
    // With this on, it would ask us nothing, and trust the project.
    let env = vec![("COPILOT_ALLOW_ALL", "false".into())];
    Ok(Launch { args, env, ..Launch::default() })
}

/// Each of its notices is one chunk of the answer, while a model's text comes a token or so at a time.
fn read_update(update: &Value) -> Option<Aside> {
    let text = dialect::chunk(update, "agent_message_chunk")?;
    let (level, words) = text.split_once(": ").filter(|(_, words)| !words.is_empty())?;
    // It names each file that it creates, each refusal, and each tool that suggest mode has taken away.
    let is_known_to_the_user = Path::new(words).is_absolute()
        || words == "Operation cancelled by user"
        || words.starts_with("Disabled tools: ");
    match level {
        // A server that streams whole lines has passed this one on.
        "Info" | "Warning" if words.contains('\n') => None,
        "Info" if is_known_to_the_user => Some(Aside::Nothing),
        "Info" if words.ends_with("Retrying...") => Some(Aside::Restarting),
        "Info" => Some(Aside::Notice(Event::info(words))),
        "Warning" => Some(Aside::Notice(Event::warning(words))),
        "Error" => Some(Aside::PossibleFailure(text.to_owned())),
        _ => None,
    }
}

fn read_event(line: &str) -> Option<Aside> {
    let event: Value = serde_json::from_str(line).ok()?;
    let data = &event["data"];
    match event["type"].as_str()? {
        "session.error" => {
            Some(Aside::Failed(status_of(&data["statusCode"]), string(&data["message"])))
        }
        "assistant.message" => Some(Aside::Answered(string(&data["content"]))),
        _ => None,
    }
}

/// A process has a log of its own, whose name begins with the time.
fn find_log(paths: &Paths, session: &str) -> Option<PathBuf> {
    let listed = std::fs::read_dir(paths.copilot_home().join("logs")).ok()?;
    let mut logs: Vec<PathBuf> = listed.flatten().map(|entry| entry.path()).collect();
    logs.sort();
    let is_ours = |log: &PathBuf| {
        log.is_file()
            && files::read_text(log).ok().flatten().is_some_and(|log| log.contains(session))
    };
    logs.into_iter().rev().take(LOGS_SEARCHED).find(is_ours)
}

fn read_retry(line: &str) -> Option<Aside> {
    let (_, details) = line.split_once("Model provider request failed ")?;
    let details: Value = serde_json::from_str(details).ok()?;
    let status = status_of(&details["http_status"]);
    let cause = match status {
        Some(status) => format!("HTTP {status}"),
        None => string(&details["failure_kind"]),
    };
    is_retried(status).then(|| Aside::Retry(status.unwrap_or(NO_REPLY), cause))
}
