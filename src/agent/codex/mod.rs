//! Codex, over one long-lived `codex app-server`.

mod agents_files;
mod calls;
mod decode;
mod failure;
mod home;
mod items;
mod launch;
mod messages;
mod native;
mod notices;
mod offers;
pub(super) mod own_sandbox;
mod own_settings;
mod profile;
mod protocol;
mod requests;
mod rollout;
mod rules;
mod subagents;
#[cfg(test)]
mod tests;
mod thread;
mod turn;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use self::decode::Decoder;
pub use self::launch::{Purpose, command, may_be_signed_in};
use self::own_settings::OwnSettings;
use self::profile::Permissions;
use self::rollout::Rollout;
pub use self::rules::any_exist as has_rules;
use super::connection::Connection;
use super::locate::{self, Program};
use super::{
    Agent, AgentCommand, Briefing, Driver, Fit, Input, Link, McpServer, Resume, RunningCommands,
    Setup,
};
use crate::config::{Model, keys};
use crate::error::{Code, Error, Result};
use crate::event::Event;
use crate::policy::{Policy, Sandbox, Sandboxing};
use crate::process::sandbox;

/// The most characters that the app-server takes as a prompt, or as steering.
const INPUT_LIMIT: usize = 1 << 20;

pub static DRIVER: Driver = Driver {
    label: "Codex",
    program: "codex",
    program_variables: &["CODEX_EXECUTABLE"],
    install: "npm install -g @openai/codex",
    login: "codex login",
    logout: "codex logout",
    interface: "codex",
    sandboxing: Sandboxing::Own,
    wrapper_caller: None,
    trusts_project: own_settings::trusts_project,
    guarantees_suggest: true,
    keeps_threads: true,
    steers: true,
    start: |setup, resume| Box::pin(Codex::start(setup, resume)),
};

struct Codex {
    connection: Connection,
    decoder: Decoder,
    /// Only for a resumed thread.
    rollout: Option<Rollout>,
    branched_from: Option<String>,
    /// Whether we learn of every tool call that the model makes, from raw items or from `rollout`.
    sees_calls: bool,
    account: String,
    /// What the thread was opened with, and then what the last turn asked for.
    setup: Setup,
    own: OwnSettings,
    briefing: Briefing,
    /// The digest of the instructions that the thread has.
    instructions_digest: Option<String>,
    /// What the setup needed when the thread was opened, and whether Codex took it as a profile.
    permissions: Permissions,
    uses_profile: bool,
    model: Option<String>,
    /// For the next turn to report.
    notices: Vec<Event>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListedModel {
    id: Option<String>,
    model: Option<String>,
    display_name: Option<String>,
    description: Option<String>,
    supported_reasoning_efforts: Vec<ListedEffort>,
    default_reasoning_effort: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedEffort {
    reasoning_effort: String,
}

impl Codex {
    async fn start(setup: Setup, resume: Option<Resume>) -> Result<Box<dyn Agent>> {
        let program = locate::find(&setup.config, &setup.provider).await?;
        match Self::open(&setup, &program, resume).await {
            Ok(codex) => Ok(Box::new(codex)),
            Err(error) => Err(match error.code {
                Code::AgentExited | Code::AgentRefused | Code::BadReply | Code::CannotStart => {
                    program.refused_to_start(&setup.config, &setup.provider, error).await
                }
                _ => error,
            }),
        }
    }

    async fn open(setup: &Setup, program: &Program, resume: Option<Resume>) -> Result<Self> {
        let starting = launch::signed_in(setup, program);
        let (mut connection, account) =
            tokio::join!(starting, sandbox::mechanism(setup.workspace())).0?;
        own_sandbox::probe(&mut connection, setup).await;
        let own = OwnSettings::ask(&mut connection, &setup.config).await?;
        let policy = own.tighten(setup);
        let mut notices = start_notices(setup, policy.sandbox);
        let setup = &setup.clone().under(policy);
        let permissions = Permissions::of(setup, &own)?;
        let is_essential = matches!(permissions, Permissions::Profile { is_essential: true, .. });
        if is_essential && own_sandbox::fails() {
            let message = "Codex's own sandbox cannot start on this machine, and Codex cannot use \
                           Landlock, so it cannot keep files from being read";
            return Err(Error::unavailable(Code::CannotEnforce, message)
                .hint(format!("choose another provider, or {}", sandbox::remedy())));
        }
        let mut uses_profile = permissions != Permissions::Mode;
        let (own_reading, cut_short) = own.agents_files.reading(&setup.config);
        let briefing = Briefing::new(setup, &own_reading);
        notices.extend(briefing.warnings().chain(cut_short));
        let earlier = resume.as_ref();
        let mut opened =
            thread::open(&mut connection, setup, &own, &permissions, &briefing, earlier).await;
        // An old Codex takes no profile, and an administrator can forbid ours.
        if opened.is_err() && uses_profile && !is_essential {
            uses_profile = false;
            opened =
                thread::open(&mut connection, setup, &own, &Permissions::Mode, &briefing, earlier)
                    .await;
            notices.push(Event::warning(
                "this Codex takes no permission profile, so its commands can change other agents' settings here",
            ));
        }
        let opened = opened?;
        let is_same_thread = resume == Some(Resume::Thread(opened.thread.id.clone()));
        let branched_from = opened.thread.forked_from_id.filter(|_| !is_same_thread);
        let is_resumed = is_same_thread || branched_from.is_some();
        let rollout = match opened.thread.path {
            Some(path) if is_resumed => Rollout::open(&path).ok(),
            _ => None,
        };
        Ok(Self {
            connection,
            decoder: Decoder::new(opened.thread.id, setup.workspace().to_owned()),
            sees_calls: !is_resumed || rollout.is_some(),
            rollout,
            branched_from,
            account,
            setup: setup.clone(),
            own,
            instructions_digest: if is_resumed {
                setup.instructions_digest.clone()
            } else {
                briefing.digest(setup)
            },
            briefing,
            permissions,
            uses_profile,
            model: opened.model,
            notices,
        })
    }
}

/// `sandbox` is the one in force, with Codex's own settings.
fn start_notices(setup: &Setup, sandbox: Sandbox) -> Vec<Event> {
    let mut notices = Vec::new();
    if sandbox != setup.policy.sandbox {
        notices.push(Event::info(format!("Codex's own settings make the sandbox {sandbox} here")));
    }
    let config = &setup.config;
    if home::signs_in_by_keyring(config) && !rules::restrictions_of_untrusted(config).is_empty() {
        notices.push(Event::warning(
            "with a sign-in in the keyring, Codex takes this project's rules only once you trust it",
        ));
    }
    notices
}

#[async_trait]
impl Agent for Codex {
    fn thread(&self) -> String {
        self.decoder.thread.clone()
    }

    fn mark(&self) -> Option<String> {
        self.decoder.last_turn.clone()
    }

    fn branched_from(&self) -> Option<String> {
        self.branched_from.clone()
    }

    fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    fn instructions_digest(&self) -> Option<String> {
        self.instructions_digest.clone()
    }

    fn running_commands(&self) -> Option<RunningCommands> {
        Some(self.connection.commands.clone())
    }

    fn model(&self) -> Option<String> {
        self.decoder.progress.rerouted_to.clone().or_else(|| self.model.clone())
    }

    fn account(&self) -> String {
        self.account.clone()
    }

    fn steers_at_once(&self) -> bool {
        true
    }

    fn takes_images(&self) -> bool {
        true
    }

    fn input_limit(&self, _setup: &Setup) -> Option<super::InputLimit> {
        Some(super::InputLimit::Characters(INPUT_LIMIT))
    }

    fn context_window(&self) -> Option<u64> {
        self.decoder.context_window
    }

    fn policy(&self, setup: &Setup) -> Policy {
        self.own.tighten(setup)
    }

    fn fit(&mut self, now: &Setup) -> Fit {
        let then = &self.setup;
        let permissions = Permissions::of(now, &self.own);
        // A thread keeps the last model and effort that it was given, and the instructions that it began with.
        let back_to_default = (then.model.is_some() && now.model.is_none())
            || (then.reasoning.is_some() && now.reasoning.is_none());
        if back_to_default
            || then.instructions != now.instructions
            || then.config.text(keys::PERSONALITY) != now.config.text(keys::PERSONALITY)
        {
            Fit::NewThread
        } else if !self.connection.is_open()
            || !permissions.is_ok_and(|needed| needed == self.permissions)
            || then.config.trusted != now.config.trusted
            || then.config.codex_overrides != now.config.codex_overrides
        {
            Fit::Restart
        } else {
            Fit::Live
        }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        self.setup = setup.clone();
        for notice in std::mem::take(&mut self.notices) {
            link.out.emit(notice).await;
        }
        if setup.model.is_some() {
            self.model.clone_from(&setup.model);
        }
        if let Some(text) = self.briefing.text_after(self.instructions_digest.as_deref(), setup) {
            thread::add_instructions(&mut self.connection, &self.decoder.thread, &text).await?;
            self.instructions_digest = self.briefing.digest(setup);
        }
        self.run("turn/start", turn::params(self, input), link).await
    }

    async fn compact(&mut self, _setup: &Setup, link: Link) -> Result<bool> {
        self.run("thread/compact/start", json!({"threadId": self.decoder.thread}), link).await?;
        Ok(true)
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        let read = |listed: ListedModel| {
            let id = listed.model.or(listed.id)?;
            let efforts = listed.supported_reasoning_efforts.into_iter();
            Some(Model {
                canonical_id: None,
                label: listed.display_name.unwrap_or_else(|| id.clone()),
                description: listed.description,
                reasoning_levels: efforts.map(|effort| effort.reasoning_effort).collect(),
                default_reasoning: listed.default_reasoning_effort,
                id,
            })
        };
        let listed = protocol::list(&mut self.connection, "model/list", json!({})).await?;
        Ok(listed.into_iter().filter_map(read).collect())
    }

    async fn commands(&mut self) -> Result<Vec<AgentCommand>> {
        offers::skills(&mut self.connection).await
    }

    async fn mcp_servers(&mut self, _setup: &Setup) -> Result<Option<Vec<McpServer>>> {
        offers::servers(&mut self.connection, &self.decoder.thread).await.map(Some)
    }

    async fn close(self: Box<Self>) {
        self.connection.close().await;
    }
}
