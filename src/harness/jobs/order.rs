//! What `/bg` hands to the process that does the job.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::start::NewJob;
use crate::config::{Choices, Config, Front};
use crate::error::{Code, Error, Result};
use crate::event::run::{Acceptance, Rules};
use crate::harness::{detach, run};
use crate::session::{Ceiling, Finished, Frontend, Request, Session, attachments};
use crate::store::id;

#[derive(Serialize, Deserialize)]
pub struct Order {
    id: String,
    choices: Choices,
    ceiling: Option<Ceiling>,
    conversation: String,
    request: Request,
    images: Vec<PathBuf>,
    rules: Rules,
}

impl Order {
    /// The hidden command that reads one from stdin.
    pub const SUBCOMMAND: &str = "internal-job";

    /// For the session's provider, under its limits.
    pub fn new(session: &Session, request: Request, rules: Rules) -> Result<Self> {
        Ok(Self {
            id: id::generate(),
            choices: session.route().choices()?,
            ceiling: session.route().ceiling().cloned(),
            conversation: session.conversation_so_far(),
            images: request.images.iter().map(|image| image.path.clone()).collect(),
            request,
            rules,
        })
    }

    /// Returns the job's id, once it has its copy and has begun.
    pub async fn place(self, config: &Config, ui: &mut dyn Frontend) -> Result<String> {
        let order = serde_json::to_string(&self).map_err(unreadable)?;
        let arguments = [Self::SUBCOMMAND.into(), "--cd".into(), config.workspace.clone().into()];
        detach::start(config, &self.id, arguments, &order, ui).await?;
        Ok(self.id)
    }

    pub fn read(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(unreadable)
    }

    /// `here` has the workspace's place, and none of the shell's settings.
    pub async fn carry_out(
        mut self,
        here: &Config,
        ui: &mut dyn Frontend,
    ) -> Result<(Session, Finished)> {
        let mut config = here.with_choices(self.choices)?;
        config.invocation.front = Front::ShellsJob;
        self.request.images = attachments::collect("", &self.images, &config)?;
        if self.rules.allow_test_changes {
            self.rules.acceptance = Some(Acceptance::AllButProtectedPaths);
        }
        let job = NewJob::create(&config, &self.id, None, ui).await?;
        let mut session = Session::under(job.config.clone(), self.id, self.ceiling)?;
        if config.fallbacks()?.is_empty() {
            // So that a missing agent is reported in the shell.
            session.ready(ui).await?;
        }
        if !self.conversation.is_empty() {
            session.add_context("the conversation so far", &self.conversation)?;
        }
        let Self { request, rules, .. } = self;
        let work =
            session.work(ui, async |work, ui| run::supervise(work, request, &rules, ui).await);
        let finished = work.await;
        Ok((session, finished))
    }
}

fn unreadable(cause: serde_json::Error) -> Error {
    Error::failed(Code::NotStarted, format!("cannot hand the job over: {cause}"))
        .hint("if Codexa has been updated, start the shell again")
}
