//! Agents that speak the Agent Client Protocol: Mistral Vibe, Antigravity, Gemini and any command that the user names.

mod decode;
mod errors;
mod flavor;
mod meter;
mod offers;
mod open;
mod protocol;
mod requests;
mod selectors;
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
use serde_json::Value;

use self::decode::Decoder;
pub use self::flavor::{ANTIGRAVITY, ANY, GEMINI, VIBE};
pub use self::state::state_folders;
pub use self::vibe::VIBE_WITHOUT_SUBAGENTS;
use self::vibe_rules::VibeRules;
use super::connection::Connection;
use super::{
    Agent, AgentCommand, Briefing, Fit, Input, Link, McpServer, RunningCommands, Setup, prose,
};
use crate::config::{Model, Plugin};
use crate::error::{Error, Result};
use crate::event::{Event, PastTurn};

struct Acp {
    connection: Connection,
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
    /// An `agy` with known faults.
    is_flawed: bool,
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
        self.decoder.selectors.model.current.clone()
    }

    fn account(&self) -> String {
        "its own sign-in".to_owned()
    }

    fn takes_images(&self) -> bool {
        self.capabilities["promptCapabilities"]["image"] == true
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
            || !self.connection.confinement.fits(setup)
        {
            Fit::Restart
        } else {
            Fit::Live
        }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        let text = input.command.clone().unwrap_or_else(|| prose::as_prose(&input.text));
        let mut content: Vec<ContentBlock> = vec![text.into()];
        for image in &input.images {
            content.push(ContentBlock::Image(ImageContent::new(image.base64()?, image.media_type)));
        }
        // The agent may have changed its own mode since the last turn.
        self.report_backlog(&link).await;
        let Some(selected) = link.cancel.run_until_cancelled(self.select_all(setup)).await else {
            self.needs_restart = true;
            return Err(Error::cancelled());
        };
        selected?;
        self.setup = setup.clone();
        self.has_had_a_turn = true;
        let had = self.instructions_digest.clone();
        if input.command.is_none() {
            content.splice(..0, self.instructions_to_send().map(ContentBlock::from));
        }
        self.report_backlog(&link).await;
        let _reports = self.connection.confinement.begin_turn(setup, &link.out)?;
        let ended = self.converse(content, link).await;
        // A turn that failed may be missing from the agent's history, and the instructions with it.
        if ended.is_err() && self.instructions_digest != had {
            self.instructions_digest = None;
        }
        ended
    }

    async fn compact(&mut self, _setup: &Setup, link: Link) -> Result<bool> {
        self.report_backlog(&link).await;
        if self.decoder.commands.iter().flatten().all(|command| command.name != "compact") {
            return Ok(false);
        }
        self.instructions_digest = None;
        self.converse(vec!["/compact".to_owned().into()], link).await?;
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

    async fn close(self: Box<Self>) {
        self.connection.close().await;
    }
}
