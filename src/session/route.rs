//! Which agent serves the session: warming it, keeping it fit, and switching to another.

use super::handoff::Handoff;
use super::slot::{self, Candidate};
use super::{Frontend, Session, frontend};
use crate::agent::{Agent, Fit, Setup};
use crate::config::{Model, Plugin, Provider, keys, model_cache};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::policy::Sandbox;

impl Session {
    /// Starts the agent in the background, unless it has been.
    pub fn warm(&mut self) {
        self.warm_for(false);
    }

    /// As [`Self::warm`], for a shell, where the first turn may be long in coming.
    pub fn warm_early(&mut self) {
        self.warm();
        self.slot.is_early = true;
    }

    pub(super) fn warm_for(&mut self, read_only: bool) {
        if self.slot.is_empty() {
            let providers = if self.settled {
                vec![self.provider.clone()]
            } else {
                self.config.providers()[..Plugin::BUILT_IN.len()].to_vec()
            };
            let candidates =
                providers.iter().map(|provider| self.candidate(provider, read_only)).collect();
            self.slot.start(candidates);
        }
    }

    fn candidate(&self, provider: &Provider, read_only: bool) -> Candidate {
        let setup = self.setup_for(provider, read_only);
        let resumable = setup.driver().keeps_threads && !setup.ephemeral;
        (
            setup,
            self.conversation
                .threads
                .get(&provider.name)
                .filter(|_| resumable)
                .map(|thread| thread.id.clone()),
        )
    }

    /// Drops the agent, so that the next turn starts a new process, which reads its sign-in and config again.
    pub fn restart_agent(&mut self) {
        self.slot.retire();
    }

    /// Whether some agent looks usable, judged without running anything.
    pub fn seems_ready(&self) -> bool {
        self.settled || slot::likely_provider(&self.config).is_some()
    }

    pub(super) fn settle(&mut self, provider: Provider) {
        self.config_mut().bind_flags(&provider);
        (self.provider, self.settled) = (provider, true);
    }

    /// Waits until the agent can take a turn.
    pub async fn ready(&mut self, ui: &mut dyn Frontend) -> Result<&mut dyn Agent> {
        self.ready_for(false, ui).await?;
        self.slot
            .agent
            .as_deref_mut()
            .map(|agent| agent as &mut dyn Agent)
            .ok_or_else(Error::cancelled)
    }

    pub(super) async fn ready_for(
        &mut self,
        read_only: bool,
        ui: &mut dyn Frontend,
    ) -> Result<Setup> {
        // A start that failed while the user typed is tried again: they may have mended the cause since.
        if self.slot.has_unclaimed_start() && self.claim(ui).await.is_err() {
            self.slot.retire();
        }
        self.warm_for(read_only);
        self.claim(ui).await?;
        let setup = self.setup_for(&self.provider, read_only);
        setup.check()?;
        let thread = match self.slot.agent.as_mut().map(|agent| agent.fit(&setup)) {
            Some(Fit::Live) => return Ok(setup),
            Some(Fit::NewThread) => {
                self.conversation.threads.remove(&self.provider.name);
                None
            }
            Some(Fit::Restart) | None => self.candidate(&self.provider, read_only).1,
        };
        self.slot.start(vec![(setup.clone(), thread)]);
        self.claim(ui).await.map(|()| setup)
    }

    async fn claim(&mut self, ui: &mut dyn Frontend) -> Result<()> {
        let Some(provider) = frontend::interruptible(ui, self.slot.started()).await?? else {
            return Ok(());
        };
        let unexpected = provider.name != self.provider.name;
        let passed_over = self.provider.name.clone();
        self.settle(provider);
        if unexpected {
            let warning =
                self.sandbox_warning().map(|warning| format!("; {warning}")).unwrap_or_default();
            ui.show(&Event::info(format!(
                "{passed_over} is not ready, so {} is used{warning}",
                self.provider.name
            )))?;
        }
        Ok(())
    }

    /// The model in use, as far as is known without waiting.
    pub fn model(&self) -> Option<String> {
        self.setup().model.or_else(|| self.slot.agent.as_ref()?.model())
    }

    /// Asks the agent, and refreshes the cache. An agent that cannot answer leaves the cached list.
    pub async fn models(&mut self, ui: &mut dyn Frontend) -> Result<Vec<Model>> {
        let asked = match self.ready_for(false, ui).await.map(|_| self.slot.agent.as_mut()) {
            Ok(Some(agent)) => frontend::interruptible(ui, agent.models()).await?,
            Ok(None) => Ok(Vec::new()),
            Err(error) => Err(error),
        };
        match asked {
            Ok(models) if self.config.invocation.ephemeral => Ok(models),
            Ok(models) => {
                if let Err(problem) = model_cache::save(&self.config.paths, &self.provider, &models)
                {
                    ui.show(&Event::warning(format!("the model list is not cached: {problem}")))?;
                }
                Ok(models)
            }
            Err(error) => Some(model_cache::load(&self.config.paths, &self.provider))
                .filter(|cached| !cached.is_empty())
                .ok_or(error),
        }
    }

    /// Says that commands run unconfined, when they do.
    pub fn sandbox_warning(&self) -> Option<&'static str> {
        let setup = self.setup();
        let unconfined =
            !(setup.driver().has_sandbox)() || setup.policy.sandbox == Sandbox::DangerFullAccess;
        (unconfined && setup.policy.may_write()).then_some("commands are not sandboxed")
    }

    /// Makes `provider` the active one. If it cannot start, nothing changes. Returns the handoff that it will get.
    pub async fn switch(
        &mut self,
        provider: Provider,
        ui: &mut dyn Frontend,
    ) -> Result<Option<Event>> {
        self.switch_for(provider, false, ui).await?;
        self.handoff_announced = true;
        let owed = self.slot.agent.as_deref().and_then(|agent| {
            Handoff::owed_to(agent, &self.provider.name, &self.conversation, false)
        });
        Ok(owed.map(|handoff| handoff.event(&self.provider.name)))
    }

    pub(super) async fn switch_for(
        &mut self,
        provider: Provider,
        read_only: bool,
        ui: &mut dyn Frontend,
    ) -> Result<()> {
        if provider.name == self.provider.name && self.settled {
            return self.ready_for(read_only, ui).await.map(drop);
        }
        let first = self.provider.clone();
        self.config_mut().bind_flags(&first);
        let mut next = slot::Slot::default();
        if self.conversation.threads.contains_key(&provider.name) {
            self.slot.finish_closing().await;
        }
        next.start(vec![self.candidate(&provider, read_only)]);
        frontend::interruptible(ui, next.started()).await??;
        self.slot.retire();
        self.slot.agent = next.agent.take();
        self.settle(provider);
        Ok(())
    }

    /// Before a failover: a named agent's own options must not loosen what is in force.
    pub(super) fn hold_limits_for(&mut self, next: &Provider) -> Result<()> {
        let (now, then) =
            (self.config.requested_policy(&self.provider), self.config.requested_policy(next));
        if then.mode > now.mode {
            self.config_mut().set(keys::MODE, now.mode.to_string(), "a failover")?;
        }
        let [now, then] =
            [now, then].map(|requested| requested.sandbox.unwrap_or(Sandbox::WorkspaceWrite));
        if then > now {
            self.config_mut().set(keys::SANDBOX, now.to_string(), "a failover")?;
        }
        Ok(())
    }
}
