//! Starts `claude` on its stream-json protocol, and sends it control requests.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use uuid::Uuid;

use super::tools::{COMMANDS, EDITS};
use crate::agent::Setup;
use crate::agent::hosted::{guidance, items, login_hint, string};
use crate::agent::locate::Program;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::files;
use crate::paths::env_path;
use crate::process::{Command, JsonLines};

const PROTOCOL: &str = "-p --input-format stream-json --output-format stream-json \
    --include-partial-messages --verbose --permission-prompt-tool stdio --thinking-display summarized";
/// These would leave the workspace, change the permission mode or start turns that nobody watches.
const WITHHELD_TOOLS: &str = "EnterWorktree,EnterPlanMode,CronCreate,ScheduleWakeup";
const GRACE: Duration = Duration::from_secs(2);
const NOTES: [&str; 4] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];

/// The settings that Claude Code takes only at start.
#[derive(PartialEq)]
pub struct Fixed {
    may_write: bool,
    writable_roots: Vec<PathBuf>,
    trusted: bool,
    instructions: Option<String>,
    ephemeral: bool,
}

impl Fixed {
    pub fn of(setup: &Setup) -> Self {
        Self {
            may_write: setup.policy.may_write(),
            writable_roots: setup.policy.writable_roots.clone(),
            trusted: setup.config.trusted,
            instructions: setup.instructions.clone(),
            ephemeral: setup.ephemeral,
        }
    }
}

pub struct Process {
    pub lines: JsonLines,
    /// The reply to `initialize`, with the models and the account.
    pub about: Value,
    /// For the first turn to report.
    pub warnings: Vec<Event>,
    /// What arrived while a control request waited for its reply.
    backlog: VecDeque<Value>,
}

pub enum Thread<'a> {
    New(&'a str),
    Resumed(&'a str),
}

impl Process {
    pub async fn start(
        program: &Program,
        setup: &Setup,
        thread: Thread<'_>,
        schema: Option<&Value>,
    ) -> Result<Self> {
        let trusted = setup.config.trusted || trusts_project(setup);
        let mut command = command(program, setup, &thread, trusted);
        let lines = JsonLines::spawn("claude", &mut command);
        let lines = match lines {
            Ok(lines) => lines,
            Err(cause) => return Err(refusal(program, setup, cause).await),
        };
        let mut process =
            Self { lines, about: Value::Null, warnings: Vec::new(), backlog: VecDeque::new() };
        let mut request = json!({"subtype": "initialize"});
        let notes = if trusted { &[][..] } else { &NOTES };
        if let Some(text) = guidance::instructions(setup, notes, &mut process.warnings) {
            request["appendSystemPrompt"] = text.into();
        }
        if let Some(schema) = schema {
            request["jsonSchema"] = schema.clone();
        }
        process.about = match process.control(request).await {
            Ok(about) => about,
            Err(cause) => return Err(process.failure(program, setup, &thread, cause).await),
        };
        if process.account().is_none() {
            let hint = format!("{}, or set ANTHROPIC_API_KEY", login_hint(setup));
            return Err(
                Error::unavailable(Code::SignedOut, "Claude Code is not signed in").hint(hint)
            );
        }
        Ok(process)
    }

    async fn failure(
        &mut self,
        program: &Program,
        setup: &Setup,
        thread: &Thread<'_>,
        mut cause: Error,
    ) -> Error {
        if let Some(result) = self.backlog.iter().find(|message| message["type"] == "result") {
            if matches!(thread, Thread::Resumed(_)) {
                return Error::failed(Code::ThreadNotResumed, cause.message)
                    .hint("send the prompt again; a new thread gets the conversation");
            }
            let reasons = items(&result["errors"]).map(string);
            for reason in reasons.filter(|why| !cause.message.contains(why)).collect::<Vec<_>>() {
                cause.message += &format!("; {reason}");
            }
        }
        refusal(program, setup, cause).await
    }

    /// `None` when it is signed out.
    pub fn account(&self) -> Option<String> {
        let account = &self.about["account"];
        let field = |name| account[name].as_str().filter(|value| *value != "none");
        let cloud = field("apiProvider").filter(|provider| *provider != "firstParty");
        let key = || field("apiKeySource").map(|source| format!("API key from {source}"));
        let plan = || field("subscriptionType").map(|plan| format!("subscription ({plan})"));
        let token = || field("tokenSource").map(|source| format!("token from {source}"));
        let unstated = || (account["tokenSource"] != "none").then(|| "signed in".to_owned());
        cloud.map(str::to_owned).or_else(key).or_else(plan).or_else(token).or_else(unstated)
    }

    pub async fn next(&mut self) -> Result<Value> {
        match self.backlog.pop_front() {
            Some(message) => Ok(message),
            None => self.lines.next().await,
        }
    }

    /// Sends a control request without waiting, and returns its id.
    pub fn send_control(&self, request: Value) -> String {
        let id = Uuid::new_v4().to_string();
        self.lines.send(json!({"type": "control_request", "request_id": id, "request": request}));
        id
    }

    pub async fn control(&mut self, request: Value) -> Result<Value> {
        let id = self.send_control(request);
        loop {
            let message = self.lines.next().await?;
            let reply = &message["response"];
            if message["type"] != "control_response" || reply["request_id"] != id {
                self.backlog.push_back(message);
            } else if reply["subtype"] == "error" {
                let message = format!("claude refused a setting: {}", string(&reply["error"]));
                return Err(Error::failed(Code::ModelError, message)
                    .hint("`codexa models` lists the models and their reasoning levels"));
            } else {
                return Ok(reply["response"].clone());
            }
        }
    }

    /// Answers one of its requests.
    pub fn reply(&self, id: Value, reply: std::result::Result<Value, &str>) {
        let response = match reply {
            Ok(reply) => json!({"subtype": "success", "request_id": id, "response": reply}),
            Err(error) => json!({"subtype": "error", "request_id": id, "error": error}),
        };
        self.lines.send(json!({"type": "control_response", "response": response}));
    }

    /// Has it exit, so that another process can take up its thread.
    pub async fn end(&mut self) {
        self.send_control(json!({"subtype": "end_session"}));
        let drained = async { while self.lines.next().await.is_ok() {} };
        let _ = tokio::time::timeout(GRACE, drained).await;
    }

    /// With its stdin closed, it saves the transcript and ends its background commands.
    pub async fn stop(self) {
        self.lines.stop(GRACE).await;
    }
}

async fn refusal(program: &Program, setup: &Setup, cause: Error) -> Error {
    program.refused_to_start(&setup.config, &setup.provider, cause).await
}

fn command(program: &Program, setup: &Setup, thread: &Thread, trusted: bool) -> Command {
    let mut command = program.command(setup.workspace());
    setup.withhold_env(&mut command);
    command.args(PROTOCOL.split_whitespace()).env("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
    match thread {
        Thread::New(id) => command.args(["--session-id", id]),
        // The snapshot would keep the instructions that the thread began with.
        Thread::Resumed(id) => command.args(["--resume", id, "--system-prompt-snapshot", "off"]),
    };
    let settings = if setup.policy.may_write() {
        command.args(["--permission-mode", "acceptEdits", "--disallowedTools", WITHHELD_TOOLS]);
        // An ask rule beats the user's allow rules, so every command and edit comes to us.
        let asked: Vec<&str> = COMMANDS.into_iter().chain(EDITS).collect();
        json!({"permissions": {"ask": asked}})
    } else {
        command.args(["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"]);
        command.arg("--strict-mcp-config");
        json!({"disableAllHooks": true, "autoMemoryEnabled": false})
    };
    command.arg("--settings").arg(settings.to_string());
    if !trusted {
        command.args(["--setting-sources", "user"]);
    }
    if setup.ephemeral {
        command.arg("--no-session-persistence");
    }
    for root in setup.policy.writable_roots.iter().filter(|root| root.is_dir()) {
        command.arg("--add-dir").arg(root);
    }
    command.args(setup.model.iter().map(|model| format!("--model={model}")));
    command.args(setup.reasoning.iter().map(|level| format!("--effort={level}")));
    command
}

/// Whether the user accepted Claude Code's own trust dialog in this project.
fn trusts_project(setup: &Setup) -> bool {
    let folder = env_path("CLAUDE_CONFIG_DIR").unwrap_or_else(|| setup.config.paths.home.clone());
    let state: Value =
        files::read_json(&folder.join(".claude.json")).ok().flatten().unwrap_or_default();
    setup.config.project_folders().iter().any(|folder| {
        let key = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        state["projects"][key]["hasTrustDialogAccepted"] == true
    })
}
