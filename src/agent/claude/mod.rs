//! Claude Code: one long-lived `claude -p` process on stream-json, with its permission requests answered by us.

mod decode;
mod hooks;
mod launch;
mod messages;
mod offers;
mod permission;
mod plan;
mod prompts;
mod protocol;
mod replies;
mod report;
pub(super) mod settings;
#[cfg(test)]
mod tests;
mod tools;
mod turn;

use async_trait::async_trait;
use serde_json::{Value, json};
use uuid::Uuid;

use self::decode::Decoder;
use self::launch::{StartSettings, ThreadStart};
use self::replies::{InitializeReply, SetModelReply, SettingsReply};
use super::connection::Connection;
use super::locate::{self, Program};
use super::{
    Agent, AgentCommand, Briefing, Driver, Fit, Input, Link, McpServer, Resume, RunningCommands,
    Setup,
};
use crate::config::Model;
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::paths::env_text;
use crate::policy::Sandboxing;

const SERVER_WAIT_VARIABLE: &str = "CLAUDE_CODE_MCP_STARTUP_WAIT_MS";
const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";

pub static DRIVER: Driver = Driver {
    label: "Claude Code",
    program: "claude",
    program_variables: &["CLAUDE_EXECUTABLE"],
    install: "npm install -g @anthropic-ai/claude-code",
    login: "claude auth login",
    logout: "claude auth logout",
    interface: "claude",
    sandboxing: Sandboxing::Wrapper,
    wrapper_caller: Some(settings::wrapper_caller),
    trusts_project: settings::trusts_project,
    guarantees_suggest: true,
    keeps_threads: true,
    steers: true,
    start: |setup, resume| Box::pin(Claude::start(setup, resume)),
};

struct Claude {
    program: Program,
    connection: Connection,
    started_with: StartSettings,
    about: InitializeReply,
    briefing: Briefing,
    /// For the next turn to report.
    warnings: Vec<Event>,
    decoder: Decoder,
    thread: String,
    /// A thread exists only from its first prompt.
    has_history: bool,
    began_as: Option<Resume>,
    /// What the process runs under now.
    setup: Setup,
    /// The model in the user's own settings, which a reset over the protocol would ignore.
    usual_model: Option<String>,
    ask_rules: Vec<String>,
    /// The user has said how long Claude Code waits for its MCP servers.
    has_own_server_wait: bool,
    /// This process has had its time to start them.
    has_waited_for_servers: bool,
    schema: Option<Value>,
    needs_restart: bool,
}

impl Claude {
    async fn start(setup: Setup, resume: Option<Resume>) -> Result<Box<dyn Agent>> {
        let program = locate::find(&setup.config, &setup.provider).await?;
        // Anything but a UUID would be taken as a session's name.
        let is_usable = |earlier: &Resume| {
            let (Resume::Thread(id) | Resume::Branch { thread: id, .. }) = earlier;
            !setup.ephemeral && Uuid::parse_str(id).is_ok()
        };
        let mut resume = resume.filter(is_usable);
        let fresh = Uuid::new_v4().to_string();
        let launched = loop {
            let thread = ThreadStart::of(&fresh, resume.as_ref());
            match launch::start(&program, &setup, thread, None).await {
                Err(error) if error.code == Code::ThreadNotResumed => resume = None,
                launched => break launched?,
            }
        };
        let mut claude = Self {
            program,
            connection: launched.connection,
            started_with: launched.settings,
            about: launched.about,
            briefing: launched.briefing,
            warnings: launched.warnings,
            decoder: Decoder::new(setup.workspace().to_owned()),
            has_history: matches!(resume, Some(Resume::Thread(_))),
            thread: match &resume {
                Some(Resume::Thread(id)) => id.clone(),
                _ => fresh,
            },
            began_as: resume.clone(),
            setup,
            usual_model: None,
            ask_rules: Vec::new(),
            has_own_server_wait: env_text(SERVER_WAIT_VARIABLE).is_some(),
            has_waited_for_servers: false,
            schema: None,
            needs_restart: false,
        };
        claude.read_settings().await?;
        Ok(Box::new(claude))
    }

    /// Learns the model and the rules in use, and warns if Claude Code has ignored the reasoning level.
    async fn read_settings(&mut self) -> Result<()> {
        let reply = protocol::call(&mut self.connection, "get_settings", json!({})).await;
        // An older version has no such request, and a dead process shows at the next one.
        let Ok(SettingsReply { mut effective, applied }) = reply else { return Ok(()) };
        if let Some(wrapper) = self.connection.confinement.wrapper_path()
            && effective.env.get(settings::PREFIX_VARIABLE).is_some_and(|used| wrapper != used)
        {
            let message = format!(
                "Claude Code's managed settings fix {}, so Codexa cannot confine its commands",
                settings::PREFIX_VARIABLE
            );
            return Err(Error::unavailable(Code::CannotEnforce, message)
                .hint("choose another provider, or rely on that prefix with `--sandbox danger-full-access`"));
        }
        self.has_own_server_wait |= effective.env.contains_key(SERVER_WAIT_VARIABLE);
        self.ask_rules = effective.permissions.ask;
        self.decoder.deny_rules = effective.permissions.deny;
        let hidden = &self.setup.sandbox_rules()?.hidden;
        self.decoder.our_rules = hidden.iter().map(|path| settings::denied_read(path)).collect();
        let variable = effective.env.remove(MODEL_VARIABLE).or_else(|| env_text(MODEL_VARIABLE));
        self.usual_model = variable.or(effective.model);
        let Some(applied) = applied else { return Ok(()) };
        self.decoder.model = applied.model;
        if let Some(level) = &self.setup.reasoning
            && applied.effort != self.setup.reasoning
        {
            let used = applied.effort.as_deref().unwrap_or("no level");
            let text =
                format!("claude does not take reasoning level {level} here, and uses {used}");
            self.warnings.push(Event::warning(text));
        }
        Ok(())
    }

    /// Applies the settings of this turn. When nothing has changed, it sends nothing.
    async fn prepare(&mut self, setup: &Setup, schema: Option<Value>) -> Result<()> {
        // A schema is taken only at start, and a thread with no transcript cannot outlive its process.
        if schema != self.schema && !(setup.ephemeral && self.has_history) {
            self.restart(setup, schema).await?;
        }
        let model_changed = setup.model != self.setup.model;
        let reasoning_changed = setup.reasoning != self.setup.reasoning;
        if model_changed {
            let request = json!({"model": setup.model.as_ref().or(self.usual_model.as_ref())});
            let reply: SetModelReply =
                protocol::call(&mut self.connection, "set_model", request).await?;
            self.decoder.model = reply.model;
            self.setup.model.clone_from(&setup.model);
        }
        if reasoning_changed {
            let request = json!({"settings": {"effortLevel": setup.reasoning}});
            protocol::call::<Value>(&mut self.connection, "apply_flag_settings", request).await?;
        }
        self.setup = setup.clone();
        if model_changed || reasoning_changed {
            self.read_settings().await?;
        }
        Ok(())
    }

    /// We wait in its place, because during its own wait it takes no interrupt.
    async fn wait_for_servers(&mut self) {
        if !self.has_waited_for_servers && !self.has_own_server_wait {
            // An older version has no such request, and a dead process shows at the next one.
            let _ = offers::servers(&mut self.connection).await;
            self.has_waited_for_servers = true;
        }
    }

    async fn restart(&mut self, setup: &Setup, schema: Option<Value>) -> Result<()> {
        self.needs_restart = true;
        self.drop_held_turn();
        self.connection.request("end_session", json!({}));
        self.connection.wait_for_exit().await;
        let id = &self.thread;
        let thread = if self.has_history {
            ThreadStart::Resumed(id)
        } else {
            ThreadStart::of(id, self.began_as.as_ref())
        };
        let launched = launch::start(&self.program, setup, thread, schema.as_ref()).await?;
        self.connection = launched.connection;
        self.started_with = launched.settings;
        self.about = launched.about;
        self.briefing = launched.briefing;
        self.warnings = launched.warnings;
        self.setup = setup.clone();
        self.schema = schema;
        self.has_waited_for_servers = false;
        self.needs_restart = false;
        Ok(())
    }

    /// A turn that waits for our hook would run as soon as the connection closes.
    fn drop_held_turn(&mut self) {
        self.connection.request("interrupt", json!({"cancel_queued": true}));
    }
}

/// The schema as Claude Code takes it: only for an object, and with no `$schema`.
fn native_schema(schema: Option<Value>) -> Option<Value> {
    let mut schema = schema.filter(|schema| schema["type"] == "object")?;
    schema.as_object_mut()?.remove("$schema");
    Some(schema)
}

#[async_trait]
impl Agent for Claude {
    fn thread(&self) -> String {
        self.thread.clone()
    }

    fn mark(&self) -> Option<String> {
        self.decoder.last_message.clone()
    }

    fn branched_from(&self) -> Option<String> {
        match &self.began_as {
            Some(Resume::Branch { thread, .. }) => Some(thread.clone()),
            _ => None,
        }
    }

    fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    fn running_commands(&self) -> Option<RunningCommands> {
        Some(self.connection.commands.clone())
    }

    fn model(&self) -> Option<String> {
        self.decoder.model.clone().or_else(|| self.setup.model.clone())
    }

    fn account(&self) -> String {
        self.about.account().unwrap_or_default()
    }

    fn takes_images(&self) -> bool {
        true
    }

    fn context_window(&self) -> Option<u64> {
        self.decoder.context_window
    }

    fn fit(&mut self, setup: &Setup) -> Fit {
        let is_usable = !self.needs_restart && self.connection.is_open();
        let is_confined = self.connection.confinement.fits(setup);
        if is_usable && is_confined && StartSettings::of(setup) == self.started_with {
            Fit::Live
        } else {
            Fit::Restart
        }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        let prepared = self.prepare(setup, native_schema(input.schema.clone()));
        let Some(prepared) = link.cancel.run_until_cancelled(prepared).await else {
            self.needs_restart = true;
            return Err(Error::cancelled());
        };
        prepared?;
        for warning in std::mem::take(&mut self.warnings) {
            link.out.emit(warning).await;
        }
        link.cancel
            .run_until_cancelled(self.wait_for_servers())
            .await
            .ok_or_else(Error::cancelled)?;
        let _reports = self.connection.confinement.begin_turn(setup, &link.out)?;
        self.decoder.shows_command_output = input.command.is_some();
        let ended = self.converse(&input, link).await;
        self.decoder.shows_command_output = false;
        ended
    }

    async fn compact(&mut self, setup: &Setup, link: Link) -> Result<bool> {
        if !self.has_history {
            return Ok(false);
        }
        // A turn that it was holding back runs first.
        self.setup = setup.clone();
        let _reports = self.connection.confinement.begin_turn(setup, &link.out)?;
        self.converse(&Input::of_command("/compact"), link).await?;
        Ok(true)
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        Ok(self.about.models())
    }

    async fn tools(&mut self) -> Result<Vec<String>> {
        if self.decoder.tools.is_none() {
            // Only the start of a turn lists them, and this one runs with no model.
            self.converse(&Input::of_command("/usage"), Link::new().0).await?;
        }
        Ok(self.decoder.tools.clone().unwrap_or_default())
    }

    async fn commands(&mut self) -> Result<Vec<AgentCommand>> {
        // The prompts of MCP servers come once those have started. An older version has no such request.
        let _ = offers::servers(&mut self.connection).await;
        let latest =
            self.connection.waiting_notifications().filter_map(offers::changed_commands).last();
        Ok(offers::commands(latest.unwrap_or(&self.about.commands)))
    }

    async fn mcp_servers(&mut self, _setup: &Setup) -> Result<Option<Vec<McpServer>>> {
        offers::servers(&mut self.connection).await.map(Some)
    }

    async fn close(mut self: Box<Self>) {
        self.drop_held_turn();
        self.connection.close().await;
    }
}
