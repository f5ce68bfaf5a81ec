//! Every agent behind one trait. Adding an agent is one folder and one row in `driver`, or one row in `acp::known`.

mod acp;
mod background;
mod briefing;
mod claude;
pub mod codex;
mod confinement;
mod connection;
mod consent;
mod form;
mod inbox;
pub mod interface;
mod json;
mod link;
mod local;
pub mod locate;
mod mcp;
mod offers;
mod prose;
mod protection;
mod question;
#[cfg(test)]
mod recordings;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::BoxFuture;

pub use self::background::RunningCommands;
pub use self::briefing::{Briefing, Handling, OwnReading};
pub use self::claude::settings::{BashRule, bash_rule_for};
pub use self::confinement::site;
pub use self::json::items;
pub use self::link::{Link, Outlet, Signal};
pub use self::offers::{AgentCommand, McpServer, ServerState};
pub use self::question::{Choices, Question};
use crate::config::{Choice, Config, Model, Plugin, Provider, keys};
use crate::error::{Code, Error, Result};
use crate::event::PastTurn;
use crate::policy::{Mode, Policy, RequestedPolicy, Sandboxing, deny_also};
use crate::process;
use crate::process::sandbox::{self, Caller, SandboxRules};

/// Vibe takes seconds to start on a slow machine, and MCP servers add theirs.
const START_TIMEOUT: Duration = Duration::from_secs(90);

pub fn driver(plugin: Plugin) -> &'static Driver {
    match plugin {
        Plugin::Codex => &codex::DRIVER,
        Plugin::Claude => &claude::DRIVER,
        Plugin::Local => &local::DRIVER,
        speaks_acp => &acp::flavor::of(speaks_acp).driver,
    }
}

pub type Starting = BoxFuture<'static, Result<Box<dyn Agent>>>;

/// What is true of a kind of agent before it runs.
pub struct Driver {
    pub label: &'static str,
    /// The program that we look for; empty when there is none.
    pub program: &'static str,
    /// The variables that override it.
    pub program_variables: &'static [&'static str],
    /// Command lines for the user; empty when there is none.
    pub install: &'static str,
    pub login: &'static str,
    pub logout: &'static str,
    /// The program, beside ours, that shows the agent's own interface; empty when there is none.
    pub interface: &'static str,
    pub sandboxing: Sandboxing,
    /// How it calls the wrapper, if it uses one.
    pub wrapper_caller: Option<fn(&Config) -> Caller>,
    /// Whether the user has trusted the project in the agent itself.
    pub trusts_project: fn(&Config) -> bool,
    /// An agent that is confined as a whole also needs the sandbox for that; see `Setup::guarantees_suggest`.
    pub guarantees_suggest: bool,
    /// Whether a thread survives its process.
    pub keeps_threads: bool,
    /// Whether it reads `Link::steer`. For others, the session interrupts and sends the text as a prompt.
    pub steers: bool,
    /// Starts the agent and resumes the thread, if it can. Missing, signed out and too old are `Unavailable`.
    pub start: fn(Setup, Option<Resume>) -> Starting,
}

/// How an agent takes up a thread of its own again.
#[derive(Clone, Debug, PartialEq)]
pub enum Resume {
    Thread(String),
    /// In a new thread, which has the history of `thread` up to `mark`.
    Branch {
        thread: String,
        mark: String,
    },
}

/// Everything that a turn runs under. It is restated on every turn.
#[derive(Clone)]
pub struct Setup {
    pub config: Arc<Config>,
    pub provider: Provider,
    /// `None` is the agent's own default, as is a `reasoning` of `None`.
    pub model: Option<String>,
    pub reasoning: Option<String>,
    pub policy: Policy,
    /// Added to the system prompt.
    pub instructions: Option<String>,
    /// `Agent::instructions_digest` of the thread that is to be resumed.
    pub instructions_digest: Option<String>,
    /// The agent should keep no transcript.
    pub ephemeral: bool,
    /// It is only asked about itself, so the user's hooks have nothing to run for.
    pub is_probe: bool,
    /// Found when first needed, since that can search the project.
    rules: Arc<OnceLock<Result<SandboxRules>>>,
}

impl Setup {
    pub fn new(config: &Arc<Config>, provider: &Provider) -> Self {
        Self::with_policy(config, provider, config.requested_policy(provider))
    }

    pub fn with_policy(
        config: &Arc<Config>,
        provider: &Provider,
        mut requested: RequestedPolicy,
    ) -> Self {
        if provider.plugin == Plugin::Claude {
            requested.writable_roots.extend(claude::settings::additional_folders(config));
        }
        let chosen = |choice| config.chosen(provider, choice).map(|(value, _)| value);
        // Today's Codex takes these two names and selects no style, and no other agent knows them.
        let tone = match config.text(keys::PERSONALITY) {
            Some("friendly") => Some("Write in a warm, encouraging tone."),
            Some("pragmatic") => Some("Write in a direct, practical tone, with no pleasantries."),
            _ => None,
        };
        let instructions: Vec<&str> =
            tone.into_iter().chain(config.invocation.instructions.as_deref()).collect();
        Self {
            config: Arc::clone(config),
            provider: provider.clone(),
            model: chosen(Choice::Model),
            reasoning: chosen(Choice::Reasoning),
            policy: requested.resolve(driver(provider.plugin).sandboxing),
            instructions: (!instructions.is_empty()).then(|| instructions.join("\n\n")),
            ephemeral: config.invocation.ephemeral,
            instructions_digest: None,
            is_probe: false,
            rules: Arc::default(),
        }
    }

    pub fn under(self, policy: Policy) -> Self {
        if policy == self.policy { self } else { Self { policy, rules: Arc::default(), ..self } }
    }

    /// For what Codexa itself sends to a model: it also denies what the user's rules keep Claude Code from reading.
    pub fn for_sending(self) -> Self {
        let mut policy = self.policy.clone();
        deny_also(&mut policy.deny_read, claude::settings::denied_paths(&self.config));
        self.under(policy)
    }

    /// For asking an agent about itself: it writes nothing and keeps nothing.
    pub fn for_probe(config: &Arc<Config>, provider: &Provider) -> Self {
        let under = |mode| {
            let requested = RequestedPolicy { mode, ..RequestedPolicy::default() };
            Self {
                ephemeral: true,
                is_probe: true,
                ..Self::with_policy(config, provider, requested)
            }
        };
        let read_only = under(Mode::Suggest);
        if read_only.guarantees_suggest() { read_only } else { under(Mode::AutoEdit) }
    }

    pub fn workspace(&self) -> &Path {
        &self.config.workspace
    }

    /// In Codexa, or in this agent.
    pub fn trusts_project(&self) -> bool {
        self.config.trusted || (self.driver().trusts_project)(&self.config)
    }

    /// For the agent's process, or for a command that we run on its behalf.
    pub fn withhold_env(&self, command: &mut process::Command) {
        for name in &self.provider.withheld_env {
            command.env_remove(name);
        }
    }

    fn login_hint(&self) -> String {
        match self.driver().login {
            "" => format!("sign in to {} with its own command", self.provider.name),
            login => format!("sign in with `{login}`"),
        }
    }

    pub fn driver(&self) -> &'static Driver {
        driver(self.provider.plugin)
    }
}

pub async fn start(setup: Setup, resume: Option<Resume>) -> Result<Box<dyn Agent>> {
    if setup.driver().sandboxing != Sandboxing::Own {
        sandbox::mechanism(setup.workspace()).await;
    }
    setup.check()?;
    let name = setup.provider.name.clone();
    let starting = (setup.driver().start)(setup, resume);
    let Ok(started) = process::timeout(START_TIMEOUT, starting).await else {
        let message = format!("{name} did not start within {} seconds", START_TIMEOUT.as_secs());
        return Err(Error::unavailable(Code::StartTimeout, message).hint("run `codexa doctor`"));
    };
    started
}

#[derive(Clone, Debug, Default)]
pub struct Input {
    pub text: String,
    /// One of the agent's own commands, as `/name arguments`. `text` is then only what goes ahead of it.
    pub command: Option<String>,
    /// Existing PNG, JPEG, GIF or WebP files of a checked size.
    pub images: Vec<Image>,
    /// A JSON Schema for the answer. The text asks for it too, so an agent with no native way ignores this.
    pub schema: Option<serde_json::Value>,
}

impl Input {
    fn of_command(line: &str) -> Self {
        Self { command: Some(line.to_owned()), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub path: PathBuf,
    pub media_type: &'static str,
}

impl Image {
    pub fn base64(&self) -> Result<String> {
        use base64::Engine;
        let bytes =
            std::fs::read(&self.path).map_err(|cause| Error::io("read", &self.path, &cause))?;
        Ok(base64::engine::general_purpose::STANDARD.encode(bytes))
    }
}

#[derive(Clone, Copy)]
pub enum InputLimit {
    Characters(usize),
    Bytes(usize),
}

impl InputLimit {
    /// How many bytes are sure to fit beside `text`. `None` if that alone is too much.
    pub fn room_beside(self, text: &str) -> Option<usize> {
        match self {
            Self::Characters(limit) => limit.checked_sub(text.chars().count()),
            Self::Bytes(limit) => limit.checked_sub(text.len()),
        }
    }
}

impl std::fmt::Display for InputLimit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Characters(limit) => write!(f, "{limit} characters"),
            Self::Bytes(limit) => write!(f, "{limit} bytes"),
        }
    }
}

/// Whether a running agent can serve a setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    Live,
    /// It has died, or takes a changed setting only at start. A new process resumes its thread.
    Restart,
    /// The setting is fixed for the thread. A new thread gets the conversation by handoff.
    NewThread,
}

/// One running agent with one thread. Dropping it kills its processes.
#[async_trait]
pub trait Agent: Send {
    /// The agent's own id for the thread. If it is not the one asked for at start, the session hands the history over.
    fn thread(&self) -> String;

    /// Its name for the end of the last turn, if it can branch from there later.
    fn mark(&self) -> Option<String> {
        None
    }

    /// The thread that it was asked to branch from, if it did.
    fn branched_from(&self) -> Option<String> {
        None
    }

    /// The instructions and skills that it has, from us or by itself.
    fn briefing(&self) -> &Briefing;

    /// The digest of the briefing in its thread's history, if that is where it gets one.
    fn instructions_digest(&self) -> Option<String> {
        None
    }

    /// Whether it reads `Input::text` when there is a command.
    fn takes_text_with_a_command(&self) -> bool {
        true
    }

    /// `None` if no command of its can outlive a turn.
    fn running_commands(&self) -> Option<RunningCommands> {
        None
    }

    /// The model in use, where known.
    fn model(&self) -> Option<String>;

    /// How it is signed in, in a few words and with no secret.
    fn account(&self) -> String;

    fn takes_images(&self) -> bool;

    /// The most that it takes as one input, handoff included.
    fn input_limit(&self, _setup: &Setup) -> Option<InputLimit> {
        None
    }

    /// Whether steering cuts into a message. Otherwise it waits for the next tool result.
    fn steers_at_once(&self) -> bool {
        false
    }

    /// In tokens, where known. It bounds a handoff.
    fn context_window(&self) -> Option<u64> {
        None
    }

    /// The policy in force, where the agent's own settings make it differ from the setup's.
    /// The session applies it to the setups that `fit` and `turn` get.
    fn policy(&self, setup: &Setup) -> Policy {
        setup.policy.clone()
    }

    fn fit(&mut self, setup: &Setup) -> Fit;

    /// Runs one turn, and any model work that it starts, to the end. It reports through `link`.
    ///
    /// When `link.cancel` fires, it stops the turn and its commands and returns `Error::cancelled()`. If that takes
    /// too long, the session drops the future and the agent. A rate limit or an outage that the protocol reports
    /// becomes that `ErrorKind`. The session itself closes open messages and tool calls, and remembers "always".
    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()>;

    /// Shortens the thread's history in the agent's own way. `false` if it has none; the session then asks for a summary.
    async fn compact(&mut self, _setup: &Setup, _link: Link) -> Result<bool> {
        Ok(false)
    }

    async fn models(&mut self) -> Result<Vec<Model>>;

    /// The tools that its protocol lists, with no model call. Empty if it lists none.
    async fn tools(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The slash commands and skills that it announces.
    async fn commands(&mut self) -> Result<Vec<AgentCommand>> {
        Ok(Vec::new())
    }

    /// `None` if it does not say.
    async fn mcp_servers(&mut self, setup: &Setup) -> Result<Option<Vec<McpServer>>>;

    /// The turns of its thread, for an agent whose transcripts we cannot read.
    async fn past_turns(&mut self) -> Result<Vec<PastTurn>> {
        Ok(Vec::new())
    }

    /// Ends it as fast as is safe for its transcript.
    async fn close(self: Box<Self>);
}
