//! Starts an ACP agent, and opens its session.

use std::path::PathBuf;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    ClientCapabilities, CloseSessionRequest, ElicitationCapabilities, ElicitationFormCapabilities,
    FileSystemCapabilities, Implementation, InitializeRequest, LoadSessionRequest,
    NewSessionRequest, ResumeSessionRequest, SetSessionConfigOptionRequest,
};
use semver::Version;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::Instant;

use super::decode::Decoder;
use super::flavor::{self, Launch, NamedBy};
use super::offers::ANNOUNCEMENT_WAIT;
use super::protocol::{self, PROTOCOL, VIBE_PROTOCOL};
use super::selectors::Selectors;
use super::sign_in::SignIn;
use super::vibe_rules::VibeRules;
use super::{Acp, dialect, errors, vibe, vibe_home};
use crate::agent::connection::{Connection, RpcError};
use crate::agent::locate::{self, Program};
use crate::agent::{Agent, Briefing, Resume, Setup};
use crate::config::Plugin;
use crate::error::{Code, Error, ErrorKind, Result};
use crate::event::{Event, Level};
use crate::files;
use crate::policy::Sandboxing;
use crate::process::Command;
use crate::process::sandbox::{self, Blocked, Restarts};

impl Acp {
    pub(super) async fn start(setup: Setup, resume: Option<Resume>) -> Result<Box<dyn Agent>> {
        let program = locate::find(&setup.config, &setup.provider).await?;
        let mut version = None;
        if flavor::of(setup.provider.plugin).needs_version {
            let bare = Program { path: program.path.clone(), args: Vec::new() };
            version = bare.version(&setup.config).await.as_deref().and_then(locate::version_in);
        }
        let mut restarts = Restarts::default();
        let opened = loop {
            match Self::open(&program, &setup, resume.clone(), version.clone()).await {
                Err(error) if restarts.is_due_for_agent(&error.message) => {}
                opened => break opened,
            }
        };
        match opened {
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
        version: Option<Version>,
    ) -> Result<Self> {
        let flavor = flavor::of(setup.provider.plugin);
        let launch = (flavor.launch)(setup, version.as_ref())?;
        let mut launch_files = None;
        let is_vibe = setup.provider.plugin == Plugin::Vibe;
        let vibe = is_vibe.then(|| {
            let rules = VibeRules::read(&setup.config);
            let settings = vibe::StartSettings::of(setup, &rules);
            (rules, settings)
        });
        let protocol = if is_vibe { &VIBE_PROTOCOL } else { &PROTOCOL };
        let connection = Connection::start(&setup.provider.name, setup, protocol, |wrapper| {
            let mut command = program.command(setup.workspace());
            // A named agent's `command` may have it already.
            if !program.args.iter().any(|one| flavor.protocol_arguments.contains(&one.as_str())) {
                command.args(flavor.protocol_arguments.first());
            }
            launch_files = apply(&launch, &mut command, setup)?;
            if let Some((_, settings)) = &vibe {
                settings.apply(&mut command, setup, wrapper);
                command.envs(vibe_home::stand_in(&setup.config)?.map(|home| ("VIBE_HOME", home)));
            }
            Ok(command)
        })?;
        let mut own_reading = (flavor.own_reading)(setup);
        own_reading.files.extend(launch.also_reads.iter().cloned());
        let briefing = Briefing::new(setup, &own_reading);
        let notices =
            launch.warning.iter().map(Event::warning).chain(briefing.warnings()).collect();
        let mut agent = Self {
            flavor,
            launch,
            version,
            uses_our_files: (flavor.needs_our_files)(setup),
            connection,
            _launch_files: launch_files,
            sign_in: SignIn::default(),
            decoder: Decoder::new(setup.workspace().to_owned(), flavor.dialect),
            setup: setup.clone(),
            session: String::new(),
            branched_from: None,
            capabilities: Value::Null,
            instructions_digest: None,
            has_had_a_turn: false,
            announces_by: Instant::now(),
            notices,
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
        agent.decoder.session = Some(agent.session.clone());
        if !agent.decoder.dialect.reports_true_mode {
            agent.decoder.selectors.mode.current = None;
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
        let files = FileSystemCapabilities::new()
            .read_text_file(self.uses_our_files)
            .write_text_file(self.uses_our_files);
        let forms = ElicitationCapabilities::new().form(ElicitationFormCapabilities::new());
        let request = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(ClientCapabilities::new().fs(files).elicitation(forms))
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
        if let Some(dialect) = dialect::of_agent(&about["agentInfo"]) {
            self.decoder = Decoder::new(self.setup.workspace().to_owned(), dialect);
        }
        self.sign_in = SignIn::new(&about["authMethods"], self.decoder.dialect.may_authenticate);
        Ok(())
    }

    /// The writable roots, if the agent takes them with a session.
    pub(super) fn extra_folders(&self) -> Vec<PathBuf> {
        if self.offers("additionalDirectories") {
            self.setup.policy.writable_roots.clone()
        } else {
            Vec::new()
        }
    }

    /// Like `errors::refused`, with what we know about signing this agent in.
    pub(super) fn refused(&self, refusal: RpcError, status: Option<u16>) -> Error {
        let error = errors::refused(&self.setup, refusal, status);
        let login = self.setup.login_hint();
        match &self.setup.model {
            _ if error.code != Code::SignedOut => error,
            Some(model) if self.is_vibe() && self.session.is_empty() => error.hint(format!(
                "{login}, and check that {model} is a model's alias in Vibe's config"
            )),
            _ if self.setup.driver().login.is_empty() && !self.sign_in.names.is_empty() => {
                error.hint(format!("{login}; it offers: {}", self.sign_in.names.join("; ")))
            }
            _ => error,
        }
    }

    async fn create(&mut self) -> Result<()> {
        let request = NewSessionRequest::new(self.setup.workspace())
            .additional_directories(self.extra_folders());
        let mut reply = self.call_signed_in(request.clone()).await?;
        if reply.is_err() && self.decoder.dialect.is_slow_to_be_ready {
            reply = protocol::call(&mut self.connection, request).await?;
        }
        let session = reply.map_err(|refusal| self.refused(refusal, None))?;
        let id = session["sessionId"].as_str().ok_or_else(|| {
            Error::failed(Code::BadReply, format!("{} named no session", self.setup.provider.name))
        })?;
        self.session = id.to_owned();
        self.decoder.selectors = Selectors::default();
        self.decoder.selectors.read(&session);
        if self.decoder.dialect.opens_signed_out && self.decoder.selectors.model.choices.is_empty()
        {
            let message = format!("{} has no model to use", self.setup.provider.name);
            return Err(Error::unavailable(Code::SignedOut, message).hint(self.setup.login_hint()));
        }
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
        let reply = if self.is_vibe() || self.offers("resume") {
            let request = ResumeSessionRequest::new(id.clone(), workspace);
            self.call_signed_in(request.additional_directories(self.extra_folders())).await?
        } else if self.capabilities["loadSession"] == true {
            let request = LoadSessionRequest::new(id.clone(), workspace);
            self.call_signed_in(request.additional_directories(self.extra_folders())).await?
        } else {
            return Ok(false);
        };
        let Ok(session) = reply else { return Ok(false) };
        self.decoder.selectors.read(&session);
        if self.is_vibe() {
            // The session has the mode that it was saved with, and only this reply tells its model.
            let request = SetSessionConfigOptionRequest::new(id.clone(), "mode", vibe::ASKING_MODE);
            let Ok(options) = protocol::call(&mut self.connection, request).await? else {
                return Ok(false);
            };
            self.decoder.selectors.read(&options);
            if self.setup.model.is_some()
                && self.setup.model != self.decoder.selectors.model.current
            {
                self.catch_up();
                self.decoder =
                    Decoder::new(self.setup.workspace().to_owned(), self.decoder.dialect);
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

/// Returns the folder with its files, which must last as long as the process.
fn apply(launch: &Launch, command: &mut Command, setup: &Setup) -> Result<Option<TempDir>> {
    command.args(&launch.args).envs(launch.env.iter().cloned());
    for (file, text) in launch.own_files.iter().filter(|(file, _)| !file.exists()) {
        files::write_for_user(file, text.as_bytes())?;
    }
    if launch.files.is_empty() {
        return Ok(None);
    }
    let folder = sandbox::private_folder(setup.sandbox_rules()?)?;
    for (named_by, text) in &launch.files {
        let (NamedBy::Variable(name) | NamedBy::Flag(_, name)) = named_by;
        let file = folder.path().join(name);
        files::write_atomic(&file, text.as_bytes())?;
        match named_by {
            NamedBy::Variable(variable) => command.env(variable, file),
            NamedBy::Flag(flag, _) => command.arg(flag).arg(file),
        };
    }
    Ok(Some(folder))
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
