//! Starts an ACP agent, opens its session and keeps the session's settings in line with ours.

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    ClientCapabilities, CloseSessionRequest, ElicitationCapabilities, ElicitationFormCapabilities,
    Implementation, InitializeRequest, LoadSessionRequest, NewSessionRequest, ResumeSessionRequest,
    SetSessionConfigOptionRequest,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::decode::Decoder;
use super::offers::ANNOUNCEMENT_WAIT;
use super::protocol::{self, PROTOCOL, VIBE_PROTOCOL};
use super::selectors::{Selector, Selectors};
use super::vibe_rules::VibeRules;
use super::{Acp, errors, flavor, vibe, vibe_home};
use crate::agent::connection::Connection;
use crate::agent::locate::{self, Program};
use crate::agent::{Agent, Briefing, Resume, Setup};
use crate::config::Plugin;
use crate::error::{Code, Error, ErrorKind, Result};
use crate::event::{Event, Level};
use crate::policy::Sandboxing;
use crate::process::sandbox::Blocked;

impl Acp {
    pub(super) async fn start(setup: Setup, resume: Option<Resume>) -> Result<Box<dyn Agent>> {
        let program = locate::find(&setup.config, &setup.provider).await?;
        let warning = flavor::check_version(&setup, &program).await?;
        match Self::open(&program, &setup, resume, warning).await {
            Ok(agent) => Ok(Box::new(agent)),
            Err(error) if matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Usage) => {
                Err(error)
            }
            Err(cause) => {
                let error = program.refused_to_start(&setup.config, &setup.provider, cause).await;
                Err(with_sandbox_hint(error, &setup))
            }
        }
    }

    async fn open(
        program: &Program,
        setup: &Setup,
        resume: Option<Resume>,
        warning: Option<String>,
    ) -> Result<Self> {
        let is_vibe = setup.provider.plugin == Plugin::Vibe;
        let vibe = is_vibe.then(|| {
            let rules = VibeRules::read(&setup.config);
            let settings = vibe::StartSettings::of(setup, &rules);
            (rules, settings)
        });
        let protocol = if is_vibe { &VIBE_PROTOCOL } else { &PROTOCOL };
        let connection = Connection::start(&setup.provider.name, setup, protocol, |wrapper| {
            let mut command = program.command(setup.workspace());
            command.args(flavor::protocol_argument(setup, program));
            if let Some((_, settings)) = &vibe {
                settings.apply(&mut command, setup, wrapper);
                command.envs(vibe_home::stand_in(&setup.config)?.map(|home| ("VIBE_HOME", home)));
            }
            Ok(command)
        })?;
        let briefing = Briefing::new(setup, &flavor::own_reading(setup));
        let mut agent = Self {
            connection,
            decoder: Decoder::new(setup.workspace().to_owned()),
            setup: setup.clone(),
            session: String::new(),
            branched_from: None,
            capabilities: Value::Null,
            instructions_digest: None,
            has_had_a_turn: false,
            announces_by: Instant::now(),
            is_flawed: warning.is_some(),
            notices: warning.map(Event::warning).into_iter().chain(briefing.warnings()).collect(),
            briefing,
            needs_restart: false,
            vibe,
        };
        agent.initialize().await?;
        let resumed = match resume {
            _ if is_vibe && setup.ephemeral => false,
            Some(Resume::Thread(id)) => agent.resume(id).await?,
            Some(Resume::Branch { thread, mark }) if is_vibe => agent.branch(thread, &mark).await?,
            _ => false,
        };
        if resumed {
            agent.instructions_digest.clone_from(&setup.instructions_digest);
        } else {
            agent.create().await?;
        }
        agent.announces_by = Instant::now() + ANNOUNCEMENT_WAIT;
        agent.select_all(setup).await?;
        // What has come so far is about the past: a replay, and the totals of earlier turns.
        agent.catch_up();
        agent.decoder.meter.take();
        agent.decoder.last_prompt = None;
        agent.decoder.compacted = false;
        Ok(agent)
    }

    async fn initialize(&mut self) -> Result<()> {
        // With no capability for files or terminals, the agent reads, writes and runs commands itself.
        let forms = ElicitationCapabilities::new().form(ElicitationFormCapabilities::new());
        let request = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(ClientCapabilities::new().elicitation(forms))
            .client_info(Implementation::new("codexa", env!("CARGO_PKG_VERSION")));
        let reply = protocol::call(&mut self.connection, request).await?;
        let about = reply.map_err(|refusal| errors::refused(&self.setup, refusal, None))?;
        if about["protocolVersion"] != 1 {
            let name = &self.setup.provider.name;
            let version = &about["protocolVersion"];
            let message = format!("{name} speaks version {version} of ACP, and Codexa speaks 1");
            return Err(Error::failed(Code::ProtocolVersion, message));
        }
        self.capabilities = about["agentCapabilities"].clone();
        Ok(())
    }

    async fn create(&mut self) -> Result<()> {
        let reply =
            protocol::call(&mut self.connection, NewSessionRequest::new(self.setup.workspace()))
                .await?;
        let session = reply.map_err(|refusal| {
            let error = errors::refused(&self.setup, refusal, None);
            match &self.setup.model {
                Some(model) if self.is_vibe() && error.code == Code::SignedOut => {
                    error.hint(format!(
                        "{}, and check that {model} is a model's alias in Vibe's config",
                        self.setup.login_hint()
                    ))
                }
                _ => error,
            }
        })?;
        let id = session["sessionId"].as_str().ok_or_else(|| {
            Error::failed(Code::BadReply, format!("{} named no session", self.setup.provider.name))
        })?;
        self.session = id.to_owned();
        self.decoder.selectors = Selectors::default();
        self.decoder.selectors.read(&session);
        Ok(())
    }

    /// Only Vibe can fork a session at a message. `false` if it does not.
    async fn branch(&mut self, from: String, mark: &str) -> Result<bool> {
        let load = LoadSessionRequest::new(from.clone(), self.setup.workspace());
        if protocol::call(&mut self.connection, load).await?.is_err() {
            return Ok(false);
        }
        // Its fork of a compacted session keeps the earlier prompts, and loses their answers. The replay shows one.
        self.catch_up();
        let was_compacted = std::mem::take(&mut self.decoder.compacted);
        let workspace = self.setup.workspace().to_string_lossy();
        let params = json!({"sessionId": from, "cwd": workspace, "mcpServers": [], "_meta": {"messageId": mark}});
        let fork = if was_compacted {
            Value::Null
        } else {
            self.connection.call("session/fork", params).await?.unwrap_or_default()
        };
        // While it is open here, no other process can take it up.
        let _ =
            protocol::call(&mut self.connection, CloseSessionRequest::new(from.clone())).await?;
        let Some(id) = fork["sessionId"].as_str() else { return Ok(false) };
        let is_open = self.resume(id.to_owned()).await?;
        self.branched_from = is_open.then_some(from);
        Ok(is_open)
    }

    /// `false` if the session is gone, held by another process, or tied to another model.
    async fn resume(&mut self, id: String) -> Result<bool> {
        let workspace = self.setup.workspace();
        // Vibe can resume without a replay, though it does not say so.
        let reply = if self.is_vibe()
            || self.capabilities["sessionCapabilities"]["resume"].is_object()
        {
            protocol::call(&mut self.connection, ResumeSessionRequest::new(id.clone(), workspace))
                .await?
        } else if self.capabilities["loadSession"] == true {
            protocol::call(&mut self.connection, LoadSessionRequest::new(id.clone(), workspace))
                .await?
        } else {
            return Ok(false);
        };
        let Ok(session) = reply else { return Ok(false) };
        self.decoder.selectors.read(&session);
        if self.is_vibe() {
            // The session has the mode that it was saved with, and only this reply tells its model.
            let mode = flavor::mode(&self.setup);
            let request = SetSessionConfigOptionRequest::new(id.clone(), "mode", mode);
            let Ok(options) = protocol::call(&mut self.connection, request).await? else {
                return Ok(false);
            };
            self.decoder.selectors.read(&options);
            if self.setup.model.is_some()
                && self.setup.model != self.decoder.selectors.model.current
            {
                self.catch_up();
                self.decoder = Decoder::new(self.setup.workspace().to_owned());
                return Ok(false);
            }
        } else if self.setup.provider.plugin == Plugin::Antigravity
            && self.decoder.selectors.mode.current.is_none()
        {
            // Without its modes, we could not tell that it still asks.
            return Ok(false);
        }
        self.session = id;
        Ok(true)
    }

    /// Reads what arrived while the session opened, and keeps only the state and the warnings.
    fn catch_up(&mut self) {
        let is_warning =
            |event: &Event| matches!(event, Event::Notice { level: Level::Warning, .. });
        let events = self.read_backlog();
        self.notices.extend(events.into_iter().filter(is_warning));
        self.decoder.forget_turn();
    }

    /// Restates the mode, model and reasoning level. When nothing has changed, it sends nothing.
    pub(super) async fn select_all(&mut self, setup: &Setup) -> Result<()> {
        let name = &setup.provider.name;
        let mode = flavor::mode(setup);
        let modes = &self.decoder.selectors.mode;
        let mode = [mode, "default"].into_iter().find(|id| modes.ids().iter().any(|one| one == id));
        // An agent with modes of other names is kept in the one that it began in.
        let mode = mode.map(str::to_owned).or_else(|| modes.usual.clone());
        if self.is_vibe() && mode.as_deref() != Some(flavor::mode(setup)) {
            let message = format!("{name} does not offer its `ask` mode, which Codexa relies on");
            return Err(Error::unavailable(Code::CannotEnforce, message).hint(format!(
                "enable that agent in Vibe's config, or update with `{}`",
                setup.driver().install
            )));
        }
        self.select("mode", |options| &mut options.mode, mode.as_deref()).await?;
        if !self.is_vibe() {
            self.select("model", |options| &mut options.model, setup.model.as_deref()).await?;
            if self.decoder.selectors.reasoning.current.is_some() {
                let level = setup.reasoning.as_deref();
                return self.select("reasoning level", |all| &mut all.reasoning, level).await;
            }
        }
        // Given an alias that it does not know, Vibe takes its default model and says nothing.
        let models = &self.decoder.selectors.model;
        if let Some(model) = &setup.model
            && setup.model != models.current
        {
            return Err(not_offered(name, "model", model, models));
        }
        if setup.reasoning.is_some()
            && (!self.has_had_a_turn || setup.reasoning != self.setup.reasoning)
        {
            let notice =
                Event::warning(format!("{name} keeps the reasoning level of its own config"));
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
        Ok(())
    }

    /// A `value` of `None` goes back to the agent's own choice.
    async fn select(
        &mut self,
        what: &str,
        selector: fn(&mut Selectors) -> &mut Selector,
        value: Option<&str>,
    ) -> Result<()> {
        let offered = selector(&mut self.decoder.selectors);
        let wanted = value.map(str::to_owned).or_else(|| offered.usual.clone());
        let Some(wanted) = wanted.filter(|wanted| offered.current.as_ref() != Some(wanted)) else {
            return Ok(());
        };
        let Some(request) = offered.request(&self.session, &wanted) else {
            let name = &self.setup.provider.name;
            return match value {
                Some(value) => Err(not_offered(name, what, value, offered)),
                None => Ok(()),
            };
        };
        let reply = protocol::call(&mut self.connection, request).await?;
        let reply = reply.map_err(|refusal| errors::refused(&self.setup, refusal, None))?;
        selector(&mut self.decoder.selectors).current = Some(wanted);
        self.decoder.selectors.read(&reply);
        Ok(())
    }

    /// The protocol has no system prompt, so instructions go with the first prompt, and again when they change.
    pub(super) fn instructions_to_send(&mut self) -> Option<String> {
        if std::mem::take(&mut self.decoder.compacted) {
            self.instructions_digest = None;
        }
        let text = self.briefing.text_after(self.instructions_digest.as_deref(), &self.setup)?;
        self.instructions_digest = self.briefing.digest(&self.setup);
        let text = self.setup.without_attachments(&text);
        Some(format!("<instructions>\n{text}\n</instructions>"))
    }
}

/// An agent that we do not know may keep its state where the sandbox does not let it write.
fn with_sandbox_hint(error: Error, setup: &Setup) -> Error {
    let is_confined = setup.driver().sandboxing == Sandboxing::WholeProcess
        && !setup.protection().is_unconfined();
    let rules = setup.sandbox_rules().ok().filter(|_| is_confined);
    match rules.and_then(|rules| Blocked::find(&error.message, setup.workspace(), rules)) {
        Some(blocked) => error.hint(format!(
            "the sandbox stopped {}; list the agent's own folders as `state_folders` in its [[agents]] table",
            blocked.what()
        )),
        None => error,
    }
}

fn not_offered(name: &str, what: &str, value: &str, offered: &Selector) -> Error {
    let hint = match offered.ids().join(", ") {
        none if none.is_empty() => format!("it offers no choice; set the {what} in its own config"),
        ids => format!("it offers: {ids}"),
    };
    Error::usage(Code::NotOffered, format!("{name} has no {what} named {value}")).hint(hint)
}
