//! Starts `claude` on its stream-json protocol.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::protocol::{self, PROTOCOL};
use super::replies::InitializeReply;
use super::report::TurnResult;
use super::{hooks, offers, settings};
use crate::agent::connection::{Connection, Incoming};
use crate::agent::locate::Program;
use crate::agent::{Briefing, Resume, Setup, json};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::process::Command;

const FLAGS: &str = "-p --input-format stream-json --output-format stream-json \
    --include-partial-messages --verbose --permission-prompt-tool stdio --thinking-display summarized";
/// These would leave the workspace, change the permission mode or start turns that nobody watches.
const WITHHELD_TOOLS: &str = "EnterWorktree,EnterPlanMode,CronCreate,ScheduleWakeup";

/// The settings that Claude Code takes only at start.
#[derive(PartialEq)]
pub struct StartSettings {
    may_write: bool,
    writable_roots: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    trusted: bool,
    project_settings: Vec<Option<String>>,
    instructions: Option<String>,
    ephemeral: bool,
}

impl StartSettings {
    pub fn of(setup: &Setup) -> Self {
        Self {
            may_write: setup.policy.may_write(),
            writable_roots: setup.policy.writable_roots.clone(),
            hidden: setup.sandbox_rules().map(|rules| rules.hidden.clone()).unwrap_or_default(),
            trusted: setup.config.trusted,
            project_settings: settings::of_project(&setup.config),
            instructions: setup.instructions.clone(),
            ephemeral: setup.ephemeral,
        }
    }
}

pub enum ThreadStart<'a> {
    New(&'a str),
    Resumed(&'a str),
    Branch { id: &'a str, from: &'a str, mark: &'a str },
}

impl<'a> ThreadStart<'a> {
    /// `fresh` is the id for a thread that is new.
    pub fn of(fresh: &'a str, earlier: Option<&'a Resume>) -> Self {
        match earlier {
            None => Self::New(fresh),
            Some(Resume::Thread(id)) => Self::Resumed(id),
            Some(Resume::Branch { thread, mark }) => Self::Branch { id: fresh, from: thread, mark },
        }
    }
}

pub struct Launched {
    pub connection: Connection,
    pub settings: StartSettings,
    pub about: InitializeReply,
    pub briefing: Briefing,
    pub warnings: Vec<Event>,
}

pub async fn start(
    program: &Program,
    setup: &Setup,
    thread: ThreadStart<'_>,
    schema: Option<&Value>,
) -> Result<Launched> {
    let failed = |cause| program.refused_to_start(&setup.config, &setup.provider, cause);
    let start_settings = StartSettings::of(setup);
    let loads_project = settings::loads_project(&setup.config);
    let mut warnings = Vec::new();
    let started = Connection::start("claude", setup, &PROTOCOL, |wrapper| {
        let mut command = command(program, setup, &thread);
        if !loads_project {
            command.args(["--setting-sources", "user"]);
        }
        command.envs(wrapper.map(|path| (settings::PREFIX_VARIABLE, path)));
        command.arg("--settings").arg(settings::ours(setup, wrapper, &mut warnings)?.to_string());
        Ok(command)
    });
    let mut connection = match started {
        Ok(connection) => connection,
        Err(cause) if cause.code == Code::CannotStart => return Err(failed(cause).await),
        Err(cause) => return Err(cause),
    };
    let briefing = offers::briefing(&mut connection, setup, loads_project).await;
    warnings.extend(briefing.warnings());
    let mut request = json!({"hooks": hooks::registered()});
    if let Some(text) = briefing.text(setup) {
        request["appendSystemPrompt"] = text.into();
    }
    if let Some(schema) = schema {
        request["jsonSchema"] = schema.clone();
    }
    let about: InitializeReply = match protocol::call(&mut connection, "initialize", request).await
    {
        Ok(about) => about,
        Err(mut cause) => {
            let result = startup_result(&mut connection);
            // An older version does not know the flags of a branch, and gives no result.
            let is_about_thread = match thread {
                ThreadStart::New(_) => false,
                ThreadStart::Resumed(_) => result.is_some(),
                ThreadStart::Branch { .. } => true,
            };
            if is_about_thread {
                return Err(Error::failed(Code::ThreadNotResumed, cause.message)
                    .hint("send the prompt again; a new thread gets the conversation"));
            }
            if let Some(result) = result {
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
    Ok(Launched { connection, settings: start_settings, about, briefing, warnings })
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
        ThreadStart::Branch { id, from, mark } => command
            .args(["--resume", from, "--system-prompt-snapshot", "off", "--fork-session"])
            .args(["--session-id", id, &format!("--resume-session-at={mark}")]),
    };
    if setup.policy.may_write() {
        // In this mode, whatever the user's rules do not allow comes to us.
        command.args(["--permission-mode", "default", "--disallowedTools", WITHHELD_TOOLS]);
    } else {
        command.args(["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"]);
        command.arg("--strict-mcp-config");
    }
    // The wrapper tells hooks and Claude Code's own sandbox by these, so only Claude Code may set them.
    command.env_remove("CLAUDE_PROJECT_DIR").env_remove("SANDBOX_RUNTIME");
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
