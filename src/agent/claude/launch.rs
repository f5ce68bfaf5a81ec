//! Starts `claude` on its stream-json protocol.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::protocol::{self, PROTOCOL};
use super::replies::InitializeReply;
use super::report::TurnResult;
use super::tools::{COMMANDS, EDITS};
use crate::agent::connection::{Connection, Incoming};
use crate::agent::locate::Program;
use crate::agent::{Setup, guidance, json};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::files;
use crate::paths::env_path;
use crate::process::Command;

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json \
    --include-partial-messages --verbose --permission-prompt-tool stdio --thinking-display summarized";
/// These would leave the workspace, change the permission mode or start turns that nobody watches.
const WITHHELD_TOOLS: &str = "EnterWorktree,EnterPlanMode,CronCreate,ScheduleWakeup";
/// About the longest that a JavaScript timer can wait.
const GATE_TIMEOUT_SECONDS: u32 = 2_000_000;
const NOTES: [&str; 4] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];

/// The settings that Claude Code takes only at start.
#[derive(PartialEq)]
pub struct StartSettings {
    may_write: bool,
    writable_roots: Vec<PathBuf>,
    trusted: bool,
    instructions: Option<String>,
    ephemeral: bool,
}

impl StartSettings {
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

pub enum ThreadStart<'a> {
    New(&'a str),
    Resumed(&'a str),
}

pub struct Launched {
    pub connection: Connection,
    pub about: InitializeReply,
    pub warnings: Vec<Event>,
}

pub async fn start(
    program: &Program,
    setup: &Setup,
    thread: ThreadStart<'_>,
    schema: Option<&Value>,
) -> Result<Launched> {
    let failed = |cause| program.refused_to_start(&setup.config, &setup.provider, cause);
    let mut command = command(program, setup, &thread);
    let mut notes: &[&str] = &[];
    if !setup.config.trusted && !trusts_project(setup) {
        command.args(["--setting-sources", "user"]);
        notes = &NOTES;
    }
    let mut connection = match Connection::start("claude", command, setup, &PROTOCOL) {
        Ok(connection) => connection,
        Err(cause) => return Err(failed(cause).await),
    };
    let mut warnings = Vec::new();
    let mut request = json!({"hooks": turn_gate()});
    if let Some(text) = guidance::instructions(setup, notes, &mut warnings) {
        request["appendSystemPrompt"] = text.into();
    }
    if let Some(schema) = schema {
        request["jsonSchema"] = schema.clone();
    }
    let about: InitializeReply = match protocol::call(&mut connection, "initialize", request).await
    {
        Ok(about) => about,
        Err(mut cause) => {
            if let Some(result) = startup_result(&mut connection) {
                if matches!(thread, ThreadStart::Resumed(_)) {
                    return Err(Error::failed(Code::ThreadNotResumed, cause.message)
                        .hint("send the prompt again; a new thread gets the conversation"));
                }
                for reason in result.errors {
                    if !cause.message.contains(&reason) {
                        cause.message += &format!("; {reason}");
                    }
                }
            }
            return Err(failed(cause).await);
        }
    };
    if about.account().is_none() {
        let hint = format!("{}, or set ANTHROPIC_API_KEY", setup.login_hint());
        return Err(Error::unavailable(Code::SignedOut, "Claude Code is not signed in").hint(hint));
    }
    Ok(Launched { connection, about, warnings })
}

/// A hook that has Claude Code ask us before each turn. We answer only during one of ours, so a turn that it starts
/// by itself, as when a background command ends, waits until the user can see it.
fn turn_gate() -> Value {
    json!({"UserPromptSubmit": [{"hookCallbackIds": ["gate"], "timeout": GATE_TIMEOUT_SECONDS}]})
}

/// The `result` with which it says why it could not start.
fn startup_result(connection: &mut Connection) -> Option<TurnResult> {
    std::iter::from_fn(|| connection.next_ready()).find_map(|message| match message {
        Incoming::Notification { method, params } if method == "result" => {
            Some(json::parse(params).unwrap_or_default())
        }
        _ => None,
    })
}

fn command(program: &Program, setup: &Setup, thread: &ThreadStart) -> Command {
    let mut command = program.command(setup.workspace());
    command.args(FLAGS.split_whitespace()).env("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", "1");
    match thread {
        ThreadStart::New(id) => command.args(["--session-id", id]),
        // The snapshot would keep the instructions that the thread began with.
        ThreadStart::Resumed(id) => {
            command.args(["--resume", id, "--system-prompt-snapshot", "off"])
        }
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
