//! Agents that speak the Agent Client Protocol: Mistral Vibe, those in `known`, and any command that the user names.

mod backlog;
mod choices;
mod decode;
mod dialect;
mod errors;
pub mod flavor;
mod journal;
mod known;
mod meter;
mod offers;
mod open;
mod our_files;
mod protocol;
mod requests;
mod selectors;
mod sign_in;
mod state;
#[cfg(test)]
mod tests;
mod tools;
mod turn;
mod vibe;
mod vibe_home;
mod vibe_rules;

use agent_client_protocol::v1::schema::{ContentBlock, ImageContent};
use async_trait::async_trait;
use semver::Version;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::decode::Decoder;
use self::flavor::{Flavor, Launch};
pub use self::known::check_interface;
use self::sign_in::SignIn;
pub use self::state::{prepare_state_folders, state_folders};
use self::turn::Prompt;
pub use self::vibe::VIBE_WITHOUT_SUBAGENTS;
use self::vibe_rules::VibeRules;
use super::connection::Connection;
use super::{
    Agent, AgentCommand, Briefing, Fit, Input, InputLimit, Link, McpServer, RunningCommands, Setup,
};
use crate::config::{Model, Plugin};
use crate::error::{Error, Result};
use crate::event::{Event, PastTurn};
use crate::paths::env_text;
use crate::process;

/// Room for the words that we put around a prompt.
const FRAME_BYTES: usize = 256;

struct Acp {
    flavor: &'static Flavor,
    /// What the process was started with, and the version that it was made for.
    launch: Launch,
    version: Option<Version>,
    uses_our_files: bool,
    connection: Connection,
    /// Holds the files of `launch`.
    _launch_files: Option<TempDir>,
    sign_in: SignIn,
    decoder: Decoder,
    /// What the session runs under now.
    setup: Setup,
    session: String,
    branched_from: Option<String>,
    capabilities: Value,
    briefing: Briefing,
    /// The digest of the instructions that the session's history holds.
    instructions_digest: Option<String>,
    has_had_a_turn: bool,
    /// When we stop waiting for it to announce commands.
    announces_by: tokio::time::Instant,
    /// For the next turn to report.
    notices: Vec<Event>,
    needs_restart: bool,
    /// Only for Vibe.
    vibe: Option<(VibeRules, vibe::StartSettings)>,
}

impl Acp {
    fn is_vibe(&self) -> bool {
        self.setup.provider.plugin == Plugin::Vibe
    }

    fn offers(&self, capability: &str) -> bool {
        self.capabilities["sessionCapabilities"][capability].is_object()
    }

    fn was_launched_for(&self, setup: &Setup) -> bool {
        let has_its_roots = !self.offers("additionalDirectories")
            || setup.policy.writable_roots == self.setup.policy.writable_roots;
        has_its_roots
            && (self.flavor.needs_our_files)(setup) == self.uses_our_files
            && (self.flavor.launch)(setup, self.version.as_ref())
                .is_ok_and(|now| now == self.launch)
    }
}

#[async_trait]
impl Agent for Acp {
    fn thread(&self) -> String {
        self.session.clone()
    }

    fn mark(&self) -> Option<String> {
        self.decoder.last_prompt.clone().filter(|_| self.is_vibe())
    }

    fn branched_from(&self) -> Option<String> {
        self.branched_from.clone()
    }

    fn briefing(&self) -> &Briefing {
        &self.briefing
    }

    fn instructions_digest(&self) -> Option<String> {
        self.instructions_digest.clone().filter(|_| !self.decoder.compacted)
    }

    fn takes_text_with_a_command(&self) -> bool {
        false
    }

    fn running_commands(&self) -> Option<RunningCommands> {
        Some(self.connection.commands.clone())
    }

    fn model(&self) -> Option<String> {
        let chosen = || self.setup.model.clone().or_else(|| env_text(self.flavor.model_variable));
        self.decoder.selectors.model.current.clone().or_else(chosen)
    }

    fn account(&self) -> String {
        "its own sign-in".to_owned()
    }

    fn takes_images(&self) -> bool {
        self.capabilities["promptCapabilities"]["image"] == true
    }

    fn input_limit(&self, setup: &Setup) -> Option<InputLimit> {
        let limit = self.flavor.max_input_bytes?;
        let instructions = self.briefing.text_after(self.instructions_digest().as_deref(), setup);
        Some(InputLimit::Bytes(
            limit.saturating_sub(instructions.map_or(0, |text| text.len()) + FRAME_BYTES),
        ))
    }

    fn context_window(&self) -> Option<u64> {
        self.decoder.meter.context_window()
    }

    fn fit(&mut self, setup: &Setup) -> Fit {
        let has_other_settings = self.vibe.as_ref().is_some_and(|(rules, started_with)| {
            let now = VibeRules::read(&setup.config);
            !now.agrees_with(rules) || vibe::StartSettings::of(setup, &now) != *started_with
        });
        let other_model = setup.model != self.setup.model && setup.model != self.model();
        if self.is_vibe() && other_model {
            Fit::NewThread
        } else if self.needs_restart
            || !self.connection.is_open()
            || has_other_settings
            || !self.was_launched_for(setup)
            || !self.connection.confinement.fits(setup)
        {
            Fit::Restart
        } else {
            Fit::Live
        }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        let mut prompt = match &input.command {
            Some(command) => Prompt::command(command.clone()),
            None => Prompt::prose(&input.text),
        };
        for image in &input.images {
            prompt
                .content
                .push(ContentBlock::Image(ImageContent::new(image.base64()?, image.media_type)));
        }
        // The agent may have changed its own mode since the last turn.
        self.report_backlog(&link).await;
        let Some(selected) = link.cancel.run_until_cancelled(self.select_all(setup)).await else {
            self.needs_restart = true;
            return Err(Error::cancelled());
        };
        selected?;
        self.warn_of_lost_choices(setup);
        self.setup = setup.clone();
        self.has_had_a_turn = true;
        let had = self.instructions_digest.clone();
        if input.command.is_none() {
            prompt.content.splice(..0, self.instructions_to_send().map(ContentBlock::from));
        }
        self.report_backlog(&link).await;
        let _reports = self.connection.confinement.begin_turn(setup, &link.out)?;
        let ended = self.converse(prompt, link).await;
        // A turn that failed may be missing from the agent's history, and the instructions with it.
        if ended.is_err() && self.instructions_digest != had {
            self.instructions_digest = None;
        }
        ended
    }

    async fn compact(&mut self, _setup: &Setup, link: Link) -> Result<bool> {
        self.report_backlog(&link).await;
        let is_announced =
            |name: &&str| self.decoder.commands.iter().flatten().any(|one| one.name == *name);
        let Some(name) = self.decoder.dialect.compact_command.filter(is_announced) else {
            return Ok(false);
        };
        let command = format!("/{name}");
        self.instructions_digest = None;
        self.converse(Prompt::command(command), link).await?;
        Ok(true)
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        let selectors = &self.decoder.selectors;
        let mut models = selectors.model.choices.clone();
        // Setting Vibe's level would rewrite its config, so it offers none.
        if !self.is_vibe() {
            for model in &mut models {
                model.reasoning_levels = selectors.reasoning.ids();
                model.default_reasoning.clone_from(&selectors.reasoning.usual);
            }
        }
        Ok(models)
    }

    async fn commands(&mut self) -> Result<Vec<AgentCommand>> {
        self.announced_commands().await
    }

    async fn mcp_servers(&mut self, _setup: &Setup) -> Result<Option<Vec<McpServer>>> {
        self.vibe_servers().await
    }

    async fn past_turns(&mut self) -> Result<Vec<PastTurn>> {
        self.replayed_turns().await
    }

    async fn close(mut self: Box<Self>) {
        if self.setup.ephemeral && self.offers("delete") && self.connection.is_open() {
            let deletion =
                self.connection.call("session/delete", json!({"sessionId": self.session}));
            // If it fails, the agent keeps the session, as one that cannot delete does.
            let _ = process::timeout(protocol::PROTOCOL.exit_grace, deletion).await;
        }
        self.connection.close().await;
    }
}
