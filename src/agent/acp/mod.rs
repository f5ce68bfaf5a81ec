//! Agents that speak the Agent Client Protocol: Mistral Vibe, Antigravity, Gemini and any command that the user names.

mod decode;
mod errors;
mod flavor;
mod meter;
mod open;
mod options;
mod requests;
#[cfg(test)]
mod tests;
mod tools;
mod turn;
mod vibe;
mod wire;

use std::time::Duration;

use agent_client_protocol::v1::schema::{ContentBlock, ImageContent};
use async_trait::async_trait;
use serde_json::Value;
use tempfile::TempDir;

use self::decode::Decoder;
pub use self::flavor::{ANTIGRAVITY, ANY, GEMINI, VIBE};
use self::wire::Wire;
use super::hosted::guidance;
use super::{Agent, Fit, Input, Link, Setup};
use crate::config::{Model, Plugin};
use crate::error::{Error, Result};
use crate::event::Event;

struct Acp {
    wire: Wire,
    decoder: Decoder,
    /// What the session runs under now.
    setup: Setup,
    session: String,
    capabilities: Value,
    /// Whether the agent has the project's `AGENTS.md` without our help.
    reads_notes: bool,
    /// The user's instructions as this process last sent them; `None` before its first prompt.
    briefed: Option<Option<String>>,
    /// An `agy` with known faults.
    is_flawed: bool,
    /// For the next turn to report.
    notices: Vec<Event>,
    broken: bool,
    _scratch: Option<TempDir>,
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

    fn model(&self) -> Option<String> {
        self.decoder.options.model.current.clone()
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
        let fixed = |setup: &Setup| (setup.policy.may_write(), setup.ephemeral);
        let other_model = setup.model != self.setup.model && setup.model != self.model();
        if self.is_vibe() && other_model {
            Fit::NewThread
        } else if self.broken
            || !self.wire.lines.peer.is_running()
            || (self.is_vibe() && fixed(setup) != fixed(&self.setup))
        {
            Fit::Restart
        } else {
            Fit::Live
        }
    }

    async fn turn(&mut self, setup: &Setup, input: Input, link: Link) -> Result<()> {
        let mut content: Vec<ContentBlock> = vec![guidance::as_prose(&input.text).into()];
        for image in &input.images {
            content.push(ContentBlock::Image(ImageContent::new(image.base64()?, image.media_type)));
        }
        // The agent may have changed its own mode since the last turn.
        self.report_backlog(&link.out).await;
        let Some(selected) = link.cancel.run_until_cancelled(self.select_all(setup)).await else {
            self.broken = true;
            return Err(Error::cancelled());
        };
        selected?;
        self.setup = setup.clone();
        content.splice(..0, self.briefing().map(ContentBlock::from));
        self.report_backlog(&link.out).await;
        let ended = self.converse(content, link).await;
        // A turn that failed may be missing from the agent's history, and the instructions with it.
        ended.inspect_err(|_| self.briefed = None)
    }

    async fn compact(&mut self, link: Link) -> Result<bool> {
        self.report_backlog(&link.out).await;
        if !self.decoder.can_compact {
            return Ok(false);
        }
        self.briefed = None;
        self.converse(vec!["/compact".to_owned().into()], link).await.map(|()| true)
    }

    async fn models(&mut self) -> Result<Vec<Model>> {
        let options = &self.decoder.options;
        // Setting Vibe's level would rewrite its config, so it offers none.
        let levels = Some(&options.reasoning).filter(|_| !self.is_vibe());
        let complete = |model: &Model| Model {
            reasoning_levels: levels.map(|levels| levels.ids()).unwrap_or_default(),
            default_reasoning: levels.and_then(|levels| levels.usual.clone()),
            ..model.clone()
        };
        Ok(options.model.choices.iter().map(complete).collect())
    }

    async fn close(self: Box<Self>) {
        // With its stdin closed, it ends its commands and saves the session.
        self.wire.lines.stop(Duration::from_secs(3)).await;
    }
}
